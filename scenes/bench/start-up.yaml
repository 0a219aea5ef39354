title: A hundred particles for one step
duration: 0.01
bodies:
  tank: {shape: {type: container, min: [0, 0, 0], max: [0.3, 0.1, 0.2]}}
fluids:
  water:
    spacing: 0.02
    fill: {type: box, min: [0, 0, 0], max: [0.1, 0.1, 0.08]}
