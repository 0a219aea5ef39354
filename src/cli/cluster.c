/* talus cluster: from bodies to clusters and back, as changes to a scene's text. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/assets.h"
#include "cli/check_clusters.h"
#include "cli/console.h"
#include "cli/load.h"
#include "model/clusters.h"
#include "scene/cluster_edit.h"

typedef struct cluster_settings {
    tl_scene_options scene;
    const char *output, *table;
    tl_words prototypes;
    bool csv, json, force;
} cluster_settings;

static const tl_option options[] = {
    {"output", 'o', TL_OPTION_FILE, offsetof(cluster_settings, output), "OUT",
     .help = "Write here, not to standard output; a name in .csv means --csv"},
    {"csv", 0, TL_OPTION_FLAG, offsetof(cluster_settings, csv),
     .help = "With bake: write the cluster's table alone, in place of the scene"},
    {"table", 0, TL_OPTION_FILE, offsetof(cluster_settings, table), "FILE.csv",
     .help = "With bake: put the instances in this table, which the scene then names"},
    {"prototype", 'p', TL_OPTION_LIST, offsetof(cluster_settings, prototypes), "PROTOTYPE",
     .help = "With collect: take only the bodies of this prototype. May be repeated"},
    {"set", 0, TL_OPTION_LIST, offsetof(cluster_settings, scene.sets), "PATH=VALUE",
     .help = "Override a key of the scene; the value is YAML. May be repeated"},
    {"seed", 0, TL_OPTION_TEXT, offsetof(cluster_settings, scene.seed), "N",
     .help = "Short for --set seed=N"},
    TL_JSON_OPTION(offsetof(cluster_settings, json)),
    TL_FORCE_OPTION(offsetof(cluster_settings, force)),
};

/* Those of tl_cluster_verb come first. */
static const char *const verbs[] = {"bake", "expand", "clear", "collect", "list"};
enum {
    LIST = TL_CLUSTER_COLLECT + 1
};

typedef struct task {
    const cluster_settings *settings;
    int verb;
    const char *path, *name;
    bool table_only;
    tl_buffer text, result;
    tl_scene scene;
    tl_cluster_edit edit;
    tl_buffer folder, table_name; /* from the output's folder */
    tl_buffer table_path;         /* as the new scene opens it */
} task;

static bool is_output(const cluster_settings *settings, const char *path)
{
    return (settings->output != NULL && tl_file_same(path, settings->output)) ||
           (settings->table != NULL && tl_file_same(path, settings->table));
}

static tl_status read_input(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                            tl_error *error)
{
    const task *job = context;
    if (job->table_path.length > 0 && strcmp(path, job->table_path.bytes) == 0) {
        tl_buffer_append(bytes, job->edit.table.bytes, job->edit.table.length);
        return TL_OK;
    }
    return is_output(job->settings, path)
               ? tl_fail(error, TL_BAD_INPUT, "it is also an output; choose another")
               : tl_file_read(path, limit, bytes, error);
}

static tl_status read_snapshot(void *context, const char *path, double time, tl_buffer *bytes,
                               tl_error *error)
{
    const task *job = context;
    return is_output(job->settings, path)
               ? tl_fail(error, TL_BAD_INPUT, "it is also an output; choose another")
               : tl_assets_bundle(path, time, bytes, error);
}

static tl_status load(task *job, const char *path, const tl_buffer *text, tl_scene_options given,
                      tl_scene *scene)
{
    const tl_scene_source source = {.path = path,
                                    .text = tl_buffer_text(text),
                                    .length = text->length,
                                    .read = read_input,
                                    .context = job,
                                    .read_snapshot = read_snapshot};
    return tl_load_stored(source, given, scene);
}

static void append_census(const tl_scene *scene, const tl_cluster_def *cluster, tl_buffer *out)
{
    size_t count = 0;
    tl_census_line *lines = tl_cluster_census(scene, cluster, &count);
    for (size_t i = 0; i < count; i++) {
        tl_text_csv(out, lines[i].prototype != NULL ? lines[i].prototype : "");
        tl_buffer_print(out, ",%zu,%zu,", lines[i].count, lines[i].disabled);
        tl_text_csv(out, cluster != NULL ? cluster->name : "");
        tl_buffer_append_text(out, "\n");
    }
    free(lines);
}

