/* Marching cubes (Lorensen and Cline 1987) and marching squares, block by block. A cube's polygons
 * are traced from its faces, and two cubes treat the face between them alike, so the mesh closes.
 * Corner c of a cell is bit `axis` of c cells along each axis. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "view/mesh/surface_stages.h"

enum {
    AT_NODE = 3, /* a vertex lies on a node's edge along axis 0, 1 or 2, or at the node */
    PLACES = 4,
    CUBE_PLACES = 8 * PLACES
};

static const int strides[3] = {1, TL_BLOCK_NODES, TL_BLOCK_NODES *TL_BLOCK_NODES};

/* A cube's faces, anticlockwise from outside. */
static const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};

/* One thread's memory. */
typedef struct tracer {
    tl_block block;
    int dimensions;
    bool inside[TL_BLOCK_SIZE];
    uint32_t vertices[TL_BLOCK_SIZE][PLACES]; /* numbers plus 1 */
    tl_skin *skin;
} tracer;

typedef struct job {
    const tl_cloud *cloud;
    tl_bins blocks;
    tracer **tracers; /* by worker */
    tl_skin *patches; /* by block */
} job;

static uint32_t add_vertex(tl_skin *skin, tl_vec3 position, tl_vec3 wall_normal)
{
    const uint32_t vertex = tl_triangles_add_vertex(&skin->mesh, position);
    skin->wall_normals = tl_reserve(skin->wall_normals, &skin->wall_normal_capacity,
                                    skin->mesh.vertex_count, sizeof *skin->wall_normals);
    skin->wall_normals[vertex] = wall_normal;
    return vertex;
}

/* How far a value that is positive at node `from` stays so on the way to `to`. */
static double crossing(const float *values, int from, int to)
{
    return values[to] > 0 ? HUGE_VAL : (double)(values[from] / (values[from] - values[to]));
}

static uint32_t make_vertex(tracer *self, int node, int place)
{
    const tl_block *block = &self->block;
    tl_vec3 position = tl_block_node_position(block, node, self->dimensions);
    tl_vec3 normal = {0, 0, 0};
    if (place != AT_NODE) {
        const bool forward = self->inside[node];
        const int from = forward ? node : node + strides[place];
        const int to = forward ? node + strides[place] : node;
        const double air = crossing(block->fullness, from, to);
        const double wall = crossing(block->clearance, from, to);
        /* Kept off the nodes, where several vertices would coincide. */
        const double share = wall < air ? tl_clamp(wall, 0.01, 0.99) : tl_clamp(air, 0.1, 0.9);
        position = tl_vec3_add_scaled(position, tl_vec3_axis(place),
                                      (forward ? share : 1 - share) / TL_NODES_A_SPACING);
        if (wall < air) {
            normal = tl_field_wall_normal(block, self->dimensions, position);
        }
    }
    return add_vertex(self->skin, position, normal);
}

static int corner_node(int cell, int corner)
{
    return cell + (corner & 1) + (corner >> 1 & 1) * strides[1] + (corner >> 2) * strides[2];
}

/* The place of the vertex between two corners of a cell, or at a corner if they are the same. */
static int place_between(int a, int b)
{
    return (a & b) * PLACES + (a == b ? AT_NODE : (a ^ b) >> 1);
}

static uint32_t vertex_at(tracer *self, int cell, int place)
{
    const int node = corner_node(cell, place / PLACES);
    uint32_t *known = &self->vertices[node][place % PLACES];
    if (*known == 0) {
        *known = make_vertex(self, node, place % PLACES) + 1;
    }
    return *known - 1;
}

/* A polygon of six or more may touch one face of its cube twice, and a diagonal in that face
 * could be the next cube's too. So those are filled from their middle. */
static void fill_polygon(tracer *self, const uint32_t *polygon, int count)
{
    tl_skin *skin = self->skin;
    if (count < 6 || self->dimensions == 2) {
        for (int i = 2; i < count; i++) {
            tl_triangles_add(&skin->mesh, polygon[0], polygon[i - 1], polygon[i]);
        }
        return;
    }
    tl_vec3 middle = {0, 0, 0};
    for (int i = 0; i < count; i++) {
        middle = tl_vec3_add_scaled(middle, skin->mesh.vertices[polygon[i]], 1.0 / count);
    }
    const uint32_t center = add_vertex(skin, middle, (tl_vec3){0, 0, 0});
    for (int i = 0; i < count; i++) {
        tl_triangles_add(&skin->mesh, center, polygon[i], polygon[(i + 1) % count]);
    }
}

