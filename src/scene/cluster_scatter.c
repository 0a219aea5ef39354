/* The scatter generator; talus-worlds(7) has its rules. The grid starts at the world's origin, and
 * all that is drawn for an instance depends only on the seed, its cell and its number in that. So
 * the area, the mask and the ground can take instances away, but never move one in plan. */
#include "scene/clusters.h"

#include <stdlib.h>
#include <string.h>

#include "base/elementary.h"
#include "base/random.h"
#include "base/turn.h"
#include "scene/appetite.h"
#include "scene/cluster_ground.h"
#include "scene/file_kind.h"
#include "scene/files.h"
#include "scene/height_file.h"
#include "scene/tables_clusters.h"
#include "scene/values.h"

/* An instance's draws. */
enum {
    DRAW_X,
    DRAW_Y,
    DRAW_MASK,
    DRAW_PROTOTYPE,
    DRAW_SCALE,
    DRAW_OFFSET,
    DRAW_ROTATION
};

static const double most_candidates = 1e9;

/* The work stays in proportion to the instances that are asked for. */
static const double candidates_each = 100;
static const double spare_candidates = 1e7;
static const double flatness = 1e-12; /* what rounding may take from a level normal */

typedef struct choice {
    const tl_pattern *pattern;
    double until; /* the sum of the probabilities up to its own */
    tl_quat rotation;
    ptrdiff_t kind; /* -1 before its first instance */
} choice;

typedef struct scatter {
    tl_baker *baker;
    const tl_cursor *at;
    tl_scatter_entry keys;
    bool flat;
    uint64_t seed;
    double low[2], size[2]; /* m; the area */
    double share;           /* instances a cell */
    int64_t block;          /* cells along the edge of a block */
    choice *choices;
    size_t choice_count;
    tl_heights mask; /* its values may be NULL */
    tl_ground *ground;
} scatter;

static bool read_choices(scatter *job)
{
    const tl_cursor map = tl_cursor_key(job->at, "prototypes");
    if (!tl_cursor_is_map(&map)) {
        return map.node != NULL &&
               tl_cursor_fail(&map, "must map names to probabilities, as in {birch: 3, pine: 1}");
    }
    job->choices = tl_allocate(map.node->count, sizeof *job->choices);
    bool sound = true;
    double sum = 0;
    for (size_t i = 0; i < map.node->count; i++) {
        const tl_cursor entry = tl_cursor_pair(&map, &map.node->pairs[i]);
        if (entry.key == NULL || (entry.node == NULL && !entry.failed)) {
            continue;
        }
        double weight = 0;
        const tl_pattern *pattern = tl_pattern_require(&entry, entry.name);
        sound = tl_read_number(&entry, &weight) && pattern != NULL && sound;
        if (pattern != NULL && weight > 0) {
            tl_instance_row own = {0};
            tl_pattern_place(map.loader, pattern, false, true, &own);
            sum += weight;
            job->choices[job->choice_count++] =
                (choice){pattern, sum, tl_quat_from_degrees(own.degrees), -1};
        }
    }
    return sound && (sum > 0 || tl_cursor_fail(&map, "needs one with a probability above 0"));
}

static bool read_area(scatter *job)
{
    const tl_cursor at = tl_cursor_key(job->at, "size");
    const size_t count = tl_read_numbers(&at, 1, 2, job->size);
    if (count == 2 && job->flat) {
        return tl_cursor_fail(&at, "must be one number in a 2D scene: the length along x");
    }
    job->size[1] = count == 1 ? job->size[0] : job->size[1];
    for (int axis = 0; axis < (job->flat ? 1 : 2); axis++) {
        const double centre = tl_vec3_at(job->keys.position, axis);
        job->low[axis] = centre - job->size[axis] / 2;
        if (fabs(centre) + job->size[axis] / 2 > TL_FARTHEST_INSTANCE) {
            return tl_cursor_fail(&at, "reaches more than 1e8 m out, beyond a cluster's table");
        }
    }
    return count > 0;
}

