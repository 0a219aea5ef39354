#include "view/plot/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "view/plot/thin.h"

static const char *keep(tl_chart *chart, const char *text)
{
    return tl_arena_copy(&chart->storage, text, strlen(text));
}

void tl_chart_add_run(tl_chart *chart, const char *name)
{
    chart->runs =
        tl_reserve(chart->runs, &chart->run_capacity, chart->run_count + 1, sizeof *chart->runs);
    chart->runs[chart->run_count++] = keep(chart, name);
}

static size_t find_panel(const tl_chart *chart, const char *quantity, const char *units)
{
    size_t index = 0;
    for (; index < chart->panel_count; index++) {
        const tl_panel *panel = &chart->panels[index];
        if (strcmp(panel->units, units) == 0 &&
            (units[0] != '\0' || strcmp(panel->quantity, quantity) == 0)) {
            break;
        }
    }
    return index;
}

static size_t find_or_add_series(tl_chart *chart, size_t panel, const char *path,
                                 const char *quantity)
{
    for (size_t i = 0; i < chart->series_count; i++) {
        if (chart->series[i].panel == panel && strcmp(chart->series[i].path, path) == 0) {
            return i;
        }
    }
    chart->series = tl_reserve(chart->series, &chart->series_capacity, chart->series_count + 1,
                               sizeof *chart->series);
    chart->series[chart->series_count] = (tl_chart_series){
        keep(chart, path), keep(chart, quantity), panel, chart->panels[panel].series_count++};
    return chart->series_count++;
}

static void add(tl_chart *chart, tl_curve curve)
{
    chart->curves = tl_reserve(chart->curves, &chart->curve_capacity, chart->curve_count + 1,
                               sizeof *chart->curves);
    chart->curves[chart->curve_count++] = curve;
}

/* As an axis shows them: "m^3/s" becomes "m³/s", and "1" nothing. */
static const char *keep_units(tl_chart *chart, const char *units)
{
    tl_buffer shown = {0};
    for (const char *at = strcmp(units, "1") == 0 ? "" : units; *at != '\0'; at++) {
        if (at[0] == '^' && (at[1] == '2' || at[1] == '3')) {
            tl_buffer_append_text(&shown, *++at == '2' ? "\u00b2" : "\u00b3");
        } else {
            tl_buffer_append(&shown, at, 1);
        }
    }
    const char *kept = keep(chart, tl_buffer_text(&shown));
    tl_buffer_free(&shown);
    return kept;
}

tl_status tl_chart_add_curve(tl_chart *chart, const char *path, const char *quantity,
                             const char *units, tl_samples samples, tl_error *error)
{
    units = keep_units(chart, units);
    const size_t panel = find_panel(chart, quantity, units);
    if (panel == TL_MOST_PANELS) {
        return tl_fail(error, TL_BAD_INPUT,
                       "the series have more than %d different units; plot fewer", TL_MOST_PANELS);
    }
    if (panel == chart->panel_count) {
        chart->panels[chart->panel_count++] =
            (tl_panel){.units = units, .quantity = keep(chart, quantity)};
    }
    const size_t series = find_or_add_series(chart, panel, path, quantity);
    const size_t run = chart->run_count - 1;
    for (size_t i = chart->curve_count; i > 0 && chart->curves[i - 1].run == run; i--) {
        if (chart->curves[i - 1].series == series) {
            return TL_OK;
        }
    }
    add(chart, (tl_curve){.samples = samples, .series = series, .run = run});
    return TL_OK;
}

void tl_chart_add_measured(tl_chart *chart, size_t series, const char *label, tl_samples samples)
{
    add(chart,
        (tl_curve){
            .samples = samples, .series = series, .measured = true, .label = keep(chart, label)});
}

static tl_status settle_times(tl_chart *chart, tl_interval window, tl_error *error)
{
    tl_interval runs = {HUGE_VAL, -HUGE_VAL};
    for (size_t i = 0; i < chart->curve_count; i++) {
        const tl_samples samples = chart->curves[i].samples;
        if (!chart->curves[i].measured && samples.count > 0) {
            runs.low = fmin(runs.low, samples.times[0]);
            runs.high = fmax(runs.high, samples.times[samples.count - 1]);
        }
    }
    if (!tl_is_drawable(runs.low) || !tl_is_drawable(runs.high)) {
        return tl_fail(error, TL_BAD_INPUT, "the series have no samples");
    }
    if (window.low > runs.high || window.high < runs.low) {
        return tl_fail(error, TL_BAD_INPUT,
                       "nothing to plot %s %g s: the samples go from %g to %g s",
                       window.low > runs.high ? "from" : "up to",
                       window.low > runs.high ? window.low : window.high, runs.low, runs.high);
    }
    chart->times.low = tl_is_drawable(window.low) ? window.low : runs.low;
    chart->times.high = tl_is_drawable(window.high) ? window.high : runs.high;
    if (!(chart->times.high > chart->times.low)) { /* a run that has only begun */
        chart->times.high = chart->times.low + fmax(1, fabs(chart->times.low));
    }
    return TL_OK;
}

static void settle_values(tl_chart *chart)
{
    for (size_t i = 0; i < chart->panel_count; i++) {
        chart->panels[i].values = (tl_interval){HUGE_VAL, -HUGE_VAL};
    }
    for (size_t i = 0; i < chart->curve_count; i++) {
        const tl_curve *curve = &chart->curves[i];
        tl_interval *values = &chart->panels[tl_chart_panel_of(chart, curve)].values;
        const tl_interval own = tl_curve_range(curve, chart->times);
        *values = (tl_interval){fmin(values->low, own.low), fmax(values->high, own.high)};
    }
}

