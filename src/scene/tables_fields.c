#include "scene/tables_fields.h"

#include "scene/tables.h"
#include "scene/tables_macros.h"

/* clang-format off */

#define OWN(member) FIELD(tl_field_entry, member)
#define IS(type) BIT(TL_FIELD_##type)
#define BUT_WIND ((BIT(TL_FIELD_TYPE_COUNT) - 1) & ~IS(WIND))
#define PERIOD .unit = "s", RANGE(1e-12, HUGE_VAL)

static const tl_key falloff_keys[] = {
    {"shape", TL_KEY_WORD, FIELD(tl_falloff_entry, shape), WORDS("sphere", "tube", "cone"),
     .selects = true, .fallback = "sphere",
     .help = "Distance is from the field's position; for a tube, from its axis. Outside a cone "
             "about its direction there is no field"},
    {"power", TL_KEY_NUMBER, FIELD(tl_falloff_entry, power), RANGE(-16, 16), .fallback = "0",
     .help = "The field goes as 1 / distance to this power; 2 is the inverse square"},
    {"min_distance", TL_KEY_NUMBER, FIELD(tl_falloff_entry, min_distance), .unit = "m",
     RANGE(0, TL_LONGEST), .fallback = "0",
     .help = "It has its full strength up to here; if this is 0, it has that at 1 m"},
    {"max_distance", TL_KEY_NUMBER, FIELD(tl_falloff_entry, max_distance), .unit = "m",
     RANGE(TL_SHORTEST, HUGE_VAL), .fallback = "inf", .help = "There is no field beyond this"},
    {"angle", TL_KEY_NUMBER, FIELD(tl_falloff_entry, angle), .unit = "degrees", RANGE(1e-6, 180),
     .fallback = "45", .variants = BIT(TL_FALLOFF_CONE),
     .help = "From the cone's axis to its side"},
};
const tl_key_table tl_falloff_table = {"falloff", "fields.NAME.falloff", KEYS(falloff_keys)};

static const tl_key noise_keys[] = {
    {"amount", TL_KEY_NUMBER, FIELD(tl_noise_def, amount), RANGE(0, 1e3), .required = true,
     .help = "The greatest share of itself by which the field varies"},
    {"size", TL_KEY_NUMBER, FIELD(tl_noise_def, size), LENGTH, .fallback = "1",
     .help = "The distance over which it varies"},
    {"period", TL_KEY_NUMBER, FIELD(tl_noise_def, period), PERIOD, .fallback = "1",
     .help = "The time in which it varies; inf for never"},
};
const tl_key_table tl_noise_table = {"noise", "fields.NAME.noise", KEYS(noise_keys)};

