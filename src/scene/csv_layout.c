#include "scene/csv_layout.h"

#include <stdio.h>
#include <stdlib.h>

#include "scene/csv.h"
#include "scene/csv_heading.h"
#include "scene/csv_number.h"

bool tl_csv_starts_like_number(const char *cell)
{
    cell += strncmp(cell, "\u2212", 3) == 0 ? 3 : 0;
    const char first = cell[strspn(cell, "+-.")];
    return first >= '0' && first <= '9';
}

bool tl_csv_is_words(const char *cell)
{
    return !tl_csv_starts_like_number(cell) && !tl_csv_is_gap(cell) && cell[0] != '#' &&
           !tl_csv_could_be_number(cell) && strcasecmp(cell + strspn(cell, "+-"), "inf") != 0;
}

size_t tl_csv_first_filled(const tl_csv_row *row)
{
    size_t column = 0;
    while (column + 1 < row->count && row->cells[column][0] == '\0') {
        column++;
    }
    return column;
}

bool tl_csv_is_summary_word(const char *text)
{
    static const char *const words[] = {
        "total",   "totals",   "subtotal",   "grand total", "sum",     "average",
        "avg",     "mean",     "median",     "min",         "minimum", "max",
        "maximum", "std",      "stdev",      "std dev",     "count",   "summe",
        "gesamt",  "ergebnis", "mittelwert", "somme",       "moyenne", "totale",
        "totaal",  "suma",     "promedio",   "Итого",       "合計",    "合计"};
    const size_t length = strcspn(text, ":");
    for (size_t i = 0; i < TL_COUNT(words); i++) {
        if (strlen(words[i]) == length && strncasecmp(text, words[i], length) == 0) {
            return true;
        }
    }
    return false;
}

bool tl_csv_is_summary(const tl_csv_row *row)
{
    return row->numbers < row->count &&
           tl_csv_is_summary_word(row->cells[tl_csv_first_filled(row)]);
}

static bool is_integer(const char *cell, size_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", value);
    return strcmp(cell, text) == 0;
}

bool tl_csv_numbers_columns(const tl_csv_row *row, size_t first)
{
    bool counts = row->count > 2 && tl_csv_first_filled(row) == first;
    for (size_t i = first; counts && i < row->count; i++) {
        counts = is_integer(row->cells[i], i - first);
    }
    return counts;
}

/* pandas writes every real number with a decimal mark or an exponent. */
bool tl_csv_check_first_row(const tl_csv_layout *layout, tl_file_fault *fault)
{
    bool doubtful = layout->header == NULL && layout->row_count > 2 &&
                    tl_csv_numbers_columns(layout->data[0], 0);
    for (size_t i = 1; doubtful && i < layout->row_count; i++) {
        const tl_csv_row *row = layout->data[i];
        for (size_t column = 0; doubtful && column < row->count; column++) {
            doubtful = row->cells[column][0] == '\0' || strpbrk(row->cells[column], ".,e") != NULL;
        }
    }
    return !doubtful || tl_file_fault_set(fault, layout->data[0]->line,
                                          "this row may be data, or the numbers of the columns; "
                                          "remove it, or write its 0 as 0.0");
}

/* ---- A table ---- */

typedef struct survey {
    tl_csv_grid *grid;
    tl_csv_layout *layout;
    size_t numeric_count; /* of the columns */
    bool keep_summaries;  /* unless their word stands among numbers */
    bool of_text;         /* whether words may stand in any cell */
} survey;

/* Sets which columns hold mostly numbers. */
static void find_numeric_columns(survey *job)
{
    tl_csv_grid *grid = job->grid;
    size_t width = 0;
    for (size_t i = 0; i < grid->count; i++) {
        width = grid->rows[i].count > width ? grid->rows[i].count : width;
    }
    long *votes = tl_allocate(width, sizeof *votes);
    for (const tl_csv_row *row = grid->rows; row != NULL && row < grid->rows + grid->count; row++) {
        for (size_t column = 0; !row->comment && row->numbers > 0 && column < row->count;
             column++) {
            const char *cell = row->cells[column];
            const bool number = row->numbers == row->count || tl_csv_could_be_number(cell);
            votes[column] += number ? 2 : tl_csv_is_gap(cell) ? 0 : -1;
        }
    }
    job->layout->numeric = tl_arena_allocate(&grid->arena, width, sizeof(bool));
    for (size_t column = 0; column < width; column++) {
        job->layout->numeric[column] = votes[column] > 0;
        job->numeric_count += votes[column] > 0;
    }
    free(votes);
}

