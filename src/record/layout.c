#include "record/layout.h"

#include <string.h>

#include "record/clusters.h"
#include "record/shallows.h"
#include "record/wheels.h"
#include "world/world.h"

enum {
    SERIES_CHUNK_ROWS = 1024, /* a recorder holds up to this many rows of each probe */
    LOG_CHUNK_ROWS = 4096,
    PARTICLE_CHUNK_ROWS = 16384, /* a frame's last, partial chunk is compressed twice */
    MOST_CHUNK_BYTES = 1 << 18   /* within the second-level cache, and HDF5's chunk cache */
};

const tl_quantity tl_frame_columns[TL_FRAME_COLUMNS] = {
    {"time", TL_FLOAT64, TL_FORM_SCALAR, "s", "Time of the frame"},
    {"step", TL_INT64, TL_FORM_SCALAR, "1", "Steps taken before the frame"},
    {"hash", TL_UINT64, TL_FORM_SCALAR, "1", "Hash of the frame's state"},
    {"origin", TL_FLOAT64, TL_FORM_VECTOR, "m", "To add to the frame's particle positions"},
};

const tl_quantity tl_total_columns[TL_TOTAL_COLUMNS] = {
    {"kinetic_energy", TL_FLOAT64, TL_FORM_SCALAR, "J", "Kinetic energy"},
    {"potential_energy", TL_FLOAT64, TL_FORM_SCALAR, "J", "Potential energy in gravity"},
    {"momentum", TL_FLOAT64, TL_FORM_VECTOR, "kg m/s", "Linear momentum"},
    {"angular_momentum", TL_FLOAT64, TL_FORM_AXIAL, "kg m^2/s", "Angular momentum about zero"},
    {"mass", TL_FLOAT64, TL_FORM_SCALAR, "kg", "Mass of all that moves"},
    {"substeps", TL_INT64, TL_FORM_SCALAR, "1", "Substeps in the step before the frame"},
};

const tl_quantity tl_roster_columns[TL_ROSTER_COLUMNS] = {
    {"name", TL_UINT8, TL_FORM_TEXT, NULL, "Name of the body"},
    {"type", TL_UINT8, TL_FORM_TEXT, NULL, "How the body moves at its birth"},
    {"prototype", TL_UINT8, TL_FORM_TEXT, NULL, "Prototype that it was made from, if any"},
    {"mass", TL_FLOAT32, TL_FORM_SCALAR, "kg", "Mass; 0 for a static body"},
    {"inertia", TL_FLOAT32, TL_FORM_TENSOR, "kg m^2", "Inertia about the centre of mass"},
    {"center_of_mass", TL_FLOAT32, TL_FORM_VECTOR, "m", "Centre of mass in the body's frame"},
    {"parent", TL_INT64, TL_FORM_SCALAR, "1", "Row of the body that it came from, or -1"},
    {"born", TL_FLOAT64, TL_FORM_SCALAR, "s", "Time at which it appeared"},
    {"died", TL_FLOAT64, TL_FORM_SCALAR, "s", "Time at which it was removed, or NaN"},
    {"fixed", TL_UINT8, TL_FORM_SCALAR, "1", "1 if it is static, and no action sets it"},
};

const tl_quantity tl_motion_columns[TL_MOTION_COLUMNS] = {
    {"position", TL_FLOAT64, TL_FORM_VECTOR, "m", "Position of the body's frame"},
    {"rotation", TL_FLOAT32, TL_FORM_ROTATION, NULL, "Rotation of the body's frame"},
    {"velocity", TL_FLOAT32, TL_FORM_VECTOR, "m/s", "Velocity of the centre of mass"},
    {"angular_velocity", TL_FLOAT32, TL_FORM_AXIAL, "rad/s", "Angular velocity"},
    {"state", TL_UINT8, TL_FORM_SCALAR, "1", "State: 0 absent, 1 awake, 2 asleep, 3 frozen"},
};

const tl_quantity tl_owner_columns[TL_OWNER_COLUMNS] = {
    {"first", TL_INT64, TL_FORM_SCALAR, "1", "Row of each body's first collider"},
    {"count", TL_INT64, TL_FORM_SCALAR, "1", "Number of each body's colliders"},
    {"visual", TL_INT64, TL_FORM_SCALAR, "1",
     "Mesh drawn in place of each body's colliders, or -1"},
};

