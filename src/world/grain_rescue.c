/* A bed does not give way as liquid does, so a grain that has left a wall goes on to the nearest
 * place that has room for it. That keeps the volume, and stores no energy to burst with. */
#include "world/grain_rescue.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/roll.h"
#include "coupling/escape.h"
#include "coupling/sounding.h"
#include "particles/packing.h"
#include "world/grain_samples.h"
#include "world/parts.h"
#include "world/slurry.h"

enum {
    WAYS = 12,
    MOST_TURNS = 96, /* of all of a grain's ways */
    MOST_STRIDES = 1024
};

/* Spacings from a wall: of a body that has just come, of any, and of two that face each other. */
static const double least_from_newcomer = 0.15;
static const double least_when_pushed = 0.03;
static const double least_when_pinched = 0.2;

/* Spacings. No stride passes a thin wall without coming within the clearance. */
static const double stride = 0.5;
static const double clearance = 0.3;

static const double roomy_packing = 0.45;

typedef struct search {
    const tl_world *world;
    tl_surfaces met;
    tl_vec3 point;
    bool cramped, barred;
} search;

/* A body that has just come is no obstacle on the way: the bed was there before it. */
static void try_wall(void *context, const tl_surface *surface, tl_vec3 shift)
{
    search *it = context;
    const double reach = clearance * it->world->model->particles.spacing;
    if (tl_surface_distance(surface, it->met.dimensions, tl_vec3_add(it->point, shift), reach) <
        reach) {
        it->cramped = true;
        it->barred |= !it->world->coupling.arrived[surface->owner];
    }
}

/* Its own, so that grains spread. */
static tl_vec3 way_of(int64_t id, int number, int dimensions)
{
    tl_vec3 way = {0, 0, 0};
    for (int axis = 0; axis < dimensions; axis++) {
        tl_vec3_set(&way, axis,
                    tl_random_unit((uint64_t)id, 3 * (uint64_t)number + (uint64_t)axis) - 0.5);
    }
    return tl_vec3_normalize(way);
}

static void try_place(search *it, tl_vec3 point)
{
    const double reach = clearance * it->world->model->particles.spacing;
    it->point = point;
    it->cramped = false;
    it->barred = tl_sheets_near(it->met.sheets, it->met.viewer, point, reach);
    tl_surfaces_visit(&it->met, tl_bounds_widen((tl_bounds){point, point}, reach), try_wall, it);
}

/* A grain that needs a place. */
typedef struct lodger {
    int64_t id;
    size_t fluid;
    tl_vec3 position;
    int rank;
    uint32_t row;
} lodger;

/* Follows all ways at one pace, and each turns where it is barred. If none finds room, the grain
 * crowds in where it is. */
static tl_vec3 find_room(const tl_world *world, const tl_packing *packing, const lodger *grain)
{
    const tl_particles *particles = &world->granular.particles;
    const size_t fluid = grain->fluid;
    search it = {world, .met = tl_surfaces_met_by(&world->surfaces, &world->model->fluids[fluid])};
    tl_vec3 points[WAYS];
    tl_vec3 ways[WAYS];
    for (int n = 0; n < WAYS; n++) {
        points[n] = grain->position;
        ways[n] = way_of(grain->id, n, particles->dimensions);
    }
    for (int turns = 0, strides = 0; turns < MOST_TURNS && strides < MOST_STRIDES; strides++) {
        for (int n = 0; n < WAYS; n++) {
            try_place(&it, tl_vec3_add_scaled(points[n], ways[n], stride * particles->spacing));
            if (it.barred) {
                ways[n] = way_of(grain->id, WAYS + turns++, particles->dimensions);
                continue;
            }
            if (!it.cramped &&
                tl_packing_at(packing, fluid, it.point, roomy_packing) < roomy_packing) {
                return it.point;
            }
            points[n] = it.point;
        }
    }
    return grain->position;
}

