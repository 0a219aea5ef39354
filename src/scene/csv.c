#include "scene/csv.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "scene/csv_layout.h"
#include "scene/csv_number.h"
#include "scene/encoding.h"
#include "scene/file_kind.h"

enum {
    MOST_WORDS = 100 /* of a header that is not aligned, that are searched for a unit */
};

struct tl_csv_storage {
    const char *path;
    tl_csv_grid grid;
    tl_csv_layout layout;
    bool has_decimal_point; /* whether some cell can only be read with one */
    bool has_decimal_comma;
    bool groups_by_points; /* whether some cell is like 1.200,5 */
    bool *lacks_hundreds;  /* [column_count] where that has been found */
};

static TL_PRINTF(4, 5) tl_status
    fail(tl_csv *table, int line, tl_error *error, const char *format, ...)
{
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    table->fault = (tl_place){table->storage->path, line, 0};
    return tl_fail_at(error, TL_BAD_INPUT, table->fault, "%s", message);
}

static void note_decimal_marks(struct tl_csv_storage *storage, const tl_csv_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        const char *cell = row->cells[i];
        if ((!storage->has_decimal_point && strchr(cell, '.') != NULL) ||
            (!storage->has_decimal_comma && strchr(cell, ',') != NULL)) {
            const bool point = tl_csv_number(cell, '.', NULL);
            const bool comma = tl_csv_number(cell, ',', NULL);
            storage->has_decimal_point |= point && !comma;
            storage->has_decimal_comma |= comma && !point;
            storage->groups_by_points |= comma && !point && strchr(cell, '.') != NULL;
        }
    }
}

/* "" if the file has no such row. */
static const char *cell_over(const tl_csv *table, const tl_csv_row *row, size_t column)
{
    return row != NULL && !table->storage->layout.unaligned ? tl_csv_cell(row, column) : "";
}

static void take_layout(tl_csv *table)
{
    struct tl_csv_storage *storage = table->storage;
    const tl_csv_layout *layout = &storage->layout;
    int *lines = tl_arena_allocate(&storage->grid.arena, layout->row_count, sizeof *lines);
    for (size_t i = 0; i < layout->row_count; i++) {
        note_decimal_marks(storage, layout->data[i]);
        lines[i] = layout->data[i]->line;
    }
    const char **names = tl_arena_allocate(&storage->grid.arena, layout->end_column, sizeof *names);
    for (size_t i = 0; i < layout->end_column; i++) {
        names[i] = cell_over(table, layout->header, i);
    }
    storage->lacks_hundreds =
        tl_arena_allocate(&storage->grid.arena, layout->end_column, sizeof(bool));
    table->row_count = layout->row_count;
    table->first_column = layout->first_column;
    table->column_count = layout->end_column;
    table->names = names;
    table->lines = lines;
}

/* Its vertices and faces would pass for rows of a table. */
static bool is_obj(const char *text)
{
    return strstr(text, "\nv ") != NULL && strstr(text, "\nf ") != NULL;
}

static tl_status split_bytes(tl_csv *table, const char *bytes, size_t length, char delimiter,
                             tl_error *error)
{
    const char *kind = tl_file_kind(bytes, length);
    if (kind != NULL) {
        return fail(table, 0, error, "this is %s, not CSV; save the table as CSV", kind);
    }
    tl_buffer text = {0};
    const bool is_text =
        tl_encoding_decode(bytes, length, &text) && strlen(tl_buffer_text(&text)) == text.length;
    const char *fault = !is_text                        ? "not a text file; save it as CSV"
                        : is_obj(tl_buffer_text(&text)) ? "an OBJ mesh, not CSV"
                                                        : NULL;
    if (fault == NULL) {
        if (tl_encoding_valid_length(&text) < text.length) {
            tl_encoding_from_windows(&text);
        }
        if (delimiter != '\0') {
            tl_csv_split_by(tl_buffer_text(&text), delimiter, &table->storage->grid);
        } else {
            tl_csv_split(tl_buffer_text(&text), &table->storage->grid);
        }
    }
    tl_buffer_free(&text);
    return fault == NULL ? TL_OK : fail(table, 0, error, "this is %s", fault);
}

