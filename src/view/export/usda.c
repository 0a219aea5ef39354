/* USD as text. A time code is one recorded frame. All the samples of an attribute must stand
 * together, so each attribute gathers in a spool while the frames go by. A body that moves
 * is an instance of a model, which refers to a shape. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "view/export/print.h"
#include "view/export/writers.h"

enum {
    EXTENT,
    POINTS,
    NORMALS,
    COUNTS,
    INDICES,
    WIDTHS,
    FIRST_ATTRIBUTE,
    SPOOL_COUNT = FIRST_ATTRIBUTE + TL_MOST_ATTRIBUTES
};

typedef struct layer {
    tl_stage *stage;
    tl_outputs *outputs;
    FILE *out;
    FILE *spools[SPOOL_COUNT];
    bool begun[SPOOL_COUNT];
    double rate;   /* time codes a second */
    bool animated; /* the actor being written */
    size_t frame;
    tl_triangles last; /* a deformable's, as its faces were last written */
} layer;

static void escape_string(tl_buffer *out, const char *text)
{
    tl_buffer_append_text(out, "\"");
    for (uint32_t c = tl_text_next(&text); c != 0; c = tl_text_next(&text)) {
        if (c == '"' || c == '\\') {
            tl_buffer_print(out, "\\%c", (int)c);
        } else {
            tl_text_append_character(out, c < ' ' ? ' ' : c);
        }
    }
    tl_buffer_append_text(out, "\"");
}

/* Without the rounding that would make 20 into 19.999999999999996. */
static double tidy(double value)
{
    return fabs(value - rint(value)) < 1e-6 && value > 0.5 ? rint(value) : value;
}

static double time_code(const layer *self, size_t frame)
{
    return tidy(tl_frame_range_time(&self->stage->frames, frame) * self->rate);
}

/* Starts this frame's value of an attribute, up to the bracket that the caller must close. */
static FILE *begin_sample(layer *self, int spool, const char *declaration, bool by_vertex)
{
    FILE *out = self->spools[spool];
    if (!self->begun[spool] && by_vertex) {
        fprintf(out, "            %s (interpolation = \"vertex\")\n", declaration);
    }
    if (!self->begun[spool]) {
        fprintf(out, "            %s%s", declaration,
                self->animated ? ".timeSamples = {\n" : " = ");
    }
    self->begun[spool] = true;
    if (self->animated) {
        fprintf(out, "                %.15g: ", time_code(self, self->frame));
    }
    fputs("[", out);
    return out;
}

static void end_sample(const layer *self, FILE *out)
{
    fputs(self->animated ? "],\n" : "]\n", out);
}

static void write_vectors(layer *self, int spool, const char *declaration, const tl_vec3 *vectors,
                          size_t count, int digits)
{
    FILE *out = begin_sample(self, spool, declaration, spool == NORMALS);
    for (size_t i = 0; i < count; i++) {
        fputs_unlocked(i > 0 ? ",(" : "(", out);
        tl_print_vector(out, vectors[i], digits, ",");
        fputc_unlocked(')', out);
    }
    end_sample(self, out);
}

static void write_matrix(FILE *out, const float symmetric[TL_WIDEST_FIELD])
{
    static const int rows[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};
    for (int i = 0; i < 3; i++) {
        fputs_unlocked(i > 0 ? "),(" : "((", out);
        tl_print_vector(
            out, (tl_vec3){symmetric[rows[i][0]], symmetric[rows[i][1]], symmetric[rows[i][2]]},
            TL_FLOAT_DIGITS, ",");
    }
    fputs_unlocked("))", out);
}

