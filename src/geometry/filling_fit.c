/* Vertices move one at a time, and never so that a cell gets too flat: the flattest sets the
 * substep. A point outside goes to the nearest of the surface, which finds its sharp edges. */
#include <stdlib.h>

#include "base/buckets.h"
#include "base/memory.h"
#include "geometry/filling.h"

enum {
    SWEEPS = 8,
    HALVINGS = 20, /* of a spacing, in search of the surface */
    TRIES = 4      /* at a move, each half as long */
};

/* A cell's least height, over the lattice's own, that any move may leave. */
static const double flattest = 0.4;

/* Spacings by which the boundary may be moved to make up the volume that its flat sides miss. */
static const double greatest_swelling = 0.15;

/* Spacings that a vertex may go to reach an edge. */
static const double longest_slide = 0.7;

typedef struct fitting {
    tl_filling *filling;
    const tl_shape *shape;
    double spacing;
    size_t width;     /* corners of a cell */
    uint32_t *starts; /* of each vertex's cells */
    uint32_t *around; /* those */
    uint32_t *sides;
    size_t side_count;
    tl_vec3 *normals; /* by vertex: the gradient of the volume, which is 0 inside */
    double lowest;    /* m */
} fitting;

static void list_cells(fitting *it)
{
    const tl_filling *filling = it->filling;
    const size_t corners = filling->cell_count * it->width;
    it->starts = tl_allocate(filling->vertex_count + 2, sizeof *it->starts);
    it->around = tl_allocate(corners, sizeof *it->around);
    for (size_t i = 0; i < corners; i++) {
        tl_buckets_count(it->starts, filling->cells[i]);
    }
    tl_buckets_open(it->starts, filling->vertex_count);
    for (size_t i = 0; i < corners; i++) {
        it->around[tl_buckets_place(it->starts, filling->cells[i])] = (uint32_t)(i / it->width);
    }
}

/* Outward, and as long as the side is large. */
static tl_vec3 side_normal(const tl_filling *filling, uint32_t a, uint32_t b, uint32_t c)
{
    const tl_vec3 *at = filling->vertices;
    const tl_vec3 along = tl_vec3_sub(at[b], at[a]);
    return filling->dimensions == 2
               ? (tl_vec3){along.y, -along.x, 0}
               : tl_vec3_scale(tl_vec3_cross(along, tl_vec3_sub(at[c], at[a])), 0.5);
}

static void find_normals(const fitting *it)
{
    const size_t width = it->width - 1;
    for (size_t i = 0; i < it->side_count * width; i++) {
        it->normals[it->sides[i]] = (tl_vec3){0};
    }
    for (size_t i = 0; i < it->side_count * width; i++) {
        const uint32_t *side = it->sides + i / width * width;
        it->normals[it->sides[i]] = tl_vec3_add_scaled(
            it->normals[it->sides[i]], side_normal(it->filling, side[0], side[1], side[width - 1]),
            1 / (double)width);
    }
}

static double least_height(const fitting *it, size_t index)
{
    const uint32_t *cell = it->filling->cells + index * it->width;
    double largest = 0;
    for (size_t n = 0; n < it->width; n++) {
        const tl_vec3 normal =
            side_normal(it->filling, cell[n], cell[(n + 1) % it->width], cell[(n + 2) % it->width]);
        largest = tl_max(largest, tl_vec3_dot(normal, normal));
    }
    const int dimensions = it->filling->dimensions;
    return dimensions * tl_cell_volume(it->filling->vertices, cell, dimensions) / sqrt(largest);
}

static double least_around(const fitting *it, size_t vertex)
{
    double least = HUGE_VAL;
    for (size_t n = it->starts[vertex]; n < it->starts[vertex + 1]; n++) {
        least = tl_min(least, least_height(it, it->around[n]));
    }
    return least;
}

/* Takes as much of a move as leaves its cells this high. */
static void try_move(const fitting *it, size_t vertex, tl_vec3 move, double lowest)
{
    tl_vec3 *own = &it->filling->vertices[vertex];
    const tl_vec3 from = *own;
    for (int n = 0; n < TRIES; n++, move = tl_vec3_scale(move, 0.5)) {
        *own = tl_vec3_add(from, move);
        if (least_around(it, vertex) >= lowest) {
            return;
        }
    }
    *own = from;
}

static double distance_at(const fitting *it, tl_vec3 point)
{
    return tl_region_distance_within(it->shape, it->filling->dimensions, point, 2 * it->spacing);
}

