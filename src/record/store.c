#include "record/store.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/disk.h"
#include "record/journal_format.h"
#include "record/layout.h"

#define HDF5_MAGIC "\x89HDF\r\n\x1a\n"

enum {
    BEST_RATIO = 1 << 15,    /* zstd needs four bytes for a block of 128 KiB */
    SMALL_JOURNAL = 1 << 18, /* bytes */
    LEAST_NODE_SIZE = 16     /* bytes of a file */
};

static tl_status refuse(const tl_store *store, tl_error *error, const char *lead,
                        const char *format, va_list arguments) TL_PRINTF(4, 0);

static tl_status refuse(const tl_store *store, tl_error *error, const char *lead,
                        const char *format, va_list arguments)
{
    char cause[sizeof error->message];
    vsnprintf(cause, sizeof cause, format, arguments);
    return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = store->name}, "%s%s", lead, cause);
}

tl_status tl_store_refuse(const tl_store *store, tl_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const tl_status status = refuse(store, error, "", format, arguments);
    va_end(arguments);
    return status;
}

tl_status tl_store_damaged(const tl_store *store, tl_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const tl_status status = refuse(store, error, "the file is damaged: ", format, arguments);
    va_end(arguments);
    return status;
}

tl_status tl_store_unreadable(const tl_store *store, int failure, tl_error *error)
{
    return tl_fail_at(error, TL_SYSTEM, (tl_place){.file = store->name}, "cannot read: %s",
                      strerror(failure));
}

int tl_store_fetch(const tl_store *store, void *bytes, size_t size, uint64_t offset)
{
    if (offset >= store->whole.length || size > store->whole.length - offset) {
        return tl_disk_read(store->file, bytes, size, offset);
    }
    memcpy(bytes, store->whole.bytes + offset, size);
    return 0;
}

static bool begins_with(int file, const char *magic)
{
    char bytes[TL_MAGIC_SIZE];
    return tl_disk_read(file, bytes, sizeof bytes, 0) == 0 &&
           memcmp(bytes, magic, sizeof bytes) == 0;
}

bool tl_store_recognizes(int file)
{
    return begins_with(file, HDF5_MAGIC) || begins_with(file, TL_JOURNAL_MAGIC);
}

static tl_status open_backend(tl_store *store, tl_error *error)
{
    struct stat facts;
    if (fstat(store->file, &facts) != 0) {
        return tl_store_unreadable(store, errno, error);
    }
    if (!S_ISREG(facts.st_mode)) {
        return tl_store_refuse(store, error, "not a talus recording: it is %s",
                               S_ISDIR(facts.st_mode) ? "a folder" : "no regular file");
    }
    store->size = tl_least(store->size, (uint64_t)facts.st_size);
    if (begins_with(store->file, HDF5_MAGIC)) {
        return tl_hdf5_store_open(store, error);
    }
    if (begins_with(store->file, TL_JOURNAL_MAGIC)) {
        store->is_journal = true;
        const size_t size = store->size <= SMALL_JOURNAL ? store->size : 0;
        if (tl_disk_read(store->file, tl_buffer_extend(&store->whole, size), size, 0) != 0) {
            tl_buffer_free(&store->whole); /* the failure comes again, to one who can report it */
        }
        return tl_journal_store_open(store, error);
    }
    return tl_store_refuse(store, error, "not a talus recording: it is %s",
                           store->size == 0 ? "empty" : "neither an HDF5 file nor a journal");
}

tl_status tl_store_open(int file, const char *name, tl_store **store, tl_error *error)
{
    return tl_store_open_part(file, name, UINT64_MAX, store, error);
}

tl_status tl_store_open_part(int file, const char *name, uint64_t size, tl_store **store,
                             tl_error *error)
{
    tl_store *opened = tl_allocate(1, sizeof *opened);
    opened->file = file;
    opened->size = size;
    opened->name = tl_arena_copy(&opened->arena, name, strlen(name));
    const tl_status status = open_backend(opened, error);
    if (status != TL_OK) {
        tl_store_close(opened);
        opened = NULL;
    }
    *store = opened;
    return status;
}

void tl_store_close(tl_store *store)
{
    if (store == NULL) {
        return;
    }
    if (store->backend != NULL) {
        store->backend->close(store);
    }
    for (size_t i = 0; i < store->node_count; i++) {
        free(store->nodes[i]->attributes);
        free(store->nodes[i]->members);
    }
    for (size_t i = 0; i < TL_CACHED_BLOCKS; i++) {
        tl_buffer_free(&store->blocks[i].bytes);
    }
    tl_buffer_free(&store->whole);
    close(store->file);
    tl_decoder_free(&store->decoder);
    tl_lookup_free(&store->paths);
    tl_arena_free(&store->arena);
    free(store->nodes);
    free(store);
}

