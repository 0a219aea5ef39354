/* A growing run of bytes or text. A zeroed buffer is empty. */
#ifndef TALUS_BASE_BUFFER_H
#define TALUS_BASE_BUFFER_H

#include <stddef.h>

#include "base/error.h"

typedef struct tl_buffer {
    char *bytes; /* NULL until the first append; then followed by a NUL */
    size_t length;
    size_t capacity;
} tl_buffer;

/* Adds `length` bytes for the caller to fill, and returns them. */
void *tl_buffer_extend(tl_buffer *buffer, size_t length);

void tl_buffer_append(tl_buffer *buffer, const void *bytes, size_t length);
void tl_buffer_append_text(tl_buffer *buffer, const char *text);
void tl_buffer_print(tl_buffer *buffer, const char *format, ...) TL_PRINTF(2, 3);

/* The contents as a string; "" when empty. */
const char *tl_buffer_text(const tl_buffer *buffer);

/* Shortens the buffer to `length`, keeping its memory. */
void tl_buffer_truncate(tl_buffer *buffer, size_t length);

void tl_buffer_free(tl_buffer *buffer);

#endif
