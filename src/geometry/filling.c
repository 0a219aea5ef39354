/* Other shapes than boxes take the cells of a body-centred lattice that have a corner well inside
 * them (Molino and others 2003). */
#include "geometry/filling.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"

/* Of a lattice cell: how far inside a corner must lie. */
static const double least_depth = 0.3;

typedef struct lattice {
    int dimensions;
    size_t counts[3]; /* of points */
    tl_vec3 first, cell;
    size_t capacity; /* of the filling's cells */
} lattice;

double tl_cell_volume(const tl_vec3 *vertices, const uint32_t *cell, int dimensions)
{
    const tl_vec3 from = vertices[cell[0]];
    const tl_vec3 normal =
        tl_vec3_cross(tl_vec3_sub(vertices[cell[1]], from), tl_vec3_sub(vertices[cell[2]], from));
    return dimensions == 2 ? normal.z / 2
                           : tl_vec3_dot(normal, tl_vec3_sub(vertices[cell[3]], from)) / 6;
}

static tl_shape at_home(const tl_shape *shape)
{
    tl_shape own = *shape;
    own.pose = (tl_pose){.rotation = TL_QUAT_IDENTITY};
    return own;
}

static double cells_along(tl_bounds box, int axis, double spacing)
{
    return tl_max(floor(tl_vec3_at(tl_vec3_sub(box.max, box.min), axis) / spacing + 0.5), 1);
}

double tl_filling_cost(const tl_shape *shape, int dimensions, double spacing)
{
    const tl_shape own = at_home(shape);
    const bool grid = shape->type == TL_SHAPE_BOX;
    double count = grid ? 1 : 2;
    for (int axis = 0; axis < dimensions; axis++) {
        count *= cells_along(tl_region_bounds(&own, dimensions), axis, spacing) + (grid ? 1 : 3);
    }
    return count;
}

/* Its planes lie on the sides of the box, and go `margin` cells beyond. */
static lattice lattice_of(tl_bounds box, int dimensions, double spacing, size_t margin)
{
    lattice it = {dimensions, {1, 1, 1}, .capacity = 0};
    for (int axis = 0; axis < dimensions; axis++) {
        const double cells = cells_along(box, axis, spacing);
        const double cell = tl_vec3_at(tl_vec3_sub(box.max, box.min), axis) / cells;
        it.counts[axis] = (size_t)cells + 1 + 2 * margin;
        tl_vec3_set(&it.cell, axis, cell);
        tl_vec3_set(&it.first, axis, tl_vec3_at(box.min, axis) - (double)margin * cell);
    }
    return it;
}

static size_t point_count(const lattice *it)
{
    return it->counts[0] * it->counts[1] * it->counts[2];
}

static size_t stride(const lattice *it, int axis)
{
    return axis == 0 ? 1 : axis == 1 ? it->counts[0] : it->counts[0] * it->counts[1];
}

static size_t place_along(const lattice *it, size_t point, int axis)
{
    return point / stride(it, axis) % it->counts[axis];
}

/* The points, and then as many centres of the cells above them, if `layers` is 2. */
static void lay_points(const lattice *it, size_t layers, tl_filling *filling)
{
    filling->vertex_count = layers * point_count(it);
    filling->vertices = tl_allocate(filling->vertex_count, sizeof *filling->vertices);
    for (size_t i = 0; i < filling->vertex_count; i++) {
        for (int axis = 0; axis < it->dimensions; axis++) {
            const double cells = (double)place_along(it, i, axis) + (i < point_count(it) ? 0 : 0.5);
            tl_vec3_set(&filling->vertices[i], axis,
                        tl_vec3_at(it->first, axis) + cells * tl_vec3_at(it->cell, axis));
        }
    }
}

/* Whether a cell of the lattice lies above a point. */
static bool has_cell(const lattice *it, size_t point)
{
    bool has = true;
    for (int axis = 0; axis < it->dimensions; axis++) {
        has &= place_along(it, point, axis) + 1 < it->counts[axis];
    }
    return has;
}

static void add_cell(lattice *it, tl_filling *filling, const size_t corners[4])
{
    const size_t width = (size_t)it->dimensions + 1;
    filling->cells = tl_reserve(filling->cells, &it->capacity, (filling->cell_count + 1) * width,
                                sizeof *filling->cells);
    uint32_t *cell = filling->cells + filling->cell_count++ * width;
    for (size_t corner = 0; corner < width; corner++) {
        cell[corner] = (uint32_t)corners[corner];
    }
    if (tl_cell_volume(filling->vertices, cell, it->dimensions) < 0) {
        cell[0] = (uint32_t)corners[1];
        cell[1] = (uint32_t)corners[0];
    }
}

