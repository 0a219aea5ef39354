/* Compares the results in two recordings, whatever their compression, version or scene text.
 * Objects are matched by name, particles by id and samples by time. It holds a few chunks of
 * each file at once, however large they are. */
#ifndef TALUS_RECORD_COMPARE_H
#define TALUS_RECORD_COMPARE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"
#include "record/recording.h"

/* Numbers agree if |a - b| <= atol + rtol * max(|a|, |b|), or both are NaN. The frames' hashes are
 * compared only if there is no tolerance and no selector. */
typedef struct tl_compare_options {
    double atol, rtol;
    double until;  /* s; HUGE_VAL for all */
    bool common;   /* pass over times and quantities that only one of the two has */
    bool list_all; /* also list the quantities of bodies and joints that agree */
    /* Selectors (record/selector.h) of series, "fluids.NAME.FIELD", "contacts.COLUMN" or "events".
     */
    const char *const *only;
    size_t only_count;
    const char *const *ignore;
    size_t ignore_count;
} tl_compare_options;

/* Two numbers that do not agree. */
typedef struct tl_difference {
    double time;        /* s; HUGE_VAL if there is no such pair */
    const char *column; /* "fluids.water.velocity.x" */
    int64_t particle;   /* its id, its row if there are no ids, a vertex, an edge, or -1 */
    double values[2];
    double gap; /* |a - b|; HUGE_VAL if only one is a number */
} tl_difference;

/* A series, a field of particles, vertices, edges or contacts, "events", "hash" or "run". */
typedef struct tl_compared {
    const char *path;
    const char *units;
    const char *item;   /* what the `particle` of its differences numbers: "vertex" */
    uint64_t count;     /* of the pairs compared */
    uint64_t differing; /* of those */
    double peak; /* the largest finite magnitude in either; of bodies or joints, in them all */
    tl_difference first; /* the largest at the first time that has one */
    tl_difference worst;
    const char *note; /* the first difference that is not between two numbers, or NULL */
    double note_time; /* s; NaN if it belongs to no time */
} tl_compared;

typedef struct tl_comparison {
    tl_compared *quantities; /* those that differ first, the worst at the front */
    size_t count, capacity;
    size_t differing;
    size_t frame_count; /* that both have, up to `until` */
    double start, end;  /* s; from the later first frame to the earlier last one */
    double first_time;  /* s; of the first difference; HUGE_VAL if none has a time */
    /* The quantity that is furthest off at `first_time`, or NULL. */
    const tl_compared *first;
    const char *causes[2]; /* in plain words, why they may differ */
    size_t cause_count;
    tl_arena storage;
} tl_comparison;

/* TL_OK whether or not they differ. A selector that covers nothing in either file is TL_BAD_INPUT.
 * Free the comparison either way; it outlives the recordings. */
tl_status tl_compare(tl_recording *a, tl_recording *b, const tl_compare_options *options,
                     tl_comparison *comparison, tl_error *error);
void tl_comparison_free(tl_comparison *comparison);

bool tl_compared_differs(const tl_compared *quantity);

#endif
