/* The deformables of imports. Each keeps its rest shape, and starts as the snapshot has it. */
#include "scene/imports.h"

#include <stdlib.h>

#include "model/goal.h"
#include "scene/build_deformable.h"
#include "world/world.h"

/* A snapshot's arrays, from the rows of the deformable in hand on. */
typedef struct vertex_rows {
    const tl_vec3 *positions;
    const float *velocities; /* [vertex, 4] */
    const int64_t *torn;     /* by edge; NULL if none can */
    const int64_t *sleep;    /* [deformable, 3], of which the first is 0 for one that is gone */
} vertex_rows;

typedef struct arrival {
    tl_loader *loader;
    tl_import *import;
    const tl_model *model;
} arrival;

static bool find_rows(tl_loader *loader, const tl_import *import, vertex_rows *rows)
{
    const tl_model *source = &import->scene.model;
    const size_t errors = loader->diagnostics.errors;
    size_t vertices = 0;
    size_t edges = 0;
    for (size_t id = 0; id < source->deformable_count; id++) {
        vertices += source->deformables[id].vertex_count;
        edges += source->deformables[id].edge_count;
    }
    *rows = (vertex_rows){
        tl_import_array(loader, import, "deformables/position", TL_FLOAT64, 3 * vertices),
        tl_import_array(loader, import, "deformables/velocity", TL_FLOAT32, 4 * vertices),
        tl_import_count(import, "deformables/torn") > 0
            ? tl_import_array(loader, import, "deformables/torn", TL_INT64, edges)
            : NULL,
        tl_import_array(loader, import, "deformables/sleep", TL_INT64,
                        3 * source->deformable_count)};
    return errors == loader->diagnostics.errors;
}

static bool rows_are_sound(const tl_deformable_def *def, const vertex_rows *rows, bool flat)
{
    bool sound = true;
    for (size_t i = 0; i < def->vertex_count; i++) {
        const tl_vec3 velocity = tl_vec3_load(rows->velocities + 4 * i);
        sound &= tl_vec3_length(rows->positions[i]) + tl_vec3_length(velocity) < 1e11 &&
                 (!flat || (rows->positions[i].z == 0 && velocity.z == 0));
    }
    for (size_t i = 0; rows->torn != NULL && i < def->edge_count; i++) {
        sound &= rows->torn[i] == 0 || def->tear < HUGE_VAL;
    }
    return sound;
}

static tl_vec3 center_of(const tl_deformable_def *def, const tl_vec3 *positions)
{
    tl_vec3 moment = {0};
    double mass = 0;
    for (size_t i = 0; i < def->vertex_count; i++) {
        moment = tl_vec3_add_scaled(moment, positions[i], def->masses[i]);
        mass += def->masses[i];
    }
    return tl_vec3_scale(moment, 1 / mass);
}

static void take_vertices(const arrival *it, const vertex_rows *rows, tl_deformable_def *def)
{
    tl_arena *arena = &it->loader->arena;
    const tl_vec3 offset = it->import->offset;
    tl_vec3 *rest = tl_arena_allocate(arena, def->vertex_count, sizeof *rest);
    tl_vec3 *positions = tl_arena_allocate(arena, def->vertex_count, sizeof *positions);
    tl_vec3 *velocities = tl_arena_allocate(arena, def->vertex_count, sizeof *velocities);
    bool *torn = tl_arena_allocate(arena, def->edge_count, sizeof *torn);
    for (size_t i = 0; i < def->vertex_count; i++) {
        rest[i] = tl_vec3_add(def->vertices[i], offset);
        positions[i] = tl_vec3_add(tl_vec3_add(rows->positions[i], it->import->origin), offset);
        velocities[i] = tl_vec3_load(rows->velocities + 4 * i);
    }
    for (size_t i = 0; rows->torn != NULL && i < def->edge_count; i++) {
        torn[i] = rows->torn[i] != 0;
    }
    def->vertices = rest;
    def->start = (tl_deformable_start){positions, velocities, torn};
    def->pose.position = tl_vec3_add(def->pose.position, offset);
    def->velocity = def->angular_velocity = (tl_vec3){0};
}

/* The id here of a body of the other run; -1 if it was left out. */
static ptrdiff_t body_here(const arrival *it, size_t id)
{
    const char *name = it->import->body_names[id];
    return name != NULL ? tl_roster_find(&it->loader->roster, name) : -1;
}

