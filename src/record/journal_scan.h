/* Finds the entries of a journal that count: those up to its last commit. It goes by the indexes
 * as far as they reach, and reads only the headers after the last. A torn end is ignored. */
#ifndef TALUS_RECORD_JOURNAL_SCAN_H
#define TALUS_RECORD_JOURNAL_SCAN_H

#include "base/buffer.h"
#include "base/error.h"
#include "record/journal_format.h"
#include "record/store.h"

/* The entry's header is sound and its payload lies within the file. */
typedef tl_status tl_entry_visitor(tl_store *store, const tl_listed_entry *listed, tl_error *error);

/* Visits them in the order in which they were written. */
tl_status tl_journal_scan(tl_store *store, tl_entry_visitor *visit, tl_error *error);

/* Replaces `out` by the entry's payload, checked. */
tl_status tl_journal_payload(const tl_store *store, const tl_listed_entry *listed, tl_buffer *out,
                             tl_error *error);

/* "the file is damaged: ...", naming the entry's offset. */
tl_status tl_journal_damaged(const tl_store *store, uint64_t offset, tl_error *error);

#endif
