/* Neighbour lists against brute force. Lengths are in kernel radii. */
#include <stdlib.h>
#include <string.h>

#include "base/dice.h"
#include "base/memory.h"
#include "particles/pairs_kernel.h"
#include "support/suite.h"

enum {
    COUNT = 300
};

static const double spacing = 0.5;

/* Particles by id. They move by their velocities in each pass, and are never wrapped here. */
typedef struct cloud {
    int dimensions;
    tl_vec3 low, period; /* a period is 0 where space does not wrap */
    tl_vec3 points[COUNT];
    tl_vec3 velocities[COUNT];
    bool foretold; /* whether the lists are told of the velocities */
} cloud;

/* How many periodic images of `offset` are shorter than `reach`. No period is below that. */
static int images_within(const cloud *all, tl_vec3 offset, double reach)
{
    double near[3][2];
    for (int axis = 0; axis < 3; axis++) {
        const double period = tl_vec3_at(all->period, axis);
        const double along = tl_vec3_at(offset, axis);
        near[axis][0] = period > 0 ? along - period * floor(along / period) : fabs(along);
        near[axis][1] = period > 0 ? period - near[axis][0] : reach;
        if (near[axis][0] >= reach && near[axis][1] >= reach) {
            return 0;
        }
    }
    int count = 0;
    for (int image = 0; image < 8; image++) {
        const tl_vec3 one = {near[0][image & 1], near[1][image >> 1 & 1], near[2][image >> 2]};
        count += tl_vec3_dot(one, one) < reach * reach;
    }
    return count;
}

static void check_pairs(const cloud *all, const uint8_t *pairs, tl_simd simd, int pass)
{
    for (size_t a = 0; a < COUNT; a++) {
        for (size_t b = 0; b < COUNT; b++) {
            const tl_vec3 offset = tl_vec3_sub(all->points[a], all->points[b]);
            const int most = images_within(all, offset, 1.0001);
            const int listed = pairs[a * COUNT + b];
            if (listed != most && (listed > most || listed < images_within(all, offset, 0.9999))) {
                ck_abort_msg("%dD, %s, pass %d: %zu lists %zu %d times, not %d", all->dimensions,
                             tl_simd_name(simd), pass, a, b, listed, most);
            }
        }
    }
}

static tl_wrap place(const cloud *all, tl_particles *particles)
{
    tl_particles_init(particles, all->dimensions, spacing, COUNT);
    for (int id = 0; id < COUNT; id++) {
        const tl_vec3 velocity = tl_vec3_scale(all->velocities[id], all->foretold);
        tl_particles_append(particles, id, 0, all->points[id], velocity);
    }
    tl_wrap wrap = {0};
    for (int axis = 0; axis < all->dimensions; axis++) {
        if (tl_vec3_at(all->period, axis) > 0) {
            wrap.low[axis] = tl_particles_ticks(particles, tl_vec3_at(all->low, axis));
            wrap.period[axis] = tl_particles_ticks(particles, tl_vec3_at(all->period, axis));
        }
    }
    return wrap;
}

static void move(cloud *all, tl_grid *grid)
{
    for (size_t i = 0; i < COUNT; i++) {
        const int64_t id = grid->particles->id[i];
        all->points[id] = tl_vec3_add(all->points[id], all->velocities[id]);
        for (int axis = 0; axis < all->dimensions; axis++) {
            const double step = tl_vec3_at(all->velocities[id], axis);
            grid->now[axis][i] += (uint32_t)tl_particles_ticks(grid->particles, step);
        }
    }
}

/* Checks each pass, sorting only when the lists ask for it, and returns how often they did. */
static int follow_on(cloud all, int passes, tl_simd simd)
{
    tl_particles particles;
    tl_neighbors neighbors;
    uint8_t *pairs = tl_allocate(COUNT, COUNT);
    tl_neighbors_init(&neighbors, &particles, 1, place(&all, &particles), NULL);
    tl_grid_drift(&neighbors.grid, NULL, 0);
    ck_assert(tl_neighbors_sort(&neighbors, 2));
    int sorts = 0;
    for (int pass = 0; pass < passes; pass++) {
        if (!TL_VARIANT_FOR(count_pairs, simd)(&neighbors,
                                               memset(pairs, 0, (size_t)COUNT * COUNT))) {
            sorts++;
            tl_grid_settle(&neighbors.grid, NULL);
            ck_assert(tl_neighbors_sort(&neighbors, 2));
            ck_assert(TL_VARIANT_FOR(count_pairs, simd)(&neighbors,
                                                        memset(pairs, 0, (size_t)COUNT * COUNT)));
        }
        check_pairs(&all, pairs, simd, pass);
        move(&all, &neighbors.grid);
    }
    tl_neighbors_free(&neighbors);
    tl_particles_free(&particles);
    free(pairs);
    return sorts;
}

