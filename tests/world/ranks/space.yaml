# Cuts along every axis, with blocks on all sides of each other and across two periodic sides.
duration: 0.02
bounds: {min: [0, 0, -0.1], max: [0.5, 0.26, 1], periodic: [x, y]}
solver: {particles: {kernel_radius: 2, compression: 0.02}}
bodies:
  bed: {shape: {type: plane}}
  ball: {shape: {type: sphere, radius: 0.05}, position: [0.39, 0.19, 0.2], velocity: [0, 1, -1]}
fluids:
  sand:
    spacing: 0.02
    elastic_modulus: 5e4
    fill: {type: box, min: [0, 0, 0], max: [0.5, 0.26, 0.06], velocity: [1, 1, 0]}
  water:
    surface_tension: 0.1
    fill: {type: box, min: [0, 0, 0.06], max: [0.5, 0.26, 0.24], velocity: [1, -1, 0]}
probes:
  crest: {type: extent, fluid: water, direction: [0, 0, 1]}
