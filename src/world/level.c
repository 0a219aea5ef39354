/* The level probe: how high the liquid that is joined to the bed stands on one vertical. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "coupling/sounding.h"
#include "geometry/hull.h"
#include "particles/shares.h"
#include "world/probes.h"

enum {
    SAMPLES_A_SPACING = 4,
    SURFACE_SAMPLES = 4 * SAMPLES_A_SPACING, /* below this depth the packing is even */
    NARROWINGS = 160 /* each by a third at least: from `far` to below rounding */
};

static const double far = 1e10; /* m; beyond every solid that has an end */

static tl_vec3 at_height(tl_vec3 point, int dimensions, double height)
{
    tl_vec3_set(&point, dimensions - 1, height);
    return point;
}

typedef struct bed_search {
    int dimensions;
    tl_vec3 position;
    double close;   /* m; a vertical that only grazes a solid does not meet it */
    double ceiling; /* solids count that reach below this height */
    double top;     /* the highest of theirs */
} bed_search;

static double distance_at(const bed_search *search, const tl_surface *surface, tl_vec3 shift,
                          double height)
{
    const tl_vec3 point = at_height(search->position, search->dimensions, height);
    return tl_region_distance(&surface->shape, search->dimensions, tl_vec3_add(point, shift));
}

/* How high a ray along the vertical, from `height` up (1) or down (-1), meets a surface. */
static double cast_from(const bed_search *search, const tl_surface *surface, tl_vec3 shift,
                        double height, double sense)
{
    const tl_vec3 start = at_height(search->position, search->dimensions, height);
    const tl_vec3 direction = tl_vec3_scale(tl_vec3_axis(search->dimensions - 1), sense);
    return height + sense * tl_surface_cast(surface, search->dimensions, tl_vec3_add(start, shift),
                                            direction, HUGE_VAL);
}

/* A sheet is a bed only from above. */
static void raise_to_facets(bed_search *search, const tl_surface *surface, tl_vec3 shift)
{
    const int up = search->dimensions - 1;
    if (tl_surface_is_sheet(surface)) {
        const double start = search->ceiling + 1e3 * search->close;
        search->top = tl_max(search->top, cast_from(search, surface, shift, start, -1));
        return;
    }
    const tl_bounds box = tl_bounds_widen(tl_region_bounds(&surface->shape, up + 1), search->close);
    const double low = tl_vec3_at(box.min, up) - tl_vec3_at(shift, up);
    const double high = tl_vec3_at(box.max, up) - tl_vec3_at(shift, up);
    if (surface->shape.type == TL_SHAPE_HEIGHTFIELD) {
        search->top = tl_max(search->top, cast_from(search, surface, shift, high, -1));
    }
    for (size_t i = 0; i < surface->shape.hull_count; i++) {
        tl_surface piece = *surface;
        piece.shape.hulls += i;
        piece.shape.hull_count = 1;
        if (cast_from(search, &piece, shift, low, 1) < search->ceiling) {
            search->top = tl_max(search->top, cast_from(search, &piece, shift, high, -1));
        }
    }
}

/* A plain shape is convex, so along the vertical its distance has one lowest point and one zero
 * above that, however thin or steep it is. */
static void raise_to_top(void *context, const tl_surface *surface, tl_vec3 shift)
{
    bed_search *search = context;
    if (surface->shape.type > TL_SHAPE_CONTAINER) {
        raise_to_facets(search, surface, shift);
        return;
    }
    double low = -far;
    double high = search->ceiling;
    for (int i = 0; i < NARROWINGS; i++) {
        const double third = (high - low) / 3;
        if (distance_at(search, surface, shift, low + third) <
            distance_at(search, surface, shift, high - third)) {
            high -= third;
        } else {
            low += third;
        }
    }
    high = far;
    if (distance_at(search, surface, shift, low) > -search->close ||
        distance_at(search, surface, shift, high) < 0) {
        return;
    }
    for (int i = 0; i < NARROWINGS; i++) {
        const double middle = (low + high) / 2;
        *(distance_at(search, surface, shift, middle) < 0 ? &low : &high) = middle;
    }
    search->top = tl_max(search->top, high);
}

