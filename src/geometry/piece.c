#include "geometry/piece.h"

#include <stdlib.h>
#include <string.h>

#include "base/sets.h"
#include "base/sort.h"

#define NONE UINT32_MAX

/* Of the volume that is being parted: less than this is left by rounding. */
static const double least_share = 1e-7;

/* A connected set of edges. It has a negative volume if it is the wall of a hole or a cavity. */
typedef struct shell {
    tl_bounds bounds;
    double volume;
    uint32_t owner; /* the shell whose piece it is part of, or NONE */
    tl_piece piece;
    uint32_t first_edge; /* of a list of those of its piece */
} shell;

static uint32_t *nones(size_t count)
{
    return memset(tl_resize(NULL, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static tl_piece piece_with_room(size_t points, size_t edges, size_t faces)
{
    return (tl_piece){.points = tl_resize(NULL, points, sizeof(tl_vec3)),
                      .edges = tl_resize(NULL, edges, sizeof(tl_piece_edge)),
                      .faces = tl_resize(NULL, faces, sizeof(tl_piece_face))};
}

void tl_piece_free(tl_piece *piece)
{
    free(piece->points);
    free(piece->edges);
    free(piece->faces);
}

void tl_pieces_add(tl_pieces *pieces, tl_piece piece)
{
    pieces->items = tl_reserve(pieces->items, &pieces->capacity, pieces->count + 1, sizeof piece);
    pieces->items[pieces->count++] = piece;
}

void tl_pieces_free(tl_pieces *pieces)
{
    for (size_t i = 0; i < pieces->count; i++) {
        tl_piece_free(&pieces->items[i]);
    }
    free(pieces->items);
    *pieces = (tl_pieces){0};
}

/* Writes the shell of each point, and returns their number. */
static uint32_t label_shells(const tl_piece *whole, uint32_t *label)
{
    for (uint32_t i = 0; i < whole->point_count; i++) {
        label[i] = i;
    }
    for (uint32_t i = 0; i < whole->edge_count; i++) {
        tl_sets_join(label, whole->edges[i].from, whole->edges[i].to);
    }
    return (uint32_t)tl_sets_number(label, whole->point_count);
}

static void measure_shells(const tl_piece *whole, const uint32_t *label, shell *shells,
                           uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        shells[i] = (shell){tl_bounds_of(NULL, 0), .first_edge = NONE};
    }
    for (uint32_t i = 0; i < whole->point_count && count > 1; i++) {
        const tl_vec3 point = whole->points[i];
        shells[label[i]].bounds =
            tl_bounds_join(shells[label[i]].bounds, (tl_bounds){point, point});
    }
    for (uint32_t i = 0; i < whole->edge_count; i++) {
        const tl_piece_edge e = whole->edges[i];
        const tl_vec3 from = whole->points[e.from];
        const tl_vec3 left = tl_vec3_sub(whole->faces[e.left].center, from);
        const tl_vec3 right = tl_vec3_sub(whole->faces[e.right].center, from);
        const tl_vec3 along = tl_vec3_sub(whole->points[e.to], from);
        shells[label[e.from]].volume +=
            tl_vec3_dot(from, tl_vec3_cross(along, tl_vec3_sub(left, right))) / 6;
    }
}

/* The least solid shell round a hollow one. */
static uint32_t owner_of(const shell *shells, uint32_t count, const shell *hollow)
{
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(hollow->bounds.min, hollow->bounds.max), 0.5);
    uint32_t owner = NONE;
    for (uint32_t i = 0; i < count; i++) {
        if (shells[i].volume > -hollow->volume &&
            tl_bounds_overlap(shells[i].bounds, (tl_bounds){middle, middle}) &&
            (owner == NONE || shells[i].volume < shells[owner].volume)) {
            owner = i;
        }
    }
    return owner;
}

/* Each face's centre is a point of its plane before, and its centroid after. */
static void measure_faces(tl_piece *piece)
{
    tl_vec3 *moments = tl_allocate(piece->face_count, sizeof *moments);
    for (uint32_t i = 0; i < piece->edge_count; i++) {
        const tl_piece_edge e = piece->edges[i];
        for (int side = 0; side < 2; side++) {
            const uint32_t f = side == 0 ? e.left : e.right;
            tl_piece_face *face = &piece->faces[f];
            const tl_vec3 from = tl_vec3_sub(piece->points[e.from], face->center);
            const tl_vec3 to = tl_vec3_sub(piece->points[e.to], face->center);
            const double area = (0.5 - side) * tl_vec3_dot(tl_vec3_cross(from, to), face->normal);
            face->area += area;
            moments[f] = tl_vec3_add_scaled(moments[f], tl_vec3_add(from, to), area);
        }
    }
    for (uint32_t f = 0; f < piece->face_count; f++) {
        tl_piece_face *face = &piece->faces[f];
        if (face->area > 0) {
            face->center = tl_vec3_add_scaled(face->center, moments[f], 1 / (3 * face->area));
        }
    }
    free(moments);
}

/* Copies the edges of a list, with their faces. `face_place` is all NONE before and after. */
static void fill_piece(const tl_piece *whole, shell *own, const uint32_t *next_edge,
                       const uint32_t *point_place, uint32_t *face_place)
{
    tl_piece *piece = &own->piece;
    const size_t most_faces = 2 * (size_t)piece->edge_count;
    const tl_piece room =
        piece_with_room(piece->point_count, piece->edge_count,
                        most_faces < whole->face_count ? most_faces : whole->face_count);
    *piece = (tl_piece){room.points, room.edges, room.faces, piece->point_count,
                        .volume = piece->volume};
    for (uint32_t i = own->first_edge; i != NONE; i = next_edge[i]) {
        const tl_piece_edge e = whole->edges[i];
        for (int side = 0; side < 2; side++) {
            const uint32_t f = side == 0 ? e.left : e.right;
            if (face_place[f] == NONE) {
                face_place[f] = piece->face_count;
                piece->faces[piece->face_count++] = (tl_piece_face){
                    whole->faces[f].normal, whole->points[e.from], 0, whole->faces[f].facet};
            }
        }
        piece->points[point_place[e.from]] = whole->points[e.from];
        piece->points[point_place[e.to]] = whole->points[e.to];
        piece->edges[piece->edge_count++] = (tl_piece_edge){
            point_place[e.from], point_place[e.to], face_place[e.left], face_place[e.right]};
    }
    for (uint32_t i = own->first_edge; i != NONE; i = next_edge[i]) {
        face_place[whole->edges[i].left] = face_place[whole->edges[i].right] = NONE;
    }
    measure_faces(piece);
}

/* Adds the connected pieces of `whole`, and frees it. */
static void add_connected(tl_pieces *pieces, tl_piece *whole, double least_volume)
{
    uint32_t *label = nones(whole->point_count);
    uint32_t *point_place = nones(whole->point_count);
    uint32_t *face_place = nones(whole->face_count);
    uint32_t *next_edge = nones(whole->edge_count);
    const uint32_t count = label_shells(whole, label);
    shell *shells = tl_allocate(count, sizeof *shells);
    measure_shells(whole, label, shells, count);
    for (uint32_t i = 0; i < count; i++) {
        shell *own = &shells[i];
        own->owner = own->volume > least_volume    ? i
                     : own->volume < -least_volume ? owner_of(shells, count, own)
                                                   : NONE;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (shells[i].owner != NONE) {
            shells[shells[i].owner].piece.volume += shells[i].volume;
        }
    }
    for (uint32_t i = whole->edge_count; i-- > 0;) {
        const tl_piece_edge e = whole->edges[i];
        if (shells[label[e.from]].owner != NONE) {
            shell *owner = &shells[shells[label[e.from]].owner];
            next_edge[i] = owner->first_edge;
            owner->first_edge = i;
            owner->piece.edge_count++;
            for (int end = 0; end < 2; end++) {
                uint32_t *place = &point_place[end == 0 ? e.from : e.to];
                *place = *place == NONE ? owner->piece.point_count++ : *place;
            }
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (shells[i].owner == i) {
            fill_piece(whole, &shells[i], next_edge, point_place, face_place);
            tl_pieces_add(pieces, shells[i].piece);
        }
    }
    free(label);
    free(point_place);
    free(face_place);
    free(next_edge);
    free(shells);
    tl_piece_free(whole);
}

/* Pairs each side of a triangle with one that runs the other way. */
static void pair_sides(const tl_trimesh *mesh, tl_piece *whole)
{
    const size_t count = 3 * mesh->facet_count;
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    uint32_t *facets = tl_resize(NULL, count, sizeof *facets);
    for (size_t i = 0; i < count; i++) {
        const uint64_t from = mesh->corners[i];
        const uint64_t to = mesh->corners[i % 3 == 2 ? i - 2 : i + 1];
        keys[i] = from < to ? from << 33 | to << 1 : to << 33 | from << 1 | 1;
        facets[i] = (uint32_t)(i / 3);
    }
    tl_sort_keyed(keys, facets, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] >> 1 == keys[first] >> 1) {
            end++;
        }
        for (size_t i = first, other = end - 1; i < other; i++, other--) {
            whole->edges[whole->edge_count++] = (tl_piece_edge){
                (uint32_t)(keys[i] >> 33), (uint32_t)(keys[i] >> 1), facets[i], facets[other]};
        }
    }
    free(keys);
    free(facets);
}

