# An endless sloping channel: what leaves on the right comes back on the left, and gravity is
# tilted in place of the bed. The flow gathers speed until the bed's friction balances the slope.
title: Periodic channel with bed friction
parameters: {slope: 0.02, friction: 0.1} # friction 0 slips, 1 sticks
dimensions: 2
duration: 8
gravity: [9.81 * sin(slope), -9.81 * cos(slope)]
bounds: {min: [0, -0.1], max: [0.6, 0.4], periodic: [x]}
bodies:
  bed: {shape: {type: plane}}
fluids:
  water:
    spacing: 0.01
    friction: $friction
    fill: {type: box, min: [0, 0], max: [0.6, 0.12]}
probes:
  discharge: {type: flow, position: [0.3, 0], normal: [1, 0], every: 0.1}
  near_bed: {type: velocity, position: [0.3, 0.02]}
  near_surface: {type: velocity, position: [0.3, 0.1]}
