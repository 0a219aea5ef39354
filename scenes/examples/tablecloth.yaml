# A cloth falls on a round table. Its bending stiffness sets how wide the folds are.
title: A tablecloth
duration: 1.5
bodies:
  floor: {shape: {type: plane}}
  table:
    type: static
    shapes:
      - {type: cylinder, radius: 0.35, length: 0.04, position: [0, 0, 0.68]}
      - {type: cylinder, radius: 0.04, length: 0.68, position: [0, 0, 0.34]}
deformables:
  cloth:
    type: cloth
    size: [1.3, 1.3]
    cells: [32, 32]
    position: [0, 0, 0.75]
    density: 0.2
    stiffness: 50
    bending: 2e-5
    damping: 0.01
    radius: 0.005
expect:
  - {series: deformables.cloth.position.544.z, at: end, near: 0.705, within: 0.003}
  - {series: deformables.cloth.position.0.z, at: end, below: 0.3}
