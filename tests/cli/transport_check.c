/* Run by mpirun: passes BYTES through each call of the MPI transport, and exits with 1 if any come
 * out wrong. test_ranks.py gives a few million; more than 2^31 takes twice that in memory a rank.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/mpi_module.h"

static void fail(const char *cause)
{
    fprintf(stderr, "transport-check: %s\n", cause);
    exit(1);
}

static void require(bool right, const char *call)
{
    if (!right) {
        fail(call);
    }
}

static void watch(void)
{
}

static unsigned char byte_of(int rank, size_t index)
{
    return (unsigned char)(index + (index >> 13) + (index >> 21) + (index >> 29) +
                           7 * (size_t)rank);
}

static unsigned char *bytes_of(int rank, size_t size)
{
    unsigned char *bytes = tl_resize(NULL, size, 1);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = byte_of(rank, i);
    }
    return bytes;
}

static bool are_of(int rank, const unsigned char *bytes, size_t size)
{
    size_t i = 0;
    while (i < size && bytes[i] == byte_of(rank, i)) {
        i++;
    }
    return i == size;
}

static void check_broadcast(tl_ranks *ranks, size_t size)
{
    unsigned char *bytes = bytes_of(ranks->own, size);
    tl_ranks_broadcast(ranks, 1, bytes, size);
    require(are_of(1, bytes, size), "broadcast");
    free(bytes);
}

/* The second rank gives nothing. */
static size_t share_of(int rank, size_t size)
{
    return rank == 1 ? 0 : size / (size_t)(rank + 1);
}

static void check_pool(tl_ranks *ranks, size_t size)
{
    size_t count = share_of(ranks->own, size);
    unsigned char *all = tl_ranks_pool(ranks, bytes_of(ranks->own, count), &count, 1);
    size_t at = 0;
    for (int rank = 0; rank < ranks->count; at += share_of(rank++, size)) {
        require(are_of(rank, all + at, share_of(rank, size)), "gather");
    }
    require(at == count, "gather");
    free(all);
}

static void check_delivery(tl_ranks *ranks, size_t size)
{
    const int before = (ranks->own + ranks->count - 1) % ranks->count;
    tl_buffer *boxes = tl_ranks_boxes(ranks);
    boxes[(ranks->own + 1) % ranks->count] =
        (tl_buffer){(char *)bytes_of(ranks->own, size), size, size};
    boxes = tl_ranks_deliver(ranks, boxes);
    require(boxes[before].length == size &&
                are_of(before, (unsigned char *)boxes[before].bytes, size),
            "trade");
    tl_ranks_free_boxes(ranks, boxes);
}

static void check_reductions(tl_ranks *ranks, size_t count)
{
    int64_t *values = tl_resize(NULL, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = INT64_MAX - (int64_t)i;
    }
    tl_ranks_add(ranks, values, count);
    for (size_t i = 0; i < count; i++) {
        require((uint64_t)values[i] == ((uint64_t)INT64_MAX - i) * (uint64_t)ranks->count, "sum");
        values[i] = ranks->own == 1 ? (int64_t)i : -1;
    }
    tl_ranks_highest(ranks, values, count);
    for (size_t i = 0; i < count; i++) {
        require(values[i] == (int64_t)i, "maximum");
    }
    free(values);
}

int main(int count, char **arguments)
{
    const tl_mpi *mpi = NULL;
    tl_ranks ranks = {0};
    tl_error error;
    require(count == 2, "usage: mpirun -n N transport-check BYTES");
    require(tl_mpi_load(&mpi, &error) == TL_OK, error.message);
    const size_t size = strtoull(arguments[1], NULL, 10);
    mpi->start((tl_mpi_hooks){fail, watch}, &ranks);
    require(ranks.count > 1, "it needs several ranks");
    check_broadcast(&ranks, size);
    check_pool(&ranks, size);
    check_delivery(&ranks, size);
    check_reductions(&ranks, size / sizeof(int64_t));
    mpi->finish();
    return 0;
}
