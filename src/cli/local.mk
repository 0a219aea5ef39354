# What the commands share is a library, so that tests can link it.
noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
    src/cli/cgroup.c src/cli/cgroup.h \
    src/cli/console.c src/cli/console.h \
    src/cli/json.c src/cli/json.h \
    src/cli/load.c src/cli/load.h \
    src/cli/machine.c src/cli/machine.h \
    src/cli/options.c src/cli/options.h \
    src/cli/progress.c src/cli/progress.h \
    src/cli/table.c src/cli/table.h \
    src/cli/value.c src/cli/value.h

talus_SOURCES += \
    src/cli/command.c src/cli/command.h src/cli/commands.def \
    src/cli/help.c src/cli/help.h \
    src/cli/main.c

# Simulating
libcli_a_SOURCES += \
    src/cli/run.c \
    src/cli/simulate.c src/cli/simulate.h

# Writing scenes

# Reading results
libcli_a_SOURCES += \
    src/cli/diff.c src/cli/diff_report.c src/cli/diff_report.h \
    src/cli/dump.c src/cli/dump.h src/cli/dump_rows.c src/cli/dump_series.c \
    src/cli/hash.c src/cli/hash_list.c src/cli/hash_list.h \
    src/cli/info.c

# Pictures
talus_SOURCES += src/cli/render.c

# Plots and examples

# Other programs' formats
talus_SOURCES += src/cli/export.c
