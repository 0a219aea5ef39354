#include "world/survey_memory.h"

#include "base/text.h"
#include "liquid/liquid.h"
#include "model/clusters.h"
#include "model/waters.h"
#include "world/shallows.h"
#include "world/survey.h"

/* Bytes of a run that holds nothing. */
static const double base_memory = 16e6;

/* Columns and their spares, scratch and a frame on its way to the file, and then a neighbour list
 * of two bytes an entry with its skin, padding and room to grow. */
static double bytes_a_drop(const tl_model *model)
{
    const double reach = 1.3 * tl_liquid_rules(model).radius;
    const double neighbors =
        model->dimensions == 3 ? 4.2 * reach * reach * reach : 3.2 * reach * reach;
    return 100 + 70 * model->dimensions + 2 * neighbors;
}

double tl_survey_bytes_a_grain(const tl_model *model)
{
    return model->dimensions == 3 ? 330 : 230;
}

bool tl_survey_has_liquid(const tl_model *model)
{
    bool any = false;
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        any |= model->fluids[fluid].granular == NULL;
    }
    return any;
}

double tl_survey_bytes_a_particle(const tl_model *model)
{
    return tl_survey_has_liquid(model) ? bytes_a_drop(model) : tl_survey_bytes_a_grain(model);
}

/* A body that may move brings its share of a pile's contacts. */
static double bytes_of(const tl_body_def *body)
{
    const double moving = 5000;
    const double collider = 500;
    return (body->type == TL_BODY_DYNAMIC ? moving : collider) +
           collider * ((double)body->collider_count - 1);
}

static double body_bytes(const tl_model *model, size_t count)
{
    double bytes = 0;
    for (size_t id = 0; id < count; id++) {
        bytes += bytes_of(tl_model_body(model, id));
    }
    return bytes;
}

/* Of a body's pieces, if it breaks once. Each has a hull of its own. */
static double piece_bytes(const tl_model *model, size_t id)
{
    const double piece = 7000;
    return model->kin != NULL ? piece * model->kin[id].count : 0;
}

static double first_pieces_bytes(const tl_model *model)
{
    double bytes = 0;
    for (size_t id = 0; id < model->body_count; id++) {
        bytes += piece_bytes(model, id);
    }
    return bytes;
}

/* What stays of all that the timeline spawns, whether they exist or not. */
static double lasting_bytes(const tl_model *model)
{
    const double rows = 100;
    size_t defs = model->body_count;
    for (size_t id = defs; id < model->body_count + model->spawn_count; id++) {
        defs += tl_model_body(model, id) == &model->body_defs[defs];
    }
    return rows * (double)model->spawn_count +
           (double)((defs - model->body_count) * sizeof(tl_body_def) +
                    tl_model_act_count(model) * sizeof(tl_action_def));
}

/* That, and the most of them that live in one of equal parts of the run. */
static double spawned_bytes(const tl_model *model)
{
    enum {
        PARTS = 1024
    };
    const int64_t part = model->step_count / PARTS + 1;
    double changes[PARTS + 1] = {0};
    for (size_t i = 0; i < tl_model_act_count(model); i++) {
        const tl_action_def *action = tl_model_act(model, i);
        const int64_t left = model->step_count - action->step;
        for (size_t k = 0; action->kind == TL_ACTION_SPAWN && left > 0 && k < action->body_count;
             k++) {
            const tl_body_def *body = tl_model_body(model, action->bodies[k]);
            const int64_t life =
                i < model->action_count && body->lifetime < left ? body->lifetime : left;
            const double bytes = bytes_of(body) + piece_bytes(model, action->bodies[k]);
            changes[action->step / part] += bytes;
            changes[(action->step + life) / part + 1] -= bytes;
        }
    }
    double living = 0;
    double most = 0;
    for (size_t i = 0; i < PARTS; i++) {
        living += changes[i];
        most = tl_max(most, living);
    }
    return most + lasting_bytes(model);
}

