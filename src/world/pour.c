#include "world/pour.h"

#include <stdlib.h>

#include "base/memory.h"
#include "particles/crowd.h"
#include "particles/fill.h"
#include "world/downpour.h"
#include "world/grains_inherit.h"
#include "world/parts.h"
#include "world/slurry.h"

/* A site nearer than this to a particle is taken, in spacings. A lattice at rest leaves no such gap
 * between its sites, and one that goes on from it is not in the way. */
static const double least_gap = 0.9;

static const char emitted_name[] = "fluids/emitted";

/* A model with nothing to start with but one fill. Free its fluids. */
static tl_model with_only(const tl_model *model, const tl_action_def *action)
{
    tl_model lone = *model;
    tl_fluid_def *fluids = tl_resize(NULL, model->fluid_count, sizeof *fluids);
    for (size_t i = 0; i < model->fluid_count; i++) {
        fluids[i] = model->fluids[i];
        fluids[i].fills = action->fill;
        fluids[i].fill_count = i == action->fluid;
        fluids[i].particle_count = 0;
    }
    lone.fluids = fluids;
    return lone;
}

static void count_site(void *context, const tl_site *site)
{
    (void)site;
    ++*(int64_t *)context;
}

tl_status tl_pour_check(const tl_model *model, const tl_action_def *action,
                        const tl_surfaces *surfaces, int64_t *count, tl_error *error)
{
    const tl_model lone = with_only(model, action);
    *count = 0;
    const tl_status status = tl_fills_visit(&lone, surfaces, count_site, count, error);
    free((void *)lone.fluids);
    return status;
}

static tl_downpour drops_among(const tl_world *world, tl_bounds bounds)
{
    const double reach = least_gap * world->particles.spacing;
    return (tl_downpour){
        &world->particles,
        .crowds = {
            tl_crowd_gather(&world->particles, bounds, world->surfaces.period, reach),
            tl_crowd_gather(&world->granular.particles, bounds, world->surfaces.period, reach)}};
}

static void offer_site(void *context, const tl_site *site)
{
    tl_downpour_offer(context,
                      (tl_drop){site->position, site->velocity, .fluid = (uint8_t)site->fluid}, 0);
}

/* Makes the drops those that this rank has of a liquid, whose ids are their numbers. */
static void take_drops(tl_downpour *list, const tl_liquid *liquid)
{
    const tl_particles *particles = liquid->particles;
    list->count = particles->count;
    list->items = tl_reserve(list->items, &list->capacity, list->count, sizeof *list->items);
    for (size_t i = 0; i < list->count; i++) {
        const tl_drop drop = {tl_particle_position(particles, i),
                              tl_particle_velocity(particles, i),
                              liquid->strain[i],
                              liquid->offset[i],
                              liquid->pressure[i],
                              particles->fluid[i]};
        list->items[i] = (tl_newcomer){drop, .number = particles->id[i]};
    }
}

/* Starts the drops as a liquid of their own, as the first fills are. */
static tl_liquid_fault balance(const tl_world *world, const tl_model *lone, tl_downpour *list,
                               tl_vec3 gravity, tl_stiffness *stiffness)
{
    const tl_vec3 up = tl_liquid_up(gravity, lone->dimensions);
    tl_particles particles;
    tl_liquid liquid;
    tl_particles_init(&particles, lone->dimensions, lone->particles.spacing, list->count);
    particles.ranks = world->particles.ranks;
    tl_liquid_init(&liquid, lone, &world->surfaces, &particles, false, world->machine.pool,
                   world->machine.simd);
    liquid.banks = world->liquid.banks;
    double top = -HUGE_VAL;
    for (size_t i = 0; i < list->count; i++) {
        tl_liquid_add(&liquid, list->items[i].number, &list->items[i].drop);
        top = tl_max(top, tl_vec3_dot(list->items[i].drop.position, up));
    }
    top = tl_ranks_max(particles.ranks, top);
    double *tops = tl_resize(NULL, list->count, sizeof *tops);
    for (size_t i = 0; i < list->count; i++) {
        tops[i] = top;
    }
    double compression[TL_MOST_FLUIDS];
    const tl_liquid_fault fault = tl_liquid_start(&liquid, tops, gravity, compression);
    take_drops(list, &liquid);
    *stiffness = liquid.stiffness;
    free(tops);
    tl_liquid_free(&liquid);
    tl_particles_free(&particles);
    return fault;
}