/* Every other corner of a lattice cell is cut off, and in 3D a tetrahedron is left. */
static void split_cell(lattice *it, size_t point, tl_filling *filling)
{
    const unsigned count = 1U << it->dimensions;
    const size_t parity =
        place_along(it, point, 0) + place_along(it, point, 1) + place_along(it, point, 2);
    size_t at[8] = {0};
    for (unsigned n = 0; n < count; n++) {
        at[n] = point + (n & 1) + (n >> 1 & 1) * stride(it, 1) + (n >> 2) * stride(it, 2);
        filling->volumes[at[n]] +=
            it->cell.x * it->cell.y * (it->dimensions == 3 ? it->cell.z : 1) / count;
    }
    size_t left[4] = {0};
    for (unsigned n = 0, kept = 0; n < count; n++) {
        if ((parity + (size_t)__builtin_popcount(n)) % 2 == 1) {
            add_cell(it, filling, (size_t[4]){at[n], at[n ^ 1], at[n ^ 2], at[n ^ 4]});
        } else {
            left[kept++] = at[n];
        }
    }
    if (it->dimensions == 3) {
        add_cell(it, filling, left);
    }
}

static void fill_box(tl_bounds box, double spacing, tl_filling *filling)
{
    lattice it = lattice_of(box, filling->dimensions, spacing, 0);
    lay_points(&it, 1, filling);
    filling->volumes = tl_allocate(filling->vertex_count, sizeof *filling->volumes);
    for (size_t point = 0; point < point_count(&it); point++) {
        if (has_cell(&it, point)) {
            split_cell(&it, point, filling);
        }
    }
}

/* It asks only for signs, since a depth means little where the parts of a shape meet. */
static bool is_deep(const lattice *it, const tl_shape *shape, tl_vec3 point)
{
    const double touching = 1e-9 * it->cell.x;
    bool deep = true;
    for (int n = 0; n <= 2 * it->dimensions && deep; n++) {
        const int axis = (n + 1) / 2 - 1;
        const double way = n == 0 ? 0 : (n % 2 ? 1 : -1) * least_depth * tl_vec3_at(it->cell, axis);
        const tl_vec3 probe = tl_vec3_add_scaled(point, tl_vec3_axis(axis), way);
        deep = tl_region_distance_within(shape, it->dimensions, probe, 2 * touching) < touching;
    }
    return deep;
}

/* Those between the centres of a lattice cell and of the one before it along an axis. */
static void add_cells_before(lattice *it, const bool *deep, size_t point, int axis,
                             tl_filling *filling)
{
    const size_t center = point_count(it) + point;
    const size_t u = stride(it, (axis + 1) % it->dimensions);
    const size_t v = it->dimensions == 3 ? stride(it, (axis + 2) % 3) : 0;
    const size_t ring[5] = {point, point + u, point + u + v, point + v, point};
    for (int n = 0; n < (it->dimensions == 3 ? 4 : 2); n++) {
        const size_t corners[4] = {center, center - stride(it, axis), ring[n],
                                   it->dimensions == 3 ? ring[n + 1] : ring[n]};
        if (deep[corners[0]] || deep[corners[1]] || deep[corners[2]] || deep[corners[3]]) {
            add_cell(it, filling, corners);
        }
    }
}

static void drop_unused(tl_filling *filling)
{
    const size_t corners = filling->cell_count * ((size_t)filling->dimensions + 1);
    uint32_t *numbers = tl_allocate(filling->vertex_count, sizeof *numbers);
    for (size_t i = 0; i < corners; i++) {
        numbers[filling->cells[i]] = 1;
    }
    uint32_t count = 0;
    for (size_t vertex = 0; vertex < filling->vertex_count; vertex++) {
        if (numbers[vertex] != 0) {
            filling->vertices[count] = filling->vertices[vertex];
            numbers[vertex] = count++;
        }
    }
    for (size_t i = 0; i < corners; i++) {
        filling->cells[i] = numbers[filling->cells[i]];
    }
    filling->vertex_count = count;
    free(numbers);
}

