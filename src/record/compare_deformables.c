/* Compares each deformable's vertices, tears and state. */
#include <stdlib.h>
#include <string.h>

#include "record/compare_tally.h"
#include "record/reading.h"
#include "record/selector.h"
#include "record/series.h"
#include "record/series_deformables.h"

/* A deformable that both sides have. */
typedef struct pairing {
    tl_tally *tally;
    const char *path; /* "deformables.flag" */
    size_t ids[2];
    const tl_recorded_deformable *of[2];
} pairing;

/* One of its quantities, on its way through the frames. */
typedef struct pass {
    const pairing *pair;
    tl_measure measure;
    size_t quantity;
    size_t width, count;    /* components, of so many vertices or of the whole */
    const char *columns[3]; /* without the number of a vertex */
    bool *selected;         /* [count, width] */
    tl_vec3 *values[2];     /* by vertex, or else by frame */
} pass;

static bool is_of_vertices(const pass *over)
{
    return over->measure >= TL_WHOLE_MEASURES;
}

/* A selector may name a vertex, as a series does, or leave its number out. */
static bool select_values(pass *over, const char *path)
{
    tl_tally *tally = over->pair->tally;
    const bool all = tally->options->only_count + tally->options->ignore_count == 0;
    tl_buffer numbered = {0};
    bool any = false;
    for (size_t axis = 0; axis < over->width; axis++) {
        const char *name = tl_component_names[axis];
        over->columns[axis] = over->width > 1 ? tl_tally_keep(tally, "%s.%s", path, name) : path;
    }
    for (size_t i = 0; i < over->count * over->width; i++) {
        const char *column = over->columns[i % over->width];
        if (!all && is_of_vertices(over)) {
            tl_buffer_truncate(&numbered, 0);
            tl_buffer_print(&numbered, "%s.%zu.%s", path, i / over->width,
                            tl_component_names[i % over->width]);
        }
        over->selected[i] = all || tl_tally_selects_either(tally, column, numbered.bytes);
        any |= over->selected[i];
    }
    tl_buffer_free(&numbered);
    return any;
}

static void compare_vectors(const pass *over, double time, const tl_vec3 *a, const tl_vec3 *b)
{
    const tl_tally *tally = over->pair->tally;
    tl_compared found = tally->result->quantities[over->quantity];
    for (size_t i = 0; i < over->count; i++) {
        for (size_t axis = 0; axis < over->width; axis++) {
            const double pair[2] = {tl_vec3_at(a[i], (int)axis), tl_vec3_at(b[i], (int)axis)};
            if (!over->selected[i * over->width + axis]) {
                continue;
            }
            found.count++;
            if (fabs(pair[0]) > found.peak || fabs(pair[1]) > found.peak) {
                found.peak = tl_tally_peak(TL_FLOAT64, pair, 2, found.peak);
            }
            if (!tl_tally_agree(tally, pair[0], pair[1])) {
                tl_tally_differ(&found, time, over->columns[axis],
                                is_of_vertices(over) ? (int64_t)i : -1, pair[0], pair[1]);
            }
        }
    }
    tally->result->quantities[over->quantity] = found;
}

static tl_status compare_frame(const pass *over, const size_t frames[2], double time,
                               tl_error *error)
{
    if (!is_of_vertices(over)) {
        compare_vectors(over, time, over->values[0] + frames[0], over->values[1] + frames[1]);
        return TL_OK;
    }
    for (int side = 0; side < 2; side++) {
        TL_TRY((over->measure == TL_MEASURE_POSITION ? tl_recording_vertex_positions
                                                     : tl_recording_vertex_velocities)(
            over->pair->tally->files[side], over->pair->ids[side], frames[side], over->values[side],
            error));
    }
    compare_vectors(over, time, over->values[0], over->values[1]);
    return TL_OK;
}

static tl_status compare_frames(pass *over, tl_error *error)
{
    tl_tally *tally = over->pair->tally;
    const tl_frames *frames = tally->frames;
    for (int side = 0; side < 2; side++) {
        over->values[side] =
            tl_allocate(is_of_vertices(over) ? over->count : frames[side].count, sizeof(tl_vec3));
        if (!is_of_vertices(over)) {
            TL_TRY(tl_deformable_measure(tally->files[side], over->pair->ids[side], over->measure,
                                         0, over->values[side], error));
        }
    }
    for (size_t next[2] = {0, 0};;) {
        const tl_tick tick =
            tl_tally_tick(tally, next[0] < frames[0].count ? frames[0].times[next[0]] : HUGE_VAL,
                          next[1] < frames[1].count ? frames[1].times[next[1]] : HUGE_VAL);
        if (tick.over) {
            return TL_OK;
        }
        if (tick.has[0] && tick.has[1]) {
            TL_TRY(compare_frame(over, next, tick.time, error));
        } else if (tick.missed) {
            tl_tally_note_missed(tally, over->quantity, tick);
        }
        next[0] += tick.has[0];
        next[1] += tick.has[1];
    }
}

/* What is worked out from the vertices says nothing new, unless it is asked for by its name. */
static bool is_wanted(const pairing *pair, tl_measure measure, const char *path)
{
    const tl_compare_options *options = pair->tally->options;
    bool wanted = measure >= TL_MEASURE_STATE;
    for (size_t i = 0; i < options->only_count; i++) {
        wanted |= !tl_selector_covers(options->only[i], pair->path) &&
                  (tl_selector_covers(options->only[i], path) ||
                   tl_selector_covers(path, options->only[i]));
    }
    return wanted;
}

