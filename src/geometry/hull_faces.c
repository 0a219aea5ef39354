#include "geometry/hull_faces.h"

#include <stdlib.h>
#include <string.h>

#include "base/buckets.h"
#include "base/sort.h"

#define NONE UINT32_MAX

enum {
    MOST_ROUNDS = 4, /* of leaving out vertices and starting again */
    MOST_TRIES = 4   /* at a convex face, each flatter than the one before */
};

/* A face grows from its greatest triangle, and stays a disc, whose outline is a ring of `next`. */
typedef struct merger {
    tl_arena arena;
    const tl_vec3 *points;
    size_t point_count;
    const tl_wrap *wrap;
    uint32_t *face_of; /* by triangle */
    uint32_t *members; /* the triangles of the growing face */
    size_t member_count;
    uint32_t *next;   /* by point; NONE off the growing face */
    uint32_t start;   /* a point of its outline */
    uint32_t *degree; /* by point: the faces that it is a corner of */
    tl_hull_face *faces;
    uint32_t face_count;
    uint32_t *corners;
    uint32_t corner_count;
    double bend;  /* m; how far an outline may turn inwards */
    bool is_bent; /* whether one does */
} merger;

/* Adds the triangle beyond the outline's edge that leaves `from`, unless that would pinch it. */
static void try_triangle(merger *m, uint32_t triangle, uint32_t from, double flatness)
{
    const tl_wrap_triangle *seed = &m->wrap->triangles[m->members[0]];
    const uint32_t *corner = m->wrap->triangles[triangle].corner;
    const uint32_t to = m->next[from];
    const uint32_t tip = corner[0] ^ corner[1] ^ corner[2] ^ from ^ to;
    const tl_vec3 out = tl_vec3_sub(m->points[tip], m->points[seed->corner[0]]);
    if (fabs(tl_vec3_dot(seed->normal, out)) > flatness) {
        return;
    }
    if (m->next[tip] == NONE) {
        m->next[from] = tip;
        m->next[tip] = to;
    } else if (m->next[to] == tip && m->next[tip] != from) {
        m->next[from] = tip;
    } else if (m->next[tip] == from && m->next[to] != tip) {
        m->next[tip] = to;
    } else {
        return;
    }
    m->start = tip;
    m->face_of[triangle] = m->face_count;
    m->members[m->member_count++] = triangle;
}

static void grow_face(merger *m, uint32_t seed, double flatness)
{
    const tl_wrap_triangle *triangles = m->wrap->triangles;
    m->members[0] = seed;
    m->member_count = 1;
    m->face_of[seed] = m->face_count;
    m->start = triangles[seed].corner[0];
    for (int i = 0; i < 3; i++) {
        m->next[triangles[seed].corner[i]] = triangles[seed].corner[(i + 1) % 3];
    }
    for (size_t i = 0; i < m->member_count; i++) {
        const tl_wrap_triangle *member = &triangles[m->members[i]];
        for (int edge = 0; edge < 3; edge++) {
            if (m->face_of[member->across[edge]] == NONE) {
                try_triangle(m, member->across[edge], member->corner[edge], flatness);
            }
        }
    }
}

static bool outline_is_convex(const merger *m, double bend)
{
    const tl_vec3 normal = m->wrap->triangles[m->members[0]].normal;
    uint32_t at = m->start;
    do {
        const tl_vec3 edge = tl_vec3_sub(m->points[m->next[at]], m->points[at]);
        const tl_vec3 chord = tl_vec3_sub(m->points[m->next[m->next[at]]], m->points[at]);
        if (tl_vec3_dot(tl_vec3_cross(chord, edge), normal) > bend * tl_vec3_length(chord)) {
            return false;
        }
        at = m->next[at];
    } while (at != m->start);
    return true;
}

/* Leaves the points ready for another face, and gives the triangles to `face`. */
static void end_face(merger *m, uint32_t face)
{
    for (size_t i = 0; i < m->member_count; i++) {
        m->face_of[m->members[i]] = face;
        for (int corner = 0; corner < 3; corner++) {
            m->next[m->wrap->triangles[m->members[i]].corner[corner]] = NONE;
        }
    }
}