static void put(tl_granular *granular, size_t row, tl_vec3 place)
{
    tl_particles *particles = &granular->particles;
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const int64_t ticks = tl_particles_ticks(particles, tl_vec3_at(place, axis));
        particles->position[axis][row] = tl_wrap_ticks(&granular->cells.wrap, axis, ticks);
        granular->slope[axis][row] = granular->grip[axis][row] = 0;
        granular->pressing[axis][row] = granular->contact[axis][row] = 0;
        for (int along = 0; along < particles->dimensions; along++) {
            granular->gradient[axis][along][row] = 0;
        }
    }
    for (int term = 0; term < 2 * particles->dimensions; term++) {
        granular->shape[term][row] = 0;
    }
    granular->expansion[row] = granular->pressure[row] = 0;
    granular->radius[row] = (float)clearance;
}

/* Round the bodies that have just come, and round those that move. */
static void find_reaches(const tl_world *world, tl_bounds *newcomers, tl_bounds *movers)
{
    const tl_coupling *coupling = &world->coupling;
    const tl_surfaces *surfaces = &world->surfaces;
    *newcomers = *movers = tl_bounds_of(NULL, 0);
    for (size_t slot = 0; coupling->arrivals && slot < surfaces->owner_count; slot++) {
        if (coupling->arrived[surfaces->owners[slot].body]) {
            *newcomers =
                tl_bounds_join(*newcomers, tl_owner_bounds(surfaces, &surfaces->owners[slot]));
        }
    }
    for (size_t n = 0; n < coupling->moving_count; n++) {
        const tl_owner *owner = &surfaces->owners[coupling->moving[n]];
        *movers =
            owner->sleeps ? *movers : tl_bounds_join(*movers, tl_owner_bounds(surfaces, owner));
    }
}

static bool reaches(const tl_world *world, tl_bounds box, tl_vec3 point)
{
    const tl_vec3 period = world->surfaces.period;
    return box.min.x <= box.max.x &&
           (period.x + period.y + period.z > 0 ||
            tl_bounds_overlap(
                box, tl_bounds_widen((tl_bounds){point, point}, world->model->particles.spacing)));
}

typedef struct newcomer_gap {
    const tl_world *world;
    tl_vec3 point;
    double distance; /* m */
} newcomer_gap;

static void narrow_gap(void *context, const tl_surface *surface, tl_vec3 shift)
{
    newcomer_gap *gap = context;
    const tl_model *model = gap->world->model;
    if (gap->world->coupling.arrived[surface->owner]) {
        gap->distance = tl_min(gap->distance, tl_surface_distance(surface, model->dimensions,
                                                                  tl_vec3_add(gap->point, shift),
                                                                  model->particles.spacing));
    }
}

typedef struct pinch {
    const tl_surfaces *met;
    tl_vec3 point;
    tl_vec3 normals; /* the sum of those of the walls that are near */
    int count;
    bool moved; /* whether one of them may move */
} pinch;

static void add_jaw(void *context, const tl_surface *surface, tl_vec3 shift)
{
    pinch *it = context;
    const double reach = least_when_pinched * it->met->model->particles.spacing;
    const tl_vec3 point = tl_vec3_add(it->point, shift);
    if (tl_surface_distance(surface, it->met->dimensions, point, reach) < reach) {
        it->normals = tl_vec3_add(it->normals, tl_escape_normal(it->met, surface, point));
        it->moved |= it->met->owners[surface->slot].moves;
        it->count++;
    }
}

/* The normals of a corner's walls sum to the root of their number, and those of a gap's to less. */
static bool is_pinched(const tl_surfaces *met, tl_vec3 point)
{
    pinch it = {met, point, .count = 0};
    const double reach = least_when_pinched * met->model->particles.spacing;
    tl_surfaces_visit(met, tl_bounds_widen((tl_bounds){point, point}, reach), add_jaw, &it);
    return it.moved && tl_vec3_dot(it.normals, it.normals) < it.count / 2.0;
}

/* A grain may outweigh a soft body a thousand times, and does not make way for it. */
static tl_surfaces firm_walls(const tl_world *world, size_t fluid)
{
    const tl_fluid_def *def = &world->model->fluids[fluid];
    const double spacing = world->model->particles.spacing;
    tl_surfaces met = tl_surfaces_met_by(&world->surfaces, def);
    met.least_span = TL_SMALL_SPAN * spacing;
    met.least_heft = TL_FIRM_HEFT * def->density * spacing;
    return met;
}

