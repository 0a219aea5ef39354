/* A Cosserat rod that does not shear (Kugelstadt and Schömer 2016), solved directly (Deul et al.
 * 2018). Node i is vertex i with the frame of edge i. Six rows join it to the next, or three in 2D:
 * the edge must be its rest span, turned by the frame, and the turn to the next frame is elastic.
 */
#include <string.h>

#include "base/elementary.h"
#include "deformable/band.h"
#include "deformable/chain.h"
#include "model/goal.h"

enum {
    MOST_PASSES = 12,
    WIDTH = 11 /* of the band in 3D */
};

/* The least of bending and twisting, in shares of the other. */
static const double least_share = 1e-6;

/* Of its mass: what a vertex counts for within a clamp, whose first node has all the inertia. */
static const double clamped_share = 1e-3;

typedef struct node {
    double inertia; /* kg m², about every axis */
    /* In this substep. */
    bool clamped;                /* whether its edge is */
    const tl_mobility *mobility; /* if it stands for a body; else the next two serve */
    double inverse_mass;
    tl_sym3 inverse_inertia;
    tl_vec3 arm; /* m; of its force: the span, or the coming one if passes gain too little */
    tl_vec3 spin;
    tl_vec3 first_spin; /* before any impulse */
    tl_vec3 torque;     /* N m s, so far */
    tl_vec3 told;       /* how much of that a clamp's body has been given */
    tl_vec3 force;      /* N s; of the rows of the edge */
    tl_vec3 moment;     /* N m s, in the axes of the rest shape; of the rows to the next frame */
    bool bends;         /* whether it has those */
    tl_basis hinge;     /* from that moment to the world's axes */
    tl_sym3 compliance; /* rad/s for each N m s of it */
    tl_quat coming;     /* its frame after the drift */
} node;

typedef struct rod {
    node *nodes;             /* by vertex */
    tl_mobility *mobilities; /* by pin */
} rod;

static node *nodes_of(const tl_chain *chain)
{
    return ((const rod *)chain->now.work)->nodes;
}

static void make(tl_chain_bench *bench, size_t edges, size_t pins, tl_arena *arena)
{
    rod *own = bench->work = tl_arena_allocate(arena, 1, sizeof *own);
    own->nodes = tl_arena_allocate(arena, edges + 1, sizeof *own->nodes);
    own->mobilities = tl_arena_allocate(arena, pins, sizeof *own->mobilities);
    bench->band = tl_band_allocate(arena, 6 * edges, WIDTH, WIDTH + 1);
    bench->values = tl_band_allocate(arena, 6 * edges, WIDTH, 1);
}

/* That of a round bar about its axis. */
static double inertia_of(const tl_chain *chain, size_t edge)
{
    const double length = chain->rests[edge].length;
    const double radius = tl_max(chain->one->def->radius, 0.01 * length);
    return chain->mass * length / chain->length * radius * radius / 2;
}

/* The least further turn of a frame that lays an edge of the rest shape along `direction`. */
static tl_quat laid_along(tl_quat frame, tl_vec3 course, tl_vec3 direction)
{
    const tl_vec3 from = tl_quat_rotate(frame, course);
    const tl_vec3 axis = tl_vec3_cross(from, direction);
    const double sine = tl_vec3_length(axis);
    const double angle = tl_atan2(sine, tl_vec3_dot(from, direction));
    const tl_vec3 usual = from.z == 0 ? tl_vec3_axis(2) : tl_vec3_perpendicular(from);
    return tl_quat_turned(frame, tl_vec3_scale(sine > 0 ? tl_vec3_normalize(axis) : usual, angle));
}

void tl_rod_lay(tl_chain *chain)
{
    const tl_deformable_def *def = chain->one->def;
    const tl_vec3 *first = def->start.positions;
    tl_quat frame = first != NULL ? tl_goal_rotation(def->goal, 0) : TL_QUAT_IDENTITY;
    for (size_t i = 0; i < chain->count; i++) {
        if (first != NULL) {
            frame = laid_along(frame, chain->rests[i].course, tl_vec3_sub(first[i + 1], first[i]));
        }
        chain->frames[i].frame = chain->rests[i].first_frame = frame;
    }
}

