#include "view/export/frame_range.h"

size_t tl_frame_range_number(const tl_frame_range *range, size_t frame)
{
    const size_t candidate = range->first + frame;
    return range->candidates != NULL ? (size_t)range->candidates[candidate] : candidate;
}

double tl_frame_range_time(const tl_frame_range *range, size_t frame)
{
    return range->all.times[tl_frame_range_number(range, frame)];
}

static void keep_nearest(tl_frame_range *range, double time)
{
    size_t best = 0;
    for (size_t i = 1; i < range->count; i++) {
        if (fabs(tl_frame_range_time(range, i) - time) <
            fabs(tl_frame_range_time(range, best) - time)) {
            best = i;
        }
    }
    range->first = best;
    range->count = 1;
}

/* A bound that is NaN keeps all. */
static void keep_window(tl_frame_range *range, double from, double to)
{
    while (range->count > 0 && tl_frame_range_time(range, range->count - 1) > to) {
        range->count--;
    }
    while (range->count > 0 && tl_frame_range_time(range, 0) < from) {
        range->first++;
        range->count--;
    }
}

tl_status tl_frame_range_choose(tl_frame_range *range, tl_recording *recording,
                                const tl_recorded_fluid *fluid, const tl_export_options *options,
                                tl_error *error)
{
    const tl_run_info *info = tl_recording_info(recording);
    const tl_place place = {.file = info->path};
    *range = (tl_frame_range){.candidates = fluid != NULL ? fluid->frames : NULL};
    TL_TRY(tl_recording_frames(recording, &range->all, error));
    range->count = fluid != NULL ? fluid->frame_count : range->all.count;
    const double start = tl_frame_range_time(range, 0);
    const double end = tl_frame_range_time(range, range->count - 1);
    range->interval = range->count > 1 ? tl_frame_range_time(range, 1) - start : info->step;
    if (!isnan(options->at)) {
        const double at = isinf(options->at) ? end : options->at;
        if (at < range->all.times[0] - info->step / 2 ||
            at > range->all.times[range->all.count - 1] + info->step / 2) {
            return tl_fail_at(error, TL_BAD_INPUT, place,
                              "no frame at %g s; the frames run from %g to %g s", at, start, end);
        }
        keep_nearest(range, at);
        return TL_OK;
    }
    const double rounding = info->step * 1e-6; /* 3 steps of 0.1 s are not quite 0.3 s */
    keep_window(range, (isinf(options->from) ? end : options->from) - rounding,
                options->to + rounding);
    if (range->count == 0) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "no frame lies in that window; the frames run from %g to %g s, one every "
                          "%g s",
                          start, end, range->interval);
    }
    return TL_OK;
}
