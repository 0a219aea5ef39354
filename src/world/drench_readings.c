/* Where fluids meet deformables: the events of entering and leaving, and the readings of a frame.
 * As for bodies (wetting.h), none of it acts on the motion. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "world/parts.h"
#include "world/soak.h"

/* Places on a skin. */
enum {
    MOST_FOR_EVENTS = 120,
    MOST_FOR_FRAMES = 20000
};

static const char immersed_name[] = TL_UNHASHED "deformables_immersed";
static const char impulses_name[] = TL_UNHASHED "deformables_fluid_impulses";

static size_t pair_count(const tl_world *world)
{
    return world->surfaces.sheets != NULL
               ? world->model->deformable_count * world->model->fluid_count
               : 0;
}

static bool is_followed(const tl_world *world)
{
    const unsigned kinds = 1U << TL_EVENT_FLUID_ENTER | 1U << TL_EVENT_FLUID_EXIT;
    return pair_count(world) > 0 && (world->event_kinds & kinds) != 0;
}

/* What has no volume counts its area instead. */
static void finish(const tl_world *world, size_t id, const tl_skin *skin, tl_soaking *soakings)
{
    const tl_model *model = world->model;
    double area = 0;
    for (size_t i = 0; i < skin->point_count; i++) {
        area += skin->points[i].area;
    }
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        if (skin->core_count == 0 && area > 0) {
            soakings[fluid].fraction = tl_min(soakings[fluid].area / area, 1);
        }
        if (!tl_filters_collide(&model->deformables[id].filter,
                                tl_fluid_filter(&model->fluids[fluid]))) {
            soakings[fluid] = (tl_soaking){0};
        }
    }
}

/* By id, then fluid. Free them. */
static tl_soaking *measure(tl_world *world, double time, size_t most)
{
    const tl_sheets *sheets = world->surfaces.sheets;
    const size_t fluids = world->model->fluid_count;
    tl_soaking *soakings = tl_allocate(pair_count(world), sizeof *soakings);
    tl_stranger *strangers = tl_allocate(sheets->count, sizeof *strangers);
    const tl_bounds reach = tl_bathers_reach(world);
    size_t count = 0;
    for (size_t id = 0; id < sheets->count; id++) {
        const tl_bounds box = tl_bounds_widen(sheets->items[id].bounds, sheets->items[id].radius);
        if (sheets->items[id].present && tl_bounds_overlap(box, reach)) {
            strangers[count++] =
                (tl_stranger){tl_drench_skin(world, id, most), box, soakings + id * fluids};
        }
    }
    tl_bathers_soak(world, time, strangers, count);
    for (size_t n = 0; n < count; n++) {
        finish(world, (size_t)(strangers[n].soakings - soakings) / fluids, strangers[n].skin,
               strangers[n].soakings);
        tl_skin_destroy(strangers[n].skin);
    }
    free(strangers);
    return soakings;
}

static void update(tl_world *world, double time, bool aloud)
{
    const tl_model *model = world->model;
    tl_drench *drench = &world->drench;
    tl_soaking *soakings = measure(world, time, MOST_FOR_EVENTS);
    for (size_t n = 0; n < pair_count(world); n++) {
        const size_t id = n / model->fluid_count;
        const bool was = drench->immersed[n] != 0;
        drench->immersed[n] = soakings[n].fraction >= (was ? TL_LEAVING : TL_ENTERING);
        if (aloud && was != (drench->immersed[n] != 0)) {
            tl_event event = tl_event_at(was ? TL_EVENT_FLUID_EXIT : TL_EVENT_FLUID_ENTER,
                                         tl_vec3_add(drench->centers[id], model->origin));
            event.value = soakings[n].fraction;
            tl_world_report(world, event, tl_party_deformable(model, id),
                            tl_party_fluid(model, n % model->fluid_count));
        }
    }
    free(soakings);
}

void tl_drench_follow(tl_world *world, double time)
{
    tl_drench *drench = &world->drench;
    if (!world->slumber.quiet) {
        free(drench->soakings);
        drench->soakings = NULL;
    }
    if (is_followed(world) && !world->slumber.quiet) {
        update(world, time, true);
    }
}

void tl_drench_readings_state(tl_world *world, tl_state_table *table)
{
    if (pair_count(world) > 0) {
        tl_state_add(table, (tl_state_array){impulses_name, "N s, N m s",
                                             "Each fluid's on each deformable, in the last step",
                                             TL_FLOAT64, 6 * pair_count(world),
                                             world->drench.impulses, false});
    }
    if (is_followed(world)) {
        tl_state_add(table,
                     (tl_state_array){immersed_name, "1",
                                      "For each deformable, whether it is in each fluid", TL_UINT8,
                                      pair_count(world), world->drench.immersed, false});
    }
}

tl_status tl_drench_readings_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    const size_t count = pair_count(world);
    const tl_state_array *array = NULL;
    if (tl_drench_finds(saved, impulses_name, 6 * count)) {
        TL_TRY(tl_state_get(saved, impulses_name, TL_FLOAT64, 6 * count, &array, error));
        TL_TRY(tl_state_require(tl_state_is_within(array, 1e100), impulses_name, error));
        memcpy(world->drench.impulses, array->values, count * sizeof(tl_screw));
    }
    if (is_followed(world) && tl_drench_finds(saved, immersed_name, count)) {
        TL_TRY(tl_state_get(saved, immersed_name, TL_UINT8, count, &array, error));
        memcpy(world->drench.immersed, array->values, count);
    } else if (is_followed(world)) {
        update(world, (double)world->steps * world->model->step, false);
    }
    return TL_OK;
}

const tl_wet_body *tl_world_wet_deformables(tl_world *world, size_t fluid, size_t *count)
{
    const tl_model *model = world->model;
    tl_drench *drench = &world->drench;
    if (drench->soakings == NULL && pair_count(world) > 0) {
        drench->soakings = measure(world, (double)world->steps * model->step, MOST_FOR_FRAMES);
    }
    drench->readings =
        tl_resize(drench->readings, model->deformable_count + 1, sizeof *drench->readings);
    *count = 0;
    for (size_t n = fluid, id = 0; n < pair_count(world); n += model->fluid_count, id++) {
        const tl_soaking *soaking = &drench->soakings[n];
        const tl_screw load = tl_screw_scale(drench->impulses[n], 1 / model->step);
        drench->readings[*count] =
            (tl_wet_body){(int64_t)id,   soaking->fraction,
                          soaking->area, soaking->area > 0 ? soaking->velocity : (tl_vec3){0},
                          load.linear,   load.angular};
        *count += soaking->area > 0 || tl_vec3_length(load.linear) > 0;
    }
    return drench->readings;
}
