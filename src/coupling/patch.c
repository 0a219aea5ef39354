#include "coupling/patch.h"

#include <stdlib.h>

#include "base/memory.h"
#include "coupling/facet_patches.h"

/* A ball of radius a fills about a / (a + this) of what a half-space at the same distance does,
 * in kernel radii: it is how far from a near particle the solid that its kernel sees lies. */
static const double kernel_depth = 0.35;

/* A shape along its own axes, measured from the query's centre, in metres. */
typedef struct framed {
    tl_vec3 axes[3];
    double low[3], high[3]; /* the box at its core */
    double radius;
} framed;

static framed frame_shape(const tl_shape *shape, int dimensions, tl_vec3 center)
{
    framed frame = {.radius = shape->radius};
    tl_vec3 half = tl_vec3_scale(tl_vec3_axis(dimensions - 1), shape->length / 2);
    if (shape->type == TL_SHAPE_SPHERE) {
        half = (tl_vec3){0, 0, 0};
    } else if (shape->type == TL_SHAPE_BOX) {
        half = tl_vec3_scale(shape->size, 0.5);
        frame.radius = 0;
    } else if (shape->type == TL_SHAPE_CYLINDER && dimensions == 2) {
        half.x = shape->radius;
        frame.radius = 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        frame.axes[axis] = tl_quat_rotate(shape->pose.rotation, tl_vec3_axis(axis));
        const double at = tl_vec3_dot(frame.axes[axis], tl_vec3_sub(shape->pose.position, center));
        frame.low[axis] = at - tl_vec3_at(half, axis);
        frame.high[axis] = at + tl_vec3_at(half, axis);
    }
    return frame;
}

/* How far the region reaches along `direction`, from the query's centre. */
static double furthest(const tl_patch_query *query, tl_vec3 direction)
{
    const tl_bounds *region = &query->region;
    const tl_vec3 corner = {direction.x > 0 ? region->max.x : region->min.x,
                            direction.y > 0 ? region->max.y : region->min.y,
                            direction.z > 0 ? region->max.z : region->min.z};
    return tl_vec3_dot(direction, tl_vec3_sub(corner, query->center));
}

static double nearest(const tl_patch_query *query, tl_vec3 direction)
{
    return -furthest(query, tl_vec3_scale(direction, -1));
}

static void set_axis(tl_patch *patch, int axis, tl_vec3 direction)
{
    for (int i = 0; i < 3; i++) {
        patch->axes[axis][i] = (float)tl_vec3_at(direction, i);
    }
}

static void set_motion(const tl_patch_search *search, tl_patch *patch)
{
    const tl_owner *owner = &search->surfaces->owners[search->surface->slot];
    const double unit = search->query->unit;
    patch->moves = owner->moves;
    patch->yields = owner->yields;
    patch->displaces = owner->displaces;
    patch->heft = (float)owner->heft;
    patch->span = (float)(owner->span / unit);
    patch->fullness *= (float)owner->breadth;
    tl_vec3_store(patch->center,
                  tl_vec3_scale(tl_vec3_sub(owner->center, search->center), 1 / unit));
    tl_vec3_store(patch->velocity, tl_owner_velocity_at(owner, search->center));
    tl_vec3_store(patch->spin, tl_vec3_scale(owner->spin, unit));
}

static bool comes_after(const tl_patch *a, const tl_patch *b)
{
    const bool plain = a->kind < TL_PATCH_FACETS && b->kind < TL_PATCH_FACETS;
    return plain || a->kind == b->kind ? a->surface > b->surface : a->kind > b->kind;
}

void tl_patch_search_add(const tl_patch_search *search, tl_patch patch)
{
    set_motion(search, &patch);
    tl_patches *patches = search->patches;
    size_t place = patches->count + patches->screen_count;
    patches->items = tl_reserve(patches->items, &patches->capacity, place + 1, sizeof patch);
    patch.friction = (float)search->surface->friction;
    patch.filter = search->surface->selective ? &search->surface->filter : NULL;
    patch.surface = (size_t)(search->surface - search->surfaces->items);
    ++*(patch.kind == TL_PATCH_SCREEN ? &patches->screen_count : &patches->count);
    for (; place > 0 && comes_after(&patches->items[place - 1], &patch); place--) {
        patches->items[place] = patches->items[place - 1];
    }
    patches->items[place] = patch;
    patches->faceted += patch.kind == TL_PATCH_FACETS;
}

static void add_flat(const tl_patch_search *search, tl_vec3 normal, double offset)
{
    if (nearest(search->query, normal) - offset < search->query->reach) {
        tl_patch patch = {.kind = TL_PATCH_FLAT, .fullness = 1};
        set_axis(&patch, 0, normal);
        patch.high[0] = (float)(offset / search->query->unit);
        tl_patch_search_add(search, patch);
    }
}

