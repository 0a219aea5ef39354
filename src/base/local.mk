libcore_a_SOURCES += \
    src/base/buffer.c src/base/buffer.h src/base/buckets.h \
    src/base/columns.c src/base/columns.h \
    src/base/elementary.c src/base/elementary.h \
    src/base/equal.h \
    src/base/error.c src/base/error.h \
    src/base/file.c src/base/file.h \
    src/base/heap.c src/base/heap.h src/base/interval.h \
    src/base/lanes.c src/base/lanes.h src/base/lanes_cross.h src/base/lanes_neon.h src/base/lanes_x86.h \
    src/base/matrix.h \
    src/base/memory.c src/base/memory.h \
    src/base/parallel.c src/base/parallel.h \
    src/base/random.h \
    src/base/ranks.c src/base/ranks.h \
    src/base/record.h \
    src/base/roll.c src/base/roll.h src/base/sets.h \
    src/base/simd.c src/base/simd.h \
    src/base/sort.c src/base/sort.h \
    src/base/sum.c src/base/sum.h \
    src/base/state.c src/base/state.h src/base/strands.h \
    src/base/text.c src/base/text.h \
    src/base/turn.c src/base/turn.h \
    src/base/vector.h
