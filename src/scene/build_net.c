/* Which keys give a deformable its mesh; grids and lines. */
#include "scene/build_deformable.h"

#include "scene/appetite.h"
#include "scene/values.h"

enum {
    BYTES_A_VERTEX = 400, /* while its mesh is built */
    USUAL_CELLS = 20      /* along a line, or a grid's longer edge */
};

bool tl_build_has_room(const tl_cursor *at, double vertex_count)
{
    const double total = (double)at->loader->vertex_count + vertex_count;
    if (total > TL_MOST_VERTICES) {
        return tl_cursor_fail(at, "brings the deformables to %.0f vertices; the most is %d", total,
                              TL_MOST_VERTICES);
    }
    return tl_appetite_check(at, vertex_count, "vertices", BYTES_A_VERTEX);
}

static void join_in_order(tl_net *net)
{
    for (uint32_t i = 0; i + 1 < net->vertex_count; i++) {
        const double half = tl_vec3_length(tl_vec3_sub(net->vertices[i + 1], net->vertices[i])) / 2;
        tl_net_add_link(net, i, i + 1, TL_LINK_THREAD);
        net->shares[i] += half;
        net->shares[i + 1] += half;
    }
}

static bool lay_line(const tl_cursor *at, tl_vec3 from, tl_vec3 to, double segments, tl_net *net)
{
    if (!tl_build_has_room(at, segments + 1)) {
        return false;
    }
    for (int i = 0; i < (int)segments; i++) {
        tl_net_add_vertex(net, tl_vec3_add_scaled(from, tl_vec3_sub(to, from), i / segments));
    }
    tl_net_add_vertex(net, to);
    join_in_order(net);
    return true;
}

bool tl_build_net_of(const tl_cursor *at, const tl_deformable_entry *entry,
                     const tl_polygons *polygons, tl_net *net)
{
    const int dimensions = at->loader->dimensions;
    if (!tl_build_has_room(at, (double)polygons->vertex_count)) {
        return false;
    }
    tl_net_cover(net, polygons, dimensions);
    if (entry->type != TL_DEFORMABLE_SOFT) {
        return net->triangle_count > 0 || tl_cursor_fail(at, "has no face with an area");
    }
    if (!tl_net_spring(net, polygons, dimensions, entry->braces) && entry->braces) {
        return TL_FAIL_AT_KEY(at, "braces",
                              "does nothing: the mesh has no inside, and no polygon of four "
                              "corners or more");
    }
    return net->link_count > 0 || tl_cursor_fail(at, "has no edge");
}

static bool join_as_listed(const tl_cursor *list, tl_net *net)
{
    for (size_t i = 0; i < tl_cursor_count(list); i++) {
        const tl_cursor item = tl_cursor_item(list, i);
        double ends[2] = {0};
        if (tl_read_numbers(&item, 2, 2, ends) == 0) {
            return false;
        }
        if (ends[0] != floor(ends[0]) || ends[1] != floor(ends[1]) || ends[0] == ends[1]) {
            return tl_cursor_fail(&item, "must be two different whole numbers");
        }
        if (tl_max(ends[0], ends[1]) >= (double)net->vertex_count) {
            return tl_cursor_fail(&item, "joins vertex %.0f, but there are %zu points, 0 to %zu",
                                  tl_max(ends[0], ends[1]), net->vertex_count,
                                  net->vertex_count - 1);
        }
        tl_net_add_link(net, (uint32_t)ends[0], (uint32_t)ends[1], TL_LINK_THREAD);
    }
    return net->link_count > 0 || tl_cursor_fail(list, "needs at least one edge");
}

static bool build_line(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net)
{
    if (!tl_cursor_has(at, "from") || !tl_cursor_has(at, "to")) {
        return tl_cursor_lacks(at, "both \"from\" and \"to\"");
    }
    const int usual = entry->type == TL_DEFORMABLE_SOFT ? 1 : USUAL_CELLS;
    return lay_line(at, entry->from, entry->to, entry->segments > 0 ? entry->segments : usual, net);
}

static bool build_points(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net)
{
    const tl_cursor list = tl_cursor_key(at, "points");
    const tl_cursor edges = tl_cursor_key(at, "edges");
    const size_t count = tl_cursor_count(&list);
    (void)entry;
    if (list.node == NULL) {
        return tl_cursor_lacks(at, "\"points\" beside \"edges\"");
    }
    if (count < 2) {
        return tl_cursor_fail(&list, "must be 2 points or more, not %zu", count);
    }
    bool read = tl_build_has_room(at, (double)count);
    for (size_t i = 0; read && i < count; i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        tl_vec3 point = {0};
        read = tl_read_vector(&item, &point);
        tl_net_add_vertex(net, point);
    }
    if (edges.node != NULL) {
        return read && join_as_listed(&edges, net);
    }
    join_in_order(net);
    return read;
}

