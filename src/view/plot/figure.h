/* A chart laid out as lines, circles and texts in pixels, and that written as SVG or PNG. */
#ifndef TALUS_VIEW_PLOT_FIGURE_H
#define TALUS_VIEW_PLOT_FIGURE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "view/canvas/draw.h"
#include "view/canvas/font.h"
#include "view/plot/chart.h"

typedef enum tl_mark_type {
    TL_MARK_LINE,    /* as tl_draw_polyline draws it */
    TL_MARK_CIRCLES, /* an outline round each point */
    TL_MARK_TEXT     /* at its one point */
} tl_mark_type;

typedef struct tl_mark {
    tl_mark_type type;
    const char *role; /* its class in an SVG: "grid", "curve" */
    const tl_point *points;
    size_t count;
    tl_pen pen;
    double radius;
    const char *text; /* a text, or a curve's label; else NULL */
    tl_text_style style;
    bool clipped;
    tl_rectangle clip;
} tl_mark;

typedef struct tl_figure {
    int width, height;
    const char *title; /* NULL for none */
    tl_mark *marks;    /* in the order of drawing, on white */
    size_t mark_count, mark_capacity;
    tl_arena storage;
} tl_figure;

/* Lays out an arranged chart. Text and lines grow with the size; a width of 0 chooses one. Fails if
 * the size leaves no room for the panels. Free the figure either way. */
tl_status tl_figure_lay_out(const tl_chart *chart, tl_font *font, int width, int height,
                            tl_figure *figure, tl_error *error);

/* Copies the mark's points and text. */
void tl_figure_add(tl_figure *figure, tl_mark mark);

void tl_figure_free(tl_figure *figure);

/* Each appends a whole file. */
void tl_figure_write_svg(const tl_figure *figure, tl_buffer *out);
void tl_figure_write_png(const tl_figure *figure, tl_font *font, tl_buffer *out);

#endif
