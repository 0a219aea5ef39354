/* A run's hold on its output's name: the locked journal beside it. */
#ifndef TALUS_RECORD_CLAIM_H
#define TALUS_RECORD_CLAIM_H

#include <stdbool.h>

#include "base/error.h"

typedef struct tl_claim {
    char *journal_path;
    int journal;       /* the descriptor of the new journal, which starts empty */
    char *replacement; /* its name for as long as an earlier journal has the real one; or NULL */
    int earlier;       /* that one's descriptor, locked; or -1 */
} tl_claim;

/* Refuses an output that cannot be written, is no regular file, is being written by a run, or
 * exists without `force`. */
tl_status tl_claim_check(const char *path, bool force, tl_error *error);

/* Checks, refuses an earlier journal without `force`, and makes the new one. After TL_OK, end with
 * tl_claim_release. */
tl_status tl_claim_take(tl_claim *claim, const char *path, bool force, tl_error *error);

/* Gives the new journal its real name, in place of an earlier one. */
tl_status tl_claim_settle(tl_claim *claim, tl_error *error);

/* Makes a renaming in the journal's folder last through a power cut. */
tl_status tl_claim_sync_folder(const tl_claim *claim, tl_error *error);

void tl_claim_release(tl_claim *claim, bool keep_journal);

#endif
