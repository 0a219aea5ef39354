# Inverse-square fields as gravity. The planet's year is 2 s, and a field that rides on it holds its
# moon. The comet's ellipse has the same major axis, so it too is back after 2 s.
title: A planet, its moon and a comet
dimensions: 2
duration: 2
gravity: [0, 0]
parameters: {gm: pi ^ 2}
bodies:
  sun: {type: static, shape: {type: circle, radius: 0.12}}
  planet: {shape: {type: circle, radius: 0.04}, position: [1, 0], velocity: [0, sqrt(gm)]}
  moon: {shape: {type: circle, radius: 0.015}, position: [1.1, 0], velocity: [0, sqrt(gm) + sqrt(5)]}
  comet:
    shape: {type: circle, radius: 0.02}
    position: [0, -0.3]
    velocity: [sqrt(gm * 1.7 / 0.3), 0]
    field_weights: {collection: solar}
fields:
  solar: {type: force, as: acceleration, strength: -gm, falloff: {power: 2}, collection: solar}
  local: {type: force, as: acceleration, strength: -0.5, falloff: {power: 2}, body: planet}
expect:
  - {series: bodies.planet.position.y, at: end, near: 0, within: 0.002}
  - {series: bodies.comet.position.y, at: 1, near: 1.7, within: 0.002}
  - {series: bodies.comet.position.x, at: end, near: 0, within: 0.01}
  - {series: bodies.moon.position.x, at: end, near: 1, within: 0.12}
