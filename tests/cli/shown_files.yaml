# What the documents take for granted, for test_docs.py.

# Files that commands and scenes name. NAME.h5 is the recording of NAME.yaml.
files:
  tank.yaml: &tank |
    parameters: {depth: 0.4, spacing: 0.1}
    duration: 4
    output: {every: 0.01}
    bodies:
      tank: {shape: {type: container, min: [0, 0, 0], max: [1, 0.6, 1]}}
      gate: {type: static, shape: {type: box, min: [0.4, 0, 0], max: [0.5, 0.6, 1]}}
    fluids:
      water: {spacing: $spacing, fill: {type: box, min: [0, 0, 0], max: [0.4, 0.6, depth]}}
    probes:
      depth: {type: level, position: [0.2, 0.3, 0]}
      front: {type: extent, direction: [1, 0, 0]}
      wall: {type: pressure, position: [0, 0.3, 0.05]}
  scenes/tank.yaml: *tank
  coarse.yaml: *tank
  dam.yaml: *tank
  fine.yaml: *tank
  flood.yaml: *tank
  golden.yaml: *tank
  new.yaml: *tank
  pile.yaml: |
    duration: 4
    output: {contacts: true}
    bodies:
      ground: {shape: {type: plane}}
      brick: {shape: {type: box, size: [1, 1, 1]}, position: [0, 0, 0.5],
              filter: {intersection: debris}}
  cart.yaml: |
    duration: 4
    bodies:
      cart: {shape: {type: box, size: [1, 1, 1]}}
  small.yaml: |
    duration: 1
    output: {assets: hash}
    bodies:
      vase: {shape: {type: hull, file: meshes/vase.obj}}
  wood.yaml: |
    duration: 1
    prototypes: {oak: {shape: {type: sphere, radius: 0.1}}}
    clusters: {trees: {scatter: {prototypes: {oak: 1}, size: [10, 10], density: 0.1}}}
  park.yaml: |
    duration: 1
    prototypes: {bench: {shape: {type: box, size: [1, 1, 1]}, type: static}}
    bodies:
      west: {prototype: bench}
      east: {prototype: bench, position: [3, 0, 0]}
  vase.obj: &tetrahedron |
    v 0 0 0
    v 0.3 0 0
    v 0 0.3 0
    v 0 0 0.3
    f 1 3 2
    f 1 2 4
    f 2 3 4
    f 1 4 3
  meshes/vase.obj: *tetrahedron
  hill.asc: "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n0 0\n0 0\n"
  valley.asc: "ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 800\n1 0\n1 0\n"
  flood.csv: "time,value\n0,1\n9,2\n"
  front.csv: "time,x\n0,0.4\n1,0.5\n"
  gauges.csv: "time,H2\n0,40\n0.02,40\n"
  ride.csv: "time,x,y,z\n0,0,0,0\n1,1,0,0\n"
  braking.csv: "time,ax,ay,az\n0,0,0,-9.81\n1,3,0,-9.81\n"
  rocks.csv: "prototype,x,y\noak,0,0\n"

made_by:
  settled.h5: talus run pile.yaml -o settled.h5
  woods.png: talus render cart.yaml -o woods.png

# Where a fragment goes that starts with one of these keys.
places:
  gravity: KEY
  shape: &body "bodies:\n  thing:\n    KEY"
  filter: *body
  motion: *body
  motor: "joints:\n  pivot:\n    KEY"
  goal: "deformables:\n  sheet:\n    KEY"

# The scene under a fragment, by how the fragment starts.
backdrops:
  "filter:": |
    bodies: {thing: {repeat: 2, shape: {type: sphere, radius: 0.1}, position: [n, 0, 0]}}
  "gravity:": |
    bodies:
      thing: {shape: {type: sphere, radius: 0.1}}
      arm: {shape: {type: sphere, radius: 0.1}, position: [5, 0, 0]}
    joints: {pivot: {type: hinge, bodies: arm, anchor: [5, 0, 1], axis: [0, 1, 0]}}
  "goal:": |
    deformables: {sheet: {type: cloth, size: [1, 1], cells: [2, 2], position: [0, 0, 1.25]}}
  "timeline:": |
    prototypes: {ball: {shape: {type: sphere, radius: 0.04}}}
    bodies:
      crate: {prototype: ball}
      shelf: {prototype: ball, type: static, position: [1, 0, 0]}
  "- {when": |
    bodies:
      ball: &ball {shape: {type: sphere, radius: 0.1}}
      prop: {<<: *ball, position: [1, 0, 0]}
      ship: {<<: *ball, position: [2, 0, 0]}
    triggers: {wire: {type: box, min: [0, 0, -2], max: [1, 1, -1]}}
    fluids: {water: {spacing: 0.1}}
  "expect:": |
    bodies:
      ground: {shape: {type: plane}}
      ball: {shape: {type: sphere, radius: 0.1}, position: [2, 0, 1]}
    fluids: {water: {spacing: 0.1, fill: {type: box, min: [0, 0, 0], max: [0.4, 0.4, 0.4]}}}
    probes:
      level: {type: level, position: [0.2, 0.2, 0]}
      wall: {type: pressure, position: [0.2, 0.2, 0]}
      front: {type: extent, direction: [1, 0, 0]}
  "--set": |
    parameters: {depth: 0.4}
    bodies:
      post: {shape: {type: sphere, radius: 0.1}, position: [2, 0, 0]}
      Cube.001: {shape: {type: sphere, radius: 0.1}, position: [3, 0, 0]}
    fluids:
      water:
        spacing: 0.1
        fill:
          - {type: box, min: [0, 0, 0], max: [0.2, 0.2, depth]}
          - {type: box, min: [1, 0, 0], max: [1.2, 0.2, depth]}
  "bodies:\n  posts:": |
    fluids: {water: {spacing: 0.1, fill: {type: box, min: [0, 1, 0], max: [0.2, 1.2, 0.2]}}}
  "characters:": |
    bodies: {ground: {shape: {type: plane}}}
    waters: {creek: {type: volume, level: 0.2}}
  "waters:": |
    bodies: {boat: {shape: {type: box, size: [1, 1, 1]}, density: 500}}
  "simulation_distance:": |
    bodies: {car: {shape: {type: box, size: [1, 1, 1]}}}
  "clusters:\n  park:": |
    prototypes: {oak: &ball {shape: {type: sphere, radius: 0.1}}, bench: *ball}
    bodies: {seat: {prototype: bench, position: [0, 5, 1]}}
  "clusters:\n  forest:": |
    prototypes: {birch: &ball {shape: {type: sphere, radius: 0.1}}, pine: *ball}
    bodies: {hills: {shape: {type: plane}}}
    clusters: {forest: {visible_distance: 10}}
