#include "model/track.h"
#include "support/suite.h"

static const double times[] = {1, 2, 4, 5};
static const tl_vec3 values[] = {{0, 0, 0}, {1, 0, -2}, {9, 0, -2}, {0, 0, 0}};

static double x_at(tl_interpolation interpolation, bool loop, double time)
{
    const tl_track track = {.key_count = 4, times, values, interpolation, loop};
    return tl_track_value(&track, time).x;
}

TEST(a_track_passes_through_its_keys_and_holds_its_ends)
{
    for (tl_interpolation how = 0; how <= TL_INTERPOLATE_STEP; how++) {
        for (int i = 0; i < 4; i++) {
            ck_assert(x_at(how, false, times[i]) == values[i].x);
        }
        ck_assert(x_at(how, false, -7) == 0 && x_at(how, false, 70) == 0);
    }
    ck_assert(x_at(TL_INTERPOLATE_LINEAR, false, 2.5) == 3);
    ck_assert(x_at(TL_INTERPOLATE_STEP, false, 3.99) == 1);
}

TEST(a_loop_repeats_from_the_first_time_to_the_last)
{
    ck_assert(x_at(TL_INTERPOLATE_LINEAR, true, 2.5 + 3 * 4) == 3);
    ck_assert(x_at(TL_INTERPOLATE_LINEAR, true, 2.5 - 4) == 3);
}

TEST(a_smooth_track_has_no_kink_and_no_overshoot)
{
    const double h = 1e-6;
    for (int i = 0; i < 4; i++) {
        const double before = values[i].x - x_at(TL_INTERPOLATE_SMOOTH, false, times[i] - h);
        const double after = x_at(TL_INTERPOLATE_SMOOTH, false, times[i] + h) - values[i].x;
        ck_assert_double_eq_tol(before / h, after / h, 1e-3);
    }
    for (int i = 0; i <= 400; i++) {
        const double x = x_at(TL_INTERPOLATE_SMOOTH, false, 1 + i / 100.0);
        ck_assert(x >= 0 && x <= (i <= 100 ? 1 : 9));
    }
}
