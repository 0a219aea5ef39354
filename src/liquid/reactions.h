/* What the liquid does to the owners of its walls: the opposite of every impulse that they give it.
 *
 * An explicit impulse is unstable where the liquid that touches a body outweighs it. So a share of
 * each such particle's mass is tied to the body for the substep. The body moves with that mass
 * added to its own, and the particles then get the momentum that the tied mass took. */
#ifndef TALUS_LIQUID_REACTIONS_H
#define TALUS_LIQUID_REACTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "base/roll.h"
#include "coupling/reaction.h"
#include "liquid/sheet_contacts.h"
#include "particles/grid.h"

/* A particle's tie to an owner that yields. */
typedef struct tl_tie {
    uint32_t particle, slot;
    float tied, stuck; /* as in tl_touch */
    float normal[3];
    float arm[3]; /* kernel radii from the owner's centre */
} tl_tie;

/* What one block has given. */
typedef struct tl_block_reactions {
    tl_reaction *items;
    size_t count, capacity;
    tl_tie *ties;
    size_t tie_count, tie_capacity;
    tl_sheet_contacts sheets;
} tl_block_reactions;

typedef struct tl_reactions {
    tl_block_reactions *blocks;
    size_t block_count, block_capacity;
    tl_roll given, loads; /* of all blocks: tl_reaction and tl_sheet_load */
    uint64_t sorts;       /* in this substep */
} tl_reactions;

struct tl_liquid;

/* Before a sort, which gives the particles new places and so makes their ties void; and after it.
 */
void tl_reactions_set_aside(tl_reactions *reactions, const tl_grid *grid);
void tl_reactions_sorted(tl_reactions *reactions, size_t block_count);

/* Collective, and once after a substep: each fills its roll. */
void tl_liquid_gather_reactions(struct tl_liquid *liquid);
void tl_liquid_gather_loads(struct tl_liquid *liquid);

void tl_reactions_forget(tl_reactions *reactions);
void tl_reactions_free(tl_reactions *reactions);

/* After a substep: gives the tied particles their share of each owner's change of velocity. */
void tl_liquid_follow_owners(struct tl_liquid *liquid, const tl_screw *changes);

/* After a substep: the ticks that a particle has moved since its kick, for each m/s. */
double tl_liquid_drifted(const struct tl_liquid *liquid);

/* Adds to that kick. */
void tl_liquid_follow(struct tl_liquid *liquid, size_t particle, tl_vec3 kick, double drifted);

#endif