/* Enters the drops in the ledger, and returns the id of the first. */
static int64_t enter(tl_world *world, const tl_downpour *list)
{
    int64_t counts[TL_MOST_FLUIDS] = {0};
    for (size_t i = 0; i < list->count; i++) {
        counts[list->items[i].drop.fluid]++;
    }
    tl_ranks_add(world->particles.ranks, counts, world->model->fluid_count);
    for (size_t fluid = 0; fluid < world->model->fluid_count; fluid++) {
        world->ledger.count[fluid] += counts[fluid];
    }
    world->next_id += (int64_t)list->total;
    return world->next_id - (int64_t)list->total;
}

static tl_liquid_fault join(tl_world *world, const tl_downpour *list, tl_stiffness stiffness)
{
    const size_t old_count = world->particles.count;
    if (list->total == 0) {
        return TL_LIQUID_SOUND;
    }
    const int64_t first_id = enter(world, list);
    tl_particles_reserve(&world->particles, old_count + list->count);
    for (size_t i = 0; i < list->count; i++) {
        tl_liquid_add(&world->liquid, first_id + list->items[i].number, &list->items[i].drop);
    }
    return tl_liquid_join(&world->liquid, old_count, list->bounds, stiffness,
                          world->ledger.compression);
}

/* Returns the first of their rows. */
static size_t join_solids(tl_world *world, const tl_downpour *list)
{
    const size_t first = world->granular.particles.count;
    const int64_t first_id = enter(world, list);
    for (size_t i = 0; i < list->count; i++) {
        const tl_drop *drop = &list->items[i].drop;
        tl_granular_add(&world->granular, first_id + list->items[i].number, drop->fluid,
                        drop->position, drop->velocity);
    }
    tl_world_forget_order(world);
    return first;
}

static tl_status add_fill(tl_world *world, const tl_model *lone, const tl_action_def *action,
                          tl_downpour *list, tl_error *error)
{
    const double time = (double)world->steps * lone->step;
    const tl_vec3 gravity = tl_track_value(&lone->gravity, time);
    const size_t total = tl_world_particle_total(world) + world->slumber.count + list->total;
    const char *name = lone->fluids[action->fluid].name;
    if (!(tl_vec3_length(gravity) < HUGE_VAL)) {
        return tl_world_fail_gravity(world, time, error);
    }
    if (total > (uint64_t)lone->particles.max) {
        return tl_fail_at(error, TL_FAILED, action->place,
                          "step %lld (t = %g s): this fill of fluids.%s would bring the particles "
                          "to %zu, and the budget is %lld; use a larger spacing or raise "
                          "solver.particles.max",
                          (long long)world->steps + 1, time, name, total,
                          (long long)lone->particles.max);
    }
    tl_stiffness stiffness;
    world->ledger.emitted[action->fluid] += (int64_t)list->total;
    if (lone->fluids[action->fluid].granular != NULL) {
        const size_t first = join_solids(world, list);
        for (size_t row = first; row < world->granular.particles.count; row++) {
            tl_grains_stir(world, row, action->fill);
        }
        tl_granular_load(&world->granular, first, gravity);
        tl_slurry_ease(world, list->bounds);
        return TL_OK;
    }
    tl_slurry_show(world);
    const bool sound = balance(world, lone, list, gravity, &stiffness) == TL_LIQUID_SOUND &&
                       join(world, list, stiffness) == TL_LIQUID_SOUND;
    tl_slurry_hide(world);
    if (!sound) {
        return tl_fail_at(error, TL_FAILED, action->place,
                          "step %lld (t = %g s): fluids.%s is crushed where this fill is; shorten "
                          "step, or raise solver.max_substeps",
                          (long long)world->steps + 1, time, name);
    }
    return TL_OK;
}