void tl_pieces_add_mesh(tl_pieces *pieces, const tl_trimesh *mesh, tl_vec3 origin)
{
    tl_piece whole =
        piece_with_room(mesh->vertex_count, 3 * mesh->facet_count / 2, mesh->facet_count);
    while (whole.point_count < mesh->vertex_count) {
        whole.points[whole.point_count] = tl_vec3_sub(mesh->vertices[whole.point_count], origin);
        whole.point_count++;
    }
    for (uint32_t f = 0; f < mesh->facet_count; f++) {
        whole.faces[whole.face_count++] = (tl_piece_face){
            tl_trimesh_normal(mesh, f), tl_vec3_sub(tl_trimesh_corner(mesh, f, 0), origin), 0, f};
    }
    pair_sides(mesh, &whole);
    const double size = tl_vec3_length(tl_vec3_sub(mesh->bounds.max, mesh->bounds.min));
    add_connected(pieces, &whole, 1e-14 * size * size * size);
}

/* Where the outlines of faces go out through a cut (0) and come back (1): lists of new points, in
 * order along each face's line of the cut. */
typedef struct crossings {
    uint32_t *first[2]; /* by face */
    uint32_t *next[2];  /* by point */
} crossings;

static void note_crossing(crossings *lists, const tl_piece *below, tl_cut cut, uint32_t face,
                          int kind)
{
    const uint32_t point = below->point_count;
    const tl_vec3 line = tl_vec3_cross(below->faces[face].normal, cut.normal);
    uint32_t *link = &lists->first[kind][face];
    while (*link != NONE &&
           tl_vec3_dot(line, tl_vec3_sub(below->points[point], below->points[*link])) > 0) {
        link = &lists->next[kind][*link];
    }
    lists->next[kind][point] = *link;
    *link = point;
}

