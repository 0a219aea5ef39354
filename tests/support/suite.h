/* Tests for Check that register themselves:
 *
 *     TEST(the_fact_that_it_checks)
 *     {
 *         ck_assert(...);
 *     }
 *
 * CK_RUN_CASE=name runs one test of a program. */
#ifndef TALUS_TESTS_SUPPORT_SUITE_H
#define TALUS_TESTS_SUPPORT_SUITE_H

#include <check.h>

void suite_register(const TTest *test);

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    static void name##_run(int iteration)                                                          \
    {                                                                                              \
        (void)iteration;                                                                           \
        name();                                                                                    \
    }                                                                                              \
    __attribute__((constructor)) static void name##_register(void)                                 \
    {                                                                                              \
        static const TTest test = {#name, name##_run, __FILE__, __LINE__};                         \
        suite_register(&test);                                                                     \
    }                                                                                              \
    static void name(void)

#endif
