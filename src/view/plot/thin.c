#include "view/plot/thin.h"

#include <stdlib.h>

#include "base/memory.h"

/* Heights of the area beyond which a line is as good as vertical. */
static const double FAR = 1000;

void tl_point_list_add(tl_point_list *list, tl_point point)
{
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
    list->items[list->count++] = point;
}

/* Sample `index` as (time, value). One outside the window moves along its line to the window's
 * edge, if that line reaches the window. */
static bool sample_within(tl_samples samples, size_t index, tl_interval times, tl_point *point)
{
    *point = (tl_point){samples.times[index], samples.values[index]};
    const bool early = point->x < times.low;
    if (!early && point->x <= times.high) {
        return true;
    }
    if (early ? index + 1 == samples.count : index == 0) {
        return false;
    }
    const size_t inner = early ? index + 1 : index - 1;
    const double edge = early ? times.low : times.high;
    if (early ? samples.times[inner] <= edge : samples.times[inner] >= edge) {
        return false;
    }
    const double fraction = (edge - point->x) / (samples.times[inner] - point->x);
    *point = (tl_point){edge, point->y + fraction * (samples.values[inner] - point->y)};
    return true;
}

tl_interval tl_curve_range(const tl_curve *curve, tl_interval times)
{
    tl_interval range = {HUGE_VAL, -HUGE_VAL};
    for (size_t i = 0; i < curve->samples.count; i++) {
        tl_point point = {curve->samples.times[i], curve->samples.values[i]};
        const bool shown = curve->measured ? point.x >= times.low && point.x <= times.high
                                           : sample_within(curve->samples, i, times, &point);
        if (shown && tl_is_drawable(point.y)) {
            range = (tl_interval){fmin(range.low, point.y), fmax(range.high, point.y)};
        }
    }
    return range;
}

tl_point tl_viewport_place(const tl_viewport *view, double time, double value)
{
    const double across = (time - view->times.low) / (view->times.high - view->times.low);
    const double up = (value - view->values.low) / (view->values.high - view->values.low);
    const tl_rectangle area = view->area;
    return (tl_point){area.left + across * (area.right - area.left),
                      area.bottom - fmax(-FAR, fmin(up, FAR)) * (area.bottom - area.top)};
}

typedef struct column {
    bool used;
    bool after_gap;
    tl_point first, top, bottom, last;
} column;

static void add_unless_repeated(tl_point_list *line, tl_point point)
{
    const tl_point *last = line->count > 0 ? &line->items[line->count - 1] : NULL;
    if (last == NULL || last->x != point.x || last->y != point.y) {
        tl_point_list_add(line, point);
    }
}

static void flush(const column *open, tl_point_list *line)
{
    if (!open->used) {
        return;
    }
    if (open->after_gap && line->count > 0) {
        tl_point_list_add(line, (tl_point){NAN, NAN});
    }
    const bool top_first = open->top.x < open->bottom.x;
    add_unless_repeated(line, open->first);
    add_unless_repeated(line, top_first ? open->top : open->bottom);
    add_unless_repeated(line, top_first ? open->bottom : open->top);
    add_unless_repeated(line, open->last);
}

tl_point_list tl_thin_line(tl_samples samples, const tl_viewport *view)
{
    tl_point_list line = {0};
    column open = {0};
    bool gap = false;
    for (size_t i = 0; i < samples.count; i++) {
        tl_point sample;
        if (!sample_within(samples, i, view->times, &sample)) {
            continue;
        }
        if (!tl_is_drawable(sample.y)) {
            gap = true;
            continue;
        }
        const tl_point point = tl_viewport_place(view, sample.x, sample.y);
        if (!open.used || floor(point.x) != floor(open.first.x)) {
            flush(&open, &line);
            open = (column){true, gap, point, point, point, point};
        }
        open.top = point.y < open.top.y ? point : open.top;
        open.bottom = point.y > open.bottom.y ? point : open.bottom;
        open.last = point;
        gap = false;
    }
    flush(&open, &line);
    return line;
}

tl_point_list tl_thin_points(tl_samples samples, const tl_viewport *view, double cell)
{
    const tl_rectangle area = view->area;
    const size_t columns = (size_t)((area.right - area.left) / cell) + 2;
    const size_t rows = (size_t)((area.bottom - area.top) / cell) + 2;
    bool *taken = tl_allocate(columns * rows, sizeof *taken);
    tl_point_list points = {0};
    for (size_t i = 0; i < samples.count; i++) {
        const double time = samples.times[i];
        const double value = samples.values[i];
        if (!(time >= view->times.low && time <= view->times.high && value >= view->values.low &&
              value <= view->values.high)) {
            continue;
        }
        const tl_point point = tl_viewport_place(view, time, value);
        const size_t index = (size_t)(fmax(point.y - area.top, 0) / cell) * columns +
                             (size_t)((point.x - area.left) / cell);
        if (!taken[index]) {
            taken[index] = true;
            tl_point_list_add(&points, point);
        }
    }
    free(taken);
    return points;
}
