#include "world/wetting.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "world/parts.h"
#include "world/soak.h"

static const char array_name[] = TL_UNHASHED "immersed";

enum {
    FLUID_BITS = 8,
    FLUID_MASK = (1 << FLUID_BITS) - 1
};

static bool is_followed(const tl_world *world)
{
    const unsigned kinds = 1U << TL_EVENT_FLUID_ENTER | 1U << TL_EVENT_FLUID_EXIT;
    return world->wet && (world->event_kinds & kinds) != 0 && tl_body_ids(world->model) > 0;
}

void tl_wetting_free(tl_wetting *wetting)
{
    tl_bathers_free(wetting);
    free(wetting->immersed);
    free(wetting->readings);
    free(wetting->soaked.items);
    free(wetting->soaked.soakings);
}

static uint64_t key_of(size_t id, size_t fluid)
{
    return (uint64_t)id << FLUID_BITS | fluid;
}

/* Where it is among the immersed, or would be. */
static size_t place_of(const tl_wetting *wetting, uint64_t key)
{
    return tl_sort_find(wetting->immersed, wetting->immersed_count, key);
}

bool tl_wetting_is_immersed(const tl_wetting *wetting, size_t id, size_t fluid)
{
    const size_t place = place_of(wetting, key_of(id, fluid));
    return place < wetting->immersed_count && wetting->immersed[place] == key_of(id, fluid);
}

static void sort_keys(uint64_t *keys, size_t count)
{
    uint32_t *unused = tl_allocate(count, sizeof *unused);
    tl_sort_keyed(keys, unused, count);
    free(unused);
}

static void report(tl_world *world, tl_event_kind kind, const tl_rigid_body *body, size_t fluid,
                   double fraction)
{
    tl_event event = tl_event_at(kind, tl_vec3_add(body->pose.position, world->origin));
    event.value = fraction;
    tl_world_report(world, event, tl_party_body(world->model, body->id),
                    tl_party_fluid(world->model, fluid));
}

static void update(tl_world *world, double time, bool aloud)
{
    tl_wetting *wetting = &world->wetting;
    const size_t fluids = world->model->fluid_count;
    const tl_soaked_list list = tl_bathers_measure(world, time, false);
    if (list.count + wetting->immersed_count == 0) {
        free(list.items);
        free(list.soakings);
        return;
    }
    uint64_t *keys = tl_resize(NULL, list.count * fluids + 1, sizeof *keys);
    double *fractions = tl_allocate(wetting->immersed_count, sizeof *fractions);
    size_t count = 0;
    for (size_t n = 0; n < list.count * fluids; n++) {
        const tl_rigid_body *body = &list.items[n / fluids].body;
        const double fraction = list.soakings[n].fraction;
        const bool was = tl_wetting_is_immersed(wetting, body->id, n % fluids);
        keys[count] = key_of(body->id, n % fluids);
        if (was) {
            fractions[place_of(wetting, keys[count])] = fraction;
        } else if (fraction >= TL_ENTERING && aloud) {
            report(world, TL_EVENT_FLUID_ENTER, body, n % fluids, fraction);
        }
        count += fraction >= (was ? TL_LEAVING : TL_ENTERING);
    }
    for (size_t i = 0; i < wetting->immersed_count; i++) {
        const uint64_t key = wetting->immersed[i];
        tl_rigid_body body;
        if (fractions[i] < TL_LEAVING && tl_bodies_find(world, key >> FLUID_BITS, &body)) {
            report(world, TL_EVENT_FLUID_EXIT, &body, key & FLUID_MASK, fractions[i]);
        }
    }
    sort_keys(keys, count);
    free(wetting->immersed);
    wetting->immersed = keys;
    wetting->immersed_count = count;
    free(fractions);
    free(list.items);
    free(list.soakings);
}

void tl_wetting_follow(tl_world *world, double time)
{
    tl_drench_follow(world, time);
    world->wetting.read = false;
    world->wetting.measured &= world->slumber.quiet;
    if (is_followed(world) && !world->slumber.quiet) {
        update(world, time, true);
    }
}

