/* What sheets do to particles after the solver's substep. */
#include "coupling/sheet_loads.h"
#include "granular/passes.h"
#include "granular/sheet_touches.h"

/* Spacings by which walls may have moved a particle, besides its velocity. */
static const double slack = 0.25;

/* Of liquid's friction at a tie. Friction jolts the sheet in its turn, so with more than half it
 * would keep itself going, and a buried cloth would grip far past Coulomb's limit. */
static const double rub_margin = 0.3;

typedef struct following {
    tl_granular *granular;
    const tl_vec3 *changes; /* NULL to rub */
} following;

static void follow_block(void *context, size_t index, int worker)
{
    const following *job = context;
    const tl_granular *granular = job->granular;
    const tl_particles *particles = &granular->particles;
    const tl_block_sheets *own = &granular->sheets->blocks[index];
    const double mass = tl_granular_particle_mass(granular, granular->cells.blocks[index].fluid);
    (void)worker;
    for (size_t n = 0; job->changes == NULL && n < own->touch_count; n++) {
        const tl_grain_touch *touch = &own->touches[n];
        tl_granular_kick(
            granular, &granular->cells.blocks[index], touch->row,
            tl_vec3_scale(tl_vec3_load(touch->normal), touch->damping * granular->round.substep));
    }
    for (size_t n = 0; n < own->load_count; n++) {
        tl_sheet_load *load = &own->loads[n];
        const tl_vec3 kick =
            job->changes != NULL
                ? tl_vec3_scale(tl_sheet_mix(job->changes, &load->place), load->tied / mass)
                : tl_sheet_load_rub(granular->surfaces->sheets, load, mass,
                                    tl_particle_velocity(particles, load->particle), rub_margin);
        tl_granular_kick(granular, &granular->cells.blocks[index], load->particle, kick);
    }
}

void tl_granular_rub_sheets(tl_granular *granular)
{
    tl_granular_follow_sheets(granular, NULL);
    tl_roll_clear(&granular->loads);
    for (size_t index = 0; index < granular->cells.block_count; index++) {
        const tl_block_sheets *own = &granular->sheets->blocks[index];
        tl_roll_add(&granular->loads, granular->cells.blocks[index].number, own->loads,
                    own->load_count, sizeof *own->loads);
    }
    tl_roll_pool(&granular->loads, granular->particles.ranks, sizeof(tl_sheet_load));
}

void tl_granular_follow_sheets(tl_granular *granular, const tl_vec3 *changes)
{
    tl_parallel_for(granular->pool, granular->cells.block_count, follow_block,
                    &(following){granular, changes});
}

static void guard(const tl_granular *granular, tl_cell_block *block, size_t row)
{
    const tl_cell_grid *cells = &granular->cells;
    const tl_particles *particles = &granular->particles;
    const int dimensions = particles->dimensions == 3 ? 3 : 2;
    const tl_vec3 end = tl_block_position(cells, block, row);
    tl_vec3 from = end;
    for (int axis = 0; granular->round.done > 0 && axis < dimensions; axis++) {
        const int64_t before = block->origin[axis] + granular->sheets->before[axis][row];
        tl_vec3_set(&from, axis, (double)before * particles->tick);
    }
    tl_vec3 to = end;
    if (!tl_sheets_guard(granular->surfaces, &granular->model->fluids[block->fluid],
                         particles->spacing, from, &to)) {
        return;
    }
    for (int axis = 0; axis < dimensions; axis++) {
        const double way = (tl_vec3_at(to, axis) - tl_vec3_at(end, axis)) / particles->tick;
        const int32_t place = (int32_t)tl_clamp(cells->place[axis][row] + way, -0x1p30, 0x1p30);
        cells->place[axis][row] = place;
        block->least[axis] = place < block->least[axis] ? place : block->least[axis];
        block->most[axis] = place > block->most[axis] ? place : block->most[axis];
    }
    granular->sheets->clear[row] = 0;
}

static void guard_block(void *context, size_t index, int worker)
{
    const tl_granular *granular = context;
    const tl_grain_sheets *own = granular->sheets;
    tl_cell_block *block = &granular->cells.blocks[index];
    (void)worker;
    if (!tl_grain_sheets_near(granular, index)) {
        return;
    }
    for (size_t row = block->first; row < (size_t)block->first + block->count; row++) {
        if (own->clear[row] < own->travel + slack) {
            guard(granular, block, row);
        }
    }
}

/* m, of any vertex in the sheets' last move. */
static double longest_move(const tl_sheets *sheets)
{
    double squared = 0;
    for (const tl_sheet *sheet = sheets->items; sheet < sheets->items + sheets->count; sheet++) {
        for (size_t n = 0; sheet->present && n < sheet->def->vertex_count; n++) {
            const tl_vec3 way =
                tl_vec3_sub(sheets->position[sheet->first + n], sheets->before[sheet->first + n]);
            squared = tl_max(squared, tl_vec3_dot(way, way));
        }
    }
    return sqrt(squared);
}

void tl_granular_guard_sheets(tl_granular *granular)
{
    const tl_granular_round *round = &granular->round;
    tl_grain_sheets_prepare(granular);
    granular->sheets->travel +=
        (longest_move(granular->surfaces->sheets) +
         (round->top_speed + granular->surfaces->top_speed) * round->substep) /
        granular->particles.spacing;
    tl_parallel_for(granular->pool, granular->cells.block_count, guard_block, granular);
}
