#include "record/expect.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/interval.h"
#include "base/memory.h"
#include "record/selector.h"
#include "record/series.h"

/* Of a step. Times are products of a count and the step, so 0.3 may be 0.30000000000000004. */
#define TIME_SLACK 1e-6

enum {
    EVENTS_AT_ONCE = 4096
};

typedef struct trial {
    const tl_expect_def *item;
    double slack; /* s */
    double end;   /* s; the time of the last frame */
    tl_expect_result *result;
    tl_buffer *finding;
} trial;

tl_status tl_expect_check(const tl_model *model, size_t index, tl_error *error)
{
    const tl_expect_def *item = &model->expects[index];
    if (item->series == NULL) {
        if ((model->output.event_kinds & (1U << item->event)) == 0) {
            return tl_fail_at(error, TL_BAD_INPUT, item->place,
                              "%s events are not recorded; add them to output.events",
                              tl_event_kind_name(item->event));
        }
        return TL_OK;
    }
    int width = 0;
    tl_error cause;
    if (tl_series_check(model, item->series, &width, &cause) != TL_OK) {
        return tl_fail_at(error, TL_BAD_INPUT, item->place, "%s", cause.message);
    }
    if (width != 1) {
        return tl_fail_at(error, TL_BAD_INPUT, item->place,
                          "%s is a vector; name one component, such as %s.x", item->series,
                          item->series);
    }
    return TL_OK;
}

static double allowance(const tl_expect_def *item, double scale)
{
    return isnan(item->within) ? 0 : item->within * (item->within_relative ? fabs(scale) : 1);
}

/* Comparisons with a bound that was not given, NaN, are false. */
static bool meets(const tl_expect_def *item, double value)
{
    return !(isnan(value) || fabs(value - item->near) > allowance(item, item->near) ||
             value <= item->above || value >= item->below);
}

/* How far a value lies beyond its nearest bound; negative inside them all. */
static double excess(const tl_expect_def *item, double value)
{
    if (isnan(value)) {
        return HUGE_VAL;
    }
    const double off = fabs(value - item->near) - allowance(item, item->near);
    return fmax(off, fmax(item->above - value, value - item->below));
}

static void append_amount(tl_buffer *out, double value, const char *units)
{
    const bool pure = strcmp(units, "1") == 0;
    tl_buffer_print(out, "%.6g%s%s", value, pure ? "" : " ", pure ? "" : units);
}

/* `time` is NaN for a value that belongs to no one time. */
static void conclude(const trial *on, const tl_series *series, double value, double time)
{
    on->result->measured = value;
    on->result->passed = meets(on->item, value);
    if (isnan(value)) {
        tl_buffer_append_text(on->finding, "the series has no value");
    } else {
        tl_buffer_append_text(on->finding, "measured ");
        append_amount(on->finding, value, series->units);
    }
    if (!isnan(time)) {
        tl_buffer_print(on->finding, " at %.9g s", time);
    }
}

static void judge_at(const trial *on, const tl_series *series)
{
    const double time = on->item->from;
    size_t i = tl_interval_find(series->times, series->count, time);
    if (i + 1 < series->count && series->times[i + 1] - time < time - series->times[i]) {
        i++;
    }
    conclude(on, series, series->values[i], series->times[i]);
}

/* The sample with the highest rank stands for the window. Only `each` minds a missing value. */
static double rank(const tl_expect_def *item, double value)
{
    return item->take == TL_TAKE_EACH  ? excess(item, value)
           : isnan(value)              ? -HUGE_VAL
           : item->take == TL_TAKE_MIN ? -value
                                       : value;
}

static void judge_window(const trial *on, const tl_series *series)
{
    const tl_expect_def *item = on->item;
    size_t chosen = series->count;
    size_t valued = 0;
    double sum = 0;
    for (size_t i = 0; i < series->count && series->times[i] <= item->to + on->slack; i++) {
        const double value = series->values[i];
        if (series->times[i] < item->from - on->slack) {
            continue;
        }
        if (chosen == series->count || rank(item, value) > rank(item, series->values[chosen])) {
            chosen = i;
        }
        valued += isnan(value) ? 0U : 1U;
        sum += isnan(value) ? 0 : value;
    }
    if (chosen == series->count) {
        tl_buffer_print(on->finding, "the series has no sample from %.9g s to %.9g s", item->from,
                        item->to);
    } else if (item->take == TL_TAKE_MEAN) {
        conclude(on, series, valued > 0 ? sum / (double)valued : (double)NAN, NAN);
    } else {
        conclude(on, series, series->values[chosen], series->times[chosen]);
    }
}

static double interpolate(const tl_series *series, double time)
{
    const size_t i = tl_interval_find(series->times, series->count, time);
    if (i + 1 == series->count || time <= series->times[i]) {
        return series->values[i];
    }
    const double part = (time - series->times[i]) / (series->times[i + 1] - series->times[i]);
    return series->values[i] + part * (series->values[i + 1] - series->values[i]);
}

