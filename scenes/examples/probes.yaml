# One probe of each type watches a dam break. Probes are sampled at every step, and never change
# the simulation.
#
#     talus plot probes.h5 probes.depth probes.front probes.floor probes.current -o probes.svg
#     talus dump probes.h5 probes.gate probes.arrived
title: Every type of probe
dimensions: 2
duration: 3
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [2, 1.5], lid: true}}
fluids:
  water:
    spacing: 0.0125
    fill: {type: box, min: [0, 0], max: [0.6, 0.5]}
probes:
  depth: {type: level, position: [0.3, 0]}
  floor: {type: pressure, position: [0.3, 0]}
  density: {type: density, position: [0.3, 0.05]}
  current: {type: velocity, position: [1, 0.05], radius: 0.04}
  front: {type: extent, fluid: water, direction: [1, 0]}
  gate: {type: flow, position: [0.6, 0], normal: [1, 0]}
  arrived: {type: count, region: {type: box, min: [1, 0], max: [2, 1.5]}, every: 0.05}
