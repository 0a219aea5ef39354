/* Each collider is in one cell of one of many grids: the finest whose cells are as wide as it is.
 * So a search is quick whatever the mix of sizes. */
#include "scene/clearance.h"

#include <stdlib.h>

#include "base/random.h"
#include "collision/overlap.h"
#include "scene/build.h"
#include "scene/prototypes.h"
#include "scene/values.h"
#include "scene/variation.h"

enum {
    MOST_ATTEMPTS = 10000,
    FINEST_EXPONENT = -24, /* the cells of level 0 are 2 to this power wide, in m */
    LEVEL_COUNT = 64,      /* the last is for what has no end */
    FIRST_BUCKETS = 1024
};

/* Links are indices plus one, and 0 at the end of a chain. */
typedef struct occupant {
    tl_bounds bounds;
    uint64_t cell; /* its hash */
    uint32_t body, collider;
    uint32_t next_in_bucket, next_in_level;
    int level;
} occupant;

struct tl_clearance {
    tl_loader *loader;
    occupant *items;
    size_t count, capacity;
    uint32_t *buckets;
    size_t bucket_count; /* a power of two */
    struct {
        uint32_t last;
        size_t count;
    } levels[LEVEL_COUNT];
    const tl_node *entry; /* of the last body placed, and how many of its copies were */
    size_t placed;
};

tl_clearance *tl_clearance_create(tl_loader *loader)
{
    tl_clearance *clearance = tl_allocate(1, sizeof *clearance);
    clearance->loader = loader;
    clearance->bucket_count = FIRST_BUCKETS;
    clearance->buckets = tl_allocate(FIRST_BUCKETS, sizeof *clearance->buckets);
    return clearance;
}

void tl_clearance_destroy(tl_clearance *clearance)
{
    if (clearance != NULL) {
        free(clearance->items);
        free(clearance->buckets);
        free(clearance);
    }
}

static double width_of(int level)
{
    return ldexp(1, level + FINEST_EXPONENT);
}

static int level_of(tl_bounds bounds)
{
    const tl_vec3 size = tl_vec3_sub(bounds.max, bounds.min);
    const double widest = tl_max(size.x, tl_max(size.y, size.z));
    int exponent = LEVEL_COUNT + FINEST_EXPONENT;
    if (isfinite(widest)) {
        frexp(widest, &exponent);
    }
    return (int)tl_clamp(exponent - FINEST_EXPONENT, 0, LEVEL_COUNT - 1);
}

static int64_t cell_along(tl_vec3 point, int axis, double width)
{
    return (int64_t)tl_clamp(floor(tl_vec3_at(point, axis) / width), -0x1p60, 0x1p60);
}

static uint64_t hash_of(int level, int64_t x, int64_t y, int64_t z)
{
    return tl_mix_in(tl_mix_in(tl_mix_in((uint64_t)level, (uint64_t)x), (uint64_t)y), (uint64_t)z);
}

static uint32_t *bucket_of(const tl_clearance *clearance, uint64_t cell)
{
    return &clearance->buckets[cell & (clearance->bucket_count - 1)];
}

static void link_in_bucket(tl_clearance *clearance, size_t index)
{
    uint32_t *bucket = bucket_of(clearance, clearance->items[index].cell);
    clearance->items[index].next_in_bucket = *bucket;
    *bucket = (uint32_t)index + 1;
}

static void add_occupant(tl_clearance *clearance, size_t body, size_t collider, tl_bounds bounds)
{
    if (2 * clearance->count == clearance->bucket_count) {
        free(clearance->buckets);
        clearance->bucket_count *= 2;
        clearance->buckets = tl_allocate(clearance->bucket_count, sizeof *clearance->buckets);
        for (size_t i = 0; i < clearance->count; i++) {
            link_in_bucket(clearance, i);
        }
    }
    const int level = level_of(bounds);
    const double width = width_of(level);
    clearance->items =
        tl_reserve(clearance->items, &clearance->capacity, clearance->count + 1, sizeof(occupant));
    clearance->items[clearance->count] = (occupant){
        .bounds = bounds,
        .cell = hash_of(level, cell_along(bounds.min, 0, width), cell_along(bounds.min, 1, width),
                        cell_along(bounds.min, 2, width)),
        .body = (uint32_t)body,
        .collider = (uint32_t)collider,
        .next_in_level = clearance->levels[level].last,
        .level = level};
    link_in_bucket(clearance, clearance->count++);
    clearance->levels[level].last = (uint32_t)clearance->count;
    clearance->levels[level].count++;
}

size_t tl_clearance_mark(const tl_clearance *clearance)
{
    return clearance->count;
}

void tl_clearance_rewind(tl_clearance *clearance, size_t mark)
{
    while (clearance->count > mark) {
        const occupant *last = &clearance->items[--clearance->count];
        *bucket_of(clearance, last->cell) = last->next_in_bucket;
        clearance->levels[last->level].last = last->next_in_level;
        clearance->levels[last->level].count--;
    }
    clearance->entry = NULL;
}

/* A collider in the world. */
typedef struct solid {
    tl_shape shape;
    tl_bounds bounds;
    bool filled; /* a closed mesh that moves is no room for others to start in */
} solid;

static solid solid_of(const tl_body_def *body, size_t collider)
{
    solid made = {.shape = body->colliders[collider].shape};
    made.shape.pose = tl_pose_compose(body->pose, made.shape.pose);
    made.filled = made.shape.mesh != NULL && body->type == TL_BODY_DYNAMIC;
    return made;
}

