libcore_a_SOURCES += \
    src/geometry/shape.c src/geometry/shape.h \
    src/geometry/tree.c src/geometry/tree.h
