/* The state is put in the new model's terms and restored under it. Then what has changed is done to
 * the bodies as the timeline would do it. */
#include "world/fork.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "coupling/sounding.h"
#include "model/vehicles.h"
#include "rigid/wheel_reading.h"
#include "world/fields.h"
#include "world/grains_inherit.h"
#include "world/parts.h"
#include "world/restore.h"
#include "world/streams.h"

static tl_status check_bodies(const tl_world *old, const tl_model *model,
                              const tl_succession *succession, tl_error *error)
{
    for (size_t i = 0; i < tl_rigid_count(old->bodies.rigid); i++) {
        const tl_rigid_body body = tl_rigid_body_at(old->bodies.rigid, i);
        const tl_heir *heir = &succession->bodies[body.id];
        if (heir->obstacle != NULL) {
            return tl_fail(error, TL_BAD_INPUT, "%s", heir->obstacle);
        }
        const tl_body_def *def = heir->id >= 0 ? tl_model_body(model, (size_t)heir->id) : NULL;
        const char *name = tl_model_body_name(old->model, body.id);
        if (def != NULL && def->lifetime <= old->steps - body.born && body.born < old->steps) {
            return tl_fail(error, TL_BAD_INPUT,
                           "bodies.%s.lifetime has passed by the time of the fork", name);
        }
        if (def != NULL && body.type == TL_BODY_DYNAMIC &&
            def->type == tl_model_body(old->model, body.id)->type && !(def->mass.mass > 0)) {
            return tl_fail(error, TL_BAD_INPUT, "bodies.%s is dynamic by now, and needs a mass",
                           name);
        }
    }
    return TL_OK;
}

static void wake_joined(tl_world *world, const tl_joint_def *joint)
{
    for (int side = 0; side < 2; side++) {
        if (joint->bodies[side] >= 0) {
            tl_bodies_wake(world, (size_t)joint->bodies[side]);
        }
    }
}

static void wake_vehicles(tl_world *world, const tl_succession *succession)
{
    for (size_t i = 0; succession->vehicles_changed && i < world->model->vehicle_count; i++) {
        tl_bodies_wake(world, world->model->vehicles[i].body);
    }
}

/* What the new model lacks goes while the old one can still tell who notices. */
static void take_leave(tl_world *old, const tl_model *model, const tl_succession *succession)
{
    tl_rigid *rigid = old->bodies.rigid;
    size_t *leavers = tl_resize(NULL, tl_rigid_count(rigid), sizeof *leavers);
    size_t count = 0;
    const size_t end = tl_rigid_count(rigid);
    size_t instances = end; /* those are listed from the back */
    for (size_t i = 0; i < tl_rigid_count(rigid); i++) {
        const size_t id = tl_rigid_body_at(rigid, i).id;
        if (succession->bodies[id].id < 0 && tl_model_is_instance(old->model, id)) {
            leavers[--instances] = id;
        } else if (succession->bodies[id].id < 0) {
            leavers[count++] = id;
        } else if (old->model->sleep.enabled && !model->sleep.enabled) {
            tl_bodies_wake(old, id);
        }
    }
    for (size_t i = 0; i < old->model->joint_count; i++) {
        if (succession->joints[i].changed && tl_world_joint(old, i).intact) {
            wake_joined(old, &old->model->joints[i]);
        }
    }
    wake_vehicles(old, succession);
    tl_bodies_remove(old, leavers, count, TL_EVENT_REMOVE);
    tl_streams_note_leave(old, leavers + instances, end - instances);
    tl_bodies_remove(old, leavers + instances, end - instances, TL_EVENT_UNLOAD);
    free(leavers);
}

static const void *values_of(const tl_state_table *table, const char *name, size_t *count)
{
    const tl_state_array *array = tl_state_find(table, name);
    *count = array != NULL ? array->count : 0;
    return array != NULL ? array->values : NULL;
}

/* Zeroed values, which take the place of an array or are a new one. */
static void *replace(tl_state_table *table, const char *name, tl_scalar_type type, size_t count)
{
    const tl_state_array array = {
        name, "", "", type, count, tl_arena_allocate(&table->arena, count, tl_scalar_size(type)),
        false};
    const tl_state_array *found = tl_state_find(table, name);
    if (found != NULL) {
        table->arrays[found - table->arrays] = array;
    } else {
        tl_state_add(table, array);
    }
    return array.values;
}

