/* A cloth whose vertices are numbered as a grid's needs no fetching by number. Its vertices go into
 * four planes, by whether their column and their row are odd. Edges of one direction from one plane
 * are then a run: they share no vertex, and both their ends lie in a row in memory. */
#ifndef TALUS_DEFORMABLE_LATTICE_H
#define TALUS_DEFORMABLE_LATTICE_H

#include "deformable/schedule.h"

enum {
    TL_MOST_RUNS = 16
};

typedef struct tl_lattice {
    /* By place: what the vertices' records hold, and then x, y and z before any constraint. */
    float *columns[7];
    size_t band;   /* slots of every run that are swept together; bands two apart share no vertex */
    size_t stride; /* places from one plane to the next; the first begins a group in */
    size_t run_length;            /* slots */
    size_t run_count;             /* 0 for a mesh that is no grid */
    size_t ends[TL_MOST_RUNS][2]; /* the places of each run's first slot */
} tl_lattice;

/* For a grid, it also gives the vertex of each of `*count` places, for the caller to free, and
 * makes `edges` the slots of all runs, with no chunks. `corners` is as for tl_schedule_make. Free
 * the first column too. */
tl_lattice tl_lattice_make(const tl_deformables *all, const tl_deformable *one,
                           const uint32_t *corners, tl_schedule *edges, uint32_t **vertices,
                           size_t *count);

#endif
