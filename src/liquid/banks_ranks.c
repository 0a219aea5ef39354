/* Banks that other ranks have. Each lends a bank to those whose liquid comes near it, before every
 * measure, and goes on doing so while their shores may still list it. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "liquid/banks.h"
#include "particles/shares.h"

/* What comes before a bank's places and velocities. */
typedef struct loan {
    tl_bank bank;
    size_t number;
} loan;

/* Round all that this rank's blocks may search. */
static tl_bounds reach_of(const tl_liquid *liquid)
{
    const tl_grid *grid = &liquid->neighbors.grid;
    tl_bounds reach = tl_bounds_of(NULL, 0);
    for (size_t index = 0; index < grid->block_count; index++) {
        const tl_block *block = &grid->blocks[index];
        tl_bounds box = {{0, 0, 0}, {0, 0, 0}};
        for (int axis = 0; axis < liquid->particles->dimensions; axis++) {
            int32_t least = INT32_MAX;
            int32_t most = INT32_MIN;
            for (size_t i = block->first; i < (size_t)block->first + block->count; i++) {
                const int32_t at = (int32_t)(grid->now[axis][i] - (uint32_t)block->center[axis]);
                least = at < least ? at : least;
                most = at > most ? at : most;
            }
            const double tick = liquid->particles->tick;
            tl_vec3_set(&box.min, axis, (double)(block->center[axis] + least) * tick);
            tl_vec3_set(&box.max, axis, (double)(block->center[axis] + most) * tick);
        }
        reach = tl_bounds_join(reach, box);
    }
    return tl_bounds_widen(reach,
                           liquid->neighbors.radius + 2 * TL_SHORE_SKIN * liquid->rules.spacing);
}

static void lend(const tl_bank *bank, size_t number, int dimensions, tl_buffer *box)
{
    tl_buffer_append(box, &(loan){*bank, number}, sizeof(loan));
    for (int axis = 0; axis < dimensions; axis++) {
        tl_buffer_append(box, bank->place[axis], bank->count * sizeof(int32_t));
        tl_buffer_append(box, bank->velocity[axis], bank->count * sizeof(float));
    }
}

static void borrow(tl_banks *banks, int dimensions, const tl_buffer *box)
{
    for (size_t at = 0; at < box->length;) {
        loan one;
        memcpy(&one, box->bytes + at, sizeof one);
        at += sizeof one;
        for (int axis = 0; axis < dimensions; axis++) {
            one.bank.place[axis] = (const void *)(box->bytes + at);
            at += one.bank.count * sizeof(int32_t);
            one.bank.velocity[axis] = (const void *)(box->bytes + at);
            at += one.bank.count * sizeof(float);
            one.bank.push[axis] = NULL;
        }
        banks->items[one.number] = one.bank;
    }
}

static void renew_ledger(tl_banks *banks, const tl_ranks *ranks)
{
    size_t own = 0;
    for (size_t number = 0; number < banks->count; number++) {
        own += tl_bank_is_own(&banks->items[number]);
    }
    free(banks->lent);
    banks->lent = tl_allocate(own * (size_t)ranks->count, sizeof *banks->lent);
    banks->lent_edition = banks->edition;
}

void tl_banks_share(const tl_liquid *liquid)
{
    tl_ranks *ranks = liquid->particles->ranks;
    tl_banks *banks = liquid->banks;
    if (ranks == NULL || !tl_liquid_has_banks(liquid)) {
        return;
    }
    if (banks->lent == NULL || banks->lent_edition != banks->edition) {
        renew_ledger(banks, ranks);
    }
    const int dimensions = liquid->particles->dimensions == 3 ? 3 : 2;
    tl_bounds *reaches = tl_ranks_list_bounds(ranks, reach_of(liquid));
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    bool *lent = banks->lent;
    for (size_t number = 0; number < banks->count; number++) {
        const tl_bank *bank = &banks->items[number];
        for (int rank = 0; tl_bank_is_own(bank) && rank < ranks->count; rank++, lent++) {
            *lent |= rank != ranks->own &&
                     tl_bounds_may_meet(bank->bounds, reaches[rank], liquid->surfaces->period);
            if (*lent) {
                lend(bank, number, dimensions, &boxes[rank]);
            }
        }
    }
    free(reaches);
    tl_banks_give_back(banks);
    banks->borrowed = tl_ranks_deliver(ranks, boxes);
    banks->lenders = ranks;
    for (int rank = 0; rank < ranks->count; rank++) {
        borrow(banks, dimensions, &banks->borrowed[rank]);
    }
}

void tl_banks_give_back(tl_banks *banks)
{
    if (banks->borrowed != NULL) {
        tl_ranks_free_boxes(banks->lenders, banks->borrowed);
        banks->borrowed = NULL;
    }
}
