/* What passed between deformables and bodies in a step: for sleep, events and probes. */
#ifndef TALUS_WORLD_BONDS_H
#define TALUS_WORLD_BONDS_H

#include "deformable/obstacles.h"
#include "world/presses.h"
#include "world/world.h"

enum {
    TL_BOND_WIDTH = 9 /* numbers of a bond as it is saved; the second is its body */
};

/* In place of a body: all of a deformable's pins. */
#define TL_ALL_PINS ((size_t)UINT32_MAX)

typedef struct tl_bond_list {
    tl_bond *items;
    size_t count, capacity;
} tl_bond_list;

/* A zeroed set is empty. */
typedef struct tl_bonds {
    /* After a step, each has one for a deformable and a body, in their order. A deformable that
     * sleeps keeps those of its last step. */
    tl_bond_list now, before;
    double *awake;  /* by id: s of this step */
    double *packed; /* the state, as it was last asked for */
    tl_presses presses;
} tl_bonds;

void tl_bonds_init(tl_world *world);
void tl_bonds_free(tl_bonds *bonds);
void tl_bonds_state(tl_world *world, tl_state_table *table);
tl_status tl_bonds_restore(tl_world *world, const tl_state_table *saved, tl_error *error);

void tl_bonds_begin_step(tl_world *world);
void tl_bonds_add_round(tl_world *world);

/* Before anything falls asleep. */
void tl_bonds_end_step(tl_world *world);

/* The mean force of the last step on a body, and the torque about its centre of mass. */
tl_screw tl_bonds_body_load(const tl_world *world, size_t body);

/* The same force on a deformable's pins. */
tl_vec3 tl_bonds_pin_load(const tl_world *world, size_t id);

#endif
