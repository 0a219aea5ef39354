/* The keys of fields and of the air, and the structs that they are read into. */
#ifndef TALUS_SCENE_TABLES_FIELDS_H
#define TALUS_SCENE_TABLES_FIELDS_H

#include "model/fields.h"
#include "scene/tables_shapes.h"

typedef struct tl_falloff_entry {
    tl_falloff_shape shape;
    double power, min_distance, max_distance, angle;
} tl_falloff_entry;

typedef struct tl_field_entry {
    tl_placement_entry placement;
    tl_field_type type;
    tl_vec3 direction;
    int as; /* 0 for a force */
    tl_falloff_entry falloff;
    const char *collection, *fluid;
    double rest_length, damping, linear, quadratic, inflow, speed, period;
    tl_formula expressions[3];
} tl_field_entry;

typedef struct tl_air_entry {
    double density;
} tl_air_entry;

extern const tl_key_table tl_field_table, tl_falloff_table, tl_noise_table, tl_air_table,
    tl_weights_table, tl_body_air_table, tl_deformable_air_table;

#endif
