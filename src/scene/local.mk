libio_a_SOURCES += \
    src/scene/csv.c src/scene/csv.h \
    src/scene/csv_number.c src/scene/csv_number.h \
    src/scene/csv_split.c src/scene/csv_split.h \
    src/scene/encoding.c src/scene/encoding.h
