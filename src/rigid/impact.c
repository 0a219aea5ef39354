/* One bounce. It has a phase of compression and one of expansion, whose impulse is the first's
 * times the restitution (Poisson). Joints hold through both, and so do the contacts of either body
 * that do not bounce. */
#include "rigid/bounce.h"

enum {
    MOST_PARTS = 9, /* the contact that is struck, and its supports */
    MOST_PARTIES = MOST_PARTS + 1,
    MOST_SWEEPS = 128
};

typedef struct party {
    uint32_t slot;
    int number;              /* in the impact */
    tl_mechanism *mechanism; /* that takes the blow with it, or NULL */
    size_t member;           /* of that */
    /* What a unit of each impulse and moment on it adds to the motion of each party. */
    tl_screw yields[MOST_PARTIES][6];
    tl_screw now, blow;
    tl_mover turned; /* if it tumbles: as it is at the moment of the blow */
} party;

/* A manifold in an impact, with those of its points that touch. */
typedef struct part {
    uint32_t link;
    tl_manifold manifold; /* with its arms as they are at the moment of the blow */
    party *parties[2];
    tl_vec3 normal, offsets[4], center;
    double masses[4], impulses[4], floors[4];
    int count;
    tl_vec3 friction;
    double slide_mass;
} part;

typedef struct impact {
    tl_batch *batch;
    party parties[MOST_PARTIES];
    part parts[MOST_PARTS];
    int party_count, part_count;
    double time;
} impact;

static tl_screw screw_from(const double parts[6])
{
    return (tl_screw){{parts[0], parts[1], parts[2]}, {parts[3], parts[4], parts[5]}};
}

static bool are_joined(const party *a, const party *b)
{
    return a != b && a->mechanism != NULL && a->mechanism == b->mechanism;
}

static void find_loose_yields(const tl_batch *batch, party *p)
{
    const tl_mover *mover = tl_batch_mover(batch, p->slot);
    const tl_sym3 inverse_inertia = tl_mover_inverse_inertia(
        tl_slot_tumbles(batch, p->slot) ? &p->turned : tl_batch_start(batch, p->slot));
    for (int i = 0; i < 6; i++) {
        const tl_screw unit = tl_screw_axis(i);
        p->yields[p->number][i] =
            (tl_screw){tl_vec3_scale(unit.linear, tl_vec3_at(mover->inverse_mass, i)),
                       tl_sym3_apply(&inverse_inertia, unit.angular)};
    }
}

/* How a blow on `other` moves `p`, from how one on `p` moves `other` (Maxwell's reciprocity). */
static void mirror_yields(const party *p, party *other)
{
    for (int i = 0; i < 6; i++) {
        double parts[6];
        for (int n = 0; n < 6; n++) {
            parts[n] = tl_screw_dot(p->yields[other->number][n], tl_screw_axis(i));
        }
        other->yields[p->number][i] = screw_from(parts);
    }
}

/* A mechanism that hits itself must keep its joints too. A blow that broke them would let those
 * after it work against the joints' reactions, and make energy. */
static void find_jointed_yields(impact *blow, party *p)
{
    const tl_batch *batch = blow->batch;
    const uint32_t index = batch->bodies.items[p->slot];
    size_t count = 0;
    p->mechanism = tl_joints_mechanism(batch->rigid->joints, batch->rigid->bodies[index].mechanism);
    const uint32_t *members = tl_mechanism_members(p->mechanism, &count);
    while (p->member < count && members[p->member] != index) {
        p->member++;
    }
    for (int i = 0; i < 6; i++) {
        tl_mechanism_strike(p->mechanism, tl_batch_mover(batch, p->slot), tl_screw_axis(i),
                            batch->substep, false);
        for (const party *moved = blow->parties; moved <= p; moved++) {
            if (moved->mechanism == p->mechanism) {
                p->yields[moved->number][i] = tl_exact_to_passes(
                    batch, moved->slot, tl_mechanism_recoil(p->mechanism, moved->member));
            }
        }
    }
    for (party *other = blow->parties; other < p; other++) {
        if (are_joined(p, other)) {
            mirror_yields(p, other);
        }
    }
}

