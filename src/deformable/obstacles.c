/* The law of contact with bodies: its stages. */
#include <stdlib.h>

#include "base/memory.h"
#include "deformable/law.h"
#include "deformable/obstacles_parts.h"

enum {
    LEAST_SHARED = 32, /* zones that are worth a second thread */
    MOST_ROUNDS = 256  /* a step, for a body that may hit another */
};

/* In a substep, a site and an obstacle may close by two slacks, or by this share of a cell. */
static const double cell_share = 0.125;

/* Of the radius: a gap within which one that is awake wakes the other. */
static const double waking_share = 0.1;

static void *create(tl_deformables *all)
{
    if (tl_model_body_ids(all->model) == 0) {
        return NULL;
    }
    tl_obstacles *own = all->partners.obstacles = tl_allocate(1, sizeof *own);
    own->all = all;
    own->hides = tl_allocate(all->count, sizeof *own->hides);
    own->buried = tl_buried_find(all);
    own->loads = tl_allocate(all->count, sizeof *own->loads);
    own->looks = tl_allocate((size_t)tl_pool_size(all->pool), sizeof *own->looks);
    for (size_t id = 0; id < all->count; id++) {
        tl_hide_make(&own->hides[id], all, id);
    }
    return own;
}

static void destroy(void *context)
{
    tl_obstacles *own = context;
    for (size_t id = 0; id < own->all->count; id++) {
        tl_hide_free(&own->hides[id]);
    }
    for (int worker = 0; worker < tl_pool_size(own->all->pool); worker++) {
        free(own->looks[worker].finds.items);
    }
    free(own->hides);
    free(own->buried);
    free(own->loads);
    free(own->looks);
    free(own->zones.items);
    free(own->busy.items);
    free(own->pinches.items);
    free(own->struts.items);
    free(own->nudges.items);
    free(own->saved_keys.items);
    free(own->saved_forces.items);
    free(own);
}

static void declare(void *context, tl_state_table *table)
{
    tl_obstacles *own = context;
    tl_memories_state(own, table);
    tl_state_add(table, (tl_state_array){"deformables/foreseen_load", "N",
                                         "What bodies have lately been about to put on a vertex",
                                         TL_FLOAT64, own->all->count, own->loads, false});
}

static double greatest(tl_bounds box)
{
    return tl_vec3_length(tl_vec3_max(tl_vec3_abs(box.min), tl_vec3_abs(box.max)));
}

tl_whereabouts tl_obstacles_survey(tl_obstacles *own, size_t id)
{
    tl_hide *hide = &own->hides[id];
    if (!hide->surveyed) {
        hide->surveyed = true;
        hide->whereabouts = (tl_whereabouts){tl_bounds_of(NULL, 0), 0};
        for (tl_zone *zone = hide->zones; zone < hide->zones + hide->zone_count; zone++) {
            tl_zone_measure(own->all, zone);
            hide->whereabouts.bounds = tl_bounds_join(hide->whereabouts.bounds, zone->bounds);
            hide->whereabouts.speed = tl_max(hide->whereabouts.speed, greatest(zone->velocities));
        }
    }
    return hide->whereabouts;
}

void tl_obstacles_forget(tl_obstacles *own, size_t id)
{
    own->hides[id].surveyed = false;
}

static tl_bounds bounds_at(const tl_obstacle *obstacle, tl_pose pose)
{
    tl_convex piece = obstacle->convex;
    tl_convex_place(&piece, tl_pose_compose(pose, obstacle->local));
    return tl_convex_bounds(&piece);
}

