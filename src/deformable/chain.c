/* The law of chains: making them, their state, and their rounds. */
#include "deformable/chain.h"

#include <stdlib.h>

#include "base/memory.h"

/* An infinite stiffness leaves some forces undetermined, such as the tension of a straight rope
 * between two pins. So it stands for one at which the chain and its bodies would vibrate at this
 * squared phase a step, and with a rod's buckling load at a strain of about the inverse of that. */
static const double stiffest = 1e5;

enum {
    BATCH = 16 /* deformables that a thread takes at once, if there are many */
};

typedef struct chains {
    tl_deformables *all;
    tl_chain *items;          /* by id */
    tl_chain_pacing *pacings; /* by id */
    tl_chain_memory *memories;
    tl_rod_memory *frames;
    size_t edge_count, frame_count;
    tl_chain_bench *benches; /* [worker, 2]: for ropes and for rods; NULL if each has its own */
    bool tied;               /* whether the chains know their ties */
    tl_arena arena;
} chains;

/* ---- Making ---- */

static void find_free_length(tl_chain *chain)
{
    const tl_deformable_def *def = chain->one->def;
    for (size_t pin = 0; pin <= def->pin_count; pin++) {
        const size_t first = pin > 0 ? def->pins[pin - 1].vertex : 0;
        const size_t end = pin < def->pin_count ? def->pins[pin].vertex : chain->count;
        double length = 0;
        for (size_t i = first; i < end; i++) {
            length += chain->rests[i].length;
        }
        if (length > chain->free_length) {
            chain->free_length = length;
            chain->overhangs = (pin == 0) != (pin == def->pin_count);
        }
    }
}

static double stiffness_for_infinite(const tl_chain *chain)
{
    const tl_deformable_def *def = chain->one->def;
    const tl_model *model = chain->all->model;
    double heaviest = 0;
    for (size_t i = 0; i < def->pin_count; i++) {
        const tl_body_def *body =
            def->pins[i].body >= 0 ? tl_model_body(model, (size_t)def->pins[i].body) : NULL;
        if (body != NULL && body->type == TL_BODY_DYNAMIC) {
            heaviest = tl_max(heaviest, body->mass.mass);
        }
    }
    return stiffest * ((chain->mass + heaviest) * chain->length / (model->step * model->step) +
                       40 * def->bending / (chain->length * chain->length));
}

static void make_chain(chains *own, size_t id)
{
    tl_chain *chain = &own->items[id];
    const tl_deformable_def *def = own->all->items[id].def;
    const size_t count = def->edge_count;
    *chain = (tl_chain){.all = own->all,
                        .one = &own->all->items[id],
                        .id = id,
                        .count = count,
                        .memories = own->memories + own->edge_count,
                        .frames = tl_is_rod(def) ? own->frames + own->frame_count : NULL,
                        .rests = tl_arena_allocate(&own->arena, count, sizeof(tl_chain_rest)),
                        .ties = (tl_body_pin **)tl_arena_allocate(&own->arena, def->pin_count,
                                                                  sizeof(tl_body_pin *)),
                        .solved = tl_arena_allocate(&own->arena, count + 1, sizeof(tl_record)),
                        .mass = def->masses[count]};
    own->edge_count += count;
    own->frame_count += tl_is_rod(def) ? count : 0;
    for (size_t i = 0; i < count; i++) {
        chain->rests[i].length = tl_edge_length(def, i);
        chain->rests[i].course =
            tl_vec3_normalize(tl_vec3_sub(def->vertices[i + 1], def->vertices[i]));
        chain->length += chain->rests[i].length;
        chain->mass += def->masses[i];
        if (chain->frames != NULL) {
            chain->frames[i] = (tl_rod_memory){TL_QUAT_IDENTITY, def->angular_velocity, {0, 0, 0}};
        }
    }
    if (chain->frames != NULL) {
        tl_rod_lay(chain);
    }
    find_free_length(chain);
    chain->stiffness = def->stiffness < HUGE_VAL ? def->stiffness : stiffness_for_infinite(chain);
}

static tl_chain_bench make_bench(chains *own, bool rod, size_t edges, size_t pins)
{
    tl_chain_bench bench = {.edges = tl_arena_allocate(&own->arena, edges, sizeof(tl_chain_edge)),
                            .vertices =
                                tl_arena_allocate(&own->arena, edges + 1, sizeof(tl_chain_vertex))};
    (rod ? tl_rod_kind : tl_rope_kind).make(&bench, edges, pins, &own->arena);
    return bench;
}

