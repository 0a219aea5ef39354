title: A column of liquid in the corner of a tank of any size
parameters: {spacing: 0.02, scale: 1}
duration: 0.05
bodies:
  tank: {shape: {type: container, min: [0, 0, 0], max: [2 * scale, 2 * scale, 2 * scale], lid: true}}
fluids:
  water:
    spacing: $spacing
    fill: {type: box, min: [0, 0, 0], max: [1, 1, 0.8]}