static bool meets(const tl_clearance *clearance, const solid *one, const occupant *item)
{
    if (!tl_bounds_overlap(one->bounds, item->bounds)) {
        return false;
    }
    const int dimensions = clearance->loader->dimensions;
    const tl_body_def body = tl_roster_body(&clearance->loader->roster, item->body);
    const solid other = solid_of(&body, item->collider);
    return tl_colliders_overlap(&one->shape, &other.shape, dimensions) ||
           (one->filled && tl_region_overlaps(&one->shape, &other.shape, dimensions)) ||
           (other.filled && tl_region_overlaps(&other.shape, &one->shape, dimensions));
}

static bool meets_in_cell(const tl_clearance *clearance, const solid *one, uint64_t cell)
{
    for (uint32_t link = *bucket_of(clearance, cell); link != 0;) {
        const occupant *item = &clearance->items[link - 1];
        if (item->cell == cell && meets(clearance, one, item)) {
            return true;
        }
        link = item->next_in_bucket;
    }
    return false;
}

static bool meets_in_level(const tl_clearance *clearance, const solid *one, int level)
{
    const double width = width_of(level);
    int64_t low[3] = {0};
    int64_t high[3] = {0};
    double cells = level == LEVEL_COUNT - 1 ? INFINITY : 1;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = cell_along(one->bounds.min, axis, width) - 1;
        high[axis] = cell_along(one->bounds.max, axis, width);
        cells *= (double)(high[axis] - low[axis] + 1);
    }
    bool met = false;
    if (cells > (double)clearance->levels[level].count) {
        for (uint32_t link = clearance->levels[level].last; link != 0 && !met;
             link = clearance->items[link - 1].next_in_level) {
            met = meets(clearance, one, &clearance->items[link - 1]);
        }
        return met;
    }
    for (int64_t z = high[2]; z >= low[2] && !met; z--) {
        for (int64_t y = high[1]; y >= low[1] && !met; y--) {
            for (int64_t x = high[0]; x >= low[0] && !met; x--) {
                met = meets_in_cell(clearance, one, hash_of(level, x, y, z));
            }
        }
    }
    return met;
}

static bool is_clear(const tl_clearance *clearance, const tl_body_def *body)
{
    for (size_t i = 0; i < body->collider_count; i++) {
        solid one = solid_of(body, i);
        one.bounds = tl_collider_bounds(&one.shape, clearance->loader->dimensions);
        for (int level = 0; level < LEVEL_COUNT; level++) {
            if (clearance->levels[level].count > 0 && meets_in_level(clearance, &one, level)) {
                return false;
            }
        }
    }
    return true;
}

void tl_clearance_add(tl_clearance *clearance, size_t id)
{
    const tl_roster *roster = &clearance->loader->roster;
    const tl_body_def body = tl_roster_body(roster, id);
    for (size_t i = 0; i < body.collider_count; i++) {
        if (body.colliders[i].finish.collide || tl_roster_note(roster, id)->avoids_overlap) {
            const solid one = solid_of(&body, i);
            add_occupant(clearance, id, i,
                         tl_collider_bounds(&one.shape, clearance->loader->dimensions));
        }
    }
}

static bool is_drawn(const tl_cursor *body)
{
    unsigned variation = 0;
    for (size_t i = 0; i < tl_placement_table.count; i++) {
        const tl_cursor key = tl_cursor_declared(body, &tl_placement_table.keys[i]);
        variation |= tl_variation_of(body->loader, key.written);
    }
    return (variation & TL_VARIES_BY_DRAW) != 0;
}

static bool draw_again(const tl_cursor *at, tl_body_def *body)
{
    tl_placement_entry entry = {.position = body->pose.position};
    for (size_t i = 0; i < tl_placement_table.count; i++) {
        const tl_cursor key = tl_cursor_declared(at, &tl_placement_table.keys[i]);
        if (!tl_read_field(&key, (char *)&entry + key.key->offset)) {
            return false;
        }
    }
    return tl_build_pose(at, &entry, &body->pose);
}

void tl_clearance_place(tl_clearance *clearance, const tl_cursor *at, size_t id)
{
    tl_roster *roster = &clearance->loader->roster;
    const char *prototype = NULL;
    tl_cursor body = tl_prototypes_apply(at, &prototype);
    if (clearance->entry != at->node) {
        clearance->entry = at->node;
        clearance->placed = 0;
        if (!is_drawn(&body)) {
            TL_FORBID(at, "unless the position or rotation is drawn at random", "avoid_overlap");
            return;
        }
    }
    tl_body_def drawn = tl_roster_body(roster, id);
    while (!is_clear(clearance, &drawn)) {
        if (++body.attempt == MOST_ATTEMPTS) {
            tl_cursor_fail(at,
                           "overlaps another body in each of %d draws, so only %zu fit%s; give "
                           "them more room, or make fewer",
                           MOST_ATTEMPTS, clearance->placed, clearance->placed == 1 ? "s" : "");
            return;
        }
        if (!draw_again(&body, &drawn)) {
            return;
        }
    }
    tl_roster_move(roster, id, drawn.pose);
    roster->marks[id].attempt = (uint16_t)body.attempt;
    clearance->placed++;
    tl_clearance_add(clearance, id);
}
