/* A texture's file: colours or listed vectors as they are, or the slope of greys or heights. */
#include <stdlib.h>

#include "base/sort.h"
#include "scene/build_fields.h"
#include "scene/csv.h"
#include "scene/files.h"
#include "scene/height_file.h"

static const double largest = 1e30; /* of a component */

typedef struct making {
    const tl_cursor *field;
    const tl_asset *asset;
    const char *path;
    tl_texture *texture;
    float *values;
} making;

static bool fail(const making *job, int line, const char *message)
{
    tl_diagnostics_error(&job->field->loader->diagnostics, (tl_place){job->path, line, 0}, "%s",
                         message);
    return false;
}

static void allocate_values(making *job)
{
    const size_t *counts = job->texture->counts;
    job->texture->values = job->values = tl_arena_allocate(
        &job->field->loader->arena, counts[0] * counts[1] * counts[2], 3 * sizeof(float));
}

static void set_nodes(tl_texture *texture, int axis, const double *nodes, size_t count)
{
    texture->nodes[axis] = nodes;
    texture->counts[axis] = count;
    tl_vec3_set(&texture->bounds.min, axis, count > 1 ? nodes[0] : -HUGE_VAL);
    tl_vec3_set(&texture->bounds.max, axis, count > 1 ? nodes[count - 1] : HUGE_VAL);
}

/* As a heightfield's: the outermost nodes lie on the edges of a rectangle. */
static void lay_out_picture(making *job, const tl_height_file *file, const double size[2])
{
    const size_t counts[3] = {file->heights.columns, file->heights.rows, 1};
    const double width = size[0] > 0 ? size[0] : 1;
    const double edges[3] = {
        width, size[1] > 0 ? size[1] : width * (double)counts[1] / (double)counts[0], 0};
    for (int axis = 0; axis < 3; axis++) {
        const bool mapped = file->mapped && axis < 2;
        double *nodes = tl_arena_allocate(&job->field->loader->arena, counts[axis], sizeof *nodes);
        for (size_t i = 0; i < counts[axis]; i++) {
            const double share = (double)i / tl_max((double)counts[axis] - 1, 1) - 0.5;
            nodes[i] = mapped ? file->centre[axis] + share * file->size[axis] : share * edges[axis];
        }
        set_nodes(job->texture, axis, nodes, counts[axis]);
    }
    allocate_values(job);
}

/* A file's first row is at +y. */
static double value_at(const tl_heights *heights, size_t x, size_t y)
{
    return heights->values[(heights->rows - 1 - y) * heights->columns + x];
}

/* By central differences; zero beside a hole. */
static void take_slopes(const making *job, const tl_heights *heights)
{
    const double *const *nodes = job->texture->nodes;
    for (size_t node = 0; node < heights->rows * heights->columns; node++) {
        const size_t x = node % heights->columns;
        const size_t y = node / heights->columns;
        const size_t xs[2] = {x - (x > 0), x + (x + 1 < heights->columns)};
        const size_t ys[2] = {y - (y > 0), y + (y + 1 < heights->rows)};
        const double slopes[2] = {(value_at(heights, xs[1], y) - value_at(heights, xs[0], y)) /
                                      (nodes[0][xs[1]] - nodes[0][xs[0]]),
                                  (value_at(heights, x, ys[1]) - value_at(heights, x, ys[0])) /
                                      (nodes[1][ys[1]] - nodes[1][ys[0]])};
        for (size_t axis = 0; axis < 2; axis++) {
            job->values[3 * node + axis] = fabs(slopes[axis]) < largest ? (float)slopes[axis] : 0;
        }
    }
}

/* 128 of 255 is zero, and so is 127, since no byte is just halfway. */
static void take_colour(const making *job, const tl_height_file *file, int axis)
{
    const tl_heights *heights = &file->heights;
    const double gap = 1.0 / (file->deep ? 65535 : 255);
    for (size_t node = 0; node < heights->rows * heights->columns; node++) {
        const double value =
            2 * value_at(heights, node % heights->columns, node / heights->columns) - 1;
        const double size = fabs(value) > 2 * gap ? (fabs(value) - gap) / (1 - gap) : 0;
        job->values[3 * node + (size_t)axis] = (float)(value < 0 ? -size : size);
    }
}

static bool read_picture(making *job, const double size[2])
{
    const tl_asset *asset = job->asset;
    tl_height_file file;
    tl_file_fault fault;
    bool read = tl_height_file_read(asset->bytes, asset->length, &file, &fault);
    if (read) {
        lay_out_picture(job, &file, size);
    }
    if (read && file.mapped) {
        TL_FORBID(job->field, "for a grid that gives its own cells", "size");
    }
    if (read && !file.coloured) {
        take_slopes(job, &file.heights);
    }
    for (int axis = 0; read && file.coloured && axis < job->field->loader->dimensions; axis++) {
        free(file.heights.values);
        read = tl_height_file_read_png(asset->bytes, asset->length, axis, &file, &fault);
        if (read) {
            take_colour(job, &file, axis);
        }
    }
    free(file.heights.values);
    return read || fail(job, fault.line, fault.message);
}

