/* A sweep's folder:
 *
 *     sweep.txt           which cases it is for; the first shard to start writes it
 *     cases.csv
 *     000/000017.h5
 *     shards/2-of-8.log   the ledger of a shard; that of the whole sweep is 0-of-1
 *     shards/2-of-8.csv   its table, once it has tried all its cases
 *
 * Nothing else in it is ever touched. */
#ifndef TALUS_CLI_SWEEP_FOLDER_H
#define TALUS_CLI_SWEEP_FOLDER_H

#include "cli/sweep/sweep.h"

#define TL_SWEEP_ADVICE "; choose another -o, or add --force to start again"

enum {
    TL_CASES_A_FOLDER = 1000
};

/* These replace what `path` holds, and return its text. */
const char *tl_folder_path(const tl_sweep *sweep, const char *name, tl_buffer *path);
const char *tl_folder_group(const tl_sweep *sweep, uint64_t index, tl_buffer *path);
const char *tl_folder_case(const tl_sweep *sweep, uint64_t index, tl_buffer *path);
const char *tl_folder_shard(const tl_sweep *sweep, tl_shard shard, const char *ending,
                            tl_buffer *path);
const char *tl_folder_table(const tl_sweep *sweep, tl_buffer *path); /* the shard's, if it is one */

/* A hash of all that makes the cases. */
uint64_t tl_folder_identity(const tl_sweep *sweep);

/* Writes nothing. Fails if the folder holds other cases; `*signed_already` is whether it has a
 * sweep.txt. */
tl_status tl_folder_compare(const tl_sweep *sweep, bool *signed_already, tl_error *error);

/* Makes one that may exist. `made` may be NULL. */
tl_status tl_folder_make(const char *path, bool *made, tl_error *error);

/* Writes sweep.txt. Without `replace`, one that another shard has just written must be the same. */
tl_status tl_folder_sign(const tl_sweep *sweep, bool replace, tl_error *error);

/* The shards that have a log, in a fixed order. Free the list. */
tl_shard *tl_folder_list_shards(const tl_sweep *sweep, size_t *count);

/* Removes the table, and the recordings, journals and checkpoints of the shard's cases. */
tl_status tl_folder_clear(const tl_sweep *sweep, tl_error *error);

/* Removes the folders of cases that hold nothing. Not for a shard: another may be about to write.
 */
void tl_folder_prune(const tl_sweep *sweep);

#endif
