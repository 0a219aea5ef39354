/* Falling asleep and waking, and the sleepers' way out of the particles and back. */
#include "world/slumber.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "fields/fields.h"
#include "world/parts.h"

static void free_sleeper(tl_sleeper *sleeper)
{
    free(sleeper->bodies);
    free(sleeper->boxes);
    free(sleeper->sheets);
}

void tl_slumber_free(tl_slumber *slumber)
{
    for (size_t i = 0; i < slumber->dormant.count; i++) {
        free_sleeper(&slumber->sleepers[i]);
    }
    tl_dormant_free(&slumber->dormant);
    tl_shelf_clear(&slumber->shelf);
    tl_regions_free(&slumber->ready);
    free(slumber->sleepers);
    free(slumber->changed);
    free(slumber->settling);
    free(slumber->sheltered);
}

void tl_slumber_note(tl_world *world, size_t id)
{
    tl_slumber *slumber = &world->slumber;
    slumber->quiet = false;
    if (slumber->count > 0) {
        slumber->changed = tl_reserve(slumber->changed, &slumber->changed_capacity,
                                      slumber->changed_count + 1, sizeof id);
        slumber->changed[slumber->changed_count++] = id;
    }
}

static void tally(tl_world *world, const tl_parcel *parcel, int sign, int64_t *counts)
{
    const uint8_t *fluids = tl_parcel_column(parcel, &world->particles, &world->particles.fluid);
    for (size_t i = 0; i < parcel->count; i++) {
        counts[fluids[i]] += sign;
    }
}

/* An event for each fluid of a parcel, at the middle of its bounds. */
static void report(tl_world *world, const tl_parcel *parcel, tl_event_kind kind)
{
    int64_t counts[TL_MOST_FLUIDS] = {0};
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(parcel->bounds.min, parcel->bounds.max), 0.5);
    tl_event event = tl_event_at(kind, tl_vec3_add(middle, world->model->origin));
    tally(world, parcel, 1, counts);
    for (size_t fluid = 0; fluid < world->model->fluid_count; fluid++) {
        if (counts[fluid] > 0) {
            event.value = (double)counts[fluid];
            tl_world_report(world, event, tl_party_fluid(world->model, fluid), TL_NOBODY);
        }
    }
}

void tl_slumber_part(tl_world *world)
{
    for (size_t i = world->particles.count; i-- > 0;) {
        if (world->slumber.region[i] > 0) {
            tl_particles_remove(&world->particles, i);
        }
    }
    tl_dormant_index(&world->slumber.dormant);
    tl_shelf_clear(&world->slumber.shelf);
}

void tl_slumber_hide(tl_world *world)
{
    tl_slumber *slumber = &world->slumber;
    if (slumber->count > 0) {
        memcpy(slumber->compression_time, world->ledger.compression_time,
               world->model->fluid_count * sizeof(double));
        slumber->hidden = true;
        tl_shelf_hide(world);
        slumber->quiet = world->particles.count == 0;
    }
}

static void wake(tl_world *world, const tl_parcel *parcel, const tl_sleeper *sleeper)
{
    tl_slumber *slumber = &world->slumber;
    const size_t first = world->particles.count;
    tl_parcel_unpack(parcel, &world->liquid);
    for (uint32_t i = (uint32_t)first; i < world->particles.count; i++) {
        slumber->region[i] = 0;
    }
    tl_liquid_merge(&world->liquid, first, parcel->stiffness);
    tally(world, parcel, -1, slumber->counts);
    slumber->count -= parcel->count;
    report(world, parcel, TL_EVENT_WAKE);
    for (size_t n = 0; n < sleeper->body_count; n++) {
        if (tl_slumber_floats(world, sleeper->bodies[n])) {
            tl_bodies_wake(world, sleeper->bodies[n]);
        }
    }
}

/* Returns whether any was roused. */
static bool wake_roused(tl_world *world)
{
    tl_slumber *slumber = &world->slumber;
    tl_dormant *dormant = &slumber->dormant;
    const bool alone = world->particles.count == 0;
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    size_t kept = 0;
    for (size_t i = 0; i < dormant->count; i++) {
        if (slumber->sleepers[i].roused) {
            bounds = tl_bounds_join(bounds, dormant->parcels[i].bounds);
            wake(world, &dormant->parcels[i], &slumber->sleepers[i]);
            tl_parcel_free(&dormant->parcels[i]);
            free_sleeper(&slumber->sleepers[i]);
        } else {
            dormant->parcels[kept] = dormant->parcels[i];
            slumber->sleepers[kept++] = slumber->sleepers[i];
        }
    }
    if (kept == dormant->count) {
        return false;
    }
    dormant->count = kept;
    slumber->quiet = false;
    tl_dormant_index(dormant);
    tl_shelf_clear(&slumber->shelf);
    if (!alone) {
        tl_liquid_ease(&world->liquid, bounds);
    }
    return true;
}

void tl_slumber_wake_within(tl_world *world, tl_bounds box)
{
    tl_slumber_find_within(world, box);
    wake_roused(world);
}

tl_status tl_slumber_disturb(tl_world *world, tl_error *error)
{
    tl_slumber *slumber = &world->slumber;
    if (slumber->count == 0) {
        return TL_OK;
    }
    tl_slumber_find_changes(world, world->steps);
    tl_slumber_find_causes(world, &slumber->dormant, slumber->sleepers, world->steps);
    /* A float that wakes with one parcel must begin the step too, and may touch another. */
    while (wake_roused(world)) {
        TL_TRY(tl_bodies_begin_step(world, error));
        tl_slumber_find_changes(world, world->steps);
    }
    return TL_OK;
}

