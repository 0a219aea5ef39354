# Every pass of the liquid that reads its neighbours, across a periodic side.
dimensions: 2
duration: 0.08
bounds: {min: [0, -0.1], max: [1.3, 0.34], periodic: [x]}
solver: {particles: {iterations: 2, kernel_radius: 2, compression: 0.01}}
bodies:
  bed: {shape: {type: plane}}
  stone: {shape: {type: circle, radius: 0.05}, position: [0.78, 0.1], velocity: [1, -1], density: 2000}
fluids:
  oil:
    spacing: 0.02
    viscosity: 20
    surface_tension: 0.5
    fill: {type: box, min: [0, 0], max: [1.3, 0.1], velocity: [1, 0]}
  water:
    density: 3000
    viscosity: 0.5
    xsph: 0.1
    vorticity: 0.05
    artificial_pressure: 0.1
    softness: 1
    fill: {type: box, min: [0, 0.1], max: [1.3, 0.26], velocity: ["2 * sin(9 * x)", "3 * sin(5 * x)^8"]}
    emitters:
      jet: {position: [0.39, 0.3], direction: [1, -1], radius: 0.03, speed: 2}
    drains:
      hole: {type: box, min: [1.1, 0.1], max: [1.25, 0.14]}
probes:
  depth: {type: level, position: [0.39, 0]}
  floor: {type: pressure, position: [0.78, 0]}
  current: {type: velocity, position: [0.39, 0.1]}
  gate: {type: flow, position: [0.78, 0], normal: [1, 0]}
  crest: {type: extent, fluid: water, direction: [0, 1]}
  some: {type: count, region: {type: box, min: [0.2, 0], max: [1, 0.2]}}
  down: {type: ray, position: [0.8, 0.33], direction: [0, -1]}
