#include "view/plot/cells.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "view/plot/thin.h"

enum {
    DOTS_ACROSS = 2,
    DOTS_DOWN = 4,
    BRAILLE_BLANK = 0x2800
};

/* The bit of each dot in a Braille character, by row and column. */
static const uint8_t DOT_BITS[DOTS_DOWN][DOTS_ACROSS] = {
    {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};

typedef struct tl_cell {
    uint8_t dots;
    tl_cell_pen pen; /* the last to touch it */
} tl_cell;

tl_cells tl_cells_create(int columns, int rows, tl_interval times, tl_interval values)
{
    return (tl_cells){columns, rows, times, values,
                      tl_allocate((size_t)columns * (size_t)rows, sizeof(tl_cell))};
}

void tl_cells_free(tl_cells *grid)
{
    free(grid->cells);
    grid->cells = NULL;
}

static void set_dot(tl_cells *grid, tl_point point, tl_cell_pen pen)
{
    if (!(point.x >= 0 && point.x < grid->columns * DOTS_ACROSS && point.y >= 0 &&
          point.y < grid->rows * DOTS_DOWN)) {
        return;
    }
    const size_t x = (size_t)point.x;
    const size_t y = (size_t)point.y;
    tl_cell *cell = &grid->cells[y / DOTS_DOWN * (size_t)grid->columns + x / DOTS_ACROSS];
    cell->dots |= DOT_BITS[y % DOTS_DOWN][x % DOTS_ACROSS];
    cell->pen = pen;
}

/* One dot at each step along the longer direction, so that the line is thin and unbroken. */
static void draw_segment(tl_cells *grid, tl_point from, tl_point to, tl_cell_pen pen)
{
    const double across = floor(to.x) - floor(from.x);
    const double down = floor(to.y) - floor(from.y);
    const int steps = (int)fmax(fabs(across), fabs(down));
    for (int i = 1; i < steps; i++) {
        const double along = (double)i / steps;
        set_dot(grid,
                (tl_point){from.x + along * (to.x - from.x), from.y + along * (to.y - from.y)},
                pen);
    }
}

void tl_cells_draw(tl_cells *grid, const tl_curve *curve, tl_cell_pen pen)
{
    const tl_viewport view = {grid->times,
                              grid->values,
                              {0.5 * DOTS_ACROSS - 0.5, 0.5 * DOTS_DOWN,
                               (grid->columns - 0.5) * DOTS_ACROSS + 0.5,
                               (grid->rows - 0.5) * DOTS_DOWN}};
    const tl_point_list points = curve->measured ? tl_thin_points(curve->samples, &view, 1)
                                                 : tl_thin_line(curve->samples, &view);
    for (size_t i = 0; i < points.count; i++) {
        set_dot(grid, points.items[i], pen);
        if (!curve->measured && i > 0 && isfinite(points.items[i - 1].x + points.items[i].x)) {
            draw_segment(grid, points.items[i - 1], points.items[i], pen);
        }
    }
    free(points.items);
}

/* The ASCII character whose ink lies where the dots do. */
static char stroke_for(uint8_t dots)
{
    int top = DOTS_DOWN;
    int bottom = 0;
    for (int row = 0; row < DOTS_DOWN; row++) {
        if ((dots & (DOT_BITS[row][0] | DOT_BITS[row][1])) != 0) {
            top = row < top ? row : top;
            bottom = row;
        }
    }
    static const char by_height[] = "''---._";
    return (char)(bottom - top == DOTS_DOWN - 1 ? '|' : by_height[top + bottom]);
}

void tl_cells_write_row(const tl_cells *grid, int row, bool unicode, tl_buffer *out)
{
    const tl_cell *cells = &grid->cells[(size_t)row * (size_t)grid->columns];
    int end = grid->columns;
    while (end > 0 && cells[end - 1].dots == 0) {
        end--;
    }
    int color = 0;
    for (int i = 0; i < end; i++) {
        const tl_cell cell = cells[i];
        if (cell.dots != 0 && cell.pen.color != color) {
            color = cell.pen.color;
            tl_buffer_print(out, "\033[%dm", color);
        }
        if (cell.dots == 0) {
            tl_buffer_append_text(out, " ");
        } else if (cell.pen.symbol != 0) {
            tl_buffer_append(out, &cell.pen.symbol, 1);
        } else if (unicode) {
            tl_text_append_character(out, BRAILLE_BLANK + (uint32_t)cell.dots);
        } else {
            tl_buffer_print(out, "%c", stroke_for(cell.dots));
        }
    }
    if (color != 0) {
        tl_buffer_append_text(out, "\033[0m");
    }
}
