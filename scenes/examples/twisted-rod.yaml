# A rod between two clamps. One turns three times and moves in, and the twist throws the rod into a
# loop. A probe reads the torque on the other.
title: Twisting a rod into a loop
duration: 2.5
bodies:
  vice: {type: static, shape: {type: box, size: [0.06, 0.1, 0.1]}, position: [-0.57, 0, 0.5]}
  key:
    shape: {type: box, size: [0.06, 0.1, 0.1]}
    position: [0.57, 0, 0.5]
    motion:
      rotation: ["540 * min(t, 2)", 0, 0]
      position: ["-0.25 * min(t, 2)", 0, 0]
deformables:
  rod:
    type: rod
    from: [-0.525, 0, 0.5]
    to: [0.525, 0, 0.5]
    segments: 42
    bending: 0.05
    stiffness: 1e4
    damping: 0.01
    radius: 0.008
    self_collision: true
    pins:
      - {vertices: [0, 1], body: vice}
      - {vertices: [41, 42], body: key}
probes:
  twist: {type: torque, body: vice}
expect:
  - {series: probes.twist.x, take: max, above: 0.2}
