#include "view/render/raster.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "view/mesh/polygon.h"

enum {
    DEPTH_SLICES = 256,
    NARROW = 4 /* pixels: a row of no more is quicker to try than to narrow */
};

/* Pixels by which triangles overlap, so that rounding leaves no crack between neighbours. */
static const double OVERLAP = 0.002;

/* A particle is never smaller than this many pixels in radius, so that spray still shows. */
static const double LEAST_RADIUS = 0.45;

const tl_pattern TL_ROTATED_GRID = {{0.375F, 0.875F, 0.125F, 0.625F},
                                    {0.125F, 0.375F, 0.625F, 0.875F}};

/* x X + y Y + constant, at pixel coordinates from a triangle's top left. */
typedef struct ramp {
    float x, y, constant;
} ramp;

typedef struct tl_screen_triangle {
    ramp edges[3]; /* pixels inside each edge */
    ramp nearness;
    int left, top, right, bottom;
    int32_t face;
} screen_triangle;

typedef struct span {
    int begin, end;
} span;

/* The whole pixels from `low` to `high`, within `begin` and `end`. */
static span span_of(double low, double high, int begin, int end)
{
    return (span){(int)tl_clamp(low, begin, end), (int)tl_clamp(high + 1, begin, end)};
}

/* Whether a line of samples passes between two pixel coordinates, which are -1 or more. */
static bool has_samples(const tl_raster *raster, double low, double high)
{
    return (int)((low + 2 - OVERLAP) * raster->lines + 0.5) !=
           (int)((high + 2 + OVERLAP) * raster->lines + 0.5);
}

/* `corners` hold pixel coordinates and nearness. */
static void add_triangle(tl_raster *raster, const tl_vec3 corners[3], int32_t face)
{
    const tl_vec3 normal =
        tl_vec3_cross(tl_vec3_sub(corners[1], corners[0]), tl_vec3_sub(corners[2], corners[0]));
    if (!(normal.z < -1e-9)) {
        return;
    }
    const tl_vec3 low = tl_vec3_min(corners[0], tl_vec3_min(corners[1], corners[2]));
    const tl_vec3 high = tl_vec3_max(corners[0], tl_vec3_max(corners[1], corners[2]));
    if (!has_samples(raster, low.x, high.x) || !has_samples(raster, low.y, high.y)) {
        return;
    }
    const span columns = span_of(low.x, high.x, 0, raster->width);
    const span rows = span_of(low.y, high.y, 0, raster->height);
    const tl_vec3 start = {columns.begin, rows.begin, 0};
    const double height = tl_vec3_dot(normal, tl_vec3_sub(corners[0], start));
    screen_triangle triangle = {.nearness = {(float)(-normal.x / normal.z),
                                             (float)(-normal.y / normal.z),
                                             (float)(height / normal.z)},
                                .left = columns.begin,
                                .top = rows.begin,
                                .right = columns.end,
                                .bottom = rows.end,
                                .face = face};
    for (int i = 0; i < 3; i++) {
        const tl_vec3 edge = tl_vec3_sub(corners[(i + 1) % 3], corners[i]);
        const float length = sqrtf((float)(edge.x * edge.x + edge.y * edge.y));
        const tl_vec3 inward = tl_vec3_scale((tl_vec3){edge.y, -edge.x, 0}, 1 / length);
        const double constant = tl_vec3_dot(inward, tl_vec3_sub(start, corners[i])) + OVERLAP;
        triangle.edges[i] = (ramp){(float)inward.x, (float)inward.y, (float)constant};
    }
    raster->triangles = tl_reserve(raster->triangles, &raster->triangle_capacity,
                                   raster->triangle_count + 1, sizeof triangle);
    raster->triangles[raster->triangle_count++] = triangle;
}

static tl_vec3 on_screen(const tl_camera *camera, tl_vec3 view)
{
    const tl_point pixel = tl_camera_project(camera, view);
    return (tl_vec3){pixel.x, pixel.y, tl_camera_nearness(camera, view.z)};
}

