# Tests of the real command: pytest finds every tests/cli/test_*.py.
TESTS += tests/cli/pytest.sh
EXTRA_DIST += tests/cli/pytest.sh

dist-hook:
	cp $(srcdir)/tests/cli/*.py $(distdir)/tests/cli/
