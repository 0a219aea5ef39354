#include "base/elementary.h"
#include "deformable/springs.h"
#include "deformable/vertex_lanes.h"

TL_INLINE void keep_strain(const tl_springs *springs, size_t slot, tl_floats strain, tl_floats rate)
{
    const tl_floats viscous = tl_viscous_follow(springs->damping, springs->viscous + slot, rate);
    tl_store(springs->strain + slot, strain + viscous, TL_LANES);
}

TL_INLINE tl_records fetch(const tl_springs *springs, tl_record *records, int corner, size_t slot)
{
    return tl_vertices_fetch(records, springs->schedule.corners[corner] + slot);
}

TL_INLINE void measure_edges(const tl_springs *springs, size_t slot)
{
    const tl_deformables *all = springs->all;
    const tl_records from = fetch(springs, all->shift, 0, slot);
    const tl_records to = fetch(springs, all->shift, 1, slot);
    tl_vectors direction = tl_vertices_span(springs->base[0], slot, &from, &to);
    const tl_floats length = tl_vectors_length(&direction);
    const tl_floats inverse = 1.0F / length;
    TL_EACH_AXIS (axis, 3) {
        direction.at[axis] *= inverse;
        tl_store(springs->gradient[axis] + slot, direction.at[axis], TL_LANES);
    }
    const tl_floats elongation = length - tl_load(springs->rest + slot);
    if (tl_any(elongation > tl_load(springs->limit + slot))) {
        springs->tearing[slot / TL_GROUP] = true;
    }
    tl_floats rate = tl_splat(0);
    if (springs->damping.gain > 0) {
        const tl_records start = fetch(springs, all->velocity, 0, slot);
        const tl_records end = fetch(springs, all->velocity, 1, slot);
        const tl_vectors speed = tl_records_between(&start, &end);
        rate = tl_dot(&speed, &direction, 3);
    }
    keep_strain(springs, slot, elongation, rate);
}

/* atan2, to a part in 10⁵: the angle is halved twice, and then a series is short. */
TL_INLINE tl_floats angle_of(tl_floats sine, tl_floats cosine)
{
    const tl_floats radius = tl_root(sine * sine + cosine * cosine);
    const tl_ints back = cosine < 0.0F;
    const tl_floats half =
        sine / tl_greater(radius + tl_select(back, -cosine, cosine), tl_splat(0x1p-100F));
    const tl_floats t = half / (1.0F + tl_root(1.0F + half * half));
    const tl_floats s = t * t;
    const tl_floats near =
        4.0F * t * (1.0F + s * (-1 / 3.0F + s * (1 / 5.0F + s * (-1 / 7.0F + s * (1 / 9.0F)))));
    const tl_floats turn = tl_select(sine < 0.0F, tl_splat((float)-TL_PI), tl_splat((float)TL_PI));
    return tl_select(back, turn - near, near);
}

/* Stores the angle's gradient at a tip, which is its face's normal over its height, and where along
 * the edge its foot lies. Gives the rate that this face adds. */
TL_INLINE tl_floats keep_tip(const tl_springs *springs, size_t slot, int side, tl_vectors slope,
                             tl_floats scale, tl_floats foot)
{
    TL_EACH_AXIS (axis, 3) {
        slope.at[axis] *= scale;
        tl_store(springs->gradient[4 * side + axis] + slot, slope.at[axis], TL_LANES);
    }
    tl_store(springs->gradient[4 * side + 3] + slot, foot, TL_LANES);
    if (springs->damping.gain == 0) {
        return tl_splat(0);
    }
    const tl_records from = fetch(springs, springs->all->velocity, 0, slot);
    const tl_records to = fetch(springs, springs->all->velocity, 1, slot);
    const tl_records tip = fetch(springs, springs->all->velocity, 2 + side, slot);
    const tl_vectors along = tl_records_between(&from, &to);
    const tl_vectors out = tl_records_between(&from, &tip);
    return tl_dot(&slope, &out, 3) - foot * tl_dot(&slope, &along, 3);
}

