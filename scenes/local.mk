# Each example scene, and each file that one of them reads.
EXAMPLE_FILES = \
    scenes/examples/braking.csv \
    scenes/examples/braking.yaml \
    scenes/examples/channel.yaml \
    scenes/examples/dam-break.yaml \
    scenes/examples/obstacles.yaml \
    scenes/examples/particles.yaml \
    scenes/examples/pillars.yaml \
    scenes/examples/probes.yaml \
    scenes/examples/regression.yaml \
    scenes/examples/ring.csv \
    scenes/examples/sloshing.yaml \
    scenes/examples/spill.yaml \
    scenes/examples/splash.yaml \
    scenes/examples/two-liquids.yaml
examplesdir = $(pkgdatadir)/examples
dist_examples_DATA = $(EXAMPLE_FILES)
