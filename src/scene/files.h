/* The files that a scene names. A file's name is relative to the main scene's folder. */
#ifndef TALUS_SCENE_FILES_H
#define TALUS_SCENE_FILES_H

#include "scene/cursor.h"

/* The name of the file that `written` means in `folder`, without "." and needless "..". */
const char *tl_files_name(tl_loader *loader, const char *folder, const char *written);

/* Where to find the file of that name. */
const char *tl_files_path(tl_loader *loader, const char *name);

/* Appends a file's bytes, or reports at `place` why it cannot. */
bool tl_files_read(tl_loader *loader, const char *name, uint64_t limit, tl_place place,
                   tl_buffer *bytes);

/* The name that a TL_KEY_FILE gives, or NULL after an error. */
const char *tl_files_name_at(const tl_cursor *at);

/* The file that a TL_KEY_FILE gives, kept as an asset; or NULL after an error. Its bytes and name
 * last, but the struct moves when another is kept. */
const tl_asset *tl_files_asset(const tl_cursor *at);

/* The same for another name that the value stands for, such as one of a sequence. It must last. */
const tl_asset *tl_files_named_asset(const tl_cursor *at, const char *name);

/* Whether that could be read. It reports nothing and keeps nothing. */
bool tl_files_exist(const tl_cursor *at, const char *name);

/* Whether the value, of a key that takes {file: ...} in place of numbers, is a table's bare name.
 */
bool tl_files_is_table_name(const tl_cursor *at);

/* tl_files_asset for the bundle of a recording's snapshot at a time, which may be infinite. */
const tl_asset *tl_files_snapshot(const tl_cursor *at, double time);

/* Columns of numbers from a CSV file. */
typedef struct tl_columns {
    size_t rows;
    double *values[4]; /* in the loader's arena */
    const int *lines;  /* [rows] */
    const char *path;
    bool radians, degrees; /* whether the file marks one of them so */
} tl_columns;

/* Reads the `file` and `columns` of `record`, and keeps the file as an asset. There must be a
 * column for each of the `count` `usual` headers, which are taken if the scene names none. */
bool tl_files_columns(const tl_cursor *record, const char *const *usual, size_t count,
                      bool allow_gaps, tl_columns *columns);

/* The same for the weights of `count` vertices, of which it may find more or fewer. They are a
 * column, in the order of the column headed "vertex" if there is one; or else the file's only row.
 */
bool tl_files_weights(const tl_cursor *record, size_t count, tl_columns *weights);

#endif
