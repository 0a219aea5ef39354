check_PROGRAMS += tests/view/plot
TESTS += tests/view/plot
tests_view_plot_SOURCES = tests/view/plot_test.c $(TEST_MAIN)
tests_view_plot_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/view/canvas
TESTS += tests/view/canvas
tests_view_canvas_SOURCES = tests/view/canvas_test.c $(TEST_MAIN)
tests_view_canvas_LDADD = $(TEST_LIBS)
