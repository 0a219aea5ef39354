#include "scene/tables_timeline.h"

#include "scene/tables.h"
#include "scene/tables_macros.h"

/* clang-format off */

#define BODY_KEY \
    {"body", TL_KEY_NAME, .list = true, .required = true, \
     .help = "The bodies that it acts on; any action but set also takes deformables. A name " \
             "also selects its parts"}

static const tl_key impulse_keys[] = {
    BODY_KEY,
    {"value", TL_KEY_VECTOR, FIELD(tl_action_entry, value), .unit = "N s", RANGE(-1e30, 1e30),
     .required = true,
     .help = "The momentum that each body is given"},
    {"point", TL_KEY_VECTOR, FIELD(tl_action_entry, point), COORDINATES,
     .otherwise = "the centre of mass",
     .help = "Where it acts, in world coordinates"},
};
const tl_key_table tl_impulse_table = {"impulse", "timeline.impulse", KEYS(impulse_keys)};

static const tl_key spawn_keys[] = {
    {"name", TL_KEY_TEXT, .otherwise = "the prototype's",
     .help = "The new body's name; with every, count or repeat they are name/0, name/1 and so on"},
};
const tl_key_table tl_spawn_table = {
    "spawn", "timeline.spawn", KEYS(spawn_keys), .base = &tl_body_table};

static const tl_key set_keys[] = {
    BODY_KEY,
    {"velocity", TL_KEY_VECTOR, FIELD(tl_action_entry, velocity), VELOCITY,
     .help = "The new velocity of the centre of mass"},
    {"angular_velocity", TL_KEY_ROTATION, FIELD(tl_action_entry, angular_velocity), SPIN,
     .help = "The new angular velocity, about the world's axes"},
    {"type", TL_KEY_WORD, FIELD(tl_action_entry, type), BODY_TYPES,
     .help = "How the body moves from then on"},
};
const tl_key_table tl_set_table = {
    "set", "timeline.set", KEYS(set_keys), .base = &tl_placement_table};

static const tl_key selection_keys[] = {BODY_KEY};
const tl_key_table tl_selection_table = {
    "selection", "timeline.remove and timeline.wake", KEYS(selection_keys)};

static const tl_key later_fill_keys[] = {
    {"fluid", TL_KEY_NAME, .otherwise = "the scene's only one",
     .help = "The fluid that the region is filled with"},
};
const tl_key_table tl_later_fill_table = {
    "later_fill", "timeline.fill", KEYS(later_fill_keys), .base = &tl_fill_table};

static const tl_key shift_keys[] = {
    {"by", TL_KEY_VECTOR, COORDINATES, .help = "How far the origin moves"},
    {"to", TL_KEY_VECTOR, COORDINATES, .help = "The new origin, in world coordinates"},
    {"body", TL_KEY_NAME, .help = "The body at whose position the new origin is"},
};
const tl_key_table tl_shift_table = {"shift_origin", "timeline.shift_origin", KEYS(shift_keys)};

static const tl_key cue_keys[] = {
    {"kind", TL_KEY_WORD, FIELD(tl_cue_def, kind), .words = tl_event_words,
     .required = true,
     .help = "The kind of event, whether or not output.events stores it"},
    {"subject", TL_KEY_NAME, .otherwise = "any",
     .help = "Only events about this body, joint, trigger or fluid, or its parts"},
    {"other", TL_KEY_NAME, .otherwise = "any",
     .help = "Only events that are also about this one, or its parts"},
};
const tl_key_table tl_cue_table = {"when", "timeline.when", KEYS(cue_keys)};

static const tl_key timeline_keys[] = {
    {"at", TL_KEY_NUMBER, FIELD(tl_timeline_entry, at), MOMENT,
     .help = "When it acts, rounded up to a whole step"},
    {"when", TL_KEY_RECORD, .table = &tl_cue_table,
     .help = "The event after which it acts, in place of at"},
    {"skip", TL_KEY_INTEGER, FIELD(tl_timeline_entry, skip), RANGE(0, INT32_MAX), .fallback = "0",
     .help = "With when: how many such events pass before it first acts"},
    {"every", TL_KEY_NUMBER, FIELD(tl_timeline_entry, every), INTERVAL,
     .help = "The time after which it acts again"},
    {"count", TL_KEY_INTEGER, FIELD(tl_timeline_entry, count), RANGE(0, INT32_MAX),
     .otherwise = "1; with every, until the run ends",
     .help = "How often it acts"},
    {"impulse", TL_KEY_RECORD, .table = &tl_impulse_table, .help = "Strikes dynamic bodies"},
    {"spawn", TL_KEY_RECORD, .table = &tl_spawn_table, .help = "Adds a body"},
    {"set", TL_KEY_RECORD, .table = &tl_set_table,
     .help = "Changes the pose, velocity or type of bodies; what it does not give stays"},
    {"remove", TL_KEY_RECORD, .table = &tl_selection_table,
     .help = "Takes bodies away, with their joints"},
    {"fracture", TL_KEY_RECORD, .table = &tl_blow_table,
     .help = "Breaks bodies that have a fracture key, whatever its impulse"},
    {"wake", TL_KEY_RECORD, .table = &tl_selection_table, .help = "Wakes dynamic bodies"},
    {"fill", TL_KEY_RECORD, .table = &tl_later_fill_table,
     .help = "Fills with a fluid what walls and liquid leave free of a region"},
    {"shift_origin", TL_KEY_VECTOR, .table = &tl_shift_table, COORDINATES,
     .help = "Moves the origin, by this vector; nothing moves in the world"},
    {"snapshot", TL_KEY_BOOLEAN, .help = "Stores the whole state, for forks and imports"},
    {"stop", TL_KEY_BOOLEAN, .help = "Ends the run, as complete"},
    ENABLED_KEY,
};
const tl_key_table tl_timeline_table = {
    "timeline_item", "timeline", KEYS(timeline_keys)};

/* clang-format on */