/* The mesh, the laws' columns, contacts, and a frame on its way to the file. */
static double deformable_bytes(const tl_model *model)
{
    double bytes = 0;
    for (size_t id = 0; id < model->deformable_count; id++) {
        const tl_deformable_def *def = &model->deformables[id];
        const double edge = def->chain ? 1000 : 150 + (def->bending > 0 ? 150 : 0);
        bytes += 350 * (double)def->vertex_count + edge * (double)def->edge_count +
                 200 * (double)def->tetrahedron_count;
    }
    return bytes;
}

static tl_status refuse_memory(tl_place place, double count, const char *things, double needed,
                               tl_machine machine, const char *remedy, tl_error *error)
{
    tl_buffer sizes = {0};
    tl_text_bytes(&sizes, needed);
    tl_buffer_append_text(&sizes, " of memory, and there is ");
    tl_text_bytes(&sizes, machine.memory);
    tl_fail_at(error, TL_BAD_INPUT, place, "%.3g %s need about %s; %s", count, things,
               tl_buffer_text(&sizes), remedy);
    tl_buffer_free(&sizes);
    return TL_BAD_INPUT;
}

tl_status tl_survey_check_particles(const tl_model *model, tl_machine machine,
                                    double particle_count, tl_error *error)
{
    const double needed =
        base_memory + body_bytes(model, model->body_count) +
        particle_count * tl_survey_bytes_a_particle(model) / tl_ranks_count(machine.ranks);
    if (machine.memory == 0 || needed <= machine.memory) {
        return TL_OK;
    }
    return refuse_memory(model->particles.place, particle_count, "particles", needed, machine,
                         machine.ranks != NULL ? "use a larger spacing, or more nodes"
                                               : "use a larger spacing",
                         error);
}

tl_status tl_survey_check_bodies(const tl_model *model, tl_machine machine, tl_error *error)
{
    const double needed = base_memory + body_bytes(model, model->body_count);
    if (machine.memory == 0 || needed <= machine.memory || model->body_count == 0) {
        return TL_OK;
    }
    return refuse_memory(tl_model_body(model, model->body_count - 1)->place,
                         (double)model->body_count, "bodies", needed, machine, "use fewer", error);
}

tl_status tl_survey_check_shallows(const tl_model *model, tl_machine machine, tl_error *error)
{
    const tl_water_def *largest = NULL;
    const double needed = base_memory + tl_shallows_bytes(model, &largest);
    if (machine.memory == 0 || needed <= machine.memory || largest == NULL) {
        return TL_OK;
    }
    return refuse_memory(largest->place, (double)tl_shallow_cell_count(largest->shallow), "cells",
                         needed, machine, "use a larger cell", error);
}

tl_status tl_survey_check_deformables(const tl_model *model, tl_machine machine, tl_error *error)
{
    const double needed = base_memory + deformable_bytes(model);
    if (machine.memory == 0 || needed <= machine.memory || model->deformable_count == 0) {
        return TL_OK;
    }
    const tl_deformable_def *largest = model->deformables;
    double count = 0;
    for (const tl_deformable_def *def = largest; def < model->deformables + model->deformable_count;
         def++) {
        largest = def->vertex_count > largest->vertex_count ? def : largest;
        count += (double)def->vertex_count;
    }
    return refuse_memory(largest->place, count, "vertices", needed, machine, "use coarser meshes",
                         error);
}

/* Of the baked tables and the grids over them. What is loaded depends on the run. */
static double cluster_bytes(const tl_model *model)
{
    double count = 0;
    for (size_t i = 0; i < model->cluster_count; i++) {
        count += (double)model->clusters[i].instance_count;
    }
    return count * (sizeof(tl_instance) + 2 * sizeof(uint32_t));
}

double tl_survey_bytes_without_particles(const tl_model *model)
{
    return base_memory + body_bytes(model, model->body_count) + first_pieces_bytes(model) +
           spawned_bytes(model) + deformable_bytes(model) + cluster_bytes(model);
}
