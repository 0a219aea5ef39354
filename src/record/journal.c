#include "record/journal.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "record/disk.h"
#include "record/journal_parts.h"
#include "record/layout.h"

_Static_assert(TL_COMPRESSION_ZSTD == 0 && TL_COMPRESSION_GZIP == 1 && TL_COMPRESSION_NONE == 2,
               "the method numbers in the specification");

enum {
    WRITE_AT = 1 << 16,      /* bytes gathered before they go to the file */
    ENCODE_FROM = 4096,      /* bytes: a smaller part of a chunk is written as it is */
    INDEX_EVERY = 4 << 20,   /* bytes: about as many as a reader must scan */
    INDEX_COST_DIVISOR = 16, /* an index, and the rows written again for it, add at most 1 / this */
    MOST_LISTED = 1 << 24    /* entries in one index: its length must fit 32 bits */
};

/* After a failure the bytes stay, for a checkpoint to hold. */
static void write_out(tl_journal *journal)
{
    tl_buffer *bytes = &journal->unwritten;
    if (journal->failure == 0) {
        journal->failure = tl_disk_write(journal->file, bytes->bytes, bytes->length,
                                         journal->size - bytes->length);
    }
    if (journal->failure == 0) {
        XXH3_64bits_update(journal->digest, bytes->bytes, bytes->length);
        tl_buffer_truncate(bytes, 0);
    }
}

/* `entry.crc` is already that of the payload. The next index lists a lasting entry. */
static void add_summed(tl_journal *journal, tl_entry entry, const void *payload, size_t length,
                       bool lasting)
{
    if (journal->muted) {
        return;
    }
    if (length > UINT32_MAX && journal->failure == 0) {
        journal->failure = EFBIG;
    }
    tl_listed_entry listed = {journal->size, entry};
    listed.entry.length = (uint32_t)length;
    listed.entry.header_crc = tl_entry_crc(&listed);
    if (lasting) {
        tl_buffer_append(&journal->listed, &listed, sizeof listed);
    }
    tl_buffer_append(&journal->unwritten, &listed.entry, sizeof entry);
    tl_buffer_append(&journal->unwritten, payload, length);
    journal->size += sizeof entry + length;
    if (journal->unwritten.length >= WRITE_AT) {
        write_out(journal);
    }
}

static void add(tl_journal *journal, tl_entry entry, const void *payload, size_t length,
                bool lasting)
{
    entry.crc = tl_journal_crc(payload, length);
    add_summed(journal, entry, payload, length, lasting);
}

/* Adds an entry with the payload that has been gathered. */
static void add_gathered(tl_journal *journal, tl_entry entry, bool lasting)
{
    add(journal, entry, tl_buffer_text(&journal->payload), journal->payload.length, lasting);
    tl_buffer_truncate(&journal->payload, 0);
}

static void gather_text(tl_journal *journal, const char *text)
{
    tl_buffer_append(&journal->payload, text, strlen(text) + 1);
}

tl_journal *tl_journal_allocate(int file, tl_codec codec, tl_pool *pool)
{
    tl_journal *journal = tl_allocate(1, sizeof *journal);
    journal->file = file;
    journal->codec = codec;
    journal->encoder.pool = pool;
    journal->encoder.with_crc = true;
    journal->digest = XXH3_createState();
    if (journal->digest == NULL) {
        tl_memory_exhausted(sizeof *journal);
    }
    XXH3_64bits_reset(journal->digest);
    return journal;
}

tl_journal *tl_journal_create(int file, tl_codec codec, tl_pool *pool)
{
    tl_journal *journal = tl_journal_allocate(file, codec, pool);
    tl_journal_start start = {.version = TL_JOURNAL_VERSION};
    memcpy(start.magic, TL_JOURNAL_MAGIC, sizeof start.magic);
    start.crc = tl_journal_crc(&start, offsetof(tl_journal_start, crc));
    tl_buffer_append(&journal->unwritten, &start, sizeof start);
    journal->size = sizeof start;
    write_out(journal);
    return journal;
}

