/* What a recording holds to be run again: its assets and its snapshots. */
#ifndef TALUS_RECORD_READ_SCENE_H
#define TALUS_RECORD_READ_SCENE_H

#include "base/buffer.h"
#include "base/ranks.h"
#include "base/state.h"
#include "record/recording.h"

typedef struct tl_recorded_assets {
    size_t count;
    const char *const *names; /* as the scene has them */
    const char *const *hashes;
} tl_recorded_assets;

tl_status tl_recording_assets(tl_recording *recording, tl_recorded_assets *assets, tl_error *error);

/* Appends the bytes of the asset with this hash, if it is embedded, and checks them against it. */
tl_status tl_recording_asset(tl_recording *recording, const char *hash, tl_buffer *bytes,
                             bool *embedded, tl_error *error);

/* The step of the last snapshot at or before `step`, or -1. */
tl_status tl_recording_last_snapshot(tl_recording *recording, int64_t step, int64_t *found,
                                     tl_error *error);

/* Reads it as tl_read_state does. Free the table, also after a failure. */
tl_status tl_recording_snapshot(tl_recording *recording, int64_t step, tl_ranks *ranks,
                                tl_state_table *table, tl_error *error);

#endif
