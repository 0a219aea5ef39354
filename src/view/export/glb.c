/* Binary glTF. The format cannot change a mesh's triangles over time, so each frame of a liquid is
 * a node of its own, scaled to nothing outside its turn. Nor do renderers draw bare points, so each
 * particle is a small solid. A body that moves is one node, and copies share their mesh. */
#include <stdlib.h>

#include "base/text.h"
#include "view/export/glb_morph.h"
#include "view/export/tessellate.h"
#include "view/export/writers.h"

enum {
    MOST_FINE_BEADS = 10000
};

/* Of its particle's volume: a ball one spacing across. */
static const double bead_share = M_PI / 6;

/* All frames of an actor share the normals and indices of its beads. */
typedef struct beads {
    tl_triangles shape;
    size_t capacity; /* beads that the two views serve */
    size_t normal_view, index_view;
} beads;

/* Numbers in the file's lists, for the first posed actor of a shape, and of a model. */
typedef struct geometry {
    size_t positions, normals, indices;
    size_t mesh; /* SIZE_MAX if there are no triangles */
} geometry;

typedef struct scene {
    tl_stage *stage;
    tl_glb file;
    beads beads;
    geometry *shared; /* by actor */
} scene;

/* Returns the vector as it is stored, as bounds. */
static tl_bounds write_vector(scene *self, tl_vec3 vector)
{
    const tl_vec3 v = tl_glb_upright(self->stage, vector);
    const float row[3] = {(float)v.x, (float)v.y, (float)v.z};
    fwrite_unlocked(row, sizeof row, 1, self->file.binary);
    return (tl_bounds){v, v};
}

/* Views of the normals and indices of `copies` copies of a mesh. */
static size_t write_normals(scene *self, const tl_triangles *mesh, size_t copies)
{
    const int64_t start = ftello(self->file.binary);
    tl_vec3 *normals = tl_triangles_normals(mesh);
    for (size_t i = 0; i < copies * mesh->vertex_count; i++) {
        write_vector(self, normals[i % mesh->vertex_count]);
    }
    free(normals);
    return tl_glb_view(&self->file, start, TL_GLB_VERTICES);
}

static size_t write_indices(scene *self, const tl_triangles *mesh, size_t copies)
{
    const int64_t start = ftello(self->file.binary);
    for (size_t copy = 0; copy < copies; copy++) {
        for (size_t i = 0; i < 3 * mesh->count; i++) {
            const uint32_t index = (uint32_t)(copy * mesh->vertex_count) + mesh->corners[i];
            fwrite_unlocked(&index, sizeof index, 1, self->file.binary);
        }
    }
    return tl_glb_view(&self->file, start, TL_GLB_INDICES);
}

/* An accessor of the vertices of `mesh`, scaled and then set at each of `places`. */
static size_t write_positions(scene *self, const tl_triangles *mesh, double scale,
                              const tl_vec3 *places, size_t count)
{
    const int64_t start = ftello(self->file.binary);
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (size_t copy = 0; copy < count; copy++) {
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            const tl_vec3 vertex = tl_vec3_add_scaled(places[copy], mesh->vertices[i], scale);
            bounds = tl_bounds_join(bounds, write_vector(self, vertex));
        }
    }
    const size_t view = tl_glb_view(&self->file, start, TL_GLB_VERTICES);
    return tl_glb_accessor(&self->file, view, 3, count * mesh->vertex_count, &bounds);
}

static void provide_beads(scene *self, size_t count)
{
    beads *shared = &self->beads;
    if (count <= shared->capacity) {
        return;
    }
    shared->capacity = count > 2 * shared->capacity ? count : 2 * shared->capacity;
    tl_triangles_clear(&shared->shape);
    tl_tessellate_bead(&shared->shape, shared->capacity <= MOST_FINE_BEADS);
    shared->normal_view = write_normals(self, &shared->shape, shared->capacity);
    shared->index_view = write_indices(self, &shared->shape, shared->capacity);
}

