# A light block falls into the water, and the moment it enters a stone is dropped beside it. Each
# frame records how deep each body lies and what the water does to it.
#
#     talus plot dunk.h5 fluids.water.bodies.block.submerged_fraction
#     talus dump dunk.h5 fluids.water.bodies.block.force --at end
#     talus dump dunk.h5 events
title: Bodies enter the water
dimensions: 2
duration: 4
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [1.2, 0.9]}}
  block:
    shape: {type: box, size: [0.4, 0.24]}
    position: [0.35, 0.65]
    rotation: 10
    density: 300
fluids:
  water: {spacing: 0.02, fill: {type: box, min: [0, 0], max: [1.2, 0.4]}}
timeline:
  - when: {kind: fluid_enter, subject: block}
    spawn: {name: stone, shape: {type: sphere, radius: 0.08}, position: [0.95, 0.55], density: 2600}
probes:
  keel: {type: pressure, body: block, position: [0, -0.12]}
  sunk: {type: count, of: bodies, region: {type: box, min: [0, 0], max: [1.2, 0.2]}}
expect:
  - {event: fluid_enter, subject: stone, count: 1}
  - {series: probes.sunk, at: end, near: 1, within: 0.5}
  - {series: fluids.water.bodies.stone.submerged_fraction, at: end, near: 1, within: 0.02}
  # Archimedes: the block displaces its own weight.
  - series: fluids.water.bodies.block.submerged_fraction
    over: [2, 4]
    take: mean
    near: 0.3
    within: 0.05
  - series: fluids.water.bodies.block.force.y
    over: [2, 4]
    take: mean
    near: 300 * 0.4 * 0.24 * 9.81
    within: 5%
