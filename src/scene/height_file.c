#include "scene/height_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "scene/csv.h"
#include "scene/csv_number.h"
#include "scene/file_kind.h"

bool tl_heights_allocate(tl_heights *heights, double columns, double rows, double room,
                         tl_file_fault *fault)
{
    return tl_heights_allocate_up_to(TL_MOST_HEIGHTS, heights, columns, rows, room, fault);
}

bool tl_heights_allocate_up_to(double most, tl_heights *heights, double columns, double rows,
                               double room, tl_file_fault *fault)
{
    if (columns * rows > most) {
        const bool mask = most != TL_MOST_HEIGHTS;
        tl_file_fault_set(fault, 0, "%.10g by %.10g %s are too many; the most is %.0f%s", columns,
                          rows, mask ? "pixels" : "heights", most,
                          mask && most < TL_MOST_PIXELS ? " in this much memory" : "");
        return false;
    }
    if (columns * rows > room) {
        tl_file_fault_set(fault, 0, "the file is cut short: it cannot hold %.10g by %.10g values",
                          columns, rows);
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
        !tl_heights_allocate(&file->heights, header[NCOLS], header[NROWS],
                             (double)(scan->end - scan->at), scan->fault)) {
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

/* Row by row, as the cells lie in memory. */
static tl_status read_cells(tl_csv *table, double *values, tl_error *error)
{
    for (size_t column = table->first_column; column < table->column_count; column++) {
        TL_TRY(tl_csv_check_unit(table, column, error));
    }
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t column = table->first_column; column < table->column_count;
             column++, values++) {
            *values = NAN;
            if (!tl_csv_is_gap(tl_csv_text(table, row, column))) {
                TL_TRY(tl_csv_value(table, row, column, values, error));
            }
        }
    }
    return TL_OK;
}

static bool read_matrix(tl_csv *table, tl_heights *heights, tl_file_fault *fault)
{
    tl_error error;
    return tl_heights_allocate(heights, (double)(table->column_count - table->first_column),
                               (double)table->row_count, HUGE_VAL, fault) &&
           (read_cells(table, heights->values, &error) == TL_OK ||
            tl_file_fault_set(fault, table->fault.line, "%s", error.message));
}

static bool read_csv(const char *bytes, size_t length, tl_heights *heights, tl_file_fault *fault)
{
    tl_csv table;
    tl_error error;
    const bool read = tl_csv_parse_as("", bytes, length, (tl_csv_options){.matrix = true}, &table,
                                      &error) == TL_OK
                          ? read_matrix(&table, heights, fault)
                          : tl_file_fault_set(fault, table.fault.line, "%s", error.message);
    tl_csv_free(&table);
    return read;
}

bool tl_height_file_is_image(const char *bytes, size_t length)
{
    return tl_height_file_is_pgm(bytes, length) ||
           (length >= 4 && memcmp(bytes, "\x89PNG", 4) == 0);
}

bool tl_height_file_read(const char *bytes, size_t length, tl_height_file *file,
                         tl_file_fault *fault)
{
    *file = (tl_height_file){0};
    if (tl_height_file_is_image(bytes, length)) {
        return tl_height_file_is_pgm(bytes, length)
                   ? tl_height_file_read_pgm(bytes, length, file, fault)
                   : tl_height_file_read_png(bytes, length, 0, file, fault);
    }
    if (tl_height_file_is_npy(bytes, length)) {
        return tl_height_file_read_npy(bytes, length, file, fault);
    }
    const char *kind = tl_file_kind(bytes, length);
    if (kind != NULL) {
        return tl_file_fault_set(fault, 0, "this is %s; save it as PNG, CSV or an ESRI ASCII grid",
                                 kind);
    }
    tl_scan scan = tl_scan_start(bytes, length, fault);
    tl_scan ahead = scan;
    const bool read = find_esri_key(tl_scan_any_word(&ahead)) >= 0
                          ? read_esri(&scan, file)
                          : read_csv(bytes, length, &file->heights, fault);
    tl_scan_free(&scan);
    return read;
}
