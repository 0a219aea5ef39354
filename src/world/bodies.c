#include "world/bodies.h"

#include <stdlib.h>

#include "base/memory.h"
#include "model/vehicles.h"
#include "world/fields.h"
#include "world/frost.h"
#include "world/parts.h"
#include "world/streams.h"

bool tl_bodies_lively(const tl_model *model)
{
    bool lively = (tl_model_action_kinds(model) & ((2U << TL_ACTION_WAKE) - 1)) != 0 ||
                  model->joint_count + model->cluster_count > 0;
    for (size_t id = 0; id < model->body_count && !lively; id++) {
        const tl_body_def *body = tl_model_body(model, id);
        lively = body->type != TL_BODY_STATIC || body->lifetime != INT64_MAX;
    }
    return lively;
}

bool tl_bodies_find(const tl_world *world, size_t id, tl_rigid_body *body)
{
    const ptrdiff_t index = tl_rigid_find(world->bodies.rigid, id);
    if (index >= 0) {
        *body = tl_rigid_body_at(world->bodies.rigid, (size_t)index);
    }
    return index >= 0;
}

void tl_bodies_note(tl_bodies *bodies, tl_body_change change)
{
    bodies->changes = tl_reserve(bodies->changes, &bodies->change_capacity,
                                 bodies->change_count + 1, sizeof *bodies->changes);
    bodies->changes[bodies->change_count++] = change;
}

static void note_change(tl_world *world, const tl_rigid_body *body, bool born)
{
    if (tl_model_is_instance(world->model, body->id)) {
        return;
    }
    tl_bodies_note(
        &world->bodies,
        (tl_body_change){body->id, tl_outset_row(&world->outset, body->row), born, false});
}

/* It is somewhere new, and did not travel there. */
static void note_place(tl_world *world, const tl_rigid_body *body)
{
    tl_triggers_place(world, body);
    world->wetting.measured = false;
    tl_probes_place_body(&world->probes, body);
}

static void report(tl_world *world, tl_event_kind kind, const tl_rigid_body *body)
{
    if ((world->event_kinds >> kind & 1) == 0) {
        return;
    }
    const tl_vec3 position = tl_vec3_add(body->pose.position, world->origin);
    tl_world_report(world, tl_event_at(kind, position), tl_party_body(world->model, body->id),
                    TL_NOBODY);
}

static void report_notices(tl_world *world)
{
    const tl_model *model = world->model;
    size_t count = 0;
    const tl_rigid_notice *notices = tl_rigid_notices(world->bodies.rigid, &count);
    for (size_t i = 0; i < count; i++) {
        const tl_rigid_notice *notice = &notices[i];
        if (notice->kind == TL_EVENT_IMPACT) {
            tl_fracture_hear(world, notice);
        }
        tl_event event = tl_event_at(notice->kind, tl_vec3_add(notice->position, world->origin));
        event.normal = notice->normal;
        event.value = notice->value;
        tl_world_report(
            world, event,
            notice->kind == TL_EVENT_JOINT_BREAK ? tl_party_joint(model, notice->subject)
                                                 : tl_party_body(model, notice->subject),
            notice->other < 0 ? TL_NOBODY : tl_party_body(model, (size_t)notice->other));
    }
    tl_rigid_forget(world->bodies.rigid);
}

void tl_bodies_start(tl_world *world)
{
    tl_bodies *bodies = &world->bodies;
    bodies->rigid = tl_rigid_create(world->model, world->machine.pool, world->machine.simd);
    tl_rigid_expose(bodies->rigid, world->fields);
    bodies->lively = tl_bodies_lively(world->model);
    bodies->removed = tl_allocate(tl_body_ids(world->model), sizeof *bodies->removed);
    for (size_t index = 0; index < tl_rigid_count(bodies->rigid); index++) {
        const tl_rigid_body body = tl_rigid_body_at(bodies->rigid, index);
        note_change(world, &body, true);
        note_place(world, &body);
    }
    report_notices(world);
}

void tl_bodies_free(tl_bodies *bodies)
{
    if (bodies->rigid != NULL) {
        tl_rigid_destroy(bodies->rigid);
    }
    free(bodies->changes);
    free(bodies->removed);
}

void tl_bodies_spawn(tl_world *world, size_t id)
{
    tl_rigid_body body;
    tl_rigid_add(world->bodies.rigid, id, world->steps);
    tl_coupling_admit(world, id);
    tl_slumber_note(world, id);
    tl_repose_disturb(world, id);
    tl_world_note_carrier(world, id);
    if (tl_bodies_find(world, id, &body)) {
        note_change(world, &body, true);
        report(world, TL_EVENT_SPAWN, &body);
        note_place(world, &body);
    }
    report_notices(world);
}

void tl_bodies_note_piece(tl_world *world, size_t id)
{
    tl_rigid_body body;
    tl_slumber_note(world, id);
    tl_repose_disturb(world, id);
    tl_world_note_carrier(world, id);
    if (tl_bodies_find(world, id, &body)) {
        note_change(world, &body, true);
        note_place(world, &body);
    }
}

void tl_bodies_wake(tl_world *world, size_t id)
{
    tl_rigid_wake(world->bodies.rigid, id);
    report_notices(world);
}

