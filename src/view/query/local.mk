libio_a_SOURCES += \
    src/view/query/density.c \
    src/view/query/drapes.c src/view/query/drapes.h \
    src/view/query/moment.c src/view/query/moment.h \
    src/view/query/query.c src/view/query/query.h \
    src/view/query/solids.c src/view/query/solids.h
