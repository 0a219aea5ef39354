/* From polygons to a net: triangles that are wound alike, and a soft body's springs. */
#include "scene/net.h"

#include <stdlib.h>

#include "base/random.h"
#include "base/sort.h"
#include "geometry/triangulate.h"
#include "geometry/winding.h"

/* A triangle's height over its length, below which it is a line to the solver's floats. */
static const double flattest = 1e-6;

static void add_distinct_link(tl_net *net, uint32_t a, uint32_t b, tl_link_kind kind)
{
    if (tl_vec3_length(tl_vec3_sub(net->vertices[a], net->vertices[b])) > 0) {
        tl_net_add_link(net, a, b, kind);
    }
}

static tl_vec3 twice_area(const tl_net *net, const uint32_t *corners)
{
    const tl_vec3 first = net->vertices[corners[0]];
    return tl_vec3_cross(tl_vec3_sub(net->vertices[corners[1]], first),
                         tl_vec3_sub(net->vertices[corners[2]], first));
}

static bool has_area(const tl_net *net, const uint32_t *corners)
{
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        const tl_vec3 side =
            tl_vec3_sub(net->vertices[corners[i]], net->vertices[corners[(i + 1) % 3]]);
        longest = tl_max(longest, tl_vec3_dot(side, side));
    }
    return tl_vec3_length(twice_area(net, corners)) > flattest * longest;
}

/* Each corner has an equal part of the area, so that the diagonals do not decide the masses. */
static void add_polygon(tl_net *net, const uint32_t *corners, size_t count, bool flat)
{
    uint32_t *triangles = tl_allocate(count - 2, 3 * sizeof *triangles);
    double area = 0;
    tl_triangulate(net->vertices, corners, count, triangles);
    for (const uint32_t *own = triangles; own < triangles + 3 * (count - 2); own += 3) {
        if (has_area(net, own)) {
            const tl_vec3 normal = twice_area(net, own);
            const bool clockwise = flat && normal.z < 0;
            tl_net_add_triangle(net, own[0], own[1 + clockwise], own[2 - clockwise]);
            area += tl_vec3_length(normal) / 2;
        }
    }
    for (size_t i = 0; i < count; i++) {
        net->shares[corners[i]] += area / (double)count;
    }
    free(triangles);
}

/* Alike for the same corners in any order. */
static uint64_t polygon_key(const tl_polygons *polygons, size_t index)
{
    const uint32_t *corners = NULL;
    const size_t count = tl_polygon_corners(polygons, index, &corners);
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        key += tl_mix(corners[i] + UINT64_C(1));
    }
    return key;
}

/* A two-sided model has each polygon twice. For the caller to free. */
static bool *find_repeats(const tl_polygons *polygons)
{
    uint64_t *keys = tl_allocate(polygons->count, sizeof *keys);
    uint32_t *order = tl_allocate(polygons->count, sizeof *order);
    bool *repeats = tl_allocate(polygons->count, sizeof *repeats);
    for (uint32_t i = 0; i < polygons->count; i++) {
        keys[i] = polygon_key(polygons, i);
        order[i] = i;
    }
    tl_sort_keyed(keys, order, polygons->count);
    for (size_t i = 1; i < polygons->count; i++) {
        repeats[order[i]] = keys[i] == keys[i - 1];
    }
    free(keys);
    free(order);
    return repeats;
}

static void wind_alike(tl_net *net)
{
    const tl_trimesh mesh = {.dimensions = 3,
                             .vertices = net->vertices,
                             .vertex_count = net->vertex_count,
                             .corners = net->corners,
                             .facet_count = net->triangle_count};
    tl_winding winding = tl_winding_unify(&mesh, net->corners);
    double *volumes = tl_allocate(winding.shell_count, sizeof *volumes);
    for (size_t i = 0; i < net->triangle_count; i++) {
        const uint32_t *corners = net->corners + 3 * i;
        if (winding.shells[i] != TL_NO_SHELL) {
            volumes[winding.shells[i]] += tl_vec3_dot(
                twice_area(net, corners), tl_vec3_sub(net->vertices[corners[0]], net->vertices[0]));
        }
    }
    for (size_t i = 0; i < net->triangle_count; i++) {
        if (winding.shells[i] != TL_NO_SHELL && volumes[winding.shells[i]] < 0) {
            tl_winding_flip(net->corners, 3, i);
        }
    }
    free(volumes);
    tl_winding_free(&winding);
}

void tl_net_cover(tl_net *net, const tl_polygons *polygons, int dimensions)
{
    bool *repeats = find_repeats(polygons);
    for (size_t i = 0; i < polygons->vertex_count; i++) {
        tl_net_add_vertex(net, polygons->vertices[i]);
    }
    for (size_t i = 0; i < polygons->count; i++) {
        const uint32_t *corners = NULL;
        const size_t count = tl_polygon_corners(polygons, i, &corners);
        if (count > 2 && !repeats[i]) {
            add_polygon(net, corners, count, dimensions == 2);
        }
    }
    if (dimensions == 3 && net->triangle_count > 0) {
        wind_alike(net);
    }
    free(repeats);
}

/* ---- Braces through the inside ---- */

/* A closed net as a mesh that rays can hit, and the way back from that mesh's vertices. */
typedef struct hollow {
    tl_trimesh mesh;
    uint64_t *keys; /* of the net's vertices' positions, rising */
    uint32_t *order;
    size_t count;
    tl_vec3 centre;
    double nudge; /* m; takes a ray's start off the surface */
} hollow;

