/* Bodies, materials, prototypes and filters: what each key becomes, and what is refused. */
#include <string.h>

#include "base/elementary.h"
#include "collision/overlap.h"
#include "scene/fixture.h"

#define START "duration: 1\n"
#define FLAT "dimensions: 2\nduration: 1\n"
#define BALL "shape: {type: sphere, radius: 1}"
#define CUBE "shape: {type: box, size: [1, 1, 1]}"
#define BODY(keys) "bodies: {b: {" keys "}}\n"
#define ASSERT_NEAR(value, expected) ck_assert_double_eq_tol(value, expected, 1e-9)

/* Two unit squares at right angles: six of their edges are open. */
static const char *const files[] = {
    "open.obj",
    "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 0 1 1\ng floor\nf 1 2 3 4\ng wall\nf 1 4 6 5\n",
    "ride.csv",
    "time,x,y,z,rx (deg),ry (deg),rz (deg),a (rad)\n0,0,0,0,0,0,0,0\n2,2,4,6,10,20,30,1\n", NULL};

static const tl_body_def *body_of(const char *text)
{
    return LOAD(text, .files = files)->model.body_defs;
}

TEST(a_shape_alone_makes_a_dynamic_body_with_the_documented_defaults)
{
    const tl_model *model = &LOAD(START BODY("shape: {type: box, size: [1, 2, 3]}"))->model;
    const tl_body_def *body = model->body_defs;
    const tl_finish *finish = &body->colliders->finish;
    ck_assert(body->type == TL_BODY_DYNAMIC && body->lifetime == INT64_MAX && body->locks == 0);
    ASSERT_NEAR(body->mass.mass, 6000);
    ASSERT_NEAR(body->mass.inertia.zz, 6000 * (1 + 4) / 12.0);
    ck_assert(finish->collide && finish->friction == 0.5 && finish->restitution == 0);
    ck_assert(finish->filter.category == 1 && finish->filter.mask == UINT64_MAX);
    ck_assert(body->colliders->continuous && body->gravity_weight == 1 && body->may_sleep);
    ck_assert(body->sleep_speed == 0.01 && model->sleep.steps == 50 && !model->sleep.stop);
    ASSERT_NEAR(body->sleep_spin, TL_PI / 90);
    ck_assert(model->rigid.substeps == 4 && model->rigid.iterations == 1);
}

TEST(the_type_follows_from_motion_shape_and_mass)
{
#define TRAY "shape: {type: container, size: [1, 1, 1]"
    ck_assert(body_of(START BODY(TRAY "}"))->type == TL_BODY_STATIC);
    ck_assert(body_of(START BODY(TRAY "}, material: {density: 5}"))->type == TL_BODY_STATIC);
    ck_assert(body_of(START BODY(TRAY "}, mass: 2"))->type == TL_BODY_DYNAMIC);
    ck_assert(body_of(START BODY(TRAY ", density: 2}"))->type == TL_BODY_DYNAMIC);
    ck_assert(body_of(START BODY(TRAY "}, motion: {position: [t, 0, 0]}"))->type ==
              TL_BODY_KINEMATIC);
}

TEST(a_bodys_keys_reach_the_model_in_si_units)
{
    const tl_body_def *body = body_of(START "sleep: {linear_speed: 0.5, angular_speed: 1}\n" BODY(
        BALL ", velocity: [1, 2, 3], angular_velocity: [180, 90, 0], lock: [y, ry],"
             "damping: {linear: 0.1, angular: 0.2}, field_weights: {gravity: -1},"
             "lifetime: 0.255, continuous: no, sleep: {linear_speed: 0.1, angular_speed: 180}"));
    ASSERT_VECTOR(body->velocity, 1, 0, 3);
    ASSERT_VECTOR(body->angular_velocity, TL_PI, 0, 0);
    ck_assert(body->locks == (TL_LOCK_X << 1 | TL_LOCK_RX << 1) && body->lifetime == 26);
    ck_assert(body->linear_damping == 0.1 && body->angular_damping == 0.2);
    ck_assert(body->gravity_weight == -1 && !body->colliders->continuous);
    ck_assert(body->sleep_speed == 0.5 && body->sleep_spin == TL_PI);
    ASSERT_VECTOR(body_of(FLAT BODY(BALL ", angular_velocity: 180"))->angular_velocity, 0, 0,
                  TL_PI);
    ck_assert(body_of(START BODY(BALL ", sleep: {asleep: yes}"))->starts_asleep);
    ck_assert(!body_of(START "sleep: {enabled: no}\n" BODY(BALL))->may_sleep);
}

