/* The two scenes are compared as resolved trees, so a change is seen whether it comes from a key, a
 * parameter, a prototype or the seed. Each pair of things here is the old, then the new. */
#include "scene/follow.h"

#include <stdlib.h>
#include <string.h>

#include "base/equal.h"
#include "base/random.h"
#include "base/sort.h"
#include "model/clusters.h"
#include "model/fields.h"
#include "model/waters.h"
#include "scene/canonical.h"
#include "scene/timeline.h"

typedef struct side {
    tl_loader *loader;
    const tl_model *model;
    const tl_node *tree;
    size_t *spawns;         /* by spawned body: the index of its action among the loader's */
    const tl_node **births; /* and its resolved item, once that has been wanted */
} side;

/* The keys of a shape that leave its pieces as they are. */
static const char surface_keys[] = "material friction restitution rolling_friction filter density "
                                   "continuous fluid_friction visible";

static const tl_node *member(const tl_node *map, const char *key)
{
    const tl_pair *pair = tl_node_find(map, key);
    return pair != NULL ? pair->value : NULL;
}

/* Of a node, which may be NULL, without the keys that `ignored` lists. An empty map is none. */
static uint64_t digest(const tl_node *node, const char *ignored)
{
    uint64_t hash = 0;
    if (node != NULL && node->kind != TL_NODE_LIST && node->kind != TL_NODE_MAP) {
        return tl_mix_in_text(1, node->text);
    }
    for (size_t i = 0; node != NULL && i < node->count; i++) {
        if (node->kind == TL_NODE_LIST) {
            hash = tl_mix_in(hash + 1, digest(node->items[i], ignored));
            continue;
        }
        const char *key = node->pairs[i].key->text;
        if (!tl_word_is_among(ignored, key) && !tl_name_is_private(key)) {
            const uint64_t value = digest(node->pairs[i].value, ignored);
            hash = value != 0 ? tl_mix_in(tl_mix_in_text(hash, key), value) : hash;
        }
    }
    return hash;
}

/* The first of `keys` that two maps differ in, or NULL. */
static const char *differing(const tl_node *a, const tl_node *b, const char *ignored,
                             const char *const *keys)
{
    while (*keys != NULL &&
           digest(member(a, *keys), ignored) == digest(member(b, *keys), ignored)) {
        keys++;
    }
    return *keys;
}

#define DIFFERING(a, b, ignored, ...)                                                              \
    differing(a, b, ignored, (const char *const[]){__VA_ARGS__, NULL})

static const tl_node *entry(const side *scene, const char *section, const char *name)
{
    return member(member(scene->tree, section), name);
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

static tl_status follow_settings(const side sides[2], tl_error *error)
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    const char *key = a->dimensions != b->dimensions ? "dimensions"
                      : a->step != b->step           ? "step"
                      : a->particles.kernel_radius != b->particles.kernel_radius
                          ? "solver.particles.kernel_radius"
                      : !same_periods(&a->bounds, &b->bounds)
                          ? "bounds, on a periodic axis,"
                          : DIFFERING(sides[0].tree, sides[1].tree, NULL, "imports");
    if (key != NULL) {
        return tl_fail(error, TL_BAD_INPUT, "%s cannot change in the middle of a run", key);
    }
    return tl_vec3_equal(a->origin, b->origin)
               ? TL_OK
               : tl_fail(error, TL_BAD_INPUT,
                         "origin cannot change in the middle of a "
                         "run; the timeline's shift_origin moves it");
}

static tl_status follow_fluids(const side sides[2], tl_error *error)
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
        const char *key =
            a->particles.spacing != b->particles.spacing ? "spacing"
            : a->fluids[id].density != b->fluids[id].density
                ? "density"
                : DIFFERING(entry(&sides[0], "fluids", name), entry(&sides[1], "fluids", name),
                            NULL, "fill", "particles");
        if (key != NULL) {
            return tl_fail(error, TL_BAD_INPUT,
                           "fluids.%s.%s cannot change in the middle of a run%s", name, key,
                           key[0] == 'f' ? "; the timeline's fill adds liquid" : "");
        }
    }
    return TL_OK;
}

