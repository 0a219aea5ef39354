/* The last word on a drift. Parts that would still cross get an impulse that stops their closing.
 * Where a few rounds of that do not do, their vertices join in zones that move as one, in which no
 * distance changes (after Provot 1997, and Bridson and others 2002). Both only take energy away. */
#include <stdlib.h>

#include "base/memory.h"
#include "deformable/mutual.h"
#include "deformable/quartet.h"

enum {
    GENTLE_PASSES = 6
};

/* The share of its thickness that a pair must keep. */
static const double last_share = 0.1;

extern const tl_law tl_obstacles_law;

void tl_mutual_lean_on_bodies(const tl_mutual *own)
{
    if (own->all->partners.obstacles != NULL) {
        tl_obstacles_law.solve(own->all->partners.obstacles);
    }
}

void tl_mutual_hold_pressed(tl_mutual *own, double duration)
{
    const tl_deformables *all = own->all;
    for (size_t n = 0; n < own->count; n++) {
        if (!tl_mutual_is_pressed(&own->contacts[n])) {
            continue;
        }
        own->holds =
            tl_reserve(own->holds, &own->hold_capacity, own->hold_count + 4, sizeof *own->holds);
        for (int i = 0; i < 4; i++) {
            const uint32_t vertex = own->contacts[n].vertices[i];
            tl_mutual_hold *hold = &own->holds[own->hold_count];
            hold->vertex = vertex;
            tl_quartet_store(&hold->shift,
                             tl_quartet_load(&all->shift[vertex]) +
                                 (float)duration * tl_quartet_load(&all->velocity[vertex]));
            own->hold_count += tl_mutual_inverse_mass(all, vertex) > 0;
        }
    }
}

void tl_mutual_put_back(tl_mutual *own)
{
    for (size_t n = 0; n < own->hold_count; n++) {
        memcpy(own->all->shift[own->holds[n].vertex].value, own->holds[n].shift.value,
               3 * sizeof(float));
    }
    own->hold_count = 0;
}

/* Whether a vertex now heads so far from where the search saw it going that pairs may be missing.
 */
static bool has_strayed(const tl_mutual *own)
{
    const tl_deformables *all = own->all;
    for (size_t n = 0; n < all->awake_count; n++) {
        const size_t id = all->awake[n];
        const size_t first = all->items[id].first;
        const size_t end = first + all->items[id].def->vertex_count;
        if (own->swatches.roots[id] != TL_NO_INDEX &&
            TL_VARIANT_FOR(tl_nearby_stray, all->simd)(&own->nearby, first, end,
                                                       (float)own->duration) >
                own->leeway[id] * own->leeway[id]) {
            return true;
        }
    }
    return false;
}

/* Whether a plane across the contact's normal parts them throughout. */
static bool is_plainly_clear(const tl_mutual *own, const tl_mutual_contact *contact)
{
    const tl_floats normal = (float)own->duration * tl_quartet_load(&contact->normal);
    float climbs[4];
    for (int i = 0; i < 4; i++) {
        climbs[i] =
            tl_quartet_dot(tl_quartet_load(&own->all->velocity[contact->vertices[i]]), normal);
    }
    const float limit = (float)last_share * contact->thickness;
    bool clear = true;
    for (int i = 0; i < contact->split; i++) {
        for (int j = contact->split; j < 4; j++) {
            const float now = contact->heights[i] - contact->heights[j];
            clear &= (now > limit) & (now + (climbs[i] - climbs[j]) > limit);
        }
    }
    return clear;
}

static bool would_cross(const tl_mutual *own, const tl_mutual_contact *contact, tl_closest *closest)
{
    if (!contact->guarded || is_plainly_clear(own, contact)) {
        return false;
    }
    tl_vec3 points[4];
    tl_vec3 moves[4];
    tl_mutual_points(own, contact, points);
    tl_mutual_moves(own, contact, moves);
    *closest = tl_closest_points(points, contact->split);
    /* A pair that is nearer already may lose a little, so that it can slide. */
    const double limit = last_share * contact->thickness;
    const double share = closest->distance > limit / 10 ? 0.97 : 0.9999;
    return tl_come_within(points, moves, contact->split, tl_min(limit, share * closest->distance),
                          closest);
}

