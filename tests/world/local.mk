SAMPLE_SCENES = \
    tests/world/body_scenes.c tests/world/body_scenes.h \
    tests/support/rows.h \
    tests/world/draft.c tests/world/draft.h \
    tests/world/scenes.c tests/world/scenes.h

tests_core_SOURCES += \
    $(SAMPLE_SCENES) \
    tests/world/running.c tests/world/running.h \
    tests/world/test_bounds.c \
    tests/world/test_hash.c \
    tests/world/test_limits.c \
    tests/world/test_motion.c \
    tests/world/test_probes.c

check_PROGRAMS += tests/world/test_ranks
TESTS += tests/world/test_ranks
tests_world_test_ranks_SOURCES = \
    tests/support/crew.c tests/support/crew.h \
    tests/world/diary.c tests/world/diary.h \
    tests/world/test_ranks.c \
    $(TEST_MAIN)
tests_world_test_ranks_LDADD = $(TEST_LIBS)
EXTRA_DIST += tests/world/ranks/sleep.yaml tests/world/ranks/slurry.yaml \
    tests/world/ranks/space.yaml tests/world/ranks/traits.yaml

check_PROGRAMS += tests/world/same_bits
TESTS += tests/world/same_bits
tests_world_same_bits_SOURCES = tests/world/same_bits.c tests/geometry/shapes.c $(SAMPLE_SCENES) \
    tests/world/deformable_scenes.c tests/world/deformable_scenes.h src/scene/net.c
tests_world_same_bits_LDADD = $(TEST_KERNEL_LIBS) $(CORE_LIBS) -lm
EXTRA_DIST += tests/world/hashes.txt

# Leaves the file alone unless every instruction set and number of threads agrees.
.PHONY: renew-hashes
renew-hashes: tests/world/same_bits$(EXEEXT)
	tests/world/same_bits$(EXEEXT) --print >tests/world/hashes.new
	mv tests/world/hashes.new $(srcdir)/tests/world/hashes.txt
CLEANFILES += tests/world/hashes.new

# Debian: gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
AARCH64_CC = aarch64-linux-gnu-gcc
AARCH64_RUN = qemu-aarch64
AARCH64_FILES = $(tests_world_same_bits_SOURCES) $(libcore_a_SOURCES) \
    tests/base/dice.h tests/base/lanes_kernel.c tests/base/lanes_kernel.h tests/geometry/shapes.h
AARCH64_COMPILE = $(AARCH64_CC) $(FEATURES) -I$(srcdir)/src -I$(srcdir)/tests \
    $(filter-out $(SANITIZE),$(AM_CFLAGS))
# Only the kernels are optimised: the rest takes longer to optimise than to emulate.
tests/world/same_bits_aarch64: $(AARCH64_FILES)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	    $(AARCH64_COMPILE) -O2 -r -o $@.o $(filter %_kernel.c,$^) && \
	    $(AARCH64_COMPILE) -O0 -static -o $@ $@.o $(filter-out %_kernel.c,$(filter %.c,$^)) -lm
CLEANFILES += tests/world/same_bits_aarch64 tests/world/same_bits_aarch64.o

.PHONY: check-aarch64
check-aarch64: tests/world/same_bits_aarch64
	TALUS_EMULATED=1 srcdir='$(srcdir)' $(AARCH64_RUN) tests/world/same_bits_aarch64
