/* The step. */
#include "world/bounds.h"
#include "world/fields.h"
#include "world/frost.h"
#include "world/parts.h"
#include "world/shallows.h"
#include "world/streams.h"

static void begin_step(tl_world *world)
{
    world->substeps = world->deformable_substeps = 0;
    world->first = world->over_budget = false;
    world->surfaces.top_speed = 0; /* no state, and a fill reads it before any round has */
    world->events.count = 0;
    world->events.dropped = 0;
    world->bodies.change_count = 0;
    tl_fracture_begin_step(world);
    tl_streams_begin_step(world);
    tl_world_forget_order(world);
    tl_probes_begin(&world->probes, world->steps + 1);
}

/* Leaves sleepers out of the particles, and the scene as its timeline has it. */
static tl_status apply_changes(tl_world *world, tl_error *error)
{
    TL_TRY(tl_rounds_settle_fills(world, error));
    tl_world_read_currents(world);
    tl_characters_sound(world);
    tl_slumber_hide(world);
    TL_TRY(tl_timeline_apply(world, error));
    tl_streams_catch_up(world);
    return tl_frost_apply(world, error);
}

/* Places what acts on the solvers, and wakes what it disturbs. */
static tl_status prepare_solvers(tl_world *world, tl_error *error)
{
    tl_shallows_begin_step(world);
    TL_TRY(tl_waters_place(world, error));
    tl_world_place_fields(world);
    tl_world_stir_deformables(world);
    tl_coupling_begin_step(world);
    tl_drench_begin_step(world);
    TL_TRY(tl_bodies_begin_step(world, error));
    tl_waters_begin_step(world);
    TL_TRY(tl_characters_begin_step(world, error));
    tl_repose_begin_step(world);
    tl_bonds_begin_step(world);
    TL_TRY(tl_slumber_disturb(world, error));
    tl_coupling_make_way(world);
    tl_coupling_ease_pieces(world);
    return TL_OK;
}

static tl_status advance_solvers(tl_world *world, tl_error *error)
{
    TL_TRY(tl_turns_advance(world, error));
    TL_TRY(tl_world_check_fields(world, error));
    world->substeps = (int64_t)tl_max((double)world->substeps, (double)world->deformable_substeps);
    return TL_OK;
}

/* Ends their steps, and lets what is still fall asleep. */
static void finish_solvers(tl_world *world)
{
    tl_slumber_bear(world);
    tl_films_bear(world);
    tl_slumber_watch(world);
    tl_bonds_end_step(world);
    tl_waters_end_step(world);
    tl_characters_end_step(world);
    tl_bodies_end_step(world);
    tl_slumber_fall(world);
}

static void follow_bodies(tl_world *world)
{
    tl_triggers_follow(world);
    tl_visits_follow(world, false);
    tl_probes_follow(&world->probes, world->bodies.rigid);
}

/* Breaks and removes things, tells the solvers, and puts the sleepers back. */
static void apply_consequences(tl_world *world)
{
    tl_fracture_end_step(world);
    tl_bounds_remove_leavers(world);
    tl_timeline_end_lifetimes(world);
    tl_shallows_end_step(world);
    tl_coupling_catch_up(world);
    tl_drench_catch_up(world);
    tl_slumber_show(world);
    tl_streams_end_step(world);
}

static void end_step(tl_world *world)
{
    const double time = (double)(world->steps + 1) * world->model->step;
    tl_wetting_follow(world, time);
    tl_waters_follow(world, time);
    tl_timeline_stop_at_rest(world);
    tl_probes_sample(world);
    tl_event_list_order(&world->events);
    world->steps++;
}

tl_status tl_world_step(tl_world *world, tl_error *error)
{
    begin_step(world);
    TL_TRY(apply_changes(world, error));
    TL_TRY(prepare_solvers(world, error));
    TL_TRY(advance_solvers(world, error));
    finish_solvers(world);
    follow_bodies(world);
    apply_consequences(world);
    end_step(world);
    return TL_OK;
}
