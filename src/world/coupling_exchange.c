/* What bodies and particles give each other in one substep. liquid/reactions.h has the idea. */
#include <stdlib.h>

#include "world/parts.h"

/* Of what a body is owed, in a substep. This damps the debt critically, and at the heaviest tie by
 * 0.6 of that. */
static const double repaid_share = 0.25;

/* The most by which the tied mass may outweigh a body that has contacts or joints. */
static const double heaviest_tie = 2;

/* Of the tied mass: more than the rounding of its sums. */
static const double tie_rounding = 0x1p-16;

/* Square spacings. A mass with this much inertia about an axis does not turn about it. */
static const double unturning = 1e6;

double tl_coupling_resolution(const tl_world *world, size_t slot)
{
    const tl_vec3 size = world->coupling.sizes[slot];
    const double longer = tl_max(size.x, size.y);
    const double width =
        world->model->dimensions == 2 ? longer : tl_clamp(size.z, tl_min(size.x, size.y), longer);
    return tl_clamp(width - 1, 0, 1);
}

tl_vec3 tl_coupling_unfelt_spin(const tl_world *world, size_t slot, tl_vec3 spin)
{
    const tl_vec3 size = world->coupling.sizes[slot];
    tl_vec3 unfelt = {0, 0, 0};
    for (int axis = world->model->dimensions == 2 ? 2 : 0; axis < 3; axis++) {
        if (tl_vec3_at(size, (axis + 1) % 3) < 1 && tl_vec3_at(size, (axis + 2) % 3) < 1) {
            const tl_mover *mover = tl_rigid_body_at(world->bodies.rigid, slot).mover;
            const tl_vec3 along = tl_quat_rotate(mover->pose.rotation, tl_vec3_axis(axis));
            unfelt = tl_vec3_add_scaled(unfelt, along, tl_vec3_dot(along, spin));
        }
    }
    return unfelt;
}

static bool is_slight(const tl_world *world, size_t slot)
{
    return tl_coupling_resolution(world, slot) < 1;
}

static tl_screw *impulse_of(const tl_world *world, const tl_reaction *reaction)
{
    const size_t id = world->surfaces.owners[reaction->slot].body;
    return &world->coupling.impulses[id * world->model->fluid_count + reaction->fluid];
}

static tl_exchange *give(tl_coupling *coupling, size_t slot, tl_screw impulse)
{
    tl_exchange *exchange = &coupling->exchanges[slot];
    if (!exchange->touched) {
        *exchange = (tl_exchange){.touched = true, .ballast = 1};
        coupling->touched[coupling->touched_count++] = slot;
    }
    exchange->impulse = tl_screw_add_scaled(exchange->impulse, impulse, 1);
    return exchange;
}

static void take_films(tl_world *world)
{
    const tl_film_list *films = &world->films.now;
    for (size_t i = 0; i < 2 * films->count; i++) {
        const tl_film *film = &films->items[i / 2];
        const size_t slot = (size_t)tl_rigid_find(world->bodies.rigid, film->bodies[i % 2]);
        if (world->surfaces.owners[slot].yields) {
            give(&world->coupling, slot, tl_screw_scale(film->loads[i % 2], world->round.substep));
        }
    }
}

static void take_reaction(tl_world *world, const tl_reaction *reaction)
{
    tl_coupling *coupling = &world->coupling;
    tl_screw *sum = impulse_of(world, reaction);
    *sum = tl_screw_add_scaled(*sum, reaction->impulse, 1);
    if (!world->surfaces.owners[reaction->slot].yields) {
        return;
    }
    tl_exchange *exchange = give(coupling, reaction->slot, reaction->impulse);
    if (reaction->has_ties) {
        tl_tied_add(&exchange->tied, &reaction->tied);
    }
}

static void return_tied(tl_world *world, const tl_reaction *reaction)
{
    if (reaction->has_ties) {
        const tl_screw change = world->coupling.changes[reaction->slot];
        tl_screw *sum = impulse_of(world, reaction);
        *sum = tl_screw_add_scaled(*sum, tl_tied_apply(&reaction->tied, change), -1);
    }
}

