#include "scene/instance_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/turn.h"
#include "scene/build.h"
#include "scene/csv.h"
#include "scene/files.h"
#include "scene/values.h"

enum {
    POSITION = 0,
    ROTATION = 3,
    QUATERNION = 6,
    STRETCH = 10,
    SCALE = 13,
    NUMBERS,
    PROTOTYPE = NUMBERS,
    ENABLED,
    COLUMNS
};

/* Each column's header, and others that it may have. */
static const char *const headers[COLUMNS][4] = {{"x", "position.x", "position_x", "position x"},
                                                {"y", "position.y", "position_y", "position y"},
                                                {"z", "position.z", "position_z", "position z"},
                                                {"rx", "rotation.x", "rotation_x", "rotation x"},
                                                {"ry", "rotation.y", "rotation_y", "rotation y"},
                                                {"rz", "rotation.z", "rotation_z", "rotation z"},
                                                {"qx", "quaternion.x"},
                                                {"qy", "quaternion.y"},
                                                {"qz", "quaternion.z"},
                                                {"qw", "quaternion.w"},
                                                {"sx", "scale.x", "scale_x", "scale x"},
                                                {"sy", "scale.y", "scale_y", "scale y"},
                                                {"sz", "scale.z", "scale_z", "scale z"},
                                                {"scale"},
                                                {"prototype"},
                                                {"enabled"}};

typedef struct reader {
    tl_baker *baker;
    tl_loader *loader;
    const char *path;
    const tl_pattern *usual;
    tl_csv_options options;
    tl_csv table;               /* of one part of the file, under its header */
    int skipped;                /* lines between the two */
    ptrdiff_t columns[COLUMNS]; /* -1 for those that it lacks */
    double *values[NUMBERS];    /* by row, NaN for a gap; or NULL */
} reader;

static bool has(const reader *file, int column)
{
    return file->columns[column] >= 0;
}

static bool has_any(const reader *file, int first, int count)
{
    return count > 0 && (has(file, first) || has_any(file, first + 1, count - 1));
}

static tl_place place_of(const reader *file, int line)
{
    return (tl_place){file->path, line > 0 ? line + file->skipped : 0, 0};
}

static bool fail(const reader *file, int line, const char *message)
{
    tl_diagnostics_add(&file->loader->diagnostics, false, place_of(file, line), message);
    return false;
}

/* The column that a header means, whatever its letter case and its unit; or -1. */
static int meaning_of(const char *header)
{
    for (int column = 0; column < COLUMNS; column++) {
        for (size_t i = 0; i < 4 && headers[column][i] != NULL; i++) {
            if (tl_csv_heading_likeness(header, headers[column][i]) > 0) {
                return column;
            }
        }
    }
    return tl_csv_heading_likeness(header, "rotation") > 0 ? ROTATION + 2 : -1;
}

static bool check_columns(const reader *file)
{
    const bool turned = has_any(file, QUATERNION, 4);
    if (!has(file, POSITION) || !has(file, POSITION + 1)) {
        return fail(file, 0, "a table of instances needs a header with the columns x and y");
    }
    if (!has(file, PROTOTYPE) && file->usual == NULL) {
        return fail(file, 0,
                    "the table has no column \"prototype\"; add one, or give the key "
                    "prototype beside file");
    }
    if (turned && has_any(file, ROTATION, 3)) {
        return fail(file, 0, "the table has both angles and a quaternion; give one of them");
    }
    return !turned || (has(file, QUATERNION + 2) && has(file, QUATERNION + 3)) ||
           fail(file, 0, "a quaternion needs the columns qx, qy, qz and qw");
}