static void renumber_bodies(tl_state_table *table, const tl_model *model,
                            const tl_succession *succession)
{
    size_t count = 0;
    const int64_t *old_ids = values_of(table, "bodies/id", &count);
    int64_t *ids = replace(table, "bodies/id", TL_INT64, count);
    for (size_t i = 0; i < count; i++) {
        ids[i] = succession->bodies[old_ids[i]].id;
    }
    const uint8_t *old_levels = values_of(table, "bodies/level", &count);
    uint8_t *levels = replace(table, "bodies/level", TL_UINT8, count);
    for (size_t i = 0; i < count; i++) {
        levels[i] = old_levels[i];
        while (levels[i] > 0 && 1U << (levels[i] - 1) >= (unsigned)model->max_substeps) {
            levels[i]--;
        }
    }
    const int64_t *old_pairs = values_of(table, "triggers/inside", &count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i += 2) {
        kept += succession->triggers[old_pairs[i + 1]].id >= 0;
    }
    int64_t *pairs = replace(table, "triggers/inside", TL_INT64, 2 * kept);
    for (size_t i = 0; i < count; i += 2) {
        if (succession->triggers[old_pairs[i + 1]].id >= 0) {
            *pairs++ = succession->bodies[old_pairs[i]].id;
            *pairs++ = succession->triggers[old_pairs[i + 1]].id;
        }
    }
}

/* Pairs of ids, which rise. Those of bodies that the new model lacks end untold. */
static void renumber_touching(tl_state_table *table, const tl_succession *succession)
{
    static const char name[] = TL_UNHASHED "touching";
    size_t count = 0;
    const uint64_t *old_keys = values_of(table, name, &count);
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    uint32_t *unused = tl_allocate(count, sizeof *unused);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const ptrdiff_t a = succession->bodies[old_keys[i] >> 32].id;
        const ptrdiff_t b = succession->bodies[old_keys[i] & UINT32_MAX].id;
        keys[kept] = a < b ? (uint64_t)a << 32 | (uint64_t)b : (uint64_t)b << 32 | (uint64_t)a;
        kept += a >= 0 && b >= 0;
    }
    tl_sort_keyed(keys, unused, kept);
    if (tl_state_find(table, name) != NULL) {
        memcpy(replace(table, name, TL_UINT64, kept), keys, kept * sizeof *keys);
    }
    free(keys);
    free(unused);
}

static void renumber_joints(tl_state_table *table, const tl_model *model,
                            const tl_succession *succession)
{
    const size_t size = tl_joint_memory_size();
    size_t count = 0;
    const double *old_memory = values_of(table, "joints/memory", &count);
    const uint8_t *old_intact = values_of(table, "joints/intact", &count);
    double *memory = replace(table, "joints/memory", TL_FLOAT64, model->joint_count * size);
    uint8_t *intact = replace(table, "joints/intact", TL_UINT8, model->joint_count);
    for (size_t i = 0; i < count; i++) {
        const tl_heir *heir = &succession->joints[i];
        if (heir->id >= 0) {
            double *own = memcpy(memory + (size_t)heir->id * size, old_memory + i * size,
                                 size * sizeof *memory);
            intact[heir->id] = old_intact[i];
            if (heir->changed) {
                tl_joint_memory_forget(own);
            }
        }
    }
}

/* A `when` that is new counts its events from the fork on. */
static void renumber_cues(tl_state_table *table, const tl_cues *old, const tl_model *model)
{
    int64_t *heard = replace(table, "timeline/heard", TL_INT64, model->cue_count);
    int64_t *answered = replace(table, "timeline/answered", TL_INT64, model->cue_count);
    for (size_t i = 0; i < model->cue_count; i++) {
        for (size_t k = 0; k < old->model->cue_count; k++) {
            if (tl_cues_equal(&model->cues[i], &old->model->cues[k])) {
                heard[i] = old->heard[k];
                answered[i] = old->answered[k];
            }
        }
    }
}

/* Ends its contacts and wakes it, and keeps its frame where it was whatever its centre of mass. */
static void renew_body(tl_world *world, const tl_world *old, const tl_rigid_body *before, size_t id)
{
    const tl_body_type type = tl_model_body(world->model, id)->type;
    const tl_action_def action = {
        .kind = TL_ACTION_SET,
        .given = TL_GIVES_POSITION | TL_GIVES_TYPE,
        .pose.position = tl_vec3_add(before->pose.position, old->origin),
        .type = type != tl_model_body(old->model, before->id)->type ? type : before->type};
    /* It stays in its place, so no particle need make way for it. */
    const bool arrived = world->wet && world->coupling.arrived[id];
    tl_bodies_act(world, id, &action);
    if (world->wet) {
        world->coupling.arrived[id] = arrived;
    }
}

static bool meets_particles(const tl_world *world, const tl_surface *surface,
                            const tl_particles *particles)
{
    const double reach = world->model->particles.spacing / 2;
    bool meets = false;
    for (size_t i = 0; i < particles->count && !meets; i++) {
        const tl_fluid_def *fluid = &world->model->fluids[particles->fluid[i]];
        meets = tl_filters_collide(&surface->filter, tl_fluid_filter(fluid)) &&
                tl_surface_distance(surface, world->model->dimensions,
                                    tl_particle_position(particles, i), reach) < reach;
    }
    return tl_ranks_any(particles->ranks, meets);
}

