/* A chart as lines of text. */
#ifndef TALUS_VIEW_PLOT_TERMINAL_H
#define TALUS_VIEW_PLOT_TERMINAL_H

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"
#include "view/plot/chart.h"

typedef struct tl_terminal {
    int columns;
    int rows;     /* at most, with title, legends and axes; 0 to choose */
    bool unicode; /* else only names and titles may hold more than ASCII */
    bool color;   /* by ANSI escapes */
} tl_terminal;

/* Appends an arranged chart. Lines are drawn in Braille dots, two by four to a character; where
 * colour cannot tell a panel's lines apart, each has a character of its own. Fails if the size
 * leaves no room for the panels. */
tl_status tl_terminal_write(const tl_chart *chart, tl_terminal terminal, tl_buffer *out,
                            tl_error *error);

#endif
