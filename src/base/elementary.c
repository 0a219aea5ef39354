/* Each function reduces its argument, carrying the rounding error in a second double, and sums a
 * Taylor series. Of libm it uses only operations whose result is exact. */
#include "base/elementary.h"

#include <stdbool.h>

/* The unevaluated sum high + low (Dekker 1971). */
typedef struct wide {
    double high, low;
} wide;

static const double half_pi[3] = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
                                  -0x1.f1976b7ed8fbcp-110};
static const wide log_two = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};

static wide exact_sum(double a, double b)
{
    const double sum = a + b;
    const double part = sum - a;
    return (wide){sum, (a - (sum - part)) + (b - part)};
}

static wide halves(double a)
{
    const double scaled = a * (0x1p27 + 1);
    const double high = scaled - (scaled - a);
    return (wide){high, a - high};
}

static wide exact_product(double a, double b)
{
    const wide p = halves(a);
    const wide q = halves(b);
    const double product = a * b;
    return (wide){product,
                  ((p.high * q.high - product) + p.high * q.low + p.low * q.high) + p.low * q.low};
}

static wide widen(double a)
{
    return (wide){a, 0};
}

static wide negate(wide a)
{
    return (wide){-a.high, -a.low};
}

static wide add(wide a, wide b)
{
    const wide sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

static wide multiply(wide a, wide b)
{
    const wide product = exact_product(a.high, b.high);
    return exact_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

static wide divide(wide a, wide b)
{
    const double first = a.high / b.high;
    const wide rest = add(a, multiply(b, widen(-first)));
    return exact_sum(first, rest.high / b.high);
}

/* 1 - s / (n (n + 1)) (1 - s / ((n + 2) (n + 3)) (1 - ...)), from n = `first`. */
static double alternating_series(double square, int first)
{
    double sum = 1;
    for (int n = first + 14; n >= first; n -= 2) {
        sum = 1 - square / (n * (n + 1)) * sum;
    }
    return sum;
}

/* The sine of `quarters` right angles and `rest`, which is within about pi / 4 of 0. */
static double sine_of(double quarters, wide rest)
{
    const int quadrant = (int)(quarters - 4 * floor(quarters / 4));
    const double x = rest.high;
    const double square = x * x;
    double value = 0;
    if (quadrant % 2 == 0) {
        value = x + (rest.low * (1 - square / 2) - x * square / 6 * alternating_series(square, 4));
    } else {
        value = 1 - (square / 2 * alternating_series(square, 3) + x * rest.low);
    }
    return quadrant < 2 ? value : -value;
}

static double shifted_sine(double angle, double shift)
{
    if (!(fabs(angle) <= 0x1p50)) {
        return NAN;
    }
    const double quarters = floor(angle / half_pi[0] + 0.5);
    wide rest = widen(angle);
    for (int i = 0; i < 3; i++) {
        const wide part = exact_product(-quarters, half_pi[i]);
        rest = add(add(rest, widen(part.high)), widen(part.low));
    }
    return sine_of(quarters + shift, rest);
}

double tl_sin(double angle)
{
    return angle == 0 ? angle : shifted_sine(angle, 0);
}

double tl_cos(double angle)
{
    return shifted_sine(angle, 1);
}

double tl_tan(double angle)
{
    return tl_sin(angle) / tl_cos(angle);
}

/* 1 / first + s / (first + 2) + s² / (first + 4) + ..., for |s| up to 0.172. */
static double odd_series(double s, int first)
{
    double sum = 0;
    for (int n = first + 44; n >= first; n -= 2) {
        sum = 1.0 / n + s * sum;
    }
    return sum;
}

/* atan(small / large), for 0 <= small <= large. */
static wide first_octant(double small, double large)
{
    const wide eighth_turn = {half_pi[0] / 2, half_pi[1] / 2};
    if (small == large) {
        return large == 0 ? widen(0) : eighth_turn;
    }
    if (small / large < 0x1p-30) {
        return widen(small / large);
    }
    int exponent = 0;
    large = frexp(large, &exponent);
    small = ldexp(small, -exponent);
    const bool turned = small > 0.4142 * large;
    const wide ratio = turned ? divide(exact_sum(small, -large), exact_sum(small, large))
                              : divide(widen(small), widen(large));
    const double square = ratio.high * ratio.high;
    const wide angle = add(ratio, widen(-ratio.high * square * odd_series(-square, 3)));
    return turned ? add(eighth_turn, angle) : angle;
}

double tl_atan2(double y, double x)
{
    if (isnan(x) || isnan(y)) {
        return NAN;
    }
    wide angle = first_octant(tl_min(fabs(x), fabs(y)), tl_max(fabs(x), fabs(y)));
    if (fabs(y) > fabs(x)) {
        angle = add((wide){half_pi[0], half_pi[1]}, negate(angle));
    }
    if (signbit(x)) {
        angle = add((wide){2 * half_pi[0], 2 * half_pi[1]}, negate(angle));
    }
    return copysign(angle.high, y);
}

static double wide_exp(wide x)
{
    if (fabs(x.high) > 800) {
        return x.high > 0 ? INFINITY : 0;
    }
    const double twos = floor(x.high / log_two.high + 0.5);
    const wide rest = add(x, multiply(log_two, widen(-twos)));
    double series = 1;
    for (int n = 16; n >= 3; n--) {
        series = 1 + rest.high / n * series;
    }
    const wide sum = add(add(widen(1), rest), widen(rest.high * rest.high / 2 * series));
    /* In two halves, so that only a multiplication ever rounds to a denormal or overflows. */
    const int half = (int)twos / 2;
    return sum.high * ldexp(1, half) * ldexp(1, (int)twos - half);
}

double tl_exp(double x)
{
    return isnan(x) ? NAN : wide_exp(widen(x));
}

/* log m = 2 atanh((m - 1) / (m + 1)), with the first three terms wide: pow magnifies the error. */
static wide wide_log(double x)
{
    int twos = 0;
    double mantissa = frexp(x, &twos);
    if (mantissa < 0.7071) {
        mantissa *= 2;
        twos--;
    }
    const wide ratio = divide(widen(mantissa - 1), exact_sum(mantissa, 1));
    const wide square = multiply(ratio, ratio);
    wide series = widen(odd_series(square.high, 7));
    for (int n = 5; n >= 1; n -= 2) {
        series = add(divide(widen(1), widen(n)), multiply(square, series));
    }
    return add(multiply(log_two, widen(twos)), multiply(multiply(ratio, widen(2)), series));
}

double tl_log(double x)
{
    if (!(x > 0)) {
        return x == 0 ? -INFINITY : NAN;
    }
    return isinf(x) ? x : wide_log(x).high;
}

static double whole_power(double base, int exponent)
{
    int twos = 0;
    wide factor = widen(frexp(base, &twos));
    wide product = widen(1);
    for (int rest = exponent < 0 ? -exponent : exponent; rest > 0; rest /= 2) {
        product = rest % 2 == 1 ? multiply(product, factor) : product;
        factor = multiply(factor, factor);
    }
    return ldexp((exponent < 0 ? divide(widen(1), product) : product).high, twos * exponent);
}

static double positive_power(double base, double exponent)
{
    if (base == 1) {
        return 1;
    }
    if (base == 0 || isinf(base) || fabs(exponent) > 0x1p70) {
        return (base > 1) == (exponent > 0) ? INFINITY : 0;
    }
    if (exponent == floor(exponent) && fabs(exponent) <= 64) {
        return whole_power(base, (int)exponent);
    }
    return exponent == 0.5 ? sqrt(base) : wide_exp(multiply(wide_log(base), widen(exponent)));
}

double tl_pow(double base, double exponent)
{
    if (exponent == 0 || base == 1) {
        return 1;
    }
    const bool whole = exponent == floor(exponent);
    if (isnan(base) || isnan(exponent) || (base < 0 && isfinite(base) && !whole)) {
        return NAN;
    }
    const bool odd = whole && exponent / 2 != floor(exponent / 2);
    const double size = positive_power(fabs(base), exponent);
    return odd ? copysign(size, base) : size;
}

static tl_quat turn_about(int axis, double degrees)
{
    const double half = fmod(degrees, 720) / 2;
    const double quarters = floor(half / 90 + 0.5);
    const wide radians_a_degree = divide((wide){half_pi[0], half_pi[1]}, widen(90));
    const wide rest = multiply(widen(half - 90 * quarters), radians_a_degree);
    const tl_vec3 part = tl_vec3_scale(tl_vec3_axis(axis), sine_of(quarters, rest));
    return (tl_quat){part.x, part.y, part.z, sine_of(quarters + 1, rest)};
}

/* A symmetry of the cube has components whose squares are multiples of 1/4. */
static double snap(double component)
{
    return copysign(sqrt(floor(4 * component * component + 0.5) / 4), component);
}

tl_quat tl_quat_from_degrees(tl_vec3 angles)
{
    if (!isfinite(angles.x) || !isfinite(angles.y) || !isfinite(angles.z)) {
        return (tl_quat){NAN, NAN, NAN, NAN};
    }
    tl_quat q =
        tl_quat_multiply(turn_about(2, angles.z),
                         tl_quat_multiply(turn_about(1, angles.y), turn_about(0, angles.x)));
    if (fmod(angles.x, 90) == 0 && fmod(angles.y, 90) == 0 && fmod(angles.z, 90) == 0) {
        q = (tl_quat){snap(q.x), snap(q.y), snap(q.z), snap(q.w)};
    }
    /* Adding 0 turns -0 into 0. */
    return (tl_quat){q.x + 0.0, q.y + 0.0, q.z + 0.0, q.w + 0.0};
}
