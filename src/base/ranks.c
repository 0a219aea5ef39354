#include "base/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static void count_collective(tl_ranks *ranks, size_t bytes)
{
    ranks->traffic.collectives++;
    ranks->traffic.collective_bytes += bytes;
}

void tl_ranks_note_load(tl_ranks *ranks, size_t particles, size_t ghosts)
{
    tl_traffic *traffic = &ranks->traffic;
    traffic->most_particles =
        particles > traffic->most_particles ? particles : traffic->most_particles;
    traffic->most_ghosts = ghosts > traffic->most_ghosts ? ghosts : traffic->most_ghosts;
}

static void reduce(tl_ranks *ranks, tl_reduction how, int64_t *values, size_t count)
{
    if (ranks != NULL && count > 0) {
        count_collective(ranks, count * sizeof *values);
        ranks->transport->reduce(ranks, how, values, count);
    }
}

void tl_ranks_add(tl_ranks *ranks, int64_t *values, size_t count)
{
    reduce(ranks, TL_REDUCE_SUM, values, count);
}

void tl_ranks_add_sums(tl_ranks *ranks, tl_sum *sums, size_t count)
{
    reduce(ranks, TL_REDUCE_SUM, (int64_t *)sums, count * TL_SUM_LIMBS);
}

size_t tl_ranks_total(tl_ranks *ranks, size_t own)
{
    int64_t total = (int64_t)own;
    tl_ranks_add(ranks, &total, 1);
    return (size_t)total;
}

void tl_ranks_highest(tl_ranks *ranks, int64_t *values, size_t count)
{
    reduce(ranks, TL_REDUCE_MAX, values, count);
}

/* Between the bits of a double and a whole number that sorts as it does, either way. */
static int64_t flip(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* As whole numbers, so that no library decides what becomes of signed zeros and NaN. */
void tl_ranks_greatest(tl_ranks *ranks, double *values, size_t count)
{
    if (ranks == NULL || count == 0) {
        return;
    }
    int64_t *keys = tl_resize(NULL, count, sizeof *keys);
    memcpy(keys, values, count * sizeof *keys);
    for (size_t i = 0; i < count; i++) {
        keys[i] = flip(keys[i]);
    }
    tl_ranks_highest(ranks, keys, count);
    for (size_t i = 0; i < count; i++) {
        keys[i] = flip(keys[i]);
    }
    memcpy(values, keys, count * sizeof *keys);
    free(keys);
}

double tl_ranks_max(tl_ranks *ranks, double own)
{
    tl_ranks_greatest(ranks, &own, 1);
    return own;
}

double tl_ranks_min(tl_ranks *ranks, double own)
{
    return -tl_ranks_max(ranks, -own);
}

bool tl_ranks_any(tl_ranks *ranks, bool own)
{
    return tl_ranks_total(ranks, own) > 0;
}

void tl_ranks_any_of(tl_ranks *ranks, bool *flags, size_t count)
{
    if (ranks == NULL) {
        return;
    }
    int64_t *votes = tl_resize(NULL, count, sizeof *votes);
    for (size_t i = 0; i < count; i++) {
        votes[i] = flags[i];
    }
    tl_ranks_add(ranks, votes, count);
    for (size_t i = 0; i < count; i++) {
        flags[i] = votes[i] > 0;
    }
    free(votes);
}

void tl_ranks_broadcast(tl_ranks *ranks, int from, void *bytes, size_t size)
{
    if (ranks != NULL && size > 0) {
        count_collective(ranks, size);
        ranks->transport->broadcast(ranks, from, bytes, size);
    }
}

tl_status tl_ranks_agree(tl_ranks *ranks, tl_status own, tl_error *error)
{
    if (ranks == NULL) {
        return own;
    }
    const int first = (int)tl_ranks_min(ranks, own != TL_OK ? ranks->own : ranks->count);
    if (first == ranks->count) {
        return TL_OK;
    }
    error->status = own;
    tl_ranks_broadcast(ranks, first, error, sizeof *error);
    return error->status;
}

/* The value of each rank, for the caller to free. */
static int64_t *list_all(tl_ranks *ranks, size_t own)
{
    int64_t *values = tl_allocate((size_t)tl_ranks_count(ranks), sizeof *values);
    values[tl_ranks_own(ranks)] = (int64_t)own;
    tl_ranks_add(ranks, values, (size_t)tl_ranks_count(ranks));
    return values;
}

size_t tl_ranks_before(tl_ranks *ranks, size_t own)
{
    int64_t *counts = list_all(ranks, own);
    size_t before = 0;
    for (int rank = 0; rank < tl_ranks_own(ranks); rank++) {
        before += (size_t)counts[rank];
    }
    free(counts);
    return before;
}

void *tl_ranks_pool(tl_ranks *ranks, void *items, size_t *count, size_t size)
{
    if (ranks == NULL) {
        return items;
    }
    int64_t *sizes = list_all(ranks, *count * size);
    *count = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        *count += (size_t)sizes[rank] / size;
    }
    void *all = tl_resize(NULL, *count, size);
    if (*count > 0) {
        count_collective(ranks, *count * size);
        ranks->transport->gather(ranks, items, all, (const uint64_t *)sizes);
    }
    free(sizes);
    free(items);
    return all;
}