/* Takes a triangle in the world, and cuts it to the view. */
static void add_face(tl_raster *raster, const tl_camera *camera, const tl_vec3 face[3],
                     int32_t index)
{
    tl_polygon polygon = {.count = 3};
    for (int i = 0; i < 3; i++) {
        polygon.corners[i] = tl_camera_view(camera, face[i]);
    }
    tl_polygon_cut(&polygon, tl_vec3_axis(2), -tl_camera_near(camera));
    for (int i = 0; i < polygon.count; i++) {
        polygon.corners[i] = on_screen(camera, polygon.corners[i]);
    }
    tl_polygon_cut(&polygon, (tl_vec3){1, 0, 0}, 1);
    tl_polygon_cut(&polygon, (tl_vec3){0, 1, 0}, 1);
    tl_polygon_cut(&polygon, (tl_vec3){-1, 0, 0}, camera->width + 1);
    tl_polygon_cut(&polygon, (tl_vec3){0, -1, 0}, camera->height + 1);
    for (int i = 2; i < polygon.count; i++) {
        const tl_vec3 corners[] = {polygon.corners[0], polygon.corners[i - 1], polygon.corners[i]};
        add_triangle(raster, corners, index);
    }
}

/* A bit for each side of the view that a vertex is beyond. */
static unsigned sides_beyond(const tl_camera *camera, tl_vec3 view, tl_vec3 seen)
{
    if (!(view.z > tl_camera_near(camera))) {
        return 16;
    }
    return (seen.x < 0 ? 1U : 0) | (seen.x > camera->width ? 2U : 0) | (seen.y < 0 ? 4U : 0) |
           (seen.y > camera->height ? 8U : 0);
}

static void add_cut_triangle(tl_raster *raster, const tl_camera *camera, const tl_prop *prop,
                             size_t triangle)
{
    const uint32_t *c = prop->mould->mesh.corners + 3 * triangle;
    const int32_t item = (int32_t)(prop->first + triangle);
    const tl_vec3 world[] = {tl_prop_vertex(prop, c[0]), tl_prop_vertex(prop, c[1]),
                             tl_prop_vertex(prop, c[2])};
    add_face(raster, camera, world, item);
    if (prop->mould->two_sided) {
        add_face(raster, camera, (tl_vec3[]){world[0], world[2], world[1]}, item);
    }
}

/* Nearly all its triangles are wholly in view or out of it, and need no cutting. */
static void add_prop(tl_raster *raster, const tl_camera *camera, const tl_prop *prop)
{
    const tl_triangles *mesh = &prop->mould->mesh;
    tl_vec3 *seen = tl_resize(NULL, mesh->vertex_count + 1, sizeof *seen);
    uint8_t *beyond = tl_resize(NULL, mesh->vertex_count + 1, sizeof *beyond);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const tl_vec3 view = tl_camera_view(camera, tl_prop_vertex(prop, i));
        seen[i] = on_screen(camera, view);
        beyond[i] = (uint8_t)sides_beyond(camera, view, seen[i]);
    }
    for (size_t i = 0; i < mesh->count; i++) {
        const uint32_t *c = mesh->corners + 3 * i;
        if ((beyond[c[0]] | beyond[c[1]] | beyond[c[2]]) == 0) {
            const tl_vec3 a = seen[c[0]];
            const tl_vec3 turn =
                tl_vec3_cross(tl_vec3_sub(seen[c[1]], a), tl_vec3_sub(seen[c[2]], a));
            const bool behind = turn.z > 0;
            if (!behind || prop->mould->two_sided) {
                add_triangle(raster, (tl_vec3[]){a, seen[c[1 + behind]], seen[c[2 - behind]]},
                             (int32_t)(prop->first + i));
            }
        } else if ((beyond[c[0]] & beyond[c[1]] & beyond[c[2]]) == 0) {
            add_cut_triangle(raster, camera, prop, i);
        }
    }
    free(beyond);
    free(seen);
}

