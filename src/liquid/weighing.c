/* The hydrostatic pressure of a liquid that was just placed, column by column. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/sum.h"
#include "coupling/sounding.h"
#include "liquid/banks.h"
#include "particles/crowd.h"
#include "particles/fill.h"
#include "particles/shares.h"

/* Particles further apart than this along gravity are in different columns, in spacings. */
static const double longest_gap = 2.5;

/* Spacings: a grain within the second of the point that lies the first beyond a column ends it,
 * as a wall would. Their lattices may be shifted by any part of a spacing. */
static const double grain_distance = 1.4;
static const double grain_reach = 0.95;

typedef struct weighing {
    tl_liquid *liquid;
    double *fill_tops; /* a column */
    tl_vec3 up, across[2];
    double gravity;
    tl_sum overburden;
    tl_vec3 corner; /* the first particle, from which columns are counted */
} weighing;

static double height(const weighing *weigher, size_t i)
{
    return tl_vec3_dot(tl_particle_position(weigher->liquid->particles, i), weigher->up);
}

/* Whether a wall lies just above (+1) or below (-1) a particle. */
static bool walled(const weighing *weigher, size_t i, double side)
{
    const tl_particles *particles = weigher->liquid->particles;
    const tl_surfaces walls = tl_liquid_walls_of(weigher->liquid, i);
    for (int quarter = 2; quarter <= 5; quarter++) {
        const tl_vec3 point = tl_vec3_add_scaled(tl_particle_position(particles, i), weigher->up,
                                                 side * quarter / 4 * particles->spacing);
        const double reach = 0.9999 * TL_LEAST_CLEARANCE * particles->spacing;
        if (tl_surfaces_near(&walls, point, reach)) {
            return true;
        }
    }
    return false;
}

/* kg/m³: the density that would weigh as much under the strongest of the fluids' gravities. */
static double heaviness(const tl_liquid *liquid, size_t i)
{
    const double scale = liquid->model->fluids[liquid->particles->fluid[i]].traits.gravity_scale;
    return scale > 0 ? liquid->rest_density[i] * (scale / liquid->rules.gravity_scale) : 0;
}

/* A column, from the top down. One that nothing holds up is falling, and has no pressure. `banked`
 * is whether grains lie over it, and under it. */
static void weigh_column(weighing *weigher, const uint32_t *column, size_t count,
                         const bool banked[2])
{
    tl_liquid *liquid = weigher->liquid;
    const size_t top = column[0];
    const double gravity =
        banked[1] || walled(weigher, column[count - 1], -1) ? weigher->gravity : 0;
    double level =
        banked[0] || walled(weigher, top, 1) ? weigher->fill_tops[top] : height(weigher, top);
    double mass = heaviness(liquid, top) * liquid->particles->spacing / 2;
    for (size_t n = 0; n < count; n++) {
        const size_t i = column[n];
        const double density =
            ((float)heaviness(liquid, i) + (float)heaviness(liquid, column[n - (n > 0)])) / 2;
        mass += density * (level - height(weigher, i));
        level = height(weigher, i);
        liquid->pressure[i] = (float)(mass * gravity);
        tl_sum_add(&weigher->overburden, mass);
    }
}

/* Whether a particle bears the one above it in their column. */
static bool bears(const weighing *weigher, size_t lower, size_t upper)
{
    const tl_particles *particles = weigher->liquid->particles;
    const tl_surfaces walls = tl_liquid_walls_of(weigher->liquid, upper);
    return height(weigher, upper) - height(weigher, lower) < longest_gap * particles->spacing &&
           !tl_surfaces_part(&walls, tl_particle_position(particles, upper),
                             tl_particle_position(particles, lower));
}

/* Fluids that pass through each other stand in columns of their own: gives each fluid the least
 * number of all that it meets, directly or through others. */
