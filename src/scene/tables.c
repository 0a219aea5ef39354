#include "scene/tables.h"

#include "scene/characters.h"
#include "scene/observers.h"
#include "scene/tables_clusters.h"
#include "scene/tables_macros.h"
#include "scene/tables_ragdolls.h"
#include "scene/tables_shallows.h"
#include "scene/tables_vehicles.h"
#include "scene/tables_waters.h"

/* clang-format off */

#define FILE_KEY(text) {"file", TL_KEY_FILE, .required = true, .help = (text)}
#define COLUMNS_KEY(text) \
    {"columns", TL_KEY_TEXT, .list = true, .otherwise = "all, if the file has just so many", \
     .help = text ", by header or by number from 1"}

/* In the order of tl_event_kind. */
const char *const tl_event_words[] = {
    "out_of_bounds", "budget", "impact", "contact_begin", "contact_end", "sleep", "wake",
    "trigger_enter", "trigger_exit", "joint_break", "spawn", "remove", "origin_shift",
    "fluid_enter", "fluid_exit", "tear", "fracture", "walk", "wade", "swim",
    "freeze", "thaw", "load", "unload", NULL};
_Static_assert(TL_COUNT(tl_event_words) == TL_EVENT_KIND_COUNT + 1, "each kind of event has a word");

static const tl_key fill_keys[] = {
    {"velocity", TL_KEY_FORMULAS, FIELD(tl_fill_entry, velocity), .unit = "m/s", RANGE(-1e6, 1e6),
     .variables = "xyz", .otherwise = "zero",
     .help = "The velocity at the start, in world axes"},
};
const tl_key_table tl_fill_table = {
    "fill", "fluids.NAME.fill", KEYS(fill_keys), .base = &tl_shape_table};

static const tl_key points_keys[] = {
    FILE_KEY("A CSV file with a row for each particle"),
    {"columns", TL_KEY_TEXT, .list = true,
     .otherwise = "those headed x, y and z; else all, if the file has just so many",
     .help = "The columns of the coordinates, by header or by number from 1"},
};
static const tl_key_table points_table = {
    "points", "fluids.NAME.particles", KEYS(points_keys)};

