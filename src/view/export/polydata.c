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

/* Of `order` corners each. Without `corners`, those count up from 0. */
static tl_polycells make_cells(const uint32_t *corners, size_t count, size_t order)
{
    const tl_polycells cells = {count, order * count, tl_allocate(count + 1, sizeof(int64_t)),
                                tl_allocate(order * count, sizeof(int64_t))};
    for (size_t i = 0; i <= count; i++) {
        cells.offsets[i] = (int64_t)(order * i);
    }
    for (size_t i = 0; i < cells.corner_count; i++) {
        cells.connectivity[i] = corners != NULL ? corners[i] : (int64_t)i;
    }
    return cells;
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
    *cells = (tl_polydata){0};
    if (actor->kind == TL_ACTOR_PARTICLES) {
        cells->kinds[TL_CELL_POINT] = make_cells(NULL, mesh->vertex_count, 1);
    } else {
        cells->kinds[TL_CELL_TRIANGLE] = make_cells(mesh->corners, mesh->count, 3);
    }
    if (actor->kind == TL_ACTOR_DEFORMABLE) {
        cells->kinds[TL_CELL_LINE] =
            make_cells(tl_piece_lines(&stage->piece), tl_piece_line_count(&stage->piece), 2);
    }
    return TL_OK;
}

void tl_polydata_free(tl_polydata *cells)
{
    for (size_t i = 0; i < TL_CELL_KINDS; i++) {
        free(cells->kinds[i].offsets);
        free(cells->kinds[i].connectivity);
    }
}