const tl_quantity tl_collider_columns[TL_COLLIDER_COLUMNS] = {
    {"type", TL_UINT8, TL_FORM_TEXT, NULL, "Type of the collider"},
    {"position", TL_FLOAT64, TL_FORM_VECTOR, "m", "Position of its centre in its body's frame"},
    {"rotation", TL_FLOAT32, TL_FORM_ROTATION, NULL, "Rotation in its body's frame"},
    {"size", TL_FLOAT32, TL_FORM_VECTOR, "m", "Edges of a box, or of a container's cavity"},
    {"normal", TL_FLOAT32, TL_FORM_VECTOR, "1", "Normal of a plane, in its own frame"},
    {"radius", TL_FLOAT32, TL_FORM_SCALAR, "m", "Radius of a sphere, capsule or cylinder"},
    {"length", TL_FLOAT32, TL_FORM_SCALAR, "m",
     "Length of a cylinder, or between a capsule's caps"},
    {"thickness", TL_FLOAT32, TL_FORM_SCALAR, "m", "Thickness of a container's walls"},
    {"lid", TL_UINT8, TL_FORM_SCALAR, "1", "1 if a container is closed at the top"},
    {"visible", TL_UINT8, TL_FORM_SCALAR, "1", "1 if pictures show it"},
};

const tl_quantity tl_link_columns[TL_LINK_COLUMNS] = {
    {"mesh", TL_INT64, TL_FORM_SCALAR, "1", "First mesh of the collider, or -1"},
    {"mesh_count", TL_INT64, TL_FORM_SCALAR, "1", "Number of its meshes: one a convex part"},
    {"look", TL_INT64, TL_FORM_SCALAR, "1", "Mesh drawn in its place, or -1"},
};

const tl_quantity tl_mesh_columns[TL_MESH_COLUMNS] = {
    {"vertex_offset", TL_INT64, TL_FORM_SCALAR, "1", "First vertex of each mesh, then the end"},
    {"face_offset", TL_INT64, TL_FORM_SCALAR, "1", "First face of each mesh, then the end"},
};

const tl_quantity tl_mesh_origin_column = {"mesh_origin", TL_FLOAT64, TL_FORM_VECTOR, "m",
                                           "To add to each mesh's vertices"};

const tl_quantity tl_vertex_column = {"vertices", TL_FLOAT32, TL_FORM_VECTOR, "m",
                                      "Vertex in its collider's frame, less its mesh's origin"};

const tl_quantity tl_face_column = {"faces", TL_INT64, TL_FORM_VECTOR, "1",
                                    "Corners of a triangle or segment, among its mesh's vertices"};

const tl_quantity tl_coating_columns[TL_COATING_COLUMNS] = {
    {"first", TL_INT64, TL_FORM_SCALAR, "1", "First surface of each collider"},
    {"count", TL_INT64, TL_FORM_SCALAR, "1", "Number of its surfaces; only a mesh has several"},
};

const tl_quantity tl_surface_columns[TL_SURFACE_COLUMNS] = {
    {"collide", TL_UINT8, TL_FORM_SCALAR, "1", "1 if the surface collides"},
    {"intersection", TL_UINT64, TL_FORM_SCALAR, "1", "A bit for each layer on which it is seen"},
};

const tl_quantity tl_face_surface_column = {"face", TL_INT64, TL_FORM_SCALAR, "1",
                                            "Surface of each face, among those of its collider"};

const tl_quantity tl_layer_name_column = {"layer", TL_UINT8, TL_FORM_TEXT, NULL,
                                          "Name of the layer of each bit, from the lowest"};

const tl_quantity tl_joint_columns[TL_JOINT_COLUMNS] = {
    {"name", TL_UINT8, TL_FORM_TEXT, NULL, "Name of the joint"},
    {"type", TL_UINT8, TL_FORM_TEXT, NULL, "Type of the joint"},
    {"bodies", TL_INT64, TL_FORM_PAIR, "1", "Rows of its two bodies; -1 for the world"},
    {"first_anchor", TL_FLOAT64, TL_FORM_VECTOR, "m", "Anchor in the first body's frame"},
    {"second_anchor", TL_FLOAT64, TL_FORM_VECTOR, "m", "Anchor in the second body's frame"},
    {"broke", TL_FLOAT64, TL_FORM_SCALAR, "s", "Time at which it broke or lost a body, or NaN"},
};