static tl_status compare_measure(const pairing *pair, tl_measure measure, tl_error *error)
{
    tl_tally *tally = pair->tally;
    const tl_quantity *quantity = &tl_measures[measure];
    const char *path = tl_tally_keep(tally, "%s.%s", pair->path, quantity->name);
    const size_t counts[2] = {pair->of[0]->vertex_count, pair->of[1]->vertex_count};
    pass over = {.pair = pair,
                 .measure = measure,
                 .width = (size_t)tl_quantity_width(quantity, tally->files[0]->info.dimensions),
                 .count = measure >= TL_WHOLE_MEASURES ? counts[0] : 1};
    over.selected = tl_allocate(over.count, over.width * sizeof(bool));
    tl_status status = TL_OK;
    if (select_values(&over, path) && is_wanted(pair, measure, path)) {
        over.quantity = tl_tally_add(tally, path, quantity->units);
        tally->result->quantities[over.quantity].item = "vertex";
        if (is_of_vertices(&over) && counts[0] != counts[1]) {
            tl_tally_note(tally, over.quantity, NAN, "%s has %zu vertices and %s has %zu",
                          tally->names[0], counts[0], tally->names[1], counts[1]);
        } else {
            status = compare_frames(&over, error);
        }
    }
    free(over.selected);
    free(over.values[0]);
    free(over.values[1]);
    return status;
}

/* Edges do not tear in the order of their numbers. */
static void compare_tear(const pairing *pair, size_t edge, tl_compared *found)
{
    const tl_tally *tally = pair->tally;
    double times[2];
    for (int side = 0; side < 2; side++) {
        const double time = pair->of[side]->mesh->torn_at[edge];
        times[side] = time <= tally->result->end + tally->slack ? time : (double)NAN;
    }
    found->count++;
    found->peak = tl_tally_peak(TL_FLOAT64, times, 2, found->peak);
    if (!tl_tally_agree(tally, times[0], times[1])) {
        const double time = fmin(times[0], times[1]);
        found->first.gap = time < found->first.time ? 0 : found->first.gap;
        tl_tally_differ(found, time, found->path, (int64_t)edge, times[0], times[1]);
    }
}

static tl_status compare_tears(pairing *pair, tl_error *error)
{
    tl_tally *tally = pair->tally;
    const char *path = tl_tally_keep(tally, "%s.torn_at", pair->path);
    if (!tl_tally_selects(tally, path)) {
        return TL_OK;
    }
    for (int side = 0; side < 2; side++) {
        TL_TRY(
            tl_recording_deformable(tally->files[side], pair->ids[side], &pair->of[side], error));
    }
    const size_t quantity = tl_tally_add(tally, path, "s");
    const size_t count = pair->of[0]->edge_count;
    tally->result->quantities[quantity].item = "edge";
    if (count != pair->of[1]->edge_count ||
        memcmp(pair->of[0]->mesh->edges, pair->of[1]->mesh->edges, 2 * count * sizeof(uint32_t)) !=
            0) {
        tl_tally_note(tally, quantity, NAN,
                      "their edges are not the same: %s has %zu and %s has %zu", tally->names[0],
                      count, tally->names[1], pair->of[1]->edge_count);
        return TL_OK;
    }
    for (size_t edge = 0; edge < count; edge++) {
        compare_tear(pair, edge, &tally->result->quantities[quantity]);
    }
    return TL_OK;
}

static tl_status compare_pair(pairing *pair, tl_error *error)
{
    for (int measure = 0; measure <= TL_MEASURE_VELOCITY; measure++) {
        TL_TRY(compare_measure(pair, (tl_measure)measure, error));
    }
    tl_reading_free_deformables(pair->tally->files[0]);
    tl_reading_free_deformables(pair->tally->files[1]);
    return compare_tears(pair, error);
}

static const char *path_of(tl_tally *tally, const char *name)
{
    tl_buffer quoted = {0};
    tl_series_append_name(&quoted, name);
    const char *path = tl_tally_keep(tally, "deformables.%s", quoted.bytes);
    tl_buffer_free(&quoted);
    return path;
}

/* It counts if a selector names it, or something within it. */
static void add_lone(tl_tally *tally, const char *path, int side)
{
    const tl_compare_options *options = tally->options;
    bool selected = tl_tally_selects(tally, path);
    for (size_t i = 0; i < options->only_count; i++) {
        selected |=
            tl_selector_covers(path, options->only[i]) && tl_tally_selects(tally, options->only[i]);
    }
    if (selected) {
        tl_tally_add_lone(tally, path, side);
    }
}

tl_status tl_compare_deformables(tl_tally *tally, tl_error *error)
{
    const tl_recorded_deformable *all[2] = {0};
    size_t counts[2] = {0};
    TL_TRY(tl_recording_deformables(tally->files[0], &all[0], &counts[0], error));
    TL_TRY(tl_recording_deformables(tally->files[1], &all[1], &counts[1], error));
    tl_lookup names[2] = {{0}, {0}};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < counts[side]; i++) {
            tl_lookup_add(&names[side], all[side][i].name, strlen(all[side][i].name), i);
        }
    }
    tl_status status = TL_OK;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < counts[side] && status == TL_OK; i++) {
            const char *name = all[side][i].name;
            pairing pair = {tally, path_of(tally, name), {i, 0}, {&all[side][i], NULL}};
            if (!tl_lookup_find(&names[1 - side], name, strlen(name), &pair.ids[1])) {
                add_lone(tally, pair.path, side);
            } else if (side == 0) {
                pair.of[1] = &all[1][pair.ids[1]];
                status = compare_pair(&pair, error);
            }
        }
    }
    tl_lookup_free(&names[0]);
    tl_lookup_free(&names[1]);
    return status;
}
