/* What ropes and rods have in common in a substep. */
#include "deformable/chain.h"

/* The share by which an edge's give falls in a step, which is slow so as to throw no load. Beside a
 * body, whose pins jump in every round, and where a rope was crushed, it falls by the second. It
 * falls by at most the third, a share of the chain's length. */
static const double mending = 0.07;
static const double quick_mending = 0.5;
static const double quickest_mending = 0.05;

/* Of its ends' inverse masses: the least compliance that rounding leaves of an edge's. */
static const double least_compliance = 1e-11;

static const tl_chain_kind *kind_of(const tl_chain *chain)
{
    return chain->frames != NULL ? &tl_rod_kind : &tl_rope_kind;
}

/* The error that an edge got when its span, which is now this, had that added. */
static tl_vec3 error_of_change(const tl_chain *chain, size_t i, tl_vec3 span, tl_vec3 change)
{
    if (chain->frames != NULL) {
        return tl_quat_rotate(tl_quat_inverse(chain->frames[i].frame), change);
    }
    return tl_vec3_scale(chain->rests[i].course,
                         tl_vec3_length(span) - tl_vec3_length(tl_vec3_sub(span, change)));
}

static void forgive_change(tl_chain *chain, size_t i, tl_vec3 change)
{
    const tl_vec3 *position = chain->all->position + chain->one->first;
    const tl_vec3 span = tl_vec3_sub(position[i + 1], position[i]);
    chain->memories[i].give =
        tl_vec3_add(chain->memories[i].give, error_of_change(chain, i, span, change));
}

static tl_vec3 jump_of(const tl_chain *chain, size_t pin)
{
    return chain->ties[pin] != NULL ? chain->ties[pin]->memory->jump : (tl_vec3){0};
}

/* Pins have been put after their bodies. */
static void forgive_jumps(tl_chain *chain)
{
    const tl_deformable_def *def = chain->one->def;
    for (size_t pin = 0; pin < def->pin_count; pin++) {
        const size_t vertex = def->pins[pin].vertex;
        const bool follows = pin > 0 && def->pins[pin - 1].vertex + 1 == vertex;
        const bool leads = pin + 1 < def->pin_count && def->pins[pin + 1].vertex == vertex + 1;
        const tl_vec3 jump = jump_of(chain, pin);
        if (vertex > 0 && (follows || chain->ties[pin] != NULL)) {
            forgive_change(chain, vertex - 1,
                           follows ? tl_vec3_sub(jump, jump_of(chain, pin - 1)) : jump);
        }
        if (vertex < chain->count && !leads && chain->ties[pin] != NULL) {
            forgive_change(chain, vertex, tl_vec3_scale(jump, -1));
        }
    }
}

/* A substep puts an error right with a velocity. That would be a blow if the substep had shortened
 * since, or if the error were none of its making. */
void tl_chain_forgive(tl_chain *chain, double last_substep)
{
    const double substep = chain->all->round.substep;
    for (size_t i = 0; substep < 0.999 * last_substep && i < chain->count; i++) {
        tl_chain_memory *memory = &chain->memories[i];
        const double ratio = substep / last_substep;
        memory->give = tl_vec3_add_scaled(memory->give, memory->error, 1 - ratio * ratio);
    }
    const tl_body_pin *tie = chain->one->def->pin_count > 0 ? chain->ties[0] : NULL;
    for (size_t i = 0; tie != NULL && tie->carried && chain->frames != NULL && i < chain->count;
         i++) {
        chain->frames[i].frame = tl_quat_multiply(tie->carried_by, chain->frames[i].frame);
    }
    forgive_jumps(chain);
}

