outputspecdir = $(docdir)
dist_outputspec_DATA = formats/output.md

# One recording for each released format version and physics revision. They are never written again.
sampledir = $(docdir)/samples
dist_sample_DATA = formats/samples/version-1.h5 formats/samples/version-1-revision-2.h5

# The Python package, for `pip install $(pkgdatadir)/python`.
pythonprojectdir = $(pkgdatadir)/python
dist_pythonproject_DATA = \
    formats/python/README.md formats/python/build_backend.py formats/python/pyproject.toml
pythonpackagedir = $(pkgdatadir)/python/talus
dist_pythonpackage_DATA = \
    formats/python/talus/__init__.py \
    formats/python/talus/_clusters.py \
    formats/python/talus/_codec.py \
    formats/python/talus/_deformables.py \
    formats/python/talus/_entries.py \
    formats/python/talus/_errors.py \
    formats/python/talus/_hdf5.py \
    formats/python/talus/_journal.py \
    formats/python/talus/_reader.py \
    formats/python/talus/_recording.py \
    formats/python/talus/_series.py \
    formats/python/talus/_store.py \
    formats/python/talus/py.typed
scenespecdir = $(docdir)
dist_scenespec_DATA = formats/scene.md formats/scene.schema.json

# Rewrites what comes from the key tables in src/scene/tables.c.
.PHONY: renew-scene-docs
renew-scene-docs: talus$(EXEEXT)
	./talus$(EXEEXT) schema > scene.schema.json.new
	sed '/make renew-scene-docs/q' $(srcdir)/man/talus-scene.5 > talus-scene.5.new
	./talus$(EXEEXT) schema --roff >> talus-scene.5.new
	sed -n '/^\.SH LIMITS/,$$p' $(srcdir)/man/talus-scene.5 >> talus-scene.5.new
	mv scene.schema.json.new $(srcdir)/formats/scene.schema.json
	mv talus-scene.5.new $(srcdir)/man/talus-scene.5
