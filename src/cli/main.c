/* Picks the command, and sets up what holds for the whole process. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/simd.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/mpi_module.h"
#include "cli/stopwatch.h"
#include "cli/team.h"
#include "world/world.h"

/* Any thread may get here, with others still at work: so no exit handlers. */
static void end_without_memory(size_t bytes)
{
    tl_team_abandon("out of memory: could not get %zu more bytes", bytes);
}

static void end_by_signal(int number)
{
    tl_file_abandon_all(); /* NOLINT(bugprone-signal-handler): it only calls unlink */
    signal(number, SIG_DFL);
    raise(number);
}

static void prepare_signals(void)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < TL_COUNT(endings); i++) {
        if (signal(endings[i], end_by_signal) == SIG_IGN) { /* under nohup, say */
            signal(endings[i], SIG_IGN);
        }
    }
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is reported */
}

/* After `2>&-` the first file opened would be standard error, and take our messages. Writing
 * to what holds its place fails, as it would have. */
static void hold_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0 && errno == EBADF) {
            (void)open("/dev/null", O_RDONLY);
        }
    }
}

static tl_status print_version(tl_error *error)
{
    tl_simd simd = TL_SIMD_BASELINE;
    TL_TRY(tl_simd_choose(getenv("TALUS_SIMD"), &simd, error));
    const tl_mpi *mpi = NULL;
    tl_error lack;
    tl_console_print("talus %s\nphysics revision: %d\n", PACKAGE_VERSION, TL_PHYSICS_REVISION);
    if (tl_mpi_load(&mpi, &lack) == TL_OK) {
        tl_console_line("MPI: %s", mpi->library());
    } else {
        tl_console_line("MPI: none; %s", lack.message);
    }
    tl_console_print("instruction set: %s\navailable:", tl_simd_name(simd));
    for (int i = 0; i < TL_SIMD_COUNT; i++) {
        if (tl_simd_available((tl_simd)i)) {
            tl_console_print(" %s", tl_simd_name((tl_simd)i));
        }
    }
    tl_console_print("\n");
    return TL_OK;
}

/* Options may stand before the command too. */
static bool bring_command_forward(tl_words words)
{
    for (size_t i = 0; i < words.count && strcmp(words.items[i], "--") != 0; i++) {
        const char *word = words.items[i];
        const tl_command *command = NULL;
        tl_error ignored;
        if (tl_command_find(word, &command, &ignored) == TL_OK) {
            memmove(words.items + 1, words.items, i * sizeof *words.items);
            words.items[0] = word;
            return true;
        }
    }
    return false;
}

/* Leaves `*chosen` NULL if it has done all that was asked. */
static tl_status choose(tl_words words, const tl_command **chosen, tl_error *error)
{
    if (words.count == 0) {
        return tl_fail(error, TL_BAD_INPUT, "no command; see \"talus --help\"");
    }
    const char *first = words.items[0];
    const tl_command *command = NULL;
    if (tl_words_have_option(words, "--version")) {
        return print_version(error);
    }
    if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0) {
        if (words.count == 1) {
            tl_help_overview();
            return TL_OK;
        }
        TL_TRY(tl_command_find(words.items[1], &command, error));
        tl_help_command(command);
        return TL_OK;
    }
    if (first[0] == '-' && !bring_command_forward(words)) {
        return tl_fail(error, TL_BAD_INPUT, "no command to go with \"%s\"; see \"talus --help\"",
                       first);
    }
    TL_TRY(tl_command_find(words.items[0], chosen, error));
    return tl_team_join(*chosen, words, error);
}

static tl_status dispatch(tl_words words, tl_error *error)
{
    const tl_command *command = NULL;
    const tl_status status = choose(words, &command, error);
    if (status != TL_OK) {
        tl_team_fail_together(error);
    }
    return status != TL_OK || command == NULL
               ? status
               : tl_command_execute(command, (tl_words){words.items + 1, words.count - 1}, error);
}

int main(int count, char **arguments)
{
    tl_stopwatch_elapsed();
    hold_standard_descriptors();
    prepare_signals();
    tl_memory_on_exhaustion(end_without_memory);

    tl_error error = {0};
    const tl_words words = {(const char **)arguments + 1, count > 0 ? (size_t)count - 1 : 0};
    tl_status status = dispatch(words, &error);
    if (status != TL_OK) {
        tl_console_error(&error);
    }
    if (tl_console_finish(&error) != TL_OK) {
        tl_console_error(&error);
        status = TL_SYSTEM;
    }
    tl_team_dismiss(status);
    return (int)status;
}
