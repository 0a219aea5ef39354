#include "fields/pull.h"

/* The velocity halfway through the interval, by an implicit step towards the flow in which the two
 * quadratic drags cancel. The speed at its start would make a strong drag overshoot. */
static tl_vec3 halfway_velocity(const tl_pull *pull, const tl_passage *passage, tl_vec3 flow,
                                double quadratic)
{
    const double time = passage->duration / 2;
    const tl_vec3 steady =
        tl_vec3_add_scaled(tl_vec3_add(pull->acceleration, passage->gravity), flow, -pull->rate);
    const tl_vec3 free = tl_vec3_add_scaled(tl_vec3_sub(passage->velocity, flow), steady, time);
    const double linear = 1 + pull->rate * time;
    const double root = sqrt(linear * linear + 4 * quadratic * time * tl_vec3_length(free));
    return tl_vec3_add_scaled(flow, free, 2 / (linear + root));
}

static void add_quadratic_drags(tl_pull *pull, const tl_influence *influence,
                                const tl_passage *passage)
{
    const double air = influence->airy ? passage->drag : 0;
    const double field = tl_max(influence->quadratic, 0);
    if (air + field > 0) {
        const tl_vec3 flow = tl_vec3_scale(influence->air, air / (air + field));
        const tl_vec3 velocity = halfway_velocity(pull, passage, flow, air + field);
        const double rate = air * tl_vec3_length(tl_vec3_sub(velocity, influence->air));
        pull->acceleration = tl_vec3_add_scaled(pull->acceleration, influence->air, rate);
        pull->rate += rate + field * tl_vec3_length(velocity);
    }
}

tl_pull tl_pull_of(const tl_influence *influence, const tl_passage *passage)
{
    const double duration = passage->duration;
    tl_pull pull = {influence->acceleration, influence->gyration, influence->rate};
    if (influence->quadratic < 0) {
        pull.rate += influence->quadratic * tl_vec3_length(passage->velocity);
    }
    if (pull.rate < 0) {
        pull.acceleration = tl_vec3_add_scaled(pull.acceleration, passage->velocity, -pull.rate);
        pull.rate = 0;
    }
    add_quadratic_drags(&pull, influence, passage);
    /* A swing too quick for the interval is damped, as an implicit step would damp it. */
    const double excess = influence->stiffness * duration * duration - 1;
    if (excess > 0) {
        pull.rate += 2 * excess / duration;
    }
    return pull;
}

double tl_influence_rate(const tl_influence *influence, tl_vec3 velocity, double drag)
{
    const double air =
        influence->airy ? drag * tl_vec3_length(tl_vec3_sub(velocity, influence->air)) : 0;
    const double field =
        influence->quadratic != 0 ? fabs(influence->quadratic) * tl_vec3_length(velocity) : 0;
    return fabs(influence->rate) + field + air;
}

double tl_influence_frequency(const tl_influence *influence, tl_vec3 velocity, double drag)
{
    return sqrt(influence->stiffness) + tl_vec3_length(influence->gyration) +
           tl_influence_rate(influence, velocity, drag) +
           influence->sharpness * tl_vec3_length(velocity) / 4;
}

tl_vec3 tl_influence_at_rest(const tl_influence *influence, double drag)
{
    const double rate = influence->airy ? drag * tl_vec3_length(influence->air) : 0;
    return tl_vec3_add_scaled(influence->acceleration, influence->air, rate);
}

double tl_influence_load(const tl_influence *influence, double drag, double shortest)
{
    const double rate = influence->rate + drag * tl_vec3_length(influence->air);
    return tl_vec3_length(tl_influence_at_rest(influence, drag)) /
           tl_max(rate * shortest / TL_STEEPEST_DRAG, 1);
}

tl_vec3 tl_pull_kick(const tl_pull *pull, tl_vec3 velocity, tl_vec3 gain, double duration)
{
    /* (1 - exp(-x)) / x, with the exponential's series to its cube. */
    const double x = pull->rate * duration;
    const double series = 1 + x * (0.5 + x / 6);
    const double share = series / (1 + x * series);
    const tl_vec3 straight = tl_vec3_add_scaled(
        gain, tl_vec3_add_scaled(pull->acceleration, velocity, -pull->rate), duration);
    const tl_vec3 turn = tl_vec3_scale(pull->gyration, share * duration / 2);
    /* The mean of the velocities before and after solves mean = known + mean × turn. */
    const tl_vec3 known = tl_vec3_add_scaled(velocity, straight, share / 2);
    const tl_vec3 mean =
        tl_vec3_scale(tl_vec3_add_scaled(tl_vec3_add(known, tl_vec3_cross(known, turn)), turn,
                                         tl_vec3_dot(known, turn)),
                      1 / (1 + tl_vec3_dot(turn, turn)));
    return tl_vec3_add_scaled(tl_vec3_add_scaled(velocity, straight, share),
                              tl_vec3_cross(mean, turn), 2);
}
