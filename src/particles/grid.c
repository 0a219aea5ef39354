#include "particles/grid.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "particles/grid_scratch.h"
#include "particles/halo.h"

enum {
    CHUNK = 2048, /* particles in an item of parallel work */
    MOST_BINS_A_BLOCK = 16 * 8 * TL_BINS_A_CELL
};

tl_wrap tl_wrap_of(const tl_model *model, const tl_particles *particles)
{
    tl_wrap wrap = {0};
    for (int axis = 0; axis < model->dimensions; axis++) {
        if (model->bounds.periodic[axis]) {
            const double low = tl_vec3_at(model->bounds.box.min, axis);
            const double high = tl_vec3_at(model->bounds.box.max, axis);
            wrap.low[axis] = tl_particles_ticks(particles, low - tl_vec3_at(model->origin, axis));
            wrap.period[axis] = tl_particles_ticks(particles, high - low);
        }
    }
    return wrap;
}

void tl_grid_init(tl_grid *grid, tl_particles *particles, double cell_width, tl_wrap wrap)
{
    /* Longer rows copy fewer particles into tiles, but wide cells would overfill them. */
    const bool flat = particles->dimensions == 2;
    const bool narrow = cell_width < 3 * particles->spacing;
    *grid = (tl_grid){.particles = particles,
                      .wrap = wrap,
                      .cells = {flat || narrow ? 8 : 4, flat ? 8 : 4, flat ? 1 : 4}};
    grid->bins_a_block =
        (size_t)TL_BINS_A_CELL * (size_t)(grid->cells[0] * grid->cells[1]) * (size_t)grid->cells[2];
    for (int axis = 0, stride = 1; axis < particles->dimensions; axis++, stride *= 3) {
        const double period = (double)wrap.period[axis];
        grid->cell_width[axis] = cell_width / particles->tick;
        if (period > 0) {
            grid->period_cells[axis] = (int64_t)tl_max(period / grid->cell_width[axis], 1);
            grid->cell_width[axis] = period / (double)grid->period_cells[axis];
        }
        for (int image = 0; image < 27; image++) {
            grid->images[image][axis] = (uint32_t)((image / stride % 3 - 1) * wrap.period[axis]);
        }
    }
    grid->scratch = tl_allocate(1, sizeof *grid->scratch);
}

static void free_rows(tl_grid *grid)
{
    struct tl_grid_scratch *scratch = grid->scratch;
    for (size_t i = 0; i < scratch->chunk_count; i++) {
        free(scratch->found[i].items);
    }
    free(scratch->bin);
    free(scratch->order);
    free(scratch->found);
    for (int axis = 0; axis < 3; axis++) {
        free(grid->anchor[axis]);
        free(grid->now[axis]);
    }
}

void tl_grid_free(tl_grid *grid)
{
    free_rows(grid);
    free(grid->scratch->sorted.items);
    free(grid->scratch->first_stretch);
    free(grid->scratch);
    free(grid->blocks);
    free(grid->bin_starts);
    tl_halo_destroy(grid->halo);
}

/* Makes the arrays by row anew, if the particles' columns have changed their length. */
static void fit_rows(tl_grid *grid)
{
    const tl_particles *particles = grid->particles;
    struct tl_grid_scratch *scratch = grid->scratch;
    if (scratch->bin != NULL && scratch->capacity == particles->capacity) {
        return;
    }
    free_rows(grid);
    for (int axis = 0; axis < particles->dimensions; axis++) {
        grid->anchor[axis] = tl_particles_scratch(particles);
        grid->now[axis] = tl_particles_scratch(particles);
    }
    scratch->capacity = particles->capacity;
    scratch->bin = tl_allocate(particles->capacity, sizeof *scratch->bin);
    scratch->order = tl_particles_scratch(particles);
    scratch->chunk_count = (particles->capacity + CHUNK - 1) / CHUNK;
    scratch->found = tl_allocate(scratch->chunk_count, sizeof *scratch->found);
}

static size_t chunks_in_use(const tl_grid *grid)
{
    return (grid->particles->count + CHUNK - 1) / CHUNK;
}

static size_t chunk_end(const tl_grid *grid, size_t chunk)
{
    const size_t end = (chunk + 1) * CHUNK;
    return end < grid->particles->count ? end : grid->particles->count;
}

