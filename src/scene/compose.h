/* The main scene, its includes and the overrides, as one tree. */
#ifndef TALUS_SCENE_COMPOSE_H
#define TALUS_SCENE_COMPOSE_H

#include "scene/key.h"
#include "scene/loader.h"

/* A map without `include`, or NULL after an error that leaves nothing worth checking. */
const tl_node *tl_compose_scene(tl_loader *loader);

/* `node`, the value of `key`, with the keys under it spelt as they are declared. */
const tl_node *tl_compose_fold_case(tl_loader *loader, const tl_node *node, const tl_key *key);

/* `root` with "PATH=VALUE" applied; unchanged after an error. */
const tl_node *tl_compose_override(tl_loader *loader, const tl_node *root, const char *option);

#endif