#define SOLID(member) #member, TL_KEY_NUMBER, FIELD(tl_fluid_entry, solid.member)
static const tl_key fluid_keys[] = {
    {"preset", TL_KEY_WORD, FIELD(tl_fluid_entry, preset),
     WORDS("water", "oil", "honey", "sand", "gravel", "snow", "clay", "mud", "dough"),
     .otherwise = "the fluid's name if that is one, else water",
     .help = "The material that the defaults come from; talus-methods(7) has the values of the "
             "liquids, and talus-granular(7) those of the solids"},
    {"spacing", TL_KEY_NUMBER, FIELD(tl_fluid_entry, spacing), .unit = "m", RANGE(1e-7, 1e5),
     .help = "The distance between particles: one value for the scene, given on any fluid"},
    {"density", TL_KEY_NUMBER, FIELD(tl_fluid_entry, density), .unit = "kg/m^3", RANGE(1e-3, 1e6),
     .otherwise = "the preset's; water's is 1000", .help = "The density at rest, in bulk"},
    {"viscosity", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.viscosity), .unit = "Pa s",
     RANGE(0, 1e9), .otherwise = "the preset's, or 0 if the spacing is too coarse to show that",
     .help = "The dynamic viscosity; a solid's is its consistency, in Pa s^flow_index"},
    {"surface_tension", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.surface_tension),
     .unit = "N/m", RANGE(0, 1e9),
     .otherwise = "the preset's, or 0 if the spacing is too coarse to show that",
     .help = "The tension of its surface against air"},
    {"friction", TL_KEY_NUMBER, FIELD(tl_fluid_entry, friction), RANGE(0, 1e30),
     .otherwise = "1 with viscosity, and " TEXT_OF(TL_WATER_FRICTION) " without; for a solid, the "
                  "tangent of its friction angle, or without one the preset's",
     .help = "Against walls: a liquid slips at 0 and sticks at 1, its most; a solid's is a Coulomb "
             "coefficient"},
    {SOLID(elastic_modulus), .unit = "Pa", RANGE(0, 1e15), .otherwise = "the preset's",
     .help = "Young's modulus; above 0 makes a solid, and 0 a liquid"},
    {SOLID(poisson_ratio), RANGE(0, 0.499), .otherwise = "the preset's, or 0.3",
     .help = "How much a solid widens as it is squeezed"},
    {SOLID(friction_angle), .unit = "degrees", RANGE(0, 80), .otherwise = "the preset's, or 0",
     .help = "A solid's angle of internal friction: its tangent times the pressure adds to the "
             "strength"},
    {SOLID(dilation_angle), .unit = "degrees", RANGE(0, 80), .otherwise = "0",
     .help = "How much a solid swells as it shears; at most the friction angle"},
    {SOLID(cohesion), .unit = "Pa", RANGE(0, 1e15), .otherwise = "0",
     .help = "The shear stress that a solid bears under no pressure; it adds to yield_stress"},
    {SOLID(yield_stress), .unit = "Pa", RANGE(0, 1e15), .otherwise = "the preset's, or 0",
     .help = "The shear stress at which a solid flows; one without this, cohesion, friction_angle "
             "or viscosity is elastic in shear"},
    {SOLID(flow_index), RANGE(0.05, 3), .otherwise = "the preset's, or 1",
     .help = "The power of the shear rate in a solid's viscous stress; below 1 it thins"},
    {SOLID(hardening), RANGE(-1e3, 1e3), .otherwise = "the preset's, or 0",
     .help = "A solid's cohesion and yield stress grow by this share for each unit of plastic "
             "strain; with a critical strain, it says how the solid stiffens as it packs"},
    {SOLID(critical_compression), RANGE(1e-6, HUGE_VAL), .otherwise = "the preset's, or inf",
     .help = "The strain beyond which a solid packs for good: below 1, or inf for none"},
    {SOLID(critical_stretch), RANGE(0, HUGE_VAL), .otherwise = "the preset's, or inf",
     .help = "The strain beyond which a solid cracks"},
    {"xsph", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.xsph), RANGE(0, 1), .fallback = "0",
     .help = "The share of its difference from its neighbours' velocity that a particle loses "
             "in a step"},
    {"vorticity", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.vorticity), .unit = "m/s",
     RANGE(0, 1e3), .fallback = "0",
     .help = "Vorticity confinement, which feeds eddies; try a hundredth of the flow's speed"},
    {"artificial_pressure", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.artificial_pressure),
     RANGE(0, 1), .fallback = "0", .help = "Parts particles that are closer than a spacing"},
    {"softness", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.softness), RANGE(0, 100),
     .fallback = "0", .help = "A pressure compresses it 1 + softness times as much"},
    {"max_speed", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.max_speed), .unit = "m/s",
     RANGE(1e-9, HUGE_VAL), .fallback = "inf", .help = "No particle moves faster"},
    {"gravity_scale", TL_KEY_NUMBER, FIELD(tl_fluid_entry, traits.gravity_scale),
     RANGE(-1e3, 1e3), .fallback = "1", .help = "Multiplies gravity for this fluid"},
    {"filter", TL_KEY_RECORD, .table = &tl_filter_table,
     .help = "The shapes, surfaces and other fluids that it meets; it passes through the rest"},
    {"field_weights", TL_KEY_RECORD, FIELD(tl_fluid_entry, field_weights),
     .table = &tl_weights_table, .help = "How strongly it feels gravity and fields"},
    {"charge", TL_KEY_NUMBER, CHARGE, .unit = "C/kg",
     .help = "What charge and magnetic fields act on"},
    OWN_DISTANCE_KEY(
     .help = "Further than this from every observer, its connected regions and emitters freeze"),
    {"fill", TL_KEY_RECORD, .table = &tl_fill_table, .list = true,
     .help = "Regions that start full; a plane cannot be one"},
    {"particles", TL_KEY_VECTOR, .table = &points_table, .list = true, COORDINATES,
     .help = "The positions of single particles, which start at rest"},
    {"emitters", TL_KEY_SECTION, .entry = &tl_emitter_key,
     .help = "Mouths from which it flows, at their area times their speed"},
    {"drains", TL_KEY_SECTION, .entry = &tl_drain_key,
     .help = "Regions in which its particles are removed"},
    ENABLED_KEY,
};
static const tl_key_table fluid_table = {
    "fluid", "fluids.NAME", KEYS(fluid_keys)};

