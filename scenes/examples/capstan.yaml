# Half a turn of rope round a drum holds exp(pi mu) = 2.57 times its load (the capstan equation).
# The rope with twice the load on one end holds, and the one with four times slips.
title: Ropes on a drum hold and slip
duration: 0.7
step: 1 / 60
bodies:
  drum:
    type: static
    shape: {type: cylinder, radius: 0.0925, length: 1}
    rotation: [90, 0, 0]
    friction: 0.3
  light:
    repeat: 2
    shape: {type: sphere, radius: 0.05}
    position: [-0.1, 0.5 * n - 0.25, -0.8]
    mass: 1
  heavy:
    repeat: 2
    shape: {type: sphere, radius: 0.06 + 0.02 * n}
    position: [0.1, 0.5 * n - 0.25, -0.25]
    mass: 2 + 2 * n
deformables:
  rope:
    repeat: 2
    type: rope
    points: [[-0.1, 0, -0.8], [-0.1, 0, -0.7], [-0.1, 0, -0.6], [-0.1, 0, -0.5], [-0.1, 0, -0.4],
             [-0.1, 0, -0.3], [-0.1, 0, -0.2], [-0.1, 0, -0.1], [-0.1, 0, 0], [-0.0866, 0, 0.05],
             [-0.05, 0, 0.0866], [0, 0, 0.1], [0.05, 0, 0.0866], [0.0866, 0, 0.05], [0.1, 0, 0],
             [0.1, 0, -0.12], [0.1, 0, -0.25]]
    position: [0, 0.5 * n - 0.25, 0]
    density: 0.05
    radius: 0.005
    friction: 0.3
    pins: [{vertices: [0], body: "light/{n}"}, {vertices: [16], body: "heavy/{n}"}]
expect:
  - {series: bodies.heavy/0.position.z, at: end, near: -0.25, within: 0.01}
  - series: bodies.heavy/1.velocity.z
    at: end
    near: -9.81 * (4 - 2.57) / (4 + 2.57) * 0.7
    within: 10%
