# A block of jelly drops into a tank, wobbles, and floats at the waterline of its density.
#
#     talus run floating-jelly.yaml --set parameters.density=800
#     talus plot floating-jelly.h5 fluids.water.deformables.jelly.submerged_fraction
title: A jelly floats
parameters: {density: 500}
dimensions: 2
duration: 4
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [1, 0.8]}}
deformables:
  jelly:
    type: solid
    shape: {type: box, size: [0.4, 0.16]}
    position: [0.5, 0.5]
    rotation: 25
    density: $density
    elastic_modulus: 8000
    damping: 0.01
fluids:
  water: {spacing: 0.02, fill: {type: box, min: [0, 0], max: [1, 0.3]}}
expect:
  - series: fluids.water.deformables.jelly.submerged_fraction
    over: [3, 4]
    take: mean
    near: density / 1000
    within: 0.05
