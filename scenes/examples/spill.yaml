# A wave slops over the rim of a tray. What leaves the bounds is removed, each particle with an
# event:
#
#     talus dump spill.h5 events
#     talus plot spill.h5 fluids.water.count
title: Bounds that remove what spills
dimensions: 2
duration: 2.5
bounds: {min: [-0.4, -0.3], max: [1.4, 1]}
bodies:
  tray: {shape: {type: container, min: [0, 0], max: [1, 0.2], thickness: 0.04}}
fluids:
  water:
    spacing: 0.01
    fill:
      - {type: box, min: [0, 0], max: [1, 0.1]}
      - {type: box, min: [0.1, 0.1], max: [0.4, 0.5]}
expect:
  - {event: out_of_bounds, subject: water, at_least: 1}
