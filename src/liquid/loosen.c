/* Particles that press on each other form a lattice, which bears shear of about a hundredth of the
 * pressure. That holds up a body that should sink slowly, or down one that should rise.
 *
 * The shear is the traceless part of each particle's virial, p Σ ∇W xᵀ. Round a body under the
 * surface, the opposite stress is applied, in pairs that keep momentum. */
#include <stdlib.h>

#include "base/memory.h"
#include "liquid/banks.h"
#include "particles/halo.h"
#include <string.h>

/* Substeps. The lattice's quickest shear wave takes ten times as many. */
static const int interval = 6;

/* Of the shear. Both passes smooth it, so the small eddies round a body get less than this. Above 1
 * the liquid never quite rests, so a body that cannot give way gets the second. */
static const float opposed_shares[2] = {1.2F, 0.9F};

/* How far from a body the liquid must give way, in its own diagonals. */
static const double zone = 0.6;

static double top_of(tl_bounds box, tl_vec3 up)
{
    const tl_vec3 corner = {up.x > 0 ? box.max.x : box.min.x, up.y > 0 ? box.max.y : box.min.y,
                            up.z > 0 ? box.max.z : box.min.z};
    return tl_vec3_dot(corner, up);
}

typedef struct search {
    const tl_surfaces *surfaces;
    tl_vec3 up;
    double level; /* of the block's top */
    bool *sunken; /* by slot */
} search;

static void note_if_below(void *context, const tl_surface *surface, tl_vec3 shift)
{
    search *it = context;
    const tl_owner *owner = &it->surfaces->owners[surface->slot];
    (void)shift;
    if (owner->displaces && tl_vec3_dot(owner->center, it->up) < it->level &&
        top_of(tl_owner_bounds(it->surfaces, owner), it->up) < it->level) {

        it->sunken[surface->slot] = true;
    }
}

/* The bodies that some block beside them overtops; NULL if there is none. */
static bool *find_sunken(const tl_liquid *liquid, tl_vec3 up)
{
    const tl_neighbors *neighbors = &liquid->neighbors;
    const size_t count = liquid->surfaces->owner_count;
    search it = {liquid->surfaces, up, .sunken = tl_allocate(count, sizeof(bool))};
    for (size_t block = 0; block < neighbors->grid.block_count; block++) {
        const tl_bounds box = tl_neighbors_bounds(neighbors, block);
        it.level = top_of(box, up);
        tl_surfaces_visit(liquid->surfaces, tl_bounds_widen(box, neighbors->radius), note_if_below,
                          &it);
    }
    tl_ranks_any_of(liquid->particles->ranks, it.sunken, count);
    if (memchr(it.sunken, true, count) == NULL) {
        free(it.sunken);
        return NULL;
    }
    return it.sunken;
}

/* `loose` is by block, ghosts too, or NULL while nothing is loose. */
static float *made(const tl_liquid *liquid, float *loose)
{
    const tl_grid *grid = &liquid->neighbors.grid;
    return loose != NULL ? loose
                         : tl_allocate(grid->block_count + grid->ghost_count, sizeof *loose);
}

static void loosen_round(const tl_neighbors *neighbors, tl_bounds own, float share, float *loose)
{
    const tl_bounds near =
        tl_bounds_widen(own, zone * tl_vec3_length(tl_vec3_sub(own.max, own.min)));
    for (size_t block = 0; block < neighbors->grid.block_count; block++) {
        if (loose[block] < share &&
            tl_bounds_overlap(near, tl_neighbors_bounds(neighbors, block))) {
            loose[block] = share;
        }
    }
}

static bool is_sunken(const tl_neighbors *neighbors, const tl_sheet *sheet, tl_vec3 up)
{
    if (!sheet->present || !sheet->closed || sheet->rests) {
        return false;
    }
    bool sunken = false;
    for (size_t block = 0; block < neighbors->grid.block_count && !sunken; block++) {
        const tl_bounds box = tl_neighbors_bounds(neighbors, block);
        sunken = top_of(sheet->bounds, up) < top_of(box, up) &&
                 tl_bounds_overlap(sheet->bounds, tl_bounds_widen(box, neighbors->radius));
    }
    return tl_ranks_any(neighbors->grid.particles->ranks, sunken);
}

