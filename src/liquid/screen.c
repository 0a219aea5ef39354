#include "liquid/screen.h"

#include "base/memory.h"

static void add_reaction(const tl_liquid *liquid, size_t block, const tl_dim_pair *pair,
                         tl_vec3 kick)
{
    const tl_particles *particles = liquid->particles;
    const tl_grid *grid = &liquid->neighbors.grid;
    const size_t i = pair->particle;
    tl_vec3 arm = tl_vec3_scale(tl_vec3_load(pair->center), -liquid->neighbors.radius);
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const int32_t ticks =
            (int32_t)(grid->now[axis][i] - (uint32_t)grid->blocks[block].center[axis]);
        tl_vec3_set(&arm, axis, tl_vec3_at(arm, axis) + ticks * particles->tick);
    }
    const double mass =
        liquid->rest_density[i] * tl_particle_volume(particles->spacing, particles->dimensions);
    const tl_vec3 impulse = tl_vec3_scale(kick, -mass);
    tl_block_reactions *out = &liquid->reactions.blocks[block];
    out->items = tl_reserve(out->items, &out->capacity, out->count + 1, sizeof *out->items);
    out->items[out->count++] =
        (tl_reaction){.slot = (uint32_t)liquid->surfaces->items[pair->surface].slot,
                      .fluid = particles->fluid[i],
                      .impulse = {impulse, tl_vec3_cross(arm, impulse)}};
}

typedef struct rim_search {
    const tl_sheets *sheets;
    size_t id;
    tl_vec3 point;
    tl_sheet_foot foot;
} rim_search;

static void find_rim(void *context, size_t id, tl_vec3 shift)
{
    rim_search *it = context;
    if (id == it->id && it->foot.count == 0) {
        it->foot =
            tl_sheet_nearest(it->sheets, id, tl_vec3_add(it->point, shift), it->foot.distance);
    }
}

static void load_sheet(const tl_liquid_pass *pass, size_t block, const tl_dim_pair *pair,
                       tl_vec3 kick)
{
    const tl_liquid *liquid = pass->liquid;
    const double radius = liquid->neighbors.radius;
    rim_search it = {liquid->surfaces->sheets,
                     pair->surface - liquid->surfaces->count,
                     tl_vec3_add_scaled(tl_neighbors_center(&liquid->neighbors, block),
                                        tl_vec3_load(pair->center), radius),
                     {.distance = TL_SCREEN_MARGIN * pass->spacing * radius}};
    if (tl_vec3_dot(kick, kick) == 0) {
        return;
    }
    tl_sheets_visit(it.sheets, NULL,
                    tl_bounds_widen((tl_bounds){it.point, it.point}, it.foot.distance), find_rim,
                    &it);
    const double steepness = 20 * pass->inverse_sum * tl_vec3_length(tl_vec3_load(pair->wall_push));
    if (it.foot.count > 0) {
        tl_sheet_contacts_give(
            liquid, &liquid->reactions.blocks[block].sheets,
            (tl_sheet_load){it.foot.place, (uint32_t)it.id, .particle = pair->particle}, kick,
            pass->last ? (float)tl_min(sqrtf(pass->tying) * steepness, 1) : 0);
    }
}

void tl_liquid_push_dim_pairs(const tl_liquid_pass *pass, size_t block)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_list *list = &liquid->neighbors.lists[block];
    for (size_t n = 0; n < list->dim_count; n++) {
        const tl_dim_pair *pair = &list->dim[n];
        const size_t i = pair->particle;
        const float strength = (liquid->pressure[i] + liquid->pressure[pair->other]) * pass->kick /
                               liquid->rest_density[i] * (20 * pass->inverse_sum);
        for (int axis = 0; axis < liquid->particles->dimensions; axis++) {
            liquid->particles->velocity[axis][i] +=
                strength * (pair->push[axis] + pair->wall_push[axis]);
        }
        const tl_vec3 kick = tl_vec3_scale(tl_vec3_load(pair->wall_push), strength);
        if (pair->surface < liquid->surfaces->count) {
            add_reaction(liquid, block, pair, kick);
        } else {
            load_sheet(pass, block, pair, kick);
        }
    }
}
