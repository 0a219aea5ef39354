#include "deformable/obstacles_parts.h"
#include "deformable/vertex_lanes.h"

TL_INLINE tl_vectors load_columns(float columns[3][TL_GROUP], size_t slot)
{
    return (tl_vectors){
        {tl_load(columns[0] + slot), tl_load(columns[1] + slot), tl_load(columns[2] + slot)}};
}

TL_INLINE tl_vectors splat_vector(tl_vec3 v)
{
    return (tl_vectors){{tl_splat((float)v.x), tl_splat((float)v.y), tl_splat((float)v.z)}};
}

/* A vertex's velocity or shift, less that of the body's point. */
TL_INLINE tl_vectors against(const tl_records *own, tl_shelf *shelf, size_t slot, tl_screw body)
{
    tl_vectors apart = {{own->value[0], own->value[1], own->value[2]}};
    if (shelf->obstacle->partner->moves) {
        const tl_vectors arm = load_columns(shelf->arm, slot);
        const tl_vectors linear = splat_vector(body.linear);
        const tl_vectors angular = splat_vector(body.angular);
        const tl_vectors turned = tl_cross(&angular, &arm, 3);
        TL_EACH_AXIS (axis, 3) {
            apart.at[axis] -= linear.at[axis] + turned.at[axis];
        }
    }
    return apart;
}

/* Gives the normal impulse that stops a vertex at the plane, and the friction that this allows. */
TL_INLINE void stop(tl_shelf *shelf, size_t slot, bool again, tl_ints free, tl_floats least,
                    const tl_vectors *speed, tl_records *velocity)
{
    const tl_vectors normal = load_columns(shelf->normal, slot);
    const tl_floats rise = tl_dot(speed, &normal, 3);
    const tl_floats pressed = again ? tl_load(shelf->press + slot) : tl_splat(0);
    const tl_vectors rubbed = again ? load_columns(shelf->rub, slot) : (tl_vectors){0};
    const tl_floats press = tl_select(free, tl_positive(pressed + least - rise), tl_splat(0));
    tl_vectors rub;
    TL_EACH_AXIS (axis, 3) {
        rub.at[axis] = rubbed.at[axis] - (speed->at[axis] - rise * normal.at[axis]);
    }
    const tl_floats share =
        tl_lesser(tl_load(shelf->friction + slot) * press / tl_vectors_length(&rub), tl_splat(1));
    tl_store(shelf->press + slot, press, TL_LANES);
    TL_EACH_AXIS (axis, 3) {
        const tl_floats part = share * rub.at[axis];
        const tl_floats gain = (press - pressed) * normal.at[axis] + (part - rubbed.at[axis]);
        velocity->value[axis] += gain;
        tl_store(shelf->rub[axis] + slot, part, TL_LANES);
        tl_store(shelf->total[axis] + slot, tl_load(shelf->total[axis] + slot) + gain, TL_LANES);
    }
}

/* An overlap parts by a move, which leaves no speed behind. */
TL_INLINE void solve_shelves(const tl_deformables *all, tl_zone *zone, tl_shelf_pass pass)
{
    const tl_deformable *one = &all->items[zone->id];
    const float h = (float)all->round.substep;
    const float rate = 1 / h;
    const float slop = (float)tl_obstacle_slop(one->def);
    const tl_obstacle *last = NULL;
    float parting = 0;
    for (size_t n = 0; n < zone->shelves.count; n++) {
        tl_shelf *shelf = &zone->shelves.items[n];
        const tl_partner *partner = shelf->obstacle->partner;
        if (pass == TL_SHELF_FIRST && shelf->obstacle != last) {
            last = shelf->obstacle;
            parting = h * (float)tl_parting_speed(one, last);
        }
        for (size_t slot = 0; slot < TL_GROUP; slot += TL_LANES) {
            const uint32_t *vertices = shelf->vertices + slot;
            const tl_vectors normal = load_columns(shelf->normal, slot);
            const tl_records shift = tl_vertices_fetch(all->shift, vertices);
            tl_records velocity = tl_vertices_fetch(all->velocity, vertices);
            const tl_ints free = shift.value[3] > 0.0F;
            const tl_vectors moved = against(&shift, shelf, slot, partner->travel);
            const tl_vectors speed =
                against(&velocity, shelf, slot, (tl_screw){partner->velocity, partner->spin});
            const tl_floats gap = tl_load(shelf->offset + slot) + tl_dot(&moved, &normal, 3);
            const tl_floats lift = pass == TL_SHELF_BRACE
                                       ? -0.5F * h * tl_dot(&speed, &normal, 3) - tl_positive(gap)
                                       : tl_lesser(-gap - slop, tl_splat(parting));
            const tl_ints lifted = free & (lift > 0.0F);
            if (pass != TL_SHELF_AGAIN && tl_any(lifted)) {
                tl_records raised = shift;
                TL_EACH_AXIS (axis, 3) {
                    raised.value[axis] = tl_select(
                        lifted, shift.value[axis] + lift * normal.at[axis], shift.value[axis]);
                }
                tl_vertices_put(all->shift, vertices, raised);
            }
            if (pass != TL_SHELF_BRACE) {
                stop(shelf, slot, pass == TL_SHELF_AGAIN, free, -rate * tl_positive(gap), &speed,
                     &velocity);
                tl_vertices_put(all->velocity, vertices, velocity);
            }
        }
    }
}

void TL_VARIANT(tl_shelves_solve)(const tl_deformables *all, tl_zone *zone, tl_shelf_pass pass)
{
    if (pass == TL_SHELF_BRACE) {
        solve_shelves(all, zone, TL_SHELF_BRACE);
    } else if (pass == TL_SHELF_FIRST) {
        solve_shelves(all, zone, TL_SHELF_FIRST);
    } else {
        solve_shelves(all, zone, TL_SHELF_AGAIN);
    }
}

tl_bounds TL_VARIANT(tl_zone_moves)(const tl_deformables *all, const tl_zone *zone)
{
    const float h = (float)all->round.substep;
    tl_vectors low = splat_vector((tl_vec3){HUGE_VAL, HUGE_VAL, HUGE_VAL});
    tl_vectors high = splat_vector((tl_vec3){-HUGE_VAL, -HUGE_VAL, -HUGE_VAL});
    for (size_t i = 0; i < zone->vertex_count; i += TL_LANES) {
        const float *seen = zone->seen + 3 * (i - i % TL_GROUP) + i % TL_GROUP;
        const tl_records shift = tl_vertices_fetch(all->shift, zone->vertices + i);
        const tl_records velocity = tl_vertices_fetch(all->velocity, zone->vertices + i);
        TL_EACH_AXIS (axis, 3) {
            const tl_floats move = shift.value[axis] + h * velocity.value[axis] -
                                   tl_load(seen + (size_t)axis * TL_GROUP);
            low.at[axis] = tl_lesser(low.at[axis], move);
            high.at[axis] = tl_greater(high.at[axis], move);
        }
    }
    tl_bounds moves = {0};
    TL_EACH_AXIS (axis, 3) {
        tl_vec3_set(&moves.min, axis, tl_least_by_halves(low.at[axis]));
        tl_vec3_set(&moves.max, axis, -tl_least_by_halves(-high.at[axis]));
    }
    return moves;
}