TEST(a_key_wins_over_its_material_and_a_shape_over_its_body)
{
    const tl_body_def *body = body_of(
        START "materials: {wood: {density: 500, friction: 0.3}, gum: {restitution: 0.9}}\n" BODY(
            "material: wood, restitution: 0.2, shapes: [{type: box, size: [1, 1, 1]},"
            "{type: box, size: [1, 1, 1], position: [3, 0, 0], material: gum, friction: 2,"
            " collide: no}]"));
    const tl_finish *plain = &body->colliders[0].finish;
    const tl_finish *gum = &body->colliders[1].finish;
    ck_assert(plain->friction == 0.3 && plain->restitution == 0.2 && plain->collide);
    ck_assert(gum->friction == 2 && gum->restitution == 0.9 && !gum->collide);
    ASSERT_NEAR(body->mass.mass, 1500);
    ASSERT_VECTOR(body->mass.center, 2, 0, 0);
    ASSERT_NEAR(body->mass.inertia.yy, 1500 / 6.0 + 500 * 4 + 1000);
}

TEST(inertia_follows_mass_unless_it_is_given)
{
    ASSERT_NEAR(body_of(START BODY(BALL ", mass: 5"))->mass.inertia.xx, 2);
    ASSERT_NEAR(body_of(FLAT BODY(BALL ", mass: 5"))->mass.inertia.zz, 2.5);
    ASSERT_NEAR(body_of(FLAT BODY(BALL ", inertia: 7"))->mass.inertia.zz, 7);
    ASSERT_NEAR(body_of(START BODY(BALL ", inertia: [1, 2, 3]"))->mass.inertia.yy, 2);
    const tl_mass mass =
        body_of(START BODY(BALL ", scale: 2, center_of_mass: [0, 0, 0.25],"
                                "inertia: [[4, 1, 0], [1, 5, -0.5], [0, -0.5, 6]]"))
            ->mass;
    ck_assert(mass.inertia.xy == 1 && mass.inertia.yz == -0.5 && mass.inertia.zz == 6);
    ASSERT_VECTOR(mass.center, 0, 0, 0.5);
    ASSERT_NEAR(mass.mass, 1000 * 8 * 4 * TL_PI / 3);
}

TEST(a_body_given_by_corners_is_scaled_about_its_centre)
{
    const tl_body_def *body =
        body_of(START BODY("shape: {type: box, min: [1, 1, 1], max: [2, 2, 3]}, scale: [2, 1, 3]"));
    ASSERT_VECTOR(body->pose.position, 1.5, 1.5, 2);
    ASSERT_VECTOR(body->colliders->shape.size, 2, 1, 6);
    ASSERT_VECTOR(body->colliders->shape.pose.position, 0, 0, 0);
}

TEST(an_open_mesh_is_a_shell_with_a_mass_and_an_error_without)
{
#define OPEN "shape: {type: mesh, file: open.obj"
    const tl_mass shell = body_of(START BODY(OPEN "}, mass: 2"))->mass;
    ASSERT_NEAR(shell.mass, 2);
    ASSERT_VECTOR(shell.center, 0.25, 0.5, 0.25);
    assert_contains(FAULTS(START BODY(OPEN "}, density: 2"), .files = files), "has 6 open edges");
}

TEST(a_surface_takes_what_it_does_not_give_from_its_shape)
{
    const tl_collider_def *mesh =
        body_of(START BODY(OPEN ", friction: 0.1, surfaces: {wall: {collide: no}}}"))->colliders;
    size_t walls = 0;
    for (size_t i = 0; i < mesh->surface_count; i++) {
        ck_assert(mesh->surfaces[i].friction == 0.1);
        walls += !mesh->surfaces[i].collide;
    }
    ck_assert(walls == 1 && mesh->surface_count >= 2);
    assert_contains(FAULTS(START BODY(OPEN ", surfaces: {wal: {friction: 1}}}"), .files = files),
                    "did you mean \"wall\"");
}

