# Planks on two ropes, which are pinned to them and to the banks. A ball rolls over the bridge, and
# a probe reads the pull on one bank.
title: A rope bridge
duration: 2.5
bodies:
  left: {type: static, shape: {type: box, min: [-2.2, -0.6, -1], max: [-1.2, 0.6, 0]}}
  right: {type: static, shape: {type: box, min: [1.2, -0.6, -1], max: [2.2, 0.6, 0]}}
  plank:
    repeat: 6
    shape: {type: box, size: [0.3, 0.8, 0.04]}
    position: ["0.36 * (i - 2.5)", 0, -0.02]
    mass: 2
  ball: {shape: {type: sphere, radius: 0.2}, position: [-1.6, 0, 0.2], velocity: [1.5, 0, 0], mass: 10}
deformables:
  rope:
    repeat: 2
    type: rope
    from: [-1.17, "0.84 * (i - 0.5)", -0.02]
    to: [1.17, "0.84 * (i - 0.5)", -0.02]
    segments: 13
    stiffness: 2e4
    damping: 0.02
    radius: 0.012
    pins:
      - {vertices: [0], body: left}
      - {vertices: [1, 2], body: plank/0}
      - {vertices: [3, 4], body: plank/1}
      - {vertices: [5, 6], body: plank/2}
      - {vertices: [7, 8], body: plank/3}
      - {vertices: [9, 10], body: plank/4}
      - {vertices: [11, 12], body: plank/5}
      - {vertices: [13], body: right}
probes:
  pull: {type: force, body: right}
expect:
  - {series: bodies.ball.position.z, take: min, above: -0.2}
  - {series: probes.pull.x, at: end, below: -200}
