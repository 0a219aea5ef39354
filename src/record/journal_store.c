/* A journal as a store: its entries are played into a tree of nodes when it is opened, and its
 * pieces are read when they are wanted. */
#include <stdlib.h>
#include <string.h>

#include "record/journal_scan.h"
#include "record/layout.h"
#include "record/store.h"

/* A long journal has millions, so the rest of a piece's header is read when it is wanted. */
typedef struct place {
    uint64_t row, offset;
} place;

/* The pieces of the columns that one chunk spans, by rising row. */
typedef struct strip {
    place *pieces;
    size_t count;
    size_t capacity;
} strip;

typedef struct stored {
    tl_node *node;
    tl_codec codec;
    strip *strips;
    size_t strip_count;
    size_t strip_capacity;
} stored;

typedef struct journal {
    stored **datasets; /* by number */
    size_t count;
    size_t capacity;
    tl_buffer payload;
} journal;

/* What is left of a payload. */
typedef struct cursor {
    const char *bytes;
    size_t length;
} cursor;

static bool take(cursor *c, void *out, size_t size)
{
    if (c->length < size) {
        return false;
    }
    memcpy(out, c->bytes, size);
    *c = (cursor){c->bytes + size, c->length - size};
    return true;
}

/* A lasting copy of the next text, or NULL if it has no end. */
static char *take_text(tl_store *store, cursor *c)
{
    const size_t length = strnlen(c->bytes, c->length);
    if (length == c->length) {
        return NULL;
    }
    char *text = tl_arena_copy(&store->arena, c->bytes, length);
    *c = (cursor){c->bytes + length + 1, c->length - length - 1};
    return text;
}

/* The node at a path, made as a group if need be; NULL if a dataset is in the way. */
static tl_node *reach(tl_store *store, char *path)
{
    tl_node *node = tl_store_known(store, path);
    if (node != NULL) {
        return node;
    }
    char *slash = strrchr(path, '/');
    tl_node *parent = store->nodes[0];
    if (slash != NULL) {
        *slash = '\0';
        parent = reach(store, path);
        *slash = '/';
    }
    if (parent == NULL || parent->is_dataset) {
        return NULL;
    }
    node = tl_store_add(store, path);
    tl_node_add_member(parent, tl_layout_leaf(node->dataset.path));
    return node;
}

static tl_node *take_node(tl_store *store, cursor *c)
{
    char *path = take_text(store, c);
    return path != NULL && tl_store_path_is_sound(path) ? reach(store, path) : NULL;
}

static bool declaration_is_sound(const tl_declaration *d)
{
    if (d->type > TL_TEXT_TYPE || d->rank < 1 || d->rank > TL_MOST_RANK ||
        d->method > TL_COMPRESSION_NONE || d->item_size == 0 || d->chunk[0] == 0 ||
        d->chunk[1] == 0 || d->chunk[2] != d->shape[2] || d->chunk[3] != d->shape[3]) {
        return false;
    }
    for (int axis = d->rank; axis < TL_MOST_RANK; axis++) {
        if (d->shape[axis] != 1) {
            return false;
        }
    }
    return d->type == TL_TEXT_TYPE || d->item_size == tl_scalar_size((tl_scalar_type)d->type);
}

static bool play_dataset(tl_store *store, const tl_entry *entry, cursor c)
{
    journal *j = store->state;
    tl_declaration d;
    if (entry->dataset != j->count || !take(&c, &d, sizeof d) || !declaration_is_sound(&d)) {
        return false;
    }
    tl_node *node = take_node(store, &c);
    const char *units = take_text(store, &c);
    const char *description = take_text(store, &c);
    if (node == NULL || node == store->nodes[0] || node->member_count > 0 || description == NULL) {
        return false;
    }
    const bool text = d.type == TL_TEXT_TYPE;
    node->is_dataset = true;
    node->dataset = (tl_dataset){.path = node->dataset.path,
                                 .type = text ? TL_UINT8 : (tl_scalar_type)d.type,
                                 .text = text,
                                 .item_size = d.item_size,
                                 .rank = d.rank,
                                 .units = units,
                                 .description = description};
    memcpy(node->dataset.shape, d.shape, sizeof d.shape);
    memcpy(node->dataset.chunk, d.chunk, sizeof d.chunk);
    tl_node_set_attribute(node, tl_attribute_text("description", description));
    if (!text) {
        tl_node_set_attribute(node, tl_attribute_text("units", units));
    }
    stored *data = tl_arena_allocate(&store->arena, 1, sizeof *data);
    *data = (stored){.node = node, .codec = {(tl_compression_method)d.method, d.level}};
    node->detail = data;
    j->datasets = tl_reserve(j->datasets, &j->capacity, j->count + 1, sizeof(stored *));
    j->datasets[j->count++] = data;
    return true;
}

