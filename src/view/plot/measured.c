#include "view/plot/measured.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/elementary.h"
#include "base/file.h"
#include "scene/csv.h"

static const uint64_t MOST_BYTES = (uint64_t)4 << 30;
static const size_t NONE = SIZE_MAX;

typedef struct table_reader {
    tl_chart *chart;
    const tl_measured_source *source;
    tl_csv table;
    size_t *columns; /* the time's, then the values' */
    size_t count;
} table_reader;

/* "H2", "h2 (m)" and "probes.H2" all name probes.H2. */
static bool names(const char *header, const char *path)
{
    const char *dot = strchr(path, '.');
    return tl_csv_heading_likeness(header, path) > 0 ||
           (dot != NULL && tl_csv_heading_likeness(header, dot + 1) > 0);
}

static size_t series_named(const table_reader *in, size_t column)
{
    for (size_t i = 0; i < in->chart->series_count; i++) {
        if (names(in->table.names[column], in->chart->series[i].path)) {
            return i;
        }
    }
    return NONE;
}

static tl_status find_columns(table_reader *in, tl_error *error)
{
    const char *rest = in->source->columns;
    in->columns = tl_allocate(strlen(rest) + 1, sizeof *in->columns);
    do {
        rest += strspn(rest, " ");
        const size_t length = strcspn(rest, ",");
        const char *name = tl_arena_copy(&in->chart->storage, rest, length);
        if (length == 0) {
            break;
        }
        TL_TRY(tl_csv_find(&in->table, name, &in->columns[in->count++], error));
        rest += length;
    } while (*rest++ == ',');
    if (in->count < 2 || rest[-1] != '\0') {
        return tl_fail(error, TL_BAD_INPUT,
                       "--columns: expected a time and at least one value, as in time,depth or "
                       "1,3; not \"%s\"",
                       in->source->columns);
    }
    return TL_OK;
}

static size_t time_column(const tl_csv *table)
{
    const char *name = tl_csv_has(table, "time") ? "time" : "t";
    size_t first = NONE;
    for (size_t i = 0; i < table->column_count; i++) {
        if (names(table->names[i], name)) {
            return i;
        }
        first = first == NONE && tl_csv_is_numeric(table, i) ? i : first;
    }
    return first;
}

static tl_status choose_columns(table_reader *in, tl_error *error)
{
    const tl_csv *table = &in->table;
    const tl_place place = {.file = in->source->path};
    const size_t time = time_column(table);
    bool by_name = false;
    for (size_t i = 0; i < table->column_count; i++) {
        by_name = by_name || (i != time && series_named(in, i) != NONE);
    }
    in->columns = tl_allocate(table->column_count + 1, sizeof *in->columns);
    in->columns[in->count++] = time;
    for (size_t i = 0; i < table->column_count; i++) {
        if (i != time && (by_name ? series_named(in, i) != NONE : tl_csv_is_numeric(table, i))) {
            in->columns[in->count++] = i;
        }
    }
    if (time == NONE || in->count < 2) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "expected a column of times and at least one of values");
    }
    if (!by_name && in->chart->panel_count > 1 && in->count - 1 != in->chart->series_count) {
        return tl_fail_at(
            error, TL_BAD_INPUT, place,
            "cannot tell which of the %zu series each column of values goes with; "
            "name the series to plot, or give --columns TIME,VALUE,... in their order",
            in->chart->series_count);
    }
    return TL_OK;
}

static tl_status read_column(table_reader *in, size_t column, double scale, double shift,
                             const double **result, tl_error *error)
{
    double *values = tl_arena_allocate(&in->chart->storage, in->table.row_count, sizeof *values);
    in->table.any_unit = scale != 1;
    if (tl_csv_column(&in->table, column, true, values, error) != TL_OK) {
        if (scale == 1 && tl_csv_unit_of(&in->table, column) == TL_CSV_UNIT_FOREIGN) {
            const size_t length = strlen(error->message);
            snprintf(error->message + length, sizeof error->message - length,
                     "; convert it with --scale");
        }
        return error->status;
    }
    if (scale == 1 && tl_csv_unit_of(&in->table, column) == TL_CSV_UNIT_DEGREES) {
        scale = TL_PI / 180; /* a recording's angles are radians */
    }
    for (size_t i = 0; i < in->table.row_count; i++) {
        values[i] = values[i] * scale + shift;
    }
    *result = values;
    return TL_OK;
}

/* "gauges.csv: H2", or the file's name alone if it has no other column of values. */
static void write_label(const table_reader *in, size_t column, tl_buffer *out)
{
    size_t numeric = 0;
    for (size_t i = 0; i < in->table.column_count && numeric <= 2; i++) {
        numeric += tl_csv_is_numeric(&in->table, i);
    }
    const char *slash = strrchr(in->source->path, '/');
    tl_buffer_append_text(out, slash != NULL ? slash + 1 : in->source->path);
    if (numeric > 2 && in->table.names[column][0] != '\0') {
        tl_buffer_print(out, ": %s", in->table.names[column]);
    } else if (numeric > 2) {
        tl_buffer_print(out, ": column %zu", column + 1);
    }
}

static tl_status add_columns(table_reader *in, tl_error *error)
{
    const tl_measured_source *source = in->source;
    TL_TRY(source->columns != NULL ? find_columns(in, error) : choose_columns(in, error));
    tl_samples samples = {.count = in->table.row_count};
    TL_TRY(
        read_column(in, in->columns[0], source->time_scale, source->shift, &samples.times, error));
    for (size_t i = 1; i < in->count; i++) {
        TL_TRY(read_column(in, in->columns[i], source->value_scale, 0, &samples.values, error));
        size_t series = series_named(in, in->columns[i]);
        if (series == NONE) {
            series = (i < in->chart->series_count ? i : in->chart->series_count) - 1;
        }
        tl_buffer label = {0};
        write_label(in, in->columns[i], &label);
        tl_chart_add_measured(in->chart, series, tl_buffer_text(&label), samples);
        tl_buffer_free(&label);
    }
    return TL_OK;
}

tl_status tl_chart_read_measured(tl_chart *chart, const tl_measured_source *source, tl_error *error)
{
    table_reader in = {.chart = chart, .source = source};
    tl_buffer bytes = {0};
    tl_status status = tl_file_read(source->path, MOST_BYTES, &bytes, error);
    if (status != TL_OK) {
        snprintf(error->place, sizeof error->place, "%s", source->path);
    } else {
        const tl_csv_options options = {.rescaled =
                                            source->time_scale != 1 || source->value_scale != 1};
        status = tl_csv_parse_as(source->path, tl_buffer_text(&bytes), bytes.length, options,
                                 &in.table, error);
    }
    if (status == TL_OK) {
        status = add_columns(&in, error);
    }
    tl_csv_free(&in.table);
    free(in.columns);
    tl_buffer_free(&bytes);
    return status;
}
