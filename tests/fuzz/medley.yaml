# A little of many things, for the seeds of the fuzzers.
duration: 0.1
bodies:
  ground: {shape: {type: plane}}
  a.b: {shape: {type: box, size: [0.2, 0.2, 0.2]}, position: [0, 0, 0.1]}
  ball: {shape: {type: sphere, radius: 0.1}, position: [2, 0, 0.3]}
prototypes:
  post: {shape: {type: box, size: [0.1, 0.1, 0.1]}}
clusters:
  posts: {instances: [{prototype: post, position: [-0.15, 0, 0.05]}]}
joints:
  cord: {type: distance, bodies: ball, anchors: [[2, 0, 0.3], [2, 0, 1]]}
fluids:
  water: {spacing: 0.1, fill: {type: box, min: [0.1, -0.1, 0], max: [0.4, 0.1, 0.2]}}
deformables:
  rag: {type: cloth, size: [0.4, 0.4], cells: [2, 2], position: [-1, 0, 0.05]}
probes:
  eye: {type: ray, repeat: 2, position: [i, 0, 9], direction: [0, 0, -1]}
