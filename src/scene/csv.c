#include "scene/csv.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "scene/csv_number.h"
#include "scene/csv_split.h"
#include "scene/encoding.h"

struct tl_csv_storage {
    const char *path;
    tl_csv_grid grid;
    const tl_csv_row *header; /* NULL if there is none */
    const tl_csv_row *units;  /* a row of units under the header, or NULL */
    const tl_csv_row **data;  /* [row_count] */
    bool *numeric;            /* [column_count] */
    bool has_decimal_point;   /* whether some cell can only be read with one */
    bool has_decimal_comma;
    bool of_text; /* a row of one word and empty cells is data, not a note */
};

static const char *const si_units[] = {
    "s", "sec",  "m",    "m/s",   "m/s2", "m/s^2",   "m/s²", "Pa",    "kg",  "kg/m3", "kg/m³", "N",
    "J", "m3/s", "m³/s", "m^3/s", "deg",  "degrees", "°",    "deg/s", "°/s", "-",     "1",     ""};
static const char *const radian_units[] = {"rad", "radians", "rad/s"};
static const char *const other_units[] = {"ms",   "min",  "h",   "mm",  "cm",   "km",  "in", "ft",
                                          "cm/s", "mm/s", "kPa", "hPa", "mbar", "bar", "psi"};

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