static party *join(impact *blow, const tl_pass_link *link, int side)
{
    const uint32_t slot = link->slots[side];
    for (int i = 0; i < blow->party_count; i++) {
        if (blow->parties[i].slot == slot) {
            return &blow->parties[i];
        }
    }
    party *p = &blow->parties[blow->party_count];
    *p = (party){.slot = slot,
                 .number = blow->party_count++,
                 .now = tl_bounce_velocity(blow->batch, slot, blow->time)};
    if (tl_slot_tumbles(blow->batch, slot)) {
        p->turned = *tl_batch_mover(blow->batch, slot);
        tl_mover_drift(&p->turned, blow->time);
        p->now.angular = tl_vec3_add(
            p->turned.spin,
            tl_vec3_sub(p->now.angular, tl_batch_read(blow->batch, TL_VELOCITIES, slot).angular));
    }
    if (!tl_slot_is_dynamic(blow->batch, slot)) {
        return p;
    }
    if (blow->batch->rigid->bodies[blow->batch->bodies.items[slot]].jointed) {
        find_jointed_yields(blow, p);
    } else {
        find_loose_yields(blow->batch, p);
    }
    return p;
}

static tl_screw blow_on(const part *p, int side, tl_vec3 offset, tl_vec3 impulse)
{
    const tl_vec3 arm =
        tl_vec3_add(tl_vec3_load(side == 0 ? p->manifold.arm_a : p->manifold.arm_b), offset);
    const tl_vec3 own = tl_vec3_scale(impulse, side == 0 ? -1 : 1);
    return (tl_screw){own, tl_vec3_cross(arm, own)};
}

static tl_screw response(const party *struck, const party *moved, tl_screw blow)
{
    const double parts[6] = {blow.linear.x,  blow.linear.y,  blow.linear.z,
                             blow.angular.x, blow.angular.y, blow.angular.z};
    tl_screw sum = {{0, 0, 0}, {0, 0, 0}};
    for (int i = 0; i < 6; i++) {
        sum = tl_screw_add_scaled(sum, struck->yields[moved->number][i], parts[i]);
    }
    return sum;
}

static double mobility(const part *p, tl_vec3 offset, tl_vec3 way)
{
    tl_screw changes[2];
    for (int side = 0; side < 2; side++) {
        const party *own = p->parties[side];
        const party *other = p->parties[1 - side];
        changes[side] = response(own, own, blow_on(p, side, offset, way));
        if (are_joined(own, other)) {
            changes[side] = tl_screw_add_scaled(
                changes[side], response(other, own, blow_on(p, 1 - side, offset, way)), 1);
        }
    }
    return tl_speed_along(tl_relative_screw(&p->manifold, changes[0], changes[1]), offset, way);
}

static void push(impact *blow, const part *p, tl_vec3 offset, tl_vec3 impulse)
{
    for (int side = 0; side < 2; side++) {
        party *who = p->parties[side];
        const tl_screw given = blow_on(p, side, offset, impulse);
        who->blow = tl_screw_add_scaled(who->blow, given, 1);
        who->now = tl_screw_add_scaled(who->now, response(who, who, given), 1);
        for (int i = 0; who->mechanism != NULL && i < blow->party_count; i++) {
            party *other = &blow->parties[i];
            if (are_joined(who, other)) {
                other->now = tl_screw_add_scaled(other->now, response(who, other, given), 1);
            }
        }
    }
}

/* Joints and locks may leave a point next to no way to go, and no finite blow then stops it. */
static double mass_for(const tl_batch *batch, const part *p, double yield)
{
    const double mass = batch->rigid->bodies[batch->bodies.items[p->parties[1]->slot]].mass;
    return yield * mass > 1e-6 ? 1 / yield : 0;
}

static tl_vec3 center_at(const tl_batch *batch, size_t slot, double time)
{
    const tl_vec3 moved = tl_vec3_add(tl_batch_read(batch, TL_SHIFTS, slot).linear,
                                      tl_batch_read(batch, TL_JUMPS, slot).linear);
    return tl_vec3_add_scaled(tl_vec3_add(tl_batch_start(batch, slot)->pose.position, moved),
                              tl_bounce_velocity(batch, slot, time / 2).linear, time);
}

/* A blow keeps angular momentum only if both arms end in one point, and they were taken for the
 * moment that was foreseen. The greater body's gives way, but a ball's stays along the normal. */
