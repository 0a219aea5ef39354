/* A stored state table, read back. */
#ifndef TALUS_RECORD_READ_STATE_H
#define TALUS_RECORD_READ_STATE_H

#include "base/ranks.h"
#include "base/state.h"
#include "record/store.h"

/* Reads every dataset below `group`, such as "snapshots/120", named by its path from there. The
 * table owns its arrays; free it with tl_state_free, also after a failure. If there are
 * `ranks`, each gets what it needs for tl_leader_restore, and the table only the leader's part. */
tl_status tl_read_state(tl_store *store, const char *group, tl_ranks *ranks, tl_state_table *table,
                        tl_error *error);

#endif
