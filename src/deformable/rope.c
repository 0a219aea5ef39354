/* A chain that does not resist bending. Each edge is one row of the system, or three while it is
 * steadied or damped too strongly to leave that explicit.
 *
 * In a jerk, pulls along the present edges may have no answer. That substep pulls along the coming
 * ones instead, which is Euler's implicit step: it always has an answer, and loses some energy. */
#include "base/random.h"
#include "deformable/band.h"
#include "deformable/chain.h"

enum {
    MOST_PASSES = 24,
    WIDTH = 5 /* of the band, with three rows an edge */
};

/* It is a jerk if an edge will turn further than the angle of this cosine, or pulls so many times
 * harder than it is ready for. */
static const double wild_cosine = 0.9;
static const double sudden_pull = 3;

/* Of the tension that a substep bears: the push under which an edge would buckle within it. */
static const double hardest_push = 0.25;

/* Of the push in a straight rope: how much of it acts sideways, so that the rope buckles. */
static const double crookedness = 0.01;

/* Sideways damping up to this share of an edge's velocity in a substep is explicit. */
static const double mild_damping = 0.05;

typedef struct strand {
    tl_vec3 along; /* the direction of its pull */
    tl_vec3 drag;  /* N s; its sideways impulse */
    double target; /* m; its length without a pull */
    double bulge;  /* m; its coming length, less the part that is along its pull */
    bool slack;    /* whether it gives way to a push */
} strand;

/* The drag is `firmness` times the velocity across the edge, less `resting`. */
typedef struct sides {
    tl_vec3 axis[2]; /* zero for a row that is not used */
    double firmness; /* kg */
    tl_vec3 resting; /* N s */
} sides;

typedef struct rope {
    strand *strands;
    sides *sides;
    tl_sym3 *mobilities; /* by vertex; only those that `is_carried` */
    bool sideways;       /* whether edges have three rows */
    bool jerked;
} rope;

static void make(tl_chain_bench *bench, size_t edges, size_t pins, tl_arena *arena)
{
    rope *own = bench->work = tl_arena_allocate(arena, 1, sizeof *own);
    (void)pins;
    own->strands = tl_arena_allocate(arena, edges, sizeof *own->strands);
    own->sides = tl_arena_allocate(arena, edges, sizeof *own->sides);
    own->mobilities = tl_arena_allocate(arena, edges + 1, sizeof *own->mobilities);
    bench->band = tl_band_allocate(arena, 3 * edges, WIDTH, WIDTH + 1);
    bench->values = tl_band_allocate(arena, 3 * edges, WIDTH, 1);
}

static inline bool is_carried(const tl_chain_vertex *vertex)
{
    return vertex->tie != NULL && vertex->tie->grip->yields;
}

static inline tl_vec3 response(const tl_chain *chain, size_t vertex, tl_vec3 impulse)
{
    if (is_carried(&chain->now.vertices[vertex])) {
        return tl_sym3_apply(&((const rope *)chain->now.work)->mobilities[vertex], impulse);
    }
    return tl_vec3_scale(impulse, chain->now.vertices[vertex].inverse_mass);
}

static inline void push(tl_chain *chain, size_t vertex, tl_vec3 impulse)
{
    tl_chain_vertex *own = &chain->now.vertices[vertex];
    own->impulse = tl_vec3_add(own->impulse, impulse);
    own->velocity = tl_vec3_add(own->velocity, response(chain, vertex, impulse));
}

static inline void pull(tl_chain *chain, size_t edge, tl_vec3 impulse)
{
    push(chain, edge, impulse);
    push(chain, edge + 1, tl_vec3_scale(impulse, -1));
}

static inline tl_vec3 parting(const tl_chain *chain, size_t edge)
{
    return tl_vec3_sub(chain->now.vertices[edge + 1].velocity, chain->now.vertices[edge].velocity);
}

static inline tl_vec3 coming_span(const tl_chain *chain, size_t edge)
{
    return tl_vec3_add_scaled(chain->now.edges[edge].span, parting(chain, edge),
                              chain->all->round.substep);
}

/* Symmetry alone would let a straight rope stand like a column. These impulses have no sum and no
 * moment. */
