#include "world/survey.h"

#include <stdlib.h>

#include "base/memory.h"
#include "fields/fields.h"
#include "particles/fill.h"
#include "world/parts.h"
#include "world/shallows.h"
#include "world/survey_memory.h"

/* Refuses, without visiting their sites, fills that would be too large even if walls and other
 * fills took most of their space. */
static tl_status screen_fill(const tl_model *model, size_t fluid, const tl_fill_def *fill,
                             tl_machine machine, tl_error *error)
{
    const double generosity = 4;
    const double few = 1e6; /* sites that are quick to visit */
    const double sites = tl_fill_estimate(model, fill);
    if (sites > few && sites > generosity * (double)model->particles.max) {
        return tl_fail_at(error, TL_BAD_INPUT, fill->place,
                          "this fill of fluids.%s holds about %.3g particles at a spacing of "
                          "%g m, and the budget is %lld; use a larger spacing or raise "
                          "solver.particles.max",
                          model->fluids[fluid].name, sites, model->particles.spacing,
                          (long long)model->particles.max);
    }
    if (sites > few &&
        tl_survey_check_particles(model, machine, sites / generosity, error) != TL_OK) {
        return tl_survey_check_particles(model, machine, sites, error);
    }
    return TL_OK;
}

static tl_status screen_fills(const tl_model *model, tl_machine machine, tl_error *error)
{
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        for (size_t i = 0; i < model->fluids[fluid].fill_count; i++) {
            TL_TRY(screen_fill(model, fluid, &model->fluids[fluid].fills[i], machine, error));
        }
    }
    return TL_OK;
}

/* Adds the most particles that the timeline's fills can bring to `*count`. */
static tl_status check_later_fills(const tl_model *model, const tl_surfaces *surfaces,
                                   tl_machine machine, int64_t *count, tl_error *error)
{
    for (size_t i = 0; i < tl_model_act_count(model); i++) {
        const tl_action_def *action = tl_model_act(model, i);
        int64_t sites = 0;
        if (action->kind == TL_ACTION_FILL && action->step < model->step_count) {
            TL_TRY(screen_fill(model, action->fluid, action->fill, machine, error));
            TL_TRY(tl_pour_check(model, action, surfaces, &sites, error));
            TL_TRY(tl_survey_check_particles(model, machine, (double)sites, error));
        }
        const int64_t room = model->particles.max - *count;
        const int64_t most = sites * (i < model->action_count ? 1 : action->turns);
        *count += most < room ? most : room;
    }
    return TL_OK;
}

static tl_status check_periods(const tl_model *model, tl_error *error)
{
    const double spacing = model->particles.spacing;
    const double least = tl_neighbors_cell_width(tl_liquid_rules(model).radius * spacing);
    const tl_bounds box = model->bounds.box;
    for (int axis = 0; axis < model->dimensions; axis++) {
        const double low = tl_vec3_at(box.min, axis) - tl_vec3_at(model->origin, axis);
        const double high = tl_vec3_at(box.max, axis) - tl_vec3_at(model->origin, axis);
        if (model->bounds.periodic[axis] && high - low < least) {
            return tl_fail_at(error, TL_BAD_INPUT, model->bounds.place,
                              "the period along %c is %g m, and this spacing needs at least %.3g m",
                              'x' + axis, high - low, least);
        }
        if (model->bounds.periodic[axis] &&
            tl_max(-low, high) > TL_FURTHEST_SPACINGS / 2 * spacing) {
            return tl_fail_at(
                error, TL_BAD_INPUT, model->bounds.place,
                "at this spacing, periodic sides must lie within %.3g m of the origin",
                TL_FURTHEST_SPACINGS / 2 * spacing);
        }
    }
    return TL_OK;
}

/* Liquid that wraps round into a solid would burst out of it. */
static tl_status check_seams(const tl_model *model, const tl_surfaces *surfaces, tl_error *error)
{
    for (size_t i = 0; i < surfaces->count; i++) {
        const tl_body_def *body = tl_model_body(model, surfaces->items[i].owner);
        for (int axis = 0; axis < model->dimensions; axis++) {
            if (tl_surface_wrapping(surfaces, &surfaces->items[i], axis) == TL_WRAP_BROKEN) {
                return tl_fail_at(error, TL_BAD_INPUT, body->place,
                                  "bodies.%s is too long to repeat along the periodic axis %c, and "
                                  "does not run straight through both sides; for a slope, lay it "
                                  "level and tilt gravity",
                                  tl_model_body_name(model, surfaces->items[i].owner), 'x' + axis);
            }
        }
    }
    return TL_OK;
}

