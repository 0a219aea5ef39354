#include "view/render/garment.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    MOST_TUBE_VERTICES = 1 << 21 /* beyond which tubes get fewer sides */
};

/* Cloth is smooth however it folds; other surfaces keep their edges. */
static void build_faces(tl_mould *mould, const tl_shot_drape *shown)
{
    const tl_drape *drape = &shown->drape;
    tl_triangles *mesh = &mould->mesh;
    tl_triangles_clear(mesh);
    tl_triangles_append(mesh, &drape->mesh);
    if (strcmp(drape->source->type, "cloth") != 0) {
        tl_triangles_split_creases(mesh);
    }
    free(mould->normals);
    mould->normals = tl_triangles_normals(mesh);
    mould->two_sided = true;
    mould->dark_back = true;
    free(mould->values);
    mould->values = shown->values != NULL ? tl_allocate(mesh->vertex_count, sizeof(float)) : NULL;
    for (size_t i = 0; i < 3 * mesh->count && shown->values != NULL; i++) {
        mould->values[mesh->corners[i]] = shown->values[drape->mesh.corners[i]];
    }
}

static int choose_sides(double pixels, size_t count)
{
    int sides = 4 * (int)tl_clamp(ceil(0.9 * sqrt(pixels)), 1, 8);
    while (sides > 4 && count * tl_tube_vertex_count(sides) > MOST_TUBE_VERTICES) {
        sides -= 4;
    }
    return sides;
}

/* Adds the edges that have this role. */
static void add_tubes(tl_mould *mould, const tl_shot_drape *shown, tl_edge_role role, double radius,
                      double scale)
{
    const tl_drape *drape = &shown->drape;
    size_t count = 0;
    for (size_t i = 0; i < drape->source->edge_count; i++) {
        count += drape->roles[i] == role;
    }
    tl_tube tube = {.radius = radius, .sides = choose_sides(radius * scale, count)};
    const size_t each = tl_tube_vertex_count(tube.sides);
    const size_t total = mould->mesh.vertex_count + count * each + 1;
    mould->normals = tl_resize(mould->normals, total, sizeof *mould->normals);
    if (shown->values != NULL) {
        mould->values = tl_resize(mould->values, total, sizeof *mould->values);
    }
    for (size_t i = 0; i < drape->source->edge_count; i++) {
        if (drape->roles[i] != role) {
            continue;
        }
        const size_t first = mould->mesh.vertex_count;
        tube.ends[0] = tl_drape_end(drape, i, 0);
        tube.ends[1] = tl_drape_end(drape, i, 1);
        tl_triangles_add_tube(&mould->mesh, &tube, mould->normals + first);
        for (size_t k = 0; k < each && shown->values != NULL; k++) {
            mould->values[first + k] =
                shown->values[drape->source->mesh->edges[2 * i + 2 * k / each]];
        }
    }
}

void tl_garment_build(tl_garment *garment, const tl_shot_drape *shown, double scale,
                      double line_width)
{
    const double thinnest = 0.6 * line_width / scale;
    build_faces(&garment->faces, shown);
    tl_triangles_clear(&garment->tubes.mesh);
    add_tubes(&garment->tubes, shown, TL_EDGE_STRAND,
              tl_max(shown->drape.source->radius, 1.5 * thinnest), scale);
    add_tubes(&garment->tubes, shown, TL_EDGE_THREAD, thinnest, scale);
}

void tl_garment_free(tl_garment *garment)
{
    tl_mould_free(&garment->faces);
    tl_mould_free(&garment->tubes);
}