static void buckle(tl_chain *chain, size_t vertex)
{
    const strand *strands = ((const rope *)chain->now.work)->strands;
    const tl_chain_edge *before = &chain->now.edges[vertex - 1];
    const tl_chain_edge *after = &chain->now.edges[vertex];
    const tl_vec3 along = strands[vertex].along;
    if (before->idle || after->idle || tl_vec3_dot(strands[vertex - 1].along, along) < 1 - 1e-8) {
        return;
    }
    const tl_vec3 side = tl_vec3_perpendicular(along);
    const double second = chain->all->model->dimensions == 2 ? 0 : tl_random_unit(vertex, 1) - 0.5;
    const tl_vec3 way = tl_vec3_add_scaled(tl_vec3_scale(side, tl_random_unit(vertex, 0) - 0.5),
                                           tl_vec3_cross(along, side), second);
    const double size = crookedness * chain->memories[vertex].tension * chain->all->round.substep /
                        (before->reach + after->reach);
    pull(chain, vertex - 1, tl_vec3_scale(way, size * after->reach));
    pull(chain, vertex, tl_vec3_scale(way, -size * before->reach));
}

static void damp_mildly(tl_chain *chain)
{
    rope *own = chain->now.work;
    const tl_chain_vertex *vertices = chain->now.vertices;
    for (size_t i = 0; i < chain->count; i++) {
        const double damping = chain->now.edges[i].idle ? 0 : tl_chain_damping(chain, i);
        const tl_vec3 velocity = parting(chain, i);
        strand *it = &own->strands[i];
        const tl_vec3 across =
            tl_vec3_add_scaled(velocity, it->along, -tl_vec3_dot(velocity, it->along));
        const bool mild =
            damping * (vertices[i].inverse_mass + vertices[i + 1].inverse_mass) <= mild_damping;
        it->drag = tl_vec3_scale(across, mild ? damping : 0);
        own->sideways |= !mild;
    }
    for (size_t i = 0; i < chain->count; i++) {
        pull(chain, i, own->strands[i].drag);
    }
}

static void begin(tl_chain *chain)
{
    rope *own = chain->now.work;
    const tl_deformable_def *def = chain->one->def;
    own->sideways = own->jerked = false;
    for (size_t i = 0; i < def->pin_count; i++) {
        const tl_chain_vertex *vertex = &chain->now.vertices[def->pins[i].vertex];
        if (is_carried(vertex)) {
            const tl_mobility m = tl_tie_mobility(vertex->tie);
            own->mobilities[def->pins[i].vertex] =
                (tl_sym3){m.at[0][0], m.at[1][1], m.at[2][2], m.at[0][1], m.at[0][2], m.at[1][2]};
        }
    }
    for (size_t i = 0; i < chain->count; i++) {
        const tl_chain_edge *edge = &chain->now.edges[i];
        const tl_chain_memory *memory = &chain->memories[i];
        const bool crushed = edge->reach <= 1e-3 * chain->rests[i].length;
        own->strands[i] = (strand){
            .along = crushed ? chain->rests[i].course : tl_vec3_scale(edge->span, 1 / edge->reach),
            .target = chain->rests[i].length + tl_vec3_dot(memory->give, chain->rests[i].course) +
                      chain->carried * memory->elongation};
        own->sideways |= memory->steadied > 0;
        if (i > 0 && memory->tension < 0 && memory[-1].tension < 0) {
            buckle(chain, i);
        }
    }
    if (def->stiffness == HUGE_VAL && chain->one->viscosity > 0) {
        damp_mildly(chain);
    }
}

static inline tl_vec3 row_axis(const rope *own, const tl_chain *chain, size_t edge, int row)
{
    if (row > 0) {
        return own->sides[edge].axis[row - 1];
    }
    return chain->now.edges[edge].idle || own->strands[edge].slack ? (tl_vec3){0}
                                                                   : own->strands[edge].along;
}

static void choose_sides(tl_chain *chain)
{
    const rope *own = chain->now.work;
    for (size_t i = 0; i < chain->count; i++) {
        const strand *it = &own->strands[i];
        double firmness = tl_chain_steadying(chain, i);
        tl_vec3 sway = chain->memories[i].sway;
        if (own->jerked) {
            const double size = fabs(chain->now.edges[i].pull) + tl_vec3_length(it->drag);
            firmness = size * chain->all->round.substep /
                       tl_max(tl_vec3_length(coming_span(chain, i)), 0.5 * chain->rests[i].length);
            sway = parting(chain, i);
        }
        sides *both = &own->sides[i];
        *both = (sides){.firmness = firmness + tl_chain_damping(chain, i),
                        .resting = tl_vec3_scale(sway, firmness)};
        if (!chain->now.edges[i].idle && both->firmness > 1e-12 * chain->one->def->masses[i]) {
            both->axis[0] = tl_vec3_perpendicular(it->along);
            if (chain->all->model->dimensions == 3) {
                both->axis[1] = tl_vec3_cross(it->along, both->axis[0]);
            }
        }
    }
}

