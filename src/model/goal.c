#include "model/goal.h"

#include "base/elementary.h"

tl_quat tl_goal_rotation(const tl_goal_def *goal, double time)
{
    return goal != NULL && goal->kind == TL_TARGET_MOTION
               ? tl_quat_from_degrees(tl_track_value(&goal->motion->rotation, time))
               : TL_QUAT_IDENTITY;
}

tl_aim tl_goal_aim(const tl_deformable_def *def, double time)
{
    const tl_goal_def *goal = def->goal;
    tl_aim aim = {def, time, .turn = tl_basis_of(tl_goal_rotation(goal, time))};
    if (goal->kind == TL_TARGET_MOTION) {
        aim.pivot = def->pose.position;
        aim.place = tl_vec3_add(aim.pivot, tl_track_value(&goal->motion->position, time));
    }
    return aim;
}

tl_aim tl_goal_aim_with(const tl_deformable_def *def, tl_pose frame)
{
    const tl_pose first = def->goal->body_pose;
    const tl_quat turn = tl_quat_multiply(frame.rotation, tl_quat_inverse(first.rotation));
    return (tl_aim){def, 0, tl_basis_of(turn), first.position, frame.position};
}

static bool will_change(const tl_track *track, double time)
{
    if (track->key_count > 0) {
        return track->key_count > 1 && (track->loop || time <= track->times[track->key_count - 1]);
    }
    return track->formulas[0].expression != NULL || track->formulas[1].expression != NULL ||
           track->formulas[2].expression != NULL;
}

bool tl_goal_will_move(const tl_goal_def *goal, double time)
{
    if (goal->kind == TL_TARGET_MOTION) {
        return will_change(&goal->motion->position, time) ||
               will_change(&goal->motion->rotation, time);
    }
    return goal->kind == TL_TARGET_CACHE && will_change(&goal->cache, time);
}
