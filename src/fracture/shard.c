#include "fracture/shard.h"

#include <stdlib.h>
#include <string.h>

#include "base/equal.h"
#include "base/random.h"
#include "base/sort.h"

tl_bulk tl_bulk_join(tl_bulk a, tl_bulk b)
{
    if (a.volume == 0 || b.volume == 0) {
        return b.volume == 0 ? a : b;
    }
    const double volume = a.volume + b.volume;
    const tl_vec3 apart = tl_vec3_sub(b.centroid, a.centroid);
    const tl_sym3 orbit = tl_sym3_scale(tl_sym3_outer(apart), a.volume * b.volume / volume);
    return (tl_bulk){volume, tl_vec3_add_scaled(a.centroid, apart, b.volume / volume),
                     tl_sym3_add(tl_sym3_add(a.spread, b.spread), orbit)};
}

void tl_cutter_free(tl_cutter *cutter)
{
    tl_arena_free(&cutter->arena);
    free(cutter->points);
    free(cutter->rim);
    free(cutter->ends);
}

void tl_cutter_add(tl_cutter *cutter, tl_vec3 point)
{
    if (cutter->point_count == cutter->point_capacity) {
        cutter->points = tl_reserve(cutter->points, &cutter->point_capacity,
                                    cutter->point_count + 1, sizeof point);
    }
    cutter->points[cutter->point_count++] = point;
}

void tl_cutter_end_face(tl_cutter *cutter)
{
    const size_t first = cutter->face_count > 0 ? cutter->ends[cutter->face_count - 1] : 0;
    if (cutter->point_count < first + 3) {
        cutter->point_count = first;
        return;
    }
    cutter->ends = tl_reserve(cutter->ends, &cutter->face_capacity, cutter->face_count + 1,
                              sizeof *cutter->ends);
    cutter->ends[cutter->face_count++] = (uint32_t)cutter->point_count;
}

static uint32_t point_count(const tl_shard *shard)
{
    return shard->face_count > 0 ? shard->ends[shard->face_count - 1] : 0;
}

static tl_bulk bulk_of(const tl_shard *shard, int dimensions)
{
    const tl_vec3 *points = shard->points;
    tl_moments moments = {.origin = points[0]};
    for (uint32_t face = 0, first = 0; face < shard->face_count; first = shard->ends[face++]) {
        for (uint32_t i = first + 2; i < shard->ends[face]; i++) {
            const tl_vec3 facet[3] = {points[i - 1], points[i], points[first]};
            tl_moments_add_cone(&moments, facet, dimensions);
        }
    }
    return moments.measure > 0 ? (tl_bulk){moments.measure, tl_moments_centroid(&moments),
                                           tl_moments_spread(&moments)}
                               : (tl_bulk){0};
}

tl_shard tl_cutter_end_shard(tl_cutter *cutter, uint32_t collider)
{
    tl_shard shard = {.face_count = (uint32_t)cutter->face_count, .collider = collider};
    if (shard.face_count > 0) {
        shard.points = (const void *)tl_arena_copy(&cutter->arena, cutter->points,
                                                   cutter->point_count * sizeof(tl_vec3));
        shard.ends = (const void *)tl_arena_copy(&cutter->arena, cutter->ends,
                                                 cutter->face_count * sizeof(uint32_t));
        shard.bulk = bulk_of(&shard, cutter->dimensions);
        shard.bounds = tl_bounds_of(shard.points, cutter->point_count);
    }
    cutter->point_count = cutter->face_count = 0;
    return shard;
}

void tl_shard_span(const tl_shard *shard, tl_vec3 direction, double span[2])
{
    span[0] = HUGE_VAL;
    span[1] = -HUGE_VAL;
    for (uint32_t i = 0; i < point_count(shard); i++) {
        const double height = tl_vec3_dot(direction, shard->points[i]);
        span[0] = tl_min(span[0], height);
        span[1] = tl_max(span[1], height);
    }
}