void tl_rod_turn(tl_chain *chain, double duration)
{
    for (tl_rod_memory *it = chain->frames; it < chain->frames + chain->count; it++) {
        it->frame = tl_quat_turned(it->frame, tl_vec3_scale(it->spin, duration));
    }
}

static double quat_dot(tl_quat a, tl_quat b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

/* Along the axis from one frame to the other, 4 tan(angle / 4) long: nearly the angle, and it keeps
 * rising up to a whole turn. */
static tl_vec3 bend_between(tl_quat from, tl_quat to)
{
    const tl_quat turn = tl_quat_multiply(tl_quat_inverse(from), to);
    return tl_vec3_scale((tl_vec3){turn.x, turn.y, turn.z}, 4 / tl_max(1 + turn.w, 1e-3));
}

/* `along` in the direction of a unit vector, and `across` in the others. */
static tl_sym3 about_axis(tl_vec3 axis, double along, double across)
{
    return tl_sym3_add(tl_sym3_scale(tl_sym3_outer(axis), along - across),
                       (tl_sym3){across, across, across, 0, 0, 0});
}

static const tl_partner *holder_of(const tl_chain_vertex *vertex)
{
    return vertex->tie != NULL ? vertex->tie->grip->partner : NULL;
}

static bool is_torn(const tl_chain *chain, size_t edge)
{
    return chain->all->torn[chain->one->first_edge + edge] != 0;
}

/* A goal moves the edge: it twists as the goal's motion does, and turns as its ends go. */
static void lead_clamp(tl_chain *chain, size_t i)
{
    const tl_deformables *all = chain->all;
    const tl_goal_def *goal = chain->one->def->goal;
    const size_t vertex = chain->one->first + i;
    const double substep = all->round.substep;
    const tl_vec3 span =
        tl_vec3_sub(tl_vertex_position(all, vertex + 1), tl_vertex_position(all, vertex));
    const tl_vec3 rate =
        tl_vec3_sub(tl_vertex_velocity(all, vertex + 1), tl_vertex_velocity(all, vertex));
    const tl_vec3 twist = tl_turn_between(tl_goal_rotation(goal, all->time),
                                          tl_goal_rotation(goal, all->time + substep));
    tl_rod_memory *memory = &chain->frames[i];
    const tl_quat coming = laid_along(tl_quat_turned(memory->frame, twist), chain->rests[i].course,
                                      tl_vec3_add_scaled(span, rate, substep));
    memory->spin = tl_vec3_scale(tl_turn_between(memory->frame, coming), 1 / substep);
}

/* A clamped edge has the rotation and spin of what it is pinned to. */
static bool take_clamp(tl_chain *chain, size_t i)
{
    const tl_chain_vertex *ends = &chain->now.vertices[i];
    const tl_partner *holder = holder_of(&ends[0]);
    tl_rod_memory *memory = &chain->frames[i];
    if (ends[0].pinned && ends[1].pinned) {
        const tl_goal_def *goal = chain->one->def->goal;
        memory->spin = (tl_vec3){0};
        if (tl_goal_leads(goal, i) || tl_goal_leads(goal, i + 1)) {
            lead_clamp(chain, i);
        }
        return true;
    }
    if (holder == NULL || holder != holder_of(&ends[1])) {
        return false;
    }
    const tl_quat turn =
        tl_quat_multiply(holder->pose.rotation, tl_quat_inverse(ends[0].tie->grip->first_turn));
    const tl_quat q = tl_quat_multiply(turn, chain->rests[i].first_frame);
    const double sign = quat_dot(q, memory->frame) < 0 ? -1 : 1;
    memory->frame = (tl_quat){sign * q.x, sign * q.y, sign * q.z, sign * q.w};
    memory->spin = holder->spin;
    return true;
}

/* rad for each N m; of half an edge. A clamp ends at its pins. */
static tl_sym3 half_compliance(const tl_chain *chain, size_t i)
{
    const tl_deformable_def *def = chain->one->def;
    const double half = nodes_of(chain)[i].clamped ? 0 : chain->rests[i].length / 2;
    const double twisting = chain->all->model->dimensions == 2 ? def->bending : def->twisting;
    return about_axis(chain->rests[i].course, half / tl_max(twisting, least_share * def->bending),
                      half / tl_max(def->bending, least_share * twisting));
}

static void set_hinge(tl_chain *chain, size_t i)
{
    node *own = &nodes_of(chain)[i];
    own->bends = i + 1 < chain->count && !is_torn(chain, i) && !is_torn(chain, i + 1);
    own->hinge = (tl_basis){0};
    own->compliance = (tl_sym3){0};
    if (!own->bends) {
        return;
    }
    const double substep = chain->all->round.substep;
    const tl_quat a = chain->frames[i].frame;
    const tl_quat b = chain->frames[i + 1].frame;
    const double steepness = 2 / tl_max(1 + quat_dot(a, b), 1e-3);
    own->hinge =
        tl_basis_of(tl_quat_normalize((tl_quat){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}));
    for (int axis = 0; axis < 3; axis++) {
        own->hinge.axis[axis] = tl_vec3_scale(own->hinge.axis[axis], steepness);
    }
    own->compliance =
        tl_sym3_scale(tl_sym3_add(half_compliance(chain, i), half_compliance(chain, i + 1)),
                      1 / (chain->promptness * substep * substep));
}

/* Steadying and damping act on the frame's turning, as more inertia across the edge. */
static void set_spin(tl_chain *chain, size_t i)
{
    node *own = &nodes_of(chain)[i];
    const tl_chain_edge *edge = &chain->now.edges[i];
    const tl_vec3 along = tl_quat_rotate(chain->frames[i].frame, chain->rests[i].course);
    const double steadying = tl_chain_steadying(chain, i);
    const double drag = (steadying + tl_chain_damping(chain, i)) * edge->reach * edge->reach;
    own->inverse_inertia = about_axis(along, 1 / own->inertia, 1 / (own->inertia + drag));
    const tl_vec3 momentum =
        tl_vec3_add_scaled(tl_vec3_add_scaled(own->torque, own->first_spin, own->inertia),
                           tl_vec3_cross(along, chain->memories[i].sway), steadying * edge->reach);
    own->spin = tl_sym3_apply(&own->inverse_inertia, momentum);
}

static void set_mobilities(tl_chain *chain)
{
    const rod *own = chain->now.work;
    const tl_deformable_def *def = chain->one->def;
    for (size_t pin = 0; pin < def->pin_count; pin++) {
        const size_t i = def->pins[pin].vertex;
        const tl_body_pin *tie = chain->now.vertices[i].tie;
        node *it = &own->nodes[i];
        if (tie == NULL || !tie->grip->yields) {
            continue;
        }
        if (i > 0 && it[-1].clamped) {
            it->inverse_mass = 1 / (clamped_share * tie->mass);
            const double inverse = 1 / (clamped_share * it[-1].inertia);
            if (it->clamped) {
                it->inverse_inertia = (tl_sym3){inverse, inverse, inverse, 0, 0, 0};
            }
        } else {
            own->mobilities[pin] = tl_tie_mobility(tie);
            it->mobility = &own->mobilities[pin];
        }
    }
}

static void begin(tl_chain *chain)
{
    node *nodes = nodes_of(chain);
    for (size_t i = 0; i <= chain->count; i++) {
        node *own = &nodes[i];
        *own = (node){.inverse_mass = chain->now.vertices[i].inverse_mass};
        if (i < chain->count) {
            own->inertia = inertia_of(chain, i);
            own->arm = chain->now.edges[i].span;
            own->clamped = take_clamp(chain, i);
            own->spin = own->first_spin = chain->frames[i].spin;
            if (own->clamped) {
                chain->memories[i] = (tl_chain_memory){0};
                chain->now.edges[i].idle = true;
            } else {
                set_spin(chain, i);
            }
        }
    }
    for (size_t i = 0; i < chain->count; i++) {
        set_hinge(chain, i);
    }
    set_mobilities(chain);
}

static inline tl_screw response(const node *own, tl_screw impulse)
{
    const tl_vec3 turn = tl_sym3_apply(&own->inverse_inertia, impulse.angular);
    if (own->mobility == NULL) {
        return (tl_screw){tl_vec3_scale(impulse.linear, own->inverse_mass), turn};
    }
    if (own->clamped) {
        return tl_mobility_apply(own->mobility, impulse);
    }
    return (tl_screw){
        tl_mobility_apply(own->mobility, (tl_screw){impulse.linear, {0, 0, 0}}).linear, turn};
}

static inline double screw_dot(const tl_screw *a, const tl_screw *b)
{
    return tl_vec3_dot(a->linear, b->linear) + tl_vec3_dot(a->angular, b->angular);
}

/* Of the six rows in 3D. */
static inline int row_of(int row, int rows)
{
    return rows == 3 && row == 2 ? 5 : row;
}

static double entry_of(const tl_sym3 *matrix, int row, int column)
{
    return tl_vec3_at(tl_sym3_apply(matrix, tl_vec3_axis(column)), row);
}

/* m/s for each N s on an edge. Between two held vertices it takes any length. */
static tl_sym3 edge_compliance(const tl_chain *chain, size_t i)
{
    const tl_chain_edge *edge = &chain->now.edges[i];
    if (edge->idle && (nodes_of(chain)[i].clamped || is_torn(chain, i))) {
        return (tl_sym3){0};
    }
    const tl_vec3 along = tl_quat_rotate(chain->frames[i].frame, chain->rests[i].course);
    return about_axis(along, edge->idle ? 1 / chain->one->def->masses[i] : edge->compliance, 0);
}

TL_BAND_INLINE void factor(tl_chain *chain, const int rows)
{
    const int width = 2 * rows - 1;
    double *entries = chain->now.band;
    tl_screw earlier[6] = {0}; /* how the rows of the node before move this one */
    for (size_t i = 0; i < chain->count; i++) {
        const node *own = &nodes_of(chain)[i];
        const tl_sym3 stretching = edge_compliance(chain, i);
        const double whole = is_torn(chain, i) ? 0 : 1;
        tl_screw near[6];
        tl_screw far[6];
        for (int row = 0; row < rows; row++, entries += width + 1) {
            const int kind = row_of(row, rows);
            const tl_vec3 axis = tl_vec3_scale(tl_vec3_axis(kind), whole);
            const tl_screw next = {axis, kind < 3 ? (tl_vec3){0} : own->hinge.axis[kind - 3]};
            const tl_screw here = {axis, tl_vec3_add(next.angular, tl_vec3_cross(own->arm, axis))};
            near[row] = response(own, here);
            far[row] = response(own + 1, next);
            memset(entries, 0, (size_t)(rows - 1 - row) * sizeof *entries);
            for (int column = 0; column < rows; column++) {
                entries[rows - 1 - row + column] = -screw_dot(&here, &earlier[column]);
            }
            for (int column = 0; column <= row; column++) {
                const int other = row_of(column, rows);
                entries[width - row + column] =
                    screw_dot(&here, &near[column]) + screw_dot(&next, &far[column]) +
                    (kind < 3     ? entry_of(&stretching, kind, other)
                     : other >= 3 ? entry_of(&own->compliance, kind - 3, other - 3)
                                  : 0);
            }
        }
        memcpy(earlier, far, (size_t)rows * sizeof *far);
    }
    tl_band_factor(chain->now.band, (size_t)rows * chain->count, width);
}

static void push(tl_chain *chain, size_t i, tl_screw impulse)
{
    node *own = &nodes_of(chain)[i];
    tl_chain_vertex *vertex = &chain->now.vertices[i];
    const tl_screw change = response(own, impulse);
    vertex->impulse = tl_vec3_add(vertex->impulse, impulse.linear);
    vertex->velocity = tl_vec3_add(vertex->velocity, change.linear);
    own->torque = tl_vec3_add(own->torque, impulse.angular);
    own->spin = tl_vec3_add(own->spin, change.angular);
}

TL_BAND_INLINE void correct(tl_chain *chain, const int rows)
{
    tl_band_solve(chain->now.band, chain->now.values, (size_t)rows * chain->count, 2 * rows - 1);
    tl_screw before = {0};
    for (size_t i = 0; i < chain->count; i++) {
        const double *x = chain->now.values + (size_t)rows * i;
        const tl_vec3 force = {x[0], x[1], rows == 6 ? x[2] : 0};
        const tl_vec3 moment = rows == 6 ? (tl_vec3){x[3], x[4], x[5]} : (tl_vec3){0, 0, x[2]};
        node *own = &nodes_of(chain)[i];
        tl_chain_edge *edge = &chain->now.edges[i];
        const tl_screw next = {force, tl_basis_apply(&own->hinge, moment)};
        const tl_screw here = {force, tl_vec3_add(next.angular, tl_vec3_cross(own->arm, force))};
        own->force = tl_vec3_add(own->force, force);
        own->moment = tl_vec3_add(own->moment, moment);
        edge->pull =
            tl_vec3_dot(own->force, tl_quat_rotate(chain->frames[i].frame, chain->rests[i].course));
        push(chain, i, tl_screw_add_scaled(here, before, -1));
        before = next;
    }
    push(chain, chain->count, tl_screw_scale(before, -1));
}

/* m; of an edge whose ends part at this velocity. */
static tl_vec3 edge_error(const tl_chain *chain, size_t i, tl_vec3 parting)
{
    const tl_chain_edge *edge = &chain->now.edges[i];
    const node *own = &nodes_of(chain)[i];
    if (own->clamped || is_torn(chain, i)) {
        return (tl_vec3){0};
    }
    const tl_vec3 span = tl_vec3_add_scaled(edge->span, parting, chain->all->round.substep);
    const double length =
        edge->idle ? tl_vec3_length(span) : chain->rests[i].length + tl_chain_elongation(chain, i);
    const tl_vec3 rest =
        tl_vec3_add_scaled(chain->memories[i].give, chain->rests[i].course, length);
    return tl_vec3_sub(span, tl_quat_rotate(own->coming, rest));
}

/* rad; the bend that the moment so far asks for after the drift. */
static tl_vec3 elastic_bend(const tl_chain *chain, size_t i)
{
    const node *own = &nodes_of(chain)[i];
    return tl_vec3_add_scaled(tl_vec3_scale(chain->frames[i].bend, chain->carried),
                              tl_sym3_apply(&own->compliance, own->moment),
                              chain->all->round.substep);
}

/* Returns the worst, as a strain or in rad. */
static double find_errors(tl_chain *chain, int rows)
{
    node *nodes = nodes_of(chain);
    const double substep = chain->all->round.substep;
    for (size_t i = 0; i < chain->count; i++) {
        nodes[i].coming =
            tl_quat_turned(chain->frames[i].frame, tl_vec3_scale(nodes[i].spin, substep));
    }
    double worst = 0;
    for (size_t i = 0; i < chain->count; i++) {
        const tl_vec3 off = edge_error(
            chain, i,
            tl_vec3_sub(chain->now.vertices[i + 1].velocity, chain->now.vertices[i].velocity));
        const tl_vec3 bent = nodes[i].bends && !(nodes[i].clamped && nodes[i + 1].clamped)
                                 ? tl_vec3_sub(bend_between(nodes[i].coming, nodes[i + 1].coming),
                                               elastic_bend(chain, i))
                                 : (tl_vec3){0};
        const double errors[6] = {off.x, off.y, off.z, bent.x, bent.y, bent.z};
        for (int row = 0; row < rows; row++) {
            chain->now.values[(size_t)rows * i + (size_t)row] = errors[row_of(row, rows)] / substep;
        }
        const double length = chain->rests[i].length;
        worst = tl_max(worst, tl_vec3_dot(off, off) / (length * length) + tl_vec3_dot(bent, bent));
    }
    return sqrt(worst);
}

static bool review(tl_chain *chain)
{
    bool changed = false;
    for (size_t i = 0; i < chain->count; i++) {
        const tl_chain_edge *edge = &chain->now.edges[i];
        if (!edge->idle &&
            tl_chain_steady(&chain->memories[i], edge, edge->pull / chain->all->round.substep)) {
            set_spin(chain, i);
            changed = true;
        }
    }
    return changed;
}

static void aim_ahead(tl_chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        node *own = &nodes_of(chain)[i];
        if (!own->clamped) {
            const double length = chain->rests[i].length + tl_chain_elongation(chain, i);
            own->arm =
                tl_quat_rotate(own->coming, tl_vec3_add_scaled(chain->memories[i].give,
                                                               chain->rests[i].course, length));
        }
    }
}

