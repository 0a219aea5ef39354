/* What a plot shows, apart from how it is drawn: curves over time, on panels that share the time
 * axis. Start from a zeroed chart, add runs and their curves, then measured points, and arrange
 * it. A chart copies its texts, but its numbers must outlive it: its own arena can hold them. */
#ifndef TALUS_VIEW_PLOT_CHART_H
#define TALUS_VIEW_PLOT_CHART_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/memory.h"

enum {
    TL_MOST_PANELS = 16
};

typedef struct tl_interval {
    double low, high;
} tl_interval;

typedef struct tl_samples {
    size_t count;
    const double *times;  /* s; rising, but for measured points */
    const double *values; /* what is not finite is a gap */
} tl_samples;

/* One column of a series, which each run may have a curve of. */
typedef struct tl_chart_series {
    const char *path;     /* "probes.current.x" */
    const char *quantity; /* "velocity" */
    size_t panel;
    size_t rank; /* among its panel's series */
} tl_chart_series;

typedef struct tl_curve {
    tl_samples samples;
    size_t series;
    size_t run;    /* unless it is measured */
    bool measured; /* drawn as points */
    const char *label;
    size_t color;   /* below the chart's color_count; TL_INK for the colour of the text */
    size_t pattern; /* which dashes, or which marker; 0 is solid, or a circle */
} tl_curve;

#define TL_INK ((size_t)-1)

typedef struct tl_panel {
    const char *units;    /* "" for a pure number */
    const char *quantity; /* what its series have in common */
    const char *caption;  /* its one series, where the curves are labelled by run; else NULL */
    size_t series_count;
    tl_interval values; /* of its curves within the chart's times; low > high if there are none */
} tl_panel;

typedef struct tl_chart {
    const char *title; /* NULL for none */
    const char **runs;
    size_t run_count, run_capacity;
    tl_chart_series *series;
    size_t series_count, series_capacity;
    tl_curve *curves;
    size_t curve_count, curve_capacity;
    tl_panel panels[TL_MOST_PANELS];
    size_t panel_count;
    size_t color_count;
    tl_interval times;  /* s */
    tl_interval limits; /* the ends of the value axis that were asked for; infinite if not */
    tl_arena storage;
} tl_chart;

void tl_chart_add_run(tl_chart *chart, const char *name);

/* Adds a curve of the last run, unless that has it already. Series share a panel if they have the
 * same units; pure numbers ("1") must be the same quantity too. */
tl_status tl_chart_add_curve(tl_chart *chart, const char *path, const char *quantity,
                             const char *units, tl_samples samples, tl_error *error);

/* Adds points to compare with one of the chart's series. */
void tl_chart_add_measured(tl_chart *chart, size_t series, const char *label, tl_samples samples);

/* Settles the ranges, labels and styles of a chart that has a curve. The ends of `window` and
 * `limits` that are infinite follow the runs. Fails if the window misses the runs. */
tl_status tl_chart_arrange(tl_chart *chart, tl_interval window, tl_interval limits,
                           tl_error *error);

static inline size_t tl_chart_panel_of(const tl_chart *chart, const tl_curve *curve)
{
    return chart->series[curve->series].panel;
}

/* Whether a curve has an entry in its panel's legend: a run that an earlier panel explains has
 * none. */
bool tl_chart_lists(const tl_chart *chart, const tl_curve *curve);

/* The range of a panel's value axis: never empty, and widened by the fraction `margin` at each end
 * that was not asked for. */
tl_interval tl_chart_value_axis(const tl_chart *chart, size_t panel, double margin);

void tl_chart_free(tl_chart *chart);

#endif
