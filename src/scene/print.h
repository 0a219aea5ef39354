/* From a tree to YAML text that parses back to it. */
#ifndef TALUS_SCENE_PRINT_H
#define TALUS_SCENE_PRINT_H

#include "scene/node.h"

/* A map, as a document. It stops early once `out` holds more than `limit` bytes. */
void tl_yaml_print(const tl_node *map, size_t limit, tl_buffer *out);

/* Any node, on one line. */
void tl_yaml_print_line(const tl_node *node, size_t limit, tl_buffer *out);

#endif