void tl_journal_destroy(tl_journal *journal)
{
    if (journal == NULL) {
        return;
    }
    while (journal->streams != NULL) {
        tl_stream *stream = journal->streams;
        journal->streams = stream->next;
        tl_buffer_free(&stream->tail);
        tl_stream_free_tiles(stream);
        free(stream->path);
        free(stream);
    }
    tl_encoder_free(&journal->encoder);
    tl_buffer_free(&journal->unwritten);
    tl_buffer_free(&journal->payload);
    tl_buffer_free(&journal->listed);
    XXH3_freeState(journal->digest);
    free(journal);
}

void tl_journal_group(tl_journal *journal, const char *path)
{
    gather_text(journal, path);
    add_gathered(journal, (tl_entry){.kind = TL_ENTRY_GROUP}, true);
}

void tl_journal_attribute(tl_journal *journal, const char *path, tl_attribute attribute)
{
    const uint8_t head[2] = {attribute.text != NULL ? TL_TEXT_TYPE : (uint8_t)attribute.type,
                             attribute.list};
    tl_buffer_append(&journal->payload, head, sizeof head);
    gather_text(journal, path);
    gather_text(journal, attribute.name);
    if (attribute.text != NULL) {
        gather_text(journal, attribute.text);
    } else if (attribute.count > 0) {
        tl_buffer_append(&journal->payload, attribute.values, attribute.count * sizeof(double));
    }
    add_gathered(journal, (tl_entry){.kind = TL_ENTRY_ATTRIBUTE}, true);
}

static tl_stream declare(tl_journal *journal, tl_dataset dataset)
{
    tl_layout_chunk(&dataset);
    const tl_codec codec = tl_layout_codec(dataset.path, journal->codec);
    tl_declaration declaration = {
        .type = dataset.text ? TL_TEXT_TYPE : (uint16_t)dataset.type,
        .rank = (uint16_t)dataset.rank,
        .method = (uint16_t)codec.method,
        .level = (uint16_t)codec.level,
        .item_size = dataset.item_size,
    };
    memcpy(declaration.shape, dataset.shape, sizeof dataset.shape);
    memcpy(declaration.chunk, dataset.chunk, sizeof dataset.chunk);
    tl_buffer_append(&journal->payload, &declaration, sizeof declaration);
    gather_text(journal, dataset.path);
    gather_text(journal, dataset.units);
    gather_text(journal, dataset.description);
    const uint32_t number = journal->dataset_count++;
    add_gathered(journal, (tl_entry){.kind = TL_ENTRY_DATASET, .dataset = number}, true);
    dataset.path = dataset.units = dataset.description = NULL;
    return (tl_stream){.journal = journal, .dataset = dataset, .codec = codec, .number = number};
}

tl_entry tl_stream_piece(const tl_stream *stream, uint64_t row, uint64_t rows)
{
    return (tl_entry){.kind = TL_ENTRY_PIECE,
                      .dataset = stream->number,
                      .row = row,
                      .rows = (uint32_t)rows,
                      .columns = (uint32_t)stream->dataset.shape[1]};
}

void tl_journal_add_encoded(tl_journal *journal, tl_entry entry, const tl_encode_job *job,
                            bool lasting)
{
    entry.encoded = entry.encoded != TL_PLAIN ? entry.encoded : TL_ENCODED;
    entry.crc = job->crc;
    add_summed(journal, entry, job->encoded.bytes, job->encoded.length, lasting);
}

