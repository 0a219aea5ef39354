/* A number that may depend on time or place. */
#ifndef TALUS_MODEL_FORMULA_H
#define TALUS_MODEL_FORMULA_H

#include "base/vector.h"

/* Compiled, with its parameters, copy numbers and random draws already filled in. */
typedef struct tl_expression tl_expression;

typedef struct tl_formula {
    double constant;                 /* the value, when there is no expression */
    const tl_expression *expression; /* in t, or in x, y and z */
} tl_formula;

/* `point` is in world coordinates. Safe on any thread. The result need not be finite. */
double tl_formula_value(const tl_formula *formula, double time, tl_vec3 point);

#endif