const tl_quantity tl_load_columns[TL_LOAD_COLUMNS] = {
    {"force", TL_FLOAT32, TL_FORM_VECTOR, "N", "Force on the second body"},
    {"torque", TL_FLOAT32, TL_FORM_AXIAL, "N m", "Torque on the second body, about its anchor"},
    {"coordinate", TL_FLOAT32, TL_FORM_SCALAR, "m or rad", "Travel or length, or else angle"},
    {"angle", TL_FLOAT32, TL_FORM_SCALAR, "rad", "Angle turned about the axis"},
};

const tl_quantity tl_edge_columns[TL_EDGE_COLUMNS] = {
    {"edges", TL_INT64, TL_FORM_PAIR, "1", "Vertices at the ends of the edge"},
    {"rest_length", TL_FLOAT32, TL_FORM_SCALAR, "m", "Length of the edge at rest"},
    {"exposed", TL_UINT8, TL_FORM_SCALAR, "1", "1 if the edge is bare, or in 2D on the outline"},
    {"slack", TL_UINT8, TL_FORM_SCALAR, "1", "1 if the edge only parts faces, and bears no load"},
    {"torn_at", TL_FLOAT64, TL_FORM_SCALAR, "s", "Time at which the edge tore, or NaN"},
};

const tl_quantity tl_triangle_column = {"faces", TL_INT64, TL_FORM_TRIPLE, "1",
                                        "Vertices of the triangle, anticlockwise from outside"};

const tl_quantity tl_tetrahedron_column = {"tetrahedra", TL_INT64, TL_FORM_QUADRUPLE, "1",
                                           "Vertices of the tetrahedron"};

const tl_quantity tl_vertex_mass_column = {"mass", TL_FLOAT32, TL_FORM_SCALAR, "kg",
                                           "Mass of the vertex"};

const tl_quantity tl_pin_column = {"pins", TL_INT64, TL_FORM_SCALAR, "1", "A pinned vertex"};

const tl_quantity tl_vertex_columns[TL_VERTEX_COLUMNS] = {
    {"position", TL_FLOAT32, TL_FORM_VECTOR, "m",
     "Position of the vertex, less the frame's origin"},
    {"velocity", TL_FLOAT32, TL_FORM_VECTOR, "m/s", "Velocity of the vertex"},
};

const tl_quantity tl_contact_columns[TL_CONTACT_COLUMNS] = {
    {"body", TL_INT64, TL_FORM_SCALAR, "1",
     "The lower of the two bodies' rows; instances and then deformables count down from -1"},
    {"other", TL_INT64, TL_FORM_SCALAR, "1", "The higher of the two bodies' rows"},
    {"position", TL_FLOAT64, TL_FORM_VECTOR, "m", "Point of contact"},
    {"normal", TL_FLOAT32, TL_FORM_VECTOR, "1", "Normal, from other towards body"},
    {"force", TL_FLOAT32, TL_FORM_VECTOR, "N", "Force on body, with friction"},
    {"depth", TL_FLOAT32, TL_FORM_SCALAR, "m", "Overlap; negative for a gap"},
};

const tl_quantity tl_contact_offset_column = {"offset", TL_INT64, TL_FORM_SCALAR, "1",
                                              "First row of each frame, then the end of all"};

const tl_quantity tl_tally_columns[TL_TALLY_COLUMNS] = {
    {"count", TL_INT64, TL_FORM_SCALAR, "1", "Particles present"},
    {"emitted", TL_INT64, TL_FORM_SCALAR, "1", "Particles added since the start"},
    {"drained", TL_INT64, TL_FORM_SCALAR, "1", "Particles removed since the start"},
    {"asleep", TL_INT64, TL_FORM_SCALAR, "1", "Particles asleep"},
    {"compression", TL_FLOAT32, TL_FORM_SCALAR, "1", "Mean of max(density / rest density - 1, 0)"},
};

