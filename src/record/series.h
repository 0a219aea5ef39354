/* A series is a dotted path to numbers over time, the same in `expect`, `dump` and `plot`:
 *
 *     probes.NAME
 *     totals.kinetic_energy     potential_energy, momentum, angular_momentum, mass, substeps
 *     fluids.NAME.count         emitted, drained, asleep, compression
 *     fluids.NAME.bodies.NAME.submerged_fraction    wetted_area, fluid_velocity, force, torque
 *     fluids.NAME.deformables.NAME.force            and the same others
 *     bodies.NAME.position      rotation, velocity, angular_velocity, state
 *     joints.NAME.force         torque, coordinate, angle
 *     deformables.NAME.center_of_mass    and the others of record/series_deformables.h
 *     deformables.NAME.position.12       velocity.12 of a vertex, stretch.12 of an edge
 *
 * A vector's path may end in a component: .x, .y, .z, or a quaternion's .w. A name with a dot or a
 * quote stands in double quotes, inside which \" and \\ are escapes: bodies."Cube.001".position.
 * A copy's name has its slash: probes.gauge/3. Keywords may be in any letter case. */
#ifndef TALUS_RECORD_SERIES_H
#define TALUS_RECORD_SERIES_H

#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "model/model.h"
#include "record/recording.h"

enum {
    TL_MOST_SERIES_WIDTH = 4
};

/* What a path stands for. */
typedef struct tl_series_source {
    const char *dataset; /* "bodies/position" */
    const char *times;   /* the dataset of its times: "frames/time" */
    int64_t
        body; /* its index on the dataset's second axis, or -1 if that is not by body or joint */
    int component;  /* or -1 for all */
    int wet_column; /* among tl_wet_columns, if it is of a fluid and a body; else 0 */
    int wet_kind;   /* with that: a tl_wet_kind */
    size_t fluid;   /* with that */
    /* Of a deformable: its id, and the vertex or edge. Its `dataset` only gives it a name. */
    bool of_deformable;
    int measure; /* a tl_measure */
    size_t deformable, item;
} tl_series_source;

/* It owns all its memory, and outlives the recording. */
typedef struct tl_series {
    const char *path;  /* as it is properly written */
    const char *units; /* "m/s"; "1" for a pure number */
    const char *description;
    int width;
    const char *labels[TL_MOST_SERIES_WIDTH]; /* each column's own path: "totals.momentum.x" */
    tl_scalar_type type; /* in the file: print TL_FLOAT32 values with tl_text_float */
    tl_series_source source;
    size_t count;
    double *times;                         /* [count] s, finite and rising */
    double *values;                        /* [count, width]; NaN where there is none */
    char *texts[TL_MOST_SERIES_WIDTH + 5]; /* what the pointers above lead to */
    size_t text_count;
} tl_series;

/* A wrong path gives TL_BAD_INPUT, with no place, and a message that suggests the nearest path or
 * lists the choices. Free the series either way. */
tl_status tl_series_read(tl_recording *recording, const char *path, tl_series *series,
                         tl_error *error);

/* The same without reading: `count` is 0, and there are no times or values. */
tl_status tl_series_find(tl_recording *recording, const char *path, tl_series *series,
                         tl_error *error);

/* Finds it without saying why not, which is much faster among many names. */
bool tl_series_try(tl_recording *recording, const char *path, tl_series *series);

void tl_series_free(tl_series *series);

/* Checks, before a run, that the model's recording will have the series, with the same messages.
 * `width` may be NULL. */
tl_status tl_series_check(const tl_model *model, const char *path, int *width, tl_error *error);

/* Calls `visit` with the path of each series, without components: section by section. */
tl_status tl_series_list(tl_recording *recording, void (*visit)(void *context, const char *path),
                         void *context, tl_error *error);

/* The last of those: the series of each fluid and each body that it ever touches. */
tl_status tl_series_list_wet(tl_recording *recording,
                             void (*visit)(void *context, const char *path), void *context,
                             tl_error *error);

/* Appends a name as it stands in a path, in quotes if it needs them. */
void tl_series_append_name(tl_buffer *out, const char *name);

#endif
