# The cases of test_keys.py, which walks the schema from `scene` and needs a row for each key.
#
# `tables` has the schema's definitions. Each takes over the rows of those that it is `like`. A row
# is labelled with keys, and after "in" with the types for which it holds; it amends earlier rows.
# It is the key's other value, or a map of these:
#
#   to       the other value
#   from     the first value; by default the one that the scene has, or none
#   with     keys to set beside it in both scenes
#   owner    keys to set in the record one level up
#   scene    what to merge into both scenes. One with `dimensions: 2` loses its y axis
#   by       what must differ, if not the motion, probes and events: `picture`, or paths in the file
#   refused  a part of the error or warning that the other value gets; true for "KEY does nothing"
#   same     why the results may be the same
#   also     named amendments to the row, each of which is a further case
#
# and for a key that holds a record:
#
#   start    the record before its own cases. An entry of a section is called `it`, or `name`
#   item     in place of start, which item of the scene's list it is
#   keys     rows that amend those of its table
#   plain    true if it takes no record here
#   only     the types to try here, where another place tries them all
#
# The row of `type` sets the stage for each type, and each type must differ from the one before.

scene: {duration: 0.03}

files:  # "; " parts the lines
  ell.obj: >-
    v -.25 -.2 -.2; v .25 -.2 -.2; v .25 -.2 0; v 0 -.2 0; v 0 -.2 .2; v -.25 -.2 .2;
    v -.25 .15 -.2; v .25 .15 -.2; v .25 .15 0; v 0 .15 0; v 0 .15 .2; v -.25 .15 .2;
    g side; f 4 5 6 1; f 4 1 2 3; f 10 7 12 11; f 10 9 8 7; f 1 7 8 2; f 2 8 9 3; f 4 10 11 5;
    f 6 12 7 1; g top; f 3 9 10 4; f 5 11 12 6
  spike.obj: v -.3 -.3 -.2; v .3 -.2 -.2; v 0 .3 -.2; v 0 0 .25; f 1 3 2; f 1 2 4; f 2 3 4; f 3 1 4
  seam.obj: v 0 0 0; v .2 0 0; v 0 .2 0; v .2 0 0; v .2 .2 0; v 0 .2 0; f 1 2 3; f 4 5 6
  pose_0.obj: v 0 0 0; v 1 0 0; v 2 0 0; v 3 0 0; v 0 1 0; v 1 1 0; v 2 1 0; v 3 1 0
  pose_1.obj: v 0 0 1; v 1 0 1; v 2 0 1; v 3 0 1; v 0 1 1; v 1 1 1; v 2 1 1; v 3 1 1
  pose_2.obj: v 0 1 1; v 1 1 1; v 2 1 1; v 3 1 1; v 0 2 1; v 1 2 1; v 2 2 1; v 3 2 1
  a.csv: x,y,z,w; 0,0,0,1; 1,0,0,1; 0,1,0,1; 1,1,0,0; 0,0,1,0; 1,0,1,0; 0,1,1,0; 1,1,1,0.5
  b.csv: x,y,z,w; 0,0,2,0; 1,0,2,1; 0,1,2,0; 1,1,2,1; 0,0,3,1; 1,0,3,0; 0,1,3,0; 1,1,3,1
  early.csv: t,p,q; 0,0,1; 0.01,1,3; 0.02,4,2
  late.csv: t,p,q; 0,2,1; 0.01,0,3; 0.02,1,2
  here.csv: x,y,z; 0,0,0
  there.csv: x,y,z; 1,0,0
  under.yaml: "gravity: [1, 0, 0]"
  hill.png: [[0, 40, 10], [30, 60, 20], [10, 0, 50]]
  dale.png: [[250, 0, 90], [0, 10, 200], [160, 120, 0]]
  swarm.h5:
    duration: 0.02
    output: {snapshot_every: 0.01}
    bodies: &swarm_bodies
      swarm:
        repeat: 60
        shape: {type: sphere, radius: 0.002}
        position: &anywhere ["uniform(-0.3, 0.3)", "uniform(-0.25, 0.25)", "uniform(-0.3, 0.3)"]
  ball.h5: {duration: 0.01, bodies: {ball: {shape: &pea {type: sphere, radius: 0.05}}}}

parts:
  # What meets the thing under test has this filter.
  - &rock {exclusion: rock, group: -1}
  - &ground {shape: {type: plane}, position: [0, 0, -0.2], filter: *rock}
  - &floor {shape: {type: plane}, filter: *rock}
  - &brick {type: box, size: [0.44, 0.34, 0.4]}
  - &ball {shape: *pea, position: [0.2, 0.1, 0.15], velocity: [1, 2, 0.5], mass: 1, charge: 1}
  - &falling {bodies: {ball: *ball}}
  - &cart {shape: *pea, position: [0.05, 0.02, 0.1], collide: false, type: kinematic,
           velocity: [2, 0, 1]}
  - &carried {to: cart, scene: {bodies: {cart: *cart}}}
  - &swarm {duration: 0.01, bodies: *swarm_bodies}
  - &hail
    bodies:
      ground: null
      hail: {repeat: 6, shape: *pea, filter: *rock, velocity: [4, 1, -25],
             position: ["0.11 * n - 0.3", "0.1 * mod(n, 3) - 0.12", 0.4],
             angular_velocity: [900, 2000, 0]}
    probes:
      side: {type: ray, repeat: 3, position: [-1, 0.03, "0.17 * n - 0.15"], direction: [1, 0, 0]}
  - &block {type: box, min: [-0.3, -0.3, -0.3], max: [0.3, 0.3, 0.3]}
  - &drop {type: box, min: [-0.15, -0.15, -0.2], max: [0.15, 0.15, 0.1],
           velocity: ["1 + 3 * z", "4 * x * x", "-1 - 2 * x"]}
  - &wet {fluids: {water: {spacing: 0.1, fill: *drop}}}
  - &sea {type: volume, level: 5, current: [1, 0.5, 0]}
  - &far {observers: {eye: {position: [50, 0, 0]}}}
  - &distance {to: 10, scene: *far}
  - &push {type: force, strength: 20, as: acceleration, position: [-1, -0.5, -0.7]}
  - &pushed {fields: {push: *push}}
  - &sheet {type: cloth, size: [0.1, 0.1], cells: [1, 1]}
  - &drowsy {gravity: [0, 0, 0], sleep: {steps: 1}}
  - &at_rest {velocity: null, angular_velocity: null}
  - &refused {refused: true}
  - &round {same: "turning it changes nothing, since it is round"}

