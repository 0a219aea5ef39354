/* A piece as VTK's PolyData holds it, for both of ParaView's formats. */
#ifndef TALUS_VIEW_EXPORT_POLYDATA_H
#define TALUS_VIEW_EXPORT_POLYDATA_H

#include <stddef.h>
#include <stdint.h>

#include "view/export/stage.h"

typedef enum tl_cell_kind {
    TL_CELL_POINT,
    TL_CELL_LINE,
    TL_CELL_TRIANGLE,
    TL_CELL_KINDS
} tl_cell_kind;

typedef struct tl_polycells {
    size_t cell_count;
    size_t corner_count;
    int64_t *offsets;      /* [cell_count + 1] into connectivity; NULL if the actor never has any */
    int64_t *connectivity; /* [corner_count] */
} tl_polycells;

/* Its points are the vertices of the stage's piece. */
typedef struct tl_polydata {
    tl_polycells kinds[TL_CELL_KINDS];
} tl_polydata;

/* The name of a surface's normals, among the piece's attributes. */
#define TL_POLYDATA_NORMALS "normal"

/* Loads the piece, in world coordinates. Free the cells after TL_OK. */
tl_status tl_polydata_load(tl_polydata *cells, tl_stage *stage, const tl_actor *actor, size_t frame,
                           tl_error *error);
void tl_polydata_free(tl_polydata *cells);

#endif
