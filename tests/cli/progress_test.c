#include "cli/progress.h"

#include <stdlib.h>

#include "support/suite.h"

/* What a run of 1,000 steps shows up to step `last`, at a step every `pace` seconds. */
static void check_shown(int columns, int64_t last, double pace, const char *expected)
{
    char *text = NULL;
    size_t length = 0;
    tl_progress progress = {.stream = open_memstream(&text, &length),
                            .columns = columns,
                            .name = "a.h5",
                            .step_count = 1000,
                            .step = 0.01};
    for (int64_t step = 1; step <= last; step++) {
        tl_progress_update(&progress, step, (double)step * pace);
    }
    tl_progress_erase(&progress);
    fclose(progress.stream);
    ck_assert_str_eq(text, expected);
    free(text);
}

TEST(a_log_gets_a_line_every_30_seconds_with_the_time_left)
{
    check_shown(0, 150, 0.5,
                "a.h5: 6 %, 0.6 of 10 s, 7 min 50 s left\n"
                "a.h5: 12 %, 1.2 of 10 s, 7 min 20 s left\n");
    check_shown(0, 1, 36, "a.h5: 0 %, 0.01 of 10 s, 9 h 59 min left\n");
}

TEST(a_terminal_gets_a_bar_that_fits_its_width_and_is_erased)
{
    check_shown(60, 420, 1.0 / 4096, "\r[####......] 41 %, 4.1 of 10 s, 0.1 s left\033[K\r\033[K");
    check_shown(10, 420, 1.0 / 4096, "\r41 %, 4.1\033[K\r\033[K");
}