static void wrap_positions(const tl_grid *grid, int axis, size_t first, size_t end)
{
    int64_t *position = grid->particles->position[axis];
    for (size_t i = first; grid->wrap.period[axis] > 0 && i < end; i++) {
        position[i] = tl_wrap_ticks(&grid->wrap, axis, position[i]);
    }
}

static void settle_chunk(void *context, size_t chunk, int worker)
{
    const tl_grid *grid = context;
    const size_t end = chunk_end(grid, chunk);
    (void)worker;
    for (int axis = 0; axis < grid->particles->dimensions; axis++) {
        int64_t *position = grid->particles->position[axis];
        const uint32_t *now = grid->now[axis];
        for (size_t i = chunk * CHUNK; i < end; i++) {
            position[i] += (int32_t)(now[i] - (uint32_t)position[i]);
        }
        wrap_positions(grid, axis, chunk * CHUNK, end);
    }
}

void tl_grid_settle(tl_grid *grid, tl_pool *pool)
{
    tl_parallel_for(pool, chunks_in_use(grid), settle_chunk, grid);
}

typedef struct drift_job {
    const tl_grid *grid;
    double ticks; /* for each m/s */
} drift_job;

/* A particle that has blown up stays where it is, until the step finds it and fails. */
static int64_t whole_ticks(double ticks)
{
    return fabs(ticks) < 0x1p48 ? (int64_t)ticks : 0;
}

static void drift_chunk(void *context, size_t chunk, int worker)
{
    const drift_job *drift = context;
    const tl_particles *particles = drift->grid->particles;
    const size_t end = chunk_end(drift->grid, chunk);
    const double ticks = drift->ticks;
    (void)worker;
    for (int axis = 0; axis < particles->dimensions; axis++) {
        int64_t *position = particles->position[axis];
        const float *velocity = particles->velocity[axis];
        for (size_t i = chunk * CHUNK; i < end; i++) {
            position[i] += whole_ticks(velocity[i] * ticks);
        }
        wrap_positions(drift->grid, axis, chunk * CHUNK, end);
    }
}

void tl_grid_drift(tl_grid *grid, tl_pool *pool, double duration)
{
    drift_job drift = {grid, duration / grid->particles->tick};
    tl_parallel_for(pool, chunks_in_use(grid), drift_chunk, &drift);
}

static void add_stretch(tl_stretches *stretches, tl_stretch stretch)
{
    if (stretches->count == stretches->capacity) {
        stretches->items = tl_reserve(stretches->items, &stretches->capacity, stretches->count + 1,
                                      sizeof stretch);
    }
    stretches->items[stretches->count++] = stretch;
}

/* Gives each particle of a chunk its block's key on one axis, and adds that axis to its bin. */
static void locate_on_axis(const tl_grid *grid, int axis, size_t first, size_t count, int32_t *keys)
{
    /* Added to make every index positive, so that a conversion rounds it down. */
    const int64_t bias = INT64_C(1) << 36;
    const int parts = axis == 0 ? TL_BINS_A_CELL : 1;
    const int shift = __builtin_ctz((unsigned)(parts * grid->cells[axis]));
    const int row = TL_BINS_A_CELL * grid->cells[0];
    const int stride = axis == 0 ? 1 : axis == 1 ? row : row * grid->cells[1];
    const double scale = parts / grid->cell_width[axis];
    const int64_t low = grid->wrap.low[axis];
    const int64_t last =
        grid->period_cells[axis] > 0 ? bias + parts * grid->period_cells[axis] - 1 : INT64_MAX;
    const int64_t *position = grid->particles->position[axis] + first;
    uint16_t *bin = grid->scratch->bin + first;
    for (size_t i = 0; i < count; i++) {
        int64_t index = (int64_t)((double)(position[i] - low) * scale + (double)bias);
        index = index < last ? index : last;
        keys[i] = (int32_t)((index >> shift) - (bias >> shift));
        bin[i] = (uint16_t)(bin[i] + (index & ((1 << shift) - 1)) * stride);
    }
}