static void add_to_rim(tl_cutter *cutter, tl_vec3 point)
{
    cutter->rim =
        tl_reserve(cutter->rim, &cutter->rim_capacity, cutter->rim_count + 1, sizeof point);
    cutter->rim[cutter->rim_count++] = point;
}

/* From the lower end, so that both faces of an edge, and both sides, get the very same point. */
static tl_vec3 crossing(tl_vec3 low, double depth, tl_vec3 high, double height)
{
    return tl_vec3_add_scaled(low, tl_vec3_sub(high, low), depth / (depth - height));
}

/* Adds what the faces have on the side where `sign` times the height is negative. */
static void clip_faces(tl_cutter *cutter, const tl_shard *shard, const double *heights, double sign)
{
    const tl_vec3 *points = shard->points;
    cutter->rim_count = 0;
    for (uint32_t face = 0, first = 0; face < shard->face_count; first = shard->ends[face++]) {
        const size_t before = cutter->point_count;
        bool inside = false;
        for (uint32_t i = first; i < shard->ends[face]; i++) {
            const uint32_t next = i + 1 < shard->ends[face] ? i + 1 : first;
            inside |= sign * heights[i] < 0;
            if (sign * heights[i] <= 0) {
                tl_cutter_add(cutter, points[i]);
            }
            if (heights[i] == 0) {
                add_to_rim(cutter, points[i]);
            } else if (heights[i] * heights[next] < 0) {
                const uint32_t low = heights[i] < 0 ? i : next;
                const uint32_t high = i + next - low;
                add_to_rim(cutter,
                           crossing(points[low], heights[low], points[high], heights[high]));
                tl_cutter_add(cutter, cutter->rim[cutter->rim_count - 1]);
            }
        }
        cutter->point_count = inside ? cutter->point_count : before;
        tl_cutter_end_face(cutter);
    }
}

/* Rises with the angle of (x, y), from -1 to 3. */
static double bearing(double x, double y)
{
    const double sum = fabs(x) + fabs(y);
    const double rise = sum > 0 ? y / sum : 0;
    return x < 0 ? 2 - rise : rise;
}

/* The rim's points, anticlockwise about the normal and each once. */
static const tl_vec3 *order_rim(tl_cutter *cutter, tl_vec3 normal, size_t *kept)
{
    const size_t count = cutter->rim_count;
    const tl_vec3 *rim = cutter->rim;
    const tl_vec3 across = tl_vec3_perpendicular(normal);
    const tl_vec3 along = tl_vec3_cross(normal, across);
    uint64_t *keys = tl_arena_allocate(&cutter->arena, count, sizeof *keys);
    uint32_t *order = tl_arena_allocate(&cutter->arena, count, sizeof *order);
    tl_vec3 *ring = tl_arena_allocate(&cutter->arena, count, sizeof *ring);
    tl_vec3 middle = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        middle = tl_vec3_add_scaled(middle, rim[i], 1 / (double)count);
    }
    for (uint32_t i = 0; i < count; i++) {
        const tl_vec3 arm = tl_vec3_sub(rim[i], middle);
        keys[i] = tl_sort_key(bearing(tl_vec3_dot(arm, across), tl_vec3_dot(arm, along)));
        order[i] = i;
    }
    tl_sort_keyed(keys, order, count);
    *kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !tl_vec3_equal(rim[order[i]], ring[*kept - 1])) {
            ring[(*kept)++] = rim[order[i]];
        }
    }
    return ring;
}