/* When a sort happens decides the order of sums, so it must not depend on the instruction set. */
static int follow(const cloud *all, int passes)
{
    const int sorts = follow_on(*all, passes, TL_SIMD_BASELINE);
    for (tl_simd simd = TL_SIMD_BASELINE + 1; simd < TL_SIMD_COUNT; simd++) {
        if (tl_simd_available(simd)) {
            ck_assert_int_eq(follow_on(*all, passes, simd), sorts);
        }
    }
    return sorts;
}

/* At rest in a box near the origin, where blocks meet. `periodic` has a bit for each axis. */
static cloud roll_cloud(dice *die, int dimensions, tl_vec3 size, unsigned periodic)
{
    cloud all = {.dimensions = dimensions};
    for (int axis = 0; axis < dimensions; axis++) {
        const double edge = tl_vec3_at(size, axis);
        const double low = roll(die, -edge, 0);
        tl_vec3_set(&all.low, axis, low);
        tl_vec3_set(&all.period, axis, (periodic >> axis & 1) * edge);
        for (int id = 0; id < COUNT; id++) {
            tl_vec3_set(&all.points[id], axis, roll(die, low, low + edge));
        }
    }
    return all;
}

TEST(lists_hold_each_pair_once_in_dense_thin_and_distant_clouds)
{
    static const tl_vec3 sizes[] = {{0, 0, 0},  {1, 1, 1},  {6, 6, 6},  {40, 2, 2},
                                    {2, 40, 2}, {2, 2, 40}, {30, 30, 1}};
    dice die = {1, 0};
    for (size_t trial = 0; trial < 4 * TL_COUNT(sizes); trial++) {
        const int dimensions = 2 + (int)(trial % 2);
        cloud all = roll_cloud(&die, dimensions, sizes[trial / 4], 0);
        const tl_vec3 away = roll_point(&die, dimensions, trial % 4 < 2 ? 0 : 1e8);
        for (int id = 0; id < COUNT; id++) {
            all.points[id] = tl_vec3_add_scaled(all.points[id], away, id % 3 == 0 ? -1 : 1);
        }
        follow(&all, 1);
    }
}

/* The low 32 bits of their positions are alike. */
TEST(clouds_that_lie_256_spacings_apart_are_strangers)
{
    dice die = {2, 0};
    cloud all = roll_cloud(&die, 3, (tl_vec3){3, 3, 3}, 0);
    for (int id = 0; id < COUNT; id++) {
        all.points[id] = tl_vec3_add_scaled(all.points[id], tl_vec3_axis(id % 3), 256 * spacing);
    }
    follow(&all, 1);
}

/* From a period of one cell, in which a particle meets two images of another, to several blocks. */
static cloud roll_periodic_cloud(dice *die, int trial)
{
    const int dimensions = 2 + trial % 2;
    const double cell = tl_neighbors_cell_width(1);
    tl_vec3 size = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        const double most = axis == trial / 2 % dimensions ? 20 : 4;
        tl_vec3_set(&size, axis, cell * roll(die, 1, most));
    }
    return roll_cloud(die, dimensions, size, 1 + (unsigned)roll_below(die, (1U << dimensions) - 1));
}

TEST(lists_hold_each_pair_across_periodic_sides_of_any_period)
{
    dice die = {3, 0};
    for (int trial = 0; trial < 60; trial++) {
        const cloud all = roll_periodic_cloud(&die, trial);
        follow(&all, 1);
    }
}

TEST(kept_lists_miss_no_pair_while_particles_stream_shear_and_jostle)
{
    const int passes = 14;
    dice die = {4, 0};
    for (int trial = 0; trial < 12; trial++) {
        cloud all = trial < 4 ? roll_cloud(&die, 2 + trial % 2, (tl_vec3){14, 6, 3}, 0)
                              : roll_periodic_cloud(&die, trial);
        const tl_vec3 stream = roll_point(&die, all.dimensions, 1);
        all.foretold = trial % 4 < 2;
        for (int id = 0; id < COUNT; id++) {
            all.velocities[id] = tl_vec3_add(stream, roll_point(&die, all.dimensions, 0.01));
            all.velocities[id].x += 0.02 * sin(all.points[id].y);
        }
        const int sorts = follow(&all, passes);
        ck_assert_msg(sorts > 0 && sorts < passes / 2, "trial %d: %d sorts", trial, sorts);
    }
}

/* Each moves as one, so no tile sees any shear until they share it. */
TEST(kept_lists_miss_no_pair_when_two_clouds_meet)
{
    dice die = {5, 0};
    for (int trial = 0; trial < 8; trial++) {
        const int dimensions = 2 + trial % 2;
        cloud all = roll_cloud(&die, dimensions, (tl_vec3){1, 1, 1}, 0);
        const tl_vec3 way = tl_vec3_normalize(roll_point(&die, dimensions, 1));
        for (int id = 0; id < COUNT; id++) {
            const double side = id % 2 ? 1 : -1;
            all.points[id] = tl_vec3_add_scaled(all.points[id], way, 3 * side);
            all.velocities[id] = tl_vec3_scale(way, -0.2 * side);
        }
        follow(&all, 14);
    }
}
