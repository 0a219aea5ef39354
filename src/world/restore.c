#include "world/restore.h"

#include <string.h>

#include "base/memory.h"
#include "world/parts.h"
#include "world/shallows.h"
#include "world/streams.h"

bool tl_world_is_by_particle(const char *name)
{
    return strstr(name, "particles/") == name ||
           (strstr(name, "grains/") == name && strcmp(name, "grains/softening") != 0);
}

static tl_status load(tl_world *world, void (*declare)(tl_world *, tl_state_table *),
                      const tl_state_table *saved, tl_error *error)
{
    tl_state_table own = {0};
    declare(world, &own);
    const tl_status status = tl_state_load(&own, saved, error);
    tl_state_free(&own);
    return status;
}

static tl_status restore_liquid(tl_world *world, const tl_state_table *saved, size_t count,
                                tl_error *error)
{
    const size_t share =
        tl_share_of(world->machine.ranks, tl_ranks_total(world->machine.ranks, count));
    tl_world_wet(world, (count > share ? count : share) + 1, 0);
    TL_TRY(load(world, tl_world_ledger_state, saved, error));
    TL_TRY(tl_pour_restore(world, saved, error));
    TL_TRY(tl_emitters_restore(world, saved, error));
    TL_TRY(tl_liquid_restore(&world->liquid, saved, count, world->next_id, error));
    const tl_particles *grains = &world->granular.particles;
    if (world->granular.model != NULL) {
        TL_TRY(tl_granular_restore(&world->granular, saved, world->next_id, error));
    }
    int64_t counts[TL_MOST_FLUIDS] = {0};
    for (size_t i = 0; i < grains->count; i++) {
        counts[grains->fluid[i]]++;
    }
    for (size_t i = 0; i < count; i++) {
        counts[world->particles.fluid[i]]++;
    }
    tl_ranks_add(world->machine.ranks, counts, world->model->fluid_count);
    for (size_t fluid = 0; fluid < world->model->fluid_count; fluid++) {
        const int64_t drained = world->ledger.drained[fluid];
        TL_TRY(
            tl_state_require(drained >= 0 && drained <= world->next_id, "fluids/drained", error));
    }
    return tl_state_require(memcmp(counts, world->ledger.count, sizeof counts) == 0, "fluids/count",
                            error);
}

static tl_status restore_bodies(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    tl_bodies *bodies = &world->bodies;
    bodies->rigid = tl_rigid_create(world->model, world->machine.pool, world->machine.simd);
    tl_rigid_expose(bodies->rigid, world->fields);
    /* A fork may have brought them all to rest, elsewhere than its scene says. */
    bodies->lively =
        tl_bodies_lively(world->model) || tl_state_find(saved, "bodies/next_row") != NULL;
    bodies->removed = tl_allocate(tl_body_ids(world->model), sizeof *bodies->removed);
    TL_TRY(tl_origin_restore(world, saved, error));
    if (bodies->lively) {
        TL_TRY(tl_fracture_restore(world, saved, error));
        TL_TRY(tl_streams_restore(world, saved, error));
        TL_TRY(tl_rigid_restore(bodies->rigid, saved, world->steps, error));
        TL_TRY(tl_fracture_check_bodies(world, error));
        TL_TRY(tl_triggers_restore(world, saved, error));
    }
    for (size_t index = 0; index < tl_rigid_count(bodies->rigid); index++) {
        const tl_rigid_body body = tl_rigid_body_at(bodies->rigid, index);
        tl_probes_place_body(&world->probes, &body);
    }
    return TL_OK;
}

/* What the steps so far have done of the timeline follows from their number. */
static void catch_up(tl_world *world)
{
    const tl_model *model = world->model;
    tl_timeline *timeline = &world->timeline;
    tl_bodies *bodies = &world->bodies;
    for (size_t id = 0; id < model->body_count; id++) {
        bodies->removed[id] = tl_rigid_find(bodies->rigid, id) < 0;
    }
    tl_timeline_catch_up(timeline, model, world->steps);
    for (size_t taken = 0; taken < timeline->next_action; taken++) {
        const tl_action_def *action = &model->actions[taken];
        for (size_t i = 0; action->kind == TL_ACTION_SPAWN && i < action->body_count; i++) {
            bodies->removed[action->bodies[i]] =
                tl_rigid_find(bodies->rigid, action->bodies[i]) < 0;
        }
    }
    if (world->steps > 0) {
        world->steps--; /* a step decides this before it is counted */
        tl_timeline_stop_at_rest(world);
        world->steps++;
    }
}

static tl_status restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    const tl_model *model = world->model;
    TL_TRY(load(world, tl_world_own_state, saved, error));
    TL_TRY(tl_state_require(world->steps >= 0 && world->steps <= model->step_count, "world/step",
                            error));
    TL_TRY(tl_outset_restore(world, saved, error));
    TL_TRY(tl_cues_restore(&world->cues, saved, error));
    const tl_state_array *ids = &(tl_state_array){0};
    if (model->fluid_count > 0) {
        TL_TRY(tl_state_get(saved, "particles/id", TL_INT64, TL_ANY_COUNT, &ids, error));
    }
    const size_t total =
        model->fluid_count > 0 ? tl_ranks_total(world->machine.ranks, ids->count) : 0;
    TL_TRY(tl_survey_check_saved(model, &world->surfaces, world->machine, total, error));
    tl_probes_init(&world->probes, model, &world->surfaces);
    if (model->fluid_count > 0) {
        TL_TRY(restore_liquid(world, saved, ids->count, error));
    }
    tl_timeline_init(&world->timeline, model);
    tl_triggers_init(&world->triggers, model);
    TL_TRY(restore_bodies(world, saved, error));
    TL_TRY(tl_deformables_restore(&world->deformables, saved, world->steps, error));
    TL_TRY(tl_lessons_restore(world, saved, error));
    TL_TRY(tl_bonds_restore(world, saved, error));
    TL_TRY(tl_repose_restore(world, saved, error));
    TL_TRY(load(world, tl_visits_state, saved, error));
    tl_coupling_start(world);
    TL_TRY(tl_coupling_restore(world, saved, error));
    TL_TRY(tl_drench_restore(world, saved, error));
    TL_TRY(tl_films_restore(world, saved, error));
    TL_TRY(tl_wetting_restore(world, saved, error));
    TL_TRY(tl_shallows_start(world, saved, error));
    TL_TRY(tl_waters_restore(world, saved, error));
    TL_TRY(tl_characters_restore(world, saved, error));
    TL_TRY(tl_slumber_restore(world, saved, error));
    tl_streams_recall(world);
    catch_up(world);
    return TL_OK;
}

tl_status tl_world_restore(const tl_model *model, tl_machine machine, const tl_state_table *saved,
                           tl_world **world, tl_error *error)
{
    *world = tl_world_allocate(model, machine);
    const tl_status status = restore(*world, saved, error);
    if (status != TL_OK) {
        tl_world_destroy(*world);
        *world = NULL;
    }
    return status;
}

tl_status tl_world_renew(tl_world **world, tl_error *error)
{
    tl_state_table state = {0};
    tl_world *renewed = NULL;
    tl_world_state(*world, &state);
    tl_status status =
        tl_world_restore((*world)->scene, (*world)->machine, &state, &renewed, error);
    if (status == TL_OK && tl_world_hash(renewed) != tl_state_hash(&state)) {
        status = tl_fail(error, TL_BAD_INPUT, "it comes back with another hash");
    }
    tl_state_free(&state);
    tl_world_destroy(status == TL_OK ? *world : renewed);
    *world = status == TL_OK ? renewed : *world;
    return status;
}
