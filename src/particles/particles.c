#include "particles/particles.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "particles/stagger.h"

void *tl_column_values(const tl_column *column)
{
    void *values = NULL;
    memcpy(&values, column->pointer, sizeof values);
    return values;
}

static void *allocate_column(const tl_particles *particles, size_t index, tl_scalar_type type)
{
    return tl_column_allocate(particles->staggered, index,
                              (particles->capacity + TL_COLUMN_PADDING) * tl_scalar_size(type));
}

void tl_particles_add_column(tl_particles *particles, tl_column column)
{
    assert(particles->column_count < TL_MOST_COLUMNS);
    void *values = allocate_column(particles, particles->column_count, column.type);
    memcpy(column.pointer, &values, sizeof values);
    column.spare =
        allocate_column(particles, TL_MOST_COLUMNS - 1 - particles->column_count, column.type);
    particles->columns[particles->column_count++] = column;
}

/* Moves the columns to new memory, of the present capacity. `old` says how they were allocated. */
static void renew_columns(tl_particles *particles, const tl_particles *old)
{
    for (size_t i = 0; i < particles->column_count; i++) {
        tl_column *column = &particles->columns[i];
        tl_column_free(old->staggered, column->spare);
        void *values = allocate_column(particles, i, column->type);
        memcpy(values, tl_column_values(column), particles->count * tl_scalar_size(column->type));
        tl_column_free(old->staggered, tl_column_values(column));
        memcpy(column->pointer, &values, sizeof values);
        column->spare = allocate_column(particles, TL_MOST_COLUMNS - 1 - i, column->type);
    }
}

void tl_particles_stagger(tl_particles *particles)
{
    const tl_particles old = *particles;
    particles->staggered = true;
    renew_columns(particles, &old);
}

void tl_particles_grow(tl_particles *particles, size_t capacity)
{
    particles->capacity = capacity;
    renew_columns(particles, particles);
}

void tl_particles_reserve(tl_particles *particles, size_t count)
{
    const size_t ample = particles->capacity + particles->capacity / 4 + 64;
    if (count > particles->capacity) {
        tl_particles_grow(particles, count > ample ? count : ample);
    }
}

void *tl_particles_scratch(const tl_particles *particles)
{
    return tl_allocate(particles->capacity + TL_COLUMN_PADDING, 4);
}

void tl_particles_init(tl_particles *particles, int dimensions, double spacing, size_t capacity)
{
    static const char *const positions[3] = {"particles/position_x", "particles/position_y",
                                             "particles/position_z"};
    static const char *const velocities[3] = {"particles/velocity_x", "particles/velocity_y",
                                              "particles/velocity_z"};
    assert(dimensions == 2 || dimensions == 3);
    *particles = (tl_particles){.dimensions = dimensions,
                                .spacing = spacing,
                                .tick = spacing / TL_TICKS_A_SPACING,
                                .capacity = capacity};
    tl_particles_add_column(particles, (tl_column){"particles/id", "1", "The particle's id",
                                                   TL_INT64, &particles->id, NULL});
    tl_particles_add_column(particles,
                            (tl_column){"particles/fluid", "1", "Its fluid, in the order of names",
                                        TL_UINT8, &particles->fluid, NULL});
    for (int axis = 0; axis < dimensions; axis++) {
        tl_particles_add_column(particles, (tl_column){positions[axis], "spacing / 2^24",
                                                       "Position from the origin", TL_INT64,
                                                       &particles->position[axis], NULL});
        tl_particles_add_column(particles,
                                (tl_column){velocities[axis], "m/s", "Velocity", TL_FLOAT32,
                                            &particles->velocity[axis], NULL});
    }
}

void tl_particles_drop_columns(tl_particles *particles, size_t kept)
{
    for (size_t i = kept; i < particles->column_count; i++) {
        tl_column_free(particles->staggered, tl_column_values(&particles->columns[i]));
        tl_column_free(particles->staggered, particles->columns[i].spare);
    }
    particles->column_count = kept;
}

void tl_particles_free(tl_particles *particles)
{
    tl_particles_drop_columns(particles, 0);
}

void tl_particles_append(tl_particles *particles, int64_t id, size_t fluid, tl_vec3 position,
                         tl_vec3 velocity)
{
    tl_particles_reserve(particles, particles->count + 1);
    const size_t i = particles->count++;
    for (size_t k = 0; k < particles->column_count; k++) {
        const size_t size = tl_scalar_size(particles->columns[k].type);
        memset((char *)tl_column_values(&particles->columns[k]) + i * size, 0, size);
    }
    particles->id[i] = id;
    particles->fluid[i] = (uint8_t)fluid;
    for (int axis = 0; axis < particles->dimensions; axis++) {
        particles->position[axis][i] = tl_particles_ticks(particles, tl_vec3_at(position, axis));
        particles->velocity[axis][i] = (float)tl_vec3_at(velocity, axis);
    }
}

