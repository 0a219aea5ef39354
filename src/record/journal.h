/* Writes a journal: groups, datasets and attributes, appended to a file. Readers see nothing of a
 * change until it is committed, and then all of it.
 *
 * Whole chunks are written once, as the HDF5 file will hold them. The rows of a chunk that is not
 * yet whole are written at each commit too, and kept in memory until it is.
 *
 * The first failure to write is kept: later calls do nothing, and tl_journal_failure tells. */
#ifndef TALUS_RECORD_JOURNAL_H
#define TALUS_RECORD_JOURNAL_H

#include <stddef.h>
#include <stdint.h>

#include "base/parallel.h"
#include "record/codec.h"
#include "record/dataset.h"

typedef struct tl_journal tl_journal;

/* A dataset that grows. It belongs to its journal. */
typedef struct tl_stream tl_stream;

/* `file` is an empty file's descriptor, which the caller closes later. */
tl_journal *tl_journal_create(int file, tl_codec codec, tl_pool *pool);
void tl_journal_destroy(tl_journal *journal);

/* Groups on the way to a dataset or attribute need not be made. */
void tl_journal_group(tl_journal *journal, const char *path);

/* Replaces an earlier attribute of that name. */
void tl_journal_attribute(tl_journal *journal, const char *path, tl_attribute attribute);

/* Writes a whole dataset, of which the journal keeps nothing in memory. */
void tl_journal_put(tl_journal *journal, tl_dataset dataset, const void *rows);

/* Starts a dataset that has no rows. */
tl_stream *tl_journal_stream(tl_journal *journal, tl_dataset dataset);

void tl_stream_append(tl_stream *stream, const void *rows, size_t count);

/* For a tiled dataset: sets the row that tl_stream_repeat adds from now on, at no cost. */
void tl_stream_hold(tl_stream *stream, const void *row);
void tl_stream_repeat(tl_stream *stream);

void tl_journal_commit(tl_journal *journal);

/* The errno of the first failure, or 0. */
int tl_journal_failure(const tl_journal *journal);

#endif
