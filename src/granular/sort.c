/* Sorting particles into blocks, and finding each block's neighbours. Most rows are in order from
 * the sort before, and every stage is quick on those. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "granular/blocks.h"
#include "granular/halo.h"
#include "particles/shares.h"

enum {
    NONE = UINT32_MAX >> 1,
    CHUNK = 8192,   /* rows */
    MOST_STEPS = 32 /* along an axis: a tile's width each way, if a period is one cell */
};

typedef struct found_block {
    int32_t key[3];
    uint32_t fluid;
    uint32_t count, number; /* as it was found */
} found_block;

/* An open hash table of the blocks, which is never more than half full. */
typedef struct block_table {
    found_block *items;
    size_t count, capacity;
    uint32_t *slots;
    size_t mask;
} block_table;

static uint32_t *slot_of(const block_table *table, const int32_t key[3], uint32_t fluid)
{
    const uint64_t plane = (uint64_t)(uint32_t)key[0] << 32 | (uint32_t)key[1];
    size_t at = tl_mix(plane + 0x9e3779b97f4a7c15U * ((uint64_t)(uint32_t)key[2] << 8 | fluid));
    for (;; at++) {
        uint32_t *slot = &table->slots[at & table->mask];
        if (*slot == NONE || (table->items[*slot].fluid == fluid &&
                              memcmp(table->items[*slot].key, key, 3 * sizeof *key) == 0)) {
            return slot;
        }
    }
}

static void index_table(block_table *table, size_t mask)
{
    table->mask = mask;
    table->slots = tl_resize(table->slots, mask + 1, sizeof *table->slots);
    for (size_t i = 0; i <= mask; i++) {
        table->slots[i] = NONE;
    }
    for (size_t i = 0; i < table->count; i++) {
        *slot_of(table, table->items[i].key, table->items[i].fluid) = (uint32_t)i;
    }
}

static uint32_t find_or_add(block_table *table, found_block block)
{
    uint32_t *slot = slot_of(table, block.key, block.fluid);
    if (*slot != NONE) {
        return *slot;
    }
    block.number = *slot = (uint32_t)table->count;
    table->items = tl_reserve(table->items, &table->capacity, table->count + 1, sizeof block);
    table->items[table->count++] = block;
    if (2 * table->count > table->mask) {
        index_table(table, 4 * table->mask + 3);
    }
    return block.number;
}

/* Ticks. */
static int64_t block_start(const tl_cell_grid *cells, int axis, int64_t key)
{
    const int64_t cell = key * tl_block_cells(cells->particles->dimensions);
    if (cells->period_cells[axis] == 0) {
        return cell * (int64_t)cells->width[axis];
    }
    return cells->wrap.low[axis] + (int64_t)((double)cell * cells->width[axis]);
}

static int32_t key_of(const tl_cell_grid *cells, int axis, int64_t ticks)
{
    const int edge = tl_block_cells(cells->particles->dimensions);
    int64_t key = (int64_t)((double)(ticks - cells->wrap.low[axis]) / (edge * cells->width[axis]));
    key += ticks >= block_start(cells, axis, key + 1);
    key -= ticks < block_start(cells, axis, key);
    const int64_t last = (cells->period_cells[axis] - 1) / edge;
    return (int32_t)(cells->period_cells[axis] > 0 && key > last ? last : key);
}

/* Writes the number of each row's block. False if one is too far away. */
static bool find_blocks(const tl_cell_grid *cells, block_table *table, uint32_t *numbers)
{
    const tl_particles *particles = cells->particles;
    const int axes = particles->dimensions == 3 ? 3 : 2;
    int64_t low[3] = {0, 0, 0};
    int64_t high[3] = {0, 0, 0};
    found_block block = {0};
    for (size_t row = 0; row < particles->count; row++) {
        bool same = particles->fluid[row] == block.fluid;
        for (int axis = 0; axis < axes; axis++) {
            int64_t *at = &particles->position[axis][row];
            if (*at >= low[axis] && *at < high[axis] && cells->period_cells[axis] == 0) {
                continue;
            }
            if (fabs((double)*at) > TL_FURTHEST_SPACINGS * TL_TICKS_A_SPACING) {
                return false;
            }
            *at = tl_wrap_ticks(&cells->wrap, axis, *at);
            if (*at < low[axis] || *at >= high[axis]) {
                same = false;
                block.key[axis] = key_of(cells, axis, *at);
                low[axis] = block_start(cells, axis, block.key[axis]);
                high[axis] = block_start(cells, axis, block.key[axis] + 1);
            }
        }
        block.fluid = particles->fluid[row];
        numbers[row] = same ? numbers[row - 1] : find_or_add(table, block);
        table->items[numbers[row]].count++;
    }
    return true;
}

