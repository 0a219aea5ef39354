/* A drop of one particle cannot push through the packed particles round it, so stirred liquids
 * would stay an emulsion, and a film would stay on the floor. Instead a particle changes places
 * with a heavier one just above it, as often as gives it the speed of a real drop of its size.
 *
 * Each keeps its velocity, so momentum and kinetic energy are kept. The potential energy that is
 * lost is what the drop's drag would have taken. */
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/roll.h"
#include "base/sort.h"
#include "liquid/material_passes.h"
#include "particles/halo.h"
#include "particles/shares.h"
#include <stdlib.h>

/* Substeps, in which the flow moves about two spacings and a drop far less than one. */
static const int interval = 12;

/* Of a sphere, at the Reynolds numbers where inertia rules. */
static const double drag_coefficient = 0.44;

/* Stokes's drag and Newton's together, with the mean of the two liquids. */
static double drop_speed(const tl_liquid *liquid, size_t light, size_t heavy, double gravity)
{
    const tl_materials *materials = &liquid->materials;
    const tl_fluid_def *fluids = liquid->model->fluids;
    const double size = liquid->rules.spacing;
    const double lift =
        gravity * size * (materials->weight.of[heavy] - materials->weight.of[light]);
    const double viscosity = (materials->viscosity.of[light] + materials->viscosity.of[heavy]) / 2;
    const double density = (fluids[light].density + fluids[heavy].density) / 2;
    const double linear = 18 * viscosity / size;
    const double quadratic = 0.75 * drag_coefficient * density;
    return 2 * lift / (linear + sqrt(linear * linear + 4 * quadratic * lift));
}

/* Whether a column tells of a place in the liquid, and not of the particle that is there. */
static bool stays(const tl_liquid *liquid, const void *pointer)
{
    bool found = pointer == &liquid->strain || pointer == &liquid->offset ||
                 pointer == &liquid->pressure || pointer == &liquid->swelling ||
                 pointer == &liquid->materials.suction;
    for (int axis = 0; axis < 3; axis++) {
        found |= pointer == &liquid->particles->position[axis];
    }
    return found;
}

/* Two particles, by their rows among those of all ranks in turn. */
typedef struct swap {
    uint32_t light, heavy;
} swap;

/* Writes the row that a particle is to get, and then its values, if it is this rank's. */
static void pack(const tl_particles *particles, size_t first, size_t from, uint64_t to,
                 tl_buffer *parcels)
{
    if (from - first >= particles->count) {
        return;
    }
    tl_buffer_append(parcels, &to, sizeof to);
    for (size_t k = 0; k < particles->column_count; k++) {
        const size_t size = tl_scalar_size(particles->columns[k].type);
        uint64_t value = 0;
        memcpy(&value, (char *)tl_column_values(&particles->columns[k]) + (from - first) * size,
               size);
        tl_buffer_append(parcels, &value, sizeof value);
    }
}

/* This rank's rows begin at `first`. */
static void exchange(const tl_liquid *liquid, size_t first, const swap *swaps, size_t count)
{
    const tl_particles *particles = liquid->particles;
    const size_t words = 1 + particles->column_count;
    tl_buffer own = {0};
    for (size_t n = 0; n < count; n++) {
        pack(particles, first, swaps[n].light, swaps[n].heavy, &own);
        pack(particles, first, swaps[n].heavy, swaps[n].light, &own);
    }
    size_t length = own.length / sizeof(uint64_t);
    uint64_t *all = tl_ranks_pool(particles->ranks, own.bytes, &length, sizeof *all);
    for (size_t at = 0; at < length; at += words) {
        const size_t row = all[at] - first;
        for (size_t k = 0; row < particles->count && k < particles->column_count; k++) {
            const tl_column *column = &particles->columns[k];
            const size_t size = tl_scalar_size(column->type);
            if (!stays(liquid, column->pointer)) {
                memcpy((char *)tl_column_values(column) + row * size, &all[at + 1 + k], size);
            }
        }
    }
    free(all);
    tl_halo_refresh_fluids(&liquid->neighbors.grid);
}

