libcore_a_SOURCES += \
    src/geometry/shape.c src/geometry/shape.h
