/* Reads a recording: a finished HDF5 file, or the journal of a running or killed job as it stood
 * when it was opened. Nothing in a file is trusted: whatever these functions return has been
 * checked (shapes, offsets, indices, rising times), though real numbers may be NaN or infinite and
 * text may hold any bytes. A damaged file, a newer format or a file that is not ours gives
 * TL_BAD_INPUT, with the file as the error's place.
 *
 * Results that are const belong to the recording and last until it is closed; they are read at the
 * first call and kept. A recording is for one thread at a time. In 2D, each tl_vec3 has z = 0 and
 * each rotation is about z, but arrays of plain numbers have the file's own widths. */
#ifndef TALUS_RECORD_RECORDING_H
#define TALUS_RECORD_RECORDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"
#include "geometry/trimesh.h"
#include "model/model.h"
#include "record/dataset.h"
#include "world/world.h"

#define TL_FORMAT_VERSION 1
#define TL_JOURNAL_SUFFIX ".partial"

typedef struct tl_recording tl_recording;

/* Opens `path`, which its contents show to be an HDF5 file or a journal; if there is no such file,
 * the journal `path`.partial. */
tl_status tl_recording_open(const char *path, tl_recording **recording, tl_error *error);

/* Takes NULL. */
void tl_recording_close(tl_recording *recording);

/* Whether tl_recording_open would find something that begins as an HDF5 file or a journal does:
 * this tells a recording from a scene. */
bool tl_recording_exists(const char *path);

/* ---- The run ---- */

typedef enum tl_run_status {
    TL_RUN_COMPLETE,
    TL_RUN_FAILED,
    TL_RUN_PARTIAL /* it has not ended: a journal, or a copy of one */
} tl_run_status;

/* "complete", "failed" or "partial", as in the file. */
const char *tl_run_status_name(tl_run_status status);

typedef struct tl_run_info {
    const char *path; /* the file that was opened */
    uint64_t file_size;
    bool journal;
    bool running; /* a journal that a process is writing now */
    int64_t format_version;
    int64_t physics_revision;
    const char *talus_version;
    const char *title;
    int dimensions;  /* 2 or 3 */
    double step;     /* s */
    double duration; /* s that the scene asked for */
    uint64_t seed;
    uint64_t hash; /* of the last frame */
    tl_run_status status;
    const char *message;
    tl_compression_method compression;
    int compression_level;
    double precision;   /* m; 0 for exact */
    size_t frame_count; /* at least 1 */
} tl_run_info;

const tl_run_info *tl_recording_info(const tl_recording *recording);

/* The scene as it ran. */
tl_status tl_recording_scene(tl_recording *recording, const char **yaml, tl_error *error);

/* ---- Frames ---- */

typedef struct tl_frames {
    size_t count;
    const double *times; /* s, finite and rising */
    const int64_t *steps;
    const uint64_t *hashes;
    const tl_vec3 *origins; /* m; to add to particle positions */
} tl_frames;

tl_status tl_recording_frames(tl_recording *recording, tl_frames *frames, tl_error *error);

/* That of the last frame, without reading the others. */
tl_status tl_recording_end_time(tl_recording *recording, double *time, tl_error *error);

/* The frame nearest to `time`; the earlier of two that are as near. */
size_t tl_frames_nearest(const tl_frames *frames, double time);

/* ---- Bodies ---- */

/* Whether a recording gives this type as meshes. No function of geometry/ takes such a shape. */
static inline bool tl_shape_has_meshes(tl_shape_type type)
{
    return type >= TL_SHAPE_HULL;
}

static inline bool tl_shape_has_convex_meshes(tl_shape_type type)
{
    return type == TL_SHAPE_HULL || type == TL_SHAPE_HULLS || type == TL_SHAPE_POLYGON;
}

/* A collider as a whole, or a named part of its mesh. */
typedef struct tl_recorded_surface {
    bool collide;
    uint64_t intersection; /* the layers on which it is seen */
} tl_recorded_surface;

typedef struct tl_recorded_shape {
    tl_shape shape; /* its pose is in its body's frame; all its numbers are finite */
    bool visible;
    const tl_trimesh *meshes; /* in its own frame; they have vertices, corners and bounds alone */
    size_t mesh_count;
    /* A collider's: at least one. If there are more, it is one mesh, and that has `surfaces`. */
    const tl_recorded_surface *surfaces;
    size_t surface_count;
    double scale; /* that its meshes are yet to be given; 0 for none. See drawn.h */
} tl_recorded_shape;

