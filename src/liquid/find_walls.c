/* The patches near a block, and room for what kernels make of them. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "liquid/passes.h"

enum {
    NARROWEST_LANES = 4,
    WIDEST_VECTOR = 64 /* bytes */
};

static void find(const tl_liquid_pass *pass, size_t block, tl_patches *patches)
{
    const tl_neighbors *neighbors = &pass->liquid->neighbors;
    const tl_surfaces *surfaces = pass->liquid->surfaces;
    const double screen_reach = 1 + TL_SCREEN_MARGIN * pass->spacing;
    const tl_patch_query query = {
        .region = tl_neighbors_bounds(neighbors, block),
        .reach = pass->wall_search * neighbors->radius,
        .center = tl_neighbors_center(neighbors, block),
        .unit = neighbors->radius,
        .screen_reach = surfaces->screens ? screen_reach * neighbors->radius : 0,
    };
    tl_patches_find(surfaces, &query, patches);
    /* A splinter parts no liquid, and could not bear the push of the pairs that it dims. */
    for (size_t i = 0; surfaces->screens && i < patches->count + patches->screen_count; i++) {
        tl_patch *patch = &patches->items[i];
        patch->screens &= !(patch->heft > 0 && tl_patch_is_splinter(pass, patch));
    }
}

tl_patch_memo *tl_liquid_recall_walls(const tl_liquid_pass *pass, size_t block)
{
    const tl_neighbors *neighbors = &pass->liquid->neighbors;
    tl_patch_memo *memo = &neighbors->lists[block].walls;
    if (memo->valid) {
        return memo;
    }
    find(pass, block, &memo->patches);
    memo->valid = true;
    memo->first = neighbors->grid.blocks[block].first;
    memo->size = 0;
    if (memo->patches.faceted > 0) {
        const size_t vectors = neighbors->grid.blocks[block].count / NARROWEST_LANES + 1;
        memo->ends = tl_reserve(memo->ends, &memo->end_capacity, vectors, sizeof *memo->ends);
        memset(memo->ends, 0, vectors * sizeof *memo->ends);
    }
    return memo;
}

/* Lays the balls out as columns, from `room` on. A flat patch reaches everywhere. */
static void list_balls(const tl_liquid_pass *pass, struct tl_liquid_worker *worker, void *room)
{
    const size_t count = worker->patches.count - worker->patches.faceted;
    for (size_t column = 0; column < 4; column++) {
        worker->balls[column] = (float *)room + column * count;
    }
    for (size_t i = 0; i < count; i++) {
        const tl_patch *patch = &worker->patches.items[i];
        for (int axis = 0; axis < 3; axis++) {
            worker->balls[axis][i] = patch->middle[axis];
        }
        worker->balls[3][i] =
            patch->extent > 0 ? 1.002F * (patch->extent + pass->wall_search) : HUGE_VALF;
    }
}

struct tl_liquid_worker *tl_liquid_find_walls(const tl_liquid_pass *pass, size_t block, int worker,
                                              size_t touch_size)
{
    struct tl_liquid_worker *found = &pass->liquid->workers[worker];
    if (pass->liquid->surfaces->faceted) {
        found->memo = tl_liquid_recall_walls(pass, block);
        found->patches = found->memo->patches;
    } else {
        find(pass, block, &found->own_patches);
        found->patches = found->own_patches;
    }
    const tl_sheet_contacts *sheets = &pass->liquid->reactions.blocks[block].sheets;
    found->sheets = sheets->meeting_count > 0 ? sheets : NULL;
    const size_t count = found->patches.count + sheets->most_touches;
    const size_t each = touch_size + (size_t)TL_CORNER_VECTORS * WIDEST_VECTOR;
    const size_t balls = 4 * sizeof(float) * count + WIDEST_VECTOR;
    found->touch_memory = tl_reserve(found->touch_memory, &found->touch_bytes,
                                     count * each + balls + WIDEST_VECTOR, 1);
    char *start =
        found->touch_memory + WIDEST_VECTOR - (uintptr_t)found->touch_memory % WIDEST_VECTOR;
    found->touches = start;
    found->corners = start + count * touch_size;
    list_balls(pass, found, start + count * each);
    return found;
}

void tl_liquid_free_walls(struct tl_liquid_worker *worker)
{
    tl_patches_free(&worker->own_patches);
    free(worker->chosen);
    free(worker->sides);
    tl_sheet_feet_free(&worker->feet);
}
