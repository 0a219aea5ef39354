#include "deformable/closest.h"

enum {
    MOST_ADVANCES = 24
};

/* The squared sine of the angle below which segments count as nearly parallel. */
static const double nearly_parallel = 1e-3;

static tl_closest complete(const tl_vec3 points[4], double a, double b, double c, double d)
{
    tl_closest closest = {.weights = {a, b, c, d}};
    tl_vec3 span = tl_vec3_scale(tl_vec3_sub(points[1], points[0]), b);
    span = tl_vec3_add_scaled(span, tl_vec3_sub(points[2], points[0]), c);
    span = tl_vec3_add_scaled(span, tl_vec3_sub(points[3], points[0]), d);
    closest.distance = tl_vec3_length(span);
    closest.normal = tl_vec3_scale(span, closest.distance > 0 ? 1 / closest.distance : 0);
    return closest;
}

static double share_of(double part, double whole)
{
    return part <= 0 ? 0 : part >= whole ? 1 : part / whole;
}

static tl_closest point_and_triangle(const tl_vec3 points[4])
{
    const tl_vec3 *corners = points + 1;
    const tl_vec3 u = tl_vec3_sub(corners[1], corners[0]);
    const tl_vec3 v = tl_vec3_sub(corners[2], corners[0]);
    const tl_vec3 normal = tl_vec3_cross(u, v);
    const tl_vec3 turned = tl_vec3_cross(normal, tl_vec3_sub(points[0], corners[0]));
    const double whole = tl_vec3_dot(normal, normal);
    const double second = tl_vec3_dot(turned, v);
    const double third = -tl_vec3_dot(turned, u);
    if (second > 0 && third > 0 && second + third < whole) {
        const double b = second / whole;
        const double c = third / whole;
        return complete(points, 1, b + c - 1, -b, -c);
    }
    const double inside[3] = {whole - second - third, second, third};
    double weights[3] = {1, 0, 0};
    double least = HUGE_VAL;
    for (int far = 0; far < 3; far++) {
        if (inside[far] > 0) {
            continue;
        }
        const int from = (far + 1) % 3;
        const int to = (far + 2) % 3;
        const tl_vec3 side = tl_vec3_sub(corners[to], corners[from]);
        const tl_vec3 arm = tl_vec3_sub(points[0], corners[from]);
        const double share = share_of(tl_vec3_dot(arm, side), tl_vec3_dot(side, side));
        const tl_vec3 span = tl_vec3_add_scaled(arm, side, -share);
        if (tl_vec3_dot(span, span) < least) {
            least = tl_vec3_dot(span, span);
            weights[far] = 0;
            weights[from] = 1 - share;
            weights[to] = share;
        }
    }
    return complete(points, 1, -weights[0], -weights[1], -weights[2]);
}

/* `inertia` draws the first guess towards the share `before`. */
static tl_closest two_segments(const tl_vec3 points[4], double before, double inertia)
{
    const tl_vec3 u = tl_vec3_sub(points[1], points[0]);
    const tl_vec3 v = tl_vec3_sub(points[3], points[2]);
    const tl_vec3 arm = tl_vec3_sub(points[2], points[0]);
    const tl_vec3 normal = tl_vec3_cross(u, v);
    const double uu = tl_vec3_dot(u, u);
    const double uv = tl_vec3_dot(u, v);
    const double vv = tl_vec3_dot(v, v);
    const double pull = inertia * uu * vv;
    const double guess = share_of(tl_vec3_dot(tl_vec3_cross(arm, v), normal) + pull * before,
                                  tl_vec3_dot(normal, normal) + pull);
    const double t = share_of(guess * uv - tl_vec3_dot(arm, v), vv);
    const double s = share_of(t * uv + tl_vec3_dot(arm, u), uu);
    return complete(points, 1 - s, s, t - 1, -t);
}

tl_closest tl_closest_points(const tl_vec3 points[4], int split)
{
    return split == 1 ? point_and_triangle(points) : two_segments(points, 0, 0);
}

tl_closest tl_closest_since(const tl_vec3 points[4], double before)
{
    return two_segments(points, before, nearly_parallel);
}

/* The share of the moves for which a plane across `normal` keeps them `limit` apart. */
static double time_apart(const tl_vec3 points[4], const tl_vec3 moves[4], int split, double limit,
                         tl_vec3 normal)
{
    double time = HUGE_VAL;
    for (int i = 0; i < split; i++) {
        for (int j = split; j < 4; j++) {
            const double closing = tl_vec3_dot(tl_vec3_sub(moves[j], moves[i]), normal);
            const double room = tl_vec3_dot(tl_vec3_sub(points[i], points[j]), normal) - limit;
            time = closing > 0 ? tl_min(time, tl_max(room, 0) / closing) : time;
        }
    }
    return time;
}

/* Conservative advancement (Mirtich 1996), which errs only towards yes. */
bool tl_come_within(const tl_vec3 points[4], const tl_vec3 moves[4], int split, double limit,
                    tl_closest *closest)
{
    tl_vec3 now[4] = {points[0], points[1], points[2], points[3]};
    tl_closest found = *closest;
    double time = 0;
    for (int n = 0; n < MOST_ADVANCES; n++) {
        time += time_apart(now, moves, split, limit, found.normal);
        if (time >= 1) {
            return false;
        }
        for (int i = 0; i < 4; i++) {
            now[i] = tl_vec3_add_scaled(points[i], moves[i], time);
        }
        found = tl_closest_points(now, split);
        if (found.distance <= 1.01 * limit) {
            break;
        }
    }
    *closest = found;
    return true;
}
