/* Results on standard output, and messages on standard error in a compiler's form. Control
 * characters in a message never reach the terminal. */
#ifndef TALUS_CLI_CONSOLE_H
#define TALUS_CLI_CONSOLE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

/* A failed write is remembered, and ends the command with TL_SYSTEM: callers need not check. */
void tl_console_print(const char *format, ...) TL_PRINTF(1, 2);

/* Prints a line that holds text from a file, with its control characters made harmless. */
void tl_console_line(const char *format, ...) TL_PRINTF(1, 2);

/* Writes the buffer and empties it, keeping its memory. */
void tl_console_drain(tl_buffer *text);

/* Whether a write has failed, so that a long listing can stop. */
bool tl_console_failed(void);

/* Flushes standard output and reports the first write that failed, unless only because the
 * reader had left. */
tl_status tl_console_finish(tl_error *error);

/* "FILE:LINE:COLUMN: error: MESSAGE", or "talus: error: MESSAGE". Prints nothing if the message is
 * empty, and leaves it empty. */
void tl_console_error(tl_error *error);

/* The same form. `kind` is "error", "warning" or "note"; (tl_place){0} is no place. */
void tl_console_message(tl_place place, const char *kind, const char *format, ...) TL_PRINTF(3, 4);

/* From now on `receive` gets every message, and none is printed. */
typedef void tl_message_receiver(void *context, const tl_error *message, const char *kind);
void tl_console_divert(tl_message_receiver *receive, void *context);

/* The ending of a noun that `count` counts. */
static inline const char *tl_console_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* The width of the terminal at a file descriptor, or 0 if it is none. */
int tl_console_columns(int descriptor);

#endif
