libio_a_SOURCES += \
    src/record/compare.c src/record/compare.h \
    src/record/compare_causes.c src/record/compare_contacts.c src/record/compare_events.c \
    src/record/compare_deformables.c \
    src/record/compare_particles.c src/record/compare_series.c \
    src/record/compare_tally.c src/record/compare_tally.h src/record/compare_tiles.c \
    src/record/compare_wet_bodies.c \
    src/record/expect.c src/record/expect.h \
    src/record/read_scene.c src/record/read_scene.h \
    src/record/selector.c src/record/selector.h

libio_a_SOURCES += \
    src/record/assembly.c src/record/assembly.h \
    src/record/box.c src/record/box.h \
    src/record/checkpoint.c src/record/checkpoint.h \
    src/record/claim.c src/record/claim.h \
    src/record/clusters.h src/record/compare_clusters.c src/record/read_clusters.c \
    src/record/read_stays.c src/record/write_clusters.c \
    src/record/codec.c src/record/codec.h \
    src/record/copy.c src/record/copy.h \
    src/record/dataset.c src/record/dataset.h \
    src/record/disk.c src/record/disk.h \
    src/record/drawn.h \
    src/record/endings.c src/record/endings.h \
    src/record/estimate.c \
    src/record/granular.c src/record/granular.h \
    src/record/hdf5_attributes.c src/record/hdf5_attributes.h \
    src/record/hdf5_file.c src/record/hdf5_file.h \
    src/record/hdf5_store.c \
    src/record/journal.c src/record/journal.h \
    src/record/journal_format.h \
    src/record/journal_parts.h src/record/journal_tiles.c \
    src/record/journal_resume.c src/record/journal_resume.h \
    src/record/journal_scan.c src/record/journal_scan.h \
    src/record/journal_store.c \
    src/record/layout.c src/record/layout.h \
    src/record/leader.c src/record/leader.h src/record/orders.h \
    src/record/follower.c src/record/follower.h \
    src/record/likeness.c src/record/likeness.h \
    src/record/lookup.c src/record/lookup.h \
    src/record/observers.c src/record/observers.h src/record/sights.h \
    src/record/read_bodies.c \
    src/record/deformables.h src/record/read_deformables.c \
    src/record/read_events.c \
    src/record/read_facets.c \
    src/record/read_fluids.c \
    src/record/read_joints.c \
    src/record/read_shapes.c \
    src/record/read_state.c src/record/read_state.h \
    src/record/read_surfaces.c \
    src/record/reading.c src/record/reading.h \
    src/record/recorder.c src/record/recorder.h src/record/recorder_parts.h \
    src/record/resume.c src/record/resume.h \
    src/record/recording.c src/record/recording.h \
    src/record/runs.c src/record/runs.h \
    src/record/series.c src/record/series.h \
    src/record/series_deformables.c src/record/series_deformables.h \
    src/record/series_path.c src/record/series_path.h \
    src/record/store.c src/record/store.h \
    src/record/table.c src/record/table.h \
    src/record/waters.c src/record/waters.h \
    src/record/wet_bodies.c src/record/wet_bodies.h \
    src/record/wheels.c src/record/wheels.h \
    src/record/write_bodies.c src/record/write_bodies.h \
    src/record/write_deformables.c src/record/write_deformables.h \
    src/record/write_events.c src/record/write_events.h \
    src/record/write_joints.c src/record/write_joints.h \
    src/record/write_scene.c src/record/write_scene.h \
    src/record/write_shapes.c src/record/write_shapes.h \
    src/record/write_state.c src/record/write_state.h \
    src/record/write_steps.c src/record/write_steps.h \
    src/record/write_resume.c src/record/write_steps_parts.h \
    src/record/zstd_filter.c src/record/zstd_filter.h

# The zstd filter as a plugin for other programs' HDF5. It is linked by hand, which spares us
# libtool, and without sanitizers, whose run-time library those programs lack.
pluginexec_DATA = plugin/libtalus_zstd.so
EXTRA_DIST += src/record/zstd_plugin.c
CLEANFILES += $(pluginexec_DATA)
plugin/libtalus_zstd.so: src/record/zstd_plugin.c src/record/zstd_filter.c src/record/zstd_filter.h
	$(AM_V_CCLD)$(MKDIR_P) plugin && \
	$(CC) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -fno-sanitize=all \
	    -fPIC -shared -o $@ $(srcdir)/src/record/zstd_plugin.c \
	    $(srcdir)/src/record/zstd_filter.c $(ZSTD_LIBS)
libio_a_SOURCES += src/record/shallows.c src/record/shallows.h src/record/compare_shallows.c
