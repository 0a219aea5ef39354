/* Which fluids and bodies an export shows, under what names and in what materials. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "view/canvas/color.h"
#include "view/export/stage.h"

enum {
    LONGEST_LABEL = 48
};

static const tl_material solid = {"solid", {0.55F, 0.55F, 0.55F}, 0.6F, 1, false};
static const tl_material glass = {"glass", {0.8F, 0.85F, 0.9F}, 0.1F, 0.12F, false};

/* A name also selects its parts. */
static bool selects(const char *wanted, const char *name)
{
    const size_t length = strlen(wanted);
    return strncmp(wanted, name, length) == 0 && (name[length] == '\0' || name[length] == '/');
}

static bool is_wanted(const tl_stage *stage, const char *name)
{
    bool wanted = stage->options->only_count == 0;
    for (size_t i = 0; i < stage->options->only_count; i++) {
        wanted |= selects(stage->options->only[i], name);
    }
    return wanted;
}

static tl_status check_name(tl_stage *stage, const char *wanted, tl_error *error)
{
    const size_t count = stage->fluid_count + stage->body_count;
    const char **names = tl_arena_allocate(&stage->arena, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = i < stage->fluid_count ? stage->fluids[i].name
                                          : stage->bodies[i - stage->fluid_count].name;
        if (selects(wanted, names[i])) {
            return TL_OK;
        }
    }
    const tl_place place = {.file = tl_recording_info(stage->recording)->path};
    const char *nearest = tl_text_nearest(wanted, names, count);
    if (nearest != NULL) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "no body or fluid is named \"%s\"; did you mean \"%s\"?", wanted,
                          nearest);
    }
    return tl_fail_at(error, TL_BAD_INPUT, place, "no body or fluid is named \"%s\"", wanted);
}

static const char *keep_text(tl_stage *stage, tl_buffer *text)
{
    const char *kept = tl_arena_copy(&stage->arena, text->bytes, text->length);
    tl_buffer_free(text);
    return kept;
}

/* A name that will do is its own label. Others end in __ and the actor's number, which keeps them
 * apart since no name that will do has a __. */
static const char *label_for(tl_stage *stage, const char *name)
{
    tl_buffer label = {0};
    if (isdigit((unsigned char)name[0])) {
        tl_buffer_append_text(&label, "_");
    }
    const char *rest = name;
    for (uint32_t c = tl_text_next(&rest); c != 0 && label.length < LONGEST_LABEL;
         c = tl_text_next(&rest)) {
        tl_text_append_character(&label, c < 0x80 && isalnum((int)c) ? c : '_');
    }
    if (name[0] == '\0' || strcmp(tl_buffer_text(&label), name) != 0 || strstr(name, "__")) {
        tl_buffer_print(&label, "__%zu", stage->actor_count);
    }
    return keep_text(stage, &label);
}

static size_t add_material(tl_stage *stage, tl_material material)
{
    for (size_t i = 0; i < stage->material_count; i++) {
        if (stage->materials[i].name == material.name) {
            return i;
        }
    }
    stage->materials[stage->material_count] = material;
    return stage->material_count++;
}

static void add_actor(tl_stage *stage, tl_actor actor, tl_material material)
{
    actor.label = label_for(stage, actor.name);
    actor.material = add_material(stage, material);
    stage->actors[stage->actor_count++] = actor;
}

/* Light passes through a surface twice, so it is paler than its particles. */
static tl_material fluid_material(tl_stage *stage, size_t fluid, bool surface)
{
    tl_buffer name = {0};
    tl_buffer_print(&name, "%s_%zu", surface ? "liquid" : "particles", fluid);
    const tl_light light = tl_color_to_light(tl_color_category(fluid));
    const float white = surface ? 0.3F : 0;
    return (tl_material){
        .name = keep_text(stage, &name),
        .color = {white + (1 - white) * light.red, white + (1 - white) * light.green,
                  white + (1 - white) * light.blue},
        .roughness = surface ? 0.05F : 0.4F,
        .opacity = 1,
        .refracts = surface,
    };
}

