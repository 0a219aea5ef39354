#include "deformable/ties.h"

#include "deformable/law.h"
#include "deformable/ties_parts.h"

/* rad in a substep: of a body's spin, and of its rocking under the loads on its ties. */
static const double longest_turn = 0.2;
static const double longest_rocking = 0.3;

/* The share by which the memory of a peak of load falls in a step. */
static const double fading = 0.05;

/* Of a deformable's size: a jump between rounds that shows that a body has been put elsewhere. */
static const double least_leap = 0.01;

extern const tl_law tl_ties_law;

tl_ties *tl_ties_of(const tl_deformables *all)
{
    size_t law = 0;
    while (tl_laws[law] != &tl_ties_law) {
        law++;
    }
    return all->laws[law];
}

tl_body_pin *tl_tie_of(const tl_deformables *all, size_t vertex)
{
    const tl_ties *own = tl_ties_of(all);
    return own != NULL ? own->by_vertex[vertex] : NULL;
}

static tl_vec3 anchor_at(const tl_body_pin *tie, tl_pose pose)
{
    const tl_vec3 local = tl_vec3_sub(tie->anchor, tie->grip->partner->def->mass.center);
    return tl_pose_apply(pose, local);
}

/* Where the vertex belongs between rounds. A contact may have held it off its anchor. */
static tl_vec3 place_of(const tl_body_pin *tie)
{
    return tl_vec3_add(anchor_at(tie, tie->grip->partner->pose), tie->memory->offset);
}

static void measure_arms(const tl_deformables *all, const tl_grip *grip)
{
    for (size_t n = 0; n < grip->count; n++) {
        tl_body_pin *tie = grip->ties[n];
        tie->arm = tl_vec3_sub(tl_vertex_position(all, tie->vertex), grip->partner->pose.position);
    }
}

/* The body may not be where its partner went: others have pushed it, or put it elsewhere. */
static void follow(tl_deformables *all, const tl_grip *grip)
{
    for (size_t n = 0; n < grip->count; n++) {
        const tl_body_pin *tie = grip->ties[n];
        if (tie->one->awake) {
            const tl_vec3 place = place_of(tie);
            const tl_vec3 jump = tl_vec3_sub(place, all->position[tie->vertex]);
            tie->memory->jump = tl_vec3_add(tie->memory->jump, jump);
            all->position[tie->vertex] = place;
            tie->memory->turn = grip->partner->pose.rotation;
        }
    }
}

/* A deformable goes with a body that has been put elsewhere, if all its pins are on that. They are
 * then `count` ties in a row. One pin alone does not turn it. */
static void carry_whole(tl_deformables *all, tl_body_pin *const *ties, size_t count)
{
    tl_body_pin *first = ties[0];
    const tl_deformable *one = first->one;
    const tl_pose pose = first->grip->partner->pose;
    double jump = 0;
    for (size_t n = 0; n < count; n++) {
        const tl_vec3 way = tl_vec3_sub(place_of(ties[n]), all->position[ties[n]->vertex]);
        jump = tl_max(jump, tl_vec3_length(way));
    }
    first->carried = one->awake && count == one->def->pin_count && jump > least_leap * one->size;
    if (!first->carried) {
        return;
    }
    const tl_quat turn = tl_quat_multiply(pose.rotation, tl_quat_inverse(first->memory->turn));
    first->carried_by = count > 1 ? tl_quat_normalize(turn) : TL_QUAT_IDENTITY;
    const tl_pose move = {place_of(first), first->carried_by};
    const tl_vec3 from = all->position[first->vertex];
    for (size_t vertex = one->first; vertex < one->first + one->def->vertex_count; vertex++) {
        all->position[vertex] = tl_pose_apply(move, tl_vec3_sub(all->position[vertex], from));
    }
}

static void carry_wholes(tl_deformables *all, const tl_grip *grip)
{
    for (size_t first = 0, end = 0; first < grip->count; first = end) {
        while (end < grip->count && grip->ties[end]->one == grip->ties[first]->one) {
            end++;
        }
        carry_whole(all, grip->ties + first, end - first);
    }
}

