/* Writes an HDF5 file for other programs: gzip only, and tables that grow by rows. The first
 * failure is remembered, and later calls then do nothing of use, so a caller checks now and then.
 */
#ifndef TALUS_VIEW_EXPORT_HDF_TABLE_H
#define TALUS_VIEW_EXPORT_HDF_TABLE_H

#include <hdf5.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "record/hdf5_file.h"

/* Start `disk` with tl_hdf5_create. */
typedef struct tl_hdf_file {
    tl_hdf5_file disk;
    bool failed;
} tl_hdf_file;

typedef struct tl_hdf_table {
    hid_t id;
    hsize_t width;
    hid_t type;
    hsize_t chunk_rows;
    hsize_t stored; /* rows that are in the file */
    hsize_t count;  /* rows that were added */
    tl_buffer pending;
} tl_hdf_table;

/* A group that keeps its members in the order they are made. Close it with H5Gclose. */
hid_t tl_hdf_group(tl_hdf_file *file, hid_t parent, const char *name);
void tl_hdf_soft_link(tl_hdf_file *file, hid_t parent, const char *name, const char *target);

/* Attributes. One integer is stored as a scalar, and a word as ASCII, which VTK insists on. */
void tl_hdf_integers(tl_hdf_file *file, hid_t owner, const char *name, const int64_t *values,
                     size_t count);
void tl_hdf_word(tl_hdf_file *file, hid_t owner, const char *name, const char *word);

/* `type` is a native one. A table of width 1 has one axis. `expected_rows` sizes its chunks. */
tl_hdf_table tl_hdf_table_create(tl_hdf_file *file, hid_t parent, const char *name, hid_t type,
                                 hsize_t width, size_t expected_rows);
void tl_hdf_table_add(tl_hdf_file *file, tl_hdf_table *table, const void *rows, size_t count);

/* Takes a zeroed table too. */
void tl_hdf_table_close(tl_hdf_file *file, tl_hdf_table *table);

#endif
