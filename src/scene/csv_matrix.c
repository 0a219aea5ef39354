/* The layout of a matrix of numbers, in which an empty cell is a hole. */
#include "scene/csv_layout.h"

#include <math.h>
#include <stdint.h>

#include "scene/csv_heading.h"
#include "scene/csv_number.h"

static bool is_mostly_numbers(const tl_csv_row *row)
{
    size_t words = 0;
    for (size_t i = 0; row->numbers < row->count && i < row->count; i++) {
        words += !tl_csv_is_gap(row->cells[i]) && !tl_csv_could_be_number(row->cells[i]);
    }
    return !row->comment && 2 * words < row->count - tl_csv_first_filled(row);
}

static bool is_footer(const tl_csv_row *row)
{
    return row->comment || tl_csv_is_summary(row) ||
           (!is_mostly_numbers(row) && tl_csv_is_words(row->cells[tl_csv_first_filled(row)]));
}

static void collect_rows(tl_csv_grid *grid, tl_csv_layout *layout)
{
    const tl_csv_row *rows = grid->rows;
    size_t first = 0;
    size_t end = grid->count;
    while (first < end && !is_mostly_numbers(&rows[first])) {
        first++;
    }
    while (end > first && is_footer(&rows[end - 1])) {
        end--;
    }
    first += first < end && tl_csv_numbers_columns(&rows[first], 1);
    layout->data = tl_arena_allocate(&grid->arena, grid->count, sizeof(const tl_csv_row *));
    layout->first_column = SIZE_MAX;
    for (size_t i = first; i < end; i++) {
        const size_t filled = tl_csv_first_filled(&rows[i]);
        if (!rows[i].comment) {
            layout->data[layout->row_count++] = &rows[i];
            layout->first_column = filled < layout->first_column ? filled : layout->first_column;
            layout->end_column =
                rows[i].count > layout->end_column ? rows[i].count : layout->end_column;
        }
    }
    if (first > 0 && rows[first - 1].count == layout->end_column) {
        layout->header = &rows[first - 1];
    }
}

static bool is_headed(const tl_csv_layout *layout, size_t column, const char *const *names)
{
    while (layout->header != NULL && *names != NULL &&
           tl_csv_heading_likeness(layout->header->cells[column], *names) == 0) {
        names++;
    }
    return layout->header != NULL && *names != NULL;
}

static bool has_row_labels(const tl_csv_layout *layout)
{
    static const char *const names[] = {"row", "index", "id", "y", "y\\x", "y/x", NULL};
    const size_t column = layout->first_column;
    bool words = true;
    for (size_t i = 0; words && i < layout->row_count; i++) {
        words = tl_csv_is_words(tl_csv_cell(layout->data[i], column));
    }
    return (words && layout->row_count > 1) || is_headed(layout, column, names) ||
           (layout->header != NULL && layout->header->cells[column][0] == '\0');
}

/* Counted from the matrix's corner; NaN for what is no number. */
static double value_at(const tl_csv_layout *layout, size_t row, size_t column)
{
    const char *cell = tl_csv_cell(layout->data[row], layout->first_column + column);
    double value = NAN;
    return tl_csv_number(cell, '.', &value) || tl_csv_number(cell, ',', &value) ? value : NAN;
}

/* Whether the first two of three columns run through a lattice, as in GDAL's XYZ files. */
static bool lists_lattice(const tl_csv_layout *layout, size_t fast)
{
    const size_t slow = 1 - fast;
    size_t run = 1;
    while (run < layout->row_count && value_at(layout, run, slow) == value_at(layout, 0, slow)) {
        run++;
    }
    bool lattice = run > 1 && run < layout->row_count && layout->row_count % run == 0 &&
                   layout->row_count >= 6;
    for (size_t i = 1; lattice && i < layout->row_count; i++) {
        lattice = value_at(layout, i, fast) == value_at(layout, i % run, fast) &&
                  value_at(layout, i, fast) != value_at(layout, i - 1, fast) &&
                  (value_at(layout, i, slow) == value_at(layout, i - 1, slow)) == (i % run > 0);
    }
    return lattice;
}

static bool lists_points(const tl_csv_layout *layout)
{
    static const char *const firsts[] = {"x", NULL};
    static const char *const lasts[] = {"z", "height", "elevation", "depth", NULL};
    const size_t width = layout->end_column - layout->first_column;
    return (width == 2 || width == 3) &&
           (is_headed(layout, layout->first_column, firsts) ||
            is_headed(layout, layout->end_column - 1, lasts) ||
            (width == 3 && (lists_lattice(layout, 0) || lists_lattice(layout, 1))));
}

/* Whether the values after the corner, along the first row or down the first column, rise or fall
 * in even steps, to within the rounding of a few digits. */
static bool steps_evenly(const tl_csv_layout *layout, size_t count, size_t down)
{
    const size_t along = 1 - down;
    const double step = value_at(layout, 2 * down, 2 * along) - value_at(layout, down, along);
    bool even = true;
    for (size_t i = 2; even && i < count; i++) {
        const double rise = value_at(layout, i * down, i * along) -
                            value_at(layout, (i - 1) * down, (i - 1) * along);
        even = fabs(rise - step) < 0.05 * fabs(step);
    }
    return even;
}

static bool may_have_axes(const tl_csv_layout *layout)
{
    const size_t width = layout->end_column - layout->first_column;
    return width > 2 && layout->row_count > 2 && width + layout->row_count > 6 &&
           tl_csv_cell(layout->data[0], layout->first_column)[0] == '\0' &&
           steps_evenly(layout, width, 0) && steps_evenly(layout, layout->row_count, 1);
}

bool tl_csv_lay_out_matrix(tl_csv_grid *grid, tl_csv_layout *layout, tl_file_fault *fault)
{
    *layout = (tl_csv_layout){0};
    collect_rows(grid, layout);
    if (layout->row_count == 0) {
        return true;
    }
    layout->numeric = tl_arena_allocate(&grid->arena, layout->end_column, sizeof(bool));
    layout->first_column += layout->first_column + 1 < layout->end_column && has_row_labels(layout);
    if (lists_points(layout)) {
        return tl_file_fault_set(fault,
                                 (layout->header != NULL ? layout->header : layout->data[0])->line,
                                 "this is a list of points, not a grid of heights alone");
    }
    if (may_have_axes(layout)) {
        return tl_file_fault_set(fault, layout->data[0]->line,
                                 "this row and the first column look like coordinates; remove "
                                 "them, or write NaN if the corner is a hole");
    }
    for (size_t i = 0; i < layout->row_count; i++) {
        if (layout->data[i]->width < layout->end_column) {
            return tl_file_fault_set(
                fault, layout->data[i]->line,
                "this row has %zu cells, but another has %zu; NaN marks a hole",
                layout->data[i]->width, layout->end_column);
        }
    }
    return tl_csv_check_first_row(layout, fault);
}