bool tl_store_path_is_sound(const char *path)
{
    if (path[0] == '\0') {
        return true;
    }
    for (int depth = 0; depth < TL_MOST_DEPTH; depth++) {
        const size_t length = strcspn(path, "/");
        if (length == 0 || (length == 1 && path[0] == '.')) {
            return false;
        }
        if (path[length] == '\0') {
            return true;
        }
        path += length + 1;
    }
    return false;
}

tl_node *tl_store_known(const tl_store *store, const char *path)
{
    size_t index = 0;
    return tl_lookup_find(&store->paths, path, strlen(path), &index) ? store->nodes[index] : NULL;
}

tl_node *tl_store_add(tl_store *store, const char *path)
{
    tl_node *node = tl_arena_allocate(&store->arena, 1, sizeof *node);
    node->dataset.path = tl_arena_copy(&store->arena, path, strlen(path));
    tl_lookup_add(&store->paths, path, strlen(path), store->node_count);
    store->nodes =
        tl_reserve(store->nodes, &store->node_capacity, store->node_count + 1, sizeof(tl_node *));
    store->nodes[store->node_count++] = node;
    return node;
}

void tl_node_add_member(tl_node *group, const char *name)
{
    group->members =
        tl_reserve(group->members, &group->member_capacity, group->member_count + 1, sizeof name);
    group->members[group->member_count++] = name;
}