/* Copies share their shapes and looks: equal pointers and counts mean equal ones. */
typedef struct tl_recorded_body {
    const char *name;
    const char *type;  /* at its birth: "static", "kinematic" or "dynamic" */
    double mass;       /* kg */
    double born, died; /* s; NaN if it was not removed */
    bool fixed;        /* it never moves */
    const tl_recorded_shape *shapes;
    size_t shape_count;
    const tl_recorded_shape *looks; /* what is drawn: those, with meshes put in their place */
    size_t look_count;
    double scale;   /* an instance's, which those lack; 0 for a body. See drawn.h */
    size_t variety; /* an instance's: what tells its prototype from others */
} tl_recorded_body;

/* In the order of their birth. */
tl_status tl_recording_bodies(tl_recording *recording, const tl_recorded_body **bodies,
                              size_t *count, tl_error *error);

/* The same without `shapes` and `looks`, which may take long to read. */
tl_status tl_recording_roster(tl_recording *recording, const tl_recorded_body **bodies,
                              size_t *count, tl_error *error);

/* The names of the layers, by bit. There are none if all colliders are seen on every layer. */
tl_status tl_recording_layers(tl_recording *recording, const char *const **names, size_t *count,
                              tl_error *error);

/* An item for each body, which lasts until the next call. Poses are finite and in world
 * coordinates; that of an absent body is not set. */
tl_status tl_recording_poses(tl_recording *recording, size_t frame, const tl_pose **poses,
                             const tl_body_state **states, tl_error *error);

typedef struct tl_motion_window {
    size_t first_frame, frame_count;
    size_t first_body, body_count;
} tl_motion_window;

/* Writes the same for a window, as [frame_count, body_count]. */
tl_status tl_recording_motion(tl_recording *recording, tl_motion_window window, tl_pose *poses,
                              tl_body_state *states, tl_error *error);

/* ---- Joints and contacts ---- */

typedef struct tl_recorded_joint {
    const char *name;
    const char *type;
    int64_t bodies[2];  /* rows; -1 for the world */
    double broke;       /* s; NaN if it held */
    tl_vec3 anchors[2]; /* each in its body's frame */
} tl_recorded_joint;

tl_status tl_recording_joints(tl_recording *recording, const tl_recorded_joint **joints,
                              size_t *count, tl_error *error);

/* The first row of each frame's contacts, then the end of all; NULL if none were asked for. */
tl_status tl_recording_contact_offsets(tl_recording *recording, const uint64_t **offsets,
                                       tl_error *error);

/* A zeroed one is empty, and reading into it again uses its memory again. Free `items`. */
typedef struct tl_contact_rows {
    tl_contact_reading *items;
    size_t count;
} tl_contact_rows;

/* Gives TL_BAD_INPUT, naming the `output` key to change, if none were asked for. */
tl_status tl_recording_contacts(tl_recording *recording, size_t frame, tl_contact_rows *contacts,
                                tl_error *error);

/* ---- Fluids ---- */

/* What a solid is made of. Angles are in radians, and the cohesion includes the yield stress. */
typedef enum tl_solid_property {
    TL_SOLID_ELASTIC_MODULUS,
    TL_SOLID_POISSON_RATIO,
    TL_SOLID_FRICTION_ANGLE,
    TL_SOLID_DILATION_ANGLE,
    TL_SOLID_COHESION,
    TL_SOLID_VISCOSITY,
    TL_SOLID_FLOW_INDEX,
    TL_SOLID_HARDENING,
    TL_SOLID_CRITICAL_COMPRESSION,
    TL_SOLID_CRITICAL_STRETCH,
    TL_SOLID_WALL_FRICTION,
    TL_SOLID_PROPERTIES
} tl_solid_property;

extern const char *const tl_solid_property_names[TL_SOLID_PROPERTIES];

typedef struct tl_recorded_fluid {
    const char *name;
    double spacing;         /* m, finite and above 0 */
    double density;         /* kg/m³ */
    double particle_mass;   /* kg */
    uint64_t intersection;  /* its layers for rays */
    unsigned fields;        /* a bit for each tl_particle_field that was recorded */
    size_t frame_count;     /* frames that have particles; 0 if no field was recorded */
    const int64_t *frames;  /* [frame_count] their indices among all frames, rising */
    const int64_t *offsets; /* [frame_count + 1] their first rows in the fields' datasets */
    bool solid;
    const char *preset;                     /* a solid's; any text */
    double properties[TL_SOLID_PROPERTIES]; /* a solid's; not checked */
} tl_recorded_fluid;

