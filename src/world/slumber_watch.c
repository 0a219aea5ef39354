/* Finding the regions that have been still for long enough to sleep. */
#include <stdlib.h>

#include "base/memory.h"
#include "world/parts.h"
#include <string.h>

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
static double way_squared(const tl_world *world, const tl_ward *ward, size_t i)
{
    double sum = 0;
    for (int axis = 0; axis < world->model->dimensions; axis++) {
        const double period = tl_vec3_at(world->surfaces.period, axis) / world->particles.spacing;
        const double way = (double)anchor_of(ward->particles, axis, i) - ward->anchor[axis][i];
        double least = fabs(tl_image_near(way, 0, anchor_cycle));
        for (int side = -1; period > 0 && side <= 1; side += 2) {
            least = tl_min(least, fabs(tl_image_near(way + side * period, 0, anchor_cycle)));
        }
        sum += least * least;
    }
    return sum;
}

void tl_ward_forget(tl_ward *ward, const uint32_t *rows, size_t count)
{
    for (size_t n = 0; ward->rest != NULL && n < count; n++) {
        ward->rest[rows[n]] = 0;
        for (int axis = 0; axis < 3 && ward->anchor[axis] != NULL; axis++) {
            ward->anchor[axis][rows[n]] = 0;
        }
    }
}

static void follow_speeds(const tl_world *world, tl_ward *ward, bool all_moved)
{
    const double limit = world->model->sleep.particle_speed * world->model->sleep.particle_speed;
    bool any = false;
    for (uint32_t i = 0; i < ward->particles->count; i++) {
        if (ward->rest[i] == 0) {
            continue;
        }
        const double squared = speed_squared(ward->particles, i);
        if (all_moved || squared > straggler_speed * straggler_speed * limit) {
            tl_ward_forget(ward, &i, 1);
        } else {
            ward->rest[i] |= squared > limit ? TL_REST_STRAGGLER : 0;
            any = true;
        }
    }
    ward->watching = tl_ranks_any(ward->particles->ranks, any);
}

/* What a look finds in a region, summed over the ranks. */
typedef struct census {
    int64_t count;
    int64_t fast, far_too_fast;
    int64_t strays; /* since the first look; those that were too fast meanwhile count too */
} census;

enum {
    CENSUS_WORDS = sizeof(census) / sizeof(int64_t)
};

static census count_speeds(const tl_world *world, const tl_ward *ward, const uint32_t *rows,
                           size_t count)
{
    const double limit = world->model->sleep.particle_speed * world->model->sleep.particle_speed;
    census found = {.count = (int64_t)count};
    for (size_t n = 0; n < count && found.far_too_fast == 0; n++) {
        const double squared = speed_squared(ward->particles, rows[n]);
        found.fast += squared > limit;
        found.far_too_fast += squared > straggler_speed * straggler_speed * limit;
    }
    return found;
}

/* Returns the fewest looks that any of the rows has passed; 0 if one has gone too far. */
static int count_strays(const tl_world *world, const tl_ward *ward, const uint32_t *rows,
                        size_t count, census *found)
{
    int looks = TL_REST_STRAGGLER;
    for (size_t n = 0; n < count && looks > 0; n++) {
        const int rest = ward->rest != NULL ? ward->rest[rows[n]] : 0;
        const int own = rest % TL_REST_STRAGGLER;
        const double way =
            own > 0 ? way_squared(world, ward, rows[n]) / (longest_way * longest_way) : 0;
        found->strays += way > 1 || rest >= TL_REST_STRAGGLER;
        looks = way > straggler_way * straggler_way ? 0 : own < looks ? own : looks;
    }
    return looks;
}

/* Goes on with the watch of a slow region, which has passed so many looks. */
static void note_look(const tl_world *world, tl_ward *ward, const uint32_t *rows, size_t count,
                      int looks, int needed)
{
    tl_ward_add_columns(ward);
    ward->watching = true;
    for (size_t n = 0; n < count; n++) {
        const size_t i = rows[n];
        const int straggler = looks > 0 ? ward->rest[i] & TL_REST_STRAGGLER : 0;
        ward->rest[i] = (uint8_t)(straggler | (looks < needed ? looks + 1 : needed));
        for (int axis = 0; looks == 0 && axis < world->model->dimensions; axis++) {
            ward->anchor[axis][i] = anchor_of(ward->particles, axis, i);
        }
    }
}

