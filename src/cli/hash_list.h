/* Lists of hashes in the layout of sha256sum: "HASH  NAME". A line whose name holds a backslash or
 * a line break begins with a backslash, and has those escaped. */
#ifndef TALUS_CLI_HASH_LIST_H
#define TALUS_CLI_HASH_LIST_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

typedef struct tl_hash_entry {
    uint64_t hash;
    const char *path;
} tl_hash_entry;

typedef struct tl_hash_list {
    tl_hash_entry *entries;
    size_t count;
    size_t capacity;
    tl_buffer text; /* holds the paths */
} tl_hash_list;

void tl_hash_list_print(uint64_t hash, const char *path);

/* Reads a file, or standard input for "-". Blank lines and # comments are passed over; any other
 * line that is no entry is an error, and so is a list without one. Free the list either way. */
tl_status tl_hash_list_read(const char *path, tl_hash_list *list, tl_error *error);
void tl_hash_list_free(tl_hash_list *list);

#endif
