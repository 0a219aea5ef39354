/* The step and its rounds. */
#include "rigid/pulls.h"
#include "rigid/wheels.h"

/* m/s and m; a body beyond either has blown up. */
static const double wildest = 1e11;

typedef struct round_job {
    tl_rigid *rigid;
    const tl_round *round;
} round_job;

static void foresee_chunk(void *context, size_t chunk, int worker)
{
    const round_job *job = context;
    tl_rigid *rigid = job->rigid;
    const double duration = job->round->duration;
    for (size_t n = chunk * TL_RIGID_CHUNK; n < tl_chunk_end(chunk, rigid->awake.count); n++) {
        const size_t index = rigid->awake.items[n];
        const tl_body *body = &rigid->bodies[index];
        tl_mover *mover = &rigid->movers[index];
        tl_pace *pace = &rigid->paces[index];
        if (body->type == TL_BODY_KINEMATIC) {
            const tl_mover start = *mover;
            tl_scripted_aim(rigid, index, &start, job->round, job->round->time, duration);
            tl_body_place(rigid, index);
        }
        tl_vec3_store(pace->travel, tl_vec3_scale(mover->velocity, duration));
        pace->whirl = (float)(tl_body_whirl(body, mover, mover->spin) * duration);
        tl_broad_follow(rigid, index, pace, &rigid->workers[worker]);
    }
}

static void foresee(tl_rigid *rigid, const tl_round *round)
{
    round_job job = {rigid, round};
    tl_parallel_for(rigid->pool, tl_chunk_count(rigid->awake.count), foresee_chunk, &job);
    tl_broad_collect(rigid);
}

/* Contacts that are found for a longer round also serve a shorter one. */
static void find_contacts(tl_rigid *rigid, tl_round *round, double rest)
{
    round->duration = tl_effort_round(rigid, round->longest, rigid->haste / 2, rest);
    foresee(rigid, round);
    tl_pairs_update(rigid);
    tl_narrow_renew(rigid, round);
    const double duration = tl_effort_round(rigid, round->longest, rigid->haste, rest);
    if (duration < round->duration) {
        round->duration = duration;
        foresee(rigid, round);
    }
}

static void begin_mechanisms(tl_rigid *rigid)
{
    for (size_t i = 0; i < tl_joints_mechanism_count(rigid->joints); i++) {
        tl_mechanism *mechanism = tl_joints_mechanism(rigid->joints, i);
        size_t count = 0;
        const uint32_t *members = tl_awake_members(rigid, mechanism, &count);
        if (count > 0 && !rigid->bodies[members[0]].stepped) {
            rigid->bodies[members[0]].stepped = true;
            tl_mechanism_begin_step(mechanism);
        }
    }
}

typedef struct planning {
    tl_rigid *rigid;
    const tl_round *round;
    double wanted;
} planning;

static void plan_part(void *context, size_t part, int worker)
{
    planning *job = context;
    (void)worker;
    if (part == 0) {
        tl_coloring_find(&job->rigid->coloring, job->rigid); /* for the caller, who reads it next */
    } else {
        tl_islands_find(job->rigid, job->round);
        job->wanted = tl_effort_levels(job->rigid);
    }
}

/* Neither islands nor colours can be divided among threads, but they can be found side by side.
 * Returns the substeps a step that are wanted. */
static double plan_round(tl_rigid *rigid, const tl_round *round)
{
    planning job = {rigid, round, 0};
    tl_parallel_for(rigid->pairs.count > TL_RIGID_CHUNK ? rigid->pool : NULL, 2, plan_part, &job);
    return job.wanted;
}

/* Returns the most substeps that a body took. */
static int move_bodies(tl_rigid *rigid, const tl_round *round)
{
    uint32_t levels[TL_MOST_CARE + 1] = {0};
    for (size_t i = 0; i < rigid->island_count; i++) {
        const tl_island *island = &rigid->islands[i];
        levels[island->care] |= (uint32_t)!tl_island_is_free(island) << island->level;
    }
    int highest = 0;
    for (int care = 0; care <= TL_MOST_CARE; care++) {
        for (uint32_t rest = levels[care]; rest != 0; rest &= rest - 1) {
            const int level = __builtin_ctz(rest);
            highest = level > highest ? level : highest;
            tl_batch_solve(rigid, round, level, care);
        }
    }
    tl_flight_solve(rigid, round);
    for (size_t n = 0; n < rigid->kinematic.count; n++) {
        const size_t index = rigid->kinematic.items[n];
        tl_mover *mover = &rigid->movers[index];
        if (rigid->bodies[index].awake) {
            tl_pace_record(rigid, index, tl_vec3_scale(mover->velocity, round->duration),
                           tl_vec3_scale(mover->spin, round->duration));
            tl_mover_drift(mover, round->duration);
        }
    }
    return tl_effort_substeps(rigid, round, highest);
}

