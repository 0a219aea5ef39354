#include "fuzz/read_all.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/harness.h"
#include "record/clusters.h"
#include "record/compare.h"
#include "record/deformables.h"
#include "record/drawn.h"
#include "record/read_scene.h"
#include "record/selector.h"
#include "record/series.h"
#include "record/shallows.h"
#include "record/waters.h"

/* Each reads one part of a recording in its last frame. */
typedef tl_status part_reader(tl_recording *recording, size_t frame, tl_error *error);

static void check_shapes(const tl_recorded_shape *shapes, size_t count)
{
    for (const tl_recorded_shape *shape = shapes; count > 0; shape++, count--) {
        fuzz_touch(shape->surfaces, shape->surface_count * sizeof *shape->surfaces);
        for (size_t i = 0; i < shape->mesh_count; i++) {
            const tl_trimesh *mesh = &shape->meshes[i];
            fuzz_touch(mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
            for (size_t k = 0; k < mesh->facet_count * (size_t)mesh->dimensions; k++) {
                FUZZ_REQUIRE(mesh->corners[k] < mesh->vertex_count);
            }
        }
    }
}

static tl_status read_bodies(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_recorded_body *bodies = NULL;
    const char *const *layers = NULL;
    const tl_pose *poses = NULL;
    const tl_body_state *states = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_layers(recording, &layers, &count, error));
    TL_TRY(tl_recording_drawn(recording, &bodies, &count, error));
    TL_TRY(tl_recording_poses(recording, frame, &poses, &states, error));
    for (size_t i = 0; i < count; i++) {
        fuzz_touch_text(bodies[i].name);
        check_shapes(bodies[i].shapes, bodies[i].shape_count);
        check_shapes(bodies[i].looks, bodies[i].look_count);
        FUZZ_REQUIRE(states[i] <= TL_BODY_FROZEN);
        FUZZ_REQUIRE(states[i] == TL_BODY_ABSENT || isfinite(poses[i].position.x));
    }
    return TL_OK;
}

static tl_status read_joints_and_contacts(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_recorded_body *bodies = NULL;
    const tl_recorded_joint *joints = NULL;
    const uint64_t *offsets = NULL;
    size_t body_count = 0;
    size_t count = 0;
    TL_TRY(tl_recording_roster(recording, &bodies, &body_count, error));
    TL_TRY(tl_recording_joints(recording, &joints, &count, error));
    for (size_t i = 0; i < 2 * count; i++) {
        const int64_t row = joints[i / 2].bodies[i % 2];
        FUZZ_REQUIRE(row >= -1 && row < (int64_t)body_count);
    }
    TL_TRY(tl_recording_contact_offsets(recording, &offsets, error));
    tl_contact_rows contacts = {0};
    tl_buffer name = {0};
    const tl_status status =
        offsets != NULL ? tl_recording_contacts(recording, frame, &contacts, error) : TL_OK;
    for (size_t i = 0; status == TL_OK && i < contacts.count; i++) {
        fuzz_touch_text(tl_recording_contact_name(recording, contacts.items[i].body, &name));
        fuzz_touch_text(tl_recording_contact_name(recording, contacts.items[i].other, &name));
    }
    tl_buffer_free(&name);
    free(contacts.items);
    return status;
}

static tl_status read_deformable(tl_recording *recording, size_t id, size_t frame, tl_error *error)
{
    const tl_recorded_deformable *thing = NULL;
    TL_TRY(tl_recording_deformable(recording, id, &thing, error));
    const tl_recorded_mesh *mesh = thing->mesh;
    tl_deformable_mass(thing);
    tl_deformable_torn_count(thing, 1);
    for (size_t i = 0; i < 2 * thing->edge_count; i++) {
        FUZZ_REQUIRE(mesh->edges[i] < thing->vertex_count);
    }
    for (size_t i = 0; i < 3 * mesh->facet_count; i++) {
        FUZZ_REQUIRE(mesh->facets[i] < thing->vertex_count);
    }
    tl_vec3 *positions = tl_allocate(thing->vertex_count, sizeof *positions);
    const tl_status status = tl_recording_vertex_positions(recording, id, frame, positions, error);
    free(positions);
    return status;
}

static tl_status read_deformables(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_recorded_deformable *all = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_deformables(recording, &all, &count, error));
    for (size_t id = 0; id < count; id++) {
        TL_TRY(read_deformable(recording, id, frame, error));
    }
    return TL_OK;
}

static tl_status read_particles(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_recorded_fluid *fluids = NULL;
    size_t count = 0;
    (void)frame;
    TL_TRY(tl_recording_fluids(recording, &fluids, &count, error));
    tl_particle_rows rows = {0};
    tl_status status = TL_OK;
    for (size_t i = 0; status == TL_OK && i < count && fluids[i].frame_count > 0; i++) {
        const size_t last = (size_t)fluids[i].frames[fluids[i].frame_count - 1];
        status = tl_recording_particles(recording, i, last, TL_PARTICLE_POSITION, &rows, error);
        fuzz_touch(rows.values,
                   status == TL_OK ? rows.count * (size_t)rows.width * sizeof(float) : 0);
    }
    tl_particle_rows_free(&rows);
    return status;
}