static tl_vec3 way_to_surface(const fitting *it, tl_vec3 point, tl_vec3 outward)
{
    const double tiny = 1e-6 * it->spacing;
    const double distance = distance_at(it, point);
    if (distance > tiny) {
        tl_vec3 slope = {0};
        for (int axis = 0; axis < it->filling->dimensions; axis++) {
            const tl_vec3 beside = tl_vec3_add_scaled(point, tl_vec3_axis(axis), tiny);
            tl_vec3_set(&slope, axis, distance_at(it, beside) - distance);
        }
        return tl_vec3_scale(tl_vec3_normalize(slope), -distance);
    }
    double inside = 0;
    double step = it->spacing / 2;
    if (distance_at(it, tl_vec3_add_scaled(point, outward, 4 * tiny)) > tiny) {
        return (tl_vec3){0};
    }
    for (int n = 0; n < HALVINGS; n++, step /= 2) {
        inside +=
            distance_at(it, tl_vec3_add_scaled(point, outward, inside + step)) > tiny ? 0 : step;
    }
    return tl_vec3_scale(outward, inside);
}

/* Beside a sharp edge the normal leans over it, so the nearest point to one far out along it is on
 * the edge. On a smooth side that is the vertex itself, or nearly. */
static void seek_edge(const fitting *it, size_t vertex, tl_vec3 outward)
{
    const tl_vec3 out = tl_vec3_scale(outward, it->spacing);
    const tl_vec3 back =
        way_to_surface(it, tl_vec3_add(it->filling->vertices[vertex], out), outward);
    const tl_vec3 move = tl_vec3_add(out, back);
    if (tl_vec3_length(move) < it->spacing * longest_slide) {
        try_move(it, vertex, move, it->lowest);
    }
}

/* Towards the middle of its neighbours, if its flattest cell is low and gains by it. */
static void make_room(const fitting *it, size_t vertex)
{
    const double least = least_around(it, vertex);
    if (least > 1.2 * it->lowest) {
        return;
    }
    const tl_vec3 *at = it->filling->vertices;
    tl_vec3 sum = {0};
    for (size_t n = it->starts[vertex]; n < it->starts[vertex + 1]; n++) {
        for (size_t corner = 0; corner < it->width; corner++) {
            const uint32_t other = it->filling->cells[it->around[n] * it->width + corner];
            sum = tl_vec3_add(sum, tl_vec3_sub(at[other], at[vertex]));
        }
    }
    const size_t count = (it->starts[vertex + 1] - it->starts[vertex]) * (it->width - 1);
    const tl_vec3 normal = tl_vec3_normalize(it->normals[vertex]);
    const tl_vec3 move = tl_vec3_add_scaled(sum, normal, -tl_vec3_dot(sum, normal));
    try_move(it, vertex, tl_vec3_scale(move, 1 / (double)count), 1.01 * least);
}

static void sweep(const fitting *it, bool sharpens)
{
    const tl_filling *filling = it->filling;
    find_normals(it);
    for (size_t vertex = 0; vertex < filling->vertex_count; vertex++) {
        make_room(it, vertex);
    }
    for (size_t vertex = 0; vertex < filling->vertex_count; vertex++) {
        const tl_vec3 outward = tl_vec3_normalize(it->normals[vertex]);
        if (tl_vec3_length(outward) > 0 && sharpens) {
            seek_edge(it, vertex, outward);
        } else if (tl_vec3_length(outward) > 0) {
            try_move(it, vertex, way_to_surface(it, filling->vertices[vertex], outward),
                     it->lowest);
        }
    }
}

static void match_volume(const fitting *it)
{
    const tl_filling *filling = it->filling;
    double lacking = tl_region_volume(it->shape, filling->dimensions);
    for (size_t i = 0; i < filling->cell_count; i++) {
        lacking -=
            tl_cell_volume(filling->vertices, filling->cells + i * it->width, filling->dimensions);
    }
    find_normals(it);
    double area = 0;
    for (size_t vertex = 0; vertex < filling->vertex_count; vertex++) {
        area += tl_vec3_length(it->normals[vertex]);
    }
    const double most = greatest_swelling * it->spacing;
    const double swelling = tl_clamp(lacking / area, -most, most);
    for (size_t vertex = 0; vertex < filling->vertex_count; vertex++) {
        if (tl_vec3_length(it->normals[vertex]) > 0) {
            try_move(it, vertex, tl_vec3_scale(tl_vec3_normalize(it->normals[vertex]), swelling),
                     0.9 * it->lowest);
        }
    }
}

void tl_filling_fit(tl_filling *filling, const tl_shape *shape, double spacing)
{
    if (filling->cell_count == 0) {
        return;
    }
    fitting it = {filling, shape, spacing, (size_t)filling->dimensions + 1, .lowest = 0};
    list_cells(&it);
    it.sides = tl_filling_boundary(filling, &it.side_count);
    it.normals = tl_allocate(filling->vertex_count, sizeof *it.normals);
    it.lowest = flattest * least_height(&it, 0);
    for (int n = 0; n < SWEEPS; n++) {
        sweep(&it, n % 3 == 2);
    }
    match_volume(&it);
    free(it.starts);
    free(it.around);
    free(it.sides);
    free(it.normals);
}
