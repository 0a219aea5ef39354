libio_a_SOURCES += \
    src/record/expect.c src/record/expect.h

libio_a_SOURCES += \
    src/record/copy.h \
    src/record/dataset.h \
    src/record/recorder.h \
    src/record/recording.h \
    src/record/series.h