tl_status tl_pour_fill(tl_world *world, const tl_action_def *action, tl_error *error)
{
    const tl_model lone = with_only(world->model, action);
    tl_shape region = action->fill->region;
    region.pose.position = tl_vec3_sub(region.pose.position, lone.origin);
    const tl_bounds bounds = tl_region_bounds(&region, lone.dimensions);
    tl_slumber_wake_within(world, bounds);
    tl_downpour list = drops_among(world, bounds);
    tl_crowd *others = &list.crowds[!tl_fluid_is_solid(world->model, action->fluid)];
    tl_crowd_free(others);
    *others = tl_slurry_crowd(world, action->fluid, bounds);
    tl_status status = tl_fills_visit(&lone, &world->surfaces, offer_site, &list, error);
    tl_downpour_admit(&list);
    if (status != TL_OK) {
        status = error->status = TL_FAILED;
    } else if (list.total > 0) {
        status = add_fill(world, &lone, action, &list, error);
    }
    tl_downpour_free(&list);
    free((void *)lone.fluids);
    return status;
}

bool tl_pour_fits(const tl_model *model, const tl_surfaces *surfaces, const tl_drop *drop)
{
    const tl_vec3 point = tl_vec3_sub(drop->position, model->origin);
    const tl_surfaces walls = tl_surfaces_met_by(surfaces, &model->fluids[drop->fluid]);
    const tl_bounds spot = {drop->position, drop->position};
    return tl_vec3_length(point) < TL_FURTHEST_SPACINGS / 2 * model->particles.spacing &&
           (!model->bounds.enabled || tl_bounds_overlap(model->bounds.box, spot)) &&
           tl_surfaces_clearance(&walls, point, 0).distance >= 0 &&
           !tl_sheets_bury(walls.sheets, walls.viewer, point);
}

static tl_status load_stiffness(const tl_import_def *import, tl_stiffness *stiffness, bool *mixed,
                                tl_error *error)
{
    tl_state_table own = {0};
    tl_stiffness_state(stiffness, &own);
    const tl_status status = tl_state_load(&own, import->state, error);
    tl_state_free(&own);
    if (status != TL_OK || tl_slumber_stiffest(import->state, stiffness, mixed, error) != TL_OK ||
        !(stiffness->modulus > 0 && stiffness->applied >= 0 && stiffness->aim >= 0 &&
          stiffness->load >= 0 && stiffness->width > 0 && fabs(stiffness->trim) < 1)) {
        return tl_fail_at(error, TL_BAD_INPUT, import->place,
                          "the snapshot of imports.%s is damaged: its liquid has no sound modulus",
                          import->name);
    }
    return TL_OK;
}

/* Offers the import's first `count` particles, which are its liquid, and adds those that fit. */
static tl_status pour_liquid(tl_world *world, const tl_import_def *import, size_t count,
                             tl_downpour *list, tl_error *error)
{
    const tl_model *model = world->model;
    tl_stiffness stiffness;
    bool mixed = false;
    TL_TRY(load_stiffness(import, &stiffness, &mixed, error));
    for (size_t i = 0; i < count; i++) {
        tl_drop drop = import->drops[i];
        if (mixed && drop.strain > 0) {
            /* Regions that slept have moduli of their own. Each particle keeps its pressure. */
            const float strain = (float)tl_clamp(drop.pressure / stiffness.applied, 0, drop.strain);
            drop.offset += drop.strain - strain;
            drop.strain = strain;
        }
        if (tl_pour_fits(model, &world->surfaces, &drop)) {
            drop.position = tl_vec3_sub(drop.position, model->origin);
            tl_downpour_offer(list, drop, i);
        }
    }
    tl_downpour_admit(list);
    const tl_state_array *calming = NULL;
    if (tl_particles_total(&world->particles) == 0 &&
        tl_state_get(import->state, "liquid/calming_due", TL_FLOAT64, 1, &calming,
                     &(tl_error){0}) == TL_OK) {
        world->liquid.calming_due = tl_clamp(*(const double *)calming->values, 0, 1);
    }
    tl_slurry_show(world);
    const tl_liquid_fault fault = join(world, list, stiffness);
    tl_slurry_hide(world);
    return fault == TL_LIQUID_SOUND
               ? TL_OK
               : tl_fail_at(
                     error, TL_BAD_INPUT, import->place,
                     "the particles of imports.%s lie far closer together than their spacing",
                     import->name);
}