/* Moves it clear of the walls, and returns whether it had to. One that stays beside a newcomer
 * touches that with no force. */
static bool free_grain(tl_world *world, size_t row, bool by_newcomer)
{
    tl_granular *granular = &world->granular;
    const double spacing = granular->particles.spacing;
    const tl_surfaces met = firm_walls(world, granular->particles.fluid[row]);
    newcomer_gap gap = {world, tl_particle_position(&granular->particles, row), spacing};
    if (by_newcomer) {
        tl_surfaces_visit(&met, tl_bounds_widen((tl_bounds){gap.point, gap.point}, spacing),
                          narrow_gap, &gap);
        granular->radius[row] = (float)tl_clamp(gap.distance / spacing, 0, granular->radius[row]);
    }
    const double least = is_pinched(&met, gap.point)                    ? least_when_pinched
                         : gap.distance < least_from_newcomer * spacing ? least_from_newcomer
                                                                        : least_when_pushed;
    tl_vec3 place;
    if (!tl_escape_find(&met, least, true, gap.point, &place)) {
        return false;
    }
    put(granular, row, place);
    return true;
}

/* Those of all ranks, by id. */
static tl_roll list_lodgers(const tl_particles *particles, uint32_t *rows, size_t count)
{
    tl_roll lodgers = {0};
    tl_particles_order_by_id(particles, rows, count);
    for (size_t n = 0; n < count; n++) {
        const lodger grain = {particles->id[rows[n]], particles->fluid[rows[n]],
                              tl_particle_position(particles, rows[n]),
                              tl_ranks_own(particles->ranks), rows[n]};
        tl_roll_add(&lodgers, tl_particle_key(particles, rows[n]), &grain, 1, sizeof grain);
    }
    tl_roll_pool(&lodgers, particles->ranks, sizeof(lodger));
    return lodgers;
}

/* The rows, by id, each take room from those after them. */
static void house(tl_world *world, uint32_t *rows, size_t count)
{
    const tl_particles *particles = &world->granular.particles;
    tl_packing packing = tl_packing_make(&world->surfaces);
    for (size_t row = 0, n = 0; row < particles->count; row++) {
        if (n < count && rows[n] == row) {
            n++;
        } else {
            tl_packing_add(&packing, tl_particle_position(particles, row));
        }
    }
    tl_current_pool(&packing.nodes, particles->ranks);
    tl_roll lodgers = list_lodgers(particles, rows, count);
    tl_bounds spoil = tl_bounds_of(NULL, 0);
    for (size_t n = 0; n < lodgers.count; n++) {
        const lodger *grain = (const lodger *)lodgers.items + n;
        const tl_vec3 place = find_room(world, &packing, grain);
        if (grain->rank == tl_ranks_own(particles->ranks)) {
            put(&world->granular, grain->row, place);
        }
        tl_packing_add(&packing, place);
        spoil = tl_bounds_join(spoil, (tl_bounds){place, place});
    }
    tl_roll_free(&lodgers);
    tl_packing_free(&packing);
    tl_slurry_ease(world, spoil);
}

void tl_grains_rescue(tl_world *world)
{
    const tl_granular *granular = &world->granular;
    tl_bounds newcomers;
    tl_bounds movers;
    find_reaches(world, &newcomers, &movers);
    uint32_t *rows = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (size_t row = 0; row < granular->particles.count; row++) {
        const bool pressed = tl_grain_is_pressed(granular, row);
        if (!pressed && !world->coupling.arrivals) {
            continue;
        }
        const tl_vec3 point = tl_particle_position(&granular->particles, row);
        const bool by_newcomer = reaches(world, newcomers, point);
        if ((by_newcomer || (pressed && reaches(world, movers, point))) &&
            free_grain(world, row, by_newcomer)) {
            rows = tl_reserve(rows, &capacity, count + 1, sizeof *rows);
            rows[count++] = (uint32_t)row;
        }
    }
    if (tl_ranks_any(granular->particles.ranks, count > 0)) {
        house(world, rows, count);
    }
    free(rows);
}
