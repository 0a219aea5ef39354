/* Adds the points of a CSV file to a chart, each column beside the series that it measures. */
#ifndef TALUS_VIEW_PLOT_MEASURED_H
#define TALUS_VIEW_PLOT_MEASURED_H

#include "view/plot/chart.h"

typedef struct tl_measured_source {
    const char *path;
    const char *columns; /* "TIME,VALUE,…" by header or number; NULL to choose */
    double time_scale, value_scale;
    double shift; /* s, added to the scaled times */
} tl_measured_source;

/* A column goes with the series that it is named after, and else with the series at its own place
 * in their order, or the last. Without `columns`, time is the column called so or the first of
 * numbers; values are the columns named after a series or, if there are none, all the others. The
 * chart must have a series. */
tl_status tl_chart_read_measured(tl_chart *chart, const tl_measured_source *source,
                                 tl_error *error);

#endif