static bool play_attribute(tl_store *store, cursor c)
{
    uint8_t head[2];
    tl_node *node = take(&c, head, sizeof head) ? take_node(store, &c) : NULL;
    const char *name = take_text(store, &c);
    if (node == NULL || name == NULL || name[0] == '\0') {
        return false;
    }
    tl_attribute attribute = {.name = name};
    if (head[0] == TL_TEXT_TYPE) {
        attribute.text = take_text(store, &c);
        if (attribute.text == NULL) {
            return false;
        }
    } else {
        attribute.type = (tl_scalar_type)head[0];
        attribute.list = head[1] != 0;
        attribute.count = c.length / sizeof(double);
        attribute.values = tl_arena_copy(&store->arena, c.bytes, c.length);
        if ((head[0] != TL_INT64 && head[0] != TL_UINT64 && head[0] != TL_FLOAT64) ||
            (!attribute.list && attribute.count != 1)) {
            return false;
        }
    }
    tl_node_set_attribute(node, attribute);
    return true;
}

/* NULL if there is none of that number, or a later one has taken its path. */
static stored *numbered(const journal *j, uint64_t number)
{
    stored *data = number < j->count ? j->datasets[number] : NULL;
    return data != NULL && data->node->detail == data ? data : NULL;
}

static bool play_piece(tl_store *store, const tl_listed_entry *listed)
{
    const tl_entry *entry = &listed->entry;
    stored *data = numbered(store->state, entry->dataset);
    if (data == NULL) {
        return false;
    }
    const uint64_t *chunk = data->node->dataset.chunk;
    const uint64_t index = entry->column / chunk[1];
    if (entry->rows > chunk[0] || entry->row > INT64_MAX || entry->column % chunk[1] != 0 ||
        entry->columns == 0 || entry->columns > chunk[1] || index > data->strip_count) {
        return false;
    }
    if (index == data->strip_count) {
        data->strips = tl_reserve(data->strips, &data->strip_capacity, index + 1, sizeof(strip));
        data->strips[data->strip_count++] = (strip){0};
    }
    strip *s = &data->strips[index];
    while (s->count > 0 && s->pieces[s->count - 1].row >= entry->row) {
        s->count--;
    }
    s->pieces = tl_reserve(s->pieces, &s->capacity, s->count + 1, sizeof *s->pieces);
    s->pieces[s->count++] = (place){entry->row, listed->offset};
    return true;
}

static bool play_commit(tl_store *store, cursor c)
{
    tl_extent extent;
    while (take(&c, &extent, sizeof extent)) {
        const stored *data = numbered(store->state, extent.dataset);
        if (data == NULL || (data->node->dataset.rank == 1 && extent.columns != 1)) {
            return false;
        }
        data->node->dataset.shape[0] = extent.rows;
        data->node->dataset.shape[1] = extent.columns;
    }
    return c.length == 0;
}

static tl_status play(tl_store *store, const tl_listed_entry *listed, tl_error *error)
{
    journal *j = store->state;
    const uint16_t kind = listed->entry.kind;
    if (kind == TL_ENTRY_INDEX || kind >= TL_ENTRY_OPTIONAL) {
        return TL_OK;
    }
    bool sound = false;
    if (kind == TL_ENTRY_PIECE) {
        sound = play_piece(store, listed);
    } else {
        TL_TRY(tl_journal_payload(store, listed, &j->payload, error));
        cursor c = {j->payload.bytes, j->payload.length};
        sound = (kind == TL_ENTRY_GROUP && take_node(store, &c) != NULL) ||
                (kind == TL_ENTRY_DATASET && play_dataset(store, &listed->entry, c)) ||
                (kind == TL_ENTRY_ATTRIBUTE && play_attribute(store, c)) ||
                (kind == TL_ENTRY_COMMIT && play_commit(store, c));
    }
    return sound ? TL_OK : tl_journal_damaged(store, listed->offset, error);
}

/* The last piece that starts at or before `row`, or else the first. */
static size_t piece_at(const strip *s, uint64_t row)
{
    size_t low = 0;
    for (size_t high = s->count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        *(s->pieces[middle].row <= row ? &low : &high) = middle;
    }
    return low;
}

/* An index had a copy of the header, which was checked; this one must agree with that. */
static tl_status read_piece(const tl_store *store, const stored *data, const strip *s, size_t index,
                            tl_listed_entry *piece, tl_error *error)
{
    const uint64_t *chunk = data->node->dataset.chunk;
    const tl_entry *entry = &piece->entry;
    piece->offset = s->pieces[index].offset;
    const int failure = tl_store_fetch(store, &piece->entry, sizeof *entry, piece->offset);
    if (failure != 0) {
        return tl_store_unreadable(store, failure, error);
    }
    const bool sound = entry->header_crc == tl_entry_crc(piece) && entry->kind == TL_ENTRY_PIECE &&
                       numbered(store->state, entry->dataset) == data &&
                       entry->row == s->pieces[index].row && entry->rows <= chunk[0] &&
                       entry->column == (uint64_t)(s - data->strips) * chunk[1] &&
                       entry->columns > 0 && entry->columns <= chunk[1] &&
                       piece->offset + sizeof *entry + entry->length <= store->size;
    return sound ? TL_OK : tl_journal_damaged(store, piece->offset, error);
}