static void each_reaction(tl_world *world, void (*take)(tl_world *, const tl_reaction *))
{
    const tl_roll *liquid = &world->liquid.reactions.given;
    const tl_roll *solid = &world->granular.given;
    for (size_t i = 0; world->round.liquid && i < liquid->count; i++) {
        take(world, (const tl_reaction *)liquid->items + i);
    }
    for (size_t i = 0; world->round.granular && i < solid->count; i++) {
        take(world, (const tl_reaction *)solid->items + i);
    }
}

static tl_screw momentum_of(const tl_world *world, const tl_rigid_body *body, double ballast,
                            tl_screw change)
{
    const double mass = tl_model_body(world->model, body->id)->mass.mass * ballast;
    const tl_quat rotation = body->mover->pose.rotation;
    const tl_vec3 turn = tl_quat_rotate(tl_quat_inverse(rotation), change.angular);
    return (tl_screw){tl_vec3_scale(change.linear, mass),
                      tl_quat_rotate(rotation, tl_sym3_apply(&body->mover->inertia, turn))};
}

/* Keeps a slight body's own inertia from being lost in the rounding of what is tied to it, and
 * holds the spin that particles do not feel. */
static void steady(tl_world *world, size_t slot, double mass)
{
    const double spacing = world->model->particles.spacing;
    const double reach = world->surfaces.owners[slot].span + 3 * spacing;
    double *terms = world->coupling.exchanges[slot].tied.terms;
    const double rounding = tie_rounding * (terms[0] + terms[2] + terms[5]);
    for (int axis = 0; axis < 3; axis++) {
        double *turning = terms + (axis + 3) * (axis + 4) / 2 + 3;
        const tl_vec3 unfelt = tl_coupling_unfelt_spin(world, slot, tl_vec3_axis(axis));
        terms[axis * (axis + 3) / 2] += rounding;
        turning[axis] += rounding * reach * reach;
        for (int other = 0; other <= axis; other++) {
            turning[other] += mass * unturning * spacing * spacing * tl_vec3_at(unfelt, other);
        }
    }
}

/* The ballast that it would have, if anything had held it when the substep began; at least 1. */
static double missing_ballast(const tl_world *world, size_t slot)
{
    const tl_exchange *exchange = &world->coupling.exchanges[slot];
    const tl_mover *mover = tl_rigid_body_at(world->bodies.rigid, slot).mover;
    return exchange->ballast > 1 ? 1
                                 : tl_max(tl_tied_ratio(&exchange->tied, mover) / heaviest_tie, 1);
}

/* The body's change of velocity is foreseen, with the other forces as they last were, and it gets
 * what the tied mass would then leave of the impulse.
 *
 * A slight body can weigh a thousandth of one particle, which would multiply any error of that
 * forecast. So particles meet it as if it were free, and its joints and contacts act afterwards. */
static void push_body(tl_world *world, size_t slot, tl_vec3 gravity)
{
    tl_coupling *coupling = &world->coupling;
    tl_exchange *exchange = &coupling->exchanges[slot];
    const double h = world->round.substep;
    const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, slot);
    const tl_body_def *def = tl_model_body(world->model, body.id);
    tl_immersion *immersion = &coupling->immersions[body.id];
    const tl_screw weight = {.linear =
                                 tl_vec3_scale(gravity, def->mass.mass * def->gravity_weight)};
    if (!immersion->known || is_slight(world, slot)) {
        *immersion = (tl_immersion){.other = weight};
    }
    if (is_slight(world, slot)) {
        steady(world, slot, def->mass.mass);
    }
    const tl_inertia inertia = tl_inertia_of(body.mover, &exchange->tied);
    /* A light, free body pays at once, while it has the tied mass to share the blow with. */
    const double share = missing_ballast(world, slot) > 1 ? 1 : repaid_share;
    tl_screw impulse = tl_screw_add_scaled(exchange->impulse, immersion->owed, share);
    const tl_screw change =
        tl_inertia_solve(&inertia, tl_screw_add_scaled(impulse, immersion->other, h));
    impulse = tl_screw_add_scaled(impulse, tl_tied_apply(&exchange->tied, change), -1);
    immersion->owed = tl_screw_add_scaled(immersion->owed,
                                          tl_screw_add_scaled(exchange->impulse, impulse, -1), 1);
    exchange->impulse = impulse;
    coupling->changes[slot] = change;
    exchange->before = (tl_screw){body.mover->velocity, body.mover->spin};
    exchange->bounces = tl_rigid_bounces(world->bodies.rigid, slot);
    tl_rigid_push(
        world->bodies.rigid, slot,
        tl_screw_add_scaled(tl_screw_scale(impulse, 1 / h), weight, 1 - exchange->ballast), false);
}