void tl_shard_cut(tl_cutter *cutter, const tl_shard *shard, tl_vec3 normal, double offset,
                  tl_shard sides[2])
{
    double *heights = tl_arena_allocate(&cutter->arena, point_count(shard), sizeof *heights);
    bool reaches[2] = {false, false};
    for (uint32_t i = 0; i < point_count(shard); i++) {
        const double height = tl_vec3_dot(normal, shard->points[i]) - offset;
        heights[i] = fabs(height) > cutter->near ? height : 0;
        reaches[height > 0] |= heights[i] != 0;
    }
    if (!reaches[0] || !reaches[1]) {
        sides[reaches[1]] = *shard;
        sides[!reaches[1]] = (tl_shard){0};
        return;
    }
    const tl_vec3 *ring = NULL;
    size_t count = 0;
    for (int side = 0; side < 2; side++) {
        clip_faces(cutter, shard, heights, side == 0 ? 1 : -1);
        if (side == 0 && cutter->dimensions == 3) {
            ring = order_rim(cutter, normal, &count);
        }
        for (size_t i = 0; i < count; i++) {
            tl_cutter_add(cutter, ring[side == 0 ? i : count - 1 - i]);
        }
        tl_cutter_end_face(cutter);
        sides[side] = tl_cutter_end_shard(cutter, shard->collider);
    }
}

/* Whether all of `other` is more than `gap` out from `point`, along a normal of any length. */
static bool lies_beyond(const tl_shard *other, tl_vec3 point, tl_vec3 normal, double gap)
{
    const double least = tl_vec3_dot(normal, point) + gap * tl_vec3_length(normal);
    for (uint32_t i = 0; i < point_count(other); i++) {
        if (tl_vec3_dot(normal, other->points[i]) <= least) {
            return false;
        }
    }
    return true;
}

static bool face_parts(const tl_shard *shard, const tl_shard *other, int dimensions, double gap)
{
    const tl_vec3 *points = shard->points;
    for (uint32_t face = 0, first = 0; face < shard->face_count; first = shard->ends[face++]) {
        tl_vec3 area = {0, 0, 0};
        for (uint32_t i = first, last = shard->ends[face] - 1; i < shard->ends[face]; last = i++) {
            const tl_vec3 edge = tl_vec3_sub(points[i], points[last]);
            if (dimensions == 2 && tl_vec3_length(edge) > gap &&
                lies_beyond(other, points[i], (tl_vec3){edge.y, -edge.x, 0}, gap)) {
                return true;
            }
            area = tl_vec3_add(area, tl_vec3_cross(tl_vec3_sub(points[last], points[first]), edge));
        }
        if (dimensions == 3 && tl_vec3_length(area) > gap * gap &&
            lies_beyond(other, points[first], area, gap)) {
            return true;
        }
    }
    return false;
}

bool tl_shards_touch(const tl_shard *a, const tl_shard *b, int dimensions, double gap)
{
    return tl_bounds_overlap(tl_bounds_widen(a->bounds, gap), b->bounds) &&
           !face_parts(a, b, dimensions, gap) && !face_parts(b, a, dimensions, gap);
}

static uint64_t point_key(tl_vec3 point)
{
    return tl_mix(tl_sort_key(point.x) + 3 * tl_sort_key(point.y) + 5 * tl_sort_key(point.z));
}

bool tl_shard_hull(tl_cutter *cutter, const tl_shard *shard, tl_vec3 origin, tl_arena *arena,
                   tl_hull *hull)
{
    const size_t slot_count = 2 * (size_t)point_count(shard) + 1;
    uint32_t *slots = tl_arena_allocate(&cutter->arena, slot_count, sizeof *slots);
    for (uint32_t i = 0; i < point_count(shard); i++) {
        const tl_vec3 point = tl_vec3_sub(shard->points[i], origin);
        size_t slot = point_key(point) % slot_count;
        while (slots[slot] != 0 && !tl_vec3_equal(cutter->points[slots[slot] - 1], point)) {
            slot = (slot + 1) % slot_count;
        }
        if (slots[slot] == 0) {
            tl_cutter_add(cutter, point);
            slots[slot] = (uint32_t)cutter->point_count;
        }
    }
    const size_t count = cutter->point_count;
    cutter->point_count = 0;
    tl_error error;
    return tl_hull_build(cutter->points, count, cutter->dimensions, arena, hull, &error) == TL_OK;
}
