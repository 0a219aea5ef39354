/* Blocks of a dataset, and copying between them. */
#ifndef TALUS_RECORD_BOX_H
#define TALUS_RECORD_BOX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "record/dataset.h"

/* The first index and the count on each axis. */
typedef struct tl_box {
    uint64_t start[TL_MOST_RANK];
    uint64_t count[TL_MOST_RANK];
} tl_box;

/* The box of `count` whole rows. */
tl_box tl_box_of_rows(const tl_dataset *dataset, uint64_t first, uint64_t count);
uint64_t tl_box_items(const tl_box *box);

/* Copies what two boxes share from the items of one to those of the other, and returns their
 * number. A `from` of no rows is one row that stands for all from its start on. */
uint64_t tl_box_copy(const tl_box *from, const void *source, const tl_box *to, void *target,
                     size_t item_size);

/* These go through the chunks that meet a box which is not empty, the last axis fastest. */
tl_box tl_box_first_chunk(const tl_box *box, const uint64_t shape[TL_MOST_RANK]);
bool tl_box_next_chunk(const tl_box *box, tl_box *chunk);

#endif
