/* A world's state as datasets, for a snapshot or a checkpoint. */
#ifndef TALUS_RECORD_WRITE_STATE_H
#define TALUS_RECORD_WRITE_STATE_H

#include "record/journal.h"
#include "world/world.h"

/* Puts each array below `group`, a batch of rows at a time. A `disposable` journal is of no use
 * after a failure, and gets no more rows then, which it would only keep in memory. */
void tl_write_state(tl_journal *journal, const char *group, tl_world *world, bool disposable);

/* Puts one more there. */
void tl_write_array(tl_journal *journal, const char *group, tl_state_array array);

#endif