TEST(motion_comes_from_expressions_keys_or_a_file)
{
#define MOVED(tracks) BODY(BALL ", motion: {" tracks "}")
    const tl_motion_def *motion =
        body_of(START MOVED("position: {file: ride.csv}, rotation: {file: ride.csv}"))->motion;
    ASSERT_VECTOR(tl_track_value(&motion->position, 1), 1, 2, 3);
    ASSERT_VECTOR(tl_track_value(&motion->rotation, 1), 5, 10, 15);
    motion = body_of(FLAT MOVED("position: [t, 2], rotation: {keys: [[0, 0], [2, 90]]}"))->motion;
    ASSERT_VECTOR(tl_track_value(&motion->position, 1), 1, 2, 0);
    ASSERT_VECTOR(tl_track_value(&motion->rotation, 1), 0, 0, 45);
    ASSERT_VECTOR(tl_track_value(&body_of(FLAT MOVED("rotation: 30 * t"))->motion->rotation, 2), 0,
                  0, 60);
    assert_contains(
        FAULTS(FLAT MOVED("rotation: {file: ride.csv, columns: [1, 8]}"), .files = files),
        "in radians");
}

TEST(a_bodys_keys_take_the_place_of_its_prototypes_and_of_their_rivals)
{
    const tl_body_def *bodies = body_of(
        START "materials: {light: {density: 10}}\n"
              "prototypes:\n"
              "  base: {" CUBE ", friction: 0.9, density: 3, velocity: [1, 0, 0], lock: z}\n"
              "  heavy: {prototype: base, mass: 50, rotation: [0, 0, 90]}\n"
              "bodies:\n"
              "  a: {prototype: heavy, quaternion: [0, 0, 0, 1], friction: null}\n"
              "  b: {prototype: heavy, density: 7}\n"
              "  c: {prototype: base, material: light, shapes: {type: box, size: [2, 1, 1]}}\n"
              "  d: {prototype: base, type: static}\n");
    ck_assert(bodies[0].mass.mass == 50 && bodies[0].pose.rotation.w == 1);
    ck_assert(bodies[0].colliders->finish.friction == 0.9 && bodies[0].velocity.x == 1);
    ck_assert_str_eq(bodies[0].prototype, "heavy");
    ASSERT_NEAR(bodies[1].mass.mass, 7);
    ASSERT_NEAR(bodies[2].mass.mass, 20);
    ck_assert(bodies[3].type == TL_BODY_STATIC && bodies[3].velocity.x == 0);
}

TEST(copies_share_what_does_not_vary_and_draw_the_rest_anew)
{
    const tl_body_def *bodies = body_of(
        START "parameters: {turn: random}\n"
              "prototypes: {p: {shape: {type: sphere, radius: uniform(1, 2)}, mass: n + 1,\n"
              "                 lock: 'if(n == 0, rx, ry)'}}\n"
              "bodies: {a: {repeat: 2, " CUBE ", position: [i, 0, 0], rotation: $turn},\n"
              "         b: {repeat: 2, prototype: p, motion: null}}");
    ck_assert(bodies[0].colliders == bodies[1].colliders && bodies[1].pose.position.x == 1);
    ck_assert(bodies[0].pose.rotation.w != bodies[1].pose.rotation.w);
    ck_assert(bodies[2].colliders->shape.radius != bodies[3].colliders->shape.radius);
    ck_assert(bodies[3].mass.mass == 2 && bodies[3].locks == TL_LOCK_RX << 1);
}

static bool collide(const char *first, const char *second)
{
    tl_buffer text = {0};
    tl_buffer_print(&text, START "bodies: {a: {%s, filter: {%s}}, b: {%s, filter: {%s}}}", BALL,
                    first, BALL, second);
    const tl_body_def *bodies = body_of(text.bytes);
    tl_buffer_free(&text);
    return tl_filters_collide(&bodies[0].colliders->finish.filter,
                              &bodies[1].colliders->finish.filter);
}

TEST(filters_follow_the_documented_rules)
{
    ck_assert(collide("mask: [red, blue]", "mask: blue"));
    ck_assert(!collide("mask: red", "mask: blue") && !collide("mask: red", ""));
    ck_assert(collide("category: red", "") && collide("mask: all", "mask: red"));
    ck_assert(!collide("category: red", "category: default, mask: [default, 7]"));
    ck_assert(collide("mask: 0", "") && collide("mask: 3 + 4", "mask: 07"));
    ck_assert(collide("mask: [], group: 2", "group: 2") && !collide("group: -1", "group: -1"));
    ck_assert(!collide("group: 2, exclusion: [a, b]", "group: 2, exclusion: b"));
}

TEST(a_scene_has_up_to_64_layers_and_default_counts_only_if_used)
{
#define LAYERED(count) "b: {repeat: " #count ", " BALL ", filter: {mask: 'layer{n}'}}"
    const tl_model *model = &LOAD(START "bodies: {" LAYERED(64) "}")->model;
    uint64_t all = 0;
    for (size_t i = 0; i < model->body_count; i++) {
        all |= model->body_defs[i].colliders->finish.filter.category;
    }
    ck_assert(all == UINT64_MAX);
    assert_contains(FAULTS(START "bodies: {" LAYERED(65) "}"), "one too many");
    assert_contains(FAULTS(START "bodies: {" LAYERED(64) ", c: {" BALL "}}"), "one too many");
}

