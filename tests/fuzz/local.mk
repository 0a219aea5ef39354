# The harnesses run under libFuzzer for `make fuzz`, and once on a few seeds for `make check`.
FUZZ_HARNESS_FILES = \
    tests/fuzz/budget.c \
    tests/fuzz/fuzz_files.c \
    tests/fuzz/fuzz_journal.c \
    tests/fuzz/fuzz_scenes.c \
    tests/fuzz/fuzz_states.c \
    tests/fuzz/harness.c tests/fuzz/harness.h \
    tests/fuzz/mutate.c \
    tests/fuzz/read_all.c tests/fuzz/read_all.h

check_PROGRAMS += tests/fuzz/replay
tests_fuzz_replay_SOURCES = $(FUZZ_HARNESS_FILES) tests/fuzz/replay.c
tests_fuzz_replay_LDADD = libcli.a $(TALUS_LIBS)
TESTS += tests/fuzz/test_harnesses.py

EXTRA_PROGRAMS = tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = $(FUZZ_HARNESS_FILES)
tests_fuzz_fuzzer_LDADD = libcli.a $(TALUS_LIBS)
tests_fuzz_fuzzer_LDFLAGS = $(AM_LDFLAGS) -fsanitize=fuzzer

EXTRA_DIST += tests/fuzz/README.md tests/fuzz/medley.yaml tests/fuzz/run.sh tests/fuzz/seeds.py \
    tests/fuzz/test_harnesses.py tests/fuzz/unguided.txt

FUZZ_SECONDS = 60
.PHONY: fuzz
fuzz: talus$(EXEEXT)
	MAKE='$(MAKE)' PYTHON='$(PYTHON)' $(abs_srcdir)/tests/fuzz/run.sh $(FUZZ_SECONDS) $(FUZZ)
