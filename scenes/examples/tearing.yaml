# A ball is thrown through a paper screen, whose edges tear at a strain of a tenth.
title: Through a paper screen
duration: 0.4
output: {every: 0.02}
bodies:
  ball: {shape: {type: sphere, radius: 0.1}, position: [0, 0.3, 0.05], velocity: [0, -5, 0.5]}
deformables:
  screen:
    type: cloth
    size: [1, 1]
    cells: [24, 24]
    rotation: [90, 0, 0]
    density: 0.1
    stiffness: 300
    tear: 0.1
    pins:
      - region: {type: box, size: [2, 1, 0.02], position: [0, 0, 0.5]}
      - region: {type: box, size: [2, 1, 0.02], position: [0, 0, -0.5]}
expect:
  - {event: tear, subject: screen, at_least: 10}
  - {series: bodies.ball.position.y, at: end, below: -1}
