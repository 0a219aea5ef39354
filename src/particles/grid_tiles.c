/* Which cells make up a block's tile. Along each axis a tile has three parts: the cell before the
 * block, the block's own cells, and the cell after. */
#include "particles/grid_scratch.h"

typedef struct tile_part {
    int32_t key; /* of the block that its cells belong to */
    int first;   /* cell, in that block */
    int count;   /* cells */
    int image;   /* 0, 1 or 2: a period back, in place, or a period on */
} tile_part;

typedef struct tile_layout {
    tile_part parts[3][3]; /* by axis */
} tile_layout;

static void lay_axis(const tl_grid *grid, int axis, int32_t key, tile_part parts[3])
{
    const int cells = grid->cells[axis];
    const int64_t period = grid->period_cells[axis];
    const int beside = axis < grid->particles->dimensions;
    parts[0] = (tile_part){key - 1, cells - 1, beside, 1};
    parts[1] = (tile_part){key, 0, cells, 1};
    parts[2] = (tile_part){key + 1, 0, beside, 1};
    if (period > 0 && key == 0) {
        parts[0] = (tile_part){(int32_t)((period - 1) / cells), (int)((period - 1) % cells), 1, 0};
    }
    if (period > 0 && key == (period - 1) / cells) {
        parts[1].count = (int)((period - 1) % cells) + 1;
        parts[2] = (tile_part){0, 0, 1, 2};
    }
}

static tile_layout lay_out(const tl_grid *grid, const tl_block *block)
{
    tile_layout layout;
    for (int axis = 0; axis < 3; axis++) {
        lay_axis(grid, axis, block->key[axis], layout.parts[axis]);
    }
    return layout;
}

tl_block_border tl_grid_border(const tl_grid *grid, const tl_block *block)
{
    const tile_layout layout = lay_out(grid, block);
    tl_block_border border;
    for (int side = 0; side < 27; side++) {
        const tile_part *z = &layout.parts[2][side / 9];
        border.keys[side][0] = layout.parts[0][side % 3].key;
        border.keys[side][1] = layout.parts[1][side / 3 % 3].key;
        border.keys[side][2] = z->key;
        border.exists[side] = z->count > 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        border.last_cell[axis] = layout.parts[axis][1].count - 1;
    }
    return border;
}

static int32_t find_block(const tl_grid *grid, const int32_t wanted[3])
{
    if (grid->halo != NULL) {
        return tl_halo_find(grid, wanted);
    }
    const int32_t x = wanted[0];
    const int32_t y = wanted[1];
    const int32_t z = wanted[2];
    size_t low = 0;
    size_t high = grid->block_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const int32_t *key = grid->blocks[middle].key;
        if (key[0] == x && key[1] == y && key[2] == z) {
            return (int32_t)middle;
        }
        if (key[2] != z ? key[2] < z : key[1] != y ? key[1] < y : key[0] < x) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return -1;
}

/* One part of one row of a tile. */
typedef struct row_part {
    const tl_block *block;  /* NULL where there is none */
    const uint16_t *starts; /* [bins + 1] in that block */
    int bins;
    int image;
} row_part;

/* Where cell `index` of a tile lies along an axis: its part, and its cell in that part's block. */
static int part_of(const tile_part parts[3], int index, int *cell)
{
    int part = 0;
    for (; part < 2 && index >= parts[part].count; part++) {
        index -= parts[part].count;
    }
    *cell = parts[part].first + index;
    return part;
}

static int cell_count(const tile_part parts[3])
{
    return parts[0].count + parts[1].count + parts[2].count;
}

static void find_row(const tl_grid *grid, const tl_block *block, const tile_layout *layout, int row,
                     row_part parts[3])
{
    const int rows_along_y = cell_count(layout->parts[1]);
    int y = 0;
    int z = 0;
    const int j = part_of(layout->parts[1], row % rows_along_y, &y);
    const int k = part_of(layout->parts[2], row / rows_along_y, &z);
    const int image = 3 * layout->parts[1][j].image + 9 * layout->parts[2][k].image;
    for (int i = 0; i < 3; i++) {
        const tile_part *along = &layout->parts[0][i];
        const int32_t source = block->around[i + 3 * j + 9 * k];
        parts[i] = (row_part){NULL, NULL, TL_BINS_A_CELL * along->count, image + along->image};
        if (source >= 0) {
            const int cell = along->first + grid->cells[0] * (y + grid->cells[1] * z);
            parts[i].block = &grid->blocks[source];
            parts[i].starts = grid->bin_starts + (size_t)source * (grid->bins_a_block + 1) +
                              (size_t)cell * TL_BINS_A_CELL;
        }
    }
}

void tl_grid_lay_tile(const tl_grid *grid, tl_block *block)
{
    const tile_layout layout = lay_out(grid, block);
    const tl_block_border border = tl_grid_border(grid, block);
    for (int side = 0; side < 27; side++) {
        block->around[side] = border.exists[side] ? find_block(grid, border.keys[side]) : -1;
    }
    block->run_count = 0;
    block->tile_count = 0;
    const int rows = cell_count(layout.parts[1]) * cell_count(layout.parts[2]);
    for (int row = 0; row < rows; row++) {
        row_part parts[3];
        find_row(grid, block, &layout, row, parts);
        for (const row_part *part = parts; part < parts + 3; part++) {
            if (part->block != NULL && part->starts[part->bins] > part->starts[0]) {
                const uint16_t count = (uint16_t)(part->starts[part->bins] - part->starts[0]);
                block->runs[block->run_count++] =
                    (tl_run){part->block->first + part->starts[0], count, (uint16_t)part->image};
                block->tile_count += count;
            }
        }
    }
}

void tl_grid_tile_bins(const tl_grid *grid, const tl_block *block, tl_tile_bins *bins)
{
    const tile_layout layout = lay_out(grid, block);
    bins->rows[0] = cell_count(layout.parts[1]);
    bins->rows[1] = cell_count(layout.parts[2]);
    bins->bins = TL_BINS_A_CELL * cell_count(layout.parts[0]);
    uint16_t total = 0;
    for (int row = 0; row < bins->rows[0] * bins->rows[1]; row++) {
        row_part parts[3];
        find_row(grid, block, &layout, row, parts);
        uint16_t *starts = bins->starts[row];
        for (const row_part *part = parts; part < parts + 3; part++) {
            for (int bin = 0; bin <= part->bins; bin++) {
                const int before = part->block != NULL ? part->starts[bin] - part->starts[0] : 0;
                starts[bin] = (uint16_t)(total + before);
            }
            starts += part->bins;
            total = starts[0];
        }
    }
}
