#include "view/mesh/drape.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* m; its square still fits single precision. */
static const double farthest = 1e18;

/* Returns a flag for each vertex, which the caller frees. */
static bool *replace_lost(tl_drape *drape)
{
    tl_triangles *mesh = &drape->mesh;
    bool *lost = tl_allocate(mesh->vertex_count, sizeof *lost);
    tl_vec3 stand_in = {0, 0, 0};
    bool any = false;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const tl_vec3 point = mesh->vertices[i];
        lost[i] = !drape->present || !(tl_vec3_dot(point, point) < farthest * farthest);
        stand_in = lost[i] || any ? stand_in : point;
        any |= !lost[i];
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->vertices[i] = lost[i] ? stand_in : mesh->vertices[i];
    }
    drape->present = any;
    return lost;
}

static void cast_edges(tl_drape *drape, const bool *lost)
{
    const tl_recorded_deformable *source = drape->source;
    const tl_recorded_mesh *mesh = source->mesh;
    const bool hidden = tl_drape_is_closed(drape) || source->tetrahedron_count > 0;
    free(drape->faced);
    drape->faced = tl_allocate(source->edge_count, sizeof *drape->faced);
    drape->roles = tl_resize(drape->roles, source->edge_count + 1, sizeof *drape->roles);
    for (size_t i = 0; i < source->edge_count; i++) {
        const bool gone = tl_edge_is_torn(mesh, i, drape->time) || lost[mesh->edges[2 * i]] ||
                          lost[mesh->edges[2 * i + 1]];
        drape->roles[i] = gone               ? TL_EDGE_GONE
                          : mesh->exposed[i] ? TL_EDGE_STRAND
                          : mesh->slack[i]   ? TL_EDGE_SEAM
                          : hidden           ? TL_EDGE_INNER
                                             : TL_EDGE_THREAD;
    }
}

static void add_faces(tl_drape *drape, const bool *lost)
{
    const tl_recorded_mesh *mesh = drape->source->mesh;
    for (size_t i = 0; i < mesh->facet_count; i++) {
        const uint32_t *c = mesh->facets + 3 * i;
        if (lost[c[0]] || lost[c[1]] || lost[c[2]] || !tl_facet_is_there(mesh, i, drape->time)) {
            continue;
        }
        tl_triangles_add(&drape->mesh, c[0], c[1], c[2]);
        for (size_t k = 3 * i; k < 3 * i + 3; k++) {
            const uint32_t edge = mesh->facet_edges[k];
            if (edge == TL_NO_INDEX) {
                continue;
            }
            drape->faced[edge] = true;
            if (drape->roles[edge] == TL_EDGE_THREAD) {
                drape->roles[edge] = TL_EDGE_INNER;
            }
        }
    }
}

tl_status tl_drape_load(tl_drape *drape, tl_recording *recording, size_t id, size_t frame,
                        tl_error *error)
{
    tl_frames frames;
    tl_body_state state = TL_BODY_ABSENT;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    TL_TRY(tl_recording_deformable(recording, id, &drape->source, error));
    TL_TRY(tl_recording_deformable_state(recording, id, frame, &state, error));
    tl_triangles *mesh = &drape->mesh;
    mesh->count = 0;
    mesh->vertex_count = drape->source->vertex_count;
    mesh->vertices = tl_reserve(mesh->vertices, &mesh->vertex_capacity, mesh->vertex_count,
                                sizeof *mesh->vertices);
    TL_TRY(tl_recording_vertex_positions(recording, id, frame, mesh->vertices, error));
    drape->time = frames.times[frame];
    drape->present = state != TL_BODY_ABSENT;
    bool *lost = replace_lost(drape);
    cast_edges(drape, lost);
    add_faces(drape, lost);
    free(lost);
    return TL_OK;
}

void tl_drape_free(tl_drape *drape)
{
    tl_triangles_free(&drape->mesh);
    free(drape->roles);
    free(drape->faced);
    *drape = (tl_drape){0};
}

void tl_drape_stretches(const tl_drape *drape, float *stretches)
{
    const tl_recorded_mesh *mesh = drape->source->mesh;
    memset(stretches, 0, drape->mesh.vertex_count * sizeof *stretches);
    for (size_t i = 0; i < drape->source->edge_count; i++) {
        const float stretch = (float)tl_edge_stretch(mesh, i, drape->mesh.vertices);
        for (size_t end = 0; end < 2 && drape->roles[i] != TL_EDGE_GONE && !mesh->slack[i]; end++) {
            float *worst = &stretches[mesh->edges[2 * i + end]];
            *worst = fabsf(stretch) > fabsf(*worst) && isfinite(stretch) ? stretch : *worst;
        }
    }
}

/* Each end has a pole and a ring for every four sides. */
size_t tl_tube_vertex_count(int sides)
{
    return 2 * (1 + (size_t)(sides / 4) * (size_t)sides);
}

static void join_rings(tl_triangles *mesh, uint32_t first, uint32_t sides)
{
    const uint32_t last = (uint32_t)mesh->vertex_count - 1;
    for (uint32_t i = 0; i < sides; i++) {
        const uint32_t next = (i + 1) % sides;
        tl_triangles_add(mesh, first, first + 1 + next, first + 1 + i);
        for (uint32_t ring = first + 1; ring + sides < last; ring += sides) {
            tl_triangles_add_quad(mesh, ring + i, ring + next, ring + sides + next,
                                  ring + sides + i);
        }
        tl_triangles_add(mesh, last, last - sides + i, last - sides + next);
    }
}

void tl_triangles_add_tube(tl_triangles *mesh, tl_tube *tube, tl_vec3 *normals)
{
    const tl_vec3 span = tl_vec3_sub(tube->ends[1], tube->ends[0]);
    const tl_vec3 along = tl_vec3_length(span) > 0 ? tl_vec3_normalize(span) : tl_vec3_axis(2);
    tl_vec3 across = tl_vec3_add_scaled(tube->across, along, -tl_vec3_dot(tube->across, along));
    if (tl_vec3_length(across) < 0.1) {
        across = tl_vec3_cross(along, tl_vec3_axis(fabs(along.z) < 0.9 ? 2 : 0));
    }
    tube->across = across = tl_vec3_normalize(across);
    const tl_vec3 beside = tl_vec3_cross(along, across);
    const uint32_t first = (uint32_t)mesh->vertex_count;
    const int quarter = tube->sides / 4;
    for (int ring = 0; ring < 2 * quarter + 2; ring++) {
        const int end = ring > quarter;
        const double tilt = (ring - end - quarter) * M_PI / 2 / quarter;
        const bool pole = ring == 0 || ring == 2 * quarter + 1;
        for (int i = 0; i < (pole ? 1 : tube->sides); i++) {
            const double turn = 2 * M_PI * i / tube->sides;
            const tl_vec3 out =
                tl_vec3_add_scaled(tl_vec3_scale(across, cos(turn)), beside, sin(turn));
            *normals = tl_vec3_add_scaled(tl_vec3_scale(out, cos(tilt)), along, sin(tilt));
            tl_triangles_add_vertex(mesh,
                                    tl_vec3_add_scaled(tube->ends[end], *normals++, tube->radius));
        }
    }
    join_rings(mesh, first, (uint32_t)tube->sides);
}
