/* Fluids, their fills and their single particles. */
#include "scene/build.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "scene/build_fields.h"
#include "scene/build_granular.h"
#include "scene/build_layer.h"
#include "scene/files.h"
#include "scene/imports.h"
#include "scene/names.h"
#include "scene/observers.h"
#include "scene/presets.h"
#include "scene/section.h"
#include "scene/values.h"

typedef struct fluid_list {
    tl_model *model;
    tl_fluid_def *items;
    tl_fluid_entry *entries; /* as many */
    size_t count, capacity, entry_capacity;
    bool spacing_given; /* or perhaps misspelt */
} fluid_list;

void tl_build_fill(const tl_cursor *at, tl_fill_def *fill)
{
    tl_fill_entry entry = {0};
    fill->place = at->place;
    if (!tl_read_record(at, &entry) ||
        !tl_build_region_or_layer(at, &entry.shape, NULL, &fill->region)) {
        return;
    }
    memcpy(fill->velocity, entry.velocity, sizeof fill->velocity);
    if (fill->region.type == TL_SHAPE_PLANE) {
        TL_FAIL_AT_KEY(at, "type", "is %s, which has no end; fill a box",
                       tl_shape_type_name(fill->region.type));
    }
}

static void build_fills(const tl_cursor *fluid, tl_fluid_def *def)
{
    const tl_cursor list = tl_cursor_key(fluid, "fill");
    def->fill_count = tl_cursor_count(&list);
    tl_fill_def *fills = tl_arena_allocate(&fluid->loader->arena, def->fill_count, sizeof *fills);
    def->fills = fills;
    for (size_t i = 0; i < def->fill_count; i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        tl_build_fill(&item, &fills[i]);
    }
}

static void build_filter(const tl_cursor *fluid, tl_fluid_def *def)
{
    const tl_cursor at = tl_cursor_key(fluid, "filter");
    if (at.node != NULL) {
        tl_filter *filter = tl_arena_allocate(&fluid->loader->arena, 1, sizeof *filter);
        tl_build_filter(fluid, NULL, filter);
        def->filter = filter;
    }
}

static void read_particle_file(const tl_cursor *at, tl_fluid_def *def)
{
    static const char *const usual[] = {"x", "y", "z"};
    const int dimensions = at->loader->dimensions;
    tl_columns columns;
    char no_fields = 0;
    if (!tl_read_record(at, &no_fields) ||
        !tl_files_columns(at, usual, (size_t)dimensions, false, &columns)) {
        return;
    }
    tl_vec3 *points = tl_arena_allocate(&at->loader->arena, columns.rows, sizeof *points);
    tl_cursor row = *at;
    for (size_t i = 0; i < columns.rows; i++) {
        row.place = (tl_place){columns.path, columns.lines[i], 0};
        for (int axis = 0; axis < dimensions; axis++) {
            if (!tl_read_in_range(&row, columns.values[axis][i])) {
                return;
            }
            tl_vec3_set(&points[i], axis, columns.values[axis][i] + 0.0);
        }
    }
    def->particles = points;
    def->particle_count = columns.rows;
}

static void build_particles(const tl_cursor *fluid, tl_fluid_def *def)
{
    const tl_cursor list = tl_cursor_key(fluid, "particles");
    def->particles_place = list.place;
    if (tl_cursor_is_map(&list)) {
        read_particle_file(&list, def);
        return;
    }
    def->particle_count = tl_cursor_count(&list);
    tl_vec3 *points = tl_arena_allocate(&fluid->loader->arena, def->particle_count, sizeof *points);
    def->particles = points;
    for (size_t i = 0; i < def->particle_count; i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        tl_read_vector(&item, &points[i]);
    }
}