static bool find_columns(reader *file)
{
    tl_buffer message = {0};
    bool sound = true;
    for (int column = 0; column < COLUMNS; column++) {
        file->columns[column] = -1;
    }
    for (size_t i = 0; i < file->table.column_count; i++) {
        const char *header = file->table.names[i];
        const int column = meaning_of(header);
        tl_buffer_truncate(&message, 0);
        if (column >= 0 && has(file, column)) {
            tl_buffer_print(&message, "columns %td and %zu are both \"%s\"",
                            file->columns[column] + 1, i + 1, headers[column][0]);
            sound = fail(file, 0, message.bytes);
        } else if (column >= 0) {
            file->columns[column] = (ptrdiff_t)i;
        } else if (header[0] != '\0' && !tl_name_is_private(header)) {
            tl_buffer_print(&message,
                            "the column \"%.80s\" means nothing to an instance, and is left out; "
                            "start its header with \"x-\" if that is meant",
                            header);
            tl_diagnostics_add(&file->loader->diagnostics, true, (tl_place){file->path, 0, 0},
                               message.bytes);
        }
    }
    tl_buffer_free(&message);
    return sound && check_columns(file);
}

static bool read_numbers(reader *file)
{
    const size_t rows = file->table.row_count;
    for (int column = 0; column < NUMBERS; column++) {
        if (!has(file, column)) {
            continue;
        }
        const size_t index = (size_t)file->columns[column];
        double *values = file->values[column] = tl_allocate(rows, sizeof(double));
        tl_error error;
        if (tl_csv_column(&file->table, index, column >= ROTATION, values, &error) != TL_OK) {
            return fail(file, file->table.fault.line, error.message);
        }
        const bool radians =
            column >= ROTATION && column < QUATERNION && tl_csv_is_in_radians(&file->table, index);
        for (size_t row = 0; radians && row < rows; row++) {
            values[row] /= TL_DEGREE;
        }
    }
    return true;
}

static double number(const reader *file, int column, size_t row, double otherwise)
{
    const double *values = file->values[column];
    return values != NULL && !isnan(values[row]) ? values[row] : otherwise;
}

static tl_vec3 vector(const reader *file, int first, size_t row, double otherwise)
{
    return (tl_vec3){number(file, first, row, otherwise), number(file, first + 1, row, otherwise),
                     number(file, first + 2, row, otherwise)};
}

static const char *text(const reader *file, int column, size_t row)
{
    return has(file, column) ? tl_csv_text(&file->table, row, (size_t)file->columns[column]) : "";
}

/* Returns what is wrong with it, or NULL. */
static const char *read_row(const reader *file, size_t index, tl_instance_row *row)
{
    const bool flat = file->loader->dimensions == 2;
    row->position = vector(file, POSITION, index, 0);
    row->degrees = vector(file, ROTATION, index, 0);
    const tl_vec3 stretch = vector(file, STRETCH, index, 1);
    row->scale = tl_vec3_scale(stretch, number(file, SCALE, index, 1));
    row->scale.z = flat ? 1 : row->scale.z;
    if (has(file, QUATERNION + 3)) {
        const tl_vec3 axis = vector(file, QUATERNION, index, 0);
        const double w = number(file, QUATERNION + 3, index, 1);
        const double square = tl_vec3_dot(axis, axis) + w * w;
        if (!(square > 1e-200 && square < 1e200)) {
            return "has a quaternion that is zero, or huge";
        }
        row->degrees = tl_degrees_of(tl_quat_normalize((tl_quat){axis.x, axis.y, axis.z, w}));
    }
    if (!(tl_vec3_length(row->degrees) < 2e9)) {
        return "has an angle of more than 1e9 degrees";
    }
    const bool level =
        row->position.z == 0 && row->degrees.x == 0 && row->degrees.y == 0 && stretch.z == 1;
    return flat && !level ? "leaves the plane of a 2D scene, which has only x, y and rz" : NULL;
}

/* An apostrophe before a name keeps it text in a spreadsheet. */
static const tl_pattern *find_pattern(const reader *file, const char *cell)
{
    const tl_pattern *guarded = cell[0] == '\'' ? tl_pattern_find(file->loader, cell + 1) : NULL;
    return guarded != NULL   ? guarded
           : cell[0] == '\0' ? file->usual
                             : tl_pattern_find(file->loader, cell);
}

