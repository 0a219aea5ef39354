# Soft bodies are masses at the corners of a shape, with a spring along each edge. Only edges bear
# load, so the plain box folds flat. The others have braces, or air inside.
title: Soft shapes land on a floor
dimensions: 2
duration: 1.5
bodies:
  floor: {shape: {type: plane}}
deformables:
  plain: &box
    type: soft
    shape: {type: box, size: [0.4, 0.4]}
    position: [-0.9, 0.5]
    rotation: 10
    mass: 2
    stiffness: 2000
    damping: 60
    radius: 0.01
  braced: {<<: *box, position: [0, 0.5], braces: true}
  balloon: {<<: *box, shape: {type: circle, radius: 0.2}, position: [0.7, 0.5], pressure: 600, stiffness: 20000}
expect:
  - {series: deformables.braced.position.3.y, at: end, near: 0.41, within: 0.02}
  - {series: deformables.plain.position.3.y, at: end, below: 0.1}
  - {series: deformables.balloon.position.6.y, at: end, above: 0.3}
