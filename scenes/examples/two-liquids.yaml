# A heavy and a light liquid start side by side. The heavy one runs under the light one, and they
# settle in layers.
#
#     talus render two-liquids.h5 --color fluid --sheet 6 -o two-liquids.png
title: Two liquids of different density
dimensions: 2
duration: 5
bodies:
  tank: {shape: {type: container, min: [0, 0], max: [1.2, 0.6]}}
fluids:
  heavy:
    spacing: 0.0125 # one value serves every fluid of a scene
    density: 1400
    fill: {type: box, min: [0, 0], max: [0.6, 0.35]}
  light:
    density: 700
    fill: {type: box, min: [0.6, 0], max: [1.2, 0.35]}
probes:
  heavy_front: {type: extent, fluid: heavy, direction: [1, 0]}