static void take_pins(const arrival *it, tl_deformable_def *def)
{
    tl_pin_def *pins = tl_arena_allocate(&it->loader->arena, def->pin_count, sizeof *pins);
    size_t count = 0;
    for (const tl_pin_def *pin = def->pins; pin < def->pins + def->pin_count; pin++) {
        pins[count] =
            (tl_pin_def){pin->vertex, pin->body < 0 ? -1 : body_here(it, (size_t)pin->body)};
        count += pin->body < 0 || pins[count].body >= 0;
    }
    def->pins = pins;
    def->pin_count = count;
}

/* A target that moved by itself stands still, as a body's motion does. */
static const tl_goal_def *take_goal(const arrival *it, const tl_deformable_def *def)
{
    static const double no_time = 0;
    tl_goal_def *goal = tl_arena_allocate(&it->loader->arena, 1, sizeof *goal);
    *goal = *def->goal;
    if (goal->kind == TL_TARGET_BODY) {
        const ptrdiff_t body = body_here(it, goal->body);
        goal->body = (size_t)body;
        goal->body_pose.position = tl_vec3_add(goal->body_pose.position, it->import->offset);
        return body >= 0 ? goal : NULL;
    }
    const tl_aim aim = tl_goal_aim(def, (double)it->import->step * it->import->scene.model.step);
    tl_vec3 *targets = tl_arena_allocate(&it->loader->arena, def->vertex_count, sizeof *targets);
    for (size_t i = 0; i < def->vertex_count; i++) {
        targets[i] = tl_vec3_add(tl_aim_at(&aim, i), it->import->offset);
    }
    goal->kind = TL_TARGET_CACHE;
    goal->cache = (tl_track){.key_count = 1, .times = &no_time, .values = targets};
    return goal;
}

static tl_deformable_def take(const arrival *it, const tl_deformable_def *source,
                              const vertex_rows *rows)
{
    tl_deformable_def def = *source;
    def.name = tl_import_name(it->loader, it->import, source->name);
    def.place = it->import->place;
    def.goal = source->goal != NULL ? take_goal(it, source) : NULL;
    def.may_sleep &= it->model->sleep.enabled;
    def.starts_asleep = def.may_sleep && rows->sleep[0] == TL_BODY_ASLEEP &&
                        tl_import_may_sleep(it->import, it->model);
    take_vertices(it, rows, &def);
    take_pins(it, &def);
    it->loader->vertex_count += def.vertex_count;
    it->import->taken++;
    return def;
}

/* Returns how many it has put in `defs`. */
static size_t take_all(const arrival *it, tl_deformable_def *defs)
{
    const tl_model *source = &it->import->scene.model;
    vertex_rows rows;
    size_t count = 0;
    if (!find_rows(it->loader, it->import, &rows)) {
        return 0;
    }
    for (size_t id = 0; id < source->deformable_count; id++) {
        const tl_deformable_def *def = &source->deformables[id];
        if (!rows_are_sound(def, &rows, source->dimensions == 2)) {
            tl_import_damaged(it->loader, it->import, "deformables");
            break;
        }
        if (rows.sleep[0] != TL_BODY_ABSENT &&
            tl_import_holds(it->import,
                            tl_vec3_add(center_of(def, rows.positions), it->import->origin))) {
            defs[count++] = take(it, def, &rows);
        }
        rows = (vertex_rows){
            rows.positions + def->vertex_count, rows.velocities + 4 * def->vertex_count,
            rows.torn != NULL ? rows.torn + def->edge_count : NULL, rows.sleep + 3};
    }
    return count;
}

void tl_imports_add_deformables(tl_loader *loader, tl_model *model)
{
    for (size_t i = 0; i < loader->import_count && loader->diagnostics.errors == 0; i++) {
        tl_import *import = &loader->imports[i];
        const size_t most = import->scene.model.deformable_count;
        if (most == 0) {
            continue;
        }
        tl_deformable_def *defs =
            tl_arena_allocate(&loader->arena, model->deformable_count + most, sizeof *defs);
        for (size_t id = 0; id < model->deformable_count; id++) {
            defs[id] = model->deformables[id];
            if (tl_name_selects(import->name, defs[id].name)) {
                tl_diagnostics_error(
                    &loader->diagnostics, import->place,
                    "imports.%.80s has the name of a deformable; it needs one of its own",
                    import->name);
            }
        }
        model->deformable_count +=
            take_all(&(arrival){loader, import, model}, defs + model->deformable_count);
        qsort(defs, model->deformable_count, sizeof *defs, tl_imports_compare_names);
        model->deformables = defs;
        if (loader->vertex_count > TL_MOST_VERTICES) {
            tl_diagnostics_error(&loader->diagnostics, import->place,
                                 "imports.%.80s brings the deformables to %zu vertices; the most "
                                 "is %d",
                                 import->name, loader->vertex_count, TL_MOST_VERTICES);
        }
    }
}
