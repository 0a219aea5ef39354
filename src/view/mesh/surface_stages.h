/* What the stages of tl_surface_build share. Lengths are in particle spacings. */
#ifndef TALUS_VIEW_MESH_SURFACE_STAGES_H
#define TALUS_VIEW_MESH_SURFACE_STAGES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/parallel.h"
#include "geometry/shape.h"
#include "view/mesh/bins.h"
#include "view/mesh/mesh.h"

enum {
    TL_NODES_A_SPACING = 2,
    TL_KERNEL_REACH = 2, /* spacings */
    TL_BLOCK_CELLS = 16, /* along each axis */
    TL_BLOCK_NODES = TL_BLOCK_CELLS + 1,
    TL_BLOCK_SIZE = TL_BLOCK_NODES * TL_BLOCK_NODES * TL_BLOCK_NODES
};

/* The particles, and the solids that they rest against. */
typedef struct tl_cloud {
    int dimensions;
    size_t count;
    tl_vec3 *points;
    float *crowding; /* a smooth count of neighbours: 1 alone, 1.8 in a string, 3.2 in a sheet */
    float *weights;  /* of each particle's kernel */
    tl_shape *walls; /* no containers */
    size_t wall_count;
} tl_cloud;

/* A surface on its way. */
typedef struct tl_skin {
    tl_triangles mesh;
    tl_vec3 *wall_normals; /* [vertices] zero unless the vertex lies on a wall */
    size_t wall_normal_capacity;
} tl_skin;

/* The grid's nodes in one block, x running fastest. A node is in the liquid where both of its
 * values are positive. Blocks agree to the bit on the nodes that they share. */
typedef struct tl_block {
    int64_t first[3]; /* the number of its lowest node */
    float fullness[TL_BLOCK_SIZE];
    float clearance[TL_BLOCK_SIZE]; /* from the nearest wall */
    const tl_shape **walls;         /* those near it; room for all of the cloud's */
    size_t wall_count;
} tl_block;

/* Nodes lie between the multiples of half a spacing, which is where walls tend to be. */
static inline double tl_node_coordinate(int64_t node)
{
    return ((double)node + 0.5) / TL_NODES_A_SPACING;
}

/* surface_field.c: the blocks that particles reach, and one block's values. */
tl_bins tl_field_blocks(const tl_cloud *cloud);
void tl_field_sample(tl_block *block, const tl_cloud *cloud, const tl_bins *blocks, size_t index);
tl_vec3 tl_block_node_position(const tl_block *block, int node, int dimensions);
tl_vec3 tl_field_wall_normal(const tl_block *block, int dimensions, tl_vec3 point);

/* surface_contour.c: the boundary of the nodes that are in the liquid. */
tl_skin tl_skin_contour(const tl_cloud *cloud, tl_pool *pool);
void tl_skin_free(tl_skin *skin);

/* A drop is a connected part of the liquid. It goes by the number of its first particle. */
typedef struct tl_drops {
    _Atomic uint32_t *parents; /* a forest of the particles */
    tl_bins cells;
} tl_drops;

/* surface_drops.c: fills in the cloud's crowding, and finds which particles belong together. */
tl_drops tl_drops_find(tl_cloud *cloud, tl_pool *pool);
void tl_drops_free(tl_drops *drops);

/* Gives the drop of each particle and then of each vertex, and the crowding at each vertex. Drops
 * that the mesh joins become one. The caller frees the result. */
uint32_t *tl_drops_label(const tl_drops *drops, const tl_cloud *cloud, const tl_triangles *mesh,
                         float *crowding, tl_pool *pool);

/* surface_relax.c: smooths the skin, then moves each drop's out or in to hold that drop's volume.
 * Writes to `excess`, for each particle, by how much its drop is still too large, in particles a
 * particle. */
void tl_skin_relax(tl_skin *skin, const tl_cloud *cloud, const tl_drops *drops, float *excess,
                   tl_pool *pool);

#endif