void tl_stream_add_part(const tl_stream *stream, tl_entry entry, const void *items, size_t size,
                        bool lasting)
{
    tl_journal *journal = stream->journal;
    if (size < ENCODE_FROM) {
        add(journal, entry, items, size, lasting);
        return;
    }
    tl_encode_job *job = &journal->encoder.jobs[0];
    job->items = items;
    job->size = size;
    /* Only all of a dataset that is put at once becomes a chunk as it is. */
    const bool final = stream->is_put && entry.row == 0;
    entry.encoded = final ? TL_ENCODED : TL_DRAFTED;
    tl_encoder_run(&journal->encoder, 1, &stream->dataset,
                   final ? stream->codec : tl_codec_quickest(stream->codec));
    tl_journal_add_encoded(journal, entry, job, lasting);
}

/* Adds `count` whole chunks from `row` on. */
static void add_chunks(const tl_stream *stream, uint64_t row, const char *items, uint64_t count)
{
    tl_journal *journal = stream->journal;
    tl_encoder *encoder = &journal->encoder;
    const uint64_t rows = stream->dataset.chunk[0];
    const size_t size = rows * tl_dataset_row_size(&stream->dataset);
    for (uint64_t done = 0; done < count && !journal->muted;) {
        const size_t batch = tl_least(count - done, tl_encoder_batch(encoder));
        for (size_t i = 0; i < batch; i++) {
            encoder->jobs[i].items = items + (done + i) * size;
            encoder->jobs[i].size = size;
        }
        tl_encoder_run(encoder, batch, &stream->dataset, stream->codec);
        for (size_t i = 0; i < batch; i++, done++) {
            tl_journal_add_encoded(journal, tl_stream_piece(stream, row + done * rows, rows),
                                   &encoder->jobs[i], true);
        }
    }
}

void tl_journal_put(tl_journal *journal, tl_dataset dataset, const void *rows)
{
    tl_stream stream = declare(journal, dataset);
    stream.is_put = true;
    const size_t row_size = tl_dataset_row_size(&dataset);
    const uint64_t rest = dataset.shape[0] % stream.dataset.chunk[0];
    const uint64_t whole = dataset.shape[0] - rest;
    add_chunks(&stream, 0, rows, whole / stream.dataset.chunk[0]);
    if (rest > 0) {
        tl_stream_add_part(&stream, tl_stream_piece(&stream, whole, rest),
                           (const char *)rows + whole * row_size, rest * row_size, true);
    }
}

tl_stream *tl_journal_start_put(tl_journal *journal, tl_dataset dataset)
{
    tl_stream *stream = tl_allocate(1, sizeof *stream);
    *stream = declare(journal, dataset);
    stream->is_put = true;
    stream->dataset.shape[0] = 0;
    return stream;
}

void tl_stream_end_put(tl_stream *stream)
{
    const uint64_t rows = stream->dataset.shape[0];
    const uint64_t rest = rows % stream->dataset.chunk[0];
    if (rest > 0) {
        tl_stream_add_part(stream, tl_stream_piece(stream, rows - rest, rest), stream->tail.bytes,
                           stream->tail.length, true);
    }
    tl_buffer_free(&stream->tail);
    free(stream);
}

tl_stream *tl_journal_stream(tl_journal *journal, tl_dataset dataset)
{
    assert(dataset.shape[0] == 0);
    tl_stream *stream = tl_allocate(1, sizeof *stream);
    *stream = declare(journal, dataset);
    stream->path = tl_copy_text(dataset.path);
    stream->committed_columns = dataset.shape[1];
    stream->next = journal->streams;
    journal->streams = stream;
    return stream;
}

void tl_stream_append(tl_stream *stream, const void *rows, size_t count)
{
    tl_dataset *dataset = &stream->dataset;
    assert(dataset->shape[1] == dataset->chunk[1]);
    const size_t row_size = tl_dataset_row_size(dataset);
    const uint64_t chunk = dataset->chunk[0];
    const char *next = rows;
    while (count > 0) {
        const uint64_t held = dataset->shape[0] % chunk;
        uint64_t taken = tl_least(count, chunk - held);
        if (taken == chunk) {
            taken = count / chunk * chunk;
            add_chunks(stream, dataset->shape[0], next, count / chunk);
        } else {
            tl_buffer_append(&stream->tail, next, taken * row_size);
            if (held + taken == chunk) {
                add_chunks(stream, dataset->shape[0] - held, stream->tail.bytes, 1);
                tl_buffer_truncate(&stream->tail, 0);
            }
        }
        dataset->shape[0] += taken;
        next += taken * row_size;
        count -= taken;
    }
}

