/* Compares each fluid's particles, a frame and a field at a time. */
#include <math.h>
#include <string.h>

#include "record/compare_tally.h"
#include "record/series.h"
#include "world/world.h"

typedef struct shared_field {
    bool compared;
    size_t quantity;
    const char *columns[3]; /* NULL for one that is not selected */
} shared_field;

/* A fluid on each side, or on one. */
typedef struct pairing {
    tl_tally *tally;
    const tl_recorded_fluid *fluids[2];
    size_t indices[2];
    shared_field fields[TL_PARTICLE_FIELD_COUNT];
    bool by_id; /* else row by row */
    double time;
    size_t frames[2];
    tl_particle_rows ids[2], values[2];
} pairing;

static bool has_field(const tl_recorded_fluid *fluid, int field)
{
    return fluid != NULL && (fluid->fields & (1U << field)) != 0;
}

static tl_status add_quantity(pairing *pair, int field, const char *path, tl_error *error)
{
    tl_tally *tally = pair->tally;
    const char *name = tl_tally_keep(tally, "fluids/%s/%s", pair->fluids[0]->name,
                                     tl_particle_field_name((tl_particle_field)field));
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_recording_find(tally->files[0], name, &dataset, error));
    pair->fields[field].compared = true;
    pair->fields[field].quantity =
        tl_tally_add(tally, path, dataset != NULL ? dataset->units : "1");
    return TL_OK;
}

static tl_status choose_field(pairing *pair, const char *fluid_path, int field, tl_error *error)
{
    tl_tally *tally = pair->tally;
    const bool has[2] = {has_field(pair->fluids[0], field), has_field(pair->fluids[1], field)};
    if (!has[0] && !has[1]) {
        return TL_OK;
    }
    const char *path =
        tl_tally_keep(tally, "%s.%s", fluid_path, tl_particle_field_name((tl_particle_field)field));
    const int width = tl_particle_field_width((tl_particle_field)field,
                                              tl_recording_info(tally->files[0])->dimensions);
    bool any = false;
    for (int axis = 0; axis < width; axis++) {
        const char *column = width > 1 ? tl_tally_keep(tally, "%s.%c", path, 'x' + axis) : path;
        if (tl_tally_selects(tally, column)) {
            pair->fields[field].columns[axis] = column;
            any = true;
        }
    }
    if (any && has[0] != has[1]) {
        tl_tally_add_lone(tally, path, has[0] ? 0 : 1);
    }
    return any && has[0] && has[1] ? add_quantity(pair, field, path, error) : TL_OK;
}

static void compare_particle(pairing *pair, int field, const size_t rows[2], int64_t particle)
{
    const shared_field *shared = &pair->fields[field];
    if (field == TL_PARTICLE_ID) {
        pair->tally->result->quantities[shared->quantity].count++;
        return;
    }
    const size_t width = (size_t)pair->values[0].width;
    for (size_t axis = 0; axis < width; axis++) {
        tl_difference numbers = {pair->time, shared->columns[axis], particle, {0, 0}, 0};
        for (int side = 0; side < 2; side++) {
            const tl_vec3 origin = pair->tally->frames[side].origins[pair->frames[side]];
            const double shift[3] = {origin.x, origin.y, origin.z};
            numbers.values[side] = (double)pair->values[side].values[rows[side] * width + axis] +
                                   (field == TL_PARTICLE_POSITION ? shift[axis] : 0);
        }
        if (numbers.column != NULL) {
            tl_tally_pair(pair->tally, shared->quantity, numbers);
        }
    }
}

/* Both lists are sorted by id. */
static void compare_field(pairing *pair, int field)
{
    const tl_particle_rows *lists = field == TL_PARTICLE_ID ? pair->ids : pair->values;
    size_t rows[2] = {0, 0};
    while (rows[0] < lists[0].count || rows[1] < lists[1].count) {
        int64_t ids[2];
        for (int side = 0; side < 2; side++) {
            ids[side] = rows[side] == lists[side].count ? INT64_MAX
                        : pair->by_id                   ? pair->ids[side].ids[rows[side]]
                                                        : (int64_t)rows[side];
        }
        const bool left[2] = {rows[0] < lists[0].count, rows[1] < lists[1].count};
        if (left[0] && left[1] && ids[0] == ids[1]) {
            compare_particle(pair, field, rows, ids[0]);
            rows[0]++;
            rows[1]++;
        } else {
            const int side = !left[1] || ids[0] < ids[1] ? 0 : 1;
            tl_tally_note(pair->tally, pair->fields[field].quantity, pair->time,
                          "at %.9g s only %s has particle %lld", pair->time,
                          pair->tally->names[side], (long long)ids[side]);
            rows[side]++;
        }
    }
}