#define GAUGES (BIT(TL_PROBE_PRESSURE) | BIT(TL_PROBE_DENSITY) | BIT(TL_PROBE_VELOCITY))
#define PLACED (GAUGES | BIT(TL_PROBE_LEVEL) | BIT(TL_PROBE_FLOW) | BIT(TL_PROBE_RAY))
#define LOADS (BIT(TL_PROBE_FORCE) | BIT(TL_PROBE_TORQUE))
static const tl_key probe_keys[] = {
    {"type", TL_KEY_WORD, FIELD(tl_probe_entry, type), .required = true, .selects = true,
     WORDS("level", "pressure", "density", "velocity", "extent", "flow", "count", "force", "torque",
           "ray"),
     .help = "What the probe measures"},
    {"position", TL_KEY_VECTOR, FIELD(tl_probe_entry, position), COORDINATES, .required = true,
     .variants = PLACED,
     .help = "Where it measures: a point, a point of a level's vertical or of a flow's plane, or "
             "a ray's start"},
    {"radius", TL_KEY_NUMBER, FIELD(tl_probe_entry, radius), LENGTH, .variants = GAUGES,
     .otherwise = "two spacings",
     .help = "How far round the point it averages"},
    {"direction", TL_KEY_VECTOR, FIELD(tl_probe_entry, direction), DIRECTION, .required = true,
     .variants = BIT(TL_PROBE_EXTENT) | BIT(TL_PROBE_RAY),
     .help = "The direction in which the reach or the distance is measured"},
    {"normal", TL_KEY_VECTOR, FIELD(tl_probe_entry, normal), DIRECTION, .required = true,
     .variants = BIT(TL_PROBE_FLOW),
     .help = "The direction through the plane that counts as positive"},
    {"region", TL_KEY_RECORD, .table = &tl_shape_table, .otherwise = "everywhere",
     .variants = BIT(TL_PROBE_FLOW) | BIT(TL_PROBE_COUNT),
     .help = "Only what is in here counts"},
    {"body", TL_KEY_NAME, .variants = PLACED | LOADS | BIT(TL_PROBE_COUNT),
     .help = "The body that it rides on, in whose frame its other keys are given; or the one whose "
             "force or torque it reads"},
    {"of", TL_KEY_WORD, FIELD(tl_probe_entry, of), WORDS("particles", "bodies"),
     .variants = BIT(TL_PROBE_COUNT), .otherwise = "particles, if the scene has fluids",
     .help = "What a count counts"},
    {"joint", TL_KEY_NAME, .variants = LOADS,
     .help = "The joint whose force or torque it reads, in place of body"},
    {"deformable", TL_KEY_NAME, .variants = BIT(TL_PROBE_FORCE),
     .help = "The deformable on whose pins it reads the force, in place of body"},
    {"filter", TL_KEY_RECORD, .table = &tl_filter_table, .variants = BIT(TL_PROBE_RAY),
     .help = "Its intersection says what the ray sees"},
    {"fluid", TL_KEY_NAME, .otherwise = "all",
     .variants = PLACED | BIT(TL_PROBE_EXTENT) | BIT(TL_PROBE_COUNT),
     .help = "The one fluid that the probe sees"},
    {"water", TL_KEY_NAME, .otherwise = "the only one, if the scene has no fluids",
     .variants = GAUGES | BIT(TL_PROBE_LEVEL) | BIT(TL_PROBE_FLOW),
     .help = "The water that it reads, in place of particles"},
    {"every", TL_KEY_NUMBER, FIELD(tl_probe_entry, every), INTERVAL, .otherwise = "step",
     .help = "The time between samples: a multiple of step"},
    REPEAT_KEY,
    ENABLED_KEY,
};
static const tl_key_table probe_table = {
    "probe", "probes.NAME", KEYS(probe_keys)};

static const tl_key matches_keys[] = {
    FILE_KEY("A CSV file of measurements; rows with a gap are left out"),
    COLUMNS_KEY("The columns of the time and of the value"),
    {"shift", TL_KEY_NUMBER, FIELD(tl_matches_entry, shift), .unit = "s", RANGE(-1e12, 1e12),
     .fallback = "0",
     .help = "Is added to the file's times"},
};
static const tl_key_table matches_table = {"matches", "expect.matches", KEYS(matches_keys)};

