/* Smoothing, and the volume of each drop. The bulk is smoothed most and spray least, since
 * smoothing shrinks what is thin. Vertices on a wall, and those next to
 * them, only slide along it. */
#include <stdlib.h>
#include <string.h>

#include "base/buckets.h"
#include "base/memory.h"
#include "view/mesh/surface_stages.h"

enum {
    SMOOTHINGS = 24, /* even, so that the result ends up where the input was */
    CORRECTIONS = 4,
    FOLLOWINGS = 4,
    VERTICES_A_TASK = 4096
};

/* How far a surface may be moved to hold its volume. Further in, a sheet would turn inside out. */
static const double most_inward = 0.25;
static const double most_outward = 0.75;

/* What bounds the liquid: triangles in 3D, and the edges of the outline in 2D. */
typedef struct boundary {
    const uint32_t *corners;
    size_t count;
    size_t order; /* corners a facet */
} boundary;

/* Vertex v has neighbors[starts[v]] up to neighbors[starts[v + 1]]. */
typedef struct adjacency {
    uint32_t *starts;
    uint32_t *neighbors;
} adjacency;

typedef struct relaxation {
    tl_skin *skin;
    boundary facets;
    adjacency links;
    float *crowding; /* by vertex */
    const tl_vec3 *from;
    tl_vec3 *to;
} relaxation;

typedef struct drop {
    double wanted;
    double volume;
    double rate;   /* of the volume with the offset */
    double offset; /* of its surface so far */
    double step;   /* the latest part of that */
} drop;

/* Links each corner of a facet to the next, which on a closed boundary finds every neighbour. */
static adjacency link_vertices(boundary facets, size_t vertex_count)
{
    const size_t count = facets.count * facets.order;
    adjacency links = {tl_allocate(vertex_count + 2, sizeof *links.starts),
                       tl_allocate(count, sizeof *links.neighbors)};
    for (size_t i = 0; i < count; i++) {
        tl_buckets_count(links.starts, facets.corners[i]);
    }
    tl_buckets_open(links.starts, vertex_count);
    for (size_t i = 0; i < count; i++) {
        const size_t next = (i + 1) % facets.order == 0 ? i + 1 - facets.order : i + 1;
        links.neighbors[tl_buckets_place(links.starts, facets.corners[i])] = facets.corners[next];
    }
    return links;
}