static tl_status follow_shallows(const side sides[2], tl_error *error)
{
    for (size_t id = 0; id < sides[1].model->water_count; id++) {
        const tl_water_def *water = &sides[1].model->waters[id];
        const tl_node *before = entry(&sides[0], "waters", water->name);
        const char *key = DIFFERING(before, entry(&sides[1], "waters", water->name), NULL, "type",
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

static bool same_finish(const tl_finish *a, const tl_finish *b)
{
    return a->friction == b->friction && a->restitution == b->restitution &&
           a->rolling_friction == b->rolling_friction &&
           memcmp(&a->filter, &b->filter, sizeof a->filter) == 0;
}

static bool same_colliders(const tl_body_def *a, const tl_body_def *b)
{
    bool same = a->collider_count == b->collider_count;
    for (size_t i = 0; same && i < a->collider_count; i++) {
        const tl_collider_def *one = &a->colliders[i];
        const tl_collider_def *other = &b->colliders[i];
        same = same_finish(&one->finish, &other->finish) && one->continuous == other->continuous &&
               one->surface_count == other->surface_count;
        for (size_t k = 0; same && k < one->surface_count; k++) {
            same = same_finish(&one->surfaces[k], &other->surfaces[k]);
        }
    }
    return same;
}

static bool same_mass(const tl_mass *a, const tl_mass *b)
{
    const tl_sym3 *p = &a->inertia;
    const tl_sym3 *q = &b->inertia;
    return a->mass == b->mass && tl_vec3_equal(a->center, b->center) && p->xx == q->xx &&
           p->yy == q->yy && p->zz == q->zz && p->xy == q->xy && p->xz == q->xz && p->yz == q->yz;
}

static bool behave_alike(const tl_body_def *a, const tl_body_def *b)
{
    return a->type == b->type && same_mass(&a->mass, &b->mass) && a->locks == b->locks &&
           a->gravity_weight == b->gravity_weight && a->may_sleep == b->may_sleep &&
           same_colliders(a, b) && tl_responses_equal(a->response, b->response);
}

/* An action's occasions follow each other. */
static void resolve_births(const side *scene, size_t index)
{
    const tl_action_def *action = &scene->loader->actions[index];
    const size_t first = scene->model->body_count;
    const size_t last = action->bodies[action->body_count - 1];
    const tl_occasion *occasion = scene->loader->action_occasions[index];
    while (scene->births[last - first] == NULL) {
        const tl_node *acts = tl_canonical_acts(scene->loader, occasion++);
        for (size_t i = 0; i < acts->count; i++) {
            const char *name = member(member(acts->items[i], "spawn"), "name")->text;
            const size_t id = (size_t)tl_roster_find(&scene->loader->roster, name);
            scene->births[id - first] = acts->items[i];
        }
    }
}

static const tl_node *birth_of(const side *scene, size_t id)
{
    if (id < scene->model->body_count) {
        return NULL;
    }
    resolve_births(scene, scene->spawns[id - scene->model->body_count]);
    return scene->births[id - scene->model->body_count];
}

/* A long run spawns far more bodies than it holds at once, and the others need no comparing. */
static bool may_exist(const side *scene, size_t id, int64_t step)
{
    const tl_model *model = scene->model;
    if (id < model->body_count || scene->spawns[id - model->body_count] < model->reaction_count) {
        return true;
    }
    const int64_t born = scene->loader->actions[scene->spawns[id - model->body_count]].step;
    return born < step && tl_model_body(model, id)->lifetime >= step - born;
}

static const tl_node *body_keys(const side *scene, size_t id)
{
    return id < scene->model->body_count
               ? entry(scene, "bodies", tl_model_body_name(scene->model, id))
               : member(birth_of(scene, id), "spawn");
}

static const char *tell(const side *scene, const char *name, const char *key, const char *rest)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, "bodies.%s%s%s %s", name, key[0] != '\0' ? "." : "", key, rest);
    const char *kept = tl_arena_copy(&scene->loader->arena, text.bytes, text.length);
    tl_buffer_free(&text);
    return kept;
}

static tl_heir follow_body(const side sides[2], size_t id, int64_t step)
{
    const tl_body_def *body = tl_model_body(sides[0].model, id);
    const char *name = tl_model_body_name(sides[0].model, id);
    tl_heir heir = {.id = tl_roster_find(&sides[1].loader->roster, name)};
    if (!may_exist(&sides[0], id, step)) {
        return heir;
    }
    if (heir.id < 0) {
        heir.obstacle = birth_of(&sides[0], id) == NULL
                            ? NULL
                            : tell(&sides[1], name, "",
                                   "exists by now, so the timeline must keep the item that spawned "
                                   "it; --set timeline.N=ITEM adds one after the N that it has");
        return heir;
    }
    const tl_node *a = body_keys(&sides[0], id);
    const tl_node *b = body_keys(&sides[1], (size_t)heir.id);
    const char *start =
        DIFFERING(a, b, NULL, "position", "rotation", "quaternion", "velocity", "angular_velocity");
    const char *form = DIFFERING(a, b, surface_keys, "shape", "shapes", "scale", "collide");
    if (DIFFERING(birth_of(&sides[0], id), birth_of(&sides[1], (size_t)heir.id), NULL, "at", "when",
                  "skip") != NULL) {
        heir.obstacle =
            tell(&sides[1], name, "", "exists by now, so the time of its birth cannot change");
    } else if (form != NULL) {
        heir.obstacle = tell(
            &sides[1], name, form,
            "cannot change in the middle of a run; remove the body, and add one of another name");
    } else if (start != NULL || body->starts_asleep !=
                                    tl_model_body(sides[1].model, (size_t)heir.id)->starts_asleep) {
        heir.obstacle = tell(&sides[1], name, start != NULL ? start : "sleep.asleep",
                             "is how it began, and cannot change in the middle of a run; the "
                             "timeline's set changes a body");
    }
    heir.changed = !behave_alike(body, tl_model_body(sides[1].model, (size_t)heir.id)) ||
                   DIFFERING(a, b, NULL, "motion") != NULL;
    return heir;
}

static tl_status follow_bodies(const side sides[2], int64_t step, tl_heir *heirs, tl_error *error)
{
    const tl_model *model = sides[0].model;
    for (size_t id = 0; id < model->body_count + model->spawn_count; id++) {
        if (tl_model_is_piece(model, id)) { /* it shares its parent's lot */
            heirs[id] = heirs[model->kin[id].parent];
            heirs[id].id = tl_roster_find(&sides[1].loader->roster, tl_model_body_name(model, id));
            continue;
        }
        heirs[id] = follow_body(sides, id, step);
        if (id < model->body_count && heirs[id].obstacle != NULL) {
            return tl_fail(error, TL_BAD_INPUT, "%s", heirs[id].obstacle);
        }
    }
    return TL_OK;
}

static tl_status follow_ragdolls(const side sides[2], tl_error *error)
{
    const tl_node *old = member(sides[0].tree, "ragdolls");
    for (size_t i = 0; old != NULL && i < old->count; i++) {
        const char *name = old->pairs[i].key->text;
        const tl_node *now = entry(&sides[1], "ragdolls", name);
        const char *key =
            DIFFERING(old->pairs[i].value, now, NULL, "height", "mass", "pose", "position",
                      "rotation", "quaternion", "velocity", "angular_velocity");
        if (now != NULL && key != NULL) {
            return tl_fail(error, TL_BAD_INPUT,
                           "ragdolls.%s.%s cannot change in the middle of a run", name, key);
        }
    }
    return TL_OK;
}

static tl_status follow_characters(const side sides[2], tl_error *error)
{
    const tl_node *old = member(sides[0].tree, "characters");
    for (size_t i = 0; old != NULL && i < old->count; i++) {
        const char *name = old->pairs[i].key->text;
        const tl_node *now = entry(&sides[1], "characters", name);
        const char *key =
            DIFFERING(old->pairs[i].value, now, NULL, "height", "radius", "position", "velocity");
        if (now != NULL && key != NULL) {
            return tl_fail(error, TL_BAD_INPUT,
                           "characters.%s.%s cannot change in the middle of a run", name, key);
        }
    }
    return TL_OK;
}

static tl_status follow_joints(const side sides[2], tl_heir *heirs, tl_error *error)
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    size_t next = 0;
    for (size_t id = 0; id < a->joint_count; id++) {
        const char *name = a->joints[id].name;
        heirs[id].id = next < b->joint_count && strcmp(b->joints[next].name, name) == 0
                           ? (ptrdiff_t)next++
                           : -1;
        const tl_node *keys[2] = {entry(&sides[0], "joints", name),
                                  entry(&sides[1], "joints", name)};
        const char *key = DIFFERING(keys[0], keys[1], NULL, "type", "bodies", "anchor", "anchors",
                                    "axis", "axle", "collide");
        if (heirs[id].id >= 0 && key != NULL) {
            return tl_fail(error, TL_BAD_INPUT, "joints.%s.%s cannot change in the middle of a run",
                           name, key);
        }
        heirs[id].changed =
            digest(keys[0], NULL) != digest(keys[1], NULL) ||
            (heirs[id].id >= 0 && a->joints[id].friction != b->joints[heirs[id].id].friction);
    }
    return next == b->joint_count
               ? TL_OK
               : tl_fail(error, TL_BAD_INPUT,
                         "joints.%s cannot be added in the middle of a run, since a joint is made "
                         "where its bodies start; import the snapshot into a new scene",
                         b->joints[next].name);
}

