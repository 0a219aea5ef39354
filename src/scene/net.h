/* A deformable's mesh in the making: vertices, triangles, and edges besides theirs. */
#ifndef TALUS_SCENE_NET_H
#define TALUS_SCENE_NET_H

#include "base/memory.h"
#include "model/deformables.h"
#include "scene/polygons.h"

typedef enum tl_link_kind {
    TL_LINK_THREAD, /* others meet it, unless it is also a side of a triangle */
    TL_LINK_INNER,  /* a brace, or an edge inside a solid */
    TL_LINK_SLACK   /* see tl_edge_def */
} tl_link_kind;

typedef struct tl_link {
    uint32_t ends[2];
    tl_link_kind kind;
} tl_link;

/* A zeroed net is empty. */
typedef struct tl_net {
    tl_vec3 *vertices; /* in the deformable's own frame */
    double *shares;    /* of the mass, by vertex: the length, area or volume that each stands for */
    size_t vertex_count, vertex_capacity, share_capacity;
    uint32_t *corners; /* [triangle_count, 3], wound as tl_face_def says */
    size_t triangle_count, triangle_capacity;
    tl_link *links;
    size_t link_count, link_capacity;
    bool chain; /* see tl_deformable_def */
} tl_net;

/* Returns its number. Its share is 0. */
uint32_t tl_net_add_vertex(tl_net *net, tl_vec3 position);
void tl_net_add_triangle(tl_net *net, uint32_t a, uint32_t b, uint32_t c);
void tl_net_add_link(tl_net *net, uint32_t a, uint32_t b, tl_link_kind kind);

/* Gives an empty net the vertices, with shares by area, and triangles that cover the polygons.
 * Those of no area are left out. Neighbours are wound alike, and each closed shell outward. */
void tl_net_cover(tl_net *net, const tl_polygons *polygons, int dimensions);

/* After that, for a soft body: makes edges of the lines and of the polygons' sides, adds braces,
 * and leaves the triangles' other sides slack. Returns whether there was anything to brace. */
bool tl_net_spring(tl_net *net, const tl_polygons *polygons, int dimensions, bool braces);

/* Sets the def's edges, faces, `closed` and `chain`. The edges are the links in their order, and
 * then the sides of the triangles in theirs. Of two alike, the first counts. */
void tl_net_join(const tl_net *net, int dimensions, tl_arena *arena, tl_deformable_def *def);

/* m³, or m² in 2D, within a closed def. */
double tl_enclosed_volume(const tl_deformable_def *def, int dimensions);

void tl_net_free(tl_net *net);

#endif