/* Writes whether each region has now been still for the time between `needed` + 1 looks. */
static void look_at(const tl_world *world, tl_ward *ward, int needed, bool *calm)
{
    const tl_regions *regions = &ward->ready;
    census *found = tl_resize(NULL, regions->count, sizeof *found);
    int64_t *lacks = tl_resize(NULL, regions->count, sizeof *lacks); /* minus the looks passed */
    for (size_t i = 0; i < regions->count; i++) {
        const uint32_t *rows = regions->rows + regions->starts[i];
        const size_t count = regions->starts[i + 1] - regions->starts[i];
        found[i] = count_speeds(world, ward, rows, count);
        lacks[i] = -count_strays(world, ward, rows, count, &found[i]);
    }
    tl_ranks_add(ward->particles->ranks, (int64_t *)found, CENSUS_WORDS * regions->count);
    tl_ranks_highest(ward->particles->ranks, lacks, regions->count);
    for (size_t i = 0; i < regions->count; i++) {
        const uint32_t *rows = regions->rows + regions->starts[i];
        const size_t count = regions->starts[i + 1] - regions->starts[i];
        const double allowed = straggler_share * (double)found[i].count;
        const int looks = (double)found[i].strays <= allowed ? (int)-lacks[i] : 0;
        if (found[i].far_too_fast > 0 || (double)found[i].fast > allowed) {
            tl_ward_forget(ward, rows, count);
        } else {
            note_look(world, ward, rows, count, looks, needed);
            calm[i] = looks >= needed;
        }
    }
    free(lacks);
    free(found);
}

