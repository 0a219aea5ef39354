#include "record/write_shapes.h"

#include <stdlib.h>

#include "geometry/hull.h"
#include "geometry/trimesh.h"
#include "model/clusters.h"
#include "record/clusters.h"
#include "record/lookup.h"
#include "record/table.h"

enum {
    ROWS_AT_ONCE = 1 << 17 /* enough chunks for every thread */
};

/* A mesh is far out when its middle is this many of its own sizes from its frame's origin. */
static const double far_sizes = 8;

typedef struct tl_shape_writer {
    tl_journal *journal;
    int dimensions;
    tl_table colliders, links; /* with their rows in common */
    size_t collider_count;
    tl_lookup seen; /* the first row of each list of colliders */
    tl_buffer key;
    tl_lookup meshes; /* the first row of what lies at an address */
    int64_t mesh_count, vertex_count, face_count;
    tl_table offsets, origins, vertices, faces;
    bool layered; /* whether the rest is written */
    tl_table coatings, surfaces, face_surfaces;
    tl_lookup coats; /* the first row of each list of surfaces */
    size_t surface_count;
} shape_writer;

static void add_offsets(shape_writer *writer)
{
    tl_table_integer(&writer->offsets, TL_MESH_VERTEX_OFFSET, writer->vertex_count);
    tl_table_integer(&writer->offsets, TL_MESH_FACE_OFFSET, writer->face_count);
}

static void start_meshes(shape_writer *writer)
{
    if (writer->vertices.streams[0] == NULL) {
        tl_table_start(&writer->vertices, writer->journal, "shapes", NULL);
        tl_table_start(&writer->faces, writer->journal, "shapes", NULL);
        add_offsets(writer);
    }
}

/* With bounds of no size at the origin, its vertices are stored as they are. */
static void begin_mesh(shape_writer *writer, const tl_vec3 *vertices, size_t count,
                       tl_bounds bounds)
{
    start_meshes(writer);
    writer->mesh_count++;
    const tl_vec3 size = tl_vec3_sub(bounds.max, bounds.min);
    const tl_vec3 middle = tl_vec3_add_scaled(bounds.min, size, 0.5);
    const bool far = tl_vec3_length(middle) > far_sizes * tl_vec3_length(size);
    const tl_vec3 origin = far ? middle : (tl_vec3){0, 0, 0};
    tl_table_vector(&writer->origins, 0, origin);
    for (size_t i = 0; i < count; i++) {
        tl_table_vector(&writer->vertices, 0, tl_vec3_sub(vertices[i], origin));
        if (++writer->vertex_count % ROWS_AT_ONCE == 0) {
            tl_table_append(&writer->vertices);
        }
    }
}

static void append_faces(shape_writer *writer)
{
    tl_table_append(&writer->faces);
    if (writer->layered) {
        tl_table_append(&writer->face_surfaces);
    }
}

static void add_face(shape_writer *writer, const uint32_t *corners, uint16_t surface)
{
    for (int i = 0; i < writer->dimensions; i++) {
        tl_table_integer(&writer->faces, 0, corners[i]);
    }
    if (writer->layered) {
        tl_table_integer(&writer->face_surfaces, 0, surface);
    }
    if (++writer->face_count % ROWS_AT_ONCE == 0) {
        append_faces(writer);
    }
}

static void add_hull(shape_writer *writer, const tl_hull *hull, tl_bounds bounds)
{
    begin_mesh(writer, hull->vertices, hull->vertex_count, bounds);
    for (uint32_t i = 0; writer->dimensions == 2 && i < hull->vertex_count; i++) {
        add_face(writer, (uint32_t[3]){i, (i + 1) % hull->vertex_count}, 0);
    }
    for (uint32_t i = 0; writer->dimensions != 2 && i < hull->face_count; i++) {
        const uint32_t *corners = hull->corners + hull->faces[i].first;
        for (uint32_t k = 2; k < hull->faces[i].count; k++) {
            add_face(writer, (uint32_t[3]){corners[0], corners[k - 1], corners[k]}, 0);
        }
    }
    add_offsets(writer);
}

static void add_mesh(shape_writer *writer, const tl_trimesh *mesh, tl_bounds bounds)
{
    begin_mesh(writer, mesh->vertices, mesh->vertex_count, bounds);
    for (size_t i = 0; i < mesh->facet_count; i++) {
        add_face(writer, mesh->corners + i * (size_t)writer->dimensions,
                 mesh->surfaces != NULL ? mesh->surfaces[i] : 0);
    }
    add_offsets(writer);
}

/* The row of the first of `count` meshes at an address; mesh_count if they are new. */
static int64_t row_at(shape_writer *writer, const void *address, size_t count)
{
    const uintptr_t key[2] = {(uintptr_t)address, count};
    return (int64_t)tl_lookup_add(&writer->meshes, key, sizeof key, (size_t)writer->mesh_count);
}