/* Writes zeros if the file has no column of either name. */
static bool read_column(const making *job, tl_csv *table, const char *name, const char *other,
                        double *values)
{
    size_t column = 0;
    tl_error error;
    name = tl_csv_has(table, name) ? name : other;
    if (!tl_csv_has(table, name)) {
        for (size_t row = 0; row < table->row_count; row++) {
            values[row] = 0;
        }
        return true;
    }
    bool read = (tl_csv_find(table, name, &column, &error) == TL_OK &&
                 tl_csv_column(table, column, false, values, &error) == TL_OK) ||
                fail(job, table->fault.line, error.message);
    for (size_t row = 0; read && row < table->row_count; row++) {
        read =
            fabs(values[row]) < largest || fail(job, table->lines[row], "this number is too large");
    }
    return read;
}

/* Finds the different values of one coordinate, and adds each row's place among them to its node.
 */
static void find_nodes(const making *job, int axis, const double *values, size_t rows,
                       size_t *places)
{
    uint64_t *keys = tl_resize(NULL, rows, sizeof *keys);
    uint32_t *order = tl_resize(NULL, rows, sizeof *order);
    double *nodes = tl_resize(NULL, rows, sizeof *nodes);
    const size_t *counts = job->texture->counts;
    const size_t stride = axis == 0 ? 1 : axis == 1 ? counts[0] : counts[0] * counts[1];
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        keys[row] = tl_sort_key(values[row] + 0.0);
        order[row] = (uint32_t)row;
    }
    tl_sort_keyed(keys, order, rows);
    for (size_t i = 0; i < rows; i++) {
        if (i == 0 || keys[i] != keys[i - 1]) {
            nodes[count++] = values[order[i]];
        }
        places[order[i]] += stride * (count - 1);
    }
    set_nodes(job->texture, axis, tl_build_keep(job->field->loader, nodes, count, sizeof *nodes),
              count);
    free(keys);
    free(order);
}

static bool check_grid(const making *job, const tl_csv *table, const size_t *places)
{
    const size_t *counts = job->texture->counts;
    if ((double)counts[0] * (double)counts[1] * (double)counts[2] != (double)table->row_count) {
        return TL_FAIL_AT_KEY(job->field, "file",
                              "has %zu rows, but its coordinates make a grid of %zu by %zu by %zu "
                              "nodes; it needs a row for each",
                              table->row_count, counts[0], counts[1], counts[2]);
    }
    bool *seen = tl_allocate(table->row_count, sizeof *seen);
    bool whole = true;
    for (size_t row = 0; whole && row < table->row_count; row++) {
        whole = !seen[places[row]] || fail(job, table->lines[row], "an earlier row has this point");
        seen[places[row]] = true;
    }
    free(seen);
    return whole;
}

static bool read_vectors(making *job, tl_csv *table)
{
    static const char *const names[3][3] = {{"x", "fx", "u"}, {"y", "fy", "v"}, {"z", "fz", "w"}};
    const size_t rows = table->row_count;
    double *values = tl_resize(NULL, rows, sizeof *values);
    size_t *places = tl_allocate(rows, sizeof *places);
    bool read = true;
    TL_FORBID(job->field, "for a grid that gives its own coordinates", "size");
    for (int axis = 0; read && axis < 3; axis++) {
        read = read_column(job, table, names[axis][0], names[axis][0], values);
        if (read) {
            find_nodes(job, axis, values, rows, places);
        }
    }
    read = read && check_grid(job, table, places);
    if (read) {
        allocate_values(job);
    }
    for (int axis = 0; read && axis < job->field->loader->dimensions && axis < 3; axis++) {
        read = read_column(job, table, names[axis][1], names[axis][2], values);
        for (size_t row = 0; read && row < rows; row++) {
            job->values[3 * places[row] + (size_t)axis] = (float)values[row];
        }
    }
    free(values);
    free(places);
    return read;
}

static bool has_any(const tl_csv *table, const char *const *names)
{
    while (*names != NULL && !tl_csv_has(table, *names)) {
        names++;
    }
    return *names != NULL;
}

static bool read_file(making *job, const double size[2])
{
    static const char *const coordinates[] = {"x", "y", "z", NULL};
    static const char *const components[] = {"fx", "fy", "fz", "u", "v", "w", NULL};
    const tl_asset *asset = job->asset;
    if (tl_height_file_is_image(asset->bytes, asset->length)) {
        return read_picture(job, size);
    }
    tl_csv table;
    tl_error error;
    const bool parsed =
        tl_csv_parse(job->path, asset->bytes, asset->length, &table, &error) == TL_OK;
    const bool read = !has_any(&table, coordinates) ? read_picture(job, size)
                      : !parsed                     ? fail(job, table.fault.line, error.message)
                      : has_any(&table, components)
                          ? read_vectors(job, &table)
                          : TL_FAIL_AT_KEY(job->field, "file",
                                           "has coordinates, but no column headed fx, fy or fz");
    tl_csv_free(&table);
    return read;
}

const tl_texture *tl_build_texture(const tl_cursor *field, const double size[2])
{
    const tl_cursor file = tl_cursor_key(field, "file");
    making job = {.field = field, .asset = tl_files_asset(&file)};
    if (job.asset == NULL) {
        return NULL;
    }
    job.path = tl_files_path(field->loader, job.asset->name);
    job.texture = tl_arena_allocate(&field->loader->arena, 1, sizeof *job.texture);
    return read_file(&job, size) ? job.texture : NULL;
}