static tl_status read_field(pairing *pair, int field, tl_particle_rows *lists, tl_error *error)
{
    for (int side = 0; side < 2; side++) {
        TL_TRY(tl_recording_particles(pair->tally->files[side], pair->indices[side],
                                      pair->frames[side], (tl_particle_field)field, &lists[side],
                                      error));
    }
    return TL_OK;
}

static tl_status compare_frame(pairing *pair, tl_error *error)
{
    if (pair->by_id) {
        TL_TRY(read_field(pair, TL_PARTICLE_ID, pair->ids, error));
    }
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT; field++) {
        if (pair->fields[field].compared && field != TL_PARTICLE_ID) {
            TL_TRY(read_field(pair, field, pair->values, error));
        }
        if (pair->fields[field].compared) {
            compare_field(pair, field);
        }
    }
    return TL_OK;
}

static tl_status compare_frames(pairing *pair, tl_error *error)
{
    for (size_t next[2] = {0, 0};;) {
        double times[2] = {HUGE_VAL, HUGE_VAL};
        for (int side = 0; side < 2; side++) {
            if (next[side] < pair->fluids[side]->frame_count) {
                pair->frames[side] = (size_t)pair->fluids[side]->frames[next[side]];
                times[side] = pair->tally->frames[side].times[pair->frames[side]];
            }
        }
        const tl_tick tick = tl_tally_tick(pair->tally, times[0], times[1]);
        if (tick.over) {
            return TL_OK;
        }
        pair->time = tick.time;
        if (tick.has[0] && tick.has[1]) {
            TL_TRY(compare_frame(pair, error));
        }
        for (int field = 0; tick.missed && field < TL_PARTICLE_FIELD_COUNT; field++) {
            if (pair->fields[field].compared) {
                tl_tally_note_missed(pair->tally, pair->fields[field].quantity, tick);
            }
        }
        next[0] += tick.has[0];
        next[1] += tick.has[1];
    }
}

static tl_status compare_fluid(pairing *pair, const char *name, tl_error *error)
{
    tl_buffer path = {0};
    tl_buffer_append_text(&path, "fluids.");
    tl_series_append_name(&path, name);
    tl_status status = TL_OK;
    bool any = false;
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT && status == TL_OK; field++) {
        status = choose_field(pair, path.bytes, field, error);
        any = any || pair->fields[field].compared;
    }
    tl_buffer_free(&path);
    if (status == TL_OK && any && pair->fluids[0] != NULL && pair->fluids[1] != NULL) {
        pair->by_id = has_field(pair->fluids[0], TL_PARTICLE_ID) &&
                      has_field(pair->fluids[1], TL_PARTICLE_ID);
        status = compare_frames(pair, error);
    }
    for (int side = 0; side < 2; side++) {
        tl_particle_rows_free(&pair->ids[side]);
        tl_particle_rows_free(&pair->values[side]);
    }
    return status;
}

tl_status tl_compare_particles(tl_tally *tally, tl_error *error)
{
    const tl_recorded_fluid *fluids[2] = {0};
    size_t counts[2] = {0};
    TL_TRY(tl_recording_fluids(tally->files[0], &fluids[0], &counts[0], error));
    TL_TRY(tl_recording_fluids(tally->files[1], &fluids[1], &counts[1], error));
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < counts[side]; i++) {
            pairing pair = {.tally = tally};
            pair.fluids[side] = &fluids[side][i];
            pair.indices[side] = i;
            for (size_t k = 0; k < counts[1 - side]; k++) {
                if (strcmp(fluids[1 - side][k].name, fluids[side][i].name) == 0) {
                    pair.fluids[1 - side] = &fluids[1 - side][k];
                    pair.indices[1 - side] = k;
                }
            }
            if (side == 0 || pair.fluids[0] == NULL) {
                TL_TRY(compare_fluid(&pair, fluids[side][i].name, error));
            }
        }
    }
    return TL_OK;
}
