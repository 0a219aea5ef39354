#include "model/formula.h"

#include "base/elementary.h"
#include "model/program.h"

size_t tl_operation_arity(tl_operation operation)
{
    return operation < TL_OP_NEGATE  ? 0
           : operation < TL_OP_ADD   ? 1
           : operation < TL_OP_CLAMP ? 2
                                     : 3;
}

static double apply_unary(tl_operation operation, double a)
{
    switch (operation) {
    case TL_OP_NEGATE:
        return -a;
    case TL_OP_NOT:
        return a == 0;
    case TL_OP_SQRT:
        return sqrt(a);
    case TL_OP_ABS:
        return fabs(a);
    case TL_OP_FLOOR:
        return floor(a);
    case TL_OP_SIN:
        return tl_sin(a);
    case TL_OP_COS:
        return tl_cos(a);
    case TL_OP_TAN:
        return tl_tan(a);
    case TL_OP_EXP:
        return tl_exp(a);
    default:
        return tl_log(a);
    }
}

/* With the sign of `divisor`, so that it repeats evenly across 0. */
static double modulo(double a, double divisor)
{
    const double rest = fmod(a, divisor);
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

static double apply_binary(tl_operation operation, double a, double b)
{
    switch (operation) {
    case TL_OP_ADD:
        return a + b;
    case TL_OP_SUBTRACT:
        return a - b;
    case TL_OP_MULTIPLY:
        return a * b;
    case TL_OP_DIVIDE:
        return a / b;
    case TL_OP_POWER:
        return tl_pow(a, b);
    case TL_OP_MIN:
        return tl_min(a, b);
    case TL_OP_MAX:
        return tl_max(a, b);
    case TL_OP_MOD:
        return modulo(a, b);
    case TL_OP_ATAN2:
        return tl_atan2(a, b);
    case TL_OP_LESS:
        return a < b;
    case TL_OP_LESS_EQUAL:
        return a <= b;
    case TL_OP_GREATER:
        return a > b;
    case TL_OP_GREATER_EQUAL:
        return a >= b;
    case TL_OP_EQUAL:
        return a == b;
    case TL_OP_UNEQUAL:
        return a != b;
    case TL_OP_AND:
        return a != 0 && b != 0;
    default:
        return a != 0 || b != 0;
    }
}

double tl_operation_apply(tl_operation operation, const double *operands)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): a program pushes before it pops */
    const double a = operands[0];
    if (isnan(a)) {
        return NAN;
    }
    if (operation < TL_OP_ADD) {
        return apply_unary(operation, a);
    }
    const double b = operands[1];
    if (operation < TL_OP_CLAMP) {
        return isnan(b) ? NAN : apply_binary(operation, a, b);
    }
    const double c = operands[2];
    if (operation == TL_OP_IF) {
        return a != 0 ? b : c;
    }
    return isnan(b) || isnan(c) ? NAN : tl_clamp(a, b, c);
}

double tl_formula_value(const tl_formula *formula, double time, tl_vec3 point)
{
    const tl_expression *expression = formula->expression;
    if (expression == NULL) {
        return formula->constant;
    }
    const double variables[] = {time, point.x, point.y, point.z};
    double stack[TL_PROGRAM_STACK];
    size_t height = 0;
    double top = 0;
    for (size_t i = 0; i < expression->count; i++) {
        const tl_instruction instruction = expression->instructions[i];
        if (instruction.operation == TL_OP_CONSTANT) {
            top = instruction.constant;
        } else if (instruction.operation <= TL_OP_Z) {
            top = variables[instruction.operation - TL_OP_T];
        } else {
            height -= tl_operation_arity(instruction.operation);
            top = tl_operation_apply(instruction.operation, &stack[height]);
        }
        stack[height++] = top;
    }
    return top;
}
