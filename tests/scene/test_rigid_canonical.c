/* A scene of bodies gives one model, however it is written, stored or resolved. */
#include <string.h>

#include "scene/fixture.h"

#define STUFF                                                                                      \
    "materials: {ice: {friction: uniform(0, 0.1)}, tar: {friction: 2}}\n"                          \
    "prototypes:\n"                                                                                \
    "  bead: {shape: {type: sphere, radius: uniform(0.1, 0.3)}, material: 'choice(ice, tar)',\n"   \
    "         damping: {linear: uniform(0, 1)}, inertia: uniform(1, 2)}\n"                         \
    "  brick: {prototype: bead, shape: {type: box, size: [0.5, 0.3, 0.2]}, rotation: random,\n"    \
    "          scale: uniform(1, 2), velocity: [n, 0, 0]}\n"
#define RAIN                                                                                       \
    "  rain: {repeat: 30, prototype: 'choice(bead, brick)', avoid_overlap: yes,\n"                 \
    "         position: [uniform(0, 3), uniform(0, 3), uniform(0, 3)],\n"                          \
    "         filter: {category: 'mod(n, 3)', mask: [default, 'team{mod(n, 2)}']}}\n"
#define REST                                                                                       \
    "  post: {prototype: bead, type: static, filter: {exclusion: [b, a]}}\n"                       \
    "  lift: {shape: {type: plane}, motion: {position: [0, 0, uniform(0, 1) * t]}}\n"
#define ACTS                                                                                       \
    "joints: {tie: {repeat: 3, type: distance, bodies: ['rain/{n}', 'rain/{n + 1}'],\n"            \
    "               motor: {speed: normal(0, 1) * t}, break_force: uniform(1, 9)}}\n"              \
    "timeline:\n"                                                                                  \
    "- {at: uniform(0, 0.1), every: 0.3, spawn: {name: hail, prototype: brick, repeat: 4,\n"       \
    "   enabled: n != 2, avoid_overlap: yes, position: [uniform(0, 2), 0, uniform(0, 2)]}}\n"      \
    "- {at: 0.2, every: 0.2, count: 2,\n"                                                          \
    "   impulse: {body: [hail, 'rain/{n}'], value: [normal(0, 1), 0, 0]}}\n"

static const char scene[] = "duration: 1\n" STUFF "bodies:\n" RAIN REST ACTS;

#define ASSERT_SAME(a, b, member) ck_assert_mem_eq(&(a)->member, &(b)->member, sizeof(a)->member)

static void assert_same_body(const tl_model *first, const tl_model *second, size_t id)
{
    const tl_body_def both[] = {tl_model_whole_body(first, id), tl_model_whole_body(second, id)};
    const tl_body_def *a = &both[0];
    const tl_body_def *b = &both[1];
    ck_assert_str_eq(a->name, b->name);
    ck_assert_pstr_eq(a->prototype, b->prototype);
    ASSERT_SAME(a, b, pose);
    ASSERT_SAME(a, b, mass);
    ASSERT_SAME(a, b, velocity);
    ASSERT_SAME(a, b, linear_damping);
    ASSERT_SAME(a, b, colliders->finish.friction);
    ASSERT_SAME(a, b, colliders->finish.filter);
    ck_assert(a->motion == NULL || tl_track_value(&a->motion->position, 1).z ==
                                       tl_track_value(&b->motion->position, 1).z);
}

/* Body by body, since a resolved timeline spawns each by an action of its own. */
static void assert_same_actions(const tl_model *first, const tl_model *second)
{
    const tl_action_def *b = second->actions;
    size_t next = 0;
    for (const tl_action_def *a = first->actions; a < first->actions + first->action_count; a++) {
        for (size_t k = 0; k < a->body_count; k++) {
            ck_assert(b < second->actions + second->action_count);
            ASSERT_SAME(a, b, step);
            ASSERT_SAME(a, b, impulse);
            ck_assert(a->kind == b->kind && a->bodies[k] == b->bodies[next]);
            next = (next + 1) % b->body_count;
            b += next == 0;
        }
    }
    ck_assert(b == second->actions + second->action_count);
}

static void assert_same_model(const tl_model *a, const tl_model *b)
{
    ck_assert(a->body_count == b->body_count && a->spawn_count == b->spawn_count);
    ck_assert(a->joint_count == b->joint_count);
    for (size_t i = 0; i < a->body_count + a->spawn_count; i++) {
        assert_same_body(a, b, i);
    }
    for (size_t i = 0; i < a->joint_count; i++) {
        ASSERT_SAME(a, b, joints[i].anchors);
        ASSERT_SAME(a, b, joints[i].break_force);
        ck_assert(tl_track_value(&a->joints[i].slide.goal, 1).x ==
                  tl_track_value(&b->joints[i].slide.goal, 1).x);
    }
    assert_same_actions(a, b);
}

TEST(the_order_of_keys_changes_neither_bodies_nor_layers)
{
    const tl_scene *first = LOAD(scene);
    const tl_scene *turned = LOAD(ACTS "bodies:\n" REST RAIN STUFF "duration: 1");
    ck_assert_str_eq(first->yaml, turned->yaml);
    assert_same_model(&first->model, &turned->model);
    assert_same_model(&first->model, &LOAD(first->yaml)->model);
}

TEST(resolving_keeps_every_draw_of_prototypes_spawns_and_avoid_overlap)
{
    const tl_scene *first = LOAD(scene);
    tl_buffer text = {0};
    tl_scene_print_resolved(first, &text);
    for (const char *const *word = LIST("uniform", "normal", "choice", "random", "repeat", "avoid");
         *word != NULL; word++) {
        ck_assert_msg(strstr(text.bytes, *word) == NULL, "%s is in %.3000s", *word, text.bytes);
    }
    assert_same_model(&first->model, &LOAD(text.bytes, .sets = LIST("seed=5"))->model);
    tl_buffer_free(&text);
}

TEST(a_longer_run_spawns_the_same_bodies_first)
{
    const tl_model *brief = &LOAD(scene)->model;
    const tl_model *longer = &LOAD(scene, .sets = LIST("duration=2"))->model;
    ck_assert(longer->spawn_count > brief->spawn_count);
    for (size_t i = 0; i < brief->body_count + brief->spawn_count; i++) {
        assert_same_body(brief, longer, i);
    }
}
