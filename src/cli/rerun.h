/* A recording that is run again from what it holds, and checked against its own frames. */
#ifndef TALUS_CLI_RERUN_H
#define TALUS_CLI_RERUN_H

#include "cli/assets.h"
#include "cli/load.h"
#include "world/world.h"

/* A zeroed one is closed. */
typedef struct tl_rerun {
    tl_recording *recording;
    const tl_run_info *info;
    tl_frames frames;
    int64_t first_step; /* of a fork, that of its first snapshot; else 0 */
    tl_recorded_assets assets;
    tl_words folders; /* for assets that are not embedded */
    size_t next;      /* the frame to verify next */
    size_t verified;
    bool diverged; /* at frame `next` */
    bool restores; /* whether each step starts from a world that is made anew from its state */
} tl_rerun;

/* Refuses an `output`, which may be NULL, that is the recording itself. Close it either way. */
tl_status tl_rerun_open(const char *path, const char *output, tl_words folders, tl_rerun *rerun,
                        tl_error *error);
void tl_rerun_close(tl_rerun *rerun);

/* Its scene, with `options` if they are not NULL. Prints the errors. Free the scene either way. */
tl_status tl_rerun_scene(tl_rerun *rerun, const tl_scene_options *options, tl_scene *scene,
                         tl_error *error);

/* The world of the last snapshot at or before `step`, or else of step 0. */
tl_status tl_rerun_world(tl_rerun *rerun, const tl_scene *scene, tl_machine machine, int64_t step,
                         tl_world **world, tl_error *error);

/* The world that the recording began with, ready to be recorded again. */
tl_status tl_rerun_first_world(tl_rerun *rerun, const tl_scene *scene, tl_machine machine,
                               tl_world **world, tl_error *error);

/* Gives TL_DIFFERS if the world's step has a frame with another hash, or it ends before one.
 * Replaces the world if the rerun `restores`. */
tl_status tl_rerun_verify(tl_rerun *rerun, tl_world **world, tl_error *error);

/* Verifies and steps a world up to `step`, with progress unless it is `quiet`. */
tl_status tl_rerun_advance(tl_rerun *rerun, tl_world **world, int64_t step, bool quiet,
                           tl_error *error);

#endif