TL_BAND_INLINE void factor(tl_chain *chain, const int rows)
{
    const rope *own = chain->now.work;
    const int width = 2 * rows - 1;
    double *entries = chain->now.band;
    for (size_t i = 0; i < chain->count; i++) {
        for (int row = 0; row < rows; row++, entries += width + 1) {
            const tl_vec3 axis = row_axis(own, chain, i, row);
            const tl_vec3 near = response(chain, i, axis);
            const tl_vec3 both = tl_vec3_add(near, response(chain, i + 1, axis));
            for (int k = 0; k <= width; k++) {
                const int column = row - width + k;
                entries[k] = column >= 0 ? tl_vec3_dot(both, row_axis(own, chain, i, column))
                             : column >= -rows && i > 0
                                 ? -tl_vec3_dot(near, row_axis(own, chain, i - 1, column + rows))
                                 : 0;
            }
            if (tl_vec3_dot(axis, axis) > 0) {
                entries[width] +=
                    row == 0 ? chain->now.edges[i].compliance : 1 / own->sides[i].firmness;
            }
        }
    }
    tl_band_factor(chain->now.band, (size_t)rows * chain->count, width);
}

/* Makes room for the sideways rows among the errors along the edges, and fills them. */
static void spread_errors(tl_chain *chain)
{
    const rope *own = chain->now.work;
    for (size_t i = chain->count; i-- > 0;) {
        const sides *both = &own->sides[i];
        const tl_vec3 error =
            tl_vec3_add_scaled(parting(chain, i), tl_vec3_add(own->strands[i].drag, both->resting),
                               both->firmness > 0 ? -1 / both->firmness : 0);
        chain->now.values[3 * i] = chain->now.values[i];
        chain->now.values[3 * i + 1] = tl_vec3_dot(error, own->sides[i].axis[0]);
        chain->now.values[3 * i + 2] = tl_vec3_dot(error, own->sides[i].axis[1]);
    }
}

TL_BAND_INLINE void correct(tl_chain *chain, const int rows)
{
    const rope *own = chain->now.work;
    tl_band_solve(chain->now.band, chain->now.values, (size_t)rows * chain->count, 2 * rows - 1);
    tl_vec3 before = {0};
    for (size_t i = 0; i < chain->count; i++) {
        const double *answer = chain->now.values + (size_t)rows * i;
        strand *it = &own->strands[i];
        tl_vec3 impulse = tl_vec3_scale(it->along, answer[0]);
        chain->now.edges[i].pull += answer[0];
        if (rows > 1) {
            const tl_vec3 drag = tl_vec3_add_scaled(tl_vec3_scale(own->sides[i].axis[0], answer[1]),
                                                    own->sides[i].axis[1], answer[2]);
            it->drag = tl_vec3_add(it->drag, drag);
            impulse = tl_vec3_add(impulse, drag);
        }
        push(chain, i, tl_vec3_sub(impulse, before));
        before = impulse;
    }
    push(chain, chain->count, tl_vec3_scale(before, -1));
}

/* Lets edges that push too hard give way. Returns whether any does. That leaves the velocities far
 * out, so the errors are those of the last pass's linear system. */
static bool slacken(tl_chain *chain)
{
    const rope *own = chain->now.work;
    const double substep = chain->all->round.substep;
    bool any = false;
    for (size_t i = 0; i < chain->count; i++) {
        tl_chain_edge *edge = &chain->now.edges[i];
        const double least = -hardest_push * edge->bearable * substep;
        if (!own->strands[i].slack && edge->pull < least) {
            pull(chain, i, tl_vec3_scale(own->strands[i].along, least - edge->pull));
            edge->pull = least;
            any = own->strands[i].slack = true;
        }
    }
    for (size_t i = 0; any && i < chain->count; i++) {
        const strand *it = &own->strands[i];
        const double length = tl_vec3_dot(coming_span(chain, i), it->along) + it->bulge;
        chain->now.values[i] = (length - it->target) / substep -
                               chain->now.edges[i].compliance * chain->now.edges[i].pull;
    }
    return any;
}

/* Returns whether the system has changed. */
static bool steady(tl_chain *chain)
{
    rope *own = chain->now.work;
    const double rate = 1 / chain->all->round.substep;
    bool changed = false;
    for (size_t i = 0; i < chain->count; i++) {
        const tl_chain_edge *edge = &chain->now.edges[i];
        tl_chain_memory *memory = &chain->memories[i];
        own->jerked |= edge->pull * rate > sudden_pull * (memory->steadied + edge->bearable);
        changed |= tl_chain_steady(memory, edge, edge->pull * rate);
    }
    own->sideways |= changed;
    return changed;
}

