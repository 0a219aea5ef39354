/* For kernels: the pressure of a vector of particles, and the return of their strain to what the
 * material bears. */
#ifndef TALUS_GRANULAR_YIELD_LANES_H
#define TALUS_GRANULAR_YIELD_LANES_H

#include "granular/strain_lanes.h"

/* Shear dilates a solid by at most this: from dense sand to its critical state. */
#define TL_MOST_DILATION 0.08F

/* Softening leaves at least this share of the cohesion. */
#define TL_RESIDUAL_COHESION 0.1F

/* As the columns of tl_granular. */
typedef struct tl_strains {
    tl_tensors shape;
    tl_floats expansion, swell, pressure, plastic;
    tl_floats interlock; /* Pa; the least strength, in shear and in tension */
} tl_strains;

/* Within the kernel of snow: limits the principal strains. */
typedef void tl_packing_task(const tl_granular_material *material, void *strains, int dimensions);
TL_DECLARE_VARIANTS(tl_packing_task, tl_granular_pack);

/* From 1 at the tensile strength to 0 where it has come apart. */
TL_INLINE tl_floats tl_intact_share(const tl_granular_material *material, tl_floats expansion)
{
    return tl_limit(1.0F - (expansion - material->tearing) * (1 / TL_TORN_EXPANSION), 0, 1);
}

/* m from the centre of a particle that smears to its foot. */
TL_INLINE tl_floats tl_foot_arm(const tl_granular_pass *pass, const tl_granular_material *material,
                                size_t row)
{
    const tl_granular *granular = pass->granular;
    return pass->spacing * tl_lesser(tl_load(granular->radius + row), tl_splat(0.5F)) *
           tl_intact_share(material, tl_load(granular->expansion + row));
}

/* Pa. */
TL_INLINE tl_floats tl_shear_strength(const tl_granular_material *material,
                                      const tl_strains *strains, tl_floats intact)
{
    const tl_floats hardened =
        tl_greater(1.0F + (material->packs ? 0 : material->hardening) * strains->plastic,
                   tl_splat(TL_RESIDUAL_COHESION));
    return tl_greater(material->cohesion * hardened * intact +
                          material->friction * strains->pressure,
                      strains->interlock * intact);
}

/* Of the slip that would remove an excess of stress, the share y that the viscosity of Herschel and
 * Bulkley allows: y + a yⁿ = 1. In log y that is convex, so Newton's method cannot overshoot. */
TL_INLINE tl_floats tl_viscous_share(const tl_granular_material *material, tl_floats slip,
                                     tl_floats viscous)
{
    const float n = material->flow_index;
    if (n == 1) {
        return 1.0F / (1.0F + viscous);
    }
    const tl_floats tiny = tl_splat(1e-30F);
    const tl_floats log_a =
        tl_log_two(tl_greater(viscous, tiny)) + (n - 1) * tl_log_two(tl_greater(slip, tiny));
    tl_floats log_y = tl_lesser(log_a * (-1 / n), tl_splat(0));
    for (int iteration = 0; iteration < 4; iteration++) {
        const tl_floats elastic = tl_two_to(log_y);
        const tl_floats flowing = tl_two_to(log_a + n * log_y);
        log_y -= (elastic + flowing - 1.0F) / (TL_LN2 * (elastic + n * flowing));
    }
    return tl_two_to(log_y);
}

/* How near a strain is to triaxial compression, from 0 in simple shear to 1: the sine of three
 * times Lode's angle. `size` is the root of its J₂. */
TL_INLINE tl_floats tl_triaxial_share(const tl_tensors *shape, tl_floats size)
{
    const tl_floats mean = tl_mean_normal(shape);
    const tl_floats inverse = 1.0F / (size + 1e-12F);
    tl_floats t[6];
    TL_EACH_TERM (term, 3) {
        t[term] = inverse * (term < 3 ? shape->at[term] - mean : shape->at[term]);
    }
    const tl_floats third = t[0] * (t[1] * t[2] - t[4] * t[4]) -
                            t[3] * (t[3] * t[2] - 2.0F * t[4] * t[5]) - t[1] * t[5] * t[5];
    const float root_of_27_over_2 = 2.5980762F;
    return tl_limit(-root_of_27_over_2 * third, 0, 1);
}

/* Drucker and Prager's cone, widened towards triaxial compression, with a flow rule of its own. */
TL_INLINE void tl_yield_in_shear(const tl_granular_material *material, tl_strains *strains,
                                 tl_floats intact, tl_floats hardness, int dimensions)
{
    const tl_floats strain = tl_root(tl_second_invariant(&strains->shape, dimensions));
    tl_floats modulus = material->shear * hardness;
    tl_floats strength = tl_shear_strength(material, strains, intact);
    if (dimensions == 3 && material->triaxial > 0) {
        strength += material->triaxial * tl_positive(strains->pressure) *
                    tl_triaxial_share(&strains->shape, strain);
    }
    const tl_floats excess = tl_positive(modulus * strain - strength);
    tl_floats dilation = tl_splat(0);
    if (material->dilation > 0) {
        dilation = material->dilation * tl_positive(1.0F - strains->swell * (1 / TL_MOST_DILATION));
        dilation = tl_select(strains->expansion < material->tearing, dilation, tl_splat(0));
        modulus += material->bulk * material->friction * dilation;
    }
    const tl_floats compliance = 1.0F / modulus;
    tl_floats slip = excess * compliance;
    if (material->viscous > 0) {
        slip *= tl_viscous_share(material, slip, material->viscous * intact * compliance);
    }
    if (material->dilation > 0) {
        strains->expansion -= dilation * slip;
        strains->swell += dilation * slip;
        strains->pressure += material->bulk * dilation * slip;
    }
    const float inverse_root_three = 0.57735027F;
    strains->plastic += slip * intact * inverse_root_three;
    const tl_floats left = 1.0F - slip / (strain + 1e-30F);
    const tl_floats kept = tl_select(left > 0x1p-20F, left, tl_splat(0));
    const tl_floats mean = tl_mean_normal(&strains->shape);
    const tl_floats shift = mean * kept * (kept - 1.0F);
    TL_EACH_TERM (term, dimensions) {
        strains->shape.at[term] *= kept;
        if (term < 3) {
            strains->shape.at[term] += shift;
        }
    }
}

/* After the strain has changed, and the expansion by `growth`. */
TL_INLINE void tl_yield(const tl_granular_material *material, tl_strains *strains, tl_floats growth,
                        int dimensions)
{
    tl_floats hardness = tl_splat(1);
    tl_floats damping = tl_splat(material->bulk_damping);
    if (material->packs) {
        tl_strains copy = *strains; /* so that the others stay in registers */
        TL_VARIANT(tl_granular_pack)(material, &copy, dimensions);
        /* Only the elastic part of the growth is damped. Any other change would do work. */
        const tl_floats elastic = growth - (copy.swell - strains->swell);
        growth = tl_greater(tl_lesser(elastic, tl_positive(growth)), -tl_positive(-growth));
        *strains = copy;
        hardness = tl_packed_hardness(material, strains->swell);
        damping *= tl_root(hardness);
    }
    const tl_floats intact = tl_intact_share(material, strains->expansion);
    const tl_floats least = -tl_greater(tl_splat(material->tension), strains->interlock) * intact;
    const tl_floats pressure = -material->bulk * hardness * strains->expansion - damping * growth;
    strains->pressure = tl_greater(pressure, least);
    if (material->yields) {
        tl_yield_in_shear(material, strains, intact, hardness, dimensions);
    }
}

#endif
