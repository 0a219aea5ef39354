/* The liquid's memory, and what is measured of it between rounds. */
#include "liquid/liquid.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sum.h"
#include "liquid/passes.h"
#include "particles/pulls.h"
#include "particles/shares.h"

tl_stiffness_rules tl_liquid_rules(const tl_model *model)
{
    const tl_particle_solver_def *solver = &model->particles;
    const tl_materials materials = tl_materials_make(model);
    tl_stiffness_rules rules = {
        .longest_substep = tl_materials_longest_substep(&materials),
        .tension = (model->dimensions - 1) * (double)materials.tension.greatest,
        .target = solver->compression,
        .spacing = solver->spacing,
        .radius = tl_smoothing_make(solver->kernel_radius, model->dimensions).radius,
        .lightest = HUGE_VAL,
        /* At equal compression, one iteration in short substeps is the cheapest. */
        .iterations = solver->iterations > 0 ? solver->iterations : 1,
    };
    for (size_t i = 0; i < model->fluid_count; i++) {
        if (model->fluids[i].granular != NULL) {
            continue;
        }
        rules.lightest = tl_min(rules.lightest, model->fluids[i].density);
        rules.gravity_scale =
            tl_max(rules.gravity_scale, fabs(model->fluids[i].traits.gravity_scale));
    }
    rules.lightest = rules.lightest < HUGE_VAL ? rules.lightest : TL_WATER_DENSITY;
    /* The world plans for the fields as for more gravity. */
    rules.gravity_scale =
        tl_max(rules.gravity_scale, tl_particles_are_pulled(model, false) ? 1 : 0);
    return rules;
}

static void add_column(tl_liquid *liquid, const char *name, const char *units,
                       const char *description, void *pointer)
{
    tl_particles_add_column(liquid->particles,
                            (tl_column){name, units, description, TL_FLOAT32, pointer, NULL});
}

static bool liquids_all_meet(const tl_model *model)
{
    const tl_fluid_def *fluids = model->fluids;
    bool all = true;
    for (size_t a = 0; a < model->fluid_count; a++) {
        for (size_t b = 0; b < a; b++) {
            all &= fluids[a].granular != NULL || fluids[b].granular != NULL ||
                   tl_fluids_meet(fluids, a, b);
        }
    }
    return all;
}

void tl_liquid_init(tl_liquid *liquid, const tl_model *model, const tl_surfaces *surfaces,
                    tl_particles *particles, bool watch_walls, tl_pool *pool, tl_simd simd)
{
    *liquid = (tl_liquid){
        .model = model,
        .surfaces = surfaces,
        .particles = particles,
        .pool = pool,
        .simd = simd,
        .kernel = tl_smoothing_make(model->particles.kernel_radius, model->dimensions),
        .rules = tl_liquid_rules(model),
        .materials = tl_materials_make(model),

        .workers = tl_allocate((size_t)tl_pool_size(pool), sizeof *liquid->workers),
    };
    liquid->sheet_patches = surfaces->sheets != NULL ? tl_sheet_patches(liquid) : NULL;
    particles->filtered = liquids_all_meet(model) ? NULL : model->fluids;
    add_column(liquid, "particles/rest_density", "kg/m^3", "Rest density", &liquid->rest_density);
    add_column(liquid, "particles/strain", "1", "Density / rest density - 1", &liquid->strain);
    add_column(liquid, "particles/strain_offset", "1", "Taken off the measured strain",
               &liquid->offset);
    add_column(liquid, "particles/pressure", "Pa", "Gauge pressure", &liquid->pressure);
    if (liquid->materials.viscous_rate > 0) {
        add_column(liquid, NULL, NULL, NULL, &liquid->materials.suction);
        add_column(liquid, NULL, NULL, NULL, &liquid->materials.pinned);
    }
    for (int axis = 0; axis < model->dimensions; axis++) {
        if (liquid->materials.viscous_rate > 0) {
            add_column(liquid, NULL, NULL, NULL, &liquid->materials.flow[axis]);
        }
        if (liquid->rules.iterations > 1) {
            add_column(liquid, NULL, NULL, NULL, &liquid->trial[axis]);
        }
        if (watch_walls) {
            add_column(liquid, NULL, NULL, NULL, &liquid->wall_kick[axis]);
        }
    }
    tl_neighbors_init(&liquid->neighbors, particles, liquid->kernel.radius * particles->spacing,
                      tl_wrap_of(model, particles), pool);
}

void tl_liquid_free(tl_liquid *liquid)
{
    for (int i = 0; i < tl_pool_size(liquid->pool); i++) {
        tl_liquid_free_walls(&liquid->workers[i]);
        free(liquid->workers[i].touch_memory);
        free(liquid->workers[i].tally_memory);
    }
    for (int axis = 0; axis < 3; axis++) {
        free(liquid->next[axis]);
        free(liquid->calmed[axis]);
        for (int along = 0; along < 3; along++) {
            free(liquid->gradient[axis][along]);
        }
    }
    free(liquid->workers);
    free(liquid->sheet_patches);
    tl_reactions_free(&liquid->reactions);
    free(liquid->fresh_strain);
    tl_materials_free(&liquid->materials);
    tl_neighbors_free(&liquid->neighbors);
}

