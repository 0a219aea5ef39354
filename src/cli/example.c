/* talus example: lists the example scenes, or copies one here. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/example_files.h"
#include "cli/load.h"

typedef struct settings {
    bool force;
    bool json;
} settings;

static const tl_option options[] = {
    {"force", 'f', TL_OPTION_FLAG, offsetof(settings, force), .help = "Replace existing files"},
    TL_JSON_OPTION(offsetof(settings, json)),
};

/* The loader says what a scene needs, by asking for it. */
typedef struct example {
    const char *name;
    const char *title;
    int dimensions;
    size_t *files; /* indices into tl_example_files: the scene, then what it reads */
    size_t file_count;
} example;

static void note_file(example *found, size_t index)
{
    for (size_t i = 0; i < found->file_count; i++) {
        if (found->files[i] == index) {
            return;
        }
    }
    found->files[found->file_count++] = index;
}

static tl_status read_built_in(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                               tl_error *error)
{
    for (size_t i = 0; i < tl_example_file_count; i++) {
        const tl_example_file *file = &tl_example_files[i];
        if (strcmp(path, file->name) == 0 && file->length <= limit) {
            note_file(context, i);
            tl_buffer_append(bytes, file->bytes, file->length);
            return TL_OK;
        }
    }
    return tl_fail(error, TL_BAD_INPUT, "it is not among the examples");
}

/* NAME.csv goes with NAME.yaml even if that does not read it: it is a table of cases to sweep. */
static void note_cases(example *found)
{
    const size_t length = strlen(found->name);
    for (size_t i = 0; i < tl_example_file_count; i++) {
        const char *name = tl_example_files[i].name;
        if (strncmp(name, found->name, length) == 0 && strcmp(name + length, ".csv") == 0) {
            note_file(found, i);
        }
    }
}

static tl_status describe(size_t index, tl_arena *arena, example *found)
{
    const tl_example_file *file = &tl_example_files[index];
    *found = (example){.name = tl_arena_copy(arena, file->name, tl_example_name_length(file)),
                       .files = tl_arena_allocate(arena, tl_example_file_count, sizeof(size_t))};
    note_file(found, index);
    const tl_scene_source source = {file->name, file->bytes, file->length, .read = read_built_in,
                                    .context = found};
    tl_scene scene = {0};
    const tl_status status = tl_scene_load(&source, &scene);
    if (status == TL_OK) {
        note_cases(found);
        found->title = tl_arena_copy(arena, scene.model.title, strlen(scene.model.title));
        found->dimensions = scene.model.dimensions;
    } else {
        tl_load_print_diagnostics(&scene);
    }
    tl_scene_free(&scene);
    return status;
}

static void write_json(const example *found, tl_buffer *out)
{
    tl_buffer_append_text(out, "{\"name\": ");
    tl_text_json(out, found->name);
    tl_buffer_append_text(out, ", \"title\": ");
    tl_text_json(out, found->title);
    tl_buffer_print(out, ", \"dimensions\": %d, \"files\": [", found->dimensions);
    for (size_t i = 0; i < found->file_count; i++) {
        tl_buffer_append_text(out, i > 0 ? ", " : "");
        tl_text_json(out, tl_example_files[found->files[i]].name);
    }
    tl_buffer_append_text(out, "]}");
}

static tl_status list(bool json, tl_arena *arena, tl_buffer *out)
{
    int width = 0;
    for (size_t i = 0; i < tl_example_file_count; i++) {
        const int length = (int)tl_example_name_length(&tl_example_files[i]);
        width = length > width ? length : width;
    }
    for (size_t i = 0; i < tl_example_file_count; i++) {
        example found;
        if (tl_example_name_length(&tl_example_files[i]) == 0) {
            continue;
        }
        TL_TRY(describe(i, arena, &found));
        if (json) {
            tl_buffer_append_text(out, out->length == 0 ? "[\n  " : ",\n  ");
            write_json(&found, out);
        } else {
            tl_buffer_print(out, "%-*s  %dD  %s\n", width, found.name, found.dimensions,
                            found.title);
        }
    }
    tl_buffer_append_text(out, json ? "\n]\n" : "");
    return TL_OK;
}

