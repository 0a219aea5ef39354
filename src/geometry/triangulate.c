/* Clips ears (Meisters, "Polygons have ears", 1975) in the plane that the face is largest in. */
#include "geometry/triangulate.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    SMALL_FACE = 8,  /* corners that need no allocation */
    MOST_STALLS = 16 /* rounds without an ear, after which the face is past saving */
};

typedef struct corner {
    double x, y;
    uint32_t vertex;
    struct corner *before, *after;
    struct corner *next_blocker;  /* in the list of those that were not convex at the start */
    const struct corner *culprit; /* the blocker that last kept it from being an ear, or NULL */
    bool clipped;
} corner;

static double turn(const corner *a, const corner *b, const corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const corner *a, const corner *b)
{
    return a->x == b->x && a->y == b->y;
}

static bool blocks(const corner *p, const corner *tip)
{
    const corner *a = tip->before;
    const corner *c = tip->after;
    return !p->clipped && turn(c, a, p) >= 0 && turn(a, tip, p) >= 0 && turn(tip, c, p) >= 0 &&
           !coincide(p, a) && !coincide(p, tip) && !coincide(p, c);
}

/* A winding strip has ears only at its ends, so all its corners are tried for each. Asking the
 * culprit first keeps that from taking the cube of their number. */
static bool is_ear(corner *tip, const corner *blockers)
{
    const corner *a = tip->before;
    const corner *c = tip->after;
    if (turn(a, tip, c) <= 0) {
        return coincide(a, tip) || coincide(tip, c);
    }
    if (tip->culprit != NULL && blocks(tip->culprit, tip)) {
        return false;
    }
    for (const corner *p = blockers; p != NULL; p = p->next_blocker) {
        if (blocks(p, tip)) {
            tip->culprit = p;
            return false;
        }
    }
    return true;
}

/* Lays the face flat and anticlockwise. Returns the corners that can lie in a would-be ear. */
static corner *make_ring(const tl_vec3 *vertices, const uint32_t *corners, size_t count,
                         corner *ring)
{
    const tl_vec3 origin = vertices[corners[0]];
    tl_vec3 normal = {0, 0, 0};
    for (size_t i = 2; i < count; i++) {
        normal = tl_vec3_add(normal, tl_vec3_cross(tl_vec3_sub(vertices[corners[i - 1]], origin),
                                                   tl_vec3_sub(vertices[corners[i]], origin)));
    }
    const tl_vec3 size = tl_vec3_abs(normal);
    const int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    const int x = (axis + (tl_vec3_at(normal, axis) < 0 ? 2 : 1)) % 3;
    for (size_t i = 0; i < count; i++) {
        ring[i] = (corner){.x = tl_vec3_at(vertices[corners[i]], x),
                           .y = tl_vec3_at(vertices[corners[i]], 3 - axis - x),
                           .vertex = corners[i],
                           .before = &ring[i > 0 ? i - 1 : count - 1],
                           .after = &ring[i + 1 < count ? i + 1 : 0]};
    }
    corner *blockers = NULL;
    for (size_t i = 0; i < count; i++) {
        if (turn(ring[i].before, &ring[i], ring[i].after) <= 0) {
            ring[i].next_blocker = blockers;
            blockers = &ring[i];
        }
    }
    return blockers;
}

void tl_triangulate(const tl_vec3 *vertices, const uint32_t *corners, size_t count,
                    uint32_t *triangles)
{
    if (count <= 3) {
        memcpy(triangles, corners, 3 * sizeof *corners);
        return;
    }
    corner small[SMALL_FACE];
    corner *ring = count <= SMALL_FACE ? small : tl_allocate(count, sizeof *ring);
    const corner *blockers = make_ring(vertices, corners, count, ring);
    corner *tip = &ring[1];
    int stalls = 0;
    for (size_t left = count; left >= 3; left--) {
        size_t tried = 0;
        for (; left > 3 && stalls < MOST_STALLS && tried < left && !is_ear(tip, blockers);
             tried++) {
            tip = tip->after;
        }
        stalls += tried == left;
        *triangles++ = tip->before->vertex;
        *triangles++ = tip->vertex;
        *triangles++ = tip->after->vertex;
        tip->clipped = true;
        tip->before->after = tip->after;
        tip->after->before = tip->before;
        /* Passing one over makes fat triangles, where a fan would make slivers. */
        tip = tip->after->after;
    }
    if (ring != small) {
        free(ring);
    }
}