/* The top of the solid that the point is in, or else of the first one below it, and then of those
 * that stand on that. With neither, the point's own height. */
double tl_level_bed(const tl_probes *probes, tl_vec3 position)
{
    const int dimensions = probes->model->dimensions;
    const double spacing = probes->model->particles.spacing;
    const double close = spacing > 0 ? 1e-6 * spacing : 1e-9;
    const double start = tl_vec3_at(position, dimensions - 1);
    bed_search search = {dimensions, position, close, start, -HUGE_VAL};
    double bed = 0;
    do {
        bed = search.top;
        const tl_bounds vertical = {at_height(position, dimensions, -far),
                                    at_height(position, dimensions, search.ceiling)};
        tl_surfaces_visit(probes->surfaces, tl_bounds_widen(vertical, 1e3 * close), raise_to_top,
                          &search);
        search.ceiling = search.top + 1e3 * close;
    } while (search.top > bed + close);
    if (bed == -HUGE_VAL || fabs(bed - start) < close) {
        return start;
    }
    return fabs(bed) < close ? 0 : bed;
}

typedef struct neighbor {
    double across; /* spacings², from the vertical */
    double height; /* spacings above the bed */
} neighbor;

/* Whether a thin wall stands between a particle and the vertical, short of one that it runs in. */
static bool is_parted(const tl_probes *probes, const tl_probe *probe, const tl_particles *particles,
                      size_t i)
{
    const int dimensions = particles->dimensions;
    const tl_vec3 from = tl_surfaces_image_near(
        probes->surfaces, tl_particle_position(particles, i), probe->position);
    const double height =
        tl_max(tl_vec3_at(from, dimensions - 1), probe->bed + particles->spacing / 4);
    const tl_vec3 to = at_height(probe->position, dimensions, height);
    return tl_surfaces_screen(probes->surfaces, from, to) < 0.999;
}

/* A liquid stands on the granular solids that it meets. */
static bool counts(const tl_model *model, const tl_probe *probe, size_t fluid)
{
    return tl_probe_sees(probe, fluid) ||
           (model->fluids[fluid].granular != NULL &&
            model->fluids[probe->def->fluid].granular == NULL &&
            tl_fluids_meet(model->fluids, fluid, (size_t)probe->def->fluid));
}

/* Takes them over, and returns them in an order that their sums cannot tell from any equal one. */
static neighbor *order_column(neighbor *column, size_t count)
{
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    neighbor *ordered = tl_resize(NULL, count, sizeof *ordered);
    for (uint32_t n = 0; n < count; n++) {
        keys[n] = tl_sort_key(column[n].across);
        order[n] = n;
    }
    tl_sort_keyed(keys, order, count);
    for (size_t n = 0; n < count; n++) {
        keys[n] = tl_sort_key(column[order[n]].height);
    }
    tl_sort_keyed(keys, order, count);
    for (size_t n = 0; n < count; n++) {
        ordered[n] = column[order[n]];
    }
    free(order);
    free(keys);
    free(column);
    return ordered;
}

/* The particles within two spacings of the vertical. */
static neighbor *find_column(const tl_probes *probes, const tl_probe *probe,
                             const tl_particles *particles, size_t *count)
{
    const int up = particles->dimensions - 1;
    neighbor *column = NULL;
    size_t capacity = 0;
    *count = 0;
    for (size_t i = 0; i < particles->count; i++) {
        double across = 0;
        for (int axis = 0; axis < up && across < 4; axis++) {
            const double period = tl_vec3_at(probes->surfaces->period, axis);
            double offset = (double)particles->position[axis][i] * particles->tick -
                            tl_vec3_at(probe->position, axis);
            offset = tl_image_near(offset, 0, period);
            across += offset * offset * (1 / (particles->spacing * particles->spacing));
        }
        if (across < 4 && counts(probes->model, probe, particles->fluid[i]) &&
            !is_parted(probes, probe, particles, i)) {
            const double height = (double)particles->position[up][i] * particles->tick - probe->bed;
            column = tl_reserve(column, &capacity, *count + 1, sizeof *column);
            column[(*count)++] = (neighbor){across, height / particles->spacing};
        }
    }
    column = tl_ranks_pool(particles->ranks, column, count, sizeof *column);
    return order_column(column, *count);
}