void tl_slumber_observe(tl_world *world)
{
    if (world->slumber.count > 0) {
        world->liquid.round =
            (tl_liquid_round){.substep = world->model->step, .count = 1, .done = 1};
        tl_probes_observe(world, world->model->step);
    }
}

void tl_slumber_pack(tl_world *world, uint32_t *rows, size_t count, tl_stiffness stiffness,
                     int64_t steps)
{
    tl_slumber *slumber = &world->slumber;
    tl_dormant *dormant = &slumber->dormant;
    const size_t index = dormant->count++;
    dormant->parcels =
        tl_reserve(dormant->parcels, &dormant->capacity, index + 1, sizeof(tl_parcel));
    slumber->sleepers = tl_resize(slumber->sleepers, dormant->capacity, sizeof(tl_sleeper));
    tl_slumber_forget(slumber, rows, count);
    for (size_t n = 0; n < count; n++) {
        slumber->region[rows[n]] = (int64_t)index + 1;
        for (int axis = 0; axis < world->model->dimensions; axis++) {
            world->particles.velocity[axis][rows[n]] = 0;
        }
    }
    dormant->parcels[index] = tl_parcel_make(&world->liquid, rows, count, stiffness);
    slumber->gravity = tl_track_value(&world->model->gravity, (double)steps * world->model->step);
    tl_parcel_weigh(&dormant->parcels[index], &world->liquid, slumber->gravity,
                    tl_fields_last_look(world->model, steps));
    slumber->sleepers[index] = (tl_sleeper){0};
    tl_slumber_find_bodies(world, rows, count, &slumber->sleepers[index]);
    tally(world, &dormant->parcels[index], 1, slumber->counts);
    slumber->count += count;
}

/* Finds which of the ready regions the next step would wake at once. Free the result. */
static tl_sleeper *try_ready(tl_world *world)
{
    tl_slumber *slumber = &world->slumber;
    const tl_regions *ready = &slumber->ready;
    tl_dormant trial = {.parcels = tl_allocate(ready->count, sizeof(tl_parcel)),
                        .count = ready->count};
    tl_sleeper *sleepers = tl_allocate(ready->count, sizeof *sleepers);
    for (size_t i = 0; i < ready->count; i++) {
        uint32_t *rows = ready->rows + ready->starts[i];
        const size_t count = ready->starts[i + 1] - ready->starts[i];
        trial.parcels[i] = tl_parcel_make(&world->liquid, rows, count, world->liquid.stiffness);
        tl_slumber_find_bodies(world, rows, count, &sleepers[i]);
    }
    tl_dormant_index(&trial);
    for (size_t n = 0; n < ready->starts[ready->count]; n++) {
        slumber->region[ready->rows[n]] = 1;
    }
    tl_slumber_find_causes(world, &trial, sleepers, world->steps + 1);
    for (size_t n = 0; n < ready->starts[ready->count]; n++) {
        slumber->region[ready->rows[n]] = 0;
    }
    tl_dormant_free(&trial);
    return sleepers;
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

void tl_slumber_fall(tl_world *world)
{
    tl_slumber *slumber = &world->slumber;
    const tl_regions *ready = &slumber->ready;
    if (ready->count > 0) {
        tl_drench_catch_up(world);
        tl_sleeper *tried = try_ready(world);
        for (size_t i = 0; i < ready->count; i++) {
            uint32_t *rows = ready->rows + ready->starts[i];
            const size_t count = ready->starts[i + 1] - ready->starts[i];
            if (tried[i].roused) {
                tl_slumber_forget(slumber, rows, count);
            } else {
                tl_slumber_pack(world, rows, count, world->liquid.stiffness, world->steps + 1);
                report(world, &slumber->dormant.parcels[slumber->dormant.count - 1],
                       TL_EVENT_SLEEP);
            }
        }
        for (size_t i = 0; i < ready->count; i++) {
            settle(world, &tried[i]);
            free_sleeper(&tried[i]);
        }
        free(tried);
        tl_slumber_part(world);
        slumber->quiet = false;
    }
    tl_regions_free(&slumber->ready);
    free(slumber->settling);
    free(slumber->sheltered);
    slumber->settling = NULL;
    slumber->sheltered = NULL;
}

void tl_slumber_show(tl_world *world)
{
    tl_slumber *slumber = &world->slumber;
    tl_fluid_ledger *ledger = &world->ledger;
    if (slumber->count > 0) {
        tl_slumber_find_changes(world, world->steps + 1);
        wake_roused(world);
    }
    size_t moved = 0;
    tl_rigid_moved(world->bodies.rigid, &moved);
    slumber->quiet &= world->particles.count == 0 && moved == 0;
    /* The substeps have seen only the part that is awake. */
    if (slumber->hidden || slumber->count > 0) {
        tl_liquid_compression(&world->liquid, ledger->compression);
    }
    if (slumber->count > 0) {
        tl_shelf_show(world);
    }
    for (size_t fluid = 0; slumber->count > 0 && fluid < world->model->fluid_count; fluid++) {
        const double share =
            (double)slumber->counts[fluid] / tl_max((double)ledger->count[fluid], 1);
        ledger->compression[fluid] +=
            share * (slumber->shelf.compression[fluid] - ledger->compression[fluid]);
    }
    for (size_t fluid = 0; slumber->hidden && fluid < world->model->fluid_count; fluid++) {
        ledger->compression_time[fluid] =
            slumber->compression_time[fluid] + ledger->compression[fluid] * world->model->step;
    }
    slumber->hidden = false;
    slumber->changed_count = 0;
}

void tl_slumber_wake_all(tl_world *world)
{
    tl_slumber_hide(world);
    for (size_t i = 0; i < world->slumber.dormant.count; i++) {
        world->slumber.sleepers[i].roused = true;
    }
    wake_roused(world);
    world->slumber.hidden = false;
}
