# A ball of water and a spinning slug are thrown into a pool. A fill is any region, and its
# velocity may be an expression in x, y and z.
title: Fills with a velocity
duration: 0.8
output: {every: 0.02}
bodies:
  tank: {shape: {type: container, min: [-0.4, -0.24, 0], max: [0.4, 0.24, 0.6], lid: true}}
fluids:
  water:
    spacing: 0.02
    fill:
      - {type: box, min: [-0.4, -0.24, 0], max: [0.4, 0.24, 0.12]}
      - {type: sphere, radius: 0.1, position: [-0.25, 0, 0.4], velocity: [0.8, 0, -1]}
      - type: cylinder
        radius: 0.08
        length: 0.16
        position: [0.2, 0, 0.45]
        velocity: [-5 * y, 5 * (x - 0.2), 0] # 5 rad/s about its own axis
