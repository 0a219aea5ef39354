#include "view/render/mould.h"

#include <stdlib.h>

#include "view/mesh/looks.h"

static const double WIDEST_CELL = 2; /* pixels, within which a mesh's vertices may become one */

/* A circle of a turned shape. */
typedef struct ring {
    double radius, height;
    double tilt; /* of its normal above the level, in radians */
} ring;

typedef struct key {
    uintptr_t source; /* a mesh's address, or a round shape's type */
    double measures[2];
} key;

/* A new mould has no vertices. */
static tl_mould *mould_for(tl_moulds *moulds, key wanted, bool *is_new)
{
    const size_t count = moulds->keys.count;
    const size_t index = tl_lookup_add(&moulds->keys, &wanted, sizeof wanted, count);
    *is_new = index == count;
    if (*is_new) {
        moulds->items = tl_reserve(moulds->items, &moulds->capacity, count + 1, sizeof(tl_mould *));
        moulds->items[index] = tl_allocate(1, sizeof(tl_mould));
    }
    return moulds->items[index];
}

/* `joined` adds the surface from the ring before up to this one. */
static void add_ring(tl_mould *mould, ring circle, uint32_t segments, bool joined)
{
    const uint32_t first = (uint32_t)mould->mesh.vertex_count;
    mould->normals = tl_resize(mould->normals, first + segments, sizeof *mould->normals);
    for (uint32_t i = 0; i < segments; i++) {
        const double x = cos(2 * M_PI * i / segments);
        const double y = sin(2 * M_PI * i / segments);
        tl_triangles_add_vertex(&mould->mesh,
                                (tl_vec3){x * circle.radius, y * circle.radius, circle.height});
        mould->normals[first + i] =
            (tl_vec3){x * cos(circle.tilt), y * cos(circle.tilt), sin(circle.tilt)};
        const uint32_t next = first + (i + 1) % segments;
        if (joined) {
            tl_triangles_add_quad(&mould->mesh, first + i - segments, next - segments, next,
                                  first + i);
        }
    }
}

/* With segments enough to be within a fifth of a pixel. */
const tl_mould *tl_moulds_round(tl_moulds *moulds, const tl_shape *shape, double scale)
{
    const double half = shape->type == TL_SHAPE_SPHERE ? 0 : shape->length / 2 / shape->radius;
    const int quarter = (int)tl_clamp(ceil(1.25 * sqrt(shape->radius * scale)), 2, 32);
    const uint32_t segments = 4 * (uint32_t)quarter;
    bool is_new = false;
    tl_mould *mould = mould_for(moulds, (key){shape->type, {half, quarter}}, &is_new);
    if (is_new && shape->type == TL_SHAPE_CYLINDER) {
        const ring rings[] = {{0, -half, -M_PI / 2}, {1, -half, -M_PI / 2}, {1, -half, 0},
                              {1, half, 0},          {1, half, M_PI / 2},   {0, half, M_PI / 2}};
        for (size_t i = 0; i < TL_COUNT(rings); i++) {
            add_ring(mould, rings[i], segments, i % 2 == 1);
        }
    }
    for (int cap = 0; cap < 2 && is_new && shape->type != TL_SHAPE_CYLINDER; cap++) {
        for (int i = cap == 1 && half == 0; i <= quarter; i++) {
            const double tilt = ((cap - 1) * quarter + i) * M_PI / 2 / quarter;
            add_ring(mould, (ring){cos(tilt), (2 * cap - 1) * half + sin(tilt), tilt}, segments,
                     cap + i > 0);
        }
    }
    return mould;
}

/* The first vertex in each cell stands for all (Rossignac and Borrel 1993). */
static void add_clustered(tl_triangles *triangles, const tl_trimesh *mesh, double cell)
{
    tl_lookup cells = {0};
    uint32_t *stand_ins = tl_allocate(mesh->vertex_count, sizeof *stand_ins);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const tl_vec3 at =
            tl_vec3_scale(tl_vec3_sub(mesh->vertices[i], mesh->bounds.min), 1 / cell);
        const int32_t place[3] = {(int32_t)at.x, (int32_t)at.y, (int32_t)at.z};
        stand_ins[i] = (uint32_t)tl_lookup_add(&cells, place, sizeof place, cells.count);
        if (stand_ins[i] == triangles->vertex_count) {
            tl_triangles_add_vertex(triangles, mesh->vertices[i]);
        }
    }
    for (size_t i = 0; i < 3 * mesh->facet_count; i += 3) {
        const uint32_t a = stand_ins[mesh->corners[i]];
        const uint32_t b = stand_ins[mesh->corners[i + 1]];
        const uint32_t c = stand_ins[mesh->corners[i + 2]];
        if (a != b && b != c && c != a) {
            tl_triangles_add(triangles, a, b, c);
        }
    }
    free(stand_ins);
    tl_lookup_free(&cells);
}

const tl_mould *tl_moulds_mesh(tl_moulds *moulds, const tl_trimesh *mesh, bool convex, double scale)
{
    const tl_vec3 size = tl_vec3_sub(mesh->bounds.max, mesh->bounds.min);
    const double longest = tl_max(size.x, tl_max(size.y, size.z));
    const double cell = tl_min(exp2(floor(log2(WIDEST_CELL / scale))), longest / 4);
    const double cells = longest / cell;
    const bool coarser = !convex && (double)mesh->facet_count > 8 * cells * cells;
    bool is_new = false;
    tl_mould *mould =
        mould_for(moulds, (key){(uintptr_t)mesh, {coarser ? cell : 0, convex}}, &is_new);
    if (!is_new) {
        return mould;
    }
    if (coarser) {
        add_clustered(&mould->mesh, mesh, cell);
    } else {
        tl_triangles_add_mesh(&mould->mesh, mesh, (tl_pose){.rotation = TL_QUAT_IDENTITY});
    }
    if (!convex) {
        tl_triangles_split_creases(&mould->mesh);
        mould->normals = tl_triangles_normals(&mould->mesh);
        mould->two_sided = true;
    }
    return mould;
}

void tl_mould_free(tl_mould *mould)
{
    tl_triangles_free(&mould->mesh);
    free(mould->normals);
    free(mould->values);
}

void tl_moulds_free(tl_moulds *moulds)
{
    for (size_t i = 0; i < moulds->keys.count; i++) {
        tl_mould_free(moulds->items[i]);
        free(moulds->items[i]);
    }
    free(moulds->items);
    tl_lookup_free(&moulds->keys);
}