void tl_particles_remove(tl_particles *particles, size_t row)
{
    const size_t last = --particles->count;
    for (size_t k = 0; k < particles->column_count; k++) {
        const size_t size = tl_scalar_size(particles->columns[k].type);
        char *values = tl_column_values(&particles->columns[k]);
        memmove(values + row * size, values + last * size, size);
    }
}

/* Inlined for each size, which makes the copy one move. */
static inline void copy_values(char *to, const char *from, size_t size, const uint32_t *rows,
                               size_t count)
{
#pragma GCC unroll 4
    for (size_t n = 0; n < count; n++) {
        memcpy(to + n * size, from + rows[n] * size, size);
    }
}

void tl_copy_rows(void *to, const void *from, size_t size, const uint32_t *rows, size_t count)
{
    if (size == 8) {
        copy_values(to, from, 8, rows, count);
    } else if (size == 4) {
        copy_values(to, from, 4, rows, count);
    } else {
        copy_values(to, from, 1, rows, count);
    }
}

void tl_particles_gather(tl_particles *particles, const uint32_t *order, size_t first, size_t count)
{
    for (size_t i = 0; i < particles->column_count; i++) {
        const tl_column *column = &particles->columns[i];
        const size_t size = tl_scalar_size(column->type);
        tl_copy_rows((char *)column->spare + first * size, tl_column_values(column), size,
                     order + first, count);
    }
}

void *tl_particles_copy_column(const tl_particles *particles, size_t column, const uint32_t *rows,
                               size_t count)
{
    const size_t size = tl_scalar_size(particles->columns[column].type);
    void *copy = tl_resize(NULL, count, size);
    tl_copy_rows(copy, tl_column_values(&particles->columns[column]), size, rows, count);
    return copy;
}

void tl_particles_adopt(tl_particles *particles, size_t count)
{
    for (size_t i = 0; i < particles->column_count; i++) {
        tl_column *column = &particles->columns[i];
        void *old = tl_column_values(column);
        memcpy(column->pointer, &column->spare, sizeof column->spare);
        column->spare = old;
    }
    particles->count = count;
    particles->sorts++;
}

void tl_particles_order_by_id(const tl_particles *particles, uint32_t *rows, size_t count)
{
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    for (size_t n = 0; n < count; n++) {
        keys[n] = tl_particle_key(particles, rows[n]);
    }
    tl_sort_keyed(keys, rows, count);
    free(keys);
}

uint32_t *tl_particles_rows_by_id(const tl_particles *particles, size_t first, size_t count)
{
    uint32_t *rows = tl_resize(NULL, count, sizeof *rows);
    for (size_t n = 0; n < count; n++) {
        rows[n] = (uint32_t)(first + n);
    }
    tl_particles_order_by_id(particles, rows, count);
    return rows;
}

void tl_particles_state(const tl_particles *particles, tl_state_table *table)
{
    for (size_t i = 0; i < particles->column_count; i++) {
        const tl_column *column = &particles->columns[i];
        if (column->name != NULL) {
            tl_state_add(table, (tl_state_array){column->name, column->units, column->description,
                                                 column->type, particles->count,
                                                 tl_column_values(column), true});
        }
    }
}

/* The ids, or those of all ranks that fall to this one. */
static tl_buffer deal_ids(const tl_particles *particles)
{
    tl_ranks *ranks = particles->ranks;
    tl_buffer ids = {0};
    if (ranks == NULL) {
        tl_buffer_append(&ids, particles->id, particles->count * sizeof *particles->id);
        return ids;
    }
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    for (size_t i = 0; i < particles->count; i++) {
        tl_buffer_append(&boxes[(uint64_t)particles->id[i] % (uint64_t)ranks->count],
                         &particles->id[i], sizeof *particles->id);
    }
    boxes = tl_ranks_deliver(ranks, boxes);
    for (int rank = 0; rank < ranks->count; rank++) {
        tl_buffer_append(&ids, boxes[rank].bytes, boxes[rank].length);
    }
    tl_ranks_free_boxes(ranks, boxes);
    return ids;
}

bool tl_particles_have_sound_ids(const tl_particles *particles, int64_t next_id)
{
    const tl_buffer dealt = deal_ids(particles);
    uint64_t *ids = (void *)dealt.bytes;
    const size_t count = dealt.length / sizeof *ids;
    uint32_t *unused = tl_allocate(count, sizeof *unused);
    tl_sort_keyed(ids, unused, count);
    bool sound = next_id >= 0 && next_id < INT64_C(1) << 56;
    for (size_t i = 0; i < count; i++) {
        sound &= ids[i] < (i + 1 < count ? ids[i + 1] : (uint64_t)next_id);
    }
    free(ids);
    free(unused);
    return !tl_ranks_any(particles->ranks, !sound);
}

bool tl_particle_is_in_range(const tl_particles *particles, size_t row)
{
    const double furthest = 2 * TL_FURTHEST_SPACINGS * TL_TICKS_A_SPACING;
    bool within = true;
    for (int axis = 0; axis < particles->dimensions; axis++) {
        within &= fabs((double)particles->position[axis][row]) <= furthest;
    }
    return within;
}
