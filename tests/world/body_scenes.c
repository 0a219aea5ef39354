#include "world/body_scenes.h"

#include <assert.h>
#include <stdlib.h>

#include "base/elementary.h"
#include "geometry/hull.h"
#include "geometry/trimesh.h"

enum {
    ROOM = 640, /* for bodies */
    JOINT_ROOM = 64,
    CELLS = 12 /* along the ground's mesh */
};

static const double unit = 0.1; /* m; in which places are given */

typedef struct yard {
    draft *scene;
    tl_model *model;
    tl_body_def *bodies;
    tl_collider_def *colliders;
    tl_joint_def *joints;
} yard;

static void *take(const yard *site, size_t count, size_t size)
{
    return tl_arena_allocate(&site->scene->arena, count, size);
}

static tl_vec3 extent(const yard *site, double along, double depth, double height)
{
    return tl_vec3_scale(spot(site->model->dimensions, along, depth, height), unit);
}

static tl_vec3 place(const yard *site, double along, double depth, double height)
{
    return tl_vec3_add(site->model->origin, extent(site, along, depth, height));
}

static tl_shape block(const yard *site, double along, double depth, double height)
{
    const tl_vec3 half = extent(site, along / 2, depth / 2, height / 2);
    return box_shape(tl_vec3_scale(half, -1), half);
}

static tl_shape rounded(tl_shape_type type, double radius, double length)
{
    return round_shape(type, (tl_vec3){0, 0, 0}, radius * unit, length * unit);
}

static tl_shape rock(const yard *site)
{
    tl_vec3 points[10];
    for (size_t i = 0; i < TL_COUNT(points); i++) {
        const double n = (double)i;
        points[i] = extent(site, 0.4 * tl_cos(2.4 * n), 0.4 * tl_sin(2.4 * n), 0.09 * n - 0.4);
    }
    tl_hull *hull = take(site, 1, sizeof *hull);
    tl_error error;
    if (tl_hull_build(points, TL_COUNT(points), site->model->dimensions, &site->scene->arena, hull,
                      &error) != TL_OK) {
        abort();
    }
    return (tl_shape){TL_SHAPE_HULL, .pose.rotation = TL_QUAT_IDENTITY, .hulls = hull,
                      .hull_count = 1};
}

/* Uneven, and no higher than 0. */
static tl_shape rough_ground(const yard *site, double width)
{
    const int dimensions = site->model->dimensions;
    const uint32_t side = CELLS + 1;
    const uint32_t count = dimensions == 3 ? side * side : side;
    tl_vec3 *vertices = take(site, count, sizeof *vertices);
    uint32_t *corners = take(site, count, 6 * sizeof *corners);
    size_t filled = 0;
    for (uint32_t v = 0; v < count; v++) {
        const uint32_t i = v % side;
        const uint32_t j = v / side;
        vertices[v] = extent(site, width * i / CELLS - 2, width * j / CELLS - 2,
                             -0.05 * ((7 * i + 3 * j) % 4));
        const uint32_t cell[] = {v, v + 1, v + side + 1, v, v + side + 1, v + side};
        for (int n = 0; n < (dimensions == 3 ? 6 : 2) && i < CELLS && j < CELLS; n++) {
            corners[filled++] = cell[n];
        }
    }
    const tl_soup soup = {dimensions, vertices, count, corners, filled / (size_t)dimensions, NULL};
    tl_trimesh *mesh = take(site, 1, sizeof *mesh);
    tl_error error;
    if (tl_trimesh_build(&soup, &site->scene->arena, mesh, &error) != TL_OK) {
        abort();
    }
    return (tl_shape){dimensions == 3 ? TL_SHAPE_MESH : TL_SHAPE_POLYLINE,
                      .pose.rotation = TL_QUAT_IDENTITY, .mesh = mesh};
}

