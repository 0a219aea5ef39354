/* Numbers, times and vectors as they are typed on a command line. Each function returns whether
 * the whole text was one. */
#ifndef TALUS_CLI_VALUE_H
#define TALUS_CLI_VALUE_H

#include <stdbool.h>

#include "base/vector.h"

typedef struct tl_vector_value {
    tl_vec3 vector; /* z is 0 if only two were given */
    int count;      /* 2 or 3; 0 for an option that was not given */
} tl_vector_value;

/* A finite decimal number. */
bool tl_value_number(const char *text, double *value);

/* Seconds from 0 up, or a number with us, ms, s, m, min or h; "end" is INFINITY. */
bool tl_value_time(const char *text, double *seconds);

/* "x,y" or "x,y,z", with or without brackets. */
bool tl_value_vector(const char *text, tl_vector_value *value);

/* "1280x720", each side from 1 to `most`. */
bool tl_value_size(const char *text, int most, int *width, int *height);

#endif
