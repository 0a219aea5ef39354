/* From a scene's text to a checked model. */
#ifndef TALUS_SCENE_SCENE_H
#define TALUS_SCENE_SCENE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "model/model.h"

/* Appends the bytes of the file at `path`, refusing one of over `limit` bytes or that is no
 * regular file. The message gives the cause alone; the loader adds the path and the place. */
typedef tl_status tl_file_reader(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                                 tl_error *error);

/* The same for what an import takes from the recording at `path`: see bundle.h. `time` is infinite
 * for the last snapshot. */
typedef tl_status tl_snapshot_reader(void *context, const char *path, double time, tl_buffer *bytes,
                                     tl_error *error);

enum {
    TL_MOST_ERRORS_SHOWN = 100
};

typedef struct tl_scene_source {
    const char *path; /* names the scene in messages; other files are found relative to it */
    const char *text;
    size_t length;
    const char *const *overrides; /* "PATH=VALUE", applied in order */
    size_t override_count;
    tl_file_reader *read; /* for includes and assets */
    void *context;
    tl_snapshot_reader *read_snapshot; /* if NULL, `read` is asked for "PATH@TIME" or "PATH@end" */
    double (*usable_memory)(void);     /* bytes, or 0 for no limit; may be NULL */
    /* If not NULL, its readers serve where `read` fails on a file that an override names. */
    const struct tl_scene_source *for_overrides;
} tl_scene_source;

typedef struct tl_diagnostic {
    bool warning;
    tl_place place;
    const char *message;
} tl_diagnostic;

/* A file that the scene read, other than an include. */
typedef struct tl_asset {
    const char *name; /* as it stands in tl_scene.yaml: relative to the main scene's folder */
    char hash[33];    /* XXH3-128 of the bytes, in hexadecimal */
    const char *bytes;
    size_t length;
} tl_asset;

/* Sets the hash from the bytes. */
void tl_asset_sign(tl_asset *asset);

typedef struct tl_parameter {
    const char *name;
    const char *text; /* NULL for numbers */
    bool vector;
    const double *values;
    size_t count;
} tl_parameter;

typedef struct tl_scene {
    tl_model model;
    const char *yaml;       /* as it runs: includes and overrides applied, keys sorted */
    const tl_asset *assets; /* by name */
    size_t asset_count;
    const tl_parameter *parameters; /* by name, draws filled in */
    size_t parameter_count;
    const tl_diagnostic *diagnostics; /* in the order of their places; at most 100 errors */
    size_t diagnostic_count;
    struct tl_scene_storage *storage;
} tl_scene;

/* Returns TL_OK, or TL_BAD_INPUT with every error among the diagnostics. Free the scene either
 * way. */
tl_status tl_scene_load(const tl_scene_source *source, tl_scene *scene);
void tl_scene_free(tl_scene *scene);

/* Appends a scene that has loaded as YAML with parameters, draws and `repeat` filled in and without
 * disabled entries. That loads to the same model. */
void tl_scene_print_resolved(const tl_scene *scene, tl_buffer *out);

#endif