bool tl_obstacle_looms(tl_obstacles *own, size_t id, const tl_obstacle *obstacle,
                       const tl_mover *mover, double duration)
{
    const tl_hide *hide = &own->hides[id];
    const double radius = own->all->items[id].def->radius;
    const double fall = tl_vec3_length(own->all->gravity) * duration * duration / 2;
    const tl_bounds bounds = bounds_at(obstacle, mover->pose);
    tl_obstacle copy = *obstacle;
    for (const tl_zone *zone = hide->zones; zone < hide->zones + hide->zone_count; zone++) {
        const tl_sighting sighting = tl_sighting_of(&copy, mover->pose, zone->bounds);
        const double travel =
            duration * tl_sighting_drift(&sighting, zone->velocities,
                                         (tl_screw){mover->velocity, mover->spin});
        const double margin = waking_share * radius + travel + tl_min(fall, travel);
        if (tl_bounds_apart(bounds, zone->bounds) < radius + margin) {
            tl_look_begin(own->looks, own, zone);
            tl_look_at(own->looks, obstacle, mover->pose, margin + 2 * waking_share * radius);
            for (size_t n = 0; n < own->looks->finds.count; n++) {
                if (own->looks->finds.items[n].gap < margin) {
                    return true;
                }
            }
        }
    }
    return false;
}

void tl_obstacles_clear(tl_obstacles *own, size_t id)
{
    own->hides[id].obstacles.count = 0;
}

void tl_obstacles_add(tl_obstacles *own, size_t id, const tl_obstacle *obstacle)
{
    tl_obstacle *added = TL_LIST_ADD(own->hides[id].obstacles);
    *added = *obstacle;
    added->bond = (tl_bond){.deformable = id, .body = obstacle->body};
}

const tl_obstacle *tl_obstacles_of(const tl_obstacles *own, size_t id, size_t *count)
{
    *count = own != NULL ? own->hides[id].obstacles.count : 0;
    return own != NULL ? own->hides[id].obstacles.items : NULL;
}

/* Until they can meet, it is enough that no round runs past that time. A partner does not know what
 * its body hits, so one that may hit another takes rounds in which it cannot cross the deformable.
 */
static void limit(const tl_deformable_def *def, const tl_zone *zone, tl_obstacle *obstacle,
                  tl_deformable_plan *plan, double step)
{
    const tl_partner *partner = obstacle->partner;
    const tl_sighting sighting = tl_sighting_of(obstacle, partner->pose, zone->bounds);
    const double speed = tl_sighting_drift(&sighting, zone->velocities,
                                           (tl_screw){partner->velocity, partner->spin}) +
                         plan->gravity * plan->rest / 2;
    const double own = partner->crowded ? tl_vec3_length(partner->velocity) : 0;
    const double fine = 2 * tl_obstacle_slack(obstacle, def);
    const double bulk =
        partner->moves ? tl_min(obstacle->convex.inner, obstacle->convex.outer / 8) : HUGE_VAL;
    const double stride = tl_max(fine, tl_min(cell_share * zone->cell, bulk));
    const double reach = def->radius + tl_max(speed, own) * plan->rest;
    if ((speed * plan->needed < fine && own * plan->round < def->radius) ||
        tl_bounds_apart(zone->bounds, obstacle->bounds) > reach) {
        return;
    }
    const double gap = tl_obstacle_distance(obstacle, partner->pose, zone->bounds) - def->radius;
    if (gap > 8 * stride) {
        plan->needed = tl_min(plan->needed, gap / speed);
        plan->round = tl_min(plan->round, gap / tl_max(speed, own));
    } else {
        plan->needed = tl_min(plan->needed, stride / speed);
        plan->wished = partner->moves ? tl_min(plan->wished, fine / speed) : plan->wished;
        plan->round =
            tl_min(plan->round, tl_max(tl_max(gap, def->radius) / own, step / MOST_ROUNDS));
    }
}

static void plan_round(void *context, tl_deformable_plan *plan)
{
    tl_obstacles *own = context;
    const tl_deformables *all = own->all;
    for (size_t n = 0; n < all->awake_count; n++) {
        const tl_hide *hide = &own->hides[all->awake[n]];
        for (size_t i = 0; i < hide->obstacles.count; i++) {
            tl_obstacle *obstacle = &hide->obstacles.items[i];
            obstacle->partner = tl_partner_of(all, obstacle->body);
            obstacle->bounds = bounds_at(obstacle, obstacle->partner->pose);
            for (size_t z = 0; z < hide->zone_count; z++) {
                limit(all->items[all->awake[n]].def, &hide->zones[z], obstacle, plan,
                      all->model->step);
            }
        }
    }
    tl_burdens_plan(own, plan);
}