static tl_status find(const char *name, tl_arena *arena, size_t *index, tl_error *error)
{
    const char **names = tl_arena_allocate(arena, tl_example_file_count, sizeof *names);
    size_t count = 0;
    for (*index = 0; *index < tl_example_file_count; ++*index) {
        const tl_example_file *file = &tl_example_files[*index];
        if (tl_example_name_length(file) == 0) {
            continue;
        }
        const char *own = tl_arena_copy(arena, file->name, tl_example_name_length(file));
        if (strcasecmp(name, own) == 0 || strcasecmp(name, file->name) == 0) {
            return TL_OK;
        }
        names[count++] = own;
    }
    const char *nearest = tl_text_nearest(name, names, count);
    if (nearest != NULL) {
        tl_fail(error, TL_BAD_INPUT, "unknown example \"%s\"; did you mean \"%s\"?", name, nearest);
    } else {
        tl_fail(error, TL_BAD_INPUT, "unknown example \"%s\"; \"talus example\" lists them", name);
    }
    return TL_BAD_INPUT;
}

static bool is_here_unchanged(const tl_example_file *file)
{
    tl_buffer bytes = {0};
    tl_error ignored;
    const bool same = tl_file_read(file->name, file->length, &bytes, &ignored) == TL_OK &&
                      bytes.length == file->length &&
                      memcmp(tl_buffer_text(&bytes), file->bytes, file->length) == 0;
    tl_buffer_free(&bytes);
    return same;
}

/* Examples share files, so any may be here already. Nothing is written unless
 * all can be, and the scene comes last. */
static tl_status save(const example *found, bool force, tl_arena *arena, tl_error *error)
{
    bool *wanted = tl_arena_allocate(arena, found->file_count, sizeof *wanted);
    for (size_t i = 0; i < found->file_count; i++) {
        const tl_example_file *file = &tl_example_files[found->files[i]];
        wanted[i] = !is_here_unchanged(file);
        TL_TRY(wanted[i] ? tl_file_check(file->name, force, error) : TL_OK);
    }
    for (size_t i = found->file_count; i-- > 0;) {
        const tl_example_file *file = &tl_example_files[found->files[i]];
        TL_TRY(wanted[i] ? tl_file_save(file->name, force, file->bytes, file->length, error)
                         : TL_OK);
    }
    return TL_OK;
}

static tl_status copy(const settings *given, const char *name, tl_arena *arena, tl_buffer *out,
                      tl_error *error)
{
    size_t index = 0;
    example found;
    TL_TRY(find(name, arena, &index, error));
    TL_TRY(describe(index, arena, &found));
    TL_TRY(save(&found, given->force, arena, error));
    if (given->json) {
        write_json(&found, out);
        tl_buffer_append_text(out, "\n");
        return TL_OK;
    }
    for (size_t i = 0; i < found.file_count; i++) {
        tl_buffer_print(out, "%s\n", tl_example_files[found.files[i]].name);
    }
    return TL_OK;
}

static tl_status run(const void *raw, tl_words operands, tl_error *error)
{
    const settings *given = raw;
    if (operands.count == 0 && given->force) {
        return tl_fail(error, TL_BAD_INPUT, "--force needs the name of an example");
    }
    tl_arena arena = {0};
    tl_buffer text = {0};
    const tl_status status = operands.count == 0
                                 ? list(given->json, &arena, &text)
                                 : copy(given, operands.items[0], &arena, &text, error);
    if (status == TL_OK) {
        tl_console_drain(&text);
    }
    tl_buffer_free(&text);
    tl_arena_free(&arena);
    return status;
}

const tl_command tl_command_example = {
    .name = "example",
    .summary = "List the example scenes, or copy one here",
    .usage = "[NAME]",
    .description = "Lists the example scenes. With a NAME, copies that scene to the current folder "
                   "with the files that it reads, and prints their names.",
    .examples = "talus example\n"
                "talus example dam-break && talus run dam-break.yaml\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_EXAMPLE,
    .settings_size = sizeof(settings),
    .run = run,
};
