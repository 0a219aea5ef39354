/* The law of the fields and the air. */
#ifndef TALUS_DEFORMABLE_PULLS_H
#define TALUS_DEFORMABLE_PULLS_H

#include "deformable/schedule.h"

/* Its one array of state, of four floats a vertex, which may start as zeros at any time. */
#define TL_SLIP_NAME "deformables/air_slip"

/* For the kernel. Its arrays are by vertex, among all. */
typedef struct tl_vertex_pulls {
    const tl_deformables *all;
    tl_record *pull;     /* a tl_pull's acceleration, and last its rate */
    tl_record *gyration; /* and last the vertex's own mass */
    float gravity[3];
    bool gyrates;
} tl_vertex_pulls;

TL_DECLARE_VARIANTS(tl_span_task, tl_vertices_pull);

#endif
