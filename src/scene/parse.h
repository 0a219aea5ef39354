/* From the bytes of one YAML document to its tree. */
#ifndef TALUS_SCENE_PARSE_H
#define TALUS_SCENE_PARSE_H

#include "scene/node.h"

/* Applies aliases and "<<", and rejoins what YAML splits at the commas inside a function call.
 * Returns NULL after an error that leaves no tree, and a TL_NODE_EMPTY for no document. */
const tl_node *tl_yaml_parse(tl_diagnostics *diagnostics, const tl_origin *origin,
                             const char *bytes, size_t length);

#endif
