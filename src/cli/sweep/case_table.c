#include "cli/sweep/case_table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/value.h"
#include "record/dataset.h"
#include "scene/csv.h"
#include "scene/csv_split.h"
#include "scene/node.h"
#include "scene/tables.h"

/* The length of a heading without a unit in brackets after a space. Only that marks a unit here,
 * since a parameter may be named gap_mm. */
static size_t path_length(const char *name)
{
    const size_t length = strlen(name);
    const char *unit = strrchr(name, length > 0 && name[length - 1] == ')' ? '(' : '[');
    const bool marked = unit != NULL && unit > name && unit[-1] == ' ' &&
                        strchr(")]", name[length - 1]) != NULL && !tl_name_is_private(name);
    return marked ? (size_t)(unit - 1 - name) : length;
}

/* How much a cell looks like a path. A title may be one word that is a key, and a header may be
 * misspelt. */
static int rate_name(const char *cell)
{
    for (const char *mark = ",;|\t"; *mark != '\0'; mark++) {
        if (cell[tl_path_length(cell, *mark)] != '\0') {
            return 0;
        }
    }
    char first[32];
    const size_t length = tl_least(strcspn(cell, ".["), path_length(cell));
    snprintf(first, sizeof first, "%.*s", (int)tl_least(length, sizeof first), cell);
    const bool nested = length + 1 < path_length(cell);
    if (tl_key_child(&tl_scene_key, first) != NULL || tl_name_is_private(first)) {
        return nested ? 30 : 20;
    }
    return isalpha((unsigned char)cell[0]) && strchr(cell, ' ') == NULL ? 1 + nested : 0;
}

/* With the digits that it has, where only its decimal mark differs. */
static tl_status spell_number(tl_csv *table, size_t row, size_t column, tl_buffer *text,
                              tl_error *error)
{
    double value = 0;
    double respelt = 0;
    TL_TRY(tl_csv_value(table, row, column, &value, error));
    char *comma = strchr(text->bytes, ',');
    if (comma != NULL) {
        *comma = '.';
    }
    if (!tl_value_number(text->bytes, &respelt) || respelt != value) {
        tl_buffer_truncate(text, 0);
        tl_text_double(text, value);
    }
    return TL_OK;
}

/* A label is only copied to the results. */
static tl_status read_cell(tl_csv *table, size_t row, size_t column, tl_place place,
                           tl_arena *arena, tl_case_value *value, tl_error *error)
{
    const char *cell = tl_csv_text(table, row, column);
    if (cell[0] == '\0' || tl_name_is_private(table->names[column])) {
        *value = (tl_case_value){NULL, tl_arena_copy(arena, cell, strlen(cell))};
        return TL_OK;
    }
    tl_buffer text = {0};
    tl_buffer_append_text(&text, cell);
    tl_error cause;
    tl_status status =
        tl_csv_could_be_number(cell) ? spell_number(table, row, column, &text, error) : TL_OK;
    if (status == TL_OK && tl_case_value_read(text.bytes, true, arena, value, &cause) != TL_OK) {
        status = tl_fail_at(error, TL_BAD_INPUT, place,
                            "column %zu: %.1500s; a cell with commas stands in double quotes",
                            column + 1, cause.message);
    }
    tl_buffer_free(&text);
    return status;
}

/* The first column may be nameless, as the index that pandas and R write is. */
static tl_status read_row(tl_csv *table, size_t row, tl_arena *arena, tl_case_axis *axis,
                          tl_error *error)
{
    const tl_place place = {axis->file, table->lines[row], 0};
    tl_case_value *value = &axis->values[row * axis->width];
    for (size_t column = 0; column < table->column_count; column++) {
        const char *cell = tl_csv_text(table, row, column);
        if (table->names[column][0] != '\0') {
            TL_TRY(read_cell(table, row, column, place, arena, value++, error));
        } else if (column > 0 && cell[0] != '\0') {
            return tl_fail_at(error, TL_BAD_INPUT, place,
                              "column %zu has \"%.80s\", but no path in the header; a cell with "
                              "commas stands in double quotes",
                              column + 1, cell);
        }
    }
    return TL_OK;
}

static tl_status check_unit(const tl_csv *table, size_t column, const char *file, tl_error *error)
{
    const char *name = table->names[column];
    const char *after = name + path_length(name);
    const char *unit = after[0] != '\0' ? after + 1 : tl_csv_unit_cell(table, column);
    if (tl_csv_cell_unit(unit) >= TL_CSV_UNIT_RADIANS && !tl_name_is_private(name)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = file},
                          "column %zu is in \"%.80s\", but a scene takes SI units and degrees",
                          column + 1, unit);
    }
    return TL_OK;
}

static tl_status read_rows(tl_csv *table, tl_arena *arena, tl_case_axis *axis, tl_error *error)
{
    axis->paths = tl_arena_allocate(arena, table->column_count, sizeof *axis->paths);
    for (size_t column = 0; column < table->column_count; column++) {
        const char *name = table->names[column];
        if (name[tl_path_length(name, '=')] != '\0') {
            return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = axis->file},
                              "\"%.80s\" in the header is no path such as parameters.depth", name);
        }
        TL_TRY(check_unit(table, column, axis->file, error));
        if (name[0] != '\0') {
            axis->paths[axis->width++] = tl_arena_copy(arena, name, path_length(name));
        }
    }
    int *lines = tl_arena_allocate(arena, table->row_count, sizeof *lines);
    axis->lines = memcpy(lines, table->lines, table->row_count * sizeof *lines);
    axis->count = table->row_count;
    axis->values = tl_arena_allocate(arena, axis->count, axis->width * sizeof *axis->values);
    for (size_t row = 0; row < axis->count; row++) {
        TL_TRY(read_row(table, row, arena, axis, error));
    }
    return TL_OK;
}

tl_status tl_case_table_read(const char *path, tl_arena *arena, tl_case_axis *axis, tl_error *error)
{
    *axis = (tl_case_axis){.file = tl_load_name(path)};
    tl_buffer bytes = {0};
    tl_csv table = {0};
    tl_status status = tl_load_bytes(path, "table of cases", &bytes, error);
    if (status == TL_OK) {
        status = tl_csv_parse_headed(axis->file, tl_buffer_text(&bytes), bytes.length, rate_name,
                                     &table, error);
    }
    if (status == TL_OK) {
        status = read_rows(&table, arena, axis, error);
    }
    tl_csv_free(&table);
    tl_buffer_free(&bytes);
    return status;
}
