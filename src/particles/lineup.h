/* Values of particles in the order of fluid and id, wherever they are. They reach the leading rank
 * a batch at a time, so that it never holds all. */
#ifndef TALUS_PARTICLES_LINEUP_H
#define TALUS_PARTICLES_LINEUP_H

#include "particles/particles.h"

typedef struct tl_lineup {
    const tl_particles *particles;
    const uint32_t *rows; /* this rank's, in that order */
    size_t count;
    size_t size; /* bytes of a value */
    void (*read)(const void *source, const uint32_t *rows, size_t count, void *values);
    const void *source;
    void (*take)(void *sink, void *values, size_t count); /* on the leader; never with none */
    void *sink;
} tl_lineup;

/* Collective. */
void tl_lineup_run(const tl_lineup *lineup);

#endif
