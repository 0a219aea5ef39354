/* Particles as a recording wants them: a field or a column at a time, by id. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "particles/lineup.h"
#include "world/parts.h"

int tl_particle_field_width(tl_particle_field field, int dimensions)
{
    if (field == TL_PARTICLE_STRESS) {
        return dimensions == 3 ? 6 : 3;
    }
    if (field == TL_PARTICLE_VORTICITY) {
        return dimensions == 3 ? 3 : 1;
    }
    return field == TL_PARTICLE_POSITION || field == TL_PARTICLE_VELOCITY ? dimensions : 1;
}

void tl_world_forget_order(tl_world *world)
{
    for (int solid = 0; solid < 2; solid++) {
        free(world->by_id[solid]);
        world->by_id[solid] = NULL;
    }
    if (world->mingled.count > 0) {
        tl_particles_free(&world->mingled);
        world->mingled.count = 0;
    }
    world->gradients_found = false;
}

/* The sleepers are in order already, and the others are merged with them. */
static uint32_t *order_all(const tl_ward *ward)
{
    const tl_particles *particles = ward->particles;
    const size_t sleepers = tl_ward_rows(ward);
    const size_t others = particles->count - sleepers;
    uint32_t *awake = tl_particles_rows_by_id(particles, sleepers, others);
    if (sleepers == 0) {
        return awake;
    }
    uint32_t *rows = tl_resize(NULL, particles->count, sizeof *rows);
    for (size_t a = 0, b = 0; a + b < particles->count;) {
        const bool sleeper =
            b == others ||
            (a < sleepers && tl_particle_key(particles, a) < tl_particle_key(particles, awake[b]));
        rows[a + b] = sleeper ? (uint32_t)a : awake[b];
        a += sleeper;
        b += !sleeper;
    }
    free(awake);
    return rows;
}

static const uint32_t *rows_by_id(tl_world *world, bool solid)
{
    if (world->by_id[solid] == NULL) {
        world->by_id[solid] = order_all(&world->slumber.wards[solid]);
    }
    return world->by_id[solid];
}

