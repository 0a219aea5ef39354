# Each example scene, and each file that one of them reads.
EXAMPLE_FILES = \
    scenes/examples/basin.yaml \
    scenes/examples/bounce.yaml \
    scenes/examples/braking.csv \
    scenes/examples/braking.yaml \
    scenes/examples/branches.yaml \
    scenes/examples/capstan.yaml \
    scenes/examples/cart.yaml \
    scenes/examples/chain-reaction.yaml \
    scenes/examples/channel.yaml \
    scenes/examples/chute.obj \
    scenes/examples/chute.yaml \
    scenes/examples/cradle.yaml \
    scenes/examples/crane.yaml \
    scenes/examples/crank.yaml \
    scenes/examples/cup.stl \
    scenes/examples/cup.yaml \
    scenes/examples/dam-break.yaml \
    scenes/examples/detail.yaml \
    scenes/examples/dome-coarse.ply \
    scenes/examples/dome.ply \
    scenes/examples/dominoes.yaml \
    scenes/examples/drop.yaml \
    scenes/examples/dunk.yaml \
    scenes/examples/far-flight.yaml \
    scenes/examples/flag.yaml \
    scenes/examples/braces.yaml \
    scenes/examples/puppets.yaml scenes/examples/skirt.obj \
    scenes/examples/whip-0.obj scenes/examples/whip-1.obj scenes/examples/whip-2.obj \
    scenes/examples/floating-crate.yaml \
    scenes/examples/floating-jelly.yaml \
    scenes/examples/flood.yaml \
    scenes/examples/folding.yaml \
    scenes/examples/fountain.yaml \
    scenes/examples/funnel.yaml \
    scenes/examples/galton.yaml \
    scenes/examples/hammock.yaml \
    scenes/examples/honey-coil.yaml \
    scenes/examples/hopper.yaml \
    scenes/examples/jellies.yaml \
    scenes/examples/jug.obj \
    scenes/examples/jug.yaml \
    scenes/examples/knot.yaml \
    scenes/examples/lifting-gate.yaml \
    scenes/examples/obstacles.yaml \
    scenes/examples/oil-and-water.yaml \
    scenes/examples/orbits.yaml \
    scenes/examples/outlines.yaml \
    scenes/examples/particles.yaml \
    scenes/examples/pendulum.yaml \
    scenes/examples/pillars.yaml \
    scenes/examples/probes.yaml \
    scenes/examples/quoit.obj \
    scenes/examples/quoits.yaml \
    scenes/examples/race.yaml \
    scenes/examples/regression.yaml \
    scenes/examples/ring.csv \
    scenes/examples/rolling-tank.csv \
    scenes/examples/rolling-tank.yaml \
    scenes/examples/rope-bridge.yaml \
    scenes/examples/rubble.yaml \
    scenes/examples/scales.yaml \
    scenes/examples/scanner.yaml \
    scenes/examples/shelf.yaml \
    scenes/examples/sieve.yaml \
    scenes/examples/slime.yaml \
    scenes/examples/sloshing.yaml \
    scenes/examples/spill.yaml \
    scenes/examples/splash.yaml \
    scenes/examples/stages.yaml \
    scenes/examples/strainer.yaml \
    scenes/examples/tablecloth.yaml \
    scenes/examples/tarp.yaml \
    scenes/examples/tearing.yaml \
    scenes/examples/terrain.png \
    scenes/examples/terrain.yaml \
    scenes/examples/top-up.yaml \
    scenes/examples/trapdoor.yaml \
    scenes/examples/tumble.yaml \
    scenes/examples/twisted-rod.yaml \
    scenes/examples/two-liquids.yaml \
    scenes/examples/two-tanks.yaml \
    scenes/examples/water-wheel.yaml \
    scenes/examples/wave-maker.yaml \
    scenes/examples/whirlpool.yaml \
    scenes/examples/wrecking-ball.yaml
examplesdir = $(pkgdatadir)/examples
dist_examples_DATA = $(EXAMPLE_FILES)

EXTRA_DIST += \
    scenes/examples/README.md \
    scenes/examples/pictures/flag.png \
    scenes/examples/pictures/jug.png \
    scenes/examples/pictures/lifting-gate.png \
    scenes/examples/pictures/rolling-tank.png \
    scenes/examples/pictures/water-wheel.png