static void keep_face(merger *m)
{
    tl_hull_face face = {.first = m->corner_count, .offset = -HUGE_VAL};
    tl_vec3 area = {0, 0, 0};
    uint32_t at = m->start;
    do {
        area = tl_vec3_add(area,
                           tl_vec3_cross(tl_vec3_sub(m->points[at], m->points[m->start]),
                                         tl_vec3_sub(m->points[m->next[at]], m->points[m->start])));
        m->corners[m->corner_count++] = at;
        m->degree[at]++;
        at = m->next[at];
    } while (at != m->start);
    face.count = m->corner_count - face.first;

    /* The grid's normal is a little off, but even for a sliver has the hull behind it. */
    tl_vec3 on_grid = {0, 0, 0};
    for (size_t i = 0; i < m->member_count; i++) {
        const tl_wrap_triangle *member = &m->wrap->triangles[m->members[i]];
        on_grid = tl_vec3_add_scaled(on_grid, member->normal, member->area);
    }
    on_grid = tl_vec3_normalize(on_grid);
    area = tl_vec3_normalize(area);
    face.normal = tl_vec3_length(tl_vec3_sub(area, on_grid)) < 1e-6 ? area : on_grid;
    for (uint32_t i = face.first; i < m->corner_count; i++) {
        face.offset = tl_max(face.offset, tl_vec3_dot(face.normal, m->points[m->corners[i]]));
    }
    end_face(m, m->face_count);
    m->faces[m->face_count++] = face;
}

static void merge_from(merger *m, uint32_t seed, double flatness)
{
    double allowed = flatness;
    for (int attempt = 0; attempt < MOST_TRIES; attempt++) {
        grow_face(m, seed, allowed);
        if (outline_is_convex(m, m->bend)) {
            m->is_bent |= !outline_is_convex(m, 0);
            keep_face(m);
            return;
        }
        end_face(m, NONE);
        allowed /= 8;
    }
    grow_face(m, seed, -1);
    keep_face(m);
}

static uint32_t *indices(tl_arena *arena, size_t count)
{
    return tl_arena_allocate(arena, count, sizeof(uint32_t));
}

static merger merge(const tl_vec3 *points, size_t count, const tl_wrap *wrap, double flatness,
                    double bend)
{
    merger m = {.points = points, .point_count = count, .wrap = wrap, .bend = bend};
    m.face_of = memset(indices(&m.arena, wrap->count), 0xff, wrap->count * sizeof *m.face_of);
    m.next = memset(indices(&m.arena, count), 0xff, count * sizeof *m.next);
    m.members = indices(&m.arena, wrap->count);
    m.degree = indices(&m.arena, count);
    m.corners = indices(&m.arena, 3 * wrap->count);
    m.faces = tl_arena_allocate(&m.arena, wrap->count, sizeof *m.faces);
    uint32_t *order = indices(&m.arena, wrap->count);
    uint64_t *keys = tl_arena_allocate(&m.arena, wrap->count, sizeof *keys);
    for (uint32_t i = 0; i < wrap->count; i++) {
        order[i] = i;
        keys[i] = tl_sort_key(-wrap->triangles[i].area);
    }
    tl_sort_keyed(keys, order, wrap->count);
    for (size_t i = 0; i < wrap->count; i++) {
        if (m.face_of[order[i]] == NONE) {
            merge_from(&m, order[i], flatness);
        }
    }
    return m;
}

static void link_vertices(tl_hull *hull, uint32_t link_count, tl_arena *arena)
{
    uint32_t *start = indices(arena, hull->vertex_count + 2);
    uint32_t *vertex = indices(arena, link_count);
    uint32_t *face = indices(arena, link_count);
    for (uint32_t i = 0; i < link_count; i++) {
        tl_buckets_count(start, hull->corners[i]);
    }
    tl_buckets_open(start, hull->vertex_count);
    for (uint32_t f = 0; f < hull->face_count; f++) {
        const uint32_t *corners = hull->corners + hull->faces[f].first;
        for (uint32_t i = 0; i < hull->faces[f].count; i++) {
            const uint32_t link = tl_buckets_place(start, corners[i]);
            vertex[link] = corners[(i + 1) % hull->faces[f].count];
            face[link] = f;
        }
    }
    hull->link_start = start;
    hull->link_vertex = vertex;
    hull->link_face = face;
}

