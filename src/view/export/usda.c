/* USD as text. A time code is one recorded frame. A body that moves is an instance of a model,
 * which refers to a shape. */
#define _GNU_SOURCE
#include "base/text.h"
#include "view/export/print.h"
#include "view/export/usda_parts.h"
#include "view/export/writers.h"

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

/* Leaves the prim's metadata open. */
static void begin_prim(const tl_usd_layer *self, const char *type, const tl_actor *actor)
{
    fprintf(self->out, "        def %s \"%s\" (\n            displayName = ", type, actor->label);
    tl_print_text(self->out, escape_string, actor->name);
}

static void bind_material(const tl_usd_layer *self, const tl_actor *actor)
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

static void describe_mesh(const tl_usd_layer *self, const tl_actor *actor)
{
    fputs("            uniform token subdivisionScheme = \"none\"\n", self->out);
    if (actor->kind >= TL_ACTOR_DEFORMABLE && self->stage->two_sided) {
        fputs("            uniform bool doubleSided = 1\n", self->out);
    }
}

static tl_status write_actor(tl_usd_layer *self, const tl_actor *actor, tl_error *error)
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
        TL_TRY(tl_usd_write_piece(self, actor, error));
    }
    return tl_usd_pour_attributes(self, error);
}

/* Beside faces, they get a label that no actor has: only those of their own making have a __. */
static tl_status write_strands(tl_usd_layer *self, const tl_actor *actor, tl_error *error)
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
        tl_usd_write_curves(self, actor->spacing, &strand_count);
        TL_TRY(tl_outputs_health(self->outputs, error));
    }
    return tl_usd_pour_attributes(self, error);
}

static tl_status write_unposed(tl_usd_layer *self, const tl_actor *actor, tl_error *error)
{
    if (actor->has_faces || !actor->has_strands) {
        const tl_status status = write_actor(self, actor, error);
        tl_triangles_free(&self->last);
        TL_TRY(status);
    }
    return actor->has_strands ? write_strands(self, actor, error) : TL_OK;
}

/* They stand in a class, so that only their instances show. */
static tl_status write_models(tl_usd_layer *self, tl_error *error)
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
            TL_TRY(tl_usd_write_piece(self, actor, error));
            TL_TRY(tl_usd_pour_attributes(self, error));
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

static void write_keys(const tl_usd_layer *self, bool rotations)
{
    const tl_course *course = &self->stage->course;
    const bool animated = course->key_count > 1;
    FILE *out = self->out;
    fprintf(out, "            %s%s",
            rotations ? "quatf xformOp:orient" : "double3 xformOp:translate",
            animated ? ".timeSamples = {" : " = ");
    for (const tl_course_key *key = course->keys; key < course->keys + course->key_count; key++) {
        if (animated) {
            tl_print_rounded(out, tl_usd_time_code(self, key->frame), TL_WORLD_DIGITS);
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

static tl_status write_instance(tl_usd_layer *self, const tl_actor *actor, tl_error *error)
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
            fprintf(out, "%.15g:\"invisible\",", tl_usd_time_code(self, 0));
        }
        if (course->end > 0) {
            fprintf(out, "%.15g:\"inherited\",", tl_usd_time_code(self, course->first));
        }
        if (course->end < self->stage->frames.count) {
            fprintf(out, "%.15g:\"invisible\",", tl_usd_time_code(self, course->end));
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

static void write_head(const tl_usd_layer *self)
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
            stage->dimensions == 3 ? 'Z' : 'Y', self->rate, self->rate,
            floor(tl_usd_time_code(self, 0)), ceil(tl_usd_time_code(self, stage->frames.count - 1)),
            stage->anchor.x, stage->anchor.y, stage->anchor.z);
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
    tl_usd_layer self = {.stage = stage,
                         .outputs = outputs,
                         .out = outputs->latest->stream,
                         .rate = tl_usd_tidy(1 / stage->frames.interval)};
    TL_TRY(tl_outputs_spools(outputs, self.spools, TL_USD_SPOOL_COUNT, error));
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