/* The shape is in the body's frame. */
static size_t add_body(yard *site, tl_body_type type, tl_shape shape, tl_vec3 position)
{
    const size_t id = site->model->body_count++;
    assert(id < ROOM);
    site->colliders[id] = (tl_collider_def){
        shape, {.collide = true, .friction = 0.5, .filter = TL_FILTER_DEFAULT}, .continuous = true};
    site->bodies[id] = (tl_body_def){
        .name = tl_shape_type_name(shape.type),
        .type = type,
        .pose = {position, TL_QUAT_IDENTITY},
        .colliders = &site->colliders[id],
        .collider_count = 1,
        .gravity_weight = 1,
        .may_sleep = true,
        .sleep_speed = 0.01,
        .sleep_spin = 0.035,
        .lifetime = INT64_MAX,
    };
    if (type == TL_BODY_DYNAMIC) {
        site->bodies[id].mass = tl_mass_of(&shape, site->model->dimensions, 1000);
    }
    return id;
}

static void add_paddle(yard *site, tl_vec3 position)
{
    tl_motion_def *motion = take(site, 1, sizeof *motion);
    motion->position.formulas[0] = draft_formula(site->scene, "0.1 * sin(9 * t)");
    motion->rotation.formulas[2] = draft_formula(site->scene, "40 * t");
    site->bodies[add_body(site, TL_BODY_KINEMATIC, block(site, 1, 4, 3), position)].motion = motion;
}

/* Every convex shape, thrown onto a mesh and at each other. Some bounce, and some leave. */
static void heap(yard *site)
{
    const bool flat = site->model->dimensions == 2;
    const int across = flat ? 90 : 10;
    const int deep = flat ? 1 : 9;
    const tl_shape shapes[] = {block(site, 0.8, 0.7, 0.6), rounded(TL_SHAPE_SPHERE, 0.45, 0),
                               rounded(TL_SHAPE_CAPSULE, 0.25, 0.45),
                               rounded(TL_SHAPE_CYLINDER, 0.35, 0.6), rock(site)};
    add_body(site, TL_BODY_STATIC, rough_ground(site, across + 4), site->model->origin);
    for (int n = 0; n < across * deep * (flat ? 5 : 3); n++) {
        const int row = n / across % deep;
        const int layer = n / across / deep;
        const tl_vec3 position = place(site, n % across + 0.3 * (layer % 2), row, 0.55 + layer);
        const size_t id = add_body(site, TL_BODY_DYNAMIC, shapes[(n + row + layer) % 5], position);
        site->bodies[id].pose.rotation =
            tl_quat_from_degrees((tl_vec3){flat ? 0 : 17 * n, flat ? 0 : 5 * n, 31 * n});
        site->bodies[id].velocity = extent(site, n % 7 - 3, n % 5 - 2, -10 - 5 * layer);
        site->colliders[id].finish.restitution = n % 6 == 0 ? 0.7 : 0;
        site->colliders[id].finish.rolling_friction = n % 4 == 0 ? 0.05 : 0;
    }
    add_paddle(site, place(site, -1.3, 3, 1.6));
    draft_set_bounds(site->scene,
                     box_shape(place(site, -5, -5, -5), place(site, across - 0.69, deep + 5, 20)),
                     "");
}

static void join(yard *site, tl_joint_type type, ptrdiff_t first, size_t second, tl_vec3 anchor)
{
    const size_t index = site->model->joint_count++;
    assert(index < JOINT_ROOM);
    const bool along = type == TL_JOINT_SLIDER || type == TL_JOINT_WHEEL;
    const tl_freedom_def loose = {.low = -HUGE_VAL, .high = HUGE_VAL};
    tl_joint_def *joint = &site->joints[index];
    *joint = (tl_joint_def){"joint",
                            .type = type,
                            .bodies = {first, (ptrdiff_t)second},
                            .anchors = {anchor, anchor},
                            .axis = along ? (tl_vec3){1, 0, 0} : (tl_vec3){0, 0, 1},
                            .axle = {0, 0, 1},
                            .slide = {.low = -0.02, .high = 0.02},
                            .turn = loose,
                            .swing = 0.4,
                            .break_force = index % 9 == 4 ? 1 : HUGE_VAL,
                            .break_torque = HUGE_VAL};
    if (type == TL_JOINT_DISTANCE) {
        joint->anchors[1] = site->bodies[second].pose.position;
        joint->slide =
            (tl_freedom_def){0, HUGE_VAL, true, 500, 2, unit / 2, .motor = TL_MOTOR_NONE};
    } else if (type == TL_JOINT_HINGE) {
        joint->turn.motor = TL_MOTOR_SPEED;
        joint->turn.goal.formulas[0] = draft_formula(site->scene, "2 * cos(20 * t)");
        joint->turn.goal_unit = 1;
        joint->turn.max_force = 3;
    }
}

