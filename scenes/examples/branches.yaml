# One run, and others that branch from it. Water runs off a ledge; snapshots let a fork start near
# any time, and rounded positions keep the file small:
#   talus run branches.yaml --resume --budget 55m   # again, while its status is 75
#   talus fork branches.h5 --at 0.5 -o open.h5 --set bodies.sill=null
#   talus diff branches.h5 open.h5   # exits with 1
#   talus query open.h5 --at end box 0,0 0.4,0.4 --count
#   talus replay branches.h5 -o fine.h5 --set output.every=0.01 --set output.precision=exact
#   talus run branches.yaml --resume --duration 3
title: Snapshots for forks, and a lean recording
dimensions: 2
duration: 1.5
bounds: {min: [-0.2, -0.1]}
output:
  snapshot_every: 0.25
  particles: [id, position]
  precision: 0.0005
bodies:
  ledge: {type: static, shape: {type: box, min: [-0.1, -0.1], max: [0.4, 0]}}
  back: {type: static, shape: {type: box, min: [-0.1, 0], max: [0, 0.4]}}
  sill: {type: static, shape: {type: box, min: [0.3, 0], max: [0.4, 0.1]}}
fluids:
  water: {spacing: 0.025, fill: {type: box, min: [0, 0], max: [0.4, 0.2]}}
probes:
  depth: {type: level, position: [0.15, 0]}
expect:
  - {series: probes.depth, at: end, below: 0.15}
