/* Round shapes and meshes as triangles in their own frames. Each is made once, however many bodies
 * and shots have it, and no finer than the picture can show. */
#ifndef TALUS_VIEW_RENDER_MOULD_H
#define TALUS_VIEW_RENDER_MOULD_H

#include "geometry/trimesh.h"
#include "record/lookup.h"
#include "view/mesh/mesh.h"

typedef struct tl_mould {
    tl_triangles mesh;
    tl_vec3 *normals; /* at each vertex; NULL if its faces are flat */
    float *values;    /* at each vertex, for the staging's tints; or NULL */
    bool two_sided;
    bool dark_back; /* so that folds and twists show */
} tl_mould;

void tl_mould_free(tl_mould *mould);

/* A zeroed store is empty. Its moulds last until it is freed. */
typedef struct tl_moulds {
    tl_lookup keys;
    tl_mould **items;
    size_t capacity;
} tl_moulds;

/* A sphere, capsule or cylinder, scaled to a radius of 1. `scale` is in pixels a metre. */
const tl_mould *tl_moulds_round(tl_moulds *moulds, const tl_shape *shape, double scale);

/* The mesh must outlive the store. */
const tl_mould *tl_moulds_mesh(tl_moulds *moulds, const tl_trimesh *mesh, bool convex,
                               double scale);
void tl_moulds_free(tl_moulds *moulds);

#endif
