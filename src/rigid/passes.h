/* The passes over contacts, which kernels run a lane to a manifold. No two manifolds of a colour
 * share a body that they can move.
 *
 * A substep gives each body half of gravity and of the last substep's contact impulses, steers,
 * lets the bodies drift, gives them the other half, and relaxes. Steering is soft, and pushes
 * overlaps apart; relaxing is rigid, and takes that push out of the velocities again. */
#ifndef TALUS_RIGID_PASSES_H
#define TALUS_RIGID_PASSES_H

#include <stddef.h>
#include <stdint.h>

#include "base/simd.h"
#include "rigid/manifold.h"

/* The floats of a body in a batch, in groups of four. */
enum {
    /* Motions: linear x, y, z, nothing, angular x, y, z, nothing. In 2D: x, y, about z, nothing. */
    TL_MOTION_FLOATS_3D = 8,
    TL_MOTION_FLOATS_2D = 4,
    /* Inverse masses along x, y and z, then inverse inertia xx, yy, zz, xy, xz, yz, at 4 to 9. In
     * 2D they lie as a motion does. */
    TL_MASS_FLOATS_3D = 12,
    /* A body's slot. The first two are at rest and infinitely heavy. */
    TL_SLOT_STATIC = 0,
    TL_SLOT_IDLE = 1, /* for the lanes that have no manifold, and so may be written */
    TL_FIRST_SLOT = 2
};

typedef struct tl_pass_link {
    tl_manifold *manifold;
    uint32_t slots[2];
} tl_pass_link;

/* A spring and a damper, as a step of implicit Euler makes them (Catto 2011). */
typedef struct tl_softness {
    float rate;  /* 1/s; the speed at which an overlap is pushed out, over its depth */
    float share; /* of the rigid impulse */
    float leak;  /* of the impulse so far */
    float crowd; /* the most that a manifold's points are together stiffer than one */
} tl_softness;

/* What a pass does to each block, in this order. */
enum {
    TL_PASS_PREPARE = 1,
    TL_PASS_WARM = 2,   /* adds half of each impulse to `halves` */
    TL_PASS_FOLLOW = 4, /* the separations follow `drifts` */
    TL_PASS_STEER = 8,
    TL_PASS_RELAX = 16,
    TL_PASS_ADD_UP = 32, /* the substep's impulses */
    TL_PASS_FINISH = 64, /* writes the manifolds */
    TL_PASS_CARRY = 128  /* before steering or relaxing: see `carry` in 3D */
};

typedef struct tl_pass {
    unsigned stages;
    float substep, duration; /* s */
    float rate;              /* substeps a second */
    bool loads;              /* whether the whole impulse is wanted, and not only its push */
    bool firm;               /* whether no first body of this colour can be moved */
    tl_softness softness;
    float *velocities, *halves;
    float *drifts; /* how far each body went in this substep */
    float *masses;
} tl_pass;

/* Runs a pass over some links of a colour, and their blocks. Blocks are aligned to 64 bytes. */
typedef void tl_pass_kernel(const tl_pass *pass, const tl_pass_link *links, size_t count,
                            void *blocks);

typedef struct tl_pass_layout {
    tl_pass_kernel *run;
    size_t lanes;      /* links a block */
    size_t block_size; /* bytes */
} tl_pass_layout;

typedef tl_pass_layout tl_pass_maker(void);

TL_DECLARE_VARIANTS(tl_pass_maker, tl_passes_3d);
TL_DECLARE_VARIANTS(tl_pass_maker, tl_passes_2d);

#endif
