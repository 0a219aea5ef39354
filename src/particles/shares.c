#include "particles/shares.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "coupling/surface.h"

/* With ghosts. Pages that are never touched cost nothing. */
size_t tl_share_of(const tl_ranks *ranks, size_t total)
{
    return ranks == NULL ? total : total / (size_t)ranks->count * 3 / 2 + 512;
}

static size_t row_size(const tl_particles *particles)
{
    size_t size = 0;
    for (size_t k = 0; k < particles->column_count; k++) {
        size += tl_scalar_size(particles->columns[k].type);
    }
    return size;
}

/* A column after the other. */
static void pack(const tl_particles *particles, const uint32_t *rows, size_t count, tl_buffer *box)
{
    char *next = tl_buffer_extend(box, count * row_size(particles));
    for (size_t k = 0; k < particles->column_count; k++) {
        const size_t size = tl_scalar_size(particles->columns[k].type);
        tl_copy_rows(next, tl_column_values(&particles->columns[k]), size, rows, count);
        next += count * size;
    }
}

static void unpack(tl_particles *particles, const tl_buffer *box)
{
    const size_t row = row_size(particles);
    const size_t count = row > 0 ? box->length / row : 0;
    const char *next = box->bytes;
    tl_particles_reserve(particles, particles->count + count);
    for (size_t k = 0; k < particles->column_count && count > 0; k++) {
        const size_t size = tl_scalar_size(particles->columns[k].type);
        memcpy((char *)tl_column_values(&particles->columns[k]) + particles->count * size, next,
               count * size);
        next += count * size;
    }
    particles->count += count;
}

/* Packs the rows that leave, and takes them out from the last, so that each hole gets a row that
 * stays. */
static tl_buffer *see_off(tl_particles *particles, size_t first, const uint32_t *homes)
{
    tl_ranks *ranks = particles->ranks;
    const size_t count = particles->count - first;
    tl_buffer *lists = tl_ranks_boxes(ranks);
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    for (size_t n = 0; n < count; n++) {
        if (homes[n] != (uint32_t)ranks->own) {
            tl_buffer_append(&lists[homes[n]], &(uint32_t){(uint32_t)(first + n)}, sizeof *homes);
        }
    }
    for (int rank = 0; rank < ranks->count; rank++) {
        const size_t leavers = lists[rank].length / sizeof(uint32_t);
        if (leavers > 0) {
            pack(particles, (const void *)lists[rank].bytes, leavers, &boxes[rank]);
            ranks->traffic.migrants += leavers;
        }
    }
    tl_ranks_free_boxes(ranks, lists);
    for (size_t n = count; n-- > 0;) {
        if (homes[n] != (uint32_t)ranks->own) {
            tl_particles_remove(particles, first + n);
        }
    }
    return boxes;
}

void tl_particles_send(tl_particles *particles, size_t first, const uint32_t *homes)
{
    tl_ranks *ranks = particles->ranks;
    tl_buffer *boxes = tl_ranks_deliver(ranks, see_off(particles, first, homes));
    for (int rank = 0; rank < ranks->count; rank++) {
        unpack(particles, &boxes[rank]);
    }
    tl_ranks_free_boxes(ranks, boxes);
}

typedef struct mote {
    int64_t id, position[3];
    float velocity[3];
    uint32_t fluid;
} mote;

static mote mote_at(const tl_particles *particles, size_t row)
{
    mote one = {.id = particles->id[row], .fluid = particles->fluid[row]};
    for (int axis = 0; axis < particles->dimensions && axis < 3; axis++) {
        one.position[axis] = particles->position[axis][row];
        one.velocity[axis] = particles->velocity[axis][row];
    }
    return one;
}

void tl_particles_pool(const tl_particles *particles, const bool *chosen, tl_particles *pooled)
{
    tl_buffer own = {0};
    for (size_t row = 0; row < particles->count; row++) {
        if (chosen[row]) {
            const mote one = mote_at(particles, row);
            tl_buffer_append(&own, &one, sizeof one);
        }
    }
    size_t count = own.length / sizeof(mote);
    mote *all = tl_ranks_pool(particles->ranks, own.bytes, &count, sizeof *all);
    tl_particles_init(pooled, particles->dimensions, particles->spacing, count);
    for (; pooled->count < count; pooled->count++) {
        const mote *one = &all[pooled->count];
        pooled->id[pooled->count] = one->id;
        pooled->fluid[pooled->count] = (uint8_t)one->fluid;
        for (int axis = 0; axis < particles->dimensions && axis < 3; axis++) {
            pooled->position[axis][pooled->count] = one->position[axis];
            pooled->velocity[axis][pooled->count] = one->velocity[axis];
        }
    }
    free(all);
}

void tl_ranks_find_fastest(tl_ranks *ranks, double *speed, size_t *fluid)
{
    const double own = *speed;
    *speed = tl_ranks_max(ranks, own);
    *fluid = (size_t)tl_ranks_min(ranks, own < *speed ? HUGE_VAL : (double)*fluid);
}

tl_bounds tl_ranks_join(tl_ranks *ranks, tl_bounds own)
{
    double ends[6] = {-own.min.x, -own.min.y, -own.min.z, own.max.x, own.max.y, own.max.z};
    tl_ranks_greatest(ranks, ends, TL_COUNT(ends));
    return (tl_bounds){{-ends[0], -ends[1], -ends[2]}, {ends[3], ends[4], ends[5]}};
}

tl_bounds *tl_ranks_list_bounds(tl_ranks *ranks, tl_bounds own)
{
    size_t count = 1;
    tl_bounds *list = tl_allocate(count, sizeof *list);
    *list = own;
    return tl_ranks_pool(ranks, list, &count, sizeof *list);
}

bool tl_bounds_may_meet(tl_bounds one, tl_bounds other, tl_vec3 period)
{
    bool meet = one.min.x <= one.max.x && other.min.x <= other.max.x;
    for (int axis = 0; axis < 3 && meet; axis++) {
        const double low = tl_vec3_at(one.min, axis) - tl_vec3_at(other.max, axis);
        const double high = tl_vec3_at(one.max, axis) - tl_vec3_at(other.min, axis);
        const double apart = tl_image_near((low + high) / 2, 0, tl_vec3_at(period, axis));
        meet = fabs(apart) <= (high - low) / 2 * (1 + 1e-9);
    }
    return meet;
}
