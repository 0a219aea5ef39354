/* How a body and the vertices that are tied to it give way together. */
#include "deformable/ties.h"

static tl_mobility multiply(const tl_mobility *a, const tl_mobility *b)
{
    tl_mobility product = {{{0}}};
    for (int i = 0; i < 6; i++) {
        for (int k = 0; k < 6; k++) {
            for (int j = 0; j < 6; j++) {
                product.at[i][j] += a->at[i][k] * b->at[k][j];
            }
        }
    }
    return product;
}

static void set_column(tl_mobility *matrix, int column, tl_screw values)
{
    for (int axis = 0; axis < 3; axis++) {
        matrix->at[axis][column] = tl_vec3_at(values.linear, axis);
        matrix->at[3 + axis][column] = tl_vec3_at(values.angular, axis);
    }
}

tl_screw tl_mobility_apply(const tl_mobility *mobility, tl_screw impulse)
{
    double out[6];
    for (int i = 0; i < 6; i++) {
        const double *row = mobility->at[i];
        out[i] = tl_vec3_dot((tl_vec3){row[0], row[1], row[2]}, impulse.linear) +
                 tl_vec3_dot((tl_vec3){row[3], row[4], row[5]}, impulse.angular);
    }
    return (tl_screw){{out[0], out[1], out[2]}, {out[3], out[4], out[5]}};
}

static tl_mobility body_alone(const tl_partner *partner)
{
    tl_mobility alone;
    for (int column = 0; column < 6; column++) {
        set_column(&alone, column, tl_partner_answer(partner, tl_screw_axis(column)));
    }
    return alone;
}

void tl_riders_add(tl_riders *riders, tl_vec3 arm, double mass)
{
    riders->mass += mass;
    riders->moment = tl_vec3_add_scaled(riders->moment, arm, mass);
    riders->spread = tl_sym3_add(riders->spread, tl_sym3_scale(tl_sym3_outer(arm), mass));
}

/* The tied vertices, with their masses or with 1 kg each. */
static tl_riders riders_of(const tl_grip *grip, bool weighed)
{
    tl_riders riders = {0};
    for (size_t n = 0; n < grip->count; n++) {
        const tl_body_pin *tie = grip->ties[n];
        tl_riders_add(&riders, tie->arm, !tie->one->awake ? 0 : weighed ? tie->mass : 1);
    }
    return riders;
}

tl_sym3 tl_grip_inertia(const tl_grip *grip)
{
    return tl_inertia_from_spread(riders_of(grip, true).spread);
}

/* From a velocity and a spin to their momenta. */
static tl_mobility inertia_of(tl_riders riders)
{
    const double mass = riders.mass;
    const tl_vec3 moment = riders.moment;
    const tl_sym3 turning = tl_inertia_from_spread(riders.spread);
    tl_mobility inertia;
    for (int axis = 0; axis < 3; axis++) {
        const tl_vec3 unit = tl_vec3_axis(axis);
        set_column(&inertia, axis,
                   (tl_screw){tl_vec3_scale(unit, mass), tl_vec3_cross(moment, unit)});
        set_column(&inertia, 3 + axis,
                   (tl_screw){tl_vec3_cross(unit, moment), tl_sym3_apply(&turning, unit)});
    }
    return inertia;
}

/* (1 + W A)⁻¹ W, which needs no inverse of W, where locks leave zeros. The leading minors of
 * 1 + W A are positive, but for the coupling of a body's axes, so the rows are pivoted. */
tl_mobility tl_mobility_with_riders(const tl_partner *partner, const tl_riders *riders)
{
    tl_mobility right = body_alone(partner);
    const tl_mobility inertia = inertia_of(*riders);
    tl_mobility left = multiply(&right, &inertia);
    int order[6] = {0, 1, 2, 3, 4, 5};
    for (int i = 0; i < 6; i++) {
        left.at[i][i] += 1;
    }
    for (int k = 0; k < 6; k++) {
        for (int i = k + 1; k >= 3 && i < 6; i++) {
            if (fabs(left.at[order[i]][k]) > fabs(left.at[order[k]][k])) {
                const int other = order[k];
                order[k] = order[i];
                order[i] = other;
            }
        }
        const int pivot = order[k];
        const double inverse = 1 / left.at[pivot][k];
        for (int i = 0; i < 6; i++) {
            const double factor = left.at[i][k] * inverse;
            for (int j = 0; i != pivot && j < 6; j++) {
                left.at[i][j] -= factor * left.at[pivot][j];
                right.at[i][j] -= factor * right.at[pivot][j];
            }
        }
    }
    tl_mobility whole;
    for (int k = 0; k < 6; k++) {
        const double inverse = 1 / left.at[order[k]][k];
        for (int j = 0; j < 6; j++) {
            whole.at[k][j] = right.at[order[k]][j] * inverse;
        }
    }
    return whole;
}

tl_mobility tl_mobility_of_grip(const tl_grip *grip)
{
    const tl_riders riders = riders_of(grip, true);
    return tl_mobility_with_riders(grip->partner, &riders);
}

/* The eighth root of the trace of the eighth power is at most 25 % above the greatest eigenvalue.
 */
double tl_grip_share(const tl_grip *grip)
{
    const tl_mobility alone = body_alone(grip->partner);
    const tl_mobility inertia = inertia_of(riders_of(grip, false));
    tl_mobility power = multiply(&alone, &inertia);
    for (int n = 0; n < 3; n++) {
        power = multiply(&power, &power);
    }
    double trace = 0;
    for (int i = 0; i < 6; i++) {
        trace += power.at[i][i];
    }
    return trace > 0 ? 1 / (grip->shares * sqrt(sqrt(sqrt(trace)))) : HUGE_VAL;
}

tl_mobility tl_tie_mobility(const tl_body_pin *tie)
{
    tl_mobility own;
    for (int column = 0; column < 6; column++) {
        tl_screw impulse = tl_screw_axis(column);
        impulse.angular = tl_vec3_add(impulse.angular, tl_vec3_cross(tie->arm, impulse.linear));
        tl_screw change = tl_mobility_apply(&tie->grip->mobility, impulse);
        change.linear = tl_vec3_add(change.linear, tl_vec3_cross(change.angular, tie->arm));
        set_column(&own, column, tl_screw_scale(change, tie->grip->shares));
    }
    return own;
}