static bool fail_pattern(const reader *file, int line, const char *name)
{
    tl_diagnostics *diagnostics = &file->loader->diagnostics;
    const tl_pair *section = tl_node_find(file->loader->root, "prototypes");
    if (name[0] == '\0') {
        return fail(file, line, "this row names no prototype");
    }
    tl_diagnostics_error(diagnostics, place_of(file, line),
                         "\"%.80s\" is not among the enabled prototypes%s", name,
                         section != NULL && tl_node_find(section->value, name) == NULL
                             ? tl_node_suggest(diagnostics, section->value, name)
                             : "");
    return false;
}

static bool add_row(const reader *file, size_t index)
{
    tl_loader *loader = file->loader;
    const int line = file->table.lines[index];
    const char *name = text(file, PROTOTYPE, index);
    const char *flag = text(file, ENABLED, index);
    const int enabled = flag[0] == '\0' || strcmp(flag, "1") == 0 ? 1
                        : strcmp(flag, "0") == 0                  ? 0
                                                                  : tl_read_truth(flag);
    if (enabled < 0) {
        return fail(file, line, "enabled must be true, false, 1 or 0");
    }
    const tl_pattern *pattern = find_pattern(file, name);
    tl_instance_row row = {0};
    const char *fault = read_row(file, index, &row);
    if (pattern != NULL && pattern->keys != NULL) {
        tl_pattern_place(loader, pattern, false, !has_any(file, ROTATION, 7), &row);
    }
    if (enabled == 0) {
        name += name[0] == '\'';
        row.prototype =
            pattern != NULL ? pattern->name : tl_arena_copy(&loader->arena, name, strlen(name));
        tl_noted_rows_add(&loader->clustering->disabled,
                          (tl_noted_row){.cluster = file->baker->def.name, .row = row});
        return true;
    }
    if (pattern == NULL || pattern->keys == NULL) {
        return pattern == NULL && fail_pattern(file, line, name);
    }
    fault = fault != NULL ? fault : tl_baker_add(file->baker, pattern, &row);
    if (fault != NULL) {
        tl_diagnostics_error(&loader->diagnostics, place_of(file, line), "this instance %s", fault);
    }
    return fault == NULL;
}

/* Returns the line of its first row, or 0 if it has faults. */
static int read_part(reader *file, const char *bytes, size_t length)
{
    enum {
        MOST_FAULTS = 10
    };
    tl_error error;
    int faults = 0;
    if (tl_csv_parse_as(file->path, bytes, length, file->options, &file->table, &error) != TL_OK) {
        faults += !fail(file, file->table.fault.line, error.message);
    } else if (!find_columns(file) || !read_numbers(file)) {
        faults++;
    } else {
        for (size_t i = 0; i < file->table.row_count && faults < MOST_FAULTS; i++) {
            faults += !add_row(file, i);
        }
    }
    const int first = faults == 0 && !file->baker->stopped ? file->table.lines[0] : 0;
    for (int column = 0; column < NUMBERS; column++) {
        free(file->values[column]);
        file->values[column] = NULL;
    }
    tl_csv_free(&file->table);
    return first;
}

/* The length of the part that `text` starts with: whole lines, with no quote left open, and never
 * so much that only a little is left. Adds their number to `*lines`. */
static size_t measure_part(const char *text, size_t length, int *lines)
{
    const size_t usual = 1 << 20;
    bool quoted = false;
    for (size_t i = 0; i + usual < length; i++) {
        quoted ^= text[i] == '"';
        *lines += text[i] == '\n';
        if (text[i] == '\n' && i >= usual && !quoted) {
            return i + 1;
        }
        if (text[i] == '\0' || (text[i] == '\r' && text[i + 1] != '\n')) {
            break; /* UTF-16, or other line endings */
        }
    }
    return length;
}

