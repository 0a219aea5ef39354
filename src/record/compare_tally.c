#include "record/compare_tally.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "record/selector.h"

static bool any_covers(const char *const *selectors, size_t count, const char *column, bool *used)
{
    bool covered = false;
    for (size_t i = 0; i < count; i++) {
        if (tl_selector_covers(selectors[i], column)) {
            covered = true;
            used[i] = true;
        }
    }
    return covered;
}

bool tl_tally_selects(tl_tally *tally, const char *column)
{
    const tl_compare_options *options = tally->options;
    const bool asked = any_covers(options->only, options->only_count, column, tally->selector_used);
    const bool ignored = any_covers(options->ignore, options->ignore_count, column,
                                    tally->selector_used + options->only_count);
    return (asked || options->only_count == 0) && !ignored;
}

TL_PRINTF(2, 0) static const char *keep(tl_tally *tally, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    const size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = tl_arena_allocate(&tally->result->storage, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

const char *tl_tally_keep(tl_tally *tally, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = keep(tally, format, arguments);
    va_end(arguments);
    return text;
}

size_t tl_tally_add(tl_tally *tally, const char *path, const char *units)
{
    tl_comparison *result = tally->result;
    const tl_difference none = {.time = HUGE_VAL, .particle = -1};
    result->quantities = tl_reserve(result->quantities, &result->capacity, result->count + 1,
                                    sizeof *result->quantities);
    result->quantities[result->count] = (tl_compared){.path = tl_tally_keep(tally, "%s", path),
                                                      .units = tl_tally_keep(tally, "%s", units),
                                                      .first = none,
                                                      .worst = none,
                                                      .note_time = NAN};
    return result->count++;
}

void tl_tally_add_lone(tl_tally *tally, const char *path, int side)
{
    if (!tally->options->common) {
        tl_tally_note(tally, tl_tally_add(tally, path, "1"), NAN, "only in %s", tally->names[side]);
    }
}

void tl_tally_note(tl_tally *tally, size_t quantity, double time, const char *format, ...)
{
    tl_compared *compared = &tally->result->quantities[quantity];
    if (compared->note == NULL) {
        va_list arguments;
        va_start(arguments, format);
        compared->note = keep(tally, format, arguments);
        va_end(arguments);
        compared->note_time = time;
    }
}

bool tl_tally_agree(const tl_tally *tally, double a, double b)
{
    if (!isfinite(a) || !isfinite(b)) {
        return a == b || (isnan(a) && isnan(b));
    }
    return fabs(a - b) <= tally->options->atol + tally->options->rtol * fmax(fabs(a), fabs(b));
}

void tl_tally_pair(tl_tally *tally, size_t quantity, tl_difference pair)
{
    tl_compared *compared = &tally->result->quantities[quantity];
    compared->count++;
    for (int side = 0; side < 2; side++) {
        const double magnitude = fabs(pair.values[side]);
        if (magnitude > compared->peak && isfinite(magnitude)) {
            compared->peak = magnitude;
        }
    }
    if (pair.values[0] == pair.values[1] || tl_tally_agree(tally, pair.values[0], pair.values[1])) {
        return;
    }
    const double gap = fabs(pair.values[0] - pair.values[1]);
    pair.gap = isnan(gap) ? HUGE_VAL : gap;
    compared->differing++;
    if (pair.time < compared->first.time ||
        (pair.time == compared->first.time && pair.gap > compared->first.gap)) {
        compared->first = pair;
    }
    if (pair.gap > compared->worst.gap) {
        compared->worst = pair;
    }
}

tl_tick tl_tally_tick(const tl_tally *tally, double a, double b)
{
    tl_tick tick = {.time = fmin(a, b)};
    tick.over = !(tick.time <= tally->result->end + tally->slack);
    tick.has[0] = a <= tick.time + tally->slack;
    tick.has[1] = !(b > tick.time + tally->slack) || !tick.has[0];
    /* A run's last step has a frame even between the beats, where a longer run has none. */
    const int side = tick.has[0] ? 0 : 1;
    const bool last_of_shorter = tick.time >= tally->ends[side] - tally->slack &&
                                 tally->ends[1 - side] > tally->ends[side] + tally->slack;
    tick.missed = tick.has[0] != tick.has[1] && !last_of_shorter && !tally->options->common;
    return tick;
}

void tl_tally_note_missed(tl_tally *tally, size_t quantity, tl_tick tick)
{
    tl_tally_note(tally, quantity, tick.time, "only %s recorded it at %.9g s",
                  tally->names[tick.has[0] ? 0 : 1], tick.time);
}
