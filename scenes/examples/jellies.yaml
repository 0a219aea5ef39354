# Three ways to be soft: an elastic solid, masses joined by springs, and a skin under pressure.
title: A jelly, a spring cube and a balloon
duration: 1
bodies:
  floor: {shape: {type: plane}}
deformables:
  jelly:
    type: solid
    shape: {type: box, size: [0.3, 0.3, 0.24]}
    spacing: 0.06
    position: [-0.5, 0, 0.5]
    rotation: [20, 10, 0]
    elastic_modulus: 3e4
    damping: 0.005
  cube:
    type: soft
    shape: {type: box, size: [0.25, 0.25, 0.25]}
    braces: true
    position: [0, 0, 0.5]
    rotation: [10, 20, 30]
    mass: 2
    stiffness: 600
    damping: 3
  balloon:
    type: soft
    shape: {type: sphere, radius: 0.15}
    position: [0.5, 0, 0.5]
    mass: 0.5
    stiffness: 200
    damping: 0.2
    pressure: 500
expect:
  - {series: deformables.jelly.volume, at: end, near: 0.0216, within: 5%}