static uint64_t position_key(tl_vec3 position)
{
    const uint64_t key = tl_mix_in(tl_sort_key(position.x + 0.0), tl_sort_key(position.y + 0.0));
    return tl_mix_in(key, tl_sort_key(position.z + 0.0));
}

static uint32_t vertex_at(const hollow *inside, tl_vec3 position)
{
    const uint64_t key = position_key(position);
    size_t low = 0;
    for (size_t high = inside->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(inside->keys[middle] <= key ? &low : &high) = middle;
    }
    return inside->order[low];
}

/* The vertex nearest to where a ray through the inside comes out, or TL_NO_INDEX. */
static uint32_t look_across(const hollow *inside, tl_vec3 from, tl_vec3 direction)
{
    tl_ray ray = {.direction = tl_vec3_normalize(direction), .reach = HUGE_VAL};
    ray.start = tl_vec3_add_scaled(from, ray.direction, inside->nudge);
    tl_facet_hit hit;
    if (tl_vec3_length(direction) == 0 || !tl_trimesh_contains(&inside->mesh, ray.start) ||
        !tl_trimesh_cast(&inside->mesh, &ray, &hit)) {
        return TL_NO_INDEX;
    }
    tl_vec3 nearest = tl_trimesh_corner(&inside->mesh, hit.facet, 0);
    for (int i = 1; i < 3; i++) {
        const tl_vec3 corner = tl_trimesh_corner(&inside->mesh, hit.facet, i);
        if (tl_vec3_length(tl_vec3_sub(corner, hit.point)) <
            tl_vec3_length(tl_vec3_sub(nearest, hit.point))) {
            nearest = corner;
        }
    }
    return vertex_at(inside, nearest);
}

/* Towards the centre if that way is inside, and else against the normal. */
static void brace_vertices(tl_net *net, const hollow *inside)
{
    tl_vec3 *inward = tl_allocate(net->vertex_count, sizeof *inward);
    for (size_t i = 0; i < 3 * net->triangle_count; i++) {
        inward[net->corners[i]] =
            tl_vec3_sub(inward[net->corners[i]], twice_area(net, net->corners + i / 3 * 3));
    }
    for (uint32_t i = 0; i < net->vertex_count; i++) {
        const tl_vec3 from = net->vertices[i];
        uint32_t far = look_across(inside, from, tl_vec3_sub(inside->centre, from));
        far = far != TL_NO_INDEX ? far : look_across(inside, from, inward[i]);
        if (far != TL_NO_INDEX && tl_vec3_length(inward[i]) > 0) {
            add_distinct_link(net, i, far, TL_LINK_INNER);
        }
    }
    free(inward);
}

/* Returns whether it has an inside. */
static bool brace_inside(tl_net *net)
{
    const tl_soup soup = {3,   net->vertices, net->vertex_count, net->corners, net->triangle_count,
                          NULL};
    hollow inside = {.count = net->vertex_count};
    tl_arena arena = {0};
    tl_error error;
    const bool closed = net->triangle_count > 0 &&
                        tl_trimesh_build(&soup, &arena, &inside.mesh, &error) == TL_OK &&
                        inside.mesh.open_edges == 0;
    if (closed) {
        const tl_bounds box = inside.mesh.bounds;
        inside.nudge = 1e-6 * tl_vec3_length(tl_vec3_sub(box.max, box.min));
        inside.keys = tl_arena_allocate(&arena, inside.count, sizeof *inside.keys);
        inside.order = tl_arena_allocate(&arena, inside.count, sizeof *inside.order);
        for (uint32_t i = 0; i < inside.count; i++) {
            inside.keys[i] = position_key(net->vertices[i]);
            inside.order[i] = i;
            inside.centre =
                tl_vec3_add_scaled(inside.centre, net->vertices[i], 1 / (double)inside.count);
        }
        tl_sort_keyed(inside.keys, inside.order, inside.count);
        brace_vertices(net, &inside);
    }
    tl_arena_free(&arena);
    return closed;
}

/* Returns whether any polygon has diagonals. */
static bool brace_polygons(tl_net *net, const tl_polygons *polygons)
{
    bool any = false;
    for (size_t n = 0; n < polygons->count; n++) {
        const uint32_t *corners = NULL;
        const size_t count = tl_polygon_corners(polygons, n, &corners);
        for (size_t i = 0; count > 3 && i < count; i++) {
            add_distinct_link(net, corners[i], corners[(i + 2) % count], TL_LINK_INNER);
            add_distinct_link(net, corners[i], corners[(i + count / 2) % count], TL_LINK_INNER);
        }
        any |= count > 3;
    }
    return any;
}

bool tl_net_spring(tl_net *net, const tl_polygons *polygons, int dimensions, bool braces)
{
    for (size_t n = 0; n < polygons->count; n++) {
        const uint32_t *corners = NULL;
        const size_t count = tl_polygon_corners(polygons, n, &corners);
        for (size_t i = 0; i < (count == 2 ? 1 : count); i++) {
            add_distinct_link(net, corners[i], corners[(i + 1) % count], TL_LINK_THREAD);
        }
    }
    const bool diagonals = braces && brace_polygons(net, polygons);
    const bool struts = braces && dimensions == 3 && brace_inside(net);
    for (size_t i = 0; i < 3 * net->triangle_count; i++) {
        tl_net_add_link(net, net->corners[i], net->corners[i / 3 * 3 + (i + 1) % 3], TL_LINK_SLACK);
    }
    return diagonals || struts;
}