static int64_t hulls_row(shape_writer *writer, const tl_hull *hulls, size_t count)
{
    const int64_t row = row_at(writer, hulls, count);
    const bool is_new = row == writer->mesh_count;
    for (size_t i = 0; is_new && i < count; i++) {
        add_hull(writer, &hulls[i], hulls[i].bounds);
    }
    return row;
}

static int64_t mesh_row(shape_writer *writer, const tl_trimesh *mesh)
{
    const int64_t row = mesh != NULL ? row_at(writer, mesh, 1) : -1;
    if (mesh != NULL && row == writer->mesh_count) {
        add_mesh(writer, mesh, mesh->bounds);
    }
    return row;
}

static const tl_finish *finishes_of(const tl_collider_def *collider, size_t *count)
{
    *count = collider->surfaces != NULL ? collider->surface_count : 1;
    return collider->surfaces != NULL ? collider->surfaces : &collider->finish;
}

static bool has_layers(const tl_body_def *body)
{
    for (size_t k = 0; k < body->collider_count; k++) {
        size_t count = 0;
        const tl_finish *finishes = finishes_of(&body->colliders[k], &count);
        for (const tl_finish *one = finishes; one < finishes + count; one++) {
            if (!one->collide || one->filter.intersection != UINT64_MAX) {
                return true;
            }
        }
    }
    return false;
}

static bool is_layered(const tl_model *model)
{
    for (size_t i = 0; i < model->deformable_count; i++) {
        if (model->deformables[i].filter.intersection != UINT64_MAX) {
            return true;
        }
    }
    for (size_t i = 0; i < model->fluid_count; i++) {
        if (tl_fluid_filter(&model->fluids[i])->intersection != UINT64_MAX) {
            return true;
        }
    }
    bool layered = false;
    for (size_t i = 0; i < model->body_count + model->spawn_count && !layered; i++) {
        layered = has_layers(tl_model_body(model, i));
    }
    for (size_t i = 0; i < model->cluster_count; i++) {
        for (size_t kind = 0; kind < model->clusters[i].kind_count; kind++) {
            layered |= has_layers(&model->clusters[i].kinds[kind].body);
        }
    }
    return layered;
}

static void add_coating(shape_writer *writer, const tl_collider_def *collider)
{
    size_t count = 0;
    const tl_finish *finishes = finishes_of(collider, &count);
    tl_buffer *key = &writer->key;
    tl_buffer_truncate(key, 0);
    for (size_t i = 0; i < count; i++) {
        const uint64_t row[] = {finishes[i].collide, finishes[i].filter.intersection};
        tl_buffer_append(key, row, sizeof row);
    }
    const size_t first =
        tl_lookup_add(&writer->coats, key->bytes, key->length, writer->surface_count);
    const bool is_new = first == writer->surface_count;
    for (size_t i = 0; is_new && i < count; i++, writer->surface_count++) {
        tl_table_integer(&writer->surfaces, TL_SURFACE_COLLIDE, finishes[i].collide);
        tl_table_integer(&writer->surfaces, TL_SURFACE_INTERSECTION,
                         (int64_t)finishes[i].filter.intersection);
    }
    tl_table_integer(&writer->coatings, TL_COATING_FIRST, (int64_t)first);
    tl_table_integer(&writer->coatings, TL_COATING_COUNT, (int64_t)count);
}

static void put_layers(shape_writer *writer, const tl_model *model)
{
    tl_table names = tl_table_make(&tl_layer_name_column, 1, writer->dimensions);
    for (size_t bit = 0; bit < model->layer_count; bit++) {
        const char *name = model->layer_names[bit];
        tl_table_text(&names, 0, name != NULL ? name : "default");
    }
    tl_table_put(&names, writer->journal, "surfaces");
}

/* All but its links. */
static void add_form(shape_writer *writer, const tl_collider_def *collider)
{
    const tl_shape *shape = &collider->shape;
    tl_table *table = &writer->colliders;
    tl_table_text(table, TL_COLLIDER_TYPE, tl_shape_type_name(shape->type));
    tl_table_vector(table, TL_COLLIDER_POSITION, shape->pose.position);
    tl_table_rotation(table, TL_COLLIDER_ROTATION, shape->pose.rotation);
    tl_table_vector(table, TL_COLLIDER_SIZE, shape->size);
    tl_table_vector(table, TL_COLLIDER_NORMAL, shape->normal);
    tl_table_number(table, TL_COLLIDER_RADIUS, shape->radius);
    tl_table_number(table, TL_COLLIDER_LENGTH, shape->length);
    tl_table_number(table, TL_COLLIDER_THICKNESS, shape->thickness);
    tl_table_integer(table, TL_COLLIDER_LID, shape->lid);
    tl_table_integer(table, TL_COLLIDER_VISIBLE, collider->visible);
    if (writer->layered) {
        add_coating(writer, collider);
    }
}