static tl_box box_of(const tl_dataset *dataset, const tl_entry *piece)
{
    return (tl_box){{piece->row, piece->column, 0, 0},
                    {piece->rows, piece->columns, dataset->shape[2], dataset->shape[3]}};
}

static tl_status decode(tl_store *store, const stored *data, const tl_listed_entry *piece,
                        const void **items, tl_error *error)
{
    const tl_dataset *dataset = &data->node->dataset;
    tl_box box = box_of(dataset, &piece->entry);
    tl_block *block = tl_store_block(store, data->node, box.start);
    if (block->node == NULL) {
        box.count[0] = tl_most(box.count[0], 1);
        const tl_pipeline pipeline =
            piece->entry.encoded ? tl_codec_pipeline(data->codec, dataset) : (tl_pipeline){0};
        TL_TRY(tl_journal_payload(store, piece, &block->bytes, error));
        if (!tl_decoder_run(&store->decoder, pipeline, dataset->item_size,
                            tl_box_items(&box) * dataset->item_size, &block->bytes)) {
            return tl_journal_damaged(store, piece->offset, error);
        }
        block->node = data->node;
    }
    *items = block->bytes.bytes;
    return TL_OK;
}

static tl_status read_box(tl_store *store, const tl_node *node, const tl_box *box, void *out,
                          uint64_t *found, tl_error *error)
{
    const stored *data = node->detail;
    const tl_dataset *dataset = &node->dataset;
    const uint64_t last_strip = (box->start[1] + box->count[1] - 1) / dataset->chunk[1];
    const uint64_t end = box->start[0] + box->count[0];
    for (uint64_t k = box->start[1] / dataset->chunk[1]; k <= last_strip && k < data->strip_count;
         k++) {
        const strip *s = &data->strips[k];
        for (size_t i = piece_at(s, box->start[0]); i < s->count && s->pieces[i].row < end; i++) {
            tl_listed_entry piece;
            TL_TRY(read_piece(store, data, s, i, &piece, error));
            const tl_entry *entry = &piece.entry;
            if (entry->rows > 0 && entry->row + entry->rows <= box->start[0]) {
                continue;
            }
            const void *items = NULL;
            TL_TRY(decode(store, data, &piece, &items, error));
            tl_box wanted = *box; /* up to where the next piece takes over */
            if (i + 1 < s->count) {
                wanted.count[0] = tl_least(end, s->pieces[i + 1].row) - box->start[0];
            }
            const tl_box held = box_of(dataset, entry);
            *found += tl_box_copy(&held, items, &wanted, out, dataset->item_size);
        }
    }
    return TL_OK;
}

static tl_status read_encoded(tl_store *store, const tl_node *node, const tl_box *box,
                              tl_codec codec, tl_buffer *out, tl_error *error)
{
    const stored *data = node->detail;
    const uint64_t index = box->start[1] / node->dataset.chunk[1];
    if (codec.method != data->codec.method || codec.level != data->codec.level ||
        index >= data->strip_count) {
        return TL_OK;
    }
    const strip *s = &data->strips[index];
    tl_listed_entry piece;
    TL_TRY(
        read_piece(store, data, s, piece_at(s, box->start[0] + box->count[0] - 1), &piece, error));
    const tl_box held = box_of(&node->dataset, &piece.entry);
    if (piece.entry.encoded != TL_ENCODED || memcmp(&held, box, sizeof held) != 0) {
        return TL_OK;
    }
    return tl_journal_payload(store, &piece, out, error);
}

static void close_journal(tl_store *store)
{
    journal *j = store->state;
    for (size_t i = 0; i < j->count; i++) {
        for (size_t k = 0; k < j->datasets[i]->strip_count; k++) {
            free(j->datasets[i]->strips[k].pieces);
        }
        free(j->datasets[i]->strips);
    }
    free(j->datasets);
    tl_buffer_free(&j->payload);
}

tl_status tl_journal_store_open(tl_store *store, tl_error *error)
{
    static const tl_backend backend = {
        .read = read_box, .read_encoded = read_encoded, .close = close_journal};
    journal *j = tl_arena_allocate(&store->arena, 1, sizeof *j);
    store->backend = &backend;
    store->state = j;
    tl_store_add(store, "");
    TL_TRY(tl_journal_scan(store, play, error));
    if (store->node_count == 1) {
        return tl_store_refuse(store, error, "the run has not recorded its first frame");
    }
    for (size_t i = 0; i < j->count; i++) {
        TL_TRY(tl_store_check_shape(store, &j->datasets[i]->node->dataset, error));
    }
    return TL_OK;
}
