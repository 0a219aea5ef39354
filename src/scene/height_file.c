#include "scene/height_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "scene/csv_number.h"
#include "scene/csv_split.h"
#include "scene/encoding.h"

bool tl_heights_allocate(tl_heights *heights, double columns, double rows, tl_file_fault *fault)
{
    if (columns * rows > TL_MOST_HEIGHTS) {
        tl_file_fault_set(fault, 0, "%.10g by %.10g heights are too many; the most is %d", columns,
                          rows, TL_MOST_HEIGHTS);
        return false;
    }
    *heights = (tl_heights){(size_t)columns, (size_t)rows,
                            tl_allocate((size_t)(columns * rows), sizeof(double))};
    return true;
}

/* ---- ESRI ASCII ---- */

enum {
    NCOLS,
    NROWS,
    XLLCORNER,
    YLLCORNER,
    XLLCENTER,
    YLLCENTER,
    DX,
    DY,
    CELLSIZE,
    NODATA,
    ESRI_KEYS
};

static int find_esri_key(tl_word word)
{
    static const char *const keys[ESRI_KEYS] = {
        "ncols",     "nrows", "xllcorner", "yllcorner", "xllcenter",
        "yllcenter", "dx",    "dy",        "cellsize",  "nodata_value"};
    for (int i = 0; i < ESRI_KEYS; i++) {
        if (tl_word_is(word, keys[i])) {
            return i;
        }
    }
    return -1;
}

static bool is_nan(tl_word word)
{
    return tl_word_is(word, "nan") || tl_word_is(word, "-nan");
}

/* A key that is not given is NaN. Leaves the scan before the first height. */
static bool read_esri_header(tl_scan *scan, double header[ESRI_KEYS])
{
    for (int i = 0; i < ESRI_KEYS; i++) {
        header[i] = NAN;
    }
    tl_word word = tl_scan_any_word(scan);
    for (int key = find_esri_key(word); key >= 0; key = find_esri_key(word)) {
        const tl_word value = tl_scan_word(scan);
        if (!(key == NODATA && is_nan(value)) &&
            !tl_scan_number(scan, value, "a value of the header", &header[key])) {
            return false;
        }
        const bool count = key == NCOLS || key == NROWS;
        if ((count || (key >= DX && key <= CELLSIZE)) &&
            !(header[key] > 0 && (!count || header[key] == floor(header[key])))) {
            return TL_SCAN_FAIL(scan, "%.*s cannot be %.10g", TL_WORD_SHOWN(word), header[key]);
        }
        word = tl_scan_any_word(scan);
    }
    scan->at = word.text;
    return true;
}

/* Each height is that of its cell's centre. */
static bool place_esri(const tl_scan *scan, const double header[ESRI_KEYS], tl_height_file *file)
{
    for (int axis = 0; axis < 2; axis++) {
        const double cell = isnan(header[DX + axis]) ? header[CELLSIZE] : header[DX + axis];
        const double corner = header[XLLCORNER + axis];
        const double first = isnan(corner) ? header[XLLCENTER + axis] : corner + cell / 2;
        const char *missing = isnan(header[NCOLS + axis]) ? (axis == 0 ? "ncols" : "nrows")
                              : isnan(cell)               ? "cellsize"
                              : isnan(first)              ? (axis == 0 ? "xllcorner" : "yllcorner")
                                                          : NULL;
        if (missing != NULL) {
            return TL_SCAN_FAIL(scan, "the header of this ESRI grid ends without %s", missing);
        }
        file->size[axis] = (header[NCOLS + axis] - 1) * cell;
        file->centre[axis] = first + file->size[axis] / 2;
    }
    file->mapped = true;
    return true;
}

/* Writers give a float's NODATA to more digits in the header than in the rows. */
static bool is_nodata(double value, double nodata)
{
    return value == nodata || (fabs(nodata) > 1e30 && fabs(value - nodata) < 1e-5 * fabs(nodata));
}

static bool read_esri(tl_scan *scan, tl_height_file *file)
{
    double header[ESRI_KEYS];
    if (!read_esri_header(scan, header) || !place_esri(scan, header, file) ||
        !tl_heights_allocate(&file->heights, header[NCOLS], header[NROWS], scan->fault)) {
        return false;
    }
    const double nodata = isnan(header[NODATA]) ? -9999 : header[NODATA];
    const size_t count = file->heights.columns * file->heights.rows;
    for (size_t i = 0; i < count; i++) {
        const tl_word word = tl_scan_any_word(scan);
        double value = NAN;
        if (word.length == 0) {
            return TL_SCAN_FAIL(scan, "the file ends after %zu of its %zu heights", i, count);
        }
        if (!is_nan(word) && !tl_scan_number(scan, word, "a height", &value)) {
            return false;
        }
        file->heights.values[i] = is_nodata(value, nodata) ? NAN : value;
    }
    return tl_scan_any_word(scan).length == 0 ||
           TL_SCAN_FAIL(scan, "there are more heights than the header's %zu by %zu",
                        file->heights.columns, file->heights.rows);
}

