/* Records a run. Frames go to a journal, OUT.partial, which readers can open at any moment; at the
 * end the HDF5 file is built from it, synced and renamed to OUT. formats/output.md has the layout.
 *
 *     tl_recorder_create           or tl_resume
 *     tl_recorder_take             after tl_world_create, and after each step that succeeds
 *     tl_recorder_checkpoint       now and then, after taking
 *     tl_recorder_read             to judge `expect`
 *     tl_recorder_finish           complete or failed
 *     tl_recorder_destroy          always
 *
 * The process must ignore SIGXFSZ, so that a file size limit is an error and not its end. */
#ifndef TALUS_RECORD_RECORDER_H
#define TALUS_RECORD_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/parallel.h"
#include "record/claim.h"
#include "record/recording.h"
#include "scene/scene.h"
#include "world/world.h"

typedef struct tl_recorder tl_recorder;

/* Claims the output and locks its journal. Gives TL_BAD_INPUT, having changed nothing, if the
 * output cannot be written, is no regular file, or is being written by another process, or if it or
 * its journal exists and `force` is false. With `force`, an earlier output stays until the new one
 * is whole. The scene and the pool, which may be NULL, must outlive the recorder. */
tl_status tl_recorder_create(const tl_scene *scene, const tl_destination *destination,
                             tl_pool *pool, tl_recorder **recorder, tl_error *error);

/* Records what is due at the world's step: probes, events, a frame, particles, a snapshot. After
 * TL_SYSTEM (a full disk) the recorder can only try a checkpoint and be destroyed; its journal
 * stays readable. */
tl_status tl_recorder_take(tl_recorder *recorder, tl_world *world, tl_error *error);

/* Makes all that was taken visible in the journal. Taking does this by itself within a second
 * of a frame; call it before leaving a run unfinished. */
tl_status tl_recorder_flush(tl_recorder *recorder, tl_error *error);

/* Flushes, and saves the world beside the journal, so that both last through a power cut. It saves
 * what a journal that has failed could not write too, and then still gives that failure. */
tl_status tl_recorder_checkpoint(tl_recorder *recorder, tl_world *world, tl_error *error);

/* The journal's path, until the recorder finishes. */
const char *tl_recorder_journal(const tl_recorder *recorder);

/* Flushes, and opens what was taken so far. The caller closes it. */
tl_status tl_recorder_read(tl_recorder *recorder, tl_recording **recording, tl_error *error);

typedef struct tl_outcome {
    bool failed;         /* the simulation failed; a missed `expect` is still a complete run */
    const char *message; /* why; NULL for none. It goes into the file: no paths, hosts or times */
    const tl_expect_result *expects;
    size_t expect_count;
} tl_outcome;

/* Builds the output and removes the journal. Step 0 must have been taken. On failure the journal
 * and any earlier output stay. */
tl_status tl_recorder_finish(tl_recorder *recorder, const tl_outcome *outcome, tl_error *error);

/* In place of finishing: removes the journal and the checkpoints, and builds nothing. */
void tl_recorder_discard(tl_recorder *recorder);

/* Releases the lock. An unfinished journal stays if it holds a frame. Takes NULL. */
void tl_recorder_destroy(tl_recorder *recorder);

/* Builds step 0 of a scene and gives a recording of it, in memory: one frame with the particle
 * fields whose bits are set, whatever `output` says. Fails where tl_world_create does. The
 * recording does not need the scene afterwards; `name` stands for it in messages. */
tl_status tl_recorder_start_of(const tl_scene *scene, const char *name, unsigned fields,
                               tl_machine machine, tl_recording **recording, tl_error *error);

typedef struct tl_recording_estimate {
    int64_t frames;
    int64_t particle_frames;
    double bytes; /* of the file, if all keeps moving; the disk needs twice that at the end */
} tl_recording_estimate;

/* `particle_count` is that of all fluids at the start (tl_survey.particle_count). */
tl_recording_estimate tl_recorder_estimate(const tl_scene *scene, int64_t particle_count);

#endif