static void arrive_chunk(void *context, size_t chunk, int worker)
{
    const round_job *job = context;
    tl_rigid *rigid = job->rigid;
    for (size_t n = chunk * TL_RIGID_CHUNK; n < tl_chunk_end(chunk, rigid->awake.count); n++) {
        const uint32_t index = rigid->awake.items[n];
        tl_body *body = &rigid->bodies[index];
        const tl_mover *mover = &rigid->movers[index];
        if (body->type == TL_BODY_KINEMATIC) {
            tl_scripted_arrive(rigid, index, job->round->time + job->round->duration);
        } else {
            const tl_island *island = &rigid->islands[rigid->island_of[index]];
            /* A body that is not written stays in every core's cache. */
            if (body->level != island->level || body->calm != island->calm) {
                body->level = island->level;
                body->calm = island->calm;
            }
            tl_body_place(rigid, index);
        }
        const double size =
            tl_vec3_dot(mover->velocity, mover->velocity) + tl_vec3_dot(mover->spin, mover->spin) +
            tl_vec3_dot(mover->pose.position, mover->pose.position) + mover->pose.rotation.w;
        if (!(size < wildest * wildest)) {
            tl_item_list_add(&rigid->workers[worker].marked, index);
        } else {
            tl_broad_follow(rigid, index, &(tl_pace){0}, &rigid->workers[worker]);
        }
    }
}

static bool arrive(tl_rigid *rigid, const tl_round *round, tl_rigid_outcome *outcome)
{
    round_job job = {rigid, round};
    tl_parallel_for(rigid->pool, tl_chunk_count(rigid->awake.count), arrive_chunk, &job);
    tl_broad_collect(rigid);
    const tl_item_list *wild = tl_workers_gather(rigid);
    for (size_t i = wild->count; i-- > 0;) {
        const tl_body *body = &rigid->bodies[wild->items[i]];
        const bool scripted = body->type == TL_BODY_KINEMATIC && body->def->motion != NULL;
        if (scripted || outcome->fault != TL_RIGID_BAD_MOTION) {
            outcome->fault = scripted ? TL_RIGID_BAD_MOTION : TL_RIGID_BLEW_UP;
            outcome->culprit = (size_t)body->id;
        }
    }
    return wild->count == 0;
}

static bool take_round(tl_rigid *rigid, tl_round *round, double rest, tl_rigid_outcome *outcome)
{
    tl_rigid_revise(rigid);
    tl_pulls_plan(rigid, round, rest);
    tl_wheels_find_ground(rigid, round);
    find_contacts(rigid, round, rest);
    tl_wheels_find_ground(rigid, round); /* for those that a contact woke */
    begin_mechanisms(rigid);
    outcome->wanted = tl_max(outcome->wanted, plan_round(rigid, round));
    outcome->substeps += move_bodies(rigid, round);
    if (!(round->duration < rest)) {
        tl_guides_restrain(rigid, round);
    }
    tl_guard_tunnels(rigid);
    if (!arrive(rigid, round, outcome)) {
        return false;
    }
    tl_review_round(rigid, round);
    tl_loads_add_round(rigid, round);
    tl_wheels_end_round(rigid, round);
    rigid->rounds++;
    return true;
}

/* The bodies of a joint that has broken may now collide, and do not sleep. */
static void notice_break(tl_rigid *rigid, size_t joint)
{
    const tl_joint_reading reading = tl_joints_read(rigid->joints, joint);
    const tl_vec3 none = {NAN, NAN, NAN};
    tl_notice_add(rigid, (tl_rigid_notice){TL_EVENT_JOINT_BREAK, joint, -1, reading.anchor, none,
                                           .value = tl_vec3_length(reading.force)});
    for (int side = 0; side < 2; side++) {
        const ptrdiff_t id = rigid->model->joints[joint].bodies[side];
        if (id >= 0) {
            tl_body *body = &rigid->bodies[rigid->index_of[id]];
            body->still = -1;
            for (uint32_t i = 0; i < body->piece_count; i++) {
                tl_broad_mark(rigid, body->first_piece + i);
            }
        }
    }
}

