#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

enum {
    ECHO_MILLISECONDS = 300 /* `timeout` signals its child and then the child's group */
};

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGXCPU};

static atomic_bool in_company;
static atomic_bool deferred;
static atomic_int present_manner;
static atomic_int caught;
static atomic_llong interrupted_at; /* ms; 0 before any SIGINT */

static void die_if_interrupted(void)
{
    if (interrupted_at != 0) {
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, SIGINT);
        signal(SIGINT, SIG_DFL);
        pthread_sigmask(SIG_UNBLOCK, &set, NULL);
        raise(SIGINT);
    }
}

/* The journal and the checkpoints are whole at every moment. */
static void end(const char *message)
{
    tl_file_abandon_all();
    const ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
    die_if_interrupted();
    _exit(TL_STOPPED);
}

static void on_alarm(int number)
{
    (void)number;
    if (present_manner == TL_SIGNAL_NOTED || deferred) {
        alarm(1);
    } else {
        end("\ntalus: stopped by a signal, without waiting longer for the work in hand; "
            "--resume goes on from what was last saved\n");
    }
}

static void on_signal(int number)
{
    if (number == SIGINT && !in_company) {
        struct timespec clock;
        clock_gettime(CLOCK_MONOTONIC, &clock);
        const long long now = 1 + clock.tv_sec * 1000LL + clock.tv_nsec / 1000000;
        long long before = 0;
        if (!atomic_compare_exchange_strong(&interrupted_at, &before, now) &&
            now - before > ECHO_MILLISECONDS) {
            end("");
        }
    }
    if (present_manner == TL_SIGNAL_ENDS && !deferred) {
        end(interrupted_at != 0 ? "" : "talus: stopped by a signal before the run began\n");
    }
    int none = 0;
    if (atomic_compare_exchange_strong(&caught, &none, number)) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART},
                  NULL);
        alarm(TL_GRACE_SECONDS);
    }
}

void tl_signals_handle(tl_signal_manner manner)
{
    static bool installed;
    present_manner = (int)manner;
    for (size_t i = 0; i < TL_COUNT(endings) && !installed; i++) {
        struct sigaction before;
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) {
            sigaction(endings[i],
                      &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
        }
    }
    if (!installed) {
        signal(SIGPIPE, SIG_IGN);
    }
    installed = true;
}

void tl_signals_endings(sigset_t *set)
{
    sigemptyset(set);
    for (size_t i = 0; i < TL_COUNT(endings); i++) {
        sigaddset(set, endings[i]);
    }
}

void tl_signals_in_company(void)
{
    in_company = true;
}

void tl_signals_defer(bool defer)
{
    deferred = defer;
}

void tl_signals_take(int number)
{
    on_signal(number);
}

int tl_signals_caught(void)
{
    return caught;
}

void tl_signals_pass_on(void)
{
    fflush(stdout);
    die_if_interrupted();
}