static bool is_zero(tl_vec3 v)
{
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* What is left of a move once it keeps its distance from the walls at and next to a vertex. */
static tl_vec3 along_walls(const relaxation *work, size_t vertex, tl_vec3 move)
{
    const size_t end = work->links.starts[vertex + 1];
    for (size_t i = work->links.starts[vertex]; i <= end; i++) {
        const tl_vec3 normal =
            work->skin->wall_normals[i < end ? work->links.neighbors[i] : vertex];
        if (!is_zero(normal)) {
            move = tl_vec3_add_scaled(move, normal, -tl_vec3_dot(move, normal));
        }
    }
    return move;
}

/* The share of the way to its neighbours' mean that a vertex goes in one smoothing. */
static double mobility(const relaxation *work, size_t vertex)
{
    const bool flat = work->facets.order == 2;
    const double thin = flat ? 1.6 : 2.6; /* the crowding at the rim of a sheet, or a little more */
    const double bulk = flat ? 2.5 : 3.9; /* just under that at the surface of a pool */
    const double share = tl_clamp(((double)work->crowding[vertex] - thin) / (bulk - thin), 0, 1);
    return (flat ? 0.3 : 0.7) * tl_max(share * share * (3 - 2 * share), 0.04);
}

/* The free surface takes no notice of the part below it on a wall, which would drag it down. */
static tl_vec3 smoothed(const relaxation *work, size_t vertex)
{
    const tl_vec3 *wall_normals = work->skin->wall_normals;
    const bool on_wall = !is_zero(wall_normals[vertex]);
    const tl_vec3 position = work->from[vertex];
    tl_vec3 sum = {0, 0, 0};
    int count = 0;
    bool near_wall = on_wall;
    for (size_t i = work->links.starts[vertex]; i < work->links.starts[vertex + 1]; i++) {
        const uint32_t other = work->links.neighbors[i];
        const bool other_on_wall = !is_zero(wall_normals[other]);
        near_wall |= other_on_wall;
        if (on_wall || !other_on_wall) {
            sum = tl_vec3_add(sum, tl_vec3_sub(work->from[other], position));
            count++;
        }
    }
    if (count == 0) {
        return position;
    }
    return tl_vec3_add_scaled(position, near_wall ? along_walls(work, vertex, sum) : sum,
                              mobility(work, vertex) / count);
}

static void smooth_some(void *context, size_t item, int worker)
{
    (void)worker;
    const relaxation *work = context;
    const size_t first = item * VERTICES_A_TASK;
    for (size_t i = first; i < first + VERTICES_A_TASK && i < work->skin->mesh.vertex_count; i++) {
        work->to[i] = smoothed(work, i);
    }
}

static void smooth(relaxation *work, tl_pool *pool)
{
    const size_t count = work->skin->mesh.vertex_count;
    tl_vec3 *const copies[2] = {work->skin->mesh.vertices, tl_allocate(count, sizeof(tl_vec3))};
    for (int i = 0; i < SMOOTHINGS; i++) {
        work->from = copies[i % 2];
        work->to = copies[1 - i % 2];
        tl_parallel_for(pool, (count + VERTICES_A_TASK - 1) / VERTICES_A_TASK, smooth_some, work);
    }
    free(copies[1]);
}

/* The outward normal of a facet, as long as the facet is large. */
static tl_vec3 facet_normal(const relaxation *work, const uint32_t *corners)
{
    const tl_vec3 *vertices = work->skin->mesh.vertices;
    const tl_vec3 edge = tl_vec3_sub(vertices[corners[1]], vertices[corners[0]]);
    if (work->facets.order == 2) {
        return (tl_vec3){edge.y, -edge.x, 0};
    }
    const tl_vec3 other = tl_vec3_sub(vertices[corners[2]], vertices[corners[0]]);
    return tl_vec3_scale(tl_vec3_cross(edge, other), 0.5);
}

static tl_vec3 *outward_directions(const relaxation *work)
{
    const size_t order = work->facets.order;
    tl_vec3 *directions = tl_allocate(work->skin->mesh.vertex_count, sizeof *directions);
    for (size_t i = 0; i < work->facets.count; i++) {
        const uint32_t *corners = work->facets.corners + order * i;
        const tl_vec3 normal = facet_normal(work, corners);
        for (size_t j = 0; j < order; j++) {
            directions[corners[j]] = tl_vec3_add(directions[corners[j]], normal);
        }
    }
    for (size_t i = 0; i < work->skin->mesh.vertex_count; i++) {
        directions[i] = along_walls(work, i, tl_vec3_normalize(directions[i]));
    }
    return directions;
}

/* Numbers the drops from 0 in place of their first members, and counts their particles. */
static drop *list_drops(uint32_t *labels, size_t particle_count, size_t vertex_count, size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < particle_count + vertex_count; i++) {
        labels[i] = labels[i] == i ? (uint32_t)(*count)++ : labels[labels[i]];
    }
    drop *drops = tl_allocate(*count, sizeof *drops);
    for (size_t i = 0; i < particle_count; i++) {
        drops[labels[i]].wanted += 1;
    }
    return drops;
}

/* Each facet adds its cone from one of its drop's own vertices, so far drops lose no digits. */
static void measure(const relaxation *work, const uint32_t *labels, const tl_vec3 *directions,
                    drop *drops, size_t drop_count)
{
    const size_t order = work->facets.order;
    const tl_vec3 *vertices = work->skin->mesh.vertices;
    uint32_t *apexes = tl_allocate(drop_count, sizeof *apexes);
    for (uint32_t i = 0; i < work->skin->mesh.vertex_count; i++) {
        apexes[labels[i]] = i;
        drops[labels[i]].volume = 0;
        drops[labels[i]].rate = 0;
    }
    for (size_t i = 0; i < work->facets.count; i++) {
        const uint32_t *corners = work->facets.corners + order * i;
        const uint32_t label = labels[corners[0]];
        const tl_vec3 share = tl_vec3_scale(facet_normal(work, corners), 1 / (double)order);
        const tl_vec3 arm = tl_vec3_sub(vertices[corners[0]], vertices[apexes[label]]);
        drops[label].volume += tl_vec3_dot(share, arm);
        for (size_t j = 0; j < order; j++) {
            drops[label].rate += tl_vec3_dot(share, directions[corners[j]]);
        }
    }
    free(apexes);
}

