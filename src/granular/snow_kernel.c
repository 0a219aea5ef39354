/* Snow packs and cracks where a principal strain passes its limit (Stomakhin et al. 2013). */
#include "granular/yield_lanes.h"

enum {
    SWEEPS = 3 /* of Jacobi's method, which then has a float's digits */
};

/* The logarithm of the most that snow loosens, and of the most that it packs. */
static const float loosest = 0.5F;
static const float tightest = -2;

static tl_floats magnitude(tl_floats value)
{
    return (tl_floats)((tl_words)value & 0x7fffffff);
}

/* Zeroes the term between axes `a` and `b`, and turns the directions with it. */
static void rotate(tl_tensors *strain, tl_vectors directions[3], int a, int b)
{
    tl_floats *t = strain->at;
    const int c = 3 - a - b;
    const tl_floats half = 0.5F * (t[b] - t[a]);
    /* Flushed, so that no square is a denormal. */
    const tl_floats across = t[tl_term(a, b)] + 0x1p-24F - 0x1p-24F;
    const tl_floats sum = magnitude(half) + tl_root(half * half + across * across) + 1e-30F;
    const tl_floats tangent = across / tl_select(half < 0.0F, -sum, sum);
    const tl_floats cosine = 1.0F / tl_root(1.0F + tangent * tangent);
    const tl_floats sine = tangent * cosine;
    const tl_floats first = t[tl_term(a, c)];
    const tl_floats second = t[tl_term(b, c)];
    t[a] -= tangent * across;
    t[b] += tangent * across;
    t[tl_term(a, b)] = tl_splat(0);
    t[tl_term(a, c)] = cosine * first - sine * second;
    t[tl_term(b, c)] = sine * first + cosine * second;
    for (int axis = 0; axis < 3; axis++) {
        const tl_floats old = directions[a].at[axis];
        directions[a].at[axis] = cosine * old - sine * directions[b].at[axis];
        directions[b].at[axis] = sine * old + cosine * directions[b].at[axis];
    }
}

/* Leaves the principal strains on the diagonal. */
static void diagonalize(tl_tensors *strain, tl_vectors directions[3], int dimensions)
{
    for (int axis = 0; axis < 3; axis++) {
        directions[axis] = (tl_vectors){0};
        directions[axis].at[axis] = tl_splat(1);
    }
    for (int turn = 0; turn < (dimensions == 3 ? 3 * SWEEPS : 1); turn++) {
        rotate(strain, directions, turn % 3 == 2, turn % 3 == 0 ? 1 : 2);
    }
}

/* The expansion that is left once some is lost. Cutting one principal strain of a shear leaves a
 * change of volume, against which the stress that is left must not do more work than it absorbs in
 * the shear. `absorbed` is that work over half the shear modulus. */
static tl_floats affordable(const tl_granular_material *material, tl_floats expansion,
                            tl_floats lost, tl_floats absorbed)
{
    const tl_floats half = 0.5F * expansion;
    const tl_floats room =
        tl_root(half * half + 0.5F * material->shear / material->bulk * tl_positive(absorbed));
    return tl_lesser(tl_greater(expansion - lost, half - room), half + room);
}

void TL_VARIANT(tl_granular_pack)(const tl_granular_material *material, void *strains,
                                  int dimensions)
{
    tl_strains *all = strains;
    const tl_floats scale =
        tl_packed_strength(material, all->swell) / tl_packed_hardness(material, all->swell);
    const tl_floats low = -material->critical[0] * scale;
    const tl_floats high = material->critical[1] * scale;
    /* No principal strain is further from their mean than 2 / √3 of the root of their J₂. */
    const tl_floats mean = all->expansion * (1.0F / 3);
    const tl_floats distortion = tl_second_invariant(&all->shape, dimensions);
    const tl_floats spread = 0.578F * tl_root(distortion);
    const tl_ints may_yield = (mean - spread < low) | (mean + spread > high);
    if (!tl_any(may_yield)) {
        return;
    }
    const tl_floats shift = mean - 0.5F * tl_mean_normal(&all->shape);
    tl_tensors strain = {0};
    for (int term = 0; term < 2 * dimensions; term++) {
        strain.at[term] = 0.5F * all->shape.at[term] + (term < 3 ? shift : tl_splat(0));
    }
    tl_vectors directions[3];
    diagonalize(&strain, directions, dimensions);
    tl_tensors lost = {0};
    for (int k = 0; k < 3; k++) {
        const tl_floats beyond = strain.at[k] - tl_lesser(tl_greater(strain.at[k], low), high);
        for (int a = 0; a < 3; a++) {
            for (int b = 0; b <= a; b++) {
                lost.at[tl_term(a, b)] += beyond * directions[k].at[a] * directions[k].at[b];
            }
        }
    }
    const tl_floats third = tl_mean_normal(&lost);
    for (int term = 0; term < 2 * dimensions; term++) {
        const tl_floats change = 2.0F * (term < 3 ? lost.at[term] - third : lost.at[term]);
        all->shape.at[term] =
            tl_select(may_yield, all->shape.at[term] - change, all->shape.at[term]);
    }
    const tl_floats slip = tl_root((4.0F / 3) * tl_second_invariant(&lost, dimensions));
    const tl_floats absorbed =
        distortion - tl_second_invariant(&all->shape, dimensions) - 3.0F * slip * slip;
    const tl_floats left = affordable(material, all->expansion, 3.0F * third, absorbed);
    const tl_floats swell = tl_limit(all->swell + (all->expansion - left), tightest, loosest);
    all->expansion = tl_select(may_yield, left, all->expansion);
    all->swell = tl_select(may_yield, swell, all->swell);
    all->plastic = tl_select(may_yield, all->plastic + slip, all->plastic);
}
