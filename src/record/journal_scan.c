#define _GNU_SOURCE
#include "record/journal_scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER_WINDOW = 4096,   /* bytes read at once, for the headers that may lie in them */
    SEARCH_WINDOW = 1 << 18 /* bytes searched at once */
};

typedef struct scan {
    tl_store *store;
    tl_entry_visitor *visit;
    tl_buffer window;
    uint64_t window_start;
    tl_buffer waiting; /* tl_listed_entries: indexes to read, or entries before their commit */
    tl_buffer payload;
} scan;

tl_status tl_journal_damaged(const tl_store *store, uint64_t offset, tl_error *error)
{
    return tl_store_damaged(store, error, "the journal's entry at byte %" PRIu64 " is not sound",
                            offset);
}

static tl_status read_into(const tl_store *store, uint64_t offset, size_t size, tl_buffer *out,
                           tl_error *error)
{
    tl_buffer_truncate(out, 0);
    const int failure = tl_store_fetch(store, tl_buffer_extend(out, size), size, offset);
    return failure == 0 ? TL_OK : tl_store_unreadable(store, failure, error);
}

tl_status tl_journal_payload(const tl_store *store, const tl_listed_entry *listed, tl_buffer *out,
                             tl_error *error)
{
    TL_TRY(read_into(store, listed->offset + sizeof(tl_entry), listed->entry.length, out, error));
    if (tl_journal_crc(out->bytes, out->length) != listed->entry.crc) {
        return tl_journal_damaged(store, listed->offset, error);
    }
    return TL_OK;
}

static uint64_t end_of(const tl_listed_entry *listed)
{
    return listed->offset + sizeof(tl_entry) + listed->entry.length;
}

/* Whether the header is sound, and the entry ends by `limit`. */
static bool is_whole(const tl_listed_entry *listed, uint64_t limit)
{
    return listed->offset < limit && listed->entry.header_crc == tl_entry_crc(listed) &&
           end_of(listed) <= limit;
}

static tl_status read_header(scan *s, uint64_t offset, tl_listed_entry *listed, tl_error *error)
{
    if (offset < s->window_start ||
        offset - s->window_start + sizeof(tl_entry) > s->window.length) {
        TL_TRY(read_into(s->store, offset, HEADER_WINDOW, &s->window, error));
        s->window_start = offset;
    }
    listed->offset = offset;
    memcpy(&listed->entry, s->window.bytes + (offset - s->window_start), sizeof(tl_entry));
    return TL_OK;
}

static tl_status check_start(scan *s, tl_error *error)
{
    tl_journal_start start;
    TL_TRY(read_into(s->store, 0, sizeof start, &s->payload, error));
    memcpy(&start, s->payload.bytes, sizeof start);
    if (start.crc != tl_journal_crc(&start, offsetof(tl_journal_start, crc))) {
        return tl_journal_damaged(s->store, 0, error);
    }
    if (start.version > TL_JOURNAL_VERSION) {
        return tl_store_refuse(s->store, error,
                               "the journal has version %" PRIu32
                               ", and this talus reads up to %d: "
                               "use a newer talus",
                               start.version, TL_JOURNAL_VERSION);
    }
    return TL_OK;
}

/* Leaves `last` as it is if there is no whole index. */
static tl_status find_last_index(scan *s, tl_listed_entry *last, tl_error *error)
{
    const size_t mark_at = offsetof(tl_entry, row);
    const uint64_t size = s->store->size;
    for (uint64_t end = size; end > 0 && last->offset == 0;) {
        const uint64_t start = end - tl_least(end, SEARCH_WINDOW);
        const size_t length = end - start;
        TL_TRY(read_into(s->store, start, length + sizeof(tl_entry), &s->payload, error));
        const char *bytes = s->payload.bytes;
        for (size_t at = 0; at < length; at++) {
            const char *mark = memmem(bytes + at + mark_at, length - at + TL_MAGIC_SIZE - 1,
                                      TL_INDEX_MARK, TL_MAGIC_SIZE);
            if (mark == NULL) {
                break;
            }
            at = (size_t)(mark - bytes) - mark_at;
            tl_listed_entry found = {.offset = start + at};
            memcpy(&found.entry, bytes + at, sizeof found.entry);
            if (found.entry.kind == TL_ENTRY_INDEX && is_whole(&found, size)) {
                *last = found;
            }
        }
        end = start;
    }
    return TL_OK;
}