tables:
  # ---- The top level ----
  scene:
    keys:
      format: {to: 2, refused: format}
      title: {to: Another, by: /@title}
      include: {to: under.yaml, scene: *falling}
      parameters: {from: {g: 1}, to: {g: 2}, scene: {<<: *falling, gravity: [0, 0, g]}}
      dimensions: {to: 2, scene: *falling}
      duration: 0.05
      step: 0.005
      gravity: {to: [1, 2, 3], scene: *falling}
      seed: {to: 1, scene: *swarm}
      origin: [1, 2, 3]
      simulation_distance: {to: 10, scene: {<<: [*falling, *far]}}
      expanded: {from: true, to: false, refused: /, scene: {bodies: {ball/0: *ball}}}
      bounds: {scene: *wet, start: {min: [-0.15, -1, -1], max: [0.15, 1, 1]}}
      air: {scene: {bodies: {ball: {<<: *ball, aerodynamics: {drag: 1}}}}}
      output: {scene: {<<: *wet, bodies: {ground: *ground, ball: {<<: *ball,
        position: [1, 0, -0.15],
                                                                 velocity: [0, 0, -1]}}}}
      materials:
        scene: {bodies: {ground: *ground, ball: &thrown {
          shape: {type: sphere, radius: 0.2}, position: [0, 0, 0.01], velocity: [1, 0.5, -3],
          angular_velocity: [30, 60, 90], material: it}}}
        keys: {enabled: {to: false, refused: enabled}}
      bodies:
        scene: {bodies: {ground: *ground}}
        start: &body {shape: {type: capsule, radius: 0.1, length: 0.2}, position: [0, 0, 0.01],
                      velocity: [1, 0.5, -3], angular_velocity: [30, 60, 90]}
        keys: {shape: {only: null}}
        also:
          static:
            scene: *hail
            start: {shape: *brick, type: static}
            keys:
              velocity angular_velocity lock charge simulation_distance: *refused
              mass density inertia center_of_mass: *refused
              material: {keys: {enabled: *refused, density: &static {same: the body is static}}}
              filter: {keys: {physical: *static}}
              type: dynamic
              continuous: {with: {}, scene: {}}
              avoid_overlap:
                {scene: {bodies: {ground: *ground}}, with: {position: [0, 0, "uniform(-3, 0.3)"]}}
              damping sleep field_weights aerodynamics: {to: {}, with: {}, refused: true}
              motion: {to: {position: [1, 0, 0]}, refused: true}
      prototypes:
        scene: {bodies: {ground: *ground, copy: {prototype: it}}}
        start: *body
        keys:
          enabled: {to: false, refused: enabled}
          visible_distance:
            refused: false
            scene: {<<: *far, bodies: {copy: null}, clusters: {c: {instances: {prototype: it}}}}
            with: *at_rest
      joints:
        scene:
          bodies:
            a: {shape: *brick, mass: 2, velocity: [0, 0, 0.1]}
            b: {shape: *brick, mass: 1, position: [0.3, 0.1, 0.1], velocity: [1, 2, 3],
                angular_velocity: [200, 300, 400]}
        start: {bodies: [a, b]}
      ragdolls: {scene: {bodies: {ground: *floor}}, start: {velocity: [1, 0.5, -3]}}
      vehicles:
        scene:
          bodies: {ground: *floor, car: &car {shape: *brick, position: [0, 0, 0.5], mass: 50,
                                              velocity: [3, 1, -0.5]}}
        start: {body: car, torque: 10, brake: 2, steering: 5,
                wheels: [&wheel {position: [0.1, 0, -0.2], radius: 0.25, drive: true, steer: true},
                         {position: [-0.2, 0, -0.2], radius: 0.25, drive: true},
                         {position: [0.2, 0, -0.2], radius: 0.25, steer: true}]}
      characters: {scene: {bodies: {ground: *floor}}, start: {move: [1, 0, 0]}}
      deformables: {scene: {bodies: {ground: *ground}}}
      fluids:
        scene: {bodies: {ground: *ground}}
        start: {spacing: 0.1, fill: *drop}
        also:
          sand:
            start: {spacing: 0.1, fill: *drop, preset: sand, elastic_modulus: 1.0e+5}
            keys:
              surface_tension xsph vorticity artificial_pressure softness: *refused
              fill drains: {only: [box]}
      waters: {scene: {bodies: {ground: *ground, ball: {<<: *ball, position: [0.2, 0.1, 0]}}}}
      fields: {scene: *falling}
      clusters:
        scene:
          prototypes: {rock: {shape: *brick, type: dynamic}, pea: {shape: *pea, type: dynamic}}
        start: {instances: {prototype: rock}}
      observers: {start: {look_at: [1, 1, 0]}}
      imports: {scene: {duration: 0.01}, start: {file: swarm.h5}}
      probes: {scene: {<<: *wet, bodies: {ground: *ground}}}
      triggers: {scene: {<<: *swarm, duration: 0.02, bodies: {swarm: {
        repeat: 60, shape: {type: sphere, radius: 0.002}, position: *anywhere, filter: *rock,
        velocity: [1, 0, 2]}}}}
      timeline:
        scene: {bodies: {ground: *ground, ball: *ball}}
        start: {at: 0}
      expect:
        by: /expect/measured /expect/passed
        scene: {output: {every: 0.01}, bodies: {ground: *ground, ball: *ball,
                                                thrown: {<<: *thrown, material: null}}}

  bounds:
    keys: {min: [0, -1, -1], max: [0.05, 1, 1], periodic: {to: x, scene: {duration: 0.06}, with: {
      min: [-0.25, -1, -1], max: [0.25, 1, 1]}, owner: {fluids: {water: {spacing: 0.05, particles: [
        [0.24, 0, 0]], gravity_scale: 1}}, gravity: [50, 0, 0]}}}
  air: {keys: {density: 100}}
  solver:
    keys:
      rigid: {scene: {bodies: {ground: *ground, it: {<<: *body, shape: *brick}}}}
      particles: {scene: {<<: *wet, bodies: {ground: *ground}}}
      deformables: {scene: {deformables: {it: {<<: *sheet, cells: [3, 3], pins: {vertices: 0},
                                                velocity: [1, 2, -3]}}}}
      max_substeps: {to: 1, scene: {<<: *wet, bodies: {ground: *ground}}}
  rigid_solver: {keys: {substeps: 7, iterations: 3}}
  deformable_solver: {keys: {substeps: 100, iterations: 9}}
  particle_solver:
    keys: {substeps: 30, iterations: 9, compression: 1.0e-5, kernel_radius: 3,
           max: {to: 5, refused: solver.particles.max}}
  sleep:
    keys:
      enabled linear_speed angular_speed steps stop:
        scene: {gravity: [0, 0, 0], bodies: {it: {shape: *pea, velocity: [0.005, 0, 0],
                                                  angular_velocity: [1, 0, 0]}}}
        with: {steps: 1}
      enabled: false
      linear_speed: 0.001
      angular_speed: 0.5
      steps: 9
      stop: true
      particle_speed particle_time:
        scene: {gravity: [0, 0, 0], fluids: {water: {spacing: 0.1, fill: {
          type: box, size: [0.2, 0.2, 0.2], velocity: [0.01, 0, 0]}}}}
        with: {particle_time: 0.01}
      particle_speed: 0.001
      particle_time: 1
      wake_speed:
        to: 1000
        scene: {<<: *wet, duration: 0.06, bodies: {it: {shape: *brick, position: [0, 0, -0.45],
          density: 100,
                                        sleep: {asleep: true}}}}
  output:
    keys:
      every: {to: 0.01, by: /frames/time}
      particles: {to: [id, density], by: /fluids/water}
      particles_every: {to: 0.02, with: {every: 0.01}, by: /fluids/water/frame}
      snapshot_every: {to: 0.01, by: /snapshots}
      contacts: {to: true, by: /contacts/force}
      events: {to: contact_begin, by: /events/kind}
      compression: {to: none, by: /fluids/water/position@chunk}
      assets: {to: hash, by: /scene/assets, scene: {bodies: {ball: {visual: ell.obj}}}}
      precision:
        to: 0.01
        with: {compression: gzip}
        by: /fluids/water/position
        also:
          vertices:
            with: {compression: gzip, particles: []}
            scene: {deformables: {it: *sheet}}
            by: /deformables/it/position
  compression:
    keys:
      level: {from: 1, to: 9, scene: {output: {every: 0.01}, fluids: {water: {spacing: 0.05}}}}

  # ---- Shapes and regions ----
  placement:
    keys: {position: [0.07, 0.03, 0.06], rotation: [20, 30, 40], quaternion: [0.2, 0.3, 0.3, 0.9]}
  any_shape:
    like: [placement]
    keys:
      type in sphere circle: {with: {radius: 0.22}}
      type in box container: {with: {size: [0.44, 0.34, 0.4]}}
      type in capsule cylinder: {with: {radius: 0.17, length: 0.25}}
      type in hull: {with: {file: ell.obj}}
      type in hulls mesh: {with: {file: ell.obj}}
      type in heightfield: {with: {size: [0.7, 0.6], height: 0.3 * x + 3 * y * y - x * x, cells: 4}}
      type in revolve:
        {with: {profile: [[0, -0.2], [0.3, -0.2], [0.15, 0.2], [0, 0.2]], segments: 8}}
      type in polygon: {with: {points: &outline [[-0.25, -0.2], [0.25, -0.2], [0, 0.2]]}}
      type in polyline: {with: {points: *outline, closed: true}}
      type in polygon polyline: {scene: {dimensions: 2}}
      type in layer: {with: {"on": bed, depth: 0.2}, scene: {bodies: {bed: &bed {
        shape: {type: box, size: [0.6, 0.6, 0.1]}, position: [0, 0, -0.4], type: static}}}}
      rotation quaternion in sphere circle: *round
      position rotation quaternion in layer: *refused
      radius: 0.3
      length: 0.45
      size: [0.24, 0.5, 0.3]
      size in heightfield: [0.3, 0.3]
      min max: {with: {size: null, min: [-0.2, -0.2, -0.2], max: [0.2, 0.2, 0.2]}}
      min: [-0.05, -0.1, 0]
      max: [0.05, 0.1, 0]
      min max in layer: {with: {min: [-0.2, -0.2], max: [0.2, 0.2]}, to: [0, 0]}
      "on": {to: shelf, scene: {bodies: {shelf: {<<: *bed, position: [0.2, 0, -0.6]}}}}
      depth: 0.4
      normal: [0.4, 0.2, 1]
      lid: true
      thickness: 0.2
      points: [[-0.3, -0.2], [0.1, -0.2], [0.2, 0.3]]
      points in hull:
        with: {file: null}
        from: [[-0.3, -0.3, -0.2], [0.3, -0.2, -0.2], [0, 0.3, -0.2], [0, 0, 0.3]]
        to: [[-0.3, -0.3, 0.2], [0.3, -0.2, 0.2], [0, 0.3, 0.2], [0.1, 0, -0.4]]
      profile: [[0, -0.2], [0.1, -0.2], [0.35, 0.25], [0, 0.25]]
      closed: {from: true, to: false}
      closed in revolve: {with: {profile: [[0.3, 0.2], [0.2, -0.2], [0.05, 0.2]], segments: 8}}
      segments: 3
      file: spike.obj
      up: "y"
      scale: 1.4
      max_hulls: 1
      tolerance: 1
      lods: spike.obj
      simplify: 6
      file range in heightfield: {with: {height: null, cells: null, file: hill.png}}
      file in heightfield: dale.png
      range: [-0.2, 1]
      height: 0.2 - x
      cells: 1
  shape:  # as a region
    like: [any_shape]
    keys:
      lid thickness: {refused: does nothing here}
      closed: {refused: needs an inside}
  solid_region:  # where it cannot be a layer
    keys: {type in layer: {refused: layer}}

  filter:
    keys:
      mask: {to: []}
      category: {to: []}
      exclusion: rock
      group: -1
      physical: {to: [], scene: *pushed}
      intersection:
        to: []
        scene: {probes: {ray: {type: ray, position: [-0.02, 0.01, 3], direction: [0, 0, -1]}}}
  field_weights:
    keys:
      gravity: 0.5
      all: {to: 0.5, scene: *pushed}
      collection: {to: few, scene: {fields: {push: *push, few: {<<: *push, collection: few}}}}
      force: {to: 0, scene: *pushed}
      wind: {to: 0, scene: {fields: {f: {type: wind, velocity: [30, 0, 10]}}}}
      vortex: {to: 0, scene: {fields: {f: {<<: *push, type: vortex}}}}
      magnetic: {to: 0, scene: {fields: {f: {type: magnetic, strength: 20, as: acceleration}}}}
      harmonic: {to: 0, scene: {fields: {f: {<<: *push, type: harmonic}}}}
      charge: {to: 0, scene: &charged {fields: {f: {<<: *push, type: charge}}}}
      lennard_jones: {to: 0, scene: {fields: {f: {<<: *push, type: lennard_jones}}}}
      texture: {to: 0, scene: {fields: {f: {<<: *push, type: texture, expressions: [x, 1, 1]}}}}
      curve_guide:
        to: 0
        scene: {fields: {f: {<<: *push, type: curve_guide, points: &curve [[0, 0, 0], [3, 1, 1]]}}}
      boid: {to: 0, scene: {fields: {f: {<<: *push, type: boid}}}}
      turbulence: {to: 0, scene: {fields: {f: {<<: *push, type: turbulence}}}}
      drag: {to: 0, scene: {fields: {f: {type: drag, strength: 20, as: acceleration}}}}
      fluid_flow:
        to: 0
        scene: {waters: {sea: *sea},
                fields: {f: {type: fluid_flow, water: sea, strength: 20, as: acceleration}}}

  # ---- Bodies ----
  entry:
    keys: {enabled: false, repeat: 2}
  finish:
    keys:
      friction: 0
      restitution: 0.9
      rolling_friction: 0.5
      density: 300
      collide: false
      material:
        to: ice
        scene: {materials: {ice: {friction: 0}}}
        keys: {enabled: *refused}
      fluid_friction: {from: 0, to: 1, scene: {fluids: {water: {spacing: 0.12, fill: {
        type: box, min: [-0.36, -0.12, -0.2], max: [0.36, 0.12, 0.4], velocity: [1, 0.3, -1]}}}}}
      visible: {to: false, by: picture}
  material: {like: [finish, entry]}
  mover:  # bodies, ragdolls, characters and deformables
    like: [placement, finish, entry]
    keys:
      velocity: [0.5, 0, -1]
      angular_velocity: [100, 200, 300]
      mass: 3
      lifetime: 0.01
      charge: {to: 2, scene: *charged}
      field_weights: {with: {charge: 1}}
      simulation_distance: *distance
      sleep: {scene: *drowsy, with: {<<: *at_rest, position: [0, 0, 1]}}
  prototype:
    like: [mover]
    keys:
      shape shapes:
        only: [box]
        scene: *hail
        with: {<<: *at_rest, position: null, shape: null, type: static}
      prototype: {to: slick, scene: {prototypes: {slick: {friction: 0.01}}}}
      type: kinematic
      visual: {to: ell.obj, by: picture}
      scale: 1.2
      inertia: [1, 2, 2.5]
      center_of_mass: [0.05, 0, 0]
      motion: {with: *at_rest}
      lock: [x, ry]
      continuous: {to: false, with: {position: [0, 0, 1], velocity: [0, 0, -150]}, scene: {
        bodies: {ground: {shape: {type: box, size: [2, 2, 0.01]}}}}}
      fracture: {with: {shape: *brick}, start: {impulse: 0.1, pieces: 3}}
      visible_distance: {to: 10, refused: true}
  body:
    like: [prototype]
    keys:
      avoid_overlap: {to: true, with: {position: [0, 0, "uniform(-3, 0.3)"]}}
  collider:
    like: [any_shape, solid_region, finish]
    keys:
      density material filter: {owner: {type: dynamic}}
      density material filter in plane heightfield: {owner: {}}
      density in plane heightfield: {owner: {type: null}, refused: cannot be dynamic}
      material in plane heightfield: {keys: {enabled: *refused, density: *static}}
      filter in plane heightfield: {keys: {physical: *static}}
      continuous: false
      closed in revolve: {with: {profile: [[0.4, 0.2], [0.2, -0.2], [0.01, 0.2]], segments: 8}}
      surfaces: {name: top, start: {friction: 0.1}}
  surface:
    like: [finish, entry]
    keys:
      material: {with: {friction: null}, keys: {enabled: *refused, density: *refused}}
      filter: {keys: {physical: *refused}}
      enabled: {with: {friction: 0}}
  motion:
    keys:
      position: {from: [0, 0, 0], to: [0.1, 0.2, 0.3]}
      rotation: {from: [0, 0, 0], to: [20, 30, 40]}
  damping: {keys: {linear: 5, angular: 5}}
  body_aerodynamics: {keys: {drag: 50}}
  body_sleep:
    keys:
      enabled: false
      asleep: true
      linear_speed: {to: 1, owner: {velocity: [0.1, 0, 0]}}
      angular_speed: {to: 100, owner: {angular_velocity: [0, 0, 2.1]}}
  fracture:
    keys: {impulse: 1.0e+6, pattern: slice, pieces: 4, min_volume: 0.025, generations: 2,
           piece_lifetime: 0.01}

  joint:
    like: [entry]
    keys:
      bodies: {to: b, with: {anchor: [0, 0, 0.2]}}
      bodies in distance: {with: {anchors: [[0, 0, 0.1], [0.3, 0.2, 0]]}}
      anchor: [0.1, 0.2, 0.3]
      anchor in distance: {with: {bodies: b}, from: [1, 0, 0]}
      anchors: [[0, 0, 0.1], [0.3, 0.2, 0]]
      axis: [1, 0.2, 0.5]
      axis in ball: {with: {limits: {swing: 1}}}
      axis in wheel: {with: {spring: {stiffness: 100}}, also: {rigid: {with: {}, refused: true}}}
      axle: [1, 1, -1]
      limits: {to: [-0.001, 0.001], plain: true}
      limits in distance: [0.2, 0.5]
      limits in ball: {to: [1, 1], plain: false}
      spring: {start: {stiffness: 100}}
      spring in ball: {keys: {rest: *refused}}
      break_force: 0.01
      break_torque: 0.001
      break_torque in ball: {with: {limits: {swing: 1}}, also: {free: {with: {}, refused: true}}}
      break_torque in distance: *refused
      break_torque in hinge cylindrical wheel:
        also: {flat: {scene: {dimensions: 2}, refused: true}}
      collide: true
  cone: {keys: {swing: 1, twist: 0.5}}
  spring: {keys: {stiffness: 500, damping: 20, rest: 0.5}}
  motor:
    keys:
      speed: {from: 1, to: 20}
      target: {from: 0.01, to: 0.4}
      max_force: {to: 0.1, with: {speed: 1}}
  turn: {keys: {limits: [-0.1, 0.1], spring: {start: {stiffness: 100}}}}

  ragdoll:
    like: [mover]
    keys:
      height: 1.2
      joint_friction: 50
      material: {keys: {enabled: *refused, density: *refused}}
  pose:
    keys:
      ? neck spine waist left_shoulder left_elbow left_wrist left_hip left_knee left_ankle
        right_shoulder right_elbow right_wrist right_hip right_knee right_ankle
      : 10
  vehicle:
    like: [entry]
    keys:
      body: {to: van, scene: {bodies: {van: {<<: *car, position: [2, 0, 0.5]}}}}
      wheels: {item: 0}
      repeat: {from: 1, with: {body: "car/{n}"}, scene: {bodies: {car: {repeat: 2,
        position: [n, 0, 0.5]}}}}
      torque: 40
      brake: 30
      steering: 20
  wheel:
    keys:
      position: [0, 0.1, -0.2]
      radius: 0.28
      width: {to: 0.3, by: /wheels/width}
      travel: 0.3
      stiffness: 500
      damping: 5
      friction: 0.01
      rolling_friction: 0.3
      cornering: 0.5
      steer drive brake: false
      filter: {keys: {mask category exclusion group physical: *refused}}
  character:
    like: [mover]
    keys:
      height: 1.2
      radius: 0.4
      move: [0.05, 0.02, 0]
      max_slope: {to: 10, scene: {bodies: {ground: {rotation: [0, -30, 0]}}}}
      step_height:
        to: 0.01
        with: {velocity: [1, 0, 0]}
        scene:
          {duration: 0.1, bodies: {step: {shape: *brick, type: static, position: [0.48, 0, 0]}}}
      acceleration: 2
      swim_speed: {to: 0.01, scene: {waters: {sea: {type: volume, level: 5}}}}
      sleep: {with: {move: null}, scene: {sleep: {steps: 1}}, keys: {angular_speed: {
        owner: {}, refused: true}}}

  # ---- Deformables ----
  deformable:
    like: [mover]
    keys:
      type in cloth: {with: {size: [0.3, 0.2], cells: [2, 2], stiffness: 100, <<: &landing {
        position: [0, 0, -0.15], rotation: [5, 30, 0], velocity: [1, 0.5, -3]}}}
      type in rope: {with: &line {from: [-0.15, 0, 0], to: [0.15, 0, 0], segments: 3, radius: 0.03,
                                  stiffness: 100, <<: *landing}}
      type in rod: {with: {<<: *line, bending: 0.01}}
      type in soft: {with: &cube {shape: {type: box, size: [0.1, 0.1, 0.1]}, <<: *landing,
                                  position: [0, 0, -0.12]}}
      type in solid: {with: {<<: *cube, spacing: 0.1, elastic_modulus: 1.0e+4}}
      quaternion: {with: {rotation: null}}
      size: [0.2, 0.4]
      cells: [3, 1]
      size cells in soft: {with: {shape: null, size: [0.3, 0.2], cells: [2, 2]}}
      from: [-0.2, 0, 0.1]
      to: [0.2, 0, 0.1]
      segments: 2
      from to segments in soft: {with: {shape: null, from: [0, 0, 0], to: [0.1, 0, 0]}}
      points edges: {with: {shape: null, from: null, to: null, segments: null,
                            points: &bend [[0, 0, 0], [0.1, 0, 0], [0.1, 0.1, 0], [0.1, 0.1, 0.1]]}}
      points: [[0, 0, 0], [0.1, 0, 0.1], [0.2, 0, 0]]
      edges: [[0, 1], [0, 2], [0, 3]]
      file scale up weld: {with: {shape: null, size: null, cells: null, file: spike.obj}}
      file scale up in solid: {with: {shape: null, file: spike.obj, spacing: 0.12}}
      file: ell.obj
      scale: 0.8
      up: "y"
      weld: {to: true, with: {shape: null, size: null, cells: null, file: seam.obj}}
      shape: {with: {shape: null, position: [0, 0, 1], rotation: null}, scene: {duration: 0.01},
              keys: {type in plane container hulls layer: {refused: type is},
                closed: {refused: false}}}
      shape in solid:
        with: {shape: null, position: [0, 0, 1], rotation: null, spacing: 0.2}
        keys: {type in plane container heightfield layer: {refused: is}}
      braces: true
      material: {keys: {enabled restitution rolling_friction: *refused}}
      material in cloth rope rod: {keys: {enabled restitution rolling_friction density: *refused}}
      stiffness: 20
      bending: 0.1
      twisting: {to: 1, with: {from: null, to: null, segments: null, points: *bend}}
      damping: 0.05
      spacing: 0.05
      elastic_modulus: 3000
      poisson_ratio: 0.1
      pressure: 500
      pressure in cloth: {with: {size: null, cells: null, file: spike.obj}}
      tear: 1.0e-5
      radius: 0.045
      self_collision: 
        to: true
        with: {radius: 0.02, stiffness: 0.01}
        scene: {fields: {crush: {type: harmonic, strength: 20000, as: acceleration}}}
      self_collision in solid: {with: {spacing: 0.04, elastic_modulus: 10}}
      pins: {keys: {region: {only: [sphere], keys: {type: {with: {radius: 0.15}},
                                                    position: [0.05, 0, -0.1]}}}}
      pins in cloth:
        keys: {}
        with: {size: [0.7, 0.7], cells: [8, 8], position: null, rotation: [50, 20, 10]}
        scene: {duration: 0.01, bodies: {ground: null}}
      goal: {start: {strength: 0.5}}  # on eight vertices, which the files have
      goal in cloth: {with: {cells: [3, 1]}}
      goal in rope rod: {with: {segments: 7}}
      aerodynamics in rope rod soft:
        {keys: {model: {to: face, refused: has no faces}, lift flutter: *refused}}
      aerodynamics in soft:
        {keys: {model: face, lift flutter: {with: {model: face}}, flutter: *refused}}
      aerodynamics in solid: {keys: {flutter: *refused}}
  pin:
    keys:
      vertices: {from: 0, to: 1}
      region: {keys: {type in layer: {refused: layer}}}
      body: {<<: *carried, with: {vertices: 0}}
  goal:
    keys:
      strength: 0.9
      weights: {to: 0.5 + x, start: {file: a.csv, columns: w}}
      stiffness: 5000
      damping: 0.01
      target: {to: rest, from: {motion: {position: [0, 0, 1]}}}
  goal_weights: {keys: {file: b.csv, columns: z}}
  target:
    keys:
      body: {<<: *carried, from: ground}
      file first frame_rate start interpolate loop scale up:
        with: {file: "pose_#.obj", frame_rate: 100, scale: 0.05}
      file: [pose_1.obj, pose_0.obj]
      first: 1
      frame_rate: 40
      start: 0.01
      interpolate: step
      loop: true
      scale: 0.1
      up: "y"
  deformable_sleep: {like: [body_sleep]}
  deformable_aerodynamics:
    keys: {drag: 50, model: edge, lift: 50, flutter: 50}

  # ---- Fields ----
  field:
    like: [placement, entry]
    keys:
      type in wind: {with: {velocity: [30, 0, 10]}}
      type in texture: {with: {expressions: [x, 1, z]}}
      type in curve_guide: {with: {points: *curve}}
      type in fluid_flow: {with: {water: sea}, scene: {waters: {sea: *sea}}}
      strength: 30
      velocity: [0, 20, 0]
      as: {to: acceleration, scene: {bodies: {ball: {mass: 0.2}}}}
      direction: {to: [1, 1, 0], with: &tube {falloff: {shape: tube, power: 1}}}
      direction in force charge vortex magnetic: {with: {}}
      direction in curve_guide: {with: {}, refused: true}
      position in wind magnetic drag fluid_flow: &bare
        {with: *tube, also: {bare: {with: {}, refused: true}}}
      rotation quaternion in force harmonic charge lennard_jones boid drag fluid_flow: *bare
      motion in force harmonic charge lennard_jones boid wind magnetic drag fluid_flow:
        {with: *tube}
      body: *carried
      body in wind magnetic drag fluid_flow: {with: *tube}
      region: {only: [box], scene: {<<: *swarm, bodies: {ball: null, swarm: {
        repeat: 60, shape: {type: sphere, radius: 0.002}, position: *anywhere, charge: 1,
        velocity: [1, 0, 0], mass: 0.01}}}}
      region in force: {only: null}
      falloff: {start: {power: 1}}
      falloff in curve_guide: {keys: {shape in tube cone: *refused}}
      noise: {to: 0.9, start: {amount: 0.9}}
      collection: {from: few, to: many, scene: {
        bodies: {ball: {field_weights: {collection: few}}},
        fields: {other: {<<: *push, collection: few}}}}
      filter: {keys: {mask category exclusion group intersection: *refused, physical: {scene: {}}}}
      inflow: 2
      rest_length: 1
      damping: 3
      size: 0.3
      size in boid: {with: {strength: -1}, also: {predator: {with: {strength: 1}, refused: true}}}
      size file in texture: {with: {expressions: null, file: hill.png}}
      file: dale.png
      expressions: [1, z, t]
      points: [[0, 0, 0], [-1, 2, 0]]
      speed: 0.2
      period: 0.02
      linear: 4
      quadratic: 4
      size fluid in fluid_flow: {with: {water: null, fluid: water}, scene: {waters: null, fluids: {
        water: {spacing: 0.1, fill: {<<: *drop, position: [0.2, 0.1, 0.1]}, filter: {mask: []}},
        oil: {fill: {<<: *drop, position: [2, 0, 0]}}}}}
      fluid: oil
      water: {to: lake, scene: {waters: {lake: {type: volume, level: 5}}}}
  falloff:
    keys:
      shape in cone: {with: {angle: 80}}
      power: 2
      min_distance: 0.1
      max_distance: 0.01
      angle: 5
  noise: {keys: {amount: 0.3, size: 0.1, period: 0.02}}

  # ---- Fluids and waters ----
  fluid:
    like: [entry]
    keys:
      preset: honey
      spacing: 0.075
      density: 500
      viscosity: 50
      surface_tension: 50
      friction: {from: 0, to: 1}
      elastic_modulus: 1.0e+4
      ? poisson_ratio friction_angle dilation_angle cohesion yield_stress flow_index hardening
        critical_compression critical_stretch
      : {with: {elastic_modulus: 1.0e+4, friction_angle: 20, cohesion: 10, viscosity: 5}}
      poisson_ratio: 0.1
      friction_angle: 5
      dilation_angle: 15
      cohesion: 200
      yield_stress: 200
      flow_index: 0.5
      hardening: 100
      critical_compression: 0.001
      critical_stretch: 1.0e-5
      xsph: 0.5
      vorticity: 1
      artificial_pressure: 0.5
      softness: 10
      max_speed: 0.5
      gravity_scale: 2
      field_weights: {with: {charge: 1}}
      charge: {to: 2, scene: *charged}
      simulation_distance: *distance
      fill: {scene: &brief {duration: 0.001, step: 0.001, bodies: {ground: null}}}
      particles: {to: [[1, 0, 0]], start: {file: a.csv}, with: {fill: null}, from: [[0, 0, 0]]}
      emitters: {start: {position: [0, 0, 1], radius: 0.1, speed: 10}}
      drains: {with: {fill: *block}, scene: *brief}
  fill:
    like: [shape]
    keys:
      type in plane: {refused: plane}
      velocity: [1, 0, x]
  points: {keys: {file: b.csv, columns: {from: [x, "y", z], to: [x, "y", w]}}}
  port:
    like: [entry]
    keys: {start: 0.02, stop: 0.01, body: *carried}
  emitter:
    like: [port]
    keys:
      position: [1, 0, 1]
      direction: [1, 0, 0]
      radius: 0.2
      size: {from: 0.2, to: [0.3, 0.1], with: {radius: null}}
      speed: 20
  drain:
    like: [shape, port]
    keys:
      body in layer: {refused: cannot carry a layer}
      stop: {to: 0.001, scene: {duration: 0.03, step: 0.01, gravity: [0, 0, -500]}}

  water:
    like: [entry]
    keys:
      type in volume: {with: {level: 0.02}}
      type in shallow: {with: {min: [-0.5, -0.5], max: [0.5, 0.5], cell: 0.25, level: 0.02,
                               velocity: [1, 0.5]}}
      density: 500
      drag: 5
      filter: {keys: {mask category exclusion group intersection: *refused, physical: {
        to: bed, scene: {bodies: {ball: {filter: {physical: toys}}}}}}}
      level: 0.04
      level in shallow: {plain: true}
      depth in volume: {to: 0.3, with: {waves: &swell {amplitude: 0.02, wavelength: 3}}}
      depth in shallow: {from: 0.1, to: 0.2, with: {level: null}}
      region: {with: {level: 1}, scene: {<<: *swarm, bodies: {<<: *swarm_bodies, ground: null}},
               keys: {type in layer: {refused: layer}}}
      current: [2, 0, 0]
      waves: {start: *swell}
      min: [-0.75, -0.5]
      max: [0.75, 0.5]
      cell: 0.125
      manning: 0.5
      velocity: [0, 1]
      sources: {start: {position: [0.1, 0.1], rate: 0.1}}
      simulation_distance: {to: 10, scene: {<<: *far, bodies: {ball: null}}}
  wave: {keys: {amplitude: 0.04, wavelength: 1, direction: 90, phase: 90}}
  sides: {keys: {west east south north: open}}
  side: {keys: {level: {from: 0, to: 0.2}, inflow: {from: 0, to: 0.5}}}
  source:
    like: [entry]
    keys: {position: [-0.4, -0.4], rate: 0.5, radius: 0.6}

  # ---- Large worlds ----
  observer:
    like: [entry]
    keys:
      position: [0, 0, 2]
      body: *carried
      look_at: {to: [1, -2, 1], with: {position: [0, 0, 2]}}
      field_of_view: 20
      aspect: 0.5
  cluster:
    like: [entry]
    keys:
      instances: {start: {prototype: rock}}
      collect: {to: pea, scene: {bodies: {pea: {prototype: pea, position: [1, 0, 0]}}}}
      scatter: {with: {instances: null}, start: {prototypes: {pea: 1}, size: 2, density: 2}}
      visible_distance: *distance
      fade_distance: {to: 1000, with: {visible_distance: 10}, scene: *far}
      shadow_distance:
        {to: 20, scene: {observers: {eye: {position: [5, 0, 0], look_at: [9, 0, 0]}}}}
      radius remember:
        with: {visible_distance: 10}
        scene: {duration: 0.1, gravity: [0, 0, -99], observers: {eye: {position: [5, 0, 0],
          look_at: [
          "if(abs(t - 0.05) < 0.025, 9, 0)", 0, 0]}}}
      radius: 20
      remember: true
  instance:
    like: [placement, entry]
    keys: {prototype: pea, scale: 2, file: {from: here.csv, to: there.csv}}
  scatter:
    keys:
      prototypes: {to: {pea: 1, rock: 1}}
      position: [1, 0, 1]
      size: [3, 1]
      seed: 5
      step: 0.5
      density: 4
      mask: dale.png
      threshold: {to: 0.6, with: {mask: dale.png, density: 8}}
      parent orient angle:
        with: {parent: slope}
        scene: {bodies: {slope: {shape: {type: plane, normal: [0.5, 0, 1]}}}}
      parent: {from: null, to: slope}
      orient: true
      angle: 0.95
  scale_spread: {keys: {mean: 1.5, spread: 0.5}}
  offset_spread: {like: [scale_spread]}
  rotation_spread: {keys: {mean spread: [10, 20, 30]}}
  import:
    like: [entry]
    keys: {file: ball.h5, at: 0.01, offset: [1, 0, 0],
      region: {keys: {type in layer: {refused: layer}}}}

  # ---- Measuring, acting and checking ----
  probe:
    like: [entry]
    keys:
      type in level pressure density velocity: {with: {position: [0.02, 0, -0.15]}}
      type in extent: {with: {direction: [1, 0, 0]}}
      type in flow: {with: {position: [0, 0, -0.06], normal: [0, 0, -1]}}
      type in count: {with: {region: {type: box, size: [0.15, 1, 0.3]}}}
      type in force torque: {with: {body: ground}}
      type in ray: {with: {position: [0, 0, 1], direction: [0.1, 0, -1]}}
      position: [0.3, 0.1, 0.5]
      radius: 0.4
      direction: [-0.4, 0, -1]
      normal: [1, 0, 0]
      region in flow: {only: [box], with: {position: [0, 0, 0.045]}, scene: {fluids: {water: {
        fill: {<<: *block, velocity: [0, 0, "-1 - x - y * y"]}}}, bodies: {ground: null}}}
      region in count: {scene: {<<: *swarm, fluids: null, bodies: {<<: *swarm_bodies,
        ground: null}},
                        keys: {position: [0.3, 0.1, 0.25]}}
      body: {to: cart, scene: {bodies: {cart: {<<: *cart, position: [0.2, 0, 0.2]}}}}
      of: bodies
      joint: {from: a, to: b, with: {body: null}, scene: {
        bodies: {ball: {<<: *ball, position: [2, 0, 0]}, other: {<<: *ball, mass: 3}},
        joints: {a: {type: fixed, bodies: ball, anchor: [1, 0, 0]}, b: {type: fixed,
          bodies: other}}}}
      deformable: {from: a, to: b, with: {body: null}, scene: {fluids: null, deformables: {
        a: {<<: *sheet, pins: {vertices: [0, 1]}},
        b: {<<: *sheet, pins: {vertices: [0, 1]}, mass: 3, position: [1, 0, 0]}}}}
      filter: {keys: {mask category exclusion group physical: *refused, intersection: {scene: {}}}}
      fluid: {to: oil, scene: {fluids: {oil: {fill: {<<: *drop, position: [-2, 0, 0]}}}}}
      water: {from: sea, to: lake, scene: {fluids: null, waters: {
        sea: {<<: *sea, region: {type: box, size: [2, 2, 2]}, level: 0.5, current: [1, 0, 1]},
        lake: {type: volume, level: 0.2, density: 800, region: {type: box, size: [2, 2, 2]}}}}}
      every: 0.02
  trigger:
    like: [shape, solid_region, entry]
    keys: {filter: {keys: {physical intersection: *refused}}}
  timeline_item:
    like: [entry]
    keys:
      at every count enabled: {with: {impulse: &kick {body: ball, value: [1, 0, 0]}}}
      at: 0.01
      every: 0.01
      count: {to: 1, with: {impulse: *kick, every: 0.01}}
      when skip:
        with: {at: null, impulse: *kick, when: &blow {kind: impact}}
        scene: {duration: 0.05, bodies: {
          first: {<<: *thrown, material: null, position: [1, 0, 0.01]},
          second: {<<: *thrown, material: null, position: [2, 0, 0.075]}}}
      when: {start: *blow}
      skip: 1
      impulse: {start: *kick}
      spawn: {start: {<<: *body, name: new}, scene: {bodies: {ball: null}}}
      set: {start: {body: ball, velocity: [0, 0, 1]}}
      remove: {start: {body: ball}}
      wake: {start: {body: ball}, scene: {bodies: {ball: {velocity: null, sleep: {asleep: true}}}}}
      fracture: {start: {body: ball}, scene: {bodies: {ball: {shape: *brick, fracture: {pieces: 3},
                                                              position: [0, 0, 1]}}}}
      fill:
        {scene: {<<: *brief, bodies: {ground: null, ball: null}, fluids: {water: {spacing: 0.1}}}}
      shift_origin: {from: [1, 0, 0], to: [2, 0, 0]}
      snapshot stop: {from: false, to: true, with: {at: 0.01}}
      snapshot: {by: /snapshots}
  when: {keys: {kind: sleep, subject: second, other: second}}
  selection:
    keys:
      body: {to: twin, scene: {bodies: {twin: {shape: *brick, position: [3, 0, 1],
                                               fracture: {pieces: 2}, sleep: {asleep: true}}}}}
  impulse: {like: [selection], keys: {value: [0, 1, 0], point: [0.2, 0.1, 0.19]}}
  spawn:
    like: [body]
    keys:
      name: {to: other, by: /bodies/name}
      visible: {by: /shapes/visible}
      visual: {by: /shapes/visual}
      shape shapes: {keys: {visible: {by: /shapes/visible}}}
  set:
    like: [placement, selection]
    keys: {velocity: [1, 0, 0], angular_velocity: [0, 90, 0], type: kinematic}
  blow: {like: [selection], keys: {point: [0.1, 0.1, 1.1], direction: [1, 0, 1]}}
  later_fill:
    like: [fill]
    keys: {fluid: {from: water, to: oil, scene: {fluids: {
      water: {particles: [5, 0, 0]}, oil: {particles: [6, 0, 0]}}}}}
  shift_origin:
    keys:
      by to: {from: [1, 0, 0], to: [2, 0, 0]}
      body: {from: ground, to: ball}
  expectation:
    keys:
      series at over take near within above below:
        with: {series: bodies.ball.position.z, near: 0.15, within: 1}
      series: bodies.ball.position.x
      at: 0.01
      over: {to: [0, 0.01], with: {series: bodies.ball.position.z, above: 0, take: max}}
      take: {from: min, to: max}
      near: 5
      within: 1.0e-6
      above below: {with: {series: bodies.ball.position.z, at: end}}
      above: {from: 0, to: 1}
      below: {from: 0, to: 1}
      matches: {with: {series: bodies.ball.position.z, within: 1},
                start: {file: early.csv, columns: [t, p]}}
      event subject other count at_least after before: {with: {event: impact}}
      event: sleep
      subject other: ball
      count at_least: 2
      after: 0.025
      before: 0.001
  matches: {keys: {file: late.csv, columns: [t, q], shift: 0.005}}
