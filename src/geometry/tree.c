#include "geometry/tree.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"

/* Nodes lie in depth-first order, so a search needs no stack. */
struct tl_tree_node {
    tl_bounds bounds;
    uint32_t size; /* nodes in its subtree; 1 for a leaf */
    uint32_t box;  /* a leaf's */
};

enum {
    FEW = 8 /* boxes that are split as they lie, unsorted */
};

static tl_vec3 middle(tl_bounds box)
{
    const tl_vec3 far = {1e30, 1e30, 1e30};
    const tl_vec3 low = tl_vec3_max(box.min, tl_vec3_scale(far, -1));
    return tl_vec3_scale(tl_vec3_add(low, tl_vec3_min(box.max, far)), 0.5);
}

static void sort_along_longest_axis(const tl_bounds *boxes, uint32_t *order, size_t count)
{
    tl_bounds span = {middle(boxes[order[0]]), middle(boxes[order[0]])};
    for (size_t i = 1; i < count; i++) {
        const tl_vec3 point = middle(boxes[order[i]]);
        span = tl_bounds_join(span, (tl_bounds){point, point});
    }
    const tl_vec3 size = tl_vec3_sub(span.max, span.min);
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        const double along = tl_vec3_at(middle(boxes[order[i]]), axis) - tl_vec3_at(span.min, axis);
        keys[i] = along > 0 ? (uint64_t)(along / tl_vec3_at(size, axis) * 511) : 0;
    }
    tl_sort_keyed(keys, order, count);
    free(keys);
}

static void build(struct tl_tree_node *node, const tl_bounds *boxes, uint32_t *order, size_t count)
{
    *node = (struct tl_tree_node){boxes[order[0]], (uint32_t)(2 * count - 1), order[0]};
    if (count == 1) {
        return;
    }
    if (count > FEW) {
        sort_along_longest_axis(boxes, order, count);
    }
    const size_t half = count / 2;
    build(node + 1, boxes, order, half);
    build(node + 2 * half, boxes, order + half, count - half);
    node->bounds = tl_bounds_join(node[1].bounds, node[2 * half].bounds);
}

tl_tree tl_tree_build(const tl_bounds *boxes, size_t count)
{
    if (count == 0) {
        return (tl_tree){0};
    }
    const tl_tree tree = {tl_allocate(2 * count - 1, sizeof *tree.nodes), 2 * count - 1};
    uint32_t *order = tl_allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        order[i] = (uint32_t)i;
    }
    build(tree.nodes, boxes, order, count);
    free(order);
    return tree;
}

void tl_tree_free(tl_tree *tree)
{
    free(tree->nodes);
    *tree = (tl_tree){0};
}

void tl_tree_refit(tl_tree *tree, const tl_bounds *boxes)
{
    for (size_t i = tree->node_count; i-- > 0;) {
        struct tl_tree_node *node = &tree->nodes[i];
        node->bounds = node->size == 1
                           ? boxes[node->box]
                           : tl_bounds_join(node[1].bounds, node[1 + node[1].size].bounds);
    }
}

void tl_tree_visit(const tl_tree *tree, tl_bounds bounds, tl_tree_visitor *visit, void *context)
{
    for (size_t i = 0; i < tree->node_count;) {
        const struct tl_tree_node *node = &tree->nodes[i];
        const bool overlaps = tl_bounds_overlap(node->bounds, bounds);
        if (overlaps && node->size == 1) {
            visit(context, node->box);
        }
        i += overlaps ? 1 : node->size;
    }
}