/* A bit for each field that views can show of it: they take a solid's as zero in a liquid. */
static inline unsigned tl_recorded_fluid_shown(const tl_recorded_fluid *fluid)
{
    return fluid->fields | (fluid->solid ? 0U : TL_SOLID_FIELDS);
}

/* In the order of their ids. */
tl_status tl_recording_fluids(tl_recording *recording, const tl_recorded_fluid **fluids,
                              size_t *count, tl_error *error);

/* The index into `fluid->frames` of the one nearest to `frame`. It must have one. */
size_t tl_recorded_fluid_nearest(const tl_recorded_fluid *fluid, size_t frame);

/* One field of a fluid's particles in one frame, sorted by id. A zeroed one is empty, and reading
 * into it again uses its memory again. */
typedef struct tl_particle_rows {
    size_t count;
    int width;     /* as tl_particle_field_width */
    int64_t *ids;  /* [count] for TL_PARTICLE_ID */
    float *values; /* [count, width] for the other fields; positions lack the frame's origin */
} tl_particle_rows;

/* `frame` counts among all frames. Gives TL_BAD_INPUT, naming the `output` key to change, if the
 * field was not recorded or the frame has no particles recorded. */
tl_status tl_recording_particles(tl_recording *recording, size_t fluid, size_t frame,
                                 tl_particle_field field, tl_particle_rows *rows, tl_error *error);
void tl_particle_rows_free(tl_particle_rows *rows);

/* ---- Probes. Their values, the totals and all else over time are series: record/series.h ---- */

typedef struct tl_recorded_probe {
    const char *name; /* "gauge", or "gauge/3" for a copy */
    const char *type; /* "level" */
    const char *units;
    int width;
    size_t sample_count;
} tl_recorded_probe;

/* In the order of their ids. */
tl_status tl_recording_probes(tl_recording *recording, const tl_recorded_probe **probes,
                              size_t *count, tl_error *error);

/* ---- Events ---- */

typedef struct tl_recorded_event {
    int64_t step;
    double time;         /* s */
    const char *kind;    /* "out_of_bounds"; a later release may write kinds that we do not know */
    const char *subject; /* "" for none */
    const char *other;
    tl_vec3 position; /* world coordinates; NaN if it has none */
    tl_vec3 normal;
    double value;
} tl_recorded_event;

/* `dropped`, which may be NULL, counts those past the limit of a step, which have no row. */
tl_status tl_recording_event_count(tl_recording *recording, uint64_t *count, int64_t *dropped,
                                   tl_error *error);

/* Writes events `first` to `first + count - 1`; a few thousand at a time is quick. Their texts
 * belong to the recording. */
tl_status tl_recording_events(tl_recording *recording, uint64_t first, size_t count,
                              tl_recorded_event *events, tl_error *error);

/* ---- Expectations ---- */

typedef struct tl_expect_result {
    const char *text; /* tl_expect_def.text */
    double measured;  /* NaN if there was nothing to measure */
    bool passed;
} tl_expect_result;

/* None until the run has ended. */
tl_status tl_recording_expects(tl_recording *recording, const tl_expect_result **results,
                               size_t *count, tl_error *error);

/* ---- Any dataset or attribute, by path ---- */

/* Sets `*dataset` to NULL, and succeeds, if there is none at `path`. */
tl_status tl_recording_find(tl_recording *recording, const char *path, const tl_dataset **dataset,
                            tl_error *error);

/* Writes `count` rows from `first` on, in the dataset's own type: count * tl_dataset_width *
 * item_size bytes. Rows that it does not have are an error. */
tl_status tl_recording_read(tl_recording *recording, const tl_dataset *dataset, uint64_t first,
                            uint64_t count, void *rows, tl_error *error);

/* The same for a range of the second axis too, such as one body's history. */
tl_status tl_recording_read_columns(tl_recording *recording, const tl_dataset *dataset,
                                    uint64_t first, uint64_t count, uint64_t first_column,
                                    uint64_t column_count, void *rows, tl_error *error);

/* The attributes of a group or dataset, by name; none if there is nothing at `path`. Those of
 * "scene/parameters" are the scene's parameters. */
tl_status tl_recording_attributes(tl_recording *recording, const char *path,
                                  const tl_attribute **attributes, size_t *count, tl_error *error);

/* The names of what a group holds, in the order of strcmp; none if there is no such group. Those
 * of "snapshots" are the steps that have one. */
tl_status tl_recording_members(tl_recording *recording, const char *path, const char *const **names,
                               size_t *count, tl_error *error);

#endif
