libcore_a_SOURCES += \
    src/fields/current.c src/fields/current.h \
    src/fields/fields.c src/fields/fields.h \
    src/fields/formulas.c \
    src/fields/noise.c src/fields/noise.h \
    src/fields/pull.c src/fields/pull.h src/fields/pull_lanes.h \
    src/fields/setting.h \
    src/fields/silhouette.c src/fields/silhouette.h \
    src/fields/tables.c src/fields/tables.h
