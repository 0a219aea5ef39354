/* The scene of a sweep. Its text, and the files that it reads before any value is varied, are read
 * once: so it may come from a pipe, and be edited while the sweep runs. */
#ifndef TALUS_CLI_SWEEP_SCENES_H
#define TALUS_CLI_SWEEP_SCENES_H

#include "cli/load.h"

typedef struct tl_sweep_scenes {
    const char *name;
    tl_scene_options options;
    tl_buffer text;
    struct tl_held_file *files;
    size_t file_count, capacity;
    bool holding;       /* files that are read are added to those */
    uint64_t seed;      /* the scene's own, or that of --seed */
    tl_buffer identity; /* a line for the scene, and one for each asset */
} tl_sweep_scenes;

/* Fails only if the scene's file cannot be read, since it may need a case's values to be right.
 * Free it either way. */
tl_status tl_sweep_scenes_open(tl_sweep_scenes *scenes, const char *path, tl_scene_options options,
                               tl_error *error);
void tl_sweep_scenes_free(tl_sweep_scenes *scenes);

/* As `talus run` would with more --set after the given ones, and with --seed unless that is NULL.
 * Prints nothing. Free the scene either way. */
tl_status tl_sweep_scenes_load(tl_sweep_scenes *scenes, tl_words sets, const char *seed,
                               tl_scene *scene);

/* Of their names and bytes. */
uint64_t tl_sweep_assets_hash(const tl_scene *scene);

#endif
