/* One body: its type, its start and how it moves. */
#include "scene/build_body.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "scene/build_fields.h"
#include "scene/build_fracture.h"
#include "scene/observers.h"
#include "scene/prototypes.h"
#include "scene/values.h"
#include "scene/variation.h"

static bool is_scenery(tl_shape_type type)
{
    return type == TL_SHAPE_PLANE || type == TL_SHAPE_CONTAINER || type == TL_SHAPE_MESH ||
           type == TL_SHAPE_HEIGHTFIELD || type == TL_SHAPE_REVOLVE || type == TL_SHAPE_POLYLINE;
}

static tl_body_type usual_type(const tl_cursor *at, const tl_body_def *body, bool weighed)
{
    if (tl_cursor_has(at, "motion")) {
        return TL_BODY_KINEMATIC;
    }
    for (size_t i = 0; i < body->collider_count && !weighed; i++) {
        if (is_scenery(body->colliders[i].shape.type)) {
            return TL_BODY_STATIC;
        }
    }
    return TL_BODY_DYNAMIC;
}

const tl_motion_def *tl_build_motion(const tl_cursor *record)
{
    const tl_cursor at = tl_cursor_key(record, "motion");
    char no_fields = 0;
    if (at.node == NULL || !tl_read_record(&at, &no_fields)) {
        return NULL;
    }
    const tl_cursor position = tl_cursor_key(&at, "position");
    const tl_cursor rotation = tl_cursor_key(&at, "rotation");
    tl_motion_def *motion = tl_arena_allocate(&at.loader->arena, 1, sizeof *motion);
    motion->place = at.place;
    if (position.node == NULL && rotation.node == NULL) {
        tl_cursor_lacks(&at, "\"position\" or \"rotation\"");
    }
    tl_build_track(&position, &motion->position);
    tl_build_track(&rotation, &motion->rotation);
    return motion;
}

static void refuse_idle_keys(const tl_cursor *at, tl_body_type type)
{
    if (type == TL_BODY_STATIC) {
        TL_FORBID(at,
                  tl_cursor_has(at, "type")
                      ? "with type: static"
                      : "on a body that its shape makes static; give it a mass or a type",
                  "velocity", "angular_velocity", "motion");
    } else if (type == TL_BODY_DYNAMIC) {
        TL_FORBID(at, "with type: dynamic; a body that follows tracks is kinematic", "motion");
    } else if (tl_cursor_has(at, "motion")) {
        TL_FORBID(at, "beside motion", "velocity", "angular_velocity");
    }
}

/* `own` is without the prototype's keys, which other bodies may have a use for. A mass does no
 * harm, and is only warned of. */
static tl_idle_key *note_idle_key(const tl_cursor *own, tl_body_type type)
{
    static const struct {
        const char *name;
        bool suits_kinematic, warning;
    } keys[] = {{"damping", false, false},
                {"lock", false, false},
                {"sleep", false, false},
                {"field_weights", false, false},
                {"aerodynamics", false, false},
                {"charge", false, false},
                {"simulation_distance", true, false},
                {"mass", true, true},
                {"density", true, true},
                {"inertia", true, true},
                {"center_of_mass", true, true}};
    tl_loader *loader = own->loader;
    if (loader->expanded && tl_cursor_has(own, "prototype")) {
        return NULL;
    }
    for (size_t i = 0; i < TL_COUNT(keys); i++) {
        const tl_cursor key = tl_cursor_key(own, keys[i].name);
        if (key.node != NULL && !(type == TL_BODY_KINEMATIC && keys[i].suits_kinematic)) {
            tl_buffer text = {0};
            tl_cursor_path(&key, &text);
            tl_buffer_append_text(&text, " does nothing on a body that is never dynamic");
            tl_idle_key *idle = tl_arena_allocate(&loader->arena, 1, sizeof *idle);
            idle->place = key.place;
            idle->message = tl_arena_copy(&loader->arena, text.bytes, text.length);
            idle->warning = keys[i].warning;
            tl_buffer_free(&text);
            return idle;
        }
    }
    return NULL;
}

