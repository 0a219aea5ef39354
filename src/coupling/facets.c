#include "coupling/facets.h"

#include <stdlib.h>
#include <string.h>

#include "base/buckets.h"
#include "base/sort.h"
#include "geometry/hull.h"
#include "geometry/simplify.h"
#include "geometry/trimesh.h"

#define NO_PANEL UINT32_MAX

/* A panel of a mesh faces within 28 degrees of its first facet, and has no crease over 20. */
static const double least_cosine = 0.88;
static const double least_crease_cosine = 0.94;

/* Spacings by which a solid may fall short of convex and still be one panel. */
static const double convex_slack = 0.15;

/* A part of a mesh that is this many square spacings may move by `tolerance` spacings. */
static const double simplified_area = 8;
static const double tolerance = 0.02;

/* Particles keep a quarter of a spacing from each side of a wall. */
static const double clearances = 0.5;

enum {
    FACETS_A_LEAF = 4,
    MOST_CONVEX_FACETS = 4096, /* that are worth testing for it */
    FEW_FACETS = 64            /* are not worth simplifying */
};

/* Nodes lie in depth-first order, so a search needs no stack. */
struct tl_facets_node {
    tl_bounds bounds;
    uint32_t size;         /* nodes in its subtree; 1 for a leaf */
    uint32_t first, count; /* its facets */
};

typedef struct draft {
    int dimensions;
    tl_vec3 *vertices;
    size_t vertex_count, vertex_capacity;
    tl_facet *items;
    size_t count, capacity;
} draft;

/* Returns the number of the first. */
static uint32_t add_vertices(draft *made, const tl_vec3 *vertices, size_t count)
{
    const size_t first = made->vertex_count;
    made->vertex_count += count;
    made->vertices =
        tl_reserve(made->vertices, &made->vertex_capacity, made->vertex_count, sizeof *vertices);
    memcpy(made->vertices + first, vertices, count * sizeof *vertices);
    return (uint32_t)first;
}

/* Completes a facet that has its corners. One without a normal is left out. */
static void add_facet(draft *made, tl_facet facet)
{
    const bool flat = made->dimensions == 2;
    facet.corners[2] = facet.corners[flat ? 1 : 2];
    tl_vec3 edges[3];
    for (int i = 0; i < 3; i++) {
        edges[i] = tl_vec3_sub(made->vertices[facet.corners[(i + 1) % 3]],
                               made->vertices[facet.corners[i]]);
        const double length = tl_vec3_length(edges[i]);
        facet.inverse_lengths[i] = length > 0 ? 1 / length : 0;
    }
    const tl_vec3 area = tl_vec3_cross(edges[0], flat ? tl_vec3_axis(2) : edges[1]);
    const double sine =
        tl_vec3_length(area) * facet.inverse_lengths[0] * (flat ? 1 : facet.inverse_lengths[1]);
    if (sine > 1e-9) {
        facet.normal = tl_vec3_normalize(area);
        made->items = tl_reserve(made->items, &made->capacity, made->count + 1, sizeof facet);
        made->items[made->count++] = facet;
    }
}

static double least_width(const tl_hull *hull)
{
    double least = HUGE_VAL;
    for (const tl_hull_face *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        double width = 0;
        for (uint32_t i = 0; i < hull->vertex_count; i++) {
            width = tl_max(width, face->offset - tl_vec3_dot(face->normal, hull->vertices[i]));
        }
        least = tl_min(least, width);
    }
    return least;
}

static void add_hull(draft *made, const tl_hull *hull, uint32_t panel, double thin)
{
    const uint32_t base = add_vertices(made, hull->vertices, hull->vertex_count);
    const bool screens = 2 * hull->inner_radius < thin && least_width(hull) < thin;
    for (uint32_t i = 0; i < hull->face_count && made->dimensions == 2; i++) {
        add_facet(
            made,
            (tl_facet){{base + i, base + (i + 1) % hull->vertex_count}, panel, .screens = screens});
    }
    for (uint32_t i = 0; i < hull->face_count && made->dimensions == 3; i++) {
        const uint32_t *ring = hull->corners + hull->faces[i].first;
        for (uint32_t k = 2; k < hull->faces[i].count; k++) {
            add_facet(made, (tl_facet){{base + ring[0], base + ring[k - 1], base + ring[k]},
                                       panel,
                                       .screens = screens});
        }
    }
}