/* The corners run anticlockwise, and the triangles share the diagonal from the first. */
static void add_cell(const tl_deformable_entry *entry, const uint32_t corners[4], double area,
                     tl_net *net)
{
    tl_net_add_triangle(net, corners[0], corners[1], corners[2]);
    tl_net_add_triangle(net, corners[0], corners[2], corners[3]);
    for (int i = 0; i < 4; i++) {
        net->shares[corners[i]] += area / 4;
    }
    if (entry->braces) {
        tl_net_add_link(net, corners[1], corners[3], TL_LINK_INNER);
    } else if (entry->type == TL_DEFORMABLE_SOFT) {
        tl_net_add_link(net, corners[0], corners[2], TL_LINK_SLACK);
    }
}

static void lay_grid(const tl_deformable_entry *entry, const double size[2], const double cells[2],
                     tl_net *net)
{
    const uint32_t across = (uint32_t)cells[0] + 1;
    const uint32_t rows = (uint32_t)cells[1] + 1;
    for (uint32_t j = 0; j < rows; j++) {
        for (uint32_t i = 0; i < across; i++) {
            tl_net_add_vertex(net, (tl_vec3){size[0] * ((i - cells[0] / 2) / cells[0]),
                                             size[1] * ((j - cells[1] / 2) / cells[1]), 0});
        }
    }
    for (uint32_t j = 0; j + 1 < rows; j++) {
        for (uint32_t i = 0; i + 1 < across; i++) {
            const uint32_t low = j * across + i;
            const uint32_t ring[] = {low, low + 1, low + across + 1, low + across, low};
            add_cell(entry, ring + (i + j) % 2, size[0] * size[1] / (cells[0] * cells[1]), net);
        }
    }
}

/* `axes` is how many numbers `size` has. One number of cells serves both. */
static bool read_cells(const tl_cursor *grid, const double size[2], size_t axes, double cells[2])
{
    const tl_cursor at = tl_cursor_key(grid, "cells");
    if (at.node == NULL) {
        for (size_t i = 0; i < axes; i++) {
            cells[i] = tl_max(floor(USUAL_CELLS * size[i] / tl_max(size[0], size[1]) + 0.5), 1);
        }
        return true;
    }
    const size_t count = tl_read_numbers(&at, 1, axes, cells);
    cells[1] = count == 1 ? cells[0] : cells[1];
    for (size_t i = 0; i < 2; i++) {
        const double whole = floor(cells[i] + 0.5);
        if (fabs(cells[i] - whole) > 1e-6) {
            return tl_cursor_fail(&at, "must be whole numbers, not %.10g", cells[i]);
        }
        cells[i] = whole;
    }
    return count > 0;
}

static bool build_grid(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net)
{
    const tl_cursor key = tl_cursor_key(at, "size");
    double size[2] = {0};
    double cells[2] = {0};
    if (key.node == NULL) {
        return tl_cursor_lacks(at, "\"size\" beside \"cells\"");
    }
    const size_t axes = tl_read_numbers(&key, at->loader->dimensions == 2 ? 1 : 2, 2, size);
    if (axes == 0 || !read_cells(at, size, axes, cells)) {
        return false;
    }
    if (axes == 1) {
        return lay_line(at, (tl_vec3){-size[0] / 2, 0, 0}, (tl_vec3){size[0] / 2, 0, 0}, cells[0],
                        net);
    }
    if (!tl_build_has_room(at, (cells[0] + 1) * (cells[1] + 1))) {
        return false;
    }
    lay_grid(entry, size, cells, net);
    return true;
}

/* One way to give a mesh. */
typedef struct net_source {
    const char *keys[5]; /* ends with NULL */
    bool (*build)(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net);
} net_source;

static const net_source sources[] = {
    {{"shape"}, tl_build_shape_net},          {{"file", "scale", "up", "weld"}, tl_build_file_net},
    {{"points", "edges"}, build_points},      {{"size", "cells"}, build_grid},
    {{"from", "to", "segments"}, build_line},
};

static const char *first_given(const tl_cursor *at, const net_source *source)
{
    const char *const *key = source->keys;
    while (*key != NULL && !tl_cursor_has(at, *key)) {
        key++;
    }
    return *key;
}

bool tl_build_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net)
{
    const net_source *chosen = NULL;
    for (size_t i = 0; i < TL_COUNT(sources); i++) {
        const char *key = first_given(at, &sources[i]);
        if (key != NULL && chosen != NULL) {
            return TL_FAIL_AT_KEY(at, key, "does nothing beside %s", first_given(at, chosen));
        }
        chosen = key != NULL ? &sources[i] : chosen;
    }
    if (chosen == NULL) {
        return tl_cursor_lacks(at, entry->type == TL_DEFORMABLE_CLOTH ? "\"size\" or \"file\""
                                   : entry->type == TL_DEFORMABLE_SOFT
                                       ? "\"shape\", \"file\", \"size\" or \"points\""
                                       : "\"from\" and \"to\", or \"points\"");
    }
    const bool built = chosen->build(at, entry, net);
    net->chain = entry->type != TL_DEFORMABLE_SOFT && net->triangle_count == 0;
    return built &&
           (!entry->braces || net->triangle_count > 0 ||
            TL_FAIL_AT_KEY(at, "braces", "does nothing to lines, which have no diagonals"));
}