void tl_ties_follow(tl_deformables *all)
{
    const tl_ties *own = tl_ties_of(all);
    for (size_t n = 0; own != NULL && n < own->grip_count; n++) {
        if (own->grips[n].partner != NULL) {
            follow(all, &own->grips[n]);
        }
    }
}

/* A load at the end of an arm rocks a body as gravity does a pendulum. */
static void limit_by_turning(tl_grip *grip, tl_deformable_plan *plan)
{
    double stiffness = 0;
    for (size_t n = 0; n < grip->count; n++) {
        const tl_tie_memory *memory = grip->ties[n]->memory;
        stiffness += memory->load * tl_vec3_length(grip->ties[n]->arm);
    }
    const tl_mobility whole = tl_mobility_of_grip(grip);
    const double inverse = tl_max(whole.at[3][3], tl_max(whole.at[4][4], whole.at[5][5]));
    const double pace = tl_max(sqrt(stiffness * inverse) / longest_rocking,
                               tl_vec3_length(grip->partner->spin) / longest_turn);
    if (pace > 0) {
        plan->wished = tl_min(plan->wished, 1 / pace);
    }
}

/* A body that is stopped unforeseen takes its ties back by its travel in the round. The edges at a
 * vertex swing it once in a few substeps, so in this many that stores less than the two have lost.
 */
static void limit_by_surprise(const tl_grip *grip, tl_deformable_plan *plan)
{
    double mass = 0;
    for (size_t n = 0; n < grip->count; n++) {
        const tl_body_pin *tie = grip->ties[n];
        mass += tie->one->awake && !tie->one->def->chain ? tie->mass : 0;
    }
    if (mass > 0 && grip->partner->crowded && !grip->partner->has_props) {
        plan->count = tl_min(plan->count, sqrt(1 + grip->partner->def->mass.mass / mass));
    }
}

static void plan_round(void *context, tl_deformable_plan *plan)
{
    const tl_ties *own = context;
    for (tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        grip->partner = tl_partner_of(own->all, grip->body);
        double share = 0;
        if (grip->partner != NULL) {
            carry_wholes(own->all, grip);
            follow(own->all, grip);
            measure_arms(own->all, grip);
            share = grip->partner->yields ? tl_grip_share(grip) : HUGE_VAL;
        }
        grip->yields = grip->partner != NULL && share < HUGE_VAL;
        for (size_t n = 0; n < grip->count; n++) {
            const tl_body_pin *tie = grip->ties[n];
            if (!tie->one->waits) {
                tie->memory->inverse_mass = (float)(1 / (tie->mass + share));
                own->all->shift[tie->vertex].value[3] = (float)tie->memory->inverse_mass;
            }
        }
        if (grip->yields) {
            limit_by_turning(grip, plan);
            limit_by_surprise(grip, plan);
        }
    }
}

static tl_screw add_at(tl_screw sum, tl_vec3 arm, tl_vec3 impulse)
{
    return tl_screw_add_scaled(sum, (tl_screw){impulse, tl_vec3_cross(arm, impulse)}, 1);
}

/* Gives the whole what the laws did to the vertices, and them its motion. Gravity has kicked for
 * `fallen` seconds, which is too much for a vertex that has a share of the body. */
