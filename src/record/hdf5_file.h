/* An HDF5 file on a descriptor of ours, through a driver that never tells the library of a failed
 * write: HDF5 cannot close such a file, and crashes when it tries again at exit. The driver takes
 * no locks, which fail on cluster file systems. */
#ifndef TALUS_RECORD_HDF5_FILE_H
#define TALUS_RECORD_HDF5_FILE_H

#include <hdf5.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/state.h"

/* It must not move while it is open. */
typedef struct tl_hdf5_file {
    hid_t id; /* negative if it could not be opened */
    int descriptor;
    int failure; /* the errno of the first failed read or write. Stop writing once it is set */
    uint64_t size;
    tl_buffer head;      /* a new file's first bytes, which are written in one piece at the end */
    tl_buffer unwritten; /* writes since the failure, which the library may read back */
} tl_hdf5_file;

/* Starts a file of the 1.10 format, without dates, on an empty file that is open for reading and
 * writing. Close it either way. */
bool tl_hdf5_create(tl_hdf5_file *file, int descriptor);

/* Sets a group's creation list as the root's is set. */
void tl_hdf5_set_up_group(hid_t creation);

/* Opens one for reading. Close it either way. */
bool tl_hdf5_open(tl_hdf5_file *file, int descriptor, uint64_t size);

/* Closes all that is open in it too, but not the descriptor. False if anything failed. */
bool tl_hdf5_close(tl_hdf5_file *file);

/* The little-endian type, which is not to be closed. */
hid_t tl_hdf5_type(tl_scalar_type type);

#endif
