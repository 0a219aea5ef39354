/* A curve of any length, cut to a window of time and reduced to what a picture can show. */
#ifndef TALUS_VIEW_PLOT_THIN_H
#define TALUS_VIEW_PLOT_THIN_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "view/canvas/image.h"
#include "view/plot/chart.h"

/* A point that is not finite parts one stretch of line from the next. */
typedef struct tl_point_list {
    tl_point *items;
    size_t count, capacity;
} tl_point_list;

/* Whether a value is finite, and small enough that differences are too. */
static inline bool tl_is_drawable(double value)
{
    return fabs(value) < 1e290;
}

void tl_point_list_add(tl_point_list *list, tl_point point);

/* The least and greatest value that a curve shows; low > high if it shows none. */
tl_interval tl_curve_range(const tl_curve *curve, tl_interval times);

/* Where times and values go in a picture: low times to the left, low values to the bottom. */
typedef struct tl_viewport {
    tl_interval times, values;
    tl_rectangle area;
} tl_viewport;

/* What lies very far above or below the area is brought nearer. */
tl_point tl_viewport_place(const tl_viewport *view, double time, double value);

/* The line through the samples, in the picture's coordinates. Of each column one unit wide it
 * keeps the first, lowest, highest and last point, which draw as all would (M4; Jugel et al. 2014).
 * The caller frees the items. */
tl_point_list tl_thin_line(tl_samples samples, const tl_viewport *view);

/* The samples that lie in the area, and of those only the first in each square of side `cell`. */
tl_point_list tl_thin_points(tl_samples samples, const tl_viewport *view, double cell);

#endif
