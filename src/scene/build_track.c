/* A track, from expressions, from `keys` or from a file. */
#include "scene/build.h"

#include "scene/files.h"
#include "scene/values.h"

/* A track's rows as they come, checked against the range of its own key. */
typedef struct rows {
    const tl_cursor *track;
    double *times;
    tl_vec3 *values;
    size_t count;
} rows;

/* Which components of its value a track gives, as its key's type says. */
typedef struct span {
    size_t first, count;
    const char *const *headers; /* those of a file that names no columns */
} span;

static span span_of(const tl_cursor *track)
{
    static const char *const vector[] = {"time", "x", "y", "z"};
    static const char *const angles[] = {"time", "rx", "ry", "rz"};
    static const char *const angle[] = {"time", "angle"};
    static const char *const number[] = {"time", "value"};
    const int dimensions = track->loader->dimensions;
    if (track->key->type == TL_KEY_ROTATION) {
        return dimensions == 2 ? (span){2, 1, angle} : (span){0, 3, angles};
    }
    return track->key->type == TL_KEY_NUMBER ? (span){0, 1, number}
                                             : (span){0, (size_t)dimensions, vector};
}

static rows make_rows(const tl_cursor *track, size_t count)
{
    tl_arena *arena = &track->loader->arena;
    return (rows){track, tl_arena_allocate(arena, count, sizeof(double)),
                  tl_arena_allocate(arena, count, sizeof(tl_vec3)), 0};
}

static bool add_row(rows *list, const double numbers[4], tl_place place)
{
    tl_cursor at = *list->track;
    at.place = place;
    if (fabs(numbers[0]) > 1e12) {
        return tl_cursor_fail(&at, "has a time of %.10g s, which is beyond 1e12", numbers[0]);
    }
    /* Times closer than this would give slopes that overflow. */
    if (list->count > 0 && !(numbers[0] - list->times[list->count - 1] > 1e-100)) {
        return tl_cursor_fail(&at, "needs rising times, but %.10g comes after %.10g", numbers[0],
                              list->times[list->count - 1]);
    }
    list->times[list->count] = numbers[0];
    list->values[list->count++] = span_of(&at).first == 2
                                      ? (tl_vec3){0, 0, numbers[1]}
                                      : (tl_vec3){numbers[1], numbers[2], numbers[3]};
    bool in_range = true;
    for (size_t i = 1; in_range && i <= span_of(&at).count; i++) {
        in_range = tl_read_in_range(&at, numbers[i]);
    }
    return in_range;
}

static bool read_keys(const tl_cursor *at, size_t width, rows *list)
{
    const tl_cursor keys = tl_cursor_key(at, "keys");
    const size_t count = tl_cursor_count(&keys);
    *list = make_rows(at, count);
    bool read = count > 0 || tl_cursor_fail(&keys, "needs at least one row");
    for (size_t i = 0; i < count; i++) {
        const tl_cursor row = tl_cursor_item(&keys, i);
        double numbers[4] = {0};
        read = tl_read_numbers(&row, width, width, numbers) > 0 &&
               add_row(list, numbers, row.place) && read;
    }
    return read;
}

static bool read_file(const tl_cursor *at, size_t width, rows *list)
{
    tl_columns columns;
    if (!tl_files_columns(at, span_of(at).headers, width, false, &columns)) {
        return false;
    }
    if (columns.radians) {
        return TL_FAIL_AT_KEY(at, "file", "has a column in radians, but angles are degrees");
    }
    *list = make_rows(at, columns.rows);
    for (size_t i = 0; i < columns.rows; i++) {
        double numbers[4] = {0};
        for (size_t column = 0; column < width; column++) {
            numbers[column] = columns.values[column][i] + 0.0;
        }
        if (!add_row(list, numbers, (tl_place){columns.path, columns.lines[i], 0})) {
            return false;
        }
    }
    return true;
}

static bool build_from_rows(const tl_cursor *at, tl_track *track)
{
    if (!tl_read_record(at, track)) {
        return false;
    }
    const bool keyed = tl_cursor_has(at, "keys");
    if (!keyed && !tl_cursor_has(at, "file")) {
        return tl_cursor_lacks(at, "\"keys\" or \"file\"");
    }
    if (keyed && (tl_cursor_has(at, "file") || tl_cursor_has(at, "columns"))) {
        return TL_FAIL_AT_KEY(at, tl_cursor_has(at, "file") ? "file" : "columns",
                              "does nothing beside keys");
    }
    const size_t width = 1 + span_of(at).count;
    rows list = {0};
    if (!(keyed ? read_keys(at, width, &list) : read_file(at, width, &list))) {
        return false;
    }
    track->key_count = list.count;
    track->times = list.times;
    track->values = list.values;
    return true;
}

bool tl_build_track(const tl_cursor *at, tl_track *track)
{
    if (tl_cursor_is_map(at)) {
        return build_from_rows(at, track);
    }
    const span given = span_of(at);
    tl_formula *formulas = track->formulas + given.first;
    if (at->key->type == TL_KEY_NUMBER ? !tl_read_formula(at, formulas)
                                       : !tl_read_components(at, given.count, formulas)) {
        return false;
    }
    const tl_vec3 start = tl_track_value(track, 0);
    return (tl_vec3_length(start) <= 2 * at->key->high) ||
           tl_cursor_fail(at, "is not finite, or far too large, at t = 0");
}
