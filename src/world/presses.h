/* Where deformables and bodies pressed on each other in the last step, for `output.contacts`.
 * Without that these do nothing. */
#ifndef TALUS_WORLD_PRESSES_H
#define TALUS_WORLD_PRESSES_H

#include "world/world.h"

/* Of one vertex and one body. All doubles, since the list is saved as it is. */
typedef struct tl_press {
    double deformable, body; /* ids */
    double vertex;           /* the nearest of its deformable's */
    tl_vec3 position;        /* in world coordinates; the latest */
    tl_vec3 normal;          /* towards the deformable, times the mean force along it */
    tl_vec3 force;           /* N on the deformable; the step's mean */
} tl_press;

#define TL_PRESSES_NAME TL_UNHASHED "deformable_contacts"
#define TL_PRESS_WIDTH (sizeof(tl_press) / sizeof(double))

typedef struct tl_press_list {
    tl_press *items;
    size_t count, capacity;
} tl_press_list;

/* A zeroed set is empty. A deformable that sleeps keeps those of its last step. */
typedef struct tl_presses {
    tl_press_list last;    /* by deformable, vertex and body */
    tl_press_list present; /* of this step so far */
} tl_presses;

void tl_presses_free(tl_presses *presses);
void tl_presses_state(tl_world *world, tl_state_table *table);
tl_status tl_presses_restore(tl_world *world, const tl_state_table *saved, tl_error *error);

void tl_presses_add_round(tl_world *world);
void tl_presses_end_step(tl_world *world);

/* As tl_world_contacts. */
void tl_presses_visit(const tl_world *world, tl_contact_visitor *visit, void *context);

#endif
