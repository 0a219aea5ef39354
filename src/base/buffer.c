#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void *tl_buffer_extend(tl_buffer *buffer, size_t length)
{
    buffer->bytes = tl_reserve(buffer->bytes, &buffer->capacity, buffer->length + length + 1, 1);
    char *added = buffer->bytes + buffer->length;
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
    return added;
}

void tl_buffer_append(tl_buffer *buffer, const void *bytes, size_t length)
{
    void *added = tl_buffer_extend(buffer, length);
    if (length > 0) {
        memcpy(added, bytes, length);
    }
}

void tl_buffer_append_text(tl_buffer *buffer, const char *text)
{
    tl_buffer_append(buffer, text, strlen(text));
}

void tl_buffer_print(tl_buffer *buffer, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length < (int)sizeof line) {
        tl_buffer_append(buffer, line, length > 0 ? (size_t)length : 0);
        return;
    }
    va_start(arguments, format);
    vsnprintf(tl_buffer_extend(buffer, (size_t)length), (size_t)length + 1, format, arguments);
    va_end(arguments);
}

const char *tl_buffer_text(const tl_buffer *buffer)
{
    return buffer->bytes != NULL ? buffer->bytes : "";
}

void tl_buffer_truncate(tl_buffer *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->bytes[length] = '\0';
    }
}

void tl_buffer_free(tl_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (tl_buffer){0};
}