static const tl_key expect_keys[] = {
    {"series", TL_KEY_NAME, FIELD(tl_expect_entry, series),
     .help = "The series to check, such as probes.front"},
    {"at", TL_KEY_NUMBER, FIELD(tl_expect_entry, at), MOMENT, .word = "end", .word_value = INFINITY,
     .help = "Checks the sample nearest to this time"},
    {"over", TL_KEY_NUMBERS, FIELD(tl_expect_entry, over), .least = 2, .most = 2, MOMENT,
     .word = "end", .word_value = INFINITY, .otherwise = "the whole run",
     .help = "Checks the samples from the first time to the second"},
    {"take", TL_KEY_WORD, FIELD(tl_expect_entry, take), WORDS("min", "max", "mean"),
     .otherwise = "each sample must pass",
     .help = "What to make of those samples"},
    {"near", TL_KEY_NUMBER, FIELD(tl_expect_entry, near),
     .help = "The value that it should have; needs within"},
    {"within", TL_KEY_TOLERANCE, FIELD(tl_expect_entry, within), RANGE(0, 1e100),
     .help = "The error allowed: an amount, or a percentage of near or of the measurements' peak"},
    {"above", TL_KEY_NUMBER, FIELD(tl_expect_entry, above),
     .help = "A value that it must stay above"},
    {"below", TL_KEY_NUMBER, FIELD(tl_expect_entry, below),
     .help = "A value that it must stay below"},
    {"matches", TL_KEY_RECORD, .table = &matches_table,
     .help = "Measurements from which its RMS error must be small; needs within"},
    {"event", TL_KEY_WORD, FIELD(tl_expect_entry, event), .words = tl_event_words,
     .help = "The kind of event to count, in place of series"},
    {"subject", TL_KEY_NAME, .otherwise = "any",
     .help = "Counts only events about this body, joint, deformable, trigger or fluid, or its parts"},
    {"other", TL_KEY_NAME, .otherwise = "any",
     .help = "Counts only events that are also about this one, or its parts"},
    {"count", TL_KEY_INTEGER, FIELD(tl_expect_entry, count), RANGE(0, INT32_MAX),
     .help = "How many events there must be"},
    {"at_least", TL_KEY_INTEGER, FIELD(tl_expect_entry, at_least), RANGE(0, INT32_MAX),
     .otherwise = "1, without count",
     .help = "The fewest events that there may be"},
    {"after", TL_KEY_NUMBER, FIELD(tl_expect_entry, after), MOMENT,
     .help = "Counts only events after this time"},
    {"before", TL_KEY_NUMBER, FIELD(tl_expect_entry, before), MOMENT,
     .help = "Counts only events before this time"},
};
static const tl_key_table expect_table = {
    "expectation", "expect", KEYS(expect_keys)};

static const tl_key track_keys[] = {
    {"keys", TL_KEY_NUMBERS, .list = true, .least = 2, .most = 4, RANGE(-1e12, 1e12),
     .help = "Rows of a time and the components at that time, with the times rising"},
    {"file", TL_KEY_FILE,
     .help = "A CSV file of such rows, in place of keys"},
    COLUMNS_KEY("The file's columns of the time and of each component"),
    {"interpolate", TL_KEY_WORD, FIELD(tl_track, interpolation), .fallback = "linear",
     WORDS("linear", "smooth", "step"),
     .help = "How the value goes from one row to the next"},
    {"loop", TL_KEY_BOOLEAN, FIELD(tl_track, loop), .fallback = "false",
     .help = "Whether the rows repeat, from the first time to the last"},
};
const tl_key_table tl_track_table = {"track", "A track", KEYS(track_keys)};

static const tl_key bounds_keys[] = {
    {"min", TL_KEY_VECTOR, FIELD(tl_bounds_entry, min), .unit = "m", RANGE(-INFINITY, TL_LONGEST),
     .otherwise = "-inf",
     .help = "The lowest corner"},
    {"max", TL_KEY_VECTOR, FIELD(tl_bounds_entry, max), .unit = "m", RANGE(-TL_LONGEST, INFINITY),
     .otherwise = "inf",
     .help = "The highest corner"},
    {"periodic", TL_KEY_WORD, FIELD(tl_bounds_entry, periodic), .list = true, WORDS("x", "y", "z"),
     .help = "Axes on which particles wrap round; min and max must be finite on them"},
};
static const tl_key_table bounds_table = {"bounds", "bounds", KEYS(bounds_keys)};

