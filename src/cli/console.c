#include "cli/console.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"

enum {
    USUAL_COLUMNS = 80,
    LONGEST_LINE = 1 << 14
};

static int write_failure; /* an errno */
static tl_message_receiver *receiver;
static void *receiver_context;

static void note_outcome(bool failed)
{
    if (failed && write_failure == 0) {
        write_failure = errno != 0 ? errno : EIO;
    }
}

static void write_bytes(const void *bytes, size_t length)
{
    note_outcome(length > 0 && fwrite(bytes, 1, length, stdout) != length);
}

void tl_console_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_outcome(vfprintf(stdout, format, arguments) < 0);
    va_end(arguments);
}

void tl_console_line(const char *format, ...)
{
    char raw[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    tl_buffer line = {0};
    tl_text_printable(&line, raw);
    tl_console_print("%s\n", tl_buffer_text(&line));
    tl_buffer_free(&line);
}

void tl_console_drain(tl_buffer *text)
{
    write_bytes(text->bytes, text->length);
    tl_buffer_truncate(text, 0);
}

bool tl_console_failed(void)
{
    return write_failure != 0;
}

tl_status tl_console_finish(tl_error *error)
{
    note_outcome(fflush(stdout) != 0 || ferror(stdout));
    if (write_failure != 0 && write_failure != EPIPE) {
        return tl_fail(error, TL_SYSTEM, "cannot write to standard output: %s",
                       strerror(write_failure));
    }
    return TL_OK;
}

void tl_console_divert(tl_message_receiver *receive, void *context)
{
    receiver = receive;
    receiver_context = context;
}

/* In one write, so that the lines of jobs that share a log stay whole. */
static void print_message(const tl_error *message, const char *kind)
{
    if (receiver != NULL) {
        receiver(receiver_context, message, kind);
        return;
    }
    tl_buffer line = {0};
    tl_text_printable(&line, message->place[0] != '\0' ? message->place : "talus");
    tl_buffer_print(&line, ": %s: ", kind);
    tl_text_printable(&line, message->message);
    tl_buffer_append_text(&line, "\n");
    note_outcome(fflush(stdout) != 0);
    fwrite(line.bytes, 1, line.length, stderr);
    tl_buffer_free(&line);
}

void tl_console_error(tl_error *error)
{
    if (error->message[0] != '\0') {
        print_message(error, "error");
        error->message[0] = '\0';
    }
}

void tl_console_message(tl_place place, const char *kind, const char *format, ...)
{
    tl_error message;
    tl_fail_at(&message, TL_OK, place, "%s", "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.message, sizeof message.message, format, arguments);
    va_end(arguments);
    print_message(&message, kind);
}

int tl_console_columns(int descriptor)
{
    struct winsize size = {0};
    if (!isatty(descriptor)) {
        return 0;
    }
    const bool known = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return known ? size.ws_col : USUAL_COLUMNS;
}
