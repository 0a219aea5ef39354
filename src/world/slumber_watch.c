/* Finding the regions that have been still for long enough to sleep. */
#include <stdlib.h>

#include "base/memory.h"
#include "world/parts.h"

/* Regions are found about this often in `particle_time`. Speeds are seen at every step. */
static const double looks_a_time = 4;

/* Packed particles settle one at a time, by a hop of under a spacing, for far longer than the
 * liquid moves. So this share of a region may pass the limits, up to so many times. */
static const double straggler_share = 0.01;
static const double straggler_speed = 5;
static const double straggler_way = 3;

static const double longest_way = 0.5;  /* spacings */
static const double anchor_cycle = 256; /* spacings */

static double speed_squared(const tl_particles *particles, size_t i)
{
    const tl_vec3 velocity = tl_particle_velocity(particles, i);
    return tl_vec3_dot(velocity, velocity);
}

static float anchor_of(const tl_particles *particles, int axis, size_t i)
{
    return (float)((uint32_t)particles->position[axis][i] / TL_TICKS_A_SPACING);
}

/* In spacings, squared. */
static double way_squared(const tl_world *world, size_t i)
{
    double sum = 0;
    for (int axis = 0; axis < world->model->dimensions; axis++) {
        const double period = tl_vec3_at(world->surfaces.period, axis) / world->particles.spacing;
        const double way =
            (double)anchor_of(&world->particles, axis, i) - world->slumber.anchor[axis][i];
        double least = fabs(tl_image_near(way, 0, anchor_cycle));
        for (int side = -1; period > 0 && side <= 1; side += 2) {
            least = tl_min(least, fabs(tl_image_near(way + side * period, 0, anchor_cycle)));
        }
        sum += least * least;
    }
    return sum;
}

void tl_slumber_forget(tl_slumber *slumber, const uint32_t *rows, size_t count)
{
    for (size_t n = 0; slumber->rest != NULL && n < count; n++) {
        slumber->rest[rows[n]] = 0;
        for (int axis = 0; axis < 3 && slumber->anchor[axis] != NULL; axis++) {
            slumber->anchor[axis][rows[n]] = 0;
        }
    }
}

static void follow_speeds(tl_world *world, bool all_moved)
{
    tl_slumber *slumber = &world->slumber;
    const double limit = world->model->sleep.particle_speed * world->model->sleep.particle_speed;
    bool any = false;
    for (uint32_t i = 0; i < world->particles.count; i++) {
        if (slumber->rest[i] == 0) {
            continue;
        }
        const double squared = speed_squared(&world->particles, i);
        if (all_moved || squared > straggler_speed * straggler_speed * limit) {
            tl_slumber_forget(slumber, &i, 1);
        } else {
            slumber->rest[i] |= squared > limit ? TL_REST_STRAGGLER : 0;
            any = true;
        }
    }
    slumber->watching = any;
}

static bool is_slow(const tl_world *world, const uint32_t *rows, size_t count)
{
    const double limit = world->model->sleep.particle_speed * world->model->sleep.particle_speed;
    double allowed = straggler_share * (double)count;
    for (size_t n = 0; n < count && allowed >= 0; n++) {
        const double squared = speed_squared(&world->particles, rows[n]);
        allowed -= squared > straggler_speed * straggler_speed * limit ? HUGE_VAL : squared > limit;
    }
    return allowed >= 0;
}

/* How many looks all of a region has passed; 0 if it has strayed since the first. */
static int looks_passed(const tl_world *world, const uint32_t *rows, size_t count)
{
    const uint8_t *rest = world->slumber.rest;
    double allowed = straggler_share * (double)count;
    int looks = TL_REST_STRAGGLER;
    for (size_t n = 0; n < count && looks > 0 && allowed >= 0; n++) {
        const int own = rest[rows[n]] % TL_REST_STRAGGLER;
        const double way = way_squared(world, rows[n]) / (longest_way * longest_way);
        allowed -= way > 1 || rest[rows[n]] >= TL_REST_STRAGGLER;
        looks = way > straggler_way * straggler_way ? 0 : own < looks ? own : looks;
    }
    return allowed >= 0 ? looks : 0;
}