const tl_quantity tl_particle_frame_column = {"frame", TL_INT64, TL_FORM_SCALAR, "1",
                                              "Index of each frame that has particles"};

const tl_quantity tl_particle_offset_column = {"offset", TL_INT64, TL_FORM_SCALAR, "1",
                                               "First row of each such frame, then the end of all"};

const tl_quantity tl_particle_columns[TL_PARTICLE_FIELD_COUNT] = {
    [TL_PARTICLE_ID] = {"id", TL_INT64, TL_FORM_SCALAR, "1", "Lasting id of the particle"},
    [TL_PARTICLE_POSITION] = {"position", TL_FLOAT32, TL_FORM_VECTOR, "m",
                              "Position, less the frame's origin"},
    [TL_PARTICLE_VELOCITY] = {"velocity", TL_FLOAT32, TL_FORM_VECTOR, "m/s", "Velocity"},
    [TL_PARTICLE_PRESSURE] = {"pressure", TL_FLOAT32, TL_FORM_SCALAR, "Pa", "Gauge pressure"},
    [TL_PARTICLE_DENSITY] = {"density", TL_FLOAT32, TL_FORM_SCALAR, "kg/m^3", "Density"},
    [TL_PARTICLE_VORTICITY] = {"vorticity", TL_FLOAT32, TL_FORM_AXIAL, "1/s", "Curl of velocity"},
    [TL_PARTICLE_STRESS] = {"stress", TL_FLOAT32, TL_FORM_SYMMETRIC, "Pa",
                            "Stress, tension positive: xx, yy, zz, xy, yz, xz; in 2D xx, yy, xy"},
    [TL_PARTICLE_PLASTIC_STRAIN] = {"plastic_strain", TL_FLOAT32, TL_FORM_SCALAR, "1",
                                    "Accumulated plastic strain"},
};

const char *tl_particle_component_name(tl_particle_field field, int width, int component)
{
    static const char *const axes[] = {"x", "y", "z"};
    static const char *const plane[] = {"xx", "yy", "xy"};
    static const char *const space[] = {"xx", "yy", "zz", "xy", "yz", "xz"};
    return (field != TL_PARTICLE_STRESS ? axes : width == 3 ? plane : space)[component];
}

const tl_quantity tl_probe_time_column = {"time", TL_FLOAT64, TL_FORM_SCALAR, "s",
                                          "Time of the sample"};

const tl_quantity tl_log_columns[TL_LOG_COLUMNS] = {
    {"step", TL_INT64, TL_FORM_SCALAR, "1", "Step in which it happened"},
    {"time", TL_FLOAT64, TL_FORM_SCALAR, "s", "Time at the end of that step"},
    {"kind", TL_UINT8, TL_FORM_TEXT, NULL, "What happened"},
    {"subject", TL_INT64, TL_FORM_SCALAR, "1", "Row in names of what it happened to"},
    {"other", TL_INT64, TL_FORM_SCALAR, "1", "Row in names of what else took part"},
    {"position", TL_FLOAT64, TL_FORM_VECTOR, "m", "Where it happened, or NaN"},
    {"normal", TL_FLOAT32, TL_FORM_VECTOR, "1", "Normal there, or NaN"},
    {"value", TL_FLOAT64, TL_FORM_SCALAR, "1",
     "By kind, such as an impact's impulse in N s: see talus-output(5)"},
};

const tl_quantity tl_log_names_column = {"names", TL_UINT8, TL_FORM_TEXT, NULL,
                                         "Names that events refer to; the first is empty"};

const tl_quantity tl_verdict_columns[TL_VERDICT_COLUMNS] = {
    {"text", TL_UINT8, TL_FORM_TEXT, NULL, "The expectation"},
    {"measured", TL_FLOAT64, TL_FORM_SCALAR, "1", "What was found, in its series' units, or NaN"},
    {"passed", TL_UINT8, TL_FORM_SCALAR, "1", "1 if it was met"},
};