/* Keeps each swap whose particles none before it has taken, and returns how many those are. */
static size_t settle_claims(swap *swaps, size_t count)
{
    uint64_t *rows = tl_resize(NULL, 2 * count, sizeof *rows);
    uint32_t *unused = tl_allocate(2 * count, sizeof *unused);
    bool *taken = tl_allocate(2 * count, sizeof *taken);
    for (size_t n = 0; n < count; n++) {
        rows[2 * n] = swaps[n].light;
        rows[2 * n + 1] = swaps[n].heavy;
    }
    tl_sort_keyed(rows, unused, 2 * count);
    size_t kept = 0;
    for (size_t n = 0; n < count; n++) {
        bool *light = &taken[tl_sort_find(rows, 2 * count, swaps[n].light)];
        bool *heavy = &taken[tl_sort_find(rows, 2 * count, swaps[n].heavy)];
        if (!*light && !*heavy) {
            *light = *heavy = true;
            swaps[kept++] = swaps[n];
        }
    }
    free(taken);
    free(unused);
    free(rows);
    return kept;
}

/* Without pressure nothing is buoyed, and under another filter a place may be inside a wall. */
static bool may_rise(const tl_liquid *liquid, size_t light, size_t heavy)
{
    const tl_fluid_def *fluids = liquid->model->fluids;
    const uint8_t *fluid = liquid->particles->fluid;
    const float *pinned = liquid->materials.pinned;
    return liquid->pressure[light] > 0 && pinned[light] == 0 && pinned[heavy] == 0 &&
           memcmp(tl_fluid_filter(&fluids[fluid[light]]), tl_fluid_filter(&fluids[fluid[heavy]]),
                  sizeof(tl_filter)) == 0;
}

/* From 0 to 1. The last bits of a pressure differ from one turn to the next. */
static double lot(const tl_liquid *liquid, size_t row)
{
    uint32_t bits = 0;
    memcpy(&bits, &liquid->pressure[row], sizeof bits);
    return (double)(tl_mix_in(tl_mix((uint64_t)liquid->particles->id[row]), bits) >> 11) * 0x1p-53;
}

static uint32_t row_in(const float *column, size_t i)
{
    uint32_t row = 0;
    memcpy(&row, column + i, sizeof row);
    return row;
}

/* Leaves in the first `direction` the row of each particle's heavier one, and in the second
 * `residual` what each row is among those of all ranks. */
static void find_heavier(const tl_liquid_pass *pass, size_t first)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_materials *materials = &liquid->materials;
    const tl_grid *grid = &liquid->neighbors.grid;
    tl_materials_spread(pass, &materials->weight);
    for (uint32_t i = 0; i < liquid->particles->count + grid->ghost_rows; i++) {
        memcpy(materials->residual[0] + i, &i, sizeof i);
        memcpy(materials->residual[1] + i, &(uint32_t){(uint32_t)first + i}, sizeof i);
    }
    TL_HALO_REFRESH(grid, materials->residual[1], materials->pinned);
    tl_materials_run(&(tl_material_pass){.base = pass},
                     TL_VARIANT_FOR(tl_traits_find_heavier, liquid->simd));
}

static void claim(const tl_liquid_pass *pass, const tl_block *block, tl_roll *claims)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_materials *materials = &liquid->materials;
    const tl_liquid_round *round = &liquid->round;
    const double spacing = liquid->rules.spacing;
    const double duration = tl_min(round->count - round->done, interval) * round->substep;
    const uint8_t *fluid = liquid->particles->fluid;
    for (size_t light = block->first; light < (size_t)block->first + block->count; light++) {
        const size_t heavy = row_in(materials->direction[0], light);
        if (heavy == light || !may_rise(liquid, light, heavy)) {
            continue;
        }
        const double speed =
            drop_speed(liquid, fluid[light], fluid[heavy], pass->layer_head / spacing);
        if (lot(liquid, light) * spacing < speed * duration) {
            const swap one = {row_in(materials->residual[1], light),
                              row_in(materials->residual[1], heavy)};
            tl_roll_add(claims, block->number, &one, 1, sizeof one);
        }
    }
}

void tl_creaming_apply_if_due(const tl_liquid_pass *pass)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_grid *grid = &liquid->neighbors.grid;
    if (liquid->round.done % interval != 0 || pass->layer_head == 0) {
        return;
    }
    const size_t first = tl_ranks_before(liquid->particles->ranks, liquid->particles->count);
    find_heavier(pass, first);
    tl_roll claims = {0};
    for (size_t block = 0; block < grid->block_count; block++) {
        claim(pass, &grid->blocks[block], &claims);
    }
    tl_roll_pool(&claims, liquid->particles->ranks, sizeof(swap));
    if (claims.count > 0) {
        exchange(liquid, first, claims.items, settle_claims(claims.items, claims.count));
    }
    tl_roll_free(&claims);
}
