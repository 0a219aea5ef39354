/* What the stages of loading one scene share. They are, in order: compose.h (files and overrides
 * into one tree), spelling.h (its keys), build.h (the model) and canonical.h (its text). */
#ifndef TALUS_SCENE_LOADER_H
#define TALUS_SCENE_LOADER_H

#include "scene/diagnostics.h"
#include "scene/node.h"
#include "scene/scene.h"

/* What `repeat` gives one copy: i, j, k and n. */
typedef struct tl_copy {
    double numbers[4];
} tl_copy;

typedef struct tl_scene_storage {
    const tl_scene_source *source; /* only while it loads */
    tl_arena arena;
    tl_diagnostics diagnostics;
    const tl_origin *origin; /* of the main scene */
    const tl_node *root;
    int dimensions;
    uint64_t seed;
    bool seeded;                           /* whether the seed is known yet */
    bool expanded;                         /* whether names may be those of copies */
    struct tl_parameter_state *parameters; /* one for each pair of the `parameters` map */
    tl_asset *assets;
    size_t asset_count, asset_capacity;
    tl_buffer yaml;
} tl_loader;

#endif