/* No two are equal. */
static int compare_blocks(const void *first, const void *second)
{
    const found_block *a = first;
    const found_block *b = second;
    return tl_atlas_order(a->key, a->fluid, b->key, b->fluid);
}

/* Makes the blocks in their order, and lists the rows of each in `order`. */
static void make_blocks(tl_cell_grid *cells, block_table *table, const uint32_t *numbers,
                        uint32_t *order)
{
    tl_cell_grid_reserve(cells, table->count);
    cells->block_count = cells->number_count = table->count;
    if (table->count > 0) {
        qsort(table->items, table->count, sizeof *table->items, compare_blocks);
    }
    index_table(table, table->mask);
    uint32_t *next = tl_resize(NULL, table->count, sizeof *next);
    uint32_t first = 0;
    for (size_t i = 0; i < table->count; i++) {
        const found_block *found = &table->items[i];
        tl_cell_block *block = &cells->blocks[i];
        *block = (tl_cell_block){.fluid = found->fluid,
                                 .number = (uint32_t)i,
                                 .first = first,
                                 .count = found->count,
                                 .lists = block->lists};
        block->lists.reaction_count = block->lists.tie_count = 0;
        for (int axis = 0; axis < 3; axis++) {
            block->key[axis] = found->key[axis];
            block->origin[axis] = block_start(cells, axis, found->key[axis]);
        }
        next[found->number] = first;
        first += found->count;
    }
    for (uint32_t row = 0; row < first; row++) {
        order[next[numbers[row]]++] = row;
    }
    free(next);
}

/* The blocks along an axis whose tiles may overlap that of a block, from the least. */
typedef struct axis_steps {
    int32_t keys[MOST_STEPS];
    int offsets[MOST_STEPS]; /* cells */
    int count;
} axis_steps;

static axis_steps steps_from(const tl_cell_grid *cells, int axis, int32_t key)
{
    const int edge = tl_block_cells(cells->particles->dimensions);
    const int tile = axis < cells->particles->dimensions ? edge + 2 * TL_TILE_MARGIN : 1;
    const int64_t period = cells->period_cells[axis];
    axis_steps steps = {.count = 0};
    for (int offset = 1 - tile; offset < tile; offset++) {
        int64_t cell = (int64_t)key * edge + offset;
        cell = period > 0 ? (cell % period + period) % period : cell;
        if (cell % edge == 0) {
            steps.keys[steps.count] = (int32_t)(cell / edge);
            steps.offsets[steps.count++] = offset;
        }
    }
    return steps;
}

/* Among the blocks of all ranks; or NONE. */
static uint32_t number_of(const tl_cell_grid *cells, const block_table *table, const int32_t key[3],
                          uint32_t fluid)
{
    if (cells->halo == NULL) {
        return *slot_of(table, key, fluid);
    }
    const int32_t number = tl_atlas_find(&cells->halo->atlas, key, fluid);
    return number >= 0 ? (uint32_t)number : NONE;
}

static void add_neighbors(tl_cell_grid *cells, const block_table *table, tl_cell_block *block,
                          const int32_t key[3], tl_block_neighbor neighbor)
{
    const tl_model *model = cells->model;
    for (uint32_t fluid = 0; fluid < model->fluid_count; fluid++) {
        if (model->fluids[fluid].granular == NULL ||
            !tl_fluids_meet(model->fluids, fluid, block->fluid)) {
            continue;
        }
        neighbor.block = number_of(cells, table, key, fluid);
        if (neighbor.block != NONE) {
            const size_t at = (size_t)block->first_neighbor + block->neighbor_count++;
            cells->neighbors =
                tl_reserve(cells->neighbors, &cells->neighbor_capacity, at + 1, sizeof neighbor);
            cells->neighbors[at] = neighbor;
        }
    }
}

