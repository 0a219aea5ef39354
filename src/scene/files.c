#include "scene/files.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

#include "base/text.h"
#include "scene/csv.h"
#include "scene/values.h"

static const uint64_t largest_asset = UINT64_C(4) << 30;

const char *tl_files_name(tl_loader *loader, const char *folder, const char *written)
{
    tl_buffer whole = {0};
    tl_buffer_print(&whole, "%s%s", written[0] == '/' ? "" : folder, written);
    char *name = tl_arena_allocate(&loader->arena, whole.length + 2, 1);
    size_t length = 0;
    if (whole.bytes[0] == '/') {
        name[length++] = '/';
    }
    size_t fixed = length; /* what no ".." can take back */
    for (const char *part = whole.bytes; *part != '\0'; part += strspn(part, "/")) {
        const size_t size = strcspn(part, "/");
        const bool up = size == 2 && strncmp(part, "..", 2) == 0;
        if (up && length > fixed) {
            for (length--; length > fixed && name[length - 1] != '/';) {
                length--;
            }
        } else if (size > 1 || (size == 1 && part[0] != '.')) {
            memcpy(name + length, part, size);
            length += size;
            name[length++] = '/';
            fixed = up ? length : fixed;
        }
        part += size;
    }
    name[length > 1 ? length - 1 : length] = '\0';
    tl_buffer_free(&whole);
    return length > 0 ? name : ".";
}

const char *tl_files_path(tl_loader *loader, const char *name)
{
    const char *scene = loader->source->path;
    const char *slash = strrchr(scene, '/');
    if (slash == NULL || name[0] == '/') {
        return name;
    }
    const size_t folder = (size_t)(slash + 1 - scene);
    const size_t size = strlen(name) + 1;
    char *path = tl_arena_allocate(&loader->arena, folder + size, 1);
    memcpy(path, scene, folder);
    memcpy(path + folder, name, size);
    return path;
}

/* A file, or a snapshot of one. */
typedef struct request {
    const char *name; /* of the asset */
    const char *file;
    double time; /* NaN for the file itself */
    uint64_t limit;
    tl_place place;
    bool overridden; /* whether an override names it */
} request;

static tl_status ask(tl_loader *loader, const tl_scene_source *source, const request *wanted,
                     tl_buffer *bytes, tl_error *error)
{
    if (!isnan(wanted->time) && source->read_snapshot != NULL) {
        return source->read_snapshot(source->context, tl_files_path(loader, wanted->file),
                                     wanted->time, bytes, error);
    }
    return source->read != NULL ? source->read(source->context, tl_files_path(loader, wanted->name),
                                               wanted->limit, bytes, error)
                                : tl_fail(error, TL_BAD_INPUT, "this scene has no files");
}

static bool find(tl_loader *loader, const request *wanted, tl_buffer *bytes, tl_error *error)
{
    const tl_scene_source *source = loader->source;
    return ask(loader, source, wanted, bytes, error) == TL_OK ||
           (wanted->overridden && source->for_overrides != NULL &&
            ask(loader, source->for_overrides, wanted, bytes, error) == TL_OK);
}

static bool fetch(tl_loader *loader, const request *wanted, tl_buffer *bytes)
{
    tl_error error;
    if (find(loader, wanted, bytes, &error)) {
        return true;
    }
    tl_diagnostics_error(&loader->diagnostics, wanted->place, "cannot read \"%.500s\": %s%s",
                         tl_files_path(loader, wanted->file), error.message,
                         strchr(wanted->file, '\\') != NULL ? "; write / between folders" : "");
    return false;
}

bool tl_files_read(tl_loader *loader, const char *name, uint64_t limit, tl_place place,
                   tl_buffer *bytes)
{
    return fetch(loader, &(request){name, name, NAN, limit, place, false}, bytes);
}

const char *tl_files_name_at(const tl_cursor *at)
{
    const char *written = NULL;
    return tl_read_text(at, &written) ? tl_files_name(at->loader, at->node->origin->folder, written)
                                      : NULL;
}

