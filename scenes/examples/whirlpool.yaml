# A vortex stirs a basin until its surface dips in the middle, and the flow carries a leaf round.
title: A vortex in a basin
duration: 1
bodies:
  basin: {shape: {type: container, min: [-0.2, -0.2, 0], max: [0.2, 0.2, 0.3], thickness: 0.02}}
  leaf:
    shape: {type: box, size: [0.04, 0.03, 0.005]}
    position: [0.1, 0, 0.08]
    mass: 0.002
    filter: {mask: []}
    field_weights: {gravity: 0, vortex: 0}
    lock: z
fluids:
  water: {spacing: 0.1 / 3, fill: {type: box, min: [-0.2, -0.2, 0], max: [0.2, 0.2, 0.135]}}
fields:
  stirrer:
    type: vortex
    strength: {keys: [[0, 0], [0.3, 4]]}
    falloff: {shape: tube, max_distance: 0.15}
  current: {type: fluid_flow, fluid: water, strength: 1}
probes:
  middle: {type: level, position: [0, 0, 0]}
  corner: {type: level, position: [0.17, 0.17, 0]}
expect:
  - {series: probes.middle, over: [0.8, end], take: mean, below: 0.09}
  - {series: probes.corner, over: [0.8, end], take: mean, above: 0.145}
  - {series: bodies.leaf.position.x, take: min, below: -0.05}