static void find_neighbors(tl_cell_grid *cells, const block_table *table)
{
    uint32_t first = 0;
    for (size_t index = 0; index < cells->block_count; index++) {
        tl_cell_block *block = &cells->blocks[index];
        const axis_steps x = steps_from(cells, 0, block->key[0]);
        const axis_steps y = steps_from(cells, 1, block->key[1]);
        const axis_steps z = steps_from(cells, 2, block->key[2]);
        block->first_neighbor = first;
        for (int k = 0; k < z.count; k++) {
            for (int j = 0; j < y.count; j++) {
                for (int i = 0; i < x.count; i++) {
                    const tl_block_neighbor neighbor = {
                        0, {(int8_t)x.offsets[i], (int8_t)y.offsets[j], (int8_t)z.offsets[k]}};
                    add_neighbors(cells, table, block, (int32_t[]){x.keys[i], y.keys[j], z.keys[k]},
                                  neighbor);
                }
            }
        }
        first += block->neighbor_count;
    }
}

typedef struct ordering {
    tl_cell_grid *cells;
    uint32_t *order, *room;
    const void *from; /* the column that is being gathered */
    void *to;
    size_t size;
} ordering;

static size_t run_end(const int64_t *ids, const uint32_t *rows, size_t first, size_t count)
{
    size_t end = first + (first < count);
    while (end < count && ids[rows[end - 1]] < ids[rows[end]]) {
        end++;
    }
    return end;
}

/* Merges runs of rising ids in pairs, until one is left. */
static void order_block(void *context, size_t index, int worker)
{
    const ordering *job = context;
    const tl_cell_block *block = &job->cells->blocks[index];
    const int64_t *ids = job->cells->particles->id;
    uint32_t *rows = job->order + block->first;
    uint32_t *room = job->room + block->first;
    (void)worker;
    while (run_end(ids, rows, 0, block->count) < block->count) {
        for (size_t done = 0; done < block->count;) {
            const size_t middle = run_end(ids, rows, done, block->count);
            const size_t end = run_end(ids, rows, middle, block->count);
            for (size_t a = done, b = middle; done < end; done++) {
                const bool first = b == end || (a < middle && ids[rows[a]] < ids[rows[b]]);
                room[done] = rows[first ? a++ : b++];
            }
        }
        memcpy(rows, room, block->count * sizeof *rows);
    }
}

static void gather_chunk(void *context, size_t chunk, int worker)
{
    const ordering *job = context;
    const size_t count = job->cells->particles->count;
    const size_t end = (chunk + 1) * CHUNK < count ? (chunk + 1) * CHUNK : count;
    const uint32_t *order = job->order;
    const char *from = job->from;
    char *to = job->to;
    (void)worker;
    if (job->size == 4) {
        for (size_t row = chunk * CHUNK; row < end; row++) {
            memcpy(to + 4 * row, from + 4 * (size_t)order[row], 4);
        }
    } else if (job->size == 8) {
        for (size_t row = chunk * CHUNK; row < end; row++) {
            memcpy(to + 8 * row, from + 8 * (size_t)order[row], 8);
        }
    } else {
        for (size_t row = chunk * CHUNK; row < end; row++) {
            to[row] = from[order[row]];
        }
    }
}

/* A column at a time, through one spare of each size, so that the other spares are never touched
 * and take no memory. */