static tl_status cast_fluids(tl_stage *stage, tl_actor_kind kind, tl_error *error)
{
    for (size_t i = 0; i < stage->fluid_count; i++) {
        const tl_recorded_fluid *fluid = &stage->fluids[i];
        if (!is_wanted(stage, fluid->name)) {
            continue;
        }
        if (!(fluid->fields >> TL_PARTICLE_POSITION & 1) || fluid->frame_count == 0) {
            return tl_fail_at(error, TL_BAD_INPUT,
                              (tl_place){.file = tl_recording_info(stage->recording)->path},
                              "holds no positions of the particles of \"%s\"; record them with "
                              "output.particles, or choose what else to export with --only",
                              fluid->name);
        }
        stage->fields &= fluid->fields;
        const bool surface = kind == TL_ACTOR_SURFACE;
        tl_buffer name = {0};
        tl_buffer_print(&name, "%s%s", fluid->name,
                        surface && stage->options->particles ? " surface" : "");
        const tl_actor actor = {
            .name = keep_text(stage, &name), .kind = kind, .source = i, .spacing = fluid->spacing};
        add_actor(stage, actor, fluid_material(stage, i, surface));
    }
    return TL_OK;
}

static void cast_body(tl_stage *stage, size_t index)
{
    const tl_recorded_body *body = &stage->bodies[index];
    bool visible = false;
    bool encloses = false;
    for (size_t i = 0; i < body->shape_count; i++) {
        visible |= body->shapes[i].visible;
        encloses |= body->shapes[i].visible && body->shapes[i].shape.type == TL_SHAPE_CONTAINER;
    }
    const size_t length = stage->casting.join_parts ? strcspn(body->name, "/") : strlen(body->name);
    const bool still = strcmp(body->type, "static") == 0;
    tl_actor *last = stage->actor_count > 0 ? &stage->actors[stage->actor_count - 1] : NULL;
    if (stage->casting.join_parts && last != NULL && last->kind == TL_ACTOR_BODY &&
        last->source + last->source_count == index && selects(last->name, body->name)) {
        last->source_count++;
        last->still &= still;
    } else if (visible) {
        const tl_actor actor = {.name = tl_arena_copy(&stage->arena, body->name, length),
                                .kind = TL_ACTOR_BODY,
                                .still = still,
                                .source = index,
                                .source_count = 1};
        const bool clear = encloses && stage->options->whole_containers && stage->dimensions == 3;
        add_actor(stage, actor, clear ? glass : solid);
    }
}

tl_status tl_stage_cast(tl_stage *stage, tl_error *error)
{
    const tl_export_options *options = stage->options;
    for (size_t i = 0; i < options->only_count; i++) {
        TL_TRY(check_name(stage, options->only[i], error));
    }
    stage->actors = tl_arena_allocate(&stage->arena, 2 * stage->fluid_count + stage->body_count,
                                      sizeof *stage->actors);
    stage->materials =
        tl_arena_allocate(&stage->arena, 2 * stage->fluid_count + 2, sizeof *stage->materials);
    stage->fields = ~0U;
    if (options->particles) {
        TL_TRY(cast_fluids(stage, TL_ACTOR_PARTICLES, error));
    }
    if (options->surface) {
        TL_TRY(cast_fluids(stage, TL_ACTOR_SURFACE, error));
    }
    const tl_place place = {.file = tl_recording_info(stage->recording)->path};
    if (options->surface && stage->actor_count == 0) {
        return tl_fail_at(error, TL_BAD_INPUT, place, "--surface needs a fluid, and %s",
                          stage->fluid_count == 0 ? "there is none" : "--only names none");
    }
    if (!stage->casting.fluids_alone || options->only_count > 0 || stage->actor_count == 0) {
        for (size_t i = 0; i < stage->body_count; i++) {
            if (is_wanted(stage, stage->bodies[i].name)) {
                cast_body(stage, i);
            }
        }
    }
    if (stage->actor_count == 0) {
        return tl_fail_at(error, TL_BAD_INPUT, place,
                          "there is nothing to export: no fluid, and no visible body");
    }
    return TL_OK;
}