/* Writes the stage's piece, which must not be empty. */
static geometry write_geometry(scene *self, const tl_actor *actor)
{
    tl_triangles *mesh = &self->stage->piece.mesh;
    size_t copies = 1;
    size_t positions = 0;
    size_t views[2];
    if (actor->kind == TL_ACTOR_PARTICLES) {
        copies = mesh->vertex_count;
        provide_beads(self, copies);
        positions = write_positions(self, &self->beads.shape, cbrt(bead_share) * actor->spacing,
                                    mesh->vertices, copies);
        mesh = &self->beads.shape;
        views[0] = self->beads.normal_view;
        views[1] = self->beads.index_view;
    } else {
        if (actor->kind == TL_ACTOR_BODY || self->stage->dimensions == 2) {
            tl_triangles_split_creases(mesh);
        }
        positions = write_positions(self, mesh, 1, &(tl_vec3){0, 0, 0}, 1);
        views[0] = write_normals(self, mesh, 1);
        views[1] = write_indices(self, mesh, 1);
    }
    tl_glb *file = &self->file;
    const size_t normals = tl_glb_accessor(file, views[0], 3, copies * mesh->vertex_count, NULL);
    const size_t indices = tl_glb_accessor(file, views[1], 0, copies * 3 * mesh->count, NULL);
    return (geometry){positions, normals, indices, 0};
}

static size_t write_mesh(scene *self, geometry parts, size_t material)
{
    fprintf(tl_glb_item(&self->file, TL_GLB_MESHES),
            "{\"primitives\":[{\"attributes\":{\"POSITION\":%zu,\"NORMAL\":%zu},\"indices\":%zu,"
            "\"material\":%zu}]}",
            parts.positions, parts.normals, parts.indices, material);
    return self->file.counts[TL_GLB_MESHES] - 1;
}

static tl_status write_frame(scene *self, const tl_actor *actor, size_t frame, bool animated,
                             tl_error *error)
{
    tl_stage *stage = self->stage;
    TL_TRY(tl_stage_load(stage, actor, frame, error));
    tl_buffer name = {0};
    tl_buffer_append_text(&name, actor->name);
    if (animated) {
        tl_buffer_print(&name, " %04zu", stage->frames.first + frame);
        tl_glb_show(&self->file, stage, self->file.counts[TL_GLB_NODES], frame, frame + 1);
    }
    FILE *out = tl_glb_node(&self->file, name.bytes);
    tl_buffer_free(&name);
    if (stage->piece.mesh.vertex_count > 0) {
        fprintf(out, ",\"mesh\":%zu",
                write_mesh(self, write_geometry(self, actor), actor->material));
    }
    if (!actor->still) {
        fprintf(out, ",\"extras\":{\"time\":%.15g}", tl_frame_range_time(&stage->frames, frame));
    }
    fputs(frame > 0 ? ",\"scale\":[0,0,0]}" : "}", out);
    return tl_glb_health(&self->file, error);
}

static tl_status write_posed(scene *self, const tl_actor *actor, tl_error *error)
{
    tl_stage *stage = self->stage;
    const size_t index = (size_t)(actor - stage->actors);
    geometry *shared = self->shared;
    if (actor->shape == index) {
        TL_TRY(tl_stage_load_shape(stage, actor, error));
        shared[index] = stage->piece.mesh.count > 0 ? write_geometry(self, actor)
                                                    : (geometry){.mesh = SIZE_MAX};
    }
    if (actor->model == index) {
        const geometry parts = shared[actor->shape];
        shared[index].mesh =
            parts.mesh != SIZE_MAX ? write_mesh(self, parts, actor->material) : SIZE_MAX;
    }
    TL_TRY(tl_stage_load_course(stage, actor, error));
    const tl_course *course = &stage->course;
    const size_t node = self->file.counts[TL_GLB_NODES];
    const tl_vec3 scale = tl_stage_scale(stage, actor->source);
    if (course->key_count > 1) {
        tl_glb_move(&self->file, stage, node);
    }
    if (course->end > 0 && course->end - course->first < stage->frames.count) {
        tl_glb_show_scaled(&self->file, stage, node, course->first, course->end, scale);
    }
    FILE *out = tl_glb_node(&self->file, actor->name);
    if (shared[actor->model].mesh != SIZE_MAX) {
        fprintf(out, ",\"mesh\":%zu", shared[actor->model].mesh);
    }
    const tl_pose pose = tl_glb_upright_pose(stage, course->keys[0].pose);
    fprintf(out, ",\"translation\":[%.9g,%.9g,%.9g],\"rotation\":[%.9g,%.9g,%.9g,%.9g]",
            pose.position.x, pose.position.y, pose.position.z, pose.rotation.x, pose.rotation.y,
            pose.rotation.z, pose.rotation.w);
    if (course->first > 0 || course->end == 0) {
        fputs(",\"scale\":[0,0,0]", out);
    } else if (scale.x != 1) {
        fprintf(out, ",\"scale\":[%.7g,%.7g,%.7g]", scale.x, scale.y, scale.z);
    }
    fputs("}", out);
    return tl_glb_health(&self->file, error);
}