void tl_bodies_act(tl_world *world, size_t id, const tl_action_def *action)
{
    tl_rigid_body body;
    tl_repose_disturb(world, id);
    tl_rigid_act(world->bodies.rigid, id, action, world->steps);
    tl_frost_note_change(world);
    tl_repose_disturb(world, id);
    world->coupling.stale = true;
    if (action->kind == TL_ACTION_SET &&
        (action->given & (TL_GIVES_POSITION | TL_GIVES_ROTATION)) != 0) {
        tl_coupling_admit(world, id);
    }
    tl_slumber_note(world, id);
    tl_world_note_carrier(world, id);
    if (tl_bodies_find(world, id, &body)) {
        note_place(world, &body);
    }
    report_notices(world);
}

void tl_bodies_remove(tl_world *world, const size_t *ids, size_t count, tl_event_kind cause)
{
    if (count == 0) {
        return;
    }
    tl_bodies *bodies = &world->bodies;
    size_t *leavers = tl_resize(NULL, count, sizeof *leavers);
    size_t leaver_count = 0;
    for (size_t i = 0; i < count; i++) {
        tl_rigid_body body;
        if (!bodies->removed[ids[i]] && tl_bodies_find(world, ids[i], &body)) {
            bodies->removed[body.id] = true;
            leavers[leaver_count++] = body.id;
            note_change(world, &body, false);
            if (cause != TL_EVENT_FRACTURE && cause != TL_EVENT_UNLOAD) {
                report(world, cause, &body);
            }
            if (cause != TL_EVENT_UNLOAD && tl_model_is_instance(world->model, body.id)) {
                tl_streams_note_loss(world, body.id);
            }
            tl_slumber_note(world, body.id);
            tl_repose_disturb(world, body.id);
            tl_world_note_carrier(world, body.id);
            tl_triggers_drop(world, &body);
            tl_films_drop(&world->films, body.id);
            tl_wetting_drop(world, &body);
            tl_waters_drop(world, &body);
            tl_probes_drop_body(&world->probes, body.id);
        }
    }
    if (leaver_count > 0) {
        tl_rigid_remove(bodies->rigid, leavers, leaver_count);
        world->coupling.stale = true;
        report_notices(world);
    }
    free(leavers);
}

static tl_status explain(const tl_world *world, const tl_rigid_outcome *outcome, tl_error *error)
{
    const long long step = (long long)world->steps + 1;
    const double time = (double)step * world->model->step;
    if (outcome->fault == TL_RIGID_BAD_GRAVITY) {
        return tl_world_fail_gravity(world, time, error);
    }
    const tl_body_def *body = tl_model_body(world->model, outcome->culprit);
    if (outcome->fault == TL_RIGID_BAD_MOTION) {
        return tl_fail_at(error, TL_FAILED,
                          body->motion != NULL ? body->motion->place : body->place,
                          "step %lld (t = %g s): the motion of bodies.%s is not finite; give it a "
                          "value at every time",
                          step, time, tl_model_body_name(world->model, outcome->culprit));
    }
    const tl_vehicle_def *vehicle = tl_model_bad_vehicle(world->model, time - world->model->step);
    if (vehicle != NULL) {
        return tl_fail_at(error, TL_FAILED, vehicle->place,
                          "step %lld (t = %g s): the torque, brake or steering of vehicles.%s is "
                          "not finite; give it a value at every time",
                          step, time, vehicle->name);
    }
    const tl_joint_def *joint = tl_joints_bad_motor(world->model, time - world->model->step);
    if (joint != NULL) {
        return tl_fail_at(error, TL_FAILED, joint->place,
                          "step %lld (t = %g s): the motor of joints.%s has a speed or target that "
                          "is not finite; give it a value at every time",
                          step, time, joint->name);
    }
    return tl_fail_at(error, TL_FAILED, body->place,
                      "step %lld (t = %g s): bodies.%s blew up; check its mass and velocity and "
                      "the impulses, springs and motors on it, or shorten step",
                      step, time, tl_model_body_name(world->model, outcome->culprit));
}

static tl_status check(const tl_world *world, tl_rigid_outcome outcome, tl_error *error)
{
    return outcome.fault == TL_RIGID_SOUND ? TL_OK : explain(world, &outcome, error);
}

tl_status tl_bodies_begin_step(tl_world *world, tl_error *error)
{
    const tl_bodies *bodies = &world->bodies;
    return bodies->lively ? check(world, tl_rigid_begin_step(bodies->rigid, world->steps), error)
                          : TL_OK;
}

tl_status tl_bodies_advance(tl_world *world, double start, double duration, tl_error *error)
{
    const tl_bodies *bodies = &world->bodies;
    return bodies->lively ? check(world, tl_rigid_advance(bodies->rigid, start, duration), error)
                          : TL_OK;
}

void tl_bodies_end_step(tl_world *world)
{
    if (!world->bodies.lively) {
        tl_repose_settle(world);
        return;
    }
    tl_coupling_buoy(world);
    const tl_rigid_outcome outcome =
        tl_rigid_end_step(world->bodies.rigid, tl_repose_settle, world);
    world->substeps = outcome.substeps > world->substeps ? outcome.substeps : world->substeps;
    if (outcome.wanted > (double)outcome.substeps && !world->over_budget) {
        tl_world_report(world, tl_event_make(TL_EVENT_BUDGET, outcome.wanted), TL_NOBODY,
                        TL_NOBODY);
    }
    report_notices(world);
    tl_coupling_end_step(world);
}