static const tl_key particle_solver_keys[] = {
    {"substeps", TL_KEY_INTEGER, FIELD(tl_particle_solver_def, substeps), RANGE(1, 1e6), AUTO,
     .help = "The fewest substeps in a step"},
    {"iterations", TL_KEY_INTEGER, FIELD(tl_particle_solver_def, iterations), RANGE(1, 64), AUTO,
     .help = "Iterations of the density constraint in a substep"},
    {"compression", TL_KEY_NUMBER, FIELD(tl_particle_solver_def, compression), RANGE(1e-6, 0.1),
     .fallback = "0.001",
     .help = "The mean of max(density / rest density - 1, 0) over particles and time that auto "
             "aims to stay under"},
    {"kernel_radius", TL_KEY_NUMBER, FIELD(tl_particle_solver_def, kernel_radius), RANGE(2, 4),
     .unit = "spacings", AUTO,
     .help = "How far a particle feels its neighbours"},
    {"max", TL_KEY_INTEGER, FIELD(tl_particle_solver_def, max), RANGE(1, INT32_MAX),
     .fallback = "16777216",
     .help = "The most particles; a fill that would pass it is refused, and an emitter waits"},
};
static const tl_key_table particle_solver_table = {
    "particle_solver", "solver.particles", KEYS(particle_solver_keys)};

static const tl_key rigid_solver_keys[] = {
    {"substeps", TL_KEY_INTEGER, FIELD(tl_rigid_solver_def, substeps), RANGE(1, 1e6),
     .fallback = "4",
     .help = "The fewest substeps in a step"},
    {"iterations", TL_KEY_INTEGER, FIELD(tl_rigid_solver_def, iterations), RANGE(1, 1000),
     .fallback = "1",
     .help = "Passes over the contacts in a substep"},
};
static const tl_key_table rigid_solver_table = {
    "rigid_solver", "solver.rigid", KEYS(rigid_solver_keys)};

static const tl_key solver_keys[] = {
    {"rigid", TL_KEY_RECORD, FIELD(tl_solver_entry, rigid), .table = &rigid_solver_table,
     .help = "Settings for bodies"},
    {"particles", TL_KEY_RECORD, FIELD(tl_solver_entry, particles), .table = &particle_solver_table,
     .help = "Settings for fluids"},
    {"deformables", TL_KEY_RECORD, FIELD(tl_solver_entry, deformables),
     .table = &tl_deformable_solver_table, .help = "Settings for deformables"},
    {"max_substeps", TL_KEY_INTEGER, FIELD(tl_solver_entry, max_substeps), RANGE(1, 1e6),
     .fallback = "2000",
     .help = "The most substeps in a step; at this budget the run goes on, with an event and a "
             "warning"},
};
static const tl_key_table solver_table = {
    "solver", "solver", KEYS(solver_keys)};

static const tl_key sleep_keys[] = {
    {"enabled", TL_KEY_BOOLEAN, FIELD(tl_sleep_entry, enabled), .fallback = "true",
     .help = "Whether bodies and fluids may sleep"},
    {"linear_speed", TL_KEY_NUMBER, FIELD(tl_sleep_entry, linear_speed), .unit = "m/s",
     RANGE(0, 1e9), .fallback = "0.01",
     .help = "A body is still while it moves more slowly than this"},
    {"angular_speed", TL_KEY_NUMBER, FIELD(tl_sleep_entry, angular_speed), .unit = "degrees/s",
     RANGE(0, 1e9), .fallback = "2",
     .help = "A body is still while it also turns more slowly than this"},
    {"steps", TL_KEY_INTEGER, FIELD(tl_sleep_entry, steps), RANGE(1, INT32_MAX), .fallback = "50",
     .help = "Bodies that touch or are joined sleep when all have been still for so many steps"},
    {"particle_speed", TL_KEY_NUMBER, FIELD(tl_sleep_entry, particle_speed), .unit = "m/s",
     RANGE(0, 1e9), .fallback = "0.02",
     .help = "A connected region of a fluid is still while its particles are slower than this"},
    {"particle_time", TL_KEY_NUMBER, FIELD(tl_sleep_entry, particle_time), INTERVAL,
     .fallback = "1",
     .help = "It sleeps when it has been still, and they within half a spacing, for this long"},
    {"wake_speed", TL_KEY_NUMBER, FIELD(tl_sleep_entry, wake_speed), .unit = "m/s",
     RANGE(0, 1e9), .fallback = "0.05",
     .help = "A fluid wakes a body when the change of its load would add this speed in a step"},
    {"stop", TL_KEY_BOOLEAN, FIELD(tl_sleep_entry, stop), .fallback = "false",
     .help = "Whether the run ends once everything sleeps"},
};
static const tl_key_table sleep_table = {
    "sleep", "sleep", KEYS(sleep_keys)};

