/* Recording real runs, and reading them back. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/copy.h"
#include "record/series.h"
#include "record/workshop.h"
#include "support/rows.h"

#define WATER "fluids: {water: {spacing: 0.05, fill: {type: box, min: [0, 0], max: [0.2, 0.3]}}}\n"
#define TANK "bodies: {tank: {shape: {type: container, min: [0, 0], max: [0.5, 0.5]}}}\n"

/* 24 particles; frames at steps 0, 5, 10 and 12. */
static const char *const tank = "dimensions: 2\nduration: 0.12\n" WATER TANK
                                "probes: {depth: {type: level, position: [0.1, 0]}}\n";

static tl_recording *opened(const char *path)
{
    tl_recording *recording = NULL;
    SUCCEEDS(tl_recording_open(path, &recording, &error));
    return recording;
}

static void assert_holds_the_world(tl_recording *recording, size_t frame, tl_world *world)
{
    ck_assert_uint_eq(tl_recording_info(recording)->hash, tl_world_hash(world));
    tl_particle_rows rows = {0};
    float floats[24 * 2];
    int64_t ids[24];
    world_rows(world, 0, TL_PARTICLE_ID, ids);
    SUCCEEDS(tl_recording_particles(recording, 0, frame, TL_PARTICLE_ID, &rows, &error));
    ck_assert_uint_eq(rows.count, 24);
    ck_assert(memcmp(rows.ids, ids, sizeof ids) == 0);
    for (tl_particle_field field = TL_PARTICLE_POSITION; field <= TL_PARTICLE_PRESSURE; field++) {
        world_rows(world, 0, field, floats);
        SUCCEEDS(tl_recording_particles(recording, 0, frame, field, &rows, &error));
        ck_assert_int_eq(rows.width, field == TL_PARTICLE_PRESSURE ? 1 : 2);
        ck_assert(memcmp(rows.values, floats, 24 * (size_t)rows.width * sizeof(float)) == 0);
    }
    tl_particle_rows_free(&rows);
}

TEST(the_journal_and_then_the_file_hold_what_the_world_held)
{
    workshop_enter();
    workshop_run run;
    workshop_start(&run, tank, "out.h5", false);
    workshop_advance(&run, 5);
    SUCCEEDS(tl_recorder_flush(run.recorder, &error));
    tl_recording *early = opened("out.h5");
    const tl_run_info *info = tl_recording_info(early);
    ck_assert(info->journal && info->running && info->status == TL_RUN_PARTIAL);
    ck_assert_str_eq(info->path, "out.h5.partial");
    assert_holds_the_world(early, 1, run.world);

    workshop_complete(&run);
    ck_assert_int_eq(workshop_file_count(), 1);
    tl_recording *whole = opened("out.h5");
    info = tl_recording_info(whole);
    ck_assert(!info->journal && !info->running && info->status == TL_RUN_COMPLETE);
    assert_holds_the_world(whole, 3, run.world);
    tl_frames frames;
    SUCCEEDS(tl_recording_frames(whole, &frames, &error));
    ck_assert_uint_eq(frames.count, 4);
    ck_assert(memcmp(frames.steps, ((int64_t[]){0, 5, 10, 12}), 4 * sizeof(int64_t)) == 0);
    ck_assert_uint_eq(tl_frames_nearest(&frames, -1), 0);
    ck_assert_uint_eq(tl_frames_nearest(&frames, 0.08), 2);
    ck_assert_uint_eq(tl_frames_nearest(&frames, HUGE_VAL), 3);

    /* A reader keeps the journal as it stood, even when it has been removed. */
    SUCCEEDS(tl_recording_frames(early, &frames, &error));
    ck_assert_uint_eq(frames.count, 2);
    tl_recording_close(early);
    tl_recording_close(whole);
    workshop_stop(&run);
    workshop_leave();
}

static void assert_near(tl_vec3 a, tl_vec3 b)
{
    ck_assert_double_lt(tl_vec3_length(tl_vec3_sub(a, b)), 1e-6);
}

