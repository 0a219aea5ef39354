/* Islands: the awake dynamic bodies that contacts, joints and wheels tie together. */
#include "base/memory.h"
#include "base/sets.h"
#include "rigid/parts.h"
#include "rigid/wheels.h"

static void unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    if (parents[a] != parents[b]) {
        tl_sets_join(parents, a, b);
    }
}

const uint32_t *tl_awake_members(const tl_rigid *rigid, const tl_mechanism *mechanism,
                                 size_t *count)
{
    const uint32_t *members = tl_mechanism_members(mechanism, count);
    *count = *count > 0 && rigid->bodies[members[0]].awake ? *count : 0;
    return members;
}

static void unite_vehicles(const tl_rigid *rigid, uint32_t *parents)
{
    for (size_t n = 0; rigid->fleet != NULL && n < rigid->fleet->count; n++) {
        const tl_vehicle *vehicle = &rigid->fleet->vehicles[n];
        for (size_t i = 0; vehicle->body >= 0 && i < vehicle->def->wheel_count; i++) {
            const ptrdiff_t ground = vehicle->wheels[i].ground;
            if (ground >= 0 && tl_is_dynamic(rigid, (size_t)ground)) {
                unite(parents, (uint32_t)vehicle->body, (uint32_t)ground);
            }
        }
    }
}

static void unite_all(tl_rigid *rigid)
{
    uint32_t *parents = rigid->island_of;
    for (size_t n = 0; n < rigid->awake.count; n++) {
        parents[rigid->awake.items[n]] = rigid->awake.items[n];
    }
    for (size_t i = 0; i < rigid->pairs.count; i++) {
        const tl_pair *pair = &rigid->pairs.items[i];
        if ((pair->count > 0) & ((pair->flags & TL_PAIR_FIRM) == 0)) {
            unite(parents, pair->bodies[0], pair->bodies[1]);
        }
    }
    for (size_t i = 0; i < tl_joints_mechanism_count(rigid->joints); i++) {
        size_t count = 0;
        const uint32_t *members =
            tl_awake_members(rigid, tl_joints_mechanism(rigid->joints, i), &count);
        for (size_t n = 1; n < count; n++) {
            unite(parents, members[0], members[n]);
        }
    }
    unite_vehicles(rigid, parents);
}

/* A body's parent comes before it, and so already has its island's number. */
static void number_islands(tl_rigid *rigid)
{
    uint32_t *island_of = rigid->island_of;
    rigid->islands = tl_reserve(rigid->islands, &rigid->island_capacity, rigid->awake.count,
                                sizeof *rigid->islands);
    rigid->island_count = 0;
    for (size_t n = 0; n < rigid->awake.count; n++) {
        const uint32_t index = rigid->awake.items[n];
        tl_body *body = &rigid->bodies[index];
        if (body->struck) {
            body->struck = false; /* a needless write would take it out of other cores' caches */
        }
        if (body->type != TL_BODY_DYNAMIC) {
            continue;
        }
        if (island_of[index] == index) {
            island_of[index] = (uint32_t)rigid->island_count;
            rigid->islands[rigid->island_count++] =
                (tl_island){.first = index, .calm = UINT8_MAX, .lightest = HUGE_VAL};
        } else {
            island_of[index] = island_of[island_of[index]];
        }
        tl_island *island = &rigid->islands[island_of[index]];
        island->count++;
        island->mass += body->mass;
        island->lightest = tl_min(island->lightest, body->mass);
        if (body->level > island->level ||
            (body->level == island->level && body->calm < island->calm)) {
            island->level = body->level;
            island->calm = body->calm;
        }
    }
}

void tl_islands_find(tl_rigid *rigid, const tl_round *round)
{
    unite_all(rigid);
    number_islands(rigid);
    tl_wheels_mark_islands(rigid);
    for (size_t i = 0; i < rigid->pairs.count; i++) {
        const tl_pair *pair = &rigid->pairs.items[i];
        if (pair->count > 0) {
            tl_island *island = &rigid->islands[rigid->island_of[pair->bodies[1]]];
            island->contacts += pair->count;
            if ((pair->flags & TL_PAIR_BOUNCY) != 0) {
                island->bouncy = true;
            }
            if ((pair->flags & TL_PAIR_STRUCK) != 0) {
                island->struck = rigid->bodies[pair->bodies[0]].struck =
                    rigid->bodies[pair->bodies[1]].struck = true;
            }
            island->struck |= (pair->flags & TL_PAIR_SHAKEN) != 0;
            if ((pair->flags & TL_PAIR_FIRM) != 0) {
                island->grounded = true;
                island->restless |= rigid->bodies[pair->bodies[0]].awake;
            } else if (pair->count > 1 && pair->manifolds->share < 1) {
                island->doubled += pair->count;
            }
        }
    }
    for (size_t i = 0; i < tl_joints_mechanism_count(rigid->joints); i++) {
        const tl_mechanism *mechanism = tl_joints_mechanism(rigid->joints, i);
        size_t count = 0;
        const uint32_t *members = tl_awake_members(rigid, mechanism, &count);
        if (count > 0) {
            tl_island *island = &rigid->islands[rigid->island_of[members[0]]];
            island->jointed = true;
            island->restless |=
                tl_mechanism_is_moved(rigid, mechanism, round->time, round->duration);
        }
    }
}
