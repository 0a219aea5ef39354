check_PROGRAMS += tests/record/recording
TESTS += tests/record/recording
tests_record_recording_SOURCES = \
    tests/record/journal_test.c \
    tests/record/recorder_test.c \
    tests/record/series_test.c \
    tests/record/workshop.c tests/record/workshop.h \
    $(TEST_MAIN)
tests_record_recording_LDADD = $(TEST_LIBS)
