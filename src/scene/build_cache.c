/* A goal's target from a PC2 vertex cache, or from a mesh file for each frame. */
#include "scene/build_deformable.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "scene/files.h"
#include "scene/mesh_reader.h"
#include "scene/values.h"

enum {
    PC2_HEADER = 32,         /* bytes */
    MOST_POINTS = 100000000, /* in the caches of a scene */
    WIDEST_GAP = 10          /* of missing numbers, that is told from the end of a sequence */
};

typedef struct reel {
    const tl_deformable_def *def;
    bool weld;
    tl_vec3 *points; /* [count, vertex], as the files give them */
    size_t count, capacity;
    double stride; /* frames from one to the next */
} reel;

/* Room for more frames, or NULL after an error. */
static tl_vec3 *add_frames(const tl_cursor *at, reel *frames, size_t count)
{
    const size_t width = frames->def->vertex_count;
    const double total = (double)at->loader->cached_points + (double)count * (double)width;
    if (total > MOST_POINTS) {
        tl_cursor_fail(at, "brings the caches to %.0f positions; the most is %d", total,
                       MOST_POINTS);
        return NULL;
    }
    at->loader->cached_points += count * width;
    frames->count += count;
    frames->points =
        tl_reserve(frames->points, &frames->capacity, frames->count, width * sizeof(tl_vec3));
    return frames->points + (frames->count - count) * width;
}

static bool fits_mesh(const tl_cursor *at, const tl_asset *asset, const reel *frames, size_t count)
{
    return count == frames->def->vertex_count ||
           tl_cursor_fail(at, "has %zu vertices in \"%.500s\", but the mesh has %zu", count,
                          tl_files_path(at->loader, asset->name), frames->def->vertex_count);
}

static bool is_pc2(const tl_asset *asset)
{
    const char *ending = strrchr(asset->name, '.');
    return (asset->length >= 11 && memcmp(asset->bytes, "POINTCACHE2", 11) == 0) ||
           (ending != NULL && strcasecmp(ending, ".pc2") == 0);
}

/* A signature of 12 bytes; the version, the vertices, the first frame, the frames a sample and the
 * samples; and then x, y and z of each vertex in each sample. All are of 4 bytes, low one first. */
static bool read_pc2(const tl_cursor *at, const tl_asset *asset, reel *frames)
{
    const char *bytes = asset->bytes;
    const char *path = tl_files_path(at->loader, asset->name);
    if (asset->length < PC2_HEADER || memcmp(bytes, "POINTCACHE2", 11) != 0 ||
        tl_mesh_bits(bytes + 12, 4, false) != 1) {
        return tl_cursor_fail(at, "cannot use \"%.500s\": it has no header of a PC2 file", path);
    }
    const size_t width = (size_t)tl_mesh_bits(bytes + 16, 4, false);
    const size_t count = (size_t)tl_mesh_bits(bytes + 28, 4, false);
    frames->stride = count > 1 ? tl_mesh_float(bytes + 24, 4, false) : 1;
    if (!fits_mesh(at, asset, frames, width)) {
        return false;
    }
    if (count == 0 || asset->length - PC2_HEADER != 12 * width * count) {
        return tl_cursor_fail(at,
                              "cannot use \"%.500s\": its header gives %zu samples, and its %zu "
                              "bytes hold %.6g",
                              path, count, asset->length,
                              (double)(asset->length - PC2_HEADER) / (double)(12 * width));
    }
    if (!(frames->stride >= 1e-6 && frames->stride <= 1e6)) {
        return tl_cursor_fail(at, "cannot use \"%.500s\": its samples are %g frames apart", path,
                              frames->stride);
    }
    tl_vec3 *points = add_frames(at, frames, count);
    for (size_t i = 0; points != NULL && i < width * count; i++) {
        const char *own = bytes + PC2_HEADER + 12 * i;
        points[i] = (tl_vec3){tl_mesh_float(own, 4, false), tl_mesh_float(own + 4, 4, false),
                              tl_mesh_float(own + 8, 4, false)};
        if (!(tl_vec3_length(points[i]) < HUGE_VAL)) {
            return tl_cursor_fail(at,
                                  "cannot use \"%.500s\": vertex %zu of sample %zu is not finite",
                                  path, i % width, i / width);
        }
    }
    return points != NULL;
}

static bool read_mesh(const tl_cursor *at, const tl_asset *asset, reel *frames)
{
    tl_polygons polygons = {0};
    tl_vec3 *points = asset != NULL && tl_build_polygons_of(at, asset, frames->weld, &polygons) &&
                              fits_mesh(at, asset, frames, polygons.vertex_count)
                          ? add_frames(at, frames, 1)
                          : NULL;
    if (points != NULL) {
        memcpy(points, polygons.vertices, polygons.vertex_count * sizeof *points);
    }
    tl_polygons_free(&polygons);
    return points != NULL;
}

/* A name in which "####" or "%04d" stands for a number. */
typedef struct pattern {
    const char *name, *rest;
    int length; /* of what comes before the number */
    int digits;
} pattern;

