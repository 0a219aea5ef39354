/* Two scenes side by side. Each pair of things is the old, then the new. */
#ifndef TALUS_SCENE_FOLLOW_PARTS_H
#define TALUS_SCENE_FOLLOW_PARTS_H

#include "scene/canonical.h"
#include "scene/follow.h"

typedef struct tl_follow_side {
    tl_loader *loader;
    const tl_model *model;
    const tl_node *tree;
    size_t *spawns;         /* by spawned body: the index of its action among the loader's */
    const tl_node **births; /* and its resolved item, once that has been wanted */
} tl_follow_side;

static inline const tl_node *tl_follow_member(const tl_node *map, const char *key)
{
    const tl_pair *pair = tl_node_find(map, key);
    return pair != NULL ? pair->value : NULL;
}

#define TL_DIFFERING(a, b, ignored, ...)                                                           \
    tl_follow_differing(a, b, ignored, (const char *const[]){__VA_ARGS__, NULL})

static inline const tl_node *tl_follow_entry(const tl_follow_side *scene, const char *section,
                                             const char *name)
{
    return tl_follow_member(tl_follow_member(scene->tree, section), name);
}

/* ---- follow.c ---- */

/* Of a node, which may be NULL, without the keys that `ignored` lists. An empty map is none. */
uint64_t tl_follow_digest(const tl_node *node, const char *ignored);

/* The first of `keys` that two maps differ in, or NULL. */
const char *tl_follow_differing(const tl_node *a, const tl_node *b, const char *ignored,
                                const char *const *keys);

/* ---- follow_bodies.c ---- */

tl_status tl_follow_bodies(const tl_follow_side sides[2], int64_t step, tl_heir *heirs,
                           tl_error *error);

tl_status tl_follow_ragdolls(const tl_follow_side sides[2], tl_error *error);

tl_status tl_follow_characters(const tl_follow_side sides[2], tl_error *error);

const tl_cluster_heir *tl_follow_clusters(const tl_follow_side sides[2], tl_arena *arena);

/* ---- follow_timeline.c ---- */

/* The past may be dropped from the timeline, but not added to. */
tl_status tl_follow_timeline(const tl_follow_side sides[2], int64_t step, tl_error *error);

#endif