/* Returns whether it has now been still for the time between `needed` + 1 looks. */
static bool look_at(tl_world *world, const uint32_t *rows, size_t count, int needed)
{
    tl_slumber *slumber = &world->slumber;
    if (!is_slow(world, rows, count)) {
        tl_slumber_forget(slumber, rows, count);
        return false;
    }
    tl_slumber_add_columns(world);
    slumber->watching = true;
    const int looks = looks_passed(world, rows, count);
    for (size_t n = 0; n < count; n++) {
        const size_t i = rows[n];
        const int straggler = looks > 0 ? slumber->rest[i] & TL_REST_STRAGGLER : 0;
        slumber->rest[i] = (uint8_t)(straggler | (looks < needed ? looks + 1 : needed));
        for (int axis = 0; looks == 0 && axis < world->model->dimensions; axis++) {
            slumber->anchor[axis][i] = anchor_of(&world->particles, axis, i);
        }
    }
    return looks >= needed;
}

/* If all the bodies round a region are still, they may sleep with it. */
static bool settle_bodies(tl_world *world, const uint32_t *rows, size_t count)
{
    tl_slumber *slumber = &world->slumber;
    size_t *slots = tl_resize(NULL, world->coupling.moving_count, sizeof *slots);
    const size_t near = tl_slumber_bodies_near(world, rows, count, slots);
    bool still = true;
    for (size_t n = 0; n < near; n++) {
        still &= tl_rigid_is_still(world->bodies.rigid, slots[n]);
    }
    for (size_t n = 0; still && n < near; n++) {
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, slots[n]);
        if (slumber->settling == NULL) {
            slumber->settling = tl_allocate(tl_body_ids(world->model), sizeof(tl_immersion));
        }
        if (body.type == TL_BODY_DYNAMIC && !body.asleep) {
            slumber->settling[body.id] = world->coupling.immersions[body.id];
        }
    }
    free(slots);
    return still;
}

static bool any_is_slow(const tl_world *world)
{
    const double speed = world->model->sleep.particle_speed;
    size_t i = 0;
    while (i < world->particles.count && speed_squared(&world->particles, i) > speed * speed) {
        i++;
    }
    return i < world->particles.count;
}

/* Keeps the regions that are ready, at the front. */
static void look(tl_world *world, int needed)
{
    tl_regions *regions = &world->slumber.ready;
    *regions = tl_regions_find(&world->particles, &world->surfaces,
                               &world->liquid.neighbors.grid.wrap, tl_slumber_reach(world));
    bool *calm = tl_allocate(regions->count, sizeof *calm);
    for (size_t region = 0; region < regions->count; region++) {
        calm[region] = look_at(world, regions->rows + regions->starts[region],
                               regions->starts[region + 1] - regions->starts[region], needed);
    }
    tl_slumber_consult_sheets(world, regions, calm);
    size_t kept = 0;
    for (size_t region = 0, first = 0; region < regions->count; region++) {
        const uint32_t *rows = regions->rows + first;
        const size_t count = regions->starts[region + 1] - first;
        first += count;
        if (calm[region] && settle_bodies(world, rows, count)) {
            for (size_t n = 0; n < count; n++) {
                regions->rows[regions->starts[kept] + n] = rows[n];
            }
            regions->starts[kept + 1] = regions->starts[kept] + count;
            kept++;
        }
    }
    regions->count = kept;
    free(calm);
}

void tl_slumber_watch(tl_world *world)
{
    const tl_model *model = world->model;
    if (world->particles.count == 0) {
        return;
    }
    const bool may_rest = model->sleep.enabled && tl_slumber_gravity_holds(model, world->steps, 1);
    if (world->slumber.watching) {
        follow_speeds(world, !may_rest);
    }
    const double steps = tl_clamp(ceil(model->sleep.particle_time / model->step - 1e-6), 1, 0x1p40);
    const double interval = ceil(steps / looks_a_time);
    if (may_rest && (world->steps + 1) % (int64_t)interval == 0 &&
        (world->slumber.watching || any_is_slow(world))) {
        look(world, (int)ceil(steps / interval));
    }
}
