/* The readers of tables, meshes, grids and lists, each on its own. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "cli/hash_list.h"
#include "fuzz/harness.h"
#include "scene/csv.h"
#include "scene/height_file.h"
#include "scene/mesh_reader.h"
#include "view/plot/measured.h"

static void read_column(tl_csv *table, size_t column)
{
    tl_error error;
    size_t found = 0;
    double *values = tl_allocate(table->row_count, sizeof *values);
    if (tl_csv_find(table, table->names[column], &found, &error) == TL_OK) {
        FUZZ_REQUIRE(found < table->column_count);
    }
    const bool gaps = tl_csv_is_numeric(table, column) != tl_csv_is_in_radians(table, column);
    const bool read = tl_csv_column(table, column, gaps, values, &error) == TL_OK;
    for (size_t row = 0; row < table->row_count; row++) {
        FUZZ_REQUIRE(table->lines[row] > 0);
        FUZZ_REQUIRE(!read || isfinite(values[row]) || (gaps && isnan(values[row])));
        fuzz_touch_text(tl_csv_text(table, row, column));
    }
    free(values);
}

static void plot_measurements(const char *bytes, size_t length)
{
    static const double numbers[] = {0, 1};
    const tl_interval all = {-HUGE_VAL, HUGE_VAL};
    const tl_measured_source source = {fuzz_file(bytes, length), NULL, 1, 1, 0};
    tl_chart chart = {0};
    tl_error error;
    tl_chart_add_run(&chart, "run");
    tl_chart_add_curve(&chart, "probes.x", "level", "m", (tl_samples){2, numbers, numbers}, &error);
    if (tl_chart_read_measured(&chart, &source, &error) == TL_OK) {
        tl_chart_arrange(&chart, all, all, &error);
    }
    tl_chart_free(&chart);
}

bool fuzz_csv(const char *bytes, size_t length)
{
    tl_csv table;
    tl_error error;
    const bool read = tl_csv_parse("input.csv", bytes, length, &table, &error) == TL_OK;
    FUZZ_REQUIRE(!read || table.row_count > 0);
    for (size_t column = 0; read && column < table.column_count && column < 8; column++) {
        read_column(&table, column);
    }
    tl_csv_free(&table);
    if (read && length % 4 == 0) {
        plot_measurements(bytes, length);
    }
    return read;
}

static void check_triangles(const tl_mesh_file *file)
{
    const tl_soup *soup = &file->soup;
    for (size_t i = 0; i < soup->vertex_count; i++) {
        FUZZ_REQUIRE(isfinite(tl_vec3_length(soup->vertices[i])));
    }
    for (size_t i = 0; i < 3 * soup->facet_count; i++) {
        FUZZ_REQUIRE(soup->corners[i] < soup->vertex_count);
        FUZZ_REQUIRE(soup->surfaces == NULL || soup->surfaces[i / 3] < file->names.surface_count);
    }
    for (size_t i = 0; i < file->names.count; i++) {
        FUZZ_REQUIRE(file->names.surfaces[i] < file->names.surface_count);
        fuzz_touch_text(file->names.names[i]);
    }
}

static void check_polygons(const tl_polygons *polygons)
{
    for (size_t i = 0; i < polygons->corner_count; i++) {
        FUZZ_REQUIRE(polygons->corners[i] < polygons->vertex_count);
    }
}

static bool read_mesh(const char *name, const char *bytes, size_t length)
{
    tl_arena arena = {0};
    tl_mesh_file file;
    tl_polygons polygons;
    tl_file_fault fault;
    const bool read = tl_mesh_file_read(name, bytes, length, &arena, &file, &fault);
    if (read) {
        check_triangles(&file);
    }
    tl_mesh_file_free(&file);
    tl_arena_free(&arena);
    if (tl_mesh_file_read_polygons(name, bytes, length, &polygons, &fault) && polygons.count > 0) {
        check_polygons(&polygons);
        tl_polygons_weld(&polygons);
        check_polygons(&polygons);
    }
    tl_polygons_free(&polygons);
    return read;
}

bool fuzz_obj(const char *bytes, size_t length)
{
    return read_mesh("input.obj", bytes, length);
}

bool fuzz_stl(const char *bytes, size_t length)
{
    return read_mesh("input.stl", bytes, length);
}

bool fuzz_ply(const char *bytes, size_t length)
{
    return read_mesh("input.ply", bytes, length);
}

bool fuzz_grid(const char *bytes, size_t length)
{
    tl_height_file file;
    tl_file_fault fault;
    const bool read = tl_height_file_read(bytes, length, &file, &fault);
    const size_t count = read ? file.heights.columns * file.heights.rows : 0;
    FUZZ_REQUIRE(!read || count > 0);
    for (size_t i = 0; i < count; i++) {
        FUZZ_REQUIRE(!isinf(file.heights.values[i]));
    }
    free(file.heights.values);
    if (read && file.coloured) {
        FUZZ_REQUIRE(tl_height_file_read_png(bytes, length, 2, &file, &fault));
        free(file.heights.values);
    }
    return read;
}

/* After 8 bytes, each chunk has a length, a type, its data and a checksum of the last two. */
bool fuzz_png(const char *bytes, size_t length)
{
    char *mended = memcpy(tl_allocate(length, 1), bytes, length);
    for (size_t at = 8; at + 12 <= length;) {
        const size_t size = 4 + (size_t)tl_mesh_bits(mended + at, 4, true);
        if (at + size + 8 <= length) {
            const uint32_t crc =
                __builtin_bswap32((uint32_t)crc32_z(0, (const Bytef *)mended + at + 4, size));
            memcpy(mended + at + 4 + size, &crc, sizeof crc);
        }
        at += size + 8;
    }
    const bool read = length > 0 && mended[0] == '\x89' && fuzz_grid(mended, length);
    free(mended);
    return read;
}

bool fuzz_hash_list(const char *bytes, size_t length)
{
    tl_hash_list list;
    tl_error error;
    const bool read = tl_hash_list_read(fuzz_file(bytes, length), &list, &error) == TL_OK;
    for (size_t i = 0; read && i < list.count; i++) {
        FUZZ_REQUIRE(strlen(list.entries[i].path) > 0);
    }
    tl_hash_list_free(&list);
    return read;
}