const tl_quantity tl_asset_columns[TL_ASSET_COLUMNS] = {
    {"asset_name", TL_UINT8, TL_FORM_TEXT, NULL, "A file that the scene read, as it names it"},
    {"asset_hash", TL_UINT8, TL_FORM_TEXT, NULL, "XXH3-128 of its bytes"},
};

const tl_quantity tl_yaml_column = {"yaml", TL_UINT8, TL_FORM_TEXT, NULL, "The scene as it ran"};

tl_quantity tl_probe_value_column(tl_probe_type type, int dimensions)
{
    static const char *const descriptions[] = {
        [TL_PROBE_LEVEL] = "Level of the liquid",
        [TL_PROBE_PRESSURE] = "Gauge pressure",
        [TL_PROBE_DENSITY] = "Density",
        [TL_PROBE_VELOCITY] = "Velocity",
        [TL_PROBE_EXTENT] = "Reach of the main mass",
        [TL_PROBE_FLOW] = "Flow through the plane",
        [TL_PROBE_COUNT] = "Number of particles or bodies",
        [TL_PROBE_FORCE] = "Force",
        [TL_PROBE_TORQUE] = "Torque",
        [TL_PROBE_RAY] = "Distance to the first hit",
    };
    tl_quantity value = tl_probe_any_value_column(tl_probe_width(type, dimensions) > 1);
    value.units = tl_probe_units(type);
    value.description = descriptions[type];
    return value;
}

tl_quantity tl_probe_any_value_column(bool vector)
{
    return (tl_quantity){"value", TL_FLOAT64, vector ? TL_FORM_VECTOR : TL_FORM_SCALAR, "", ""};
}

int tl_quantity_width(const tl_quantity *quantity, int dimensions)
{
    switch (quantity->form) {
    case TL_FORM_VECTOR:
        return dimensions;
    case TL_FORM_AXIAL:
        return dimensions == 3 ? 3 : 1;
    case TL_FORM_ROTATION:
        return dimensions == 3 ? 4 : 1;
    case TL_FORM_TENSOR:
        return dimensions == 3 ? 9 : 1;
    case TL_FORM_SYMMETRIC:
        return dimensions == 3 ? 6 : 3;
    case TL_FORM_PAIR:
        return 2;
    case TL_FORM_TRIPLE:
        return 3;
    case TL_FORM_QUADRUPLE:
        return 4;
    default:
        return 1;
    }
}

tl_dataset tl_quantity_dataset(const tl_quantity *quantity, const char *path, int dimensions,
                               size_t text_size, size_t columns)
{
    const bool text = quantity->form == TL_FORM_TEXT;
    tl_dataset dataset = {
        .path = path,
        .type = quantity->type,
        .text = text,
        .item_size = text ? text_size : tl_scalar_size(quantity->type),
        .rank = 1,
        .shape = {0, 1, 1, 1},
        .units = text ? "" : quantity->units,
        .description = quantity->description,
    };
    if (quantity->form == TL_FORM_ROTATION) {
        dataset.units = dimensions == 3 ? "1" : "rad";
    }
    if (tl_layout_is_tiled(path)) {
        dataset.shape[dataset.rank++] = columns;
    }
    const uint64_t width = (uint64_t)tl_quantity_width(quantity, dimensions);
    if (width > 1 && quantity->form == TL_FORM_TENSOR) {
        dataset.shape[dataset.rank++] = 3;
        dataset.shape[dataset.rank++] = 3;
    } else if (width > 1) {
        dataset.shape[dataset.rank++] = width;
    }
    return dataset;
}

tl_vec3 tl_quantity_vector(const tl_quantity *quantity, int dimensions, const void *values,
                           size_t row)
{
    tl_vec3 vector = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        const size_t index = row * (size_t)dimensions + (size_t)axis;
        tl_vec3_set(&vector, axis, tl_scalar_value(quantity->type, values, index));
    }
    return vector;
}

tl_quat tl_quantity_rotation(const tl_quantity *quantity, int dimensions, const void *values,
                             size_t row)
{
    if (dimensions == 2) {
        const double angle = tl_scalar_value(quantity->type, values, row);
        return (tl_quat){0, 0, sin(angle / 2), cos(angle / 2)};
    }
    double q[4];
    double square = 0;
    for (size_t i = 0; i < 4; i++) {
        q[i] = tl_scalar_value(quantity->type, values, 4 * row + i);
        square += q[i] * q[i];
    }
    const double length = square > 0 ? sqrt(square) : (double)NAN;
    return (tl_quat){q[0] / length, q[1] / length, q[2] / length, q[3] / length};
}