static void mend(const tl_chain *chain, size_t i)
{
    tl_vec3 *give = &chain->memories[i].give;
    const double square = tl_vec3_dot(*give, *give);
    if (square > 0) {
        const tl_deformable_round *round = &chain->all->round;
        const double step = chain->all->model->step;
        const double size = sqrt(square);
        const bool tied =
            chain->now.vertices[i].tie != NULL || chain->now.vertices[i + 1].tie != NULL;
        const bool crushed =
            chain->frames == NULL && tl_vec3_dot(*give, chain->rests[i].course) < 0;
        const double rate = tl_min(tied || crushed ? quick_mending : mending,
                                   quickest_mending * chain->length / size) /
                            step;
        *give = size > 1e-9 * chain->rests[i].length
                    ? tl_vec3_scale(*give, 1 - rate * round->substep)
                    : (tl_vec3){0};
    }
}

static void measure_edges(tl_chain *chain)
{
    const tl_deformables *all = chain->all;
    const size_t first = chain->one->first;
    const int64_t *torn = chain->one->torn ? all->torn + chain->one->first_edge : NULL;
    const double square = all->round.substep * all->round.substep;
    /* What stands for an infinite stiffness follows the coming strain alone, and so never rings. */
    const double promptness = chain->one->def->stiffness < HUGE_VAL ? chain->promptness : 1;
    const double yielding = 1 / (chain->stiffness * promptness * square);
    tl_vec3 from = tl_vertex_position(all, first);
    for (size_t i = 0; i < chain->count; i++) {
        const tl_chain_rest *rest = &chain->rests[i];
        const tl_vec3 to = tl_vertex_position(all, first + i + 1);
        const double both =
            chain->now.vertices[i].inverse_mass + chain->now.vertices[i + 1].inverse_mass;
        tl_chain_edge *edge = &chain->now.edges[i];
        edge->span = tl_vec3_sub(to, from);
        edge->reach = tl_max(tl_vec3_length(edge->span), 1e-3 * rest->length);
        edge->pull = 0;
        edge->compliance = tl_max(yielding * rest->length, least_compliance * both);
        edge->idle = (torn != NULL && torn[i] != 0) || both == 0;
        /* The quickest sway then turns about a radian in a substep. */
        edge->bearable = edge->idle ? HUGE_VAL : edge->reach / (2 * both * square);
        mend(chain, i);
        from = to;
    }
}

static void load_vertices(tl_chain *chain)
{
    const tl_deformable_def *def = chain->one->def;
    for (size_t i = 0; i <= chain->count; i++) {
        chain->now.vertices[i] = (tl_chain_vertex){
            .inverse_mass = tl_vertex_inverse_mass(chain->all, chain->one->first + i),
            .velocity = tl_vertex_velocity(chain->all, chain->one->first + i)};
    }
    for (size_t pin = 0; pin < def->pin_count; pin++) {
        chain->now.vertices[def->pins[pin].vertex].tie = chain->ties[pin];
        chain->now.vertices[def->pins[pin].vertex].pinned = def->pins[pin].body < 0;
    }
}

/* The tension falls once an edge has torn, so only the worst does at a time. */
static void tear_worst(tl_chain *chain)
{
    size_t worst = chain->count;
    double most = chain->one->def->tear;
    for (size_t i = 0; most < HUGE_VAL && i < chain->count; i++) {
        const double strain = tl_chain_elongation(chain, i) / chain->rests[i].length;
        if (!chain->now.edges[i].idle && strain > most) {
            most = strain;
            worst = i;
        }
    }
    if (worst < chain->count) {
        tl_deformable_tear(chain->all, chain->id, (uint32_t)worst);
    }
}

static void remember(tl_chain *chain, size_t i, double rate)
{
    const tl_chain_edge *edge = &chain->now.edges[i];
    tl_chain_memory *memory = &chain->memories[i];
    if (edge->idle) {
        *memory = (tl_chain_memory){0};
        return;
    }
    if (chain->one->def->stiffness < HUGE_VAL) {
        memory->elongation = (memory->elongation + tl_chain_elongation(chain, i)) / 2;
    }
    memory->tension = edge->pull * rate;
    if (memory->steadied > 0) {
        const tl_vec3 across =
            tl_vec3_sub(chain->now.vertices[i + 1].velocity, chain->now.vertices[i].velocity);
        memory->steadied = tl_clamp(1.5 * (memory->tension - edge->bearable), 0, memory->steadied);
        memory->sway =
            tl_vec3_scale(tl_vec3_add(memory->sway, across), memory->steadied > 0 ? 0.5 : 0);
    }
}

