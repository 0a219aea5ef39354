# The water starts level, with the velocity that linear wave theory gives its first mode.
title: First sloshing mode of a 3D tank
parameters:
  length: 1
  width: 0.2
  depth: 0.5
  spacing: 0.02
  amplitude: 0.03
  wave: pi / length
  omega: sqrt(9.81 * wave * (1 - 2 / (exp(2 * wave * depth) + 1)))
  speed: amplitude * omega / (exp(wave * depth) - exp(-wave * depth))
duration: 3.25 * 2 * pi / omega
bodies:
  tank: {shape: {type: container, min: [0, 0, 0], max: [length, width, 2 * depth]}}
fluids:
  water:
    spacing: $spacing
    fill:
      type: box
      min: [0, 0, 0]
      max: [length, width, depth]
      velocity:
        - -speed * sin(wave * x) * (exp(wave * z) + exp(-wave * z))
        - 0
        - speed * cos(wave * x) * (exp(wave * z) - exp(-wave * z))
probes:
  left: {type: level, position: [0.05 * length, width / 2, 0]}
  right: {type: level, position: [0.95 * length, width / 2, 0]}
