# A road tanker brakes, and its load surges forward. Gravity, as felt in the tank, comes from a
# table: put an accelerometer's log in its place.
title: Gravity from a CSV file
dimensions: 2
duration: 6
gravity: {file: braking.csv, columns: [time, x, y], interpolate: smooth}
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [4, 1.6], lid: true}}
fluids:
  water:
    spacing: 0.04
    fill: {type: box, min: [0, 0], max: [4, 0.8]}
probes:
  front_wall: {type: pressure, position: [4, 0.2]}
  back_wall: {type: pressure, position: [0, 0.2]}
