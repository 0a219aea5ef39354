#include "particles/regions.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sets.h"
#include "base/sort.h"
#include "coupling/sounding.h"
#include "particles/regions_parts.h"

typedef struct cell {
    uint64_t key;
    size_t first, end; /* its rows */
    tl_bounds bounds;
    bool walled; /* whether it is joined by pairs, since a thin wall may part them */
} cell;

typedef struct finding {
    const tl_particles *particles;
    const tl_surfaces *surfaces;
    double link;
    tl_cubes layout;
    tl_fringe fringe;
    size_t count;      /* of its own rows and the fringe's */
    uint32_t *rows;    /* by cell */
    uint32_t *parents; /* as those: the place of one of its region that comes no later */
    cell *cells;
    size_t cell_count;
} finding;

static tl_cubes lattice_of(const tl_particles *particles, const tl_wrap *wrap, double edge)
{
    tl_cubes made;
    for (int axis = 0; axis < 3; axis++) {
        const int64_t width = tl_particles_ticks(particles, edge);
        const int64_t period = wrap->period[axis];
        made.cycle[axis] = INT64_C(1) << TL_INDEX_BITS;
        made.low[axis] = period > 0 ? wrap->low[axis] : -(INT64_C(1) << 58);
        made.width[axis] = width;
        if (period > 0) {
            const int64_t cells = period > width ? period / width : 1;
            made.cycle[axis] = cells < made.cycle[axis] ? cells : made.cycle[axis];
            made.width[axis] = (period + made.cycle[axis] - 1) / made.cycle[axis];
        }
    }
    return made;
}

void tl_regions_order(const tl_particles *particles, double edge, uint32_t *rows, uint64_t *keys,
                      size_t count)
{
    const tl_cubes cubes = lattice_of(particles, &(tl_wrap){0}, edge);
    tl_particles_order_by_id(particles, rows, count);
    for (size_t n = 0; n < count; n++) {
        keys[n] =
            tl_cubes_key(&cubes, particles->dimensions, tl_region_member_at(particles, rows[n]));
    }
    tl_sort_keyed(keys, rows, count);
}

static tl_region_member member_of(const finding *finder, size_t row)
{
    const size_t own = finder->particles->count;
    return row < own ? tl_region_member_at(finder->particles, row)
                     : finder->fringe.members[row - own];
}

static tl_vec3 point_of(const finding *finder, size_t row)
{
    const tl_region_member member = member_of(finder, row);
    const int64_t *at = member.position;
    return tl_vec3_scale((tl_vec3){(double)at[0], (double)at[1], (double)at[2]},
                         finder->particles->tick);
}

static bool may_be_parted(const finding *finder)
{
    return finder->surfaces != NULL && finder->surfaces->screens;
}

/* Regions go by their first particles. Where one cell can hold two, the ids must decide. */
static void find_cells(finding *finder)
{
    const tl_particles *particles = finder->particles;
    uint64_t *keys = tl_resize(NULL, finder->count, sizeof *keys);
    for (size_t row = 0; row < finder->count; row++) {
        finder->rows[row] = (uint32_t)row;
        keys[row] = member_of(finder, row).key;
    }
    if (may_be_parted(finder)) {
        tl_sort_keyed(keys, finder->rows, finder->count);
    }
    for (size_t n = 0; n < finder->count; n++) {
        keys[n] = tl_cubes_key(&finder->layout, particles->dimensions,
                               member_of(finder, finder->rows[n]));
    }
    tl_sort_keyed(keys, finder->rows, finder->count);
    size_t capacity = 0;
    for (size_t n = 0; n < finder->count; n++) {
        const tl_vec3 point = point_of(finder, finder->rows[n]);
        if (n == 0 || keys[n] != keys[n - 1]) {
            finder->cells =
                tl_reserve(finder->cells, &capacity, finder->cell_count + 1, sizeof(cell));
            finder->cells[finder->cell_count++] = (cell){keys[n], n, n, {point, point}, false};
        }
        cell *last = &finder->cells[finder->cell_count - 1];
        last->bounds = tl_bounds_join(last->bounds, (tl_bounds){point, point});
        last->end++;
    }
    free(keys);
}

static bool are_linked(const finding *finder, size_t one, size_t other)
{
    const tl_surfaces *surfaces = finder->surfaces;
    const tl_vec3 from = point_of(finder, one);
    const tl_vec3 to = surfaces != NULL
                           ? tl_surfaces_image_near(surfaces, point_of(finder, other), from)
                           : point_of(finder, other);
    const bool near = tl_vec3_length(tl_vec3_sub(to, from)) < finder->link;
    if (!near || surfaces == NULL) {
        return near;
    }
    const tl_fluid_def *fluids = surfaces->model->fluids;
    const tl_surfaces own = tl_surfaces_met_by(surfaces, &fluids[member_of(finder, one).key >> 56]);
    const tl_surfaces theirs =
        tl_surfaces_met_by(surfaces, &fluids[member_of(finder, other).key >> 56]);
    return !tl_surfaces_part(&own, from, to) ||
           (own.viewer != theirs.viewer && !tl_surfaces_part(&theirs, from, to));
}

static void join_pairs(const finding *finder, const cell *one, const cell *other)
{
    for (size_t a = one->first; a < one->end; a++) {
        for (size_t b = one == other ? a + 1 : other->first; b < other->end; b++) {
            if (tl_sets_root(finder->parents, a) != tl_sets_root(finder->parents, b) &&
                are_linked(finder, finder->rows[a], finder->rows[b])) {
                tl_sets_join(finder->parents, a, b);
            }
        }
    }
}

