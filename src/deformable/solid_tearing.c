/* A cell is gone once one of its edges tears, and an edge once all its cells are. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "deformable/solid.h"

static const int cell_edges[6][2] = {{0, 1}, {0, 2}, {1, 2}, {0, 3}, {1, 3}, {2, 3}};

static uint64_t key_of(uint64_t a, uint64_t b)
{
    return a < b ? a << 32 | b : b << 32 | a;
}

/* The deformable's edges sort before the cells' uses of them. */
void tl_solid_list_edges(tl_solid *solid, tl_arena *arena)
{
    const tl_deformable *one = solid->one;
    const size_t edges = one->def->edge_count;
    const size_t uses = 6 * solid->schedule.count;
    const size_t each = solid->all->model->dimensions == 3 ? 6 : 3;
    uint64_t *keys = tl_allocate(edges + uses, sizeof *keys);
    uint32_t *items = tl_allocate(edges + uses, sizeof *items);
    solid->tearing = tl_arena_allocate(arena, solid->schedule.count / TL_GROUP, sizeof(bool));
    solid->edges = tl_arena_allocate(arena, uses, sizeof *solid->edges);
    solid->starts = tl_arena_allocate(arena, 2 * edges, sizeof *solid->starts);
    solid->around = tl_arena_allocate(arena, uses, sizeof *solid->around);
    size_t count = 0;
    for (; count < edges; count++) {
        const uint32_t *ends = one->def->edges[count].ends;
        keys[count] = key_of(one->first + ends[0], one->first + ends[1]);
        items[count] = (uint32_t)count;
    }
    for (size_t use = 0; use < uses; use++) {
        solid->edges[use] = TL_NO_INDEX;
        if (use % 6 < each && solid->schedule.items[use / 6] != TL_NO_INDEX) {
            uint32_t *const *corners = solid->schedule.corners;
            const int *ends = cell_edges[use % 6];
            keys[count] = key_of(corners[ends[0]][use / 6], corners[ends[1]][use / 6]);
            items[count++] = (uint32_t)(edges + use);
        }
    }
    tl_sort_keyed(keys, items, count);
    for (size_t i = 0, edge = 0, listed = 0; i < count; i++) {
        if (items[i] < edges) {
            edge = items[i];
            solid->starts[2 * edge] = listed;
        } else {
            solid->edges[items[i] - edges] = (uint32_t)edge;
            solid->around[listed++] = (uint32_t)((items[i] - edges) / 6);
        }
        solid->starts[2 * edge + 1] = listed;
    }
    free(keys);
    free(items);
}

void tl_solid_drop_cells(tl_solid *solid, uint32_t edge)
{
    for (size_t n = solid->starts[2 * (size_t)edge]; n < solid->starts[2 * (size_t)edge + 1]; n++) {
        solid->volume[solid->around[n]] = 0;
    }
}

static bool is_intact(const tl_solid *solid, uint32_t edge)
{
    return edge != TL_NO_INDEX && solid->all->torn[solid->one->first_edge + edge] == 0;
}

static bool has_cells(const tl_solid *solid, size_t edge)
{
    bool has = false;
    for (size_t n = solid->starts[2 * edge]; n < solid->starts[2 * edge + 1]; n++) {
        has |= solid->volume[solid->around[n]] > 0;
    }
    return has;
}

static void tear_with_orphans(tl_solid *solid, size_t id, size_t edge)
{
    tl_deformable_tear(solid->all, id, (uint32_t)edge);
    for (size_t n = 6 * solid->starts[2 * edge]; n < 6 * solid->starts[2 * edge + 1]; n++) {
        const uint32_t other = solid->edges[6 * (size_t)solid->around[n / 6] + n % 6];
        if (is_intact(solid, other) && !has_cells(solid, other)) {
            tl_deformable_tear(solid->all, id, other);
        }
    }
}

static bool is_overstretched(const tl_solid *solid, uint32_t edge)
{
    const tl_deformable *one = solid->one;
    const uint32_t *ends = one->def->edges[edge].ends;
    const tl_vec3 span = tl_vec3_sub(tl_vertex_position(solid->all, one->first + ends[1]),
                                     tl_vertex_position(solid->all, one->first + ends[0]));
    return tl_vec3_length(span) > (1 + one->def->tear) * tl_edge_length(one->def, edge);
}

void tl_solid_tear(tl_solid *solid, size_t id)
{
    const size_t uses = 6 * (size_t)TL_GROUP;
    for (size_t group = 0; group < solid->schedule.count / TL_GROUP; group++) {
        for (size_t use = group * uses; solid->tearing[group] && use < (group + 1) * uses; use++) {
            const uint32_t edge = solid->edges[use];
            if (is_intact(solid, edge) && is_overstretched(solid, edge)) {
                tear_with_orphans(solid, id, edge);
            }
        }
        solid->tearing[group] = false;
    }
}
