#include "record/compare.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "record/compare_tally.h"
#include "record/series.h"

#define TIME_SLACK 1e-6 /* of the shorter step */

bool tl_compared_differs(const tl_compared *quantity)
{
    return quantity->differing > 0 || quantity->note != NULL;
}

/* When it first differs; HUGE_VAL if never, or at no one time. */
static double first_time_of(const tl_compared *quantity)
{
    return fmin(quantity->first.time, quantity->note_time);
}

/* A gap as a fraction of the quantity's peak, which ranks quantities of different units. */
static double share_of_peak(const tl_compared *quantity, const tl_difference *difference)
{
    return difference->gap > 0 ? difference->gap / quantity->peak : 0;
}

static const char *ending(const tl_run_info *info)
{
    return info->status == TL_RUN_FAILED    ? "failed after"
           : info->status == TL_RUN_PARTIAL ? "is unfinished at"
                                            : "ends at";
}

/* How far each run came, and how it ended. */
static void compare_endings(tl_tally *tally, size_t quantity)
{
    const tl_run_info *a = tl_recording_info(tally->files[0]);
    const tl_run_info *b = tl_recording_info(tally->files[1]);
    const double until = tally->options->until;
    const bool one_failed = (a->status == TL_RUN_FAILED) != (b->status == TL_RUN_FAILED);
    const bool one_shorter =
        fabs(fmin(tally->ends[0], until) - fmin(tally->ends[1], until)) > tally->slack;
    if (!tally->options->common && (one_shorter || (one_failed && until > tally->result->end))) {
        tl_tally_note(tally, quantity, NAN, "%s %s %.9g s; %s %s %.9g s", tally->names[0],
                      ending(a), tally->ends[0], tally->names[1], ending(b), tally->ends[1]);
    }
}

static void compare_hashes(tl_tally *tally)
{
    const tl_compare_options *options = tally->options;
    const bool exact = options->atol == 0 && options->rtol == 0 && options->only_count == 0 &&
                       options->ignore_count == 0;
    const size_t quantity = exact ? tl_tally_add(tally, "hash", "1") : 0;
    const tl_frames *frames = tally->frames;
    for (size_t a = 0, b = 0; a < frames[0].count && b < frames[1].count;) {
        const tl_tick tick = tl_tally_tick(tally, frames[0].times[a], frames[1].times[b]);
        if (tick.over) {
            break;
        }
        const bool both = tick.has[0] && tick.has[1];
        tally->result->frame_count += both;
        if (both && exact) {
            tally->result->quantities[quantity].count++;
        }
        if (both && exact && frames[0].hashes[a] != frames[1].hashes[b]) {
            tl_tally_note(tally, quantity, tick.time,
                          "the states differ from %.9g s: %016" PRIx64 " against %016" PRIx64,
                          tick.time, frames[0].hashes[a], frames[1].hashes[b]);
        }
        a += tick.has[0];
        b += tick.has[1];
    }
}

/* A mistyped selector must not make a regression test pass, nor must one that leaves nothing. */
static tl_status check_selectors(const tl_tally *tally, tl_error *error)
{
    const tl_compare_options *options = tally->options;
    for (size_t i = 0; i < options->only_count + options->ignore_count; i++) {
        const bool only = i < options->only_count;
        const char *selector = only ? options->only[i] : options->ignore[i - options->only_count];
        if (!tally->selector_used[i]) {
            tl_series series;
            tl_error cause = {0};
            tl_series_find(tally->files[0], selector, &series, &cause);
            tl_series_free(&series);
            return tl_fail(error, TL_BAD_INPUT, "--%s %s is in neither file%s%s",
                           only ? "only" : "ignore", selector, cause.message[0] != '\0' ? ": " : "",
                           cause.message);
        }
    }
    if (tally->result->count == 1 && !tally->unlisted) { /* "run" */
        return tl_fail(error, TL_BAD_INPUT, "the options leave nothing to compare");
    }
    return TL_OK;
}