static bool read_mask(scatter *job)
{
    const tl_cursor at = tl_cursor_key(job->at, "mask");
    if (at.node == NULL) {
        if (job->keys.threshold > 0 && job->keys.threshold < 1) {
            tl_cursor_warn((const tl_cursor[]){tl_cursor_key(job->at, "threshold")},
                           "does nothing without a mask");
        }
        return true;
    }
    const tl_asset *asset = tl_files_asset(&at);
    if (asset == NULL) {
        return false;
    }
    const char *path = tl_files_path(at.loader, asset->name);
    if (!tl_height_file_is_image(asset->bytes, asset->length)) {
        const char *kind = tl_file_kind(asset->bytes, asset->length);
        return tl_cursor_fail(&at, "must be a PNG image or a PGM, but \"%.500s\" is %s", path,
                              kind != NULL ? kind : "neither");
    }
    tl_height_file image;
    tl_file_fault fault = {0};
    const double most = tl_appetite_memory(at.loader) / (2 * sizeof(double));
    const bool read = tl_height_file_read_mask(asset->bytes, asset->length, most, &image, &fault);
    job->mask = image.heights;
    return read || tl_cursor_fail(&at, "cannot use \"%.500s\": %s", path, fault.message);
}

static bool read_parent(scatter *job)
{
    const tl_cursor at = tl_cursor_key(job->at, "parent");
    if (at.node != NULL) {
        job->ground = tl_ground_create(&at, job->baker->model);
        return job->ground != NULL;
    }
    if (job->keys.orient || job->keys.angle > 0) {
        tl_cursor_warn(
            (const tl_cursor[]){tl_cursor_key(job->at, job->keys.orient ? "orient" : "angle")},
            "does nothing without a parent, since the area is flat");
    }
    return true;
}

static bool check_scale(const scatter *job)
{
    const tl_spread scale = job->keys.scale;
    return (scale.spread <= scale.mean && scale.mean + scale.spread <= TL_MOST_INSTANCE_SCALE) ||
           TL_FAIL_AT_KEY(job->at, "scale", "runs from %.10g to %.10g; keep it from 0 to 1000",
                          scale.mean - scale.spread, scale.mean + scale.spread);
}

/* That of the pixel under a point; in 2D, of the middle row. */
static double mask_at(const scatter *job, tl_vec3 point)
{
    const tl_heights *mask = &job->mask;
    if (mask->values == NULL) {
        return 1;
    }
    const double across = (point.x - job->low[0]) / job->size[0];
    const double down = job->flat ? 0.5 : 1 - (point.y - job->low[1]) / job->size[1];
    const double column = tl_clamp(across * (double)mask->columns, 0, (double)mask->columns - 1);
    const double row = tl_clamp(down * (double)mask->rows, 0, (double)mask->rows - 1);
    return mask->values[(size_t)row * mask->columns + (size_t)column];
}

static double draw_within(uint64_t key, int draw, double mean, double spread)
{
    return spread > 0 ? mean + (2 * tl_random_unit(key, (uint64_t)draw) - 1) * spread : mean;
}

static choice *draw_choice(const scatter *job, uint64_t key)
{
    size_t low = 0;
    size_t high = job->choice_count - 1;
    const double drawn = tl_random_unit(key, DRAW_PROTOTYPE) * job->choices[high].until;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (drawn < job->choices[middle].until) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return &job->choices[low];
}

