/* Each block spreads its particles onto a patch of nodes. The patches are added up in order. Each
 * block then reads its part of the sum back, and takes its particles' forces from that. */
#include "liquid/tension.h"

#include <stdlib.h>

#include "base/memory.h"
#include "liquid/material_passes.h"
#include "particles/shares.h"

static void reserve(tl_tension *surface, size_t blocks, int workers)
{
    const size_t before = surface->patch_capacity;
    surface->patches =
        tl_reserve(surface->patches, &surface->patch_capacity, blocks, sizeof *surface->patches);
    for (size_t i = before; i < surface->patch_capacity; i++) {
        surface->patches[i] = (tl_tension_patch){0};
    }
    if (surface->workers == NULL) {
        surface->worker_count = workers;
        surface->workers = tl_allocate((size_t)workers, sizeof *surface->workers);
    }
}

/* In nodes. */
static tl_bounds bounds_of(const tl_node_box *box)
{
    const tl_vec3 low = {(double)box->low[0], (double)box->low[1], (double)box->low[2]};
    return (tl_bounds){low, tl_vec3_add(low, (tl_vec3){box->size[0], box->size[1], box->size[2]})};
}

/* What comes before a patch's values. */
typedef struct letter {
    tl_node_box box;
    uint64_t number; /* its block's */
} letter;

/* Sends each patch to the ranks that may read its nodes, this one among them. */
static tl_buffer *send_patches(const tl_tension *surface, const tl_grid *grid)
{
    tl_ranks *ranks = grid->particles->ranks;
    const int64_t *cycle = surface->nodes.period;
    const tl_vec3 period = {(double)cycle[0], (double)cycle[1], (double)cycle[2]};
    tl_bounds reach = tl_bounds_of(NULL, 0);
    for (size_t i = 0; i < grid->block_count; i++) {
        reach = tl_bounds_join(reach, bounds_of(&surface->patches[i].box));
    }
    tl_bounds *reaches = tl_ranks_list_bounds(ranks, tl_bounds_widen(reach, TL_NODE_MARGIN));
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    for (size_t i = 0; i < grid->block_count; i++) {
        const tl_tension_patch *patch = &surface->patches[i];
        for (int rank = 0; rank < ranks->count; rank++) {
            if (tl_bounds_may_meet(bounds_of(&patch->box), reaches[rank], period)) {
                tl_buffer_append(&boxes[rank], &(letter){patch->box, grid->blocks[i].number},
                                 sizeof(letter));
                tl_buffer_append(&boxes[rank], patch->values,
                                 tl_node_box_count(&patch->box) * sizeof *patch->values);
            }
        }
    }
    free(reaches);
    return tl_ranks_deliver(ranks, boxes);
}

/* The first letter that any box has left, which it then passes; or NULL. */
static const letter *next_letter(const tl_buffer *boxes, size_t *read, int count)
{
    const letter *first = NULL;
    int from = 0;
    for (int rank = 0; rank < count; rank++) {
        const letter *own =
            read[rank] < boxes[rank].length ? (const void *)(boxes[rank].bytes + read[rank]) : NULL;
        if (own != NULL && (first == NULL || own->number < first->number)) {
            first = own;
            from = rank;
        }
    }
    if (first != NULL) {
        read[from] += sizeof *first + tl_node_box_count(&first->box) * sizeof(tl_node_value);
    }
    return first;
}

static void add_patches(tl_tension *surface, const tl_grid *grid)
{
    tl_ranks *ranks = grid->particles->ranks;
    tl_nodes_clear(&surface->nodes);
    if (ranks == NULL) {
        for (size_t i = 0; i < grid->block_count; i++) {
            tl_nodes_add(&surface->nodes, &surface->patches[i].box, surface->patches[i].values);
        }
        return;
    }
    tl_buffer *boxes = send_patches(surface, grid);
    size_t *read = tl_allocate((size_t)ranks->count, sizeof *read);
    for (const letter *one = NULL; (one = next_letter(boxes, read, ranks->count)) != NULL;) {
        tl_nodes_add(&surface->nodes, &one->box, (const void *)(one + 1));
    }
    free(read);
    tl_ranks_free_boxes(ranks, boxes);
}

void tl_tension_apply(const tl_liquid_pass *base, double duration)
{
    tl_liquid *liquid = base->liquid;
    const tl_grid *grid = &liquid->neighbors.grid;
    tl_tension *surface = &liquid->materials.surface;
    tl_material_pass pass = {.base = base, .strength = (float)duration};
    surface->volume = 1;
    for (int axis = 0; axis < liquid->particles->dimensions; axis++) {
        const double usual = TL_NODE_PITCH * TL_TICKS_A_SPACING;
        const double period = (double)grid->wrap.period[axis];
        const double count = floor(period / usual + 0.5);
        surface->nodes.period[axis] = (int64_t)count;
        surface->pitch[axis] = count > 0 ? period / count : usual;
        surface->inverse_pitch[axis] =
            (float)(1 / (surface->pitch[axis] * liquid->particles->tick));
        surface->volume *= (float)(TL_TICKS_A_SPACING / surface->pitch[axis]);
    }
    reserve(surface, grid->block_count, tl_pool_size(liquid->pool));
    tl_materials_run(&pass, TL_VARIANT_FOR(tl_tension_spread, liquid->simd));
    add_patches(surface, grid);
    tl_materials_run(&pass, TL_VARIANT_FOR(tl_tension_pull, liquid->simd));
}

void tl_tension_free(tl_tension *tension)
{
    for (size_t i = 0; i < tension->patch_capacity; i++) {
        free(tension->patches[i].values);
    }
    for (int i = 0; i < tension->worker_count; i++) {
        free(tension->workers[i].values);
    }
    free(tension->patches);
    free(tension->workers);
    tl_nodes_free(&tension->nodes);
}
