# One non-recursive build. Each folder lists its files in its own local.mk.

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
    -Wmissing-prototypes -Wformat=2 -Wvla -Wundef $(WERROR)
# A file that needs more defines _GNU_SOURCE before its first #include. For all files, the seven
# copies of <math.h> that it brings would add a fifth to the time of compilers and linters.
FEATURES = -D_DEFAULT_SOURCE -D_XOPEN_SOURCE=700
AM_CPPFLAGS = $(FEATURES) -I$(srcdir)/src -I$(srcdir)/tests $(DEPENDENCY_CFLAGS) $(CHECK_CFLAGS)
AM_CFLAGS = -std=c17 -pthread -ffp-contract=off -fno-math-errno $(WARNINGS) $(SANITIZE)
AM_LDFLAGS = -pthread
ARFLAGS = cr

# No flag of the user's may change a result: see configure.ac.
override CFLAGS += $(LAST_CFLAGS)$(foreach flag,$(UNSOUND_GIVEN),$(error $(flag) $(WHY_UNSOUND)))
UNSOUND_GIVEN = $(filter $(UNSOUND_FLAGS),$(CC) $(CPPFLAGS) $(value CFLAGS) $(LDFLAGS))
WHY_UNSOUND = would change the results of a simulation; leave it out

# libcore is the simulation, and needs nothing but the C library. libio is what reads and writes
# files around it.
noinst_LIBRARIES = libcore.a libio.a
libcore_a_SOURCES =
libio_a_SOURCES =
CORE_LIBS = libcore.a
TALUS_LIBS = libio.a $(CORE_LIBS) $(DEPENDENCY_LIBS) -lm

# Kernels are compiled once for each instruction set, and chosen when talus starts.
KERNELS =
libcore_a_SOURCES += $(KERNELS)
if X86_64
noinst_LIBRARIES += libavx2.a libavx512.a
libavx2_a_SOURCES = $(KERNELS)
libavx2_a_CFLAGS = $(AM_CFLAGS) -DTL_LANES_AVX2 -mavx2 -mpopcnt
libavx512_a_SOURCES = $(KERNELS)
libavx512_a_CFLAGS = $(AM_CFLAGS) -DTL_LANES_AVX512 -mavx512f -mavx512dq -mavx512vl -mavx512bw
CORE_LIBS += libavx2.a libavx512.a libcore.a
endif

bin_PROGRAMS = talus
talus_SOURCES =
talus_LDADD = libcli.a $(TALUS_LIBS)

check_PROGRAMS =
TESTS =
EXTRA_DIST = src/README.md bootstrap .ci .clang-format .clang-tidy .flake8 .gitignore tests/support/leaks.txt
CLEANFILES =
dist_man_MANS =
TEST_MAIN = tests/support/main.c tests/support/suite.h
TEST_LIBS = $(TALUS_LIBS) $(CHECK_LIBS)

# A sanitizer's own exit status, 1, would pass for one of ours.
AM_TESTS_ENVIRONMENT = export TALUS='$(abs_builddir)/talus' PYTHON='$(PYTHON)' \
    TALUS_SANITIZE='$(SANITIZE)' ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1:handle_sigill=1 \
    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
    LSAN_OPTIONS='suppressions=$(abs_srcdir)/tests/support/leaks.txt:print_suppressions=0';

# The folders that are talus's alone, unless a user has put something there.
uninstall-hook:
	rm -rf "$(DESTDIR)$(pythonprojectdir)/__pycache__" "$(DESTDIR)$(pythonpackagedir)/__pycache__"
	find "$(DESTDIR)$(pkgdatadir)" -type d -empty -delete 2>/dev/null || :
	rmdir "$(DESTDIR)$(pkglibdir)" "$(DESTDIR)$(sampledir)" "$(DESTDIR)$(docdir)" 2>/dev/null || :

.PHONY: test-tools
tests/support/main.$(OBJEXT): | test-tools
test-tools:
	@test -z '$(MISSING_FOR_TESTS)' || { \
	    echo 'The tests need (Debian):$(MISSING_FOR_TESTS); then configure again' >&2; exit 1; }

include src/base/local.mk
include src/geometry/local.mk
include src/collision/local.mk
include src/model/local.mk
include src/fracture/local.mk
include src/coupling/local.mk
include src/fields/local.mk
include src/particles/local.mk
include src/liquid/local.mk
include src/granular/local.mk
include src/joints/local.mk
include src/rigid/local.mk
include src/deformable/local.mk
include src/water/local.mk
include src/world/local.mk
include src/scene/local.mk
include src/record/local.mk
include src/view/canvas/local.mk
include src/view/mesh/local.mk
include src/view/render/local.mk
include src/view/plot/local.mk
include src/view/export/local.mk
include src/view/query/local.mk
include src/cli/local.mk

include formats/local.mk
include man/local.mk
include scenes/local.mk
include scenes/bench/local.mk
include scenes/validation/local.mk

include tests/base/local.mk
include tests/geometry/local.mk
include tests/collision/local.mk
include tests/coupling/local.mk
include tests/particles/local.mk
include tests/model/local.mk
include tests/joints/local.mk
include tests/rigid/local.mk
include tests/world/local.mk
include tests/scene/local.mk
include tests/record/local.mk
include tests/view/local.mk
include tests/cli/local.mk
include tests/readers/local.mk
include tests/release/local.mk
include tests/fuzz/local.mk
