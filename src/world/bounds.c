#include "world/bounds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/roll.h"
#include "world/parts.h"

/* `point` is in world coordinates. */
static bool is_outside(const tl_world *world, tl_vec3 point)
{
    const tl_bounds_def *bounds = &world->model->bounds;
    bool left = false;
    for (int axis = 0; axis < world->model->dimensions; axis++) {
        const double at = tl_vec3_at(point, axis);
        left |= !bounds->periodic[axis] &&
                (at < tl_vec3_at(bounds->box.min, axis) || at > tl_vec3_at(bounds->box.max, axis));
    }
    return left;
}

static bool has_left(const tl_world *world, const tl_particles *particles, size_t i)
{
    return is_outside(world, tl_vec3_add(tl_particle_position(particles, i), world->model->origin));
}

typedef struct leaver {
    int64_t id;
    size_t fluid;
    tl_vec3 position;
} leaver;

static void report(tl_world *world, const tl_particles *particles, uint32_t *rows, size_t count)
{
    tl_roll leavers = {0};
    tl_particles_order_by_id(particles, rows, count);
    for (size_t n = 0; n < count; n++) {
        const size_t i = rows[n];
        const leaver one = {particles->id[i], particles->fluid[i],
                            tl_particle_position(particles, i)};
        tl_roll_add(&leavers, tl_particle_key(particles, i), &one, 1, sizeof one);
    }
    tl_roll_pool(&leavers, particles->ranks, sizeof(leaver));
    for (size_t n = 0; n < leavers.count; n++) {
        const leaver *one = (const leaver *)leavers.items + n;
        tl_event event = tl_event_make(TL_EVENT_OUT_OF_BOUNDS, (double)one->id);
        event.position = tl_vec3_add(one->position, world->model->origin);
        tl_world_report(world, event, tl_party_fluid(world->model, one->fluid), TL_NOBODY);
        world->ledger.count[one->fluid]--;
        world->ledger.drained[one->fluid]++;
    }
    tl_roll_free(&leavers);
}

static void remove_particles(tl_world *world, tl_particles *particles)
{
    const size_t count = particles->count;
    size_t first = 0;
    while (first < count && !has_left(world, particles, first)) {
        first++;
    }
    if (!tl_ranks_any(particles->ranks, first < count)) {
        return;
    }
    /* Those that stay from the front, and those that leave from the back. */
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    size_t kept = 0;
    for (size_t i = 0, back = count; i < count; i++) {
        order[i >= first && has_left(world, particles, i) ? --back : kept++] = (uint32_t)i;
    }
    report(world, particles, order + kept, count - kept);
    tl_particles_gather(particles, order, 0, kept);
    tl_particles_adopt(particles, kept);
    free(order);
}

static void remove_bodies(tl_world *world)
{
    size_t count = 0;
    const uint32_t *moved = tl_rigid_moved(world->bodies.rigid, &count);
    size_t *leavers = NULL;
    size_t leaver_count = 0;
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++) {
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, moved[i]);
        if (body.type != TL_BODY_STATIC &&
            is_outside(world, tl_vec3_add(body.mover->pose.position, world->origin))) {
            leavers = tl_reserve(leavers, &capacity, leaver_count + 1, sizeof *leavers);
            leavers[leaver_count++] = body.id;
        }
    }
    tl_bodies_remove(world, leavers, leaver_count, TL_EVENT_OUT_OF_BOUNDS);
    free(leavers);
}

static void remove_deformables(tl_world *world)
{
    const tl_deformables *all = &world->deformables;
    for (size_t id = 0; id < all->count; id++) {
        const tl_deformable *one = &all->items[id];
        bool left = one->awake;
        for (size_t i = 0; left && i < one->def->vertex_count; i++) {
            left = is_outside(world, tl_vec3_add(all->position[one->first + i], world->origin));
        }
        if (left) {
            tl_deformable_remove(world, id, TL_EVENT_OUT_OF_BOUNDS);
        }
    }
}

void tl_bounds_remove_leavers(tl_world *world)
{
    if (world->model->bounds.enabled) {
        remove_particles(world, &world->particles);
        remove_particles(world, &world->granular.particles);
        remove_bodies(world);
        remove_deformables(world);
    }
}
