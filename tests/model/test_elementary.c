/* Our elementary functions against the C library's, in long double. */
#include <float.h>
#include <stdbool.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "base/random.h"
#include "support/suite.h"

enum {
    SAMPLES = 20000
};

/* In units of the last place of the right answer. */
static double error_of(double value, long double right)
{
    const double size = fabs((double)right);
    return (double)(fabsl(value - right) / (nextafter(size, INFINITY) - size));
}

/* Of either sign, with its size spread evenly from 2^least to 2^most. */
static double sample(uint64_t key, uint64_t index, double least, double most)
{
    const double size = exp2(least + (most - least) * tl_random_unit(key, index));
    return tl_random_unit(key + 100, index) < 0.5 ? -size : size;
}

TEST(sine_cosine_and_tangent_agree_with_libm_up_to_huge_angles)
{
    double worst = 0;
    double worst_tangent = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        const double x = i % 4 == 0 ? (double)i * (TL_PI / 8) : sample(1, i, -20, i % 2 ? 6 : 50);
        worst = fmax(worst, fmax(error_of(tl_sin(x), sinl(x)), error_of(tl_cos(x), cosl(x))));
        worst_tangent = fmax(worst_tangent, error_of(tl_tan(x), tanl(x)));
    }
    ck_assert_double_lt(worst, 2);
    ck_assert_double_lt(worst_tangent, 3);
}

TEST(atan2_exp_log_and_pow_agree_with_libm)
{
    double worst = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        const double a = sample(2, i, -10, 9.4);
        const double b = sample(3, i, -10, 6);
        const double any = fabs(sample(4, i, -1070, 1023));
        worst = fmax(worst, error_of(tl_atan2(a, b), atan2l(a, b)));
        worst = fmax(worst, error_of(tl_exp(a), expl(a)));
        worst = fmax(worst, error_of(tl_log(any), logl(any)));
        worst = fmax(worst, error_of(tl_log(1 + b / 100), logl(1 + b / 100)));
        worst = fmax(worst, error_of(tl_pow(fabs(a), b), powl(fabs(a), b)));
        worst = fmax(worst, error_of(tl_pow(a, floor(b)), powl(a, floor(b))));
    }
    ck_assert_double_lt(worst, 2);
}

static bool same(double value, double right)
{
    const bool close = value == right || (isfinite(right) && error_of(value, right) <= 1);
    return isnan(right) ? isnan(value) : close && !signbit(value) == !signbit(right);
}

TEST(zeros_infinities_and_nan_give_what_libm_gives)
{
    const double values[] = {0,    -0.0,    1,       -1,       2,         -3, 0.5,
                             -0.5, DBL_MAX, DBL_MIN, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < TL_COUNT(values); i++) {
        const double a = values[i];
        ck_assert_msg(same(tl_exp(a), exp(a)) && same(tl_log(a), log(a)), "%g", a);
        ck_assert_msg(a == DBL_MAX || same(tl_sin(a), sin(a)), "%g", a);
        for (size_t j = 0; j < TL_COUNT(values); j++) {
            const double b = values[j];
            ck_assert_msg(same(tl_pow(a, b), pow(a, b)), "pow(%g, %g)", a, b);
            ck_assert_msg(same(tl_atan2(a, b), atan2(a, b)), "atan2(%g, %g)", a, b);
        }
    }
}

TEST(whole_powers_are_exact)
{
    ck_assert(tl_pow(10, 22) == 1e22 && tl_pow(10, -3) == 0.001 && tl_pow(-3, 5) == -243);
}

TEST(rotations_turn_about_fixed_x_then_y_then_z)
{
    const tl_quat q = tl_quat_from_degrees((tl_vec3){90, 30, 90});
    const tl_vec3 turned = tl_quat_rotate(q, (tl_vec3){0, 1, 0});
    ck_assert_double_eq_tol(turned.x, 0, 1e-15);
    ck_assert_double_eq_tol(turned.y, 0.5, 1e-15);
    ck_assert_double_eq_tol(turned.z, sqrt(0.75), 1e-15);
}

TEST(right_angles_give_exact_quaternions)
{
    const tl_quat half = tl_quat_from_degrees((tl_vec3){0, 0, 180 + 720 * 1000});
    ck_assert(half.x == 0 && half.y == 0 && half.z == 1 && half.w == 0);
    const tl_quat quarter = tl_quat_from_degrees((tl_vec3){-90, 0, 0});
    ck_assert(quarter.x == -sqrt(0.5) && quarter.y == 0 && quarter.w == sqrt(0.5));
    const tl_vec3 cycled =
        tl_quat_rotate(tl_quat_from_degrees((tl_vec3){90, 0, 90}), (tl_vec3){1, 2, 3});
    ck_assert(cycled.x == 3 && cycled.y == 1 && cycled.z == 2);
}
