/* Writes a recording in another program's format, a frame at a time. */
#ifndef TALUS_VIEW_EXPORT_EXPORT_H
#define TALUS_VIEW_EXPORT_EXPORT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/parallel.h"
#include "record/recording.h"

typedef enum tl_export_format {
    TL_EXPORT_VTKHDF,
    TL_EXPORT_PVD,
    TL_EXPORT_USDA,
    TL_EXPORT_GLB,
    TL_EXPORT_OBJ,
    TL_EXPORT_PLY,
    TL_EXPORT_H5,
    TL_EXPORT_FORMAT_COUNT
} tl_export_format;

/* Times are in seconds, NaN when not given, and INFINITY for the end. */
typedef struct tl_export_options {
    const char *path; /* ends in the format's extension */
    tl_export_format format;
    bool force;
    double at; /* the one frame nearest to it */
    double from, to;
    tl_pool *pool; /* may be NULL */

    /* For every format but .h5. */
    bool particles, surface;
    bool whole_containers;
    double depth;            /* m that a 2D scene reaches back; 0 for flat */
    const char *const *only; /* bodies, deformables and fluids by name; none for all */
    size_t only_count;

    /* Told how many of the frames of all actors are done, and how many seconds they span. May be
     * NULL. */
    void (*progress)(void *context, size_t done, size_t total, double span);
    void *progress_context;

    /* For .h5, as in tl_copy_options. */
    bool recompress;
    tl_compression_method compression;
    int compression_level;
} tl_export_options;

/* By the extension, in any letter case. */
tl_status tl_export_format_of(const char *path, tl_export_format *format, tl_error *error);

/* No file gets its name until all are whole, and the recording is never replaced. */
tl_status tl_export(tl_recording *recording, const tl_export_options *options, tl_error *error);

#endif
