/* The passes over a deformable's vertices that every substep has. */
#ifndef TALUS_DEFORMABLE_MOTION_H
#define TALUS_DEFORMABLE_MOTION_H

#include "deformable/schedule.h"

typedef struct tl_vertex_pass {
    const tl_deformables *all;
    float duration;
    tl_record gravity; /* m/s², and 0 */
} tl_vertex_pass;

/* Forces and gravity into velocities. */
TL_DECLARE_VARIANTS(tl_span_task, tl_vertices_kick);

/* Velocities into shifts. It also clears the forces. */
TL_DECLARE_VARIANTS(tl_span_task, tl_vertices_drift);

#endif
