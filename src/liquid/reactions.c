#include "liquid/reactions.h"

#include <stdlib.h>

#include "base/memory.h"
#include "liquid/liquid.h"

static void enroll_given(tl_reactions *reactions, const tl_grid *grid)
{
    for (size_t i = 0; i < reactions->block_count; i++) {
        const tl_block_reactions *block = &reactions->blocks[i];
        if (block->count > 0) {
            tl_roll_add(&reactions->given, reactions->sorts << 32 | grid->blocks[i].number,
                        block->items, block->count, sizeof *block->items);
        }
    }
}

static void enroll_loads(tl_reactions *reactions, const tl_grid *grid)
{
    for (size_t i = 0; i < reactions->block_count; i++) {
        const tl_sheet_contacts *block = &reactions->blocks[i].sheets;
        if (block->load_count > 0) {
            tl_roll_add(&reactions->loads, reactions->sorts << 32 | grid->blocks[i].number,
                        block->loads, block->load_count, sizeof *block->loads);
        }
    }
}

static void empty_blocks(tl_reactions *reactions)
{
    for (size_t i = 0; i < reactions->block_count; i++) {
        reactions->blocks[i].count = reactions->blocks[i].tie_count = 0;
        reactions->blocks[i].sheets.load_count = 0;
    }
}

void tl_reactions_set_aside(tl_reactions *reactions, const tl_grid *grid)
{
    for (size_t i = 0; i < reactions->block_count; i++) {
        tl_block_reactions *block = &reactions->blocks[i];
        for (size_t n = 0; n < block->count; n++) {
            block->items[n].has_ties = false;
        }
        for (size_t n = 0; n < block->sheets.load_count; n++) {
            block->sheets.loads[n].tied = 0;
        }
    }
    enroll_given(reactions, grid);
    enroll_loads(reactions, grid);
    empty_blocks(reactions);
    reactions->sorts++;
}

void tl_reactions_sorted(tl_reactions *reactions, size_t block_count)
{
    const size_t before = reactions->block_capacity;
    reactions->blocks = tl_reserve(reactions->blocks, &reactions->block_capacity, block_count,
                                   sizeof *reactions->blocks);
    for (size_t i = before; i < reactions->block_capacity; i++) {
        reactions->blocks[i] = (tl_block_reactions){0};
    }
    reactions->block_count = block_count;
}

void tl_liquid_gather_reactions(tl_liquid *liquid)
{
    enroll_given(&liquid->reactions, &liquid->neighbors.grid);
    tl_roll_pool(&liquid->reactions.given, liquid->particles->ranks, sizeof(tl_reaction));
}

void tl_liquid_gather_loads(tl_liquid *liquid)
{
    enroll_loads(&liquid->reactions, &liquid->neighbors.grid);
    tl_roll_pool(&liquid->reactions.loads, liquid->particles->ranks, sizeof(tl_sheet_load));
}

void tl_reactions_forget(tl_reactions *reactions)
{
    empty_blocks(reactions);
    tl_roll_clear(&reactions->given);
    tl_roll_clear(&reactions->loads);
    reactions->sorts = 0;
}

void tl_reactions_free(tl_reactions *reactions)
{
    for (size_t i = 0; i < reactions->block_capacity; i++) {
        free(reactions->blocks[i].items);
        free(reactions->blocks[i].ties);
        tl_sheet_contacts_free(&reactions->blocks[i].sheets);
    }
    free(reactions->blocks);
    tl_roll_free(&reactions->given);
    tl_roll_free(&reactions->loads);
}

double tl_liquid_drifted(const tl_liquid *liquid)
{
    const tl_liquid_round *round = &liquid->round;
    const double drift = round->substep - (round->done < round->count ? 0 : round->lead);
    return drift / liquid->particles->tick;
}

void tl_liquid_follow(tl_liquid *liquid, size_t particle, tl_vec3 kick, double drifted)
{
    for (int axis = 0; axis < liquid->particles->dimensions; axis++) {
        const double ticks = tl_clamp(tl_vec3_at(kick, axis) * drifted, -0x1p22, 0x1p22);
        liquid->particles->velocity[axis][particle] += (float)tl_vec3_at(kick, axis);
        liquid->neighbors.grid.now[axis][particle] += (uint32_t)(int32_t)ticks;
    }
}

typedef struct following {
    tl_liquid *liquid;
    const tl_screw *changes;
    double ticks; /* that a particle has moved since its kick, for each m/s */
} following;

static void follow_block(void *context, size_t index, int worker)
{
    const following *job = context;
    tl_liquid *liquid = job->liquid;
    const tl_block_reactions *block = &liquid->reactions.blocks[index];
    (void)worker;
    for (size_t i = 0; i < block->tie_count; i++) {
        const tl_tie *tie = &block->ties[i];
        const tl_screw *change = &job->changes[tie->slot];
        const tl_vec3 normal = tl_vec3_load(tie->normal);
        const tl_vec3 there = tl_vec3_add_scaled(
            change->linear, tl_vec3_cross(change->angular, tl_vec3_load(tie->arm)),
            liquid->neighbors.radius);
        const tl_vec3 kick = tl_vec3_add_scaled(tl_vec3_scale(there, tie->stuck), normal,
                                                tie->tied * tl_vec3_dot(there, normal));
        tl_liquid_follow(liquid, tie->particle, kick, job->ticks);
    }
}

void tl_liquid_follow_owners(tl_liquid *liquid, const tl_screw *changes)
{
    following job = {liquid, changes, tl_liquid_drifted(liquid)};
    tl_parallel_for(liquid->pool, liquid->neighbors.grid.block_count, follow_block, &job);
}
