#include "record/wet_bodies.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "record/deformables.h"
#include "record/leader.h"
#include "record/reading.h"
#include "record/waters.h"

const char *const tl_wet_kind_names[TL_WET_KINDS] = {"bodies", "deformables"};

const tl_quantity tl_wet_columns[TL_WET_KINDS][TL_WET_COLUMNS] = {
    {
        {"body", TL_INT64, TL_FORM_SCALAR, "1", "Row of a body that the fluid touches"},
        {"submerged_fraction", TL_FLOAT32, TL_FORM_SCALAR, "1",
         "Share of the body's volume that lies in the fluid"},
        {"wetted_area", TL_FLOAT32, TL_FORM_SCALAR, "m^2",
         "Area of the body that the fluid touches"},
        {"fluid_velocity", TL_FLOAT32, TL_FORM_VECTOR, "m/s", "Mean velocity of the fluid there"},
        {"force", TL_FLOAT32, TL_FORM_VECTOR, "N", "Force of the fluid, over the last step"},
        {"torque", TL_FLOAT32, TL_FORM_AXIAL, "N m", "Its torque about the centre of mass"},
    },
    {
        {"deformable", TL_INT64, TL_FORM_SCALAR, "1",
         "Index of a deformable that the fluid touches"},
        {"submerged_fraction", TL_FLOAT32, TL_FORM_SCALAR, "1",
         "Share of its volume, or else of its area, that lies in the fluid"},
        {"wetted_area", TL_FLOAT32, TL_FORM_SCALAR, "m^2", "Area of it that the fluid touches"},
        {"fluid_velocity", TL_FLOAT32, TL_FORM_VECTOR, "m/s", "Mean velocity of the fluid there"},
        {"force", TL_FLOAT32, TL_FORM_VECTOR, "N", "Force of the fluid, over the last step"},
        {"torque", TL_FLOAT32, TL_FORM_AXIAL, "N m", "Its torque about the centre of mass"},
    }};

void tl_wet_writer_start(tl_wet_writer *writer, tl_journal *journal, const char *group,
                         tl_wet_kind kind, int dimensions)
{
    tl_buffer path = {0};
    tl_buffer_print(&path, "%s/%s", group, tl_wet_kind_names[kind]);
    writer->kind = kind;
    writer->table = tl_table_make(tl_wet_columns[kind], TL_WET_COLUMNS, dimensions);
    tl_table_start(&writer->table, journal, path.bytes, NULL);
    writer->offset = tl_table_stream(journal, path.bytes, &tl_contact_offset_column, dimensions);
    tl_stream_append(writer->offset, &writer->rows, 1);
    tl_buffer_free(&path);
}

void tl_wet_writer_frame(tl_wet_writer *writer, tl_world *world, size_t fluid)
{
    size_t count = 0;
    const tl_wet_body *bodies = writer->kind == TL_WET_BODIES
                                    ? tl_leader_wet_bodies(world, fluid, &count)
                                    : tl_leader_wet_deformables(world, fluid, &count);
    tl_wet_writer_add(writer, bodies, count);
}

void tl_wet_writer_add(tl_wet_writer *writer, const tl_wet_body *bodies, size_t count)
{
    tl_table *table = &writer->table;
    for (const tl_wet_body *wet = bodies; wet < bodies + count; wet++) {
        tl_table_integer(table, TL_WET_BODY, wet->row);
        tl_table_number(table, TL_WET_SUBMERGED_FRACTION, wet->submerged_fraction);
        tl_table_number(table, TL_WET_WETTED_AREA, wet->wetted_area);
        tl_table_vector(table, TL_WET_FLUID_VELOCITY, wet->fluid_velocity);
        tl_table_vector(table, TL_WET_FORCE, wet->force);
        tl_table_vector(table, TL_WET_TORQUE, wet->torque);
    }
    tl_table_append(table);
    writer->rows += (int64_t)count;
    tl_stream_append(writer->offset, &writer->rows, 1);
}

tl_status tl_wet_writer_resume(tl_wet_writer *writer, tl_recording *source, size_t fluid,
                               uint64_t unwanted, tl_error *error)
{
    const tl_wet_rows *rows = NULL;
    TL_TRY(tl_recording_wet_rows(source, fluid, writer->kind, &rows, error));
    if (rows->offsets == NULL) {
        return tl_store_damaged(source->store, error, "/%s is missing", rows->group);
    }
    const uint64_t *end = rows->offsets + source->info.frame_count;
    writer->rows = (int64_t) * (end - unwanted);
    tl_stream_leave_out(writer->offset, unwanted);
    tl_table_leave_out(&writer->table, *end - *(end - unwanted));
    return TL_OK;
}

static tl_status find_touched(tl_recording *recording, tl_wet_rows *rows, tl_error *error)
{
    size_t count = recording->body_count;
    if (rows->kind == TL_WET_DEFORMABLES) {
        TL_TRY(tl_recording_deformables(recording, &(const tl_recorded_deformable *){NULL}, &count,
                                        error));
    }
    bool *seen = tl_allocate(count + 1, sizeof *seen);
    bool sound = true;
    for (size_t frame = 0; frame < recording->info.frame_count && sound; frame++) {
        int64_t last = -1;
        for (uint64_t i = rows->offsets[frame]; i < rows->offsets[frame + 1] && sound; i++) {
            sound = rows->bodies[i] > last && (uint64_t)rows->bodies[i] < count;
            last = sound ? rows->bodies[i] : 0;
            rows->touched_count += !seen[last];
            seen[last] = true;
        }
    }
    int64_t *next = tl_arena_allocate(&recording->store->arena, rows->touched_count, sizeof *next);
    rows->touched = next;
    for (size_t body = 0; body < count; body++) {
        if (seen[body]) {
            *next++ = (int64_t)body;
        }
    }
    free(seen);
    return sound ? TL_OK
                 : tl_store_damaged(recording->store, error, "/%s/%s is out of order or range",
                                    rows->group, tl_wet_columns[rows->kind][TL_WET_BODY].name);
}