#define COMPRESSION_WORDS WORDS("zstd", "gzip", "none")
static const tl_key compression_keys[] = {
    {"method", TL_KEY_WORD, FIELD(tl_compression_entry, method), COMPRESSION_WORDS,
     .selects = true, .fallback = "zstd",
     .help = "The codec"},
    {"level", TL_KEY_INTEGER, FIELD(tl_compression_entry, level), RANGE(1, 22), .fallback = "3",
     .variants = BIT(TL_COMPRESSION_ZSTD) | BIT(TL_COMPRESSION_GZIP),
     .help = "Higher is smaller and slower; gzip goes up to 9"},
};
static const tl_key_table compression_table = {
    "compression", "output.compression", KEYS(compression_keys), .shorthand = "method"};

static const tl_key output_keys[] = {
    {"every", TL_KEY_NUMBER, FIELD(tl_output_entry, every), INTERVAL,
     .otherwise = "the least multiple from 0.05 up",
     .help = "The time between frames: a multiple of step. The first and last step have a frame too"},
    {"particles", TL_KEY_WORD, FIELD(tl_output_entry, particles), .list = true,
     WORDS("id", "position", "velocity", "pressure", "density", "vorticity", "stress",
           "plastic_strain"),
     .otherwise = "[id, position, velocity, pressure]",
     .help = "What is stored of each particle; [] for nothing. Only solids have stress and "
             "plastic_strain"},
    {"particles_every", TL_KEY_NUMBER, FIELD(tl_output_entry, particles_every), INTERVAL,
     .otherwise = "every",
     .help = "The time between frames that hold particles: a multiple of every"},
    {"snapshot_every", TL_KEY_NUMBER, FIELD(tl_output_entry, snapshot_every), INTERVAL,
     .otherwise = "only the last step has one",
     .help = "The time between snapshots, from which forks and imports start: a multiple of step"},
    {"contacts", TL_KEY_BOOLEAN, FIELD(tl_output_entry, contacts), .fallback = "false",
     .help = "Whether each frame holds every contact's point, normal and force"},
    {"events", TL_KEY_WORD, FIELD(tl_output_entry, events), .list = true, .words = tl_event_words,
     .word = "all", .fallback = "all",
     .unlisted = BIT(TL_EVENT_CONTACT_BEGIN) | BIT(TL_EVENT_CONTACT_END),
     .help = "The kinds of event to store; contact_begin and contact_end only if they are named"},
    {"compression", TL_KEY_WORD, COMPRESSION_WORDS, .table = &compression_table, .fallback = "zstd",
     .help = "How the large arrays are compressed"},
    {"assets", TL_KEY_WORD, FIELD(tl_output_entry, assets), WORDS("embed", "hash"),
     .fallback = "embed",
     .help = "Whether the files that the scene reads are stored, or only named by checksum"},
    {"precision", TL_KEY_NUMBER, FIELD(tl_output_entry, precision), LENGTH, .word = "exact",
     .fallback = "exact",
     .help = "Stored positions of particles and vertices are rounded to within this length"},
};
static const tl_key_table output_table = {"output", "output", KEYS(output_keys)};

static const tl_key import_keys[] = {
    FILE_KEY("The recording of another run"),
    {"at", TL_KEY_NUMBER, FIELD(tl_import_entry, at), MOMENT, .word = "end", .word_value = INFINITY,
     .fallback = "end",
     .help = "The time of one of its snapshots"},
    {"region", TL_KEY_RECORD, .table = &tl_shape_table, .otherwise = "everywhere",
     .help = "Only the bodies, deformables and particles whose centres are in here, in the other run's coordinates"},
    {"offset", TL_KEY_VECTOR, FIELD(tl_import_entry, offset), COORDINATES, .otherwise = "zero",
     .help = "Is added to their positions"},
    ENABLED_KEY,
};
static const tl_key_table import_table = {"import", "imports.NAME", KEYS(import_keys)};