tl_status tl_csv_parse(const char *path, const char *bytes, size_t length, tl_csv *table,
                       tl_error *error)
{
    return tl_csv_parse_as(path, bytes, length, (tl_csv_options){0}, table, error);
}

static tl_status fail_without_rows(tl_csv *table, tl_error *error)
{
    const tl_csv_grid *grid = &table->storage->grid;
    const tl_csv_row *last = grid->count > 0 ? &grid->rows[grid->count - 1] : NULL;
    return last == NULL ? fail(table, 0, error, "the file has no rows of numbers")
                        : fail(table, 0, error,
                               "the file has no rows of numbers; line %d starts with \"%.60s\"",
                               last->line, last->cells[tl_csv_first_filled(last)]);
}

static bool has_all_units(const tl_csv *table, bool matrix)
{
    for (size_t column = table->first_column; column < table->column_count; column++) {
        if ((matrix || tl_csv_is_numeric(table, column)) &&
            tl_csv_unit_of(table, column) == TL_CSV_UNIT_UNKNOWN) {
            return false;
        }
    }
    return true;
}

/* A title, or a heading merged over several columns, gives the unit of those that have none. */
static tl_status check_titles(tl_csv *table, bool matrix, tl_error *error)
{
    const tl_csv_layout *layout = &table->storage->layout;
    for (const tl_csv_row *row = table->storage->grid.rows; row < layout->data[0]; row++) {
        const bool title = row != layout->header && row != layout->units && row != layout->upper &&
                           row->numbers == 0;
        for (size_t i = 0; title && i < row->count; i++) {
            if (tl_csv_title_unit(row->cells[i]) == TL_CSV_UNIT_FOREIGN) {
                return has_all_units(table, matrix)
                           ? TL_OK
                           : fail(table, row->line, error,
                                  "the unit in \"%.80s\" is not plain SI (m, kg, s); if the "
                                  "numbers are SI, remove it",
                                  row->cells[i]);
            }
        }
    }
    return TL_OK;
}

tl_status tl_csv_parse_as(const char *path, const char *bytes, size_t length,
                          tl_csv_options options, tl_csv *table, tl_error *error)
{
    struct tl_csv_storage *storage = tl_allocate(1, sizeof *storage);
    storage->path = path;
    *table = (tl_csv){.storage = storage};
    TL_TRY(split_bytes(table, bytes, length, options.delimiter, error));
    tl_file_fault fault;
    if (!(options.matrix ? tl_csv_lay_out_matrix(&storage->grid, &storage->layout, &fault)
                         : tl_csv_lay_out_table(&storage->grid, options.keep_summaries,
                                                &storage->layout, &fault))) {
        take_layout(table);
        return fail(table, fault.line, error, "%s", fault.message);
    }
    if (storage->layout.row_count == 0) {
        return fail_without_rows(table, error);
    }
    take_layout(table);
    return options.rescaled ? TL_OK : check_titles(table, options.matrix, error);
}

/* Spaces part the words of a title too, so with them every cell must be more than a word. */
static int rate_row(const tl_csv_row *row, char delimiter, tl_csv_rater *rate)
{
    int points = 0;
    for (size_t i = 0; i < row->count; i++) {
        const int own = rate(row->cells[i]);
        if (own <= 1 && delimiter == ' ') {
            return 0;
        }
        points += own;
    }
    return points > 0 ? 2 * points + !row->comment : 0;
}

tl_status tl_csv_parse_headed(const char *path, const char *bytes, size_t length,
                              tl_csv_rater *rate, tl_csv *table, tl_error *error)
{
    struct tl_csv_storage *storage = tl_allocate(1, sizeof *storage);
    storage->path = path;
    *table = (tl_csv){.storage = storage};
    tl_csv_grid *grid = &storage->grid;
    char best = ',';
    int best_points = 0;
    size_t header = SIZE_MAX;
    for (const char *delimiter = "\t;|, "; *delimiter != '\0'; delimiter++) {
        TL_TRY(split_bytes(table, bytes, length, *delimiter, error));
        for (size_t i = 0; i < grid->count; i++) {
            const int points = rate_row(&grid->rows[i], *delimiter, rate);
            if (points > best_points) {
                best = *delimiter;
                best_points = points;
                header = i;
            }
        }
        tl_csv_grid_free(grid);
    }
    TL_TRY(split_bytes(table, bytes, length, best, error));
    tl_file_fault fault;
    if (header < grid->count && !tl_csv_lay_out_headed(grid, header, &storage->layout, &fault)) {
        return fail(table, fault.line, error, "%s", fault.message);
    }
    take_layout(table);
    return table->row_count > 0
               ? TL_OK
               : fail(table, 0, error, "the file has no header with rows under it");
}