static tl_vec3 draw_rotation(const scatter *job, uint64_t key, const choice *chosen, tl_vec3 normal)
{
    const tl_turn_spread *range = &job->keys.rotation;
    const tl_vec3 degrees = {draw_within(key, DRAW_ROTATION, range->mean.x, range->spread.x),
                             draw_within(key, DRAW_ROTATION + 1, range->mean.y, range->spread.y),
                             draw_within(key, DRAW_ROTATION + 2, range->mean.z, range->spread.z)};
    if (!job->keys.orient && !chosen->pattern->turned) {
        return degrees;
    }
    tl_quat rotation = tl_quat_multiply(tl_quat_from_degrees(degrees), chosen->rotation);
    if (job->keys.orient) {
        /* The shortest turn from up to the normal. */
        const tl_vec3 up = tl_vec3_axis(job->flat ? 1 : 2);
        const tl_vec3 axis = tl_vec3_cross(up, normal);
        const tl_quat tilt = {axis.x, axis.y, axis.z, 1 + tl_vec3_dot(up, normal)};
        rotation = tl_quat_multiply(tl_quat_normalize(tilt), rotation);
    }
    return tl_degrees_of(rotation);
}

/* False if it falls outside the area. */
static bool draw_point(const scatter *job, uint64_t key, const int64_t cell[2], tl_vec3 *point)
{
    *point = job->keys.position;
    for (int axis = 0; axis < (job->flat ? 1 : 2); axis++) {
        const double cells = (double)cell[axis] + tl_random_unit(key, axis == 0 ? DRAW_X : DRAW_Y);
        const double value = tl_instance_round(cells * job->keys.step);
        if (value < job->low[axis] || value >= job->low[axis] + job->size[axis]) {
            return false;
        }
        tl_vec3_set(point, axis, value);
    }
    return true;
}

static void try_instance(scatter *job, uint64_t key, const int64_t cell[2])
{
    const tl_scatter_entry *keys = &job->keys;
    const int up = job->flat ? 1 : 2;
    tl_vec3 point;
    tl_vec3 normal = tl_vec3_axis(up);
    if (!draw_point(job, key, cell, &point)) {
        return;
    }
    const double mask = mask_at(job, point);
    if (mask <= keys->threshold || (mask < 1 && tl_random_unit(key, DRAW_MASK) >= mask) ||
        (job->ground != NULL && !tl_ground_drop(job->ground, &point, &normal)) ||
        tl_vec3_at(normal, up) < keys->angle - flatness) {
        return;
    }
    const double offset = draw_within(key, DRAW_OFFSET, keys->offset.mean, keys->offset.spread);
    const double scale = draw_within(key, DRAW_SCALE, keys->scale.mean, keys->scale.spread);
    tl_vec3_set(&point, up, tl_vec3_at(point, up) + offset);
    choice *chosen = draw_choice(job, key);
    if (chosen->kind < 0) {
        chosen->kind = tl_baker_kind(job->baker, chosen->pattern, (tl_vec3){1, 1, 1});
    }
    const char *fault =
        tl_baker_put(job->baker, chosen->kind, point, draw_rotation(job, key, chosen, normal),
                     tl_max(scale, TL_LEAST_INSTANCE_SCALE));
    if (fault != NULL) {
        tl_cursor_fail(job->at, "makes an instance that %s", fault);
        job->baker->stopped = true;
    }
}

static uint64_t key_of(uint64_t seed, const int64_t cell[2])
{
    return tl_mix_in(tl_mix_in(seed, (uint64_t)cell[0]), (uint64_t)cell[1]);
}

/* It gets the whole part of its share, and one more with the probability of the rest. */
static void fill_cell(scatter *job, const int64_t cell[2])
{
    const uint64_t key = key_of(job->seed, cell);
    const uint64_t count = (uint64_t)(job->share + tl_random_unit(key, 0));
    for (uint64_t i = 0; i < count && !job->baker->stopped; i++) {
        try_instance(job, tl_mix_in(key, i + 1), cell);
    }
}

/* Where few cells have an instance, it leaps from one that has to the next: the gaps between
 * successes of equal trials are geometric. So empty land costs nothing. */
