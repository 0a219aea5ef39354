#include "fields/tables.h"

#include "base/interval.h"

/* The first of the two rising numbers that `value` lies between or beyond, and how far on. */
static size_t locate(const double *numbers, size_t count, double value, double *share)
{
    const size_t low = tl_interval_find(numbers, count - 1, value);
    const size_t high = count > 1 ? low + 1 : low;
    const double gap = numbers[high] - numbers[low];
    *share = gap > 0 ? tl_clamp((value - numbers[low]) / gap, 0, 1) : 0;
    return low;
}

tl_vec3 tl_texture_value(const tl_texture *texture, tl_vec3 point)
{
    tl_vec3 sum = {0, 0, 0};
    if (!tl_bounds_overlap(texture->bounds, (tl_bounds){point, point})) {
        return sum;
    }
    size_t lows[3];
    double shares[3];
    for (int axis = 0; axis < 3; axis++) {
        lows[axis] = locate(texture->nodes[axis], texture->counts[axis], tl_vec3_at(point, axis),
                            &shares[axis]);
    }
    for (size_t corner = 0; corner < 8; corner++) {
        double weight = 1;
        size_t node = 0;
        for (int axis = 2; axis >= 0; axis--) {
            const size_t high = corner >> axis & 1;
            weight *= high ? shares[axis] : 1 - shares[axis];
            node = node * texture->counts[axis] + lows[axis] + high;
        }
        if (weight > 0) {
            sum = tl_vec3_add_scaled(sum, tl_vec3_load(texture->values + 3 * node), weight);
        }
    }
    return sum;
}

double tl_curve_nearest(const tl_curve *curve, tl_vec3 point, double *along)
{
    double least = HUGE_VAL;
    for (size_t i = 0; i + 1 < curve->count; i++) {
        const tl_vec3 edge = tl_vec3_sub(curve->points[i + 1], curve->points[i]);
        const tl_vec3 out = tl_vec3_sub(point, curve->points[i]);
        const double share = tl_clamp(tl_vec3_dot(out, edge) / tl_vec3_dot(edge, edge), 0, 1);
        const tl_vec3 aside = tl_vec3_add_scaled(out, edge, -share);
        if (tl_vec3_dot(aside, aside) < least) {
            least = tl_vec3_dot(aside, aside);
            *along = curve->lengths[i] + share * (curve->lengths[i + 1] - curve->lengths[i]);
        }
    }
    return sqrt(least);
}

tl_vec3 tl_curve_point(const tl_curve *curve, double along)
{
    const double whole = curve->lengths[curve->count - 1];
    double share = 0;
    const size_t i = locate(curve->lengths, curve->count,
                            curve->closed ? along - whole * floor(along / whole) : along, &share);
    return tl_vec3_add_scaled(curve->points[i], tl_vec3_sub(curve->points[i + 1], curve->points[i]),
                              share);
}
