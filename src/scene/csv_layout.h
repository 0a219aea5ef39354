/* Which rows of a split file are its header, its units and its data. */
#ifndef TALUS_SCENE_CSV_LAYOUT_H
#define TALUS_SCENE_CSV_LAYOUT_H

#include "scene/csv_split.h"
#include "scene/scan.h"

/* Its arrays are in the grid's arena, and a row that the file lacks is NULL. */
typedef struct tl_csv_layout {
    const tl_csv_row *header;
    const tl_csv_row *upper; /* a row over the header that is as wide */
    const tl_csv_row *units;
    bool unaligned;          /* whether the header's cells do not stand over their columns */
    const tl_csv_row **data; /* [row_count] */
    size_t row_count;
    size_t first_column, end_column;
    bool *numeric; /* [at least end_column] */
} tl_csv_layout;

/* For a table of named columns, and for a matrix of numbers. Either may find no rows. */
bool tl_csv_lay_out_table(tl_csv_grid *grid, bool keep_summaries, tl_csv_layout *layout,
                          tl_file_fault *fault);
bool tl_csv_lay_out_matrix(tl_csv_grid *grid, tl_csv_layout *layout, tl_file_fault *fault);

/* For a table of any values under the row `header`. */
bool tl_csv_lay_out_headed(tl_csv_grid *grid, size_t header, tl_csv_layout *layout,
                           tl_file_fault *fault);

/* ---- What they share ---- */

bool tl_csv_starts_like_number(const char *cell);

/* Whether a cell is words: no number, gap or spreadsheet's error. */
bool tl_csv_is_words(const char *cell);

/* The column of a row's first cell that is not empty. */
size_t tl_csv_first_filled(const tl_csv_row *row);

/* Whether a row starts with a word such as "Total" or "Mean". */
bool tl_csv_is_summary(const tl_csv_row *row);

/* Whether a row is 0, 1, 2 and so on from its cell `first`, as pandas heads unnamed columns. */
bool tl_csv_numbers_columns(const tl_csv_row *row, size_t first);

/* Fails if the first row of data, under no header, may be such a one. */
bool tl_csv_check_first_row(const tl_csv_layout *layout, tl_file_fault *fault);

#endif