static float *loosen_round_sheets(const tl_liquid *liquid, tl_vec3 up, float *loose)
{
    const tl_neighbors *neighbors = &liquid->neighbors;
    const tl_sheets *sheets = liquid->surfaces->sheets;
    for (size_t id = 0; sheets != NULL && id < sheets->count; id++) {
        const tl_sheet *sheet = &sheets->items[id];
        if (is_sunken(neighbors, sheet, up)) {
            loose = made(liquid, loose);
            loosen_round(neighbors, sheet->bounds, opposed_shares[sheet->def->pin_count > 0],
                         loose);
        }
    }
    return loose;
}

/* Round the granular solids that have liquid under them.  */
static float *loosen_round_banks(const tl_liquid *liquid, tl_vec3 up, float *loose)
{
    const tl_grid *grid = &liquid->neighbors.grid;
    const float share = opposed_shares[1];
    if (!tl_liquid_has_banks(liquid)) {
        return loose;
    }
    for (size_t block = 0; block < grid->block_count; block++) {
        if (!tl_shore_overhangs(liquid, block, up)) {
            continue;
        }
        loose = made(liquid, loose);
        for (size_t n = 0; n < TL_COUNT(grid->blocks[block].around); n++) {
            const int32_t other = grid->blocks[block].around[n];
            if (other >= 0 && loose[other] < share) {
                loose[other] = share;
            }
        }
    }
    return tl_ranks_any(liquid->particles->ranks, loose != NULL) ? made(liquid, loose) : NULL;
}

static float *find_loose(const tl_liquid *liquid, const bool *sunken)
{
    const tl_neighbors *neighbors = &liquid->neighbors;
    float *loose = made(liquid, NULL);
    for (size_t slot = 0; slot < liquid->surfaces->owner_count; slot++) {
        /* Round a sleeper, loosening would only keep the liquid awake. */
        if (!sunken[slot] || liquid->surfaces->owners[slot].sleeps) {
            continue;
        }
        const float share = opposed_shares[!liquid->surfaces->owners[slot].yields];
        const tl_bounds own = tl_owner_bounds(liquid->surfaces, &liquid->surfaces->owners[slot]);
        loosen_round(neighbors, own, share, loose);
    }
    return loose;
}

void tl_liquid_loosen_if_due(tl_liquid_pass *pass, tl_vec3 gravity)
{
    tl_liquid *liquid = pass->liquid;
    const tl_liquid_round *round = &liquid->round;
    if (round->done % interval != 0 || tl_vec3_length(gravity) == 0) {
        return;
    }
    const tl_vec3 up = tl_liquid_up(gravity, liquid->particles->dimensions);
    bool *sunken = liquid->surfaces->displacers > 0 ? find_sunken(liquid, up) : NULL;
    pass->loose =
        loosen_round_sheets(liquid, up, sunken != NULL ? find_loose(liquid, sunken) : NULL);
    pass->loose = loosen_round_banks(liquid, up, pass->loose);
    free(sunken);
    if (pass->loose == NULL) {
        return;
    }
    tl_halo_raise(&liquid->neighbors.grid, pass->loose);
    const double substeps = tl_min(round->count - round->done, interval);
    const size_t blocks = liquid->neighbors.grid.block_count;
    pass->loosening =
        (float)(substeps * liquid->rules.iterations) * pass->kick * 20 * pass->inverse_sum;
    tl_parallel_for(liquid->pool, blocks, TL_VARIANT_FOR(tl_liquid_weigh_shear, liquid->simd),
                    pass);
    TL_HALO_REFRESH(&liquid->neighbors.grid, liquid->gradient[0][0], liquid->gradient[1][0],
                    liquid->gradient[1][1], liquid->gradient[2][0], liquid->gradient[2][1]);
    tl_parallel_for(liquid->pool, blocks, TL_VARIANT_FOR(tl_liquid_loosen, liquid->simd), pass);
    free(pass->loose);
}