/* Whether `text` is one of `units`, bare or in brackets. */
static bool is_unit(const char *text, const char *const *units, size_t count)
{
    text += strspn(text, " ([");
    const size_t length = strcspn(text, ")]");
    for (size_t i = 0; i < count; i++) {
        if (strlen(units[i]) == length && strncmp(text, units[i], length) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_row_of_units(const tl_csv_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        if (!is_unit(row->cells[i], si_units, TL_COUNT(si_units)) &&
            !is_unit(row->cells[i], radian_units, TL_COUNT(radian_units)) &&
            !is_unit(row->cells[i], other_units, TL_COUNT(other_units))) {
            return false;
        }
    }
    return true;
}

/* Sets which columns hold mostly numbers, and returns one past the last of them. */
static size_t find_numeric_columns(struct tl_csv_storage *storage, size_t width)
{
    long *votes = tl_allocate(width, sizeof *votes);
    for (size_t i = 0; i < storage->grid.count; i++) {
        const tl_csv_row *row = &storage->grid.rows[i];
        for (size_t column = 0; !row->comment && row->numbers > 0 && column < row->count;
             column++) {
            const char *cell = row->cells[column];
            const bool number = row->numbers == row->count || tl_csv_could_be_number(cell);
            votes[column] += number ? 2 : tl_csv_is_gap(cell) ? 0 : -1;
        }
    }
    size_t end = 0;
    storage->numeric = tl_arena_allocate(&storage->grid.arena, width, sizeof *storage->numeric);
    for (size_t column = 0; column < width; column++) {
        storage->numeric[column] = votes[column] > 0;
        end = votes[column] > 0 ? column + 1 : end;
    }
    free(votes);
    return end;
}

/* Two numbers make a row of data whatever else it holds, so that a slip in the first row is
 * reported and not taken for a title. */
static bool starts_data(const struct tl_csv_storage *storage, const tl_csv_row *row, size_t end)
{
    if (row->comment || row->numbers == 0) {
        return false;
    }
    size_t numbers = 0;
    for (size_t column = 0; column < row->count; column++) {
        numbers += storage->numeric[column] && tl_csv_could_be_number(row->cells[column]);
    }
    size_t wanted = 0;
    for (size_t column = 0; column < end && wanted < 2; column++) {
        wanted += storage->numeric[column];
    }
    return numbers > 0 && numbers >= wanted;
}

static bool starts_like_number(const char *cell)
{
    const char first = cell[strspn(cell, "+-.")];
    return first >= '0' && first <= '9';
}

/* Finds the header above row `first`, and returns the row at which the data truly start. */
static size_t find_header(struct tl_csv_storage *storage, size_t first)
{
    const tl_csv_row *rows = storage->grid.rows;
    const size_t least_width = rows[first].count > 1 ? 2 : 1;
    for (size_t i = first; i-- > 0;) {
        const tl_csv_row *row = &rows[i];
        if (row->comment || row->numbers > 0 || row->count < least_width) {
            continue;
        }
        if (i > 0 && is_row_of_units(row) && rows[i - 1].count >= row->count &&
            !rows[i - 1].comment) {
            storage->units = row--;
        }
        storage->header = row;
        return i + 1;
    }
    while (first > 0 && !rows[first - 1].comment && starts_like_number(rows[first - 1].cells[0]) &&
           rows[first - 1].count == rows[first].count) {
        first--;
    }
    /* NumPy and gnuplot write the header as a comment. */
    if (first > 0 && rows[first - 1].count == rows[first].count) {
        storage->header = &rows[first - 1];
    }
    return first;
}

static bool same_cells(const tl_csv_row *a, const tl_csv_row *b)
{
    if (b == NULL || a->count != b->count) {
        return false;
    }
    for (size_t i = 0; i < a->count; i++) {
        if (strcmp(a->cells[i], b->cells[i]) != 0) {
            return false;
        }
    }
    return true;
}

static void note_decimal_marks(struct tl_csv_storage *storage, const tl_csv_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        const bool point = tl_csv_number(row->cells[i], '.', NULL);
        const bool comma = tl_csv_number(row->cells[i], ',', NULL);
        storage->has_decimal_point |= point && !comma;
        storage->has_decimal_comma |= comma && !point;
    }
}

static tl_status collect_data(tl_csv *table, size_t first, tl_error *error)
{
    struct tl_csv_storage *storage = table->storage;
    tl_csv_grid *grid = &storage->grid;
    int *lines = tl_arena_allocate(&grid->arena, grid->count, sizeof *lines);
    storage->data = tl_arena_allocate(&grid->arena, grid->count, sizeof(const tl_csv_row *));
    table->lines = lines;
    table->column_count = storage->header != NULL ? storage->header->count : 0;
    for (size_t i = first; i < grid->count; i++) {
        const tl_csv_row *row = &grid->rows[i];
        const bool note = row->count == 1 && table->column_count > 1 && row->numbers == 0 &&
                          !starts_like_number(row->cells[0]) &&
                          !(storage->of_text && row->width > 1);
        if (row->comment || note || same_cells(row, storage->header)) {
            continue;
        }
        const tl_csv_row *model = storage->header != NULL ? storage->header : &grid->rows[first];
        if (row->count > model->count && tl_csv_could_be_number(row->cells[model->count])) {
            return fail(table, row->line, error, "this row has %zu cells, but line %d has %zu%s",
                        row->count, model->line, model->count,
                        grid->delimiter == ',' ? "; with decimal commas, put ; between cells" : "");
        }
        table->column_count = row->count > table->column_count ? row->count : table->column_count;
        note_decimal_marks(storage, row);
        lines[table->row_count] = row->line;
        storage->data[table->row_count++] = row;
    }
    const char **names = tl_arena_allocate(&grid->arena, table->column_count, sizeof *names);
    for (size_t i = 0; i < table->column_count; i++) {
        names[i] = storage->header != NULL ? tl_csv_cell(storage->header, i) : "";
    }
    table->names = names;
    return TL_OK;
}

static tl_status split_bytes(tl_csv *table, const char *bytes, size_t length, char delimiter,
                             tl_error *error)
{
    tl_buffer text = {0};
    const bool is_text =
        tl_encoding_decode(bytes, length, &text) && strlen(tl_buffer_text(&text)) == text.length;
    if (is_text) {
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
    return is_text ? TL_OK : fail(table, 0, error, "this is not a text file; save it as CSV");
}

tl_status tl_csv_parse(const char *path, const char *bytes, size_t length, tl_csv *table,
                       tl_error *error)
{
    return tl_csv_parse_by(path, bytes, length, '\0', table, error);
}

tl_status tl_csv_parse_by(const char *path, const char *bytes, size_t length, char delimiter,
                          tl_csv *table, tl_error *error)
{
    struct tl_csv_storage *storage = tl_allocate(1, sizeof *storage);
    storage->path = path;
    *table = (tl_csv){.storage = storage};
    TL_TRY(split_bytes(table, bytes, length, delimiter, error));
    const tl_csv_grid *grid = &storage->grid;
    size_t width = 0;
    for (size_t i = 0; i < grid->count; i++) {
        width = grid->rows[i].count > width ? grid->rows[i].count : width;
    }
    const size_t end = find_numeric_columns(storage, width);
    size_t first = 0;
    while (first < grid->count && !starts_data(storage, &grid->rows[first], end)) {
        first++;
    }
    if (first < grid->count) {
        TL_TRY(collect_data(table, find_header(storage, first), error));
    }
    return table->row_count > 0 ? TL_OK : fail(table, 0, error, "the file has no rows of numbers");
}

/* Spaces part the words of a title too, so with them every cell must be a name. */
static int rate_row(const tl_csv_row *row, char delimiter, tl_csv_rater *rate)
{
    int points = 0;
    for (size_t i = 0; i < row->count; i++) {
        const int own = rate(row->cells[i]);
        if (own == 0 && delimiter == ' ') {
            return 0;
        }
        points += own;
    }
    return 2 * points + !row->comment;
}

tl_status tl_csv_parse_headed(const char *path, const char *bytes, size_t length,
                              tl_csv_rater *rate, tl_csv *table, tl_error *error)
{
    struct tl_csv_storage *storage = tl_allocate(1, sizeof *storage);
    *storage = (struct tl_csv_storage){.path = path, .of_text = true};
    *table = (tl_csv){.storage = storage};
    tl_csv_grid *grid = &storage->grid;
    char best = ',';
    int best_points = 0;
    size_t header = 0;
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
    if (header < grid->count) {
        storage->header = &grid->rows[header];
        TL_TRY(collect_data(table, header + 1, error));
    }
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

/* From 3 for the same text, through 2 for another letter case, to 1 for "Time (s)" and "time". */
static int likeness(const char *header, const char *name)
{
    const size_t length = strlen(name);
    if (length == 0 || strncasecmp(header, name, length) != 0) {
        return 0;
    }
    const char *rest = header + length + strspn(header + length, " ");
    if (*rest == '\0') {
        return strcmp(header, name) == 0 ? 3 : 2;
    }
    return (*rest == '(' || *rest == '[') && is_unit(rest, si_units, TL_COUNT(si_units));
}

static tl_status fail_to_find(tl_csv *table, const char *name, int line, tl_error *error)
{
    if (table->storage->header == NULL) {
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
    const int line = table->storage->header != NULL ? table->storage->header->line : 0;
    int best = 0;
    size_t twin = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const int like = likeness(table->names[i], name);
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
    return tl_csv_cell(table->storage->data[row], column);
}

bool tl_csv_is_numeric(const tl_csv *table, size_t column)
{
    const bool *numeric = table->storage->numeric;
    return column < table->column_count && numeric != NULL && numeric[column];
}

/* The decimal mark of a cell such as 1,234, going by the other cells; 0 if they do not tell. */
static char likely_mark(const struct tl_csv_storage *storage, const char *cell)
{
    if (strchr(cell, ',') == NULL) {
        return storage->has_decimal_comma ? '\0' : '.';
    }
    if (storage->has_decimal_comma != storage->has_decimal_point) {
        return storage->has_decimal_comma ? ',' : '.';
    }
    return !storage->has_decimal_point && storage->grid.delimiter == ';' ? ',' : '\0';
}

static tl_status read_number(tl_csv *table, const tl_csv_row *row, size_t column, double *value,
                             tl_error *error)
{
    const char *cell = tl_csv_cell(row, column);
    const bool point = tl_csv_number(cell, '.', NULL);
    const bool comma = tl_csv_number(cell, ',', NULL);
    if (!point && !comma) {
        return fail(table, row->line, error, "\"%.80s\" in column %zu is not a number%s", cell,
                    column + 1, starts_like_number(cell) ? "; write it bare, in SI units" : "");
    }
    char mark = point ? '.' : ',';
    if (point && comma && strpbrk(cell, ".,") != NULL) {
        mark = likely_mark(table->storage, cell);
    }
    if (mark == '\0') {
        return fail(table, row->line, error,
                    "\"%.80s\" in column %zu may have decimals or thousands; write every number "
                    "with a decimal point and no thousands separator",
                    cell, column + 1);
    }
    tl_csv_number(cell, mark, value);
    if (!isfinite(*value)) {
        return fail(table, row->line, error, "\"%.80s\" in column %zu is too large", cell,
                    column + 1);
    }
    return TL_OK;
}

tl_status tl_csv_value(tl_csv *table, size_t row, size_t column, double *value, tl_error *error)
{
    return read_number(table, table->storage->data[row], column, value, error);
}

static tl_status check_unit(tl_csv *table, const tl_csv_row *row, size_t column, const char *unit,
                            tl_error *error)
{
    if (is_unit(unit, other_units, TL_COUNT(other_units))) {
        return fail(table, row->line, error, "column %zu is in %s, but units are SI", column + 1,
                    unit);
    }
    return TL_OK;
}

bool tl_csv_is_in_radians(const tl_csv *table, size_t column)
{
    const struct tl_csv_storage *storage = table->storage;
    const char *name = storage->header != NULL ? tl_csv_cell(storage->header, column) : "";
    const char *unit = storage->units != NULL ? tl_csv_cell(storage->units, column) : "";
    return is_unit(name + strcspn(name, "(["), radian_units, TL_COUNT(radian_units)) ||
           is_unit(unit, radian_units, TL_COUNT(radian_units));
}

tl_status tl_csv_column(tl_csv *table, size_t column, bool allow_gaps, double *values,
                        tl_error *error)
{
    const struct tl_csv_storage *storage = table->storage;
    if (storage->units != NULL) {
        TL_TRY(
            check_unit(table, storage->units, column, tl_csv_cell(storage->units, column), error));
    }
    if (storage->header != NULL) {
        const char *name = tl_csv_cell(storage->header, column);
        TL_TRY(check_unit(table, storage->header, column, name + strcspn(name, "(["), error));
    }
    for (size_t i = 0; i < table->row_count; i++) {
        const tl_csv_row *row = table->storage->data[i];
        if (!tl_csv_is_gap(tl_csv_cell(row, column))) {
            TL_TRY(read_number(table, row, column, &values[i], error));
        } else if (allow_gaps) {
            values[i] = NAN;
        } else {
            return fail(table, row->line, error, "column %zu has no value in this row", column + 1);
        }
    }
    return TL_OK;
}
