/* The two scenes are compared as resolved trees, so a change is seen whether it comes from a key, a
 * parameter, a prototype or the seed. */
#include "scene/follow.h"

#include <string.h>

#include "base/equal.h"
#include "base/random.h"
#include "model/fields.h"
#include "model/waters.h"
#include "scene/canonical.h"
#include "scene/follow_parts.h"

uint64_t tl_follow_digest(const tl_node *node, const char *ignored)
{
    uint64_t hash = 0;
    if (node != NULL && node->kind != TL_NODE_LIST && node->kind != TL_NODE_MAP) {
        return tl_mix_in_text(1, node->text);
    }
    for (size_t i = 0; node != NULL && i < node->count; i++) {
        if (node->kind == TL_NODE_LIST) {
            hash = tl_mix_in(hash + 1, tl_follow_digest(node->items[i], ignored));
            continue;
        }
        const char *key = node->pairs[i].key->text;
        if (!tl_word_is_among(ignored, key) && !tl_name_is_private(key)) {
            const uint64_t value = tl_follow_digest(node->pairs[i].value, ignored);
            hash = value != 0 ? tl_mix_in(tl_mix_in_text(hash, key), value) : hash;
        }
    }
    return hash;
}

const char *tl_follow_differing(const tl_node *a, const tl_node *b, const char *ignored,
                                const char *const *keys)
{
    while (*keys != NULL && tl_follow_digest(tl_follow_member(a, *keys), ignored) ==
                                tl_follow_digest(tl_follow_member(b, *keys), ignored)) {
        keys++;
    }
    return *keys;
}

static bool same_periods(const tl_bounds_def *a, const tl_bounds_def *b)
{
    bool same = true;
    for (int axis = 0; axis < 3; axis++) {
        same &=
            a->periodic[axis] == b->periodic[axis] &&
            (!a->periodic[axis] || (tl_vec3_at(a->box.min, axis) == tl_vec3_at(b->box.min, axis) &&
                                    tl_vec3_at(a->box.max, axis) == tl_vec3_at(b->box.max, axis)));
    }
    return same;
}

static tl_status follow_settings(const tl_follow_side sides[2], tl_error *error)
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    const char *key = a->dimensions != b->dimensions ? "dimensions"
                      : a->step != b->step           ? "step"
                      : a->particles.kernel_radius != b->particles.kernel_radius
                          ? "solver.particles.kernel_radius"
                      : !same_periods(&a->bounds, &b->bounds)
                          ? "bounds, on a periodic axis,"
                          : TL_DIFFERING(sides[0].tree, sides[1].tree, NULL, "imports");
    if (key != NULL) {
        return tl_fail(error, TL_BAD_INPUT, "%s cannot change in the middle of a run", key);
    }
    return tl_vec3_equal(a->origin, b->origin)
               ? TL_OK
               : tl_fail(error, TL_BAD_INPUT,
                         "origin cannot change in the middle of a "
                         "run; the timeline's shift_origin moves it");
}

static tl_status follow_fluids(const tl_follow_side sides[2], tl_error *error)
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    for (size_t id = 0; id < a->fluid_count || id < b->fluid_count; id++) {
        const int order = id == a->fluid_count ? 1
                          : id == b->fluid_count
                              ? -1
                              : tl_name_compare(a->fluids[id].name, b->fluids[id].name);
        const char *name = (order > 0 ? b : a)->fluids[id].name;
        if (order != 0) {
            return tl_fail(error, TL_BAD_INPUT, "fluids.%s cannot be %s in the middle of a run",
                           name, order > 0 ? "added" : "removed");
        }
        if ((a->fluids[id].granular != NULL) != (b->fluids[id].granular != NULL)) {
            return tl_fail(error, TL_BAD_INPUT,
                           "fluids.%s cannot turn into a %s in the middle of a run", name,
                           b->fluids[id].granular != NULL ? "solid" : "liquid");
        }
        const char *key = a->particles.spacing != b->particles.spacing ? "spacing"
                          : a->fluids[id].density != b->fluids[id].density
                              ? "density"
                              : TL_DIFFERING(tl_follow_entry(&sides[0], "fluids", name),
                                             tl_follow_entry(&sides[1], "fluids", name), NULL,
                                             "fill", "particles");
        if (key != NULL) {
            return tl_fail(error, TL_BAD_INPUT,
                           "fluids.%s.%s cannot change in the middle of a run%s", name, key,
                           key[0] == 'f' ? "; the timeline's fill adds liquid" : "");
        }
    }
    return TL_OK;
}

static tl_status follow_shallows(const tl_follow_side sides[2], tl_error *error)
{
    for (size_t id = 0; id < sides[1].model->water_count; id++) {
        const tl_water_def *water = &sides[1].model->waters[id];
        const tl_node *before = tl_follow_entry(&sides[0], "waters", water->name);
        const char *key =
            TL_DIFFERING(before, tl_follow_entry(&sides[1], "waters", water->name), NULL, "type",
                         "min", "max", "cell", "level", "depth", "velocity");
        if (water->shallow != NULL && before == NULL) {
            return tl_fail(error, TL_BAD_INPUT,
                           "waters.%s is shallow, and cannot be added in the middle of a run",
                           water->name);
        }
        if (water->shallow != NULL && key != NULL) {
            return tl_fail(
                error, TL_BAD_INPUT,
                "waters.%s.%s cannot change in the middle of a run; its sides and sources can",
                water->name, key);
        }
    }
    return TL_OK;
}

