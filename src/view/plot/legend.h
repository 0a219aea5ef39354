/* A panel's legend. It stands above the panel, so that it never hides data. */
#ifndef TALUS_VIEW_PLOT_LEGEND_H
#define TALUS_VIEW_PLOT_LEGEND_H

#include "view/plot/look.h"

/* The pixels that it needs, from the top of `room`. Entries that do not fit there are counted in a
 * last one. */
double tl_legend_height(const tl_sheet *sheet, size_t panel, tl_rectangle room);

void tl_legend_add(const tl_sheet *sheet, size_t panel, tl_rectangle room);

#endif