static tl_status read_instances(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_recorded_cluster *clusters = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_clusters(recording, &clusters, &count, error));
    tl_loaded_rows rows = {0};
    tl_baked_instance baked;
    tl_status status = TL_OK;
    for (size_t i = 0; status == TL_OK && i < count; i++) {
        status = tl_recording_loaded(recording, &clusters[i], frame, true, &rows, error);
        for (size_t k = 0; status == TL_OK && k < rows.count; k++) {
            status = tl_recording_baked(recording, &clusters[i], rows.items[k].row, &baked, error);
            FUZZ_REQUIRE(status != TL_OK || baked.kind < clusters[i].kind_count);
        }
    }
    free(rows.items);
    return status;
}

static tl_status read_waters(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_recorded_water *waters = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_waters(recording, &waters, &count, error));
    tl_status status = TL_OK;
    for (size_t i = 0; status == TL_OK && i < count; i++) {
        tl_grid_frame loaded = {0};
        if (waters[i].grid != NULL) {
            status = tl_recording_grid_frame(recording, waters[i].grid, frame, &loaded, error);
        } else if (waters[i].levels != NULL) {
            tl_recorded_level(&waters[i], frame, 1, (tl_vec3){1, 1, 0});
        }
        tl_grid_frame_free(&loaded);
    }
    return status;
}

static tl_status read_results(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_expect_result *results = NULL;
    tl_recorded_event events[16];
    size_t count = 0;
    uint64_t event_count = 0;
    (void)frame;
    TL_TRY(tl_recording_expects(recording, &results, &count, error));
    TL_TRY(tl_recording_event_count(recording, &event_count, NULL, error));
    count = tl_least(event_count, TL_COUNT(events));
    TL_TRY(tl_recording_events(recording, 0, count, events, error));
    for (size_t i = 0; i < count; i++) {
        fuzz_touch_text(events[i].subject);
    }
    return TL_OK;
}

static tl_status read_scene(tl_recording *recording, size_t frame, tl_error *error)
{
    const char *yaml = NULL;
    tl_recorded_assets assets;
    int64_t step = 0;
    (void)frame;
    TL_TRY(tl_recording_scene(recording, &yaml, error));
    TL_TRY(tl_recording_assets(recording, &assets, error));
    TL_TRY(tl_recording_last_snapshot(recording, INT64_MAX, &step, error));
    tl_state_table state = {0};
    tl_status status =
        step >= 0 ? tl_recording_snapshot(recording, step, NULL, &state, error) : TL_OK;
    tl_state_free(&state);
    for (size_t i = 0; status == TL_OK && i < assets.count; i++) {
        tl_buffer bytes = {0};
        bool embedded = false;
        status = tl_recording_asset(recording, assets.hashes[i], &bytes, &embedded, error);
        tl_buffer_free(&bytes);
    }
    return status;
}

static tl_status compare_with_itself(tl_recording *recording, size_t frame, tl_error *error)
{
    const tl_compare_options options = {.until = HUGE_VAL};
    tl_recording *twin = NULL;
    tl_comparison comparison;
    (void)frame;
    TL_TRY(tl_recording_open(tl_recording_info(recording)->path, &twin, error));
    const tl_status status = tl_compare(recording, twin, &options, &comparison, error);
    tl_comparison_free(&comparison);
    tl_recording_close(twin);
    return status;
}

static bool read_series(tl_recording *recording, const char *path)
{
    tl_series series;
    tl_error error;
    const bool read = tl_series_read(recording, path, &series, &error) == TL_OK;
    if (read) {
        fuzz_touch(series.times, series.count * sizeof(double));
        fuzz_touch(series.values, series.count * (size_t)series.width * sizeof(double));
    }
    tl_series_free(&series);
    return read;
}

static void visit_series(void *recording, const char *path)
{
    read_series(recording, path);
}

static tl_status read_every_series(tl_recording *recording, size_t frame, tl_error *error)
{
    (void)frame;
    return tl_series_list(recording, visit_series, recording, error);
}

bool fuzz_read_all(tl_recording *recording)
{
    static part_reader *const parts[] = {
        read_bodies,       read_joints_and_contacts, read_deformables, read_waters,
        read_results,      read_particles,           read_instances,   read_scene,
        read_every_series, compare_with_itself};
    tl_frames frames;
    tl_error error;
    if (tl_recording_frames(recording, &frames, &error) != TL_OK) {
        return false;
    }
    bool read = true;
    for (size_t i = 0; i < TL_COUNT(parts); i++) {
        read &= parts[i](recording, frames.count - 1, &error) == TL_OK;
    }
    return read;
}

bool fuzz_series(const char *bytes, size_t length)
{
    static tl_recording *recording;
    tl_error error;
    FUZZ_REQUIRE(recording != NULL ||
                 tl_recording_open("states/medley.h5", &recording, &error) == TL_OK);
    tl_arena arena = {0};
    const char *path = tl_arena_copy(&arena, bytes, length);
    tl_selector_covers(path, "bodies.\"a.b\".position.x");
    const bool read = read_series(recording, path);
    tl_arena_free(&arena);
    return read;
}
