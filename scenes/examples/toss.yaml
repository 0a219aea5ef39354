# A scene to sweep: a ball is tossed with a shaky hand. Each seed draws another angle.
#
#   talus sweep toss.yaml -o tosses --cases toss.csv --seeds 20 \
#       --collect parameters.angle --collect bodies.ball.position:max
title: A tossed ball, to sweep
parameters:
  speed: 4
  aim: 45
  angle: normal(aim, 2)
dimensions: 2
duration: 1
bodies:
  ground: {shape: {type: box, size: [40, 0.2]}, position: [0, -0.1], type: static}
  ball:
    shape: {type: sphere, radius: 0.05}
    position: [0, 0.05]
    velocity: [speed * cos(angle * pi / 180), speed * sin(angle * pi / 180)]