/* If all the bodies round a region are still, they may sleep with it. */
static bool settle_bodies(tl_world *world, const tl_ward *ward, const uint32_t *rows, size_t count)
{
    tl_slumber *slumber = &world->slumber;
    size_t *slots = tl_resize(NULL, world->coupling.moving_count, sizeof *slots);
    const size_t near = tl_slumber_bodies_near(world, ward, rows, count, slots);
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

static bool any_is_slow(const tl_world *world, const tl_ward *ward)
{
    const double speed = world->model->sleep.particle_speed;
    size_t i = 0;
    while (i < ward->particles->count && speed_squared(ward->particles, i) > speed * speed) {
        i++;
    }
    return tl_ranks_any(ward->particles->ranks, i < ward->particles->count);
}

/* By row of the liquid and then of the solids: its region, among those of both in turn. */
static uint32_t *number_regions(const tl_ward *wards)
{
    uint32_t *numbers =
        tl_resize(NULL, wards[0].particles->count + wards[1].particles->count, sizeof *numbers);
    uint32_t *own = numbers;
    uint32_t number = 0;
    for (const tl_ward *ward = wards; ward < wards + TL_WARDS; ward++) {
        for (size_t region = 0; region < ward->ready.count; region++, number++) {
            for (size_t n = ward->ready.starts[region]; n < ward->ready.starts[region + 1]; n++) {
                own[ward->ready.rows[n]] = number;
            }
        }
        own += ward->particles->count;
    }
    return numbers;
}

/* Where liquid and solids lie together, none is calm unless all are. */
static void consult_strangers(tl_world *world, bool *calm)
{
    const tl_ward *wards = world->slumber.wards;
    if (wards[TL_LIQUID_WARD].ready.count == 0 || wards[TL_SOLID_WARD].ready.count == 0) {
        return;
    }
    uint32_t *numbers = number_regions(wards);
    tl_regions joint =
        tl_regions_find(tl_world_all_particles(world), &world->surfaces,
                        &world->liquid.neighbors.grid.wrap, tl_slumber_link(world, true));
    tl_world_forget_order(world);
    enum {
        RESTLESS = TL_WARDS /* after whether it holds each kind */
    };
    bool(*holds)[RESTLESS + 1] = tl_allocate(joint.count, sizeof *holds);
    for (size_t region = 0; region < joint.count; region++) {
        for (size_t n = joint.starts[region]; n < joint.starts[region + 1]; n++) {
            holds[region][joint.rows[n] >= world->particles.count] = true;
            holds[region][RESTLESS] |= !calm[numbers[joint.rows[n]]];
        }
    }
    tl_ranks_any_of(world->particles.ranks, holds[0], joint.count * sizeof *holds);
    const size_t count = wards[TL_LIQUID_WARD].ready.count + wards[TL_SOLID_WARD].ready.count;
    bool *stirred = tl_allocate(count, sizeof *stirred);
    for (size_t region = 0; region < joint.count; region++) {
        const bool stirs = memchr(holds[region], false, sizeof *holds) == NULL;
        for (size_t n = joint.starts[region]; stirs && n < joint.starts[region + 1]; n++) {
            stirred[numbers[joint.rows[n]]] = true;
        }
    }
    tl_ranks_any_of(world->particles.ranks, stirred, count);
    for (size_t region = 0; region < count; region++) {
        calm[region] &= !stirred[region];
    }
    free(stirred);
    free(holds);
    tl_regions_free(&joint);
    free(numbers);
}

/* Keeps the regions that are ready, at the front. */
static void keep_ready(tl_world *world, tl_ward *ward, const bool *calm)
{
    tl_regions *regions = &ward->ready;
    size_t kept = 0;
    for (size_t region = 0, first = 0; region < regions->count; region++) {
        const uint32_t *rows = regions->rows + first;
        const size_t count = regions->starts[region + 1] - first;
        first += count;
        if (calm[region] && settle_bodies(world, ward, rows, count)) {
            for (size_t n = 0; n < count; n++) {
                regions->rows[regions->starts[kept] + n] = rows[n];
            }
            regions->starts[kept + 1] = regions->starts[kept] + count;
            kept++;
        }
    }
    regions->count = kept;
}

static void look(tl_world *world, int needed)
{
    tl_ward *wards = world->slumber.wards;
    for (tl_ward *ward = wards; ward < wards + TL_WARDS; ward++) {
        if (tl_particles_total(ward->particles) > 0) {
            ward->ready = tl_regions_find(ward->particles, &world->surfaces,
                                          &world->liquid.neighbors.grid.wrap,
                                          tl_slumber_link(world, ward->solid));
        }
    }
    const size_t liquid_count = wards[TL_LIQUID_WARD].ready.count;
    const size_t count = liquid_count + wards[TL_SOLID_WARD].ready.count;
    bool *calm = tl_allocate(count, sizeof *calm);
    look_at(world, &wards[TL_LIQUID_WARD], needed, calm);
    look_at(world, &wards[TL_SOLID_WARD], needed, calm + liquid_count);
    if (memchr(calm, true, count) != NULL) {
        consult_strangers(world, calm);
        tl_slumber_consult_sheets(world, calm);
    }
    keep_ready(world, &wards[TL_LIQUID_WARD], calm);
    keep_ready(world, &wards[TL_SOLID_WARD], calm + liquid_count);
    free(calm);
}

void tl_slumber_watch(tl_world *world)
{
    const tl_model *model = world->model;
    if (tl_world_particle_total(world) == 0) {
        return;
    }
    const bool may_rest = model->sleep.enabled && tl_slumber_gravity_holds(model, world->steps, 1);
    const double steps = tl_clamp(ceil(model->sleep.particle_time / model->step - 1e-6), 1, 0x1p40);
    const double interval = ceil(steps / looks_a_time);
    const bool due = may_rest && (world->steps + 1) % (int64_t)interval == 0;
    bool worth_a_look = false;
    for (tl_ward *ward = world->slumber.wards; ward < world->slumber.wards + TL_WARDS; ward++) {
        if (ward->watching) {
            follow_speeds(world, ward, !may_rest);
        }
        worth_a_look |= due && (ward->watching || any_is_slow(world, ward));
    }
    if (worth_a_look) {
        look(world, (int)ceil(steps / interval));
    }
}
