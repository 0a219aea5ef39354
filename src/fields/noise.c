#include "fields/noise.h"

#include "base/random.h"

/* Odd, and unrelated, so that no two nodes near each other have one counter. */
static const uint64_t strides[4] = {0x9e3779b97f4a7c15U, 0xc2b2ae3d27d4eb4fU, 0x165667b19e3779f9U,
                                    0xd6e8feb86659fd93U};

/* The root mean square of the curl's sum in 2D and 3D, by Monte Carlo integration. */
static const double curl_sizes[2] = {0.721, 0.604};

/* Where a coordinate lies between two nodes. */
typedef struct span {
    uint64_t counters[2];
    double offsets[2];
    double weights[2];
    double slopes[2];
} span;

/* The quintic blend (Perlin 2002) has two continuous derivatives. */
static span span_at(uint64_t key, int axis, double coordinate)
{
    const double shift = (double)(key >> 16 * axis & 0xffff) * 0x1p-16;
    const double place = tl_clamp(coordinate + shift, -0x1p52, 0x1p52);
    const double node = floor(place);
    const double u = place - node;
    const double weight = u * u * u * (10 + u * (6 * u - 15));
    const double slope = 30 * u * u * (1 - u) * (1 - u);
    const uint64_t counter = (uint64_t)(int64_t)node * strides[axis];
    return (span){
        {counter, counter + strides[axis]}, {u, u - 1}, {1 - weight, weight}, {-slope, slope}};
}

typedef struct cell {
    span spans[4];
    int corners;  /* in space */
    int instants; /* 1 if time stands still */
} cell;

static cell cell_at(uint64_t key, tl_vec3 point, double time, int dimensions)
{
    const span flat = {.weights = {1, 0}};
    return (cell){{span_at(key, 0, point.x), span_at(key, 1, point.y),
                   dimensions == 3 ? span_at(key, 2, point.z) : flat,
                   time != 0 ? span_at(0, 3, time) : flat},
                  1 << dimensions,
                  time != 0 ? 2 : 1};
}

static uint64_t draw(uint64_t key, const cell *in, int corner, int instant)
{
    const span *s = in->spans;
    return tl_mix(key + s[0].counters[corner & 1] + s[1].counters[corner >> 1 & 1] +
                  s[2].counters[corner >> 2] + s[3].counters[instant]);
}

/* One of the three numbers from -1 to 1 in a draw. */
static double part(uint64_t bits, int index)
{
    return ((double)(int32_t)(bits >> 21 * index & 0x1fffff) + 0.5) * 0x1p-20 - 1;
}

double tl_noise_value(uint64_t key, tl_vec3 point, double time, int dimensions)
{
    const cell in = cell_at(key, point, time, dimensions);
    const span *s = in.spans;
    double sum = 0;
    for (int corner = 0; corner < in.corners; corner++) {
        double value = 0;
        for (int instant = 0; instant < in.instants; instant++) {
            value += s[3].weights[instant] * part(draw(key, &in, corner, instant), 0);
        }
        sum += s[0].weights[corner & 1] * s[1].weights[corner >> 1 & 1] *
               s[2].weights[corner >> 2] * value;
    }
    return sum;
}

/* Curl noise (Bridson, Hourihan and Nordenstam 2007). Each node has a random uniform flow g, whose
 * potential is g × offset / (dimensions - 1), and the potentials are blended. */
tl_vec3 tl_noise_curl(uint64_t key, tl_vec3 point, double time, int dimensions)
{
    const cell in = cell_at(key, point, time, dimensions);
    const span *s = in.spans;
    tl_vec3 sum = {0, 0, 0};
    for (int corner = 0; corner < in.corners; corner++) {
        tl_vec3 flow = {0, 0, 0};
        for (int instant = 0; instant < in.instants; instant++) {
            const uint64_t bits = draw(key, &in, corner, instant);
            const tl_vec3 drawn = {part(bits, 0), part(bits, 1),
                                   dimensions == 3 ? part(bits, 2) : 0};
            flow = tl_vec3_add_scaled(flow, drawn, s[3].weights[instant]);
        }
        const int i = corner & 1;
        const int j = corner >> 1 & 1;
        const int k = corner >> 2;
        const tl_vec3 w = {s[0].weights[i], s[1].weights[j], s[2].weights[k]};
        const tl_vec3 slope = {s[0].slopes[i] * w.y * w.z, w.x * s[1].slopes[j] * w.z,
                               w.x * w.y * s[2].slopes[k]};
        const tl_vec3 offset = {s[0].offsets[i], s[1].offsets[j], s[2].offsets[k]};
        sum = tl_vec3_add_scaled(sum, flow, w.x * w.y * w.z);
        sum = tl_vec3_add_scaled(sum, tl_vec3_cross(slope, tl_vec3_cross(flow, offset)),
                                 dimensions == 3 ? 0.5 : 1);
    }
    const double *blend = s[3].weights;
    return tl_vec3_scale(
        sum, 1 / (curl_sizes[dimensions - 2] * sqrt(blend[0] * blend[0] + blend[1] * blend[1])));
}