static void conclude(tl_chain *chain)
{
    const tl_deformable_round *round = &chain->all->round;
    const bool last = chain->all->done + 1 == round->count;
    if (last) {
        for (size_t i = 0; i < chain->count; i++) {
            chain->memories[i].error = kind_of(chain)->error(chain, i);
        }
        for (size_t i = 0; i <= chain->count; i++) {
            tl_vec3_store(chain->solved[i].value, chain->now.vertices[i].velocity);
        }
    }
    kind_of(chain)->finish(chain);
    tear_worst(chain);
    for (size_t i = 0; i < chain->count; i++) {
        remember(chain, i, 1 / round->substep);
    }
    if (chain->frames != NULL) {
        tl_rod_turn(chain, last ? round->substep / 2 : round->substep);
    }
}

/* Putting right the dent that a contact has made, against strong sideways damping, would fling the
 * whole chain. So while an edge is off by this strain, that is at most this share of a vertex. */
static const double dent_strain = 1e-4;
static const double dented_damping = 0.25;

static double most_damping(const tl_chain *chain)
{
    const bool damped = chain->one->def->stiffness == HUGE_VAL && chain->one->viscosity > 0;
    for (size_t i = 0; damped && i < chain->count; i++) {
        const double length = chain->rests[i].length;
        const double off =
            fabs(chain->now.edges[i].reach - length) - tl_vec3_length(chain->memories[i].give);
        if (!chain->now.edges[i].idle && off > dent_strain * length) {
            return dented_damping * chain->mass / (double)chain->count;
        }
    }
    return HUGE_VAL;
}

void tl_chain_solve(tl_chain *chain)
{
    load_vertices(chain);
    if (chain->solves++ == 0) {
        measure_edges(chain);
        chain->most_damping = most_damping(chain);
        kind_of(chain)->begin(chain);
    }
    kind_of(chain)->solve(chain);
    for (size_t i = 0; i <= chain->count; i++) {
        tl_vertex_kick(chain->all, chain->one->first + i, chain->now.vertices[i].impulse);
    }
    if (chain->solves >= chain->all->model->deformable_solver.iterations) {
        chain->solves = 0;
        conclude(chain);
    }
}

void tl_chain_review(tl_chain *chain)
{
    const tl_deformables *all = chain->all;
    const double substep = all->round.substep;
    for (size_t i = 0, vertex = chain->one->first; i < chain->count; i++, vertex++) {
        const tl_vec3 parting =
            tl_vec3_sub(tl_vertex_velocity(all, vertex + 1), tl_vertex_velocity(all, vertex));
        const tl_vec3 solved = tl_vec3_sub(tl_vec3_load(chain->solved[i + 1].value),
                                           tl_vec3_load(chain->solved[i].value));
        const tl_vec3 change = tl_vec3_scale(tl_vec3_sub(parting, solved), substep);
        const double least = TL_CHAIN_TOLERANCE * chain->rests[i].length;
        if (tl_vec3_dot(change, change) > least * least &&
            (!chain->one->torn || all->torn[chain->one->first_edge + i] == 0)) {
            const tl_vec3 span =
                tl_vec3_sub(tl_vertex_position(all, vertex + 1), tl_vertex_position(all, vertex));
            chain->memories[i].error = tl_vec3_add(
                chain->memories[i].error,
                error_of_change(chain, i, tl_vec3_add_scaled(span, parting, substep), change));
        }
    }
}
