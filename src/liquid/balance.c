/* The start of a liquid. A lattice cut by walls and other fills has wrong densities along every
 * cut, and at the liquid's stiffness those would burst it. So each particle gets an offset that
 * makes its density give exactly the pressure of the column above it. */
#include "coupling/sounding.h"
#include "liquid/passes.h"
#include "particles/fill.h"
#include "particles/shares.h"

/* A particle near air whose density falls short by more than this bears nothing. */
static const float surface_deficit = 0.01F;

tl_vec3 tl_liquid_up(tl_vec3 gravity, int dimensions)
{
    const tl_vec3 up = tl_vec3_normalize(tl_vec3_scale(gravity, -1));
    return tl_vec3_length(up) > 0 ? up : tl_vec3_axis(dimensions - 1);
}

double tl_liquid_cube_edge(double count, int dimensions)
{
    double edge = 1;
    while (tl_particle_volume(edge, dimensions) < count) {
        edge++;
    }
    return edge;
}

bool tl_liquid_faces_air(const tl_liquid *liquid, size_t i, tl_vec3 step)
{
    const tl_surfaces walls = tl_liquid_walls_of(liquid, i);
    const tl_vec3 own = tl_particle_position(liquid->particles, i);
    const tl_vec3 site = tl_vec3_add_scaled(own, step, liquid->particles->spacing);
    return tl_fills_leave_dry(liquid->model, &walls, site) && !tl_surfaces_part(&walls, own, site);
}

/* Whether a lattice site within a particle's kernel is open air. Otherwise a lack of density comes
 * from a gap along a wall or between fills, which stands for liquid. */
static bool near_air(const tl_liquid *liquid, size_t i)
{
    const tl_particles *particles = liquid->particles;
    const double reach = liquid->kernel.radius - 0.5;
    const int most = (int)reach;
    const int depth = particles->dimensions == 3 ? most : 0;
    for (int z = depth; z >= -depth; z--) {
        for (int y = most; y >= -most; y--) {
            for (int x = most; x >= -most; x--) {
                const tl_vec3 step = {x, y, z};
                if (tl_vec3_length(step) < reach && tl_liquid_faces_air(liquid, i, step)) {
                    return true;
                }
            }
        }
    }
    return false;
}

static double own_modulus(const tl_liquid *liquid, size_t i)
{
    const double softness = liquid->materials.softness.of[liquid->particles->fluid[i]];
    return liquid->stiffness.modulus / (1 + softness);
}

tl_liquid_fault tl_liquid_start(tl_liquid *liquid, const double *fill_tops, tl_vec3 gravity,
                                double *compression)
{
    tl_particles *particles = liquid->particles;
    for (size_t i = 0; i < particles->count; i++) {
        liquid->rest_density[i] = (float)liquid->model->fluids[particles->fluid[i]].density;
    }
    liquid->stiffness.overburden = tl_liquid_weigh(liquid, fill_tops, gravity);
    const double depth = 2 * liquid->stiffness.overburden / liquid->rules.lightest;
    liquid->stiffness.width =
        tl_max(tl_liquid_cube_edge((double)tl_particles_total(particles), particles->dimensions),
               depth / particles->spacing);
    const double substep = tl_liquid_plan(liquid, tl_vec3_length(gravity), liquid->model->step);
    const double modulus = liquid->stiffness.modulus;
    for (size_t i = 0; i < particles->count; i++) {
        liquid->strain[i] = (float)(liquid->pressure[i] / own_modulus(liquid, i));
    }
    liquid->round = (tl_liquid_round){.substep = substep, .count = 1, .modulus = modulus};
    tl_liquid_pass pass = tl_liquid_pass_make(liquid);
    const tl_liquid_fault fault = tl_liquid_measure(&pass);
    for (size_t i = 0; fault == TL_LIQUID_SOUND && i < particles->count; i++) {
        const float measured = liquid->fresh_strain[i];
        const float wanted = liquid->strain[i];
        const bool surface =
            wanted > 0 ? measured < -surface_deficit && near_air(liquid, i) : measured < 0;
        liquid->offset[i] = surface ? 0 : measured - wanted;
        liquid->strain[i] = surface ? measured : wanted;
        liquid->pressure[i] = surface ? 0 : (float)(own_modulus(liquid, i) * wanted);
    }
    liquid->stiffness.usual = tl_liquid_compression(liquid, compression);
    return fault;
}
