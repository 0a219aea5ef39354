/* Gives partners their bodies' forces, and bodies their partners' impulses. A partner has its
 * body's contacts with other partners as props. It does not know the rest, or its joints: it is
 * given the force that they have lately exerted. */
#include "world/partners.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "deformable/obstacles.h"
#include "deformable/ties.h"
#include "world/parts.h"

enum {
    LESSON_WIDTH = sizeof(tl_lesson) / sizeof(double),
    MOST_ROUNDS = 256, /* a step, for a body that strays */
    FIRST_ROUNDS = 8   /* for one of whose support nothing is known */
};

static const char lessons_name[] = "deformables/supports";

/* Of the least radius: how far a body that is held may stray from its partner in a round. */
static const double stray_share = 0.05;

/* The support takes up at most this share of its error in a round, and less by the body's share of
 * the mass that bears on it. Any faster, and that mass would ring. */
static const double quickest_learning = 0.5;

void tl_lessons_state(tl_world *world, tl_state_table *table)
{
    const tl_lessons *lessons = &world->lessons;
    if (lessons->count > 0) {
        tl_state_add(table, (tl_state_array){
                                lessons_name, "1, N, N m, m/s, s",
                                "For each body that deformables meet: its id, the load "
                                "of its supports, its slip and its longest round",
                                TL_FLOAT64, lessons->count * LESSON_WIDTH, lessons->items, false});
    }
}

tl_status tl_lessons_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    const tl_state_array *array = NULL;
    tl_lessons *lessons = &world->lessons;
    if (tl_state_find(saved, lessons_name) == NULL) {
        return TL_OK;
    }
    TL_TRY(tl_state_get(saved, lessons_name, TL_FLOAT64, TL_ANY_COUNT, &array, error));
    TL_TRY(tl_state_require(world->deformables.count > 0 && array->count > 0 &&
                                array->count % LESSON_WIDTH == 0 &&
                                tl_state_is_within(array, 1e100),
                            lessons_name, error));
    lessons->count = lessons->capacity = array->count / LESSON_WIDTH;
    lessons->items = memcpy(tl_allocate(lessons->count, sizeof *lessons->items), array->values,
                            lessons->count * sizeof *lessons->items);
    for (const tl_lesson *one = lessons->items; one < lessons->items + lessons->count; one++) {
        TL_TRY(tl_state_require(one->body >= 0 && one->body < (double)tl_body_ids(world->model) &&
                                    one->slip >= 0 && one->patience >= 0,
                                lessons_name, error));
    }
    return TL_OK;
}

static size_t index_of(const tl_world *world, const tl_partner *partner)
{
    return (size_t)tl_rigid_find(world->bodies.rigid, partner->body);
}

static tl_screw momentum_of(const tl_partner *partner, const tl_mover *mover)
{
    const tl_quat rotation = mover->pose.rotation;
    const tl_vec3 turn = tl_quat_rotate(tl_quat_inverse(rotation), mover->spin);
    return (tl_screw){tl_vec3_scale(mover->velocity, partner->def->mass.mass),
                      tl_quat_rotate(rotation, tl_sym3_apply(&mover->inertia, turn))};
}

/* Its weight, its damping, and the pushes of other solvers. */
static tl_screw known_load(const tl_world *world, const tl_partner *partner, tl_vec3 gravity,
                           double duration)
{
    const tl_screw load =
        tl_rigid_known_load(world->bodies.rigid, index_of(world, partner), gravity);
    const tl_screw momentum = momentum_of(partner, &partner->start);
    const double linear = partner->def->linear_damping;
    const double angular = partner->def->angular_damping;
    const double keeps = 1 / (1 + linear * duration / 2);
    return (tl_screw){
        tl_vec3_scale(tl_vec3_add_scaled(load.linear, momentum.linear, -linear), keeps),
        tl_vec3_add_scaled(load.angular, momentum.angular,
                           -angular / (1 + angular * duration / 2))};
}

