#include "scene/tables_clusters.h"

#include "model/clusters.h"
#include "scene/tables.h"
#include "scene/tables_macros.h"

/* clang-format off */

#define SCALES RANGE(TL_LEAST_INSTANCE_SCALE, TL_MOST_INSTANCE_SCALE)
#define MARGIN .unit = "m", RANGE(0, TL_LONGEST), .fallback = "0"
#define MEAN_HELP "The middle of the range"
#define SPREAD_HELP "Each instance has the mean plus this times a uniform draw from -1 to 1"

static const tl_key instance_keys[] = {
    {"prototype", TL_KEY_NAME,
     .help = "One of prototypes; beside file, that of the rows which name none"},
    {"scale", TL_KEY_NUMBERS, .least = 1, .most = 3, SCALES, .otherwise = "1",
     .help = "Multiplies the prototype's: one factor, or one for each axis"},
    {"file", TL_KEY_FILE,
     .help = "A CSV table with an instance in each row, in place of this one; see talus-worlds(7)"},
    {"enabled", TL_KEY_BOOLEAN, .fallback = "true",
     .help = "Whether it is baked; may be a comparison"},
};
const tl_key_table tl_instance_table = {
    "instance", "clusters.NAME.instances", KEYS(instance_keys), .base = &tl_placement_table};

static const tl_key scale_keys[] = {
    {"mean", TL_KEY_NUMBER, FIELD(tl_spread, mean), SCALES, .fallback = "1", .help = MEAN_HELP},
    {"spread", TL_KEY_NUMBER, FIELD(tl_spread, spread), RANGE(0, TL_MOST_INSTANCE_SCALE),
     .fallback = "0", .help = SPREAD_HELP},
};
const tl_key_table tl_scale_spread_table = {
    "scale_spread", "clusters.NAME.scatter.scale", KEYS(scale_keys)};

static const tl_key offset_keys[] = {
    {"mean", TL_KEY_NUMBER, FIELD(tl_spread, mean), COORDINATES, .fallback = "0",
     .help = MEAN_HELP},
    {"spread", TL_KEY_NUMBER, FIELD(tl_spread, spread), MARGIN, .help = SPREAD_HELP},
};
const tl_key_table tl_offset_spread_table = {
    "offset_spread", "clusters.NAME.scatter.offset", KEYS(offset_keys)};

static const tl_key turn_keys[] = {
    {"mean", TL_KEY_ROTATION, FIELD(tl_turn_spread, mean), .unit = "degrees", RANGE(-1e9, 1e9),
     .otherwise = "zero", .help = "About the fixed x, then y, then z axis; one angle in 2D"},
    {"spread", TL_KEY_ROTATION, FIELD(tl_turn_spread, spread), .unit = "degrees", RANGE(0, 1e9),
     .otherwise = "zero", .help = SPREAD_HELP ", about each axis"},
};
const tl_key_table tl_turn_spread_table = {
    "rotation_spread", "clusters.NAME.scatter.rotation", KEYS(turn_keys)};

static const tl_key share_key = {
    "NAME", TL_KEY_NUMBER, RANGE(0, 1e100), .help = "A prototype's relative probability"};