static void join_arms(const impact *blow, part *p)
{
    const tl_batch *batch = blow->batch;
    float *const arms[2] = {p->manifold.arm_a, p->manifold.arm_b};
    tl_vec3 ends[2];
    double sizes[2];
    for (int side = 0; side < 2; side++) {
        const uint32_t slot = p->parties[side]->slot;
        const tl_body *body = &batch->rigid->bodies[batch->bodies.items[slot]];
        ends[side] = tl_vec3_add(center_at(batch, slot, blow->time), tl_vec3_load(arms[side]));
        sizes[side] = body->swing > 0 ? body->size : 0;
    }
    const int side = sizes[1] > sizes[0];
    const tl_vec3 miss = tl_vec3_sub(ends[1 - side], ends[side]);
    tl_vec3_store(arms[side],
                  tl_vec3_add(tl_vec3_load(arms[side]),
                              sizes[side] > 0
                                  ? miss
                                  : tl_vec3_scale(p->normal, tl_vec3_dot(miss, p->normal))));
}

static void add_part(impact *blow, uint32_t index)
{
    const tl_pass_link *link = &blow->batch->links[index];
    const tl_manifold *manifold = link->manifold;
    part *p = &blow->parts[blow->part_count];
    *p = (part){.link = index, .manifold = *manifold, .normal = tl_vec3_load(manifold->normal)};
    double paths[4][3];
    const int count = tl_bounce_paths(blow->batch, link, paths);
    for (int i = 0; i < count; i++) {
        if (tl_path_at(paths[i], blow->time) <
            manifold->deep / 64 - 2e-3 * paths[i][1] * blow->batch->substep) {
            p->offsets[p->count++] = tl_manifold_offset(manifold, i);
        }
    }
    if (p->count == 0) {
        return;
    }
    p->parties[0] = join(blow, link, 0);
    p->parties[1] = join(blow, link, 1);
    if (tl_slot_is_dynamic(blow->batch, link->slots[0])) {
        join_arms(blow, p);
    }
    for (int i = 0; i < p->count; i++) {
        p->masses[i] = mass_for(blow->batch, p, mobility(p, p->offsets[i], p->normal));
        p->center = tl_vec3_add_scaled(p->center, p->offsets[i], 1.0 / p->count);
    }
    p->slide_mass = mass_for(blow->batch, p,
                             mobility(p, p->center, tl_manifold_vector(manifold, 1, 0)) +
                                 mobility(p, p->center, tl_manifold_vector(manifold, 0, 1)));
    blow->part_count++;
}

static tl_screw speed_of(const part *p)
{
    return tl_relative_screw(&p->manifold, p->parties[0]->now, p->parties[1]->now);
}

/* Returns the greatest change of a speed. */
static double sweep_part(impact *blow, part *p)
{
    double change = 0;
    double load = 0;
    for (int i = 0; i < p->count; i++) {
        const double more =
            tl_max(-p->masses[i] * tl_speed_along(speed_of(p), p->offsets[i], p->normal),
                   p->floors[i] - p->impulses[i]);
        p->impulses[i] += more;
        load += p->impulses[i];
        push(blow, p, p->offsets[i], tl_vec3_scale(p->normal, more));
        change = tl_max(change, p->masses[i] > 0 ? fabs(more) / p->masses[i] : 0);
    }
    const tl_screw speed = speed_of(p);
    const tl_vec3 at = tl_vec3_add(speed.linear, tl_vec3_cross(speed.angular, p->center));
    tl_vec3 wanted = tl_vec3_add_scaled(
        p->friction, tl_vec3_add_scaled(at, p->normal, -tl_vec3_dot(at, p->normal)),
        -p->slide_mass);
    const double size = tl_vec3_length(wanted);
    const double most = p->manifold.friction * load;
    wanted = size > most ? tl_vec3_scale(wanted, most / size) : wanted;
    const tl_vec3 more = tl_vec3_sub(wanted, p->friction);
    push(blow, p, p->center, more);
    p->friction = wanted;
    return tl_max(change, p->slide_mass > 0 ? tl_vec3_length(more) / p->slide_mass : 0);
}

/* A flat box that is to bounce straight many times needs all the digits. A limb that is
 * being crushed takes hundreds of blows in a substep, and needs few. */
static void take_phase(impact *blow)
{
    tl_bounce_record *records = blow->batch->bounces->records;
    party *const *struck = blow->parts[0].parties;
    const bool jointed = struck[0]->mechanism != NULL || struck[1]->mechanism != NULL;
    const double tolerance = (jointed ? 1e-4 : 1e-10) * records[blow->parts[0].link].approach;
    double change = HUGE_VAL;
    for (int sweep = 0; sweep < MOST_SWEEPS && change > tolerance; sweep++) {
        change = 0;
        for (int i = 0; i < blow->part_count; i++) {
            change = tl_max(change, sweep_part(blow, &blow->parts[i]));
        }
    }
    for (int i = 0; i < blow->part_count; i++) {
        part *p = &blow->parts[i];
        tl_screw sum = {p->friction, tl_vec3_cross(p->center, p->friction)};
        for (int n = 0; n < p->count; n++) {
            sum = tl_screw_add_scaled(
                sum, (tl_screw){p->normal, tl_vec3_cross(p->offsets[n], p->normal)},
                p->impulses[n]);
            p->floors[n] = p->manifold.restitution * p->impulses[n];
            p->impulses[n] = 0;
        }
        p->friction = (tl_vec3){0, 0, 0};
        records[p->link].impulse = tl_screw_add_scaled(records[p->link].impulse, sum, 1);
    }
}

