#include "record/box.h"

#include <string.h>

tl_box tl_box_of_rows(const tl_dataset *dataset, uint64_t first, uint64_t count)
{
    return (tl_box){{first, 0, 0, 0},
                    {count, dataset->shape[1], dataset->shape[2], dataset->shape[3]}};
}

uint64_t tl_box_items(const tl_box *box)
{
    return box->count[0] * box->count[1] * box->count[2] * box->count[3];
}

uint64_t tl_box_copy(const tl_box *from, const void *source, const tl_box *to, void *target,
                     size_t item_size)
{
    const bool held = from->count[0] == 0;
    tl_box shared;
    size_t from_stride[TL_MOST_RANK];
    size_t to_stride[TL_MOST_RANK];
    size_t from_size = item_size;
    size_t to_size = item_size;
    for (int axis = TL_MOST_RANK - 1; axis >= 0; axis--) {
        const bool endless = held && axis == 0;
        const uint64_t first = tl_most(from->start[axis], to->start[axis]);
        const uint64_t end = tl_least(endless ? UINT64_MAX : from->start[axis] + from->count[axis],
                                      to->start[axis] + to->count[axis]);
        if (first >= end) {
            return 0;
        }
        shared.count[axis] = end - first;
        from_stride[axis] = endless ? 0 : from_size;
        to_stride[axis] = to_size;
        source = (const char *)source + (first - from->start[axis]) * from_stride[axis];
        target = (char *)target + (first - to->start[axis]) * to_size;
        from_size *= from->count[axis];
        to_size *= to->count[axis];
    }
    const uint64_t items = tl_box_items(&shared);
    /* The last axes, as far as they lie in one run in both boxes, are copied at once. */
    size_t run = item_size;
    for (int axis = TL_MOST_RANK - 1;
         axis >= 0 && from_stride[axis] == run && to_stride[axis] == run; axis--) {
        run *= shared.count[axis];
        shared.count[axis] = 1;
    }
    for (uint64_t i = 0; i < shared.count[0]; i++) {
        for (uint64_t j = 0; j < shared.count[1]; j++) {
            for (uint64_t k = 0; k < shared.count[2]; k++) {
                memcpy((char *)target + i * to_stride[0] + j * to_stride[1] + k * to_stride[2],
                       (const char *)source + i * from_stride[0] + j * from_stride[1] +
                           k * from_stride[2],
                       run);
            }
        }
    }
    return items;
}

tl_box tl_box_first_chunk(const tl_box *box, const uint64_t shape[TL_MOST_RANK])
{
    tl_box chunk;
    for (int axis = 0; axis < TL_MOST_RANK; axis++) {
        chunk.start[axis] = box->start[axis] / shape[axis] * shape[axis];
        chunk.count[axis] = shape[axis];
    }
    return chunk;
}

bool tl_box_next_chunk(const tl_box *box, tl_box *chunk)
{
    for (int axis = TL_MOST_RANK - 1; axis >= 0; axis--) {
        chunk->start[axis] += chunk->count[axis];
        if (chunk->start[axis] < box->start[axis] + box->count[axis]) {
            return true;
        }
        chunk->start[axis] = box->start[axis] / chunk->count[axis] * chunk->count[axis];
    }
    return false;
}
