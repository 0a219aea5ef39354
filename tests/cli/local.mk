# Tests of the real command: pytest finds every tests/cli/test_*.py.
TESTS += tests/cli/pytest.sh
EXTRA_DIST += tests/cli/pytest.sh

dist-hook:
	cp $(srcdir)/tests/cli/*.py $(distdir)/tests/cli/

check_PROGRAMS += tests/cli/test
TESTS += tests/cli/test
tests_cli_test_SOURCES = \
    tests/cli/cgroup_test.c \
    tests/cli/file_test.c \
    tests/cli/progress_test.c \
    tests/cli/value_test.c \
    tests/support/scratch.c tests/support/scratch.h \
    $(TEST_MAIN)
tests_cli_test_LDADD = libcli.a $(TEST_LIBS)
