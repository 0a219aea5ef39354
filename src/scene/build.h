/* From the scene's tree to the model, a part at a time. Each function reports what is wrong, and
 * leaves the model fit for the next to find its own errors. */
#ifndef TALUS_SCENE_BUILD_H
#define TALUS_SCENE_BUILD_H

#include "base/elementary.h"
#include "scene/cursor.h"
#include "scene/tables.h"

#define TL_DEGREE (TL_PI / 180) /* rad */

/* In this order, since each refers to those before it. */
void tl_build_settings(const tl_cursor *root, tl_model *model);
void tl_build_materials(const tl_cursor *root);
void tl_build_bodies(const tl_cursor *root, tl_model *model);
void tl_build_timeline(const tl_cursor *root, tl_model *model);
void tl_build_joints(const tl_cursor *root, tl_model *model);
void tl_build_deformables(const tl_cursor *root, tl_model *model);
void tl_build_triggers(const tl_cursor *root, tl_model *model);
void tl_build_fluids(const tl_cursor *root, tl_model *model);
void tl_build_sources(const tl_cursor *root, tl_model *model);
void tl_build_waters(const tl_cursor *root, tl_model *model);
void tl_build_cues(const tl_cursor *root, tl_model *model);
void tl_build_probes(const tl_cursor *root, tl_model *model);
void tl_build_expects(const tl_cursor *root, tl_model *model);

/* The parts that they share. `entry` is what tl_read_record gave for `at`. */
bool tl_build_pose(const tl_cursor *at, const tl_placement_entry *entry, tl_pose *pose);
bool tl_build_shape(const tl_cursor *at, const tl_shape_entry *entry, tl_shape *shape);

/* What a collider takes from its shape's keys. Shapes with equal files and options share it all. */
typedef struct tl_built_shape {
    tl_shape shape;
    const char *const *surface_names; /* [name_count] a mesh's: see tl_surface_names */
    const uint16_t *named_surfaces;   /* [name_count] the surface that each names */
    size_t name_count;
    size_t surface_count;          /* 0 unless it is a mesh */
    const struct tl_trimesh *look; /* finer than what collides, in the shape's frame; or NULL */
} tl_built_shape;

/* A shape and its position, stretched by its body's `scale` along the body's axes. Each factor is
 * positive, and z is 1 in 2D. It is an error if the shape's type cannot take that form. */
bool tl_build_scaled_shape(const tl_cursor *at, const tl_shape_entry *entry, tl_vec3 scale,
                           tl_built_shape *built);

/* From a file's coordinates, by the axis that points `up` and the record's `scale`. */
bool tl_build_file_map(const tl_cursor *record, int up, tl_basis *map);

/* The mesh in the file that a TL_KEY_FILE gives, stretched by `scale`. NULL after an error. */
const struct tl_trimesh *tl_build_visual(const tl_cursor *file, tl_vec3 scale);

/* A shape that is no wall. A container's `lid` and `thickness` get a warning, not an error, so that
 * an alias of a tank's shape can serve. */
bool tl_build_region(const tl_cursor *at, const tl_shape_entry *entry, tl_shape *shape);

void tl_build_fill(const tl_cursor *at, tl_fill_def *fill);

/* Scales `vector`, the value of `key`, to unit length. */
bool tl_build_direction(const tl_cursor *record, const char *key, tl_vec3 *vector);

/* Checks that `min` is below `max` on every axis. */
bool tl_build_corners(const tl_cursor *record, tl_vec3 min, tl_vec3 max);

/* The `filter` of a record. Without one it takes `inherited`, or if that is NULL the default. */
void tl_build_filter(const tl_cursor *record, const tl_filter *inherited, tl_filter *filter);

/* The layers that a ray's `filter` lets it see. */
uint64_t tl_build_intersection(const tl_cursor *ray);

/* The layers that a field's `filter` lets it act on. */
uint64_t tl_build_physical(const tl_cursor *field);

/* The `motion` of a record; NULL if it has none. */
const tl_motion_def *tl_build_motion(const tl_cursor *record);

/* Of a vector, of angles or of one number, as the key's type says. */
bool tl_build_track(const tl_cursor *at, tl_track *track);

/* `seconds`, the value of `key`, in steps; `fallback` if it is NaN or no multiple of the step. */
int64_t tl_build_interval(const tl_cursor *record, const char *key, double seconds,
                          const tl_model *model, int64_t fallback);

/* A time in steps, rounded up; INT64_MAX if it is beyond all runs or the step is wrong. */
int64_t tl_build_steps(double seconds, const tl_model *model);

/* The fluid that is `name`, or -1. */
int tl_build_find_fluid(const tl_model *model, const char *name);

/* The water that a record's `water` names, or NULL. */
const struct tl_water_def *tl_build_find_water(const tl_cursor *record, const tl_model *model);

/* Gives a probe the water that it names, or the only one of a scene without fluids. */
void tl_build_probe_water(const tl_cursor *record, const tl_model *model, tl_probe_def *probe);

/* The limits, springs and motors of a joint whose anchors are known. */
void tl_build_freedoms(const tl_cursor *at, tl_joint_def *joint);

/* Refuses a fluid that nothing ever gives a particle. */
void tl_build_check_sources(const tl_cursor *root, const tl_model *model);

/* Moves a list made with tl_reserve into the scene's arena. */
void *tl_build_keep(tl_loader *loader, void *items, size_t count, size_t size);

/* A number that a scene leaves out is NaN in its entry. */
static inline double tl_given_or(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

#endif