static void add_collider(shape_writer *writer, const tl_collider_def *collider)
{
    const tl_shape *shape = &collider->shape;
    const bool hulls = shape->hull_count > 0;
    add_form(writer, collider);
    tl_table_integer(&writer->links, TL_LINK_MESH,
                     hulls ? hulls_row(writer, shape->hulls, shape->hull_count)
                           : mesh_row(writer, shape->mesh));
    tl_table_integer(&writer->links, TL_LINK_MESH_COUNT,
                     hulls ? (int64_t)shape->hull_count : shape->mesh != NULL);
    tl_table_integer(&writer->links, TL_LINK_LOOK, mesh_row(writer, collider->look));
}

static tl_buffer *column_at(shape_writer *writer, size_t index)
{
    if (index >= TL_COLLIDER_COLUMNS + TL_LINK_COLUMNS) {
        return &writer->coatings.values[index - TL_COLLIDER_COLUMNS - TL_LINK_COLUMNS];
    }
    return index < TL_COLLIDER_COLUMNS ? &writer->colliders.values[index]
                                       : &writer->links.values[index - TL_COLLIDER_COLUMNS];
}

/* Bodies whose colliders would be written alike share their rows. */
static int64_t colliders_row(shape_writer *writer, const tl_body_def *body)
{
    size_t before[TL_COLLIDER_COLUMNS + TL_LINK_COLUMNS + TL_COATING_COLUMNS];
    for (size_t i = 0; i < TL_COUNT(before); i++) {
        before[i] = column_at(writer, i)->length;
    }
    for (size_t i = 0; i < body->collider_count; i++) {
        add_collider(writer, &body->colliders[i]);
    }
    tl_buffer *key = &writer->key;
    tl_buffer_truncate(key, 0);
    for (size_t i = 0; i < TL_COUNT(before); i++) {
        const tl_buffer *values = column_at(writer, i);
        tl_buffer_append(key, tl_buffer_text(values) + before[i], values->length - before[i]);
    }
    const size_t first =
        tl_lookup_add(&writer->seen, key->bytes, key->length, writer->collider_count);
    if (first == writer->collider_count) {
        writer->collider_count += body->collider_count;
    } else {
        for (size_t i = 0; i < TL_COUNT(before); i++) {
            tl_buffer_truncate(column_at(writer, i), before[i]);
        }
    }
    return (int64_t)first;
}

/* Definitions are in the order of the first bodies that have them. */
static tl_shape_rows *add_bodies(shape_writer *writer, const tl_model *model)
{
    size_t count = 0;
    for (size_t id = 0; id < model->body_count + model->spawn_count; id++) {
        count += tl_model_body(model, id) == &model->body_defs[count];
    }
    tl_shape_rows *rows = tl_allocate(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        const tl_body_def *body = &model->body_defs[i];
        const bool copy = i > 0 && body->colliders == body[-1].colliders &&
                          body->collider_count == body[-1].collider_count;
        rows[i].first = copy ? rows[i - 1].first : colliders_row(writer, body);
        rows[i].visual = mesh_row(writer, body->visual);
    }
    return rows;
}

static void add_prototypes(shape_writer *writer, const tl_model *model)
{
    for (size_t cluster = 0; cluster < model->cluster_count; cluster++) {
        const tl_cluster_def *def = &model->clusters[cluster];
        tl_shape_rows *rows = tl_allocate(def->kind_count, sizeof *rows);
        for (size_t i = 0; i < def->kind_count; i++) {
            rows[i].first = colliders_row(writer, &def->kinds[i].body);
            rows[i].visual = mesh_row(writer, def->kinds[i].body.visual);
        }
        tl_write_cluster_kinds(writer->journal, model, cluster, rows);
        free(rows);
    }
}

static shape_writer *make_writer(tl_journal *journal, const tl_model *model)
{
    const int dimensions = model->dimensions;
    shape_writer *writer = tl_allocate(1, sizeof *writer);
    *writer = (shape_writer){
        .journal = journal,
        .dimensions = dimensions,
        .colliders = tl_table_make(tl_collider_columns, TL_COLLIDER_COLUMNS, dimensions),
        .links = tl_table_make(tl_link_columns, TL_LINK_COLUMNS, dimensions),
        .offsets = tl_table_make(tl_mesh_columns, TL_MESH_COLUMNS, dimensions),
        .origins = tl_table_make(&tl_mesh_origin_column, 1, dimensions),
        .vertices = tl_table_make(&tl_vertex_column, 1, dimensions),
        .faces = tl_table_make(&tl_face_column, 1, dimensions),
        .layered = is_layered(model),
        .coatings = tl_table_make(tl_coating_columns, TL_COATING_COLUMNS, dimensions),
        .surfaces = tl_table_make(tl_surface_columns, TL_SURFACE_COLUMNS, dimensions),
        .face_surfaces = tl_table_make(&tl_face_surface_column, 1, dimensions),
    };
    return writer;
}

