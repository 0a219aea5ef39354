/* For kernels: the cover of several touches together, of which some are panels of hulls or meshes.
 * Panels meet at seams, which must add nothing, and in corners, which must add what two boxes do.
 *
 * First a panel is veiled where its nearest point lies in or behind the plane of a nearer touch.
 * That is found twice, so that a veiled panel veils no other. Then each loses what an earlier one
 * that faces the same way has added for it. Every step is continuous, and is retraced backwards to
 * share out the gradient, so the push keeps energy and each wall bears what it gives.
 *
 * A feather could not bear that: it veils no other surface, and is pushed only along its normal. */
#ifndef TALUS_LIQUID_CORNERS_H
#define TALUS_LIQUID_CORNERS_H

#include "coupling/facet_planes.h"
#include "liquid/touch.h"

/* Beside each touch. A weight is the derivative of the whole cover by the thing that it names. */
typedef struct tl_corner {
    tl_bend bend;
    tl_floats seen[2]; /* the share that is not veiled, as found each time */
    tl_ints veiler[2];
    tl_floats cover; /* what is seen */
    tl_floats hidden;
    tl_ints hider;
    tl_ints buried[2]; /* wholly in or behind a nearer plane */
    tl_floats cover_weight, seen_weight[2], distance_weight;
    tl_vectors normal_weight;
} tl_corner;

_Static_assert(sizeof(tl_corner) <= TL_CORNER_VECTORS * sizeof(tl_floats), "room for a corner");

typedef struct tl_corners {
    const tl_liquid_pass *pass;
    tl_touch *touches;
    tl_corner *items;
    int plain, count; /* the plain touches come first */
} tl_corners;

/* From 0 to 1 as its argument goes, and level at both ends. */
typedef struct tl_ramp {
    tl_floats value, slope;
} tl_ramp;

TL_INLINE tl_ramp tl_ramp_at(tl_floats argument)
{
    const tl_floats t = tl_limit(argument, 0, 1);
    return (tl_ramp){t * t * (3.0F - 2.0F * t), 6.0F * t * (1.0F - t)};
}

/* How far one touch veils another, and the derivatives of that. */
typedef struct tl_veil {
    tl_floats value, by_facing, by_own_distance, by_other_distance;
} tl_veil;

TL_INLINE tl_veil tl_veil_of(const tl_touch *own, const tl_touch *other, tl_floats facing)
{
    const tl_floats least = tl_splat(0.02F);
    const float sharpness = 10; /* a panel that is a tenth further away can be wholly veiled */
    const tl_floats inverse = 1.0F / tl_greater(other->planes.distance, least);
    const tl_floats ratio = tl_greater(own->planes.distance, least) * inverse;
    const tl_ramp behind = tl_ramp_at(2.0F * ratio * facing - 1.0F);
    const tl_ramp further = tl_ramp_at(sharpness * (ratio - 1.0F));
    const tl_floats by_depth = 2.0F * behind.slope * further.value;
    const tl_floats by_ratio =
        (by_depth * facing + sharpness * further.slope * behind.value) * inverse;
    return (tl_veil){behind.value * further.value, by_depth * ratio, by_ratio, -by_ratio * ratio};
}

TL_INLINE tl_floats tl_corners_facing(const tl_corners *all, int i, int j, int dimensions)
{
    return tl_dot(&all->touches[i].planes.normal, &all->touches[j].planes.normal, dimensions);
}

TL_INLINE void tl_corners_veil(const tl_corners *all, int time, int i, int dimensions)
{
    const float flush = 0.98F;
    const tl_touch *own = &all->touches[i];
    tl_corner *corner = &all->items[i];
    for (int j = 0; j < all->count; j++) {
        const tl_touch *other = &all->touches[j];
        if (other->patch->surface != own->patch->surface && tl_touch_is_feather(other, all->pass)) {
            continue;
        }
        const tl_floats facing = tl_corners_facing(all, i, j, dimensions);
        const tl_ints nearer = own->near & other->near & (facing > 0.0F) &
                               (j < i ? other->planes.distance <= own->planes.distance
                                      : other->planes.distance < own->planes.distance);
        if (!tl_any(nearer)) {
            continue;
        }
        const tl_floats veil = tl_veil_of(own, other, facing).value;
        const tl_floats seen = 1.0F - (time == 0 ? veil : veil * all->items[j].seen[0]);
        const tl_ints more = nearer & (seen < corner->seen[time]);
        corner->seen[time] = tl_select(more, seen, corner->seen[time]);
        corner->veiler[time] = (more & j) | (~more & corner->veiler[time]);
        corner->buried[time] |= (time == 0 ? nearer : nearer & ~all->items[j].buried[0]) &
                                (own->planes.distance * facing >= flush * other->planes.distance);
    }
}

/* Adds to a sum in some lanes, and leaves the bits of the others. */
TL_INLINE void tl_add_where(tl_floats *sum, tl_ints mask, tl_floats amount)
{
    *sum = tl_select(mask, *sum + amount, *sum);
}