static void write_attribute(layer *self, size_t index)
{
    const tl_attribute_rows *attribute = &self->stage->piece.attributes[index];
    const bool id = strcmp(attribute->name, tl_particle_field_name(TL_PARTICLE_ID)) == 0;
    const bool velocity =
        strcmp(attribute->name, tl_particle_field_name(TL_PARTICLE_VELOCITY)) == 0;
    if (attribute->whole && !id) {
        return; /* a fluid's or a deformable's number: each is a prim of its own */
    }
    char primvar[64];
    snprintf(primvar, sizeof primvar, "%s[] primvars:%s",
             attribute->width == 1   ? "float"
             : attribute->width == 3 ? "vector3f"
                                     : "matrix3d",
             attribute->name);
    const char *declaration = id ? "int64[] ids" : velocity ? "vector3f[] velocities" : primvar;
    FILE *out = begin_sample(self, FIRST_ATTRIBUTE + (int)index, declaration, !id && !velocity);
    const size_t size = tl_attribute_row_size(attribute);
    for (size_t offset = 0; offset < attribute->values.length; offset += size) {
        union {
            int64_t whole;
            float real[TL_WIDEST_FIELD];
        } row = {0};
        memcpy(&row, attribute->values.bytes + offset, size);
        fputs_unlocked(offset > 0 ? "," : "", out);
        if (attribute->whole) {
            tl_print_integer(out, row.whole);
        } else if (attribute->width == 1) {
            tl_print_rounded(out, row.real[0], TL_FLOAT_DIGITS);
        } else if (attribute->width == TL_WIDEST_FIELD) {
            write_matrix(out, row.real);
        } else {
            fputc_unlocked('(', out);
            tl_print_vector(out, (tl_vec3){row.real[0], row.real[1], row.real[2]}, TL_FLOAT_DIGITS,
                            ",");
            fputc_unlocked(')', out);
        }
    }
    end_sample(self, out);
}

/* A width for each point, since not every reader takes one for all. */
static void write_widths(layer *self, double width, size_t count)
{
    FILE *out = begin_sample(self, WIDTHS, "float[] widths", true);
    for (size_t i = 0; i < count; i++) {
        fputs_unlocked(i > 0 ? "," : "", out);
        tl_print_rounded(out, width, TL_MESH_DIGITS);
    }
    end_sample(self, out);
}

static void write_particles(layer *self, double width)
{
    const tl_piece *piece = &self->stage->piece;
    write_widths(self, width, piece->mesh.vertex_count);
    for (size_t i = 0; i < piece->attribute_count; i++) {
        write_attribute(self, i);
    }
}

static void write_normals(layer *self)
{
    const tl_triangles *mesh = &self->stage->piece.mesh;
    tl_vec3 *normals = tl_triangles_normals(mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const tl_vec3 fine = tl_vec3_scale(normals[i], 1e4);
        normals[i] = tl_vec3_scale((tl_vec3){rint(fine.x), rint(fine.y), rint(fine.z)}, 1e-4);
    }
    write_vectors(self, NORMALS, "normal3f[] normals", normals, mesh->vertex_count, TL_MESH_DIGITS);
    free(normals);
}

static void write_faces(layer *self)
{
    const tl_triangles *mesh = &self->stage->piece.mesh;
    FILE *counts = begin_sample(self, COUNTS, "int[] faceVertexCounts", false);
    FILE *indices = begin_sample(self, INDICES, "int[] faceVertexIndices", false);
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        if (i % 3 == 0) {
            fputs_unlocked(i > 0 ? ",3" : "3", counts);
        }
        fputs_unlocked(i > 0 ? "," : "", indices);
        tl_print_integer(indices, mesh->corners[i]);
    }
    end_sample(self, counts);
    end_sample(self, indices);
}

/* Its faces get a sample only where they change, so that readers see one mesh that moves. */
static void write_deformable(layer *self)
{
    const tl_piece *piece = &self->stage->piece;
    if (piece->smooth) {
        write_normals(self);
    }
    if (self->frame == 0 || !tl_triangles_are_alike(&piece->mesh, &self->last)) {
        write_faces(self);
        tl_triangles_clear(&self->last);
        tl_triangles_append(&self->last, &piece->mesh);
    }
    for (size_t i = 0; i < piece->attribute_count; i++) {
        write_attribute(self, i);
    }
}

static tl_status write_piece(layer *self, const tl_actor *actor, tl_error *error)
{
    tl_triangles *mesh = &self->stage->piece.mesh;
    const bool particles = actor->kind == TL_ACTOR_PARTICLES;
    if (actor->kind == TL_ACTOR_BODY) {
        tl_triangles_split_creases(mesh);
    }
    const tl_bounds bounds = tl_bounds_widen(tl_bounds_of(mesh->vertices, mesh->vertex_count),
                                             particles ? actor->spacing / 2 : 0);
    const tl_vec3 corners[2][2] = {{{0, 0, 0}, {0, 0, 0}}, {bounds.min, bounds.max}};
    const int digits = actor->kind == TL_ACTOR_SURFACE ? TL_MESH_DIGITS : TL_FLOAT_DIGITS;
    write_vectors(self, EXTENT, "float3[] extent", corners[mesh->vertex_count > 0], 2, digits);
    write_vectors(self, POINTS, "point3f[] points", mesh->vertices, mesh->vertex_count, digits);
    if (particles) {
        write_particles(self, actor->spacing);
    } else if (actor->kind == TL_ACTOR_DEFORMABLE) {
        write_deformable(self);
    } else {
        write_normals(self);
        write_faces(self);
    }
    return tl_outputs_health(self->outputs, error);
}

