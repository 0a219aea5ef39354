#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

static void format_place(tl_error *error, tl_place place)
{
    const size_t size = sizeof error->place;
    if (place.file == NULL) {
        error->place[0] = '\0';
    } else if (place.line == 0) {
        snprintf(error->place, size, "%s", place.file);
    } else if (place.column == 0) {
        snprintf(error->place, size, "%s:%d", place.file, place.line);
    } else {
        snprintf(error->place, size, "%s:%d:%d", place.file, place.line, place.column);
    }
}

tl_status tl_fail(tl_error *error, tl_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->place[0] = '\0';
    error->status = status;
    return status;
}

tl_status tl_fail_at(tl_error *error, tl_status status, tl_place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    format_place(error, place);
    error->status = status;
    return status;
}