static void list_as_json(task *job)
{
    tl_json json = {.kept = true};
    size_t count = 0;
    tl_census_line *lines = tl_cluster_census(&job->scene, NULL, &count);
    tl_json_open(&json, NULL, '{');
    tl_json_open(&json, "bodies", '[');
    for (size_t i = 0; i < count && job->name == NULL; i++) {
        tl_json_open(&json, NULL, '{');
        tl_json_text(&json, "prototype", lines[i].prototype);
        tl_json_integer(&json, "count", lines[i].count);
        tl_json_close(&json, '}');
    }
    tl_json_close(&json, ']');
    tl_check_clusters_json(&job->scene, job->name, &json);
    tl_json_close(&json, '}');
    job->result = json.text;
    free(lines);
}

static tl_status list(task *job, tl_error *error)
{
    const tl_model *model = &job->scene.model;
    TL_TRY(job->name != NULL ? tl_cluster_require(&job->scene, job->name, error) : TL_OK);
    if (job->settings->json) {
        list_as_json(job);
        return TL_OK;
    }
    tl_buffer_append_text(&job->result, "prototype,count,disabled,cluster\n");
    if (job->name == NULL) {
        append_census(&job->scene, NULL, &job->result);
    }
    for (size_t i = 0; i < model->cluster_count; i++) {
        if (job->name == NULL || strcmp(job->name, model->clusters[i].name) == 0) {
            append_census(&job->scene, &model->clusters[i], &job->result);
        }
    }
    return TL_OK;
}

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? (size_t)(slash + 1 - path) : 0;
}

/* The folder of a file, from the root and with a "/" at its end. */
static tl_status find_folder(const char *path, tl_buffer *out, tl_error *error)
{
    tl_buffer_append(out, path, folder_length(path));
    char *real = realpath(out->length > 0 ? out->bytes : ".", NULL);
    if (real == NULL) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path},
                          "cannot find its folder: %s", strerror(errno));
    }
    tl_buffer_truncate(out, 0);
    tl_buffer_print(out, "%s%s", real, strcmp(real, "/") != 0 ? "/" : "");
    free(real);
    return TL_OK;
}

/* Appends the way from one file's folder to another's. */
static tl_status append_way(const char *from, const char *to, tl_buffer *way, tl_error *error)
{
    tl_buffer start = {0};
    tl_buffer end = {0};
    tl_status status = find_folder(from, &start, error);
    status = status == TL_OK ? find_folder(to, &end, error) : status;
    if (status == TL_OK) {
        size_t common = 0;
        for (size_t i = 0; i < start.length && start.bytes[i] == end.bytes[i]; i++) {
            common = start.bytes[i] == '/' ? i + 1 : common;
        }
        for (size_t i = common; i < start.length; i++) {
            tl_buffer_append_text(way, start.bytes[i] == '/' ? "../" : "");
        }
        tl_buffer_append_text(way, end.bytes + common);
    }
    tl_buffer_free(&start);
    tl_buffer_free(&end);
    return status;
}

/* What goes to standard output or another device is for the folder of the scene. */
static const char *home_of(const task *job)
{
    const char *output = job->settings->output;
    return output != NULL && strncmp(output, "/dev/", 5) != 0 ? output : tl_load_name(job->path);
}

static tl_status find_ways(task *job, tl_error *error)
{
    const char *home = home_of(job);
    const char *table = job->settings->table;
    TL_TRY(append_way(home, job->path, &job->folder, error));
    if (table != NULL) {
        TL_TRY(append_way(home, table, &job->table_name, error));
        tl_buffer_append_text(&job->table_name, table + folder_length(table));
        tl_buffer_append(&job->table_path, home, folder_length(home));
        tl_buffer_append_text(&job->table_path, job->table_name.bytes);
    }
    if (table != NULL && job->settings->output != NULL &&
        strcmp(job->table_path.bytes, job->settings->output) == 0) {
        return tl_fail(error, TL_BAD_INPUT, "--table and -o name one file");
    }
    return TL_OK;
}

/* Baking alone leaves every table as it was. */
static bool has_same_tables(const task *job, const tl_model *model)
{
    const tl_model *old = &job->scene.model;
    bool same = model->cluster_count == old->cluster_count;
    for (size_t i = 0; same && i < old->cluster_count; i++) {
        same = model->clusters[i].hash == old->clusters[i].hash;
    }
    return same || job->verb != TL_CLUSTER_BAKE || job->edit.gathered > 0;
}

