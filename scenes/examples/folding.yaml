# A strip of cloth falls end first and folds on itself. A rope then coils on the heap.
title: A sheet folds
duration: 1.5
bodies:
  floor: {shape: {type: plane}}
deformables:
  sheet:
    type: cloth
    size: [0.4, 1.2]
    cells: [6, 30]
    position: [0, 0, 0.65]
    rotation: [88, 0, 0]
    density: 0.2
    radius: 0.006
    self_collision: true
  cord:
    type: rope
    from: [0, 0, 1.4]
    to: [0.02, 0.01, 2.2]
    segments: 40
    density: 0.03
    radius: 0.008
    self_collision: true
expect:
  - {series: deformables.sheet.position.213.z, at: end, below: 0.2}
  - {series: deformables.cord.position.40.z, at: end, below: 0.3}