static void add_action(yard *site, tl_action_def action, size_t id)
{
    tl_model *model = site->model;
    tl_action_def *actions = take(site, model->action_count + 1, sizeof *actions);
    size_t *ids = take(site, 1, sizeof *ids);
    for (size_t i = 0; i < model->action_count; i++) {
        actions[i] = model->actions[i];
    }
    *ids = id;
    action.bodies = ids;
    action.body_count = 1;
    actions[model->action_count++] = action;
    model->actions = actions;
}

/* Chains of every joint swing over stacks that fall asleep, until the timeline disturbs them. */
static void works(yard *site)
{
    static const tl_joint_type types[] = {TL_JOINT_HINGE,      TL_JOINT_FIXED, TL_JOINT_SLIDER,
                                          TL_JOINT_DISTANCE,   TL_JOINT_WHEEL, TL_JOINT_BALL,
                                          TL_JOINT_CYLINDRICAL};
    const int dimensions = site->model->dimensions;
    const int links = dimensions == 3 ? 7 : 5;
    site->model->sleep = (tl_sleep_def){.enabled = true, .steps = 4};
    add_body(site, TL_BODY_STATIC, plane_shape((tl_vec3){0, 0, 0}, spot(dimensions, 0, 0, 1)),
             site->model->origin);
    for (int n = 0; n < 150; n++) {
        const int stack = n / 3;
        add_body(site, TL_BODY_DYNAMIC, block(site, 1, 1, 1),
                 place(site, 2 * stack, 0, 0.5 + n % 3));
    }
    for (int chain = 0; chain < 6; chain++) {
        for (int link = 0; link < links; link++) {
            const double along = 12 * chain + link;
            const size_t id = add_body(site, TL_BODY_DYNAMIC, block(site, 0.8, 0.3, 0.3),
                                       place(site, along + 0.5, 0, 3.6));
            join(site, types[(chain + link) % links], link > 0 ? (ptrdiff_t)id - 1 : -1, id,
                 place(site, along, 0, 3.6));
        }
    }
    site->bodies[149].lifetime = 12;
    const size_t shot =
        add_body(site, TL_BODY_DYNAMIC, rounded(TL_SHAPE_SPHERE, 0.2, 0), place(site, 110, 0, 1.5));
    site->bodies[shot].velocity = extent(site, -600, 0, 0);
    site->model->body_count--;
    site->model->spawn_count++;
    add_action(site, (tl_action_def){.step = 9, TL_ACTION_IMPULSE, .impulse = {0.5, 0, 0}}, 3);
    add_action(site, (tl_action_def){.step = 10, TL_ACTION_REMOVE}, 130);
    add_action(site, (tl_action_def){.step = 11, TL_ACTION_SPAWN}, shot);
}

static void add_liquid(yard *site, tl_vec3 min, tl_vec3 max)
{
    site->model->particles.spacing = unit;
    site->model->particles.compression = 0.005;
    draft_add_fill(site->scene, 0, draft_box(site->scene, min, max), (tl_vec3){0.2, 0, 0});
}

static void add_weighed(yard *site, tl_shape shape, tl_vec3 position, double density)
{
    const size_t id = add_body(site, TL_BODY_DYNAMIC, shape, position);
    site->bodies[id].mass = tl_mass_of(&shape, site->model->dimensions, density);
}

