/* Between the files of this folder. */
#ifndef TALUS_FIELDS_SETTING_H
#define TALUS_FIELDS_SETTING_H

#include "fields/fields.h"

/* A field at one time. Vectors are in the world's axes. */
typedef struct tl_setting {
    bool fixed;       /* whether it holds at all times */
    bool present;     /* if not, the rest is zero */
    tl_vec3 position; /* from the model's origin */
    tl_vec3 velocity; /* of that point, for the types that need it */
    tl_basis basis;
    tl_vec3 axis;
    double strength; /* 1 for a wind */
    tl_vec3 wind;
} tl_setting;

tl_setting tl_fields_setting(const tl_fields *fields, size_t id, double time);
void tl_fields_blame(const tl_fields *fields, size_t id);

#endif
