#include "cli/progress.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/text.h"
#include "cli/console.h"

#define SECONDS_BETWEEN_BARS 0.1
#define SECONDS_BETWEEN_LINES 30.0
#define ERASE_TO_LINE_END "\033[K"

enum {
    WIDEST_BAR = 40,
    NARROWEST_BAR = 10,
    ROOM_FOR_FIGURES = 50 /* columns; fixed, so that the bar keeps its length */
};

double tl_progress_clock(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int tl_progress_columns(void)
{
    const char *terminal = getenv("TERM");
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if ((terminal != NULL && strcmp(terminal, "dumb") == 0) ||
        (foreground > 0 && foreground != getpgrp())) {
        return 0;
    }
    return tl_console_columns(STDERR_FILENO);
}

static void append_duration(tl_buffer *out, double seconds)
{
    const double whole = round(seconds);
    const double minutes = floor(whole / 60);
    if (seconds < 9.95) {
        tl_buffer_print(out, "%.1f s", seconds);
    } else if (minutes < 1) {
        tl_buffer_print(out, "%.0f s", whole);
    } else if (minutes < 60) {
        tl_buffer_print(out, "%.0f min %02.0f s", minutes, fmod(whole, 60));
    } else {
        tl_buffer_print(out, "%.0f h %02.0f min", floor(minutes / 60), fmod(minutes, 60));
    }
}

static void append_figures(tl_buffer *out, const tl_progress *progress, int64_t steps,
                           double elapsed)
{
    const int64_t left = progress->step_count - steps;
    tl_buffer_print(out, "%d %%, ", left > 0 ? (int)(100 * steps / progress->step_count) : 100);
    if (progress->amount != NULL) {
        tl_buffer_print(out, "%s, ", progress->amount);
    } else {
        tl_buffer_print(out, "%.6g of %.6g s, ", (double)steps * progress->step,
                        (double)progress->step_count * progress->step);
    }
    if (left > 0) {
        append_duration(out, elapsed * (double)left / (double)(steps - progress->first_step));
        tl_buffer_append_text(out, " left");
    } else {
        tl_buffer_append_text(out, "took ");
        append_duration(out, elapsed);
    }
}

static void append_bar(tl_buffer *out, const tl_progress *progress, int64_t steps)
{
    const int room = progress->columns - ROOM_FOR_FIGURES;
    if (room < NARROWEST_BAR) {
        return;
    }
    const int64_t width = room < WIDEST_BAR ? room : WIDEST_BAR;
    const int64_t filled =
        steps < progress->step_count ? width * steps / progress->step_count : width;
    tl_buffer_append_text(out, "[");
    for (int64_t i = 0; i < width; i++) {
        tl_buffer_append_text(out, i < filled ? "#" : ".");
    }
    tl_buffer_append_text(out, "] ");
}

static void show(tl_progress *progress, int64_t steps, double elapsed)
{
    tl_buffer line = {0};
    if (progress->columns > 0) {
        tl_buffer_append_text(&line, "\r");
        append_bar(&line, progress, steps);
        append_figures(&line, progress, steps, elapsed);
        tl_buffer_truncate(&line, (size_t)progress->columns); /* a wrapped line would scroll */
        tl_buffer_append_text(&line, ERASE_TO_LINE_END);
        progress->standing = true;
    } else {
        tl_text_printable(&line, progress->name);
        tl_buffer_append_text(&line, ": ");
        append_figures(&line, progress, steps, elapsed);
        tl_buffer_append_text(&line, "\n");
    }
    fputs(line.bytes, progress->stream);
    tl_buffer_free(&line);
    progress->shown = elapsed;
}

void tl_progress_update(tl_progress *progress, int64_t steps, double elapsed)
{
    const double gap = progress->columns > 0 ? SECONDS_BETWEEN_BARS : SECONDS_BETWEEN_LINES;
    if (progress->stream != NULL && steps > 0 && elapsed - progress->shown >= gap) {
        show(progress, steps, elapsed);
    }
}

void tl_progress_erase(tl_progress *progress)
{
    if (progress->standing) {
        fputs("\r" ERASE_TO_LINE_END, progress->stream);
        progress->standing = false;
    }
}

void tl_progress_finish(tl_progress *progress, double elapsed)
{
    if (progress->stream != NULL && progress->columns > 0) {
        show(progress, progress->step_count, elapsed);
        fputs("\n", progress->stream);
        progress->standing = false;
    }
}