/* A bit for each corner that is in the liquid. */
static int corners_inside(const tracer *self, int cell)
{
    int corners = 0;
    for (int corner = 0; corner < 1 << self->dimensions; corner++) {
        corners |= self->inside[corner_node(cell, corner)] << corner;
    }
    return corners;
}

/* Going round a face, the contour runs from where we enter the liquid to where we next leave it. */
static void trace_cube(tracer *self, int cell, int corners)
{
    int next[CUBE_PLACES];
    memset(next, -1, sizeof next);
    for (int side = 0; side < 6 * 4; side++) {
        const int *face = faces[side / 4];
        int last = side + 1;
        if (corners >> face[side % 4] & 1 || !(corners >> face[last % 4] & 1)) {
            continue;
        }
        while (corners >> face[(last + 1) % 4] & 1) {
            last++;
        }
        next[place_between(face[side % 4], face[(side + 1) % 4])] =
            place_between(face[last % 4], face[(last + 1) % 4]);
    }
    for (int start = 0; start < CUBE_PLACES; start++) {
        uint32_t polygon[12];
        int count = 0;
        for (int place = start; next[place] >= 0;) {
            polygon[count++] = vertex_at(self, cell, place);
            const int following = next[place];
            next[place] = -1;
            place = following;
        }
        fill_polygon(self, polygon, count);
    }
}

static void trace_cubes(tracer *self)
{
    for (int row = 0; row < TL_BLOCK_CELLS * TL_BLOCK_CELLS; row++) {
        const int first = row % TL_BLOCK_CELLS * strides[1] + row / TL_BLOCK_CELLS * strides[2];
        for (int cell = first; cell < first + TL_BLOCK_CELLS; cell++) {
            const bool *at = self->inside + cell;
            const bool *above = at + strides[2];
            const int count = at[0] + at[1] + at[strides[1]] + at[strides[1] + 1] + above[0] +
                              above[1] + above[strides[1]] + above[strides[1] + 1];
            if (count % 8 != 0) {
                trace_cube(self, cell, corners_inside(self, cell));
            }
        }
    }
}

static void trace_square(tracer *self, int cell, int corners)
{
    static const int ring[5] = {0, 1, 3, 2, 0};
    uint32_t polygon[6];
    int count = 0;
    for (int i = 0; i < 4; i++) {
        if (corners >> ring[i] & 1) {
            polygon[count++] = vertex_at(self, cell, place_between(ring[i], ring[i]));
        }
        if ((corners >> ring[i] ^ corners >> ring[i + 1]) & 1) {
            polygon[count++] = vertex_at(self, cell, place_between(ring[i], ring[i + 1]));
        }
    }
    fill_polygon(self, polygon, count);
}

/* Whether a node in the liquid is a vertex. It is if it is on the edge of its block or a corner of
 * a cell that is not full: the rest are left out, to save triangles. */
static bool is_vertex(const tracer *self, int node)
{
    if (node % TL_BLOCK_NODES % TL_BLOCK_CELLS == 0 ||
        node / TL_BLOCK_NODES % TL_BLOCK_CELLS == 0) {
        return true;
    }
    for (int i = 0; i < 9; i++) {
        if (!self->inside[node + i % 3 - 1 + (i / 3 - 1) * TL_BLOCK_NODES]) {
            return true;
        }
    }
    return false;
}

/* Fills a row of full cells, from `first` up to `end`. */
static void fill_strip(tracer *self, int first, int end)
{
    uint32_t latest[2] = {vertex_at(self, first, AT_NODE),
                          vertex_at(self, first + strides[1], AT_NODE)};
    for (int node = first + 1; node <= end; node++) {
        for (int side = 0; side < 2; side++) {
            if (is_vertex(self, node + side * strides[1])) {
                const uint32_t vertex = vertex_at(self, node + side * strides[1], AT_NODE);
                tl_triangles_add(&self->skin->mesh, latest[1], latest[0], vertex);
                latest[side] = vertex;
            }
        }
    }
}

static void trace_squares(tracer *self)
{
    const int full = 15;
    for (int row = 0; row < TL_BLOCK_CELLS; row++) {
        const int end = row * strides[1] + TL_BLOCK_CELLS;
        for (int cell = row * strides[1]; cell < end; cell++) {
            const int first = cell;
            while (cell < end && corners_inside(self, cell) == full) {
                cell++;
            }
            if (cell > first) {
                fill_strip(self, first, cell);
            }
            if (cell < end) {
                trace_square(self, cell, corners_inside(self, cell));
            }
        }
    }
}

