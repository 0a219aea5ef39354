/* The law of chains: what ropes and rods have in common. */
#include "deformable/chain.h"

#include <stdlib.h>

#include "base/memory.h"

/* Later laws move vertices as if they were loose, which strains the edges by the square of the
 * substep. That shortens until they are within these, on average and at worst. */
static const double mean_strain = 0.002;
static const double worst_strain = 0.04;

/* In a step: the share by which that pace falls, and by which an edge's give does. The give falls
 * by at most the third, a share of the chain's length. */
static const double easing = 0.1;
static const double mending = 0.5;
static const double quickest_mending = 0.02;

typedef struct pacing {
    double pace;    /* 1/s; what its strains have asked for */
    double substep; /* s; its last */
} pacing;

typedef struct chains {
    tl_deformables *all;
    tl_chain *items; /* by id */
    pacing *pacings; /* by id */
    tl_chain_memory *memories;
    tl_rod_memory *frames;
    size_t edge_count, frame_count;
    bool tied; /* whether the vertices know their ties */
    tl_arena arena;
} chains;

static const tl_chain_kind *kind_of(const tl_chain *chain)
{
    return chain->frames != NULL ? &tl_rod_kind : &tl_rope_kind;
}

/* ---- Making ---- */

static void find_free_length(tl_chain *chain)
{
    const tl_deformable_def *def = chain->one->def;
    for (size_t pin = 0; pin <= def->pin_count; pin++) {
        const size_t first = pin > 0 ? def->pins[pin - 1].vertex : 0;
        const size_t end = pin < def->pin_count ? def->pins[pin].vertex : chain->count;
        double length = 0;
        for (size_t i = first; i < end; i++) {
            length += chain->edges[i].length;
        }
        if (length > chain->free_length) {
            chain->free_length = length;
            chain->overhangs = (pin == 0) != (pin == def->pin_count);
        }
    }
}

static void make_chain(chains *own, size_t id)
{
    tl_chain *chain = &own->items[id];
    const tl_deformable_def *def = own->all->items[id].def;
    const size_t count = def->edge_count;
    *chain =
        (tl_chain){.all = own->all,
                   .one = &own->all->items[id],
                   .id = id,
                   .count = count,
                   .memories = own->memories + own->edge_count,
                   .frames = tl_is_rod(def) ? own->frames + own->frame_count : NULL,
                   .edges = tl_arena_allocate(&own->arena, count, sizeof(tl_chain_edge)),
                   .vertices = tl_arena_allocate(&own->arena, count + 1, sizeof(tl_chain_vertex)),
                   .mass = def->masses[count]};
    own->edge_count += count;
    own->frame_count += tl_is_rod(def) ? count : 0;
    for (size_t i = 0; i < count; i++) {
        chain->edges[i].length = tl_edge_length(def, i);
        chain->edges[i].course =
            tl_vec3_normalize(tl_vec3_sub(def->vertices[i + 1], def->vertices[i]));
        chain->length += chain->edges[i].length;
        chain->mass += def->masses[i];
    }
    for (size_t i = 0; i < def->pin_count; i++) {
        chain->vertices[def->pins[i].vertex].pinned = def->pins[i].body < 0;
    }
    find_free_length(chain);
    kind_of(chain)->make(chain, &own->arena);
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
    tl_state_add(table, doubles("deformables/chain_pace", "1/s, s",
                                "The substeps that each chain needs, and its last", own->pacings,
                                own->all->count * sizeof *own->pacings));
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
    for (const pacing *it = own->pacings; it < own->pacings + own->all->count; it++) {
        TL_TRY(
            tl_state_require(it->pace >= 0 && it->substep >= 0, "deformables/chain_pace", error));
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
            chain->vertices[vertex].tie = tl_tie_of(own->all, chain->one->first + vertex);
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
            const double pace = own->pacings[id].pace;
            tl_chain_plan(&own->items[id], plan);
            plan->wished = pace > 0 ? tl_min(plan->wished, 1 / pace) : plan->wished;
        }
    }
}

static tl_vec3 jump_of(const tl_chain_vertex *vertex)
{
    return vertex->tie != NULL ? vertex->tie->memory->jump : (tl_vec3){0};
}