/* Whether a prototype has a name such as "max", which then starts a row like any other. */
static bool has_summary_name(const tl_loader *loader)
{
    const tl_pair *section = tl_node_find(loader->root, "prototypes");
    const tl_node *map = section != NULL ? section->value : NULL;
    for (size_t i = 0; map != NULL && map->kind == TL_NODE_MAP && i < map->count; i++) {
        if (tl_csv_is_summary_word(map->pairs[i].key->text)) {
            return true;
        }
    }
    return false;
}

/* A long file is read in parts, since a parsed row takes ten times the room of an instance. */
void tl_instance_table_read(tl_baker *baker, const tl_cursor *item, const tl_pattern *usual)
{
    const tl_cursor at = tl_cursor_key(item, "file");
    const tl_asset *asset = tl_files_asset(&at);
    if (asset == NULL) {
        return;
    }
    const char *bytes = asset->bytes;
    const size_t length = asset->length;
    reader file = {.baker = baker,
                   .loader = item->loader,
                   .path = tl_files_path(item->loader, asset->name),
                   .usual = usual,
                   .options.keep_summaries = has_summary_name(item->loader)};
    int lines = 0;
    size_t done = measure_part(bytes, length, &lines);
    const int first = read_part(&file, bytes, done);
    const char *rows = bytes;
    for (int line = 1; line < first && done < length; line++) {
        rows = tl_text_next_line(rows);
    }
    tl_buffer part = {0};
    for (bool sound = first > 0; sound && done < length;) {
        file.skipped = lines - (first - 1);
        const size_t size = measure_part(bytes + done, length - done, &lines);
        tl_buffer_truncate(&part, 0);
        tl_buffer_append(&part, bytes, (size_t)(rows - bytes));
        tl_buffer_append(&part, bytes + done, size);
        sound = read_part(&file, part.bytes, part.length) > 0;
        done += size;
    }
    tl_buffer_free(&part);
}

void tl_instance_table_header(int dimensions, bool even, tl_buffer *out)
{
    tl_buffer_print(out, "prototype,%s,%s,enabled\n", dimensions == 2 ? "x,y,rz" : "x,y,z,rx,ry,rz",
                    even              ? "scale"
                    : dimensions == 2 ? "sx,sy"
                                      : "sx,sy,sz");
}

/* Stricter than tl_text_csv, since it must also read back: what starts with no letter might be
 * taken for a formula, a comment or a number. */
static void append_name(const char *name, tl_buffer *out)
{
    const unsigned char first = (unsigned char)name[0];
    const bool guarded = first != '\0' && first < 0x80 && !isalpha(first) && first != '_';
    const bool quoted = guarded || strpbrk(name, ",;|\"# \t\n") != NULL;
    tl_buffer_append_text(out, guarded ? "\"'" : quoted ? "\"" : "");
    for (; *name != '\0'; name++) {
        tl_buffer_append(out, *name == '"' ? "\"\"" : name, *name == '"' ? 2 : 1);
    }
    tl_buffer_append_text(out, quoted ? "\"" : "");
}

static void append_numbers(tl_vec3 values, int first, int end, tl_buffer *out)
{
    for (int axis = first; axis < end; axis++) {
        tl_buffer_append(out, ",", 1);
        tl_instance_number_text(out, tl_vec3_at(values, axis));
    }
}

void tl_instance_table_row(int dimensions, bool even, const tl_instance_row *row, bool enabled,
                           tl_buffer *out)
{
    append_name(row->prototype, out);
    append_numbers(row->position, 0, dimensions, out);
    append_numbers(row->degrees, dimensions == 2 ? 2 : 0, 3, out);
    append_numbers(row->scale, 0, even ? 1 : dimensions, out);
    tl_buffer_append_text(out, enabled ? ",true\n" : ",false\n");
}
