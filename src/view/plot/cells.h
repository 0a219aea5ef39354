/* One panel's curves on a grid of characters. */
#ifndef TALUS_VIEW_PLOT_CELLS_H
#define TALUS_VIEW_PLOT_CELLS_H

#include <stdint.h>

#include "base/buffer.h"
#include "view/plot/chart.h"
#include "view/plot/terminal.h"

typedef struct tl_cell_pen {
    char symbol; /* 0 to draw in dots */
    int color;   /* an ANSI code; 0 for the terminal's own */
} tl_cell_pen;

typedef struct tl_cells {
    int columns, rows;
    tl_interval times, values; /* at the centres of the outer cells */
    struct tl_cell *cells;
} tl_cells;

tl_cells tl_cells_create(int columns, int rows, tl_interval times, tl_interval values);
void tl_cells_free(tl_cells *grid);

void tl_cells_draw(tl_cells *grid, const tl_curve *curve, tl_cell_pen pen);

/* Appends a row, counted from the top, without the blanks at its end. */
void tl_cells_write_row(const tl_cells *grid, int row, bool unicode, tl_buffer *out);

#endif
