/* Which changes of bodies, and of what is made of them, can apply in the middle of a run. */
#include <string.h>

#include "base/equal.h"
#include "model/clusters.h"
#include "model/fields.h"
#include "scene/canonical.h"
#include "scene/follow_parts.h"
#include "scene/timeline.h"

/* The keys of a shape that leave its pieces as they are. */
static const char surface_keys[] = "material friction restitution rolling_friction filter density "
                                   "continuous fluid_friction visible";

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
static void resolve_births(const tl_follow_side *scene, size_t index)
{
    const tl_action_def *action = &scene->loader->actions[index];
    const size_t first = scene->model->body_count;
    const size_t last = action->bodies[action->body_count - 1];
    const tl_occasion *occasion = scene->loader->action_occasions[index];
    while (scene->births[last - first] == NULL) {
        const tl_node *acts = tl_canonical_acts(scene->loader, occasion++);
        for (size_t i = 0; i < acts->count; i++) {
            const char *name =
                tl_follow_member(tl_follow_member(acts->items[i], "spawn"), "name")->text;
            const size_t id = (size_t)tl_roster_find(&scene->loader->roster, name);
            scene->births[id - first] = acts->items[i];
        }
    }
}

static const tl_node *birth_of(const tl_follow_side *scene, size_t id)
{
    if (id < scene->model->body_count) {
        return NULL;
    }
    resolve_births(scene, scene->spawns[id - scene->model->body_count]);
    return scene->births[id - scene->model->body_count];
}

/* A long run spawns far more bodies than it holds at once, and the others need no comparing. */
static bool may_exist(const tl_follow_side *scene, size_t id, int64_t step)
{
    const tl_model *model = scene->model;
    if (id < model->body_count || scene->spawns[id - model->body_count] < model->reaction_count) {
        return true;
    }
    const int64_t born = scene->loader->actions[scene->spawns[id - model->body_count]].step;
    return born < step && tl_model_body(model, id)->lifetime >= step - born;
}

static const tl_node *body_keys(const tl_follow_side *scene, size_t id)
{
    return id < scene->model->body_count
               ? tl_follow_entry(scene, "bodies", tl_model_body_name(scene->model, id))
               : tl_follow_member(birth_of(scene, id), "spawn");
}

static const char *tell(const tl_follow_side *scene, const char *name, const char *key,
                        const char *rest)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, "bodies.%s%s%s %s", name, key[0] != '\0' ? "." : "", key, rest);
    const char *kept = tl_arena_copy(&scene->loader->arena, text.bytes, text.length);
    tl_buffer_free(&text);
    return kept;
}

static tl_heir follow_body(const tl_follow_side sides[2], size_t id, int64_t step)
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
    const char *start = TL_DIFFERING(a, b, NULL, "position", "rotation", "quaternion", "velocity",
                                     "angular_velocity");
    const char *form = TL_DIFFERING(a, b, surface_keys, "shape", "shapes", "scale", "collide");
    if (TL_DIFFERING(birth_of(&sides[0], id), birth_of(&sides[1], (size_t)heir.id), NULL, "at",
                     "when", "skip") != NULL) {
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
                   TL_DIFFERING(a, b, NULL, "motion") != NULL;
    return heir;
}

tl_status tl_follow_bodies(const tl_follow_side sides[2], int64_t step, tl_heir *heirs,
                           tl_error *error)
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

tl_status tl_follow_ragdolls(const tl_follow_side sides[2], tl_error *error)
{
    const tl_node *old = tl_follow_member(sides[0].tree, "ragdolls");
    for (size_t i = 0; old != NULL && i < old->count; i++) {
        const char *name = old->pairs[i].key->text;
        const tl_node *now = tl_follow_entry(&sides[1], "ragdolls", name);
        const char *key =
            TL_DIFFERING(old->pairs[i].value, now, NULL, "height", "mass", "pose", "position",
                         "rotation", "quaternion", "velocity", "angular_velocity");
        if (now != NULL && key != NULL) {
            return tl_fail(error, TL_BAD_INPUT,
                           "ragdolls.%s.%s cannot change in the middle of a run", name, key);
        }
    }
    return TL_OK;
}

tl_status tl_follow_characters(const tl_follow_side sides[2], tl_error *error)
{
    const tl_node *old = tl_follow_member(sides[0].tree, "characters");
    for (size_t i = 0; old != NULL && i < old->count; i++) {
        const char *name = old->pairs[i].key->text;
        const tl_node *now = tl_follow_entry(&sides[1], "characters", name);
        const char *key = TL_DIFFERING(old->pairs[i].value, now, NULL, "height", "radius",
                                       "position", "velocity");
        if (now != NULL && key != NULL) {
            return tl_fail(error, TL_BAD_INPUT,
                           "characters.%s.%s cannot change in the middle of a run", name, key);
        }
    }
    return TL_OK;
}

static tl_heir follow_kind(const tl_follow_side sides[2], const tl_instance_kind *a,
                           const tl_instance_kind *b)
{
    const tl_node *before = tl_follow_entry(&sides[0], "prototypes", a->body.prototype);
    const tl_node *after = tl_follow_entry(&sides[1], "prototypes", b->body.prototype);
    const bool same = a->body.type == b->body.type && tl_vec3_equal(a->stretch, b->stretch) &&
                      a->reach == b->reach && a->body.lifetime == b->body.lifetime &&
                      a->body.collider_count == b->body.collider_count &&
                      TL_DIFFERING(before, after, surface_keys, "shape", "shapes", "scale",
                                   "collide", "motion", "prototype") == NULL;
    return (tl_heir){same ? 0 : -1, same && !behave_alike(&a->body, &b->body), NULL};
}

const tl_cluster_heir *tl_follow_clusters(const tl_follow_side sides[2], tl_arena *arena)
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
