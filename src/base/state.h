/* The state table: every array that a step reads from the step before, each declared once by its
 * owner. The hash, snapshots and restoring all walk it. */
#ifndef TALUS_BASE_STATE_H
#define TALUS_BASE_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"

/* Arrays whose names begin so are saved but not hashed: only the output depends on them. */
#define TL_UNHASHED "output/"
#define TL_ANY_COUNT SIZE_MAX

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

/* Spares hashing the first rows of a set again, while they stay as they are. */
typedef struct tl_state_memo {
    const void *column; /* the values of the set's first */
    size_t rows;
    bool known;
    uint64_t sum;
} tl_state_memo;

/* A zeroed table is empty. */
typedef struct tl_state_table {
    tl_state_array *arrays;
    size_t count;
    size_t capacity;
    tl_state_memo *memo;    /* or NULL */
    struct tl_ranks *ranks; /* that each have some rows of its sets; or NULL */
    tl_arena arena;         /* for names and values that the table itself owns */
} tl_state_table;

size_t tl_scalar_size(tl_scalar_type type);

void tl_state_add(tl_state_table *table, tl_state_array array);
void tl_state_free(tl_state_table *table);

/* A hash of the names and values. Unordered arrays that follow each other are the columns of one
 * set, whose hash ignores the order of its rows, and which rank has them. */
uint64_t tl_state_hash(const tl_state_table *table);

/* ---- Stored tables, which are not trusted. What fails gives TL_BAD_INPUT. ---- */

/* NULL if there is none of that name. */
const tl_state_array *tl_state_find(const tl_state_table *table, const char *name);

/* The array of that name, if it has this type and count, or TL_ANY_COUNT, and holds no NaN. */
tl_status tl_state_get(const tl_state_table *saved, const char *name, tl_scalar_type type,
                       size_t count, const tl_state_array **array, tl_error *error);

/* Overwrites each array of `own` with its namesake, which must be as long, and finite. */
tl_status tl_state_load(const tl_state_table *own, const tl_state_table *saved, tl_error *error);

/* Whether no value is further from 0 than `most`. Whole numbers always pass. */
bool tl_state_is_within(const tl_state_array *array, double most);

/* TL_OK if `sound`; else says that the array holds what this scene cannot. */
tl_status tl_state_require(bool sound, const char *name, tl_error *error);

#endif
