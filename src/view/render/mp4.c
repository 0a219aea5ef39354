/* MP4: raw frames sent to an ffmpeg process, which no shell starts. */
#define _GNU_SOURCE
#include "view/render/movie.h"

#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Players want even sides and 4:2:0 colour, and take large pictures to be BT.709. */
#define FILTERS "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white,scale=out_color_matrix=bt709"

typedef struct encoder {
    pid_t process; /* 0 until it has started */
    int input;     /* a socket: unlike a pipe, it can be written without the risk of SIGPIPE */
    int messages;  /* a file in memory */
} encoder;

static int spawn(const tl_movie *movie, const tl_image *image, int input, encoder *state)
{
    char size[32];
    char rate[32];
    tl_buffer output = {0};
    snprintf(size, sizeof size, "%dx%d", image->width, image->height);
    snprintf(rate, sizeof rate, "%.9g", movie->rate);
    tl_buffer_print(&output, "file:%s", movie->file->temporary);
    /* With one thread, the encoder's choices do not depend on the machine. */
    /* clang-format off */
    char *const words[] = {
        "ffmpeg", "-loglevel", "error", "-y",
        "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", size, "-framerate", rate,
        "-i", "pipe:0",
        "-vf", FILTERS, "-pix_fmt", "yuv420p", "-colorspace", "bt709", "-color_primaries", "bt709",
        "-crf", "18", "-threads", "1", "-movflags", "+faststart", "-f", "mp4", output.bytes, NULL};
    /* clang-format on */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, state->messages, STDERR_FILENO);
    pid_t process = 0;
    const int failure = posix_spawnp(&process, words[0], &actions, NULL, words, environ);
    state->process = failure == 0 ? process : 0;
    posix_spawn_file_actions_destroy(&actions);
    tl_buffer_free(&output);
    return failure;
}

static tl_status start(const tl_movie *movie, const tl_image *image, encoder *state,
                       tl_error *error)
{
    int ends[2];
    state->messages = memfd_create("ffmpeg", MFD_CLOEXEC);
    if (state->messages < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return tl_fail(error, TL_SYSTEM, "cannot start ffmpeg: %s", strerror(errno));
    }
    state->input = ends[0];
    const int failure = spawn(movie, image, ends[1], state);
    close(ends[1]);
    if (failure == ENOENT) {
        return tl_fail(error, TL_BAD_INPUT,
                       "MP4 needs ffmpeg, which is not on the PATH; install it, or write a .gif");
    }
    return failure == 0 ? TL_OK
                        : tl_fail(error, tl_file_status(failure), "cannot start ffmpeg: %s",
                                  strerror(failure));
}

static bool send_image(const encoder *state, const tl_image *image)
{
    const size_t length = 3 * (size_t)image->width * (size_t)image->height;
    for (size_t done = 0; done < length;) {
        const ssize_t sent = send(state->input, image->pixels + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

/* `*taken` says whether ffmpeg took every frame. */
static tl_status feed(const tl_movie *movie, encoder *state, bool *taken, tl_error *error)
{
    const size_t total = tl_renderer_page_count(movie->renderer);
    for (size_t i = 0; i < total && *taken; i++) {
        const tl_image *image = NULL;
        TL_TRY(tl_renderer_draw(movie->renderer, i, &image, error));
        if (i == 0) {
            TL_TRY(start(movie, image, state, error));
        }
        *taken = send_image(state, image);
        movie->report(movie->context, i + 1);
    }
    return TL_OK;
}

tl_status tl_movie_write_mp4(const tl_movie *movie, tl_error *error)
{
    encoder state = {.input = -1, .messages = -1};
    bool taken = true;
    tl_status status = feed(movie, &state, &taken, error);
    if (state.input >= 0) {
        close(state.input);
    }
    int ending = 0;
    while (state.process != 0 && waitpid(state.process, &ending, 0) < 0 && errno == EINTR) {
    }
    if (state.messages >= 0) {
        /* Some versions report a full disk, and still exit with 0. */
        char said[400] = "";
        const bool spoke = pread(state.messages, said, sizeof said - 1, 0) > 0;
        const bool failed = !taken || ending != 0 || strstr(said, "Error") != NULL;
        said[strcspn(said, "\n")] = '\0';
        if (status == TL_OK && failed) {
            status = tl_fail_at(error, TL_SYSTEM, (tl_place){.file = movie->file->path},
                                "ffmpeg failed: %s", spoke ? said : "it ended without a message");
        }
        close(state.messages);
    }
    return status;
}