/* The same for those from `start` on, which are its solids. */
static tl_status pour_solids(tl_world *world, const tl_import_def *import, size_t start,
                             tl_downpour *list, tl_error *error)
{
    const size_t count = import->drop_count - start;
    list->count = list->total = 0;
    for (size_t i = 0; i < count; i++) {
        tl_drop drop = import->drops[start + i];
        if (tl_pour_fits(world->model, &world->surfaces, &drop)) {
            drop.position = tl_vec3_sub(drop.position, world->model->origin);
            tl_downpour_offer(list, drop, i);
        }
    }
    tl_downpour_admit(list);
    uint32_t *sources = tl_resize(NULL, list->count, sizeof *sources);
    for (size_t i = 0; i < list->count; i++) {
        sources[i] = list->items[i].source;
    }
    const tl_status status =
        tl_grains_import(&world->granular, join_solids(world, list), import, sources, count, error);
    free(sources);
    TL_TRY(tl_ranks_agree(world->particles.ranks, status, error));
    if (list->total > 0) {
        tl_slurry_ease(world, list->bounds);
    }
    return TL_OK;
}

static tl_status pour_import(tl_world *world, const tl_import_def *import, tl_error *error)
{
    size_t liquid = 0;
    while (liquid < import->drop_count &&
           world->model->fluids[import->drops[liquid].fluid].granular == NULL) {
        liquid++;
    }
    const tl_vec3 far = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
    tl_downpour list = drops_among(world, (tl_bounds){tl_vec3_scale(far, -1), far});
    tl_status status = liquid > 0 ? pour_liquid(world, import, liquid, &list, error) : TL_OK;
    if (status == TL_OK && liquid < import->drop_count) {
        status = pour_solids(world, import, liquid, &list, error);
    }
    tl_downpour_free(&list);
    return status;
}

tl_status tl_pour_imports(tl_world *world, tl_error *error)
{
    for (size_t i = 0; i < world->model->import_count; i++) {
        if (world->model->imports[i].drop_count > 0) {
            TL_TRY(pour_import(world, &world->model->imports[i], error));
        }
    }
    return TL_OK;
}

void tl_pour_state(tl_world *world, tl_state_table *table)
{
    bool any = false;
    for (size_t fluid = 0; fluid < world->model->fluid_count; fluid++) {
        any |= world->ledger.emitted[fluid] > 0;
    }
    if (any) {
        tl_state_add(table,
                     (tl_state_array){emitted_name, "1", "Particles added so far", TL_INT64,
                                      world->model->fluid_count, world->ledger.emitted, false});
    }
}

tl_status tl_pour_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    const tl_state_array *array = NULL;
    if (tl_state_find(saved, emitted_name) == NULL) {
        return TL_OK;
    }
    TL_TRY(tl_state_get(saved, emitted_name, TL_INT64, world->model->fluid_count, &array, error));
    const int64_t *emitted = array->values;
    for (size_t fluid = 0; fluid < array->count; fluid++) {
        TL_TRY(tl_state_require(emitted[fluid] >= 0 && emitted[fluid] <= world->next_id,
                                emitted_name, error));
        world->ledger.emitted[fluid] = emitted[fluid];
    }
    return TL_OK;
}