static void trace_block(void *context, size_t item, int worker)
{
    const job *work = context;
    if (work->tracers[worker] == NULL) {
        work->tracers[worker] = tl_allocate(1, sizeof(tracer));
        work->tracers[worker]->block.walls =
            tl_allocate(work->cloud->wall_count, sizeof(const tl_shape *));
    }
    tracer *self = work->tracers[worker];
    self->dimensions = work->cloud->dimensions;
    self->skin = &work->patches[item];
    tl_field_sample(&self->block, work->cloud, &work->blocks, item);
    const size_t node_count = self->dimensions == 3 ? TL_BLOCK_SIZE : (size_t)strides[2];
    size_t inside_count = 0;
    for (size_t i = 0; i < node_count; i++) {
        self->inside[i] = self->block.fullness[i] > 0 && self->block.clearance[i] > 0;
        inside_count += self->inside[i];
    }
    if (inside_count > 0 && inside_count < TL_BLOCK_SIZE) {
        memset(self->vertices, 0, node_count * sizeof *self->vertices);
        (self->dimensions == 3 ? trace_cubes : trace_squares)(self);
    }
}

/* Vertices on the faces of blocks, which several blocks make to the same bits. */
typedef struct seam {
    uint32_t *slots; /* a hash table of vertex numbers plus 1 */
    size_t mask;
} seam;

static bool on_seam(tl_vec3 position, const tl_bin *block)
{
    for (int axis = 0; axis < 3; axis++) {
        const int64_t first = block->cell[axis] * TL_BLOCK_CELLS;
        if (tl_vec3_at(position, axis) == tl_node_coordinate(first) ||
            tl_vec3_at(position, axis) == tl_node_coordinate(first + TL_BLOCK_CELLS)) {
            return true;
        }
    }
    return false;
}

static uint32_t weld(tl_skin *skin, const seam *shared, tl_vec3 position, tl_vec3 wall_normal)
{
    const int64_t place[3] = {(int64_t)(position.x * 8), (int64_t)(position.y * 8),
                              (int64_t)(position.z * 8)};
    for (uint64_t hash = tl_bins_hash(place);; hash++) {
        uint32_t *slot = &shared->slots[hash & shared->mask];
        if (*slot == 0) {
            *slot = add_vertex(skin, position, wall_normal) + 1;
        }
        const tl_vec3 known = skin->mesh.vertices[*slot - 1];
        if (known.x == position.x && known.y == position.y && known.z == position.z) {
            return *slot - 1;
        }
    }
}

static void sew_on(tl_skin *skin, const seam *shared, const tl_skin *patch, const tl_bin *block)
{
    uint32_t *numbers = tl_allocate(patch->mesh.vertex_count, sizeof *numbers);
    for (size_t i = 0; i < patch->mesh.vertex_count; i++) {
        const tl_vec3 position = patch->mesh.vertices[i];
        numbers[i] = on_seam(position, block) ? weld(skin, shared, position, patch->wall_normals[i])
                                              : add_vertex(skin, position, patch->wall_normals[i]);
    }
    for (size_t i = 0; i < patch->mesh.count; i++) {
        const uint32_t *corners = patch->mesh.corners + 3 * i;
        tl_triangles_add(&skin->mesh, numbers[corners[0]], numbers[corners[1]],
                         numbers[corners[2]]);
    }
    free(numbers);
}

tl_skin tl_skin_contour(const tl_cloud *cloud, tl_pool *pool)
{
    job work = {.cloud = cloud, .blocks = tl_field_blocks(cloud)};
    work.tracers = tl_allocate((size_t)tl_pool_size(pool), sizeof(tracer *));
    work.patches = tl_allocate(work.blocks.count, sizeof *work.patches);
    tl_parallel_for(pool, work.blocks.count, trace_block, &work);

    size_t vertex_count = 0;
    for (size_t i = 0; i < work.blocks.count; i++) {
        vertex_count += work.patches[i].mesh.vertex_count;
    }
    seam shared = {.mask = 1};
    while (shared.mask <= vertex_count) {
        shared.mask = 2 * shared.mask + 1;
    }
    shared.slots = tl_allocate(shared.mask + 1, sizeof *shared.slots);
    tl_skin skin = {0};
    for (size_t i = 0; i < work.blocks.count; i++) {
        sew_on(&skin, &shared, &work.patches[i], &work.blocks.bins[i]);
        tl_skin_free(&work.patches[i]);
    }

    for (int i = 0; i < tl_pool_size(pool); i++) {
        if (work.tracers[i] != NULL) {
            free(work.tracers[i]->block.walls);
        }
        free(work.tracers[i]);
    }
    free(shared.slots);
    free(work.tracers);
    free(work.patches);
    tl_bins_free(&work.blocks);
    return skin;
}

void tl_skin_free(tl_skin *skin)
{
    tl_triangles_free(&skin->mesh);
    free(skin->wall_normals);
    *skin = (tl_skin){0};
}
