/* The last layer of particles cannot flow out of a gap that closes, and a body may be put where
 * liquid is. Such particles are moved to the nearest free place, and swell there to their volume.
 */
#include "base/random.h"
#include "coupling/sounding.h"
#include "liquid/passes.h"

enum {
    MOST_WAYS = 26,
    MOST_STRIDES = 2048
};

/* Spacings. A stride is too short to pass a sheet unseen. */
static const double stride = 0.2;
static const double free_clearance = 0.45;
static const double leeway = 0.05;

/* The liquid gives way to them at this share of the flow's own speed. */
static const double swelling_share = 0.15;

void tl_liquid_note_crush(const tl_liquid *liquid, struct tl_liquid_worker *worker, size_t block)
{
    const tl_bounds box = tl_neighbors_bounds(&liquid->neighbors, block);
    worker->crush = worker->crushed ? tl_bounds_join(worker->crush, box) : box;
    worker->crushed = true;
}

bool tl_liquid_is_crushed(const tl_liquid *liquid)
{
    bool crushed = false;
    for (int i = 0; i < tl_pool_size(liquid->pool); i++) {
        crushed |= liquid->workers[i].crushed;
    }
    return crushed;
}

typedef struct escape {
    const tl_surfaces *surfaces;
    double spacing;
    tl_vec3 start, point;
    bool barred, cramped;
    bool buried; /* whether it starts inside a deformable */
} escape;

/* A way may lead out of a solid or along it, but not further in. */
static void try_surface(void *context, const tl_surface *surface, tl_vec3 shift)
{
    escape *it = context;
    const int dimensions = it->surfaces->dimensions;
    const double reach = free_clearance * it->spacing;
    const double here =
        tl_surface_distance(surface, dimensions, tl_vec3_add(it->point, shift), reach);
    it->cramped |= here < reach;
    if (here < TL_CRUSHED_CLEARANCE * it->spacing) {
        const double before =
            tl_surface_distance(surface, dimensions, tl_vec3_add(it->start, shift), reach);
        it->barred |= here < before - leeway * it->spacing;
    }
}

static void try_sheets(escape *it)
{
    const tl_sheets *sheets = it->surfaces->sheets;
    const tl_filter *viewer = it->surfaces->viewer;
    const bool parted = !it->buried && tl_sheets_screen(sheets, viewer, it->start, it->point) <= 1;
    it->barred |= parted;
    it->cramped = it->cramped || parted ||
                  tl_sheets_near(sheets, viewer, it->point, free_clearance * it->spacing) ||
                  (it->buried && tl_sheets_bury(sheets, viewer, it->point));
}

/* The direction in which the nearest wall recedes, and those across and between. */
static int find_ways(const escape *it, const tl_clearance *wall, tl_vec3 ways[MOST_WAYS])
{
    const int dimensions = it->surfaces->dimensions;
    const tl_vec3 point = tl_vec3_add(it->start, wall->shift);
    tl_vec3 slope = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        const tl_vec3 aside = tl_vec3_scale(tl_vec3_axis(axis), 0.01 * it->spacing);
        tl_vec3_set(
            &slope, axis,
            tl_surface_distance(wall->surface, dimensions, tl_vec3_add(point, aside), it->spacing) -
                tl_surface_distance(wall->surface, dimensions, tl_vec3_sub(point, aside),
                                    it->spacing));
    }
    const tl_vec3 out =
        tl_vec3_length(slope) > 0 ? tl_vec3_normalize(slope) : tl_vec3_axis(dimensions - 1);
    const tl_vec3 across =
        dimensions == 2 ? (tl_vec3){-out.y, out.x, 0} : tl_vec3_perpendicular(out);
    const tl_vec3 third = tl_vec3_cross(out, across);
    const int depth = dimensions - 2;
    int count = 0;
    for (int i = 1; i >= -!tl_surface_is_sheet(wall->surface); i--) {
        for (int j = -1; j <= 1; j++) {
            for (int k = -depth; k <= depth; k++) {
                const tl_vec3 way = tl_vec3_add_scaled(
                    tl_vec3_add_scaled(tl_vec3_scale(out, i), across, j), third, k);
                if (i != 0 || j != 0 || k != 0) {
                    ways[count++] = tl_vec3_normalize(way);
                }
            }
        }
    }
    return count;
}

