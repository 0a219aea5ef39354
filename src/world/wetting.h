/* Where fluids meet bodies: the events of entering and leaving, and the readings of a frame. All is
 * worked out from the present state when someone asks, and changes nothing. */
#ifndef TALUS_WORLD_WETTING_H
#define TALUS_WORLD_WETTING_H

#include "model/succession.h"
#include "particles/finder.h"
#include "rigid/rigid.h"
#include "world/world.h"

/* Submerged fractions. Between them a thing stays as it was, so ripples make no events. */
#define TL_ENTERING 0.05
#define TL_LEAVING 0.02

typedef struct tl_soaked {
    tl_rigid_body body;
    const struct tl_soaking *soakings; /* by fluid */
} tl_soaked;

typedef struct tl_soaked_list {
    tl_soaked *items; /* by row; those that are left out are dry */
    size_t count;
    struct tl_soaking *soakings;
} tl_soaked_list;

/* A zeroed one is empty. */
typedef struct tl_wetting {
    uint64_t *immersed; /* state: 256 body id + fluid for each body that is in a fluid, rising */
    size_t immersed_count;

    struct tl_skin_slot *slots; /* by body id; NULL until needed */
    size_t slot_count;
    size_t last_made; /* 1 + the id whose skin was made last */
    tl_finder finder;

    tl_soaked_list soaked; /* for frames; kept while everything sleeps */
    bool measured;         /* whether that still holds */

    bool read;             /* whether the next two are of this step */
    tl_wet_body *readings; /* by fluid, then row */
    size_t starts[TL_MOST_FLUIDS + 1];
} tl_wetting;

void tl_wetting_free(tl_wetting *wetting);

/* Makes the events of the step that ends at `time`. */
void tl_wetting_follow(tl_world *world, double time);

/* A body that is removed leaves its fluids. */
void tl_wetting_drop(tl_world *world, const tl_rigid_body *body);

void tl_wetting_state(tl_world *world, tl_state_table *table);

/* Once bodies and particles are restored. If the saved run made no such events, the bodies are in
 * the fluids that they would enter now. */
tl_status tl_wetting_restore(tl_world *world, const tl_state_table *saved, tl_error *error);

/* Puts the state in a fork's terms. Bodies that the fork lacks must have been dropped. */
void tl_wetting_renumber(tl_wetting *wetting, const tl_succession *succession);

/* wetting_loads.c */
void tl_wetting_loads_state(tl_world *world, tl_state_table *table);
tl_status tl_wetting_loads_restore(tl_world *world, const tl_state_table *saved, tl_error *error);

/* ---- Measuring: bathers.c ---- */

/* With `all`, everything about every body near the liquid. Without, only fractions, and those only
 * roughly where no event can come of it. Free `items` and `soakings`. */
tl_soaked_list tl_bathers_measure(tl_world *world, double time, bool all);
const struct tl_skin *tl_bathers_skin(tl_world *world, size_t id);
void tl_bathers_free(tl_wetting *wetting);

/* A skin that is no body's, in the world's own frame. */
typedef struct tl_stranger {
    struct tl_skin *skin;
    tl_bounds box;
    struct tl_soaking *soakings; /* by fluid */
} tl_stranger;

/* Round all that the liquid may wet. */
tl_bounds tl_bathers_reach(const tl_world *world);

/* Measures everything about each. */
void tl_bathers_soak(tl_world *world, double time, const tl_stranger *strangers, size_t count);

bool tl_wetting_is_immersed(const tl_wetting *wetting, size_t id, size_t fluid);

#endif
