#include "record/follower.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "record/orders.h"
#include "scene/follow.h"
#include "world/fork.h"
#include "world/restore.h"

/* With a NUL after them. */
static char *receive_bytes(tl_ranks *ranks, tl_arena *arena, size_t *length)
{
    uint64_t size = 0;
    tl_ranks_broadcast(ranks, 0, &size, sizeof size);
    char *bytes = tl_arena_allocate(arena, size + 1, 1);
    tl_ranks_broadcast(ranks, 0, bytes, size);
    *length = size;
    return bytes;
}

static char *receive_text(tl_ranks *ranks, tl_arena *arena)
{
    size_t length = 0;
    return receive_bytes(ranks, arena, &length);
}

/* `context` is a list of assets, which ends with one that has no name. */
static tl_status read_asset(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                            tl_error *error)
{
    for (const tl_asset *asset = context; asset->name != NULL; asset++) {
        if (strcmp(asset->name, path) == 0 && asset->length <= limit) {
            tl_buffer_append(bytes, asset->bytes, asset->length);
            return TL_OK;
        }
    }
    return tl_fail(error, TL_BAD_INPUT, "rank 0 has not sent it");
}

static tl_status receive_scene(tl_ranks *ranks, size_t asset_count, tl_scene *scene,
                               tl_error *error)
{
    tl_arena arena = {0};
    tl_asset *assets = tl_arena_allocate(&arena, asset_count + 1, sizeof *assets);
    tl_scene_source source = {.path = "(scene)", .read = read_asset, .context = assets};
    source.text = receive_bytes(ranks, &arena, &source.length);
    for (size_t i = 0; i < asset_count; i++) {
        assets[i].name = receive_text(ranks, &arena);
        assets[i].bytes = receive_bytes(ranks, &arena, &assets[i].length);
    }
    const tl_status status = tl_scene_load(&source, scene);
    tl_arena_free(&arena);
    for (size_t i = 0; i < scene->diagnostic_count && status != TL_OK; i++) {
        if (!scene->diagnostics[i].warning) {
            return tl_fail(error, TL_SYSTEM, "rank %d cannot load the scene that rank 0 has: %s",
                           ranks->own, scene->diagnostics[i].message);
        }
    }
    return status;
}

static void drop_scene(tl_scene **scene)
{
    if (*scene != NULL) {
        tl_scene_free(*scene);
    }
    free(*scene);
    *scene = NULL;
}

static void drop_world(tl_follower *follower)
{
    tl_world_destroy(follower->world);
    follower->world = NULL;
    drop_scene(&follower->scene);
    drop_scene(&follower->parent);
}

static void fork_world(tl_follower *follower, size_t asset_count, tl_error *error)
{
    tl_ranks *ranks = follower->machine.ranks;
    tl_succession succession;
    drop_scene(&follower->parent);
    follower->parent = follower->scene;
    follower->scene = tl_allocate(1, sizeof *follower->scene);
    tl_status status = receive_scene(ranks, asset_count, follower->scene, error);
    if (status == TL_OK) {
        status = tl_scene_follow(follower->parent, follower->scene, tl_world_steps(follower->world),
                                 &succession, error);
    }
    if (tl_ranks_agree(ranks, status, error) == TL_OK) {
        tl_world_fork(&follower->world, &follower->scene->model, &succession, error);
    }
}

static void make_world(tl_follower *follower, tl_order order, tl_error *error)
{
    tl_ranks *ranks = follower->machine.ranks;
    drop_world(follower);
    follower->scene = tl_allocate(1, sizeof *follower->scene);
    const tl_model *model = &follower->scene->model;
    const tl_status status =
        tl_ranks_agree(ranks, receive_scene(ranks, order.values[0], follower->scene, error), error);
    if (status == TL_OK && order.kind == TL_ORDER_RESTORE) {
        tl_world_restore(model, follower->machine, &follower->saved, &follower->world, error);
    }
    tl_state_free(&follower->saved);
    if (status == TL_OK && order.kind == TL_ORDER_CREATE) {
        tl_world_create(model, follower->machine, &follower->world, error);
    }
}

