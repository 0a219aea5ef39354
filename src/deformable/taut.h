/* Cloth that does not stretch. Each substep projects every edge back to its length once (Macklin et
 * al. 2019). Tethers hold each vertex within its distance, along the cloth, of the two nearest pins
 * (Kim et al. 2012). Substeps shorten while the edges are too far off. */
#ifndef TALUS_DEFORMABLE_TAUT_H
#define TALUS_DEFORMABLE_TAUT_H

#include "deformable/schedule.h"

enum {
    TL_TETHERS = 2 /* of a vertex */
};

/* By vertex of the cloth, in whole groups. A missing tether is as long as can be. */
typedef struct tl_tethers {
    size_t count;
    uint32_t *vertices;
    uint32_t *anchors[TL_TETHERS];
    float *lengths[TL_TETHERS];
    float *base[TL_TETHERS][3];
    tl_record *moves[TL_TETHERS]; /* m, in this substep; NULL unless pins are weighed */
} tl_tethers;

tl_tethers tl_tethers_make(const tl_deformables *all, const tl_deformable *one);
void tl_tethers_free(tl_tethers *tethers);

typedef struct tl_taut {
    tl_deformables *all;
    tl_record *ahead; /* by vertex of all: as the shifts, after the coming drift */
    tl_schedule edges;
    float *lengths;   /* m, by slot */
    float *base[3];   /* see tl_vertices_span */
    uint32_t *pinned; /* the edges that have a pin at one end, which are in no slot */
    size_t pinned_count;
    tl_tethers tethers;
    double mean_length; /* m */
    float substep;      /* s */
    float damping;      /* substeps; what the scene asks beyond the one that projecting gives */
} tl_taut;

TL_DECLARE_VARIANTS(tl_span_task, tl_taut_look_ahead);
TL_DECLARE_VARIANTS(tl_span_task, tl_taut_pull_edges);
TL_DECLARE_VARIANTS(tl_span_task, tl_taut_pull_tethers);
TL_DECLARE_VARIANTS(tl_span_task, tl_taut_take_velocity);

#endif
