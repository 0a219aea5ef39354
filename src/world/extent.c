/* The extent probe: how far the main mass reaches. Particles within the probe's radius form a
 * body of liquid, and bodies too small to matter are stray drops. The search starts with the
 * furthest eighth of the particles, which usually settles it. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "particles/regions.h"
#include "particles/shares.h"
#include "world/probes.h"

static const double least_share = 0.02; /* of the fluid, in a body that counts */

enum {
    SLICES = 256 /* between the nearest particle and the furthest, to choose that eighth by */
};

static double reach_of(const tl_probe *probe, const tl_particles *particles, size_t row)
{
    return tl_vec3_dot(tl_particle_position(particles, row), probe->def->direction);
}

/* Copies the places of the particles that reach beyond `limit`. */
static void cut_slab(const tl_probe *probe, const tl_particles *particles, double limit,
                     tl_particles *slab)
{
    uint32_t *rows = tl_resize(NULL, particles->count, sizeof *rows);
    size_t count = 0;
    for (uint32_t row = 0; row < particles->count; row++) {
        rows[count] = row;
        count +=
            reach_of(probe, particles, row) >= limit && tl_probe_sees(probe, particles->fluid[row]);
    }
    tl_particles_init(slab, particles->dimensions, particles->spacing, count);
    slab->ranks = particles->ranks;
    slab->count = count;
    for (int axis = 0; axis < particles->dimensions && axis < 3; axis++) {
        tl_copy_rows(slab->position[axis], particles->position[axis], sizeof(int64_t), rows, count);
    }
    free(rows);
}

/* The bodies of a slab. */
typedef struct masses {
    int64_t *sizes;
    double *fronts, *backs; /* the greatest reach of each, and minus the least */
    size_t count;
} masses;

static masses find_masses(const tl_probe *probe, const tl_particles *particles, double limit)
{
    tl_particles slab;
    cut_slab(probe, particles, limit, &slab);
    tl_regions regions = tl_regions_find(&slab, NULL, &(tl_wrap){0}, probe->radius);
    masses found = {tl_allocate(regions.count, sizeof(int64_t)),
                    tl_allocate(2 * regions.count, sizeof(double)), .count = regions.count};
    found.backs = found.fronts + found.count;
    for (size_t i = 0; i < found.count; i++) {
        found.sizes[i] = (int64_t)(regions.starts[i + 1] - regions.starts[i]);
        found.fronts[i] = found.backs[i] = -HUGE_VAL;
        for (size_t n = regions.starts[i]; n < regions.starts[i + 1]; n++) {
            const double reach = reach_of(probe, &slab, regions.rows[n]);
            found.fronts[i] = tl_max(found.fronts[i], reach);
            found.backs[i] = tl_max(found.backs[i], -reach);
        }
    }
    tl_ranks_add(slab.ranks, found.sizes, found.count);
    tl_ranks_greatest(slab.ranks, found.fronts, 2 * found.count);
    tl_regions_free(&regions);
    tl_particles_free(&slab);
    return found;
}

/* The reach of the furthest body of `enough` particles, or failing that of the largest. NaN if the
 * answer may depend on particles below `limit`. */
static double search_slab(const tl_probe *probe, const tl_particles *particles, int64_t enough,
                          double limit)
{
    const masses found = find_masses(probe, particles, limit);
    int64_t largest = 0;
    double reach = NAN;
    for (size_t i = 0; i < found.count; i++) {
        const int64_t size = found.sizes[i] < enough ? found.sizes[i] : enough;
        if (size > largest || (size == largest && found.fronts[i] > reach)) {
            largest = size;
            reach = found.fronts[i];
        }
    }
    bool sure = largest == enough || limit == -HUGE_VAL;
    for (size_t i = 0; i < found.count; i++) {
        sure &= found.fronts[i] <= reach || -found.backs[i] >= limit + probe->radius;
    }
    free(found.sizes);
    free(found.fronts);
    return sure ? reach : NAN;
}

/* A reach that an eighth of the particles pass, or more. */
static double slab_limit(const tl_probe *probe, const tl_particles *particles, int64_t *seen)
{
    double ends[2] = {-HUGE_VAL, -HUGE_VAL}; /* the greatest reach, and minus the least */
    for (size_t row = 0; row < particles->count; row++) {
        if (tl_probe_sees(probe, particles->fluid[row])) {
            const double reach = reach_of(probe, particles, row);
            ends[0] = tl_max(ends[0], reach);
            ends[1] = tl_max(ends[1], -reach);
        }
    }
    tl_ranks_greatest(particles->ranks, ends, 2);
    const double width = tl_max(ends[0] + ends[1], particles->spacing) / (SLICES - 1);
    int64_t counts[SLICES] = {0};
    for (size_t row = 0; row < particles->count; row++) {
        if (tl_probe_sees(probe, particles->fluid[row])) {
            counts[(size_t)((ends[0] - reach_of(probe, particles, row)) * (1 / width))]++;
        }
    }
    tl_ranks_add(particles->ranks, counts, SLICES);
    *seen = 0;
    for (size_t slice = 0; slice < SLICES; slice++) {
        *seen += counts[slice];
    }
    int slices = 0;
    for (int64_t passed = 0; 8 * passed < *seen;) {
        passed += counts[slices++];
    }
    return ends[0] - slices * width;
}

double tl_extent_read(const tl_probe *probe, const tl_particles *particles)
{
    int64_t seen = 0;
    const double limit = slab_limit(probe, particles, &seen);
    if (seen == 0) {
        return NAN;
    }
    const int64_t enough = (int64_t)(least_share * (double)seen) + 1;
    double reach = search_slab(probe, particles, enough, limit);
    if (isnan(reach)) {
        reach = search_slab(probe, particles, enough, -HUGE_VAL);
    }
    return reach + particles->spacing / 2;
}
