/* Runs every TEST that is linked into the program. */
#include <stdlib.h>

#include "support/suite.h"

enum {
    SECONDS_A_TEST = 600 /* only to end a hang: no test measures time */
};

static Suite *suite;

void suite_register(const TTest *test)
{
    if (suite == NULL) {
        suite = suite_create("talus");
    }
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, SECONDS_A_TEST);
    tcase_add_test(test_case, test);
    suite_add_tcase(suite, test_case);
}

int main(void)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
