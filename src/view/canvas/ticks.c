#include "view/canvas/ticks.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* Rounding that a value may have suffered and still count as round, in steps. */
static const double SLACK = 1e-6;

/* Ranges outside these are not divided, so that steps neither underflow nor overflow. */
static const double TINY = 1e-290;
static const double HUGE_END = 1e300;

static int decade_of(double value)
{
    return (int)floor(log10(value) + 1e-13);
}

double tl_round_number_below(double value)
{
    const double power = pow(10, decade_of(value));
    const double digit = value / power * (1 + 1e-12);
    return power * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
}

static bool is_too_narrow(double low, double high)
{
    return !(high - low > fmax(1e-12 * fmax(fabs(low), fabs(high)), TINY));
}

static tl_ticks ticks_at(double step, double low, double high, bool around)
{
    const double first = around ? floor(low / step + SLACK) : ceil(low / step - SLACK);
    const double last = around ? ceil(high / step - SLACK) : floor(high / step + SLACK);
    return (tl_ticks){step, first, (int)(last - first) + 1};
}

static tl_ticks closest_ticks(double low, double high, int most, bool around)
{
    tl_ticks ticks = ticks_at(tl_round_number_below((high - low) / most), low, high, around);
    while (ticks.count > most) {
        ticks = ticks_at(tl_round_number_below(2.6 * ticks.step), low, high, around);
    }
    return ticks;
}

static bool is_usable(double low, double high)
{
    return fabs(low) < HUGE_END && fabs(high) < HUGE_END;
}

tl_ticks tl_ticks_within(double low, double high, int most)
{
    if (!is_usable(low, high)) {
        return (tl_ticks){.step = 1};
    }
    if (is_too_narrow(low, high)) {
        const double step = fabs(low) > TINY ? pow(10, decade_of(fabs(low)) - 2) : 1;
        return (tl_ticks){step, round(low / step), 1};
    }
    return closest_ticks(low, high, most < 2 ? 2 : most, false);
}

tl_ticks tl_ticks_around(double low, double high, int most)
{
    if (!is_usable(low, high)) {
        return (tl_ticks){.step = 1};
    }
    if (is_too_narrow(low, high)) {
        const double margin = fabs(low) > 100 * TINY ? fabs(low) / 10 : 1;
        high = low + margin;
        low -= margin;
    }
    return closest_ticks(low, high, most < 3 ? 3 : most, true);
}

double tl_ticks_value(tl_ticks ticks, int index)
{
    /* Dividing by a whole power of ten gives 0.3 where multiplying by 0.1 would not. */
    const double power = pow(10, -decade_of(ticks.step));
    const double steps = ticks.first + index;
    return (power > 1 ? steps * round(ticks.step * power) / power : steps * ticks.step) + 0.0;
}

const char *tl_ticks_label(tl_ticks ticks, int index, char label[TL_TICK_LABEL_SIZE])
{
    const double value = tl_ticks_value(ticks, index);
    const double largest = fmax(fabs(ticks.first), fabs(ticks.first + ticks.count - 1));
    const int finest = decade_of(ticks.step);
    const int coarsest = decade_of(fmax(largest, 1) * ticks.step);
    if (coarsest >= -4 && coarsest < 6) {
        snprintf(label, TL_TICK_LABEL_SIZE, "%.*f", finest < 0 ? -finest : 0, value);
    } else if (value == 0) {
        snprintf(label, TL_TICK_LABEL_SIZE, "0");
    } else {
        snprintf(label, TL_TICK_LABEL_SIZE, "%.*fe%d", coarsest - finest, value / pow(10, coarsest),
                 coarsest);
    }
    return label;
}
