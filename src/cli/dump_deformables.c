/* The tables of a deformable in one frame: its vertices, and its edges. */
#include <stdlib.h>

#include "base/memory.h"
#include "cli/console.h"
#include "cli/dump.h"
#include "record/deformables.h"

typedef struct frame_rows {
    const tl_recorded_deformable *of;
    int dimensions;
    double time;    /* s */
    tl_vec3 origin; /* m */
    tl_vec3 *positions, *velocities;
} frame_rows;

static tl_status read_frame(tl_recording *recording, size_t id, double at, frame_rows *rows,
                            tl_error *error)
{
    tl_frames frames;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    TL_TRY(tl_recording_deformable(recording, id, &rows->of, error));
    const size_t frame = tl_frames_nearest(&frames, at);
    rows->dimensions = tl_recording_info(recording)->dimensions;
    rows->time = frames.times[frame];
    rows->origin = frames.origins[frame];
    rows->positions = tl_allocate(rows->of->vertex_count, sizeof(tl_vec3));
    rows->velocities = tl_allocate(rows->of->vertex_count, sizeof(tl_vec3));
    TL_TRY(tl_recording_vertex_positions(recording, id, frame, rows->positions, error));
    return tl_recording_vertex_velocities(recording, id, frame, rows->velocities, error);
}

static void print_vertices(const frame_rows *rows, tl_listing *table)
{
    tl_listing_add_column(table, "time");
    tl_listing_add_column(table, "vertex");
    tl_listing_add_columns(table, "position", rows->dimensions);
    tl_listing_add_columns(table, "velocity", rows->dimensions);
    tl_listing_add_column(table, "mass");
    for (size_t i = 0; i < rows->of->vertex_count && !tl_console_failed(); i++) {
        tl_listing_time(table, rows->time);
        tl_listing_integer(table, (int64_t)i);
        for (int axis = 0; axis < rows->dimensions; axis++) {
            tl_listing_number(table, tl_vec3_at(rows->positions[i], axis),
                              tl_vec3_at(rows->origin, axis) == 0);
        }
        for (int axis = 0; axis < rows->dimensions; axis++) {
            tl_listing_number(table, tl_vec3_at(rows->velocities[i], axis), true);
        }
        tl_listing_number(table, rows->of->mesh->masses[i], true);
    }
}

static void print_edges(const frame_rows *rows, tl_listing *table)
{
    static const char *const columns[] = {"time",        "edge",    "from",   "to",
                                          "rest_length", "stretch", "torn_at"};
    for (size_t i = 0; i < TL_COUNT(columns); i++) {
        tl_listing_add_column(table, columns[i]);
    }
    const tl_recorded_mesh *mesh = rows->of->mesh;
    for (size_t i = 0; i < rows->of->edge_count && !tl_console_failed(); i++) {
        tl_listing_time(table, rows->time);
        tl_listing_integer(table, (int64_t)i);
        tl_listing_integer(table, mesh->edges[2 * i]);
        tl_listing_integer(table, mesh->edges[2 * i + 1]);
        tl_listing_number(table, mesh->rest_lengths[i], true);
        if (tl_edge_is_torn(mesh, i, rows->time)) {
            tl_listing_number(table, (double)NAN, false);
            tl_listing_time(table, mesh->torn_at[i]);
        } else {
            tl_listing_number(table, tl_edge_stretch(mesh, i, rows->positions), true);
            tl_listing_number(table, (double)NAN, false);
        }
    }
}

tl_status tl_dump_deformable(tl_recording *recording, size_t id, bool edges, double at,
                             tl_listing *table, tl_error *error)
{
    frame_rows rows = {0};
    const tl_status status = read_frame(recording, id, at, &rows, error);
    if (status == TL_OK) {
        (edges ? print_edges : print_vertices)(&rows, table);
    }
    free(rows.positions);
    free(rows.velocities);
    return status;
}