static void fill_any(const tl_shape *shape, tl_bounds box, double spacing, tl_filling *filling)
{
    const int dimensions = filling->dimensions;
    lattice it = lattice_of(box, dimensions, spacing, 1);
    lay_points(&it, 2, filling);
    bool *deep = tl_allocate(filling->vertex_count, sizeof *deep);
    for (size_t i = 0; i < filling->vertex_count; i++) {
        deep[i] = is_deep(&it, shape, filling->vertices[i]);
    }
    for (size_t point = 0; point < point_count(&it); point++) {
        for (int axis = 0; axis < dimensions && has_cell(&it, point); axis++) {
            if (place_along(&it, point, axis) > 0) {
                add_cells_before(&it, deep, point, axis, filling);
            }
        }
    }
    free(deep);
    drop_unused(filling);
    tl_filling_fit(filling, shape, spacing);
    filling->volumes = tl_allocate(filling->vertex_count, sizeof *filling->volumes);
    for (size_t i = 0; i < filling->cell_count; i++) {
        const uint32_t *cell = filling->cells + i * ((size_t)dimensions + 1);
        const double share = tl_cell_volume(filling->vertices, cell, dimensions) / (dimensions + 1);
        for (int corner = 0; corner <= dimensions; corner++) {
            filling->volumes[cell[corner]] += share;
        }
    }
}

tl_filling tl_filling_make(const tl_shape *shape, int dimensions, double spacing)
{
    const tl_shape own = at_home(shape);
    const tl_bounds box = tl_region_bounds(&own, dimensions);
    tl_filling filling = {.dimensions = dimensions};
    if (shape->type == TL_SHAPE_BOX) {
        fill_box(box, spacing, &filling);
    } else {
        fill_any(&own, box, spacing, &filling);
    }
    for (size_t vertex = 0; vertex < filling.vertex_count; vertex++) {
        filling.vertices[vertex] = tl_pose_apply(shape->pose, filling.vertices[vertex]);
    }
    return filling;
}

void tl_filling_free(tl_filling *filling)
{
    free(filling->vertices);
    free(filling->volumes);
    free(filling->cells);
}

/* The side opposite a corner, counted through all cells. A 2D side has its last corner twice. */
static void side_at(const tl_filling *filling, size_t index, uint32_t side[3])
{
    static const int corners[2][4][3] = {{{1, 2, 2}, {2, 0, 0}, {0, 1, 1}},
                                         {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}}};
    const size_t own = index % ((size_t)filling->dimensions + 1);
    for (int n = 0; n < 3; n++) {
        side[n] = filling->cells[index - own + (size_t)corners[filling->dimensions - 2][own][n]];
    }
}

/* The same for both cells that have it. Two corners and the sum of all three fix it. */
static uint64_t side_key(const tl_filling *filling, size_t index, bool major)
{
    uint32_t side[3];
    side_at(filling, index, side);
    uint64_t least = side[0];
    uint64_t most = side[0];
    for (int n = 1; n < 3; n++) {
        least = side[n] < least ? side[n] : least;
        most = side[n] > most ? side[n] : most;
    }
    const uint64_t sum = filling->dimensions == 3 ? (uint64_t)side[0] + side[1] + side[2] : 0;
    return major ? least << 32 | most : sum;
}

uint32_t *tl_filling_boundary(const tl_filling *filling, size_t *count)
{
    const size_t width = (size_t)filling->dimensions;
    const size_t sides = filling->cell_count * (width + 1);
    uint64_t *keys = tl_allocate(sides, sizeof *keys);
    uint32_t *order = tl_allocate(sides, sizeof *order);
    for (int major = 0; major < 2; major++) {
        for (size_t i = 0; i < sides; i++) {
            order[i] = major ? order[i] : (uint32_t)i;
            keys[i] = side_key(filling, order[i], major);
        }
        tl_sort_keyed(keys, order, sides);
    }
    uint32_t *boundary = tl_allocate(sides, width * sizeof *boundary);
    *count = 0;
    for (size_t i = 0; i < sides; i++) {
        if (i + 1 < sides && keys[i] == keys[i + 1] &&
            side_key(filling, order[i], false) == side_key(filling, order[i + 1], false)) {
            i++;
            continue;
        }
        uint32_t side[3];
        side_at(filling, order[i], side);
        memcpy(boundary + (*count)++ * width, side, width * sizeof *side);
    }
    free(keys);
    free(order);
    return boundary;
}
