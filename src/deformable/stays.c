/* A stay is a tether between two pins of a cloth that does not stretch, one of them on a body. It
 * takes the body's load straight to what bears it, which the cloth's light vertices would pass on
 * only in very short substeps. */
#include <stdlib.h>

#include "base/memory.h"
#include "deformable/law.h"
#include "deformable/taut.h"

/* Of a pin: to the nearest pin in the world, and to the nearest of two other bodies. */
enum {
    STAYS = 3
};

typedef struct stay {
    size_t ends[2]; /* among all vertices */
    double length;  /* m, along the cloth; infinite if there is none */
} stay;

typedef struct rigging {
    tl_deformables *all;
    stay *items;
    size_t count, capacity;
} rigging;

/* Offers each pin of another holder a stay to this one's nearest. */
static void reach_holder(const tl_deformable *one, ptrdiff_t holder, stay *stays)
{
    const tl_deformable_def *def = one->def;
    tl_pin_def *pins = tl_allocate(def->pin_count, sizeof *pins);
    tl_deformable_def part = *def;
    part.pins = pins;
    part.pin_count = 0;
    for (size_t i = 0; i < def->pin_count; i++) {
        if (def->pins[i].body == holder) {
            pins[part.pin_count++] = def->pins[i];
        }
    }
    tl_nearest_pin *nearest = tl_nearest_pins(&part);
    for (size_t i = 0; i < def->pin_count; i++) {
        const tl_nearest_pin found = nearest[def->pins[i].vertex];
        stay *own = stays + STAYS * i;
        own += holder < 0 ? 0 : own[1].length >= own[2].length ? 1 : 2;
        if (def->pins[i].body != holder && found.distance < own->length) {
            *own = (stay){{one->first + def->pins[i].vertex, one->first + found.vertex},
                          found.distance};
        }
    }
    free(nearest);
    free(pins);
}

static void add_cloth(rigging *own, const tl_deformable *one)
{
    const tl_deformable_def *def = one->def;
    bool *seen = tl_allocate(own->all->model->body_count + 1, sizeof *seen);
    stay *stays = tl_allocate(STAYS * def->pin_count, sizeof *stays);
    for (size_t n = 0; n < STAYS * def->pin_count; n++) {
        stays[n].length = HUGE_VAL;
    }
    for (size_t i = 0; i < def->pin_count; i++) {
        if (!seen[def->pins[i].body + 1]) {
            seen[def->pins[i].body + 1] = true;
            reach_holder(one, def->pins[i].body, stays);
        }
    }
    for (size_t n = 0; n < STAYS * def->pin_count; n++) {
        if (stays[n].length < HUGE_VAL) {
            own->items = tl_reserve(own->items, &own->capacity, own->count + 1, sizeof *stays);
            own->items[own->count++] = stays[n];
        }
    }
    free(stays);
    free(seen);
}

static bool needs_stays(const tl_deformable_def *def)
{
    bool differ = false;
    for (size_t i = 1; i < def->pin_count; i++) {
        differ |= def->pins[i].body != def->pins[0].body;
    }
    return differ && def->type == TL_DEFORMABLE_CLOTH && !def->chain && def->stiffness == HUGE_VAL;
}

static void *create(tl_deformables *all)
{
    rigging *own = tl_allocate(1, sizeof *own);
    own->all = all;
    for (size_t id = 0; id < all->count; id++) {
        if (needs_stays(all->items[id].def)) {
            add_cloth(own, &all->items[id]);
        }
    }
    if (own->count == 0) {
        free(own);
        return NULL;
    }
    return own;
}

static void destroy(void *context)
{
    free(((rigging *)context)->items);
    free(context);
}

static tl_vec3 ahead(const tl_deformables *all, size_t vertex)
{
    return tl_vec3_add_scaled(tl_vertex_position(all, vertex), tl_vertex_velocity(all, vertex),
                              all->round.substep);
}

static void solve(void *context)
{
    const rigging *own = context;
    tl_deformables *all = own->all;
    for (const stay *it = own->items; it < own->items + own->count; it++) {
        const double both =
            tl_vertex_inverse_mass(all, it->ends[0]) + tl_vertex_inverse_mass(all, it->ends[1]);
        const tl_vec3 span = tl_vec3_sub(ahead(all, it->ends[1]), ahead(all, it->ends[0]));
        const double length = tl_vec3_length(span);
        if (both > 0 && length > it->length && all->items[all->owner[it->ends[0]]].awake) {
            const double share = (1 - it->length / length) / (both * all->round.substep);
            tl_vertex_kick(all, it->ends[0], tl_vec3_scale(span, share));
            tl_vertex_kick(all, it->ends[1], tl_vec3_scale(span, -share));
        }
    }
}

const tl_law tl_stays_law = {.create = create, .destroy = destroy, .solve = solve};