/* Whether the result loads as the scene that was meant. */
static bool is_faithful(task *job, bool explain)
{
    tl_scene scene;
    const bool loaded =
        load(job, home_of(job), &job->result, (tl_scene_options){0}, &scene) == TL_OK;
    const bool faithful = loaded && strcmp(scene.yaml, tl_buffer_text(&job->edit.canonical)) == 0 &&
                          has_same_tables(job, &scene.model);
    for (size_t i = 0; explain && !loaded && i < scene.diagnostic_count; i++) {
        if (!scene.diagnostics[i].warning) {
            tl_console_message((tl_place){0}, "error", "in the result, %s",
                               scene.diagnostics[i].message);
        }
    }
    tl_scene_free(&scene);
    return faithful;
}

static void warn(tl_place place, const char *message)
{
    tl_console_message(place, "warning", "%s", message);
}

static tl_status change(task *job, tl_error *error)
{
    const tl_model *model = &job->scene.model;
    TL_TRY(find_ways(job, error));
    if (job->verb == TL_CLUSTER_COLLECT && job->name == NULL && model->cluster_count > 1) {
        return tl_fail(error, TL_BAD_INPUT, "name the cluster to collect into; the scene has %zu",
                       model->cluster_count);
    }
    if (job->verb == TL_CLUSTER_COLLECT && job->name == NULL) {
        job->name = model->cluster_count == 1 ? model->clusters[0].name : "collected";
    }
    const tl_cluster_order order = {.verb = (tl_cluster_verb)job->verb,
                                    .name = job->name,
                                    .prototypes = job->settings->prototypes.items,
                                    .prototype_count = job->settings->prototypes.count,
                                    .table_only = job->table_only,
                                    .table = job->table_name.bytes,
                                    .folder = tl_buffer_text(&job->folder),
                                    .warn = warn};
    TL_TRY(tl_cluster_edit_make(&job->scene, &job->text, &order, &job->edit, error));
    tl_buffer *made = job->table_only ? &job->edit.table : &job->edit.spliced;
    job->result = *made;
    *made = (tl_buffer){0};
    if (job->table_only || (job->result.length > 0 && is_faithful(job, false))) {
        return TL_OK;
    }
    const tl_place place = {.file = tl_load_name(job->path)};
    tl_buffer_truncate(&job->result, 0);
    tl_cluster_edit_print(&job->edit, &job->result);
    if (!is_faithful(job, true)) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "the changed scene would not load as it should, so nothing is written");
    }
    tl_console_message(place, job->edit.commented ? "warning" : "note",
                       "the result is written afresh, without comments, with its keys sorted and "
                       "its includes and aliases filled in; see talus-cluster(1) for when that is");
    return TL_OK;
}

static tl_status begin_file(tl_output_file *file, const char *path, bool force,
                            const tl_buffer *bytes, tl_error *error)
{
    TL_TRY(tl_file_create(file, path, force, error));
    fwrite(tl_buffer_text(bytes), 1, bytes->length, file->stream);
    return tl_file_close(file, error);
}

/* Neither file gets its name before both are whole. */
static tl_status write_results(task *job, tl_error *error)
{
    const cluster_settings *settings = job->settings;
    const char *paths[] = {settings->table, settings->output};
    const tl_buffer *contents[] = {&job->edit.table, &job->result};
    tl_output_file files[2] = {0};
    tl_status status = TL_OK;
    for (int i = 0; i < 2 && status == TL_OK; i++) {
        status = paths[i] != NULL
                     ? begin_file(&files[i], paths[i], settings->force, contents[i], error)
                     : TL_OK;
    }
    for (int i = 0; i < 2; i++) {
        status = status == TL_OK && paths[i] != NULL ? tl_file_commit(&files[i], error) : status;
        tl_file_discard(&files[i]);
    }
    if (status == TL_OK && settings->output == NULL) {
        tl_console_drain(&job->result);
    }
    return status;
}