/* A wall between two linked particles is within half the link of one of them. */
static void join_within(const finding *finder, cell *own)
{
    const tl_vec3 half = tl_vec3_scale(tl_vec3_sub(own->bounds.max, own->bounds.min), 0.5);
    own->walled = finder->surfaces == NULL ||
                  (may_be_parted(finder) &&
                   tl_surfaces_clearance(finder->surfaces, tl_vec3_add(own->bounds.min, half),
                                         tl_vec3_length(half) + finder->link / 2)
                           .surface != NULL);
    for (size_t n = own->first; n < own->end; n++) {
        finder->parents[n] = (uint32_t)(own->walled ? n : own->first);
    }
    if (own->walled) {
        join_pairs(finder, own, own);
    }
}

static bool is_within(const finding *finder, const cell *own, uint32_t root)
{
    size_t n = own->first;
    while (n < own->end && tl_sets_root(finder->parents, n) == root) {
        n++;
    }
    return n == own->end;
}

static void join_cells(const finding *finder, const cell *one, const cell *other)
{
    const uint32_t root = tl_sets_root(finder->parents, one->first);
    if (!one->walled && !other->walled) {
        tl_sets_join(finder->parents, one->first, other->first);
    } else if (!is_within(finder, one, root) || !is_within(finder, other, root)) {
        join_pairs(finder, one, other);
    }
}

/* `count` if there is none. `guess` is tried first: cells side by side have such neighbours. */
static size_t find_key(const cell *cells, size_t count, uint64_t key, size_t guess)
{
    if (guess < count && cells[guess].key == key) {
        return guess;
    }
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (cells[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < count && cells[low].key == key ? low : count;
}

static double gap_between(tl_bounds a, tl_bounds b)
{
    const tl_vec3 apart = tl_vec3_max(tl_vec3_sub(a.min, b.max), tl_vec3_sub(b.min, a.max));
    return tl_vec3_length(tl_vec3_max(apart, (tl_vec3){0, 0, 0}));
}

/* Joins each cell to the one that lies `steps` from it. */
static void join_along(const finding *finder, const int steps[3])
{
    const cell *cells = finder->cells;
    const size_t count = finder->cell_count;
    size_t other = 0;
    for (size_t own = 0; own < count; own++) {
        uint64_t key = 0;
        bool wraps = false;
        for (int axis = 0; axis < 3; axis++) {
            const int64_t next = tl_cubes_step(cells[own].key, axis, steps[axis]);
            const int64_t index = tl_cubes_wrap(&finder->layout, axis, next);
            wraps |= index != next;
            key |= (uint64_t)index << TL_INDEX_BITS * axis;
        }
        other = find_key(cells, count, key, other + 1);
        if (other < count &&
            (wraps || gap_between(cells[own].bounds, cells[other].bounds) < finder->link)) {
            join_cells(finder, &cells[own], &cells[other]);
        }
    }
}

/* For each of the `count` regions, from the numbers that the parents have become. */
static tl_region_label *label_regions(const finding *finder, size_t count)
{
    tl_region_label *labels = tl_resize(NULL, count, sizeof *labels);
    for (size_t n = 0, region = 0; region < count; n++) {
        if (finder->parents[n] == region) {
            const tl_region_member first = member_of(finder, finder->rows[n]);
            labels[region++] = (tl_region_label){
                tl_cubes_key(&finder->layout, finder->particles->dimensions, first), first.key};
        }
    }
    return labels;
}

/* Takes over the rows. */
static tl_regions collect(finding *finder)
{
    const tl_particles *particles = finder->particles;
    tl_regions regions = {.rows = finder->rows,
                          .count = tl_sets_number(finder->parents, finder->count)};
    uint32_t *numbers = tl_resize(NULL, finder->count, sizeof *numbers);
    for (size_t n = 0; n < finder->count; n++) {
        numbers[finder->rows[n]] = finder->parents[n];
    }
    if (particles->ranks != NULL) {
        regions.count = tl_fringe_unite(&finder->fringe, particles, numbers,
                                        label_regions(finder, regions.count), regions.count);
    }
    regions.starts = tl_allocate(regions.count + 2, sizeof *regions.starts);
    for (size_t row = 0; row < particles->count; row++) {
        regions.starts[numbers[row] + 2]++;
    }
    for (size_t region = 0; region < regions.count; region++) {
        regions.starts[region + 2] += regions.starts[region + 1];
    }
    for (uint32_t row = 0; row < particles->count; row++) {
        regions.rows[regions.starts[numbers[row] + 1]++] = row;
    }
    free(numbers);
    return regions;
}

tl_regions tl_regions_find(const tl_particles *particles, const tl_surfaces *surfaces,
                           const tl_wrap *wrap, double link)
{
    finding finder = {particles, surfaces, link, .layout = lattice_of(particles, wrap, link)};
    if (particles->ranks != NULL) {
        finder.fringe = tl_fringe_gather(particles, &finder.layout);
    }
    finder.count = particles->count + finder.fringe.count;
    finder.rows = tl_resize(NULL, finder.count, sizeof *finder.rows);
    finder.parents = tl_resize(NULL, finder.count, sizeof *finder.parents);
    find_cells(&finder);
    for (size_t i = 0; i < finder.cell_count; i++) {
        join_within(&finder, &finder.cells[i]);
    }
    for (int side = 14; side < (particles->dimensions == 3 ? 27 : 18); side++) {
        const int steps[3] = {side % 3 - 1, side / 3 % 3 - 1, side / 9 - 1};
        join_along(&finder, steps);
    }
    free(finder.cells);
    const tl_regions regions = collect(&finder);
    free(finder.parents);
    return regions;
}

void tl_regions_free(tl_regions *regions)
{
    free(regions->rows);
    free(regions->starts);
    *regions = (tl_regions){0};
}
