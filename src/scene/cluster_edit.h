/* What `talus cluster` does to a loaded scene. */
#ifndef TALUS_SCENE_CLUSTER_EDIT_H
#define TALUS_SCENE_CLUSTER_EDIT_H

#include "scene/scene.h"

typedef enum tl_cluster_verb {
    TL_CLUSTER_BAKE,
    TL_CLUSTER_EXPAND,
    TL_CLUSTER_CLEAR,
    TL_CLUSTER_COLLECT
} tl_cluster_verb;

typedef struct tl_cluster_order {
    tl_cluster_verb verb;
    const char *name;              /* NULL for every cluster; not for `collect` */
    const char *const *prototypes; /* to collect; none for all */
    size_t prototype_count;
    bool table_only;    /* bake no scene */
    const char *table;  /* what the baked scene calls its table; NULL to list the instances */
    const char *folder; /* from the new scene's to the old one's: "", or ending in "/" */
    void (*warn)(tl_place place, const char *message);
} tl_cluster_order;

/* Free its buffers. */
typedef struct tl_cluster_edit {
    tl_buffer table;     /* CSV */
    tl_buffer canonical; /* what the new scene's `yaml` must be */
    tl_buffer
        spliced;     /* the old text with the changes in it; may be empty, or mean another scene */
    bool commented;  /* whether the old text has comments */
    size_t gathered; /* bodies that became instances */
} tl_cluster_edit;

/* `text` is what the scene was loaded from. */
tl_status tl_cluster_edit_make(const tl_scene *scene, const tl_buffer *text,
                               const tl_cluster_order *order, tl_cluster_edit *edit,
                               tl_error *error);

/* The new scene from its canonical text, for when the spliced one does not serve. */
void tl_cluster_edit_print(const tl_cluster_edit *edit, tl_buffer *out);

/* Fails if the scene has no such cluster. */
tl_status tl_cluster_require(const tl_scene *scene, const char *name, tl_error *error);

/* The bodies or the instances of one prototype. */
typedef struct tl_census_line {
    const char *cluster;   /* NULL for bodies */
    const char *prototype; /* NULL for bodies without one */
    size_t count, disabled;
} tl_census_line;

/* Those of a cluster, or for NULL the bodies at the start, in the order of the prototypes' names.
 * For the caller to free. */
tl_census_line *tl_cluster_census(const tl_scene *scene, const struct tl_cluster_def *cluster,
                                  size_t *count);

#endif
