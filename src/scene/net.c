#include "scene/net.h"

#include <stdlib.h>

#include "base/sort.h"

uint32_t tl_net_add_vertex(tl_net *net, tl_vec3 position)
{
    const size_t count = net->vertex_count + 1;
    net->vertices = tl_reserve(net->vertices, &net->vertex_capacity, count, sizeof position);
    net->shares = tl_reserve(net->shares, &net->share_capacity, count, sizeof *net->shares);
    net->vertices[net->vertex_count] = position;
    net->shares[net->vertex_count] = 0;
    return (uint32_t)net->vertex_count++;
}

void tl_net_add_triangle(tl_net *net, uint32_t a, uint32_t b, uint32_t c)
{
    net->corners =
        tl_reserve(net->corners, &net->triangle_capacity, net->triangle_count + 1, 3 * sizeof a);
    uint32_t *corners = net->corners + 3 * net->triangle_count++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

void tl_net_add_link(tl_net *net, uint32_t a, uint32_t b, tl_link_kind kind)
{
    net->links = tl_reserve(net->links, &net->link_capacity, net->link_count + 1, sizeof(tl_link));
    net->links[net->link_count++] = (tl_link){{a, b}, kind};
}

void tl_net_free(tl_net *net)
{
    free(net->vertices);
    free(net->shares);
    free(net->corners);
    free(net->links);
    *net = (tl_net){0};
}

/* An edge is mentioned by each link, and then by the side opposite each corner. */
static tl_link mention(const tl_net *net, size_t index)
{
    if (index < net->link_count) {
        return net->links[index];
    }
    const size_t corner = index - net->link_count;
    const uint32_t *corners = net->corners + corner / 3 * 3;
    return (tl_link){{corners[(corner + 1) % 3], corners[(corner + 2) % 3]}, TL_LINK_INNER};
}

/* The edge of each mention, for the caller to free. */
static uint32_t *number_edges(const tl_net *net, size_t count, size_t *edge_count)
{
    uint64_t *keys = tl_allocate(count, sizeof *keys);
    uint32_t *order = tl_allocate(count, sizeof *order);
    uint32_t *numbers = tl_allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        const tl_link link = mention(net, i);
        const bool falling = link.ends[0] > link.ends[1];
        keys[i] = (uint64_t)link.ends[falling] * net->vertex_count + link.ends[!falling];
        order[i] = (uint32_t)i;
    }
    tl_sort_keyed(keys, order, count);
    for (size_t i = 0; i < count; i++) {
        numbers[order[i]] = i > 0 && keys[i] == keys[i - 1] ? numbers[order[i - 1]] : order[i];
    }
    *edge_count = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = numbers[i] == i ? (uint32_t)(*edge_count)++ : numbers[numbers[i]];
    }
    free(keys);
    free(order);
    return numbers;
}

/* `turns` counts, by edge, the triangles that run along it less those that run against it. */
static void attach_faces(const tl_net *net, const uint32_t *numbers, tl_edge_def *edges,
                         tl_face_def *faces, int *turns)
{
    for (size_t corner = 0; corner < 3 * net->triangle_count; corner++) {
        const uint32_t number = numbers[net->link_count + corner];
        tl_edge_def *edge = &edges[number];
        faces[corner / 3].corners[corner % 3] = net->corners[corner];
        faces[corner / 3].edges[corner % 3] = number;
        if (edge->faces[1] == TL_NO_INDEX) {
            edge->faces[edge->faces[0] != TL_NO_INDEX] = (uint32_t)(corner / 3);
        }
        edge->exposed = false;
        turns[number] += mention(net, net->link_count + corner).ends[0] == edge->ends[0] ? 1 : -1;
    }
}

/* In 2D the rim of the triangles is an outline; in 3D a closed surface has none. Returns whether
 * there is one. */
static bool mark_rim(tl_edge_def *edges, size_t count, const int *turns, bool flat)
{
    bool rim = false;
    for (size_t i = 0; i < count; i++) {
        rim |= turns[i] != 0;
        edges[i].exposed |= flat && turns[i] != 0;
        if (flat && turns[i] < 0) {
            const uint32_t first = edges[i].ends[0];
            edges[i].ends[0] = edges[i].ends[1];
            edges[i].ends[1] = first;
        }
    }
    return rim;
}

void tl_net_join(const tl_net *net, int dimensions, tl_arena *arena, tl_deformable_def *def)
{
    const size_t mentions = net->link_count + 3 * net->triangle_count;
    uint32_t *numbers = number_edges(net, mentions, &def->edge_count);
    tl_edge_def *edges = tl_arena_allocate(arena, def->edge_count, sizeof *edges);
    tl_face_def *faces = tl_arena_allocate(arena, net->triangle_count, sizeof *faces);
    int *turns = tl_allocate(def->edge_count, sizeof *turns);
    for (size_t i = 0, next = 0; i < mentions; i++) {
        if (numbers[i] == next) {
            const tl_link link = mention(net, i);
            edges[next++] = (tl_edge_def){.ends = {link.ends[0], link.ends[1]},
                                          .faces = {TL_NO_INDEX, TL_NO_INDEX},
                                          .exposed = link.kind == TL_LINK_THREAD,
                                          .slack = link.kind == TL_LINK_SLACK};
        }
    }
    attach_faces(net, numbers, edges, faces, turns);
    const bool rim = mark_rim(edges, def->edge_count, turns, dimensions == 2);
    def->edges = edges;
    def->faces = faces;
    def->face_count = net->triangle_count;
    def->closed = net->triangle_count > 0 && (dimensions == 2 || !rim);
    def->chain = net->chain;
    free(turns);
    free(numbers);
}

double tl_enclosed_volume(const tl_deformable_def *def, int dimensions)
{
    double sum = 0;
    for (size_t face = 0; face < def->face_count; face++) {
        tl_vec3 arms[3];
        for (int i = 0; i < 3; i++) {
            arms[i] = tl_vec3_sub(def->vertices[def->faces[face].corners[i]], def->vertices[0]);
        }
        sum += dimensions == 2 ? tl_twice_area(arms[0], arms[1], arms[2]) / 2
                               : tl_vec3_dot(arms[0], tl_vec3_cross(arms[1], arms[2])) / 6;
    }
    return sum;
}
