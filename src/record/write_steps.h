/* What a recording says of each step: frames, totals, particles, contacts, probes and snapshots,
 * and through their own writers bodies, joints and events. */
#ifndef TALUS_RECORD_WRITE_STEPS_H
#define TALUS_RECORD_WRITE_STEPS_H

#include <stdbool.h>

#include "model/model.h"
#include "record/journal.h"
#include "record/recording.h"
#include "world/world.h"

typedef struct tl_step_writer tl_step_writer;

/* Declares all that grows, at step 0. `output` stands in for the model's own. */
tl_step_writer *tl_step_writer_create(tl_journal *journal, const tl_model *model,
                                      tl_output_def output, const tl_world *world);
void tl_step_writer_destroy(tl_step_writer *writer);

/* For one that has taken nothing: goes on from `source`, which has taken the step that
 * `world` is at. What that holds only because its run ended there is left out. */
tl_status tl_step_writer_resume(tl_step_writer *writer, tl_recording *source, const tl_world *world,
                                tl_error *error);

/* Writes what is due at the world's step, and tells whether that was a frame. */
bool tl_step_writer_take(tl_step_writer *writer, tl_world *world);

/* Before a commit. */
void tl_step_writer_settle(tl_step_writer *writer);

#endif
