/* Netpbm's grey images, as text (P2) or binary (P5). */
#include "scene/height_file.h"

#include <math.h>

#include "scene/mesh_reader.h"

bool tl_height_file_is_pgm(const char *bytes, size_t length)
{
    return length > 2 && bytes[0] == 'P' && (bytes[1] == '2' || bytes[1] == '5') &&
           (bytes[2] == ' ' || bytes[2] == '\n' || bytes[2] == '\r');
}

static bool read_whole(tl_scan *scan, const char *what, double least, double most, double *value)
{
    return tl_scan_number(scan, tl_scan_any_word(scan), what, value) &&
           ((*value >= least && *value <= most && *value == floor(*value)) ||
            TL_SCAN_FAIL(scan, "%s must be a whole number from %.0f to %.0f, not %.10g", what,
                         least, most, *value));
}

/* One blank parts the header from the pixels, whose high byte comes first. */
static bool read_binary(const tl_scan *scan, double full, tl_heights *heights)
{
    const size_t size = full > 255 ? 2 : 1;
    const size_t count = heights->columns * heights->rows;
    const size_t left = (size_t)(scan->end - scan->at);
    if (left <= size * count) {
        return tl_file_fault_set(scan->fault, 0, "this PGM is cut short");
    }
    const bool windows = left == size * count + 2 && memcmp(scan->at, "\r\n", 2) == 0;
    for (size_t i = 0; i < count; i++) {
        heights->values[i] =
            (double)tl_mesh_bits(scan->at + 1 + windows + size * i, size, true) / full;
        if (heights->values[i] > 1) {
            return tl_file_fault_set(scan->fault, 0, "a pixel is above the header's %.0f", full);
        }
    }
    return true;
}

static bool read_text(tl_scan *scan, double full, tl_heights *heights)
{
    for (size_t i = 0; i < heights->columns * heights->rows; i++) {
        if (!read_whole(scan, "a pixel", 0, full, &heights->values[i])) {
            return false;
        }
        heights->values[i] /= full;
    }
    return tl_scan_any_word(scan).length == 0 ||
           TL_SCAN_FAIL(scan, "there are more pixels than the header's %zu by %zu",
                        heights->columns, heights->rows);
}

bool tl_height_file_read_pgm(const char *bytes, size_t length, tl_height_file *file,
                             tl_file_fault *fault)
{
    *file = (tl_height_file){.image = true};
    tl_scan scan = {
        .at = bytes + 2, .end = bytes + length, .line = 1, .comment = '#', .fault = fault};
    double columns = 0;
    double rows = 0;
    double full = 0;
    return read_whole(&scan, "the width", 1, TL_MOST_HEIGHTS, &columns) &&
           read_whole(&scan, "the height", 1, TL_MOST_HEIGHTS, &rows) &&
           read_whole(&scan, "the value of white", 1, UINT16_MAX, &full) &&
           tl_heights_allocate(&file->heights, columns, rows, (double)length, fault) &&
           (bytes[1] == '5' ? read_binary(&scan, full, &file->heights)
                            : read_text(&scan, full, &file->heights));
}
