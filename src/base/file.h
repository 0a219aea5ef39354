/* Reading a whole file, and writing one so that a file under its name is always whole. */
#ifndef TALUS_BASE_FILE_H
#define TALUS_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"

/* Both append to `bytes`, and refuse more than `limit`; the first also refuses what is no regular
 * file. The message gives the cause alone, for the caller to add the name. */
tl_status tl_file_read(const char *path, uint64_t limit, tl_buffer *bytes, tl_error *error);
tl_status tl_file_read_stream(FILE *stream, uint64_t limit, tl_buffer *bytes, tl_error *error);

/* Whether both exist and are one file, under whatever names. */
bool tl_file_same(const char *a, const char *b);

/* TL_SYSTEM for an errno that is the system's fault (a full disk), else TL_BAD_INPUT. */
tl_status tl_file_status(int error_number);

/* Fails with `status`, saying that `path` cannot be written because of the errno `cause`. */
tl_status tl_file_fail_to_write(const char *path, int cause, tl_status status, tl_error *error);

/* An output on its way. Write to `stream`, or have a library or another program write to
 * `temporary`, which exists, is empty, and ends as the output's name does. A device or a pipe
 * (/dev/stdout) is written in place. The struct must not move while it is open. */
typedef struct tl_output_file {
    FILE *stream;
    char *temporary;
    char *path;
    char *target; /* `path` with links followed; NULL when written in place */
    bool force;
    struct tl_output_file *next_open;
} tl_output_file;

/* Fails as tl_file_create would, but creates nothing: call it before long work. */
tl_status tl_file_check(const char *path, bool force, tl_error *error);

/* Starts an output, refusing an existing file unless `force`. After TL_OK, end with one of the two
 * below. Only one thread may start and end outputs. */
tl_status tl_file_create(tl_output_file *file, const char *path, bool force, tl_error *error);

/* The same for a caller that is the file's only writer. Its temporary always has one name, and so
 * replaces what a killed process left. */
tl_status tl_file_create_sole(tl_output_file *file, const char *path, bool force, tl_error *error);

/* Syncs and closes `stream`, leaving the commit for later: so that many files can get their names
 * together. If it fails, discard the file. */
tl_status tl_file_close(tl_output_file *file, tl_error *error);

/* Reports any failed write to `stream`, syncs, and gives the file its name. If that fails, the
 * temporary is removed and an earlier file stays as it was. */
tl_status tl_file_commit(tl_output_file *file, tl_error *error);

/* Does nothing to a zeroed or committed file, so it may end every path through a function. */
void tl_file_discard(tl_output_file *file);

/* Creates, writes and commits. */
tl_status tl_file_save(const char *path, bool force, const void *bytes, size_t length,
                       tl_error *error);

/* Has `notify` called whenever an output is written, and only waits for the disk. */
void tl_file_on_sync(void (*notify)(void));

/* Removes the temporaries of all open outputs, for a process about to end. Safe in a signal
 * handler. */
void tl_file_abandon_all(void);

#endif