/* Follows all ways at one pace. False if each is barred. */
static bool find_free(escape *it, const tl_clearance *wall)
{
    tl_vec3 ways[MOST_WAYS];
    int count = find_ways(it, wall, ways);
    for (int strides = 1; count > 0 && strides <= MOST_STRIDES; strides++) {
        int open = 0;
        for (int n = 0; n < count; n++) {
            it->point = tl_vec3_add_scaled(it->start, ways[n], strides * stride * it->spacing);
            it->barred = it->cramped = false;
            tl_surfaces_visit(
                it->surfaces,
                tl_bounds_widen((tl_bounds){it->point, it->point}, free_clearance * it->spacing),
                try_surface, it);
            try_sheets(it);
            if (!it->cramped) {
                return true;
            }
            ways[open] = ways[n];
            open += !it->barred;
        }
        count = open;
    }
    return false;
}

/* Returns how far it went. Particles that took one way must not end in one place. */
static double rescue(tl_liquid *liquid, size_t i)
{
    tl_particles *particles = liquid->particles;
    const tl_surfaces met =
        tl_surfaces_met_by(liquid->surfaces, &liquid->model->fluids[particles->fluid[i]]);
    escape it = {.surfaces = &met,
                 .spacing = particles->spacing,
                 .start = tl_particle_position(particles, i)};
    const double least = TL_CRUSHED_CLEARANCE * it.spacing;
    /* A sheet crushes a particle against a wall that keeps its distance. */
    it.buried = tl_sheets_bury(met.sheets, met.viewer, it.start);
    const bool pressed = it.buried || tl_sheets_near(met.sheets, met.viewer, it.start, least);
    const tl_clearance wall =
        tl_surfaces_clearance(&met, it.start, pressed ? it.spacing / 2 : least);
    if (wall.surface == NULL || !find_free(&it, &wall)) {
        return 0;
    }
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const double scatter = (tl_random_unit((uint64_t)particles->id[i], (uint64_t)axis) - 0.5) *
                               stride * it.spacing;
        particles->position[axis][i] =
            tl_particles_ticks(particles, tl_vec3_at(it.point, axis) + scatter);
    }
    return tl_vec3_length(tl_vec3_sub(it.point, it.start));
}

void tl_liquid_rescue(tl_liquid *liquid, tl_bounds bounds)
{
    const double spacing = liquid->particles->spacing;
    const double radius = liquid->neighbors.radius;
    tl_bounds crowded = tl_bounds_widen(bounds, spacing);
    bounds = crowded;
    for (int i = 0; i < tl_pool_size(liquid->pool); i++) {
        if (liquid->workers[i].crushed) {
            bounds = tl_bounds_join(bounds, tl_bounds_widen(liquid->workers[i].crush, radius));
        }
        liquid->workers[i].crushed = false;
    }
    double furthest = spacing;
    for (size_t i = 0; i < liquid->particles->count; i++) {
        const double way = tl_liquid_is_within(liquid, i, bounds) ? rescue(liquid, i) : 0;
        if (way > 0) {
            const tl_vec3 point = tl_particle_position(liquid->particles, i);
            crowded = tl_bounds_join(crowded, (tl_bounds){point, point});
            furthest = tl_max(furthest, way);
            liquid->strain[i] = 0;
        }
    }
    if (crowded.min.x > crowded.max.x) {
        return;
    }
    tl_grid_drift(&liquid->neighbors.grid, liquid->pool, 0);
    tl_liquid_ease(liquid, crowded);
    const double flow_speed =
        sqrt(liquid->round.modulus / liquid->rules.lightest * liquid->rules.target);
    const float swelling = (float)(furthest / (swelling_share * flow_speed));
    for (size_t i = 0; i < liquid->particles->count; i++) {
        if (liquid->offset[i] > 0 && liquid->swelling[i] < swelling &&
            tl_liquid_is_within(liquid, i, tl_bounds_widen(crowded, radius))) {
            liquid->swelling[i] = swelling;
        }
    }
}