void tl_csv_free(tl_csv *table)
{
    if (table->storage != NULL) {
        tl_csv_grid_free(&table->storage->grid);
        free(table->storage);
    }
    *table = (tl_csv){0};
}

/* Of two rows of headings, the lower goes first. */
static int likeness(const tl_csv *table, size_t column, const char *name)
{
    const int lower = tl_csv_heading_likeness(table->names[column], name);
    return lower > 0 ? 3 + lower
                     : tl_csv_heading_likeness(
                           cell_over(table, table->storage->layout.upper, column), name);
}

bool tl_csv_has(const tl_csv *table, const char *name)
{
    size_t column = 0;
    while (column < table->column_count && likeness(table, column, name) == 0) {
        column++;
    }
    return column < table->column_count;
}

static tl_status fail_to_find(tl_csv *table, const char *name, int line, tl_error *error)
{
    if (table->storage->layout.unaligned) {
        return fail(table, line, error,
                    "no column \"%.80s\": this header has more words than there are columns, so "
                    "give a number from 1 to %zu",
                    name, table->column_count);
    }
    if (table->storage->layout.header == NULL) {
        return fail(table, 0, error,
                    "no column \"%.80s\": the file has no header, so give a number from 1 to %zu",
                    name, table->column_count);
    }
    tl_buffer list = {0};
    for (size_t i = 0; i < table->column_count && i < 20; i++) {
        tl_buffer_print(&list, "%s\"%.60s\"", i > 0 ? ", " : "", table->names[i]);
    }
    fail(table, line, error, "no column \"%.80s\"; the columns, numbered from 1, are %s%s", name,
         tl_buffer_text(&list), table->column_count > 20 ? " and more" : "");
    tl_buffer_free(&list);
    return TL_BAD_INPUT;
}

tl_status tl_csv_find(tl_csv *table, const char *name, size_t *column, tl_error *error)
{
    const tl_csv_row *header = table->storage->layout.header;
    const int line = header != NULL ? header->line : 0;
    int best = 0;
    size_t twin = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const int like = likeness(table, i, name);
        if (like > best) {
            best = like;
            *column = i;
            twin = 0;
        } else if (like > 0 && like == best) {
            twin = i;
        }
    }
    if (twin > 0) {
        return fail(table, line, error, "columns %zu and %zu are both \"%.80s\"; give a number",
                    *column + 1, twin + 1, name);
    }
    if (best > 0) {
        return TL_OK;
    }
    const size_t number = name[strspn(name, "0123456789")] == '\0' ? strtoul(name, NULL, 10) : 0;
    if (number < 1 || number > table->column_count) {
        return fail_to_find(table, name, line, error);
    }
    *column = number - 1;
    return TL_OK;
}

const char *tl_csv_text(const tl_csv *table, size_t row, size_t column)
{
    return tl_csv_cell(table->storage->layout.data[row], column);
}

bool tl_csv_is_numeric(const tl_csv *table, size_t column)
{
    return column < table->column_count && table->storage->layout.numeric[column];
}

/* Whether a column has a cell such as 980, beside which 1.020 may well be a thousand and twenty. */
static bool has_hundreds(const tl_csv *table, size_t column)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const char *cell = tl_csv_text(table, row, column);
        cell += cell[0] == '-';
        if (strspn(cell, "0123456789") == 3 && cell[3] == '\0') {
            return true;
        }
    }
    return false;
}

/* The decimal mark of a cell such as 1,234, going by the other cells; 0 if they do not tell. */
static char likely_mark(const tl_csv *table, const char *cell, size_t column)
{
    struct tl_csv_storage *storage = table->storage;
    const bool comma = strchr(cell, ',') != NULL;
    if (storage->has_decimal_comma) {
        return (comma || storage->groups_by_points) && !storage->has_decimal_point ? ',' : '\0';
    }
    if (storage->has_decimal_point || storage->grid.delimiter != ';') {
        return storage->has_decimal_point || !comma ? '.' : '\0';
    }
    if (table->column_count > 1 && !storage->lacks_hundreds[column] &&
        has_hundreds(table, column)) {
        return '\0';
    }
    storage->lacks_hundreds[column] = true;
    return comma ? ',' : '.';
}