static void end_mechanisms(tl_rigid *rigid)
{
    const size_t joints = rigid->model->joint_count;
    for (size_t i = 0; i < tl_joints_mechanism_count(rigid->joints); i++) {
        tl_mechanism *mechanism = tl_joints_mechanism(rigid->joints, i);
        size_t count = 0;
        const uint32_t *members = tl_awake_members(rigid, mechanism, &count);
        if (count > 0) {
            rigid->bodies[members[0]].stepped = false;
            rigid->joints_stale |= tl_mechanism_end_step(mechanism);
        }
    }
    for (size_t joint = 0; rigid->joints_stale && joint < joints; joint++) {
        if (rigid->intact[joint] && !tl_joints_read(rigid->joints, joint).intact) {
            notice_break(rigid, joint);
        }
    }
}

static bool gravity_is_finite(const tl_model *model, double time)
{
    enum {
        LOOKS = 8
    };
    for (int look = 0; look < LOOKS; look++) {
        if (!(tl_vec3_length(tl_track_value(&model->gravity, time + model->step * (look + 0.5) /
                                                                        LOOKS)) < HUGE_VAL)) {
            return false;
        }
    }
    return true;
}

tl_rigid_outcome tl_rigid_begin_step(tl_rigid *rigid, int64_t steps)
{
    const tl_model *model = rigid->model;
    const double time = rigid->time = (double)steps * model->step;
    const tl_vec3 gravity = tl_track_value(&model->gravity, time + model->step / 2);
    rigid->outcome = (tl_rigid_outcome){.fault = TL_RIGID_SOUND};
    if (!gravity_is_finite(model, time) || !(tl_vec3_length(gravity) < HUGE_VAL)) {
        return (tl_rigid_outcome){.fault = TL_RIGID_BAD_GRAVITY};
    }
    /* The step after a change stops the kinematic bodies that have come to rest. */
    rigid->edition += rigid->revised;
    rigid->revised = false;
    tl_rigid_tidy(rigid);
    if (!tl_scripted_begin_step(rigid, time, &rigid->outcome.culprit)) {
        rigid->outcome.fault = TL_RIGID_BAD_MOTION;
        return rigid->outcome;
    }
    tl_sleep_disturb(rigid, time, gravity);
    tl_pulls_begin_step(rigid, steps);
    tl_rigid_tidy(rigid);
    tl_wheels_begin_step(rigid);
    tl_loads_begin_step(rigid);
    tl_breaks_begin_step(rigid);
    rigid->first_notice = rigid->notice_count;
    rigid->island_count = 0;
    rigid->round = (tl_round){time, model->step, tl_effort_longest_round(rigid), true};
    rigid->outcome.wanted = ceil(model->step / rigid->round.longest);
    return rigid->outcome;
}

tl_rigid_outcome tl_rigid_advance(tl_rigid *rigid, double start, double duration)
{
    tl_round *round = &rigid->round;
    if (rigid->awake.count == 0) {
        round->duration = duration;
        tl_loads_add_round(rigid, round);
        tl_wheels_end_round(rigid, round);
    }
    for (double rest = duration; rigid->awake.count > 0 && rest > 0; rest -= round->duration) {
        round->time = rigid->time + start + (duration - rest);
        if (!take_round(rigid, round, rest, &rigid->outcome)) {
            break;
        }
        round->first = false;
    }
    return rigid->outcome;
}

tl_rigid_outcome tl_rigid_end_step(tl_rigid *rigid, tl_rigid_warden *warden, void *context)
{
    rigid->pulls_known = false;
    rigid->moved.count = 0;
    for (size_t n = 0; n < rigid->awake.count; n++) {
        tl_item_list_add(&rigid->moved, rigid->awake.items[n]);
    }
    tl_notices_end_step(rigid);
    end_mechanisms(rigid);
    tl_sleep_update(rigid, rigid->round.duration, warden, context);
    for (; rigid->pushed.count > 0; rigid->pushed.count--) {
        tl_body *body = &rigid->bodies[rigid->pushed.items[rigid->pushed.count - 1]];
        body->pushed = body->buoyed = false;
    }
    tl_rigid_tidy(rigid);
    tl_rigid_outcome outcome = rigid->outcome;
    outcome.wanted = outcome.wanted > rigid->model->max_substeps ? outcome.wanted : 0;
    return outcome;
}