void tl_ranks_trade(tl_ranks *ranks, const tl_message *sends, size_t send_count,
                    const tl_message *receipts, size_t receipt_count)
{
    ranks->traffic.trades++;
    ranks->traffic.messages += send_count;
    for (size_t i = 0; i < send_count; i++) {
        ranks->traffic.message_bytes += sends[i].size;
    }
    ranks->transport->trade(ranks, sends, send_count, receipts, receipt_count);
}

tl_buffer *tl_ranks_boxes(const tl_ranks *ranks)
{
    return tl_allocate((size_t)ranks->count, sizeof(tl_buffer));
}

void tl_ranks_free_boxes(const tl_ranks *ranks, tl_buffer *boxes)
{
    for (int rank = 0; rank < ranks->count; rank++) {
        tl_buffer_free(&boxes[rank]);
    }
    free(boxes);
}

/* Takes over the boxes and `sizes`, which has how long those are that will come. */
static tl_buffer *carry(tl_ranks *ranks, tl_buffer *boxes, uint64_t *sizes)
{
    tl_buffer *arrived = tl_ranks_boxes(ranks);
    tl_message *sends = tl_resize(NULL, 2 * (size_t)ranks->count, sizeof *sends);
    tl_message *receipts = sends + ranks->count;
    size_t send_count = 0;
    size_t receipt_count = 0;
    arrived[ranks->own] = boxes[ranks->own];
    boxes[ranks->own] = (tl_buffer){0};
    for (int rank = 0; rank < ranks->count; rank++) {
        if (boxes[rank].length > 0) {
            sends[send_count++] = (tl_message){rank, boxes[rank].bytes, boxes[rank].length};
        }
        if (rank != ranks->own && sizes[rank] > 0) {
            receipts[receipt_count++] =
                (tl_message){rank, tl_buffer_extend(&arrived[rank], sizes[rank]), sizes[rank]};
        }
    }
    tl_ranks_trade(ranks, sends, send_count, receipts, receipt_count);
    tl_ranks_free_boxes(ranks, boxes);
    free(sends);
    free(sizes);
    return arrived;
}

/* Zeros for the sizes that will come, and after them those of the boxes. */
static uint64_t *measure(const tl_ranks *ranks, const tl_buffer *boxes)
{
    uint64_t *sizes = tl_allocate(2 * (size_t)ranks->count, sizeof *sizes);
    for (int rank = 0; rank < ranks->count; rank++) {
        sizes[ranks->count + rank] = boxes[rank].length;
    }
    return sizes;
}

tl_buffer *tl_ranks_deliver(tl_ranks *ranks, tl_buffer *boxes)
{
    uint64_t *sizes = measure(ranks, boxes);
    count_collective(ranks, (size_t)ranks->count * sizeof *sizes);
    ranks->transport->transpose(ranks, sizes + ranks->count, sizes);
    return carry(ranks, boxes, sizes);
}

tl_buffer *tl_ranks_deliver_to(tl_ranks *ranks, const bool *partners, tl_buffer *boxes)
{
    uint64_t *sizes = measure(ranks, boxes);
    tl_message *sends = tl_resize(NULL, 2 * (size_t)ranks->count, sizeof *sends);
    tl_message *receipts = sends + ranks->count;
    size_t count = 0;
    for (int rank = 0; rank < ranks->count; rank++) {
        if (partners[rank]) {
            sends[count] = (tl_message){rank, &sizes[ranks->count + rank], sizeof *sizes};
            receipts[count++] = (tl_message){rank, &sizes[rank], sizeof *sizes};
        }
    }
    tl_ranks_trade(ranks, sends, count, receipts, count);
    free(sends);
    return carry(ranks, boxes, sizes);
}
