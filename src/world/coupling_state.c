/* The bodies' immersions and arrivals in the state table. They go by row, which a fork does not
 * change. */
#include "base/memory.h"
#include "world/parts.h"

static const char rows_name[] = "coupling/row";
static const char loads_name[] = "coupling/load";
static const char arrivals_name[] = "coupling/arrived";

static tl_immersion *immersion_at(const tl_world *world, size_t index)
{
    return &world->coupling.immersions[tl_rigid_body_at(world->bodies.rigid, index).id];
}

/* Only a fork brings bodies between steps. */
static void add_arrivals(const tl_world *world, tl_state_table *table)
{
    if (!world->coupling.arrivals) {
        return;
    }
    const size_t bodies = tl_rigid_count(world->bodies.rigid);
    int64_t *rows = tl_arena_allocate(&table->arena, bodies, sizeof *rows);
    size_t count = 0;
    for (size_t index = 0; index < bodies; index++) {
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, index);
        if (world->coupling.arrived[body.id]) {
            rows[count++] = body.row;
        }
    }
    if (count > 0) {
        tl_state_add(table, (tl_state_array){arrivals_name, "1",
                                             "Bodies that particles have yet to make way for",
                                             TL_INT64, count, rows, false});
    }
}

static tl_status restore_arrivals(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    const tl_state_array *rows = NULL;
    if (tl_state_find(saved, arrivals_name) == NULL) {
        return TL_OK;
    }
    TL_TRY(tl_state_get(saved, arrivals_name, TL_INT64, TL_ANY_COUNT, &rows, error));
    size_t n = 0;
    for (size_t index = 0; index < tl_rigid_count(world->bodies.rigid) && n < rows->count;
         index++) {
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, index);
        if (body.row == ((const int64_t *)rows->values)[n]) {
            world->coupling.arrived[body.id] = world->coupling.arrivals = true;
            n++;
        }
    }
    return tl_state_require(n == rows->count, arrivals_name, error);
}

void tl_coupling_state(tl_world *world, tl_state_table *table)
{
    add_arrivals(world, table);
    const size_t bodies = world->coupling.active ? tl_rigid_count(world->bodies.rigid) : 0;
    size_t count = 0;
    for (size_t index = 0; index < bodies; index++) {
        count += immersion_at(world, index)->known;
    }
    if (count == 0) {
        return;
    }
    int64_t *rows = tl_arena_allocate(&table->arena, count, sizeof *rows);
    tl_screw *loads = tl_arena_allocate(&table->arena, 2 * count, sizeof *loads);
    for (size_t index = 0, n = 0; index < bodies; index++) {
        if (immersion_at(world, index)->known) {
            rows[n] = tl_rigid_body_at(world->bodies.rigid, index).row;
            loads[2 * n] = immersion_at(world, index)->other;
            loads[2 * n++ + 1] = immersion_at(world, index)->owed;
        }
    }
    tl_state_add(table, (tl_state_array){rows_name, "1", "Bodies that touch a liquid", TL_INT64,
                                         count, rows, false});
    tl_state_add(table, (tl_state_array){
                            loads_name, "N, N m, N s, N m s",
                            "On each: all loads but the liquid's, and the impulse that it is owed",
                            TL_FLOAT64, 12 * count, loads, false});
}

tl_status tl_coupling_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    if (!world->wet || !world->coupling.active) {
        return TL_OK;
    }
    TL_TRY(restore_arrivals(world, saved, error));
    if (tl_state_find(saved, rows_name) == NULL) {
        return TL_OK;
    }
    const tl_state_array *rows = NULL;
    const tl_state_array *loads = NULL;
    TL_TRY(tl_state_get(saved, rows_name, TL_INT64, TL_ANY_COUNT, &rows, error));
    TL_TRY(tl_state_get(saved, loads_name, TL_FLOAT64, 12 * rows->count, &loads, error));
    TL_TRY(tl_state_require(tl_state_is_within(loads, 1e100), loads_name, error));
    size_t n = 0;
    for (size_t index = 0; index < tl_rigid_count(world->bodies.rigid) && n < rows->count;
         index++) {
        if (tl_rigid_body_at(world->bodies.rigid, index).row ==
            ((const int64_t *)rows->values)[n]) {
            const tl_screw *own = (const tl_screw *)loads->values + 2 * n++;
            *immersion_at(world, index) = (tl_immersion){true, own[0], own[1]};
        }
    }
    return tl_state_require(n == rows->count, rows_name, error);
}