/* The root mean square of the differences at the measured times that lie in the window. */
static void judge_match(const trial *on, const tl_series *series)
{
    const tl_expect_def *item = on->item;
    const double from = fmax(item->from, series->times[0]) - on->slack;
    const double to = fmin(item->to, series->times[series->count - 1]) + on->slack;
    size_t used = 0;
    double squares = 0;
    double peak = 0;
    for (size_t i = 0; i < item->match_count; i++) {
        if (item->match_times[i] >= from && item->match_times[i] <= to) {
            const double off = interpolate(series, item->match_times[i]) - item->match_values[i];
            squares += off * off;
            peak = fmax(peak, fabs(item->match_values[i]));
            used++;
        }
    }
    if (used == 0) {
        tl_buffer_append_text(on->finding, "no measured point lies in the time that was simulated");
        return;
    }
    const double rms = sqrt(squares / (double)used);
    on->result->measured = item->within_relative && rms != 0 ? rms / peak : rms;
    on->result->passed = rms <= allowance(item, peak);
    tl_buffer_append_text(on->finding, "RMS difference ");
    append_amount(on->finding, rms, series->units);
    if (peak > 0) {
        tl_buffer_print(on->finding, ", %.3g %% of the data's peak,", 100 * rms / peak);
    }
    tl_buffer_print(on->finding, " over %zu of %zu points", used, item->match_count);
}

static tl_status judge_series(tl_recording *recording, const trial *on, tl_error *error)
{
    tl_series series;
    const bool known = tl_series_try(recording, on->item->series, &series);
    tl_series_free(&series);
    /* The scene has all that the path names, so under a fluid too only a body can be missing. */
    if (!known && (tl_selector_covers("bodies", on->item->series) ||
                   tl_selector_covers("fluids", on->item->series) ||
                   (tl_selector_covers("waters", on->item->series) &&
                    strstr(on->item->series, ".bodies.") != NULL))) {
        tl_buffer_print(on->finding, "the run ended at %.9g s, before the body was born", on->end);
        return TL_OK;
    }
    tl_status status = tl_series_read(recording, on->item->series, &series, error);
    if (status == TL_OK && series.width != 1) {
        status =
            tl_fail_at(error, TL_BAD_INPUT, on->item->place, "%s is a vector", on->item->series);
    }
    if (status == TL_OK) {
        if (series.count == 0 || on->item->from > on->end + on->slack) {
            tl_buffer_print(on->finding, "the run ended at %.9g s", on->end);
        } else if (on->item->match_count > 0) {
            judge_match(on, &series);
        } else if (on->item->take == TL_TAKE_AT) {
            judge_at(on, &series);
        } else {
            judge_window(on, &series);
        }
    }
    tl_series_free(&series);
    return status;
}

/* NULL selects any name, and a name also its parts. */
static bool selects(const char *wanted, const char *name)
{
    const size_t length = wanted != NULL ? strlen(wanted) : 0;
    return wanted == NULL ||
           (strncmp(name, wanted, length) == 0 && (name[length] == '\0' || name[length] == '/'));
}

/* A pair counts in either order, since which of the two is the subject is not the user's choice. */
static bool is_counted(const trial *on, const tl_recorded_event *event)
{
    const tl_expect_def *item = on->item;
    if (!(selects(item->subject, event->subject) && selects(item->other, event->other)) &&
        !(selects(item->subject, event->other) && selects(item->other, event->subject))) {
        return false;
    }
    return strcmp(event->kind, tl_event_kind_name(item->event)) == 0 &&
           !(event->time > item->before + on->slack || event->time < item->after - on->slack);
}

static tl_status judge_events(tl_recording *recording, const trial *on, tl_error *error)
{
    uint64_t total = 0;
    int64_t dropped = 0;
    TL_TRY(tl_recording_event_count(recording, &total, &dropped, error));
    tl_recorded_event *events = tl_allocate(EVENTS_AT_ONCE, sizeof *events);
    tl_status status = TL_OK;
    double found = 0;
    for (uint64_t first = 0; first < total && status == TL_OK; first += EVENTS_AT_ONCE) {
        const size_t count = total - first < EVENTS_AT_ONCE ? total - first : EVENTS_AT_ONCE;
        status = tl_recording_events(recording, first, count, events, error);
        for (size_t i = 0; i < count && status == TL_OK; i++) {
            found += is_counted(on, &events[i]);
        }
    }
    free(events);

    const tl_expect_def *item = on->item;
    const bool exact = !isnan(item->count);
    const double least = !isnan(item->at_least) ? item->at_least : exact ? 0 : 1;
    on->result->measured = found;
    on->result->passed = found >= least && (!exact || found == item->count);
    tl_buffer_print(on->finding, "counted %.0f", found);
    if (dropped > 0) {
        tl_buffer_print(on->finding, ", without %lld events past the limit of a step",
                        (long long)dropped);
    }
    return status;
}

tl_status tl_expect_judge(tl_recording *recording, const tl_expect_def *item,
                          tl_expect_result *result, tl_buffer *finding, tl_error *error)
{
    *result = (tl_expect_result){.text = item->text, .measured = NAN};
    tl_frames frames;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    const tl_run_info *info = tl_recording_info(recording);
    tl_expect_def timed = *item;
    const trial on = {&timed, TIME_SLACK * info->step, frames.times[frames.count - 1], result,
                      finding};
    if (fabs(item->from - info->duration) <= on.slack) {
        timed.from = on.end; /* "end", which sleep.stop brings forward */
    }
    return item->series != NULL ? judge_series(recording, &on, error)
                                : judge_events(recording, &on, error);
}