tl_status tl_csv_value(tl_csv *table, size_t row, size_t column, double *value, tl_error *error)
{
    const char *cell = tl_csv_text(table, row, column);
    const int line = table->lines[row];
    double with_comma = 0;
    const bool point = tl_csv_number(cell, '.', value);
    const bool comma = strpbrk(cell, ".,") != NULL && tl_csv_number(cell, ',', &with_comma);
    if (!point && !comma) {
        return fail(table, line, error, "\"%.80s\" in column %zu is not a number%s", cell,
                    column + 1,
                    tl_csv_starts_like_number(cell) ? "; write it bare, in SI units" : "");
    }
    const int mark = !comma ? '.' : !point ? ',' : likely_mark(table, cell, column);
    if (mark == '\0') {
        return fail(table, line, error,
                    "\"%.80s\" in column %zu may have decimals or thousands; write every number "
                    "with a decimal point and no thousands separator",
                    cell, column + 1);
    }
    *value = mark == ',' ? with_comma : *value;
    if (!isfinite(*value)) {
        return fail(table, line, error, "\"%.80s\" in column %zu is too large", cell, column + 1);
    }
    return TL_OK;
}

/* A column's unit, and the cell that gives it. */
typedef struct stated_unit {
    tl_csv_unit unit;
    const char *cell;
    int line;
} stated_unit;

static void consider(stated_unit *stated, const tl_csv_row *row, size_t column, bool bare)
{
    const char *cell = row != NULL ? tl_csv_cell(row, column) : "";
    const tl_csv_unit unit = bare ? tl_csv_cell_unit(cell) : tl_csv_heading_unit(cell);
    if (row != NULL && unit > stated->unit) {
        *stated = (stated_unit){unit, cell, row->line};
    }
}

/* Any unit of a header that is not aligned may be this column's. */
static stated_unit find_unit(const tl_csv *table, size_t column)
{
    const tl_csv_layout *layout = &table->storage->layout;
    const size_t end = !layout->unaligned                   ? column + 1
                       : layout->header->count < MOST_WORDS ? layout->header->count
                                                            : MOST_WORDS;
    stated_unit stated = {TL_CSV_UNIT_UNKNOWN, "", 0};
    for (size_t i = layout->unaligned ? 0 : column; i < end; i++) {
        consider(&stated, layout->units, i, true);
        consider(&stated, layout->header, i, false);
        consider(&stated, layout->upper, i, false);
    }
    return stated;
}

tl_csv_unit tl_csv_unit_of(const tl_csv *table, size_t column)
{
    return find_unit(table, column).unit;
}

const char *tl_csv_unit_cell(const tl_csv *table, size_t column)
{
    return cell_over(table, table->storage->layout.units, column);
}

bool tl_csv_is_in_radians(const tl_csv *table, size_t column)
{
    return tl_csv_unit_of(table, column) == TL_CSV_UNIT_RADIANS;
}

tl_status tl_csv_check_unit(tl_csv *table, size_t column, tl_error *error)
{
    const stated_unit stated = find_unit(table, column);
    if (stated.unit == TL_CSV_UNIT_FOREIGN && !table->any_unit) {
        return fail(table, stated.line, error,
                    "the unit of column %zu, in \"%.80s\", is not plain SI (m, kg, s)", column + 1,
                    stated.cell);
    }
    return TL_OK;
}

tl_status tl_csv_column(tl_csv *table, size_t column, bool allow_gaps, double *values,
                        tl_error *error)
{
    TL_TRY(tl_csv_check_unit(table, column, error));
    for (size_t i = 0; i < table->row_count; i++) {
        if (!tl_csv_is_gap(tl_csv_text(table, i, column))) {
            TL_TRY(tl_csv_value(table, i, column, &values[i], error));
        } else if (allow_gaps) {
            values[i] = NAN;
        } else {
            return fail(table, table->lines[i], error, "column %zu has no value in this row",
                        column + 1);
        }
    }
    return TL_OK;
}