static tl_status pour_attributes(layer *self, tl_error *error)
{
    for (int i = 0; i < SPOOL_COUNT; i++) {
        if (self->begun[i]) {
            TL_TRY(tl_outputs_pour(self->outputs, self->spools[i], error));
            fputs(self->animated ? "            }\n" : "", self->out);
        }
        self->begun[i] = false;
    }
    fputs("        }\n", self->out);
    return TL_OK;
}

/* Leaves the prim's metadata open. */
static void begin_prim(const layer *self, const char *type, const tl_actor *actor)
{
    fprintf(self->out, "        def %s \"%s\" (\n            displayName = ", type, actor->label);
    tl_print_text(self->out, escape_string, actor->name);
}

static void bind_material(const layer *self, const tl_actor *actor)
{
    const tl_material *material = &self->stage->materials[actor->material];
    fprintf(self->out,
            "\n            prepend apiSchemas = [\"MaterialBindingAPI\"]\n        )\n        {\n"
            "            rel material:binding = </talus/materials/%s>\n"
            "            color3f[] primvars:displayColor = [(%.4g, %.4g, %.4g)]\n"
            "            float[] primvars:displayOpacity = [%.4g]\n",
            material->name, (double)material->color[0], (double)material->color[1],
            (double)material->color[2], (double)material->opacity);
}

static void describe_mesh(const layer *self, const tl_actor *actor)
{
    fputs("            uniform token subdivisionScheme = \"none\"\n", self->out);
    if (actor->kind >= TL_ACTOR_DEFORMABLE && self->stage->two_sided) {
        fputs("            uniform bool doubleSided = 1\n", self->out);
    }
}

static tl_status write_actor(layer *self, const tl_actor *actor, tl_error *error)
{
    begin_prim(self, actor->kind == TL_ACTOR_PARTICLES ? "Points" : "Mesh", actor);
    bind_material(self, actor);
    if (actor->kind != TL_ACTOR_PARTICLES) {
        describe_mesh(self, actor);
    }
    const size_t count = tl_stage_frames_of(self->stage, actor);
    self->animated = count > 1;
    for (self->frame = 0; self->frame < count; self->frame++) {
        TL_TRY(tl_stage_load(self->stage, actor, self->frame, error));
        TL_TRY(write_piece(self, actor, error));
    }
    return pour_attributes(self, error);
}

/* Strands that follow each other make one curve. `counts` gets how many points each has. */
static void trace_curves(const tl_piece *piece, tl_buffer *counts, tl_triangles *points)
{
    const uint32_t *ends = tl_piece_lines(piece);
    size_t start = 0;
    for (size_t i = 0; i < piece->strand_count; i++, ends += 2) {
        if (points->vertex_count == start) {
            tl_triangles_add_vertex(points, piece->mesh.vertices[ends[0]]);
        }
        tl_triangles_add_vertex(points, piece->mesh.vertices[ends[1]]);
        if (i + 1 == piece->strand_count || ends[2] != ends[1]) {
            tl_buffer_print(counts, "%s%zu", start > 0 ? "," : "", points->vertex_count - start);
            start = points->vertex_count;
        }
    }
}

static void write_curves(layer *self, double width, size_t *strand_count)
{
    const tl_piece *piece = &self->stage->piece;
    tl_buffer counts = {0};
    tl_triangles points = {0};
    trace_curves(piece, &counts, &points);
    const tl_bounds bounds =
        tl_bounds_widen(tl_bounds_of(points.vertices, points.vertex_count), width / 2);
    const tl_vec3 corners[2][2] = {{{0, 0, 0}, {0, 0, 0}}, {bounds.min, bounds.max}};
    write_vectors(self, EXTENT, "float3[] extent", corners[points.vertex_count > 0], 2,
                  TL_FLOAT_DIGITS);
    write_vectors(self, POINTS, "point3f[] points", points.vertices, points.vertex_count,
                  TL_FLOAT_DIGITS);
    if (piece->strand_count != *strand_count) {
        FILE *out = begin_sample(self, COUNTS, "int[] curveVertexCounts", false);
        fputs(tl_buffer_text(&counts), out);
        end_sample(self, out);
        write_widths(self, width, points.vertex_count);
    }
    *strand_count = piece->strand_count;
    tl_buffer_free(&counts);
    tl_triangles_free(&points);
}

