#include "record/leader.h"

#include <stdlib.h>
#include <string.h>

#include "record/orders.h"
#include "world/fork.h"
#include "world/parts.h"
#include "world/restore.h"

static void give(tl_ranks *ranks, tl_order order)
{
    tl_ranks_broadcast(ranks, 0, &order, sizeof order);
}

static void give_about(const tl_world *world, tl_order order)
{
    give(world->machine.ranks, order);
}

static void send_bytes(tl_ranks *ranks, const void *bytes, uint64_t length)
{
    tl_ranks_broadcast(ranks, 0, &length, sizeof length);
    tl_ranks_broadcast(ranks, 0, (void *)bytes, length);
}

/* As a recording holds it, which loads to the same model. */
static tl_status give_with_scene(tl_ranks *ranks, tl_order_kind kind, const tl_scene *scene,
                                 tl_error *error)
{
    if (ranks == NULL) {
        return TL_OK;
    }
    give(ranks, (tl_order){kind, {scene->asset_count}});
    send_bytes(ranks, scene->yaml, strlen(scene->yaml));
    for (const tl_asset *asset = scene->assets; asset < scene->assets + scene->asset_count;
         asset++) {
        send_bytes(ranks, asset->name, strlen(asset->name));
        send_bytes(ranks, asset->bytes, asset->length);
    }
    return tl_ranks_agree(ranks, TL_OK, error);
}

tl_status tl_leader_create(const tl_scene *scene, tl_machine machine, tl_world **world,
                           tl_error *error)
{
    *world = NULL;
    TL_TRY(give_with_scene(machine.ranks, TL_ORDER_CREATE, scene, error));
    return tl_world_create(&scene->model, machine, world, error);
}

tl_status tl_leader_restore(const tl_scene *scene, tl_machine machine, const tl_state_table *saved,
                            tl_world **world, tl_error *error)
{
    *world = NULL;
    TL_TRY(give_with_scene(machine.ranks, TL_ORDER_RESTORE, scene, error));
    return tl_world_restore(&scene->model, machine, saved, world, error);
}

tl_status tl_leader_fork(tl_world **world, const tl_scene *scene, const tl_succession *succession,
                         tl_error *error)
{
    TL_TRY(give_with_scene((*world)->machine.ranks, TL_ORDER_FORK, scene, error));
    return tl_world_fork(world, &scene->model, succession, error);
}

tl_status tl_leader_renew(tl_world **world, tl_error *error)
{
    give_about(*world, (tl_order){.kind = TL_ORDER_RENEW});
    return tl_world_renew(world, error);
}

tl_status tl_leader_begin_recording(tl_world *world, tl_error *error)
{
    give_about(world, (tl_order){.kind = TL_ORDER_BEGIN_RECORDING});
    return tl_world_begin_recording(world, error);
}

tl_status tl_leader_step(tl_world *world, tl_error *error)
{
    give_about(world, (tl_order){.kind = TL_ORDER_STEP});
    return tl_world_step(world, error);
}

/* The followers compare it with their own. */
uint64_t tl_leader_hash(tl_world *world)
{
    give_about(world, (tl_order){.kind = TL_ORDER_HASH});
    uint64_t hash = tl_world_hash(world);
    tl_ranks_broadcast(world->machine.ranks, 0, &hash, sizeof hash);
    return hash;
}

tl_totals tl_leader_totals(const tl_world *world)
{
    give_about(world, (tl_order){.kind = TL_ORDER_TOTALS});
    return tl_world_totals(world);
}

void tl_leader_particles(tl_world *world, size_t fluid, tl_particle_field field, tl_row_sink *sink,
                         void *context)
{
    give_about(world, (tl_order){TL_ORDER_PARTICLES, {fluid, field}});
    tl_world_particles(world, fluid, field, sink, context);
}

void tl_leader_save(tl_world *world, tl_array_sink *sink, void *context)
{
    give_about(world, (tl_order){.kind = TL_ORDER_SAVE});
    tl_world_save(world, sink, context);
}

const tl_wet_body *tl_leader_wet_bodies(tl_world *world, size_t fluid, size_t *count)
{
    give_about(world, (tl_order){TL_ORDER_WET_BODIES, {fluid}});
    return tl_world_wet_bodies(world, fluid, count);
}

const tl_wet_body *tl_leader_wet_deformables(tl_world *world, size_t fluid, size_t *count)
{
    give_about(world, (tl_order){TL_ORDER_WET_DEFORMABLES, {fluid}});
    return tl_world_wet_deformables(world, fluid, count);
}

void tl_leader_destroy(tl_world *world)
{
    if (world != NULL) {
        give_about(world, (tl_order){.kind = TL_ORDER_DESTROY});
        tl_world_destroy(world);
    }
}

void tl_leader_new_state(tl_ranks *ranks)
{
    give(ranks, (tl_order){.kind = TL_ORDER_NEW_STATE});
}

/* Every follower waits for its rows, so it gets some even after a failure. */
static tl_status send_slices(tl_ranks *ranks, const tl_state_array *array, tl_row_reader *read,
                             void *context, tl_error *error)
{
    const size_t size = tl_scalar_size(array->type);
    void *rows = tl_allocate(tl_least(array->count, TL_SLICE_BATCH), size);
    tl_status status = TL_OK;
    for (int rank = 1; rank < ranks->count; rank++) {
        const uint64_t end = tl_slice_start(ranks, rank + 1, array->count);
        for (uint64_t row = tl_slice_start(ranks, rank, array->count); row < end;
             row += TL_SLICE_BATCH) {
            const uint64_t count = tl_least(end - row, TL_SLICE_BATCH);
            status = status ? status : read(context, row, count, rows, error);
            tl_ranks_trade(ranks, &(tl_message){rank, rows, count * size}, 1, NULL, 0);
        }
    }
    free(rows);
    return status;
}

tl_status tl_leader_share_array(tl_ranks *ranks, tl_state_array array, tl_row_reader *read,
                                void *context, tl_state_table *table, tl_error *error)
{
    const bool sliced = ranks != NULL && tl_world_is_by_particle(array.name);
    const size_t size = tl_scalar_size(array.type);
    tl_state_array own = array;
    own.name = tl_arena_copy(&table->arena, array.name, strlen(array.name));
    own.count = sliced ? tl_slice_start(ranks, 1, array.count) : array.count;
    own.values = tl_arena_allocate(&table->arena, own.count, size);
    tl_state_add(table, own);
    TL_TRY(own.count > 0 ? read(context, 0, own.count, own.values, error) : TL_OK);

    give(ranks, (tl_order){TL_ORDER_ARRAY, {array.type, array.count}});
    send_bytes(ranks, array.name, strlen(array.name));
    if (sliced) {
        return send_slices(ranks, &array, read, context, error);
    }
    tl_ranks_broadcast(ranks, 0, own.values, own.count * size);
    return TL_OK;
}

void tl_leader_send_errand(tl_ranks *ranks, int errand, int value)
{
    give(ranks, (tl_order){TL_ORDER_ERRAND, {(uint64_t)errand, (uint64_t)value}});
}