TL_INLINE void measure_hinges(const tl_springs *springs, size_t slot)
{
    const tl_records from = fetch(springs, springs->all->shift, 0, slot);
    tl_vectors spans[3];
    TL_EACH_AXIS (n, 3) {
        const tl_records to = fetch(springs, springs->all->shift, n + 1, slot);
        spans[n] = tl_vertices_span(springs->base[n], slot, &from, &to);
    }
    const tl_floats length = tl_vectors_length(&spans[0]);
    const tl_floats inverse = 1.0F / length;
    TL_EACH_AXIS (axis, 3) {
        spans[0].at[axis] *= inverse;
    }
    tl_vectors normals[2] = {tl_cross(&spans[0], &spans[1], 3), tl_cross(&spans[2], &spans[0], 3)};
    tl_floats slopes[2];
    tl_floats feet[2];
    tl_floats steepness = tl_splat(0x1p-100F);
    TL_EACH_AXIS (side, 2) {
        slopes[side] = 1.0F / tl_vectors_length(&normals[side]);
        feet[side] = tl_dot(&spans[1 + side], &spans[0], 3) * inverse;
        const tl_floats lever = tl_greater(tl_greater(feet[side], 1.0F - feet[side]), tl_splat(1));
        steepness += slopes[side] * lever;
        TL_EACH_AXIS (axis, 3) {
            normals[side].at[axis] *= slopes[side];
        }
    }
    const tl_vectors twist = tl_cross(&normals[1], &normals[0], 3);
    tl_floats angle = angle_of(tl_dot(&twist, &spans[0], 3), tl_dot(&normals[0], &normals[1], 3));
    angle -= tl_load(springs->rest + slot);
    angle -= (float)(2 * TL_PI) * tl_to_floats(tl_nearest(angle * (float)(0.5 / TL_PI)));
    /* A crushed face would be stiffer than the substep bears. */
    const tl_floats easing = tl_lesser(tl_load(springs->limit + slot) / steepness, tl_splat(1));
    const tl_floats rate = keep_tip(springs, slot, 0, normals[0], slopes[0] * easing, feet[0]) +
                           keep_tip(springs, slot, 1, normals[1], slopes[1] * easing, feet[1]);
    keep_strain(springs, slot, angle * easing, rate);
}

void TL_VARIANT(tl_springs_measure)(const void *context, size_t first, size_t end)
{
    const tl_springs springs = *(const tl_springs *)context;
    for (size_t slot = first; slot < end; slot += TL_LANES) {
        if (springs.hinges) {
            measure_hinges(&springs, slot);
        } else {
            measure_edges(&springs, slot);
        }
    }
}

TL_INLINE tl_floats stress_at(const tl_springs *springs, size_t slot)
{
    tl_floats stress = tl_load(springs->weights[0] + slot) * tl_load(springs->strain + slot);
    for (int n = 1; n < TL_STENCIL && springs->coupled; n++) {
        tl_floats strain;
        TL_UNROLL for (int lane = 0; lane < TL_LANES; lane++)
        {
            strain[lane] = springs->strain[springs->partners[n][slot + (size_t)lane]];
        }
        stress += tl_load(springs->weights[n] + slot) * strain;
    }
    return stress * springs->softening;
}

TL_INLINE tl_vectors gradient_at(const tl_springs *springs, int first, size_t slot)
{
    return (tl_vectors){{tl_load(springs->gradient[first] + slot),
                         tl_load(springs->gradient[first + 1] + slot),
                         tl_load(springs->gradient[first + 2] + slot)}};
}

TL_INLINE void push(const tl_springs *springs, int corner, size_t slot, tl_floats amount,
                    const tl_vectors *direction)
{
    tl_vertices_add(springs->all->force, springs->schedule.corners[corner] + slot, amount,
                    direction);
}

TL_INLINE void bend(const tl_springs *springs, size_t slot, tl_floats moment)
{
    tl_vectors ends[2] = {0};
    TL_EACH_AXIS (side, 2) {
        const tl_vectors slope = gradient_at(springs, 4 * side, slot);
        const tl_floats foot = tl_load(springs->gradient[4 * side + 3] + slot);
        push(springs, 2 + side, slot, -moment, &slope);
        TL_EACH_AXIS (axis, 3) {
            ends[0].at[axis] += (1.0F - foot) * slope.at[axis];
            ends[1].at[axis] += foot * slope.at[axis];
        }
    }
    push(springs, 0, slot, moment, &ends[0]);
    push(springs, 1, slot, moment, &ends[1]);
}

void TL_VARIANT(tl_springs_exert)(const void *context, size_t first, size_t end)
{
    const tl_springs springs = *(const tl_springs *)context;
    for (size_t slot = first; slot < end; slot += TL_LANES) {
        const tl_floats stress = stress_at(&springs, slot);
        if (springs.hinges) {
            bend(&springs, slot, stress);
        } else {
            const tl_vectors direction = gradient_at(&springs, 0, slot);
            push(&springs, 0, slot, stress, &direction);
            push(&springs, 1, slot, -stress, &direction);
        }
    }
}
