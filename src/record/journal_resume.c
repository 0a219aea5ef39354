#include "record/journal_resume.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "record/disk.h"
#include "record/journal_parts.h"
#include "record/layout.h"

enum {
    READ_AT_ONCE = 1 << 20 /* bytes */
};

tl_seal tl_journal_seal(tl_journal *journal)
{
    tl_journal_commit_as(journal, true);
    return (tl_seal){.size = journal->size - journal->unwritten.length,
                     .digest = XXH3_64bits_digest(journal->digest),
                     .index = journal->last_index,
                     .dataset_count = journal->dataset_count,
                     .rest = journal->unwritten.bytes,
                     .rest_size = journal->unwritten.length};
}

static tl_status check_bytes(tl_journal *journal, const char *name, const tl_seal *seal,
                             tl_error *error)
{
    const tl_place place = {.file = name};
    struct stat facts;
    int cause = fstat(journal->file, &facts) == 0 ? 0 : errno;
    if (cause == 0 && (uint64_t)facts.st_size < seal->size) {
        return tl_fail_at(error, TL_BAD_INPUT, place, "the journal has been cut short");
    }
    void *bytes = tl_resize(NULL, READ_AT_ONCE, 1);
    for (uint64_t at = 0; at < seal->size && cause == 0; at += READ_AT_ONCE) {
        const size_t size = tl_least(READ_AT_ONCE, seal->size - at);
        cause = tl_disk_read(journal->file, bytes, size, at);
        XXH3_64bits_update(journal->digest, bytes, cause == 0 ? size : 0);
    }
    free(bytes);
    if (cause != 0) {
        return tl_fail_at(error, TL_SYSTEM, place, "cannot read: %s", strerror(cause));
    }
    if (XXH3_64bits_digest(journal->digest) != seal->digest) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "the journal is damaged, or belongs to another run");
    }
    XXH3_64bits_update(journal->digest, seal->rest, seal->rest_size);
    cause = tl_disk_write(journal->file, seal->rest, seal->rest_size, seal->size);
    return cause == 0 ? TL_OK : tl_file_fail_to_write(name, cause, TL_SYSTEM, error);
}

tl_status tl_journal_reopen(int file, const char *name, const tl_seal *seal, tl_codec codec,
                            tl_pool *pool, tl_journal **journal, tl_error *error)
{
    tl_journal *opened = tl_journal_allocate(file, codec, pool);
    opened->reopened = opened->muted = true;
    opened->size = opened->indexed_size = seal->size + seal->rest_size;
    opened->last_index = seal->index;
    opened->sealed_datasets = (uint32_t)seal->dataset_count;
    const tl_status status = check_bytes(opened, name, seal, error);
    if (status != TL_OK) {
        tl_journal_destroy(opened);
        opened = NULL;
    }
    *journal = opened;
    return status;
}

tl_journal *tl_journal_rehearsal(tl_pool *pool)
{
    tl_journal *journal = tl_journal_allocate(-1, (tl_codec){TL_COMPRESSION_NONE, 0}, pool);
    journal->muted = true;
    return journal;
}

tl_status tl_journal_find_lack(const tl_journal *journal, tl_store *source, const char **path,
                               tl_error *error)
{
    *path = NULL;
    for (const tl_stream *stream = journal->streams; stream != NULL; stream = stream->next) {
        tl_node *node = NULL;
        TL_TRY(tl_store_find(source, stream->path, &node, error));
        *path = node == NULL ? stream->path : *path;
    }
    return TL_OK;
}

void tl_stream_leave_out(tl_stream *stream, uint64_t rows)
{
    stream->left_out = rows;
}

void tl_stream_keep(tl_stream *stream)
{
    stream->kept = true;
}

static bool is_tiled(const tl_stream *stream)
{
    return tl_layout_is_tiled(stream->path);
}

/* Texts may have been narrower, since a longer run may have longer names. */
static bool fits(const tl_stream *stream, const tl_node *node)
{
    const tl_dataset *own = &stream->dataset;
    const tl_dataset *other = &node->dataset;
    return node->is_dataset && other->type == own->type && other->text == own->text &&
           other->rank == own->rank && other->item_size <= own->item_size &&
           other->shape[0] >= stream->left_out &&
           (is_tiled(stream) ? other->shape[1] <= own->shape[1]
                             : other->shape[1] == own->shape[1]) &&
           other->shape[2] == own->shape[2] && other->shape[3] == own->shape[3];
}

static void append_rows(tl_stream *stream, const tl_dataset *source, const char *rows, size_t count)
{
    const size_t size = stream->dataset.item_size;
    if (source->item_size == size) {
        tl_stream_append(stream, rows, count);
        return;
    }
    const size_t items = count * tl_dataset_width(source);
    char *wider = tl_allocate(items, size);
    for (size_t i = 0; i < items; i++) {
        memcpy(wider + i * size, rows + i * source->item_size, source->item_size);
    }
    tl_stream_append(stream, wider, count);
    free(wider);
}

