/* Finding the bodies of a loaded scene that can move into a cluster, and taking them out. */
#ifndef TALUS_SCENE_CLUSTER_GATHER_H
#define TALUS_SCENE_CLUSTER_GATHER_H

#include "scene/clusters.h"

/* The key in which an expanded cluster remembers its bodies: those named NAME-NUMBER, and all
 * others of its `prototypes`, `except` for those that were there before. */
#define TL_EXPANDED_KEY "x-expanded"

typedef void tl_gather_warner(tl_place place, const char *message);

/* A zeroed one with a loader and `warn` has taken no body. */
typedef struct tl_gathering {
    tl_loader *loader;
    tl_gather_warner *warn;
    tl_memo mentioned; /* the entries that the rest of the scene names */
    tl_memo taken;     /* bodies */
    bool prepared;
} tl_gathering;

/* Whether a marker, which is the value of TL_EXPANDED_KEY or NULL, claims a body. */
bool tl_marker_claims(tl_loader *loader, const tl_node *marker, const char *cluster,
                      const tl_body_def *body);

/* Adds the bodies that a marker claims, those with the cluster's name first; or for a NULL marker,
 * the bodies of `prototypes`, which is NULL for all. It warns of those that must stay. */
void tl_gather(tl_gathering *gathering, const char *cluster, const tl_node *marker,
               const tl_node *prototypes, tl_noted_rows *rows);

void tl_gather_take(tl_gathering *gathering, const char *body);

/* The scene's `bodies` without those that were taken; NULL if none are left. */
tl_status tl_gather_remainder(tl_gathering *gathering, const tl_node **bodies, tl_error *error);

#endif