static int worst_first(const void *first, const void *second)
{
    const tl_compared *a = first;
    const tl_compared *b = second;
    const double shares[2] = {share_of_peak(a, &a->worst), share_of_peak(b, &b->worst)};
    const bool runs[2] = {strcmp(a->path, "run") == 0, strcmp(b->path, "run") == 0};
    if (tl_compared_differs(a) != tl_compared_differs(b)) {
        return tl_compared_differs(a) ? -1 : 1;
    }
    if (runs[0] != runs[1]) {
        return runs[0] ? -1 : 1;
    }
    return shares[0] > shares[1] ? -1 : shares[0] < shares[1] ? 1 : strcmp(a->path, b->path);
}

static void rank_quantities(tl_comparison *result)
{
    qsort(result->quantities, result->count, sizeof *result->quantities, worst_first);
    double first_share = 0;
    for (size_t i = 0; i < result->count && tl_compared_differs(&result->quantities[i]); i++) {
        const tl_compared *quantity = &result->quantities[i];
        const double time = first_time_of(quantity);
        const double share =
            quantity->first.time == time ? share_of_peak(quantity, &quantity->first) : 0;
        result->differing++;
        if (time < result->first_time || (time == result->first_time && share > first_share)) {
            result->first_time = time;
            result->first = quantity;
            first_share = share;
        }
    }
}

static tl_status compare_quantities(tl_tally *tally, tl_error *error)
{
    const size_t run = tl_tally_add(tally, "run", "1");
    const int dimensions[2] = {tl_recording_info(tally->files[0])->dimensions,
                               tl_recording_info(tally->files[1])->dimensions};
    if (dimensions[0] != dimensions[1]) {
        tl_tally_note(tally, run, NAN, "%s is in %dD and %s in %dD", tally->names[0], dimensions[0],
                      tally->names[1], dimensions[1]);
        return TL_OK;
    }
    compare_endings(tally, run);
    compare_hashes(tally);
    if (tally->result->frame_count == 0) {
        tl_tally_note(tally, run, NAN, "they have no frame at the same time");
    }
    TL_TRY(tl_compare_series(tally, error));
    TL_TRY(tl_compare_tiles(tally, error));
    TL_TRY(tl_compare_particles(tally, error));
    TL_TRY(tl_compare_deformables(tally, error));
    TL_TRY(tl_compare_shallows(tally, error));
    TL_TRY(tl_compare_clusters(tally, error));
    TL_TRY(tl_compare_contacts(tally, error));
    TL_TRY(tl_compare_wet_bodies(tally, error));
    TL_TRY(tl_compare_events(tally, error));
    return check_selectors(tally, error);
}

tl_status tl_compare(tl_recording *a, tl_recording *b, const tl_compare_options *options,
                     tl_comparison *comparison, tl_error *error)
{
    *comparison = (tl_comparison){.end = options->until, .first_time = HUGE_VAL};
    tl_tally tally = {.files = {a, b}, .slack = HUGE_VAL, .options = options, .result = comparison};
    tally.selector_used = tl_arena_allocate(
        &comparison->storage, options->only_count + options->ignore_count, sizeof(bool));
    for (int side = 0; side < 2; side++) {
        const tl_run_info *info = tl_recording_info(tally.files[side]);
        TL_TRY(tl_recording_frames(tally.files[side], &tally.frames[side], error));
        tally.names[side] = info->path;
        tally.starts[side] = tally.frames[side].times[0];
        tally.ends[side] = tally.frames[side].times[tally.frames[side].count - 1];
        tally.slack = fmin(tally.slack, TIME_SLACK * info->step);
        comparison->end = fmin(comparison->end, tally.ends[side]);
    }
    comparison->start = fmax(tally.starts[0], tally.starts[1]);
    TL_TRY(compare_quantities(&tally, error));
    rank_quantities(comparison);
    return comparison->differing > 0 ? tl_compare_causes(&tally, error) : TL_OK;
}

void tl_comparison_free(tl_comparison *comparison)
{
    free(comparison->quantities);
    tl_arena_free(&comparison->storage);
    *comparison = (tl_comparison){0};
}
