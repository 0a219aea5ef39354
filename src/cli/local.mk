# What the commands share is a library, so that tests can link it.
noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
    src/cli/assets.c src/cli/assets.h \
    src/cli/cgroup.c src/cli/cgroup.h \
    src/cli/console.c src/cli/console.h \
    src/cli/fork.c \
    src/cli/json.c src/cli/json.h \
    src/cli/load.c src/cli/load.h \
    src/cli/machine.c src/cli/machine.h \
    src/cli/options.c src/cli/options.h \
    src/cli/progress.c src/cli/progress.h \
    src/cli/listing.c src/cli/listing.h \
    src/cli/replay.c \
    src/cli/rerun.c src/cli/rerun.h \
    src/cli/value.c src/cli/value.h

talus_SOURCES += \
    src/cli/command.c src/cli/command.h src/cli/commands.def \
    src/cli/help.c src/cli/help.h \
    src/cli/main.c

# Simulating
libcli_a_SOURCES += \
    src/cli/job.c src/cli/job.h src/cli/job_report.c src/cli/job_report.h \
    src/cli/run.c \
    src/cli/signals.c src/cli/signals.h \
    src/cli/stopwatch.c src/cli/stopwatch.h \
    src/cli/simulate.c src/cli/simulate.h

# Ranks
libcli_a_SOURCES += \
    src/cli/launch.c src/cli/launch.h \
    src/cli/mpi_load.c src/cli/mpi_module.h \
    src/cli/node.c src/cli/node.h \
    src/cli/team.c src/cli/team.h
EXTRA_DIST += src/cli/mpi_module.c
CLEANFILES += talus-mpi.so
if WITH_MPI
src/cli/mpi_load.$(OBJEXT): Makefile
mpiexecdir = $(pkglibdir)
mpiexec_DATA = talus-mpi.so
EXTRA_talus_DEPENDENCIES = talus-mpi.so
src/cli/mpi_load.$(OBJEXT): AM_CPPFLAGS += \
    -DTL_PROGRAM_FOLDER='"$(bindir)"' -DTL_MPI_FOLDER='"$(mpiexecdir)"'
else
src/cli/mpi_load.$(OBJEXT): Makefile
endif
talus-mpi.so: src/cli/mpi_module.c src/cli/mpi_module.h src/base/ranks.h Makefile
	$(AM_V_CCLD)$(CC) $(DEFS) $(MPI_CFLAGS) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) \
	    -fno-sanitize=all -fPIC -shared -o $@ $(srcdir)/src/cli/mpi_module.c $(MPI_LIBS) $(LDFLAGS)

rankjobsdir = $(examplesdir)/jobs
dist_rankjobs_DATA = scenes/jobs/ranks-mpirun.sh scenes/jobs/ranks-srun.sh
# Sweeps
libcli_a_SOURCES += \
    src/cli/sweep/case_table.c src/cli/sweep/case_table.h \
    src/cli/sweep/cases.c src/cli/sweep/cases.h \
    src/cli/sweep/collect.c src/cli/sweep/collect.h \
    src/cli/sweep/crew.c src/cli/sweep/crew.h \
    src/cli/sweep/folder.c src/cli/sweep/folder.h \
    src/cli/sweep/ledger.c src/cli/sweep/ledger.h \
    src/cli/sweep/notices.c src/cli/sweep/notices.h \
    src/cli/sweep/result.c src/cli/sweep/result.h \
    src/cli/sweep/scenes.c src/cli/sweep/scenes.h \
    src/cli/sweep/slurm.c src/cli/sweep/slurm.h \
    src/cli/sweep/summary.c src/cli/sweep/summary.h \
    src/cli/sweep/tables.c src/cli/sweep/tables.h \
    src/cli/sweep/trial.c src/cli/sweep/trial.h \
    src/cli/sweep/values.c src/cli/sweep/values.h \
    src/cli/sweep/worker.c src/cli/sweep/worker.h \
    src/cli/sweep.c src/cli/sweep/sweep.h

# Writing scenes
libcli_a_SOURCES += \
    src/cli/check.c src/cli/check_bodies.c src/cli/check_bodies.h \
    src/cli/check_clusters.c src/cli/check_clusters.h src/cli/cluster.c \
    src/cli/check_fields.c src/cli/check_fields.h \
    src/cli/check_deformables.c src/cli/check_deformables.h \
    src/cli/check_overlaps.c src/cli/check_overlaps.h \
    src/cli/check_report.c src/cli/check_report.h \
    src/cli/schema.c

# Reading results
libcli_a_SOURCES += \
    src/cli/diff.c src/cli/diff_report.c src/cli/diff_report.h \
    src/cli/dump.c src/cli/dump.h src/cli/dump_clusters.c \
    src/cli/dump_deformables.c src/cli/dump_rows.c src/cli/dump_series.c src/cli/dump_shallows.c \
    src/cli/hash.c src/cli/hash_list.c src/cli/hash_list.h \
    src/cli/info.c src/cli/info.h src/cli/info_json.c src/cli/info_text.c \
    src/cli/query.c

# Pictures
talus_SOURCES += src/cli/render.c

# Plots and examples
talus_SOURCES += \
    src/cli/complete.c src/cli/shell_line.c src/cli/shell_line.h \
    src/cli/example.c src/cli/example_files.h \
    src/cli/plot.c
nodist_talus_SOURCES = example_files.c
example_files.c: src/cli/embed.sh scenes/local.mk $(EXAMPLE_FILES)
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/cli/embed.sh $(srcdir) $(EXAMPLE_FILES) >$@.new && mv $@.new $@

# bash-completion looks for a file with the command's own name.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = completion/talus
completion/talus: src/cli/talus.bash
	$(AM_V_GEN)$(MKDIR_P) completion && cp $(srcdir)/src/cli/talus.bash $@
EXTRA_DIST += src/cli/embed.sh src/cli/talus.bash
CLEANFILES += example_files.c completion/talus

# Other programs' formats
talus_SOURCES += src/cli/export.c

# What is installed beside the program
talus_SOURCES += src/cli/installed.h src/cli/path.c
nodist_talus_SOURCES += installed.c
installed.c: src/cli/installed.sh Makefile
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/cli/installed.sh "$(bindir)" plugin "$(pluginexecdir)" \
	    manual "$(mandir)" examples "$(examplesdir)" python "$(pythonprojectdir)" \
	    documents "$(docdir)" >$@.new && mv $@.new $@
EXTRA_DIST += src/cli/installed.sh
CLEANFILES += installed.c
