#include "scene/characters.h"

#include "model/characters.h"
#include "scene/build_body.h"
#include "scene/names.h"
#include "scene/observers.h"
#include "scene/section.h"
#include "scene/tables_macros.h"
#include "scene/values.h"

typedef struct character_entry {
    tl_body_entry body;
    tl_vec3 position;
    double height, radius, density, max_slope, step_height, acceleration, swim_speed;
} character_entry;

/* clang-format off */

#define OWN(member) FIELD(character_entry, member)
static const tl_key character_keys[] = {
    {"position", TL_KEY_VECTOR, OWN(position), COORDINATES, .otherwise = "zero",
     .help = "Where it starts: the point between its feet"},
    {"height", TL_KEY_NUMBER, OWN(height), .unit = "m", RANGE(1e-3, 1e3), .fallback = "1.75",
     .help = "That of the upright capsule that it is"},
    {"radius", TL_KEY_NUMBER, OWN(radius), .unit = "m", RANGE(1e-4, 500), .fallback = "0.25",
     .help = "That of the capsule; less than half of its height"},
    {"density", TL_KEY_NUMBER, OWN(density), .unit = "kg/m^3", RANGE(1, 1e5), .fallback = "950",
     .help = "Gives the capsule its mass; above 1.2 times a water's, it cannot swim in that"},
    {"move", TL_KEY_FORMULAS, TRACK, RANGE(-1e3, 1e3), .unit = "m/s", .otherwise = "zero",
     .help = "The velocity that it wants, against the ground or the water; only a swimmer can "
             "choose to go up or down"},
    {"max_slope", TL_KEY_NUMBER, OWN(max_slope), .unit = "degrees", RANGE(0, 85), .fallback = "45",
     .help = "The steepest that it can stand on or walk up"},
    {"step_height", TL_KEY_NUMBER, OWN(step_height), .unit = "m", RANGE(0, 1e3), .fallback = "0.3",
     .help = "The highest step that it climbs; a swimmer counts it from the surface"},
    {"acceleration", TL_KEY_NUMBER, OWN(acceleration), .unit = "m/s^2", RANGE(1e-6, 1e4),
     .fallback = "8", .help = "The most that legs or strokes give it; times its mass, its hardest push"},
    {"swim_speed", TL_KEY_NUMBER, OWN(swim_speed), .unit = "m/s", RANGE(0, 1e3), .fallback = "1",
     .help = "The fastest that it swims; wading slows it towards this"},
    {"velocity", TL_KEY_VECTOR, OWN(body.velocity), VELOCITY, .otherwise = "zero",
     .help = "Its velocity at the start"},
    {"filter", TL_KEY_RECORD, .table = &tl_filter_table,
     .help = "What it collides with and stands on, and what acts on it"},
    {"sleep", TL_KEY_RECORD, OWN(body.sleep), .table = &tl_body_sleep_table,
     .help = "When it stops being simulated, if it wants no velocity"},
    OWN_DISTANCE_KEY(.help = "Further than this from every observer, it freezes"),
    {"field_weights", TL_KEY_RECORD, OWN(body.field_weights), .table = &tl_weights_table,
     .help = "How strongly it feels gravity and fields"},
    {"aerodynamics", TL_KEY_RECORD, .table = &tl_body_air_table,
     .otherwise = "it feels the air only in a wind", .help = "Gives it the air's drag"},
    {"charge", TL_KEY_NUMBER, CHARGE, .unit = "C", .help = "As a body's"},
    {"lifetime", TL_KEY_NUMBER, OWN(body.lifetime), .unit = "s", RANGE(1e-12, INFINITY),
     .fallback = "inf", .help = "The time after which it is removed, rounded up to whole steps"},
    {"visible", TL_KEY_BOOLEAN, OWN(body.visible), .fallback = "true",
     .help = "Whether pictures show it"},
    REPEAT_KEY,
    ENABLED_KEY,
};
const tl_key_table tl_character_table = {"character", "characters.NAME", KEYS(character_keys)};

/* clang-format on */

typedef struct character_list {
    const tl_model *model;
    tl_character_def *items;
    size_t count, capacity;
} character_list;

