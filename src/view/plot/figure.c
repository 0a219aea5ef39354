#include "view/plot/figure.h"

#include <stdlib.h>
#include <string.h>

#include "view/canvas/png.h"

void tl_figure_add(tl_figure *figure, tl_mark mark)
{
    if (mark.count == 0) {
        return;
    }
    tl_point *points = tl_arena_allocate(&figure->storage, mark.count, sizeof *points);
    mark.points = memcpy(points, mark.points, mark.count * sizeof *points);
    if (mark.text != NULL) {
        mark.text = tl_arena_copy(&figure->storage, mark.text, strlen(mark.text));
    }
    figure->marks = tl_reserve(figure->marks, &figure->mark_capacity, figure->mark_count + 1,
                               sizeof *figure->marks);
    figure->marks[figure->mark_count++] = mark;
}

void tl_figure_free(tl_figure *figure)
{
    free(figure->marks);
    tl_arena_free(&figure->storage);
    *figure = (tl_figure){0};
}

static void draw_mark(tl_image *image, tl_font *font, const tl_mark *mark)
{
    if (mark->clipped) {
        tl_image_clip(image, mark->clip);
    }
    switch (mark->type) {
    case TL_MARK_LINE:
        tl_draw_polyline(image, mark->points, mark->count, mark->pen);
        break;
    case TL_MARK_CIRCLES:
        for (size_t i = 0; i < mark->count; i++) {
            tl_draw_circle(image, mark->points[i], mark->radius, mark->pen);
        }
        break;
    case TL_MARK_TEXT:
        tl_font_draw(font, image, mark->points[0], mark->text, mark->style);
        break;
    }
    tl_image_unclip(image);
}

void tl_figure_write_png(const tl_figure *figure, tl_font *font, tl_buffer *out)
{
    tl_image image = tl_image_create(figure->width, figure->height, TL_RGB(0xffffff));
    for (size_t i = 0; i < figure->mark_count; i++) {
        draw_mark(&image, font, &figure->marks[i]);
    }
    tl_png_encode(&image, out);
    tl_image_free(&image);
}
