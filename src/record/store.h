/* A tree of groups, datasets and attributes, read from an HDF5 file or from a journal. It knows
 * nothing of frames or fluids. Nodes last until the store is closed. */
#ifndef TALUS_RECORD_STORE_H
#define TALUS_RECORD_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"
#include "record/box.h"
#include "record/codec.h"
#include "record/dataset.h"
#include "record/lookup.h"

enum {
    TL_MOST_DEPTH = 32,
    TL_MOST_CHUNK_SIZE = 1 << 29, /* bytes: a scene's text is one chunk */
    TL_CACHED_BLOCKS = 16
};

typedef struct tl_node {
    tl_dataset dataset; /* first, so that it leads back to its node; a group has only its path */
    bool is_dataset;
    tl_attribute *attributes; /* by name */
    size_t attribute_count;
    size_t attribute_capacity;
    const char **members; /* by name, once `listed` */
    size_t member_count;
    size_t member_capacity;
    bool listed;
    void *detail; /* the backend's own */
} tl_node;

typedef struct tl_store tl_store;

typedef struct tl_backend {
    /* Adds the node at `path`, whose parent is a group, if there is one. NULL if all are there. */
    tl_status (*discover)(tl_store *store, const char *path, tl_error *error);
    /* Adds a group's members. NULL if they are there. */
    tl_status (*list)(tl_store *store, tl_node *group, tl_error *error);
    /* Copies in what is stored of a box that lies within the dataset, and counts its items. */
    tl_status (*read)(tl_store *store, const tl_node *node, const tl_box *box, void *out,
                      uint64_t *found, tl_error *error);
    /* See tl_store_read_encoded. May be NULL. */
    tl_status (*read_encoded)(tl_store *store, const tl_node *node, const tl_box *box,
                              tl_codec codec, tl_buffer *out, tl_error *error);
    void (*close)(tl_store *store);
} tl_backend;

/* A decoded chunk. */
typedef struct tl_block {
    const tl_node *node; /* NULL while it holds nothing */
    uint64_t start[TL_MOST_RANK];
    uint64_t last_use;
    tl_buffer bytes;
} tl_block;

struct tl_store {
    const char *name; /* for messages */
    int file;
    uint64_t size;
    bool is_journal;
    const tl_backend *backend;
    void *state; /* the backend's own */
    tl_arena arena;
    tl_lookup paths;
    tl_node **nodes;
    size_t node_count;
    size_t node_capacity;
    tl_decoder decoder;
    tl_block blocks[TL_CACHED_BLOCKS];
    uint64_t uses;
    tl_buffer whole; /* the bytes of a small journal, which has hundreds of entries all the same */
};

/* As tl_disk_read of the store's file. */
int tl_store_fetch(const tl_store *store, void *bytes, size_t size, uint64_t offset);

/* Whether the open file begins as an HDF5 file or a journal does. */
bool tl_store_recognizes(int file);

/* Takes over the descriptor, also when it fails. */
tl_status tl_store_open(int file, const char *name, tl_store **store, tl_error *error);

/* The same, of a journal as it was when it had `size` bytes. */
tl_status tl_store_open_part(int file, const char *name, uint64_t size, tl_store **store,
                             tl_error *error);
void tl_store_close(tl_store *store);

/* Sets `*node` to NULL if there is nothing at `path`. */
tl_status tl_store_find(tl_store *store, const char *path, tl_node **node, tl_error *error);

/* Fills in a group's members. */
tl_status tl_store_list(tl_store *store, tl_node *group, tl_error *error);

/* Visits the node at `path`, if there is one, and all below it: a group before its members, and
 * those by name. Setting `*descend` to false leaves a group's members out. */
typedef tl_status tl_node_visitor(void *context, tl_node *node, bool *descend, tl_error *error);
tl_status tl_store_walk(tl_store *store, const char *path, tl_node_visitor *visit, void *context,
                        tl_error *error);

/* NULL if the node has none of that name. */
const tl_attribute *tl_node_attribute(const tl_node *node, const char *name);

tl_status tl_store_read(tl_store *store, const tl_node *node, const tl_box *box, void *out,
                        tl_error *error);

/* The same, but leaves `out` as it is where no tile of the box was written, and says so. */
tl_status tl_store_read_present(tl_store *store, const tl_node *node, const tl_box *box, void *out,
                                bool *present, tl_error *error);

/* If just this box lies in the store as `codec` encodes it, gives those bytes, checked. Leaves
 * `out` empty otherwise. */
tl_status tl_store_read_encoded(tl_store *store, const tl_node *node, const tl_box *box,
                                tl_codec codec, tl_buffer *out, tl_error *error);

/* "FILE: error: ..." with TL_BAD_INPUT; the second says "the file is damaged: ...". */
tl_status tl_store_refuse(const tl_store *store, tl_error *error, const char *format, ...)
    TL_PRINTF(3, 4);
tl_status tl_store_damaged(const tl_store *store, tl_error *error, const char *format, ...)
    TL_PRINTF(3, 4);

/* ---- For the backends ---- */

tl_status tl_hdf5_store_open(tl_store *store, tl_error *error);
tl_status tl_journal_store_open(tl_store *store, tl_error *error);

/* TL_SYSTEM, for an errno met while reading. */
tl_status tl_store_unreadable(const tl_store *store, int failure, tl_error *error);

/* Whether no part of the path is empty or ".", and it is not too deep. */
bool tl_store_path_is_sound(const char *path);

/* The node at `path` if it has been added, or NULL. */
tl_node *tl_store_known(const tl_store *store, const char *path);

/* Adds a group, which the caller may make a dataset. */
tl_node *tl_store_add(tl_store *store, const char *path);

/* These keep the pointers that they are given. An attribute replaces one of its name. */
void tl_node_add_member(tl_node *group, const char *name);
void tl_node_set_attribute(tl_node *node, tl_attribute attribute);

/* Refuses a shape, or a chunk shape, that a file of this size cannot hold. */
tl_status tl_store_check_shape(const tl_store *store, const tl_dataset *dataset, tl_error *error);

/* The cached block that starts at `start`. If its `node` is NULL, the caller fills `bytes` and
 * then sets it. */
tl_block *tl_store_block(tl_store *store, const tl_node *node, const uint64_t start[TL_MOST_RANK]);

#endif