/* m; the error that an edge got when its pins were put after their bodies. */
static tl_vec3 error_by_jumps(const tl_chain *chain, size_t i)
{
    const tl_vec3 jump =
        tl_vec3_sub(jump_of(&chain->vertices[i + 1]), jump_of(&chain->vertices[i]));
    if (chain->frames != NULL) {
        return tl_quat_rotate(tl_quat_inverse(chain->frames[i].frame), jump);
    }
    const tl_vec3 *position = chain->all->position + chain->one->first;
    const tl_vec3 span = tl_vec3_sub(position[i + 1], position[i]);
    return tl_vec3_scale(chain->edges[i].course,
                         tl_vec3_length(span) - tl_vec3_length(tl_vec3_sub(span, jump)));
}

/* A substep puts an error right with a velocity, which would be a blow if the substep had shortened
 * since, or the error were none of its making. */
static void forgive(tl_chain *chain, double last_substep)
{
    const double ratio =
        chain->all->round.substep / tl_max(last_substep, chain->all->round.substep);
    for (size_t i = 0; i < chain->count; i++) {
        tl_chain_memory *memory = &chain->memories[i];
        memory->give = tl_vec3_add_scaled(memory->give, memory->error, 1 - ratio * ratio);
        if (chain->vertices[i].tie != NULL || chain->vertices[i + 1].tie != NULL) {
            memory->give = tl_vec3_add(memory->give, error_by_jumps(chain, i));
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
    const tl_deformable_def *def = chain->one->def;
    const double substep = own->all->round.substep;
    const double viscosity = chain->one->viscosity;
    chain->promptness = (1 + viscosity / substep) / 2;
    chain->carried = (viscosity - substep) / (viscosity + substep);
    const double yielding = 1 / (def->stiffness * chain->promptness * substep * substep);
    for (size_t i = 0; i < chain->count; i++) {
        chain->edges[i].compliance =
            yielding * chain->edges[i].length +
            TL_LEAST_COMPLIANCE * (1 / def->masses[i] + 1 / def->masses[i + 1]);
    }
    forgive(chain, own->pacings[id].substep);
    own->pacings[id].substep = substep;
    if (chain->frames != NULL) {
        tl_rod_turn(chain, substep / 2);
    }
}

static void begin_round(void *context)
{
    tl_deformables_each(((chains *)context)->all, begin_chain, context);
}

/* ---- A substep ---- */

static void mend(const tl_chain *chain, tl_chain_memory *memory, double length)
{
    const double square = tl_vec3_dot(memory->give, memory->give);
    if (square > 0) {
        const double size = sqrt(square);
        const double share = tl_min(mending, quickest_mending * chain->length / size) *
                             chain->all->round.substep / chain->all->model->step;
        memory->give = size > 1e-9 * length ? tl_vec3_scale(memory->give, 1 - share) : (tl_vec3){0};
    }
}

static void measure_edges(tl_chain *chain)
{
    const tl_deformables *all = chain->all;
    const size_t first = chain->one->first;
    const int64_t *torn = all->torn + chain->one->first_edge;
    const double square = all->round.substep * all->round.substep;
    tl_vec3 from = tl_vertex_position(all, first);
    for (size_t i = 0; i < chain->count; i++) {
        tl_chain_edge *edge = &chain->edges[i];
        const tl_vec3 to = tl_vertex_position(all, first + i + 1);
        const double both =
            tl_vertex_inverse_mass(all, first + i) + tl_vertex_inverse_mass(all, first + i + 1);
        edge->span = tl_vec3_sub(to, from);
        edge->reach = tl_max(tl_vec3_length(edge->span), 1e-3 * edge->length);
        edge->pull = 0;
        edge->idle = torn[i] != 0 || both == 0;
        /* The quickest sway then turns about a radian in a substep. */
        edge->bearable = edge->idle ? HUGE_VAL : edge->reach / (2 * both * square);
        mend(chain, &chain->memories[i], edge->length);
        from = to;
    }
}

/* The tension falls once an edge has torn, so only the worst does at a time. */
static bool tear_worst(tl_chain *chain)
{
    size_t worst = chain->count;
    double most = chain->one->def->tear;
    for (size_t i = 0; most < HUGE_VAL && i < chain->count; i++) {
        const double strain = tl_chain_elongation(chain, i) / chain->edges[i].length;
        if (!chain->edges[i].idle && strain > most) {
            most = strain;
            worst = i;
        }
    }
    if (worst < chain->count) {
        tl_deformable_tear(chain->all, chain->id, (uint32_t)worst);
    }
    return worst < chain->count;
}

static void load_vertices(tl_chain *chain)
{
    for (size_t i = 0; i <= chain->count; i++) {
        chain->vertices[i].velocity = tl_vertex_velocity(chain->all, chain->one->first + i);
        chain->vertices[i].impulse = (tl_vec3){0};
    }
}

static void solve_chain(void *context, size_t id, tl_pool *pool)
{
    tl_chain *chain = &((chains *)context)->items[id];
    (void)pool;
    if (chain->all == NULL) {
        return;
    }
    load_vertices(chain);
    if (!chain->begun) {
        chain->begun = true;
        measure_edges(chain);
        kind_of(chain)->begin(chain);
    }
    kind_of(chain)->solve(chain);
    for (size_t i = 0; i <= chain->count; i++) {
        tl_vertex_kick(chain->all, chain->one->first + i, chain->vertices[i].impulse);
    }
}

static void solve(void *context)
{
    tl_deformables_each(((chains *)context)->all, solve_chain, context);
}

static void adjust_pace(tl_chain *chain, pacing *own)
{
    const tl_deformable_round *round = &chain->all->round;
    double sum = 0;
    double worst = 0;
    for (size_t i = 0; i < chain->count; i++) {
        tl_vec3 *error = &chain->memories[i].error;
        *error = chain->edges[i].idle ? (tl_vec3){0} : kind_of(chain)->error(chain, i);
        const double size = tl_vec3_length(*error);
        sum += size;
        worst = tl_max(worst, size / chain->edges[i].length);
    }
    const double excess = tl_max(sum / (chain->length * mean_strain), worst / worst_strain);
    const double eased = own->pace * (1 - easing * round->duration / chain->all->model->step);
    own->pace = tl_max(tl_min(sqrt(excess), 4) / round->substep, eased);
}

static void remember(tl_chain *chain, size_t i)
{
    const tl_chain_edge *edge = &chain->edges[i];
    tl_chain_memory *memory = &chain->memories[i];
    if (edge->idle) {
        *memory = (tl_chain_memory){0};
        return;
    }
    const tl_vec3 across =
        tl_vec3_sub(chain->vertices[i + 1].velocity, chain->vertices[i].velocity);
    if (chain->one->def->stiffness < HUGE_VAL) {
        memory->elongation = (memory->elongation + tl_chain_elongation(chain, i)) / 2;
    }
    memory->tension = edge->pull / chain->all->round.substep;
    memory->steadied = tl_clamp(1.5 * (memory->tension - edge->bearable), 0, memory->steadied);
    memory->sway =
        memory->steadied > 0 ? tl_vec3_scale(tl_vec3_add(memory->sway, across), 0.5) : (tl_vec3){0};
}

static void finish_chain(void *context, size_t id, tl_pool *pool)
{
    const chains *own = context;
    tl_chain *chain = &own->items[id];
    const tl_deformable_round *round = &own->all->round;
    const bool last = own->all->done + 1 == round->count;
    (void)pool;
    if (chain->all == NULL) {
        return;
    }
    chain->begun = false;
    kind_of(chain)->finish(chain);
    if (last) {
        adjust_pace(chain, &own->pacings[id]);
    }
    tear_worst(chain);
    for (size_t i = 0; i < chain->count; i++) {
        remember(chain, i);
    }
    if (chain->frames != NULL) {
        tl_rod_turn(chain, last ? round->substep / 2 : round->substep);
    }
}

static void finish(void *context)
{
    tl_deformables_each(((chains *)context)->all, finish_chain, context);
}

const tl_law tl_chain_law = {.create = create,
                             .destroy = destroy,
                             .state = declare,
                             .restored = restored,
                             .plan = plan_round,
                             .begin_round = begin_round,
                             .solve = solve,
                             .finish = finish};