/* Adds a box as a flat patch, if the whole region lies over one of its faces. */
static bool add_face(const tl_patch_search *search, const framed *box)
{
    int face = -1;
    for (int axis = 0; axis < search->surfaces->dimensions; axis++) {
        if (nearest(search->query, box->axes[axis]) < box->low[axis] ||
            furthest(search->query, box->axes[axis]) > box->high[axis]) {
            if (face >= 0) {
                return false;
            }
            face = axis;
        }
    }
    if (face < 0) {
        return false;
    }
    const double middle = (box->low[face] + box->high[face]) / 2;
    if (nearest(search->query, box->axes[face]) > middle) {
        add_flat(search, box->axes[face], box->high[face]);
        return true;
    }
    if (furthest(search->query, box->axes[face]) < middle) {
        add_flat(search, tl_vec3_scale(box->axes[face], -1), -box->low[face]);
        return true;
    }
    return false;
}

double tl_ball_fullness(double radius)
{
    return radius / (radius + kernel_depth);
}

static double fullness(const tl_shape *shape, int dimensions, double radius)
{
    if (radius == 0) {
        return 1;
    }
    const double ball = tl_ball_fullness(radius);
    const int curved = (shape->type == TL_SHAPE_SPHERE) + dimensions - 2;
    return curved == 2 ? ball : curved == 1 ? sqrt(ball) : 1;
}

static void add_surface(void *context, const tl_surface *surface, tl_vec3 shift)
{
    tl_patch_search *search = context;
    search->surface = surface;
    const tl_shape *shape = &surface->shape;
    const tl_vec3 center = search->center = tl_vec3_add(search->query->center, shift);
    if (surface->facets != NULL) {
        tl_patch_search_add_facets(search, shift);
    }
    if (shape->type > TL_SHAPE_CONTAINER) {
        return;
    }
    if (shape->type == TL_SHAPE_PLANE) {
        const tl_vec3 normal = tl_quat_rotate(shape->pose.rotation, shape->normal);
        const double offset = tl_vec3_dot(normal, tl_vec3_sub(shape->pose.position, center));
        add_flat(search, normal, offset);
        return;
    }
    const framed frame = frame_shape(shape, search->surfaces->dimensions, center);
    if (frame.radius == 0 && add_face(search, &frame)) {
        return;
    }
    const double unit = search->query->unit;
    const bool cylinder = shape->type == TL_SHAPE_CYLINDER && search->surfaces->dimensions == 3;
    tl_patch patch = {
        .kind = cylinder ? TL_PATCH_CYLINDER : TL_PATCH_ROUNDED,
        .radius = (float)(frame.radius / unit),
        .fullness = (float)fullness(shape, search->surfaces->dimensions, frame.radius / unit),
    };
    for (int axis = 0; axis < 3; axis++) {
        set_axis(&patch, axis, frame.axes[axis]);
        patch.low[axis] = (float)(frame.low[axis] / unit);
        patch.high[axis] = (float)(frame.high[axis] / unit);
    }
    const tl_vec3 size = {frame.high[0] - frame.low[0], frame.high[1] - frame.low[1],
                          frame.high[2] - frame.low[2]};
    tl_vec3_store(patch.middle,
                  tl_vec3_scale(tl_vec3_sub(shape->pose.position, search->center), 1 / unit));
    patch.extent = (float)((tl_vec3_length(size) / 2 + frame.radius) / unit);
    tl_patch_search_add(search, patch);
}

void tl_patches_find(const tl_surfaces *surfaces, const tl_patch_query *query, tl_patches *patches)
{
    tl_patch_search search = {surfaces, query, patches, NULL, query->center};
    patches->count = patches->faceted = patches->screen_count = patches->facet_count = 0;
    const double reach = tl_max(query->reach, query->screen_reach);
    tl_surfaces_visit(surfaces, tl_bounds_widen(query->region, reach), add_surface, &search);
    if (surfaces->sheets != NULL && surfaces->sheets->screens) {
        tl_patch_search_add_sheets(&search);
    }
}

void tl_patches_free(tl_patches *patches)
{
    free(patches->items);
    free(patches->facets);
    for (int axis = 0; axis < 3; axis++) {
        free(patches->facet_low[axis]);
        free(patches->facet_high[axis]);
    }
}

void tl_patch_memo_free(tl_patch_memo *memo)
{
    tl_patches_free(&memo->patches);
    free(memo->ends);
    free(memo->bytes);
}