static void take_pass(tl_chain *chain, bool changed)
{
    if (chain->all->model->dimensions == 2) {
        if (changed) {
            factor(chain, 3);
        }
        correct(chain, 3);
    } else {
        if (changed) {
            factor(chain, 6);
        }
        correct(chain, 6);
    }
}

/* The body of a clamp gets the moments here, and the forces through its vertices. */
static void tell_clamps(tl_chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        node *own = &nodes_of(chain)[i];
        tl_body_pin *tie = chain->now.vertices[i].tie;
        if (own->clamped && tie != NULL) {
            tie->moment = tl_vec3_add(tie->moment, tl_vec3_sub(own->torque, own->told));
            own->told = own->torque;
        }
    }
}

static void solve(tl_chain *chain)
{
    const int rows = chain->all->model->dimensions == 2 ? 3 : 6;
    for (size_t i = 0; i < chain->count; i++) {
        if (nodes_of(chain)[i].clamped && holder_of(&chain->now.vertices[i]) != NULL) {
            nodes_of(chain)[i].spin = holder_of(&chain->now.vertices[i])->spin;
        }
    }
    double before = HUGE_VAL;
    for (int pass = 0;; pass++) {
        bool changed = pass == 0 || (pass < MOST_PASSES && review(chain));
        const double worst = find_errors(chain, rows);
        if (pass == MOST_PASSES || (!changed && !(worst > TL_CHAIN_TOLERANCE))) {
            break;
        }
        if (worst > 0.3 * before && (!changed || pass > 2)) {
            aim_ahead(chain);
            changed = true;
        }
        before = worst;
        take_pass(chain, changed);
    }
    tell_clamps(chain);
}

static void finish(tl_chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        tl_rod_memory *memory = &chain->frames[i];
        const node *own = &nodes_of(chain)[i];
        memory->bend = own->bends
                           ? tl_vec3_scale(tl_vec3_add(memory->bend, elastic_bend(chain, i)), 0.5)
                           : (tl_vec3){0};
        memory->spin = own->spin;
    }
}

static tl_vec3 error_of(const tl_chain *chain, size_t i)
{
    const tl_vec3 parting =
        tl_vec3_sub(chain->now.vertices[i + 1].velocity, chain->now.vertices[i].velocity);
    return tl_quat_rotate(tl_quat_inverse(nodes_of(chain)[i].coming),
                          edge_error(chain, i, parting));
}

const tl_chain_kind tl_rod_kind = {make, begin, solve, finish, error_of};