static void write_hull(merger *m, tl_arena *arena, tl_hull *hull)
{
    uint32_t *place = indices(&m->arena, m->point_count);
    *hull = (tl_hull){.face_count = m->face_count};
    for (size_t i = 0; i < m->point_count; i++) {
        place[i] = m->degree[i] > 0 ? hull->vertex_count++ : NONE;
    }
    tl_vec3 *vertices = tl_arena_allocate(arena, hull->vertex_count, sizeof *vertices);
    uint32_t *corners = indices(arena, m->corner_count);
    for (uint32_t i = 0; i < m->corner_count; i++) {
        corners[i] = place[m->corners[i]];
        vertices[corners[i]] = m->points[m->corners[i]];
    }
    hull->vertices = vertices;
    hull->corners = corners;
    hull->faces = memcpy(tl_arena_allocate(arena, m->face_count, sizeof *m->faces), m->faces,
                         m->face_count * sizeof *m->faces);
    link_vertices(hull, m->corner_count, arena);
}

/* Writes the corners, but for those along an edge and one of any two that are very near. Returns
 * whether it left any out. */
static bool choose_corners(merger *m, double flatness, tl_vec3 *kept, size_t *count)
{
    enum {
        BY_DEGREE,
        KEEP,
        DROP
    };
    uint8_t *choice = tl_arena_allocate(&m->arena, m->point_count, sizeof *choice);
    for (uint32_t f = 0; f < m->face_count; f++) {
        const uint32_t *corners = m->corners + m->faces[f].first;
        for (uint32_t i = 0; i < m->faces[f].count; i++) {
            const uint32_t from = corners[i];
            const uint32_t to = corners[(i + 1) % m->faces[f].count];
            if (choice[from] != DROP && choice[to] == BY_DEGREE &&
                tl_vec3_length(tl_vec3_sub(m->points[from], m->points[to])) < flatness) {
                choice[from] = KEEP;
                choice[to] = DROP;
            }
        }
    }
    bool fewer = false;
    for (size_t i = 0; i < m->point_count; i++) {
        if (choice[i] == KEEP || (choice[i] == BY_DEGREE && m->degree[i] > 2)) {
            kept[(*count)++] = m->points[i];
        } else {
            fewer |= m->degree[i] > 0;
        }
    }
    return fewer;
}

/* Merges again with fewer corners, in `wrap` and `points`. False if all are needed. */
static bool merge_again(merger *m, tl_wrap *wrap, tl_vec3 *points, double flatness)
{
    tl_vec3 *kept = tl_arena_allocate(&m->arena, m->point_count, sizeof *kept);
    size_t count = 0;
    const bool needed = choose_corners(m, flatness, kept, &count);
    const tl_wrap fewer = needed ? tl_quickhull(kept, count, 0) : (tl_wrap){0};
    if (fewer.count == 0) {
        return false;
    }
    free(wrap->triangles);
    *wrap = fewer;
    memcpy(points, kept, count * sizeof *points);
    tl_arena_free(&m->arena);
    *m = merge(points, count, wrap, flatness, flatness);
    return true;
}

void tl_hull_merge_faces(const tl_vec3 *points, size_t count, const tl_wrap *wrap, double flatness,
                         tl_arena *arena, tl_hull *hull)
{
    merger m = merge(points, count, wrap, flatness, flatness);
    tl_vec3 *fewer_points = tl_resize(NULL, count, sizeof *fewer_points);
    tl_wrap fewer = {0};
    int round = 0;
    while (round < MOST_ROUNDS && merge_again(&m, &fewer, fewer_points, flatness)) {
        round++;
    }
    if (m.is_bent) {
        tl_arena_free(&m.arena);
        m = merge(m.points, m.point_count, m.wrap, flatness, 0);
    }
    write_hull(&m, arena, hull);
    tl_arena_free(&m.arena);
    free(fewer.triangles);
    free(fewer_points);
}
