# A rod on a hinge, let go at 150 degrees. Its period is 1.76 times that of a small swing.
#
#     talus plot pendulum.h5 joints.pivot.angle
title: A pendulum on a hinge
parameters: {amplitude: 150}
dimensions: 2
duration: 6
bodies:
  rod:
    shape: {type: box, min: [-0.02, -1], max: [0.02, 0]}
    position: [0, 0]
    rotation: amplitude
    mass: 1
joints:
  pivot: {type: hinge, bodies: rod, anchor: [0, 0]}
