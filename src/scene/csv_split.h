/* Text split into rows of cells, by whichever delimiter makes numbers of them. */
#ifndef TALUS_SCENE_CSV_SPLIT_H
#define TALUS_SCENE_CSV_SPLIT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/memory.h"

typedef struct tl_csv_row {
    const char **cells; /* unquoted and trimmed */
    size_t count;       /* up to the last that is not empty; at least 1 */
    size_t width;       /* with the empty ones after that */
    size_t numbers;     /* how many of the cells could be numbers */
    int line;
    bool comment; /* its mark is not part of its first cell */
} tl_csv_row;

typedef struct tl_csv_grid {
    tl_csv_row *rows; /* blank ones are left out */
    size_t count;
    size_t capacity;
    char delimiter; /* ' ' for any run of spaces and tabs */
    tl_arena arena;
} tl_csv_grid;

/* `text` is UTF-8, with "\n" between lines. */
void tl_csv_split(const char *text, tl_csv_grid *grid);
void tl_csv_split_by(const char *text, char delimiter, tl_csv_grid *grid);
void tl_csv_grid_free(tl_csv_grid *grid);

/* "" past the end of the row. */
const char *tl_csv_cell(const tl_csv_row *row, size_t column);

/* Whether a cell is a number with either decimal mark. */
bool tl_csv_could_be_number(const char *cell);

#endif
