/* Copies a recording, finished or not, to a new HDF5 file: with other compression, or cut to a
 * window of time. */
#ifndef TALUS_RECORD_COPY_H
#define TALUS_RECORD_COPY_H

#include <stdbool.h>

#include "base/error.h"
#include "base/parallel.h"
#include "model/model.h"
#include "record/recording.h"

typedef struct tl_copy_options {
    double from, to; /* s, both included; -HUGE_VAL and HUGE_VAL for the whole run */
    bool recompress; /* false keeps the source's method and level */
    tl_compression_method compression;
    int compression_level; /* zstd: 1 to 22; gzip: 1 to 9; 0 for the method's default */
    bool force;            /* replace an existing file, once the new one is whole */
    tl_pool *pool;         /* may be NULL */
} tl_copy_options;

/* A cut keeps the frames, probe samples, events and snapshots in the window, with their own times
 * and steps; its `hash` is that of its last frame. A copy of an unfinished run has the status
 * "partial". TL_BAD_INPUT: a window without a frame, a level out of range, a `path` that
 * tl_recorder_create would refuse, or that is the source. TL_SYSTEM: a full disk. No failure leaves
 * a file behind or harms one. */
tl_status tl_recording_copy(tl_recording *source, const char *path, const tl_copy_options *options,
                            tl_error *error);

#endif
