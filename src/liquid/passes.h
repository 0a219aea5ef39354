/* The passes of a substep. Each is a kernel that works on one block, reads its neighbours, and
 * writes only its own particles. Lengths are in kernel radii unless a unit is given. */
#ifndef TALUS_LIQUID_PASSES_H
#define TALUS_LIQUID_PASSES_H

#include "liquid/liquid.h"

/* screen.h: spacings from a wall within which a line is dimmed. No particle comes that near. */
#define TL_SCREEN_MARGIN 0.2F

enum {
    TL_CORNER_VECTORS = 22, /* corners.h needs this many beside each touch */
    TL_FEW_PATCHES = 3,     /* cost less to try one by one than to sift */
    TL_BOTH_SIDES = 3
};

/* One that may screen a vector of particles. */
typedef struct tl_chosen_facet {
    uint32_t facet;
    int32_t patch;
} tl_chosen_facet;

struct tl_liquid_worker {
    tl_patches patches; /* those of one of the next two */
    tl_patches own_patches;
    tl_patch_memo *memo; /* its block's, if any surface has facets */
    void *touches;   /* walls.h: room for one a patch, aligned for vectors within touch_memory */
    void *corners;   /* corners.h: the same */
    float *balls[4]; /* round the plain patches: their middles, and how far they reach */
    char *touch_memory;
    size_t touch_bytes;
    char *tally_memory; /* contact.h */
    size_t tally_bytes;
    bool crushed; /* in this round, somewhere within `crush` */
    tl_bounds crush;
    uint8_t *sides; /* screen.h: for each facet, a bit for each side that is wet */
    tl_chosen_facet *chosen;
    size_t screen_capacity;
    const tl_sheet_contacts *sheets; /* its block's, or NULL if that meets none */
    tl_sheet_feet feet;
    char padding[64]; /* keeps threads off each other's cache lines */
};

typedef struct tl_liquid_pass {
    tl_liquid *liquid;
    float spacing;
    float wall_reach; /* how far a wall adds to density */
    float wall_cover; /* and how much, at its surface */
    float wall_skin;
    float wall_search; /* how far it can stop a particle, too */
    float inverse_sum; /* of the kernel over the lattice */

    float modulus; /* Pa */
    float damping; /* the weight of the change of strain since the last substep */
    /* Where particles clump, the constraint is steeper than the substep was planned for, and a
     * blow would bounce back faster than it came. There, strain past `blow` counts for less, by
     * `steepest` over the squared gradient. That takes a second sum, which few particles need. */
    float blow;
    float steepest;

    float kick;        /* m/s for a unit of pressure gradient over density */
    float gravity[3];  /* m/s gained */
    float speed_limit; /* m/s */
    float speed;       /* m/s that would cross a kernel radius in a substep */
    float ticks;       /* moved for each m/s in a whole substep */
    float drift;       /* the share of a substep that the particles move on for */
    float drag;        /* s/m: the substep over the spacing */
    float tying; /* the share of a mass that is tied to a wall, for each unit of slope squared */
    float layer_mass; /* kg/m², of a layer of the lightest liquid */
    float up[3];
    float layer_head; /* m²/s²: gravity times the spacing */
    float fade;       /* by which a negative offset shrinks */
    float quick_fade; /* and any, near a body that displaces */
    bool first;       /* iteration of the substep */
    bool last;
    bool held;    /* the push pass only kicks, and the move pass follows */
    bool shifted; /* `calmed` has m/s that add to this move, and to no velocity */

    float loosening; /* m/s for a unit of its sum over density */
    float *loose;    /* by block: the share of its shear that is opposed */
    float calming;   /* the share of the noise that is removed, for each unit of weight */
} tl_liquid_pass;

/* How far behind its surface a wall acts. A body must displace just its own volume. */
static inline float tl_wall_skin(const tl_liquid_pass *pass, const tl_patch *patch)
{
    return patch->displaces ? pass->wall_skin : 0;
}

static inline tl_surfaces tl_liquid_walls_of(const tl_liquid *liquid, size_t i)
{
    return tl_surfaces_met_by(liquid->surfaces,
                              &liquid->model->fluids[liquid->particles->fluid[i]]);
}

/* Within a round, once the particles are sorted: m from the origin. */
static inline tl_vec3 tl_liquid_position_now(const tl_liquid *liquid, size_t i)
{
    return tl_grid_position_now(&liquid->neighbors.grid, i);
}

