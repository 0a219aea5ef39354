#include "scene/csv_split.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "scene/csv_number.h"

enum {
    SAMPLE_ROWS = 200 /* that the delimiter is judged on */
};

typedef struct splitter {
    const char *at;
    int line;
    char delimiter;
    bool comment; /* whether this row is one */
    tl_buffer cell;
    const char **cells;
    size_t capacity;
} splitter;

bool tl_csv_could_be_number(const char *cell)
{
    return tl_csv_number(cell, '.', NULL) || tl_csv_number(cell, ',', NULL);
}

const char *tl_csv_cell(const tl_csv_row *row, size_t column)
{
    return column < row->count ? row->cells[column] : "";
}

static bool ends_cell(const splitter *split, char c)
{
    return c == '\0' || c == '\n' || c == split->delimiter ||
           (split->delimiter == ' ' && c == '\t');
}

static const char *skip_padding(const splitter *split, const char *at)
{
    while (*at == ' ' || (*at == '\t' && split->delimiter != '\t')) {
        at++;
    }
    return at;
}

static const char *trimmed_copy(tl_arena *arena, const char *start, size_t length)
{
    /* The last is the end-of-file mark of DOS. */
    static const char *const blanks[] = {" ", "\t", "\n", "\u00a0", "\u200b", "\x1a"};
    for (size_t before = SIZE_MAX; before != length;) {
        before = length;
        for (size_t i = 0; i < TL_COUNT(blanks); i++) {
            const size_t size = strlen(blanks[i]);
            if (length >= size && memcmp(start, blanks[i], size) == 0) {
                start += size;
                length -= size;
            }
            if (length >= size && memcmp(start + length - size, blanks[i], size) == 0) {
                length -= size;
            }
        }
    }
    return tl_arena_copy(arena, start, length);
}

/* A quote that is not closed at the end of a cell is ordinary text. */
static bool read_quoted(splitter *split)
{
    const char *at = split->at + 1;
    int line = split->line;
    tl_buffer_truncate(&split->cell, 0);
    for (; *at != '"' || at[1] == '"'; at++) {
        if (*at == '\0' || (*at == '\n' && split->comment)) {
            return false;
        }
        line += *at == '\n' && line < INT_MAX;
        at += *at == '"';
        tl_buffer_append(&split->cell, at, 1);
    }
    at = split->delimiter == ' ' ? at + 1 : skip_padding(split, at + 1);
    if (!ends_cell(split, *at)) {
        return false;
    }
    split->at = at;
    split->line = line;
    return true;
}

/* Between spaces, the unit of "time (s)" belongs to the name before it. Goes to its bracket. */
static bool pass_unit(splitter *split, const char *cell)
{
    const char *next = split->at + strspn(split->at, " ");
    const bool unit = split->delimiter == ' ' && (*next == '(' || *next == '[') &&
                      isalpha((unsigned char)cell[0]);
    split->at = unit ? next : split->at;
    return unit;
}

static const char *read_cell(splitter *split, tl_arena *arena)
{
    split->at = skip_padding(split, split->at);
    if (*split->at == '"' && read_quoted(split)) {
        return trimmed_copy(arena, tl_buffer_text(&split->cell), split->cell.length);
    }
    const char *start = split->at;
    for (; !ends_cell(split, *split->at) || pass_unit(split, start); split->at++) {
        if (split->at[0] == '#' && split->at[1] == ' ' &&
            (split->at == start || split->at[-1] == ' ')) {
            const char *cell = trimmed_copy(arena, start, (size_t)(split->at - start));
            split->at += strcspn(split->at, "\n");
            return cell;
        }
    }
    return trimmed_copy(arena, start, (size_t)(split->at - start));
}

/* A spreadsheet's errors start with "#" too, but they stand for values. */
static bool starts_hash_comment(const char *text)
{
    static const char *const errors[] = {"#N/A",  "#NV",    "#DIV/0!", "#VALUE!", "#WERT!",
                                         "#REF!", "#NAME?", "#NUM!",   "#NULL!"};
    for (size_t i = 0; i < TL_COUNT(errors) && text[0] == '#'; i++) {
        if (strncmp(text, errors[i], strlen(errors[i])) == 0) {
            return false;
        }
    }
    return text[0] == '#';
}