/* Beside faces, they get a label that no actor has: only those of their own making have a __. */
static tl_status write_strands(layer *self, const tl_actor *actor, tl_error *error)
{
    char label[128];
    snprintf(label, sizeof label, "%s%s", actor->label, actor->has_faces ? "__strands" : "");
    begin_prim(self, "BasisCurves", &(tl_actor){.name = actor->name, .label = label});
    bind_material(self, actor);
    fputs("            uniform token type = \"linear\"\n", self->out);
    const size_t count = self->stage->frames.count;
    size_t strand_count = SIZE_MAX;
    self->animated = count > 1;
    for (self->frame = 0; self->frame < count; self->frame++) {
        TL_TRY(tl_stage_load(self->stage, actor, self->frame, error));
        write_curves(self, actor->spacing, &strand_count);
        TL_TRY(tl_outputs_health(self->outputs, error));
    }
    return pour_attributes(self, error);
}

static tl_status write_unposed(layer *self, const tl_actor *actor, tl_error *error)
{
    if (actor->has_faces || !actor->has_strands) {
        const tl_status status = write_actor(self, actor, error);
        tl_triangles_free(&self->last);
        TL_TRY(status);
    }
    return actor->has_strands ? write_strands(self, actor, error) : TL_OK;
}

/* They stand in a class, so that only their instances show. */
static tl_status write_models(layer *self, tl_error *error)
{
    tl_stage *stage = self->stage;
    bool begun = false;
    self->animated = false;
    for (size_t i = 0; i < stage->actor_count; i++) {
        const tl_actor *actor = &stage->actors[i];
        if (!actor->posed || actor->model != i) {
            continue;
        }
        fputs(begun ? "" : "    }\n    class \"models\"\n    {\n", self->out);
        begun = true;
        if (actor->shape == i) {
            fprintf(self->out, "        def Mesh \"shape_%zu\"\n        {\n", i);
            describe_mesh(self, actor);
            TL_TRY(tl_stage_load_shape(stage, actor, error));
            TL_TRY(write_piece(self, actor, error));
            TL_TRY(pour_attributes(self, error));
        }
        fprintf(self->out,
                "        def Xform \"model_%zu\" {\n        def Mesh \"shape\" (\n"
                "            references = </talus/models/shape_%zu>",
                i, actor->shape);
        bind_material(self, actor);
        fputs("        }\n        }\n", self->out);
    }
    return TL_OK;
}

static void write_keys(const layer *self, bool rotations)
{
    const tl_course *course = &self->stage->course;
    const bool animated = course->key_count > 1;
    FILE *out = self->out;
    fprintf(out, "            %s%s",
            rotations ? "quatf xformOp:orient" : "double3 xformOp:translate",
            animated ? ".timeSamples = {" : " = ");
    for (const tl_course_key *key = course->keys; key < course->keys + course->key_count; key++) {
        if (animated) {
            tl_print_rounded(out, time_code(self, key->frame), TL_WORLD_DIGITS);
            fputc_unlocked(':', out);
        }
        fputc_unlocked('(', out);
        const tl_quat q = key->pose.rotation;
        if (rotations) {
            tl_print_rounded(out, q.w, TL_MESH_DIGITS);
            fputc_unlocked(',', out);
        }
        tl_print_vector(out, rotations ? (tl_vec3){q.x, q.y, q.z} : key->pose.position,
                        rotations ? TL_MESH_DIGITS : TL_FLOAT_DIGITS, ",");
        fputs_unlocked(animated ? ")," : ")", out);
    }
    fputs(animated ? "}\n" : "\n", out);
}

