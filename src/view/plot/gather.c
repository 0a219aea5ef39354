#include "view/plot/gather.h"

#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "record/series.h"

typedef struct gatherer {
    tl_chart *chart;
    tl_recording *recording;
    const char *group; /* the path whose members are wanted */
    tl_buffer members; /* their paths, each ending in a NUL */
} gatherer;

static const char *probe_type(tl_recording *recording, const char *name, size_t length)
{
    const tl_recorded_probe *probes = NULL;
    size_t count = 0;
    tl_error ignored; /* the series was read, and only its axis label is at stake */
    if (tl_recording_probes(recording, &probes, &count, &ignored) == TL_OK) {
        for (size_t i = 0; i < count; i++) {
            if (strlen(probes[i].name) == length && memcmp(probes[i].name, name, length) == 0) {
                return probes[i].type;
            }
        }
    }
    return "value";
}

/* What an axis calls the numbers of a dataset: a probe's type, or its own name in words. */
static void name_quantity(tl_recording *recording, const char *dataset, tl_buffer *out)
{
    static const char probes[] = "probes/";
    static const char *const counts[] = {"emitted", "drained", "asleep"};
    const char *slash = strrchr(dataset, '/');
    const char *name = slash != NULL ? slash + 1 : dataset;
    if (strncmp(dataset, probes, strlen(probes)) == 0 && name > dataset + strlen(probes)) {
        const char *probe = dataset + strlen(probes);
        name = probe_type(recording, probe, (size_t)(name - 1 - probe));
    }
    for (size_t i = 0; i < TL_COUNT(counts); i++) {
        name = strcmp(name, counts[i]) == 0 ? "count" : name;
    }
    name = strcmp(name, "min") == 0 || strcmp(name, "max") == 0 ? "position" : name;
    name = strstr(name, "_stretch") != NULL ? "stretch" : name;
    for (; *name != '\0'; name++) {
        tl_buffer_append(out, *name == '_' ? " " : name, 1);
    }
}

static tl_status add_components(gatherer *in, const tl_series *series, tl_error *error)
{
    tl_arena *storage = &in->chart->storage;
    const size_t width = (size_t)series->width;
    double *times = tl_arena_allocate(storage, series->count, sizeof *times);
    for (size_t i = 0; i < series->count; i++) {
        times[i] = series->times[i];
    }
    tl_buffer quantity = {0};
    name_quantity(in->recording, series->source.dataset, &quantity);
    tl_status status = TL_OK;
    for (size_t column = 0; column < width && status == TL_OK; column++) {
        double *values = tl_arena_allocate(storage, series->count, sizeof *values);
        for (size_t i = 0; i < series->count; i++) {
            values[i] = series->values[i * width + column];
        }
        status =
            tl_chart_add_curve(in->chart, series->labels[column], tl_buffer_text(&quantity),
                               series->units, (tl_samples){series->count, times, values}, error);
    }
    tl_buffer_free(&quantity);
    return status;
}

static tl_status add_series(gatherer *in, const char *path, tl_error *error)
{
    tl_series series = {0};
    tl_status status = tl_series_read(in->recording, path, &series, error);
    if (status == TL_OK) {
        status = add_components(in, &series, error);
    }
    tl_series_free(&series);
    return status;
}

/* A copy's number stands inside its name's quotes: probes."a.b" begins probes."a.b/0". */
static bool begins(const char *group, const char *path)
{
    const size_t keyword = strcspn(group, ".");
    size_t length = strlen(group);
    if (length == 0 || strncasecmp(group, path, keyword) != 0) {
        return false;
    }
    if (strncmp(group + keyword, path + keyword, length - keyword) == 0) {
        return path[length] == '.' || path[length] == '/';
    }
    length--;
    return group[length] == '"' && strncmp(group, path, length) == 0 && path[length] == '/';
}

static void note_member(void *context, const char *path)
{
    gatherer *in = context;
    if (begins(in->group, path)) {
        tl_buffer_append(&in->members, path, strlen(path) + 1);
    }
}

static tl_status list_members(gatherer *in, const char *group, tl_error *error)
{
    in->group = group;
    tl_buffer_truncate(&in->members, 0);
    return tl_series_list(in->recording, note_member, in, error);
}

static tl_status add_members(gatherer *in, tl_error *error)
{
    for (size_t at = 0; at < in->members.length; at += strlen(in->members.bytes + at) + 1) {
        TL_TRY(add_series(in, in->members.bytes + at, error));
    }
    return TL_OK;
}

static tl_status add_path(gatherer *in, const char *path, tl_error *error)
{
    tl_series series = {0};
    tl_error ignored;
    const bool is_series = tl_series_find(in->recording, path, &series, &ignored) == TL_OK;
    tl_series_free(&series);
    if (!is_series) {
        TL_TRY(list_members(in, path, error));
        if (in->members.length > 0) {
            return add_members(in, error);
        }
    }
    return add_series(in, path, error);
}

static tl_status add_default(gatherer *in, tl_error *error)
{
    TL_TRY(list_members(in, "probes", error));
    if (in->members.length > 0) {
        return add_members(in, error);
    }
    TL_TRY(add_series(in, "totals.kinetic_energy", error));
    return add_series(in, "totals.potential_energy", error);
}

tl_status tl_chart_gather(tl_chart *chart, tl_recording *recording, const char *run_name,
                          const char *const *paths, size_t path_count, tl_error *error)
{
    gatherer in = {.chart = chart, .recording = recording};
    tl_chart_add_run(chart, run_name);
    tl_status status = path_count == 0 ? add_default(&in, error) : TL_OK;
    for (size_t i = 0; i < path_count && status == TL_OK; i++) {
        status = add_path(&in, paths[i], error);
    }
    tl_buffer_free(&in.members);
    return status;
}