static void add_sprites(tl_raster *raster, const tl_camera *camera, const tl_shot *shot)
{
    const double radius = TL_PARTICLE_RADIUS * shot->spacing;
    const double near = tl_camera_near(camera) + 2 * radius;
    raster->sprites = tl_reserve(raster->sprites, &raster->sprite_capacity,
                                 shot->particle_count + 1, sizeof *raster->sprites);
    for (size_t i = 0; i < shot->particle_count; i++) {
        const tl_vec3 view = tl_camera_view(camera, tl_shot_position(shot, i));
        const tl_point pixel = tl_camera_project(camera, view);
        const double size = tl_max(radius * tl_camera_scale_at(camera, view.z), LEAST_RADIUS);
        if (view.z > near && pixel.x + size > 0 && pixel.x - size < camera->width &&
            pixel.y + size > 0 && pixel.y - size < camera->height) {
            const double nearness = tl_camera_nearness(camera, view.z);
            const double bulge = tl_camera_nearness(camera, view.z - radius) - nearness;
            raster->sprites[raster->sprite_count++] =
                (tl_sprite){(float)pixel.x,  (float)pixel.y, (float)size,
                            (float)nearness, (float)bulge,   (uint32_t)i};
        }
    }
}

/* A counting sort into slices of depth, nearest first, so that most sprites are found hidden. */
static void sort_sprites(tl_raster *raster)
{
    const size_t count = raster->sprite_count;
    float nearest = -FLT_MAX;
    float farthest = FLT_MAX;
    for (size_t i = 0; i < count; i++) {
        const float nearness = raster->sprites[i].nearness;
        nearest = nearness > nearest ? nearness : nearest;
        farthest = nearness < farthest ? nearness : farthest;
    }
    const double scale = (DEPTH_SLICES - 1) / tl_max((double)nearest - farthest, FLT_MIN);
    uint8_t *slices = tl_resize(NULL, count + 1, sizeof *slices);
    size_t starts[DEPTH_SLICES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const double behind = (double)nearest - raster->sprites[i].nearness;
        slices[i] = (uint8_t)tl_clamp(behind * scale, 0, DEPTH_SLICES - 1);
        starts[slices[i] + 1]++;
    }
    for (int slice = 0; slice < DEPTH_SLICES; slice++) {
        starts[slice + 1] += starts[slice];
    }
    tl_sprite *sorted = tl_resize(NULL, raster->sprite_capacity, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        sorted[starts[slices[i]]++] = raster->sprites[i];
    }
    free(slices);
    free(raster->sprites);
    raster->sprites = sorted;
}

static span bands_of(const tl_raster *raster, size_t entry)
{
    span rows;
    if (entry < raster->triangle_count) {
        rows = (span){raster->triangles[entry].top, raster->triangles[entry].bottom};
    } else {
        const tl_sprite *sprite = &raster->sprites[entry - raster->triangle_count];
        rows = span_of(sprite->y - sprite->radius, sprite->y + sprite->radius, 0, raster->height);
    }
    return (span){rows.begin / TL_BAND_ROWS, (rows.end + TL_BAND_ROWS - 1) / TL_BAND_ROWS};
}