static void receive_array(tl_ranks *ranks, tl_scalar_type type, uint64_t count,
                          tl_state_table *table)
{
    const char *name = receive_text(ranks, &table->arena);
    const bool sliced = tl_world_is_by_particle(name);
    const size_t size = tl_scalar_size(type);
    if (sliced) {
        count =
            tl_slice_start(ranks, ranks->own + 1, count) - tl_slice_start(ranks, ranks->own, count);
    }
    char *values = tl_arena_allocate(&table->arena, count, size);
    tl_state_add(table, (tl_state_array){name, "", "", type, count, values, false});
    if (!sliced) {
        tl_ranks_broadcast(ranks, 0, values, count * size);
    }
    for (uint64_t row = 0; sliced && row < count; row += TL_SLICE_BATCH) {
        const size_t bytes = tl_least(count - row, TL_SLICE_BATCH) * size;
        tl_ranks_trade(ranks, NULL, 0, &(tl_message){0, values + row * size, bytes}, 1);
    }
}

/* Each rank simulates the bodies and deformables for itself, and only this would show that one has
 * come to differ. */
static tl_status compare_hashes(const tl_follower *follower, tl_error *error)
{
    const uint64_t own = tl_world_hash(follower->world);
    uint64_t leaders = 0;
    tl_ranks_broadcast(follower->machine.ranks, 0, &leaders, sizeof leaders);
    return own == leaders ? TL_OK
                          : tl_fail(error, TL_SYSTEM,
                                    "its state after step %" PRId64 " is not that of rank 0; "
                                    "either it runs another build of talus, or its node is faulty",
                                    tl_world_steps(follower->world));
}

static void drop_rows(void *context, void *rows, size_t count)
{
    (void)context, (void)rows, (void)count;
}

static void drop_array(void *context, const tl_state_array *array, size_t first, const void *rows,
                       size_t count)
{
    (void)context, (void)array, (void)first, (void)rows, (void)count;
}

/* A collective function fails alike on every rank, and the leader tells of it. */
static tl_status obey(tl_follower *follower, tl_order order, tl_error *error)
{
    tl_world *world = follower->world;
    const size_t value = order.values[0];
    size_t count = 0;
    switch ((tl_order_kind)order.kind) {
    case TL_ORDER_CREATE:
    case TL_ORDER_RESTORE:
        make_world(follower, order, error);
        break;
    case TL_ORDER_FORK:
        fork_world(follower, value, error);
        break;
    case TL_ORDER_NEW_STATE:
        tl_state_free(&follower->saved);
        break;
    case TL_ORDER_ARRAY:
        receive_array(follower->machine.ranks, (tl_scalar_type)value, order.values[1],
                      &follower->saved);
        break;
    case TL_ORDER_RENEW:
        tl_world_renew(&follower->world, error);
        break;
    case TL_ORDER_BEGIN_RECORDING:
        tl_world_begin_recording(world, error);
        break;
    case TL_ORDER_STEP:
        tl_world_step(world, error);
        break;
    case TL_ORDER_HASH:
        return compare_hashes(follower, error);
    case TL_ORDER_TOTALS:
        tl_world_totals(world);
        break;
    case TL_ORDER_PARTICLES:
        tl_world_particles(world, value, (tl_particle_field)order.values[1], drop_rows, NULL);
        break;
    case TL_ORDER_SAVE:
        tl_world_save(world, drop_array, NULL);
        break;
    case TL_ORDER_WET_BODIES:
        tl_world_wet_bodies(world, value, &count);
        break;
    case TL_ORDER_WET_DEFORMABLES:
        tl_world_wet_deformables(world, value, &count);
        break;
    case TL_ORDER_DESTROY:
        drop_world(follower);
        break;
    case TL_ORDER_ERRAND:
        break;
    }
    return TL_OK;
}

static tl_order await_order(tl_follower *follower)
{
    tl_order order = {0};
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    tl_ranks_broadcast(follower->machine.ranks, 0, &order, sizeof order);
    clock_gettime(CLOCK_MONOTONIC, &end);
    follower->idle +=
        (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
    return order;
}

tl_status tl_follower_obey(tl_follower *follower, tl_errand *errand, tl_error *error)
{
    tl_order order = await_order(follower);
    for (; order.kind != TL_ORDER_ERRAND; order = await_order(follower)) {
        TL_TRY(obey(follower, order, error));
    }
    *errand = (tl_errand){(int)order.values[0], (int)order.values[1]};
    return TL_OK;
}

void tl_follower_clear(tl_follower *follower)
{
    drop_world(follower);
    tl_state_free(&follower->saved);
}
