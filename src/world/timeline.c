#include "world/timeline.h"

#include <stdlib.h>

#include "base/memory.h"
#include "fields/fields.h"
#include "world/frost.h"
#include "world/parts.h"
#include "world/shallows.h"

/* The step at which a body's lifetime ends, or 0 if that is after the run. */
static int64_t death_step(const tl_model *model, size_t id, int64_t born)
{
    const int64_t lifetime = tl_model_body(model, id)->lifetime;
    return lifetime <= model->step_count - born ? born + (lifetime > 1 ? lifetime : 1) : 0;
}

static bool comes_before(tl_death a, tl_death b)
{
    return a.step != b.step ? a.step < b.step : a.id < b.id;
}

static void add_death(tl_timeline *timeline, tl_death death)
{
    if (death.step == 0) {
        return;
    }
    tl_death *heap = timeline->deaths = tl_reserve(timeline->deaths, &timeline->death_capacity,
                                                   timeline->death_count + 1, sizeof death);
    size_t at = timeline->death_count++;
    for (; at > 0 && comes_before(death, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = death;
}

/* Returns the body's id. */
static size_t take_death(tl_timeline *timeline)
{
    tl_death *heap = timeline->deaths;
    const size_t id = heap->id;
    const size_t count = --timeline->death_count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && comes_before(heap[child + 1], heap[child]);
        if (comes_before(heap[count], heap[child])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return id;
}

static bool dies_by(const tl_timeline *timeline, int64_t step)
{
    return timeline->death_count > 0 && timeline->deaths->step <= step;
}

void tl_timeline_init(tl_timeline *timeline, const tl_model *model)
{
    *timeline = (tl_timeline){0};
    for (size_t id = 0; id < model->body_count; id++) {
        add_death(timeline, (tl_death){death_step(model, id, 0), id});
    }
    for (size_t i = 0; i < model->action_count; i++) {
        const tl_action_def *action = &model->actions[i];
        for (size_t n = 0; n < action->body_count && action->kind == TL_ACTION_SPAWN; n++) {
            if (death_step(model, action->bodies[n], action->step) > 0) {
                timeline->mortal_actions = i + 1;
            }
        }
    }
}

void tl_timeline_free(tl_timeline *timeline)
{
    free(timeline->deaths);
}

static const tl_action_def *take_action(tl_timeline *timeline, const tl_model *model)
{
    const tl_action_def *action = &model->actions[timeline->next_action++];
    for (size_t n = 0; n < action->body_count && action->kind == TL_ACTION_SPAWN; n++) {
        const size_t id = action->bodies[n];
        add_death(timeline, (tl_death){death_step(model, id, action->step), id});
    }
    return action;
}

void tl_timeline_catch_up(tl_timeline *timeline, const tl_model *model, int64_t steps)
{
    for (;;) {
        while (dies_by(timeline, steps)) {
            take_death(timeline);
        }
        if (timeline->next_action == model->action_count ||
            model->actions[timeline->next_action].step >= steps) {
            return;
        }
        take_action(timeline, model);
    }
}

static tl_status act(tl_world *world, const tl_action_def *action, tl_error *error)
{
    if (action->kind == TL_ACTION_FILL) {
        tl_coupling_catch_up(world);
        return tl_pour_fill(world, action, error);
    }
    if (action->kind == TL_ACTION_SHIFT_ORIGIN) {
        tl_origin_shift(world, action);
        return TL_OK;
    }
    if (action->kind == TL_ACTION_FRACTURE) {
        tl_fracture_act(world, action);
        return TL_OK;
    }
    tl_deformables_act(world, action);
    if (action->kind == TL_ACTION_REMOVE) {
        tl_bodies_remove(world, action->bodies, action->body_count, TL_EVENT_REMOVE);
        return TL_OK;
    }
    for (size_t i = 0; i < action->body_count; i++) {
        if (action->kind == TL_ACTION_SPAWN) {
            tl_bodies_spawn(world, action->bodies[i]);
        } else if (action->kind == TL_ACTION_WAKE) {
            tl_bodies_wake(world, action->bodies[i]);
        } else {
            tl_bodies_act(world, action->bodies[i], action);
        }
    }
    return TL_OK;
}

static bool acts_by(const tl_world *world, int64_t steps)
{
    const size_t next = world->timeline.next_action;
    return next < world->model->action_count && world->model->actions[next].step <= steps;
}

tl_status tl_timeline_apply(tl_world *world, tl_error *error)
{
    const tl_model *model = world->model;
    const bool cued = tl_cues_take(&world->cues);
    while (acts_by(world, world->steps)) {
        TL_TRY(act(world, take_action(&world->timeline, model), error));
    }
    for (size_t i = 0; cued && i < model->reaction_count; i++) {
        for (int64_t n = tl_cues_taken(&world->cues, &model->reactions[i]); n > 0; n--) {
            TL_TRY(act(world, &model->reactions[i], error));
        }
    }
    return TL_OK;
}

/* Whether an action of this kind comes before the next step. */
static bool is_due(const tl_world *world, tl_action_kind kind)
{
    const tl_model *model = world->model;
    if ((world->action_kinds >> kind & 1) == 0) {
        return false;
    }
    for (size_t i = world->timeline.next_action;
         i < model->action_count && model->actions[i].step <= world->steps; i++) {
        if (model->actions[i].kind == kind) {
            return true;
        }
    }
    return tl_cues_call_for(&world->cues, 1U << kind);
}

/* Of a body that an event brought: the step after which it goes, or INT64_MAX. */
static int64_t cued_death(const tl_world *world, const tl_action_def *reaction)
{
    tl_rigid_body body;
    if (reaction->kind != TL_ACTION_SPAWN) {
        return INT64_MAX;
    }
    const int64_t lifetime = tl_model_body(world->model, reaction->bodies[0])->lifetime;
    return lifetime <= INT32_MAX && tl_bodies_find(world, reaction->bodies[0], &body)
               ? body.born + (lifetime > 1 ? lifetime : 1)
               : INT64_MAX;
}

void tl_timeline_end_lifetimes(tl_world *world)
{
    tl_timeline *timeline = &world->timeline;
    size_t *ids = NULL;
    size_t count = 0;
    for (size_t capacity = 0; dies_by(timeline, world->steps + 1); count++) {
        ids = tl_reserve(ids, &capacity, count + 1, sizeof *ids);
        ids[count] = take_death(timeline);
    }
    tl_bodies_remove(world, ids, count, TL_EVENT_REMOVE);
    free(ids);
    for (size_t i = 0; i < world->model->reaction_count; i++) {
        const tl_action_def *reaction = &world->model->reactions[i];
        if (cued_death(world, reaction) <= world->steps + 1) {
            tl_bodies_remove(world, reaction->bodies, 1, TL_EVENT_REMOVE);
        }
    }
}

static bool awaits_a_death(tl_world *world)
{
    tl_timeline *timeline = &world->timeline;
    while (timeline->death_count > 0 && world->bodies.removed[timeline->deaths->id]) {
        take_death(timeline);
    }
    bool waits = timeline->death_count > 0 || timeline->next_action < timeline->mortal_actions ||
                 tl_fracture_awaits_a_death(world);
    for (size_t i = 0; !waits && i < world->model->reaction_count; i++) {
        waits = cued_death(world, &world->model->reactions[i]) <= world->model->step_count;
    }
    return waits;
}

/* A `stop` is nothing to wait for, and nothing after it happens. */
static bool awaits_an_action(const tl_world *world)
{
    return (acts_by(world, world->model->step_count - 1) &&
            world->model->actions[world->timeline.next_action].kind != TL_ACTION_STOP) ||
           tl_cues_call_for(&world->cues, ~0U);
}

/* s; the track holds one value from then on. */
static double settling_time(const tl_track *track)
{
    if (track->key_count > 0) {
        return track->loop && track->key_count > 1 ? HUGE_VAL : track->times[track->key_count - 1];
    }
    const tl_formula *parts = track->formulas;
    return parts[0].expression != NULL || parts[1].expression != NULL || parts[2].expression != NULL
               ? HUGE_VAL
               : 0;
}

/* Looks ahead for a step that ends with another value than this one does. */
static bool find_cue(tl_world *world, const tl_track *track)
{
    const tl_model *model = world->model;
    const double end = settling_time(track) + model->step;
    const tl_vec3 now = tl_track_value(track, (double)(world->steps + 1) * model->step);
    for (int64_t step = world->steps + 2;
         step <= model->step_count && (double)step * model->step < end; step++) {
        const tl_vec3 then = tl_track_value(track, (double)step * model->step);
        if (then.x != now.x || then.y != now.y || then.z != now.z) {
            world->timeline.next_cue = step;
            return true;
        }
    }
    return false;
}

static bool motor_has_cue(tl_world *world, const tl_freedom_def *freedom)
{
    return freedom->motor != TL_MOTOR_NONE && find_cue(world, &freedom->goal);
}

/* A jump at the very end of this step wakes things only in the next. */
static bool will_stir(tl_world *world, const tl_track *track)
{
    const tl_vec3 seen = tl_track_value(track, tl_fields_last_look(world->model, world->steps + 1));
    const tl_vec3 now = tl_track_value(track, (double)(world->steps + 1) * world->model->step);
    return tl_vec3_length(tl_vec3_sub(now, seen)) > 0 || find_cue(world, track);
}

static bool field_has_cue(tl_world *world, const tl_field_def *field)
{
    const tl_motion_def *motion = field->motion;
    return (field->type == TL_FIELD_TEXTURE && tl_field_seethes(field)) ||
           will_stir(world, &field->strength) ||
           (motion != NULL &&
            (will_stir(world, &motion->position) || will_stir(world, &motion->rotation)));
}

/* Whether gravity, a field, a motion or a motor will yet change, as a piston does that starts late.
 */
static bool awaits_a_cue(tl_world *world)
{
    const tl_model *model = world->model;
    bool found = world->timeline.next_cue > world->steps + 1 || find_cue(world, &model->gravity);
    for (size_t i = 0; !found && i < tl_rigid_count(world->bodies.rigid); i++) {
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, i);
        const tl_motion_def *motion = tl_model_body(model, body.id)->motion;
        found = body.type == TL_BODY_KINEMATIC && motion != NULL &&
                (find_cue(world, &motion->position) || find_cue(world, &motion->rotation));
    }
    for (size_t i = 0; !found && i < model->field_count; i++) {
        found = field_has_cue(world, &model->fields[i]);
    }
    for (size_t i = 0; !found && i < model->joint_count; i++) {
        const tl_joint_def *joint = &model->joints[i];
        found = tl_world_joint(world, i).intact &&
                (motor_has_cue(world, &joint->slide) || motor_has_cue(world, &joint->turn));
    }
    return found;
}

/* Whether an emitter flows or will, or a drain is still to open. */
static bool awaits_a_source(tl_world *world)
{
    const tl_model *model = world->model;
    const double now = (double)(world->steps + 1) * model->step;
    const double end = (double)model->step_count * model->step;
    bool found = false;
    for (size_t i = 0; !found && i < model->drain_count; i++) {
        found =
            model->drains[i].port.start >= now - model->step && model->drains[i].port.start < end;
    }
    for (size_t i = 0; !found && i < model->emitter_count; i++) {
        const tl_emitter_def *emitter = &model->emitters[i];
        found = tl_port_is_open(&emitter->port, now, end) &&
                (tl_track_value(&emitter->speed, now).x > 0 || find_cue(world, &emitter->speed));
    }
    return found;
}

void tl_timeline_stop_at_rest(tl_world *world)
{
    world->timeline.stopped =
        world->model->sleep.stop && tl_world_particle_total(world) == world->slumber.count &&
        tl_rigid_at_rest(world->bodies.rigid) && !tl_deformables_any_awake(&world->deformables) &&
        !awaits_an_action(world) && !awaits_a_death(world) && !awaits_a_cue(world) &&
        !awaits_a_source(world) && tl_shallows_at_rest(world) && !tl_frost_holds_motion(world);
}

bool tl_world_finished(const tl_world *world)
{
    return world->steps >= world->model->step_count || world->timeline.stopped ||
           is_due(world, TL_ACTION_STOP);
}

bool tl_world_wants_snapshot(const tl_world *world)
{
    return is_due(world, TL_ACTION_SNAPSHOT);
}
