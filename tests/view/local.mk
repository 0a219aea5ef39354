check_PROGRAMS += tests/view/plot
TESTS += tests/view/plot
tests_view_plot_SOURCES = tests/view/plot_test.c $(TEST_MAIN)
tests_view_plot_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/view/canvas
TESTS += tests/view/canvas
tests_view_canvas_SOURCES = tests/view/canvas_test.c $(TEST_MAIN)
tests_view_canvas_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/view/export/test
TESTS += tests/view/export/test
tests_view_export_test_SOURCES = \
    tests/view/export/measure.c tests/view/export/measure.h \
    tests/view/export/test_print.c \
    tests/view/export/test_surface.c \
    tests/view/export/test_tessellate.c \
    $(TEST_MAIN)
tests_view_export_test_LDADD = $(TEST_LIBS)
