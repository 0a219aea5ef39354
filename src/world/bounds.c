#include "world/bounds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "world/parts.h"

static bool has_left(const tl_world *world, size_t i)
{
    const tl_bounds_def *bounds = &world->model->bounds;
    const tl_vec3 point = tl_vec3_add(tl_particle_position(&world->particles, i), world->origin);
    bool left = false;
    for (int axis = 0; axis < world->model->dimensions; axis++) {
        const double at = tl_vec3_at(point, axis);
        left |= !bounds->periodic[axis] &&
                (at < tl_vec3_at(bounds->box.min, axis) || at > tl_vec3_at(bounds->box.max, axis));
    }
    return left;
}

static void report(tl_world *world, uint32_t *leavers, size_t count)
{
    const tl_particles *particles = &world->particles;
    tl_particles_order_by_id(particles, leavers, count);
    for (size_t n = 0; n < count; n++) {
        const size_t i = leavers[n];
        const size_t fluid = particles->fluid[i];
        tl_event event = tl_event_make(TL_EVENT_OUT_OF_BOUNDS, world->model->fluids[fluid].name,
                                       (double)particles->id[i]);
        event.position = tl_vec3_add(tl_particle_position(particles, i), world->origin);
        tl_event_list_add(&world->events, event);
        world->ledger.count[fluid]--;
        world->ledger.drained[fluid]++;
    }
}

void tl_bounds_remove_leavers(tl_world *world)
{
    tl_particles *particles = &world->particles;
    const size_t count = particles->count;
    size_t first = 0;
    while (world->model->bounds.enabled && first < count && !has_left(world, first)) {
        first++;
    }
    if (!world->model->bounds.enabled || first == count) {
        return;
    }
    /* Those that stay from the front, and those that leave from the back. */
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    size_t kept = 0;
    for (size_t i = 0, back = count; i < count; i++) {
        order[i >= first && has_left(world, i) ? --back : kept++] = (uint32_t)i;
    }
    report(world, order + kept, count - kept);
    tl_particles_gather(particles, order, 0, kept);
    tl_particles_adopt(particles, kept);
    free(order);
}
