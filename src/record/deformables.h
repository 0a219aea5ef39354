/* A recording's deformables, on the terms of record/recording.h. */
#ifndef TALUS_RECORD_DEFORMABLES_H
#define TALUS_RECORD_DEFORMABLES_H

#include "record/recording.h"

/* Every number of a vertex or an edge is in range. */
typedef struct tl_recorded_mesh {
    const uint32_t *edges;      /* [edge_count, 2] */
    const uint32_t *faces;      /* [face_count, 3] */
    const uint32_t *tetrahedra; /* [tetrahedron_count, 4] */
    const float *masses;        /* kg, by vertex */
    const float *rest_lengths;  /* m; this and the next three are by edge */
    const uint8_t *exposed;
    const uint8_t *slack;
    const double *torn_at; /* s; NaN if it held */
    double first_tear;     /* s; infinite if none did */

    /* All triangles that ever bound it: its faces, or of a solid that tears, the sides of its
     * tetrahedra. */
    size_t facet_count;
    const uint32_t *facets;      /* [facet_count, 3] */
    const uint32_t *facet_edges; /* [facet_count, 3]; TL_NO_INDEX for a side that is no edge */
    const double *facet_spans;   /* [facet_count, 2] s: from when, and until when */
} tl_recorded_mesh;

typedef struct tl_recorded_deformable {
    const char *name;
    const char *type; /* "cloth" */
    double radius;    /* m, finite and above 0 */
    bool closed;
    uint64_t intersection; /* the layers on which it is seen */
    size_t vertex_count;   /* at least 1 */
    size_t edge_count, face_count, tetrahedron_count, pin_count;
    const tl_recorded_mesh *mesh; /* NULL until tl_recording_deformable has given this one */
} tl_recorded_deformable;

/* In the order of their ids. */
tl_status tl_recording_deformables(tl_recording *recording,
                                   const tl_recorded_deformable **deformables, size_t *count,
                                   tl_error *error);

/* One of those, with its mesh. */
tl_status tl_recording_deformable(tl_recording *recording, size_t id,
                                  const tl_recorded_deformable **deformable, tl_error *error);

tl_status tl_recording_deformable_state(tl_recording *recording, size_t id, size_t frame,
                                        tl_body_state *state, tl_error *error);

/* Writes a vector for each vertex: NaN while it is absent. Positions are in world coordinates.
 * Reading the frames in order decodes each tile once. */
tl_status tl_recording_vertex_positions(tl_recording *recording, size_t id, size_t frame,
                                        tl_vec3 *positions, tl_error *error);
tl_status tl_recording_vertex_velocities(tl_recording *recording, size_t id, size_t frame,
                                         tl_vec3 *velocities, tl_error *error);

static inline bool tl_edge_is_torn(const tl_recorded_mesh *mesh, size_t edge, double time)
{
    return mesh->torn_at[edge] <= time;
}

static inline bool tl_facet_is_there(const tl_recorded_mesh *mesh, size_t facet, double time)
{
    return mesh->facet_spans[2 * facet] <= time && time < mesh->facet_spans[2 * facet + 1];
}

/* Its length over that at rest, less 1. */
static inline double tl_edge_stretch(const tl_recorded_mesh *mesh, size_t edge,
                                     const tl_vec3 *positions)
{
    const uint32_t *ends = mesh->edges + 2 * edge;
    const double length = tl_vec3_length(tl_vec3_sub(positions[ends[1]], positions[ends[0]]));
    return length / mesh->rest_lengths[edge] - 1;
}

/* These need its mesh: its mass in kg, and how many edges have torn by `time`. */
double tl_deformable_mass(const tl_recorded_deformable *deformable);
size_t tl_deformable_torn_count(const tl_recorded_deformable *deformable, double time);

#endif
