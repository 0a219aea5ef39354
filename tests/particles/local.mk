TEST_KERNELS += tests/particles/pairs_kernel.c tests/particles/pairs_kernel.h
tests_core_SOURCES += \
    tests/particles/test_fill.c \
    tests/particles/test_neighbors.c \
    tests/particles/test_particles.c
