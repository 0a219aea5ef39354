/* Elementary functions built from + - * / and sqrt, so that they give the same bits on every
 * machine and C library. Each is within two units in the last place, and tan within three. */
#ifndef TALUS_BASE_ELEMENTARY_H
#define TALUS_BASE_ELEMENTARY_H

#include "base/vector.h"

#define TL_PI 3.14159265358979323846

/* In radians. NaN beyond 2^50, where neighbouring doubles are a quarter of a radian apart. */
double tl_sin(double angle);
double tl_cos(double angle);
double tl_tan(double angle);

double tl_atan2(double y, double x);
double tl_exp(double x);
double tl_log(double x);

/* Exact where the result is a double and the exponent a whole number up to 64. */
double tl_pow(double base, double exponent);

/* The rotation about the fixed x, then y, then z axis. When all three angles are multiples of 90,
 * each component is exactly 0, 1/2 or 1, or the double nearest to sqrt(1/2), with its sign. */
tl_quat tl_quat_from_degrees(tl_vec3 angles);

#endif