static void find_companies(const tl_model *model, uint8_t companies[TL_MOST_FLUIDS])
{
    for (size_t a = 0; a < model->fluid_count; a++) {
        companies[a] = (uint8_t)a;
        for (size_t b = 0; b < a; b++) {
            const uint8_t kept = companies[a] < companies[b] ? companies[a] : companies[b];
            const uint8_t lost = companies[a] ^ companies[b] ^ kept;
            const bool meet = model->fluids[a].granular == NULL &&
                              model->fluids[b].granular == NULL &&
                              tl_fluids_meet(model->fluids, a, b);
            for (size_t c = 0; c <= a && kept != lost && meet; c++) {
                companies[c] = companies[c] == lost ? kept : companies[c];
            }
        }
    }
}

static tl_vec3 first_position(const tl_particles *particles)
{
    size_t first = 0;
    for (size_t i = 1; i < particles->count; i++) {
        first = particles->id[i] < particles->id[first] ? i : first;
    }
    const double id = particles->count > 0 ? (double)particles->id[first] : HUGE_VAL;
    const bool here = tl_ranks_min(particles->ranks, id) == id && particles->count > 0;
    const tl_vec3 point = here ? tl_particle_position(particles, first) : (tl_vec3){0, 0, 0};
    return tl_ranks_join(particles->ranks, tl_bounds_of(&point, here)).min;
}

/* Its place on each of the two axes across gravity, in 32 bits. */
static uint64_t column_of(const weighing *weigher, size_t i)
{
    const tl_particles *particles = weigher->liquid->particles;
    const tl_vec3 at = tl_vec3_sub(tl_particle_position(particles, i), weigher->corner);
    uint64_t column = 0;
    for (int side = 0; side < 2; side++) {
        /* Not a half: other lattices often lie exactly that far from this one. */
        const double place =
            floor(tl_vec3_dot(at, weigher->across[side]) / particles->spacing + 0.47);
        column = column << 32 | (uint32_t)(int64_t)place;
    }
    return column;
}

/* Brings each column to one rank, in bundles of eight by eight. */
static void deal_columns(const weighing *weigher)
{
    tl_particles *particles = weigher->liquid->particles;
    uint32_t *homes = tl_resize(NULL, particles->count, sizeof *homes);
    for (size_t i = 0; i < particles->count; i++) {
        const uint64_t bundle = column_of(weigher, i) | UINT64_C(0x700000007);
        homes[i] = (uint32_t)(tl_mix(bundle) % (uint64_t)particles->ranks->count);
    }
    tl_particles_send(particles, 0, homes);
    free(homes);
}

/* Returns the rows in columns, each from the top down, and writes the column of each. */
static uint32_t *find_columns(const weighing *weigher, uint64_t *columns)
{
    const tl_particles *particles = weigher->liquid->particles;
    uint32_t *order = tl_particles_rows_by_id(particles, 0, particles->count);
    double top = -HUGE_VAL;
    for (size_t i = 0; i < particles->count; i++) {
        top = tl_max(top, height(weigher, i));
    }
    top = tl_ranks_max(particles->ranks, top);
    for (size_t n = 0; n < particles->count; n++) {
        columns[n] = (uint64_t)((top - height(weigher, order[n])) / particles->spacing * 16);
    }
    tl_sort_keyed(columns, order, particles->count);
    uint8_t companies[TL_MOST_FLUIDS];
    find_companies(weigher->liquid->model, companies);
    for (size_t n = 0; n < particles->count; n++) {
        columns[n] = column_of(weigher, order[n]) ^ (uint64_t)companies[particles->fluid[order[n]]]
                                                        << 56;
    }
    tl_sort_keyed(columns, order, particles->count);
    return order;
}

/* Where in that order each stretch begins that bears itself, and then the end of the last. */
static uint32_t *find_starts(const weighing *weigher, const uint64_t *columns,
                             const uint32_t *order, size_t *count)
{
    const size_t rows = weigher->liquid->particles->count;
    uint32_t *starts = tl_resize(NULL, rows + 1, sizeof *starts);
    *count = 0;
    for (uint32_t n = 0; n < rows; n++) {
        if (n == 0 || columns[n] != columns[n - 1] || !bears(weigher, order[n], order[n - 1])) {
            starts[(*count)++] = n;
        }
    }
    starts[*count] = (uint32_t)rows;
    return starts;
}

/* A point just beyond a column. */
typedef struct outlook {
    tl_vec3 point;
    size_t fluid;
} outlook;

