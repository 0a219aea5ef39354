title: A thousand ropes of 20 edges swing side by side
duration: 2
output: {every: 1}
deformables:
  rope:
    repeat: 1000
    type: rope
    from: [0, i, 0]
    to: [0.5, i, -0.866]
    pins: {vertices: [0]}
