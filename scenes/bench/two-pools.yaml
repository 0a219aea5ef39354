title: Two pools at any distance
parameters: {spacing: 0.02, apart: 2}
duration: 0.05
bodies:
  near: {shape: {type: container, min: [0, 0, 0], max: [1, 1, 1]}}
  far: {shape: {type: container, min: [0, 0, 0], max: [1, 1, 1]}, position: [apart, apart, 0]}
fluids:
  water:
    spacing: $spacing
    fill:
      - {type: box, min: [0, 0, 0], max: [1, 1, 0.4]}
      - {type: box, min: [0, 0, 0], max: [1, 1, 0.4], position: [apart, apart, 0]}
