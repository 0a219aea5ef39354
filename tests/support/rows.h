/* A field of a fluid's particles, all at once. */
#ifndef TALUS_TESTS_SUPPORT_ROWS_H
#define TALUS_TESTS_SUPPORT_ROWS_H

#include <string.h>

#include "world/world.h"

typedef struct row_copier {
    char *next;
    size_t size;
} row_copier;

static inline void copy_world_rows(void *context, void *rows, size_t count)
{
    row_copier *copier = context;
    memcpy(copier->next, rows, count * copier->size);
    copier->next += count * copier->size;
}

static inline void world_rows(tl_world *world, size_t fluid, tl_particle_field field, void *rows)
{
    const size_t width = (size_t)tl_particle_field_width(field, tl_world_model(world)->dimensions);
    row_copier copier = {rows, field == TL_PARTICLE_ID ? sizeof(int64_t) : width * sizeof(float)};
    tl_world_particles(world, fluid, field, copy_world_rows, &copier);
}

#endif