/* How many of a row's numbers stand in columns of numbers. */
static size_t placed_numbers(const survey *job, const tl_csv_row *row)
{
    size_t numbers = 0;
    for (size_t column = 0; !row->comment && column < row->count; column++) {
        numbers += job->layout->numeric[column] && tl_csv_could_be_number(row->cells[column]);
    }
    return numbers;
}

/* Two numbers make a row of data whatever else it holds, so that a slip in the first row is
 * reported and not taken for a title. */
static bool starts_data(const survey *job, const tl_csv_row *row)
{
    const size_t numbers = placed_numbers(job, row);
    return numbers >= 2 || (numbers == 1 && job->numeric_count == 1);
}

static bool is_text(const tl_csv_row *row, size_t least_width)
{
    return !row->comment && row->numbers == 0 && row->count >= least_width;
}

/* Lines such as "Origin,1,2" are no data if a header follows them. */
static size_t find_data(const survey *job)
{
    const tl_csv_row *rows = job->grid->rows;
    const size_t count = job->grid->count;
    size_t first = 0;
    while (first < count && !starts_data(job, &rows[first])) {
        first++;
    }
    if (first < count && tl_csv_numbers_columns(&rows[first], 1)) {
        return first + 1;
    }
    for (size_t i = first; i + 1 < count; i++) {
        const size_t label = tl_csv_first_filled(&rows[i]);
        if (!rows[i].comment && !tl_csv_is_words(rows[i].cells[label])) {
            break;
        }
        if (starts_data(job, &rows[i + 1]) && is_text(&rows[i], rows[i + 1].count) &&
            tl_csv_is_words(rows[i].cells[rows[i].count - 1])) {
            return i + 1;
        }
        if (starts_data(job, &rows[i]) && !job->layout->numeric[label]) {
            break;
        }
    }
    return first;
}

static bool is_row_of_units(const tl_csv_row *row)
{
    size_t units = 0;
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++) {
        units += tl_csv_cell_unit(row->cells[i]) != TL_CSV_UNIT_UNKNOWN;
        filled += row->cells[i][0] != '\0';
    }
    return row->numbers == 0 && 2 * units > filled;
}

/* Takes row `last`, or the one above if that is its row of units, and what goes with it. */
static void take_header(const survey *job, size_t last)
{
    tl_csv_layout *layout = job->layout;
    const tl_csv_row *row = &job->grid->rows[last];
    const tl_csv_row *above = last > 0 && row[-1].numbers == 0 ? row - 1 : NULL;
    layout->header = row;
    if (above == NULL || above->count < row->count) {
        return;
    }
    if (is_row_of_units(row) && (above->count == row->count || !above->comment)) {
        layout->header = above;
        layout->units = row;
    } else if (above->count == row->count && above->comment == row->comment) {
        *(is_row_of_units(above) ? &layout->units : &layout->upper) = above;
    }
}

/* Finds the header above row `first`, and returns the row at which the data truly start. */
static size_t find_header(const survey *job, size_t first)
{
    const tl_csv_row *rows = job->grid->rows;
    if (first > 0 && tl_csv_numbers_columns(&rows[first - 1], 1)) {
        return first;
    }
    for (size_t i = first; i-- > 0;) {
        if (is_text(&rows[i], rows[first].count > 1 ? 2 : 1)) {
            const bool units_follow = i + 1 < first && rows[i + 1].count <= rows[i].count &&
                                      is_row_of_units(&rows[i + 1]);
            take_header(job, i + units_follow);
            return i + units_follow + 1;
        }
    }
    while (first > 0 && !rows[first - 1].comment &&
           tl_csv_starts_like_number(rows[first - 1].cells[0]) &&
           rows[first - 1].count == rows[first].count) {
        first--;
    }
    /* NumPy and gnuplot write the header as a comment, and CloudCompare a count under it. */
    const size_t counts = first > 1 && rows[first - 1].count == 1 && rows[first - 1].numbers == 1;
    if (first > 0 && rows[first - 1 - counts].count == rows[first].count) {
        take_header(job, first - 1 - counts);
    }
    return first;
}

static bool same_cells(const tl_csv_row *a, const tl_csv_row *b)
{
    bool same = b != NULL && a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        same = strcmp(a->cells[i], b->cells[i]) == 0;
    }
    return same;
}