/* ---- CSV ---- */

static bool is_heights(const tl_csv_row *row)
{
    size_t gaps = 0;
    for (size_t i = 0; i < row->count; i++) {
        gaps += tl_csv_is_gap(row->cells[i]);
    }
    return 2 * (row->numbers + gaps) > row->count;
}

/* An empty cell, then 0, 1, 2 and so on: how pandas heads a table, whose rows it numbers too. */
static bool numbers_columns(const tl_csv_row *row)
{
    bool counts = row->count > 2 && row->cells[0][0] == '\0';
    for (size_t i = 1; counts && i < row->count; i++) {
        double value = 0;
        counts = tl_csv_number(row->cells[i], '.', &value) && value == (double)(i - 1);
    }
    return counts;
}

/* The rows of heights, and where they are in each. */
typedef struct csv_layout {
    const tl_csv_row **rows;
    size_t count;
    size_t first_column, end_column;
    char mark; /* the decimal one */
} csv_layout;

static bool find_rows(const tl_csv_grid *grid, csv_layout *layout, tl_file_fault *fault)
{
    bool point = false;
    bool comma = false;
    for (size_t i = 0; i < grid->count; i++) {
        const tl_csv_row *row = &grid->rows[i];
        if (layout->count == 0 && row->count <= 3 && strcasecmp(row->cells[0], "x") == 0 &&
            row->count > 1 && !row->comment) {
            return tl_file_fault_set(fault, row->line,
                                     "this is a list of points, not a grid of heights alone");
        }
        if (row->comment || (layout->count == 0 && !is_heights(row))) {
            continue;
        }
        if (layout->count == 0 && layout->first_column == 0 && numbers_columns(row)) {
            layout->first_column = 1;
            continue;
        }
        layout->rows[layout->count++] = row;
        layout->end_column = row->count > layout->end_column ? row->count : layout->end_column;
        for (size_t column = 0; column < row->count; column++) {
            point = point || strchr(row->cells[column], '.') != NULL;
            comma = comma || strchr(row->cells[column], ',') != NULL;
        }
    }
    layout->mark = comma && !point ? ',' : '.';
    return layout->end_column > layout->first_column ||
           tl_file_fault_set(fault, 0, "the file has no rows of numbers");
}

static bool read_csv_row(const csv_layout *layout, const tl_csv_row *row, double *values,
                         tl_file_fault *fault)
{
    if (row->width < layout->end_column) {
        return tl_file_fault_set(fault, row->line,
                                 "this row has %zu cells, but another has %zu; NaN marks a hole",
                                 row->width, layout->end_column);
    }
    for (size_t column = layout->first_column; column < layout->end_column; column++) {
        const char *cell = tl_csv_cell(row, column);
        double value = NAN;
        if (tl_csv_number(cell, layout->mark, &value) ? isinf(value) : !tl_csv_is_gap(cell)) {
            return tl_file_fault_set(fault, row->line, "\"%.80s\" in column %zu is not a height",
                                     cell, column + 1);
        }
        *values++ = value;
    }
    return true;
}

static bool read_csv(const char *bytes, size_t length, tl_heights *heights, tl_file_fault *fault)
{
    tl_buffer text = {0};
    if (!tl_encoding_decode(bytes, length, &text) || strlen(tl_buffer_text(&text)) < text.length) {
        tl_buffer_free(&text);
        return tl_file_fault_set(fault, 0, "this is no PNG, CSV or ESRI ASCII grid");
    }
    if (tl_encoding_valid_length(&text) < text.length) {
        tl_encoding_from_windows(&text);
    }
    tl_csv_grid grid;
    tl_csv_split(tl_buffer_text(&text), &grid);
    tl_buffer_free(&text);
    csv_layout layout = {.rows = tl_allocate(grid.count, sizeof(const tl_csv_row *))};
    bool read = find_rows(&grid, &layout, fault) &&
                tl_heights_allocate(heights, (double)(layout.end_column - layout.first_column),
                                    (double)layout.count, fault);
    for (size_t i = 0; read && i < layout.count; i++) {
        read = read_csv_row(&layout, layout.rows[i], heights->values + i * heights->columns, fault);
    }
    free(layout.rows);
    tl_csv_grid_free(&grid);
    return read;
}

bool tl_height_file_read(const char *bytes, size_t length, tl_height_file *file,
                         tl_file_fault *fault)
{
    *file = (tl_height_file){0};
    if (length >= 4 && memcmp(bytes, "\x89PNG", 4) == 0) {
        return tl_height_file_read_png(bytes, length, 0, file, fault);
    }
    tl_scan scan = tl_scan_start(bytes, length, fault);
    tl_scan ahead = scan;
    const bool read = find_esri_key(tl_scan_any_word(&ahead)) >= 0
                          ? read_esri(&scan, file)
                          : read_csv(bytes, length, &file->heights, fault);
    tl_scan_free(&scan);
    return read;
}