/* Prepares the block's list, then finds fresh_strain and pressure. */
TL_DECLARE_VARIANTS(tl_task, tl_liquid_squeeze);

/* Applies pressure, gravity and walls to the velocities, and finds the next positions. */
TL_DECLARE_VARIANTS(tl_task, tl_liquid_push);

/* The second half of a push that was held. */
TL_DECLARE_VARIANTS(tl_task, tl_liquid_move);

/* Fits a velocity gradient to each particle's neighbours. */
TL_DECLARE_VARIANTS(tl_task, tl_liquid_fit);

/* Smooths what the fit leaves over, into `calmed`. */
TL_DECLARE_VARIANTS(tl_task, tl_liquid_calm);

/* Loosening: finds the shear that the lattice bears, and then opposes it. */
TL_DECLARE_VARIANTS(tl_task, tl_liquid_weigh_shear);
TL_DECLARE_VARIANTS(tl_task, tl_liquid_loosen);
void tl_liquid_loosen_if_due(tl_liquid_pass *pass, tl_vec3 gravity);

/* The patches that a prepared block's particles may meet, with `touch_size` bytes for each. */
struct tl_liquid_worker *tl_liquid_find_walls(const tl_liquid_pass *pass, size_t block, int worker,
                                              size_t touch_size);

/* The same patches, which the block keeps until it is next prepared. */
tl_patch_memo *tl_liquid_recall_walls(const tl_liquid_pass *pass, size_t block);
void tl_liquid_free_walls(struct tl_liquid_worker *worker);

/* Spacings. Only a wall that moves can bring a particle this near to one. */
#define TL_CRUSHED_CLEARANCE 0.15

/* A body under so many spacings long, with under this share of the mass of a layer of particles
 * that covers it, is too weak to keep one off. No particle is moved to make way for it. */
#define TL_WEAK_SPAN 2.0F
#define TL_WEAK_HEFT 0.5F

void tl_liquid_note_crush(const tl_liquid *liquid, struct tl_liquid_worker *worker, size_t block);

/* Between rounds: whether a particle, or its image across periodic sides, lies in a box. */
bool tl_liquid_is_within(const tl_liquid *liquid, size_t i, tl_bounds bounds);

/* Keeps the pressures of some particles as the modulus rises from `before` to `after`. */
void tl_liquid_stiffen(tl_liquid *liquid, size_t first, size_t end, double before, double after);

/* Between rounds, before particles are moved: adds a column, which the caller drops, of how far
 * each strain has risen since it was kept. Afterwards, the second eases off all that is more.
 */
void tl_liquid_measure_lags(tl_liquid *liquid, float **lags);
void tl_liquid_ease_beyond(tl_liquid *liquid, tl_bounds bounds, float *const *lags);

/* Whether the fills leave open air so many spacings from a particle. */
bool tl_liquid_faces_air(const tl_liquid *liquid, size_t i, tl_vec3 step);

/* Before the first round: for each particle, whether it is in a still pool that has a body inside.
 * The caller owns the array, which is NULL if none is. */
bool *tl_liquid_find_still_pools(const tl_liquid *liquid, tl_vec3 gravity);

/* About the weight of a patch's owner, in those of a few particles. */
static inline float tl_patch_stoutness(const tl_liquid_pass *pass, const tl_patch *patch)
{
    return patch->heft * patch->span / (2 * pass->layer_mass * pass->spacing);
}

/* Whether its owner is a few spacings across at most, and weighs less than about half a particle.
 */
static inline bool tl_patch_is_splinter(const tl_liquid_pass *pass, const tl_patch *patch)
{
    return patch->span < 4 * pass->spacing && tl_patch_stoutness(pass, patch) < 0.1F;
}

/* The parts of a pass that the round fixes. */
tl_liquid_pass tl_liquid_pass_make(tl_liquid *liquid);

/* Sorts the particles as tl_neighbors_sort does, and fits the scratch to them. */
bool tl_liquid_sort(tl_liquid *liquid, double lead);

/* Runs the pass that fills `gradient`. */
void tl_liquid_fit_gradients(tl_liquid *liquid);

/* weighing.c: gives each freshly placed particle the pressure of the column above it, and returns
 * the mean mass above one in kg/m². The rows may change. */
double tl_liquid_weigh(tl_liquid *liquid, const double *fill_tops, tl_vec3 gravity);

/* Sorts if it must and runs the squeeze pass, after which every list is whole. */
tl_liquid_fault tl_liquid_measure(tl_liquid_pass *pass);

#endif
