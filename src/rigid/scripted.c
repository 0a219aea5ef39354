/* Kinematic bodies: those with a motion follow it, and the others keep their velocities. */
#include "base/elementary.h"
#include "base/equal.h"
#include "rigid/parts.h"

enum {
    LOOKS = 4 /* at a motion in each step or round */
};

/* A motion waits while its body is frozen. */
static tl_pose offset_at(const tl_rigid *rigid, const tl_body *body, double time)
{
    const tl_motion_def *motion = body->def->motion;
    time = body->lag != 0 ? tl_max(time - (double)body->lag * rigid->model->step, 0) : time;
    return (tl_pose){tl_track_value(&motion->position, time),
                     tl_quat_from_degrees(tl_track_value(&motion->rotation, time))};
}

/* Of its centre of mass. */
static tl_pose pose_at(const tl_rigid *rigid, const tl_body *body, double time)
{
    const tl_pose offset = offset_at(rigid, body, time);
    const tl_pose frame = {tl_vec3_add(body->base.position, offset.position),
                           tl_quat_multiply(offset.rotation, body->base.rotation)};
    return (tl_pose){tl_pose_apply(frame, body->def->mass.center), frame.rotation};
}

bool tl_scripted_begin_step(tl_rigid *rigid, double time, size_t *culprit)
{
    for (size_t n = 0; n < rigid->kinematic.count; n++) {
        const size_t index = rigid->kinematic.items[n];
        tl_body *body = &rigid->bodies[index];
        tl_mover *mover = &rigid->movers[index];
        const bool scripted = body->def->motion != NULL;
        bool moves = !scripted && tl_vec3_length(mover->velocity) + tl_vec3_length(mover->spin) > 0;
        for (int look = 0; scripted && look <= LOOKS; look++) {
            const tl_pose pose = pose_at(rigid, body, time + rigid->model->step * look / LOOKS);
            if (!(tl_vec3_length(pose.position) + fabs(pose.rotation.w) < 1e30)) {
                *culprit = (size_t)body->id;
                return false;
            }
            moves |= !tl_pose_equal(pose, mover->pose);
        }
        if (!moves) {
            mover->velocity = mover->spin = (tl_vec3){0, 0, 0};
            rigid->paces[index] = (tl_pace){0};
        }
        rigid->lists_stale |= moves != body->awake;
        rigid->pairs_stale |= moves != body->awake;
        body->awake = moves;
    }
    return true;
}

/* Its turn is summed over `looks` parts of the time, each of which may be nearly half a turn. */
static void find_velocities(const tl_rigid *rigid, const tl_body *body, tl_mover *mover,
                            double time, double duration, int looks)
{
    const tl_pose first = pose_at(rigid, body, time);
    tl_pose last = first;
    tl_vec3 turn = {0, 0, 0};
    for (int look = 1; look <= looks; look++) {
        const tl_pose next = pose_at(rigid, body, time + duration * look / looks);
        turn = tl_vec3_add(turn, tl_turn_between(last.rotation, next.rotation));
        last = next;
    }
    mover->pose = first;
    mover->velocity = tl_vec3_scale(tl_vec3_sub(last.position, first.position), 1 / duration);
    mover->spin = tl_vec3_scale(turn, 1 / duration);
}

void tl_scripted_aim(tl_rigid *rigid, size_t index, const tl_mover *start, const tl_round *round,
                     double time, double duration)
{
    const tl_body *body = &rigid->bodies[index];
    tl_mover *mover = &rigid->movers[index];
    if (body->def->motion != NULL) {
        find_velocities(rigid, body, mover, time, duration,
                        duration == round->duration ? LOOKS : 1);
    } else {
        *mover = *start;
        tl_mover_drift(mover, time - round->time);
    }
}

tl_mover tl_rigid_course(const tl_rigid *rigid, size_t index, double start, double duration)
{
    const tl_body *body = &rigid->bodies[index];
    tl_mover mover = rigid->movers[index];
    if (body->type == TL_BODY_KINEMATIC && body->awake && body->def->motion != NULL) {
        find_velocities(rigid, body, &mover, rigid->time + start, duration, 1);
    }
    return mover;
}

void tl_scripted_arrive(tl_rigid *rigid, size_t index, double time)
{
    const tl_body *body = &rigid->bodies[index];
    tl_mover *mover = &rigid->movers[index];
    if (body->def->motion != NULL) {
        /* The instant before, or at the start the instant after. */
        const double instant = rigid->model->step / 1024;
        const double start = tl_max((double)body->lag * rigid->model->step, 0);
        find_velocities(rigid, body, mover, tl_max(time - instant, start), instant, 1);
        mover->pose = pose_at(rigid, body, time);
    }
    tl_body_place(rigid, index);
}

void tl_scripted_realign(tl_rigid *rigid, size_t index, double time)
{
    if (rigid->bodies[index].def->motion != NULL && !rigid->bodies[index].frozen) {
        rigid->movers[index].pose = pose_at(rigid, &rigid->bodies[index], time);
    }
}

void tl_scripted_rebase(tl_rigid *rigid, size_t index, double time)
{
    tl_body *body = &rigid->bodies[index];
    if (body->def->motion != NULL) {
        const tl_pose frame = tl_rigid_body_at(rigid, index).pose;
        const tl_pose offset = offset_at(rigid, body, time);
        body->base = (tl_pose){tl_vec3_sub(frame.position, offset.position),
                               tl_quat_multiply(tl_quat_inverse(offset.rotation), frame.rotation)};
        tl_scripted_arrive(rigid, index, time);
    }
}
