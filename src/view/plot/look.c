#include "view/plot/look.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

static const double LINE_WIDTH = 0.125;
static const double MARKER_RADIUS = 0.26;
static const double DOT_WIDTH = 0.18;

tl_text_style tl_sheet_text_style(const tl_sheet *sheet, double ems, tl_anchor anchor)
{
    return (tl_text_style){
        .size = ems * sheet->em, .color = TL_INK_COLOR, .anchor = anchor, .align = TL_ALIGN_MIDDLE};
}

void tl_sheet_add_text(const tl_sheet *sheet, const char *role, tl_point at, const char *text,
                       tl_text_style style, double width)
{
    tl_buffer printable = {0};
    tl_buffer fitted = {0};
    tl_text_printable(&printable, text);
    tl_font_fit(sheet->font, tl_buffer_text(&printable), style, width, &fitted);
    tl_figure_add(sheet->figure, (tl_mark){TL_MARK_TEXT, role, &at, 1,
                                           .text = tl_buffer_text(&fitted), .style = style});
    tl_buffer_free(&printable);
    tl_buffer_free(&fitted);
}

/* More curves than the palette has colours are mostly a sweep, whose order means something. The
 * map's last part is too pale on white. */
static tl_color color_of(const tl_chart *chart, const tl_curve *curve)
{
    if (curve->color == TL_INK) {
        return TL_INK_COLOR;
    }
    if (chart->color_count <= TL_CATEGORY_COUNT) {
        return tl_color_category(curve->color);
    }
    return tl_color_map(0.85 * (double)curve->color / (double)(chart->color_count - 1));
}

static tl_pen line_pen(const tl_sheet *sheet, const tl_curve *curve)
{
    static const double dashes[][2] = {{0, 0}, {0.42, 0.32}, {0.01, 0.26}, {0.9, 0.4}, {0.15, 0.5}};
    const double *pattern = dashes[curve->pattern % TL_COUNT(dashes)];
    return (tl_pen){color_of(sheet->chart, curve), LINE_WIDTH * sheet->em, pattern[0] * sheet->em,
                    pattern[1] * sheet->em};
}

/* Circles, squares, triangles or diamonds round the points of `mark`. */
static void add_markers(const tl_sheet *sheet, const tl_curve *curve, tl_mark mark)
{
    static const struct {
        int corners;
        double turn; /* of the first corner from the top, in corners */
        double size; /* in radii, for about the area of the circle */
    } outlines[] = {{0, 0, 1}, {4, 0.5, 1.25}, {3, 0, 1.35}, {4, 0, 1.25}, {3, 0.5, 1.35}};
    const size_t shape = curve->pattern % TL_COUNT(outlines);
    const int corners = outlines[shape].corners;
    mark.pen = (tl_pen){.color = color_of(sheet->chart, curve), .width = 0.085 * sheet->em};
    mark.radius = outlines[shape].size * MARKER_RADIUS * sheet->em;
    if (corners == 0) {
        mark.type = TL_MARK_CIRCLES;
        tl_figure_add(sheet->figure, mark);
        return;
    }
    tl_point_list lines = {0};
    for (size_t i = 0; i < mark.count; i++) {
        for (int corner = 0; corner <= corners; corner++) {
            const double angle = 2 * M_PI * (corner + outlines[shape].turn) / corners;
            tl_point_list_add(&lines, (tl_point){mark.points[i].x + mark.radius * sin(angle),
                                                 mark.points[i].y - mark.radius * cos(angle)});
        }
        tl_point_list_add(&lines, (tl_point){NAN, NAN});
    }
    mark.points = lines.items;
    mark.count = lines.count;
    tl_figure_add(sheet->figure, mark);
    free(lines.items);
}

static void add_dots(const tl_sheet *sheet, const tl_curve *curve, tl_mark mark)
{
    tl_point_list dots = {0};
    for (size_t i = 0; i < mark.count; i++) {
        tl_point_list_add(&dots, mark.points[i]);
        tl_point_list_add(&dots, (tl_point){NAN, NAN});
    }
    mark.pen = (tl_pen){.color = color_of(sheet->chart, curve), .width = DOT_WIDTH * sheet->em};
    mark.points = dots.items;
    mark.count = dots.count;
    tl_figure_add(sheet->figure, mark);
    free(dots.items);
}

/* Whether there are so many points that markers would run together. */
static bool is_dense(const tl_sheet *sheet, const tl_curve *curve)
{
    const tl_interval times = sheet->chart->times;
    size_t count = 0;
    for (size_t i = 0; i < curve->samples.count; i++) {
        const double time = curve->samples.times[i];
        count += time >= times.low && time <= times.high && !isnan(curve->samples.values[i]);
    }
    return (double)count * 2 * MARKER_RADIUS * sheet->em > sheet->figure->width;
}

static void add_curve(const tl_sheet *sheet, const tl_curve *curve, const tl_viewport *view)
{
    const bool dense = curve->measured && is_dense(sheet, curve);
    const double cell = (dense ? DOT_WIDTH : 0.05) * sheet->em;
    const tl_point_list points = curve->measured ? tl_thin_points(curve->samples, view, cell)
                                                 : tl_thin_line(curve->samples, view);
    tl_mark mark = {TL_MARK_LINE, curve->measured ? "measured" : "curve", points.items,
                    points.count, .text = curve->label};
    if (dense) {
        add_dots(sheet, curve, mark);
    } else if (curve->measured) {
        add_markers(sheet, curve, mark);
    } else {
        const double slack = ceil(LINE_WIDTH * sheet->em / 2); /* for a line along the edge */
        mark.pen = line_pen(sheet, curve);
        mark.clipped = true;
        mark.clip = (tl_rectangle){view->area.left - slack, view->area.top - slack,
                                   view->area.right + slack, view->area.bottom + slack};
        tl_figure_add(sheet->figure, mark);
    }
    free(points.items);
}

/* Dense points go under the lines, which they would hide, and markers over them. */
void tl_sheet_add_curves(const tl_sheet *sheet, size_t panel, const tl_viewport *view)
{
    for (int over = 0; over <= 1; over++) {
        for (size_t i = 0; i < sheet->chart->curve_count; i++) {
            const tl_curve *curve = &sheet->chart->curves[i];
            if (tl_chart_panel_of(sheet->chart, curve) == panel &&
                over == !(curve->measured && is_dense(sheet, curve))) {
                add_curve(sheet, curve, view);
            }
        }
    }
}

void tl_sheet_add_swatch(const tl_sheet *sheet, const tl_curve *curve, tl_point left, double length)
{
    const tl_point points[] = {left, {left.x + length, left.y}, {left.x + length / 2, left.y}};
    if (!curve->measured) {
        tl_figure_add(sheet->figure,
                      (tl_mark){TL_MARK_LINE, "legend", points, 2, .pen = line_pen(sheet, curve)});
    } else if (is_dense(sheet, curve)) {
        add_dots(sheet, curve, (tl_mark){TL_MARK_LINE, "legend", points, .count = 3});
    } else {
        add_markers(sheet, curve, (tl_mark){TL_MARK_LINE, "legend", &points[2], .count = 1});
    }
}