/* Newton's method, on one offset a drop. */
static void hold_volume(const relaxation *work, const uint32_t *labels, drop *drops,
                        size_t drop_count)
{
    tl_triangles *mesh = &work->skin->mesh;
    tl_vec3 *directions = outward_directions(work);
    for (int round = 0; round < CORRECTIONS; round++) {
        measure(work, labels, directions, drops, drop_count);
        for (drop *one = drops; one < drops + drop_count; one++) {
            const double needed = one->rate > 0 ? (one->wanted - one->volume) / one->rate : 0;
            one->step = tl_clamp(one->offset + needed, -most_inward, most_outward) - one->offset;
            one->offset += one->step;
        }
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            mesh->vertices[i] =
                tl_vec3_add_scaled(mesh->vertices[i], directions[i], drops[labels[i]].step);
        }
    }
    measure(work, labels, directions, drops, drop_count);
    free(directions);
}

/* In 2D, inner vertices move as those round them did, so that the outline does not cross them. */
static void follow_outline(const relaxation *work, const tl_vec3 *before)
{
    tl_triangles *mesh = &work->skin->mesh;
    const adjacency all =
        link_vertices((boundary){mesh->corners, mesh->count, 3}, mesh->vertex_count);
    for (size_t turn = 0; turn < FOLLOWINGS * mesh->vertex_count; turn++) {
        const size_t vertex = turn % mesh->vertex_count;
        if (work->links.starts[vertex + 1] > work->links.starts[vertex]) {
            continue;
        }
        tl_vec3 sum = {0, 0, 0};
        double weights = 0;
        for (size_t i = all.starts[vertex]; i < all.starts[vertex + 1]; i++) {
            const uint32_t other = all.neighbors[i];
            const tl_vec3 edge = tl_vec3_sub(before[other], before[vertex]);
            const double weight = 1 / tl_vec3_dot(edge, edge);
            sum =
                tl_vec3_add_scaled(sum, tl_vec3_sub(mesh->vertices[other], before[other]), weight);
            weights += weight;
        }
        mesh->vertices[vertex] = tl_vec3_add_scaled(before[vertex], sum, 1 / weights);
    }
    free(all.starts);
    free(all.neighbors);
}

void tl_skin_relax(tl_skin *skin, const tl_cloud *cloud, const tl_drops *drops, float *excess,
                   tl_pool *pool)
{
    const tl_triangles *mesh = &skin->mesh;
    relaxation work = {.skin = skin, .facets = {mesh->corners, mesh->count, 3}};
    uint32_t *outline = NULL;
    tl_vec3 *before = NULL;
    if (cloud->dimensions == 2 && mesh->count > 0) {
        outline = tl_triangles_outline(mesh, &work.facets.count);
        work.facets.corners = outline;
        work.facets.order = 2;
        before = tl_allocate(mesh->vertex_count, sizeof *before);
        memcpy(before, mesh->vertices, mesh->vertex_count * sizeof *before);
    }
    work.links = link_vertices(work.facets, mesh->vertex_count);
    work.crowding = tl_allocate(mesh->vertex_count, sizeof *work.crowding);
    uint32_t *labels = tl_drops_label(drops, cloud, mesh, work.crowding, pool);
    size_t drop_count = 0;
    drop *list = list_drops(labels, cloud->count, mesh->vertex_count, &drop_count);

    smooth(&work, pool);
    hold_volume(&work, labels + cloud->count, list, drop_count);
    if (before != NULL) {
        follow_outline(&work, before);
    }
    for (size_t i = 0; i < cloud->count; i++) {
        excess[i] = (float)(list[labels[i]].volume / list[labels[i]].wanted - 1);
    }

    free(list);
    free(labels);
    free(work.crowding);
    free(work.links.starts);
    free(work.links.neighbors);
    free(before);
    free(outline);
}