/* The stream's width is still the most that it may have, which gives each strip its own. */
static void repeat_rows(tl_stream *stream, const tl_dataset *source, const char *rows, size_t count)
{
    const tl_dataset *own = &stream->dataset;
    const size_t items = own->shape[2] * own->shape[3];
    const size_t size = items * own->item_size;
    char *strip = tl_allocate(TL_TILE_COLUMNS, size);
    for (size_t row = 0; row < count; row++) {
        for (size_t first = 0; first < source->shape[1]; first += TL_TILE_COLUMNS) {
            const size_t known = tl_least(TL_TILE_COLUMNS, source->shape[1] - first);
            const size_t columns = tl_least(TL_TILE_COLUMNS, own->shape[1] - first);
            memcpy(strip, rows + (row * source->shape[1] + first) * size, known * size);
            tl_scalars_make_absent(own->type, strip + known * size, (columns - known) * items);
            tl_stream_hold(stream, first / TL_TILE_COLUMNS, strip, columns);
        }
        tl_stream_repeat(stream);
    }
    free(strip);
}

/* A reopened journal has all but the rows that no whole chunk holds. */
static tl_status adopt_stream(tl_stream *stream, tl_store *source, tl_error *error)
{
    tl_journal *journal = stream->journal;
    tl_dataset *own = &stream->dataset;
    tl_node *node = NULL;
    TL_TRY(tl_store_find(source, stream->path, &node, error));
    if (node == NULL || !fits(stream, node)) {
        return tl_store_damaged(source, error, "/%s does not fit the scene", stream->path);
    }
    const uint64_t end = node->dataset.shape[0] - stream->left_out;
    const uint64_t stride =
        own->chunk[0] * (is_tiled(stream) ? 1 : tl_encoder_batch(&journal->encoder));
    own->shape[0] = stream->committed_rows = journal->reopened ? end - end % own->chunk[0] : 0;
    stream->committed_columns = UINT64_MAX; /* so the next commit gives its extent */
    tl_buffer_truncate(&stream->tail, 0);
    void *rows = tl_resize(NULL, tl_least(stride, end), tl_dataset_row_size(&node->dataset));
    tl_status status = TL_OK;
    while (own->shape[0] < end && status == TL_OK && journal->failure == 0) {
        const uint64_t count = tl_least(stride, end - own->shape[0]);
        const tl_box box = tl_box_of_rows(&node->dataset, own->shape[0], count);
        status = tl_store_read(source, node, &box, rows, error);
        if (status == TL_OK) {
            (is_tiled(stream) ? repeat_rows : append_rows)(stream, &node->dataset, rows, count);
        }
    }
    free(rows);
    own->shape[1] = node->dataset.shape[1];
    return status;
}

tl_status tl_journal_adopt(tl_journal *journal, tl_store *source, tl_error *error)
{
    if (journal->muted) {
        journal->muted = false;
        journal->dataset_count = journal->sealed_datasets;
        journal->failure = ftruncate(journal->file, (off_t)journal->size) == 0 ? 0 : errno;
    }
    for (tl_stream *stream = journal->streams; stream != NULL; stream = stream->next) {
        if (!stream->kept) {
            TL_TRY(adopt_stream(stream, source, error));
        }
    }
    return TL_OK;
}

typedef struct copying {
    tl_journal *journal;
    tl_store *source;
} copying;

static tl_status copy_node(void *context, tl_node *node, bool *descend, tl_error *error)
{
    const copying *c = context;
    const tl_dataset *dataset = &node->dataset;
    *descend = c->journal->failure == 0;
    if (!node->is_dataset) {
        for (size_t i = 0; i < node->attribute_count; i++) {
            tl_journal_attribute(c->journal, dataset->path, node->attributes[i]);
        }
        return TL_OK;
    }
    if (tl_dataset_row_size(dataset) == 0) {
        return tl_store_damaged(c->source, error, "/%s does not fit the scene", dataset->path);
    }
    const size_t row_size = tl_dataset_row_size(dataset);
    const uint64_t stride = tl_most(READ_AT_ONCE / row_size, 1);
    void *rows = tl_resize(NULL, tl_least(stride, dataset->shape[0]), row_size);
    tl_stream *stream = tl_journal_start_put(c->journal, *dataset);
    tl_status status = TL_OK;
    for (uint64_t row = 0; row < dataset->shape[0] && status == TL_OK; row += stride) {
        const uint64_t count = tl_least(stride, dataset->shape[0] - row);
        const tl_box box = tl_box_of_rows(dataset, row, count);
        status = tl_store_read(c->source, node, &box, rows, error);
        tl_stream_append(stream, rows, status == TL_OK ? count : 0);
    }
    tl_stream_end_put(stream);
    free(rows);
    return status;
}

tl_status tl_journal_copy(tl_journal *journal, tl_store *source, const char *path, tl_error *error)
{
    copying c = {journal, source};
    return journal->reopened ? TL_OK : tl_store_walk(source, path, copy_node, &c, error);
}
