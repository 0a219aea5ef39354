/* A Cosserat rod that does not shear (Kugelstadt and Schömer 2016), solved directly (Deul et al.
 * 2018). Node i is vertex i with the frame of edge i. Six rows join it to the next, or three in 2D:
 * the edge must be its rest span, turned by the frame, and the turn to the next frame is elastic.
 */
#include <string.h>

#include "deformable/band.h"
#include "deformable/rod_parts.h"

enum {
    MOST_PASSES = 12,
    WIDTH = 11 /* of the band in 3D */
};

static void make(tl_chain_bench *bench, size_t edges, size_t pins, tl_arena *arena)
{
    tl_rod_work *own = bench->work = tl_arena_allocate(arena, 1, sizeof *own);
    own->nodes = tl_arena_allocate(arena, edges + 1, sizeof *own->nodes);
    own->mobilities = tl_arena_allocate(arena, pins, sizeof *own->mobilities);
    bench->band = tl_band_allocate(arena, 6 * edges, WIDTH, WIDTH + 1);
    bench->values = tl_band_allocate(arena, 6 * edges, WIDTH, 1);
}

/* Along the axis from one frame to the other, 4 tan(angle / 4) long: nearly the angle, and it keeps
 * rising up to a whole turn. */
static tl_vec3 bend_between(tl_quat from, tl_quat to)
{
    const tl_quat turn = tl_quat_multiply(tl_quat_inverse(from), to);
    return tl_vec3_scale((tl_vec3){turn.x, turn.y, turn.z}, 4 / tl_max(1 + turn.w, 1e-3));
}

static inline tl_screw response(const tl_rod_node *own, tl_screw impulse)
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
    if (edge->idle && (tl_rod_nodes(chain)[i].clamped || tl_rod_is_torn(chain, i))) {
        return (tl_sym3){0};
    }
    const tl_vec3 along = tl_quat_rotate(chain->frames[i].frame, chain->rests[i].course);
    return tl_sym3_about(along, edge->idle ? 1 / chain->one->def->masses[i] : edge->compliance, 0);
}

TL_BAND_INLINE void factor(tl_chain *chain, const int rows)
{
    const int width = 2 * rows - 1;
    double *entries = chain->now.band;
    tl_screw earlier[6] = {0}; /* how the rows of the node before move this one */
    for (size_t i = 0; i < chain->count; i++) {
        const tl_rod_node *own = &tl_rod_nodes(chain)[i];
        const tl_sym3 stretching = edge_compliance(chain, i);
        const double whole = tl_rod_is_torn(chain, i) ? 0 : 1;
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
                entries[rows - 1 - row + column] = -tl_screw_dot(here, earlier[column]);
            }
            for (int column = 0; column <= row; column++) {
                const int other = row_of(column, rows);
                entries[width - row + column] =
                    tl_screw_dot(here, near[column]) + tl_screw_dot(next, far[column]) +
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
    tl_rod_node *own = &tl_rod_nodes(chain)[i];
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
        tl_rod_node *own = &tl_rod_nodes(chain)[i];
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
    const tl_rod_node *own = &tl_rod_nodes(chain)[i];
    if (own->clamped || tl_rod_is_torn(chain, i)) {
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
    const tl_rod_node *own = &tl_rod_nodes(chain)[i];
    return tl_vec3_add_scaled(tl_vec3_scale(chain->frames[i].bend, chain->carried),
                              tl_sym3_apply(&own->compliance, own->moment),
                              chain->all->round.substep);
}

/* Returns the worst, as a strain or in rad. */
static double find_errors(tl_chain *chain, int rows)
{
    tl_rod_node *nodes = tl_rod_nodes(chain);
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
            tl_rod_set_spin(chain, i);
            changed = true;
        }
    }
    return changed;
}

static void aim_ahead(tl_chain *chain)
{
    for (size_t i = 0; i < chain->count; i++) {
        tl_rod_node *own = &tl_rod_nodes(chain)[i];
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
        tl_rod_node *own = &tl_rod_nodes(chain)[i];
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
        if (tl_rod_nodes(chain)[i].clamped && tl_rod_holder(&chain->now.vertices[i]) != NULL) {
            tl_rod_nodes(chain)[i].spin = tl_rod_holder(&chain->now.vertices[i])->spin;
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
        const tl_rod_node *own = &tl_rod_nodes(chain)[i];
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
    return tl_quat_rotate(tl_quat_inverse(tl_rod_nodes(chain)[i].coming),
                          edge_error(chain, i, parting));
}

const tl_chain_kind tl_rod_kind = {make, tl_rod_begin, solve, finish, error_of};
