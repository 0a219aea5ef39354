/* How full of liquid each node of the grid is. Cubic B-splines on a lattice sum to 1, so liquid at
 * rest has a flat surface. Near a wall, fullness is a share of the space that the wall leaves. */
#include <string.h>

#include "view/mesh/surface_stages.h"

enum {
    REACH_NODES = TL_KERNEL_REACH * TL_NODES_A_SPACING
};

/* A wall further from a node than this does nothing to it. */
static const double wall_reach = 1.5;

static float spline(float x)
{
    const float outer = 2 - fabsf(x);
    const float inner = outer > 1 ? outer - 1 : 0;
    return outer > 0 ? (outer * outer * outer - 4 * inner * inner * inner) / 6 : 0;
}

tl_bins tl_field_blocks(const tl_cloud *cloud)
{
    /* A cell wider than the kernel, so that no contour runs into a block that is left out. */
    return tl_bins_create(cloud->points, cloud->count, cloud->dimensions,
                          (double)TL_BLOCK_CELLS / TL_NODES_A_SPACING,
                          TL_KERNEL_REACH + 1.0 / TL_NODES_A_SPACING);
}

/* The nodes of a block that a particle reaches along one axis, and its kernel there. */
typedef struct span {
    int first, count;
    float kernel[2 * REACH_NODES];
} span;

static span span_of(double coordinate, int64_t block_first)
{
    const int below = (int)((int64_t)floor(coordinate * TL_NODES_A_SPACING - 0.5) - block_first);
    const int end = below + REACH_NODES < TL_BLOCK_NODES ? below + REACH_NODES + 1 : TL_BLOCK_NODES;
    span nodes = {.first = below >= REACH_NODES ? below - REACH_NODES + 1 : 0};
    nodes.count = end - nodes.first;
    for (int i = 0; i < nodes.count; i++) {
        const double node = tl_node_coordinate(block_first + nodes.first + i);
        nodes.kernel[i] = spline((float)(node - coordinate));
    }
    return nodes;
}

static void spread(tl_block *block, tl_vec3 point, float weight, int dimensions)
{
    const span x = span_of(point.x, block->first[0]);
    const span y = span_of(point.y, block->first[1]);
    const span z = dimensions == 3 ? span_of(point.z, block->first[2]) : (span){0, 1, {1}};
    for (int k = 0; k < z.count; k++) {
        for (int j = 0; j < y.count; j++) {
            const int row = ((z.first + k) * TL_BLOCK_NODES + y.first + j) * TL_BLOCK_NODES;
            const float share = weight * z.kernel[k] * y.kernel[j];
            for (int i = 0; i < x.count; i++) {
                block->fullness[row + x.first + i] += share * x.kernel[i];
            }
        }
    }
}

tl_vec3 tl_block_node_position(const tl_block *block, int node, int dimensions)
{
    const int row = node / TL_BLOCK_NODES;
    return (tl_vec3){
        tl_node_coordinate(block->first[0] + node % TL_BLOCK_NODES),
        tl_node_coordinate(block->first[1] + row % TL_BLOCK_NODES),
        dimensions == 3 ? tl_node_coordinate(block->first[2] + row / TL_BLOCK_NODES) : 0,
    };
}

static void find_walls(tl_block *block, const tl_cloud *cloud, int node_count)
{
    const tl_vec3 center = tl_block_node_position(block, node_count / 2, cloud->dimensions);
    const double radius = (double)TL_BLOCK_CELLS / TL_NODES_A_SPACING; /* over half a diagonal */
    block->wall_count = 0;
    for (size_t i = 0; i < cloud->wall_count; i++) {
        if (tl_region_distance(&cloud->walls[i], cloud->dimensions, center) < radius + wall_reach) {
            block->walls[block->wall_count++] = &cloud->walls[i];
        }
    }
}

/* A wall takes up as much of a node as a lattice of particles in its place would. */
static void meet_walls(tl_block *block, int node, int dimensions)
{
    const tl_vec3 position = tl_block_node_position(block, node, dimensions);
    for (size_t i = 0; i < block->wall_count; i++) {
        const double distance = tl_region_distance(block->walls[i], dimensions, position);
        if (distance < wall_reach) {
            const float layer = (float)tl_max(distance + 0.5, 0);
            block->fullness[node] /= 1 - spline(layer) - spline(layer + 1);
            block->clearance[node] = (float)tl_min(distance, (double)block->clearance[node]);
        }
    }
}

void tl_field_sample(tl_block *block, const tl_cloud *cloud, const tl_bins *blocks, size_t index)
{
    const tl_bin *bin = &blocks->bins[index];
    const int dimensions = cloud->dimensions;
    const int node_count = dimensions == 3 ? TL_BLOCK_SIZE : TL_BLOCK_NODES * TL_BLOCK_NODES;
    for (int axis = 0; axis < 3; axis++) {
        block->first[axis] = bin->cell[axis] * TL_BLOCK_CELLS;
    }
    memset(block->fullness, 0, (size_t)node_count * sizeof *block->fullness);
    for (size_t i = bin->first; i < bin->first + bin->count; i++) {
        const uint32_t particle = blocks->members[i];
        spread(block, cloud->points[particle], cloud->weights[particle], dimensions);
    }
    find_walls(block, cloud, node_count);
    for (int node = 0; node < node_count; node++) {
        block->clearance[node] = (float)wall_reach;
        if (block->wall_count > 0 && block->fullness[node] > 0) {
            meet_walls(block, node, dimensions);
        }
        block->fullness[node] -= 0.5F;
    }
}

tl_vec3 tl_field_wall_normal(const tl_block *block, int dimensions, tl_vec3 point)
{
    const tl_shape *nearest = NULL;
    double least = HUGE_VAL;
    for (size_t i = 0; i < block->wall_count; i++) {
        const double distance = tl_region_distance(block->walls[i], dimensions, point);
        if (distance < least) {
            least = distance;
            nearest = block->walls[i];
        }
    }
    tl_vec3 slope = {0, 0, 0};
    for (int axis = 0; axis < dimensions && nearest != NULL; axis++) {
        const tl_vec3 beside = tl_vec3_add_scaled(point, tl_vec3_axis(axis), 1.0 / 256);
        tl_vec3_set(&slope, axis, tl_region_distance(nearest, dimensions, beside) - least);
    }
    return tl_vec3_normalize(slope);
}
