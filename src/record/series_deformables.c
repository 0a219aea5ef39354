#include "record/series_deformables.h"

#include <stdlib.h>

#include "record/reading.h"

const tl_quantity tl_measures[TL_MEASURE_COUNT] = {
    {"center_of_mass", TL_FLOAT64, TL_FORM_VECTOR, "m", "Centre of mass"},
    {"mean_velocity", TL_FLOAT64, TL_FORM_VECTOR, "m/s", "Velocity of the centre of mass"},
    {"min", TL_FLOAT64, TL_FORM_VECTOR, "m", "Least coordinates of any vertex"},
    {"max", TL_FLOAT64, TL_FORM_VECTOR, "m", "Greatest coordinates of any vertex"},
    {"kinetic_energy", TL_FLOAT64, TL_FORM_SCALAR, "J", "Kinetic energy of the vertices"},
    {"mean_stretch", TL_FLOAT64, TL_FORM_SCALAR, "1", "Mean of |length / rest length - 1|"},
    {"worst_stretch", TL_FLOAT64, TL_FORM_SCALAR, "1", "Greatest |length / rest length - 1|"},
    {"length", TL_FLOAT64, TL_FORM_SCALAR, "m", "Length of all edges"},
    {"area", TL_FLOAT64, TL_FORM_SCALAR, "m^2", "Area of all faces"},
    {"volume", TL_FLOAT64, TL_FORM_SCALAR, "m^3", "Volume that it fills or encloses"},
    {"torn", TL_INT64, TL_FORM_SCALAR, "1", "Edges torn so far"},
    {"state", TL_UINT8, TL_FORM_SCALAR, "1", "State: 0 absent, 1 awake, 2 asleep, 3 frozen"},
    {"position", TL_FLOAT64, TL_FORM_VECTOR, "m", "Position of the vertex"},
    {"velocity", TL_FLOAT32, TL_FORM_VECTOR, "m/s", "Velocity of the vertex"},
    {"stretch", TL_FLOAT64, TL_FORM_SCALAR, "1", "Length of the edge over its rest length, less 1"},
};

static const tl_vec3 none = {(double)NAN, (double)NAN, (double)NAN};

typedef tl_deformable_moment moment;

static tl_vec3 mean_by_mass(const moment *now)
{
    tl_vec3 sum = {0, 0, 0};
    double mass = 0;
    for (size_t i = 0; i < now->of->vertex_count; i++) {
        const double own = now->of->mesh->masses[i];
        sum = tl_vec3_add_scaled(sum, tl_vec3_sub(now->vectors[i], now->vectors[0]), own);
        mass += own;
    }
    return tl_vec3_add_scaled(now->vectors[0], sum, 1 / mass);
}

static tl_vec3 extreme(const moment *now, bool greatest)
{
    tl_vec3 found = now->vectors[0];
    for (size_t i = 1; i < now->of->vertex_count; i++) {
        found =
            greatest ? tl_vec3_max(found, now->vectors[i]) : tl_vec3_min(found, now->vectors[i]);
    }
    return found;
}

static double kinetic_energy(const moment *now)
{
    double sum = 0;
    for (size_t i = 0; i < now->of->vertex_count; i++) {
        sum += now->of->mesh->masses[i] * tl_vec3_dot(now->vectors[i], now->vectors[i]);
    }
    return sum / 2;
}

/* Over the edges that bear load: those neither slack nor torn. */
static double measure_edges(const moment *now, tl_measure measure)
{
    const tl_recorded_mesh *mesh = now->of->mesh;
    double sum = 0;
    double worst = 0;
    size_t count = 0;
    for (size_t i = 0; i < now->of->edge_count; i++) {
        if (!mesh->slack[i] && !tl_edge_is_torn(mesh, i, now->time)) {
            const double stretch = tl_edge_stretch(mesh, i, now->vectors);
            sum += measure == TL_MEASURE_LENGTH ? (1 + stretch) * mesh->rest_lengths[i]
                                                : fabs(stretch);
            worst = fmax(worst, fabs(stretch));
            count++;
        }
    }
    if (measure == TL_MEASURE_LENGTH || isnan(sum)) {
        return sum;
    }
    return count == 0                           ? (double)NAN
           : measure == TL_MEASURE_MEAN_STRETCH ? sum / (double)count
                                                : worst;
}

/* Its length is twice the triangle's area. */
static tl_vec3 area_normal(const moment *now, const uint32_t *corners)
{
    const tl_vec3 first = now->vectors[corners[0]];
    return tl_vec3_cross(tl_vec3_sub(now->vectors[corners[1]], first),
                         tl_vec3_sub(now->vectors[corners[2]], first));
}

static double area(const moment *now)
{
    const tl_recorded_mesh *mesh = now->of->mesh;
    double sum = 0;
    for (size_t i = 0; i < mesh->facet_count; i++) {
        if (tl_facet_is_there(mesh, i, now->time)) {
            sum += tl_vec3_length(area_normal(now, mesh->facets + 3 * i)) / 2;
        }
    }
    return sum;
}

/* Of a slab 1 m deep: its triangles, or else what its outline encloses. */
static double flat_volume(const moment *now)
{
    const tl_recorded_mesh *mesh = now->of->mesh;
    const tl_vec3 *at = now->vectors;
    double sum = 0;
    for (size_t i = 0; i < mesh->facet_count; i++) {
        if (tl_facet_is_there(mesh, i, now->time)) {
            sum += area_normal(now, mesh->facets + 3 * i).z;
        }
    }
    for (size_t i = 0; i < now->of->edge_count && mesh->facet_count == 0; i++) {
        if (mesh->exposed[i]) {
            sum += tl_vec3_cross(tl_vec3_sub(at[mesh->edges[2 * i]], at[0]),
                                 tl_vec3_sub(at[mesh->edges[2 * i + 1]], at[0]))
                       .z;
        }
    }
    return sum / 2;
}