static void assert_same_pose(tl_pose a, tl_pose b)
{
    assert_near(tl_pose_apply(a, (tl_vec3){1, 0, 0}), tl_pose_apply(b, (tl_vec3){1, 0, 0}));
    assert_near(tl_pose_apply(a, (tl_vec3){0, 1, 0}), tl_pose_apply(b, (tl_vec3){0, 1, 0}));
}

static void assert_same_collider(const tl_recorded_shape *found, const tl_collider_def *def)
{
    const tl_shape *a = &found->shape;
    const tl_shape *b = &def->shape;
    ck_assert(a->type == b->type && a->lid == b->lid && found->visible == def->visible);
    assert_same_pose(a->pose, b->pose);
    assert_near(a->size, b->size);
    assert_near(a->normal, b->normal);
    assert_near((tl_vec3){a->radius, a->length, a->thickness},
                (tl_vec3){b->radius, b->length, b->thickness});
}

static void assert_start_shows_the_bodies(const char *yaml)
{
    tl_scene scene;
    tl_recording *recording = NULL;
    workshop_load(yaml, &scene);
    SUCCEEDS(tl_recorder_start_of(&scene, "start", ~0U, (tl_machine){0}, &recording, &error));
    const tl_recorded_body *bodies = NULL;
    size_t count = 0;
    const tl_pose *poses = NULL;
    const tl_body_state *states = NULL;
    SUCCEEDS(tl_recording_bodies(recording, &bodies, &count, &error));
    ck_assert_uint_eq(count, 4);
    SUCCEEDS(tl_recording_poses(recording, 0, &poses, &states, &error));
    for (size_t i = 0; i < count; i++) {
        const tl_body_def *def = &scene.model.body_defs[i];
        ck_assert_str_eq(bodies[i].name, def->name);
        assert_same_pose(poses[i], def->pose);
        ck_assert_uint_eq(bodies[i].shape_count, def->collider_count);
        for (size_t k = 0; k < def->collider_count; k++) {
            assert_same_collider(&bodies[i].shapes[k], &def->colliders[k]);
        }
    }
    ck_assert_ptr_eq(bodies[0].shapes, bodies[1].shapes);
    ck_assert_ptr_ne(bodies[0].shapes, bodies[2].shapes);
    tl_recording_close(recording);
    tl_scene_free(&scene);
}

TEST(bodies_read_back_with_their_poses_and_shapes_and_copies_share_them)
{
    assert_start_shows_the_bodies(
        "duration: 1\nbodies:\n"
        "  a:\n    type: static\n    repeat: 2\n    position: [10000.25 + i, 2, 3]\n"
        "    rotation: [10, 20, 200 * i]\n    shapes:\n"
        "      - {type: capsule, radius: 0.1, length: 0.4, position: [1, 0, 0], visible: false}\n"
        "      - {type: box, size: [1, 2, 3], rotation: [0, 30, 0]}\n"
        "  b: {shape: {type: plane, normal: [0, 1, 1]}}\n"
        "  c: {shape: {type: container, size: [1, 2, 3], lid: true, thickness: 0.2}}\n");
    assert_start_shows_the_bodies(
        "duration: 1\ndimensions: 2\nbodies:\n"
        "  a:\n    type: static\n    repeat: 2\n    position: [i, 2]\n    rotation: 30 + 200 * i\n"
        "    shape: {type: cylinder, radius: 0.1, length: 0.4, rotation: -100}\n"
        "  b: {shape: {type: plane, normal: [1, 1]}}\n"
        "  c: {type: static, shape: {type: circle, radius: 2}}\n");
}

TEST(a_scenes_start_has_every_field_whatever_its_output_says)
{
    tl_scene scene;
    tl_recording *recording = NULL;
    workshop_load("dimensions: 2\nduration: 1\noutput: {particles: []}\n" WATER, &scene);
    SUCCEEDS(tl_recorder_start_of(&scene, "start", ~0U, (tl_machine){0}, &recording, &error));
    tl_scene_free(&scene);
    tl_particle_rows rows = {0};
    SUCCEEDS(tl_recording_particles(recording, 0, 0, TL_PARTICLE_VORTICITY, &rows, &error));
    ck_assert_uint_eq(rows.count, 24);
    ck_assert_uint_eq(tl_recording_info(recording)->frame_count, 1);
    tl_particle_rows_free(&rows);
    tl_recording_close(recording);
}

