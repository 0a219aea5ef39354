#include "scene/tables_shapes.h"

#include <stdint.h>

#include "scene/tables_macros.h"

/* clang-format off */

static const tl_key placement_keys[] = {
    {"position", TL_KEY_VECTOR, FIELD(tl_placement_entry, position), COORDINATES,
     .otherwise = "the centre between min and max, or else zero",
     .help = "The origin of its own frame"},
    {"rotation", TL_KEY_ROTATION, FIELD(tl_placement_entry, rotation), .unit = "degrees",
     RANGE(-1e9, 1e9), .word = "random",
     .help = "Turns it about the fixed x, then y, then z axis; one anticlockwise angle in 2D"},
    {"quaternion", TL_KEY_NUMBERS, FIELD(tl_placement_entry, quaternion), .least = 4, .most = 4,
     DIRECTION, .help = "The rotation as [x, y, z, w], of any length but zero"},
};
const tl_key_table tl_placement_table = {"placement", "Placement", KEYS(placement_keys)};

#define BOXES (BIT(TL_SHAPE_BOX) | BIT(TL_SHAPE_CONTAINER))
#define RODS (BIT(TL_SHAPE_CAPSULE) | BIT(TL_SHAPE_CYLINDER))
#define MODELS (BIT(TL_SHAPE_HULL) | BIT(TL_SHAPE_HULLS) | BIT(TL_SHAPE_MESH))
#define TERRAIN BIT(TL_SHAPE_HEIGHTFIELD)
#define LAYER BIT(TL_SHAPE_LAYER)
static const tl_key shape_keys[] = {
    {"type", TL_KEY_WORD, FIELD(tl_shape_entry, type), .required = true, .selects = true,
     WORDS("sphere", "box", "capsule", "cylinder", "plane", "container", "hull", "hulls", "polygon",
           "mesh", "heightfield", "revolve", "polyline", "layer", "circle"),
     .help = "The kind of shape; sphere and circle are the same, and a layer is only for fills, "
             "drains, fields and probes"},
    {"radius", TL_KEY_NUMBER, FIELD(tl_shape_entry, radius), LENGTH, .required = true,
     .variants = BIT(TL_SHAPE_SPHERE) | BIT(TL_SHAPE_CIRCLE) | RODS,
     .help = "The radius"},
    {"length", TL_KEY_NUMBER, FIELD(tl_shape_entry, length), LENGTH, .required = true,
     .variants = RODS,
     .help = "The length along the up axis; for a capsule, between the centres of its caps"},
    {"size", TL_KEY_VECTOR, .least = 1, LENGTH, .variants = BOXES | TERRAIN,
     .help = "The full edges of a box, of a container's inside, or of a heightfield in plan"},
    {"min", TL_KEY_VECTOR, .least = 1, COORDINATES, .variants = BOXES | LAYER,
     .help = "The lowest corner; with max, in place of size. A layer's is in plan, in world "
             "coordinates, and by default where its ground ends"},
    {"max", TL_KEY_VECTOR, .least = 1, COORDINATES, .variants = BOXES | LAYER,
     .help = "The highest corner"},
    {"on", TL_KEY_NAME, .required = true, .variants = LAYER,
     .help = "The static body whose topmost surface, as it is at the start, the layer covers; of a "
             "container it is the floor"},
    {"depth", TL_KEY_NUMBER, FIELD(tl_shape_entry, depth), LENGTH, .required = true,
     .variants = LAYER,
     .help = "Measured along the up axis, so square to a slope it is less by the cosine"},
    {"normal", TL_KEY_VECTOR, FIELD(tl_shape_entry, normal), DIRECTION, .otherwise = "up",
     .variants = BIT(TL_SHAPE_PLANE),
     .help = "Points out of the solid side"},
    {"lid", TL_KEY_BOOLEAN, FIELD(tl_shape_entry, lid), .fallback = "false",
     .variants = BIT(TL_SHAPE_CONTAINER),
     .help = "Whether the top is closed"},
    {"thickness", TL_KEY_NUMBER, FIELD(tl_shape_entry, thickness), LENGTH, .fallback = "0.1",
     .variants = BIT(TL_SHAPE_CONTAINER),
     .help = "The thickness of the walls, outward from the inside"},
    {"points", TL_KEY_NUMBERS, .list = true, .least = 2, .most = 3, COORDINATES,
     .variants = BIT(TL_SHAPE_HULL) | BIT(TL_SHAPE_POLYGON) | BIT(TL_SHAPE_POLYLINE),
     .help = "What a hull wraps, or the corners of a polygon or polyline in order"},
    {"profile", TL_KEY_NUMBERS, .list = true, .least = 2, .most = 2, COORDINATES, .required = true,
     .variants = BIT(TL_SHAPE_REVOLVE),
     .help = "Points [radius, height] of the line that is turned about the up axis"},
    {"closed", TL_KEY_BOOLEAN, FIELD(tl_shape_entry, closed), .fallback = "false",
     .variants = BIT(TL_SHAPE_REVOLVE) | BIT(TL_SHAPE_POLYLINE),
     .help = "Whether the last point is joined to the first"},
    {"segments", TL_KEY_INTEGER, FIELD(tl_shape_entry, segments), RANGE(3, 65536),
     .fallback = "128", .variants = BIT(TL_SHAPE_REVOLVE),
     .help = "The flat strips that make one turn, in 3D"},
    {"file", TL_KEY_FILE, .variants = MODELS | TERRAIN,
     .help = "An OBJ, STL or PLY file; for a heightfield, a PNG, PGM, NumPy, CSV or ESRI ASCII grid"},
    {"up", TL_KEY_WORD, FIELD(tl_shape_entry, up), WORDS("x", "y", "z"), .fallback = "z",
     .variants = MODELS,
     .help = "The axis of the file that is turned to point up"},
    {"scale", TL_KEY_NUMBERS, .least = 1, .most = 3, RANGE(-1e12, 1e12), .otherwise = "1",
     .variants = MODELS,
     .help = "Metres for each unit of the file, or a factor for each axis; a negative one mirrors"},
    {"max_hulls", TL_KEY_INTEGER, FIELD(tl_shape_entry, max_hulls), RANGE(1, 1024),
     .fallback = "16", .variants = BIT(TL_SHAPE_HULLS),
     .help = "The most convex parts"},
    {"tolerance", TL_KEY_NUMBER, FIELD(tl_shape_entry, tolerance), LENGTH,
     .otherwise = "a share of the mesh's size", .variants = BIT(TL_SHAPE_HULLS),
     .help = "A part is not split further once its hull is this near to the mesh"},
    {"lods", TL_KEY_FILE, .list = true, .variants = BIT(TL_SHAPE_MESH),
     .help = "Levels of detail, from fine to coarse, after file or in its place; the last collides"},
    {"simplify", TL_KEY_INTEGER, FIELD(tl_shape_entry, simplify), RANGE(1, INT32_MAX),
     .otherwise = "all", .variants = BIT(TL_SHAPE_MESH),
     .help = "The most triangles that collide"},
    {"range", TL_KEY_NUMBERS, FIELD(tl_shape_entry, range), .least = 2, .most = 2, COORDINATES,
     .otherwise = "[0, 1]", .variants = TERRAIN,
     .help = "The heights of black and of white in an image"},
    {"height", TL_KEY_NUMBER, COORDINATES, .variables = "xy", .variants = TERRAIN,
     .help = "The height at each point of the shape's own frame, in place of file"},
    {"cells", TL_KEY_NUMBERS, .least = 1, .most = 2, RANGE(1, 1e7), .otherwise = "100",
     .variants = TERRAIN,
     .help = "How many cells height is sampled on, along x and y"},
};
const tl_key_table tl_shape_table = {
    "shape", "Shapes and regions", KEYS(shape_keys), .base = &tl_placement_table};

/* clang-format on */
