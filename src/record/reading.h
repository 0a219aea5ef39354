/* The inside of a tl_recording, for the files that read its parts. */
#ifndef TALUS_RECORD_READING_H
#define TALUS_RECORD_READING_H

#include <stdint.h>

#include "record/deformables.h"
#include "record/layout.h"
#include "record/recording.h"
#include "record/series_path.h"
#include "record/store.h"
#include "record/wheels.h"

#define TL_ANY_ROWS UINT64_MAX

/* All rows of some columns of a tiled dataset. */
typedef struct tl_history {
    const tl_dataset *dataset; /* NULL while it is unused */
    uint64_t first, count;     /* columns */
    void *items;
} tl_history;

/* A pointer is NULL until its part has been read. All lie in the store's arena. */
struct tl_recording {
    tl_store *store;
    tl_run_info info;
    size_t body_count, joint_count, wheel_count;
    tl_frames frames;
    tl_recorded_body *bodies;
    bool has_shapes;
    const tl_recorded_joint *joints;
    const tl_recorded_body *wheels, *drawn;
    const uint64_t *contact_offsets;
    const char **body_names;
    const tl_recorded_fluid *fluids;
    size_t fluid_count;
    const struct tl_recorded_water *waters;
    size_t water_count;
    const struct tl_recorded_cluster *clusters;
    size_t cluster_count;
    const struct tl_stay *stays;
    const tl_recorded_body *stay_bodies;
    size_t stay_count;
    const tl_recorded_shape *shapes, *looks, *visuals; /* by row of /shapes; the last by mesh */
    uint64_t shape_count, mesh_count;
    struct tl_wet_rows *wet_rows; /* by fluid */
    tl_recorded_deformable *deformables;
    struct tl_deformable_reader *deformable_readers;
    size_t deformable_count;
    const tl_recorded_probe *probes;
    size_t probe_count;
    const char *const *observers; /* their names */
    size_t observer_count;
    tl_lookup entries[TL_SECTION_COUNT]; /* from the names in a section of series */
    const char **event_names;
    uint64_t event_name_count;
    tl_lookup event_kinds; /* to their index in `event_kind_texts` */
    tl_buffer event_kind_texts;
    const tl_expect_result *expects;
    size_t expect_count;
    const char *yaml;
    tl_buffer scratch;
    tl_motion_window held; /* of the next two; from here on nothing is in the arena */
    tl_pose *poses;
    tl_body_state *states;
    struct tl_held_frames *held_vertices;
    tl_history histories[TL_MOTION_COLUMNS + TL_LOAD_COLUMNS + TL_ROLLING_COLUMNS];
};

/* Opens the file on a descriptor, which it takes over, also when it fails. */
tl_status tl_recording_adopt(int file, const char *name, tl_recording **recording, tl_error *error);
tl_status tl_recording_adopt_part(int file, const char *name, uint64_t size,
                                  tl_recording **recording, tl_error *error);

/* The dataset of a quantity in a group, which must be there with the layout's type and width, and
 * with `*rows` rows. If that is TL_ANY_ROWS, it is set. */
tl_status tl_reading_need(tl_recording *recording, const char *group, const tl_quantity *quantity,
                          uint64_t *rows, const tl_dataset **dataset, tl_error *error);

/* The same, of a tiled dataset whose columns are not the bodies, joints or wheels. */
tl_status tl_reading_need_tiled(tl_recording *recording, const char *group,
                                const tl_quantity *quantity, uint64_t *rows, size_t columns,
                                const tl_dataset **dataset, tl_error *error);

/* As tl_reading_need, and reads it whole: an array of its type, or of pointers to texts. */
tl_status tl_reading_load(tl_recording *recording, const char *group, const tl_quantity *quantity,
                          uint64_t *rows, void **values, tl_error *error);

/* Loads columns that have their rows in common. */
tl_status tl_reading_load_all(tl_recording *recording, const char *group,
                              const tl_quantity *quantities, size_t count, uint64_t *rows,
                              void **columns, tl_error *error);

/* Loads `count` + 1 offsets, and refuses those that fall or pass `end`. */
tl_status tl_reading_offsets(tl_recording *recording, const char *group,
                             const tl_quantity *quantity, uint64_t count, uint64_t end,
                             const uint64_t **offsets, tl_error *error);

/* An attribute's value, or `otherwise` if the node has none of that kind. */
const char *tl_reading_text(const tl_node *node, const char *name, const char *otherwise);
double tl_reading_number(const tl_node *node, const char *name, double otherwise);

/* A group's attribute `intersection`; all layers without one. */
uint64_t tl_reading_layers(const tl_node *node);

/* Refuses times that are not finite and rising. */
tl_status tl_reading_check_times(const tl_recording *recording, const char *path,
                                 const double *times, size_t count, tl_error *error);

/* The groups below `section` that have an `index`, in its order. */
tl_status tl_reading_entries(tl_recording *recording, const char *section, const tl_node ***nodes,
                             size_t *count, tl_error *error);

/* A vertex's row of a column of tl_vertex_columns in each frame, as it is stored. */
tl_status tl_reading_vertex_history(tl_recording *recording, size_t id, size_t column,
                                    size_t vertex, tl_vec3 *vectors, tl_error *error);

/* Gives a mesh that has all else its facets. */
void tl_reading_facets(tl_arena *arena, const tl_recorded_deformable *of, tl_recorded_mesh *mesh);

/* Lets go of the frames of vertices that are held. */
void tl_reading_free_deformables(tl_recording *recording);

/* The bodies' names alone. */
tl_status tl_reading_body_names(tl_recording *recording, const char *const **names,
                                tl_error *error);

/* Gives each body its shapes and looks. */
tl_status tl_reading_shapes(tl_recording *recording, tl_recorded_body *bodies, tl_error *error);

/* Once they are read: gives one its shapes and looks, if those rows of /shapes are there. */
tl_status tl_reading_dress(const tl_recording *recording, uint64_t first, uint64_t count,
                           int64_t visual, tl_recorded_body *body, tl_error *error);

/* Gives the colliders their surfaces, and each of the meshes, which lie in the file's order, those
 * of its facets. */
tl_status tl_reading_surfaces(tl_recording *recording, tl_recorded_shape *shapes,
                              uint64_t shape_count, tl_trimesh *meshes, uint64_t mesh_count,
                              tl_error *error);

static inline bool tl_reading_pose_is_finite(tl_pose pose)
{
    return isfinite(tl_vec3_dot(pose.position, (tl_vec3){0, 0, 0}) + 0 * pose.rotation.x +
                    0 * pose.rotation.y + 0 * pose.rotation.z + 0 * pose.rotation.w);
}

/* Writes 16 hexadecimal digits. */
typedef struct tl_hash_text {
    char digits[17];
} tl_hash_text;
tl_hash_text tl_reading_hash_text(uint64_t hash);

#endif