static void renew_scratch(const tl_particles *particles, void *pointer)
{
    void *values = NULL;
    memcpy(&values, pointer, sizeof values);
    free(values);
    values = tl_particles_scratch(particles);
    memcpy(pointer, &values, sizeof values);
}

bool tl_liquid_sort(tl_liquid *liquid, double lead)
{
    const tl_particles *particles = liquid->particles;
    const bool sorted = tl_neighbors_sort(&liquid->neighbors, lead);
    if (liquid->fresh_strain != NULL && liquid->scratch_capacity == particles->capacity) {
        return sorted;
    }
    liquid->scratch_capacity = particles->capacity;
    renew_scratch(particles, &liquid->fresh_strain);
    for (int axis = 0; axis < particles->dimensions; axis++) {
        renew_scratch(particles, &liquid->next[axis]);
        renew_scratch(particles, &liquid->calmed[axis]);
        for (int along = 0; along < particles->dimensions; along++) {
            renew_scratch(particles, &liquid->gradient[axis][along]);
        }
    }
    return sorted;
}

double tl_liquid_plan(tl_liquid *liquid, double gravity, double horizon)
{
    const tl_particles *particles = liquid->particles;
    tl_sum energy = {0};
    double top = 0;
    for (size_t i = 0; i < particles->count; i++) {
        const tl_vec3 velocity = tl_particle_velocity(particles, i);
        const double measured = tl_vec3_dot(velocity, velocity);
        const double squared = isnan(measured) ? HUGE_VAL : measured; /* so that the round fails */
        tl_sum_add(&energy, liquid->rest_density[i] * squared);
        if (squared > top || (squared == top && particles->fluid[i] < liquid->fastest_fluid)) {
            top = squared;
            liquid->fastest_fluid = particles->fluid[i];
        }
    }
    tl_ranks_find_fastest(particles->ranks, &top, &liquid->fastest_fluid);
    tl_ranks_add_sums(particles->ranks, &energy, 1);
    const double count = (double)tl_particles_total(particles);
    const double dynamic_pressure = tl_sum_value(&energy) / 2 / tl_max(count, 1);
    liquid->flow = (tl_flow){tl_max(sqrt(top), liquid->surfaces->top_speed), dynamic_pressure,
                             gravity * liquid->rules.gravity_scale, horizon};
    return tl_stiffness_plan(&liquid->stiffness, &liquid->rules, liquid->flow);
}

double tl_liquid_compression(const tl_liquid *liquid, double *compression)
{
    /* Fixed point, so that no order of the particles changes the sums. */
    const float unit = 0x1p-28F;
    const float greatest = 8;
    const tl_particles *particles = liquid->particles;
    int64_t sums[TL_MOST_FLUIDS] = {0};
    int64_t counts[TL_MOST_FLUIDS] = {0};
    for (size_t i = 0; i < particles->count; i++) {
        const float strain = liquid->strain[i] < greatest ? liquid->strain[i] : greatest;
        sums[particles->fluid[i]] += strain > 0 ? (int64_t)(strain / unit) : 0;
        counts[particles->fluid[i]]++;
    }
    tl_ranks_add(particles->ranks, sums, liquid->model->fluid_count);
    tl_ranks_add(particles->ranks, counts, liquid->model->fluid_count);
    int64_t sum = 0;
    int64_t count = 0;
    for (size_t fluid = 0; fluid < liquid->model->fluid_count; fluid++) {
        count += counts[fluid];
        compression[fluid] = (double)sums[fluid] * unit / tl_max((double)counts[fluid], 1);
        const double softness = liquid->materials.softness.of[fluid];
        sum += softness > 0 ? (int64_t)((double)sums[fluid] / (1 + softness)) : sums[fluid];
    }
    return (double)sum * unit / tl_max((double)count, 1);
}

void tl_liquid_state(tl_liquid *liquid, tl_state_table *table)
{
    tl_stiffness_state(&liquid->stiffness, table);
    tl_state_add(table, (tl_state_array){"liquid/worst_shear", "1/s",
                                         "Rate at which a sort of the particles wears out",
                                         TL_FLOAT64, 1, &liquid->shear.worst, false});
    tl_state_add(table, (tl_state_array){"liquid/mean_shear", "1/s",
                                         "Mean spread of nearby velocities, in kernel radii",
                                         TL_FLOAT64, 1, &liquid->shear.mean, false});
    tl_state_add(table, (tl_state_array){"liquid/calming_due", "1",
                                         "Share of velocity noise still to be removed", TL_FLOAT64,
                                         1, &liquid->calming_due, false});
}
