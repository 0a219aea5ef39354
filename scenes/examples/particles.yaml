# Single particles, placed by a table that another program wrote, fall into a pool. They start at
# rest; keep them a spacing apart.
title: Particles from a CSV file
dimensions: 2
duration: 1.5
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [0.8, 0.8], lid: true}}
fluids:
  pool:
    spacing: 0.01
    fill: {type: box, min: [0, 0], max: [0.8, 0.12]}
  ring:
    particles: {file: ring.csv}