static const char *last_word(const char *text)
{
    const char *space = strrchr(text, ' ');
    return space != NULL ? space + 1 : text;
}

/* "level"; "energy" for kinetic and potential energy; else a list: "level, extent". */
static void name_quantity(tl_chart *chart, size_t index)
{
    tl_panel *panel = &chart->panels[index];
    tl_buffer list = {0};
    bool same = true;
    bool same_ending = true;
    for (size_t i = 0; i < chart->series_count; i++) {
        const char *quantity = chart->series[i].quantity;
        if (chart->series[i].panel != index) {
            continue;
        }
        same = same && strcmp(quantity, panel->quantity) == 0;
        same_ending = same_ending && strcmp(last_word(quantity), last_word(panel->quantity)) == 0;
        if (strstr(tl_buffer_text(&list), quantity) == NULL) {
            tl_buffer_print(&list, "%s%s", list.length > 0 ? ", " : "", quantity);
        }
    }
    if (!same) {
        panel->quantity =
            same_ending ? last_word(panel->quantity) : keep(chart, tl_buffer_text(&list));
    }
    tl_buffer_free(&list);
}

static void label_line(tl_chart *chart, tl_curve *curve)
{
    const tl_chart_series *series = &chart->series[curve->series];
    tl_panel *panel = &chart->panels[series->panel];
    if (chart->run_count == 1) {
        curve->label = series->path;
    } else if (panel->series_count == 1) {
        curve->label = chart->runs[curve->run];
        panel->caption = series->path;
    } else {
        tl_buffer label = {0};
        tl_buffer_print(&label, "%s: %s", chart->runs[curve->run], series->path);
        curve->label = keep(chart, label.bytes);
        tl_buffer_free(&label);
    }
}

/* Colour tells apart whichever are more, the runs or a panel's series, and dashes the others.
 * Points take their series' colour where that says which series they belong to. */
static void settle_styles(tl_chart *chart)
{
    size_t most_series = 1;
    for (size_t i = 0; i < chart->panel_count; i++) {
        if (chart->panels[i].series_count > most_series) {
            most_series = chart->panels[i].series_count;
        }
    }
    const bool by_run = chart->run_count >= most_series;
    chart->color_count = by_run ? chart->run_count : most_series;
    size_t markers[TL_MOST_PANELS] = {0};
    for (size_t i = 0; i < chart->curve_count; i++) {
        tl_curve *curve = &chart->curves[i];
        const tl_chart_series *series = &chart->series[curve->series];
        if (curve->measured) {
            const bool tinted = !by_run && chart->panels[series->panel].series_count > 1;
            curve->color = tinted ? series->rank : TL_INK;
            curve->pattern = markers[series->panel]++;
        } else {
            curve->color = by_run ? curve->run : series->rank;
            curve->pattern = by_run ? series->rank : curve->run;
            label_line(chart, curve);
        }
    }
}

tl_status tl_chart_arrange(tl_chart *chart, tl_interval window, tl_interval limits, tl_error *error)
{
    TL_TRY(settle_times(chart, window, error));
    chart->limits = limits;
    settle_values(chart);
    settle_styles(chart);
    for (size_t i = 0; i < chart->panel_count; i++) {
        name_quantity(chart, i);
    }
    return TL_OK;
}

bool tl_chart_lists(const tl_chart *chart, const tl_curve *curve)
{
    const size_t panel = tl_chart_panel_of(chart, curve);
    if (curve->measured || chart->panels[panel].caption == NULL) {
        return true;
    }
    for (size_t i = 0; i < chart->curve_count; i++) {
        const tl_curve *other = &chart->curves[i];
        const size_t above = tl_chart_panel_of(chart, other);
        if (!other->measured && other->run == curve->run && above < panel &&
            chart->panels[above].caption != NULL) {
            return false;
        }
    }
    return true;
}

static bool is_too_narrow(tl_interval range)
{
    return !(range.high - range.low > 1e-10 * fmax(fabs(range.low), fabs(range.high)) + 1e-280);
}

tl_interval tl_chart_value_axis(const tl_chart *chart, size_t panel, double margin)
{
    const tl_interval data = chart->panels[panel].values;
    const bool fixed_low = tl_is_drawable(chart->limits.low);
    const bool fixed_high = tl_is_drawable(chart->limits.high);
    tl_interval axis = data.low <= data.high ? data : (tl_interval){0, 1};
    /* Zero joins the axis where that costs little of the height. */
    axis.low = axis.low > 0 && axis.low < 0.2 * axis.high ? 0 : axis.low;
    axis.high = axis.high < 0 && axis.high > 0.2 * axis.low ? 0 : axis.high;
    axis.low = fixed_low ? chart->limits.low : axis.low;
    axis.high = fixed_high ? chart->limits.high : axis.high;
    if (is_too_narrow(axis)) {
        const double center = fixed_high ? axis.high : axis.low;
        const double reach = fabs(center) > 1e-270 ? 0.1 * fabs(center) : 1;
        return (tl_interval){center - (fixed_low && !fixed_high ? 0 : reach),
                             center + (fixed_high && !fixed_low ? 0 : reach)};
    }
    const double extra = margin * (axis.high - axis.low);
    return (tl_interval){axis.low - (fixed_low ? 0 : extra), axis.high + (fixed_high ? 0 : extra)};
}

void tl_chart_free(tl_chart *chart)
{
    free(chart->runs);
    free(chart->series);
    free(chart->curves);
    tl_arena_free(&chart->storage);
    *chart = (tl_chart){0};
}