/* Contacts see a body's own mass alone. When one lets go, a body that is far lighter than what is
 * tied to it would be shot away by the load that the contact bore. So while it has contacts or
 * joints, it has more inertia, though no more weight. */
static void add_ballast(tl_world *world)
{
    tl_coupling *coupling = &world->coupling;
    tl_rigid *rigid = world->bodies.rigid;
    bool *in_contact = NULL;
    for (size_t n = 0; n < coupling->touched_count; n++) {
        const size_t slot = coupling->touched[n];
        tl_exchange *exchange = &coupling->exchanges[slot];
        const double ratio = tl_tied_ratio(&exchange->tied, tl_rigid_body_at(rigid, slot).mover);
        if (ratio > heaviest_tie && !is_slight(world, slot)) {
            in_contact = in_contact != NULL ? in_contact : tl_rigid_in_contact(rigid);
            const bool held = in_contact[slot] || tl_rigid_is_jointed(rigid, slot);
            exchange->ballast = held ? ratio / heaviest_tie : 1;
            tl_rigid_ballast(rigid, slot, exchange->ballast);
        }
    }
    free(in_contact);
}

void tl_coupling_push(tl_world *world, tl_vec3 gravity)
{
    const tl_coupling *coupling = &world->coupling;
    if (world->round.liquid) {
        tl_liquid_gather_reactions(&world->liquid);
    }
    if (world->round.granular) {
        tl_granular_gather_reactions(&world->granular);
    }
    each_reaction(world, take_reaction);
    if (world->round.liquid) {
        take_films(world);
    }
    add_ballast(world);
    for (size_t n = 0; n < coupling->touched_count; n++) {
        push_body(world, coupling->touched[n], gravity);
    }
}

static void learn(tl_world *world, size_t slot)
{
    tl_coupling *coupling = &world->coupling;
    const tl_exchange *exchange = &coupling->exchanges[slot];
    const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, slot);
    tl_immersion *immersion = &coupling->immersions[body.id];
    const tl_screw change = tl_screw_add_scaled((tl_screw){body.mover->velocity, body.mover->spin},
                                                exchange->before, -1);
    const tl_screw gained = momentum_of(world, &body, exchange->ballast, change);
    /* To foresee a bounce again would be to drive the body back, to bounce harder each time. */
    if (tl_rigid_bounces(world->bodies.rigid, slot) == exchange->bounces) {
        immersion->other = tl_screw_scale(tl_screw_add_scaled(gained, exchange->impulse, -1),
                                          1 / world->round.substep);
    }
    if (!is_slight(world, slot)) {
        /* A blow that turns a light body could not have turned all that is tied to it. */
        const tl_screw unforeseen = tl_screw_add_scaled(change, coupling->changes[slot], -1);
        coupling->changes[slot] =
            tl_screw_add_scaled(change, unforeseen, 1 / missing_ballast(world, slot) - 1);
    }
    immersion->owed = tl_screw_add_scaled(
        immersion->owed, tl_tied_apply(&exchange->tied, coupling->changes[slot]), -1);
    tl_rigid_push(world->bodies.rigid, slot, (tl_screw){0}, false);
    if (exchange->ballast != 1) {
        tl_rigid_ballast(world->bodies.rigid, slot, 1);
    }
}

void tl_coupling_settle(tl_world *world)
{
    tl_coupling *coupling = &world->coupling;
    for (size_t n = 0; n < coupling->moving_count; n++) {
        const size_t slot = coupling->moving[n];
        const tl_owner *owner = &world->surfaces.owners[slot];
        if (owner->yields) {
            coupling->immersions[owner->body].known = coupling->exchanges[slot].touched;
        }
        if (coupling->exchanges[slot].touched) {
            learn(world, slot);
            coupling->exchanges[slot].touched = false;
        }
    }
    if (coupling->touched_count > 0) {
        each_reaction(world, return_tied);
        if (world->round.liquid) {
            tl_liquid_follow_owners(&world->liquid, coupling->changes);
        }
        if (world->round.granular) {
            tl_granular_follow_owners(&world->granular, coupling->changes);
        }
    }
    coupling->touched_count = 0;
}
