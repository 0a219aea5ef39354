/* Reading and writing at an offset, and the lock by which a file's writer is known. The functions
 * that return an int give an errno, or 0. */
#ifndef TALUS_RECORD_DISK_H
#define TALUS_RECORD_DISK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int tl_disk_write(int file, const void *bytes, size_t size, uint64_t offset);

/* Bytes beyond the end of the file read as zeros. */
int tl_disk_read(int file, void *bytes, size_t size, uint64_t offset);

/* Takes the writer's lock, which lasts until the descriptor is closed or the process dies. False
 * if another has it. A file system without locks, as some clusters have, grants it to everyone. */
bool tl_disk_lock(int file);

/* Whether another descriptor has the lock. */
bool tl_disk_is_locked(int file);

#endif