static void gather_columns(ordering *job, tl_pool *pool)
{
    tl_particles *particles = job->cells->particles;
    size_t row = 0;
    while (row < particles->count && job->order[row] == row) {
        row++;
    }
    for (size_t i = 0; row < particles->count && i < particles->column_count; i++) {
        const tl_column *column = &particles->columns[i];
        tl_column *lender = particles->columns;
        job->size = tl_scalar_size(column->type);
        while (tl_scalar_size(lender->type) != job->size) {
            lender++;
        }
        job->from = tl_column_values(column);
        job->to = lender->spare;
        tl_parallel_for(pool, (particles->count + CHUNK - 1) / CHUNK, gather_chunk, job);
        lender->spare = tl_column_values(column);
        memcpy(column->pointer, (const void *)&job->to, sizeof job->to);
    }
    particles->sorts++;
}

static void place_block(void *context, size_t index, int worker)
{
    const tl_cell_grid *cells = context;
    tl_cell_block *block = &cells->blocks[index];
    const size_t end = (size_t)block->first + block->count;
    (void)worker;
    for (int axis = 0; axis < cells->particles->dimensions; axis++) {
        const int64_t *position = cells->particles->position[axis];
        const int64_t origin = block->origin[axis];
        int32_t *places = cells->place[axis];
        int32_t least = INT32_MAX;
        int32_t most = INT32_MIN;
        for (size_t row = block->first; row < end; row++) {
            const int32_t place = places[row] = (int32_t)(position[row] - origin);
            least = place < least ? place : least;
            most = place > most ? place : most;
        }
        block->least[axis] = least;
        block->most[axis] = most;
    }
}

static void make_room(tl_cell_grid *cells)
{
    if (cells->capacity < cells->particles->capacity || cells->hidden == NULL) {
        cells->capacity = cells->particles->capacity;
        for (int axis = 0; axis < cells->particles->dimensions; axis++) {
            free(cells->place[axis]);
            cells->place[axis] = tl_particles_scratch(cells->particles);
        }
        free(cells->hidden);
        cells->hidden = tl_particles_scratch(cells->particles);
    }
}

static void free_table(const block_table *table)
{
    free(table->items);
    free(table->slots);
}

/* Brings each particle to the rank that is to have its block. False if one is too far away. */
static bool migrate(tl_cell_grid *cells)
{
    block_table table = {0};
    uint32_t *numbers = tl_resize(NULL, cells->particles->count, sizeof *numbers);
    index_table(&table, 255);
    const bool near = !tl_ranks_any(cells->particles->ranks, !find_blocks(cells, &table, numbers));
    if (near) {
        tl_atlas_block *blocks = tl_resize(NULL, table.count, sizeof *blocks);
        for (size_t i = 0; i < table.count; i++) {
            const found_block *found = &table.items[i];
            blocks[i] = (tl_atlas_block){
                {found->key[0], found->key[1], found->key[2]}, found->fluid, found->count, 0};
        }
        tl_cell_halo_migrate(cells, blocks, table.count, numbers);
    }
    free(numbers);
    free_table(&table);
    return near;
}

static bool sort_own(tl_cell_grid *cells, tl_pool *pool)
{
    const size_t count = cells->particles->count;
    block_table table = {0};
    ordering job = {.cells = cells,
                    .order = tl_resize(NULL, count, sizeof(uint32_t)),
                    .room = tl_resize(NULL, count, sizeof(uint32_t))};
    index_table(&table, 255);
    const bool near = find_blocks(cells, &table, job.room);
    if (near) {
        make_room(cells);
        make_blocks(cells, &table, job.room, job.order);
        find_neighbors(cells, &table);
        tl_parallel_for(pool, cells->block_count, order_block, &job);
        gather_columns(&job, pool);
        tl_parallel_for(pool, cells->block_count, place_block, cells);
    }
    free(job.order);
    free(job.room);
    free_table(&table);
    return near;
}

bool tl_cell_grid_sort(tl_cell_grid *cells, tl_pool *pool)
{
    cells->block_count = cells->ghost_count = cells->number_count = 0;
    cells->sorts++;
    if (tl_particles_total(cells->particles) == 0) {
        return true;
    }
    if (cells->particles->ranks == NULL) {
        return sort_own(cells, pool);
    }
    const bool near = migrate(cells) && sort_own(cells, pool);
    if (near) {
        tl_cell_halo_plan(cells);
    }
    return near;
}
