/* What an expression compiles to: instructions for a stack of numbers. */
#ifndef TALUS_MODEL_PROGRAM_H
#define TALUS_MODEL_PROGRAM_H

#include <stddef.h>

#include "model/formula.h"

enum {
    TL_PROGRAM_STACK = 1024
};

/* In order of how many numbers they take: none, one, two, three. */
typedef enum tl_operation {
    TL_OP_CONSTANT,
    TL_OP_T,
    TL_OP_X,
    TL_OP_Y,
    TL_OP_Z,

    TL_OP_NEGATE,
    TL_OP_NOT,
    TL_OP_SQRT,
    TL_OP_ABS,
    TL_OP_FLOOR,
    TL_OP_SIN,
    TL_OP_COS,
    TL_OP_TAN,
    TL_OP_EXP,
    TL_OP_LOG,

    TL_OP_ADD,
    TL_OP_SUBTRACT,
    TL_OP_MULTIPLY,
    TL_OP_DIVIDE,
    TL_OP_POWER,
    TL_OP_MIN,
    TL_OP_MAX,
    TL_OP_MOD,
    TL_OP_ATAN2,
    TL_OP_LESS,
    TL_OP_LESS_EQUAL,
    TL_OP_GREATER,
    TL_OP_GREATER_EQUAL,
    TL_OP_EQUAL,
    TL_OP_UNEQUAL,
    TL_OP_AND,
    TL_OP_OR,

    TL_OP_CLAMP,
    TL_OP_IF
} tl_operation;

typedef struct tl_instruction {
    tl_operation operation;
    double constant;
} tl_instruction;

struct tl_expression {
    size_t count;
    tl_instruction instructions[];
};

size_t tl_operation_arity(tl_operation operation);

/* For an operation that takes numbers. A NaN among them gives NaN, except in the branch of an `if`
 * that is not taken. */
double tl_operation_apply(tl_operation operation, const double *operands);

#endif
