# Grains under liquid, a sheet and wind, with a thin wall among them and more of both coming.
dimensions: 2
duration: 0.08
bounds: {min: [0, -0.1], max: [1.6, 0.7], periodic: [x]}
solver: {particles: {kernel_radius: 2, compression: 0.01}}
bodies:
  bed: {shape: {type: plane}}
  blade: {shape: {type: box, size: [0.01, 0.3]}, position: [0.47, 0.17], motion: {position: [0.5 * t, 0]}}
  raft: {shape: {type: box, size: [0.3, 0.06]}, position: [1.17, 0.27], velocity: [0, -1], density: 400}
deformables:
  rope: {type: rope, from: [0.6, 0.27], to: [1, 0.27], segments: 10, radius: 0.01, velocity: [0, -1]}
fluids:
  sand:
    spacing: 0.02
    elastic_modulus: 1e5
    fill: {type: box, min: [0, 0], max: [1.6, 0.12], velocity: ["1 + sin(9 * x)", 0]}
    emitters:
      chute: {position: [0.2, 0.4], direction: [0, -1], radius: 0.04, speed: 2}
  snow:
    elastic_modulus: 1e5
    fill: {type: box, min: [0.8, 0.12], max: [1, 0.24], velocity: [1, -1]}
  water:
    fill: {type: box, min: [1, 0.12], max: [1.6, 0.24], velocity: [1, 0]}
fields:
  gale: {type: wind, velocity: [20, 0]}
  current: {type: fluid_flow, fluid: water, strength: 1}
timeline:
  - {at: 0.02, fill: {fluid: water, type: box, min: [0, 0.06], max: [0.8, 0.22]}}
  - {at: 0.03, fill: {fluid: sand, type: box, min: [1.3, 0.2], max: [1.6, 0.36]}}
  - {at: 0.04, spawn: {name: stone, shape: {type: circle, radius: 0.06}, position: [0.96, 0.09]}}
probes:
  floor: {type: pressure, position: [0.96, 0]}
  depth: {type: level, fluid: water, position: [1.45, 0]}
