libcore_a_SOURCES += \
    src/model/formula.h \
    src/model/model.c src/model/model.h \
    src/model/track.h