const char *tl_layout_leaf(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

bool tl_layout_is_under(const char *path, const char *group)
{
    const size_t length = strlen(group);
    return strncmp(path, group, length) == 0 && path[length] == '/';
}

static bool is_among(const char *name, const tl_quantity *quantities, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, quantities[i].name) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_motion(const char *path)
{
    if (tl_layout_is_under(path, "deformables")) {
        const char *leaf = tl_layout_leaf(path);
        return leaf > path + sizeof "deformables" &&
               is_among(leaf, tl_vertex_columns, TL_VERTEX_COLUMNS);
    }
    return tl_layout_is_under(path, "bodies") &&
           is_among(path + sizeof "bodies", tl_motion_columns, TL_MOTION_COLUMNS);
}

bool tl_layout_is_tiled(const char *path)
{
    if (tl_layout_is_under(path, "wheels")) {
        return is_among(path + sizeof "wheels", tl_rolling_columns, TL_ROLLING_COLUMNS);
    }
    return is_motion(path) || (tl_layout_is_under(path, "joints") &&
                               is_among(path + sizeof "joints", tl_load_columns, TL_LOAD_COLUMNS));
}

bool tl_layout_is_particle_field(const char *path)
{
    const char *slash =
        tl_layout_is_under(path, "fluids") ? strchr(path + sizeof "fluids", '/') : NULL;
    return slash != NULL && is_among(slash + 1, tl_particle_columns, TL_PARTICLE_FIELD_COUNT);
}

static bool is_grid(const char *path)
{
    const char *slash =
        tl_layout_is_under(path, "waters") ? strchr(path + sizeof "waters", '/') : NULL;
    return slash != NULL && is_among(slash + 1, tl_grid_columns, TL_GRID_COLUMNS);
}

static bool is_bulk(const char *path)
{
    return is_motion(path) || is_grid(path) || tl_cluster_is_bulk(path) ||
           tl_layout_is_particle_field(path) || strcmp(path, "shapes/vertices") == 0 ||
           strcmp(path, "shapes/faces") == 0 || tl_layout_is_under(path, "snapshots") ||
           tl_layout_is_under(path, "scene/assets");
}

/* What may be as large as the bulk, yet is for any tool to read. */
static bool is_log(const char *path)
{
    return tl_layout_is_under(path, "contacts") ||
           (tl_layout_is_under(path, "deformables") && !is_motion(path)) ||
           (tl_layout_is_under(path, "events") && strcmp(path, "events/names") != 0);
}

void tl_layout_chunk(tl_dataset *dataset)
{
    for (int axis = 1; axis < TL_MOST_RANK; axis++) {
        dataset->chunk[axis] = tl_most(dataset->shape[axis], 1);
    }
    if (tl_layout_is_tiled(dataset->path) && dataset->rank > 1) {
        dataset->chunk[0] = TL_TILE_ROWS;
        dataset->chunk[1] = TL_TILE_COLUMNS;
        return;
    }
    uint64_t rows = MOST_CHUNK_BYTES / tl_most(tl_dataset_row_size(dataset), 1);
    if (tl_layout_is_particle_field(dataset->path) || tl_cluster_is_bulk(dataset->path)) {
        rows = tl_least(rows, PARTICLE_CHUNK_ROWS);
    } else if (!is_bulk(dataset->path)) {
        rows = tl_least(rows, is_log(dataset->path) ? LOG_CHUNK_ROWS : SERIES_CHUNK_ROWS);
    }
    dataset->chunk[0] = tl_most(rows, 1);
}

tl_codec tl_layout_codec(const char *path, tl_codec file)
{
    if (file.method == TL_COMPRESSION_ZSTD && !is_bulk(path)) {
        const tl_codec runs = {TL_COMPRESSION_GZIP, 0};
        return is_log(path) || tl_layout_is_tiled(path) ? runs : tl_codec_settle(runs);
    }
    return file;
}