static tl_status check_usage(task *job, const char *verb, tl_error *error)
{
    const cluster_settings *settings = job->settings;
    while (job->verb <= LIST && strcmp(verb, verbs[job->verb]) != 0) {
        job->verb++;
    }
    if (job->verb > LIST) {
        const char *near = tl_text_nearest(verb, verbs, TL_COUNT(verbs));
        return tl_fail(error, TL_BAD_INPUT,
                       "\"%.80s\" is not list, bake, expand, clear or collect%s%s%s", verb,
                       near != NULL ? "; did you mean \"" : "", near != NULL ? near : "",
                       near != NULL ? "\"?" : "");
    }
    const char *ending = settings->output != NULL ? strrchr(settings->output, '.') : NULL;
    job->table_only =
        job->verb != LIST && (settings->csv || (ending != NULL && strcasecmp(ending, ".csv") == 0));
    const char *fault = (job->table_only || settings->table != NULL) && job->verb != TL_CLUSTER_BAKE
                            ? "only bake writes a table"
                        : job->table_only && settings->table != NULL
                            ? "--table goes with a scene as the output, not with a table"
                        : settings->json && job->verb != LIST ? "--json is only for list"
                        : settings->prototypes.count > 0 && job->verb != TL_CLUSTER_COLLECT
                            ? "--prototype is only for collect"
                            : NULL;
    return fault == NULL ? TL_OK : tl_fail(error, TL_BAD_INPUT, "%s", fault);
}

static tl_status perform(task *job, const char *verb, tl_error *error)
{
    const cluster_settings *settings = job->settings;
    TL_TRY(check_usage(job, verb, error));
    if (is_output(settings, strcmp(job->path, "-") == 0 ? "/dev/stdin" : job->path)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = tl_load_name(job->path)},
                          "the output would replace the scene itself; choose another");
    }
    TL_TRY(settings->output != NULL ? tl_file_check(settings->output, settings->force, error)
                                    : TL_OK);
    TL_TRY(settings->table != NULL ? tl_file_check(settings->table, settings->force, error)
                                   : TL_OK);
    TL_TRY(tl_load_bytes(job->path, "scene", &job->text, error));
    if (strncmp(tl_buffer_text(&job->text), "\211HDF", 4) == 0) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = tl_load_name(job->path)},
                          "this is an HDF5 file, not a YAML scene");
    }
    const tl_status status =
        load(job, tl_load_name(job->path), &job->text, settings->scene, &job->scene);
    tl_load_print_diagnostics(&job->scene);
    error->message[0] = '\0';
    TL_TRY(status);
    TL_TRY(job->verb == LIST ? list(job, error) : change(job, error));
    return write_results(job, error);
}

static tl_status run(const void *settings, tl_words operands, tl_error *error)
{
    task job = {.settings = settings,
                .path = operands.items[1],
                .name = operands.count > 2 ? operands.items[2] : NULL};
    const tl_status status = perform(&job, operands.items[0], error);
    tl_scene_free(&job.scene);
    tl_buffer *buffers[] = {&job.text,         &job.result,        &job.folder,
                            &job.table_name,   &job.table_path,    &job.edit.table,
                            &job.edit.spliced, &job.edit.canonical};
    for (size_t i = 0; i < TL_COUNT(buffers); i++) {
        tl_buffer_free(buffers[i]);
    }
    return status;
}

const tl_command tl_command_cluster = {
    .name = "cluster",
    .summary = "Turn bodies into clusters of instances, and back",
    .usage = "list|bake|expand|clear|collect SCENE [NAME]",
    .description =
        "list counts bodies and instances by prototype. The others write the scene with the "
        "cluster NAME, or every cluster, changed; never over their input.\n"
        "bake lists its instances one by one, in place of its scatter, tables and bodies. expand "
        "turns them into bodies, which can be moved, deleted or added to, and baked again. clear "
        "removes them. collect moves bodies that have a prototype into the cluster, which it "
        "makes if need be. Disabled instances stay as they are.",
    .examples = "talus cluster list wood.yaml\n"
                "talus cluster bake wood.yaml --table trees.csv -o baked.yaml\n"
                "talus cluster expand wood.yaml trees -o editable.yaml\n"
                "talus cluster collect park.yaml benches -p bench -o clustered.yaml\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 2,
    .most_operands = 3,
    .operand_kinds = TL_OPERAND_SCENE | TL_OPERAND_VERB,
    .settings_size = sizeof(cluster_settings),
    .run = run,
};
