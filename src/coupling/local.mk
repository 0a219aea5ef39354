libcore_a_SOURCES += \
    src/coupling/patch.c src/coupling/patch.h \
    src/coupling/planes.h \
    src/coupling/surface.c src/coupling/surface.h
