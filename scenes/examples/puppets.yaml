# Goals. A skirt is held at its waist, which turns, and less and less towards its hem. A jelly hangs
# on springs from the ball that it rides with. A whip follows three mesh files at its handle only.
title: Three deformables that follow animations
duration: 1.5
deformables:
  skirt:
    type: cloth
    file: skirt.obj
    position: [0, 0, 1]
    stiffness: 30
    damping: 0.005
    goal:
      strength: 1
      weights: clamp((z - 0.4) / 0.6, 0, 1) ^ 6
      target: {motion: {rotation: [0, 0, 150 * t ^ 2]}}
  jelly:
    type: soft
    shape: {type: box, size: [0.25, 0.25, 0.25]}
    position: [1.2, 0, 1]
    mass: 1
    braces: true
    goal: {strength: 0.5, stiffness: 150, damping: 2, target: {body: hand}}
  whip:
    type: rope
    from: [0, 0, 0]
    to: [0, 0, -0.8]
    segments: 8
    position: [-1.2, 0, 1.2]
    goal:
      strength: 1
      weights: [1, 0.9, 0.5, 0, 0, 0, 0, 0, 0]
      target: {file: whip-#.obj, frame_rate: 2, interpolate: smooth}
bodies:
  hand:
    shape: {type: sphere, radius: 0.06}
    position: [1.2, 0, 1.4]
    motion: {position: [0, 0.2 * sin(6 * t), 0]}
expect:
  # The waist has turned by 337.5 degrees, and the handle is where the last file puts it.
  - {series: deformables.skirt.position.0.y, at: end, near: 0.15 * sin(337.5 * pi / 180), within: 1e-6}
  - {series: deformables.whip.position.0.x, at: end, near: -1.2 - 0.2, within: 1e-6}
  # The jelly sags by its weight over the stiffness.
  - {series: deformables.jelly.position.0.z, over: [0.5, 1.5], take: mean, near: 0.875 - 9.81 / 150, within: 0.005}
