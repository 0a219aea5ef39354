#include "base/memory.h"
#include "geometry/shapes.h"
#include "geometry/tree.h"
#include "support/suite.h"

enum {
    MOST_BOXES = 500
};

static void note(void *context, size_t box)
{
    ((int *)context)[box]++;
}

static tl_bounds roll_bounds(dice *die, int dimensions)
{
    const tl_vec3 low = roll_point(die, dimensions, 5);
    return (tl_bounds){low, tl_vec3_add(low, tl_vec3_abs(roll_point(die, dimensions, 3)))};
}

static bool meet(tl_bounds a, tl_bounds b)
{
    const tl_vec3 shared = tl_vec3_sub(tl_vec3_min(a.max, b.max), tl_vec3_max(a.min, b.min));
    return shared.x >= 0 && shared.y >= 0 && shared.z >= 0;
}

static void check_tree(dice *die, const tl_bounds *boxes, size_t count, int dimensions)
{
    tl_tree tree = tl_tree_build(boxes, count);
    int wrong = 0;
    for (size_t query = 0; query < 100; query++) {
        tl_bounds bounds = roll_bounds(die, dimensions);
        if (query < count && query % 4 == 0) {
            bounds = (tl_bounds){boxes[query].max, boxes[query].max};
        }
        int visits[MOST_BOXES] = {0};
        tl_tree_visit(&tree, bounds, note, visits);
        for (size_t i = 0; i < count; i++) {
            wrong += visits[i] != meet(boxes[i], bounds);
        }
    }
    ck_assert_msg(wrong == 0, "%zu boxes in %dD", count, dimensions);
    tl_tree_free(&tree);
}

TEST(a_tree_visits_each_overlapping_box_once_and_no_other)
{
    static const size_t counts[] = {0, 1, 2, 3, 8, 9, 64, MOST_BOXES};
    dice die = {1, 0};
    tl_bounds boxes[MOST_BOXES];
    for (size_t trial = 0; trial < 2 * TL_COUNT(counts); trial++) {
        const int dimensions = 2 + (int)(trial % 2);
        for (size_t i = 0; i < MOST_BOXES; i++) {
            boxes[i] = roll_bounds(&die, dimensions);
        }
        check_tree(&die, boxes, counts[trial / 2], dimensions);
    }
}

TEST(a_tree_takes_equal_and_infinite_boxes)
{
    dice die = {2, 0};
    tl_bounds boxes[40];
    for (size_t i = 0; i < TL_COUNT(boxes); i++) {
        boxes[i] = (tl_bounds){{0, 0, 0}, {2, 2, 2}};
    }
    check_tree(&die, boxes, TL_COUNT(boxes), 3);
    boxes[5] = tl_bounds_widen(boxes[5], INFINITY);
    boxes[17].min.x = -INFINITY;
    boxes[30].max.z = INFINITY;
    check_tree(&die, boxes, TL_COUNT(boxes), 3);
}