static void add_middle_sheet(draft *made, tl_vec3 size, double thin)
{
    const int dimensions = made->dimensions;
    int across = 0;
    for (int axis = 1; axis < dimensions; axis++) {
        across = tl_vec3_at(size, axis) < tl_vec3_at(size, across) ? axis : across;
    }
    const int first = (across + 1) % dimensions;
    const int second = dimensions == 3 ? (across + 2) % 3 : first;
    if (tl_vec3_at(size, across) >= thin ||
        tl_min(tl_vec3_at(size, first), tl_vec3_at(size, second)) < 2 * thin) {
        return;
    }
    for (int corner = 0; corner < 4; corner++) {
        tl_vec3 point = {0, 0, 0};
        tl_vec3_set(&point, second, tl_vec3_at(size, second) * (corner & 2 ? 0.5 : -0.5));
        tl_vec3_set(&point, first, tl_vec3_at(size, first) * (corner & 1 ? 0.5 : -0.5));
        add_vertices(made, &point, 1);
    }
    add_facet(made, (tl_facet){{0, 1, 3}, .screens = true});
    if (dimensions == 3) {
        add_facet(made, (tl_facet){{0, 3, 2}, .screens = true});
    }
}

static double mean_area(const tl_trimesh *mesh)
{
    double sum = 0;
    for (size_t i = 0; i < mesh->facet_count; i++) {
        const tl_vec3 a = tl_trimesh_corner(mesh, i, 0);
        sum += tl_vec3_length(tl_vec3_cross(tl_vec3_sub(tl_trimesh_corner(mesh, i, 1), a),
                                            tl_vec3_sub(tl_trimesh_corner(mesh, i, 2), a)));
    }
    return sum / 2 / (double)mesh->facet_count;
}

static void add_mesh(draft *made, const tl_trimesh *mesh, const bool *parts, double spacing,
                     bool screens)
{
    const size_t width = (size_t)made->dimensions;
    const double area = simplified_area * spacing * spacing;
    tl_arena scratch = {0};
    tl_triangles given = {mesh->vertices, mesh->vertex_count, mesh->corners, mesh->facet_count,
                          NULL};
    if (parts != NULL) {
        uint32_t *corners = tl_arena_allocate(&scratch, mesh->facet_count, width * sizeof *corners);
        given.corners = corners;
        given.count = 0;
        for (size_t i = 0; i < mesh->facet_count; i++) {
            memcpy(corners + width * given.count, mesh->corners + width * i,
                   width * sizeof *corners);
            given.count += parts[mesh->surfaces != NULL ? mesh->surfaces[i] : 0];
        }
    }
    if (width == 3 && given.count > FEW_FACETS && mean_area(mesh) < area) {
        given = tl_simplify_within(&given, tolerance * spacing, area, &scratch);
    }
    add_vertices(made, given.vertices, given.vertex_count);
    for (size_t i = 0; i < given.count; i++) {
        const uint32_t *corners = given.corners + width * i;
        add_facet(
            made,
            (tl_facet){{corners[0], corners[1], corners[width - 1]}, NO_PANEL, .screens = screens});
    }
    tl_arena_free(&scratch);
}

/* Of a closed mesh with one dry side: a facet screens only where that side is thin. */
static void keep_thin_screens(draft *made, const tl_trimesh *mesh, bool solid, double thin)
{
    const double depth = solid ? -thin : thin;
    for (tl_facet *facet = made->items; facet < made->items + made->count; facet++) {
        tl_vec3 middle = {0, 0, 0};
        for (int i = 0; i < made->dimensions; i++) {
            middle = tl_vec3_add_scaled(middle, made->vertices[facet->corners[i]],
                                        1.0 / made->dimensions);
        }
        facet->screens = false;
        for (int halves = 1; halves <= 2; halves++) {
            const tl_vec3 point = tl_vec3_add_scaled(middle, facet->normal, depth * halves / 2);
            facet->screens |= tl_trimesh_contains(mesh, point) != solid;
        }
    }
}

static bool is_convex(const draft *made, double slack)
{
    for (size_t i = 0; i < made->count && made->count <= MOST_CONVEX_FACETS; i++) {
        const tl_facet *facet = &made->items[i];
        const double top = tl_vec3_dot(facet->normal, made->vertices[facet->corners[0]]) + slack;
        for (size_t v = 0; v < made->vertex_count; v++) {
            if (tl_vec3_dot(facet->normal, made->vertices[v]) > top) {
                return false;
            }
        }
    }
    return made->count <= MOST_CONVEX_FACETS;
}

/* Hangs a side from an edge of a heightfield; in 2D, from a vertex. */
static void add_side(draft *made, uint32_t from, uint32_t to, double bottom)
{
    tl_vec3 feet[2] = {made->vertices[from], made->vertices[to]};
    tl_vec3_set(&feet[0], made->dimensions - 1, bottom);
    tl_vec3_set(&feet[1], made->dimensions - 1, bottom);
    const uint32_t foot = add_vertices(made, feet, 2);
    add_facet(made, (tl_facet){{from, foot, to}, .panel = NO_PANEL});
    if (made->dimensions == 3) {
        add_facet(made, (tl_facet){{to, foot, foot + 1}, .panel = NO_PANEL});
    }
}