static const tl_key field_keys[] = {
    {"type", TL_KEY_WORD, OWN(type), .required = true, .selects = true,
     .words = tl_field_type_names, .help = "What it does; talus-fields(7) has each formula"},
    {"strength", TL_KEY_NUMBER, TRACK, RANGE(-1e30, 1e30), .otherwise = "1", .variants = BUT_WIND,
     .help = "Multiplies the formula of its type, which gives the unit"},
    {"velocity", TL_KEY_FORMULAS, TRACK, VELOCITY, .required = true, .variants = IS(WIND),
     .help = "That of the air, in the field's own axes"},
    {"as", TL_KEY_WORD, OWN(as), WORDS("force", "acceleration"), .fallback = "force",
     .variants = BUT_WIND,
     .help = "Whether the formula gives newtons on each body or vertex, or m/s^2 whatever the "
             "mass; on particles it always gives N/kg"},
    {"direction", TL_KEY_VECTOR, OWN(direction), DIRECTION,
     .otherwise = "up; a wind's is that of its velocity",
     .help = "In its own frame: the axis of a vortex, a magnetic field, a tube or a cone. A force "
             "or a charge that has one pushes along it"},
    {"motion", TL_KEY_RECORD, .table = &tl_motion_table,
     .help = "Tracks that move and turn it, with its region"},
    {"body", TL_KEY_NAME,
     .help = "The body that it rides on, in whose frame its other keys are given, and which does "
             "not feel it"},
    {"region", TL_KEY_RECORD, .table = &tl_shape_table, .otherwise = "everywhere",
     .help = "It acts only in here. One without position or corners is placed as the field is"},
    {"falloff", TL_KEY_RECORD, OWN(falloff), .table = &tl_falloff_table,
     .help = "How it fades with distance"},
    {"noise", TL_KEY_NUMBER, .table = &tl_noise_table, RANGE(0, 1e3), .fallback = "0",
     .help = "The greatest share of itself by which it varies, smoothly and at random"},
    {"collection", TL_KEY_NAME, OWN(collection),
     .help = "A name by which field_weights can choose some fields"},
    {"filter", TL_KEY_RECORD, .table = &tl_filter_table,
     .help = "Its physical layers say what it acts on"},
    {"inflow", TL_KEY_NUMBER, OWN(inflow), RANGE(-1e6, 1e6), .fallback = "0",
     .variants = IS(VORTEX), .help = "The pull towards its axis, over the push round it"},
    {"rest_length", TL_KEY_NUMBER, OWN(rest_length), .unit = "m", RANGE(0, TL_LONGEST),
     .fallback = "0", .variants = IS(HARMONIC), .help = "The distance at which it has no force"},
    {"damping", TL_KEY_NUMBER, OWN(damping), .unit = "N s/m", RANGE(0, 1e20),
     .otherwise = "0; for a curve guide, the critical one for each mass",
     .variants = IS(HARMONIC) | IS(CURVE_GUIDE), .help = "The force against each m/s"},
    {"size", TL_KEY_NUMBERS, .least = 1, .most = 2, LENGTH,
     .variants = IS(LENNARD_JONES) | IS(TEXTURE) | IS(CURVE_GUIDE) | IS(BOID) | IS(TURBULENCE) |
                 IS(FLUID_FLOW),
     .otherwise = "1; a twentieth of a curve's length; two spacings of a fluid",
     .help = "The distance of balance, a picture's width and perhaps its height, how far ahead a "
             "guide leads, where boids begin to slow, an eddy's size, or how far a flow is averaged"},
    {"file", TL_KEY_FILE, .variants = IS(TEXTURE),
     .help = "An image, a grid of heights, or a CSV file of the vectors at the nodes of a grid"},
    {"expressions", TL_KEY_FORMULAS, OWN(expressions), RANGE(-1e30, 1e30), .variables = "txyz",
     .variants = IS(TEXTURE), .help = "The vector at each point of its own frame, in place of file"},
    {"points", TL_KEY_VECTOR, .list = true, COORDINATES, .required = true,
     .variants = IS(CURVE_GUIDE),
     .help = "The curve, in its own frame; it is a loop if the last point is the first"},
    {"speed", TL_KEY_NUMBER, OWN(speed), .unit = "m/s", RANGE(1e-9, 1e6), .fallback = "1",
     .variants = IS(BOID), .help = "The speed at which things flee from it, or seek it"},
    {"period", TL_KEY_NUMBER, OWN(period), PERIOD, .fallback = "inf", .variants = IS(TURBULENCE),
     .help = "The time in which its eddies change"},
    {"linear", TL_KEY_NUMBER, OWN(linear), .unit = "N s/m", RANGE(0, 1e20), .variants = IS(DRAG),
     .otherwise = "1 without quadratic, and else 0", .help = "The force against each m/s"},
    {"quadratic", TL_KEY_NUMBER, OWN(quadratic), .unit = "N s^2/m^2", RANGE(0, 1e20),
     .fallback = "0", .variants = IS(DRAG), .help = "The force against the square of the speed"},
    {"fluid", TL_KEY_NAME, OWN(fluid), .variants = IS(FLUID_FLOW),
     .help = "The fluid that carries things along"},
    {"water", TL_KEY_NAME, .variants = IS(FLUID_FLOW),
     .help = "The water that carries things along, in place of fluid"},
    REPEAT_KEY,
    ENABLED_KEY,
};
const tl_key_table tl_field_table = {
    "field", "fields.NAME", KEYS(field_keys), .base = &tl_placement_table};