/* For one fluid's outlooks: whether this rank has a grain there. */
static void look_for_grains(const tl_liquid *liquid, size_t fluid, const outlook *outlooks,
                            size_t count, bool *banked)
{
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (size_t n = 0; n < count; n++) {
        bounds =
            tl_bounds_join(bounds, tl_bounds_of(&outlooks[n].point, outlooks[n].fluid == fluid));
    }
    tl_crowd grains =
        tl_crowd_gather_met(liquid->banks->grains, liquid->model->fluids, fluid, bounds,
                            liquid->surfaces->period, grain_reach * liquid->rules.spacing);
    for (size_t n = 0; n < count; n++) {
        banked[n] |= outlooks[n].fluid == fluid && tl_crowd_takes(&grains, outlooks[n].point);
    }
    tl_crowd_free(&grains);
}

/* For the top and the bottom of each stretch: whether grains lie beyond it. */
static bool *find_banked(const weighing *weigher, const uint32_t *order, const uint32_t *starts,
                         size_t count)
{
    const tl_liquid *liquid = weigher->liquid;
    const tl_particles *particles = liquid->particles;
    size_t total = 2 * count;
    if (!tl_liquid_has_banks(liquid)) {
        return tl_allocate(total, sizeof(bool));
    }
    outlook *outlooks = tl_resize(NULL, total, sizeof *outlooks);
    for (size_t n = 0; n < total; n++) {
        const size_t i = order[starts[(n + 1) / 2] - n % 2];
        const double way = (n % 2 == 0 ? 1 : -1) * grain_distance * particles->spacing;
        outlooks[n] =
            (outlook){tl_vec3_add_scaled(tl_particle_position(particles, i), weigher->up, way),
                      particles->fluid[i]};
    }
    const size_t first = tl_ranks_before(particles->ranks, total);
    outlooks = tl_ranks_pool(particles->ranks, outlooks, &total, sizeof *outlooks);
    bool *banked = tl_allocate(total, sizeof *banked);
    for (size_t fluid = 0; fluid < liquid->model->fluid_count; fluid++) {
        look_for_grains(liquid, fluid, outlooks, total, banked);
    }
    tl_ranks_any_of(particles->ranks, banked, total);
    free(outlooks);
    return memmove(banked, banked + first, 2 * count * sizeof *banked);
}

static void weigh_columns(weighing *weigher)
{
    uint64_t *columns = tl_resize(NULL, weigher->liquid->particles->count, sizeof *columns);
    uint32_t *order = find_columns(weigher, columns);
    size_t count = 0;
    uint32_t *starts = find_starts(weigher, columns, order, &count);
    bool *banked = find_banked(weigher, order, starts, count);
    for (size_t n = 0; n < count; n++) {
        weigh_column(weigher, order + starts[n], starts[n + 1] - starts[n], banked + 2 * n);
    }
    free(banked);
    free(starts);
    free(order);
    free(columns);
}

double tl_liquid_weigh(tl_liquid *liquid, const double *fill_tops, tl_vec3 gravity)
{
    tl_particles *particles = liquid->particles;
    const tl_vec3 up = tl_liquid_up(gravity, particles->dimensions);
    weighing weigher = {
        .liquid = liquid,
        .up = up,
        .across = {tl_vec3_perpendicular(up), tl_vec3_cross(tl_vec3_perpendicular(up), up)},
        .gravity = tl_vec3_length(gravity) * liquid->rules.gravity_scale,
        .corner = first_position(particles)};
    const size_t lasting = particles->column_count;
    tl_particles_add_column(particles,
                            (tl_column){.type = TL_FLOAT64, .pointer = (void *)&weigher.fill_tops});
    for (size_t i = 0; i < particles->count; i++) {
        weigher.fill_tops[i] = fill_tops[i];
    }
    if (particles->ranks != NULL) {
        deal_columns(&weigher);
    }
    weigh_columns(&weigher);
    tl_particles_drop_columns(particles, lasting);
    tl_ranks_add_sums(particles->ranks, &weigher.overburden, 1);
    return tl_sum_value(&weigher.overburden) / tl_max((double)tl_particles_total(particles), 1);
}