/* Its legs give it its grip, so the capsule has no friction. */
static void add_body(const tl_cursor *at, const character_entry *entry, const tl_model *model)
{
    const int dimensions = model->dimensions;
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_axis(dimensions - 1), entry->height / 2);
    tl_collider_def *collider = tl_arena_allocate(&at->loader->arena, 1, sizeof *collider);
    *collider = (tl_collider_def){.shape = {.type = TL_SHAPE_CAPSULE,
                                            .pose = {middle, TL_QUAT_IDENTITY},
                                            .radius = entry->radius,
                                            .length = entry->height - 2 * entry->radius},
                                  .finish.collide = true,
                                  .fluid_friction = 0,
                                  .visible = entry->body.visible,
                                  .continuous = true};
    tl_build_filter(at, NULL, &collider->finish.filter);
    tl_body_def body = {.name = at->name,
                        .place = at->place,
                        .type = TL_BODY_DYNAMIC,
                        .pose = {entry->position, TL_QUAT_IDENTITY},
                        .colliders = collider,
                        .collider_count = 1,
                        .mass = tl_mass_of(&collider->shape, dimensions, entry->density),
                        .velocity = entry->body.velocity};
    tl_build_habits(at, &entry->body, model, &body);
    const tl_cursor sleep = tl_cursor_key(at, "sleep");
    TL_FORBID(&sleep, "on a character, which never turns", "angular_speed");
    body.locks = (dimensions == 3 ? 7U : 4U) * TL_LOCK_RX;
    if (body.starts_asleep && tl_vec3_length(body.velocity) > 0) {
        tl_cursor_fail(at, "starts asleep, so it cannot have a velocity");
    }
    tl_roster_add(&at->loader->roster, &body, &(tl_body_note){.types = 1U << TL_BODY_DYNAMIC});
}

/* One with errors still has a body, so that it can be named. */
static void add_character(const tl_cursor *at, void *context)
{
    character_list *list = context;
    character_entry entry = {0};
    bool sound = tl_read_record(at, &entry);
    tl_names_claim(at, list->model, at->name);
    if (sound && !(2 * entry.radius < entry.height)) {
        sound = TL_FAIL_AT_KEY(at, tl_cursor_has(at, "radius") ? "radius" : "height",
                               "leaves no capsule: the radius, %.10g m, must be less than half of "
                               "the height, %.10g m",
                               entry.radius, entry.height);
    }
    if (!sound) {
        entry =
            (character_entry){.body.lifetime = HUGE_VAL, .height = 3, .radius = 1, .density = 1};
    }
    /* A slope of just the limit is allowed, whatever the rounding. */
    tl_character_def character = {.name = at->name,
                                  .place = at->place,
                                  .height = entry.height,
                                  .radius = entry.radius,
                                  .density = entry.density,
                                  .least_cosine = tl_cos((entry.max_slope + 0.05) * TL_DEGREE),
                                  .step_height = entry.step_height,
                                  .acceleration = entry.acceleration,
                                  .swim_speed = entry.swim_speed};
    const tl_cursor move = tl_cursor_key(at, "move");
    if (move.node != NULL) {
        tl_build_track(&move, &character.move);
    }
    add_body(at, &entry, list->model);
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof character);
    list->items[list->count++] = character;
}

void tl_characters_add_bodies(const tl_cursor *root, tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "characters");
    character_list list = {.model = model};
    tl_section_visit(&section, add_character, &list);
    if (list.count > 0) {
        tl_roster_sort(&root->loader->roster);
    }
    model->characters = tl_build_keep(root->loader, list.items, list.count, sizeof *list.items);
    model->character_count = list.count;
}

void tl_characters_find_bodies(const tl_cursor *root, tl_model *model)
{
    tl_character_def *all =
        tl_arena_allocate(&root->loader->arena, model->character_count, sizeof *all);
    for (size_t i = 0; i < model->character_count; i++) {
        all[i] = model->characters[i];
        all[i].body = (size_t)tl_roster_find(&root->loader->roster, all[i].name);
    }
    model->characters = all;
}
