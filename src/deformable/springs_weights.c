/* The stiffness of edges. A face's strain is constant, and its three elongations fix it. Its
 * curvature follows from the angles at its three edges (Oñate and Zárate 2000; Grinspun et al.
 * 2006). Each has the energy of an isotropic sheet with a Poisson ratio of 0. */
#include <stdlib.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "deformable/springs.h"

/* Below this determinant a face is a sliver, which would be far stiffer than its neighbours. That
 * of half a square is 0.5. */
static const double sliver = 0.02;

/* How much stiffer a crumpled sheet can be than a flat one. */
static const double crumpling = 1.5;

typedef struct triangle {
    tl_vec3 edges[3]; /* each opposite that corner */
    double lengths[3];
    double area;
} triangle;

static triangle triangle_of(const tl_deformable_def *def, size_t face)
{
    const uint32_t *corners = def->faces[face].corners;
    triangle shape;
    for (int i = 0; i < 3; i++) {
        shape.edges[i] =
            tl_vec3_sub(def->vertices[corners[(i + 2) % 3]], def->vertices[corners[(i + 1) % 3]]);
        shape.lengths[i] = tl_vec3_length(shape.edges[i]);
    }
    shape.area = tl_vec3_length(tl_vec3_cross(shape.edges[0], shape.edges[1])) / 2;
    return shape;
}

/* The squared cosines between its edges. */
static tl_sym3 overlaps(const triangle *shape)
{
    double of[3];
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        const double cosine =
            tl_vec3_dot(shape->edges[i], shape->edges[j]) / (shape->lengths[i] * shape->lengths[j]);
        of[i] = cosine * cosine;
    }
    const double determinant =
        1 + 2 * of[0] * of[1] * of[2] - of[0] * of[0] - of[1] * of[1] - of[2] * of[2];
    const double own = 1 + tl_max(sliver - determinant, 0);
    return (tl_sym3){own, own, own, .xy = of[0], .yz = of[1], .xz = of[2]};
}

/* Lets one strain take whatever value costs least. */
static void release(tl_sym3 *matrix, int i)
{
    const tl_vec3 row = tl_sym3_apply(matrix, tl_vec3_axis(i));
    if (tl_vec3_at(row, i) > 0) {
        *matrix = tl_sym3_add(*matrix, tl_sym3_scale(tl_sym3_outer(row), -1 / tl_vec3_at(row, i)));
    }
}

/* Whether an edge of a face bears stress for it. */
static bool bears(const tl_springs *springs, uint32_t face, uint32_t edge)
{
    const tl_deformable *one = springs->one;
    const uint32_t *faces = one->def->edges[edge].faces;
    if (springs->slot_of[edge] == TL_NO_INDEX || (faces[0] != face && faces[1] != face)) {
        return false;
    }
    return springs->hinges ? tl_face_is_whole(springs->all, one, faces[0]) &&
                                 tl_face_is_whole(springs->all, one, faces[1])
                           : springs->all->torn[one->first_edge + edge] == 0;
}

/* 1/m: takes an edge's strain to the face's. An angle is shared by the faces that can bend. */
static double scale_of(const tl_springs *springs, uint32_t face, const triangle *shape, int i)
{
    const tl_deformable_def *def = springs->one->def;
    if (!springs->hinges) {
        return 1 / shape->lengths[i];
    }
    const uint32_t *faces = def->edges[def->faces[face].edges[i]].faces;
    const uint32_t other = faces[0] ^ faces[1] ^ face;
    const double beyond = springs->clamped[other] ? 0 : triangle_of(def, other).area;
    return shape->lengths[i] / (shape->area + beyond);
}

static void add_face(tl_springs *springs, uint32_t edge, int side)
{
    const tl_deformable_def *def = springs->one->def;
    const uint32_t face = def->edges[edge].faces[side];
    if (face == TL_NO_INDEX || !bears(springs, face, edge) ||
        (springs->hinges && springs->clamped[face])) {
        return;
    }
    const uint32_t *edges = def->faces[face].edges;
    const triangle shape = triangle_of(def, face);
    tl_sym3 matrix = springs->hinges ? overlaps(&shape) : tl_sym3_inverse(overlaps(&shape));
    double scales[3] = {0};
    for (int i = 0; i < 3; i++) {
        if (bears(springs, face, edges[i])) {
            scales[i] = scale_of(springs, face, &shape, i);
        } else {
            release(&matrix, i);
        }
    }
    const int own = edges[0] == edge ? 0 : edges[1] == edge ? 1 : 2;
    const double modulus = springs->hinges ? def->bending : def->stiffness;
    const tl_vec3 row = tl_vec3_scale(tl_sym3_apply(&matrix, tl_vec3_axis(own)),
                                      modulus * shape.area * scales[own]);
    const size_t slot = springs->slot_of[edge];
    springs->weights[0][slot] += (float)(tl_vec3_at(row, own) * scales[own]);
    for (int turn = 1; turn < 3; turn++) {
        const int i = (own + turn) % 3;
        if (scales[i] > 0) {
            springs->weights[2 * side + turn][slot] = (float)(tl_vec3_at(row, i) * scales[i]);
            springs->partners[2 * side + turn][slot] = springs->slot_of[edges[i]];
        }
    }
}