static void unite(tl_deformables *all, const tl_grip *grip, double fallen)
{
    tl_screw given = {0};
    tl_screw excess = {0};
    for (size_t n = 0; n < grip->count; n++) {
        tl_body_pin *tie = grip->ties[n];
        if (!tie->one->awake) {
            continue;
        }
        float before[3];
        tl_vec3_store(before, tie->velocity);
        const tl_vec3 change =
            tl_vec3_sub(tl_vertex_velocity(all, tie->vertex), tl_vec3_load(before));
        const tl_vec3 fall = tl_vec3_scale(all->gravity, fallen * tie->one->def->gravity_weight);
        const tl_vec3 impulse =
            tl_vec3_add_scaled(tl_vec3_scale(fall, tie->mass), tl_vec3_sub(change, fall),
                               1 / tie->memory->inverse_mass);
        const tl_vec3 aim = tl_vec3_add(tl_partner_velocity(grip->partner, tie->arm), tie->bias);
        given = add_at(given, tie->arm, impulse);
        given.angular = tl_vec3_add(given.angular, tie->moment);
        excess =
            add_at(excess, tie->arm, tl_vec3_scale(tl_vec3_sub(tie->velocity, aim), tie->mass));
        tie->impulse = tl_vec3_add(tie->impulse, impulse);
        tie->torque = tl_vec3_add(tie->torque, tie->moment);
        tie->moment = (tl_vec3){0};
    }
    const tl_screw change =
        tl_mobility_apply(&grip->mobility, tl_screw_add_scaled(given, excess, 1));
    for (size_t n = 0; n < grip->count; n++) {
        tl_body_pin *tie = grip->ties[n];
        if (tie->one->awake) {
            const tl_vec3 gain =
                tl_vec3_add(change.linear, tl_vec3_cross(change.angular, tie->arm));
            const tl_vec3 velocity = tl_vec3_add(
                tl_vec3_add(tl_partner_velocity(grip->partner, tie->arm), tie->bias), gain);
            given = add_at(given, tie->arm,
                           tl_vec3_scale(tl_vec3_sub(tie->velocity, velocity), tie->mass));
            tie->velocity = velocity;
            tl_vec3_store(all->velocity[tie->vertex].value, velocity);
        }
    }
    tl_partner_take(grip->partner, given);
}

/* The vertices of a body that does not yield take its motion, and it their inertia. */
static void carry(tl_deformables *all, const tl_grip *grip, tl_screw motion)
{
    for (size_t n = 0; n < grip->count; n++) {
        tl_body_pin *tie = grip->ties[n];
        if (tie->one->awake) {
            const tl_vec3 before = tl_vertex_velocity(all, tie->vertex);
            const tl_vec3 velocity = tl_vec3_add(
                tl_vec3_add(motion.linear, tl_vec3_cross(motion.angular, tie->arm)), tie->bias);
            tl_vec3_store(all->velocity[tie->vertex].value, velocity);
            tl_partner_kick(grip->partner, tie->arm,
                            tl_vec3_scale(tl_vec3_sub(before, velocity), tie->mass));
        }
    }
}

static tl_screw motion_of(const tl_partner *partner)
{
    return (tl_screw){partner->velocity, partner->spin};
}

/* Between rounds, a vertex has the velocity of the body at its place. */
static void match_velocities(tl_deformables *all, tl_grip *grip)
{
    measure_arms(all, grip);
    for (size_t n = 0; n < grip->count; n++) {
        tl_body_pin *tie = grip->ties[n];
        tie->bias = (tl_vec3){0};
        tie->velocity = tl_vertex_velocity(all, tie->vertex);
    }
    if (grip->yields) {
        grip->mobility = tl_mobility_of_grip(grip);
        unite(all, grip, 0);
    } else {
        carry(all, grip, motion_of(grip->partner));
    }
}

static void begin_round(void *context)
{
    const tl_ties *own = context;
    for (tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        if (grip->partner != NULL) {
            match_velocities(own->all, grip);
        }
    }
    for (size_t n = 0; n < own->count; n++) {
        if (!own->items[n].one->waits) {
            own->items[n].memory->jump = (tl_vec3){0};
        }
        own->items[n].carried = false;
    }
}

/* Sets the biases, for a body that has this motion in the coming drift. */
static void aim(const tl_deformables *all, const tl_grip *grip, tl_screw motion)
{
    const double substep = all->round.substep;
    tl_mover mover = grip->partner->start;
    mover.pose = (tl_pose){{0}, grip->partner->pose.rotation};
    mover.velocity = (tl_vec3){0};
    mover.spin = motion.angular;
    tl_mover_drift(&mover, substep);
    for (size_t n = 0; n < grip->count; n++) {
        tl_body_pin *tie = grip->ties[n];
        const tl_vec3 way = tl_vec3_sub(anchor_at(tie, mover.pose), tie->arm);
        tie->bias =
            tl_vec3_sub(tl_vec3_scale(way, 1 / substep), tl_vec3_cross(motion.angular, tie->arm));
    }
}