/* A block floats, and a ball that starts under the surface sinks. */
static void pond(yard *site)
{
    const tl_shape tank = container_shape((tl_vec3){0, 0, 0}, extent(site, 12, 5, 10), unit, false);
    add_body(site, TL_BODY_STATIC, tank, site->model->origin);
    add_weighed(site, block(site, 3, 3, 2), place(site, 3, 2.5, 4.8), 500);
    add_weighed(site, rounded(TL_SHAPE_SPHERE, 1.5, 0), place(site, 8.5, 2.5, 2), 3000);
    add_liquid(site, (tl_vec3){0, 0, 0}, (tl_vec3){12, 5, 5});
}

/* Honey is poured onto honey, which lies on a mesh between two posts. */
static void pour(yard *site)
{
    const int dimensions = site->model->dimensions;
    add_body(site, TL_BODY_STATIC, rough_ground(site, 14), site->model->origin);
    add_body(site, TL_BODY_STATIC, rock(site), place(site, -0.5, 2, 0.5));
    add_body(site, TL_BODY_STATIC, block(site, 1, 2, 3), place(site, 8.5, 2, 1.5));
    add_liquid(site, (tl_vec3){0, 0, 0}, (tl_vec3){8, 5, 3});
    tl_fluid_def *honey = &site->scene->fluids[0];
    honey->density = 1400;
    honey->friction = 1;
    honey->traits.viscosity = 10;
    honey->traits.surface_tension = 0.06;
    tl_emitter_def *spout = take(site, 1, sizeof *spout);
    *spout = (tl_emitter_def){
        .port = {"spout", .body = -1, .stop = HUGE_VAL},
        .position = place(site, 4, 2.5, 4.5),
        .direction = spot(dimensions, 0, 0, -1),
        .across = {{1, 0, 0}, spot(dimensions, 0, 1, 0)},
        .round = dimensions == 3,
        .size = {3 * unit, dimensions == 3 ? 3 * unit : 1},
        .speed.formulas = {{4, NULL}},
    };
    site->model->emitters = spout;
    site->model->emitter_count = 1;
}

static void add_watchers(yard *site)
{
    tl_shape region = block(site, 6, 6, 1);
    region.pose.position = place(site, 3, 3, 2.5);
    tl_trigger_def *trigger = take(site, 1, sizeof *trigger);
    *trigger = (tl_trigger_def){"trigger", .region = region, .filter = TL_FILTER_DEFAULT};
    site->model->triggers = trigger;
    site->model->trigger_count = 1;
    site->model->output.event_kinds = (1U << TL_EVENT_KIND_COUNT) - 1;
    for (tl_probe_type type = TL_PROBE_COUNT; type <= TL_PROBE_RAY; type++) {
        tl_probe_def *probe = draft_add_probe(site->scene, type, site->bodies[2].pose.position);
        probe->body = 2;
        probe->counts_bodies = probe->has_region = type == TL_PROBE_COUNT;
        probe->region = region;
    }
}

draft *body_scene(size_t index)
{
    static const struct {
        const char *title;
        int dimensions;
        int steps;
        void (*build)(yard *site);
    } samples[BODY_SCENE_COUNT] = {
        {"heap-2d", 2, 10, heap},   {"heap-3d", 3, 8, heap}, {"works-2d", 2, 16, works},
        {"works-3d", 3, 16, works}, {"pond-2d", 2, 6, pond}, {"pond-3d", 3, 3, pond},
        {"pour-2d", 2, 6, pour},    {"pour-3d", 3, 5, pour},
    };
    draft *scene = draft_create(samples[index].dimensions, 0);
    yard site = {scene, .model = &scene->model};
    site.bodies = take(&site, ROOM, sizeof *site.bodies);
    site.colliders = take(&site, ROOM, sizeof *site.colliders);
    site.joints = take(&site, JOINT_ROOM, sizeof *site.joints);
    scene->model.title = samples[index].title;
    scene->model.step_count = samples[index].steps;
    scene->model.origin = (tl_vec3){100, -30, 0};
    scene->model.body_defs = site.bodies;
    scene->model.joints = site.joints;
    samples[index].build(&site);
    add_watchers(&site);
    return scene;
}