static bool find_pattern(const char *name, pattern *found)
{
    const char *base = strrchr(name, '/') != NULL ? strrchr(name, '/') : name;
    const char *mark = strpbrk(base, "#%");
    if (mark == NULL) {
        return false;
    }
    const size_t run = *mark == '#' ? strspn(mark, "#") : 1 + strspn(mark + 1, "0123456789");
    const long digits = *mark == '#' ? (long)run : strtol(mark + 1, NULL, 10);
    *found = (pattern){name, mark + run + (*mark == '%'), (int)(mark - name), (int)digits};
    return (*mark == '#' || mark[run] == 'd') && digits >= 0 && digits <= 20;
}

static const char *numbered(const tl_cursor *at, const pattern *names, int number)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, "%.*s%0*d%s", names->length, names->name, names->digits, number,
                    names->rest);
    const char *name = tl_arena_copy(&at->loader->arena, text.bytes, text.length);
    tl_buffer_free(&text);
    return name;
}

/* It ends before the first number that has no file, unless one soon after has. */
static bool read_sequence(const tl_cursor *at, const pattern *names, int first, reel *frames)
{
    first = first >= 0 ? first : !tl_files_exist(at, numbered(at, names, 0));
    int number = first;
    for (; number == first || tl_files_exist(at, numbered(at, names, number)); number++) {
        if (!read_mesh(at, tl_files_named_asset(at, numbered(at, names, number)), frames)) {
            return false;
        }
    }
    for (int later = number + 1; later <= number + WIDEST_GAP; later++) {
        if (tl_files_exist(at, numbered(at, names, later))) {
            return tl_cursor_fail(at, "cannot read \"%.500s\", though the sequence goes on",
                                  tl_files_path(at->loader, numbered(at, names, number)));
        }
    }
    return true;
}

static bool read_frames(const tl_cursor *target, const tl_target_entry *entry, reel *frames)
{
    const tl_cursor list = tl_cursor_key(target, "file");
    const size_t count = tl_cursor_count(&list);
    bool read = count > 0 || tl_cursor_fail(&list, "needs at least one file");
    for (size_t i = 0; read && i < count; i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        const char *name = tl_files_name_at(&item);
        pattern names;
        if (name != NULL && count == 1 && find_pattern(name, &names)) {
            return read_sequence(&item, &names, tl_cursor_has(target, "first") ? entry->first : -1,
                                 frames);
        }
        const tl_asset *asset = name != NULL ? tl_files_named_asset(&item, name) : NULL;
        read = asset != NULL && count == 1 && is_pc2(asset) ? read_pc2(&item, asset, frames)
                                                            : read_mesh(&item, asset, frames);
    }
    return read && TL_FORBID(target, "without a # in the file's name", "first");
}

/* Its own `scale` and `up`, or else the deformable's. */
static bool build_map(const tl_cursor *target, const tl_target_entry *entry, tl_basis *map)
{
    const tl_cursor *deformable = target->parent->parent;
    const tl_cursor usual_up = tl_cursor_key(deformable, "up");
    int up = entry->up;
    if (!tl_cursor_has(target, "up")) {
        tl_read_field(&usual_up, &up);
    }
    return tl_build_file_map(tl_cursor_has(target, "scale") ? target : deformable, up, map);
}

static bool lay_tracks(const tl_cursor *at, const tl_target_entry *entry, const reel *frames,
                       const tl_basis *map, tl_track *cache)
{
    const size_t width = frames->def->vertex_count;
    const size_t count = frames->count;
    double *times = tl_arena_allocate(&at->loader->arena, count, sizeof *times);
    tl_vec3 *values = tl_arena_allocate(&at->loader->arena, count * width, sizeof *values);
    for (size_t frame = 0; frame < count; frame++) {
        times[frame] = entry->start + (double)frame * frames->stride / entry->frame_rate;
        if (frame > 0 && !(times[frame] > times[frame - 1])) {
            return tl_cursor_fail(at, "has frames too close in time to be told apart");
        }
    }
    for (size_t i = 0; i < count * width; i++) {
        tl_vec3 point = tl_pose_apply(frames->def->pose, tl_basis_apply(map, frames->points[i]));
        point.z = at->loader->dimensions == 2 ? 0 : point.z;
        if (!(tl_vec3_length(point) <= 4 * TL_LONGEST)) {
            return tl_cursor_fail(at, "puts vertex %zu %.3g m away in its frame %zu", i % width,
                                  tl_vec3_length(point), i / width);
        }
        values[i % width * count + i / width] = point;
    }
    *cache = (tl_track){.key_count = count,
                        .times = times,
                        .values = values,
                        .interpolation = entry->interpolation,
                        .loop = entry->loop};
    return true;
}

bool tl_build_cache(const tl_cursor *target, const tl_target_entry *entry,
                    const tl_deformable_def *def, tl_track *cache)
{
    const tl_cursor weld = tl_cursor_key(target->parent->parent, "weld");
    reel frames = {def, .stride = 1};
    tl_basis map;
    tl_read_field(&weld, &frames.weld);
    const bool built = build_map(target, entry, &map) && read_frames(target, entry, &frames) &&
                       lay_tracks(target, entry, &frames, &map, cache);
    free(frames.points);
    return built;
}
