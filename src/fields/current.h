/* A fluid's velocity as a field: its particles, spread linearly over the nodes of a sparse grid.
 * The sums are in fixed point, so the particles' order does not matter. */
#ifndef TALUS_FIELDS_CURRENT_H
#define TALUS_FIELDS_CURRENT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/ranks.h"
#include "base/vector.h"

/* A zeroed one is empty. */
typedef struct tl_current {
    int dimensions;
    double cell; /* m */
    double full; /* particles a node, within the fluid */
    bool moving; /* whether any particle is */
    struct tl_current_node *nodes;
    size_t count, capacity;
} tl_current;

void tl_current_empty(tl_current *current, int dimensions, double cell, double spacing);
void tl_current_add(tl_current *current, tl_vec3 position, tl_vec3 velocity);

/* Collective: adds the particles of the other ranks. */
void tl_current_pool(tl_current *current, tl_ranks *ranks);

void tl_current_free(tl_current *current);

/* How far a ball is in the fluid, from 0 to 1, and the mean velocity there. A large ball may have
 * no particle near its centre, so it also feels at `reach` along each axis. */
double tl_current_read(const tl_current *current, tl_vec3 center, double reach, tl_vec3 *velocity);

#endif