void tl_body_report_idle_keys(tl_loader *loader)
{
    const tl_roster *roster = &loader->roster;
    for (size_t i = 0; i < roster->def_count; i++) {
        tl_idle_key *idle = roster->notes[i].idle;
        if (idle != NULL && !idle->settled) {
            tl_diagnostics_add(&loader->diagnostics, idle->warning, idle->place, idle->message);
            idle->settled = true;
        }
    }
}

static void build_sleep(const tl_cursor *at, const tl_body_sleep_entry *entry,
                        const tl_model *model, tl_body_def *body)
{
    body->may_sleep = entry->enabled && model->sleep.enabled;
    body->starts_asleep = entry->asleep && body->may_sleep && body->type == TL_BODY_DYNAMIC;
    body->sleep_speed = tl_max(entry->linear_speed, at->loader->sleep_speed);
    body->sleep_spin = tl_max(entry->angular_speed * TL_DEGREE, at->loader->sleep_spin);
    if (!entry->asleep) {
        return;
    }
    const tl_cursor sleep = tl_cursor_key(at, "sleep");
    const tl_cursor asleep = tl_cursor_key(&sleep, "asleep");
    if (!entry->enabled) {
        tl_cursor_fail(&asleep, "does nothing with enabled: false");
    } else if (!body->may_sleep && (at->copy == NULL || at->copy->numbers[3] == 0)) {
        tl_cursor_warn(&asleep, "does nothing, since the scene's sleep is not enabled");
    }
}

void tl_build_habits(const tl_cursor *at, const tl_body_entry *entry, const tl_model *model,
                     tl_body_def *body)
{
    const unsigned out_of_plane = TL_LOCK_X << 2 | TL_LOCK_RX | TL_LOCK_RX << 1;
    body->linear_damping = entry->damping.linear;
    body->angular_damping = entry->damping.angular;
    body->gravity_weight = entry->field_weights.gravity;
    body->response = tl_build_response(at, &entry->field_weights);
    body->simulation_distance = tl_build_distance(at);
    body->locks = entry->lock;
    if (model->dimensions == 2 && (entry->lock & out_of_plane) != 0) {
        TL_FAIL_AT_KEY(at, "lock", "can name only x, y and rz in a 2D scene");
    }
    const int64_t steps = tl_build_steps(entry->lifetime, model);
    body->lifetime = steps > 1 ? steps : 1;
    build_sleep(at, &entry->sleep, model, body);
}

static void start_body(const tl_cursor *at, const tl_body_entry *entry, tl_body_def *body)
{
    const tl_vec3 centre = body->pose.position;
    tl_build_pose(at, &entry->placement, &body->pose);
    if (!tl_cursor_has(at, "position")) {
        body->pose.position = centre;
    }
    body->velocity = entry->velocity;
    body->angular_velocity = tl_vec3_scale(entry->angular_velocity, TL_DEGREE);
    for (int axis = 0; axis < 3 && body->type == TL_BODY_DYNAMIC; axis++) {
        if ((body->locks & (unsigned)TL_LOCK_X << axis) != 0) {
            tl_vec3_set(&body->velocity, axis, 0);
        }
        if ((body->locks & (unsigned)TL_LOCK_RX << axis) != 0) {
            tl_vec3_set(&body->angular_velocity, axis, 0);
        }
    }
    if (body->starts_asleep &&
        tl_vec3_length(body->velocity) + tl_vec3_length(body->angular_velocity) > 0) {
        tl_cursor_fail(at, "starts asleep, so it cannot have a velocity or an angular_velocity");
    }
}

/* Sorts the keys of an entry into those that each copy must read and those that it need not. */
static void plan_copies(tl_body_maker *maker, const tl_cursor *at)
{
    maker->node = at->node;
    maker->alike = maker->same_motion = true;
    maker->varying_count = 0;
    for (size_t i = 0; i < at->node->count; i++) {
        const tl_pair *pair = &at->node->pairs[i];
        const char *name = pair->key->text;
        if (tl_name_is_private(name) || tl_word_is_among("enabled repeat name", name) ||
            tl_variation_of(at->loader, pair->value) == 0) {
            continue;
        }
        const tl_key *key = tl_key_child(at->key, name);
        if (key != NULL && key->size > 0) {
            assert(maker->varying_count < TL_COUNT(maker->varying));
            maker->varying[maker->varying_count++] = key;
        }
        if (strcmp(name, "motion") == 0) {
            maker->same_motion = false;
        } else if (!tl_word_is_among("position rotation quaternion velocity angular_velocity",
                                     name)) {
            maker->alike = false;
        }
    }
}