/* By the divergence theorem. A solid's facets stay closed as it tears. */
static double volume(const moment *now)
{
    const tl_recorded_deformable *of = now->of;
    const tl_recorded_mesh *mesh = of->mesh;
    const bool filled = now->dimensions == 2 ? of->face_count > 0 : of->tetrahedron_count > 0;
    if (!filled && (!of->closed || mesh->first_tear <= now->time)) {
        return (double)NAN;
    }
    if (now->dimensions == 2) {
        return flat_volume(now);
    }
    double sum = 0;
    for (size_t i = 0; i < mesh->facet_count; i++) {
        const uint32_t *corners = mesh->facets + 3 * i;
        if (tl_facet_is_there(mesh, i, now->time)) {
            sum += tl_vec3_dot(area_normal(now, corners),
                               tl_vec3_sub(now->vectors[corners[0]], now->vectors[0]));
        }
    }
    return sum / 6;
}

tl_vec3 tl_measure_moment(const moment *now, tl_measure measure)
{
    switch (measure) {
    case TL_MEASURE_CENTER_OF_MASS:
    case TL_MEASURE_MEAN_VELOCITY:
        return mean_by_mass(now);
    case TL_MEASURE_MIN:
    case TL_MEASURE_MAX:
        return extreme(now, measure == TL_MEASURE_MAX);
    case TL_MEASURE_KINETIC_ENERGY:
        return (tl_vec3){.x = kinetic_energy(now)};
    case TL_MEASURE_AREA:
        return (tl_vec3){.x = area(now)};
    case TL_MEASURE_VOLUME:
        return (tl_vec3){.x = volume(now)};
    default:
        return (tl_vec3){.x = measure_edges(now, measure)};
    }
}

static tl_status measure_frame(tl_recording *recording, size_t id, size_t frame, tl_measure measure,
                               const moment *now, tl_vec3 *value, tl_error *error)
{
    tl_body_state state = TL_BODY_ABSENT;
    TL_TRY(tl_recording_deformable_state(recording, id, frame, &state, error));
    *value = none;
    if (measure == TL_MEASURE_STATE) {
        value->x = state;
    } else if (measure == TL_MEASURE_TORN) {
        value->x = (double)tl_deformable_torn_count(now->of, now->time);
    } else if (state != TL_BODY_ABSENT) {
        const bool moving =
            measure == TL_MEASURE_MEAN_VELOCITY || measure == TL_MEASURE_KINETIC_ENERGY;
        TL_TRY((moving ? tl_recording_vertex_velocities
                       : tl_recording_vertex_positions)(recording, id, frame, now->vectors, error));
        *value = tl_measure_moment(now, measure);
    }
    return TL_OK;
}

static tl_status measure_edge(tl_recording *recording, size_t id, size_t edge,
                              const tl_frames *frames, tl_vec3 *values, tl_error *error)
{
    const tl_recorded_deformable *of = NULL;
    TL_TRY(tl_recording_deformable(recording, id, &of, error));
    const uint32_t *ends = of->mesh->edges + 2 * edge;
    TL_TRY(tl_reading_vertex_history(recording, id, TL_VERTEX_POSITION, ends[0], values, error));
    tl_vec3 *others = tl_allocate(frames->count, sizeof *others);
    const tl_status status =
        tl_reading_vertex_history(recording, id, TL_VERTEX_POSITION, ends[1], others, error);
    for (size_t i = 0; i < frames->count; i++) {
        const double length = tl_vec3_length(tl_vec3_sub(others[i], values[i]));
        values[i].x = tl_edge_is_torn(of->mesh, edge, frames->times[i])
                          ? (double)NAN
                          : length / of->mesh->rest_lengths[edge] - 1;
    }
    free(others);
    return status;
}

tl_status tl_deformable_measure(tl_recording *recording, size_t id, tl_measure measure, size_t item,
                                tl_vec3 *values, tl_error *error)
{
    tl_frames frames;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    if (measure == TL_MEASURE_STRETCH) {
        return measure_edge(recording, id, item, &frames, values, error);
    }
    if (measure == TL_MEASURE_VELOCITY) {
        return tl_reading_vertex_history(recording, id, TL_VERTEX_VELOCITY, item, values, error);
    }
    if (measure == TL_MEASURE_POSITION) {
        TL_TRY(tl_reading_vertex_history(recording, id, TL_VERTEX_POSITION, item, values, error));
        for (size_t i = 0; i < frames.count; i++) {
            values[i] = tl_vec3_add(values[i], frames.origins[i]);
        }
        return TL_OK;
    }
    moment now = {.dimensions = recording->info.dimensions};
    TL_TRY(tl_recording_deformable(recording, id, &now.of, error));
    now.vectors = tl_allocate(now.of->vertex_count, sizeof *now.vectors);
    tl_status status = TL_OK;
    for (size_t i = 0; i < frames.count && status == TL_OK; i++) {
        now.time = frames.times[i];
        status = measure_frame(recording, id, i, measure, &now, &values[i], error);
    }
    free(now.vectors);
    tl_reading_free_deformables(recording);
    return status;
}