static const tl_key scatter_keys[] = {
    {"prototypes", TL_KEY_SECTION, .entry = &share_key, .required = true,
     .help = "Names of prototypes, each with its relative probability; they leave the total as "
             "it is"},
    {"position", TL_KEY_VECTOR, FIELD(tl_scatter_entry, position), COORDINATES,
     .otherwise = "zero", .help = "The centre of the area, and without a parent its height"},
    {"size", TL_KEY_NUMBERS, .least = 1, .most = 2, LENGTH, .required = true,
     .help = "The area's edges along x and y; one number for a square, and in 2D"},
    {"seed", TL_KEY_SEED, .otherwise = "from the scene's and the cluster's name",
     .help = "Decides its draws"},
    {"step", TL_KEY_NUMBER, FIELD(tl_scatter_entry, step), LENGTH, .fallback = "1",
     .help = "The edge of the grid's cells, each of which gets its share of instances"},
    {"density", TL_KEY_NUMBER, FIELD(tl_scatter_entry, density), .unit = "1/m^2", RANGE(0, 1e12),
     .required = true, .help = "Instances on a square metre in plan, or in 2D on a metre"},
    {"mask", TL_KEY_FILE, .otherwise = "full everywhere",
     .help = "A PNG or PGM image over the area, with its top row at +y; its first channel multiplies "
             "the density"},
    {"threshold", TL_KEY_NUMBER, FIELD(tl_scatter_entry, threshold), RANGE(0, 1), .fallback = "0",
     .help = "There are instances only where the mask is above this"},
    {"scale", TL_KEY_RECORD, FIELD(tl_scatter_entry, scale), .table = &tl_scale_spread_table,
     .help = "Multiplies the prototype's"},
    {"offset", TL_KEY_RECORD, FIELD(tl_scatter_entry, offset), .table = &tl_offset_spread_table,
     .help = "Is added to the height"},
    {"rotation", TL_KEY_RECORD, FIELD(tl_scatter_entry, rotation), .table = &tl_turn_spread_table,
     .help = "Turns an instance after its prototype's rotation, and before orient"},
    {"parent", TL_KEY_NAME,
     .help = "A body, or the copies of one, onto whose topmost surface the instances drop; "
             "those that miss it are left out"},
    {"orient", TL_KEY_BOOLEAN, FIELD(tl_scatter_entry, orient), .fallback = "false",
     .help = "Whether an instance's up follows the normal of the parent's surface"},
    {"angle", TL_KEY_NUMBER, FIELD(tl_scatter_entry, angle), RANGE(0, 1), .fallback = "0",
     .help = "The least upward component of that normal: 0 takes any slope, 1 only flat ground"},
};
const tl_key_table tl_scatter_table = {"scatter", "clusters.NAME.scatter", KEYS(scatter_keys)};

static const tl_key cluster_keys[] = {
    {"instances", TL_KEY_RECORD, .table = &tl_instance_table, .list = true,
     .help = "Copies of prototypes, static unless the prototype has a type or motion"},
    {"collect", TL_KEY_NAME, .list = true,
     .help = "Prototypes; the bodies that are made from them become instances"},
    {"scatter", TL_KEY_RECORD, .table = &tl_scatter_table,
     .help = "Strews instances over an area"},
    {"visible_distance", TL_KEY_NUMBER, FIELD(tl_cluster_def, visible_distance), .unit = "m",
     RANGE(0, INFINITY), .fallback = "inf",
     .help = "Instances are loaded within this of an observer, or their prototype's if less"},
    {"fade_distance", TL_KEY_NUMBER, FIELD(tl_cluster_def, fade_distance), MARGIN,
     .help = "Over this much beyond a finite visible distance, they thin out at random to none"},
    {"shadow_distance", TL_KEY_NUMBER, FIELD(tl_cluster_def, shadow_distance), .unit = "m",
     RANGE(0, INFINITY), .fallback = "0",
     .help = "The margin outside an observer's view in which they stay loaded"},
    {"radius", TL_KEY_NUMBER, FIELD(tl_cluster_def, radius), .unit = "m", RANGE(0, INFINITY),
     .fallback = "0",
     .help = "Within this of an observer an unseen instance keeps its state; beyond, it starts "
             "anew"},
    {"remember", TL_KEY_BOOLEAN, FIELD(tl_cluster_def, remember), .fallback = "false",
     .help = "Whether unloaded instances keep their pose, and go on from it"},
    ENABLED_KEY,
};
const tl_key_table tl_cluster_table = {"cluster", "clusters.NAME", KEYS(cluster_keys)};

/* clang-format on */
