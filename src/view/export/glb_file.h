/* The container of binary glTF: lists of JSON objects that refer to each other by number, and one
 * buffer. All of them grow with the frames, so they gather in spools. */
#ifndef TALUS_VIEW_EXPORT_GLB_FILE_H
#define TALUS_VIEW_EXPORT_GLB_FILE_H

#include <stdint.h>
#include <stdio.h>

#include "geometry/shape.h"
#include "view/export/outputs.h"

typedef enum tl_glb_list {
    TL_GLB_NODES,
    TL_GLB_MESHES,
    TL_GLB_MATERIALS,
    TL_GLB_ACCESSORS,
    TL_GLB_VIEWS,
    TL_GLB_CHANNELS, /* these two make up the one animation */
    TL_GLB_SAMPLERS,
    TL_GLB_LIST_COUNT
} tl_glb_list;

typedef enum tl_glb_use {
    TL_GLB_KEYS = 0,
    TL_GLB_VERTICES = 34962, /* rows of three floats */
    TL_GLB_INDICES = 34963   /* uint32_t */
} tl_glb_use;

typedef struct tl_glb {
    tl_outputs *outputs;
    FILE *lists[TL_GLB_LIST_COUNT];
    size_t counts[TL_GLB_LIST_COUNT];
    FILE *binary;
} tl_glb;

/* The file is the latest of `outputs`. */
tl_status tl_glb_begin(tl_glb *file, tl_outputs *outputs, tl_error *error);

/* Starts an item of a list, and gives the stream to write it to. Its number is the list's count
 * before the call. */
FILE *tl_glb_item(tl_glb *file, tl_glb_list list);

/* Starts a node, and leaves its object open. */
FILE *tl_glb_node(tl_glb *file, const char *name);

/* Makes a view of what was written to `binary` from `start` on, and returns its number. */
size_t tl_glb_view(tl_glb *file, int64_t start, tl_glb_use use);

/* An accessor of the first `count` rows of a view: of `width` floats, or of indices if that is 0.
 * `bounds` may be NULL. Returns its number. */
size_t tl_glb_accessor(tl_glb *file, size_t view, int width, size_t count, const tl_bounds *bounds);

/* An accessor of `count` floats that are 0, but for the `given` ones of the view `values`, whose
 * indices the view `places` has. */
size_t tl_glb_sparse_accessor(tl_glb *file, size_t count, size_t places, size_t values,
                              size_t given);

/* Fails if a write has, or if the file is past the format's 4 GiB. */
tl_status tl_glb_health(const tl_glb *file, tl_error *error);

/* `head` is the JSON object's first members, with no braces round them. */
tl_status tl_glb_end(tl_glb *file, const char *head, tl_error *error);

#endif
