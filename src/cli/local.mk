# What the commands share is a library, so that tests can link it.
noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
    src/cli/cgroup.c src/cli/cgroup.h \
    src/cli/console.c src/cli/console.h \
    src/cli/load.c src/cli/load.h \
    src/cli/machine.c src/cli/machine.h \
    src/cli/options.c src/cli/options.h \
    src/cli/value.c src/cli/value.h

talus_SOURCES += \
    src/cli/command.c src/cli/command.h src/cli/commands.def \
    src/cli/help.c src/cli/help.h \
    src/cli/main.c

# Simulating

# Writing scenes

# Reading results

# Pictures

# Plots and examples

# Other programs' formats
