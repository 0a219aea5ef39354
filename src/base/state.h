/* The state table: every array that a step reads from the step before, each declared once by its
 * owner. The hash, snapshots and restoring all walk it. */
#ifndef TALUS_BASE_STATE_H
#define TALUS_BASE_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum tl_scalar_type {
    TL_UINT8,
    TL_INT64,
    TL_UINT64,
    TL_FLOAT32,
    TL_FLOAT64
} tl_scalar_type;

typedef struct tl_state_array {
    const char *name; /* a path such as "particles/position_x" */
    const char *units;
    const char *description;
    tl_scalar_type type;
    size_t count;
    void *values;   /* the owner's own memory, valid until the next step */
    bool unordered; /* a column of a set: see tl_state_hash */
} tl_state_array;

/* A zeroed table is empty. */
typedef struct tl_state_table {
    tl_state_array *arrays;
    size_t count;
    size_t capacity;
} tl_state_table;

size_t tl_scalar_size(tl_scalar_type type);

void tl_state_add(tl_state_table *table, tl_state_array array);
void tl_state_free(tl_state_table *table);

/* A hash of the names and values. Unordered arrays that follow each other are the columns of one
 * set, whose hash ignores the order of its rows. */
uint64_t tl_state_hash(const tl_state_table *table);

#endif