static void fill_block(scatter *job, const int64_t block[2])
{
    const uint64_t key = key_of(tl_mix(job->seed), block);
    const int64_t cells = job->block * (job->flat ? 1 : job->block);
    const double decay = job->share < 1e-8 ? -job->share : tl_log(1 - job->share);
    int64_t index = -1;
    for (uint64_t leap = 0; !job->baker->stopped; leap++) {
        const double gap = floor(tl_log(1 - tl_random_unit(key, leap)) / decay);
        if (!(gap < (double)(cells - index - 1))) {
            break;
        }
        index += (int64_t)gap + 1;
        const int64_t cell[2] = {block[0] * job->block + index % job->block,
                                 block[1] * job->block + index / job->block};
        try_instance(job, tl_mix_in(key_of(job->seed, cell), 1), cell);
    }
}

static double cells_in_block(const scatter *job)
{
    return (double)job->block * (job->flat ? 1 : (double)job->block);
}

/* Finds the blocks that the area touches. False if that would be too much work. */
static bool plan(scatter *job, int64_t first[2], int64_t last[2])
{
    const double step = job->keys.step;
    job->share = job->keys.density * step * (job->flat ? 1 : step);
    job->block = 1;
    while (job->share < 0.25 && job->share * cells_in_block(job) < 4 && job->block < 1 << 24) {
        job->block *= 2;
    }
    const double edge = step * (double)job->block;
    double candidates = tl_max(job->share * cells_in_block(job), 1);
    double wanted = job->keys.density;
    for (int axis = 0; axis < (job->flat ? 1 : 2); axis++) {
        /* Rounding can bring in a point from just outside. */
        const double margin = 1.0 / TL_INSTANCE_STEPS;
        first[axis] = (int64_t)floor((job->low[axis] - margin) / edge);
        last[axis] = (int64_t)floor((job->low[axis] + job->size[axis] + margin) / edge);
        candidates *= (double)(last[axis] - first[axis] + 1);
        wanted *= job->size[axis];
    }
    const bool thinned = job->mask.values != NULL || job->ground != NULL;
    if (wanted > (thinned ? most_candidates : TL_MOST_INSTANCES)) {
        return tl_cursor_fail(job->at, "asks for %.3g instances; the most is 100 million", wanted);
    }
    if (!thinned && !tl_appetite_check(job->at, wanted, "instances", sizeof(tl_instance))) {
        return false;
    }
    return candidates <= tl_min(spare_candidates + candidates_each * wanted, 2 * most_candidates) ||
           tl_cursor_fail(job->at,
                          "would try %.3g places for its instances; bring its step nearer to the "
                          "gaps between them, and within its size",
                          candidates);
}

static void strew(scatter *job)
{
    int64_t first[2] = {0, 0};
    int64_t last[2] = {0, 0};
    const size_t before = job->baker->def.instance_count;
    const bool any = job->keys.density > 0 && job->keys.threshold < 1;
    if (any && !plan(job, first, last)) {
        return;
    }
    for (int64_t y = first[1]; any && y <= last[1] && !job->baker->stopped; y++) {
        for (int64_t x = first[0]; x <= last[0] && !job->baker->stopped; x++) {
            (job->block > 1 ? fill_block : fill_cell)(job, (const int64_t[]){x, y});
        }
    }
    if (job->baker->def.instance_count == before && !job->baker->stopped) {
        tl_cursor_warn(job->at, "makes no instances");
    }
}

void tl_baker_scatter(tl_baker *baker, const tl_cursor *at)
{
    scatter job = {.baker = baker, .at = at, .flat = baker->model->dimensions == 2};
    bool sound = tl_read_record(at, &job.keys);
    if (!tl_cursor_is_map(at)) {
        return;
    }
    const tl_cursor seed = tl_cursor_key(at, "seed");
    job.seed = tl_read_seed(&seed, &job.seed) ? tl_mix_in(0, job.seed) : tl_cursor_draw_key(at);
    sound = read_choices(&job) && sound;
    sound = read_area(&job) && sound;
    sound = read_mask(&job) && sound;
    sound = read_parent(&job) && sound;
    if (sound && check_scale(&job)) {
        strew(&job);
    }
    tl_ground_destroy(job.ground);
    free(job.mask.values);
    free(job.choices);
}
