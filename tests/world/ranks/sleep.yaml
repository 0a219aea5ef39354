# Pools and a bed that settle, sleep, are woken, and freeze as an observer leaves them.
dimensions: 2
duration: 0.22
simulation_distance: 3
sleep: {particle_speed: 0.4, particle_time: 0.02, steps: 2, linear_speed: 0.4, angular_speed: 200}
solver: {particles: {kernel_radius: 2, compression: 0.02}}
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [1.1, 0.6]}}
  pit: {shape: {type: container, min: [1.4, 0], max: [2.5, 0.6]}}
  crate: {shape: {type: box, size: [0.3, 0.08]}, position: [0.39, 0.12], density: 500}
fluids:
  water:
    spacing: 0.02
    fill:
      - {type: box, min: [0, 0], max: [1.1, 0.12]}
      - {type: box, min: [1.4, 0.08], max: [2.5, 0.12]}
  sand:
    elastic_modulus: 1e5
    fill: {type: box, min: [1.4, 0], max: [2.5, 0.08]}
observers:
  walker: {position: ["if(abs(t - 0.16) < 0.025, 4.2, 1) + if(abs(t - 0.16) < 0.015, 9, 0)", 0.3]}
timeline:
  - {at: 0.08, fill: {fluid: water, type: box, min: [0.7, 0.2], max: [0.86, 0.26], velocity: [0, -2]}}
  - {at: 0.1, spawn: {name: stone, shape: {type: circle, radius: 0.04}, position: [2, 0.2], velocity: [0, -2]}}
output: {events: [sleep, wake, freeze, thaw, fluid_enter]}
probes:
  floor: {type: pressure, position: [0.78, 0]}
  bed: {type: pressure, position: [1.92, 0]}
  load: {type: force, body: pit}
