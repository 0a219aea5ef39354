/* The walls near a block, and what its particles do to their owners. */
#include <string.h>

#include "base/memory.h"
#include "granular/passes.h"

void tl_granular_find_walls(const tl_granular_pass *pass, tl_cell_block *block,
                            struct tl_granular_worker *worker)
{
    const tl_granular *granular = pass->granular;
    const double spacing = granular->particles.spacing;
    tl_surfaces walls =
        tl_surfaces_met_by(granular->surfaces, &granular->model->fluids[block->fluid]);
    const tl_patch_query query = {tl_block_bounds(&granular->cells, block), pass->reach * spacing,
                                  tl_block_origin(&granular->cells, block), spacing, 0};
    walls.sheets = NULL;
    tl_patches_find(&walls, &query, &worker->patches);
    const size_t count = worker->patches.count;
    worker->sums = tl_reserve(worker->sums, &worker->sum_capacity, count, sizeof *worker->sums);
    for (size_t i = 0; i < count; i++) {
        worker->sums[i] =
            (tl_reaction){.slot = (uint32_t)walls.items[worker->patches.items[i].surface].slot,
                          .fluid = block->fluid};
    }
    for (int axis = 0; !block->untouched && axis < granular->particles.dimensions; axis++) {
        memset(granular->pressing[axis] + block->first, 0, block->count * sizeof(float));
        memset(granular->contact[axis] + block->first, 0, block->count * sizeof(float));
    }
    block->untouched = count == 0;
    block->lists.plane_size = block->lists.reaction_count = block->lists.tie_count = 0;
}

/* Adds a mass that follows the body's point at `arm` along one direction. */
static void tie_along(tl_tied *tied, double mass, tl_vec3 direction, tl_vec3 arm)
{
    const tl_vec3 turn = tl_vec3_cross(arm, direction);
    const double row[6] = {direction.x, direction.y, direction.z, turn.x, turn.y, turn.z};
    double *term = tied->terms;
    for (int a = 0; a < 6; a++) {
        for (int b = 0; b <= a; b++) {
            *term++ += mass * row[a] * row[b];
        }
    }
}

void tl_granular_tie(const tl_granular_pass *pass, tl_cell_block *block, tl_reaction *sum,
                     tl_grain_tie tie)
{
    const tl_granular *granular = pass->granular;
    const double mass = tl_granular_particle_mass(granular, block->fluid);
    tl_block_lists *lists = &block->lists;
    tl_vec3_store(tie.arm, tl_vec3_scale(tl_vec3_load(tie.arm), granular->particles.spacing));
    if (tie.tied > 0) {
        tie_along(&sum->tied, mass * tie.tied, tl_vec3_load(tie.normal), tl_vec3_load(tie.arm));
    }
    for (int axis = 0; tie.stuck > 0 && axis < granular->particles.dimensions; axis++) {
        tie_along(&sum->tied, mass * tie.stuck, tl_vec3_axis(axis), tl_vec3_load(tie.arm));
    }
    sum->has_ties = true;
    lists->ties = tl_reserve(lists->ties, &lists->tie_capacity, lists->tie_count + 1, sizeof tie);
    lists->ties[lists->tie_count++] = tie;
}

void tl_granular_react(const tl_granular_pass *pass, tl_cell_block *block,
                       const struct tl_granular_worker *worker)
{
    const tl_granular *granular = pass->granular;
    const double scale =
        tl_granular_particle_mass(granular, block->fluid) * granular->round.substep;
    tl_block_lists *lists = &block->lists;
    for (size_t i = 0; i < worker->patches.count; i++) {
        tl_reaction sum = worker->sums[i];
        if (tl_vec3_dot(sum.impulse.linear, sum.impulse.linear) > 0 || sum.has_ties) {
            sum.impulse.linear = tl_vec3_scale(sum.impulse.linear, scale);
            sum.impulse.angular =
                tl_vec3_scale(sum.impulse.angular, scale * granular->particles.spacing);
            lists->reactions = tl_reserve(lists->reactions, &lists->reaction_capacity,
                                          lists->reaction_count + 1, sizeof sum);
            lists->reactions[lists->reaction_count++] = sum;
        }
    }
}

void tl_granular_gather_reactions(tl_granular *granular)
{
    tl_roll_clear(&granular->given);
    for (size_t index = 0; index < granular->cells.block_count; index++) {
        const tl_cell_block *block = &granular->cells.blocks[index];
        tl_roll_add(&granular->given, block->number, block->lists.reactions,
                    block->lists.reaction_count, sizeof(tl_reaction));
    }
    tl_roll_pool(&granular->given, granular->particles.ranks, sizeof(tl_reaction));
}

void tl_granular_kick(const tl_granular *granular, tl_cell_block *block, size_t row, tl_vec3 kick)
{
    for (int axis = 0; axis < granular->particles.dimensions; axis++) {
        const float change = (float)tl_vec3_at(kick, axis);
        granular->particles.velocity[axis][row] += change;
        granular->residue[axis][row] -= change;
        granular->owed[axis][row] += change;
    }
    block->paid = false;
}

void tl_granular_pay(const tl_granular_pass *pass, tl_cell_block *block)
{
    const tl_granular *granular = pass->granular;
    for (int axis = 0; !block->paid && axis < granular->particles.dimensions; axis++) {
        float *owed = granular->owed[axis];
        for (size_t row = block->first; row < (size_t)block->first + block->count; row++) {
            if (owed[row] != 0) {
                granular->contact[axis][row] += owed[row] / pass->substep;
                owed[row] = 0;
                block->untouched = false;
            }
        }
    }
    block->paid = true;
}

/* A particle's ties to two owners are in the order of the patches, at any width. */
void tl_granular_follow_owners(tl_granular *granular, const tl_screw *changes)
{
    for (size_t index = 0; index < granular->cells.block_count; index++) {
        const tl_block_lists *lists = &granular->cells.blocks[index].lists;
        for (size_t i = 0; i < lists->tie_count; i++) {
            const tl_grain_tie *tie = &lists->ties[i];
            const tl_screw *change = &changes[tie->slot];
            const tl_vec3 normal = tl_vec3_load(tie->normal);
            const tl_vec3 there =
                tl_vec3_add(change->linear, tl_vec3_cross(change->angular, tl_vec3_load(tie->arm)));
            const tl_vec3 kick = tl_vec3_add_scaled(tl_vec3_scale(there, tie->stuck), normal,
                                                    tie->tied * tl_vec3_dot(there, normal));
            tl_granular_kick(granular, &granular->cells.blocks[index], tie->row, kick);
        }
    }
}