TEST(asking_for_particles_that_were_not_recorded_names_the_key)
{
    workshop_enter();
    tl_recording *recording = workshop_record(
        "dimensions: 2\nduration: 0.04\noutput: {every: 0.01, particles_every: 0.03}\n" WATER, "o");
    tl_particle_rows rows = {0};
    FAILS(tl_recording_particles(recording, 0, 0, TL_PARTICLE_DENSITY, &rows, &error), TL_BAD_INPUT,
          "list it in output.particles");
    FAILS(tl_recording_particles(recording, 0, 2, TL_PARTICLE_ID, &rows, &error), TL_BAD_INPUT,
          "output.particles_every");
    const tl_recorded_fluid *fluids = NULL;
    size_t count = 0;
    SUCCEEDS(tl_recording_fluids(recording, &fluids, &count, &error));
    ck_assert_int_eq(fluids[0].frames[tl_recorded_fluid_nearest(&fluids[0], 2)], 3);
    tl_recording_close(recording);
    workshop_leave();
}

TEST(a_failed_run_keeps_its_frames_its_message_and_its_expectations)
{
    workshop_enter();
    workshop_run run;
    workshop_start(&run, tank, "out.h5", false);
    workshop_advance(&run, 7);
    const tl_expect_result given[] = {{"först", 1.5, true}, {"second", (double)NAN, false}};
    SUCCEEDS(tl_recorder_finish(run.recorder, &(tl_outcome){true, "it blew up", given, 2}, &error));
    workshop_stop(&run);
    tl_recording *recording = opened("out.h5");
    const tl_run_info *info = tl_recording_info(recording);
    ck_assert(info->status == TL_RUN_FAILED && info->frame_count == 2);
    ck_assert_str_eq(info->message, "it blew up");
    const tl_expect_result *results = NULL;
    size_t count = 0;
    SUCCEEDS(tl_recording_expects(recording, &results, &count, &error));
    ck_assert_uint_eq(count, 2);
    ck_assert_str_eq(results[0].text, "först");
    ck_assert(results[0].passed && results[0].measured == 1.5);
    ck_assert(!results[1].passed && isnan(results[1].measured));
    tl_recording_close(recording);
    workshop_leave();
}

TEST(a_second_writer_is_refused_even_with_force_and_so_is_a_copy)
{
    workshop_enter();
    tl_recording *other = workshop_record(tank, "other.h5");
    workshop_run run;
    workshop_start(&run, tank, "out.h5", false);
    tl_recorder *second = NULL;
    FAILS(tl_recorder_create(&run.scene, (&(tl_destination){.path = "out.h5", .force = true}), NULL,
                             &second, &error),
          TL_BAD_INPUT, "another process");
    const tl_copy_options all = {.from = -HUGE_VAL, .to = HUGE_VAL, .force = true};
    FAILS(tl_recording_copy(other, "out.h5", &all, &error), TL_BAD_INPUT, "another process");
    workshop_complete(&run);
    workshop_stop(&run);
    ck_assert(workshop_same_bytes("out.h5", "other.h5"));
    tl_recording_close(other);
    workshop_leave();
}