static const tl_key parameter_key = {"NAME", TL_KEY_PARAMETER, .help = "A number, vector or text"};
#define ENTRY(keys, text) {"NAME", TL_KEY_RECORD, .table = &(keys), .help = (text)}
static const tl_key material_key = ENTRY(tl_material_table, "A material");
static const tl_key prototype_key = ENTRY(tl_prototype_table, "A prototype");
static const tl_key body_key = ENTRY(tl_body_table, "A body");
static const tl_key joint_key = ENTRY(tl_joint_table, "A joint");
static const tl_key ragdoll_key = ENTRY(tl_ragdoll_table, "A ragdoll");
static const tl_key vehicle_key = ENTRY(tl_vehicle_table, "A vehicle");
static const tl_key deformable_key = ENTRY(tl_deformable_table, "A deformable");
static const tl_key trigger_key = ENTRY(tl_trigger_table, "A trigger");
static const tl_key fluid_key = ENTRY(fluid_table, "A fluid");
static const tl_key cluster_key = {
    "NAME", TL_KEY_RECORD, .table = &tl_cluster_table, .help = "A cluster"};
static const tl_key water_key = ENTRY(tl_water_table, "A water");
static const tl_key character_key = ENTRY(tl_character_table, "A character");
static const tl_key field_key = ENTRY(tl_field_table, "A field");
static const tl_key import_key = ENTRY(import_table, "An import");
static const tl_key observer_key = ENTRY(tl_observer_table, "An observer");
static const tl_key probe_key = ENTRY(probe_table, "A probe");

static const tl_key scene_keys[] = {
    {"format", TL_KEY_INTEGER, FIELD(tl_scene_entry, format), RANGE(1, INT32_MAX), .fallback = "1",
     .help = "The version of the scene format; this talus reads 1"},
    {"title", TL_KEY_TEXT, FIELD(tl_scene_entry, title),
     .help = "A line for reports and pictures"},
    {"include", TL_KEY_FILE, .list = true,
     .help = "Scenes merged under this one, key by key; lists are replaced"},
    {"parameters", TL_KEY_SECTION, .entry = &parameter_key,
     .help = "Named values for expressions and $name"},
    {"dimensions", TL_KEY_INTEGER, FIELD(tl_scene_entry, dimensions), RANGE(2, 3), .fallback = "3",
     .help = "The last axis is up. A 2D world is one metre deep"},
    {"duration", TL_KEY_NUMBER, FIELD(tl_scene_entry, duration), INTERVAL, .required = true,
     .help = "The time to simulate, rounded up to whole steps, forgiving a millionth of one"},
    {"step", TL_KEY_NUMBER, FIELD(tl_scene_entry, step), .unit = "s", RANGE(1e-12, 1e6),
     .fallback = "0.01",
     .help = "The tick of events and probes; solvers take substeps inside it"},
    {"gravity", TL_KEY_FORMULAS, .table = &tl_track_table, .unit = "m/s^2", RANGE(-1e9, 1e9),
     .variables = "t", .otherwise = "9.81 downward",
     .help = "The acceleration of free fall"},
    {"seed", TL_KEY_SEED, FIELD(tl_scene_entry, seed), .fallback = "0",
     .help = "Decides every random draw"},
    {"origin", TL_KEY_VECTOR, FIELD(tl_scene_entry, origin), COORDINATES, .otherwise = "zero",
     .help = "State is kept relative to this point; put it near a scene that lies far out"},
    {"bounds", TL_KEY_RECORD, .table = &bounds_table,
     .help = "Particles and bodies that leave this box are removed, with an event"},
    DISTANCE_KEY(.otherwise = "inf",
     .help = "Further than this from every observer, things freeze; see talus-worlds(7)"),
    {"air", TL_KEY_RECORD, .table = &tl_air_table,
     .help = "What aerodynamics and winds act through; a thing with neither feels no drag"},
    {"solver", TL_KEY_RECORD, FIELD(tl_scene_entry, solver), .table = &solver_table,
     .help = "Accuracy and budgets"},
    {"sleep", TL_KEY_RECORD, FIELD(tl_scene_entry, sleep), .table = &sleep_table,
     .help = "Whether things at rest stop being simulated"},
    {"output", TL_KEY_RECORD, FIELD(tl_scene_entry, output), .table = &output_table,
     .help = "What is recorded; nothing here changes the simulation"},
    {"materials", TL_KEY_SECTION, .entry = &material_key, .help = "What bodies are made of"},
    {"prototypes", TL_KEY_SECTION, .entry = &prototype_key,
     .help = "Keys that bodies and the timeline refer to"},
    {"bodies", TL_KEY_SECTION, .entry = &body_key, .help = "Rigid bodies, walls and obstacles"},
    {"joints", TL_KEY_SECTION, .entry = &joint_key, .help = "What holds bodies together"},
    {"ragdolls", TL_KEY_SECTION, .entry = &ragdoll_key,
     .help = "Human figures of jointed bodies; see talus-ragdolls(7)"},
    {"vehicles", TL_KEY_SECTION, .entry = &vehicle_key,
     .help = "Sprung wheels under bodies; see talus-vehicles(7)"},
    {"characters", TL_KEY_SECTION, .entry = &character_key,
     .help = "Upright bodies that walk, wade and swim; see talus-characters(7)"},
    {"deformables", TL_KEY_SECTION, .entry = &deformable_key,
     .help = "Cloth, ropes, rods, soft bodies and solids"},
    {"fluids", TL_KEY_SECTION, .entry = &fluid_key, .help = "Liquids and granular solids, up to 255"},
    {"waters", TL_KEY_SECTION, .entry = &water_key,
     .help = "Seas, lakes and rivers without particles, which carry bodies and deformables"},
    {"fields", TL_KEY_SECTION, .entry = &field_key,
     .help = "Forces and winds on bodies, deformables and fluids"},
    {"clusters", TL_KEY_SECTION, .entry = &cluster_key,
     .help = "Many instances of prototypes, loaded only near observers; see talus-worlds(7)"},
    {"observers", TL_KEY_SECTION, .entry = &observer_key,
     .help = "Cameras, and the points round which the world is simulated; see talus-worlds(7)"},
    {"imports", TL_KEY_SECTION, .entry = &import_key,
     .help = "Bodies, joints, deformables and particles from the snapshots of other runs"},
    {"probes", TL_KEY_SECTION, .entry = &probe_key,
     .help = "Gauges, which do not change the simulation"},
    {"triggers", TL_KEY_SECTION, .entry = &trigger_key,
     .help = "Regions that make an event when a body enters or leaves"},
    {"timeline", TL_KEY_RECORD, .table = &tl_timeline_table, .list = true,
     .help = "What is done to the world, and when"},
    {"expect", TL_KEY_RECORD, .table = &expect_table, .list = true,
     .help = "Checks made when the run ends; a miss gives exit status 1"},
    {"expanded", TL_KEY_BOOLEAN, FIELD(tl_scene_entry, expanded), .fallback = "false",
     .help = "Whether names may be those of copies, such as posts/3; talus check --resolved sets it"},
};
static const tl_key_table scene_table = {
    "scene", "Top level", KEYS(scene_keys)};