static tl_csv_row read_row(splitter *split, tl_arena *arena)
{
    split->at = skip_padding(split, split->at);
    split->comment =
        starts_hash_comment(split->at) || *split->at == '%' || strncmp(split->at, "//", 2) == 0;
    split->at += split->comment ? strspn(split->at, "#%/") : 0;
    tl_csv_row row = {.line = split->line, .comment = split->comment};
    for (size_t count = 1;; count++) {
        split->cells = tl_reserve(split->cells, &split->capacity, count, sizeof *split->cells);
        const char *cell = split->cells[count - 1] = read_cell(split, arena);
        row.count = cell[0] != '\0' ? count : row.count;
        row.width = count;
        row.numbers += tl_csv_could_be_number(cell);
        if (*split->at == '\0' || *split->at++ == '\n') {
            break;
        }
    }
    split->line += split->line < INT_MAX;
    /* A spreadsheet quotes a comment that holds its delimiter. */
    row.comment = row.comment || starts_hash_comment(split->cells[0]);
    row.cells = tl_arena_allocate(arena, row.count, sizeof *row.cells);
    memcpy(row.cells, split->cells, row.count * sizeof *row.cells);
    return row;
}

static void split_by(const char *text, char delimiter, size_t most_rows, tl_csv_grid *grid)
{
    splitter split = {.at = text, .line = 1, .delimiter = delimiter};
    *grid = (tl_csv_grid){.delimiter = delimiter};
    for (size_t rows = 0; *split.at != '\0' && rows < most_rows;) {
        const tl_csv_row row = read_row(&split, &grid->arena);
        if (row.count > 0) {
            grid->rows = tl_reserve(grid->rows, &grid->capacity, grid->count + 1, sizeof row);
            grid->rows[grid->count++] = row;
            rows += !row.comment;
        }
    }
    tl_buffer_free(&split.cell);
    free(split.cells);
}

/* Two points for each row that splits into numbers alone, and one for a row with some. A header
 * as wide as the first of them breaks a tie, such as "0,1 101,3" makes. */
static size_t score(const char *text, char delimiter)
{
    tl_csv_grid grid;
    split_by(text, delimiter, SAMPLE_ROWS, &grid);
    size_t points = 0;
    bool headed = false;
    for (size_t i = 0; i < grid.count; i++) {
        const tl_csv_row *row = &grid.rows[i];
        size_t filled = 0;
        for (size_t column = 0; column < row->count; column++) {
            filled += !tl_csv_is_gap(row->cells[column]);
        }
        if (!row->comment && row->count > 1 && row->numbers > 0) {
            headed |= points == 0 && i > 0 && row[-1].numbers == 0 && row[-1].count == row->count;
            points += row->numbers == filled ? 2 : 1;
        }
    }
    tl_csv_grid_free(&grid);
    return 2 * points + headed;
}

void tl_csv_split(const char *text, tl_csv_grid *grid)
{
    char best = ';';
    size_t best_points = 0;
    for (const char *delimiter = "\t;|, "; *delimiter != '\0'; delimiter++) {
        const size_t points = score(text, *delimiter);
        if (points > best_points) {
            best = *delimiter;
            best_points = points;
        }
    }
    /* Excel's own way to name the delimiter. */
    if (strncasecmp(text, "sep=", 4) == 0 && text[4] != '\0' && text[5] == '\n') {
        best = text[4];
    }
    split_by(text, best, SIZE_MAX, grid);
}

void tl_csv_split_by(const char *text, char delimiter, tl_csv_grid *grid)
{
    split_by(text, delimiter, SIZE_MAX, grid);
}

void tl_csv_grid_free(tl_csv_grid *grid)
{
    free(grid->rows);
    tl_arena_free(&grid->arena);
    *grid = (tl_csv_grid){0};
}
