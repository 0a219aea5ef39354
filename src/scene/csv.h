/* Tables of numbers, as people and spreadsheets save them: in UTF-8, UTF-16 or Windows-1252; with
 * any line ending; split by commas, semicolons, tabs, bars or spaces; with quotes, decimal commas,
 * comments, titles, totals, blank rows and columns of text. What could be read in two ways is an
 * error that names the line and the value. */
#ifndef TALUS_SCENE_CSV_H
#define TALUS_SCENE_CSV_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "scene/csv_heading.h"

typedef struct tl_csv {
    size_t row_count; /* of data; at least 1 */
    size_t column_count;
    size_t first_column;      /* of a matrix, after empty ones and labels */
    const char *const *names; /* [column_count] the header's; "" where there is none */
    const int *lines;         /* [row_count] where each row stands in the file */
    tl_place fault;           /* the place of the last error */
    bool any_unit;            /* set it to read a column in whatever unit it has */
    struct tl_csv_storage *storage;
} tl_csv;

/* `path` names the file in errors, and must outlive the table. Free the table either way. After
 * a fault in a row it has the rows before that one. */
tl_status tl_csv_parse(const char *path, const char *bytes, size_t length, tl_csv *table,
                       tl_error *error);

typedef struct tl_csv_options {
    char delimiter;      /* 0 to find it */
    bool matrix;         /* whether it is a grid of numbers, and no table of named columns */
    bool keep_summaries; /* whether "Total" or "max" may start a last row of data, as a name */
    bool rescaled;       /* whether the caller converts units, so that a title may name any */
} tl_csv_options;

tl_status tl_csv_parse_as(const char *path, const char *bytes, size_t length,
                          tl_csv_options options, tl_csv *table, tl_error *error);

/* The same for a table that may hold no numbers, but has a header. That is the first of the rows,
 * under any delimiter, whose cells `rate` highest; it gives 0 for what can be no column's name, and
 * 1 for a mere word. */
typedef int tl_csv_rater(const char *cell);
tl_status tl_csv_parse_headed(const char *path, const char *bytes, size_t length,
                              tl_csv_rater *rate, tl_csv *table, tl_error *error);
void tl_csv_free(tl_csv *table);

/* Finds a column by its header, in any letter case and before any unit, or by its number counted
 * from 1. `*column` counts from 0. */
tl_status tl_csv_find(tl_csv *table, const char *name, size_t *column, tl_error *error);

/* Whether some column is headed so. */
bool tl_csv_has(const tl_csv *table, const char *name);

/* A cell of the data, as text. It lasts as long as the table. */
const char *tl_csv_text(const tl_csv *table, size_t row, size_t column);

/* The same as a finite number, with the decimal mark that the table uses. */
tl_status tl_csv_value(tl_csv *table, size_t row, size_t column, double *value, tl_error *error);

/* Whether most of a column's cells are numbers. */
bool tl_csv_is_numeric(const tl_csv *table, size_t column);

/* By its header or the row of units. */
tl_csv_unit tl_csv_unit_of(const tl_csv *table, size_t column);
bool tl_csv_is_in_radians(const tl_csv *table, size_t column);

/* A column's cell in the row of units, or "". */
const char *tl_csv_unit_cell(const tl_csv *table, size_t column);

/* Fails if a column's unit is not SI, degrees or radians, as tl_csv_column does. */
tl_status tl_csv_check_unit(tl_csv *table, size_t column, tl_error *error);

/* Whether a row that starts with this text sums up the rows above it. */
bool tl_csv_is_summary_word(const char *text);

/* Writes a column's `row_count` finite numbers. An empty cell, "NaN" or "N/A" gives NaN if
 * `allow_gaps`, and is an error otherwise. */
tl_status tl_csv_column(tl_csv *table, size_t column, bool allow_gaps, double *values,
                        tl_error *error);

#endif
