title: Water at rest in a 3D tank, twelve particles deep
duration: 10
sleep: {enabled: false}
bodies:
  tank: {shape: {type: container, min: [0, 0, 0], max: [0.8, 0.6, 1]}}
fluids:
  water:
    spacing: 0.04
    fill: {type: box, min: [0, 0, 0], max: [0.8, 0.6, 0.48]}
probes:
  level: {type: level, position: [0.4, 0.3, 0]}
  floor: {type: pressure, position: [0.4, 0.3, 0]}
expect:
  - {series: probes.level, over: [5, 10], take: mean, near: 0.48, within: 2%}
  - {series: probes.floor, over: [5, 10], take: mean, near: 1000 * 9.81 * 0.48, within: 5%}