static void follow_triggers(const side sides[2], tl_heir *heirs)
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

/* What a spawn makes is compared as a body. */
static uint64_t act_digest(const side *scene, size_t index, size_t body)
{
    tl_loader *loader = scene->loader;
    const tl_action_def *action = &loader->actions[index];
    const uint64_t what =
        action->kind == TL_ACTION_SPAWN
            ? tl_mix_in_text(0, tl_model_body_name(scene->model, action->bodies[body]))
            : digest(tl_canonical_acts(loader, loader->action_occasions[index])->items[0], "at");
    return tl_mix_in(what, (uint64_t)action->step);
}

/* The digests of the acts before `step` that can change a run, rising, and the index of each one's
 * action. */
static size_t list_past(const side *scene, int64_t step, uint64_t **digests, uint32_t **indices)
{
    const tl_model *model = scene->model;
    size_t count = 0;
    *digests = tl_resize(NULL, model->action_count + model->spawn_count, sizeof **digests);
    *indices = tl_resize(NULL, model->action_count + model->spawn_count, sizeof **indices);
    for (size_t i = 0; i < model->action_count && model->actions[i].step < step; i++) {
        const tl_action_def *action = &model->actions[i];
        const size_t acts = action->kind == TL_ACTION_SPAWN ? action->body_count : 1;
        for (size_t body = 0; body < acts; body++) {
            (*indices)[count] = (uint32_t)(model->reaction_count + i);
            (*digests)[count++] = act_digest(scene, model->reaction_count + i, body);
        }
    }
    tl_sort_keyed(*digests, *indices, count);
    return count;
}

