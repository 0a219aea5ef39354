/* The keys of deformables, and the structs that they are read into. */
#ifndef TALUS_SCENE_TABLES_DEFORMABLES_H
#define TALUS_SCENE_TABLES_DEFORMABLES_H

#include "model/deformables.h"
#include "scene/tables_bodies.h"

enum {
    TL_MOST_VERTICES = 4000000 /* of all deformables together */
};

typedef struct tl_deformable_sleep_entry {
    bool enabled, asleep;
    double linear_speed;
} tl_deformable_sleep_entry;

typedef struct tl_goal_entry {
    double strength, stiffness, damping;
} tl_goal_entry;

typedef struct tl_target_entry {
    double frame_rate, start;
    int first;
    tl_interpolation interpolation;
    bool loop;
    int up; /* an axis */
} tl_target_entry;

typedef struct tl_deformable_entry {
    tl_placement_entry placement;
    tl_deformable_type type;
    tl_vec3 from, to;
    int segments;
    int up; /* an axis */
    bool weld, braces;
    tl_vec3 velocity, angular_velocity;
    double mass, density;
    double stiffness, bending, twisting, damping, pressure, tear;
    double spacing, elastic_modulus, poisson_ratio;
    double radius, friction, fluid_friction;
    bool self_collision;
    tl_deformable_sleep_entry sleep;
    tl_weights_entry field_weights;
} tl_deformable_entry;

extern const tl_key_table tl_deformable_table, tl_deformable_sleep_table, tl_pin_table,
    tl_goal_table, tl_goal_weights_table, tl_target_table, tl_deformable_solver_table;

#endif
