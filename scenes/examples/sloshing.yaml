# Shaking a tank is the same as shaking gravity. Here gravity is an expression in t that swings at
# the tank's lowest natural frequency, so the waves grow.
title: Sloshing at resonance
parameters:
  width: 1
  depth: 0.3
  # Linear wave theory: omega² = g k tanh(k depth), with k = pi / width.
  omega: sqrt(9.81 * pi / width * (1 - 2 / (exp(2 * pi * depth / width) + 1)))
dimensions: 2
duration: 6
gravity: [0.3 * sin(omega * t), -9.81]
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [width, 3 * depth], lid: true}}
fluids:
  water:
    spacing: 0.0125
    fill: {type: box, min: [0, 0], max: [width, depth]}
probes:
  left: {type: level, position: [0.05, 0]}
  right: {type: level, position: [width - 0.05, 0]}