TEST(force_keeps_an_earlier_journal_until_a_frame_and_an_earlier_output_until_the_end)
{
    workshop_enter();
    workshop_write("old", "old", 3);
    workshop_write("out.h5.partial", "old", 3);
    tl_scene scene;
    tl_recorder *recorder = NULL;
    workshop_load(tank, &scene);
    FAILS(tl_recorder_create(&scene, (&(tl_destination){.path = "out.h5", .force = false}), NULL,
                             &recorder, &error),
          TL_BAD_INPUT, "--force");
    SUCCEEDS(tl_recorder_create(&scene, (&(tl_destination){.path = "out.h5", .force = true}), NULL,
                                &recorder, &error));
    tl_recorder_destroy(recorder);
    tl_scene_free(&scene);
    ck_assert(workshop_same_bytes("out.h5.partial", "old"));
    ck_assert_int_eq(workshop_file_count(), 2);

    workshop_write("out.h5", "old", 3);
    workshop_run run;
    workshop_start(&run, tank, "out.h5", true);
    workshop_advance(&run, 12);
    ck_assert(workshop_same_bytes("out.h5", "old"));
    workshop_complete(&run);
    workshop_stop(&run);
    tl_recording_close(opened("out.h5"));
    ck_assert_int_eq(workshop_file_count(), 2);
    workshop_leave();
}

TEST(a_recorder_that_took_nothing_leaves_nothing)
{
    workshop_enter();
    tl_scene scene;
    tl_recorder *recorder = NULL;
    tl_recording *recording = NULL;
    workshop_load(tank, &scene);
    SUCCEEDS(tl_recorder_create(&scene, (&(tl_destination){.path = "out.h5", .force = false}), NULL,
                                &recorder, &error));
    FAILS(tl_recording_open("out.h5", &recording, &error), TL_BAD_INPUT, "first frame");
    tl_recorder_destroy(recorder);
    ck_assert_int_eq(workshop_file_count(), 0);
    tl_scene_free(&scene);
    workshop_leave();
}

TEST(an_output_that_appears_during_a_run_is_kept_and_a_copy_saves_the_run)
{
    workshop_enter();
    tl_recording_close(workshop_record(tank, "plain.h5"));
    workshop_run run;
    workshop_start(&run, tank, "out.h5", false);
    workshop_advance(&run, 12);
    workshop_write("out.h5", "mine", 4);
    FAILS(tl_recorder_finish(run.recorder, &(tl_outcome){0}, &error), TL_SYSTEM, "out.h5.partial");
    workshop_stop(&run);
    ck_assert(!tl_recording_exists("out.h5"));
    tl_recording *journal = opened("out.h5.partial");
    const tl_copy_options all = {.from = -HUGE_VAL, .to = HUGE_VAL};
    SUCCEEDS(tl_recording_copy(journal, "saved.h5", &all, &error));
    ck_assert(workshop_same_bytes("saved.h5", "plain.h5"));
    tl_recording_close(journal);
    workshop_leave();
}

TEST(a_size_limit_met_anywhere_in_the_hdf5_file_is_a_system_error_and_leaves_nothing)
{
    workshop_enter();
    tl_recording *recording = workshop_record(tank, "out.h5");
    const tl_copy_options all = {.from = -HUGE_VAL, .to = HUGE_VAL};
    const rlim_t size = tl_recording_info(recording)->file_size;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (rlim_t part = 0; part <= 12; part++) {
        /* Check writes to a file of its own at each assertion. */
        tl_error failure;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){(size - 1) * part / 12, usual.rlim_max});
        const tl_status status = tl_recording_copy(recording, "copy.h5", &all, &failure);
        setrlimit(RLIMIT_FSIZE, &usual);
        ck_assert_int_eq(status, TL_SYSTEM);
        ck_assert_str_eq(failure.message, "cannot write: File too large");
        ck_assert_int_eq(workshop_file_count(), 1);
    }
    SUCCEEDS(tl_recording_copy(recording, "copy.h5", &all, &error));
    ck_assert(workshop_same_bytes("copy.h5", "out.h5"));
    tl_recording_close(recording);
    workshop_leave();
}

