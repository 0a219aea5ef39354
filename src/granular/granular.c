/* The solver's memory, and what is read of its particles. */
#include "granular/granular.h"

#include <stdlib.h>

#include "base/columns.h"
#include "base/elementary.h"
#include "granular/parting.h"
#include "granular/pulled.h"
#include "granular/sheet_touches.h"

bool tl_model_has_granular(const tl_model *model)
{
    bool any = false;
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        any |= model->fluids[fluid].granular != NULL;
    }
    return any;
}

void tl_granular_init(tl_granular *granular, const tl_model *model, const tl_surfaces *surfaces,
                      size_t capacity, tl_pool *pool, tl_simd simd)
{
    *granular = (tl_granular){
        .model = model,
        .surfaces = surfaces,
        .pool = pool,
        .simd = simd,
        .materials = tl_allocate(model->fluid_count, sizeof *granular->materials),
        .softening = tl_allocate(model->fluid_count, sizeof *granular->softening),
        .workers = tl_allocate((size_t)tl_pool_size(pool), sizeof *granular->workers),
        .parting = tl_allocate(1, sizeof *granular->parting),
    };
    for (int i = 0; i < tl_pool_size(pool); i++) {
        granular->workers[i].tiles =
            tl_allocate_aligned((size_t)TL_TILES * TL_TILE_NODES, sizeof(tl_channels));
    }
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        granular->softening[fluid] = 1;
    }
    tl_particles_init(&granular->particles, model->dimensions, model->particles.spacing, capacity);
    tl_particles_stagger(&granular->particles);
    tl_granular_add_columns(granular);
    tl_cell_grid_init(&granular->cells, model, &granular->particles);
}

void tl_granular_free(tl_granular *granular)
{
    for (int i = 0; granular->workers != NULL && i < tl_pool_size(granular->pool); i++) {
        tl_patches_free(&granular->workers[i].patches);
        free(granular->workers[i].sums);
        free(granular->workers[i].tiles);
    }
    if (granular->sheets != NULL) {
        tl_grain_sheets_destroy(granular->sheets, tl_pool_size(granular->pool));
    }
    tl_parting_destroy(granular->parting);
    free(granular->workers);
    free(granular->materials);
    free(granular->softening);
    tl_roll_free(&granular->given);
    tl_roll_free(&granular->loads);
    tl_cell_grid_free(&granular->cells);
    tl_particles_free(&granular->particles);
    tl_granular_free_pulls(granular);
}

void tl_granular_add(tl_granular *granular, int64_t id, size_t fluid, tl_vec3 position,
                     tl_vec3 velocity)
{
    tl_particles *particles = &granular->particles;

    tl_particles_append(particles, id, fluid, position, velocity);
    granular->radius[particles->count - 1] = TL_USUAL_RADIUS;
}

double tl_granular_density(const tl_granular *granular, size_t row)
{
    const double strain =
        tl_clamp((double)granular->expansion[row] + granular->swell[row], -20, 20);
    return granular->model->fluids[granular->particles.fluid[row]].density *
           (fabs(strain) < 0.01 ? 1 - strain * (1 - strain * (0.5 - strain / 6)) : tl_exp(-strain));
}

/* A wall pushes a particle's centre, so the solver's stress leaves out that of the part between
 * the two. This is that part, by the mean-stress formula of Love and Weber. */
static tl_sym3 wall_stress(const tl_granular *granular, size_t row, const tl_fluid_def *fluid)
{
    tl_vec3 pressing = {0, 0, 0};
    tl_vec3 f = {0, 0, 0};
    for (int axis = 0; axis < granular->particles.dimensions; axis++) {
        tl_vec3_set(&pressing, axis, granular->pressing[axis][row]);
        tl_vec3_set(&f, axis, granular->contact[axis][row]);
    }
    const double length = tl_vec3_length(pressing);
    if (length == 0) {
        return (tl_sym3){0};
    }
    const double arm = tl_min(granular->radius[row], 0.5) * granular->particles.spacing;
    const tl_vec3 a = tl_vec3_scale(pressing, -fluid->density * arm / length);
    /* Friction counts in both the terms that mirror each other. */
    f = tl_vec3_add_scaled(pressing, tl_vec3_sub(f, pressing),
                           tl_granular_smears(fluid->granular) ? 0 : 2);
    return (tl_sym3){a.x * f.x,
                     a.y * f.y,
                     a.z * f.z,
                     (a.x * f.y + a.y * f.x) / 2,
                     (a.x * f.z + a.z * f.x) / 2,
                     (a.y * f.z + a.z * f.y) / 2};
}

tl_sym3 tl_granular_stress(const tl_granular *granular, size_t row)
{
    const tl_fluid_def *fluid = &granular->model->fluids[granular->particles.fluid[row]];
    const double shear = tl_shear_modulus(fluid->granular) *
                         granular->softening[granular->particles.fluid[row]] *
                         tl_granular_hardness(fluid->granular, granular->swell[row]);
    double shape[6] = {0};
    for (int term = 0; term < 2 * granular->particles.dimensions && term < 6; term++) {
        shape[term] = shear * granular->shape[term][row];
    }
    const double normal = (shape[0] + shape[1] + shape[2]) / 3 + granular->pressure[row];
    const tl_sym3 kirchhoff = {shape[0] - normal, shape[1] - normal, shape[2] - normal,
                               shape[3],          shape[5],          shape[4]};
    return tl_sym3_scale(tl_sym3_add(kirchhoff, wall_stress(granular, row, fluid)),
                         tl_granular_density(granular, row) / fluid->density);
}
