/* The leading rank's way to a world's collective functions. It alone runs a command, reads and
 * writes; the others only obey its orders (follower.h), so no failure of a file can leave them
 * waiting in the wrong place.
 *
 * Each function orders the followers to call its namesake in world/, and calls that too. In a
 * process that is alone it only does the second. Ranks share one world at a time. */
#ifndef TALUS_RECORD_LEADER_H
#define TALUS_RECORD_LEADER_H

#include "model/succession.h"
#include "scene/scene.h"
#include "world/world.h"

/* These three send the scene with its assets. */
tl_status tl_leader_create(const tl_scene *scene, tl_machine machine, tl_world **world,
                           tl_error *error);
tl_status tl_leader_fork(tl_world **world, const tl_scene *scene, const tl_succession *succession,
                         tl_error *error);

/* `saved` is the table that was last filled by tl_leader_share_array. */
tl_status tl_leader_restore(const tl_scene *scene, tl_machine machine, const tl_state_table *saved,
                            tl_world **world, tl_error *error);

tl_status tl_leader_renew(tl_world **world, tl_error *error);
tl_status tl_leader_begin_recording(tl_world *world, tl_error *error);
tl_status tl_leader_step(tl_world *world, tl_error *error);
uint64_t tl_leader_hash(tl_world *world);
tl_totals tl_leader_totals(const tl_world *world);
void tl_leader_particles(tl_world *world, size_t fluid, tl_particle_field field, tl_row_sink *sink,
                         void *context);
void tl_leader_save(tl_world *world, tl_array_sink *sink, void *context);
const tl_wet_body *tl_leader_wet_bodies(tl_world *world, size_t fluid, size_t *count);
const tl_wet_body *tl_leader_wet_deformables(tl_world *world, size_t fluid, size_t *count);
void tl_leader_destroy(tl_world *world);

/* ---- A stored state. `ranks` may be NULL. ---- */

/* Empties the followers' tables. */
void tl_leader_new_state(tl_ranks *ranks);

typedef tl_status tl_row_reader(void *context, uint64_t first, uint64_t count, void *rows,
                                tl_error *error);

/* Reads an array, whose `values` are not used, into each rank's table: whole, or a slice for each
 * if it is by particle. `table` is the leader's. */
tl_status tl_leader_share_array(tl_ranks *ranks, tl_state_array array, tl_row_reader *read,
                                void *context, tl_state_table *table, tl_error *error);

/* ---- What has nothing to do with a world ---- */

/* Makes tl_follower_obey return this errand. */
void tl_leader_send_errand(tl_ranks *ranks, int errand, int value);

#endif
