/* Which particles and vertices make up one drop. Sets are joined from many threads at once, always
 * under the lower of two roots, so a set ends up with its lowest member as its root whatever the
 * order. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "view/mesh/surface_stages.h"

enum {
    VERTICES_A_TASK = 1024
};

/* Particles nearer than this always share a drop; the mesh may join others. */
static const double bond_length = 1.5;

typedef struct search {
    const tl_cloud *cloud;
    const tl_bins *cells;
    _Atomic uint32_t *parents;
    const tl_triangles *mesh;
    float *crowding; /* what is written: the particles', or the vertices' */
} search;

/* The cells that hold all particles within the kernel's reach of one cell. */
typedef struct neighborhood {
    int64_t center[3];
    const tl_bin *bins[27];
    int count;
} neighborhood;

static uint32_t root_of(_Atomic uint32_t *parents, uint32_t item)
{
    for (;;) {
        const uint32_t parent = atomic_load_explicit(&parents[item], memory_order_relaxed);
        const uint32_t above = atomic_load_explicit(&parents[parent], memory_order_relaxed);
        if (above == parent) {
            return parent;
        }
        atomic_store_explicit(&parents[item], above, memory_order_relaxed);
        item = above;
    }
}

static void join(_Atomic uint32_t *parents, uint32_t a, uint32_t b)
{
    for (;;) {
        a = root_of(parents, a);
        b = root_of(parents, b);
        uint32_t high = a > b ? a : b;
        if (a == b || atomic_compare_exchange_weak(&parents[high], &high, a < b ? a : b)) {
            return;
        }
    }
}

static neighborhood look_round(const search *work, const int64_t center[3])
{
    neighborhood near = {.center = {center[0], center[1], center[2]}};
    const bool flat = work->cloud->dimensions == 2;
    for (int i = flat ? 9 : 0; i < (flat ? 18 : 27); i++) {
        const int64_t cell[3] = {center[0] + i % 3 - 1, center[1] + i / 3 % 3 - 1,
                                 center[2] + i / 9 - 1};
        const tl_bin *bin = tl_bins_find(work->cells, cell);
        if (bin != NULL) {
            near.bins[near.count++] = bin;
        }
    }
    return near;
}

/* Joins `item`, which is at `point`, to the particles nearer than `bond`, or else to the nearest.
 * Returns the mean of their `values` weighted by a kernel or, without values, the kernel's sum. */
static float visit(const search *work, const neighborhood *near, uint32_t item, tl_vec3 point,
                   double bond, const float *values)
{
    const double reach = TL_KERNEL_REACH * TL_KERNEL_REACH;
    double weights = 0;
    double sum = 0;
    double least = reach;
    uint32_t nearest = item;
    for (int i = 0; i < near->count; i++) {
        const uint32_t *members = work->cells->members + near->bins[i]->first;
        for (size_t j = 0; j < near->bins[i]->count; j++) {
            const tl_vec3 offset = tl_vec3_sub(work->cloud->points[members[j]], point);
            const double squared = tl_vec3_dot(offset, offset);
            if (squared >= reach) {
                continue;
            }
            const double closeness = 1 - squared / reach;
            const double weight = closeness * closeness * closeness;
            weights += weight;
            sum += values != NULL ? weight * (double)values[members[j]] : 0;
            nearest = squared < least ? members[j] : nearest;
            least = tl_min(squared, least);
            if (squared < bond * bond && members[j] < item) {
                join(work->parents, item, members[j]);
            }
        }
    }
    join(work->parents, item, nearest);
    return (float)(values != NULL && weights > 0 ? sum / weights : weights);
}

static void visit_particles(void *context, size_t item, int worker)
{
    (void)worker;
    const search *work = context;
    const tl_bin *bin = &work->cells->bins[item];
    const neighborhood near = look_round(work, bin->cell);
    for (size_t i = bin->first; i < bin->first + bin->count; i++) {
        const uint32_t particle = work->cells->members[i];
        work->crowding[particle] =
            visit(work, &near, particle, work->cloud->points[particle], bond_length, NULL);
    }
}

static void visit_vertices(void *context, size_t item, int worker)
{
    (void)worker;
    const search *work = context;
    const size_t first = item * VERTICES_A_TASK;
    neighborhood near = {0};
    for (size_t i = first; i < first + VERTICES_A_TASK && i < work->mesh->vertex_count; i++) {
        const tl_vec3 point = work->mesh->vertices[i];
        int64_t cell[3];
        for (int axis = 0; axis < 3; axis++) {
            cell[axis] = (int64_t)floor(tl_vec3_at(point, axis) / work->cells->size);
        }
        if (i == first || memcmp(cell, near.center, sizeof cell) != 0) {
            near = look_round(work, cell);
        }
        work->crowding[i] =
            visit(work, &near, (uint32_t)(work->cloud->count + i), point, 0, work->cloud->crowding);
    }
}

/* `count` sets of one, but for the first `known`, which start as they are in `from`. */
static _Atomic uint32_t *make_forest(size_t count, _Atomic uint32_t *from, size_t known)
{
    _Atomic uint32_t *parents = tl_allocate(count, sizeof *parents);
    for (uint32_t i = 0; i < count; i++) {
        atomic_init(&parents[i], i < known ? root_of(from, i) : i);
    }
    return parents;
}

tl_drops tl_drops_find(tl_cloud *cloud, tl_pool *pool)
{
    tl_drops drops = {
        .parents = make_forest(cloud->count, NULL, 0),
        .cells = tl_bins_create(cloud->points, cloud->count, cloud->dimensions, TL_KERNEL_REACH, 0),
    };
    search work = {cloud, &drops.cells, drops.parents, NULL, cloud->crowding};
    tl_parallel_for(pool, drops.cells.count, visit_particles, &work);
    return drops;
}

void tl_drops_free(tl_drops *drops)
{
    free(drops->parents);
    tl_bins_free(&drops->cells);
}

uint32_t *tl_drops_label(const tl_drops *drops, const tl_cloud *cloud, const tl_triangles *mesh,
                         float *crowding, tl_pool *pool)
{
    const size_t count = cloud->count + mesh->vertex_count;
    search work = {cloud, &drops->cells, make_forest(count, drops->parents, cloud->count), mesh,
                   crowding};
    tl_parallel_for(pool, (mesh->vertex_count + VERTICES_A_TASK - 1) / VERTICES_A_TASK,
                    visit_vertices, &work);
    const uint32_t first = (uint32_t)cloud->count;
    for (size_t i = 0; i < 3 * mesh->count; i += 3) {
        join(work.parents, first + mesh->corners[i], first + mesh->corners[i + 1]);
        join(work.parents, first + mesh->corners[i], first + mesh->corners[i + 2]);
    }
    uint32_t *labels = tl_allocate(count, sizeof *labels);
    for (uint32_t i = 0; i < count; i++) {
        labels[i] = root_of(work.parents, i);
    }
    free(work.parents);
    return labels;
}
