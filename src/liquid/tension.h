/* Surface tension, as the force of an energy: the tension times the area of the surface.
 *
 * Forces between neighbours that are strong enough to make a tension also freeze the surface into a
 * crust, or boil it. So the area is measured on nodes that do not see single particles. They get
 * the liquid's fullness c by quadratic B-splines, blurred once, and the energy is
 *
 *     ∫ |∇(tension H(c))|,    with H rising from 0 in the air to 1 a little short of full.
 *
 * That is the mean area of the level sets of c. Between two liquids it gives the difference of
 * their tensions, which is Antonoff's rule. */
#ifndef TALUS_LIQUID_TENSION_H
#define TALUS_LIQUID_TENSION_H

#include "liquid/nodes.h"

/* Spacings between nodes. */
#define TL_NODE_PITCH 1.5

enum {
    TL_NODE_MARGIN = 3 /* round a patch, that its block reads: two blurs and a cell */
};

/* What one block's particles add to the nodes. */
typedef struct tl_tension_patch {
    tl_node_box box;
    tl_node_value *values;
    size_t capacity;
} tl_tension_patch;

typedef struct tl_tension_worker {
    float *values;
    size_t capacity;
    char padding[64]; /* keeps threads off each other's cache lines */
} tl_tension_worker;

/* Scratch, which is kept between calls. Zeroed, it is empty. */
typedef struct tl_tension {
    double pitch[3];        /* ticks; a periodic axis has a whole number of them */
    float inverse_pitch[3]; /* 1/m */
    float volume;           /* of a particle, in cells */
    tl_nodes nodes;
    tl_tension_patch *patches; /* by block */
    size_t patch_capacity;
    tl_tension_worker *workers;
    int worker_count;
} tl_tension;

struct tl_liquid_pass;

/* Adds `duration` seconds of the force to the velocities. */
void tl_tension_apply(const struct tl_liquid_pass *base, double duration);

void tl_tension_free(tl_tension *tension);

#endif
