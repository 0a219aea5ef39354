# Opens exports with the programs that they are for. Those are large, so `make check` leaves it out.
EXTRA_DIST += \
    tests/readers/check.sh \
    tests/readers/in_blender.py \
    tests/readers/in_usd.py \
    tests/readers/in_vtk.py \
    tests/readers/test_readers.py \
    tests/readers/validate_gltf.js

.PHONY: check-readers
check-readers: all
	TALUS='$(abs_builddir)/talus' PYTHON='$(PYTHON)' $(srcdir)/tests/readers/check.sh