static void stop_closing(tl_mutual *own, const tl_mutual_contact *contact,
                         const tl_closest *closest)
{
    tl_deformables *all = own->all;
    double yield = 0;
    double speed = 0;
    for (int i = 0; i < 4; i++) {
        const double weight = closest->weights[i];
        yield += weight * weight * tl_mutual_inverse_mass(all, contact->vertices[i]);
        speed +=
            weight * tl_vec3_dot(tl_vertex_velocity(all, contact->vertices[i]), closest->normal);
    }
    for (int i = 0; i < 4 && speed < 0 && contact->mass > 0 && yield > 0; i++) {
        if (all->items[all->owner[contact->vertices[i]]].awake) {
            tl_vertex_kick(all, contact->vertices[i],
                           tl_vec3_scale(closest->normal, -speed / yield * closest->weights[i]));
        }
    }
}

/* ---- Zones. A vertex in one has the number of another that is, or its own, plus 1. ---- */

typedef struct zone {
    tl_vec3 momentum, held_velocity; /* sums */
    double mass;
    size_t held;
} zone;

static uint32_t zone_of(uint32_t *zones, uint32_t vertex)
{
    zones[vertex] = zones[vertex] == 0 ? vertex + 1 : zones[vertex];
    while (zones[vertex] != vertex + 1) {
        zones[vertex] = zones[zones[vertex] - 1];
        vertex = zones[vertex] - 1;
    }
    return vertex;
}

/* Returns whether they were not all in one already. */
static bool unite(tl_mutual *own, const tl_mutual_contact *contact)
{
    bool grown = false;
    if (own->zones == NULL) {
        own->zones = tl_allocate(own->all->vertex_count, sizeof *own->zones);
    }
    const uint32_t first = zone_of(own->zones, contact->vertices[0]);
    for (int i = 1; i < 4; i++) {
        const uint32_t other = zone_of(own->zones, contact->vertices[i]);
        grown |= other != first;
        own->zones[other] = first + 1;
    }
    return grown;
}

/* A zone keeps its momentum; but one with held vertices follows those, and they bear the change. */
static void move_zones(tl_mutual *own)
{
    tl_deformables *all = own->all;
    zone *sums = tl_allocate(all->vertex_count, sizeof *sums);
    for (uint32_t vertex = 0; vertex < all->vertex_count; vertex++) {
        if (own->zones[vertex] != 0) {
            zone *sum = &sums[zone_of(own->zones, vertex)];
            const double inverse_mass = tl_mutual_inverse_mass(all, vertex);
            const tl_vec3 velocity = tl_vertex_velocity(all, vertex);
            if (inverse_mass > 0) {
                sum->momentum = tl_vec3_add_scaled(sum->momentum, velocity, 1 / inverse_mass);
                sum->mass += 1 / inverse_mass;
            } else {
                sum->held_velocity = tl_vec3_add(sum->held_velocity, velocity);
                sum->held++;
            }
        }
    }
    for (uint32_t vertex = 0; vertex < all->vertex_count; vertex++) {
        if (own->zones[vertex] == 0 || !all->items[all->owner[vertex]].awake) {
            continue;
        }
        const zone *sum = &sums[zone_of(own->zones, vertex)];
        const tl_vec3 velocity = sum->held > 0
                                     ? tl_vec3_scale(sum->held_velocity, 1 / (double)sum->held)
                                     : tl_vec3_scale(sum->momentum, 1 / sum->mass);
        if (tl_vertex_inverse_mass(all, vertex) > 0) {
            tl_vec3_store(all->velocity[vertex].value, velocity);
        } else {
            const tl_vec3 lost = tl_vec3_add_scaled(sum->momentum, velocity, -sum->mass);
            tl_vertex_kick(all, vertex, tl_vec3_scale(lost, 1 / (double)sum->held));
        }
    }
    free(sums);
}

void tl_mutual_guard(tl_mutual *own, bool in_substep)
{
    bool changed = true;
    for (int pass = 0; changed; pass++) {
        const bool gentle = pass < GENTLE_PASSES;
        const bool more = (!own->searched || has_strayed(own)) && tl_mutual_search(own);
        changed = more && gentle && in_substep;
        if (changed) {
            tl_mutual_solve(own);
        }
        for (size_t n = 0; n < own->count; n++) {
            tl_closest closest;
            if (!would_cross(own, &own->contacts[n], &closest)) {
                continue;
            }
            if (gentle) {
                stop_closing(own, &own->contacts[n], &closest);
            }
            changed |= gentle || unite(own, &own->contacts[n]);
        }
        if (changed && !gentle) {
            move_zones(own);
        } else if (changed && in_substep) {
            tl_mutual_lean_on_bodies(own);
        }
    }
    free(own->zones);
    own->zones = NULL;
}
