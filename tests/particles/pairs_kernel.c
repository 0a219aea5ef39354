#include "particles/pairs_kernel.h"

#include <stdlib.h>

#include "particles/tile.h"

static void count_block(const tl_neighbors *neighbors, size_t index, const tl_record *layer,
                        uint8_t *pairs)
{
    const tl_particles *particles = neighbors->grid.particles;
    const int dimensions = particles->dimensions == 3 ? 3 : 2;
    const tl_block *block = &neighbors->grid.blocks[index];
    const tl_tile_frame frame = tl_tile_frame_of(neighbors, block, TL_IN_PLACE);
    tl_batches batches = {.end = neighbors->lists[index].entries};
    for (size_t i = block->first, end = i + block->count; i < end; i += TL_LANES) {
        batches = tl_batches_at(batches.end);
        const tl_vectors points = tl_tile_points(&frame, neighbors->grid.now, i, dimensions);
        TL_EACH_NEIGHBOR_IN_TURN (slots, batches) {
            const tl_records others = tl_gather_neighbors(layer, slots);
            const tl_vectors offsets = tl_offsets(&points, &others, dimensions);
            const tl_floats squared = tl_dot(&offsets, &offsets, dimensions);
            for (size_t lane = 0; lane < TL_LANES && i + lane < end; lane++) {
                const size_t row = (size_t)particles->id[i + lane] * particles->count;
                if (squared[lane] < 1) {
                    pairs[row + (size_t)others.value[3][lane]]++;
                }
            }
        }
    }
}

bool TL_VARIANT(count_pairs)(const tl_neighbors *neighbors, uint8_t *pairs)
{
    const tl_particles *particles = neighbors->grid.particles;
    float *ids = tl_particles_scratch(particles);
    for (size_t i = 0; i < particles->count; i++) {
        ids[i] = (float)particles->id[i];
    }
    for (size_t index = 0; index < neighbors->grid.block_count; index++) {
        tl_workspace *workspace = tl_neighbors_workspace(neighbors, index, 0);
        if (TL_VARIANT(tl_neighbors_prepare)(neighbors, index, workspace)) {
            tl_tile_load_points(neighbors, &neighbors->grid.blocks[index], ids,
                                workspace->layers[0], particles->dimensions == 3 ? 3 : 2);
            count_block(neighbors, index, workspace->layers[0], pairs);
        }
    }
    free(ids);
    return tl_neighbors_wear(neighbors) <= 1;
}