/* A body that may be held, and of which nothing is known, is taken to be at rest. */
void tl_partners_recall(tl_world *world)
{
    tl_deformables *all = &world->deformables;
    tl_partners *partners = &all->partners;
    tl_rigid *rigid = world->bodies.rigid;
    partners->longest = HUGE_VAL;
    for (size_t n = 0; n < world->lessons.count; n++) {
        const tl_lesson *lesson = &world->lessons.items[n];
        const uint32_t place = partners->places[(size_t)lesson->body];
        if (place > 0 && partners->items[place - 1].yields) {
            tl_partner *partner = &partners->items[place - 1];
            partner->known = true;
            partner->support = lesson->support;
            partner->slip = lesson->slip;
            partner->patience = lesson->patience;
        }
    }
    for (size_t i = 0; i < partners->count; i++) {
        tl_partner *partner = &partners->items[i];
        const size_t index = index_of(world, partner);
        if (partner->yields && !partner->known && !partner->has_props &&
            (tl_rigid_is_jointed(rigid, index) ||
             (partner->crowded && tl_rigid_is_crowded(rigid, index, &(tl_rigid_horizon){0})))) {
            partner->support = tl_screw_scale(known_load(world, partner, all->gravity, 0), -1);
            partner->patience = world->model->step / FIRST_ROUNDS;
        }
        if (partner->patience > 0) {
            partners->longest = tl_min(partners->longest, partner->patience);
        }
    }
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

void tl_partners_aim(tl_world *world, double start)
{
    tl_deformables *all = &world->deformables;
    const tl_deformable_round *round = &all->round;
    const tl_vec3 gravity =
        tl_track_value(&world->model->gravity, round->time + round->duration / 2);
    for (size_t i = 0; i < all->partners.count; i++) {
        tl_partner *partner = &all->partners.items[i];
        if (partner->yields) {
            partner->load = tl_screw_add_scaled(
                known_load(world, partner, gravity, round->duration), partner->support, 1);
            partner->acceleration = tl_partner_answer(partner, partner->load);
        } else if (partner->moves) {
            aim_scripted(world, partner, start, round->duration);
        }
    }
}

static void pull_bodies(tl_world *world, double rate)
{
    const tl_partners *partners = &world->deformables.partners;
    for (size_t i = 0; i < partners->count; i++) {
        const tl_partner *partner = &partners->items[i];
        if (partner->yields && tl_partner_was_pushed(partner)) {
            tl_rigid_pull(world->bodies.rigid, index_of(world, partner),
                          tl_screw_scale(partner->impulse, rate));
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
        if (partner->yields && tl_partner_was_pushed(partner)) {
            const tl_vec3 way = tl_vec3_sub(partner->pose.position, partner->start.pose.position);
            const tl_vec3 both = tl_vec3_add(partner->velocity, partner->start.velocity);
            guides[i] = (tl_guide){duration, tl_vec3_add_scaled(way, both, -duration / 2),
                                   partner->pose.rotation, partner->spin, partner->riders};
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

/* Adds a deformable's mass, and that of the bodies on it, to the burden of each of those. */
static void add_burden(tl_deformables *all, size_t id)
{
    const tl_deformable *one = &all->items[id];
    size_t count = 0;
    const tl_obstacle *obstacles = tl_obstacles_of(all->partners.obstacles, id, &count);
    double mass = one->mass;
    for (int pass = 0; pass < 2; pass++) {
        const tl_partner *last = NULL;
        for (size_t i = 0; i < count + one->def->pin_count; i++) {
            const ptrdiff_t body = i >= count               ? one->def->pins[i - count].body
                                   : obstacles[i].bond.near ? (ptrdiff_t)obstacles[i].body
                                                            : -1;
            tl_partner *partner = body >= 0 ? tl_partner_of(all, (size_t)body) : NULL;
            if (partner == NULL || partner == last || !partner->yields) {
                continue;
            }
            last = partner;
            mass += pass == 0 ? partner->def->mass.mass : 0;
            partner->burden += pass == 1 ? mass - partner->def->mass.mass : 0;
            partner->leeway =
                partner->leeway > 0 ? tl_min(partner->leeway, one->def->radius) : one->def->radius;
        }
    }
}

static tl_lesson learn(const tl_world *world, const tl_partner *partner)
{
    const tl_rigid *rigid = world->bodies.rigid;
    const double duration = world->deformables.round.duration;
    const double step = world->model->step;
    const size_t index = index_of(world, partner);
    const tl_mover *mover = tl_rigid_body_at(rigid, index).mover;
    tl_lesson lesson = {.body = (double)partner->body};
    if (tl_rigid_flew(rigid, index)) {
        return lesson;
    }
    tl_screw missed =
        tl_screw_add_scaled(momentum_of(partner, mover), momentum_of(partner, &partner->start), -1);
    missed = tl_screw_add_scaled(missed, partner->impulse, -1);
    missed = tl_screw_add_scaled(missed, partner->propped, -1);
    missed = tl_screw_add_scaled(missed, partner->load, -duration);
    const double mass = partner->def->mass.mass;
    const double share = quickest_learning * mass / (mass + 2 * partner->burden);
    if (partner->lacks_props || tl_rigid_is_jointed(rigid, index)) {
        lesson.support = tl_screw_add_scaled(partner->support, missed, share / duration);
    }
    const double reach =
        sqrt(2 * (mover->inertia.xx + mover->inertia.yy + mover->inertia.zz) / mass);
    const double strayed =
        tl_vec3_length(tl_vec3_sub(mover->pose.position, partner->pose.position)) +
        reach * tl_vec3_length(tl_turn_between(partner->pose.rotation, mover->pose.rotation));
    lesson.slip = strayed / duration;
    if (partner->leeway > 0) {
        const double before = partner->patience > 0 ? partner->patience : step;
        const double fitting = duration * sqrt(stray_share * partner->leeway / strayed);
        lesson.patience = tl_clamp(tl_min(fitting, 1.25 * before), step / MOST_ROUNDS, step);
    }
    return lesson;
}

static void learn_all(tl_world *world)
{
    tl_deformables *all = &world->deformables;
    tl_lessons *lessons = &world->lessons;
    for (size_t n = 0; n < all->awake_count; n++) {
        add_burden(all, all->awake[n]);
    }
    lessons->count = 0;
    lessons->items =
        tl_reserve(lessons->items, &lessons->capacity, all->partners.count + 1, sizeof(tl_lesson));
    for (size_t i = 0; i < all->partners.count; i++) {
        if (all->partners.items[i].yields) {
            lessons->items[lessons->count++] = learn(world, &all->partners.items[i]);
        }
    }
}

tl_status tl_partners_settle(tl_world *world, double start, tl_error *error)
{
    const double duration = world->deformables.round.duration;
    pull_bodies(world, 1 / duration);
    tl_guide *guides = guide_bodies(world, duration);
    const tl_status status = tl_bodies_advance(world, start, duration, error);
    if (status == TL_OK) {
        learn_all(world);
    }
    rejoin_bodies(world);
    free(guides);
    TL_TRY(status);
    pull_bodies(world, 0);
    tl_ties_follow(&world->deformables);
    return TL_OK;
}
