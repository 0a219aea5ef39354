/* How short a substep a chain wishes for. It is stable at any, so this is for accuracy. */
#include "base/elementary.h"
#include "deformable/chain.h"

/* rad in a substep: of the slowest vibrations, and of an edge. */
static const double accurate_phase = 0.07;
static const double longest_turn = 0.15;

/* Substeps of that, after which the speeds need another look: a whip's rise quickly. */
static const double longest_round = 6;

/* Edges that one part may pass another by in a substep, since a jerk can turn that into turning. */
static const double longest_pass = 1;

/* A vibration that turns up to the first in a step, in rad, is followed in full. Beyond the second,
 * where no recording could show it, it is given up. */
static const double plain_phase = 4;
static const double hidden_phase = 8;

static double pace_of_vibration(double stiffness, double mass, double step)
{
    const double phase = sqrt(stiffness / mass) * step;
    if (!(phase > 0 && phase < HUGE_VAL)) {
        return 0;
    }
    const double fading = tl_min(hidden_phase / phase, 1);
    return tl_min(phase, plain_phase) * fading * fading / (accurate_phase * step);
}

static double pace_of_motion(const tl_chain *chain)
{
    const tl_record *records = chain->all->velocity + chain->one->first;
    const int64_t *torn = chain->all->torn + chain->one->first_edge;
    tl_vec3 before = tl_vec3_load(records[0].value);
    tl_vec3 least = before;
    tl_vec3 most = before;
    double turning = 0;
    double passing = 0;
    for (size_t i = 0; i < chain->count; i++) {
        const tl_vec3 velocity = tl_vec3_load(records[i + 1].value);
        const tl_vec3 across = torn[i] != 0 ? (tl_vec3){0} : tl_vec3_sub(velocity, before);
        const double length = chain->rests[i].length;
        least = torn[i] != 0 ? velocity : tl_vec3_min(least, velocity);
        most = torn[i] != 0 ? velocity : tl_vec3_max(most, velocity);
        const tl_vec3 spread = tl_vec3_sub(most, least);
        passing = tl_max(passing, tl_vec3_dot(spread, spread));
        turning = tl_max(turning, tl_vec3_dot(across, across) / (length * length));
        before = velocity;
    }
    return tl_max(sqrt(turning) / longest_turn,
                  sqrt(passing) * (double)chain->count / (longest_pass * chain->length));
}

/* The least mass and inertia among the bodies that it carries; 0 if it has none. */
static void find_burden(const tl_chain *chain, double *mass, double *inertia)
{
    const tl_deformable_def *def = chain->one->def;
    double inverse_mass = 0;
    double inverse_inertia = 0;
    for (size_t i = 0; i < def->pin_count; i++) {
        const tl_partner *partner =
            def->pins[i].body < 0 ? NULL : tl_partner_of(chain->all, (size_t)def->pins[i].body);
        if (partner != NULL && partner->yields) {
            const tl_sym3 *turning = &partner->inverse_inertia;
            inverse_mass = tl_max(inverse_mass, 1 / partner->def->mass.mass);
            inverse_inertia =
                tl_max(inverse_inertia, tl_max(turning->xx, tl_max(turning->yy, turning->zz)));
        }
    }
    *mass = inverse_mass > 0 ? 1 / inverse_mass : 0;
    *inertia = inverse_inertia > 0 ? 1 / inverse_inertia : 0;
}

/* Rayleigh's estimates for a bar, a string and a beam, with a mass at the end or in the middle. */
static double pace_of_vibrations(const tl_chain *chain)
{
    const tl_deformable_def *def = chain->one->def;
    const double step = chain->all->model->step;
    const double length = chain->free_length;
    const double own = chain->mass * length / chain->length;
    double mass = 0;
    double inertia = 0;
    find_burden(chain, &mass, &inertia);
    double pace = 0;
    if (def->stiffness < HUGE_VAL) {
        const double tension = tl_max(chain->memories[chain->count / 2].tension, 0);
        const double ends = chain->overhangs || mass > 0 ? 1 : 4;
        pace = tl_max(pace_of_vibration(ends * def->stiffness / length, 0.4 * own + mass, step),
                      pace_of_vibration(4 * tension / length, 0.4 * own, step));
    }
    const double beam = def->bending / (length * length * length);
    const double bending = chain->overhangs || mass > 0
                               ? pace_of_vibration(3 * beam, 0.243 * own + mass, step)
                               : pace_of_vibration(192 * beam, 0.383 * own, step);
    return tl_max(tl_max(pace, bending), pace_of_vibration(def->twisting / length, inertia, step));
}

void tl_chain_plan(const tl_chain *chain, tl_deformable_plan *plan)
{
    if (chain->free_length == 0) {
        return;
    }
    const double weight = plan->gravity * fabs(chain->one->def->gravity_weight);
    const double swing = sqrt(1.5 * weight / chain->length) / accurate_phase;
    const double motion = pace_of_motion(chain);
    const double pace = tl_max(tl_max(swing, motion), pace_of_vibrations(chain));
    plan->wished = pace > 0 ? tl_min(plan->wished, 1 / pace) : plan->wished;
    plan->round = motion > 0 ? tl_min(plan->round, longest_round / motion) : plan->round;
}