/* Sample s is the liquid's share of space at (s + 2) / SAMPLES_A_SPACING spacings above the bed. */
static double *sample_column(const neighbor *column, size_t count, size_t samples, int dimensions)
{
    double *shares = tl_allocate(samples, sizeof *shares);
    for (const neighbor *particle = column; count > 0 && particle < column + count; particle++) {
        const double middle = particle->height * SAMPLES_A_SPACING - 2;
        const double first = tl_clamp(ceil(middle - 2 * SAMPLES_A_SPACING), 0, (double)samples);
        const double end = tl_clamp(ceil(middle + 2 * SAMPLES_A_SPACING), 0, (double)samples);
        for (size_t s = (size_t)first; s < (size_t)end; s++) {
            const double along = ((double)s - middle) / SAMPLES_A_SPACING;
            shares[s] += tl_probe_kernel(sqrt(particle->across + along * along), dimensions);
        }
    }
    return shares;
}

/* The liquid ends where it fills under half of the space that walls leave. The surface is put where
 * it would be if the liquid round that point had its rest density (Gibbs's dividing surface), since
 * the top layers of particles lie closer together than the others. */
double tl_level_read(const tl_probes *probes, const tl_probe *probe, const tl_particles *particles)
{
    if (tl_particles_total(particles) == 0) {
        return probe->bed;
    }
    size_t count = 0;
    neighbor *column = find_column(probes, probe, particles, &count);
    const size_t samples = (2 * count + 4) * SAMPLES_A_SPACING;
    double *shares = sample_column(column, count, samples, particles->dimensions);
    const double step = particles->spacing / SAMPLES_A_SPACING;
    /* This near the bed, on a slope or in a wedge, a gap between particles is no air. */
    const double cramped = 1.1 * particles->spacing;
    double ceiling = HUGE_VAL;
    size_t full = 0; /* samples from the bed up that are at least half liquid */
    size_t end = 0;  /* and those in which it thins out above them */
    for (bool joined = true; end < samples; end++) {
        const double height = probe->bed + (double)(end + 2) * step;
        const tl_vec3 point = at_height(probe->position, particles->dimensions, height);
        const double clearance = tl_surfaces_clearance(probes->surfaces, point, cramped).distance;
        if (end > 0 && clearance < -step / 1000) {
            ceiling = height + clearance;
            break;
        }
        const tl_vec3 below = at_height(point, particles->dimensions, height - step);
        const double sheet = tl_surfaces_screen(probes->surfaces, below, point);
        if (end > 0 && sheet > 0 && sheet <= 1) {
            ceiling = height - (1 - sheet) * step;
            break;
        }
        shares[end] /= tl_probes_free_share(probes, point);
        const bool wet = shares[end] >= 0.5;
        joined = joined && (wet || (clearance < cramped && end < SURFACE_SAMPLES));
        if (wet && joined) {
            for (; full < end; full++) {
                shares[full] = 1;
            }
            full++;
        } else if (!joined && (full == 0 || shares[end] >= shares[end - 1])) {
            break;
        }
    }
    const size_t first = full > SURFACE_SAMPLES ? full - SURFACE_SAMPLES : 0;
    double steps = full > 0 ? (double)first + 1.5 : 0;
    for (size_t s = first; full > 0 && s < end; s++) {
        steps += shares[s];
    }
    free(shares);
    free(column);
    return full == end && full > 0 ? ceiling : tl_min(probe->bed + steps * step, ceiling);
}
