/* The one set of names that bodies, joints, deformables, triggers and fluids share. */
#ifndef TALUS_SCENE_NAMES_H
#define TALUS_SCENE_NAMES_H

#include "scene/cursor.h"

/* "body", "joint", "deformable", "trigger" or "fluid": what has this name or is a part of it, among
 * those built so far. NULL if nothing. */
const char *tl_names_owner(const tl_loader *loader, const tl_model *model, const char *name);

/* Reports at `at` if `name`, or what it is a part of, has an owner. */
bool tl_names_claim(const tl_cursor *at, const tl_model *model, const char *name);

/* Reads the key of `item` that names who takes part in an event, if it is there. */
void tl_names_party(const tl_cursor *item, const char *key, const tl_model *model,
                    const char **name);

/* The id of the one body, joint or deformable that the value at `at` names. -1 if it is absent, or
 * after an error. */
ptrdiff_t tl_names_body(const tl_cursor *at);
ptrdiff_t tl_names_joint(const tl_cursor *at, const tl_model *model);
ptrdiff_t tl_names_deformable(const tl_cursor *at, const tl_model *model);

/* Reports the names of deformables in the timeline that select none. */
void tl_names_check_actions(tl_loader *loader, const tl_model *model);

/* The bodies that it selects; none after an error. */
tl_selection tl_names_bodies(const tl_cursor *at);

#endif