const tl_key tl_scene_key = {"", TL_KEY_RECORD, .table = &scene_table, .help = "A talus scene"};

const tl_key_table *const tl_key_tables[] = {
    &scene_table, &tl_track_table, &bounds_table, &solver_table, &rigid_solver_table,
    &particle_solver_table, &tl_deformable_solver_table,
    &sleep_table, &output_table, &compression_table, &tl_placement_table,
    &tl_shape_table, &tl_filter_table, &tl_material_table, &tl_prototype_table, &tl_body_table,
    &tl_collider_table, &tl_surface_table, &tl_motion_table, &tl_damping_table,
    &tl_fracture_table,
    &tl_body_sleep_table, &tl_weights_table, &tl_body_air_table, &tl_joint_table, &tl_cone_table, &tl_spring_table,
    &tl_motor_table, &tl_turn_table, &tl_ragdoll_table, &tl_pose_table,
    &tl_vehicle_table, &tl_wheel_table,
    &tl_character_table,
    &tl_deformable_table, &tl_pin_table, &tl_goal_table, &tl_goal_weights_table, &tl_target_table,
    &tl_deformable_sleep_table,
    &tl_deformable_air_table, &tl_field_table, &tl_falloff_table, &tl_noise_table, &tl_air_table,
    &fluid_table, &tl_fill_table, &points_table,
    &tl_emitter_table, &tl_drain_table, &import_table,
    &tl_cluster_table, &tl_instance_table, &tl_scatter_table, &tl_scale_spread_table,
    &tl_offset_spread_table, &tl_turn_spread_table,
    &tl_water_table, &tl_wave_table,
    &tl_sides_table, &tl_side_table, &tl_source_table,
    &tl_observer_table,
    &probe_table, &tl_trigger_table, &tl_timeline_table, &tl_cue_table, &tl_impulse_table, &tl_spawn_table,
    &tl_set_table, &tl_selection_table, &tl_blow_table, &tl_later_fill_table, &tl_shift_table,
    &expect_table, &matches_table, NULL};

/* clang-format on */