typedef struct verdict {
    double worst; /* strain */
    bool wild;    /* whether an edge will point far from its pull */
    bool changed; /* whether one is no longer slack */
} verdict;

static verdict find_errors(tl_chain *chain)
{
    const rope *own = chain->now.work;
    const double substep = chain->all->round.substep;
    const double rate = 1 / substep;
    verdict result = {0};
    for (size_t i = 0; i < chain->count; i++) {
        const tl_chain_edge *edge = &chain->now.edges[i];
        strand *it = &own->strands[i];
        const tl_vec3 span = coming_span(chain, i);
        const double length = tl_vec3_length(span);
        const double error = length - it->target - edge->compliance * edge->pull * substep;
        if (it->slack && error > 0) {
            it->slack = false;
            result.changed = true;
        }
        const bool counts = !edge->idle && !it->slack;
        chain->now.values[i] = counts ? error * rate : 0;
        if (counts && fabs(error) > result.worst * chain->rests[i].length) {
            result.worst = fabs(error) / chain->rests[i].length;
        }
        it->bulge = length - tl_vec3_dot(span, it->along);
        result.wild |= counts && it->bulge > (1 - wild_cosine) * length;
    }
    return result;
}

static void aim_ahead(tl_chain *chain)
{
    rope *own = chain->now.work;
    const double substep = chain->all->round.substep;
    own->sideways = true;
    for (size_t i = 0; i < chain->count; i++) {
        tl_chain_edge *edge = &chain->now.edges[i];
        strand *it = &own->strands[i];
        const tl_vec3 span = coming_span(chain, i);
        const double length = tl_vec3_length(span);
        if (length > 0 && !it->slack && !edge->idle) {
            const tl_vec3 whole = tl_vec3_add_scaled(it->drag, it->along, edge->pull);
            it->along = tl_vec3_scale(span, 1 / length);
            it->bulge = 0;
            edge->pull = tl_vec3_dot(whole, it->along);
            it->drag = tl_vec3_add_scaled(whole, it->along, -edge->pull);
            chain->now.values[i] = (length - it->target) / substep - edge->compliance * edge->pull;
        }
    }
}

static void take_pass(tl_chain *chain, bool changed)
{
    if (((const rope *)chain->now.work)->sideways) {
        if (changed) {
            factor(chain, 3);
        }
        spread_errors(chain);
        correct(chain, 3);
    } else {
        if (changed) {
            factor(chain, 1);
        }
        correct(chain, 1);
    }
}

static void solve(tl_chain *chain)
{
    rope *own = chain->now.work;
    double before = HUGE_VAL;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        bool changed = pass == 0 || (!own->jerked && steady(chain));
        const verdict now = find_errors(chain);
        changed |= now.changed;
        if (!changed && !(now.worst > TL_CHAIN_TOLERANCE)) {
            return;
        }
        own->jerked |= now.wild || (now.worst > 0.5 * before && (!changed || pass > 2));
        if (own->jerked) {
            aim_ahead(chain);
            changed = true;
        }
        if (changed && own->sideways) {
            choose_sides(chain);
        }
        before = now.worst;
        take_pass(chain, changed);
        for (int again = 0; again < MOST_PASSES && slacken(chain); again++) {
            take_pass(chain, true);
        }
    }
}

/* m; of an edge's coming length. */
static double excess_of(const tl_chain *chain, size_t i)
{
    const tl_chain_edge *edge = &chain->now.edges[i];
    return tl_vec3_length(coming_span(chain, i)) -
           ((const rope *)chain->now.work)->strands[i].target -
           edge->compliance * edge->pull * chain->all->round.substep;
}

/* What a slack edge gave way by comes back slowly. After a jerk, steadying starts afresh. */
static void finish(tl_chain *chain)
{
    const rope *own = chain->now.work;
    for (size_t i = 0; i < chain->count; i++) {
        tl_chain_memory *memory = &chain->memories[i];
        if (own->jerked) {
            memory->steadied = HUGE_VAL;
            memory->sway = (tl_vec3){0};
        }
        if (own->strands[i].slack) {
            memory->give =
                tl_vec3_add_scaled(memory->give, chain->rests[i].course, excess_of(chain, i));
        }
    }
}

static tl_vec3 error_of(const tl_chain *chain, size_t i)
{
    const bool slack = ((const rope *)chain->now.work)->strands[i].slack;
    return tl_vec3_scale(chain->rests[i].course, slack ? 0 : excess_of(chain, i));
}

const tl_chain_kind tl_rope_kind = {make, begin, solve, finish, error_of};
