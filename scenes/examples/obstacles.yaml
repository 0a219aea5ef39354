# Water falls through a wall of each shape. A 2D world is one metre deep and y is up, so a
# sphere is a disc and a cylinder a rectangle. Rotations are in degrees.
title: Obstacles of every shape
dimensions: 2
duration: 3
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [2, 1.8], lid: true}}
  cup: {shape: {type: container, size: [0.3, 0.2], thickness: 0.04}, position: [1.6, 0.6]}
  # A plane is solid on the side away from its normal.
  beach: {shape: {type: plane, normal: [-1, 3]}, position: [1.3, 0]}
  # Containers and planes are fixed anyway; other shapes must say so.
  ball: {type: static, shape: {type: sphere, radius: 0.12}, position: [0.55, 0.95]}
  diamond: {type: static, shape: {type: box, size: [0.2, 0.2]}, position: [0.3, 0.55], rotation: 45}
  post: {type: static, shape: {type: cylinder, radius: 0.04, length: 0.3}, position: [0.9, 0.15]}
  chute:
    type: static
    shape: {type: capsule, radius: 0.03, length: 0.5}
    position: [1, 0.95]
    rotation: 65
fluids:
  water:
    spacing: 0.0125
    fill: {type: box, min: [0.2, 1.25], max: [1.2, 1.7]}