TEST(a_copy_recompressed_and_back_has_the_bytes_of_its_source)
{
    workshop_enter();
    tl_recording *recording = workshop_record(tank, "out.h5");
    tl_copy_options options = {-HUGE_VAL, HUGE_VAL, true, TL_COMPRESSION_GZIP, 9, true, NULL};
    FAILS(tl_recording_copy(recording, "./out.h5", &options, &error), TL_BAD_INPUT, "own source");
    SUCCEEDS(tl_recording_copy(recording, "gzip.h5", &options, &error));
    options.compression_level = 10;
    FAILS(tl_recording_copy(recording, "x.h5", &options, &error), TL_BAD_INPUT, "from 1 to 9");
    tl_recording_close(recording);
    recording = opened("gzip.h5");
    ck_assert_int_eq(tl_recording_info(recording)->compression_level, 9);
    options.compression = TL_COMPRESSION_ZSTD;
    options.compression_level = 0;
    SUCCEEDS(tl_recording_copy(recording, "back.h5", &options, &error));
    ck_assert(workshop_same_bytes("back.h5", "out.h5"));
    tl_recording_close(recording);
    workshop_leave();
}

TEST(a_cut_keeps_the_frames_and_samples_of_its_window)
{
    workshop_enter();
    workshop_run run;
    workshop_start(&run,
                   "dimensions: 2\nduration: 0.12\n" WATER TANK
                   "probes: {depth: {type: level, position: [0.1, 0]}}\n"
                   "output: {every: 0.01, particles_every: 0.02}\n",
                   "out.h5", false);
    workshop_advance(&run, 9);
    tl_recording *journal = NULL;
    SUCCEEDS(tl_recorder_read(run.recorder, &journal, &error));
    tl_copy_options options = {.from = 0.032, .to = 0.038};
    FAILS(tl_recording_copy(journal, "cut.h5", &options, &error), TL_BAD_INPUT, "no frame");
    options = (tl_copy_options){.from = 0.03, .to = 0.06};
    SUCCEEDS(tl_recording_copy(journal, "cut.h5", &options, &error));
    tl_recording_close(journal);
    workshop_stop(&run);

    workshop_start(&run, tank, "again.h5", false);
    workshop_advance(&run, 6);
    tl_recording *cut = opened("cut.h5");
    ck_assert_int_eq(tl_recording_info(cut)->status, TL_RUN_PARTIAL);
    ck_assert_uint_eq(tl_recording_info(cut)->frame_count, 4);
    assert_holds_the_world(cut, 3, run.world);
    tl_series depth;
    SUCCEEDS(tl_series_read(cut, "probes.depth", &depth, &error));
    ck_assert_uint_eq(depth.count, 4);
    ck_assert(depth.times[0] == 3 * 0.01 && depth.values[3] == *tl_world_probe(run.world, 0));
    tl_series_free(&depth);
    tl_recording_close(cut);
    workshop_stop(&run);
    workshop_leave();
}

TEST(the_estimate_counts_the_frames_and_is_within_a_third_of_the_size)
{
    const char *const outputs[] = {"every: 0.02", "every: 0.02, compression: none",
                                   "every: 0.01, particles_every: 0.04"};
    workshop_enter();
    for (size_t i = 0; i < TL_COUNT(outputs); i++) {
        tl_buffer yaml = {0};
        tl_buffer_print(&yaml,
                        "dimensions: 2\nduration: 0.31\noutput: {%s}\n" TANK "fluids: {water: "
                        "{spacing: 0.0125, fill: {type: box, min: [0, 0], max: [0.2, 0.3]}}}\n",
                        outputs[i]);
        tl_scene scene;
        workshop_load(yaml.bytes, &scene);
        const tl_recording_estimate estimate = tl_recorder_estimate(&scene, (int64_t)16 * 24);
        tl_recording *recording = workshop_record(yaml.bytes, outputs[i]);
        const tl_run_info *info = tl_recording_info(recording);
        const tl_recorded_fluid *fluids = NULL;
        size_t count = 0;
        ck_assert_uint_eq((size_t)estimate.frames, info->frame_count);
        SUCCEEDS(tl_recording_fluids(recording, &fluids, &count, &error));
        ck_assert_uint_eq((size_t)estimate.particle_frames, fluids[0].frame_count);
        ck_assert_double_eq_tol(estimate.bytes / (double)info->file_size, 1, 1.0 / 3);
        tl_recording_close(recording);
        tl_scene_free(&scene);
        tl_buffer_free(&yaml);
    }
    workshop_leave();
}
