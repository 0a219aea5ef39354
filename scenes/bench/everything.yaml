# Each part has its own place, so the whole has the work of its parts and no more. `stiff` adds a
# small part that needs short substeps, 100 m away: 1 a fast bead, 2 a solid, 3 a lump of particles.
title: Liquid, sand, cloth in wind, a ragdoll and fracture
parameters: {spacing: 0.02, liquid: true, sand: true, cloth: true, ragdoll: true, wall: true, stiff: 0}
duration: 1
sleep: {enabled: false}
bodies:
  ground: {shape: {type: plane}, friction: 0.7}
  tank: {enabled: $liquid, shape: {type: container, min: [0, 0, 0], max: [1.6, 0.4, 1]}}
  crate:
    enabled: $liquid
    shape: {type: box, size: [0.2, 0.2, 0.2]}
    position: [1.1, 0.2, 0.1]
    density: 500
  stairs:
    enabled: $ragdoll
    repeat: 7
    type: static
    shape: {type: box, min: [-1 - 0.28 * (n + 1), -1, 0], max: [-1 - 0.28 * n, 1, 0.18 * (n + 1)]}
  bricks:
    enabled: $wall
    repeat: [10, 1, 20]
    shape: {type: box, size: [0.24, 0.115, 0.07]}
    position: ["0.242 * (i - 4.75 + 0.5 * mod(k, 2))", 5, 0.07 * (k + 0.5)]
    density: 1900
    friction: 0.7
    fracture: {impulse: 10, pieces: 6}
  ball:
    enabled: $wall
    shape: {type: sphere, radius: 0.1}
    position: [0, 3, 0.6]
    velocity: [0, 20, 0]
    density: 7800
  bead:
    enabled: stiff == 1
    shape: {type: box, size: [0.004, 0.004, 0.004]}
    position: [100, 0, 0.01]
    velocity: [10, 0, 0]
ragdolls:
  bob: {enabled: $ragdoll, position: [-2.8, 0, 1.3], velocity: [1.5, 0, 0], angular_velocity: [0, 80, 0]}
deformables:
  flag:
    enabled: $cloth
    type: cloth
    size: [1.8, 1.2]
    cells: [floor(1.21 / spacing), floor(0.81 / spacing)]
    position: [0.9, -3, 2]
    rotation: [90, 0, 0]
    pins: {region: {type: box, min: [-0.01, -4, 0], max: [0.01, -2, 3]}}
  eraser:
    enabled: stiff == 2
    type: solid
    shape: {type: box, size: [0.04, 0.04, 0.04]}
    spacing: 0.02
    position: [100, 0, 0.02]
    elastic_modulus: 1e7
fields:
  breeze: {type: wind, velocity: [6, 0, 0], region: {type: box, min: [-1, -4.5, 0], max: [3, -1.5, 4]}}
fluids:
  water: {enabled: $liquid, spacing: $spacing, fill: {type: box, min: [0, 0, 0], max: [0.4, 0.4, 0.6]}}
  sand:
    enabled: $sand
    spacing: $spacing
    fill: {type: cylinder, radius: 0.25, length: 0.5, position: [4, 0, 0.25]}
  clay:
    enabled: stiff == 3
    spacing: $spacing
    elastic_modulus: 1e8
    fill: {type: box, min: [100, 0, 0], max: [100 + 4 * spacing, 4 * spacing, 4 * spacing]}
