# Checks of what users get: a release, an installation and the Debian package. Each builds talus
# anew, so `make check` leaves them out.
EXTRA_DIST += \
    tests/release/debian.sh tests/release/install.sh tests/release/installed.sh \
    debian/changelog debian/control debian/copyright debian/rules debian/source/format

# The tests that can tell a bad release from a good checkout: those of each library that talus
# links, of the bits, and of the files that come with it.
RELEASE_TESTS = tests/world/same_bits tests/scene/test tests/record/recording tests/view/canvas \
    tests/cli/test_completion.py tests/cli/test_example.py tests/cli/test_path.py \
    tests/cli/test_python.py tests/cli/test_recording.py tests/cli/test_sample.py \
    tests/cli/test_schema.py tests/cli/test_usage.py

.PHONY: check-release check-install check-debian
check-release:
	$(MAKE) check TESTS='$(RELEASE_TESTS)'

# `make distcheck DISTCHECK_TESTS=` runs all tests.
DISTCHECK_TESTS = $(RELEASE_TESTS)
AM_MAKEFLAGS = $(and $(filter distcheck,$(MAKECMDGOALS)),$(DISTCHECK_TESTS),TESTS='$(DISTCHECK_TESTS)')

installcheck-local:
	PYTHON='$(PYTHON)' $(srcdir)/tests/release/installed.sh '$(DESTDIR)$(bindir)/talus'

# Both builds take the options of configure in $(DISTCHECK_CONFIGURE_FLAGS).
check-install: dist
	MAKE='$(MAKE)' PYTHON='$(PYTHON)' $(srcdir)/tests/release/install.sh $(distdir).tar.gz \
	    $(DISTCHECK_CONFIGURE_FLAGS)

# Debian: build-essential debhelper lintian
check-debian: dist
	PYTHON='$(PYTHON)' $(srcdir)/tests/release/debian.sh $(distdir).tar.gz
