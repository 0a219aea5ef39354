/* Elastic forces that belong to edges: the springs of a soft body, the stretch of cloth, and its
 * bending. Each edge has a strain, which is its elongation or the angle between its faces. Its
 * stress is a weighted sum of the strains of its own and its faces' other edges, so that a face is
 * an isotropic sheet whatever its shape. */
#ifndef TALUS_DEFORMABLE_SPRINGS_H
#define TALUS_DEFORMABLE_SPRINGS_H

#include "deformable/law.h"
#include "deformable/schedule.h"

enum {
    TL_STENCIL = 5 /* an edge, and the four others of its faces */
};

/* The stretch or the bending of one deformable. Columns are by slot. */
typedef struct tl_springs {
    tl_deformables *all;
    const tl_deformable *one;
    bool hinges;  /* bending: its corners are the edge's ends and the tips of its faces */
    bool coupled; /* whether any weight but the first is needed */
    tl_schedule schedule;
    uint32_t *slot_of;  /* by edge, or TL_NO_INDEX */
    bool *clamped;      /* by face, for bending: whether all its corners have pins */
    float *base[3][3];  /* from the first corner to each other; see tl_vertices_span */
    float *rest;        /* m, or rad */
    float *limit;       /* the elongation that tears it; for a hinge, its steepest gradient */
    float *viscous;     /* see tl_viscous */
    float *strain;      /* with that */
    float *gradient[8]; /* an edge's direction; at a hinge's tips, and where those lie along it */
    uint32_t *partners[TL_STENCIL]; /* slots; the first is unused */
    float *weights[TL_STENCIL];     /* N/m, or N m */
    double stiffness;               /* 1/s², as tl_deformable's */

    tl_viscous damping;
    float softening;
    bool *tearing; /* by group: whether an edge is past its limit */
} tl_springs;

/* springs_weights.c */

/* An edge's partners and weights, as its faces are now. */
void tl_springs_weigh(tl_springs *springs, uint32_t edge);

/* Once all are weighed. */
double tl_springs_stiffness(const tl_springs *springs);

/* Writes a hinge's corners, numbered within its deformable. False if the edge lacks two faces. */
bool tl_hinge_corners(const tl_deformable_def *def, size_t edge, uint32_t corners[4]);

/* rad; the angle between a hinge's faces at rest. Writes the gradient's size at each corner. */
double tl_hinge_at_rest(const tl_deformable_def *def, size_t edge, double slopes[4]);

/* springs_kernel.c */
TL_DECLARE_VARIANTS(tl_span_task, tl_springs_measure);
TL_DECLARE_VARIANTS(tl_span_task, tl_springs_exert);

#endif
