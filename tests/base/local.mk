# One program tests all of libcore. The folders that mirror it add their files.
check_PROGRAMS += tests/core
TESTS += tests/core
tests_core_SOURCES = $(TEST_MAIN)
tests_core_LDADD = $(TEST_KERNEL_LIBS) $(CORE_LIBS) $(CHECK_LIBS) -lm

# Like KERNELS, these are compiled once for each instruction set.
TEST_KERNELS = tests/base/lanes_kernel.c tests/base/lanes_kernel.h
TEST_KERNEL_LIBS = tests/libbaseline.a
check_LIBRARIES = $(TEST_KERNEL_LIBS)
tests_libbaseline_a_SOURCES = $(TEST_KERNELS)
if X86_64
TEST_KERNEL_LIBS += tests/libavx2.a tests/libavx512.a
tests_libavx2_a_SOURCES = $(TEST_KERNELS)
tests_libavx2_a_CFLAGS = $(libavx2_a_CFLAGS)
tests_libavx512_a_SOURCES = $(TEST_KERNELS)
tests_libavx512_a_CFLAGS = $(libavx512_a_CFLAGS)
endif

tests_core_SOURCES += \
    tests/base/dice.h \
    tests/base/test_buffer.c \
    tests/base/test_lanes.c \
    tests/base/test_memory.c \
    tests/base/test_parallel.c \
    tests/base/test_random.c \
    tests/base/test_sort.c \
    tests/base/test_state.c \
    tests/base/test_sum.c \
    tests/base/test_text.c
