# `make validate-physics VALIDATE_FLAGS=sloshing` passes words to the driver: see README.md.
.PHONY: validate validate-physics
validate: validate-physics validate-resume validate-damage check-readers
validate-physics: talus$(EXEEXT)
	@python='$(PYTHON)'; "$${python:-python3}" -B $(srcdir)/scenes/validation/validate.py \
	    --talus ./talus$(EXEEXT) --output validation $(VALIDATE_FLAGS)

.PHONY: validate-resume
validate-resume: talus$(EXEEXT)
	TALUS_EFFORT=25 TALUS=./talus$(EXEEXT) PYTHON='$(PYTHON)' $(srcdir)/tests/cli/pytest.sh \
	    $(srcdir)/tests/cli/test_resume.py $(srcdir)/tests/cli/test_same_bits.py \
	    $(srcdir)/tests/cli/test_sweep_resume.py

# Takes about half an hour, and so is not part of `validate`.
.PHONY: validate-random
validate-random: talus$(EXEEXT)
	TALUS_SEEDS=$${TALUS_SEEDS:-0:500} TALUS=./talus$(EXEEXT) PYTHON='$(PYTHON)' \
	    $(srcdir)/tests/cli/pytest.sh $(srcdir)/tests/cli/test_random_scenes.py

# Best in a build with --enable-sanitizers.
.PHONY: validate-damage
validate-damage: talus$(EXEEXT)
	PYTHON='$(PYTHON)' TALUS=./talus$(EXEEXT) TALUS_CASES=$${TALUS_CASES:-200} \
	    $(srcdir)/tests/cli/pytest.sh $(srcdir)/tests/cli/test_recording_readers.py

EXTRA_DIST += \
    scenes/validation/README.md \
    scenes/validation/bodies.py \
    scenes/validation/bui-collapse.csv \
    scenes/validation/coupled.py \
    scenes/validation/crate.yaml \
    scenes/validation/finding.py \
    scenes/validation/grains.py \
    scenes/validation/granular.py \
    scenes/validation/kleefsman-levels.csv \
    scenes/validation/kleefsman-pressure.csv \
    scenes/validation/kleefsman.svg \
    scenes/validation/kleefsman.yaml \
    scenes/validation/kramer-heave.csv \
    scenes/validation/kramer.svg \
    scenes/validation/kramer.yaml \
    scenes/validation/martin-moyce-3d.yaml \
    scenes/validation/martin-moyce-square.csv \
    scenes/validation/martin-moyce-tall.csv \
    scenes/validation/martin-moyce.yaml \
    scenes/validation/materials.py \
    scenes/validation/outflow.py \
    scenes/validation/pastes.py \
    scenes/validation/ragdolls.py \
    scenes/validation/runner.py \
    scenes/validation/shallows.py \
    scenes/validation/sloshing-3d.yaml \
    scenes/validation/sloshing.yaml \
    scenes/validation/slurries.py \
    scenes/validation/solids.py \
    scenes/validation/square-column.svg \
    scenes/validation/stairs.yaml \
    scenes/validation/still-water-3d.yaml \
    scenes/validation/still-water.yaml \
    scenes/validation/studies.py \
    scenes/validation/tanks.py \
    scenes/validation/validate.py \
    scenes/validation/vehicles.py \
    scenes/validation/wave-maker.yaml \
    scenes/validation/wetting.py