size_t tl_stream_cut(tl_stream *stream, size_t rows)
{
    tl_dataset *dataset = &stream->dataset;
    const uint64_t held = dataset->shape[0] - dataset->shape[0] % dataset->chunk[0];
    const uint64_t kept = rows >= held ? rows : rows - rows % dataset->chunk[0];
    tl_buffer_truncate(&stream->tail, (kept - tl_least(kept, held)) * tl_dataset_row_size(dataset));
    dataset->shape[0] = kept;
    stream->committed_rows = tl_least(stream->committed_rows, kept - kept % dataset->chunk[0]);
    return kept;
}

/* Writes the rows that no whole chunk holds yet: the new ones, or all of them for an index. */
static void commit_stream(tl_stream *stream, bool for_index)
{
    const uint64_t rows = stream->dataset.shape[0];
    const uint64_t columns = stream->dataset.shape[1];
    if (rows == stream->committed_rows && columns == stream->committed_columns && !for_index) {
        return;
    }
    tl_stream_commit_tiles(stream, for_index);
    if (stream->tail.length > 0) {
        const size_t row_size = tl_dataset_row_size(&stream->dataset);
        const uint64_t start = rows - stream->tail.length / row_size;
        const uint64_t first = for_index ? start : tl_most(start, stream->committed_rows);
        tl_stream_add_part(stream, tl_stream_piece(stream, first, rows - first),
                           stream->tail.bytes + (first - start) * row_size,
                           (rows - first) * row_size, for_index);
    }
    const tl_extent extent = {stream->number, rows, columns};
    tl_buffer_append(&stream->journal->payload, &extent, sizeof extent);
    stream->committed_rows = rows;
    stream->committed_columns = columns;
}

static bool index_is_due(const tl_journal *journal)
{
    const uint64_t since = journal->size - journal->indexed_size;
    if (since < INDEX_EVERY || journal->listed.length > MOST_LISTED * sizeof(tl_listed_entry)) {
        return false;
    }
    uint64_t cost = 0;
    for (const tl_stream *stream = journal->streams; stream != NULL; stream = stream->next) {
        cost += stream->tail.length + tl_stream_tile_backlog(stream) + 2 * sizeof(tl_listed_entry) +
                sizeof(tl_extent);
    }
    return since / INDEX_COST_DIVISOR >= cost;
}

static void add_index(tl_journal *journal)
{
    tl_entry entry = {.kind = TL_ENTRY_INDEX};
    memcpy(&entry.row, TL_INDEX_MARK, sizeof entry.row);
    tl_buffer_append(&journal->payload, &journal->last_index, sizeof journal->last_index);
    tl_buffer_append(&journal->payload, journal->listed.bytes, journal->listed.length);
    tl_buffer_truncate(&journal->listed, 0);
    journal->last_index = journal->size;
    add_gathered(journal, entry, false);
    journal->indexed_size = journal->size;
}

void tl_journal_commit_as(tl_journal *journal, bool with_index)
{
    for (tl_stream *stream = journal->streams; stream != NULL; stream = stream->next) {
        commit_stream(stream, with_index);
    }
    add_gathered(journal, (tl_entry){.kind = TL_ENTRY_COMMIT}, with_index);
    if (with_index) {
        add_index(journal);
    }
    write_out(journal);
}

void tl_journal_commit(tl_journal *journal)
{
    tl_journal_commit_as(journal, index_is_due(journal));
}

int tl_journal_failure(const tl_journal *journal)
{
    return journal->failure;
}