/* Round its rim and its holes: the edges that only one facet has. */
static void add_sides(draft *made, double bottom)
{
    const size_t width = (size_t)made->dimensions;
    const size_t count = width * made->count;
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corners = made->items[i / width].corners;
        const uint64_t from = corners[i % width];
        const uint64_t to = width == 3 ? corners[(i + 1) % 3] : from;
        keys[i] = from < to ? from << 32 | to : to << 32 | from;
        order[i] = (uint32_t)i;
    }
    tl_sort_keyed(keys, order, count);
    for (size_t n = 0; n < count; n++) {
        if ((n == 0 || keys[n - 1] != keys[n]) && (n + 1 == count || keys[n + 1] != keys[n])) {
            const size_t i = order[n];
            const uint32_t *corners = made->items[i / width].corners;
            add_side(made, corners[i % width], corners[width == 3 ? (i + 1) % 3 : i % 2], bottom);
        }
    }
    free(keys);
    free(order);
}

/* The facets round vertex v are fans[starts[v]] up to fans[starts[v + 1]]. */
static void index_fans(const draft *made, uint32_t *starts, uint32_t *fans)
{
    for (size_t i = 0; i < 3 * made->count; i++) {
        tl_buckets_count(starts, made->items[i / 3].corners[i % 3]);
    }
    tl_buckets_open(starts, made->vertex_count);
    for (size_t i = 0; i < 3 * made->count; i++) {
        fans[tl_buckets_place(starts, made->items[i / 3].corners[i % 3])] = (uint32_t)(i / 3);
    }
}

/* Each facet that has no panel starts one, which spreads to the neighbours that face its way. */
static void grow_panels(draft *made)
{
    uint32_t *starts = tl_allocate(made->vertex_count + 2, sizeof *starts);
    uint32_t *fans = tl_resize(NULL, 3 * made->count, sizeof *fans);
    uint32_t *waiting = tl_resize(NULL, made->count, sizeof *waiting);
    uint32_t *seen_by = tl_allocate(made->vertex_count, sizeof *seen_by);
    index_fans(made, starts, fans);
    for (uint32_t seed = 0; seed < made->count; seed++) {
        if (made->items[seed].panel != NO_PANEL) {
            continue;
        }
        made->items[seed].panel = waiting[0] = seed;
        for (size_t count = 1; count > 0;) {
            const tl_facet *own = &made->items[waiting[--count]];
            for (const uint32_t *v = own->corners; v < own->corners + 3; v++) {
                for (uint32_t i = starts[*v]; i < starts[*v + 1] && seen_by[*v] != seed + 1; i++) {
                    tl_facet *other = &made->items[fans[i]];
                    if (other->panel == NO_PANEL &&
                        tl_vec3_dot(other->normal, own->normal) > least_crease_cosine &&
                        tl_vec3_dot(other->normal, made->items[seed].normal) > least_cosine) {
                        other->panel = seed;
                        waiting[count++] = fans[i];
                    }
                }
                seen_by[*v] = seed + 1;
            }
        }
    }
    free(starts);
    free(fans);
    free(waiting);
    free(seen_by);
}

static tl_bounds facet_bounds(const tl_vec3 *vertices, const tl_facet *facet)
{
    const tl_vec3 corners[3] = {vertices[facet->corners[0]], vertices[facet->corners[1]],
                                vertices[facet->corners[2]]};
    return tl_bounds_of(corners, 3);
}

/* Sorts some facets of one panel along the longest side of their bounds. */
static void sort_along(const tl_vec3 *vertices, tl_facet *items, size_t count, tl_bounds bounds)
{
    const tl_vec3 size = tl_vec3_sub(bounds.max, bounds.min);
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    tl_facet *before = tl_resize(NULL, count, sizeof *before);
    for (size_t i = 0; i < count; i++) {
        const tl_bounds own = facet_bounds(vertices, &items[i]);
        const double middle = (tl_vec3_at(own.min, axis) + tl_vec3_at(own.max, axis)) / 2;
        keys[i] =
            (uint64_t)((middle - tl_vec3_at(bounds.min, axis)) / tl_vec3_at(size, axis) * 255);
        order[i] = (uint32_t)i;
        before[i] = items[i];
    }
    tl_sort_keyed(keys, order, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = before[order[i]];
    }
    free(keys);
    free(order);
    free(before);
}

