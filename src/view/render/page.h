/* What surrounds the pictures: a title and the time above, and on the right the legend, the axes
 * and a scale. A contact sheet has several panels, each with its own time. */
#ifndef TALUS_VIEW_RENDER_PAGE_H
#define TALUS_VIEW_RENDER_PAGE_H

#include "view/canvas/font.h"
#include "view/render/camera.h"
#include "view/render/legend.h"

typedef struct tl_page {
    int width, height;
    bool bare;   /* nothing but the panels */
    double unit; /* pixels to a pixel of a 1280 by 720 page */
    int panel_count, columns;
    int panel_width, panel_height;
    int left, top; /* of the first panel */
    int gap;       /* between columns */
    int caption;   /* the height above each panel of a sheet */
} tl_page;

/* `aspect` is the width of what is shown over its height. A page too small for words is bare. */
tl_page tl_page_plan(int width, int height, bool bare, int panel_count, double aspect);

/* The top left corner of a panel. */
tl_point tl_page_panel(const tl_page *page, int panel);

/* The length that the scale bar shows, in metres. */
double tl_page_scale_length(const tl_page *page, const tl_camera *camera);

/* All but the panels and their times. `legend` is NULL if there are no fluids. */
void tl_page_draw_margins(const tl_page *page, tl_image *image, tl_font *font, const char *title,
                          const tl_legend *legend, const tl_footage *footage,
                          const tl_camera *camera);

void tl_page_draw_time(const tl_page *page, tl_image *image, tl_font *font, int panel, double time,
                       int decimals);

#endif
