#include "view/export/polydata.h"

#include <stdlib.h>

static void add_normals(tl_piece *piece)
{
    tl_attribute_rows *attribute = tl_piece_add_attribute(piece, TL_POLYDATA_NORMALS, 3, false);
    tl_vec3 *normals = tl_triangles_normals(&piece->mesh);
    for (size_t i = 0; i < piece->mesh.vertex_count; i++) {
        const float row[3] = {(float)normals[i].x, (float)normals[i].y, (float)normals[i].z};
        tl_buffer_append(&attribute->values, row, sizeof row);
    }
    free(normals);
}

tl_status tl_polydata_load(tl_polydata *cells, tl_stage *stage, const tl_actor *actor, size_t frame,
                           tl_error *error)
{
    TL_TRY(tl_stage_load(stage, actor, frame, error));
    if (actor->kind == TL_ACTOR_SURFACE && stage->dimensions == 3) {
        add_normals(&stage->piece);
    }
    tl_stage_place_in_world(stage);
    const tl_triangles *mesh = &stage->piece.mesh;
    const bool points = actor->kind == TL_ACTOR_PARTICLES;
    const size_t order = points ? 1 : 3;
    cells->cell_count = points ? mesh->vertex_count : mesh->count;
    cells->corner_count = order * cells->cell_count;
    cells->offsets = tl_allocate(cells->cell_count + 1, sizeof *cells->offsets);
    cells->connectivity = tl_allocate(cells->corner_count, sizeof *cells->connectivity);
    for (size_t i = 0; i <= cells->cell_count; i++) {
        cells->offsets[i] = (int64_t)(order * i);
    }
    for (size_t i = 0; i < cells->corner_count; i++) {
        cells->connectivity[i] = points ? (int64_t)i : mesh->corners[i];
    }
    return TL_OK;
}

void tl_polydata_free(tl_polydata *cells)
{
    free(cells->offsets);
    free(cells->connectivity);
}