/* Counts those too that the scene's own liquid will keep out. */
static tl_status count_imports(const tl_model *model, const tl_surfaces *surfaces,
                               tl_survey *survey, tl_error *error)
{
    for (size_t i = 0; i < model->import_count; i++) {
        const tl_import_def *import = &model->imports[i];
        const int64_t before = survey->particle_count;
        for (size_t n = 0; n < import->drop_count; n++) {
            const bool fits = tl_pour_fits(model, surfaces, &import->drops[n]);
            survey->particle_count += fits;
            survey->fluid_particle_counts[import->drops[n].fluid] += fits;
        }
        if (import->drop_count > 0 && survey->particle_count == before) {
            return tl_fail_at(error, TL_BAD_INPUT, import->place,
                              "no particle of imports.%s has room: all are in walls, out of bounds "
                              "or too far from the origin",
                              import->name);
        }
        if (survey->particle_count > model->particles.max) {
            return tl_fail_at(error, TL_BAD_INPUT, import->place,
                              "imports.%s passes the budget of %lld particles; raise "
                              "solver.particles.max",
                              import->name, (long long)model->particles.max);
        }
    }
    return TL_OK;
}

typedef struct site_count {
    const tl_model *model;
    tl_survey *survey;
    size_t fill_capacity;
    tl_vec3 up;
    double top; /* of the present fill */
    double bottom;
    double overburden; /* kg/m², summed over particles, of the fills before it */
    double top_speed;
    int64_t drops; /* the particles of liquids, which alone add to the rest */
    double energy; /* twice the kinetic energy a volume, summed over particles */
} site_count;

static tl_fill_survey *last_fill(const tl_survey *survey)
{
    return survey->fill_count > 0 ? &survey->fills[survey->fill_count - 1] : NULL;
}

static void close_fill(site_count *counter)
{
    const tl_fill_survey *fill = last_fill(counter->survey);
    if (fill != NULL && counter->model->fluids[fill->fluid].granular == NULL) {
        const double depth = counter->top - counter->bottom + counter->model->particles.spacing;
        counter->overburden +=
            (double)fill->count * counter->model->fluids[fill->fluid].density * depth / 2;
    }
}

static tl_fill_survey *fill_of(site_count *counter, const tl_site *site)
{
    tl_survey *survey = counter->survey;
    tl_fill_survey *last = last_fill(survey);
    if (last != NULL && last->fluid == site->fluid && last->fill == site->fill) {
        return last;
    }
    close_fill(counter);
    counter->top = -HUGE_VAL;
    counter->bottom = HUGE_VAL;
    const tl_shape *region = &counter->model->fluids[site->fluid].fills[site->fill].region;
    survey->fills =
        tl_reserve(survey->fills, &counter->fill_capacity, survey->fill_count + 1, sizeof *last);
    survey->fills[survey->fill_count] = (tl_fill_survey){
        site->fluid, site->fill, 0, 0, tl_region_volume(region, counter->model->dimensions)};
    return &survey->fills[survey->fill_count++];
}

static void count_site(void *context, const tl_site *site)
{
    site_count *counter = context;
    const tl_model *model = counter->model;
    const tl_fluid_def *fluid = &model->fluids[site->fluid];
    counter->survey->particle_count++;
    counter->survey->fluid_particle_counts[site->fluid]++;
    const bool liquid = fluid->granular == NULL;
    counter->drops += liquid;
    if (site->fill == fluid->fill_count) {
        counter->overburden += liquid ? fluid->density * model->particles.spacing / 2 : 0;
        return;
    }
    tl_fill_survey *fill = fill_of(counter, site);
    const double speed = tl_vec3_length(site->velocity);
    fill->count++;
    fill->volume =
        (double)fill->count * tl_particle_volume(model->particles.spacing, model->dimensions);
    if (!liquid) {
        return;
    }
    counter->top = tl_max(counter->top, tl_vec3_dot(site->position, counter->up));
    counter->bottom = tl_min(counter->bottom, tl_vec3_dot(site->position, counter->up));
    counter->top_speed = tl_max(counter->top_speed, speed);
    counter->energy += fluid->density * speed * speed;
}

/* As the first plan would find, taking each fill for a block that stands alone. */
static int64_t first_substeps(const site_count *counter, double gravity)
{
    const tl_model *model = counter->model;
    if (!tl_survey_has_liquid(model)) {
        return model->particles.substeps > 1 ? model->particles.substeps : 1;
    }
    const double count = tl_max((double)counter->drops, 1);
    const tl_stiffness_rules rules = tl_liquid_rules(model);
    const tl_flow flow = {counter->top_speed, counter->energy / count / 2,
                          gravity * rules.gravity_scale, model->step};
    tl_stiffness stiffness = {.overburden = counter->overburden / count,
                              .width = tl_liquid_cube_edge(count, model->dimensions)};
    const double wanted = ceil(model->step / tl_stiffness_plan(&stiffness, &rules, flow));
    return (int64_t)tl_min(tl_max(wanted, model->particles.substeps), 0x1p62);
}

