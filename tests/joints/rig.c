#include "joints/rig.h"

#include <stdlib.h>

#include "base/memory.h"

rig *rig_create(int dimensions)
{
    rig *r = tl_allocate(1, sizeof *r);
    r->model = (tl_model){.dimensions = dimensions,
                          .step = 0.01,
                          .rigid.substeps = 4,
                          .body_defs = r->bodies,
                          .joints = r->defs};
    r->gravity.y = -GRAVITY;
    r->model.gravity.formulas[1].constant = -GRAVITY;
    r->most_substeps = 256;
    return r;
}

void rig_destroy(rig *r)
{
    tl_joints_destroy(r->joints);
    free(r);
}

int rig_box(rig *r, tl_vec3 position, tl_vec3 size, double mass)
{
    const int id = (int)r->model.body_count++;
    const bool flat = r->model.dimensions == 2;
    const tl_vec3 s = {size.x * size.x, size.y * size.y, size.z * size.z};
    const tl_sym3 inertia =
        tl_sym3_scale((tl_sym3){s.y + s.z, s.x + s.z, s.x + s.y, 0, 0, 0}, mass / 12);
    r->bodies[id] = (tl_body_def){.pose = {position, TL_QUAT_IDENTITY}, .mass.mass = mass};
    r->bodies[id].mass.inertia = inertia;
    r->index_of[id] = id;
    r->movers[id] = (tl_mover){.pose = r->bodies[id].pose, .locks = TL_ALL_LOCKS};
    if (mass > 0) {
        tl_mover *mover = &r->movers[id];
        mover->inverse_mass = (tl_vec3){1 / mass, 1 / mass, flat ? 0 : 1 / mass};
        mover->inertia = inertia;
        mover->inverse_inertia = tl_sym3_inverse(inertia);
        mover->locks = flat ? TL_LOCK_X << 2 | 3 * TL_LOCK_RX : 0;
        mover->gyroscopic = !flat && (s.x != s.y || s.y != s.z);
    }
    return id;
}

tl_joint_def *rig_joint(rig *r, tl_joint_type type, int first, int second, tl_vec3 anchor)
{
    const tl_freedom_def loose = {
        .low = -HUGE_VAL, .high = HUGE_VAL, .goal_unit = 1, .max_force = HUGE_VAL};
    tl_joint_def *def = &r->defs[r->model.joint_count++];
    *def = (tl_joint_def){.type = type,
                          .bodies = {first, second},
                          .anchors = {anchor, anchor},
                          .axis = {0, 0, 1},
                          .axle = {0, 0, 1},
                          .slide = loose,
                          .turn = loose,
                          .swing = HUGE_VAL,
                          .break_force = HUGE_VAL,
                          .break_torque = HUGE_VAL};
    return def;
}

void rig_start(rig *r)
{
    if (r->joints == NULL) {
        r->joints = tl_joints_create(&r->model, r->movers);
        tl_joints_group(r->joints, r->movers, r->index_of);
    }
}

static void fall(rig *r, double duration)
{
    for (tl_mover *mover = r->movers; mover < r->movers + r->model.body_count; mover++) {
        if (mover->inverse_mass.y > 0) {
            mover->velocity = tl_vec3_add_scaled(mover->velocity, r->gravity, duration);
        }
    }
}

static void substep(rig *r, double time, double h)
{
    const size_t count = tl_joints_mechanism_count(r->joints);
    fall(r, h / 2);
    for (size_t i = 0; i < count; i++) {
        tl_mechanism_warm(tl_joints_mechanism(r->joints, i), h);
        tl_mechanism_steer(tl_joints_mechanism(r->joints, i), time, h);
    }
    for (size_t id = 0; id < r->model.body_count; id++) {
        tl_mover_drift(&r->movers[id], h);
    }
    fall(r, h / 2);
    for (size_t i = 0; i < count; i++) {
        tl_mechanism_warm(tl_joints_mechanism(r->joints, i), h);
        tl_mechanism_settle(tl_joints_mechanism(r->joints, i), time, h);
    }
}

