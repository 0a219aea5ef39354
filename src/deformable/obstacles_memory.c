/* What a zone's knots last bore, as a first guess for those that it finds next. Without it, a light
 * body between a heavy one and the floor would need hundreds of sweeps after every look. */
#include "base/memory.h"
#include "base/random.h"
#include "deformable/obstacles_parts.h"

static const char keys_name[] = "deformables/contact_keys";
static const char forces_name[] = "deformables/contact_forces";

static uint64_t key_of(const tl_knot *knot, uint64_t more)
{
    uint64_t key = tl_mix_in(more, knot->obstacle->body);
    for (uint32_t i = 0; i < knot->count; i++) {
        key = tl_mix_in(key, knot->vertices[i]);
    }
    return key;
}

static uint64_t pinch_key(const tl_zone *zone, const tl_pinch *pinch)
{
    return key_of(&zone->knots.items[pinch->knots[0]],
                  1 + zone->knots.items[pinch->knots[1]].obstacle->body);
}

static void remember(tl_zone *zone, uint64_t key, const tl_brunt *brunt, double share)
{
    if (brunt->press > 0) {
        const tl_vec3 impulse = tl_vec3_add_scaled(brunt->rub, brunt->normal, brunt->press);
        *TL_LIST_ADD(zone->memories) = (tl_memory){key, tl_vec3_scale(impulse, share)};
    }
}

void tl_zone_remember(tl_zone *zone, double substep)
{
    zone->memories.count = 0;
    for (size_t n = 0; n < zone->knots.count; n++) {
        const tl_brunt *brunt = &zone->knots.items[n].brunt;
        const double lasting =
            brunt->press > 0 ? tl_min(brunt->pressed_before / brunt->press, 1) : 0;
        remember(zone, key_of(&zone->knots.items[n], 0), brunt, lasting / substep);
    }
    for (size_t n = 0; n < zone->pinches.count; n++) {
        const tl_pinch *pinch = &zone->pinches.items[n];
        remember(zone, pinch_key(zone, pinch), &pinch->brunt, 1 / substep);
    }
}

/* They come much in the order in which they went, so the search goes on from the last. */
static void recall(tl_zone *zone, size_t *from, uint64_t key, tl_brunt *brunt, double substep)
{
    const size_t count = zone->memories.count;
    for (size_t n = 0, at = *from; n < count; n++, at = at + 1 < count ? at + 1 : 0) {
        tl_memory *memory = &zone->memories.items[at];
        if (memory->key == key) {
            const tl_vec3 impulse = tl_vec3_scale(memory->force, substep);
            const double press = tl_vec3_dot(impulse, brunt->normal);
            if (press > 0 && brunt->mass > 0) {
                brunt->press = brunt->pressed_before = press;
                brunt->rub = tl_vec3_add_scaled(impulse, brunt->normal, -press);
            }
            memory->key = 0;
            *from = at;
            return;
        }
    }
}

void tl_zone_recall(tl_zone *zone, double substep)
{
    size_t from = 0;
    for (size_t n = 0; zone->memories.count > 0 && n < zone->knots.count; n++) {
        tl_knot *knot = &zone->knots.items[n];
        recall(zone, &from, key_of(knot, 0), &knot->brunt, substep);
    }
    for (size_t n = 0; zone->memories.count > 0 && n < zone->pinches.count; n++) {
        tl_pinch *pinch = &zone->pinches.items[n];
        recall(zone, &from, pinch_key(zone, pinch), &pinch->brunt, substep);
    }
    zone->memories.count = 0;
}

/* They have no fixed length. There are none when restoring asks. */
void tl_memories_state(tl_obstacles *own, tl_state_table *table)
{
    own->saved_keys.count = own->saved_forces.count = 0;
    for (size_t id = 0; id < own->all->count; id++) {
        for (size_t z = 0; z < own->hides[id].zone_count; z++) {
            const tl_zone *zone = &own->hides[id].zones[z];
            for (size_t n = 0; n < zone->memories.count; n++) {
                *TL_LIST_ADD(own->saved_keys) = (uint64_t)id << 32 | z;
                *TL_LIST_ADD(own->saved_keys) = zone->memories.items[n].key;
                *TL_LIST_ADD(own->saved_forces) = zone->memories.items[n].force;
            }
        }
    }
    if (own->saved_keys.count > 0) {
        tl_state_add(table, (tl_state_array){keys_name, "1",
                                             "The zone of each contact with a body, and a hash of "
                                             "its parts",
                                             TL_UINT64, own->saved_keys.count,
                                             own->saved_keys.items, false});
        tl_state_add(table,
                     (tl_state_array){forces_name, "N", "x, y and z of what each bore", TL_FLOAT64,
                                      3 * own->saved_forces.count, own->saved_forces.items, false});
    }
}

tl_status tl_memories_restore(void *context, const tl_state_table *saved, tl_error *error)
{
    const tl_obstacles *own = context;
    const tl_state_array *keys = NULL;
    const tl_state_array *forces = NULL;
    if (tl_state_find(saved, keys_name) == NULL) {
        return TL_OK;
    }
    TL_TRY(tl_state_get(saved, keys_name, TL_UINT64, TL_ANY_COUNT, &keys, error));
    TL_TRY(tl_state_get(saved, forces_name, TL_FLOAT64, keys->count / 2 * 3, &forces, error));
    TL_TRY(tl_state_require(tl_state_is_within(forces, 1e100), forces_name, error));
    for (size_t n = 0; n < keys->count / 2; n++) {
        const uint64_t *row = (const uint64_t *)keys->values + 2 * n;
        const double *force = (const double *)forces->values + 3 * n;
        const size_t id = row[0] >> 32;
        const size_t z = row[0] & UINT32_MAX;
        TL_TRY(tl_state_require(id < own->all->count && z < own->hides[id].zone_count &&
                                    (own->all->model->dimensions == 3 || force[2] == 0),
                                keys_name, error));
        *TL_LIST_ADD(own->hides[id].zones[z].memories) =
            (tl_memory){row[1], {force[0], force[1], force[2]}};
    }
    return TL_OK;
}
