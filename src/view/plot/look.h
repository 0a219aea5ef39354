/* How a figure's texts and curves look. Lengths are in ems: the size of an axis label, which grows
 * with the figure. */
#ifndef TALUS_VIEW_PLOT_LOOK_H
#define TALUS_VIEW_PLOT_LOOK_H

#include "view/plot/figure.h"
#include "view/plot/thin.h"

#define TL_INK_COLOR TL_RGB(0x22262b)

/* A figure being laid out. */
typedef struct tl_sheet {
    const tl_chart *chart;
    tl_font *font;
    tl_figure *figure;
    double em; /* pixels */
} tl_sheet;

/* Ink, centred across the text. */
tl_text_style tl_sheet_text_style(const tl_sheet *sheet, double ems, tl_anchor anchor);

/* Cut short if it is longer than `width` pixels. */
void tl_sheet_add_text(const tl_sheet *sheet, const char *role, tl_point at, const char *text,
                       tl_text_style style, double width);

void tl_sheet_add_curves(const tl_sheet *sheet, size_t panel, const tl_viewport *view);

/* A piece of the curve for a legend, `length` pixels long. */
void tl_sheet_add_swatch(const tl_sheet *sheet, const tl_curve *curve, tl_point left,
                         double length);

#endif