static tl_status load_rows(tl_recording *recording, const char *section, const char *name,
                           tl_wet_rows *rows, tl_error *error)
{
    tl_buffer *path = &recording->scratch;
    tl_buffer_truncate(path, 0);
    tl_buffer_print(path, "%s/%s/%s", section, name, tl_wet_kind_names[rows->kind]);
    rows->group = tl_arena_copy(&recording->store->arena, path->bytes, path->length);
    tl_buffer_print(path, "/%s", tl_contact_offset_column.name);
    const tl_dataset *offsets = NULL;
    TL_TRY(tl_recording_find(recording, path->bytes, &offsets, error));
    if (offsets == NULL) {
        return TL_OK;
    }
    uint64_t count = TL_ANY_ROWS;
    for (int i = 0; i < TL_WET_COLUMNS; i++) {
        TL_TRY(tl_reading_need(recording, rows->group, &tl_wet_columns[rows->kind][i], &count,
                               &rows->columns[i], error));
    }
    TL_TRY(tl_reading_offsets(recording, rows->group, &tl_contact_offset_column,
                              recording->info.frame_count, count, &rows->offsets, error));
    void *bodies = NULL;
    TL_TRY(tl_reading_load(recording, rows->group, &tl_wet_columns[rows->kind][TL_WET_BODY], &count,
                           &bodies, error));
    rows->bodies = bodies;
    return find_touched(recording, rows, error);
}

tl_status tl_recording_wet_rows(tl_recording *recording, size_t fluid, tl_wet_kind kind,
                                const tl_wet_rows **rows, tl_error *error)
{
    const tl_recorded_fluid *fluids = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_fluids(recording, &fluids, &count, error));
    const tl_recorded_water *waters = NULL;
    size_t water_count = 0;
    TL_TRY(tl_recording_waters(recording, &waters, &water_count, error));
    if (fluid >= count + water_count) {
        tl_store_damaged(recording->store, error, "it has no fluid number %zu", fluid);
        return TL_BAD_INPUT;
    }
    if (recording->wet_rows == NULL) {
        recording->wet_rows = tl_arena_allocate(
            &recording->store->arena, TL_WET_KINDS * (count + water_count), sizeof **rows);
    }
    if (recording->wet_rows[TL_WET_KINDS * fluid + kind].group == NULL) {
        tl_wet_rows loaded = {.kind = kind};
        TL_TRY(load_rows(recording, fluid < count ? "fluids" : "waters",
                         fluid < count ? fluids[fluid].name : waters[fluid - count].name, &loaded,
                         error));
        recording->wet_rows[TL_WET_KINDS * fluid + kind] = loaded;
    }
    *rows = &recording->wet_rows[TL_WET_KINDS * fluid + kind];
    return TL_OK;
}

tl_status tl_recording_lacks_wet_rows(tl_recording *recording, bool *lacks, tl_error *error)
{
    const tl_recorded_fluid *fluids = NULL;
    size_t count = 0;
    const tl_wet_rows *rows = NULL;
    TL_TRY(tl_recording_fluids(recording, &fluids, &count, error));
    if (count > 0) {
        TL_TRY(tl_recording_wet_rows(recording, 0, TL_WET_BODIES, &rows, error));
    }
    *lacks = rows != NULL && rows->offsets == NULL;
    return TL_OK;
}

/* The body's row in a frame, or -1. */
static int64_t find_row(const tl_wet_rows *rows, size_t frame, int64_t body)
{
    uint64_t low = rows->offsets[frame];
    for (uint64_t high = rows->offsets[frame + 1]; low < high;) {
        const uint64_t middle = low + (high - low) / 2;
        if (rows->bodies[middle] < body) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < rows->offsets[frame + 1] && rows->bodies[low] == body ? (int64_t)low : -1;
}

/* A column holds all bodies, and who wants one often wants the next, so it is kept. */
tl_status tl_recording_wet_history(tl_recording *recording, size_t fluid, tl_wet_kind kind,
                                   int column, int64_t body, float *values, tl_error *error)
{
    const tl_wet_rows *rows = NULL;
    TL_TRY(tl_recording_wet_rows(recording, fluid, kind, &rows, error));
    float **held = &recording->wet_rows[TL_WET_KINDS * fluid + kind].held[column];
    if (*held == NULL) {
        void *items = NULL;
        TL_TRY(tl_reading_load(recording, rows->group, &tl_wet_columns[rows->kind][column],
                               &(uint64_t){TL_ANY_ROWS}, &items, error));
        *held = items;
    }
    assert(rows->offsets != NULL);
    const size_t width = tl_dataset_width(rows->columns[column]);
    for (size_t frame = 0; frame < recording->info.frame_count; frame++) {
        const int64_t row = find_row(rows, frame, body);
        for (size_t k = 0; k < width; k++) {
            values[frame * width + k] = row < 0 ? 0 : (*held)[(size_t)row * width + k];
        }
    }
    return TL_OK;
}