static void read_entry(tl_body_maker *maker, const tl_cursor *at, bool known)
{
    if (!known) {
        maker->entry = (tl_body_entry){.finish.collide = true};
        tl_read_record(at, &maker->entry);
    }
    for (size_t i = 0; known && i < maker->varying_count; i++) {
        const tl_cursor key = tl_cursor_declared(at, maker->varying[i]);
        char *field = (char *)&maker->entry + key.key->offset;
        tl_read_field(&key, memset(field, 0, key.key->size));
    }
}

/* All but its start and its motion. `errors` is how many there were before its entry was read. */
static void make_anew(tl_body_maker *maker, const tl_cursor *at, size_t errors,
                      const tl_model *model)
{
    const tl_body_entry *entry = &maker->entry;
    tl_body_def *body = &maker->body;
    tl_body_note *note = &maker->note;
    *body = (tl_body_def){.pose.rotation = TL_QUAT_IDENTITY};
    tl_body_form form;
    const bool whole = tl_build_colliders(at, entry, body, &form);
    body->type = tl_cursor_has(at, "type") ? entry->type : usual_type(at, body, form.weighed);
    const bool sound = whole && errors == at->loader->diagnostics.errors;
    note->weightless = sound ? tl_build_mass(at, entry, &form, body) : NULL;
    body->fracture = sound ? tl_build_fracture(at, &form, body, note->weightless, model) : NULL;
    free(form.densities);
    if (note->weightless != NULL && body->type == TL_BODY_DYNAMIC) {
        tl_cursor_fail(at, "cannot be dynamic%s: %s",
                       tl_cursor_has(at, "type") || !form.weighed
                           ? ""
                           : ", as its mass or density would make it",
                       note->weightless);
    }
    if (sound) {
        refuse_idle_keys(at, body->type);
    }
    note->types = sound ? (uint8_t)(1U << body->type) : TL_TYPES_UNKNOWN;
    note->avoids_overlap = entry->avoid_overlap;
    tl_build_habits(at, entry, model, body);
}

/* `at` has the prototype's keys, and `own` has not. */
static void make_copy(tl_body_maker *maker, const tl_cursor *at, const tl_cursor *own,
                      const tl_model *model)
{
    const size_t errors = at->loader->diagnostics.errors;
    const bool known = at->node == maker->node;
    const tl_motion_def *motion = maker->body.motion;
    if (!known) {
        plan_copies(maker, at);
    }
    read_entry(maker, at, known);
    if (!known || !maker->alike) {
        make_anew(maker, at, errors, model);
    }
    maker->body.motion = known && maker->same_motion ? motion : tl_build_motion(at);
    start_body(at, &maker->entry, &maker->body);
    tl_body_note *note = &maker->note;
    const bool dynamic = (note->types >> TL_BODY_DYNAMIC & 1) != 0 || maker->body.fracture != NULL;
    if (own->node != maker->own) {
        maker->own = own->node;
        TL_FORBID(own, "on a body; it is for the prototypes of a cluster's instances",
                  "visible_distance");
        note->idle = note_idle_key(own, maker->body.type);
    }
    if (note->idle != NULL && dynamic) {
        note->idle->settled = true;
    }
}

void tl_body_make(tl_body_maker *maker, const tl_cursor *at, const char *name,
                  const tl_model *model)
{
    const char *prototype = NULL;
    const tl_cursor whole = tl_prototypes_apply(at, &prototype);
    if (tl_cursor_is_map(&whole)) {
        make_copy(maker, &whole, at, model);
    } else {
        *maker = (tl_body_maker){.note.types = TL_TYPES_UNKNOWN};
        tl_read_record(&whole, &maker->entry);
    }
    maker->body.name = name;
    maker->body.prototype = prototype;
    maker->body.place = at->place;
}