static double outline_move(const tl_obstacle *obstacle, tl_screw move)
{
    return tl_vec3_length(move.linear) + tl_vec3_length(move.angular) * obstacle->swing;
}

static void give_room(const tl_deformables *all, const tl_deformable *one, tl_obstacle *obstacle)
{
    const tl_partner *partner = obstacle->partner;
    const double rest = (all->round.count - all->done + 1) * all->round.substep;
    const double speed = outline_move(obstacle, (tl_screw){partner->velocity, partner->spin}) +
                         outline_move(obstacle, partner->acceleration) * rest;
    obstacle->room = partner->moves ? one->def->radius + 1.5 * speed * rest : 0;
    obstacle->seen = partner->travel;
    obstacle->bounds = tl_bounds_widen(bounds_at(obstacle, partner->pose), obstacle->room);
}

/* How far it will have come after this substep, since `seen`. */
static tl_screw move_since(const tl_deformables *all, const tl_partner *partner, tl_screw seen)
{
    return tl_screw_add_scaled(tl_screw_add_scaled(partner->travel, seen, -1),
                               (tl_screw){partner->velocity, partner->spin}, all->round.substep);
}

static void for_zones(tl_obstacles *own, tl_task *task)
{
    tl_parallel_for(own->zones.count >= LEAST_SHARED ? own->all->pool : NULL, own->zones.count,
                    task, own);
}

static void look_if_due(void *context, size_t n, int worker)
{
    const tl_obstacles *own = context;
    tl_zone *zone = own->zones.items[n];
    if (zone->due) {
        if (!own->hides[zone->id].surveyed) {
            tl_zone_measure(own->all, zone);
        }
        tl_zone_look(own, zone, &own->looks[worker]);
    }
}

static void list_zone(tl_zone_list *list, tl_zone *zone)
{
    list->items = (tl_zone **)tl_reserve((void *)list->items, &list->capacity, list->count + 1,
                                         sizeof(tl_zone *));
    list->items[list->count++] = zone;
}

