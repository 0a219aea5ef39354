# A ball 25 times as heavy as the cloth drops into it. Both come to rest and sleep, and the pins
# keep their load.
title: A heavy ball in a light hammock
duration: 4
step: 1 / 60
sleep: {stop: true, steps: 20}
bodies:
  ground: {shape: {type: plane}}
  post:
    repeat: [2, 2]
    type: static
    shape: {type: cylinder, radius: 0.02, length: 0.6}
    position: [1.04 * i - 0.52, 1.04 * j - 0.52, 0.3]
  ball:
    shape: {type: sphere, radius: 0.13}
    position: [0, 0, 0.75]
    mass: 5
    damping: {linear: 4, angular: 4}
deformables:
  hammock:
    type: cloth
    size: [1, 1]
    cells: [10, 10]
    position: [0, 0, 0.58]
    mass: 0.2
    stiffness: 600
    damping: 0.01
    pins: {vertices: [0, 10, 110, 120]}
probes:
  pins: {type: force, deformable: hammock}
expect:
  - {series: probes.pins.z, at: end, near: -5.2 * 9.81, within: 1%}