static void exert(void *context)
{
    const tl_ties *own = context;
    for (tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        const tl_partner *partner = grip->partner;
        if (partner != NULL && partner->moves) {
            const tl_screw motion = tl_screw_add_scaled(motion_of(partner), partner->acceleration,
                                                        grip->yields ? 0 : own->all->round.substep);
            measure_arms(own->all, grip);
            aim(own->all, grip, motion);
            if (!grip->yields) {
                carry(own->all, grip, motion);
            }
        }
    }
}

static void prepare(void *context)
{
    const tl_ties *own = context;
    for (tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        if (grip->yields) {
            for (size_t n = 0; n < grip->count; n++) {
                grip->ties[n]->impulse = grip->ties[n]->torque = (tl_vec3){0};
            }
            grip->mobility = tl_mobility_of_grip(grip);
            unite(own->all, grip, own->all->round.substep);
        }
    }
}

static void solve(void *context)
{
    const tl_ties *own = context;
    for (const tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        if (grip->yields) {
            unite(own->all, grip, 0);
        }
    }
}

static void weigh(const tl_deformables *all, const tl_grip *grip)
{
    for (size_t n = 0; n < grip->count; n++) {
        tl_body_pin *tie = grip->ties[n];
        if (tie->one->awake) {
            const tl_vec3 load =
                tl_vec3_add_scaled(tl_vec3_load(all->force[tie->vertex].value), all->gravity,
                                   tie->mass * tie->one->def->gravity_weight);
            tie->impulse = tl_vec3_scale(load, all->round.substep);
            tie->torque = tie->moment;
            tl_partner_take(grip->partner,
                            add_at((tl_screw){{0}, tie->moment}, tie->arm, tie->impulse));
            tie->moment = (tl_vec3){0};
        }
    }
}

static void finish(void *context)
{
    const tl_ties *own = context;
    for (const tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        if (grip->yields) {
            unite(own->all, grip, 0);
            aim(own->all, grip, motion_of(grip->partner));
            unite(own->all, grip, 0);
        } else if (grip->partner != NULL) {
            weigh(own->all, grip);
        }
    }
    const double substep = own->all->round.substep;
    const double kept = 1 - fading * substep / own->all->model->step;
    for (const tl_body_pin *tie = own->items; tie < own->items + own->count; tie++) {
        if (tie->grip->yields && tie->one->awake) {
            tie->memory->load =
                tl_max(tl_vec3_length(tie->impulse) / substep, kept * tie->memory->load);
        }
    }
}

static void end_round(void *context)
{
    const tl_ties *own = context;
    tl_deformables *all = own->all;
    for (const tl_grip *grip = own->grips; grip < own->grips + own->grip_count; grip++) {
        if (grip->yields) {
            grip->partner->riders = tl_grip_inertia(grip);
        }
    }
    for (const tl_body_pin *tie = own->items; tie < own->items + own->count; tie++) {
        if (tie->grip->partner == NULL || !tie->one->awake) {
            continue;
        }
        const tl_vec3 anchor = anchor_at(tie, tie->grip->partner->pose);
        if (!tie->grip->yields) {
            all->position[tie->vertex] = anchor;
        }
        tie->memory->offset = tl_vec3_sub(all->position[tie->vertex], anchor);
    }
}

const tl_law tl_ties_law = {.create = tl_ties_create,
                            .destroy = tl_ties_destroy,
                            .state = tl_ties_state,
                            .restored = tl_ties_restored,
                            .plan = plan_round,
                            .begin_round = begin_round,
                            .exert = exert,
                            .prepare = prepare,
                            .solve = solve,
                            .finish = finish,
                            .end_round = end_round};