static void take_spacing(const tl_cursor *fluid, double spacing, tl_particle_solver_def *solver)
{
    if (isnan(spacing)) {
        return;
    }
    if (solver->spacing == 0) {
        solver->spacing = spacing;
        solver->place = tl_cursor_key(fluid, "spacing").place;
    } else if (fabs(spacing - solver->spacing) > 1e-12 * spacing) {
        TL_FAIL_AT_KEY(fluid, "spacing", "is %.10g, but another fluid's is %.10g; a scene has one",
                       spacing, solver->spacing);
    }
}

static double farthest_axis(tl_vec3 point, const tl_model *model)
{
    const tl_vec3 offset = tl_vec3_sub(point, model->origin);
    return tl_max(fabs(offset.x), tl_max(fabs(offset.y), fabs(offset.z)));
}

/* Positions are stored as float32 offsets from the origin; the simulation keeps more digits. */
static void warn_of_coarse_positions(const tl_cursor *section, const tl_model *model)
{
    const double allowed = tl_max(model->particles.spacing / 10, model->output.precision);
    for (size_t i = 0; i < model->fluid_count; i++) {
        const tl_fluid_def *fluid = &model->fluids[i];
        double reach = 0;
        for (size_t j = 0; j < fluid->fill_count; j++) {
            reach = tl_max(reach, farthest_axis(fluid->fills[j].region.pose.position, model));
        }
        for (size_t j = 0; j < fluid->particle_count; j++) {
            reach = tl_max(reach, farthest_axis(fluid->particles[j], model));
        }
        int exponent = 0;
        frexp(reach, &exponent);
        const double gap = ldexp(1, exponent - FLT_MANT_DIG);
        if (reach > 0 && gap > allowed) {
            const tl_cursor at = tl_cursor_pair(section, tl_node_find(section->node, fluid->name));
            tl_cursor_warn(&at,
                           "starts %.3g m from the origin, where positions are recorded in steps "
                           "of %.2g m; set \"origin\" near it",
                           reach, gap);
        }
    }
}

static void add_fluid(const tl_cursor *at, void *context)
{
    fluid_list *list = context;
    tl_fluid_entry entry = {0};
    tl_read_record(at, &entry);
    tl_fluid_def fluid = {.name = at->name, .place = at->place};
    if (list->count == TL_MOST_FLUIDS) {
        tl_cursor_fail(at, "is one fluid too many; the most is %d", TL_MOST_FLUIDS);
    }
    tl_names_claim(at, list->model, at->name);
    if (tl_cursor_is_map(at)) {
        const tl_key *preset = tl_key_child(at->key, "preset");
        if (!tl_cursor_has(at, "preset") && tl_key_word(preset, at->name) >= 0) {
            entry.preset = tl_key_word(preset, at->name);
        }
        take_spacing(at, entry.spacing, &list->model->particles);
        build_filter(at, &fluid);
        fluid.simulation_distance = tl_build_distance(at);
        fluid.response = tl_build_response(at, &entry.field_weights);
        entry.traits.gravity_scale *= entry.field_weights.gravity;
        tl_build_granular(at, &entry, &fluid);
        build_fills(at, &fluid);
        build_particles(at, &fluid);
    }
    list->spacing_given |= tl_cursor_has(at, "spacing") || !tl_cursor_is_map(at);
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof fluid);
    list->entries = tl_reserve(list->entries, &list->entry_capacity, list->count + 1, sizeof entry);
    list->entries[list->count] = entry;
    list->items[list->count++] = fluid;
}

/* Whether a dynamic body spans so many spacings that the kernel, and not they, would limit how well
 * it moves. */
static bool has_ample_body(const tl_model *model)
{
    const double least = 7;
    for (size_t id = 0; id < model->body_count; id++) {
        const tl_vec3 size = tl_body_size(tl_model_body(model, id), model->dimensions);
        if (tl_model_body(model, id)->type == TL_BODY_DYNAMIC &&
            tl_min(tl_min(size.x, size.y), size.z) > least * model->particles.spacing) {
            return true;
        }
    }
    return false;
}

