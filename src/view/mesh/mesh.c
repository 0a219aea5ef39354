#include "view/mesh/mesh.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Faces that meet at more than about 40° are shaded apart. */
static const double crease_cosine = 0.77;

uint32_t tl_triangles_add_vertex(tl_triangles *mesh, tl_vec3 position)
{
    mesh->vertices = tl_reserve(mesh->vertices, &mesh->vertex_capacity, mesh->vertex_count + 1,
                                sizeof *mesh->vertices);
    mesh->vertices[mesh->vertex_count] = position;
    return (uint32_t)mesh->vertex_count++;
}

void tl_triangles_add(tl_triangles *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    mesh->corners = tl_reserve(mesh->corners, &mesh->capacity, mesh->count + 1, 3 * sizeof a);
    uint32_t *corners = mesh->corners + 3 * mesh->count++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

void tl_triangles_add_quad(tl_triangles *mesh, uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    tl_triangles_add(mesh, a, b, c);
    tl_triangles_add(mesh, a, c, d);
}

void tl_triangles_append(tl_triangles *mesh, const tl_triangles *other)
{
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (size_t i = 0; i < other->vertex_count; i++) {
        tl_triangles_add_vertex(mesh, other->vertices[i]);
    }
    for (size_t i = 0; i < other->count; i++) {
        const uint32_t *corners = other->corners + 3 * i;
        tl_triangles_add(mesh, first + corners[0], first + corners[1], first + corners[2]);
    }
}

bool tl_triangles_are_alike(const tl_triangles *a, const tl_triangles *b)
{
    return a->vertex_count == b->vertex_count && a->count == b->count &&
           (a->count == 0 ||
            memcmp(a->corners, b->corners, 3 * a->count * sizeof *a->corners) == 0);
}

void tl_triangles_clear(tl_triangles *mesh)
{
    mesh->vertex_count = 0;
    mesh->count = 0;
}

void tl_triangles_free(tl_triangles *mesh)
{
    free(mesh->vertices);
    free(mesh->corners);
    *mesh = (tl_triangles){0};
}

/* Its length is twice the triangle's area. */
static tl_vec3 area_normal(const tl_triangles *mesh, size_t triangle)
{
    const uint32_t *corners = mesh->corners + 3 * triangle;
    const tl_vec3 first = mesh->vertices[corners[0]];
    return tl_vec3_cross(tl_vec3_sub(mesh->vertices[corners[1]], first),
                         tl_vec3_sub(mesh->vertices[corners[2]], first));
}

tl_vec3 *tl_triangles_normals(const tl_triangles *mesh)
{
    tl_vec3 *normals = tl_allocate(mesh->vertex_count, sizeof *normals);
    for (size_t i = 0; i < mesh->count; i++) {
        const tl_vec3 normal = area_normal(mesh, i);
        for (size_t corner = 3 * i; corner < 3 * i + 3; corner++) {
            normals[mesh->corners[corner]] = tl_vec3_add(normals[mesh->corners[corner]], normal);
        }
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const double length = tl_vec3_length(normals[i]);
        normals[i] =
            length > 0 && isfinite(length) ? tl_vec3_normalize(normals[i]) : tl_vec3_axis(2);
    }
    return normals;
}

/* A vertex's copies form a chain, one for each side of its creases. */
typedef struct side {
    tl_vec3 normal; /* of the first triangle on it */
    bool taken;
    uint32_t next; /* 0 at the end of the chain */
} side;

void tl_triangles_split_creases(tl_triangles *mesh)
{
    side *sides = tl_allocate(mesh->vertex_count + 3 * mesh->count, sizeof *sides);
    for (size_t corner = 0; corner < 3 * mesh->count; corner++) {
        const tl_vec3 normal = tl_vec3_normalize(area_normal(mesh, corner / 3));
        uint32_t vertex = mesh->corners[corner];
        while (sides[vertex].taken && tl_vec3_dot(sides[vertex].normal, normal) < crease_cosine) {
            if (sides[vertex].next == 0) {
                sides[vertex].next = tl_triangles_add_vertex(mesh, mesh->vertices[vertex]);
            }
            vertex = sides[vertex].next;
        }
        if (!sides[vertex].taken) {
            sides[vertex] = (side){.normal = normal, .taken = true};
        }
        mesh->corners[corner] = vertex;
    }
    free(sides);
}

static int compare_edges(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

uint32_t *tl_triangles_outline(const tl_triangles *mesh, size_t *count)
{
    const size_t edge_count = 3 * mesh->count;
    uint64_t *edges = tl_allocate(edge_count, sizeof *edges);
    for (size_t i = 0; i < edge_count; i++) {
        edges[i] = (uint64_t)mesh->corners[i] << 32 | mesh->corners[i % 3 == 2 ? i - 2 : i + 1];
    }
    qsort(edges, edge_count, sizeof *edges, compare_edges);
    uint32_t *outline = tl_allocate(edge_count, 2 * sizeof *outline);
    *count = 0;
    for (size_t i = 0; i < edge_count; i++) {
        const uint64_t reverse = edges[i] << 32 | edges[i] >> 32;
        if (bsearch(&reverse, edges, edge_count, sizeof *edges, compare_edges) == NULL) {
            outline[2 * *count] = (uint32_t)(edges[i] >> 32);
            outline[2 * *count + 1] = (uint32_t)edges[i];
            *count += 1;
        }
    }
    free(edges);
    return outline;
}

void tl_triangles_extrude(tl_triangles *mesh, double depth)
{
    if (depth == 0) {
        return;
    }
    size_t edge_count = 0;
    uint32_t *outline = tl_triangles_outline(mesh, &edge_count);
    const uint32_t back = (uint32_t)mesh->vertex_count;
    for (uint32_t i = 0; i < back; i++) {
        tl_triangles_add_vertex(mesh, (tl_vec3){mesh->vertices[i].x, mesh->vertices[i].y, -depth});
    }
    for (size_t i = 0, end = 3 * mesh->count; i < end; i += 3) {
        tl_triangles_add(mesh, back + mesh->corners[i], back + mesh->corners[i + 2],
                         back + mesh->corners[i + 1]);
    }
    for (size_t i = 0; i < edge_count; i++) {
        const uint32_t from = outline[2 * i];
        const uint32_t to = outline[2 * i + 1];
        tl_triangles_add_quad(mesh, to, from, back + from, back + to);
    }
    free(outline);
}