/* The past may be dropped from the timeline, but not added to. */
static tl_status follow_timeline(const side sides[2], int64_t step, tl_error *error)
{
    uint64_t *digests[2];
    uint32_t *indices[2];
    const size_t known = list_past(&sides[0], step, &digests[0], &indices[0]);
    const size_t count = list_past(&sides[1], step, &digests[1], &indices[1]);
    tl_status status = TL_OK;
    for (size_t i = 0, next = 0; i < count && status == TL_OK; i++, next++) {
        while (next < known && digests[0][next] < digests[1][i]) {
            next++;
        }
        if (next == known || digests[0][next] != digests[1][i]) {
            const tl_occasion *occasion = sides[1].loader->action_occasions[indices[1][i]];
            status = tl_fail(error, TL_BAD_INPUT,
                             "timeline[%zu] acts at %.6g s, before the fork at %.6g s, and the run "
                             "did not do that",
                             occasion->item, occasion->time, (double)step * sides[1].model->step);
        }
    }
    for (int i = 0; i < 2; i++) {
        free(digests[i]);
        free(indices[i]);
    }
    return status;
}

static bool fields_differ(const side sides[2])
{
    const tl_model *a = sides[0].model;
    const tl_model *b = sides[1].model;
    bool differ =
        DIFFERING(sides[0].tree, sides[1].tree, NULL, "fields", "air", "waters") != NULL ||
        (a->field_count > 0 && a->seed != b->seed);
    for (size_t id = 0; id < a->deformable_count && id < b->deformable_count; id++) {
        differ |= !tl_responses_equal(a->deformables[id].response, b->deformables[id].response) ||
                  a->deformables[id].filter.physical != b->deformables[id].filter.physical;
    }
    return differ;
}