/* A chain needs its own if it comes back to it, and sharing is no use to a few. */
static void make_benches(chains *own)
{
    const size_t workers = (size_t)tl_pool_size(own->all->pool);
    size_t edges[2] = {0};
    size_t pins[2] = {0};
    tl_chain *end = own->items + own->all->count;
    for (const tl_chain *chain = own->items; chain < end; chain++) {
        const bool rod = chain->frames != NULL;
        const size_t count = chain->all != NULL ? chain->one->def->pin_count : 0;
        edges[rod] = chain->count > edges[rod] ? chain->count : edges[rod];
        pins[rod] = count > pins[rod] ? count : pins[rod];
    }
    if (own->all->model->deformable_solver.iterations <= 1 &&
        workers * (edges[0] + edges[1]) < own->edge_count) {
        own->benches = tl_arena_allocate(&own->arena, 2 * workers, sizeof *own->benches);
        for (size_t n = 0; n < 2 * workers; n++) {
            own->benches[n] = make_bench(own, n % 2, edges[n % 2], pins[n % 2]);
        }
        return;
    }
    for (tl_chain *chain = own->items; chain < end; chain++) {
        if (chain->all != NULL) {
            chain->now =
                make_bench(own, chain->frames != NULL, chain->count, chain->one->def->pin_count);
        }
    }
}

static void *create(tl_deformables *all)
{
    size_t edges = 0;
    size_t frames = 0;
    for (const tl_deformable *one = all->items; one < all->items + all->count; one++) {
        edges += one->def->chain ? one->def->edge_count : 0;
        frames += tl_is_rod(one->def) ? one->def->edge_count : 0;
    }
    if (edges == 0) {
        return NULL;
    }
    chains *own = tl_allocate(1, sizeof *own);
    own->all = all;
    own->items = tl_arena_allocate(&own->arena, all->count, sizeof *own->items);
    own->pacings = tl_arena_allocate(&own->arena, all->count, sizeof *own->pacings);
    own->memories = tl_arena_allocate(&own->arena, edges, sizeof *own->memories);
    own->frames = tl_arena_allocate(&own->arena, frames, sizeof *own->frames);
    for (size_t id = 0; id < all->count; id++) {
        if (all->items[id].def->chain && all->items[id].def->edge_count > 0) {
            make_chain(own, id);
        }
    }
    make_benches(own);
    return own;
}

static void destroy(void *context)
{
    tl_arena_free(&((chains *)context)->arena);
    free(context);
}

/* ---- State ---- */

static tl_state_array doubles(const char *name, const char *units, const char *description,
                              void *values, size_t bytes)
{
    return (tl_state_array){name,   units, description, TL_FLOAT64, bytes / sizeof(double),
                            values, false};
}

static void declare(void *context, tl_state_table *table)
{
    const chains *own = context;
    tl_state_add(table, doubles("deformables/chain_pace", "1/s, s, s, 1, 1/s",
                                "The substeps and rounds that each chain needs, and its last",
                                own->pacings, own->all->count * sizeof *own->pacings));
    tl_state_add(table, doubles("deformables/chain_edges", "N, m, N, m/s, m, m",
                                "Each edge's tension, elongation, steadied tension, sway, give and "
                                "error",
                                own->memories, own->edge_count * sizeof *own->memories));
    if (own->frame_count > 0) {
        tl_state_add(table, doubles("deformables/rod_edges", "1, rad/s, rad",
                                    "Each edge's rotation, spin and bend", own->frames,
                                    own->frame_count * sizeof *own->frames));
    }
}

static bool is_sound(tl_vec3 vector, bool flat)
{
    return tl_vec3_length(vector) < 1e30 && (!flat || vector.z == 0);
}

static bool is_sound_turn(tl_vec3 turn, bool flat)
{
    return tl_vec3_length(turn) < 1e30 && (!flat || (turn.x == 0 && turn.y == 0));
}

