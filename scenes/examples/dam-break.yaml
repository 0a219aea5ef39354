# A block of water collapses, runs along a tank and climbs the far wall.
#
#     talus run dam-break.yaml
#     talus render dam-break.h5 -o dam-break.gif
#     talus plot dam-break.h5 probes.front probes.wall
#
# Units are SI, and z is up. For finer water, add --set parameters.spacing=0.0125.
title: Dam break
parameters: {spacing: 0.025}
duration: 1.5
bodies:
  tank: {shape: {type: container, min: [0, 0, 0], max: [1.6, 0.4, 1], lid: true}}
fluids:
  water:
    spacing: $spacing
    fill: {type: box, min: [0, 0, 0], max: [0.5, 0.4, 0.6]}
probes:
  front: {type: extent, fluid: water, direction: [1, 0, 0]}
  wall: {type: pressure, position: [1.6, 0.2, 0.05]}