static tl_heir follow_kind(const side sides[2], const tl_instance_kind *a,
                           const tl_instance_kind *b)
{
    const tl_node *before = entry(&sides[0], "prototypes", a->body.prototype);
    const tl_node *after = entry(&sides[1], "prototypes", b->body.prototype);
    const bool same = a->body.type == b->body.type && tl_vec3_equal(a->stretch, b->stretch) &&
                      a->reach == b->reach && a->body.lifetime == b->body.lifetime &&
                      a->body.collider_count == b->body.collider_count &&
                      DIFFERING(before, after, surface_keys, "shape", "shapes", "scale", "collide",
                                "motion", "prototype") == NULL;
    return (tl_heir){same ? 0 : -1, same && !behave_alike(&a->body, &b->body), NULL};
}

static const tl_cluster_heir *follow_clusters(const side sides[2], tl_arena *arena)
{
    tl_cluster_heir *heirs = tl_arena_allocate(arena, sides[0].model->cluster_count, sizeof *heirs);
    for (size_t i = 0; i < sides[0].model->cluster_count; i++) {
        const tl_cluster_def *a = &sides[0].model->clusters[i];
        tl_heir *kinds = tl_arena_allocate(arena, a->kind_count, sizeof *kinds);
        heirs[i] = (tl_cluster_heir){-1, kinds};
        for (size_t k = 0; k < sides[1].model->cluster_count; k++) {
            const tl_cluster_def *b = &sides[1].model->clusters[k];
            if (strcmp(a->name, b->name) == 0 && a->hash == b->hash &&
                a->instance_count == b->instance_count && a->kind_count == b->kind_count) {
                heirs[i].id = (ptrdiff_t)k;
                for (size_t kind = 0; kind < a->kind_count; kind++) {
                    kinds[kind] = follow_kind(sides, &a->kinds[kind], &b->kinds[kind]);
                }
            }
        }
    }
    return heirs;
}

static side side_of(const tl_scene *scene)
{
    tl_loader *loader = scene->storage;
    const tl_model *model = &scene->model;
    side made = {loader, model, tl_canonical_tree(loader),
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
    const side sides[2] = {side_of(before), side_of(after)};
    const tl_model *model = &before->model;
    tl_arena *arena = &after->storage->arena;
    tl_heir *bodies =
        tl_arena_allocate(arena, model->body_count + model->spawn_count, sizeof *bodies);
    tl_heir *joints = tl_arena_allocate(arena, model->joint_count, sizeof *joints);
    tl_heir *triggers = tl_arena_allocate(arena, model->trigger_count, sizeof *triggers);
    *succession = (tl_succession){bodies,
                                  joints,
                                  triggers,
                                  DIFFERING(sides[0].tree, sides[1].tree, NULL, "triggers") != NULL,
                                  DIFFERING(sides[0].tree, sides[1].tree, "emitters drains stop",
                                            "bodies", "ragdolls", "characters", "bounds", "fluids",
                                            "gravity", "sleep", "solver") != NULL,
                                  fields_differ(sides),
                                  DIFFERING(sides[0].tree, sides[1].tree, NULL, "vehicles") != NULL,
                                  follow_clusters(sides, arena)};
    succession->liquid_disturbed |=
        succession->fields_changed ||
        (model->deformable_count > 0 &&
         DIFFERING(sides[0].tree, sides[1].tree, NULL, "deformables", "materials") != NULL);
    follow_triggers(sides, triggers);
    TL_TRY(follow_settings(sides, error));
    TL_TRY(follow_fluids(sides, error));
    TL_TRY(follow_ragdolls(sides, error));
    TL_TRY(follow_shallows(sides, error));
    TL_TRY(follow_characters(sides, error));
    TL_TRY(follow_bodies(sides, step, bodies, error));
    TL_TRY(follow_joints(sides, joints, error));
    TL_TRY(tl_follow_deformables(model, &after->model, bodies, step, error));
    return follow_timeline(sides, step, error);
}