/* The middle of one panel, or else the end of a panel that is nearest to the middle. */
static uint32_t split_of(const tl_facet *items, uint32_t count)
{
    const uint32_t half = count / 2;
    for (uint32_t step = 0; items[0].panel != items[count - 1].panel; step++) {
        if (half + step < count && items[half + step].panel != items[half + step - 1].panel) {
            return half + step;
        }
        if (step < half && items[half - step].panel != items[half - step - 1].panel) {
            return half - step;
        }
    }
    return half;
}

typedef struct tree_draft {
    const tl_vec3 *vertices;
    tl_facet *items;
    struct tl_facets_node *nodes;
    size_t count, capacity;
} tree_draft;

static void build_tree(tree_draft *tree, uint32_t first, uint32_t count)
{
    tl_facet *items = tree->items + first;
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (uint32_t i = 0; i < count; i++) {
        bounds = tl_bounds_join(bounds, facet_bounds(tree->vertices, &items[i]));
    }
    const size_t index = tree->count++;
    tree->nodes = tl_reserve(tree->nodes, &tree->capacity, tree->count, sizeof *tree->nodes);
    if (count > FACETS_A_LEAF) {
        if (items[0].panel == items[count - 1].panel) {
            sort_along(tree->vertices, items, count, bounds);
        }
        const uint32_t split = split_of(items, count);
        build_tree(tree, first, split);
        build_tree(tree, first + split, count - split);
    }
    tree->nodes[index] =
        (struct tl_facets_node){bounds, (uint32_t)(tree->count - index), first, count};
}

static void *keep(tl_arena *arena, const void *items, size_t count, size_t size)
{
    return memcpy(tl_arena_allocate(arena, count, size), items, count * size);
}

static const tl_facets *finish(const draft *made, bool convex, tl_arena *arena)
{
    uint64_t *keys = tl_resize(NULL, made->count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, made->count, sizeof *order);
    for (size_t i = 0; i < made->count; i++) {
        keys[i] = made->items[i].panel;
        order[i] = (uint32_t)i;
    }
    tl_sort_keyed(keys, order, made->count);
    tree_draft tree = {.vertices = keep(arena, made->vertices, made->vertex_count, sizeof(tl_vec3)),
                       .items = tl_arena_allocate(arena, made->count, sizeof(tl_facet))};
    tl_facets facets = {tree.vertices, tree.items, made->count, .convex = convex};
    for (size_t i = 0; i < made->count; i++) {
        tree.items[i] = made->items[order[i]];
        facets.screens |= tree.items[i].screens;
    }
    build_tree(&tree, 0, (uint32_t)made->count);
    facets.nodes = keep(arena, tree.nodes, tree.count, sizeof *tree.nodes);
    free(tree.nodes);
    free(keys);
    free(order);
    return keep(arena, &facets, 1, sizeof facets);
}

const tl_facets *tl_facets_make(const tl_shape *shape, tl_mesh_use use, int dimensions,
                                tl_grain grain, tl_arena *arena)
{
    const double thin = grain.radius - clearances * grain.spacing;
    const bool terrain = shape->type == TL_SHAPE_HEIGHTFIELD;
    draft made = {.dimensions = dimensions};
    if (shape->type == TL_SHAPE_BOX) {
        add_middle_sheet(&made, shape->size, thin);
    } else if (shape->mesh != NULL) {
        add_mesh(&made, shape->mesh, use.parts, grain.spacing, !terrain);
        if (use.wet != TL_WET_BOTH) {
            keep_thin_screens(&made, shape->mesh, use.wet == TL_WET_OUTSIDE, thin);
        }
        if (terrain) {
            const double lowest = tl_vec3_at(shape->mesh->bounds.min, dimensions - 1);
            add_sides(&made, lowest - TL_SIDE_DEPTH * grain.spacing);
        }
        const bool whole =
            use.wet == TL_WET_OUTSIDE && is_convex(&made, convex_slack * grain.spacing);
        for (size_t i = 0; whole && i < made.count; i++) {
            made.items[i].panel = 0;
        }
        grow_panels(&made);
    }
    for (uint32_t i = 0; i < shape->hull_count; i++) {
        add_hull(&made, &shape->hulls[i], i, thin);
    }
    const tl_facets *facets = made.count > 0 ? finish(&made, shape->hull_count > 0, arena) : NULL;
    free(made.vertices);
    free(made.items);
    return facets;
}

void tl_facets_visit(const tl_facets *facets, const tl_bounds *bounds, tl_facets_visitor *visit,
                     void *context)
{
    const struct tl_facets_node *const end = facets->nodes + facets->nodes->size;
    for (const struct tl_facets_node *node = facets->nodes; node < end;) {
        const bool overlaps = tl_bounds_overlap(node->bounds, *bounds);
        for (uint32_t i = 0; overlaps && node->size == 1 && i < node->count; i++) {
            visit(context, &facets->items[node->first + i]);
        }
        node += overlaps ? 1 : node->size;
    }
}
