/* The files of one export, written one after another and given their names together. */
#ifndef TALUS_VIEW_EXPORT_OUTPUTS_H
#define TALUS_VIEW_EXPORT_OUTPUTS_H

#include <stdbool.h>
#include <stdio.h>

#include "base/file.h"

/* Start with `input` and `force` set and the rest zero, and always end with tl_outputs_discard. */
typedef struct tl_outputs {
    const char *input; /* a file that is never replaced */
    bool force;
    tl_output_file *latest; /* the one being written */
    tl_output_file **files;
    size_t count, capacity;
    char *folder; /* one that we made, and remove if it stays empty */
    FILE **spools;
    size_t spool_count, spool_capacity;
} tl_outputs;

/* Fails as tl_outputs_open would, but creates nothing. */
tl_status tl_outputs_check(const tl_outputs *outputs, const char *path, tl_error *error);

/* Ends the latest file and its spools, and starts another. */
tl_status tl_outputs_open(tl_outputs *outputs, const char *path, tl_error *error);

/* Makes the folder unless it is there. */
tl_status tl_outputs_folder(tl_outputs *outputs, const char *path, tl_error *error);

/* Nameless files beside the latest, for the parts of it that come later but are made now. */
tl_status tl_outputs_spools(tl_outputs *outputs, FILE **spools, size_t count, tl_error *error);

/* Adds a spool's bytes to the latest file, and empties it. */
tl_status tl_outputs_pour(tl_outputs *outputs, FILE *spool, tl_error *error);

/* Fails if a write to the latest file or a spool has. Call it now and then, to stop early. */
tl_status tl_outputs_health(const tl_outputs *outputs, tl_error *error);

/* The first file gets its name last, so it may be an index of the others. */
tl_status tl_outputs_commit(tl_outputs *outputs, tl_error *error);
void tl_outputs_discard(tl_outputs *outputs);

#endif
