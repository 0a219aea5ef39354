# A slack tarp on a frame catches a bucketful of water, and the frame bears its weight.
#
#     talus run tarp.yaml
#     talus plot tarp.h5 probes.load.z
title: A tarp holds water
duration: 3
bodies:
  ground: {shape: {type: plane}}
  frame:
    type: static
    position: [0, 0, 0.5]
    shapes:
      - {type: box, size: [0.88, 0.04, 0.04], position: [0, -0.42, 0]}
      - {type: box, size: [0.88, 0.04, 0.04], position: [0, 0.42, 0]}
      - {type: box, size: [0.04, 0.88, 0.04], position: [-0.42, 0, 0]}
      - {type: box, size: [0.04, 0.88, 0.04], position: [0.42, 0, 0]}
deformables:
  tarp:
    type: cloth
    size: [0.8, 0.8]
    cells: [8, 8]
    position: [0, 0, 0.5]
    stiffness: 600
    damping: 0.02
    radius: 0.01
    pins:
      - {body: frame, region: {type: box, size: [0.9, 0.01, 0.1], position: [0, -0.4, 0.5]}}
      - {body: frame, region: {type: box, size: [0.9, 0.01, 0.1], position: [0, 0.4, 0.5]}}
      - {body: frame, region: {type: box, size: [0.01, 0.7, 0.1], position: [-0.4, 0, 0.5]}}
      - {body: frame, region: {type: box, size: [0.01, 0.7, 0.1], position: [0.4, 0, 0.5]}}
fluids:
  water: {spacing: 0.04, fill: {type: box, min: [-0.12, -0.12, 0.52], max: [0.12, 0.12, 0.76]}}
probes:
  load: {type: force, body: frame}
expect:
  - series: probes.load.z
    over: [2, 3]
    take: mean
    near: -9.81 * (1000 * 0.24^3 + 0.2 * 0.8^2)
    within: 3 %
