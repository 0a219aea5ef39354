/* Writes a figure as plain SVG 1.1, in which text stays text that editors can change. */
#include <math.h>

#include "base/text.h"
#include "view/plot/figure.h"

/* A hundredth of a pixel is finer than print shows. */
static double rounded(double pixels)
{
    return round(100 * pixels) / 100 + 0.0;
}

static void write_color(tl_buffer *out, const char *attribute, tl_color color)
{
    tl_buffer_print(out, " %s=\"#%02x%02x%02x\"", attribute, color.red, color.green, color.blue);
}

static void write_pen(tl_buffer *out, tl_pen pen)
{
    tl_buffer_append_text(out, " fill=\"none\"");
    write_color(out, "stroke", pen.color);
    tl_buffer_print(out, " stroke-width=\"%g\"", rounded(pen.width));
    if (pen.gap > 0) {
        tl_buffer_print(out, " stroke-dasharray=\"%g %g\"", rounded(pen.dash), rounded(pen.gap));
    }
}

static void write_title(tl_buffer *out, const char *text)
{
    if (text != NULL) {
        tl_buffer_append_text(out, "<title>");
        tl_text_xml(out, text);
        tl_buffer_append_text(out, "</title>");
    }
}

static void write_line(tl_buffer *out, const tl_mark *mark)
{
    tl_buffer_append_text(out, " d=\"");
    for (size_t i = 0; i < mark->count; i++) {
        const tl_point point = mark->points[i];
        if (!isfinite(point.x)) {
            continue;
        }
        const bool first = i == 0 || !isfinite(mark->points[i - 1].x);
        const bool last = i + 1 == mark->count || !isfinite(mark->points[i + 1].x);
        /* A line of no length, with its round ends, is a dot. */
        tl_buffer_print(out, "%c%.9g,%.9g%s", first ? 'M' : 'L', rounded(point.x), rounded(point.y),
                        first && last ? "h0" : "");
    }
    tl_buffer_append_text(out, "\">");
}

static void write_circles(tl_buffer *out, const tl_mark *mark)
{
    tl_buffer_append_text(out, ">\n");
    for (size_t i = 0; i < mark->count; i++) {
        tl_buffer_print(out, "<circle cx=\"%.9g\" cy=\"%.9g\" r=\"%g\"/>\n",
                        rounded(mark->points[i].x), rounded(mark->points[i].y),
                        rounded(mark->radius));
    }
}

static void write_stroked(tl_buffer *out, const tl_mark *mark, size_t clip)
{
    const char *element = mark->type == TL_MARK_LINE ? "path" : "g";
    tl_buffer_print(out, "<%s class=\"%s\"", element, mark->role);
    write_pen(out, mark->pen);
    if (mark->clipped) {
        tl_buffer_print(out, " clip-path=\"url(#panel%zu)\"", clip);
    }
    if (mark->type == TL_MARK_LINE) {
        write_line(out, mark);
    } else {
        write_circles(out, mark);
    }
    write_title(out, mark->text);
    tl_buffer_print(out, "</%s>\n", element);
}

/* The baseline is placed here, since many programs ignore dominant-baseline. */
static void write_text(tl_buffer *out, const tl_mark *mark)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    const tl_text_style style = mark->style;
    const double drop = TL_CAPITAL_HEIGHT * style.size * (double)style.align / TL_ALIGN_TOP;
    const double x = rounded(mark->points[0].x + (style.upward ? drop : 0));
    const double y = rounded(mark->points[0].y + (style.upward ? 0 : drop));
    tl_buffer_print(out, "<text class=\"%s\" x=\"%.9g\" y=\"%.9g\" font-size=\"%g\"", mark->role, x,
                    y, rounded(style.size));
    tl_buffer_print(out, " text-anchor=\"%s\"%s", anchors[style.anchor],
                    style.bold ? " font-weight=\"bold\"" : "");
    write_color(out, "fill", style.color);
    if (style.upward) {
        tl_buffer_print(out, " transform=\"rotate(-90 %.9g %.9g)\"", x, y);
    }
    tl_buffer_append_text(out, ">");
    tl_text_xml(out, mark->text);
    tl_buffer_append_text(out, "</text>\n");
}

void tl_figure_write_svg(const tl_figure *figure, tl_buffer *out)
{
    tl_buffer_print(out,
                    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\""
                    " viewBox=\"0 0 %d %d\" font-family=\"DejaVu Sans, Helvetica, Arial,"
                    " sans-serif\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n",
                    figure->width, figure->height, figure->width, figure->height);
    write_title(out, figure->title);
    tl_buffer_print(out, "<rect width=\"%d\" height=\"%d\" fill=\"#ffffff\"/>\n", figure->width,
                    figure->height);
    size_t clips = 0;
    double clip_top = NAN; /* panels are stacked, so the top tells them apart */
    for (size_t i = 0; i < figure->mark_count; i++) {
        const tl_mark *mark = &figure->marks[i];
        if (mark->clipped && mark->clip.top != clip_top) {
            const tl_rectangle clip = mark->clip;
            clip_top = clip.top;
            tl_buffer_print(out,
                            "<clipPath id=\"panel%zu\"><rect x=\"%g\" y=\"%g\" width=\"%g\""
                            " height=\"%g\"/></clipPath>\n",
                            ++clips, clip.left, clip.top, clip.right - clip.left,
                            clip.bottom - clip.top);
        }
        if (mark->type == TL_MARK_TEXT) {
            write_text(out, mark);
        } else {
            write_stroked(out, mark, clips);
        }
    }
    tl_buffer_append_text(out, "</svg>\n");
}
