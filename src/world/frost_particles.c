/* The freezing of liquid and of granular solids, by connected region. A frozen region is a parcel,
 * as one that sleeps is. */
#include <stdlib.h>

#include "base/memory.h"
#include "world/frost_parts.h"

/* m; the greatest distance of any of its fluids. */
static double distance_of(const tl_model *model, const tl_parcel *parcel,
                          const tl_parcel_chunk *chunk)
{
    const uint8_t *fluids = tl_parcel_fluids(parcel);
    double distance = 0;
    for (size_t i = chunk->first; i < (model->fluid_count > 1 ? chunk->end : chunk->first + 1);
         i++) {
        const double own = model->fluids[fluids[i]].simulation_distance;
        distance = tl_max(distance, own > 0 ? own : model->simulation_distance);
    }
    return distance;
}

static bool is_near(const tl_world *world, const tl_parcel *parcel)
{
    const tl_model *model = world->model;
    double longest = 0;
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        const double own = model->fluids[fluid].simulation_distance;
        longest = tl_max(longest, own > 0 ? own : model->simulation_distance);
    }
    if (tl_frost_excess(world, parcel->bounds, longest) > 0) {
        return false;
    }
    bool near = false;
    for (size_t k = 0; k < parcel->chunk_count && !near; k++) {
        const tl_parcel_chunk *chunk = &parcel->chunks[k];
        near = chunk->first < chunk->end &&
               !(tl_frost_excess(world, chunk->bounds, distance_of(model, parcel, chunk)) > 0);
    }
    return tl_ranks_any(world->particles.ranks, near);
}

static bool all_are_near(const tl_world *world, const tl_particles *particles)
{
    bool far = false;
    for (size_t i = 0; i < particles->count && !far; i++) {
        const tl_vec3 point = tl_particle_position(particles, i);
        far = tl_frost_excess(world, (tl_bounds){point, point},
                              world->model->fluids[particles->fluid[i]].simulation_distance) > 0;
    }
    return !tl_ranks_any(particles->ranks, far);
}

/* Particles that cannot freeze need not be told apart. */
static tl_regions one_region(size_t count)
{
    tl_regions all = {tl_resize(NULL, count, sizeof(uint32_t)), tl_allocate(2, sizeof(size_t)), 1};
    for (uint32_t i = 0; i < count; i++) {
        all.rows[i] = i;
    }
    all.starts[1] = count;
    return all;
}

static void outline(tl_world *world, int kind, bool near)
{
    const tl_ward *ward = &world->slumber.wards[kind];
    tl_regions *regions = &world->frost->regions[kind];
    tl_dormant *outlines = &world->frost->outlines[kind];
    *regions = near ? one_region(ward->particles->count)
                    : tl_regions_find(ward->particles, &world->surfaces,
                                      &world->liquid.neighbors.grid.wrap,
                                      tl_slumber_link(world, ward->solid));
    *outlines = (tl_dormant){.parcels = tl_allocate(regions->count, sizeof(tl_parcel)),
                             .count = regions->count};
    for (size_t i = 0; i < regions->count; i++) {
        outlines->parcels[i] =
            tl_parcel_make(ward->particles, regions->rows + regions->starts[i],
                           regions->starts[i + 1] - regions->starts[i], TL_PARCEL_OUTLINE);
    }
    tl_dormant_index(outlines);
}

static void add_set(tl_world *world, int set, tl_dormant *dormant)
{
    tl_frost *frost = world->frost;
    tl_ward *ward = &world->slumber.wards[set % TL_WARDS];
    frost->patches[set] = (tl_frost_patches){ward, dormant, frost->node_count};
    for (size_t i = 0; i < dormant->count; i++) {
        tl_frost_add(frost, set < TL_WARDS && ward->sleepers[i].chill != TL_CHILL_NONE,
                     is_near(world, &dormant->parcels[i]));
    }
}

void tl_frost_add_patches(tl_world *world)
{
    tl_frost *frost = world->frost;
    tl_ward *wards = world->slumber.wards;
    bool near[TL_WARDS];
    for (int kind = 0; kind < TL_WARDS; kind++) {
        add_set(world, kind, &wards[kind].dormant);
        near[kind] = all_are_near(world, wards[kind].particles);
    }
    const bool wanted = frost->unsettled || frost->any_frozen || !near[0] || !near[1];
    for (int kind = 0; kind < TL_WARDS; kind++) {
        if (wanted && tl_particles_total(wards[kind].particles) > 0) {
            outline(world, kind, near[kind]);
        }
        add_set(world, TL_WARDS + kind, &frost->outlines[kind]);
    }
}

void tl_frost_drop_outlines(tl_frost *frost)
{
    for (int kind = 0; kind < TL_WARDS; kind++) {
        tl_dormant_free(&frost->outlines[kind]);
        tl_regions_free(&frost->regions[kind]);
        frost->outlines[kind] = (tl_dormant){0};
        frost->regions[kind] = (tl_regions){0};
    }
}

/* Ties a node to the patches of a set that have a particle in a box. */
typedef struct tying {
    tl_world *world;
    const tl_frost_patches *set;
    size_t node;
    tl_bounds box;
    size_t only; /* the one patch to look at; or SIZE_MAX */
} tying;