static void locate_chunk(void *context, size_t chunk, int worker)
{
    const tl_grid *grid = ((const drift_job *)context)->grid;
    const size_t first = chunk * CHUNK;
    const size_t count = chunk_end(grid, chunk) - first;
    int32_t keys[3][CHUNK];
    drift_chunk(context, chunk, worker);
    memset(grid->scratch->bin + first, 0, count * sizeof *grid->scratch->bin);
    for (int axis = 0; axis < 3; axis++) {
        if (axis < grid->particles->dimensions) {
            locate_on_axis(grid, axis, first, count, keys[axis]);
        } else {
            memset(keys[axis], 0, count * sizeof keys[0][0]);
        }
    }
    tl_stretches found = grid->scratch->found[chunk];
    found.count = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        const int32_t x = keys[0][start];
        const int32_t y = keys[1][start];
        const int32_t z = keys[2][start];
        while (end < count && ((keys[0][end] ^ x) | (keys[1][end] ^ y) | (keys[2][end] ^ z)) == 0) {
            end++;
        }
        add_stretch(&found,
                    (tl_stretch){{x, y, z}, (uint32_t)(first + start), (uint32_t)(end - start)});
    }
    grid->scratch->found[chunk] = found;
}

static void sort_stretches(tl_grid *grid)
{
    struct tl_grid_scratch *scratch = grid->scratch;
    tl_stretches all = {0};
    int32_t least[3] = {INT32_MAX, INT32_MAX, INT32_MAX};
    for (size_t chunk = 0; chunk < chunks_in_use(grid); chunk++) {
        for (size_t i = 0; i < scratch->found[chunk].count; i++) {
            const tl_stretch stretch = scratch->found[chunk].items[i];
            add_stretch(&all, stretch);
            for (int axis = 0; axis < 3; axis++) {
                least[axis] = stretch.key[axis] < least[axis] ? stretch.key[axis] : least[axis];
            }
        }
    }
    uint64_t *keys = tl_resize(NULL, all.count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, all.count, sizeof *order);
    for (size_t i = 0; i < all.count; i++) {
        order[i] = (uint32_t)i;
    }
    for (int axis = 0; axis < grid->particles->dimensions; axis++) {
        for (size_t i = 0; i < all.count; i++) {
            keys[i] = (uint64_t)((int64_t)all.items[order[i]].key[axis] - least[axis]);
        }
        tl_sort_keyed(keys, order, all.count);
    }
    scratch->sorted.count = 0;
    for (size_t i = 0; i < all.count; i++) {
        add_stretch(&scratch->sorted, all.items[order[i]]);
    }
    free(keys);
    free(order);
    free(all.items);
}

void tl_grid_reserve_blocks(tl_grid *grid, size_t count)
{
    struct tl_grid_scratch *scratch = grid->scratch;
    if (count > scratch->block_capacity) {
        const size_t capacity = scratch->block_capacity = 16 + count * 3 / 2;
        grid->blocks = tl_resize(grid->blocks, capacity, sizeof *grid->blocks);
        grid->bin_starts = tl_resize(grid->bin_starts, capacity * (grid->bins_a_block + 1),
                                     sizeof *grid->bin_starts);
        scratch->first_stretch =
            tl_resize(scratch->first_stretch, capacity + 1, sizeof *scratch->first_stretch);
    }
}

static tl_block *add_block(tl_grid *grid, const int32_t key[3], uint32_t first)
{
    tl_grid_reserve_blocks(grid, grid->block_count + 1);
    tl_block *block = &grid->blocks[grid->block_count];
    block->number = (uint32_t)grid->block_count++;
    block->first = first;
    block->count = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double center = (key[axis] + 0.5) * grid->cells[axis] * grid->cell_width[axis];
        block->key[axis] = key[axis];
        block->center[axis] = grid->wrap.low[axis] + (int64_t)center;
    }
    return block;
}

static bool make_blocks(tl_grid *grid)
{
    struct tl_grid_scratch *scratch = grid->scratch;
    tl_block *block = NULL;
    grid->block_count = grid->ghost_count = grid->ghost_rows = 0;
    for (size_t i = 0; i < scratch->sorted.count; i++) {
        const tl_stretch *stretch = &scratch->sorted.items[i];
        if (block == NULL || memcmp(block->key, stretch->key, sizeof block->key) != 0) {
            block = add_block(grid, stretch->key, block == NULL ? 0 : block->first + block->count);
            scratch->first_stretch[grid->block_count - 1] = (uint32_t)i;
        }
        scratch->first_stretch[grid->block_count] = (uint32_t)i + 1;
        block->count += stretch->count;
        if (block->count > TL_MOST_IN_A_TILE) {
            return false;
        }
    }
    return true;
}

