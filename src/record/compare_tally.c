#include "record/compare_tally.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "record/selector.h"

enum {
    LANES = 16
};

static bool any_covers(const char *const *selectors, size_t count, const char *column,
                       const char *alias, bool *used)
{
    bool covered = false;
    for (size_t i = 0; i < count; i++) {
        if (tl_selector_covers(selectors[i], column) ||
            (alias != NULL && tl_selector_covers(selectors[i], alias))) {
            covered = true;
            used[i] = true;
        }
    }
    return covered;
}

bool tl_tally_selects(tl_tally *tally, const char *column)
{
    return tl_tally_selects_either(tally, column, NULL);
}

bool tl_tally_selects_either(tl_tally *tally, const char *column, const char *alias)
{
    const tl_compare_options *options = tally->options;
    const bool asked =
        any_covers(options->only, options->only_count, column, alias, tally->selector_used);
    const bool ignored = any_covers(options->ignore, options->ignore_count, column, alias,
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
    const tl_compared *last = result->count > 0 ? &result->quantities[result->count - 1] : NULL;
    const bool same_units = last != NULL && strcmp(last->units, units) == 0;
    result->quantities[result->count] = (tl_compared){
        .path = tl_arena_copy(&result->storage, path, strlen(path)),
        .units = same_units ? last->units : tl_arena_copy(&result->storage, units, strlen(units)),
        .item = "particle",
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

void tl_tally_pair(tl_tally *tally, size_t quantity, double time, const char *column, double a,
                   double b)
{
    tl_compared *compared = &tally->result->quantities[quantity];
    compared->count++;
    compared->peak = tl_tally_peak(TL_FLOAT64, (double[]){a, b}, 2, compared->peak);
    if (!tl_tally_agree(tally, a, b)) {
        tl_tally_differ(compared, time, column, -1, a, b);
    }
}

/* Loops over lanes have a fixed length, so that compilers make vector code of them. */
static float peak_of_floats(const float *items, size_t blocks)
{
    float peaks[LANES] = {0};
    for (size_t i = 0; i < blocks; i++, items += LANES) {
        for (size_t k = 0; k < LANES; k++) {
            const float size = fabsf(items[k]) + 0 * items[k]; /* NaN if it is infinite */
            peaks[k] = size > peaks[k] ? size : peaks[k];
        }
    }
    for (size_t k = 1; k < LANES; k++) {
        peaks[0] = peaks[k] > peaks[0] ? peaks[k] : peaks[0];
    }
    return peaks[0];
}

static double peak_of_doubles(const double *items, size_t blocks)
{
    double peaks[LANES] = {0};
    for (size_t i = 0; i < blocks; i++, items += LANES) {
        for (size_t k = 0; k < LANES; k++) {
            const double size = fabs(items[k]) + 0 * items[k];
            peaks[k] = size > peaks[k] ? size : peaks[k];
        }
    }
    for (size_t k = 1; k < LANES; k++) {
        peaks[0] = tl_max(peaks[0], peaks[k]);
    }
    return peaks[0];
}

double tl_tally_peak(tl_scalar_type type, const void *items, size_t count, double peak)
{
    if (type == TL_UINT8) {
        return tl_max(peak, TL_BODY_FROZEN); /* only a body's state has this type */
    }
    const size_t blocks = type == TL_FLOAT32 || type == TL_FLOAT64 ? count / LANES : 0;
    if (blocks > 0) {
        peak = tl_max(peak, type == TL_FLOAT32 ? (double)peak_of_floats(items, blocks)
                                               : peak_of_doubles(items, blocks));
    }
    for (size_t i = blocks * LANES; i < count; i++) {
        const double size = fabs(tl_scalar_value(type, items, i));
        peak = size > peak && size < HUGE_VAL ? size : peak;
    }
    return peak;
}

void tl_tally_widen(tl_scalar_type type, const void *items, size_t count, double *values)
{
    if (type == TL_FLOAT64) {
        memcpy(values, items, count * sizeof *values);
        return;
    }
    for (size_t i = 0; i < count && type == TL_FLOAT32; i++) {
        values[i] = ((const float *)items)[i];
    }
    for (size_t i = 0; i < count && type != TL_FLOAT32; i++) {
        values[i] = tl_scalar_value(type, items, i);
    }
}

bool tl_tally_is_early(const tl_tally *tally, double time)
{
    return time <= tally->result->start + tally->slack &&
           fabs(tally->starts[0] - tally->starts[1]) > tally->slack;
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
    /* So has a fork's first, and before that only its parent has any. */
    const bool before_both = tl_tally_is_early(tally, tick.time);
    tick.missed =
        tick.has[0] != tick.has[1] && !last_of_shorter && !before_both && !tally->options->common;
    return tick;
}

void tl_tally_note_missed(tl_tally *tally, size_t quantity, tl_tick tick)
{
    tl_tally_note(tally, quantity, tick.time, "only %s recorded it at %.9g s",
                  tally->names[tick.has[0] ? 0 : 1], tick.time);
}