/* One cell of words, unless it is a row of data with another delimiter. */
static bool is_note(const survey *job, const tl_csv_row *row)
{
    const char *cell = row->cells[row->count - 1];
    if (job->layout->end_column < 2 || tl_csv_first_filled(row) + 1 < row->count ||
        !tl_csv_is_words(cell) || (job->of_text && row->width > 1)) {
        return false;
    }
    for (cell = strpbrk(cell, ",;|\t"); cell != NULL; cell = strpbrk(cell + 1, ",;|\t")) {
        if (tl_csv_starts_like_number(cell + 1)) {
            return false;
        }
    }
    return true;
}

/* A summary; or words where a number belongs, in a row that is more than one slip away from data.
 */
static bool is_footer(const survey *job, const tl_csv_row *row)
{
    const size_t label = tl_csv_first_filled(row);
    if (tl_csv_is_summary(row) && (!job->keep_summaries || job->layout->numeric[label])) {
        return true;
    }
    return row->comment || is_note(job, row) ||
           (!job->of_text && job->layout->numeric[label] && tl_csv_is_words(row->cells[label]) &&
            row->count > label + 1 && job->numeric_count > 1 &&
            placed_numbers(job, row) + 1 < job->numeric_count);
}

static bool collect_data(const survey *job, size_t first, tl_file_fault *fault)
{
    tl_csv_grid *grid = job->grid;
    tl_csv_layout *layout = job->layout;
    const tl_csv_row *model = layout->header != NULL ? layout->header : &grid->rows[first];
    layout->data = tl_arena_allocate(&grid->arena, grid->count, sizeof(const tl_csv_row *));
    layout->end_column = model->count;
    size_t end = grid->count;
    while (end > first && is_footer(job, &grid->rows[end - 1])) {
        end--;
    }
    size_t widest = 0;
    for (const tl_csv_row *row = grid->rows + first; row < grid->rows + end; row++) {
        if (row->comment || is_note(job, row) || same_cells(row, layout->header) ||
            same_cells(row, layout->units)) {
            continue;
        }
        if (row->count > model->count && tl_csv_could_be_number(row->cells[model->count])) {
            return tl_file_fault_set(
                fault, row->line, "this row has %zu cells, but line %d has %zu%s", row->count,
                model->line, model->count,
                grid->delimiter == ',' ? "; with decimal commas, put ; between cells" : "");
        }
        widest = row->count > widest ? row->count : widest;
        layout->data[layout->row_count++] = row;
    }
    /* Names with spaces in them, between spaces. */
    layout->unaligned =
        !job->of_text && grid->delimiter == ' ' && layout->header != NULL && model->count > widest;
    layout->end_column = layout->unaligned || widest > model->count ? widest : model->count;
    return true;
}

/* pandas and R number the rows in a first column without a name. */
static bool numbers_rows(const tl_csv_layout *layout)
{
    const size_t from = strcmp(layout->data[0]->cells[0], "0") != 0;
    bool counts = true;
    for (size_t i = 0; counts && i < layout->row_count; i++) {
        counts = is_integer(layout->data[i]->cells[0], from + i);
    }
    return counts;
}

bool tl_csv_lay_out_table(tl_csv_grid *grid, bool keep_summaries, tl_csv_layout *layout,
                          tl_file_fault *fault)
{
    survey job = {.grid = grid, .layout = layout, .keep_summaries = keep_summaries};
    *layout = (tl_csv_layout){0};
    find_numeric_columns(&job);
    size_t first = find_data(&job);
    if (first == grid->count) {
        return true;
    }
    first = find_header(&job, first);
    if (!collect_data(&job, first, fault)) {
        return false;
    }
    const bool unnamed = layout->header != NULL
                             ? layout->header->cells[0][0] == '\0'
                             : first > 0 && tl_csv_numbers_columns(&grid->rows[first - 1], 1);
    if (unnamed && job.numeric_count > 2 && layout->row_count > 0 && numbers_rows(layout)) {
        layout->numeric[0] = false;
    }
    return tl_csv_check_first_row(layout, fault);
}

bool tl_csv_lay_out_headed(tl_csv_grid *grid, size_t header, tl_csv_layout *layout,
                           tl_file_fault *fault)
{
    survey job = {.grid = grid, .layout = layout, .keep_summaries = true, .of_text = true};
    *layout = (tl_csv_layout){.header = &grid->rows[header]};
    find_numeric_columns(&job);
    const tl_csv_row *next = header + 1 < grid->count ? &grid->rows[header + 1] : NULL;
    if (next != NULL && is_row_of_units(next) && layout->numeric[tl_csv_first_filled(next)]) {
        layout->units = next;
    }
    return collect_data(&job, header + 1, fault);
}
