/* talus complete -- LINE END: what talus.bash asks when Tab is pressed. LINE is the command up to
 * the cursor, and END its last part, which the shell will replace. The answer is a line that says
 * what follows, then a candidate on each line:
 *
 *     words    to be inserted as they are
 *     names    of files or of what is recorded, which the shell must quote
 *     shell    nothing: the shell knows better */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/example_files.h"
#include "cli/shell_line.h"
#include "record/series.h"
#include "record/series_deformables.h"
#include "scene/parse.h"

typedef struct completion {
    tl_words before;   /* the whole words after the program's name */
    const char *typed; /* the word so far, without any "--option=" */
    size_t kept;       /* of its bytes stay on the line: the shell breaks words at = and : */
    const char *kind;
    tl_buffer candidates;
    tl_recording *recording; /* while its names are listed */
    tl_arena arena;
} completion;

static bool begins(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void offer(completion *state, const char *start, const char *rest)
{
    tl_buffer word = {0};
    tl_buffer_print(&word, "%s%s", start, rest);
    const char *text = tl_buffer_text(&word);
    bool printable = true;
    for (size_t i = 0; i < word.length; i++) {
        printable = printable && (unsigned char)text[i] >= ' ';
    }
    if (printable && begins(text, state->typed)) {
        tl_buffer_print(&state->candidates, "%s\n", text + state->kept);
    }
    tl_buffer_free(&word);
}

/* `endings` is a run of them, ".h5.partial"; "" takes any name. */
static bool has_ending(const char *name, const char *endings)
{
    const char *own = strrchr(name, '.');
    for (const char *at = endings; own != NULL && *at != '\0'; at += 1 + strcspn(at + 1, ".")) {
        if (strlen(own) == 1 + strcspn(at + 1, ".") && strncasecmp(own, at, strlen(own)) == 0) {
            return true;
        }
    }
    return endings[0] == '\0';
}

static void offer_files(completion *state, const char *endings)
{
    const char *slash = strrchr(state->typed, '/');
    const char *start = slash != NULL ? slash + 1 : state->typed;
    const char *folder = tl_arena_copy(&state->arena, state->typed, (size_t)(start - state->typed));
    const bool expands = strchr(state->typed, '$') != NULL ||
                         (state->typed[0] == '~' && !begins(state->typed, "~/"));
    state->kind = expands ? "shell" : "names";
    DIR *entries = opendir(folder[0] != '\0' ? tl_shell_path(folder, &state->arena) : ".");
    if (entries == NULL) {
        return;
    }
    for (struct dirent *entry = readdir(entries); entry != NULL; entry = readdir(entries)) {
        const char *name = entry->d_name;
        struct stat about;
        if (begins(name, start) && (name[0] != '.' || start[0] == '.') &&
            (has_ending(name, endings) ||
             (fstatat(dirfd(entries), name, &about, 0) == 0 && S_ISDIR(about.st_mode)))) {
            offer(state, folder, name);
        }
    }
    closedir(entries);
}

/* Components come only once the dot before them is typed. */
static void offer_one_series(void *context, const char *path)
{
    completion *state = context;
    offer(state, "", path);
    if (begins(state->typed, path) && state->typed[strlen(path)] == '.') {
        tl_series series = {0};
        tl_error ignored;
        if (tl_series_find(state->recording, path, &series, &ignored) == TL_OK) {
            for (int i = 0; i < series.width; i++) {
                offer(state, "", series.labels[i]);
            }
        }
        tl_series_free(&series);
    }
}

/* Of a vertex or an edge, only the number that is typed, or else 0. */
static void offer_numbered(completion *state, const char *name, tl_measure measure)
{
    tl_buffer path = {0};
    tl_buffer_append_text(&path, "deformables.");
    tl_series_append_name(&path, name);
    tl_buffer_print(&path, ".%s.", tl_measures[measure].name);
    const char *number = begins(state->typed, path.bytes) ? state->typed + path.length : "";
    const size_t digits = strspn(number, "0123456789");
    tl_buffer_append(&path, digits > 0 ? number : "0", tl_most(digits, 1));
    tl_series series;
    if (tl_series_try(state->recording, path.bytes, &series)) {
        offer_one_series(state, path.bytes);
    }
    tl_series_free(&series);
    tl_buffer_free(&path);
}

static void offer_series(completion *state)
{
    tl_error ignored;
    const tl_recorded_deformable *deformables = NULL;
    size_t count = 0;
    if (tl_recording_deformables(state->recording, &deformables, &count, &ignored) == TL_OK) {
        for (size_t i = 0; i < count; i++) {
            for (int measure = TL_WHOLE_MEASURES; measure < TL_MEASURE_COUNT; measure++) {
                offer_numbered(state, deformables[i].name, (tl_measure)measure);
            }
        }
    }
    tl_series_list(state->recording, offer_one_series, state, &ignored);
}

static void offer_objects(completion *state)
{
    const tl_recorded_body *bodies = NULL;
    const tl_recorded_fluid *fluids = NULL;
    size_t count = 0;
    tl_error ignored;
    if (tl_recording_roster(state->recording, &bodies, &count, &ignored) == TL_OK) {
        for (size_t i = 0; i < count; i++) {
            offer(state, "", bodies[i].name);
        }
    }
    if (tl_recording_fluids(state->recording, &fluids, &count, &ignored) == TL_OK) {
        for (size_t i = 0; i < count; i++) {
            offer(state, "", fluids[i].name);
        }
    }
    const tl_recorded_deformable *deformables = NULL;
    if (tl_recording_deformables(state->recording, &deformables, &count, &ignored) == TL_OK) {
        for (size_t i = 0; i < count; i++) {
            offer(state, "", deformables[i].name);
        }
    }
}

/* They are parted by commas, so those before the last comma stay. */
static void offer_layers(completion *state)
{
    const char *comma = strrchr(state->typed, ',');
    const char *chosen = tl_arena_copy(&state->arena, state->typed,
                                       comma != NULL ? (size_t)(comma + 1 - state->typed) : 0);
    const char *const *names = NULL;
    size_t count = 0;
    tl_error ignored;
    if (tl_recording_layers(state->recording, &names, &count, &ignored) == TL_OK) {
        for (size_t i = 0; i < count; i++) {
            offer(state, chosen, names[i]);
        }
    }
}

/* Asks the first recording on the line. Returns whether there is one. */
static bool offer_recorded(completion *state, void (*offer_names)(completion *))
{
    for (size_t i = 1; i < state->before.count; i++) {
        const char *path = tl_shell_path(state->before.items[i], &state->arena);
        tl_error ignored;
        if (tl_recording_exists(path) &&
            tl_recording_open(path, &state->recording, &ignored) == TL_OK) {
            state->kind = "names";
            offer_names(state);
            tl_recording_close(state->recording);
            state->recording = NULL;
            return true;
        }
    }
    return false;
}

/* The names in a section of the first file on the line that has it. Nothing is baked for that. */
static void offer_entries(completion *state, const char *section, const char *start)
{
    const tl_origin origin = {"", "", false};
    const tl_pair *pair = NULL;
    for (size_t i = 1; i < state->before.count && pair == NULL; i++) {
        tl_diagnostics diagnostics = {.arena = &state->arena};
        tl_buffer text = {0};
        tl_error ignored;
        if (tl_file_read(tl_shell_path(state->before.items[i], &state->arena), 16 << 20, &text,
                         &ignored) == TL_OK) {
            pair = tl_node_find(
                tl_yaml_parse(&diagnostics, &origin, tl_buffer_text(&text), text.length), section);
        }
        free(diagnostics.items);
        tl_buffer_free(&text);
    }
    state->kind = "names";
    for (size_t i = 0; pair != NULL && pair->value->kind == TL_NODE_MAP && i < pair->value->count;
         i++) {
        offer(state, start, pair->value->pairs[i].key->text);
    }
}

/* The first word of a usage line, as in "list|bake". */
static void offer_verbs(completion *state, const char *usage)
{
    for (bool more = true; more;) {
        const size_t length = strcspn(usage, "| ");
        offer(state, "", tl_arena_copy(&state->arena, usage, length));
        more = usage[length] == '|';
        usage += length + more;
    }
}

static void offer_examples(completion *state)
{
    for (size_t i = 0; i < tl_example_file_count; i++) {
        const size_t length = tl_example_name_length(&tl_example_files[i]);
        if (length > 0) {
            offer(state, "", tl_arena_copy(&state->arena, tl_example_files[i].name, length));
        }
    }
}

/* An option takes files if its type says so, or if it has endings: those among its choices, or the
 * one in the name of its value, as in FILE.csv. */
static void offer_values(completion *state, const tl_option *option)
{
    tl_buffer endings = {0};
    for (size_t i = 0; option->choices != NULL && option->choices[i] != NULL; i++) {
        if (option->choices[i][0] == '.') {
            tl_buffer_append_text(&endings, option->choices[i]);
        } else {
            offer(state, "", option->choices[i]);
        }
    }
    const char *dot = strchr(option->value, '.');
    if (dot != NULL && dot[1] >= 'a' && dot[1] <= 'z') {
        tl_buffer_append_text(&endings, dot);
    }
    if (option->type == TL_OPTION_FILE || endings.length > 0) {
        offer_files(state, tl_buffer_text(&endings));
    } else if (strcmp(option->name, "collect") == 0) {
        offer_entries(state, "parameters", "parameters.");
        offer_entries(state, "probes", "probes.");
    } else if (strcmp(option->value, "SERIES") == 0) {
        offer_recorded(state, offer_series);
    } else if (strcmp(option->value, "NAME") == 0) {
        offer_recorded(state, offer_objects);
    } else if (strcmp(option->value, "PROTOTYPE") == 0) {
        offer_entries(state, "prototypes", "");
    } else if (strcmp(option->value, "LAYERS") == 0) {
        offer_recorded(state, offer_layers);
    }
    tl_buffer_free(&endings);
}

/* The option of a word such as "--size", "--size=…" or "-fo", if it takes a value. */
static const tl_option *option_with_value(const tl_command *command, const char *word)
{
    for (size_t i = 0; i < command->option_count && word[0] == '-'; i++) {
        const tl_option *option = &command->options[i];
        const size_t length = strcspn(word, "=");
        const bool meant =
            word[1] == '-' ? strlen(option->name) + 2 == length && begins(word + 2, option->name)
                           : option->letter != 0 && strchr(word, option->letter) != NULL &&
                                 strchr(word, option->letter)[1] == '\0';
        if (meant && option->type != TL_OPTION_FLAG) {
            return option;
        }
    }
    return NULL;
}

/* The words that a usage line spells out, such as "events". */
static void offer_keywords(completion *state, const char *usage)
{
    for (const char *space = strchr(usage, ' '); space != NULL; space = strchr(space + 1, ' ')) {
        const size_t length = strspn(space + 1, "abcdefghijklmnopqrstuvwxyz");
        if (length > 0 && length == strcspn(space + 1, " ")) {
            offer(state, "", tl_arena_copy(&state->arena, space + 1, length));
        }
    }
}

static void offer_operands(completion *state, const tl_command *command)
{
    const unsigned kinds = command->operand_kinds;
    if ((kinds & TL_OPERAND_EXAMPLE) != 0) {
        offer_examples(state);
    }
    const bool series = (kinds & TL_OPERAND_SERIES) != 0 && offer_recorded(state, offer_series);
    if (series && strstr(command->usage, "FILE...") == NULL) {
        offer_keywords(state, command->usage);
        return; /* it takes one recording, and has it */
    }
    tl_buffer endings = {0};
    tl_buffer_print(&endings, "%s%s", (kinds & TL_OPERAND_SCENE) != 0 ? ".yaml.yml.json" : "",
                    (kinds & TL_OPERAND_RECORDING) != 0 ? ".h5.hdf5" TL_JOURNAL_SUFFIX : "");
    if (endings.length > 0) {
        offer_files(state, endings.bytes);
    }
    tl_buffer_free(&endings);
}

static void offer_options(completion *state, const tl_command *command)
{
    const tl_option *option = option_with_value(command, state->typed);
    const char *equals = strchr(state->typed, '=');
    if (option != NULL && equals != NULL && state->kept > (size_t)(equals - state->typed)) {
        state->kept -= (size_t)(equals + 1 - state->typed);
        state->typed = equals + 1;
        offer_values(state, option);
        return;
    }
    for (size_t i = 0; i < command->option_count; i++) {
        offer(state, "--", command->options[i].name);
    }
    offer(state, "--", "help");
}

static void offer_arguments(completion *state, const tl_command *command)
{
    const tl_option *awaited = NULL;
    bool options_ended = false;
    size_t operands = 0;
    for (size_t i = 1; i < state->before.count; i++) {
        const char *word = state->before.items[i];
        if (awaited != NULL) {
            awaited = NULL;
        } else if (options_ended || !tl_word_is_option(word)) {
            operands++;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strchr(word, '=') == NULL) {
            awaited = option_with_value(command, word);
        }
    }
    const bool verbal = (command->operand_kinds & TL_OPERAND_VERB) != 0 && state->typed[0] != '-';
    if (awaited != NULL) {
        offer_values(state, awaited);
    } else if (verbal && operands == 0) {
        offer_verbs(state, command->usage);
    } else if (verbal && operands == 2) {
        offer_entries(state, "clusters", "");
    } else if ((command->operand_kinds & TL_OPERAND_KEYWORD) != 0 && operands > 0 &&
               state->typed[0] != '-') {
        offer_keywords(state, operands == 1 ? command->usage : "");
    } else if (operands < command->most_operands && (options_ended || state->typed[0] != '-')) {
        offer_operands(state, command);
    } else if (!options_ended) {
        offer_options(state, command);
    }
}

static void offer_commands(completion *state)
{
    size_t count = 0;
    const tl_command *const *commands = tl_command_list(&count);
    for (size_t i = 0; i < count; i++) {
        if (commands[i]->summary != NULL) {
            offer(state, "", commands[i]->name);
        }
    }
    if (state->before.count == 0 && state->typed[0] == '-') {
        offer(state, "--", "help");
        offer(state, "--", "version");
    } else if (state->before.count == 0) {
        offer(state, "", "help");
    }
}

static bool is_redirection(const char *word)
{
    return strchr("<>", word[strspn(word, "0123456789&")]) != NULL && strpbrk(word, "<>") != NULL;
}

static void complete(completion *state)
{
    const tl_words before = state->before;
    const tl_command *command = NULL;
    tl_error ignored;
    if (is_redirection(state->typed) ||
        (before.count > 0 && is_redirection(before.items[before.count - 1]))) {
        state->kind = "shell";
    } else if (before.count == 0 || (before.count == 1 && strcmp(before.items[0], "help") == 0)) {
        offer_commands(state);
    } else if (tl_command_find(before.items[0], &command, &ignored) == TL_OK) {
        offer_arguments(state, command);
    }
}

static tl_status run(const void *given, tl_words operands, tl_error *error)
{
    (void)given;
    const char *line = operands.items[0];
    const size_t length = strlen(line);
    const size_t replaced = strlen(operands.items[1]);
    if (replaced > length || strcmp(line + length - replaced, operands.items[1]) != 0) {
        return tl_fail(error, TL_BAD_INPUT, "the line does not end in \"%s\"", operands.items[1]);
    }
    completion state = {.kind = "words"};
    const tl_words words = tl_shell_split(line, length, &state.arena);
    const tl_words staying = tl_shell_split(line, length - replaced, &state.arena);
    if (words.count > 1 && staying.count == words.count) {
        state.before = (tl_words){words.items + 1, words.count - 2};
        state.typed = words.items[words.count - 1];
        state.kept = strnlen(staying.items[staying.count - 1], strlen(state.typed));
        complete(&state);
    }
    tl_console_print("%s\n", state.kind);
    tl_console_drain(&state.candidates);
    tl_buffer_free(&state.candidates);
    tl_arena_free(&state.arena);
    return TL_OK;
}

const tl_command tl_command_complete = {
    .name = "complete",
    .usage = "-- LINE END",
    .description = "Answers Bash's completion: what may replace END, the last part of LINE.",
    .examples = "talus complete -- 'talus plot --si' --si\n",
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
