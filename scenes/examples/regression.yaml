# A scene that checks itself: `talus run` exits 1 if an expectation is missed. Water at rest must
# keep its level and press on the floor with its weight.
title: A regression test with expect
parameters: {depth: 0.4}
dimensions: 2
duration: 2
bounds: {min: [-0.2, -0.2], max: [1, 1]}
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [0.8, 0.6]}}
fluids:
  water:
    spacing: 0.02
    fill: {type: box, min: [0, 0], max: [0.8, depth]}
probes:
  level: {type: level, position: [0.4, 0]}
  floor: {type: pressure, position: [0.4, 0]}
expect:
  - {series: probes.level, at: end, near: $depth, within: 2%}
  - {series: probes.floor, over: [1, 2], take: mean, near: 1000 * 9.81 * depth, within: 5%}
  - {series: totals.kinetic_energy, over: [1, 2], take: max, below: 0.1}
  - {event: out_of_bounds, count: 0}