/* Where the attribute of that name is, or belongs. */
static size_t attribute_index(const tl_node *node, const char *name)
{
    size_t low = 0;
    for (size_t high = node->attribute_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(node->attributes[middle].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const tl_attribute *tl_node_attribute(const tl_node *node, const char *name)
{
    const size_t i = attribute_index(node, name);
    const bool found = i < node->attribute_count && strcmp(node->attributes[i].name, name) == 0;
    return found ? &node->attributes[i] : NULL;
}

void tl_node_set_attribute(tl_node *node, tl_attribute attribute)
{
    const size_t i = attribute_index(node, attribute.name);
    if (tl_node_attribute(node, attribute.name) == NULL) {
        node->attributes = tl_reserve(node->attributes, &node->attribute_capacity,
                                      node->attribute_count + 1, sizeof attribute);
        memmove(&node->attributes[i + 1], &node->attributes[i],
                (node->attribute_count++ - i) * sizeof attribute);
    }
    node->attributes[i] = attribute;
}

tl_status tl_store_find(tl_store *store, const char *path, tl_node **node, tl_error *error)
{
    *node = tl_store_known(store, path);
    if (*node != NULL || store->backend->discover == NULL || !tl_store_path_is_sound(path)) {
        return TL_OK;
    }
    /* Each group on the way is looked at first, so that no link is followed unseen. */
    char *above = tl_copy_text(path);
    char *slash = strrchr(above, '/');
    *(slash != NULL ? slash : above) = '\0';
    tl_node *parent = NULL;
    const tl_status status = tl_store_find(store, above, &parent, error);
    free(above);
    if (status != TL_OK || parent == NULL || parent->is_dataset) {
        return status;
    }
    if (store->node_count > store->size / LEAST_NODE_SIZE) {
        return tl_store_damaged(store, error, "its groups contain each other");
    }
    TL_TRY(store->backend->discover(store, path, error));
    *node = tl_store_known(store, path);
    return TL_OK;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

tl_status tl_store_list(tl_store *store, tl_node *group, tl_error *error)
{
    if (group->listed || group->is_dataset) {
        return TL_OK;
    }
    if (store->backend->list != NULL) {
        group->member_count = 0;
        TL_TRY(store->backend->list(store, group, error));
    }
    if (group->member_count > 1) {
        qsort(group->members, group->member_count, sizeof *group->members, compare_names);
    }
    group->listed = true;
    return TL_OK;
}

static tl_status walk_from(tl_store *store, tl_node *node, tl_node_visitor *visit, void *context,
                           tl_error *error)
{
    bool descend = true;
    TL_TRY(visit(context, node, &descend, error));
    if (!descend) {
        return TL_OK;
    }
    TL_TRY(tl_store_list(store, node, error));
    const char *above = node->dataset.path;
    tl_buffer path = {0};
    tl_status status = TL_OK;
    for (size_t i = 0; i < node->member_count && status == TL_OK; i++) {
        tl_buffer_truncate(&path, 0);
        tl_buffer_print(&path, "%s%s%s", above, above[0] != '\0' ? "/" : "", node->members[i]);
        tl_node *member = NULL;
        status = tl_store_find(store, path.bytes, &member, error);
        if (status == TL_OK && (member == NULL || member == node)) {
            status = tl_store_damaged(store, error, "/%s is misnamed or too deep", path.bytes);
        } else if (status == TL_OK) {
            status = walk_from(store, member, visit, context, error);
        }
    }
    tl_buffer_free(&path);
    return status;
}

tl_status tl_store_walk(tl_store *store, const char *path, tl_node_visitor *visit, void *context,
                        tl_error *error)
{
    tl_node *node = NULL;
    TL_TRY(tl_store_find(store, path, &node, error));
    return node != NULL ? walk_from(store, node, visit, context, error) : TL_OK;
}

tl_status tl_store_check_shape(const tl_store *store, const tl_dataset *dataset, tl_error *error)
{
    double row_size = (double)dataset->item_size;
    double chunk_size = (double)dataset->item_size * (double)dataset->chunk[0];
    for (int axis = 1; axis < TL_MOST_RANK; axis++) {
        row_size *= (double)tl_most(dataset->shape[axis], 1);
        chunk_size *= (double)dataset->chunk[axis];
    }
    const double most = (double)store->size * BEST_RATIO;
    /* Tiles may be left out, so the reader checks their shape against the frames and bodies. */
    const double stored_rows = tl_layout_is_tiled(dataset->path) ? 1 : (double)dataset->shape[0];
    if (chunk_size < 1 || chunk_size > TL_MOST_CHUNK_SIZE || row_size > TL_MOST_CHUNK_SIZE ||
        row_size * stored_rows > most) {
        return tl_store_damaged(store, error, "/%s has an impossible size", dataset->path);
    }
    return TL_OK;
}

tl_block *tl_store_block(tl_store *store, const tl_node *node, const uint64_t start[TL_MOST_RANK])
{
    tl_block *block = NULL;
    tl_block *oldest = &store->blocks[0];
    for (size_t i = 0; i < TL_CACHED_BLOCKS && block == NULL; i++) {
        block = store->blocks[i].node == node ? &store->blocks[i] : NULL;
        oldest = store->blocks[i].last_use < oldest->last_use ? &store->blocks[i] : oldest;
    }
    /* One block a dataset: reading goes forward, and only meets the last chunk again. */
    block = block != NULL ? block : oldest;
    if (block->node != node || memcmp(block->start, start, sizeof block->start) != 0) {
        block->node = NULL;
        memcpy(block->start, start, sizeof block->start);
        tl_buffer_truncate(&block->bytes, 0);
    }
    block->last_use = ++store->uses;
    return block;
}

tl_status tl_store_read_present(tl_store *store, const tl_node *node, const tl_box *box, void *out,
                                bool *present, tl_error *error)
{
    *present = true;
    const tl_dataset *dataset = &node->dataset;
    for (int axis = 0; axis < TL_MOST_RANK; axis++) {
        if (box->start[axis] > dataset->shape[axis] ||
            box->count[axis] > dataset->shape[axis] - box->start[axis]) {
            return tl_store_damaged(store, error, "/%s is too short", dataset->path);
        }
    }
    const uint64_t items = tl_box_items(box);
    if (items == 0) {
        return TL_OK;
    }
    uint64_t found = 0;
    TL_TRY(store->backend->read(store, node, box, out, &found, error));
    if (found == items) {
        return TL_OK;
    }
    if (!tl_layout_is_tiled(dataset->path) || dataset->text) {
        return tl_store_damaged(store, error, "a part of /%s is missing", dataset->path);
    }
    if (found == 0) {
        *present = false;
        return TL_OK;
    }
    tl_scalars_make_absent(dataset->type, out, items);
    return store->backend->read(store, node, box, out, &found, error);
}

tl_status tl_store_read(tl_store *store, const tl_node *node, const tl_box *box, void *out,
                        tl_error *error)
{
    bool present = true;
    TL_TRY(tl_store_read_present(store, node, box, out, &present, error));
    if (!present) {
        tl_scalars_make_absent(node->dataset.type, out, tl_box_items(box));
    }
    return TL_OK;
}

tl_status tl_store_read_encoded(tl_store *store, const tl_node *node, const tl_box *box,
                                tl_codec codec, tl_buffer *out, tl_error *error)
{
    tl_buffer_truncate(out, 0);
    if (store->backend->read_encoded == NULL) {
        return TL_OK;
    }
    return store->backend->read_encoded(store, node, box, codec, out, error);
}
