# The water starts level, with the velocity that linear wave theory gives its first mode.
title: First sloshing mode of a tank
parameters:
  length: 1
  depth: 0.5
  spacing: 0.01
  amplitude: 0.03
  wave: pi / length
  omega: sqrt(9.81 * wave * (1 - 2 / (exp(2 * wave * depth) + 1)))
  speed: amplitude * omega / (exp(wave * depth) - exp(-wave * depth))
dimensions: 2
duration: 4.25 * 2 * pi / omega
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [length, 2 * depth]}}
fluids:
  water:
    spacing: $spacing
    fill:
      type: box
      min: [0, 0]
      max: [length, depth]
      velocity:
        - -speed * sin(wave * x) * (exp(wave * y) + exp(-wave * y))
        - speed * cos(wave * x) * (exp(wave * y) - exp(-wave * y))
probes:
  left: {type: level, position: [0.05 * length, 0]}
  right: {type: level, position: [0.95 * length, 0]}
