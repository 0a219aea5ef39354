/* Runs many small scenes in one process, for test_keys.py: making an HDF5 file would cost twenty
 * times as much as each of them.
 *
 * Each line of standard input names a scene. The answer is a line with its status and two lengths
 * in bytes, then its messages, and then as doubles what the recorder would read from the world
 * after each step. Nothing that only repeats the scene, such as a shape's size, is among them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/load.h"
#include "model/vehicles.h"
#include "support/rows.h"
#include "world/observers.h"
#include "world/streams.h"
#include "world/wheels.h"

#define NOTE(out, ...)                                                                             \
    tl_buffer_append(out, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))

static void note_vector(tl_buffer *out, tl_vec3 vector)
{
    NOTE(out, vector.x, vector.y, vector.z);
}

static void note_pose(tl_buffer *out, tl_pose pose)
{
    note_vector(out, pose.position);
    NOTE(out, pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w);
}

static void note_floats(tl_buffer *out, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        NOTE(out, (double)values[i]);
    }
}

static void note_bodies(tl_buffer *out, tl_world *world, const tl_model *model)
{
    for (size_t i = 0; i < tl_world_body_count(world); i++) {
        const tl_body_reading body = tl_world_body(world, i);
        NOTE(out, (double)body.state);
        note_pose(out, body.pose);
        note_vector(out, body.velocity);
        note_vector(out, body.angular_velocity);
    }
    size_t count = 0;
    const tl_instance_reading *instances = tl_world_instances(world, &count);
    for (size_t i = 0; i < count; i++) {
        note_pose(out, instances[i].pose);
    }
    for (size_t i = 0; i < model->joint_count; i++) {
        const tl_joint_reading joint = tl_world_joint(world, i);
        note_vector(out, joint.force);
        note_vector(out, joint.torque);
    }
    for (size_t i = 0; i < model->vehicle_count; i++) {
        note_pose(out, tl_world_wheel(world, i, 0).pose);
    }
}

static void note_points(tl_buffer *out, tl_world *world, const tl_model *model)
{
    for (size_t i = 0; i < model->deformable_count; i++) {
        const size_t count = model->deformables[i].vertex_count * (size_t)model->dimensions;
        float *values = tl_allocate(2 * count, sizeof *values);
        tl_world_vertices(world, i, values, values + count);
        note_floats(out, values, 2 * count);
        NOTE(out, (double)tl_world_deformable_state(world, i));
        free(values);
    }
    for (size_t i = 0; i < model->fluid_count; i++) {
        const tl_fluid_totals totals = tl_world_fluid_totals(world, i);
        const size_t count = (size_t)totals.count * (size_t)model->dimensions;
        float *values = tl_allocate(2 * count + 1, sizeof *values);
        world_rows(world, i, TL_PARTICLE_POSITION, values);
        world_rows(world, i, TL_PARTICLE_VELOCITY, values + count);
        note_floats(out, values, 2 * count);
        NOTE(out, (double)totals.asleep);
        free(values);
    }
}

static void note_gauges(tl_buffer *out, const tl_world *world, const tl_model *model)
{
    for (size_t i = 0; i < model->probe_count; i++) {
        const double *value = tl_world_probe(world, i);
        const int width = tl_probe_width(model->probes[i].type, model->dimensions);
        for (int k = 0; value != NULL && k < width; k++) {
            NOTE(out, value[k]);
        }
    }
    for (size_t i = 0; i < model->observer_count; i++) {
        tl_sight sight;
        if (tl_world_sight(world, i, &sight)) {
            note_vector(out, sight.position);
            note_vector(out, sight.direction);
            NOTE(out, sight.half_width, sight.half_height);
        }
    }
    const tl_events events = tl_world_events(world);
    for (size_t i = 0; i < events.count; i++) {
        NOTE(out, (double)events.items[i].kind);
        note_vector(out, events.items[i].position);
    }
    const tl_totals totals = tl_world_totals(world);
    NOTE(out, totals.kinetic_energy, totals.potential_energy, totals.mass);
    note_vector(out, totals.momentum);
    note_vector(out, tl_world_origin(world));
}

static tl_status simulate(const tl_model *model, tl_buffer *out, tl_error *error)
{
    tl_machine machine = {0};
    tl_world *world = NULL;
    tl_status status = tl_simd_choose(NULL, &machine.simd, error);
    if (status == TL_OK) {
        status = tl_world_create(model, machine, &world, error);
    }
    while (status == TL_OK) {
        note_bodies(out, world, model);
        note_points(out, world, model);
        note_gauges(out, world, model);
        if (tl_world_finished(world)) {
            break;
        }
        status = tl_world_step(world, error);
    }
    tl_world_destroy(world);
    return status;
}

static void answer(const char *path)
{
    tl_scene scene;
    tl_error error;
    tl_buffer messages = {0};
    tl_buffer readings = {0};
    tl_status status = tl_load_scene_silently(path, NULL, &scene, &error);
    for (size_t i = 0; i < scene.diagnostic_count; i++) {
        tl_buffer_print(&messages, "%s\n", scene.diagnostics[i].message);
    }
    if (status == TL_OK) {
        status = simulate(&scene.model, &readings, &error);
    }
    tl_buffer_append_text(&messages, status != TL_OK ? error.message : "");
    printf("%d %zu %zu\n%s", (int)status, messages.length, readings.length,
           tl_buffer_text(&messages));
    fwrite(tl_buffer_text(&readings), 1, readings.length, stdout);
    fflush(stdout);
    tl_buffer_free(&messages);
    tl_buffer_free(&readings);
    tl_scene_free(&scene);
}

int main(void)
{
    char path[4096];
    while (fgets(path, sizeof path, stdin) != NULL) {
        path[strcspn(path, "\n")] = '\0';
        answer(path);
    }
    return 0;
}
