talus_SOURCES += \
    src/cli/main.c
