/* A deformable at one moment, as pictures, exports and queries see it: what has not torn. */
#ifndef TALUS_VIEW_MESH_DRAPE_H
#define TALUS_VIEW_MESH_DRAPE_H

#include "record/deformables.h"
#include "view/mesh/mesh.h"

typedef enum tl_edge_role {
    TL_EDGE_GONE,   /* torn, or at a vertex that is lost */
    TL_EDGE_SEAM,   /* slack, and on no outline: it only parts two faces */
    TL_EDGE_INNER,  /* within a face or a closed body */
    TL_EDGE_THREAD, /* a brace in the open, or what is left of torn faces */
    TL_EDGE_STRAND  /* as thick as the radius: a piece of rope, a bare edge, or a 2D outline */
} tl_edge_role;

/* A zeroed one is empty, and loading into it again uses its memory again. */
typedef struct tl_drape {
    const tl_recorded_deformable *source; /* with its mesh */
    double time;                          /* s */
    bool present;                         /* if not, it has no triangles and its edges are gone */
    /* All the vertices, in their order and in world coordinates, and the faces that are left. A
     * vertex that a failed run has lost is put on another, and is part of nothing. */
    tl_triangles mesh;
    uint8_t *roles; /* a tl_edge_role for each edge */
    bool *faced;    /* for each edge: whether a face that is left has it */
} tl_drape;

tl_status tl_drape_load(tl_drape *drape, tl_recording *recording, size_t id, size_t frame,
                        tl_error *error);
void tl_drape_free(tl_drape *drape);

static inline tl_vec3 tl_drape_end(const tl_drape *drape, size_t edge, size_t end)
{
    return drape->mesh.vertices[drape->source->mesh->edges[2 * edge + end]];
}

/* Whether it still encloses a volume. */
static inline bool tl_drape_is_closed(const tl_drape *drape)
{
    return drape->present && drape->source->closed &&
           (drape->source->tetrahedron_count > 0 || drape->time < drape->source->mesh->first_tear);
}

/* For each vertex: the stretch of that of its edges which is furthest from its rest length. */
void tl_drape_stretches(const tl_drape *drape, float *stretches);

/* A capsule between two points. */
typedef struct tl_tube {
    tl_vec3 ends[2];
    double radius;
    int sides; /* a multiple of 4 */
    /* Where its first side is. tl_triangles_add_tube turns this as little as it must, so a tube
     * that is added frame after frame does not spin. May start as zero. */
    tl_vec3 across;
} tl_tube;

/* The first half of them are round its first end. */
size_t tl_tube_vertex_count(int sides);

/* Also writes a unit normal for each vertex that it adds. */
void tl_triangles_add_tube(tl_triangles *mesh, tl_tube *tube, tl_vec3 *normals);

#endif