/* The actor's own node is the last that this writes. */
static tl_status write_actor(scene *self, const tl_actor *actor, tl_error *error)
{
    if (actor->kind == TL_ACTOR_DEFORMABLE) {
        return tl_glb_write_deformable(&self->file, self->stage, actor, error);
    }
    if (actor->posed) {
        return write_posed(self, actor, error);
    }
    const size_t count = tl_stage_frames_of(self->stage, actor);
    const size_t first = self->file.counts[TL_GLB_NODES];
    self->beads.capacity = 0;
    for (size_t frame = 0; frame < count; frame++) {
        TL_TRY(write_frame(self, actor, frame, count > 1, error));
    }
    if (count > 1) {
        FILE *out = tl_glb_node(&self->file, actor->name);
        for (size_t i = 0; i < count; i++) {
            fprintf(out, "%s%zu", i == 0 ? ",\"children\":[" : ",", first + i);
        }
        fputs("]}", out);
    }
    return TL_OK;
}

static void write_material(scene *self, const tl_material *material)
{
    FILE *out = tl_glb_item(&self->file, TL_GLB_MATERIALS);
    fprintf(out,
            "{\"name\":\"%s\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[%.4g,%.4g,%.4g,%.4g],"
            "\"metallicFactor\":0,\"roughnessFactor\":%.4g}",
            material->name, (double)material->color[0], (double)material->color[1],
            (double)material->color[2], (double)material->opacity, (double)material->roughness);
    if (self->stage->dimensions == 2 || self->stage->two_sided) {
        fputs(",\"doubleSided\":true", out);
    }
    if (material->opacity < 1) {
        fputs(",\"alphaMode\":\"BLEND\"", out);
    }
    if (material->refracts) {
        fprintf(out,
                ",\"extensions\":{\"KHR_materials_transmission\":{\"transmissionFactor\":0.9},"
                "\"KHR_materials_ior\":{\"ior\":%g}}",
                TL_WATER_REFRACTION);
    }
    fputs("}", out);
}

/* `text` is scratch. */
static tl_status write_scene(scene *self, tl_buffer *text, tl_error *error)
{
    const tl_stage *stage = self->stage;
    for (size_t i = 0; i < stage->material_count; i++) {
        write_material(self, &stage->materials[i]);
    }
    for (size_t i = 0; i < stage->actor_count; i++) {
        TL_TRY(write_actor(self, &stage->actors[i], error));
        tl_buffer_print(text, "%s%zu", i > 0 ? "," : "", self->file.counts[TL_GLB_NODES] - 1);
    }
    const size_t root = self->file.counts[TL_GLB_NODES];
    const tl_vec3 anchor = tl_glb_upright(stage, stage->anchor);
    fprintf(tl_glb_node(&self->file, "talus"),
            ",\"translation\":[%.17g,%.17g,%.17g],\"children\":[%s]}", anchor.x, anchor.y, anchor.z,
            tl_buffer_text(text));

    tl_buffer_truncate(text, 0);
    tl_buffer_append_text(text, "\"asset\":{\"version\":\"2.0\",\"generator\":\"talus\"}");
    bool refracts = false;
    for (size_t i = 0; i < stage->material_count; i++) {
        refracts |= stage->materials[i].refracts;
    }
    if (refracts) {
        tl_buffer_append_text(
            text, ",\"extensionsUsed\":[\"KHR_materials_transmission\",\"KHR_materials_ior\"]");
    }
    tl_buffer_print(text, ",\"scene\":0,\"scenes\":[{\"nodes\":[%zu],\"name\":", root);
    tl_text_json(text, stage->title);
    tl_buffer_append_text(text, "}]");
    return tl_glb_end(&self->file, text->bytes, error);
}

tl_status tl_write_glb(tl_stage *stage, tl_outputs *outputs, tl_error *error)
{
    scene self = {.stage = stage};
    TL_TRY(tl_outputs_open(outputs, stage->options->path, error));
    TL_TRY(tl_glb_begin(&self.file, outputs, error));
    self.shared = tl_allocate(stage->actor_count, sizeof *self.shared);
    tl_buffer text = {0};
    const tl_status status = write_scene(&self, &text, error);
    tl_buffer_free(&text);
    free(self.shared);
    tl_triangles_free(&self.beads.shape);
    return status;
}
