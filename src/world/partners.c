#include "world/partners.h"

#include <stdlib.h>

#include "base/memory.h"
#include "deformable/partners.h"
#include "deformable/ties.h"
#include "world/parts.h"

static void add_partner(tl_world *world, size_t index)
{
    const tl_rigid *rigid = world->bodies.rigid;
    const tl_rigid_body body = tl_rigid_body_at(rigid, index);
    tl_partner *partner = tl_partners_add(&world->deformables, body.id);
    partner->start = *body.mover;
    partner->pose = body.mover->pose;
    partner->moves = tl_rigid_is_awake(rigid, index);
    partner->yields = partner->moves && body.type == TL_BODY_DYNAMIC;
    if (partner->moves) {
        partner->velocity = body.mover->velocity;
        partner->spin = body.mover->spin;
    }
    if (partner->yields) {
        partner->inverse_mass = body.mover->inverse_mass;
        partner->inverse_inertia = tl_mover_inverse_inertia(body.mover);
    }
}

static void wake_pinned(tl_world *world)
{
    for (size_t id = 0; id < world->deformables.count; id++) {
        const tl_deformable_def *def = world->deformables.items[id].def;
        for (size_t i = 0; i < def->pin_count; i++) {
            tl_rigid_body body;
            if (def->pins[i].body >= 0 && tl_bodies_find(world, (size_t)def->pins[i].body, &body) &&
                body.type == TL_BODY_DYNAMIC && !body.asleep) {
                tl_rigid_wake(world->bodies.rigid, body.id);
            }
        }
    }
}

bool tl_partners_gather(tl_world *world, double reached, double start, double rest)
{
    tl_partners *partners = &world->deformables.partners;
    (void)reached, (void)start, (void)rest;
    wake_pinned(world);
    tl_partners_clear(partners);
    for (size_t n = 0; n < partners->wanted_count; n++) {
        const ptrdiff_t index = tl_rigid_find(world->bodies.rigid, partners->wanted[n]);
        if (index >= 0) {
            add_partner(world, (size_t)index);
        }
    }
    bool moves = false;
    for (size_t i = 0; i < partners->count; i++) {
        moves |= partners->items[i].moves;
    }
    return moves;
}

static size_t index_of(const tl_world *world, const tl_partner *partner)
{
    return (size_t)tl_rigid_find(world->bodies.rigid, partner->body);
}

/* A parabola through the poses of the round's start, middle and end. */
static void aim_scripted(const tl_world *world, tl_partner *partner, double start, double duration)
{
    const size_t index = index_of(world, partner);
    const double half = duration / 2;
    const tl_mover early = tl_rigid_course(world->bodies.rigid, index, start, half);
    const tl_mover late = tl_rigid_course(world->bodies.rigid, index, start + half, half);
    const tl_screw gain = {tl_vec3_sub(late.velocity, early.velocity),
                           tl_vec3_sub(late.spin, early.spin)};
    partner->velocity = tl_vec3_add_scaled(early.velocity, gain.linear, -0.5);
    partner->spin = tl_vec3_add_scaled(early.spin, gain.angular, -0.5);
    partner->acceleration = tl_screw_scale(gain, 1 / half);
}

/* Its weight, and the pushes of other solvers. */
static tl_screw known_load(const tl_world *world, const tl_partner *partner)
{
    const tl_deformable_round *round = &world->deformables.round;
    const tl_vec3 gravity =
        tl_track_value(&world->model->gravity, round->time + round->duration / 2);
    return tl_rigid_known_load(world->bodies.rigid, index_of(world, partner), gravity);
}

void tl_partners_aim(tl_world *world, double start)
{
    tl_deformables *all = &world->deformables;
    for (size_t i = 0; i < all->partners.count; i++) {
        tl_partner *partner = &all->partners.items[i];
        if (partner->yields) {
            partner->acceleration = tl_partner_answer(partner, known_load(world, partner));
        } else if (partner->moves) {
            aim_scripted(world, partner, start, all->round.duration);
        }
    }
}

static void pull_bodies(tl_world *world, double factor)
{
    const tl_partners *partners = &world->deformables.partners;
    for (size_t i = 0; i < partners->count; i++) {
        const tl_partner *partner = &partners->items[i];
        if (partner->yields) {
            tl_rigid_pull(world->bodies.rigid, index_of(world, partner),
                          tl_screw_scale(partner->impulse, factor));
        }
    }
}

/* A steady pull gives a body its partner's velocity, but not its place. */
static tl_guide *guide_bodies(tl_world *world, double duration)
{
    const tl_partners *partners = &world->deformables.partners;
    tl_guide *guides = tl_allocate(partners->count, sizeof *guides);
    for (size_t i = 0; i < partners->count; i++) {
        const tl_partner *partner = &partners->items[i];
        const tl_screw *impulse = &partner->impulse;
        if (partner->yields &&
            tl_vec3_length(impulse->linear) + tl_vec3_length(impulse->angular) > 0) {
            const tl_vec3 way = tl_vec3_sub(partner->pose.position, partner->start.pose.position);
            const tl_vec3 both = tl_vec3_add(partner->velocity, partner->start.velocity);
            guides[i] = (tl_guide){duration, tl_vec3_add_scaled(way, both, -duration / 2),
                                   partner->pose.rotation, partner->spin};
            tl_rigid_guide(world->bodies.rigid, index_of(world, partner), &guides[i]);
        }
    }
    return guides;
}

/* The partners take their bodies' poses, for the vertices that are tied to them. */
static void rejoin_bodies(tl_world *world)
{
    const tl_partners *partners = &world->deformables.partners;
    for (tl_partner *partner = partners->items; partner < partners->items + partners->count;
         partner++) {
        const size_t index = index_of(world, partner);
        tl_rigid_guide(world->bodies.rigid, index, NULL);
        partner->pose = tl_rigid_body_at(world->bodies.rigid, index).mover->pose;
    }
}

tl_status tl_partners_settle(tl_world *world, double start, tl_error *error)
{
    const double duration = world->deformables.round.duration;
    pull_bodies(world, 1 / duration);
    tl_guide *guides = guide_bodies(world, duration);
    const tl_status status = tl_bodies_advance(world, start, duration, error);
    rejoin_bodies(world);
    free(guides);
    TL_TRY(status);
    pull_bodies(world, 0);
    tl_ties_follow(&world->deformables);
    return TL_OK;
}
