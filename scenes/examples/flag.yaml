# The flag starts flat, along a steady wind, and begins to flutter by itself. The ball shares no
# physical layer with the wind, and stays where it is.
title: A flag in a steady wind
duration: 1.5
bodies:
  ground: {shape: {type: plane}}
  pole: {type: static, shape: {type: cylinder, radius: 0.012, length: 1.5}, position: [-0.02, 0, 0.75]}
  ball:
    shape: {type: sphere, radius: 0.1}
    position: [0.5, 0, 0.1]
    mass: 0.05
    filter: {physical: sheltered}
deformables:
  flag:
    type: cloth
    size: [0.9, 0.6]
    cells: [15, 10]
    position: [0.45, 0, 1.18]
    rotation: [90, 0, 0]
    pins: {region: {type: box, min: [-0.01, -0.1, 0], max: [0.01, 0.1, 2]}}
    filter: {physical: exposed}
fields:
  breeze: {type: wind, velocity: [6, 0, 0], filter: {physical: exposed}}
expect:
  - {series: deformables.flag.position.95.x, over: [0.5, end], take: mean, above: 0.75}
  - {series: deformables.flag.velocity.95.y, over: [0.5, end], take: max, above: 0.5}
  - {series: deformables.flag.velocity.95.y, over: [0.5, end], take: min, below: -0.5}
  - {series: bodies.ball.position.x, at: end, near: 0.5, within: 0.001}
