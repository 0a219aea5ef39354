/* Writes a journal: groups, datasets and attributes, appended to a file. Readers see nothing of a
 * change until it is committed, and then all of it.
 *
 * Whole chunks are written once, as the HDF5 file will hold them. The rows of a chunk that is not
 * yet whole are written at each commit too, and kept in memory until it is.
 *
 * The first failure to write is kept: later bytes stay in memory, and tl_journal_failure tells. */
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

/* The same in pieces, with the same bytes however the rows are cut: append all the rows that
 * `dataset` has, and end it, before anything else is done to the journal. */
tl_stream *tl_journal_start_put(tl_journal *journal, tl_dataset dataset);
void tl_stream_end_put(tl_stream *stream);

/* Starts a dataset that has no rows. */
tl_stream *tl_journal_stream(tl_journal *journal, tl_dataset dataset);

void tl_stream_append(tl_stream *stream, const void *rows, size_t count);

/* Takes back the rows from `rows` on, or from a little before, and returns how many are left. The
 * caller appends at least as many again before the next commit. */
size_t tl_stream_cut(tl_stream *stream, size_t rows);

/* A tiled dataset grows by tl_stream_repeat, which adds the row that is held. That is set a strip
 * at a time: strip k is the columns from k * TL_TILE_COLUMNS on. Strips are first held in their
 * order, and each always with the same number of columns, which the dataset need not have yet. */
void tl_stream_hold(tl_stream *stream, size_t index, const void *row, size_t columns);
void tl_stream_repeat(tl_stream *stream);
void tl_stream_widen(tl_stream *stream, uint64_t columns);

void tl_journal_commit(tl_journal *journal);

/* The errno of the first failure, or 0. */
int tl_journal_failure(const tl_journal *journal);

#endif