TL_INLINE void tl_corners_weigh_facing(const tl_corners *all, int i, int j, tl_ints mask,
                                       tl_floats weight, int dimensions)
{
    tl_add_along(&all->items[i].normal_weight, mask, weight, &all->touches[j].planes.normal,
                 dimensions);
    tl_add_along(&all->items[j].normal_weight, mask, weight, &all->touches[i].planes.normal,
                 dimensions);
}

TL_INLINE void tl_corners_retrace_veil(const tl_corners *all, int time, int i, int dimensions)
{
    tl_corner *corner = &all->items[i];
    for (int j = 0; j < all->count; j++) {
        const tl_ints mask = (corner->veiler[time] == j) & (corner->seen_weight[time] != 0.0F);
        if (!tl_any(mask)) {
            continue;
        }
        tl_corner *other = &all->items[j];
        const tl_veil veil = tl_veil_of(&all->touches[i], &all->touches[j],
                                        tl_corners_facing(all, i, j, dimensions));
        tl_floats weight = -corner->seen_weight[time];
        if (time == 1) {
            tl_add_where(&other->seen_weight[0], mask, weight * veil.value);
            weight *= other->seen[0];
        }
        tl_add_where(&corner->distance_weight, mask, weight * veil.by_own_distance);
        tl_add_where(&other->distance_weight, mask, weight * veil.by_other_distance);
        tl_corners_weigh_facing(all, i, j, mask, weight * veil.by_facing, dimensions);
    }
}

TL_INLINE tl_floats tl_uncovered(tl_floats cover)
{
    return tl_greater(1.0F - cover, tl_splat(0x1p-10F));
}

/* What two touches have in common, and the derivatives of that. */
typedef struct tl_overlap {
    tl_floats value, by_own, by_other, by_facing;
} tl_overlap;

/* It is the lesser cover, if they face the same way. In a crease the change from one to the other
 * is rounded, as within a panel. */
TL_INLINE tl_overlap tl_overlap_of(tl_floats own, tl_floats other, tl_floats facing)
{
    const float rounding = 0.25F; /* any more would raise a ridge along a flush seam */
    const tl_ramp parallel = tl_ramp_at(2.0F * facing);
    const tl_floats crease = rounding * tl_positive(1.0F - facing - 1e-5F);
    const tl_floats width = crease * (own + other);
    const tl_floats least = tl_lesser(own, other);
    const tl_floats t = tl_positive(width - (tl_greater(own, other) - least)) / (width + 0x1p-60F);
    const tl_floats common = least - 0.25F * width * t * t;
    const tl_floats by_width = -0.25F * t * (2.0F - t);
    const tl_floats by_own = tl_select(other < own, 0.5F * t, 1.0F - 0.5F * t);
    return (tl_overlap){parallel.value * common, parallel.value * (by_own + by_width * crease),
                        parallel.value * (1.0F - by_own + by_width * crease),
                        2.0F * parallel.slope * common -
                            parallel.value * by_width * rounding * (own + other)};
}

/* Returns the share of the kernel that a panel leaves open, of what the earlier ones did. */
TL_INLINE tl_floats tl_corners_hide(const tl_corners *all, int i, int dimensions)
{
    tl_corner *corner = &all->items[i];
    for (int j = 0; j < i; j++) {
        const tl_floats other = all->items[j].cover;
        const tl_floats facing = tl_corners_facing(all, i, j, dimensions);
        if (!tl_any((facing > 0.0F) & (tl_lesser(corner->cover, other) > 0.0F))) {
            continue;
        }
        const tl_floats hidden = tl_overlap_of(corner->cover, other, facing).value;
        const tl_ints more = hidden > corner->hidden;
        corner->hidden = tl_select(more, hidden, corner->hidden);
        corner->hider = (more & j) | (~more & corner->hider);
    }
    return tl_uncovered(corner->cover) / tl_uncovered(corner->hidden);
}

TL_INLINE void tl_corners_retrace_hide(const tl_corners *all, int i, tl_floats open, int dimensions)
{
    tl_corner *corner = &all->items[i];
    corner->cover_weight += open / tl_uncovered(corner->cover);
    for (int j = 0; j < i; j++) {
        const tl_ints mask = corner->hider == j;
        if (!tl_any(mask)) {
            continue;
        }
        tl_corner *other = &all->items[j];
        const tl_floats weight = -open / tl_uncovered(corner->hidden);
        const tl_overlap overlap =
            tl_overlap_of(corner->cover, other->cover, tl_corners_facing(all, i, j, dimensions));
        tl_add_where(&other->cover_weight, mask, weight * overlap.by_other);
        tl_add_where(&corner->cover_weight, mask, weight * overlap.by_own);
        tl_corners_weigh_facing(all, i, j, mask, weight * overlap.by_facing, dimensions);
    }
}

/* A touch's part of the whole slope. `kept` is what the panels leave of the plain touches' cover.
 */
