/* A fixed tree of boxes, for finding those that overlap another. */
#ifndef TALUS_GEOMETRY_TREE_H
#define TALUS_GEOMETRY_TREE_H

#include <stddef.h>
#include <stdint.h>

#include "geometry/shape.h"

typedef struct tl_tree {
    struct tl_tree_node *nodes;
    size_t node_count;
} tl_tree;

typedef void tl_tree_visitor(void *context, size_t box);

/* The boxes may be infinite. */
tl_tree tl_tree_build(const tl_bounds *boxes, size_t count);
void tl_tree_free(tl_tree *tree);

/* After the boxes have moved. The order of visits stays. */
void tl_tree_refit(tl_tree *tree, const tl_bounds *boxes);

/* Visits each box that overlaps `bounds`, in an order that the boxes alone decide. */
void tl_tree_visit(const tl_tree *tree, tl_bounds bounds, tl_tree_visitor *visit, void *context);

#endif