static const tl_key air_keys[] = {
    {"density", TL_KEY_NUMBER, FIELD(tl_air_entry, density), .unit = "kg/m^3", RANGE(0, 1e6),
     .fallback = "1.2", .help = "Multiplies every force of wind and aerodynamics"},
};
const tl_key_table tl_air_table = {"air", "air", KEYS(air_keys)};

#define WEIGHT RANGE(-1e6, 1e6), .fallback = "1"
#define TYPE_WEIGHT(name, type) \
    {name, TL_KEY_NUMBER, FIELD(tl_weights_entry, types[TL_FIELD_##type]), WEIGHT, \
     .help = "Multiplies the fields of this type"}
static const tl_key weights_keys[] = {
    {"gravity", TL_KEY_NUMBER, FIELD(tl_weights_entry, gravity), WEIGHT,
     .help = "Multiplies the gravity that it feels"},
    {"all", TL_KEY_NUMBER, FIELD(tl_weights_entry, all), WEIGHT,
     .help = "Multiplies every field, but not gravity"},
    {"collection", TL_KEY_NAME, FIELD(tl_weights_entry, collection), .otherwise = "every field",
     .help = "It feels only the fields of this collection"},
    TYPE_WEIGHT("force", FORCE), TYPE_WEIGHT("wind", WIND), TYPE_WEIGHT("vortex", VORTEX),
    TYPE_WEIGHT("magnetic", MAGNETIC), TYPE_WEIGHT("harmonic", HARMONIC),
    TYPE_WEIGHT("charge", CHARGE), TYPE_WEIGHT("lennard_jones", LENNARD_JONES),
    TYPE_WEIGHT("texture", TEXTURE), TYPE_WEIGHT("curve_guide", CURVE_GUIDE),
    TYPE_WEIGHT("boid", BOID), TYPE_WEIGHT("turbulence", TURBULENCE), TYPE_WEIGHT("drag", DRAG),
    TYPE_WEIGHT("fluid_flow", FLUID_FLOW),
};
const tl_key_table tl_weights_table = {"field_weights", "Field weights", KEYS(weights_keys)};

#define DRAG_KEY \
    {"drag", TL_KEY_NUMBER, FIELD(tl_aerodynamics, drag), RANGE(0, 1e9), .fallback = "1", \
     .help = "The coefficient of drag, on the area that it shows the air"}
static const tl_key body_air_keys[] = {DRAG_KEY};
const tl_key_table tl_body_air_table = {
    "body_aerodynamics", "bodies.NAME.aerodynamics", KEYS(body_air_keys)};

static const tl_key deformable_air_keys[] = {
    DRAG_KEY,
    {"model", TL_KEY_WORD, FIELD(tl_aerodynamics, model), WORDS("face", "edge"),
     .otherwise = "face for cloth and solids, and else edge",
     .help = "Whether the air presses on its faces, or across its edges"},
    {"lift", TL_KEY_NUMBER, FIELD(tl_aerodynamics, lift), RANGE(-1e9, 1e9), .fallback = "0",
     .help = "The face model's coefficient of the force across the wind"},
    {"flutter", TL_KEY_NUMBER, FIELD(tl_aerodynamics, flutter), RANGE(0, 1e3),
     .otherwise = "1, or 0 without drag",
     .help = "Multiplies the inertia of the air along an open sheet, which makes a flag flap"},
};
const tl_key_table tl_deformable_air_table = {
    "deformable_aerodynamics", "deformables.NAME.aerodynamics", KEYS(deformable_air_keys)};

/* clang-format on */
