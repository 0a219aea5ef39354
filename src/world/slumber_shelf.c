/* The shelf: a second set of columns, whose first rows are the sleepers'. Between steps it takes
 * the place of the solver's, with a copy of the particles that are awake after them. So a step
 * spends nothing on a sleeper, and what readers sum over the sleepers is summed once.
 *
 * Only the liquid's spare columns are as long as the shelf, so nothing may sort or add to the
 * solids between steps while any sleeps. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "particles/stagger.h"
#include "world/parts.h"

static void swap(tl_ward *ward)
{
    tl_shelf *shelf = &ward->shelf;
    tl_particles *particles = ward->particles;
    for (size_t k = 0; k < shelf->column_count; k++) {
        void *values = tl_column_values(&particles->columns[k]);
        memcpy(particles->columns[k].pointer, &shelf->columns[k], sizeof values);
        shelf->columns[k] = values;
    }
    const size_t count = particles->count;
    particles->count = shelf->count;
    shelf->count = count;
    shelf->shown = !shelf->shown;
}

void tl_shelf_clear(tl_shelf *shelf)
{
    for (size_t k = 0; k < shelf->column_count; k++) {
        tl_column_free(shelf->staggered, shelf->columns[k]);
    }
    *shelf = (tl_shelf){.edition = shelf->edition + 1};
}

/* A column at a time, which takes no memory for the spares. */
static void order_by_id(const tl_particles *particles)
{
    uint32_t *order = tl_particles_rows_by_id(particles, 0, particles->count);
    for (size_t k = 0; k < particles->column_count; k++) {
        void *ordered = tl_particles_copy_column(particles, k, order, particles->count);
        memcpy(tl_column_values(&particles->columns[k]), ordered,
               particles->count * tl_scalar_size(particles->columns[k].type));
        free(ordered);
    }
    free(order);
}

static void stock(tl_world *world, tl_ward *ward, size_t capacity)
{
    tl_shelf *shelf = &ward->shelf;
    tl_particles *particles = ward->particles;
    tl_shelf_clear(shelf);
    shelf->capacity = capacity;
    shelf->staggered = particles->staggered;
    shelf->column_count = particles->column_count;
    for (size_t k = 0; k < shelf->column_count; k++) {
        shelf->columns[k] = tl_column_allocate(shelf->staggered, k,
                                               (shelf->capacity + TL_COLUMN_PADDING) *
                                                   tl_scalar_size(particles->columns[k].type));
    }
    swap(ward);
    shelf->bounds = tl_bounds_of(NULL, 0);
    for (size_t i = 0; i < ward->dormant.count; i++) {
        const size_t first = particles->count;
        tl_parcel_unpack(&ward->dormant.parcels[i], particles);
        for (size_t row = first; row < particles->count; row++) {
            ward->region[row] = (int64_t)i + 1;
        }
        shelf->bounds = tl_bounds_join(shelf->bounds, ward->dormant.parcels[i].bounds);
    }
    order_by_id(particles);
    if (ward->solid) {
        tl_slumber_sum_grains(world, 0, shelf->compression);
    } else {
        tl_liquid_compression(&world->liquid, shelf->compression);
    }
    shelf->potential = tl_world_potential(world, particles, world->slumber.gravity);
    shelf->hash = (tl_state_memo){.rows = particles->count};
    swap(ward);
}

void tl_shelf_show(tl_world *world, tl_ward *ward)
{
    tl_shelf *shelf = &ward->shelf;
    tl_particles *particles = ward->particles;
    if (!ward->solid) {
        tl_particles_reserve(particles, particles->count + ward->own);
    }
    const size_t capacity = particles->capacity + (ward->solid ? ward->own : 0);
    if (tl_ranks_any(particles->ranks, shelf->capacity != capacity ||
                                           shelf->column_count != particles->column_count)) {
        stock(world, ward, capacity);
    }
    for (size_t k = 0; k < shelf->column_count; k++) {
        const size_t size = tl_scalar_size(particles->columns[k].type);
        memcpy((char *)shelf->columns[k] + ward->own * size,
               tl_column_values(&particles->columns[k]), particles->count * size);
    }
    shelf->count = ward->own + particles->count;
    shelf->stirred = tl_finder_bounds(particles);
    shelf->sorts = particles->sorts;
    swap(ward);
}

void tl_shelf_hide(tl_ward *ward)
{
    tl_particles *particles = ward->particles;
    const bool shuffled = ward->shelf.sorts != particles->sorts;
    swap(ward);
    if (!ward->solid && ward->shelf.capacity != particles->capacity) {
        /* A reader's sort has brought particles from other ranks, and made the shown columns grow.
         */
        tl_particles_grow(particles, particles->capacity);
    }
    if (shuffled) {
        tl_shelf_clear(&ward->shelf);
    }
}

size_t tl_ward_rows(const tl_ward *ward)
{
    return ward->shelf.sorts == ward->particles->sorts ? ward->own : 0;
}

tl_bounds tl_slumber_stirred(const tl_world *world)
{
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (const tl_ward *ward = world->slumber.wards; ward < world->slumber.wards + TL_WARDS;
         ward++) {
        if (ward->count > 0 || ward->particles->count > 0) {
            bounds = tl_bounds_join(bounds, ward->count > 0 ? ward->shelf.stirred
                                                            : tl_finder_bounds(ward->particles));
        }
    }
    return tl_ranks_join(world->particles.ranks, bounds);
}

tl_particles tl_ward_rest(const tl_ward *ward)
{
    const tl_particles *all = ward->particles;
    const size_t first = tl_ward_rows(ward);
    tl_particles rest = {.dimensions = all->dimensions,
                         .spacing = all->spacing,
                         .tick = all->tick,
                         .ranks = all->ranks,
                         .count = all->count - first,
                         .id = all->id + first,
                         .fluid = all->fluid + first};
    for (int axis = 0; axis < all->dimensions; axis++) {
        rest.position[axis] = all->position[axis] + first;
        rest.velocity[axis] = all->velocity[axis] + first;
    }
    return rest;
}