static tl_status write_instance(layer *self, const tl_actor *actor, tl_error *error)
{
    TL_TRY(tl_stage_load_course(self->stage, actor, error));
    const tl_course *course = &self->stage->course;
    FILE *out = self->out;
    const tl_vec3 scale = tl_stage_scale(self->stage, actor->source);
    begin_prim(self, "Xform", actor);
    fprintf(
        out,
        "\n            instanceable = true\n            references = </talus/models/model_%zu>\n"
        "        )\n        {\n            uniform token[] xformOpOrder = "
        "[\"xformOp:translate\", \"xformOp:orient\"%s]\n",
        actor->model, scale.x != 1 ? ", \"xformOp:scale\"" : "");
    if (scale.x != 1) {
        fprintf(out, "            float3 xformOp:scale = (%.7g, %.7g, %.7g)\n", scale.x, scale.y,
                scale.z);
    }
    write_keys(self, false);
    write_keys(self, true);
    if (course->end - course->first < self->stage->frames.count) {
        fputs("            token visibility.timeSamples = {", out);
        if (course->first > 0) {
            fprintf(out, "%.15g:\"invisible\",", time_code(self, 0));
        }
        if (course->end > 0) {
            fprintf(out, "%.15g:\"inherited\",", time_code(self, course->first));
        }
        if (course->end < self->stage->frames.count) {
            fprintf(out, "%.15g:\"invisible\",", time_code(self, course->end));
        }
        fputs("}\n", out);
    }
    fputs("        }\n", out);
    return tl_outputs_health(self->outputs, error);
}

/* In UsdPreviewSurface, what is not opaque refracts by its `ior`. */
static void write_material(FILE *out, const tl_material *material)
{
    fprintf(out,
            "        def Material \"%s\"\n        {\n"
            "            token outputs:surface.connect = "
            "</talus/materials/%s/shader.outputs:surface>\n"
            "            def Shader \"shader\"\n            {\n"
            "                uniform token info:id = \"UsdPreviewSurface\"\n"
            "                color3f inputs:diffuseColor = (%.4g, %.4g, %.4g)\n"
            "                float inputs:roughness = %.4g\n"
            "                float inputs:opacity = %.4g\n"
            "                float inputs:ior = %.4g\n"
            "                token outputs:surface\n            }\n        }\n",
            material->name, material->name, (double)material->color[0], (double)material->color[1],
            (double)material->color[2], (double)material->roughness,
            material->refracts ? 0.6 : (double)material->opacity,
            material->refracts ? TL_WATER_REFRACTION : 1.5);
}

static void write_head(const layer *self)
{
    const tl_stage *stage = self->stage;
    fputs("#usda 1.0\n(\n    doc = ", self->out);
    tl_print_text(self->out, escape_string, stage->title);
    fprintf(self->out,
            "\n    defaultPrim = \"talus\"\n    metersPerUnit = 1\n    upAxis = \"%c\"\n"
            "    framesPerSecond = %.15g\n    timeCodesPerSecond = %.15g\n"
            "    startTimeCode = %.15g\n    endTimeCode = %.15g\n)\n\n"
            "def Xform \"talus\"\n{\n    double3 xformOp:translate = (%.17g, %.17g, %.17g)\n"
            "    uniform token[] xformOpOrder = [\"xformOp:translate\"]\n"
            "    def Scope \"materials\"\n    {\n",
            stage->dimensions == 3 ? 'Z' : 'Y', self->rate, self->rate, floor(time_code(self, 0)),
            ceil(time_code(self, stage->frames.count - 1)), stage->anchor.x, stage->anchor.y,
            stage->anchor.z);
    for (size_t i = 0; i < stage->material_count; i++) {
        write_material(self->out, &stage->materials[i]);
    }
}

tl_status tl_write_usda(tl_stage *stage, tl_outputs *outputs, tl_error *error)
{
    static const char *const scopes[] = {
        [TL_ACTOR_PARTICLES] = "particles",
        [TL_ACTOR_SURFACE] = "surfaces",
        [TL_ACTOR_DEFORMABLE] = "deformables",
        [TL_ACTOR_BODY] = "bodies",
    };
    TL_TRY(tl_outputs_open(outputs, stage->options->path, error));
    layer self = {.stage = stage,
                  .outputs = outputs,
                  .out = outputs->latest->stream,
                  .rate = tidy(1 / stage->frames.interval)};
    TL_TRY(tl_outputs_spools(outputs, self.spools, SPOOL_COUNT, error));
    write_head(&self);
    TL_TRY(write_models(&self, error));
    for (size_t i = 0; i < stage->actor_count; i++) {
        const tl_actor *actor = &stage->actors[i];
        if (i == 0 || actor->kind != actor[-1].kind) {
            fprintf(self.out, "    }\n    def Scope \"%s\"\n    {\n", scopes[actor->kind]);
        }
        TL_TRY((actor->posed ? write_instance : write_unposed)(&self, actor, error));
    }
    fputs("    }\n}\n", self.out);
    return TL_OK;
}
