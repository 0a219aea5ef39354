check_PROGRAMS += tests/model/test
TESTS += tests/model/test
tests_model_test_SOURCES = \
    tests/model/test_elementary.c \
    tests/model/test_expression.c \
    tests/model/test_track.c \
    $(TEST_MAIN)
tests_model_test_LDADD = $(TEST_LIBS)