/* A counting sort by bin. Each particle sinks past the higher ids in its bin, which are few: the
 * bin was in order at the last sort. */
static void sort_block(void *context, size_t index, int worker)
{
    const tl_grid *grid = context;
    const struct tl_grid_scratch *scratch = grid->scratch;
    const tl_block *block = &grid->blocks[index];
    const tl_stretch *first = scratch->sorted.items + scratch->first_stretch[index];
    const tl_stretch *end = scratch->sorted.items + scratch->first_stretch[index + 1];
    const int64_t *id = grid->particles->id;
    const uint16_t *bins = scratch->bin;
    uint16_t *starts = grid->bin_starts + index * (grid->bins_a_block + 1);
    uint32_t *order = scratch->order + block->first;
    uint32_t filled[MOST_BINS_A_BLOCK] = {0};
    (void)worker;
    for (const tl_stretch *stretch = first; stretch < end; stretch++) {
        for (size_t i = stretch->first, stop = i + stretch->count; i < stop; i++) {
            filled[bins[i]]++;
        }
    }
    starts[0] = 0;
    for (uint32_t bin = 0, total = 0; bin < grid->bins_a_block; bin++) {
        const uint32_t count = filled[bin];
        filled[bin] = total;
        total += count;
        starts[bin + 1] = (uint16_t)total;
    }
    for (const tl_stretch *stretch = first; stretch < end; stretch++) {
        for (uint32_t i = stretch->first, stop = i + stretch->count; i < stop; i++) {
            uint32_t place = filled[bins[i]]++;
            for (; place > starts[bins[i]] && id[order[place - 1]] > id[i]; place--) {
                order[place] = order[place - 1];
            }
            order[place] = i;
        }
    }
    tl_particles_gather(grid->particles, scratch->order, block->first, block->count);
}

static void anchor_block(void *context, size_t index, int worker)
{
    const drift_job *drift = context;
    const tl_grid *grid = drift->grid;
    tl_block *block = &grid->blocks[index];
    const double ticks = drift->ticks;
    (void)worker;
    for (int axis = 0; axis < grid->particles->dimensions; axis++) {
        const int64_t *position = grid->particles->position[axis] + block->first;
        const float *velocity = grid->particles->velocity[axis] + block->first;
        uint32_t *anchor = grid->anchor[axis] + block->first;
        uint32_t *now = grid->now[axis] + block->first;
        for (size_t i = 0, count = block->count; i < count; i++) {
            anchor[i] = (uint32_t)position[i];
            now[i] = (uint32_t)(position[i] - whole_ticks(velocity[i] * ticks));
        }
    }
    tl_grid_lay_tile(grid, block);
}

static void locate(tl_grid *grid, tl_pool *pool, double ticks)
{
    fit_rows(grid);
    tl_parallel_for(pool, chunks_in_use(grid), locate_chunk, &(drift_job){grid, ticks});
    sort_stretches(grid);
}

bool tl_grid_sort(tl_grid *grid, tl_pool *pool, double lead)
{
    tl_particles *particles = grid->particles;
    drift_job drift = {grid, lead / particles->tick};
    locate(grid, pool, drift.ticks);
    if (particles->ranks != NULL) {
        tl_halo_migrate(grid, &grid->scratch->sorted);
        locate(grid, pool, 0);
    }
    if (tl_ranks_any(particles->ranks, !make_blocks(grid))) {
        return false;
    }
    tl_parallel_for(pool, grid->block_count, sort_block, grid);
    tl_particles_adopt(particles, particles->count);
    if (particles->ranks != NULL) {
        tl_halo_plan(grid);
        tl_particles_reserve(particles, particles->count + grid->ghost_rows);
        fit_rows(grid);
    }
    tl_parallel_for(pool, grid->block_count, anchor_block, &drift);
    TL_HALO_REFRESH(grid, TL_AXES(grid->anchor), TL_AXES(grid->now), TL_AXES(particles->velocity));
    tl_halo_refresh_fluids(grid);
    bool crowded = false;
    for (size_t i = 0; i < grid->block_count; i++) {
        crowded |= grid->blocks[i].tile_count > TL_MOST_IN_A_TILE;
    }
    return !tl_ranks_any(particles->ranks, crowded);
}