/* At the usual two spacings, packed particles resist shear enough to quicken a drop by a seventh,
 * a viscous thread parts as soon as it is stretched, a full channel can jam, and a float stops
 * heaving too soon. */
static void widen_kernel(const tl_cursor *section, tl_model *model)
{
    const double radius = 2.4;
    const bool *periodic = model->bounds.periodic;
    const bool channel = periodic[0] || periodic[1] || periodic[2];
    for (size_t i = 0; i < model->fluid_count && model->dimensions == 3; i++) {
        const tl_fluid_traits *traits = &model->fluids[i].traits;
        const tl_pair *pair = tl_node_find(section->node, model->fluids[i].name);
        bool poured = false;
        if (pair != NULL) {
            const tl_cursor at = tl_cursor_pair(section, pair);
            poured = tl_cursor_has(&at, "emitters");
        }
        if (model->particles.kernel_radius == 0 && model->fluids[i].granular == NULL &&
            (traits->surface_tension > 0 || (traits->viscosity > 0 && (poured || channel)) ||
             has_ample_body(model))) {
            model->particles.kernel_radius = radius;
        }
    }
}

void tl_build_fluids(const tl_cursor *root, tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "fluids");
    fluid_list list = {.model = model};
    tl_section_visit(&section, add_fluid, &list);
    const double spacing =
        model->particles.spacing > 0 ? model->particles.spacing : tl_imports_spacing(root->loader);
    for (size_t i = 0; i < list.count; i++) {
        if (list.items[i].granular == NULL) {
            tl_preset_apply(&list.entries[i], spacing, &list.items[i]);
        }
    }
    free(list.entries);
    model->fluids = tl_build_keep(root->loader, list.items, list.count, sizeof *list.items);
    model->fluid_count = list.count;
    tl_imports_add_fluids(root->loader, model);
    tl_build_check_granular(root, model);
    widen_kernel(&section, model);
    if (list.count > 0 && !list.spacing_given && model->particles.spacing == 0) {
        const tl_cursor first =
            tl_cursor_pair(&section, tl_node_find(section.node, model->fluids[0].name));
        tl_cursor_lacks(&first, "\"spacing\", the distance between particles in m");
    }
    if (root->loader->diagnostics.errors == 0 &&
        (model->output.particle_fields >> TL_PARTICLE_POSITION & 1) != 0) {
        warn_of_coarse_positions(&section, model);
    }
}

int tl_build_find_fluid(const tl_model *model, const char *name)
{
    for (size_t i = 0; i < model->fluid_count && i <= TL_MOST_FLUIDS; i++) {
        if (strcmp(model->fluids[i].name, name) == 0) {
            return (int)i;
        }
    }
    return -1;
}

void tl_build_check_sources(const tl_cursor *root, const tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "fluids");
    bool fed[TL_MOST_FLUIDS + 1] = {false};
    for (size_t i = 0; i < tl_model_act_count(model); i++) {
        const tl_action_def *action = tl_model_act(model, i);
        fed[action->fluid] |= action->kind == TL_ACTION_FILL;
    }
    for (size_t i = 0; i < model->import_count; i++) {
        for (size_t n = 0; n < model->imports[i].drop_count; n++) {
            fed[model->imports[i].drops[n].fluid] = true;
        }
    }
    for (size_t id = 0; id < model->fluid_count && id < TL_MOST_FLUIDS; id++) {
        const tl_pair *pair = tl_node_find(section.node, model->fluids[id].name);
        if (fed[id] || pair == NULL) {
            continue;
        }
        const tl_cursor at = tl_cursor_pair(&section, pair);
        if (tl_cursor_is_map(&at) && !tl_cursor_has(&at, "fill") &&
            !tl_cursor_has(&at, "particles") && !tl_cursor_has(&at, "emitters")) {
            tl_cursor_lacks(&at, "\"fill\", \"particles\" or \"emitters\"");
        }
    }
}
