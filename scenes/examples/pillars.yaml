# The dam break again, with rows of pillars in its way. This scene is merged over the one that it
# includes; `repeat` makes copies, which expressions tell apart by i and j.
#
#     talus run pillars.yaml --set parameters.rows=3 -o three-rows.h5
title: Parameters, include and repeat
include: dam-break.yaml
parameters: {rows: 2, radius: 0.035}
duration: 1
bodies:
  pillar:
    repeat: [rows, 2]
    type: static
    shape: {type: cylinder, radius: $radius, length: 0.5}
    position: [0.85 + 0.2 * i, 0.1 + 0.2 * j, 0.25]
probes:
  gauge:
    repeat: 3
    type: level
    position: [0.3 + 0.55 * n, 0.2, 0]