tl_status tl_survey_with(const tl_model *model, const tl_surfaces *surfaces, tl_machine machine,
                         tl_survey *survey, tl_error *error)
{
    *survey = (tl_survey){.substeps = 1, .memory = tl_survey_bytes_without_particles(model)};
    const tl_vec3 gravity = tl_track_value(&model->gravity, 0);
    if (!(tl_vec3_length(gravity) < HUGE_VAL)) {
        return tl_fail_at(error, TL_BAD_INPUT, model->gravity_place,
                          "gravity is not finite at t = 0");
    }
    if (model->fluid_count == 0) {
        survey->substeps = tl_bodies_lively(model) ? model->rigid.substeps : 1;
        return tl_survey_check_bodies(model, machine, error);
    }
    TL_TRY(check_periods(model, error));
    TL_TRY(check_seams(model, surfaces, error));
    TL_TRY(screen_fills(model, machine, error));
    site_count counter = {model, survey, .up = tl_liquid_up(gravity, model->dimensions)};
    TL_TRY(tl_fills_visit(model, surfaces, count_site, &counter, error));
    close_fill(&counter);
    survey->substeps = first_substeps(&counter, tl_vec3_length(gravity));
    TL_TRY(count_imports(model, surfaces, survey, error));
    TL_TRY(check_later_fills(model, surfaces, machine, &survey->later_count, error));
    const double filled = (double)(survey->particle_count + survey->later_count);
    const double room = tl_max((double)(model->particles.max - survey->particle_count), 0);
    survey->emitted_count = (int64_t)tl_min(floor(tl_emitters_estimate(model) + 0.5), room);
    survey->covered = tl_bodies_lively(model) ? NULL : tl_emitters_find_covered(model, surfaces);
    survey->memory += (filled + (double)survey->emitted_count) * tl_survey_bytes_a_particle(model);
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        if (model->fluids[fluid].granular != NULL) {
            survey->memory -= (double)survey->fluid_particle_counts[fluid] *
                              (tl_survey_bytes_a_particle(model) - tl_survey_bytes_a_grain(model));
        }
    }
    return tl_survey_check_particles(model, machine, (double)survey->particle_count, error);
}

tl_status tl_survey_check_saved(const tl_model *model, const tl_surfaces *surfaces,
                                tl_machine machine, size_t particle_count, tl_error *error)
{
    if (model->fluid_count == 0) {
        return tl_survey_check_bodies(model, machine, error);
    }
    TL_TRY(check_periods(model, error));
    TL_TRY(check_seams(model, surfaces, error));
    return tl_survey_check_particles(model, machine, (double)particle_count, error);
}

/* Asks their solver, as if they were alone and awake. */
static void plan_deformables(const tl_model *model, tl_machine machine, tl_survey *survey)
{
    tl_deformables all;
    tl_deformables_init(&all, model, machine.pool, machine.simd);
    tl_fields *fields = tl_fields_create(model);
    all.fields = fields;
    for (size_t id = 0; id < all.count; id++) {
        all.items[id].awake = true;
    }
    const tl_deformable_round round = tl_deformables_plan(&all, 0, 0, model->step);
    const double wanted = tl_max(round.wanted, floor(model->step / round.substep + 0.5));
    size_t stiffest = 0;
    for (size_t id = 0; id < all.count; id++) {
        stiffest = all.items[id].stiffness > all.items[stiffest].stiffness ? id : stiffest;
    }
    survey->deformable_substeps = (int64_t)tl_min(wanted, 0x1p62);
    survey->stiffest = &model->deformables[stiffest];
    tl_deformables_free(&all);
    tl_fields_destroy(fields);
}

tl_status tl_survey_take(const tl_model *model, tl_machine machine, tl_survey *survey,
                         tl_error *error)
{
    tl_surfaces surfaces = tl_world_surfaces(model);
    const tl_status status = tl_survey_with(model, &surfaces, machine, survey, error);
    tl_surfaces_free(&surfaces);
    TL_TRY(status);
    TL_TRY(tl_survey_check_deformables(model, machine, error));
    if (model->deformable_count > 0) {
        plan_deformables(model, machine, survey);
    }
    return tl_shallows_survey(model, machine, survey, error);
}

void tl_survey_free(tl_survey *survey)
{
    free(survey->fills);
    survey->fills = NULL;
    survey->fill_count = 0;
}
