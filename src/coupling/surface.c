#include "coupling/surface.h"

#include <math.h>

#include "coupling/sounding.h"

tl_vec3 tl_surfaces_image_near(const tl_surfaces *surfaces, tl_vec3 point, tl_vec3 center)
{
    const tl_vec3 period = surfaces->period;
    return (tl_vec3){tl_image_near(point.x, center.x, period.x),
                     tl_image_near(point.y, center.y, period.y),
                     tl_image_near(point.z, center.z, period.z)};
}

/* Forgives the rounding of directions, and of lengths in periods. */
static const double rounding = 1e-9;

static tl_wrapping plane_wrapping(const tl_shape *plane, int axis, double low, double high)
{
    const double along = tl_vec3_at(tl_quat_rotate(plane->pose.rotation, plane->normal), axis);
    const double at = tl_vec3_at(plane->pose.position, axis);
    if (fabs(along) < rounding) {
        return TL_WRAP_THROUGH;
    }
    const bool beyond = fabs(along) > 1 - rounding && (along > 0 ? at <= low : at >= high);
    return beyond ? TL_WRAP_NONE : TL_WRAP_BROKEN;
}

static bool runs_along(const tl_shape *shape, int dimensions, int axis)
{
    if (shape->type > TL_SHAPE_CONTAINER) {
        return false;
    }
    for (int own = shape->type == TL_SHAPE_BOX ? 0 : dimensions - 1; own < dimensions; own++) {
        const tl_vec3 direction = tl_quat_rotate(shape->pose.rotation, tl_vec3_axis(own));
        if (fabs(tl_vec3_at(direction, axis)) > 1 - rounding) {
            return shape->type != TL_SHAPE_SPHERE;
        }
    }
    return false;
}

tl_wrapping tl_surface_wrapping(const tl_surfaces *surfaces, const tl_surface *surface, int axis)
{
    const double period = tl_vec3_at(surfaces->period, axis);
    if (period == 0) {
        return TL_WRAP_NONE;
    }
    const double low = tl_vec3_at(surfaces->period_start, axis) + rounding * period;
    const double high = low + (1 - 2 * rounding) * period;
    if (surface->shape.type == TL_SHAPE_PLANE) {
        return plane_wrapping(&surface->shape, axis, low, high);
    }
    const tl_bounds box = tl_region_bounds(&surface->shape, surfaces->dimensions);
    const double first = tl_vec3_at(box.min, axis);
    const double last = tl_vec3_at(box.max, axis);
    if (last <= low || first >= high) {
        return TL_WRAP_NONE;
    }
    if (last - first <= 2 * period) {
        return TL_WRAP_REPEATS;
    }
    const bool even =
        first <= low && last >= high && runs_along(&surface->shape, surfaces->dimensions, axis);
    return even ? TL_WRAP_THROUGH : TL_WRAP_BROKEN;
}

typedef struct image_search {
    const tl_surfaces *surfaces;
    const struct tl_surface_tree *tree;
    tl_vec3 shift;
    tl_surface_visitor *visit;
    void *context;
} image_search;

static bool is_overlooked(const tl_surfaces *surfaces, const tl_surface *surface)
{
    const tl_owner *owner = &surfaces->owners[surface->slot];
    return owner->yields && owner->span < surfaces->least_span &&
           owner->heft < surfaces->least_heft;
}

static void visit_image(void *context, size_t index)
{
    const image_search *search = context;
    const tl_surface *surface = &search->surfaces->items[search->tree->items[index]];
    const tl_filter *viewer = search->surfaces->viewer;
    if (viewer != NULL && !tl_filters_collide(viewer, &surface->filter)) {
        return;
    }
    if (search->surfaces->least_span > 0 && is_overlooked(search->surfaces, surface)) {
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (tl_vec3_at(search->shift, axis) != 0 &&
            tl_surface_wrapping(search->surfaces, surface, axis) != TL_WRAP_REPEATS) {
            return;
        }
    }
    search->visit(search->context, surface, search->shift);
}

enum {
    MOST_SORTED = 256 /* for more, it is as quick to try every surface */
};

typedef struct moving_search {
    const tl_bounds *boxes; /* with no room round them */
    tl_bounds region;
    uint32_t *leaves; /* rising */
    size_t count;
} moving_search;

static void note_moving(void *context, size_t leaf)
{
    moving_search *found = context;
    if (!tl_bounds_overlap(found->boxes[leaf], found->region) || ++found->count > MOST_SORTED) {
        return;
    }
    size_t place = found->count - 1;
    for (; place > 0 && found->leaves[place - 1] > leaf; place--) {
        found->leaves[place] = found->leaves[place - 1];
    }
    found->leaves[place] = (uint32_t)leaf;
}

/* Their tree's order and room depend on when it was last made, which is not in the state. So it
 * only saves time: the surfaces' own boxes and numbers say which are visited, and when. */
static void visit_moving(image_search *search, tl_bounds region)
{
    const struct tl_surface_tree *tree = search->tree = &search->surfaces->trees[1];
    if (tree->count == 0) {
        return;
    }
    uint32_t leaves[MOST_SORTED];
    moving_search found = {tree->boxes + tree->count, region, leaves, 0};
    tl_tree_visit(&tree->tree, region, note_moving, &found);
    for (size_t n = 0; found.count <= MOST_SORTED && n < found.count; n++) {
        visit_image(search, leaves[n]);
    }
    for (size_t leaf = 0; found.count > MOST_SORTED && leaf < tree->count; leaf++) {
        if (tl_bounds_overlap(found.boxes[leaf], region)) {
            visit_image(search, leaf);
        }
    }
}

void tl_surfaces_visit(const tl_surfaces *surfaces, tl_bounds region, tl_surface_visitor *visit,
                       void *context)
{
    const tl_vec3 period = surfaces->period;
    const int wraps[3] = {period.x > 0, period.y > 0, period.z > 0};
    image_search search = {surfaces, NULL, {0, 0, 0}, visit, context};
    for (int k = -wraps[2]; k <= wraps[2]; k++) {
        for (int j = -wraps[1]; j <= wraps[1]; j++) {
            for (int i = -wraps[0]; i <= wraps[0]; i++) {
                search.shift = (tl_vec3){i * period.x, j * period.y, k * period.z};
                const tl_bounds shifted = {tl_vec3_add(region.min, search.shift),
                                           tl_vec3_add(region.max, search.shift)};
                search.tree = &surfaces->trees[0];
                tl_tree_visit(&search.tree->tree, shifted, visit_image, &search);
                visit_moving(&search, shifted);
            }
        }
    }
}

typedef struct clearance_search {
    int dimensions;
    tl_vec3 point;
    tl_clearance nearest;
} clearance_search;

static void keep_nearest(void *context, const tl_surface *surface, tl_vec3 shift)
{
    clearance_search *search = context;
    const tl_vec3 point = tl_vec3_add(search->point, shift);
    const double distance =
        tl_surface_distance(surface, search->dimensions, point, search->nearest.distance);
    if (distance < search->nearest.distance) {
        search->nearest = (tl_clearance){distance, surface, shift};
    }
}

tl_clearance tl_surfaces_clearance(const tl_surfaces *surfaces, tl_vec3 point, double reach)
{
    clearance_search search = {surfaces->dimensions, point, {.distance = reach}};
    tl_surfaces_visit(surfaces, tl_bounds_widen((tl_bounds){point, point}, reach), keep_nearest,
                      &search);
    return search.nearest;
}