/* A body that is struck at `time` has not had its new velocity until then. */
static void change_motion(tl_batch *batch, uint32_t slot, tl_screw change, double time)
{
    tl_bounces *b = batch->bounces;
    batch->rigid->bodies[batch->bodies.items[slot]].bounces++;
    tl_batch_add(batch, TL_VELOCITIES, slot, change, 1);
    tl_batch_write(batch, TL_SEEN, slot, tl_batch_read(batch, TL_VELOCITIES, slot));
    tl_batch_add(batch, TL_JUMPS, slot, change, -time);
    if (slot >= batch->first_exact && !tl_slot_tumbles(batch, slot)) {
        tl_mover_add(tl_batch_mover(batch, slot), tl_exact_from_passes(batch, slot, change));
    }
    for (uint32_t i = b->starts[slot]; i < b->starts[slot + 1]; i++) {
        const uint32_t link = b->touching[i];
        if (batch->links[link].manifold->restitution > 0 && !b->records[link].queued) {
            b->records[link].queued = true;
            tl_item_list_add(&b->queue, link);
        }
    }
}

/* Puts a body where its new spin would have come from, so that the substep's drift takes it
 * through the moment of the blow with the energy and the momentum that the blow left it. */
static void commit_tumbling(tl_batch *batch, const party *p, double time)
{
    tl_mover *mover = tl_batch_mover(batch, p->slot);
    tl_screw change = response(p, p, p->blow);
    tl_mover back = p->turned;
    back.spin = tl_vec3_scale(tl_vec3_add(back.spin, change.angular), -1);
    tl_mover_drift(&back, time);
    mover->pose.rotation = back.pose.rotation;
    mover->spin = tl_vec3_scale(back.spin, -1);
    mover->velocity = tl_vec3_add(mover->velocity, change.linear);
    change.angular = tl_vec3_sub(tl_exact_to_passes(batch, p->slot, tl_screw_of(mover)).angular,
                                 tl_batch_read(batch, TL_VELOCITIES, p->slot).angular);
    change_motion(batch, p->slot, change, time);
}

static void commit(tl_batch *batch, const party *p, double time)
{
    if (tl_slot_tumbles(batch, p->slot)) {
        commit_tumbling(batch, p, time);
        return;
    }
    if (p->mechanism == NULL) {
        change_motion(batch, p->slot, response(p, p, p->blow), time);
        return;
    }
    tl_mechanism_strike(p->mechanism, tl_batch_mover(batch, p->slot), p->blow, batch->substep,
                        true);
    size_t count = 0;
    const uint32_t *members = tl_mechanism_members(p->mechanism, &count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = batch->slot_of[members[i]];
        change_motion(batch, slot,
                      tl_exact_to_passes(batch, slot, tl_mechanism_recoil(p->mechanism, i)), time);
    }
}

void tl_impact_strike(tl_batch *batch, uint32_t index, double time)
{
    const tl_bounces *b = batch->bounces;
    impact blow;
    blow.batch = batch;
    blow.party_count = blow.part_count = 0;
    blow.time = time;
    add_part(&blow, index);
    if (blow.part_count == 0) {
        return;
    }
    for (int side = 0; side < 2; side++) {
        const uint32_t slot = batch->links[index].slots[side];
        const uint32_t end = tl_slot_is_dynamic(batch, slot) ? b->starts[slot + 1] : 0;
        for (uint32_t i = b->starts[slot]; i < end && blow.part_count < MOST_PARTS; i++) {
            if (batch->links[b->touching[i]].manifold->restitution == 0) {
                add_part(&blow, b->touching[i]);
            }
        }
    }
    take_phase(&blow);
    take_phase(&blow);
    for (int i = 0; i < blow.party_count; i++) {
        if (tl_slot_is_dynamic(batch, blow.parties[i].slot)) {
            commit(batch, &blow.parties[i], time);
        }
    }
}