void rig_step(rig *r)
{
    rig_start(r);
    const size_t count = tl_joints_mechanism_count(r->joints);
    r->substeps = r->model.rigid.substeps;
    for (size_t i = 0; i < count; i++) {
        tl_mechanism *mechanism = tl_joints_mechanism(r->joints, i);
        const double longest = tl_mechanism_longest_substep(mechanism, r->gravity);
        while (r->model.step / r->substeps > longest && r->substeps < r->most_substeps) {
            r->substeps *= 2;
        }
        tl_mechanism_begin_step(mechanism);
    }
    const double h = r->model.step / r->substeps;
    for (int i = 0; i < r->substeps; i++) {
        substep(r, r->time + i * h, h);
    }
    r->time += r->model.step;
    bool broke = false;
    for (size_t i = 0; i < count; i++) {
        broke |= tl_mechanism_end_step(tl_joints_mechanism(r->joints, i));
    }
    if (broke) {
        tl_joints_group(r->joints, r->movers, r->index_of);
    }
}

void rig_run(rig *r, double duration)
{
    for (long steps = lround(duration / r->model.step); steps > 0; steps--) {
        rig_step(r);
    }
}

tl_joint_reading rig_read(const rig *r, size_t joint)
{
    return tl_joints_read(r->joints, joint);
}

static tl_vec3 own_angular_momentum(const tl_mover *mover)
{
    const tl_basis basis = tl_basis_of(mover->pose.rotation);
    const tl_sym3 inertia = tl_sym3_rotate(&mover->inertia, &basis);
    return tl_sym3_apply(&inertia, mover->spin);
}

double rig_kinetic_energy(const rig *r)
{
    double twice = 0;
    for (size_t id = 0; id < r->model.body_count; id++) {
        const tl_mover *mover = &r->movers[id];
        twice += r->bodies[id].mass.mass * tl_vec3_dot(mover->velocity, mover->velocity) +
                 tl_vec3_dot(mover->spin, own_angular_momentum(mover));
    }
    return twice / 2;
}

double rig_energy(const rig *r)
{
    double energy = rig_kinetic_energy(r);
    for (size_t id = 0; id < r->model.body_count; id++) {
        energy -= r->bodies[id].mass.mass * tl_vec3_dot(r->gravity, r->movers[id].pose.position);
    }
    return energy;
}

tl_vec3 rig_momentum(const rig *r)
{
    tl_vec3 sum = {0, 0, 0};
    for (size_t id = 0; id < r->model.body_count; id++) {
        sum = tl_vec3_add_scaled(sum, r->movers[id].velocity, r->bodies[id].mass.mass);
    }
    return sum;
}

tl_vec3 rig_angular_momentum(const rig *r)
{
    tl_vec3 sum = {0, 0, 0};
    for (size_t id = 0; id < r->model.body_count; id++) {
        const tl_mover *mover = &r->movers[id];
        sum = tl_vec3_add_scaled(tl_vec3_add(sum, own_angular_momentum(mover)),
                                 tl_vec3_cross(mover->pose.position, mover->velocity),
                                 r->bodies[id].mass.mass);
    }
    return sum;
}

static tl_vec3 anchor_now(const rig *r, const tl_joint_def *def, int side)
{
    const ptrdiff_t id = def->bodies[side];
    return id < 0 ? def->anchors[side]
                  : tl_pose_apply(r->movers[id].pose,
                                  tl_pose_unapply(r->bodies[id].pose, def->anchors[side]));
}

double rig_gap(const rig *r)
{
    double sum = 0;
    for (const tl_joint_def *def = r->defs; def < r->defs + r->model.joint_count; def++) {
        if (def->type <= TL_JOINT_BALL || def->type == TL_JOINT_DISTANCE) {
            sum += fabs(tl_vec3_length(tl_vec3_sub(anchor_now(r, def, 1), anchor_now(r, def, 0))) -
                        tl_vec3_length(tl_vec3_sub(def->anchors[1], def->anchors[0])));
        }
    }
    return sum;
}