/* How many of the rows in that order are of fluids before this one. */
static size_t rows_before(const tl_particles *particles, const uint32_t *order, size_t fluid)
{
    size_t low = 0;
    for (size_t high = particles->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (particles->fluid[order[middle]] < fluid) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static float derived(const tl_world *world, tl_particle_field field, int axis, size_t i)
{
    const tl_liquid *liquid = &world->liquid;
    if (field == TL_PARTICLE_DENSITY) {
        return liquid->rest_density[i] * (1 + liquid->strain[i]);
    }
    const int a = world->model->dimensions == 3 ? (axis + 1) % 3 : 0;
    const int b = (a + 1) % 3;
    return (float)((liquid->gradient[b][a][i] - liquid->gradient[a][b][i]) /
                   liquid->neighbors.radius);
}

static void write_positions(const tl_world *world, const tl_particles *particles,
                            const uint32_t *order, size_t count, float *rows)
{
    const tl_vec3 shift = tl_vec3_sub(world->frame_origin, world->model->origin);
    const double tick = particles->tick;
    const int64_t *x = particles->position[0];
    const int64_t *y = particles->position[1];
    const int64_t *z = particles->position[2];
    const bool flat = particles->dimensions == 2;
    for (const uint32_t *row = order; row < order + count; row++) {
        *rows++ = (float)((double)x[*row] * tick - shift.x);
        *rows++ = (float)((double)y[*row] * tick - shift.y);
        if (!flat) {
            *rows++ = (float)((double)z[*row] * tick - shift.z);
        }
    }
}

static void write_velocities(const tl_particles *particles, const uint32_t *order, size_t count,
                             float *rows)
{
    float *const *velocity = particles->velocity;
    const bool flat = particles->dimensions == 2;
    for (const uint32_t *row = order; row < order + count; row++) {
        *rows++ = velocity[0][*row];
        *rows++ = velocity[1][*row];
        if (!flat) {
            *rows++ = velocity[2][*row];
        }
    }
}

/* Any other field of the liquid. */
static void write_liquid(const tl_world *world, tl_particle_field field, const uint32_t *order,
                         size_t count, float *rows)
{
    const int width = tl_particle_field_width(field, world->model->dimensions);
    for (const uint32_t *row = order; row < order + count; row++) {
        for (int axis = 0; axis < width; axis++) {
            *rows++ = field == TL_PARTICLE_PRESSURE ? world->liquid.pressure[*row]
                                                    : derived(world, field, axis, *row);
        }
    }
}

typedef struct field_source {
    const tl_world *world;
    const tl_particles *particles;
    tl_particle_field field;
} field_source;

static void read_field(const void *source, const uint32_t *rows, size_t count, void *values)
{
    const field_source *from = source;
    const tl_particles *particles = from->particles;
    const tl_particle_field field = from->field;
    if (field == TL_PARTICLE_ID) {
        for (size_t n = 0; n < count; n++) {
            ((int64_t *)values)[n] = particles->id[rows[n]];
        }
    } else if (field == TL_PARTICLE_POSITION) {
        write_positions(from->world, particles, rows, count, values);
    } else if (field == TL_PARTICLE_VELOCITY) {
        write_velocities(particles, rows, count, values);
    } else if (particles != &from->world->particles) {
        tl_grains_read(from->world, field, rows, count, values);
    } else {
        write_liquid(from->world, field, rows, count, values);
    }
}

void tl_world_particles(tl_world *world, size_t fluid, tl_particle_field field, tl_row_sink *sink,
                        void *context)
{
    const bool solid = tl_fluid_is_solid(world->model, fluid);
    const tl_particles *particles = tl_world_particles_of(world, fluid);
    if (field == TL_PARTICLE_VORTICITY && !solid && !world->gradients_found) {
        tl_world_forget_order(world);
        tl_liquid_find_gradients(&world->liquid);
        world->gradients_found = true;
    }
    const uint32_t *order = rows_by_id(world, solid);
    const size_t first = rows_before(particles, order, fluid);
    const size_t width = (size_t)tl_particle_field_width(field, particles->dimensions);
    tl_lineup_run(
        &(tl_lineup){.particles = particles,
                     .rows = order + first,
                     .count = rows_before(particles, order, fluid + 1) - first,
                     .size = field == TL_PARTICLE_ID ? sizeof(int64_t) : width * sizeof(float),
                     .read = read_field,
                     .source = &(field_source){world, particles, field},
                     .take = sink,
                     .sink = context});
}

static void read_column(const void *source, const uint32_t *rows, size_t count, void *values)
{
    const tl_state_array *column = source;
    tl_copy_rows(values, column->values, tl_scalar_size(column->type), rows, count);
}

typedef struct saving {
    tl_array_sink *sink;
    void *context;
    tl_state_array array; /* as the sink sees it */
    size_t done;
} saving;

static void save_rows(void *context, void *rows, size_t count)
{
    saving *saver = context;
    saver->sink(saver->context, &saver->array, saver->done, rows, count);
    saver->done += count;
}

static void save_column(tl_world *world, const tl_state_array *column, saving *saver)
{
    const bool solid = strstr(column->name, "grains/") == column->name;
    const tl_particles *particles = world->slumber.wards[solid].particles;
    tl_lineup_run(&(tl_lineup){particles, rows_by_id(world, solid), particles->count,
                               tl_scalar_size(column->type), read_column, column, save_rows,
                               saver});
}

void tl_world_save(tl_world *world, tl_array_sink *sink, void *context)
{
    tl_state_table state = {0};
    tl_world_state(world, &state);
    for (size_t i = 0; i < state.count; i++) {
        const tl_state_array *array = &state.arrays[i];
        saving saver = {sink, context, *array, 0};
        saver.array.values = NULL;
        saver.array.count = tl_ranks_total(array->unordered ? state.ranks : NULL, array->count);
        if (array->unordered && saver.array.count > 0) {
            save_column(world, array, &saver);
        } else if (tl_ranks_own(world->machine.ranks) == 0) {
            save_rows(&saver, array->values, array->count);
        }
    }
    tl_state_free(&state);
}
