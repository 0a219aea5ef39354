/* The frames that --at, --from and --to choose. */
#ifndef TALUS_VIEW_EXPORT_FRAME_RANGE_H
#define TALUS_VIEW_EXPORT_FRAME_RANGE_H

#include <stddef.h>
#include <stdint.h>

#include "record/recording.h"
#include "view/export/export.h"

/* A run of the candidates: a fluid's frames that have particles, or else all frames. */
typedef struct tl_frame_range {
    tl_frames all;
    const int64_t *candidates; /* NULL for all frames */
    size_t first;
    size_t count;    /* at least 1 */
    double interval; /* s; the usual time between candidates */
} tl_frame_range;

/* `fluid` may be NULL. Fails, saying which times there are, if the options choose no frame. */
tl_status tl_frame_range_choose(tl_frame_range *range, tl_recording *recording,
                                const tl_recorded_fluid *fluid, const tl_export_options *options,
                                tl_error *error);

/* The number among all frames, and the time, of the range's frame `frame`. */
size_t tl_frame_range_number(const tl_frame_range *range, size_t frame);
double tl_frame_range_time(const tl_frame_range *range, size_t frame);

#endif
