#include "rigid/breaks.h"

#include <stdlib.h>

#include "rigid/frost.h"
#include "rigid/parts.h"

/* ---- Giving back ---- */

typedef struct tl_approach {
    uint32_t index;
    tl_pose pose;
    tl_screw motion;
} approach;

void tl_breaks_begin_step(tl_rigid *rigid)
{
    rigid->approach_count = rigid->model->kin != NULL ? rigid->awake.count : 0;
    if (rigid->approach_count > rigid->approach_capacity) {
        rigid->approaches = tl_reserve(rigid->approaches, &rigid->approach_capacity,
                                       rigid->approach_count, sizeof(approach));
    }
    for (size_t n = 0; n < rigid->approach_count; n++) {
        const tl_mover *mover = &rigid->movers[rigid->awake.items[n]];
        rigid->approaches[n] =
            (approach){rigid->awake.items[n], mover->pose, {mover->velocity, mover->spin}};
    }
}

/* One that was not awake when the step began was at rest. */
static approach approach_of(const tl_rigid *rigid, uint32_t index)
{
    size_t low = 0;
    for (size_t high = rigid->approach_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (rigid->approaches[middle].index < index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < rigid->approach_count && rigid->approaches[low].index == index
               ? rigid->approaches[low]
               : (approach){index, .pose = rigid->movers[index].pose};
}

/* One of the two bodies of an impact. */
typedef struct party {
    tl_mover *mover;
    bool yields;
    tl_vec3 arm;     /* m; from its centre of mass to where it was hit */
    tl_screw before; /* its motion when the step began */
    tl_screw taken;  /* the impulse that it has had since, but for its weight's */
    double lost;     /* J */
    tl_screw change; /* of its motion, if all is given back */
} party;

static tl_vec3 spin_momentum(const tl_mover *mover, tl_quat rotation, tl_vec3 spin)
{
    const tl_vec3 own = tl_quat_rotate(tl_quat_inverse(rotation), spin);
    return tl_quat_rotate(rotation, tl_sym3_apply(&mover->inertia, own));
}

static party party_of(tl_rigid *rigid, size_t id, tl_vec3 spot)
{
    const uint32_t index = (uint32_t)rigid->index_of[id];
    const tl_body *body = &rigid->bodies[index];
    tl_mover *mover = &rigid->movers[index];
    const approach start = approach_of(rigid, index);
    party it = {mover, body->type == TL_BODY_DYNAMIC && body->awake,
                tl_quat_rotate(mover->pose.rotation, tl_vec3_sub(spot, body->def->mass.center)),
                .before = start.motion};
    if (!it.yields) {
        return it;
    }
    const tl_vec3 gravity = tl_vec3_scale(rigid->gravity, body->gravity_weight);
    const tl_vec3 was = start.motion.linear;
    const tl_vec3 fallen = tl_vec3_add_scaled(was, gravity, rigid->model->step);
    const tl_vec3 spun = spin_momentum(mover, start.pose.rotation, start.motion.angular);
    const tl_vec3 spins = spin_momentum(mover, mover->pose.rotation, mover->spin);
    const tl_vec3 moved = tl_vec3_sub(mover->pose.position, start.pose.position);
    it.taken = (tl_screw){tl_vec3_scale(tl_vec3_sub(mover->velocity, fallen), body->mass),
                          tl_vec3_sub(spins, spun)};
    it.lost = body->mass *
                  (tl_vec3_dot(was, was) - tl_vec3_dot(mover->velocity, mover->velocity) +
                   2 * tl_vec3_dot(gravity, moved)) /
                  2 +
              (tl_vec3_dot(spun, start.motion.angular) - tl_vec3_dot(spins, mover->spin)) / 2;
    return it;
}

static tl_screw motion_of(const party *it)
{
    return (tl_screw){it->mover->velocity, it->mover->spin};
}

static double speed_at(const party *it, tl_screw motion, tl_vec3 normal)
{
    return tl_vec3_dot(tl_vec3_add(motion.linear, tl_vec3_cross(motion.angular, it->arm)), normal);
}

/* Sets each one's `change` for undoing what the witness took. A share s of that adds
 * work[0] s + work[1] s² / 2 to their energy. */
static void plan_undoing(party parties[2], int witness, double work[2])
{
    const tl_screw taken = parties[witness].taken;
    const tl_vec3 apart = tl_vec3_sub(parties[witness].mover->pose.position,
                                      parties[1 - witness].mover->pose.position);
    const tl_screw given = {taken.linear,
                            tl_vec3_add(taken.angular, tl_vec3_cross(apart, taken.linear))};
    work[0] = work[1] = 0;
    for (int side = 0; side < 2; side++) {
        party *it = &parties[side];
        const tl_screw impulse = side == witness ? tl_screw_scale(taken, -1) : given;
        if (it->yields) {
            const tl_vec3 yield = it->mover->inverse_mass;
            const tl_sym3 inverse_inertia = tl_mover_inverse_inertia(it->mover);
            it->change = (tl_screw){{yield.x * impulse.linear.x, yield.y * impulse.linear.y,
                                     yield.z * impulse.linear.z},
                                    tl_sym3_apply(&inverse_inertia, impulse.angular)};
            work[0] += tl_screw_dot(impulse, motion_of(it));
            work[1] += tl_screw_dot(impulse, it->change);
        }
    }
}

/* J; what the other bodies that the two have touched in the step have gained. */
static double passed_on(tl_rigid *rigid, const tl_rigid_notice *impact)
{
    const uint32_t own[2] = {(uint32_t)rigid->index_of[impact->subject],
                             (uint32_t)rigid->index_of[impact->other]};
    tl_key_list others = {0};
    for (const tl_pair *pair = rigid->pairs.items; pair < rigid->pairs.items + rigid->pairs.count;
         pair++) {
        const bool first = pair->bodies[0] == own[0] || pair->bodies[0] == own[1];
        const bool second = pair->bodies[1] == own[0] || pair->bodies[1] == own[1];
        if (first != second && (pair->flags & TL_PAIR_TOUCHING) != 0 &&
            tl_is_dynamic(rigid, pair->bodies[first])) {
            tl_key_list_add(&others, (uint64_t)rigid->bodies[pair->bodies[first]].id);
        }
    }
    tl_key_list_sort(&others);
    double gained = 0;
    for (size_t n = 0; n < others.count; n++) {
        gained += tl_max(-party_of(rigid, others.items[n], (tl_vec3){0, 0, 0}).lost, 0);
    }
    free(others.items);
    return gained;
}

/* The greatest share that leaves them no more energy than they had, less what they have passed on.
 * A body that is driven can give any amount. */
static double affordable_share(const party parties[2], const double work[2], double passed)
{
    for (int side = 0; side < 2; side++) {
        const tl_screw motion = motion_of(&parties[side]);
        if (!parties[side].yields && tl_screw_dot(motion, motion) > 0) {
            return 1;
        }
    }
    const double lost = tl_max(parties[0].lost + parties[1].lost - passed, 0);
    return work[1] > 0 ? (sqrt(work[0] * work[0] + 2 * work[1] * lost) - work[0]) / work[1] : 0;
}

/* The impact's friction and torque are known only from what it did. So it is read off the body
 * whose change of momentum is most like it, since the other may have leant on something. */
void tl_rigid_give_back(tl_rigid *rigid, const tl_rigid_notice *impact, double borne)
{
    party parties[2] = {party_of(rigid, impact->subject, impact->spots[0]),
                        party_of(rigid, (size_t)impact->other, impact->spots[1])};
    const tl_vec3 normals[2] = {impact->normal, tl_vec3_scale(impact->normal, -1)};
    const double pushes[2] = {tl_vec3_dot(parties[0].taken.linear, normals[0]),
                              tl_vec3_dot(parties[1].taken.linear, normals[1])};
    const int witness = fabs(pushes[1] - impact->value) < fabs(pushes[0] - impact->value);
    if (!(pushes[witness] > 0 && impact->value > borne)) {
        return;
    }
    double work[2];
    plan_undoing(parties, witness, work);
    const double excess = 1 - borne / impact->value;
    double room = 0; /* m/s; by which they may close faster than they do */
    double gain = 0;
    for (int side = 0; side < 2; side++) {
        const party *it = &parties[side];
        room += speed_at(it, motion_of(it), normals[side]) -
                excess * speed_at(it, it->before, normals[side]);
        gain -= speed_at(it, it->change, normals[side]);
    }
    const double share = tl_min(
        tl_min(excess * tl_min(impact->value / pushes[witness], 1), gain > 0 ? room / gain : 0),
        affordable_share(parties, work, passed_on(rigid, impact)));
    tl_rigid_revise(rigid);
    for (const party *it = parties; it < parties + 2 && share > 0; it++) {
        if (it->yields) {
            it->mover->velocity = tl_vec3_add_scaled(it->mover->velocity, it->change.linear, share);
            it->mover->spin = tl_vec3_add_scaled(it->mover->spin, it->change.angular, share);
        }
    }
}

/* ---- Pieces ---- */

/* That of the pieces as one. It is the body's, unless they have more inertia than it had. */
static tl_vec3 common_spin(const tl_rigid *rigid, const tl_break *done, const tl_mover *mover)
{
    const tl_sym3 *inertia = &tl_model_body(rigid->model, done->body)->mass.inertia;
    tl_mass sum = {0};
    for (const tl_fragment *piece = done->fragments; piece < done->fragments + done->count;
         piece++) {
        tl_mass mass = piece->def.mass;
        mass.center = tl_vec3_add(mass.center, piece->offset);
        sum = tl_mass_join(sum, mass);
    }
    if (rigid->model->dimensions == 2) {
        return tl_vec3_scale(mover->spin, inertia->zz / sum.inertia.zz);
    }
    const tl_quat rotation = mover->pose.rotation;
    const tl_sym3 inverse = tl_sym3_inverse(sum.inertia);
    const tl_vec3 momentum =
        tl_sym3_apply(inertia, tl_quat_rotate(tl_quat_inverse(rotation), mover->spin));
    return tl_quat_rotate(rotation, tl_sym3_apply(&inverse, momentum));
}

void tl_rigid_add_pieces(tl_rigid *rigid, const tl_break *done)
{
    const size_t index = (size_t)rigid->index_of[done->body];
    const tl_screw motion = tl_rigid_motion(rigid, index);
    const tl_mover whole = {rigid->movers[index].pose, motion.linear, motion.angular, .locks = 0};
    const tl_pose frame = tl_rigid_body_at(rigid, index).pose;
    const tl_vec3 spin = common_spin(rigid, done, &whole);
    tl_rigid_revise(rigid);
    for (size_t i = 0; i < done->count; i++) {
        const tl_pose own = {tl_pose_apply(frame, done->fragments[i].offset), frame.rotation};
        tl_body_assemble(rigid, done->first + i);
        tl_body_set_frame(rigid, rigid->count - 1, own);
        rigid->bodies[rigid->count - 1].base = own;
        tl_mover *mover = &rigid->movers[rigid->count - 1];
        const tl_vec3 arm = tl_vec3_sub(mover->pose.position, whole.pose.position);
        mover->velocity = tl_vec3_add(whole.velocity, tl_vec3_cross(spin, arm));
        mover->spin = spin;
        tl_mover_obey_locks(mover);
        tl_body_admit(rigid, (int64_t)done->row.step);
    }
}

void tl_rigid_hand_down(tl_rigid *rigid, const tl_break *done)
{
    const tl_model *model = rigid->model;
    const tl_vec3 center = tl_model_body(model, done->body)->mass.center;
    for (size_t i = 0; i < 2 * model->joint_count; i++) {
        const size_t number = (size_t)model->joints[i / 2].bodies[i % 2] - done->first;
        if (number < done->count) {
            const tl_fragment *piece = &done->fragments[number];
            tl_joints_reseat(
                rigid->joints, i / 2, i % 2,
                tl_vec3_sub(tl_vec3_add(piece->offset, piece->def.mass.center), center));
            rigid->joints_stale = true;
        }
    }
}