/* A fixed wall that comes into a fluid would burst it. */
static tl_status check_newcomer(const tl_world *world, size_t id, tl_error *error)
{
    const tl_body_def *def = tl_model_body(world->model, id);
    if (def->lifetime != INT64_MAX) {
        return tl_fail(error, TL_BAD_INPUT,
                       "bodies.%s is new and has a lifetime; let the timeline spawn it", def->name);
    }
    for (size_t k = 0; def->type == TL_BODY_STATIC && k < world->surfaces.count; k++) {
        const tl_surface *surface = &world->surfaces.items[k];
        const bool wet = surface->owner == id && meets_particles(world, surface, &world->particles);
        if (wet ||
            (surface->owner == id && meets_particles(world, surface, &world->granular.particles))) {
            return tl_fail(error, TL_BAD_INPUT, "bodies.%s cannot be added where there is %s",
                           def->name, wet ? "liquid" : "a granular solid");
        }
    }
    return TL_OK;
}

static tl_status add_newcomers(tl_world *world, const tl_world *old,
                               const tl_succession *succession, tl_error *error)
{
    const tl_model *model = world->model;
    bool *known = tl_allocate(model->body_count, sizeof *known);
    for (size_t id = 0; id < old->model->body_count; id++) {
        const ptrdiff_t heir = succession->bodies[id].id;
        if (heir >= 0 && (size_t)heir < model->body_count) {
            known[heir] = true;
        }
    }
    for (size_t id = 0; id < model->body_count && world->bodies.lively; id++) {
        if (!known[id]) {
            world->bodies.removed[id] = false;
            tl_bodies_spawn(world, id);
        }
    }
    tl_coupling_catch_up(world);
    tl_status status = TL_OK;
    for (size_t id = 0; id < model->body_count && status == TL_OK; id++) {
        status = known[id] ? TL_OK : check_newcomer(world, id, error);
    }
    free(known);
    return status;
}

static tl_status apply_changes(tl_world *world, const tl_world *old,
                               const tl_succession *succession, tl_error *error)
{
    for (size_t i = 0; i < tl_rigid_count(old->bodies.rigid) && world->bodies.lively; i++) {
        const tl_rigid_body before = tl_rigid_body_at(old->bodies.rigid, i);
        const tl_heir *heir = &succession->bodies[before.id];
        if (heir->changed) {
            renew_body(world, old, &before, (size_t)heir->id);
        } else if (succession->triggers_changed) {
            const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, i);
            tl_triggers_place(world, &body);
        }
    }
    if (succession->fields_changed) {
        tl_world_wake_subjects(world);
    }
    wake_vehicles(world, succession);
    tl_grains_inherit(&world->granular, old->model);
    TL_TRY(add_newcomers(world, old, succession, error));
    tl_streams_review(world);
    return TL_OK;
}

/* Builds `*to` from the state of `from`, translated if there is a succession. */
static tl_status hand_over(tl_world *from, const tl_model *model, const tl_succession *succession,
                           tl_world **to, tl_error *error)
{
    tl_state_table table = {0};
    tl_world_state(from, &table);
    if (succession != NULL) {
        renumber_bodies(&table, model, succession);
        renumber_touching(&table, succession);
        tl_fracture_renumber(&table, succession);
        tl_streams_renumber(&table, succession);
        renumber_joints(&table, model, succession);
        tl_rigid_hand_over_wheels(from->bodies.rigid, model, &table);
        renumber_cues(&table, &from->cues, model);
        tl_fork_deformables(&table, from, model, succession);
    }
    const tl_status status = tl_world_restore(model, from->machine, &table, to, error);
    tl_state_free(&table);
    return status;
}

static tl_status fork_world(tl_world **world, const tl_model *model,
                            const tl_succession *succession, tl_error *error)
{
    tl_world *old = *world;
    TL_TRY(tl_fracture_check_fork(old, model, succession, error));
    TL_TRY(check_bodies(old, model, succession, error));
    old->outset.count = 0;
    if (succession->liquid_disturbed) {
        tl_slumber_wake_all(old);
        for (size_t id = 0; id < old->deformables.count; id++) {
            if (!old->deformables.items[id].gone) {
                tl_deformable_wake(&old->deformables, id);
            }
        }
    }
    if (succession->fields_changed) {
        tl_world_wake_subjects(old);
    }
    take_leave(old, model, succession);
    tl_wetting_renumber(&old->wetting, succession);
    old->bodies.lively |= tl_bodies_lively(model);
    tl_world *changed = NULL;
    TL_TRY(hand_over(old, model, succession, &changed, error));
    tl_status status = apply_changes(changed, old, succession, error);
    tl_world_destroy(old);
    *world = NULL;
    /* Once more, so that it is just the world that its first snapshot gives. */
    if (status == TL_OK) {
        status = hand_over(changed, model, NULL, world, error);
    }
    tl_world_destroy(changed);
    return status;
}

tl_status tl_world_fork(tl_world **world, const tl_model *model, const tl_succession *succession,
                        tl_error *error)
{
    tl_heir *heirs = tl_streams_heirs(*world, model, succession);
    tl_succession whole = *succession;
    whole.bodies = heirs;
    const tl_status status = fork_world(world, model, &whole, error);
    free(heirs);
    return status;
}