void tl_springs_weigh(tl_springs *springs, uint32_t edge)
{
    const tl_deformable *one = springs->one;
    const uint32_t slot = springs->slot_of[edge];
    if (slot == TL_NO_INDEX) {
        return;
    }
    if (!springs->coupled) {
        const bool torn = springs->all->torn[one->first_edge + edge] != 0;
        springs->weights[0][slot] =
            torn || one->def->edges[edge].slack ? 0 : (float)one->def->stiffness;
        return;
    }
    for (int n = 0; n < TL_STENCIL; n++) {
        springs->weights[n][slot] = 0;
        springs->partners[n][slot] = slot;
    }
    add_face(springs, edge, 0);
    add_face(springs, edge, 1);
}

bool tl_hinge_corners(const tl_deformable_def *def, size_t edge, uint32_t corners[4])
{
    const tl_edge_def *own = &def->edges[edge];
    if (own->faces[1] == TL_NO_INDEX) {
        return false;
    }
    for (int side = 0; side < 2; side++) {
        const uint32_t *face = def->faces[own->faces[side]].corners;
        corners[side] = own->ends[side];
        corners[2 + side] = face[0] ^ face[1] ^ face[2] ^ own->ends[0] ^ own->ends[1];
    }
    return corners[2] != corners[3];
}

double tl_hinge_at_rest(const tl_deformable_def *def, size_t edge, double slopes[4])
{
    uint32_t corners[4] = {0};
    tl_hinge_corners(def, edge, corners);
    const tl_vec3 from = def->vertices[corners[0]];
    const tl_vec3 along = tl_vec3_sub(def->vertices[corners[1]], from);
    const double length = tl_vec3_length(along);
    tl_vec3 normals[2];
    slopes[0] = slopes[1] = 0;
    for (int side = 0; side < 2; side++) {
        const tl_vec3 tip = tl_vec3_sub(def->vertices[corners[2 + side]], from);
        const double share = tl_vec3_dot(tip, along) / (length * length);
        normals[side] = side == 0 ? tl_vec3_cross(along, tip) : tl_vec3_cross(tip, along);
        slopes[2 + side] = length / tl_vec3_length(normals[side]);
        slopes[0] += fabs(1 - share) * slopes[2 + side];
        slopes[1] += fabs(share) * slopes[2 + side];
    }
    return tl_atan2(tl_vec3_dot(tl_vec3_cross(normals[1], normals[0]), along) / length,
                    tl_vec3_dot(normals[0], normals[1]));
}

/* N/m at each vertex, by Gershgorin's bound. */
static void sum_hinges(const tl_springs *springs, double *sums)
{
    const tl_schedule *schedule = &springs->schedule;
    double(*slopes)[4] = tl_allocate(schedule->count, sizeof *slopes);
    for (size_t slot = 0; slot < schedule->count; slot++) {
        if (schedule->items[slot] != TL_NO_INDEX) {
            tl_hinge_at_rest(springs->one->def, schedule->items[slot], slopes[slot]);
        }
    }
    for (size_t slot = 0; slot < schedule->count; slot++) {
        double row = 0;
        for (int n = 0; n < TL_STENCIL; n++) {
            const double *of = slopes[springs->partners[n][slot]];
            row += fabs((double)springs->weights[n][slot]) * (of[0] + of[1] + of[2] + of[3]);
        }
        for (int corner = 0; corner < 4 && schedule->items[slot] != TL_NO_INDEX; corner++) {
            sums[schedule->corners[corner][slot] - springs->one->first] +=
                slopes[slot][corner] * row;
        }
    }
    free(slopes);
}

/* A sheet is no stiffer than the Laplacian of its displacement. */
static void sum_faces(const tl_deformable_def *def, double *sums)
{
    for (size_t face = 0; face < def->face_count; face++) {
        const triangle shape = triangle_of(def, face);
        for (int i = 0; i < 9; i++) {
            sums[def->faces[face].corners[i / 3]] +=
                crumpling * def->stiffness / (4 * shape.area) *
                fabs(tl_vec3_dot(shape.edges[i / 3], shape.edges[i % 3]));
        }
    }
}

double tl_springs_stiffness(const tl_springs *springs)
{
    const tl_deformable_def *def = springs->one->def;
    double *sums = tl_allocate(def->vertex_count, sizeof *sums);
    if (springs->hinges) {
        sum_hinges(springs, sums);
    } else if (springs->coupled) {
        sum_faces(def, sums);
    } else {
        for (size_t i = 0; i < 2 * def->edge_count; i++) {
            sums[def->edges[i / 2].ends[i % 2]] += 2 * def->stiffness;
        }
    }
    const double most = tl_stiffness_of(def, sums);
    free(sums);
    return most;
}