TL_INLINE tl_vectors tl_corners_slope(const tl_corners *all, int i, tl_floats kept, int dimensions)
{
    const tl_touch *touch = &all->touches[i];
    const tl_corner *corner = &all->items[i];
    const tl_vectors *normal = &touch->planes.normal;
    const tl_floats share = i < all->plain ? touch->share * kept + corner->cover_weight
                                           : corner->cover_weight * corner->seen[1];
    tl_vectors slope = {0};
    TL_EACH_AXIS (axis, dimensions) {
        slope.at[axis] = share * touch->slope.at[axis] - corner->distance_weight * normal->at[axis];
    }
    if (i >= all->plain && !tl_touch_is_feather(touch, all->pass)) {
        const tl_floats outward = tl_dot(&corner->normal_weight, normal, dimensions);
        const tl_floats along = tl_dot(&corner->normal_weight, &corner->bend.axis, dimensions);
        TL_EACH_AXIS (axis, dimensions) {
            slope.at[axis] -=
                corner->bend.rate * (corner->normal_weight.at[axis] - outward * normal->at[axis] -
                                     along * corner->bend.axis.at[axis]);
        }
    }
    return slope;
}

/* Gives the touches their slopes. A buried one is no longer near, lest a seam stop a particle that
 * slides over it, and the nearest that is no feather bears what little it gives. */
TL_INLINE void tl_corners_share_out(const tl_corners *all, tl_walls *walls, tl_ints lanes,
                                    tl_floats kept, int dimensions)
{
    const tl_floats one = tl_splat(1);
    tl_vectors whole = {0};
    tl_vectors orphaned = {0};
    tl_floats least = tl_splat(HUGE_VALF);
    for (int i = 0; i < all->count; i++) {
        tl_touch *touch = &all->touches[i];
        const tl_vectors slope = tl_corners_slope(all, i, kept, dimensions);
        const tl_ints own = lanes & touch->near;
        const tl_ints buried = own & all->items[i].buried[1];
        if (tl_touch_is_feather(touch, all->pass)) {
            tl_add_along(&whole, own & ~buried, one, &slope, dimensions);
        } else {
            tl_add_along(&whole, own, one, &slope, dimensions);
            tl_add_along(&orphaned, buried, one, &slope, dimensions);
            least = tl_select(own & ~buried, tl_lesser(least, touch->planes.distance), least);
        }
        touch->near &= ~buried;
        touch->share = tl_select(own, tl_select(buried, tl_splat(0), one), touch->share);
        TL_EACH_AXIS (axis, dimensions) {
            touch->slope.at[axis] = tl_select(own, slope.at[axis], touch->slope.at[axis]);
        }
    }
    TL_EACH_AXIS (axis, dimensions) {
        walls->slope.at[axis] = tl_select(lanes, whole.at[axis], walls->slope.at[axis]);
    }
    for (tl_touch *touch = all->touches; touch < all->touches + all->count; touch++) {
        if (tl_touch_is_feather(touch, all->pass)) {
            continue;
        }
        const tl_ints nearest = lanes & touch->near & (touch->planes.distance == least);
        tl_add_along(&touch->slope, nearest, one, &orphaned, dimensions);
        lanes &= ~nearest;
    }
}

/* Sets the cover and the slopes in `lanes`, where the plain touches alone have `plain_cover`. */
TL_INLINE void tl_corners_blend(const tl_corners *all, tl_walls *walls, tl_ints lanes,
                                tl_floats plain_cover, int dimensions)
{
    const tl_ints nobody = (tl_ints){0} - 1;
    for (int i = 0; i < all->count; i++) {
        const tl_bend bend = i < all->plain ? (tl_bend){0} : all->items[i].bend;
        all->items[i] =
            (tl_corner){bend, {tl_splat(1), tl_splat(1)}, {nobody, nobody}, .hider = nobody};
    }
    for (int time = 0; time < 2; time++) {
        for (int i = all->plain; i < all->count; i++) {
            tl_corners_veil(all, time, i, dimensions);
        }
    }
    tl_floats kept = tl_splat(1);
    for (int i = 0; i < all->count; i++) {
        const tl_touch *touch = &all->touches[i];
        all->items[i].cover =
            tl_select(touch->near, touch->cover * all->items[i].seen[1], tl_splat(0));
        kept = i < all->plain ? kept : kept * tl_corners_hide(all, i, dimensions);
    }
    const tl_floats open = (1.0F - plain_cover) * kept;
    walls->cover = tl_select(lanes, 1.0F - open, walls->cover);
    for (int i = all->plain; i < all->count; i++) {
        tl_corners_retrace_hide(all, i, open, dimensions);
    }
    for (int time = 1; time >= 0; time--) {
        for (int i = all->plain; i < all->count; i++) {
            all->items[i].seen_weight[1] = all->items[i].cover_weight * all->touches[i].cover;
            tl_corners_retrace_veil(all, time, i, dimensions);
        }
    }
    tl_corners_share_out(all, walls, lanes, kept, dimensions);
}

#endif