void tl_shape_writer_destroy(shape_writer *writer)
{
    if (writer == NULL) {
        return;
    }
    tl_table *const tables[] = {&writer->colliders, &writer->links,    &writer->offsets,
                                &writer->origins,   &writer->vertices, &writer->faces,
                                &writer->coatings,  &writer->surfaces, &writer->face_surfaces};
    for (size_t i = 0; i < TL_COUNT(tables); i++) {
        tl_table_free(tables[i]);
    }
    tl_buffer_free(&writer->key);
    tl_lookup_free(&writer->coats);
    tl_lookup_free(&writer->seen);
    tl_lookup_free(&writer->meshes);
    free(writer);
}

/* Writes a table whole, or as the start of datasets that grow. A run that goes on writes those
 * again, since a longer one may have more before the pieces. */
static void finish(shape_writer *writer, tl_table *table, const char *group, bool grows)
{
    if (!grows) {
        tl_table_put(table, writer->journal, group);
        return;
    }
    if (table->streams[0] == NULL) {
        tl_table_start(table, writer->journal, group, NULL);
    }
    tl_table_append(table);
    tl_table_keep(table);
}

bool tl_write_shapes(tl_journal *journal, const tl_model *model, tl_shape_rows **rows,
                     shape_writer **open)
{
    shape_writer *writer = make_writer(journal, model);
    const bool grows = model->piece_count > 0;
    if (writer->layered) {
        tl_table_start(&writer->face_surfaces, journal, "surfaces", NULL);
    }
    *rows = add_bodies(writer, model);
    add_prototypes(writer, model);
    finish(writer, &writer->colliders, "shapes", grows);
    const bool meshes = grows || writer->mesh_count > 0;
    if (meshes) {
        start_meshes(writer);
        finish(writer, &writer->links, "shapes", grows);
        finish(writer, &writer->offsets, "shapes", grows);
        finish(writer, &writer->origins, "shapes", grows);
        finish(writer, &writer->vertices, "shapes", true);
        finish(writer, &writer->faces, "shapes", true);
    }
    if (writer->layered) {
        finish(writer, &writer->face_surfaces, "surfaces", true);
        put_layers(writer, model);
        finish(writer, &writer->coatings, "surfaces", grows);
        finish(writer, &writer->surfaces, "surfaces", grows);
    }
    *open = grows ? writer : NULL;
    tl_shape_writer_destroy(grows ? NULL : writer);
    return meshes;
}

/* ---- Pieces ---- */

/* One whose mesh is the next. */
static void add_shard(shape_writer *writer, const tl_collider_def *collider)
{
    add_form(writer, collider);
    tl_table_integer(&writer->links, TL_LINK_MESH, writer->mesh_count);
    tl_table_integer(&writer->links, TL_LINK_MESH_COUNT, 1);
    tl_table_integer(&writer->links, TL_LINK_LOOK, -1);
    writer->collider_count++;
}

int64_t tl_shape_writer_add(shape_writer *writer, const tl_body_def *piece)
{
    for (size_t i = 0; i < piece->collider_count; i++) {
        add_shard(writer, &piece->colliders[i]);
        add_hull(writer, piece->colliders[i].shape.hulls, (tl_bounds){0});
    }
    return (int64_t)(writer->collider_count - piece->collider_count);
}

int64_t tl_shape_writer_add_recorded(shape_writer *writer, const tl_recorded_body *piece)
{
    for (const tl_recorded_shape *one = piece->shapes; one < piece->shapes + piece->shape_count;
         one++) {
        if (one->shape.type != TL_SHAPE_HULL || one->mesh_count != 1) {
            return -1;
        }
        const tl_collider_def collider = {
            .shape = {.type = TL_SHAPE_HULL, .pose.rotation = TL_QUAT_IDENTITY},
            .finish = {.collide = one->surfaces->collide,
                       .filter.intersection = one->surfaces->intersection},
            .visible = one->visible};
        add_shard(writer, &collider);
        add_mesh(writer, one->meshes, (tl_bounds){0});
    }
    return (int64_t)(writer->collider_count - piece->shape_count);
}

void tl_shape_writer_settle(shape_writer *writer)
{
    tl_table_append(&writer->colliders);
    tl_table_append(&writer->links);
    tl_table_append(&writer->offsets);
    tl_table_append(&writer->origins);
    tl_table_append(&writer->vertices);
    append_faces(writer);
    if (writer->layered) {
        tl_table_append(&writer->coatings);
        tl_table_append(&writer->surfaces);
    }
}
