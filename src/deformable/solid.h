/* Elastic solids, as cells of constant strain: fixed corotated elasticity (Stomakhin and others
 * 2012). It is linear in stretch, keeps volume as the Poisson ratio says, and pushes a flat or
 * inverted cell back out. A 2D solid is in plane stress. */
#ifndef TALUS_DEFORMABLE_SOLID_H
#define TALUS_DEFORMABLE_SOLID_H

#include "deformable/law.h"
#include "deformable/schedule.h"

enum {
    TL_CELL_TURN = 6,   /* where in a cell's memory its rotation begins, after its viscous strain */
    TL_CELL_MEMORY = 10 /* floats */
};

/* Columns are by slot. */
typedef struct tl_solid {
    tl_deformables *all;
    const tl_deformable *one;
    tl_schedule schedule;
    float *base[3][3];   /* from the first corner to each other; see tl_vertices_span */
    float *slopes[3][3]; /* 1/m: the gradient of each of those corners' weight, at rest */
    float *volume;       /* m³ at rest; 0 once it has torn */
    /* xx, yy, zz, xy, xz and yz in its own frame; then x, y, z and w. */
    float *memory[TL_CELL_MEMORY];
    double shear, lame; /* Pa */
    double stiffness;   /* 1/s², as tl_deformable's */

    tl_viscous damping;
    bool *tearing; /* by group: whether a cell's strain could be past the limit */

    /* Only if it can tear. */
    uint32_t *edges;  /* [slot, 6], with TL_NO_INDEX for what a cell lacks */
    size_t *starts;   /* [edge, 2]: where its slots begin and end */
    uint32_t *around; /* those */
} tl_solid;

TL_DECLARE_VARIANTS(tl_span_task, tl_solid_exert);

/* solid_tearing.c */
void tl_solid_list_edges(tl_solid *solid, tl_arena *arena);

/* Tears the edges of the marked groups that are too long. */
void tl_solid_tear(tl_solid *solid, size_t id);

/* The cells of an edge bear nothing any more. */
void tl_solid_drop_cells(tl_solid *solid, uint32_t edge);

#endif
