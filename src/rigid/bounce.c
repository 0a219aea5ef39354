/* Restitution. Before a substep's passes, each bouncy contact that would close within it is struck
 * at the moment when it does, one pair at a time, so that a blow passes along a row. */
#include "rigid/bounce.h"

#include <stdlib.h>
#include <string.h>

#include "base/buckets.h"
#include "base/memory.h"
#include "rigid/pulls.h"

enum {
    BLOWS_A_LINK = 16 /* in one substep, on average */
};

static void index_links(const tl_batch *batch, tl_bounces *b)
{
    b->starts =
        tl_reserve(b->starts, &b->starts_capacity, batch->bodies.count + 2, sizeof *b->starts);
    b->touching =
        tl_reserve(b->touching, &b->touching_capacity, 2 * batch->link_count, sizeof *b->touching);
    memset(b->starts, 0, (batch->bodies.count + 2) * sizeof *b->starts);
    for (size_t i = 0; i < 2 * batch->link_count; i++) {
        tl_buckets_count(b->starts, batch->links[i / 2].slots[i % 2]);
    }
    tl_buckets_open(b->starts, batch->bodies.count);
    for (size_t i = 0; i < 2 * batch->link_count; i++) {
        b->touching[tl_buckets_place(b->starts, batch->links[i / 2].slots[i % 2])] =
            (uint32_t)(i / 2);
    }
}

void tl_bounces_begin(tl_batch *batch)
{
    if (batch->bounces == NULL) {
        batch->bounces = tl_allocate(1, sizeof *batch->bounces);
    }
    tl_bounces *b = batch->bounces;
    b->records = tl_reserve(b->records, &b->record_capacity, batch->link_count, sizeof *b->records);
    b->bouncy.count = 0;
    for (uint32_t i = 0; i < batch->link_count; i++) {
        b->records[i] = (tl_bounce_record){0};
        if (batch->links[i].manifold->restitution > 0) {
            tl_item_list_add(&b->bouncy, i);
        }
    }
    index_links(batch, b);
}

static tl_screw read_relative(const tl_batch *batch, tl_motion_array array,
                              const tl_pass_link *link)
{
    return tl_relative_screw(link->manifold, tl_batch_read(batch, array, link->slots[0]),
                             tl_batch_read(batch, array, link->slots[1]));
}

/* What half a substep adds to a slot's velocity. */
static tl_screw half_gain(const tl_batch *batch, size_t slot)
{
    tl_screw gain = tl_batch_read(batch, TL_HALVES, slot);
    const tl_vec3 pull =
        tl_vec3_scale(tl_batch_read(batch, TL_PULLS, slot).linear, batch->substep / 2);
    gain.linear =
        tl_vec3_add(gain.linear, (tl_vec3){pull.x * batch->gravity.x, pull.y * batch->gravity.y,
                                           pull.z * batch->gravity.z});
    if (slot >= batch->first_exact && slot < batch->first_scripted &&
        batch->rigid->bodies[batch->bodies.items[slot]].pulled) {
        const tl_body_pull *own = &batch->rigid->pulls[batch->bodies.items[slot]];
        gain.linear = tl_vec3_add_scaled(gain.linear, own->gain, batch->substep / 2);
    }
    return gain;
}

/* The one stored is that at the substep's middle. */
tl_screw tl_bounce_velocity(const tl_batch *batch, size_t slot, double time)
{
    return tl_screw_add_scaled(tl_batch_read(batch, TL_VELOCITIES, slot), half_gain(batch, slot),
                               2 * time / batch->substep - 1);
}

int tl_bounce_paths(const tl_batch *batch, const tl_pass_link *link, double paths[4][3])
{
    const tl_manifold *manifold = link->manifold;
    const tl_vec3 normal = tl_vec3_load(manifold->normal);
    const tl_screw moved = tl_screw_add_scaled(read_relative(batch, TL_SHIFTS, link),
                                               read_relative(batch, TL_JUMPS, link), 1);
    const tl_screw gain = tl_relative_screw(manifold, half_gain(batch, link->slots[0]),
                                            half_gain(batch, link->slots[1]));
    const tl_screw speed = tl_screw_add_scaled(read_relative(batch, TL_VELOCITIES, link), gain, -1);
    const int count = tl_manifold_count(manifold);
    for (int i = 0; i < count; i++) {
        const tl_vec3 offset = tl_manifold_offset(manifold, i);
        paths[i][0] = manifold->separation[i] + tl_speed_along(moved, offset, normal);
        paths[i][1] = tl_speed_along(speed, offset, normal);
        paths[i][2] = tl_speed_along(gain, offset, normal) / batch->substep;
    }
    return count;
}