static void tie_chunk(void *context, size_t index, const tl_parcel_chunk *chunk, tl_vec3 shift)
{
    const tying *it = context;
    const size_t node = it->set->first_node + index;
    if (node == it->node || (it->only != SIZE_MAX && index != it->only)) {
        return;
    }
    for (size_t i = chunk->first; i < chunk->end; i++) {
        const tl_vec3 point = tl_vec3_add(it->set->dormant->parcels[index].points[i], shift);
        if (tl_bounds_overlap(it->box, (tl_bounds){point, point})) {
            tl_frost_tie(it->world->frost, it->node, node);
            return;
        }
    }
}

static void tie_within(tying it, double reach)
{
    it.box = tl_bounds_widen(it.box, reach);
    if (it.set->dormant->count > 0) {
        tl_dormant_visit(it.set->dormant, it.world->surfaces.period, it.box, tie_chunk, &it);
    }
}

void tl_frost_tie_to_particles(tl_world *world, size_t node, tl_bounds box)
{
    for (int set = 0; world->wet && set < TL_FROST_PATCH_SETS; set++) {
        tie_within((tying){world, &world->frost->patches[set], node, box, SIZE_MAX},
                   tl_slumber_reach(world) + tl_frost_stride(world, 0));
    }
}

static void tie_piece(void *context, const tl_rigid_piece *piece)
{
    tying it = *(const tying *)context;
    it.node = piece->index;
    it.box = (tl_bounds){tl_vec3_max(piece->bounds.min, it.box.min),
                         tl_vec3_min(piece->bounds.max, it.box.max)};
    tie_within(it, tl_slumber_reach(it.world));
}

static double speed_of(const tl_world *world, int kind, size_t region)
{
    const tl_regions *regions = &world->frost->regions[kind];
    double square = 0;
    for (size_t n = regions->starts[region]; n < regions->starts[region + 1]; n++) {
        const tl_vec3 velocity =
            tl_particle_velocity(world->slumber.wards[kind].particles, regions->rows[n]);
        square = tl_max(square, tl_vec3_dot(velocity, velocity));
    }
    return sqrt(tl_ranks_max(world->particles.ranks, square));
}

static void tie_patch(tl_world *world, int set, size_t index)
{
    const tl_frost *frost = world->frost;
    const tl_frost_patches *own = &frost->patches[set];
    const tl_parcel *parcel = &own->dormant->parcels[index];
    const size_t node = own->first_node + index;
    const tl_bounds reach = tl_bounds_widen(parcel->bounds, tl_slumber_reach(world));
    tl_frost_bodies_near(world, reach, frost->nodes[node].frozen, tie_piece,
                         &(tying){world, own, 0, reach, index});
    const double stride =
        tl_frost_stride(world, set < TL_WARDS ? 0 : speed_of(world, set - TL_WARDS, index));
    for (const tl_frost_patches *other = frost->patches;
         other < frost->patches + TL_FROST_PATCH_SETS; other++) {
        const double link = tl_slumber_link(world, own->ward->solid || other->ward->solid);
        for (size_t k = 0; other->dormant->count > (other == own) && k < parcel->chunk_count; k++) {
            tie_within((tying){world, other, node, parcel->chunks[k].bounds, SIZE_MAX},
                       link + stride);
        }
    }
}

void tl_frost_tie_patches(tl_world *world)
{
    for (int set = 0; set < TL_FROST_PATCH_SETS; set++) {
        for (size_t index = 0; index < world->frost->patches[set].dormant->count; index++) {
            tie_patch(world, set, index);
        }
    }
    /* Each rank has found those of its own particles. */
    tl_frost *frost = world->frost;
    if (world->particles.ranks != NULL) {
        frost->ties = tl_ranks_pool(world->particles.ranks, frost->ties, &frost->tie_count,
                                    sizeof *frost->ties);
        frost->tie_capacity = frost->tie_count;
        frost->unsettled = tl_ranks_any(world->particles.ranks, frost->unsettled);
    }
}

void tl_frost_settle_patches(tl_world *world)
{
    tl_frost *frost = world->frost;
    for (int kind = 0; kind < TL_WARDS; kind++) {
        tl_ward *ward = frost->patches[kind].ward;
        for (size_t i = 0; i < ward->dormant.count; i++) {
            const size_t node = frost->patches[kind].first_node + i;
            if (tl_frost_verdict(frost, node) != frost->nodes[node].frozen) {
                tl_slumber_set_frozen(world, ward, i, !frost->nodes[node].frozen);
            }
        }
        const tl_regions *regions = &frost->regions[kind];
        const size_t before = ward->count;
        for (size_t i = 0; i < regions->count; i++) {
            if (tl_frost_verdict(frost, frost->patches[TL_WARDS + kind].first_node + i)) {
                tl_slumber_freeze(world, ward, regions->rows + regions->starts[i],
                                  regions->starts[i + 1] - regions->starts[i]);
            }
        }
        if (ward->count > before) {
            tl_ward_part(ward);
        }
    }
    tl_slumber_release(world);
}