void tl_wetting_drop(tl_world *world, const tl_rigid_body *body)
{
    tl_wetting *wetting = &world->wetting;
    wetting->measured = false;
    const size_t first = place_of(wetting, key_of(body->id, 0));
    const size_t end = place_of(wetting, key_of(body->id + 1, 0));
    for (size_t i = first; i < end; i++) {
        report(world, TL_EVENT_FLUID_EXIT, body, wetting->immersed[i] & FLUID_MASK, 0);
    }
    if (end > first) {
        memmove(wetting->immersed + first, wetting->immersed + end,
                (wetting->immersed_count - end) * sizeof *wetting->immersed);
        wetting->immersed_count -= end - first;
    }
}

void tl_wetting_state(tl_world *world, tl_state_table *table)
{
    tl_wetting_loads_state(world, table);
    tl_drench_readings_state(world, table);
    if (is_followed(world)) {
        tl_state_add(table,
                     (tl_state_array){
                         array_name, "1", "256 times the id of a body, plus a fluid that it is in",
                         TL_UINT64, world->wetting.immersed_count, world->wetting.immersed, false});
    }
}

tl_status tl_wetting_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    TL_TRY(tl_wetting_loads_restore(world, saved, error));
    TL_TRY(tl_drench_readings_restore(world, saved, error));
    if (!is_followed(world)) {
        return TL_OK;
    }
    if (tl_state_find(saved, array_name) == NULL) {
        update(world, (double)world->steps * world->model->step, false);
        return TL_OK;
    }
    const tl_state_array *array = NULL;
    TL_TRY(tl_state_get(saved, array_name, TL_UINT64, TL_ANY_COUNT, &array, error));
    const uint64_t *keys = array->values;
    tl_wetting *wetting = &world->wetting;
    wetting->immersed = tl_resize(NULL, array->count + 1, sizeof *keys);
    for (size_t i = 0; i < array->count; i++) {
        const uint64_t id = keys[i] >> FLUID_BITS;
        TL_TRY(tl_state_require((i == 0 || keys[i] > keys[i - 1]) &&
                                    (keys[i] & FLUID_MASK) < world->model->fluid_count &&
                                    id < tl_body_ids(world->model) &&
                                    tl_rigid_find(world->bodies.rigid, id) >= 0,
                                array_name, error));
        wetting->immersed[wetting->immersed_count++] = keys[i];
    }
    return TL_OK;
}

void tl_wetting_renumber(tl_wetting *wetting, const tl_succession *succession)
{
    for (size_t i = 0; i < wetting->immersed_count; i++) {
        const uint64_t key = wetting->immersed[i];
        wetting->immersed[i] =
            key_of((size_t)succession->bodies[key >> FLUID_BITS].id, key & FLUID_MASK);
    }
    sort_keys(wetting->immersed, wetting->immersed_count);
}

static void take_readings(tl_world *world)
{
    tl_wetting *wetting = &world->wetting;
    const size_t fluids = world->model->fluid_count;
    if (!wetting->measured) {
        free(wetting->soaked.items);
        free(wetting->soaked.soakings);
        wetting->soaked =
            tl_bathers_measure(world, (double)world->steps * world->model->step, true);
        wetting->measured = true;
    }
    const tl_soaked_list list = wetting->soaked;
    wetting->readings = tl_resize(wetting->readings, list.count * fluids + 1, sizeof(tl_wet_body));
    size_t count = 0;
    for (size_t fluid = 0; fluid < fluids; fluid++) {
        for (size_t i = 0; i < list.count; i++) {
            const tl_rigid_body *body = &list.items[i].body;
            const tl_soaking *soaking = &list.items[i].soakings[fluid];
            const tl_screw load = tl_coupling_load(world, body->id, fluid);
            wetting->readings[count] =
                (tl_wet_body){tl_outset_row(&world->outset, body->row),
                              soaking->fraction,
                              soaking->area,
                              soaking->area > 0 ? soaking->velocity : (tl_vec3){0},
                              load.linear,
                              load.angular};
            count += (soaking->area > 0 || tl_vec3_length(load.linear) > 0) &&
                     !tl_model_is_instance(world->model, body->id);
        }
        wetting->starts[fluid + 1] = count;
    }
    wetting->read = true;
}

const tl_wet_body *tl_world_wet_bodies(tl_world *world, size_t fluid, size_t *count)
{
    if (!world->wetting.read) {
        take_readings(world);
    }
    *count = world->wetting.starts[fluid + 1] - world->wetting.starts[fluid];
    return world->wetting.readings + world->wetting.starts[fluid];
}