/* Gathers the indexes in `waiting`, from `index` back to the first. */
static tl_status chain_indexes(scan *s, tl_listed_entry index, tl_error *error)
{
    for (;;) {
        uint64_t before = 0;
        if (index.entry.length % sizeof index != sizeof before) {
            return tl_journal_damaged(s->store, index.offset, error);
        }
        tl_buffer_append(&s->waiting, &index, sizeof index);
        const uint64_t offset = index.offset;
        TL_TRY(read_into(s->store, offset + sizeof(tl_entry), sizeof before, &s->payload, error));
        memcpy(&before, s->payload.bytes, sizeof before);
        if (before == 0) {
            return TL_OK;
        }
        if (before < offset) {
            TL_TRY(read_header(s, before, &index, error));
        }
        if (index.entry.kind != TL_ENTRY_INDEX || !is_whole(&index, offset)) {
            return tl_journal_damaged(s->store, offset, error);
        }
    }
}

static tl_listed_entry listed_at(const char *bytes)
{
    tl_listed_entry listed;
    memcpy(&listed, bytes, sizeof listed);
    return listed;
}

static tl_status visit_indexed(scan *s, tl_error *error)
{
    const size_t size = sizeof(tl_listed_entry);
    for (size_t end = s->waiting.length; end > 0; end -= size) {
        const tl_listed_entry index = listed_at(s->waiting.bytes + end - size);
        TL_TRY(tl_journal_payload(s->store, &index, &s->payload, error));
        for (size_t at = sizeof(uint64_t); at < s->payload.length; at += size) {
            const tl_listed_entry listed = listed_at(s->payload.bytes + at);
            if (!is_whole(&listed, index.offset)) {
                return tl_journal_damaged(s->store, index.offset, error);
            }
            TL_TRY(s->visit(s->store, &listed, error));
        }
    }
    tl_buffer_truncate(&s->waiting, 0);
    return TL_OK;
}

/* After a power cut a file may be longer than its data, and read as zeros from there on. */
static tl_status check_only_zeros_follow(scan *s, uint64_t offset, tl_error *error)
{
    for (uint64_t at = offset; at < s->store->size; at += SEARCH_WINDOW) {
        const size_t size = tl_least(SEARCH_WINDOW, s->store->size - at);
        TL_TRY(read_into(s->store, at, size, &s->payload, error));
        /* The buffer ends in a NUL, so all are zero if each byte equals the next. */
        if (memcmp(s->payload.bytes, s->payload.bytes + 1, size) != 0) {
            return tl_journal_damaged(s->store, offset, error);
        }
    }
    return TL_OK;
}

static tl_status visit_rest(scan *s, uint64_t offset, tl_error *error)
{
    while (offset + sizeof(tl_entry) <= s->store->size) {
        tl_listed_entry listed;
        TL_TRY(read_header(s, offset, &listed, error));
        if (listed.entry.header_crc != tl_entry_crc(&listed)) {
            return check_only_zeros_follow(s, offset, error);
        }
        offset = end_of(&listed);
        if (offset > s->store->size) {
            break;
        }
        tl_buffer_append(&s->waiting, &listed, sizeof listed);
        if (listed.entry.kind == TL_ENTRY_COMMIT) {
            for (size_t at = 0; at < s->waiting.length; at += sizeof listed) {
                listed = listed_at(s->waiting.bytes + at);
                TL_TRY(s->visit(s->store, &listed, error));
            }
            tl_buffer_truncate(&s->waiting, 0);
        }
    }
    return TL_OK;
}

static tl_status run(scan *s, tl_error *error)
{
    TL_TRY(check_start(s, error));
    tl_listed_entry index = {0};
    TL_TRY(find_last_index(s, &index, error));
    if (index.offset == 0) {
        return visit_rest(s, sizeof(tl_journal_start), error);
    }
    TL_TRY(chain_indexes(s, index, error));
    TL_TRY(visit_indexed(s, error));
    return visit_rest(s, end_of(&index), error);
}

tl_status tl_journal_scan(tl_store *store, tl_entry_visitor *visit, tl_error *error)
{
    scan s = {.store = store, .visit = visit};
    const tl_status status = run(&s, error);
    tl_buffer_free(&s.window);
    tl_buffer_free(&s.waiting);
    tl_buffer_free(&s.payload);
    return status;
}