static const tl_asset *keep(const tl_cursor *at, const char *name, const char *file, double time)
{
    tl_loader *loader = at->loader;
    size_t slot = 0;
    while (slot < loader->asset_count && strcmp(loader->assets[slot].name, name) < 0) {
        slot++;
    }
    if (slot < loader->asset_count && strcmp(loader->assets[slot].name, name) == 0) {
        return &loader->assets[slot];
    }
    tl_buffer bytes = {0};
    const request wanted = {name, file, time, largest_asset, at->place, at->node->origin->option};
    if (!fetch(loader, &wanted, &bytes)) {
        tl_buffer_free(&bytes);
        return NULL;
    }
    tl_buffer_append(&bytes, "", 0);
    loader->assets = tl_reserve(loader->assets, &loader->asset_capacity, loader->asset_count + 1,
                                sizeof *loader->assets);
    tl_asset *asset = &loader->assets[slot];
    memmove(asset + 1, asset, (loader->asset_count++ - slot) * sizeof *asset);
    *asset = (tl_asset){.name = name, .bytes = bytes.bytes, .length = bytes.length};
    tl_asset_sign(asset);
    return asset;
}

void tl_asset_sign(tl_asset *asset)
{
    const XXH128_hash_t hash = XXH3_128bits(asset->bytes, asset->length);
    snprintf(asset->hash, sizeof asset->hash, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

const tl_asset *tl_files_asset(const tl_cursor *at)
{
    const char *name = tl_files_name_at(at);
    return name != NULL ? keep(at, name, name, NAN) : NULL;
}

const tl_asset *tl_files_named_asset(const tl_cursor *at, const char *name)
{
    return keep(at, name, name, NAN);
}

bool tl_files_exist(const tl_cursor *at, const char *name)
{
    const request wanted = {name, name, NAN, largest_asset, at->place, at->node->origin->option};
    tl_buffer bytes = {0};
    tl_error error;
    const bool found = find(at->loader, &wanted, &bytes, &error);
    tl_buffer_free(&bytes);
    return found;
}

bool tl_files_is_table_name(const tl_cursor *at)
{
    const bool text = at->node != NULL && at->node->kind == TL_NODE_SCALAR;
    const char *ending = text ? strrchr(at->node->text, '.') : NULL;
    return at->key->type == TL_KEY_NUMBER && at->key->list && at->key->table != NULL &&
           ending != NULL &&
           (strcasecmp(ending, ".csv") == 0 || strcasecmp(ending, ".tsv") == 0 ||
            strcasecmp(ending, ".txt") == 0 || strcasecmp(ending, ".dat") == 0);
}

const tl_asset *tl_files_snapshot(const tl_cursor *at, double time)
{
    const char *file = tl_files_name_at(at);
    if (file == NULL) {
        return NULL;
    }
    tl_buffer text = {0};
    tl_buffer_print(&text, "%s@%s", file, isinf(time) ? "end" : "");
    if (!isinf(time)) {
        tl_text_double(&text, time);
    }
    const char *name = tl_arena_copy(&at->loader->arena, text.bytes, text.length);
    tl_buffer_free(&text);
    return keep(at, name, file, time);
}

static bool find_named_columns(const tl_cursor *names, tl_csv *table, size_t count, size_t *found)
{
    if (tl_cursor_count(names) != count) {
        return tl_cursor_fail(names, "needs %zu columns, not %zu", count, tl_cursor_count(names));
    }
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        const tl_cursor item = tl_cursor_item(names, i);
        const char *name = NULL;
        tl_error error;
        if (!tl_read_text(&item, &name)) {
            all = false;
        } else if (tl_csv_find(table, name, &found[i], &error) != TL_OK) {
            all = tl_cursor_fail(&item, "is not in %s: %s", table->fault.file, error.message);
        }
    }
    return all;
}

static bool find_usual_column(tl_csv *table, const char *usual, size_t *column)
{
    tl_error error;
    const bool brief = strcmp(usual, "time") == 0 && !tl_csv_has(table, usual);
    return tl_csv_find(table, brief ? "t" : usual, column, &error) == TL_OK;
}

static bool report_table(const tl_cursor *record, const tl_csv *table, const tl_error *error)
{
    tl_diagnostics_add(&record->loader->diagnostics, false, table->fault, error->message);
    return false;
}

/* Whether the header shows that another column than `found` is the usual one, as "pos y" does. */
static bool is_misplaced(tl_csv *table, const char *usual, size_t found)
{
    size_t column = 0;
    if (find_usual_column(table, usual, &column)) {
        return column != found;
    }
    while (column < table->column_count &&
           !(tl_csv_is_numeric(table, column) &&
             tl_csv_heading_has_word(table->names[column], usual))) {
        column++;
    }
    return column < table->column_count && !tl_csv_heading_has_word(table->names[found], usual);
}

/* A column such as "0.5 m" is more likely meant as numbers than missing. */
static bool check_near_numbers(const tl_cursor *record, tl_csv *table)
{
    for (size_t column = 0; column < table->column_count; column++) {
        const char *cell = tl_csv_text(table, 0, column);
        tl_error error;
        if (!tl_csv_is_numeric(table, column) && !isalpha((unsigned char)cell[0]) &&
            strpbrk(cell, "0123456789") != NULL &&
            tl_csv_value(table, 0, column, &(double){0}, &error) != TL_OK) {
            return report_table(record, table, &error);
        }
    }
    return true;
}

static bool find_usual_columns(const tl_cursor *record, tl_csv *table, const char *const *usual,
                               size_t count, size_t *found)
{
    size_t named = 0;
    while (named < count && find_usual_column(table, usual[named], &found[named])) {
        named++;
    }
    if (named == count) {
        return true;
    }
    size_t numeric = 0;
    bool misplaced = false;
    for (size_t column = 0; column < table->column_count; column++) {
        if (tl_csv_is_numeric(table, column) && numeric++ < count) {
            found[numeric - 1] = column;
        }
    }
    for (size_t i = 0; i < count && numeric == count; i++) {
        misplaced |= is_misplaced(table, usual[i], found[i]);
    }
    if (numeric < count && !check_near_numbers(record, table)) {
        return false;
    }
    if (count == 1 && numeric != 1) {
        return tl_cursor_fail(
            record, "needs \"columns\" to say which of its file's %zu columns of numbers to read",
            numeric);
    }
    return (numeric == count && !misplaced) ||
           tl_cursor_fail(record,
                          "needs \"columns\" to say which %zu to read, in order: its file has %zu "
                          "of numbers",
                          count, numeric);
}

static bool read_columns(const tl_cursor *record, tl_csv *table, const size_t *found, size_t count,
                         bool allow_gaps, tl_columns *columns)
{
    tl_arena *arena = &record->loader->arena;
    columns->rows = table->row_count;
    int *lines = tl_arena_allocate(arena, table->row_count, sizeof *lines);
    columns->lines = memcpy(lines, table->lines, table->row_count * sizeof *lines);
    for (size_t i = 0; i < count; i++) {
        tl_error error;
        columns->radians = columns->radians || tl_csv_is_in_radians(table, found[i]);
        columns->degrees |= tl_csv_unit_of(table, found[i]) == TL_CSV_UNIT_DEGREES;
        columns->values[i] = tl_arena_allocate(arena, table->row_count, sizeof(double));
        if (tl_csv_column(table, found[i], allow_gaps, columns->values[i], &error) != TL_OK) {
            return report_table(record, table, &error);
        }
    }
    return true;
}

bool tl_files_columns(const tl_cursor *record, const char *const *usual, size_t count,
                      bool allow_gaps, tl_columns *columns)
{
    const tl_cursor file = tl_cursor_key(record, "file");
    const tl_cursor names = tl_cursor_key(record, "columns");
    const tl_asset *asset = tl_files_asset(&file);
    if (asset == NULL || names.failed) {
        return false;
    }
    *columns = (tl_columns){.path = tl_files_path(record->loader, asset->name)};
    tl_csv table;
    tl_error error;
    size_t found[4] = {0};
    bool read = tl_csv_parse(columns->path, asset->bytes, asset->length, &table, &error) == TL_OK ||
                report_table(record, &table, &error);
    read = read && (names.node != NULL ? find_named_columns(&names, &table, count, found)
                                       : find_usual_columns(record, &table, usual, count, found));
    read = read && read_columns(record, &table, found, count, allow_gaps, columns);
    tl_csv_free(&table);
    return read;
}

/* A spreadsheet with decimal commas saves one column without any semicolon, so that 0,5 looks like
 * two cells. Returns whether the file is such a column of weights; if not, `table` is left free. */
static bool parse_lone_column(const char *path, const tl_asset *asset, tl_csv *table)
{
    tl_error error;
    bool lone = tl_csv_parse_as(path, asset->bytes, asset->length,
                                (tl_csv_options){.delimiter = ';'}, table, &error) == TL_OK &&
                table->column_count == 1 && strchr(table->names[0], ',') == NULL;
    if (lone) {
        double *values = tl_allocate(table->row_count, sizeof *values);
        lone = tl_csv_column(table, 0, false, values, &error) == TL_OK;
        for (size_t i = 0; i < table->row_count && lone; i++) {
            lone = values[i] >= 0 && values[i] <= 1;
        }
        free(values);
    }
    if (!lone) {
        tl_csv_free(table);
    }
    return lone;
}

static bool read_only_row(const tl_cursor *record, tl_csv *table, tl_columns *weights)
{
    tl_arena *arena = &record->loader->arena;
    int *lines = tl_arena_allocate(arena, table->column_count, sizeof *lines);
    weights->lines = lines;
    weights->values[0] = tl_arena_allocate(arena, table->column_count, sizeof(double));
    for (size_t i = 0; i < table->column_count; i++) {
        tl_error error;
        if (!tl_csv_is_numeric(table, i) && weights->rows == 0) {
            continue;
        }
        lines[weights->rows] = table->lines[0];
        if (tl_csv_column(table, i, false, &weights->values[0][weights->rows++], &error) != TL_OK) {
            return report_table(record, table, &error);
        }
    }
    return true;
}

/* The vertices may be numbered from 0, or from 1 as in an OBJ file. */
static bool sort_by_vertex(const tl_cursor *record, tl_csv *table, tl_columns *weights)
{
    tl_error error;
    size_t column = 0;
    if (tl_csv_find(table, "vertex", &column, &error) != TL_OK ||
        !tl_csv_is_numeric(table, column)) {
        return true;
    }
    tl_columns numbers = {0};
    if (!read_columns(record, table, &column, 1, false, &numbers)) {
        return false;
    }
    double first = 1;
    for (size_t i = 0; i < numbers.rows; i++) {
        first = numbers.values[0][i] == 0 ? 0 : first;
    }
    double *values = tl_arena_allocate(&record->loader->arena, numbers.rows, sizeof *values);
    int *lines = tl_arena_allocate(&record->loader->arena, numbers.rows, sizeof *lines);
    for (size_t i = 0; i < numbers.rows; i++) {
        const double vertex = numbers.values[0][i] - first;
        if (!(vertex >= 0 && vertex < (double)numbers.rows) || vertex != floor(vertex) ||
            lines[(size_t)vertex] != 0) {
            tl_diagnostics_error(
                &record->loader->diagnostics, (tl_place){weights->path, numbers.lines[i], 0},
                "vertex %.10g does not fit: the %zu rows must have each of %.0f to %.0f once",
                numbers.values[0][i], numbers.rows, first, first + (double)numbers.rows - 1);
            return false;
        }
        values[(size_t)vertex] = weights->values[0][i];
        lines[(size_t)vertex] = numbers.lines[i];
    }
    weights->values[0] = values;
    weights->lines = lines;
    return true;
}

static bool read_weights(const tl_cursor *record, tl_csv *table, size_t count, tl_columns *weights)
{
    const tl_cursor names = tl_cursor_key(record, "columns");
    if (names.node == NULL && table->row_count == 1 && count > 1) {
        return read_only_row(record, table, weights);
    }
    size_t found = 0;
    return (names.node != NULL
                ? find_named_columns(&names, table, 1, &found)
                : find_usual_columns(record, table, (const char *const[]){"weight"}, 1, &found)) &&
           read_columns(record, table, &found, 1, false, weights) &&
           (weights->rows != count || sort_by_vertex(record, table, weights));
}

bool tl_files_weights(const tl_cursor *record, size_t count, tl_columns *weights)
{
    const tl_cursor file = tl_cursor_key(record, "file");
    const tl_asset *asset = tl_files_asset(&file);
    if (asset == NULL || tl_cursor_key(record, "columns").failed) {
        return false;
    }
    *weights = (tl_columns){.path = tl_files_path(record->loader, asset->name)};
    tl_csv table;
    tl_error error;
    bool read = parse_lone_column(weights->path, asset, &table) ||
                tl_csv_parse(weights->path, asset->bytes, asset->length, &table, &error) == TL_OK ||
                report_table(record, &table, &error);
    read = read && read_weights(record, &table, count, weights);
    tl_csv_free(&table);
    return read;
}