static void close_faces(tl_piece *below, const crossings *lists)
{
    const uint32_t cap = below->face_count - 1;
    for (uint32_t face = 0; face < cap; face++) {
        uint32_t out = lists->first[0][face];
        uint32_t back = lists->first[1][face];
        for (; out != NONE && back != NONE;
             out = lists->next[0][out], back = lists->next[1][back]) {
            below->edges[below->edge_count++] = (tl_piece_edge){out, back, face, cap};
        }
    }
}

/* What lies in the cut counts as above it, so that the cap takes the place of such faces. */
static tl_piece part_below(const tl_piece *piece, tl_cut cut, double near)
{
    const size_t most_points = (size_t)piece->point_count + piece->edge_count;
    tl_piece below =
        piece_with_room(most_points, 2 * (size_t)piece->edge_count, piece->face_count + 1);
    uint32_t *place = nones(piece->point_count);
    for (uint32_t i = 0; i < piece->point_count; i++) {
        if (tl_cut_height(cut, piece->points[i]) < -near) {
            place[i] = below.point_count;
            below.points[below.point_count++] = piece->points[i];
        }
    }
    memcpy(below.faces, piece->faces, piece->face_count * sizeof *piece->faces);
    below.faces[piece->face_count] =
        (tl_piece_face){cut.normal, tl_vec3_scale(cut.normal, cut.offset), 0, TL_CUT_FACE};
    below.face_count = piece->face_count + 1;
    crossings lists = {{nones(piece->face_count), nones(piece->face_count)},
                       {nones(most_points), nones(most_points)}};
    for (uint32_t i = 0; i < piece->edge_count; i++) {
        tl_piece_edge e = piece->edges[i];
        e = place[e.from] != NONE ? e : (tl_piece_edge){e.to, e.from, e.right, e.left};
        if (place[e.from] == NONE) {
            continue;
        }
        uint32_t to = place[e.to];
        if (to == NONE) {
            const tl_vec3 inner = piece->points[e.from];
            const tl_vec3 outer = piece->points[e.to];
            const double depth = -tl_cut_height(cut, inner);
            const double height = tl_cut_height(cut, outer);
            below.points[below.point_count] =
                height <= near ? outer
                               : tl_vec3_add_scaled(inner, tl_vec3_sub(outer, inner),
                                                    depth / (depth + height));
            note_crossing(&lists, &below, cut, e.left, 0);
            note_crossing(&lists, &below, cut, e.right, 1);
            to = below.point_count++;
        }
        below.edges[below.edge_count++] = (tl_piece_edge){place[e.from], to, e.left, e.right};
    }
    close_faces(&below, &lists);
    for (int kind = 0; kind < 2; kind++) {
        free(lists.first[kind]);
        free(lists.next[kind]);
    }
    free(place);
    return below;
}

void tl_pieces_add_cut(tl_pieces *pieces, tl_piece piece, tl_cut cut, double near)
{
    for (int side = 0; side < 2; side++) {
        tl_piece part = part_below(&piece, side == 0 ? cut : tl_cut_reverse(cut), near);
        add_connected(pieces, &part, least_share * piece.volume);
    }
}