TEST(avoid_overlap_keeps_clear_of_copies_and_of_bodies_with_later_names)
{
    const tl_model *model =
        &LOAD(START "bodies:\n"
                    "  a: {repeat: 150, avoid_overlap: yes, rotation: random, " CUBE ",\n"
                    "      scale: 0.05 * 3^mod(n, 4),\n"
                    "      position: [uniform(-5, 5), uniform(-5, 5), uniform(-1, 6)]}\n"
                    "  ground: {shape: {type: plane}}\n"
                    "  rock: {" BALL ", scale: 2, position: [0, 0, 3]}")
             ->model;
    for (size_t i = 0; i < model->body_count; i++) {
        for (size_t j = 0; j < i; j++) {
            tl_shape shapes[] = {model->body_defs[i].colliders->shape,
                                 model->body_defs[j].colliders->shape};
            shapes[0].pose = model->body_defs[i].pose;
            shapes[1].pose = model->body_defs[j].pose;
            ck_assert(!tl_colliders_overlap(&shapes[0], &shapes[1], 3));
        }
    }
}

TEST(faults_of_bodies_are_named_once)
{
    static const char *const cases[][2] = {
        {BODY(BALL ", mass: 0"), ":2:54: bodies.b.mass must be positive"},
        {BODY(BALL ", density: 0"), "its mass is zero"},
        {BODY("shape: {type: plane}, type: dynamic"), "cannot be dynamic: a plane"},
        {BODY("shape: {type: plane}, density: 1"), "as its mass or density would make it"},
        {BODY(BALL ", inertia: [1, 1, 3]"), "that of no real body"},
        {BODY(BALL ", inertia: [1, 1, 0]"), "positive about every axis"},
        {BODY(BALL ", inertia: [[2, 1, 0], [0, 2, 0], [0, 0, 2]]"), "symmetric"},
        {BODY(BALL ", inertia: [1, 2]"), "one number, three, or three rows"},
        {BODY(BALL ", scale: [1, 2]"), "one number or 3"},
        {BODY(BALL ", type: static, velocity: [1, 0, 0]"), "does nothing with type: static"},
        {BODY("shape: {type: plane}, velocity: [1, 0, 0]"), "its shape makes static"},
        {BODY(BALL ", type: dynamic, motion: {position: [t, 0, 0]}"), "motion does nothing"},
        {BODY(BALL ", velocity: [1, 0, 0], motion: {position: [t, 0, 0]}"), "beside motion"},
        {BODY(BALL ", motion: {}"), "needs \"position\" or \"rotation\""},
        {BODY(BALL ", motion: {position: {file: g.csv}}"), "g.csv:3:0: bodies.b.motion.position"},
        {BODY(BALL ", repeat: 9, type: static, lock: x"), "never dynamic"},
        {BODY(BALL ", sleep: {asleep: yes}, velocity: [1, 0, 0]"), "starts asleep"},
        {"dimensions: 2\n" BODY(BALL ", lock: rx"), "only x, y and rz"},
        {BODY(BALL ", type: static, charge: 1"), "never dynamic"},
        {BODY(BALL ", filter: {mask: 1.5}"), "a whole number from 0"},
        {"materials: {wood: {}}\n" BODY(BALL ", material: wod"), "did you mean \"wood\""},
        {"materials: {wood: {restitution: 2}}", "from 0 to 1"},
        {"prototypes: {rock: {" BALL "}}\n" BODY("prototype: rok"), "did you mean \"rock\""},
        {"prototypes: {a: {prototype: a}}\n" BODY("prototype: a"), "a cycle"},
        {"prototypes: {a: {shape: {type: sphere, radius: -1}}}", "must be positive"},
        {"prototypes: {a: {enabled: no}}\n" BODY("prototype: a"), "not enabled"},
        {BODY(BALL ", avoid_overlap: yes"), "drawn at random"},
        {BODY(BALL ", avoid_overlap: yes, repeat: 9, position: [3 * randint(0, 3), 0, 0]"),
         "only 4 fit"},
        {"sleep: {enabled: no, stop: yes}", "does nothing"},
        {"solver: {max_substeps: 5, rigid: {substeps: 6}}", "above solver.max_substeps"},
    };
    assert_single_faults(cases, TL_COUNT(cases));
}
