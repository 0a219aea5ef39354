/* All that can be read of a run on some ranks, as text that another run's can be compared with. */
#ifndef TALUS_TESTS_WORLD_DIARY_H
#define TALUS_TESTS_WORLD_DIARY_H

#include "world/world.h"

typedef struct diary {
    const tl_model *model;
    int64_t steps;
    int64_t frame_every; /* steps between two readings of the particles and the saved state */
    int64_t renew_every; /* and between two restorings; 0 for none */
    tl_buffer text;      /* a line for each reading, with its step, name and hash */
    tl_traffic traffic;  /* the leader's */
} diary;

/* Fills in the last two. */
void diary_keep(diary *run, int ranks);

/* The first line of one that the other does not have in its place, or NULL. */
const char *diary_difference(const diary *one, const diary *other);

#endif