/* When in the substep a link is struck, or a negative time. Slower contacts only come to rest:
 * those that gravity would close again within a substep, or under load within a round. */
static double time_of_blow(const tl_batch *batch, const tl_pass_link *link, tl_bounce_record *r)
{
    const tl_manifold *manifold = link->manifold;
    const double h = batch->substep;
    const double pull = tl_pulls_acceleration(batch->rigid, batch->bodies.items[link->slots[1]]);
    const double gravity = tl_vec3_length(batch->gravity) + pull;
    const double upright =
        tl_slot_is_dynamic(batch, link->slots[0])
            ? 0.25 * gravity
            : fabs(tl_vec3_dot(batch->gravity, tl_vec3_load(manifold->normal))) + pull;
    const double slowest =
        tl_max(tl_manifold_force(manifold) > 0 ? gravity * batch->round->longest : 2 * upright * h,
               manifold->deep / 1024 / batch->round->longest);
    double paths[4][3];
    const int count = tl_bounce_paths(batch, link, paths);
    double first = HUGE_VAL;
    for (int i = 0; i < count; i++) {
        const double *p = paths[i];
        /* One that only just touches must not be left to the passes, by rounding. */
        if (tl_path_at(p, h) >= 1e-3 * fabs(p[1]) * h) {
            continue;
        }
        const double speed = p[0] > 0 ? sqrt(tl_max(p[1] * p[1] - 4 * p[2] * p[0], 0)) : -p[1];
        if (speed > slowest && p[1] + 2 * p[2] * h < 0) {
            first = tl_min(first, p[0] > 0 ? tl_min(2 * p[0] / (speed - p[1]), h) : 0);
            r->approach = tl_max(r->approach, speed);
        }
    }
    return first <= h ? tl_max(first, 0) : -1;
}

bool tl_bounces_apply(tl_batch *batch)
{
    tl_bounces *b = batch->bounces;
    b->queue.count = 0;
    for (size_t i = 0; i < b->bouncy.count; i++) {
        b->records[b->bouncy.items[i]].queued = true;
        tl_item_list_add(&b->queue, b->bouncy.items[i]);
    }
    size_t blows = 0;
    for (size_t next = 0; next < b->queue.count && blows < BLOWS_A_LINK * (b->bouncy.count + 4);
         next++) {
        const uint32_t index = b->queue.items[next];
        const double time = time_of_blow(batch, &batch->links[index], &b->records[index]);
        b->records[index].queued = false;
        if (time >= 0) {
            tl_impact_strike(batch, index, time);
            blows++;
        }
    }
    return blows > 0;
}

void tl_bounces_end(tl_batch *batch)
{
    for (size_t i = 0; i < batch->link_count; i++) {
        const tl_bounce_record *r = &batch->bounces->records[i];
        tl_manifold *manifold = batch->links[i].manifold;
        const tl_vec3 normal = tl_vec3_load(manifold->normal);
        const double pushed = tl_vec3_dot(r->impulse.linear, normal);
        if (pushed > 0) {
            const tl_vec3 tangents[2] = {tl_manifold_vector(manifold, 1, 0),
                                         tl_manifold_vector(manifold, 0, 1)};
            manifold->push += (float)pushed;
            manifold->approach = (float)tl_max(manifold->approach, r->approach);
            for (int axis = 0; axis < 2; axis++) {
                manifold->tilt[axis] += (float)tl_vec3_dot(r->impulse.angular, tangents[axis]);
                manifold->rubbing[axis] += (float)tl_vec3_dot(r->impulse.linear, tangents[axis]);
            }
            manifold->rubbing[2] += (float)tl_vec3_dot(r->impulse.angular, normal);
        }
    }
}

void tl_bounces_free(tl_bounces *bounces)
{
    if (bounces != NULL) {
        free(bounces->records);
        free(bounces->starts);
        free(bounces->touching);
        free(bounces->bouncy.items);
        free(bounces->queue.items);
        free(bounces);
    }
}