/* A counting sort, which keeps the order of the entries within each band. */
static void sort_into_bands(tl_raster *raster)
{
    const size_t count = raster->triangle_count + raster->sprite_count;
    size_t *starts = tl_resize(raster->band_starts, raster->band_count + 2, sizeof *starts);
    raster->band_starts = memset(starts, 0, (raster->band_count + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        const span bands = bands_of(raster, i);
        for (int band = bands.begin; band < bands.end; band++) {
            starts[band + 2]++;
        }
    }
    for (size_t band = 0; band < raster->band_count; band++) {
        starts[band + 2] += starts[band + 1];
    }
    raster->entries = tl_reserve(raster->entries, &raster->entry_capacity,
                                 starts[raster->band_count + 1] + 1, sizeof *raster->entries);
    for (size_t i = 0; i < count; i++) {
        const span bands = bands_of(raster, i);
        for (int band = bands.begin; band < bands.end; band++) {
            raster->entries[starts[band + 1]++] = (uint32_t)i;
        }
    }
}

void tl_raster_prepare(tl_raster *raster, const tl_camera *camera, tl_subjects subjects,
                       const tl_pattern *pattern, bool for_shadows)
{
    const tl_scenery *scenery = subjects.scenery;
    raster->width = camera->width;
    raster->height = camera->height;
    raster->lines =
        0.5 / tl_min(tl_min(pattern->x[0], pattern->x[1]), tl_min(pattern->x[2], pattern->x[3]));
    raster->band_count = (size_t)(camera->height + TL_BAND_ROWS - 1) / TL_BAND_ROWS;
    raster->face_count = (int32_t)scenery->item_count;
    raster->triangle_count = 0;
    raster->sprite_count = 0;
    for (int32_t i = 0; i < (int32_t)scenery->face_count; i++) {
        if (!for_shadows || scenery->faces[i].finish != TL_FINISH_GROUND) {
            add_face(raster, camera, scenery->faces[i].corners, i);
        }
    }
    for (size_t i = 0; i < scenery->prop_count; i++) {
        add_prop(raster, camera, &scenery->props[i]);
    }
    if (subjects.smooth != NULL) {
        const tl_mould liquid = {.mesh = subjects.smooth->mesh};
        add_prop(raster, camera,
                 &(tl_prop){.mould = &liquid,
                            .pose.rotation = TL_QUAT_IDENTITY,
                            .scale = 1,
                            .first = scenery->item_count});
    } else {
        add_sprites(raster, camera, subjects.shot);
        sort_sprites(raster);
    }
    sort_into_bands(raster);
}

void tl_raster_free(tl_raster *raster)
{
    free(raster->sprites);
    free(raster->triangles);
    free(raster->band_starts);
    free(raster->entries);
    *raster = (tl_raster){0};
}

static void keep_nearer(tl_samples *pixel, tl_quad_int inside, tl_quad nearness, tl_quad_int item)
{
    const tl_quad_int wins = inside & (nearness > pixel->nearness);
    pixel->nearness = tl_quad_select(wins, nearness, pixel->nearness);
    pixel->item = tl_quad_int_select(wins, item, pixel->item);
}

/* The columns of a row in which the triangle may cover a sample, counted from its left. */
static span columns_in_row(const screen_triangle *triangle, float row)
{
    if (triangle->right - triangle->left <= NARROW) {
        return (span){0, triangle->right - triangle->left};
    }
    double low = 0;
    double high = INFINITY;
    for (int i = 0; i < 3; i++) {
        const ramp edge = triangle->edges[i];
        const double most = edge.constant + edge.y * (edge.y > 0 ? row + 1 : row);
        if (edge.x > 1e-6F) {
            low = tl_max(low, -most / edge.x);
        } else if (edge.x < -1e-6F) {
            high = tl_min(high, -most / edge.x);
        }
    }
    return span_of(low, high, 0, triangle->right - triangle->left);
}

static tl_quad ramp_at(ramp slope, tl_quad x, tl_quad y)
{
    return slope.x * x + (slope.y * y + slope.constant);
}

static void fill_triangle(const screen_triangle *source, span rows, const tl_pattern *pattern,
                          tl_samples *pixels, int width)
{
    const screen_triangle triangle = *source;
    const tl_quad_int item = (tl_quad_int){0} + triangle.face;
    const span covered = span_of(triangle.top, triangle.bottom - 1, rows.begin, rows.end);
    for (int row = covered.begin; row < covered.end; row++) {
        const span columns = columns_in_row(&triangle, (float)(row - triangle.top));
        const tl_quad y = pattern->y + (float)(row - triangle.top);
        tl_quad x = pattern->x + (float)columns.begin;
        tl_samples *line = pixels + (ptrdiff_t)(row - rows.begin) * width + triangle.left;
        for (int column = columns.begin; column < columns.end; column++, x += 1) {
            const tl_quad_int inside = (ramp_at(triangle.edges[0], x, y) >= 0) &
                                       (ramp_at(triangle.edges[1], x, y) >= 0) &
                                       (ramp_at(triangle.edges[2], x, y) >= 0);
            keep_nearer(&line[column], inside, ramp_at(triangle.nearness, x, y), item);
        }
    }
}

/* The depth is a paraboloid's, which meets its neighbours nearly where a sphere would and needs no
 * square root. */
static void fill_sprite(tl_sprite sprite, int32_t index, span rows, span columns,
                        const tl_pattern *pattern, tl_samples *pixels, int width)
{
    const tl_quad_int item = (tl_quad_int){0} + index;
    const float inverse = 1 / sprite.radius;
    const span covered =
        span_of(sprite.y - sprite.radius, sprite.y + sprite.radius, rows.begin, rows.end);
    const tl_quad first = (pattern->x + ((float)columns.begin - sprite.x)) * inverse;
    for (int row = covered.begin; row < covered.end; row++) {
        const tl_quad y = (pattern->y + ((float)row - sprite.y)) * inverse;
        const tl_quad room = 1 - y * y;
        tl_quad x = first;
        tl_samples *line = pixels + (ptrdiff_t)(row - rows.begin) * width;
        for (int column = columns.begin; column < columns.end; column++, x += inverse) {
            const tl_quad height = room - x * x;
            keep_nearer(&line[column], height > 0, sprite.nearness + sprite.bulge * height, item);
        }
    }
}

/* Finds the nearness of the farthest sample in each column of a band. */
static void find_backdrop(const tl_samples *pixels, int width, int rows, float *backdrop)
{
    for (int x = 0; x < width; x++) {
        tl_quad farthest = pixels[x].nearness;
        for (int row = 1; row < rows; row++) {
            const tl_quad nearness = pixels[row * width + x].nearness;
            farthest = tl_quad_select(nearness < farthest, nearness, farthest);
        }
        backdrop[x] =
            (float)tl_min(tl_min(farthest[0], farthest[1]), tl_min(farthest[2], farthest[3]));
    }
}

/* Leaves out the columns at both ends in which all that is drawn already is nearer. */
static span open_columns(tl_sprite sprite, const float *backdrop, int width)
{
    const float peak = sprite.nearness + sprite.bulge;
    span columns = span_of(sprite.x - sprite.radius, sprite.x + sprite.radius, 0, width);
    while (columns.begin < columns.end && backdrop[columns.begin] >= peak) {
        columns.begin++;
    }
    while (columns.begin < columns.end && backdrop[columns.end - 1] >= peak) {
        columns.end--;
    }
    return columns;
}

/* Draws the band's entries from `first` on, which are all sprites. */
static void fill_sprites(const tl_raster *raster, size_t band, size_t first, span rows,
                         const tl_pattern *pattern, tl_samples *pixels)
{
    const int width = raster->width;
    float *backdrop = tl_resize(NULL, (size_t)width, sizeof *backdrop);
    int due = 0; /* columns to draw before finding the backdrop again is worth its cost */
    for (size_t i = first; i < raster->band_starts[band + 1]; i++) {
        if (due <= 0) {
            find_backdrop(pixels, width, rows.end - rows.begin, backdrop);
            due = 2 * width;
        }
        const size_t index = raster->entries[i] - raster->triangle_count;
        const span columns = open_columns(raster->sprites[index], backdrop, width);
        if (columns.begin < columns.end) {
            fill_sprite(raster->sprites[index], raster->face_count + (int32_t)index, rows, columns,
                        pattern, pixels, width);
            due -= columns.end - columns.begin;
        }
    }
    free(backdrop);
}

int tl_raster_band(const tl_raster *raster, size_t band, const tl_pattern *pattern,
                   tl_samples *pixels)
{
    const int top = (int)band * TL_BAND_ROWS;
    const span rows = span_of(top, top + TL_BAND_ROWS - 1, 0, raster->height);
    const tl_samples empty = {tl_quad_of(-FLT_MAX), (tl_quad_int){0} + TL_NOTHING};
    for (int i = 0; i < TL_BAND_ROWS * raster->width; i++) {
        pixels[i] = empty;
    }
    size_t i = raster->band_starts[band];
    for (; i < raster->band_starts[band + 1] && raster->entries[i] < raster->triangle_count; i++) {
        fill_triangle(&raster->triangles[raster->entries[i]], rows, pattern, pixels, raster->width);
    }
    fill_sprites(raster, band, i, rows, pattern, pixels);
    return rows.end - rows.begin;
}
