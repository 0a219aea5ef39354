/* Putting the regions that have been still for long enough to sleep. */
#include <stdlib.h>

#include "base/memory.h"
#include "world/slumber.h"
#include "world/slumber_parts.h"

/* A ward whose parcels are the outlines of another's ready regions. */
static tl_ward trial_of(const tl_world *world, const tl_ward *ward)
{
    const tl_regions *ready = &ward->ready;
    tl_ward trial = {
        .particles = ward->particles,
        .solid = ward->solid,
        .dormant = {.parcels = tl_allocate(ready->count, sizeof(tl_parcel)), .count = ready->count},
        .sleepers = tl_allocate(ready->count, sizeof(tl_sleeper))};
    for (size_t i = 0; i < ready->count; i++) {
        uint32_t *rows = ready->rows + ready->starts[i];
        const size_t count = ready->starts[i + 1] - ready->starts[i];
        trial.dormant.parcels[i] = tl_parcel_make(ward->particles, rows, count, TL_PARCEL_OUTLINE);
        tl_slumber_find_bodies(world, ward, rows, count, &trial.sleepers[i]);
    }
    tl_dormant_index(&trial.dormant);
    return trial;
}

/* Marks the rows of the regions that the trials have not roused, and returns how many these are. */
static size_t mark_hopefuls(tl_ward *wards, const tl_ward *trials)
{
    size_t count = 0;
    for (int kind = 0; kind < TL_WARDS; kind++) {
        const tl_regions *ready = &wards[kind].ready;
        for (size_t i = 0; i < ready->count; i++) {
            const bool hopeful = !trials[kind].sleepers[i].roused;
            for (size_t n = ready->starts[i]; n < ready->starts[i + 1]; n++) {
                wards[kind].region[ready->rows[n]] = hopeful;
            }
            count += hopeful;
        }
    }
    return count;
}

/* Finds which of the ready regions the next step would wake at once. */
static void try_ready(tl_world *world, tl_ward trials[TL_WARDS])
{
    tl_ward *wards = world->slumber.wards;
    for (int kind = 0; kind < TL_WARDS; kind++) {
        trials[kind] = trial_of(world, &wards[kind]);
    }
    size_t hopefuls = mark_hopefuls(wards, trials);
    for (int kind = 0; kind < TL_WARDS; kind++) {
        tl_slumber_find_causes(world, &trials[kind], world->steps + 1);
    }
    for (size_t left = 0; (left = mark_hopefuls(wards, trials)) < hopefuls; hopefuls = left) {
        for (int kind = 0; kind < TL_WARDS; kind++) {
            tl_slumber_find_strangers(world, &trials[kind]);
        }
    }
}

/* The bodies that fell asleep with a region are in balance with what else acts on them, and wake
 * again if it stays awake. */
static void settle(tl_world *world, const tl_sleeper *sleeper)
{
    const tl_immersion *settling = world->slumber.settling;
    for (size_t n = 0; n < sleeper->body_count && settling != NULL; n++) {
        const size_t id = sleeper->bodies[n];
        if (settling[id].known) {
            world->coupling.immersions[id] =
                (tl_immersion){.known = true, .other = settling[id].other};
        }
        if (settling[id].known && sleeper->roused) {
            tl_bodies_wake(world, id);
        }
    }
}

static void put_to_sleep(tl_world *world, tl_ward *ward, const tl_sleeper *tried)
{
    const tl_regions *ready = &ward->ready;
    for (size_t i = 0; i < ready->count; i++) {
        uint32_t *rows = ready->rows + ready->starts[i];
        const size_t count = ready->starts[i + 1] - ready->starts[i];
        if (tried[i].roused) {
            tl_ward_forget(ward, rows, count);
        } else {
            tl_slumber_pack(world, ward, rows, count, world->liquid.stiffness, world->steps + 1,
                            TL_CHILL_NONE);
            tl_slumber_report(world, &ward->dormant.parcels[ward->dormant.count - 1],
                              TL_EVENT_SLEEP);
        }
    }
    if (ready->count > 0) {
        tl_ward_part(ward);
    }
}

static void put_ready_to_sleep(tl_world *world)
{
    tl_ward trials[TL_WARDS];
    tl_drench_catch_up(world);
    try_ready(world, trials);
    for (int kind = 0; kind < TL_WARDS; kind++) {
        put_to_sleep(world, &world->slumber.wards[kind], trials[kind].sleepers);
    }
    for (tl_ward *trial = trials; trial < trials + TL_WARDS; trial++) {
        for (size_t i = 0; i < trial->dormant.count; i++) {
            settle(world, &trial->sleepers[i]);
        }
        tl_slumber_free_parcels(trial);
    }
    world->slumber.quiet = false;
}

void tl_slumber_fall(tl_world *world)
{
    tl_slumber *slumber = &world->slumber;
    tl_regions *liquid = &slumber->wards[TL_LIQUID_WARD].ready;
    tl_regions *solid = &slumber->wards[TL_SOLID_WARD].ready;
    if (liquid->count + solid->count > 0) {
        put_ready_to_sleep(world);
    }
    tl_regions_free(liquid);
    tl_regions_free(solid);
    free(slumber->settling);
    free(slumber->sheltered);
    slumber->settling = NULL;
    slumber->sheltered = NULL;
}