static tl_status follow_joints(const tl_follow_side sides[2], tl_heir *heirs, tl_error *error)
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    size_t next = 0;
    for (size_t id = 0; id < a->joint_count; id++) {
        const char *name = a->joints[id].name;
        heirs[id].id = next < b->joint_count && strcmp(b->joints[next].name, name) == 0
                           ? (ptrdiff_t)next++
                           : -1;
        const tl_node *keys[2] = {tl_follow_entry(&sides[0], "joints", name),
                                  tl_follow_entry(&sides[1], "joints", name)};
        const char *key = TL_DIFFERING(keys[0], keys[1], NULL, "type", "bodies", "anchor",
                                       "anchors", "axis", "axle", "collide");
        if (heirs[id].id >= 0 && key != NULL) {
            return tl_fail(error, TL_BAD_INPUT, "joints.%s.%s cannot change in the middle of a run",
                           name, key);
        }
        heirs[id].changed =
            tl_follow_digest(keys[0], NULL) != tl_follow_digest(keys[1], NULL) ||
            (heirs[id].id >= 0 && a->joints[id].friction != b->joints[heirs[id].id].friction);
    }
    return next == b->joint_count
               ? TL_OK
               : tl_fail(error, TL_BAD_INPUT,
                         "joints.%s cannot be added in the middle of a run, since a joint is made "
                         "where its bodies start; import the snapshot into a new scene",
                         b->joints[next].name);
}

static void follow_triggers(const tl_follow_side sides[2], tl_heir *heirs)
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    for (size_t id = 0, next = 0; id < a->trigger_count; id++) {
        int order = 1;
        while (next < b->trigger_count &&
               (order = tl_name_compare(b->triggers[next].name, a->triggers[id].name)) < 0) {
            next++;
        }
        heirs[id].id = order == 0 ? (ptrdiff_t)next : -1;
    }
}

static bool fields_differ(const tl_follow_side sides[2])
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    bool differ =
        TL_DIFFERING(sides[0].tree, sides[1].tree, NULL, "fields", "air", "waters") != NULL ||
        (a->field_count > 0 && a->seed != b->seed);
    for (size_t id = 0; id < a->deformable_count && id < b->deformable_count; id++) {
        differ |= !tl_responses_equal(a->deformables[id].response, b->deformables[id].response) ||
                  a->deformables[id].filter.physical != b->deformables[id].filter.physical;
    }
    return differ;
}

static tl_follow_side side_of(const tl_scene *scene)
{
    tl_loader *loader = scene->storage;
    const tl_model *model = &scene->model;
    tl_follow_side made = {
        loader, model, tl_canonical_tree(loader),
        tl_arena_allocate(&loader->arena, model->spawn_count, sizeof(size_t)),
        tl_arena_allocate(&loader->arena, model->spawn_count, sizeof(const tl_node *))};
    for (size_t i = 0; i < tl_model_act_count(model); i++) {
        const tl_action_def *action = &loader->actions[i];
        for (size_t k = 0; action->kind == TL_ACTION_SPAWN && k < action->body_count; k++) {
            made.spawns[action->bodies[k] - model->body_count] = i;
        }
    }
    return made;
}

tl_status tl_scene_follow(const tl_scene *before, const tl_scene *after, int64_t step,
                          tl_succession *succession, tl_error *error)
{
    const tl_follow_side sides[2] = {side_of(before), side_of(after)};
    const tl_model *model = &before->model;
    tl_arena *arena = &after->storage->arena;
    tl_heir *bodies =
        tl_arena_allocate(arena, model->body_count + model->spawn_count, sizeof *bodies);
    tl_heir *joints = tl_arena_allocate(arena, model->joint_count, sizeof *joints);
    tl_heir *triggers = tl_arena_allocate(arena, model->trigger_count, sizeof *triggers);
    *succession = (tl_succession){
        bodies,
        joints,
        triggers,
        TL_DIFFERING(sides[0].tree, sides[1].tree, NULL, "triggers") != NULL,
        TL_DIFFERING(sides[0].tree, sides[1].tree, "emitters drains stop", "bodies", "ragdolls",
                     "characters", "bounds", "fluids", "gravity", "sleep", "solver") != NULL,
        fields_differ(sides),
        TL_DIFFERING(sides[0].tree, sides[1].tree, NULL, "vehicles") != NULL,
        tl_follow_clusters(sides, arena)};
    succession->liquid_disturbed |=
        succession->fields_changed ||
        (model->deformable_count > 0 &&
         TL_DIFFERING(sides[0].tree, sides[1].tree, NULL, "deformables", "materials") != NULL);
    follow_triggers(sides, triggers);
    TL_TRY(follow_settings(sides, error));
    TL_TRY(follow_fluids(sides, error));
    TL_TRY(tl_follow_ragdolls(sides, error));
    TL_TRY(follow_shallows(sides, error));
    TL_TRY(tl_follow_characters(sides, error));
    TL_TRY(tl_follow_bodies(sides, step, bodies, error));
    TL_TRY(follow_joints(sides, joints, error));
    TL_TRY(tl_follow_deformables(model, &after->model, bodies, step, error));
    return tl_follow_timeline(sides, step, error);
}