static tl_status restored(void *context, const tl_state_table *saved, tl_error *error)
{
    const chains *own = context;
    const bool flat = own->all->model->dimensions == 2;
    (void)saved;
    for (const tl_chain_pacing *it = own->pacings; it < own->pacings + own->all->count; it++) {
        TL_TRY(tl_state_require(it->pace >= 0 && it->substep >= 0 && it->round >= 0 &&
                                    it->excess >= 0 && it->rounds >= 0,
                                "deformables/chain_pace", error));
    }
    for (const tl_chain_memory *it = own->memories; it < own->memories + own->edge_count; it++) {
        TL_TRY(tl_state_require(it->steadied >= 0 && is_sound(it->sway, flat) &&
                                    is_sound(it->give, flat) && is_sound(it->error, flat),
                                "deformables/chain_edges", error));
    }
    for (const tl_rod_memory *it = own->frames; it < own->frames + own->frame_count; it++) {
        const tl_vec3 axis = {it->frame.x, it->frame.y, it->frame.z};
        const double square = tl_vec3_dot(axis, axis) + it->frame.w * it->frame.w;
        TL_TRY(tl_state_require(fabs(square - 1) < 1e-6 && is_sound_turn(axis, flat) &&
                                    is_sound_turn(it->spin, flat) && is_sound_turn(it->bend, flat),
                                "deformables/rod_edges", error));
    }
    return TL_OK;
}

/* ---- A round ---- */

static void find_ties(chains *own)
{
    for (const tl_chain *chain = own->items; chain < own->items + own->all->count; chain++) {
        for (size_t i = 0; chain->all != NULL && i < chain->one->def->pin_count; i++) {
            const uint32_t vertex = chain->one->def->pins[i].vertex;
            chain->ties[i] = tl_tie_of(own->all, chain->one->first + vertex);
        }
    }
    own->tied = true;
}

static void plan_round(void *context, tl_deformable_plan *plan)
{
    chains *own = context;
    if (!own->tied) {
        find_ties(own);
    }
    for (size_t n = 0; n < own->all->awake_count; n++) {
        const size_t id = own->all->awake[n];
        if (own->items[id].all != NULL) {
            tl_chain_plan(&own->items[id], &own->pacings[id], plan);
        }
    }
}

static void begin_chain(void *context, size_t id, tl_pool *pool)
{
    const chains *own = context;
    tl_chain *chain = &own->items[id];
    (void)pool;
    if (chain->all == NULL) {
        return;
    }
    const double substep = own->all->round.substep;
    const double viscosity = chain->one->viscosity;
    chain->promptness = (1 + viscosity / substep) / 2;
    chain->carried = (viscosity - substep) / (viscosity + substep);
    tl_chain_forgive(chain, own->pacings[id].substep);
    own->pacings[id].substep = substep;
    own->pacings[id].round = own->all->round.duration;
    if (chain->frames != NULL) {
        tl_rod_turn(chain, substep / 2);
    }
}

static void begin_round(void *context)
{
    tl_deformables_each(((chains *)context)->all, begin_chain, context);
}

static size_t batch_of(const tl_deformables *all)
{
    return all->awake_count >= (size_t)BATCH * BATCH ? BATCH : 1;
}

static void solve_batch(void *context, size_t batch, int worker)
{
    const chains *own = context;
    const size_t size = batch_of(own->all);
    for (size_t n = batch * size; n < (batch + 1) * size && n < own->all->awake_count; n++) {
        tl_chain *chain = &own->items[own->all->awake[n]];
        if (chain->all == NULL) {
            continue;
        }
        if (own->benches != NULL) {
            chain->now = own->benches[2 * worker + (chain->frames != NULL)];
        }
        tl_chain_solve(chain);
    }
}

static void solve(void *context)
{
    const tl_deformables *all = ((chains *)context)->all;
    const size_t size = batch_of(all);
    tl_parallel_for(all->crowd ? all->pool : NULL, (all->awake_count + size - 1) / size,
                    solve_batch, context);
}

static void adjust_pace(void *context, size_t id, tl_pool *pool)
{
    const chains *own = context;
    tl_chain *chain = &own->items[id];
    (void)pool;
    if (chain->all != NULL) {
        tl_chain_review(chain);
        tl_chain_adjust_pace(chain, &own->pacings[id]);
    }
}

static void finish(void *context)
{
    const tl_deformables *all = ((chains *)context)->all;
    if (all->done + 1 == all->round.count) {
        tl_deformables_each(all, adjust_pace, context);
    }
}

const tl_law tl_chain_law = {.create = create,
                             .destroy = destroy,
                             .state = declare,
                             .restored = restored,
                             .plan = plan_round,
                             .begin_round = begin_round,
                             .solve = solve,
                             .finish = finish};
