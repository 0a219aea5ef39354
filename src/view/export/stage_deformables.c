/* An export's deformables: their own vertices in their own order, with what has not torn. */
#include <stdlib.h>
#include <string.h>

#include "view/export/stage.h"

enum {
    TUBE_SIDES = 8
};

static bool is_extruded(const tl_stage *stage)
{
    return stage->dimensions == 2 && stage->options->depth > 0;
}

void tl_stage_describe_deformable(const tl_stage *stage, const tl_recorded_deformable *source,
                                  tl_actor *actor)
{
    bool bare = false;
    for (size_t i = 0; i < source->edge_count; i++) {
        bare |= source->mesh->exposed[i] != 0;
    }
    actor->has_strands =
        bare && !is_extruded(stage) && (stage->dimensions == 3 || source->face_count == 0);
    actor->has_faces = source->face_count > 0 || is_extruded(stage);
    actor->spacing = 2 * source->radius;
}

static bool is_loose(const tl_drape *drape, size_t edge, tl_edge_role role)
{
    return drape->roles[edge] == role && !drape->faced[edge];
}

static void add_lines(tl_piece *piece, const tl_drape *drape, tl_edge_role role)
{
    for (size_t i = 0; i < drape->source->edge_count; i++) {
        if (is_loose(drape, i, role)) {
            tl_buffer_append(&piece->lines, drape->source->mesh->edges + 2 * i,
                             2 * sizeof(uint32_t));
        }
    }
}

/* The back's vertices follow the front's. A strand becomes a band. */
static void extrude(tl_piece *piece, const tl_drape *drape, double depth)
{
    const uint32_t back = (uint32_t)piece->mesh.vertex_count;
    tl_triangles_extrude(&piece->mesh, depth);
    for (size_t i = 0; i < drape->source->edge_count; i++) {
        const uint32_t *ends = drape->source->mesh->edges + 2 * i;
        if (is_loose(drape, i, TL_EDGE_STRAND)) {
            tl_triangles_add_quad(&piece->mesh, ends[1], ends[0], back + ends[0], back + ends[1]);
        }
    }
}

static void add_tubes(tl_stage *stage, size_t frame)
{
    const tl_drape *drape = &stage->drape;
    tl_triangles *mesh = &stage->piece.mesh;
    if (frame == 0) {
        free(stage->tube_turns);
        stage->tube_turns = tl_allocate(drape->source->edge_count, sizeof *stage->tube_turns);
    }
    mesh->vertex_count = mesh->count > 0 ? mesh->vertex_count : 0;
    tl_vec3 *normals = tl_allocate(tl_tube_vertex_count(TUBE_SIDES), sizeof *normals);
    for (size_t i = 0; i < drape->source->edge_count; i++) {
        if (is_loose(drape, i, TL_EDGE_STRAND)) {
            tl_tube tube = {{tl_drape_end(drape, i, 0), tl_drape_end(drape, i, 1)},
                            tl_min(drape->source->radius, 1e18),
                            TUBE_SIDES,
                            stage->tube_turns[i]};
            tl_triangles_add_tube(mesh, &tube, normals);
            stage->tube_turns[i] = tube.across;
        }
    }
    free(normals);
}

/* Its vertices cannot be split, so one with sharp edges goes without normals. */
static bool is_smooth(const tl_stage *stage)
{
    tl_triangles split = {0};
    tl_triangles_append(&split, &stage->piece.mesh);
    tl_triangles_split_creases(&split);
    const bool creased = split.vertex_count > stage->piece.mesh.vertex_count;
    tl_triangles_free(&split);
    return !creased || strcmp(stage->drape.source->type, "cloth") == 0;
}

/* An extruded one has each value twice. */
static tl_status add_fields(tl_stage *stage, size_t id, size_t frame, tl_error *error)
{
    tl_piece *piece = &stage->piece;
    const size_t count = stage->drape.mesh.vertex_count;
    tl_vec3 *velocities = tl_allocate(count, sizeof *velocities);
    float *stretches = tl_allocate(count, sizeof *stretches);
    const tl_status status =
        tl_recording_vertex_velocities(stage->recording, id, frame, velocities, error);
    tl_drape_stretches(&stage->drape, stretches);
    tl_attribute_rows *velocity = tl_piece_add_attribute(piece, "velocity", 3, false);
    tl_attribute_rows *stretch = tl_piece_add_attribute(piece, "stretch", 1, false);
    for (size_t i = 0; i < piece->mesh.vertex_count; i++) {
        const size_t own = i < count ? i : i - count;
        const tl_vec3 v = velocities[own];
        const float row[3] = {(float)v.x, (float)v.y, (float)v.z};
        tl_buffer_append(&velocity->values, row, sizeof row);
        tl_buffer_append(&stretch->values, &stretches[own], sizeof *stretches);
    }
    tl_attribute_fill(tl_piece_add_attribute(piece, "deformable", 1, true),
                      piece->mesh.vertex_count, id);
    free(velocities);
    free(stretches);
    return status;
}

tl_status tl_stage_load_deformable(tl_stage *stage, const tl_actor *actor, size_t frame,
                                   tl_error *error)
{
    tl_piece *piece = &stage->piece;
    tl_drape *drape = &stage->drape;
    const size_t number = tl_frame_range_number(&stage->frames, frame);
    TL_TRY(tl_drape_load(drape, stage->recording, actor->source, number, error));
    for (size_t i = 0; i < drape->mesh.vertex_count; i++) {
        drape->mesh.vertices[i] = tl_vec3_sub(drape->mesh.vertices[i], stage->anchor);
    }
    if (drape->present) {
        tl_triangles_append(&piece->mesh, &drape->mesh);
    }
    if (is_extruded(stage)) {
        extrude(piece, drape, stage->options->depth);
    }
    piece->smooth = frame == 0 ? is_smooth(stage) : piece->smooth;
    if (stage->casting.tubes && actor->has_strands) {
        add_tubes(stage, frame);
    } else if (!stage->casting.tubes && !is_extruded(stage)) {
        add_lines(piece, drape, TL_EDGE_STRAND);
        piece->strand_count = tl_piece_line_count(piece);
        add_lines(piece, drape, TL_EDGE_THREAD);
    }
    return stage->casting.fields ? add_fields(stage, actor->source, number, error) : TL_OK;
}