static size_t common_divisor(size_t a, size_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Many pinches bear one body. Taken in order, the first few would tip it to and fro; a stride of
 * the golden section spreads them, and the sweeps settle far sooner. */
static void list_knots(tl_obstacles *own)
{
    size_t count = 0;
    own->busy.count = 0;
    for (size_t n = 0; n < own->zones.count; n++) {
        if (own->zones.items[n]->knots.count > 0) {
            list_zone(&own->busy, own->zones.items[n]);
            count += own->zones.items[n]->pinches.count;
        }
    }
    size_t stride = (size_t)(0.618 * (double)count) + 1;
    while (count > 0 && common_divisor(stride, count) > 1) {
        stride++;
    }
    own->pinches.items =
        tl_reserve(own->pinches.items, &own->pinches.capacity, count + 1, sizeof(tl_pinch_place));
    own->pinches.count = count;
    for (size_t n = 0, place = 0; count > 0 && n < own->busy.count; n++) {
        const tl_zone *zone = own->busy.items[n];
        for (size_t i = 0; i < zone->pinches.count; i++, place = (place + stride) % count) {
            own->pinches.items[place] =
                (tl_pinch_place){&zone->pinches.items[i], zone->knots.items};
        }
    }
}

static void brace_zone(void *context, size_t n, int worker)
{
    const tl_obstacles *own = context;
    (void)worker;
    TL_VARIANT_FOR(tl_shelves_solve, own->all->simd)(own->all, own->zones.items[n], TL_SHELF_BRACE);
}

static void begin_round(void *context)
{
    tl_obstacles *own = context;
    const tl_deformables *all = own->all;
    own->zones.count = 0;
    for (size_t n = 0; n < all->awake_count; n++) {
        const tl_hide *hide = &own->hides[all->awake[n]];
        for (size_t i = 0; i < hide->obstacles.count; i++) {
            give_room(all, &all->items[all->awake[n]], &hide->obstacles.items[i]);
        }
        for (size_t z = 0; z < hide->zone_count; z++) {
            hide->zones[z].due = true;
            if (hide->obstacles.count > 0) {
                list_zone(&own->zones, &hide->zones[z]);
            } else {
                hide->zones[z].memories.count = 0;
            }
        }
    }
    for_zones(own, look_if_due);
    for (size_t n = 0; n < all->awake_count; n++) {
        own->hides[all->awake[n]].surveyed = false;
    }
    list_knots(own);
    tl_struts_make(own);
    tl_knots_brace(own);
    for_zones(own, brace_zone);
    own->fresh = true;
}

/* One that outruns its box gets another, which every zone must then be held against. */
static void follow_obstacles(const tl_obstacles *own)
{
    const tl_deformables *all = own->all;
    for (size_t n = 0; n < all->awake_count; n++) {
        const tl_hide *hide = &own->hides[all->awake[n]];
        for (size_t i = 0; i < hide->obstacles.count; i++) {
            tl_obstacle *obstacle = &hide->obstacles.items[i];
            if (!obstacle->partner->moves ||
                outline_move(obstacle, move_since(all, obstacle->partner, obstacle->seen)) <=
                    obstacle->room) {
                continue;
            }
            give_room(all, &all->items[all->awake[n]], obstacle);
            for (tl_zone *zone = hide->zones; zone < hide->zones + hide->zone_count; zone++) {
                zone->clearance =
                    tl_min(zone->clearance, tl_bounds_apart(zone->bounds, obstacle->bounds) -
                                                all->items[zone->id].def->radius);
            }
        }
    }
}

static void check_zone(void *context, size_t n, int worker)
{
    const tl_obstacles *own = context;
    const tl_deformables *all = own->all;
    tl_zone *zone = own->zones.items[n];
    const tl_bounds moves = TL_VARIANT_FOR(tl_zone_moves, all->simd)(all, zone);
    (void)worker;
    zone->due = greatest(moves) > zone->clearance;
    for (size_t i = 0; i < zone->sightings.count && !zone->due; i++) {
        const tl_sighting *sighting = &zone->sightings.items[i];
        const tl_screw move = move_since(all, sighting->obstacle->partner, sighting->seen);
        zone->due = tl_sighting_drift(sighting, moves, move) > sighting->slack;
    }
}

static void renew_zones(tl_obstacles *own)
{
    bool any = false;
    follow_obstacles(own);
    for_zones(own, check_zone);
    for (size_t n = 0; n < own->zones.count; n++) {
        tl_zone *zone = own->zones.items[n];
        if (zone->due) {
            own->fresh |= zone->pinches.count > 0;
            tl_zone_release(own, zone);
            any = true;
        }
    }
    if (any) {
        for_zones(own, look_if_due);
        list_knots(own);
    }
}

static void solve_quiet_zone(void *context, size_t n, int worker)
{
    const tl_obstacles *own = context;
    tl_zone *zone = own->zones.items[n];
    (void)worker;
    if (zone->knots.count == 0 && zone->shelves.count > 0) {
        TL_VARIANT_FOR(tl_shelves_solve, own->all->simd)
        (own->all, zone, own->passes == 0 ? TL_SHELF_FIRST : TL_SHELF_AGAIN);
    }
}

static void solve(void *context)
{
    tl_obstacles *own = context;
    if (own->passes == 0) {
        renew_zones(own);
    }
    if (own->busy.count + own->struts.count > 0) {
        tl_knots_solve(own);
    }
    for_zones(own, solve_quiet_zone);
    own->passes++;
}

static void finish(void *context)
{
    tl_obstacles *own = context;
    tl_knots_finish(own);
    own->passes = 0;
    own->fresh = false;
}

static void end_round(void *context)
{
    tl_obstacles *own = context;
    tl_burdens_fade(own);
    for (size_t n = 0; n < own->zones.count; n++) {
        tl_zone_release(own, own->zones.items[n]);
    }
}

const tl_law tl_obstacles_law = {.create = create,
                                 .destroy = destroy,
                                 .state = declare,
                                 .restored = tl_memories_restore,
                                 .plan = plan_round,
                                 .begin_round = begin_round,
                                 .solve = solve,
                                 .finish = finish,
                                 .end_round = end_round};
