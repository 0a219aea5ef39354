/* A checkpoint: a world's state and the seal of its journal, in a file of the journal's format. */
#ifndef TALUS_RECORD_CHECKPOINT_H
#define TALUS_RECORD_CHECKPOINT_H

#include "record/journal_resume.h"
#include "world/world.h"

/* Writes a new file at `path` and syncs it. A failure leaves none. */
tl_status tl_checkpoint_write(const char *path, const tl_seal *seal, tl_world *world, tl_pool *pool,
                              tl_error *error);

typedef struct tl_checkpoint {
    tl_state_table state;
    uint64_t hash; /* of the world */
    tl_seal seal;  /* its rest lies in the table */
} tl_checkpoint;

/* Reads it as tl_read_state does. Gives TL_BAD_INPUT for one that is damaged. Free `state` either
 * way. */
tl_status tl_checkpoint_read(const char *path, tl_ranks *ranks, tl_checkpoint *checkpoint,
                             tl_error *error);

#endif
