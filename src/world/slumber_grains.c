/* What sleeping solids press on, and what is read of them. As for liquid (liquid/dormant_loads.c),
 * all of it follows from the parcel and the walls, so a restored world finds the same figures. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "granular/pulled.h"
#include "granular/sheet_touches.h"
#include "world/grain_samples.h"
#include "world/parts.h"

static const double wet_distance = 2; /* spacings along each axis */

/* The solver's own columns come first in both. */
static void copy_rows(tl_particles *to, const tl_particles *from, const uint32_t *rows,
                      size_t count)
{
    for (size_t k = 0; k < to->column_count; k++) {
        void *values = tl_particles_copy_column(from, k, rows, count);
        memcpy(tl_column_values(&to->columns[k]), values,
               count * tl_scalar_size(to->columns[k].type));
        free(values);
    }
    to->count = count;
}

static void take_loads(tl_parcel *parcel, tl_granular *copy)
{
    const tl_sheets *sheets = copy->surfaces->sheets;
    if (sheets != NULL) {
        tl_granular_rub_sheets(copy);
    }
    tl_granular_gather_reactions(copy);
    tl_parcel_take_reactions(parcel, copy->surfaces, &copy->given, copy->round.substep);
    tl_parcel_take_sheet_loads(parcel, sheets, &copy->loads, copy->round.substep);
}

static tl_vec3 vector_of(const tl_sum sums[3])
{
    return (tl_vec3){tl_sum_value(&sums[0]), tl_sum_value(&sums[1]), tl_sum_value(&sums[2])};
}

/* N, in the last substep. */
static tl_vec3 pull_on(const tl_granular *copy)
{
    tl_sum sums[3] = {0};
    for (size_t row = 0; copy->pulls != NULL && row < copy->particles.count; row++) {
        const double mass = tl_granular_particle_mass(copy, copy->particles.fluid[row]);
        for (int axis = 0; axis < copy->particles.dimensions && axis < 3; axis++) {
            tl_sum_add(&sums[axis], mass * copy->pulled[axis][row]);
        }
    }
    tl_ranks_add_sums(copy->particles.ranks, sums, 3);
    return vector_of(sums);
}

/* A contact's springs hold its load, so one substep of a copy tells it. Returns the fields' pull on
 * those rows. */
static tl_vec3 weigh(const tl_granular *granular, tl_parcel *parcel, const uint32_t *rows,
                     size_t count, double time)
{
    const tl_model *model = granular->model;
    tl_surfaces still = tl_surfaces_held_still(granular->surfaces);
    tl_fields *fields = tl_fields_create(model);
    tl_granular copy;
    tl_vec3 pull = {0, 0, 0};
    tl_granular_init(&copy, model, &still, count, granular->pool, granular->simd);
    copy.particles.ranks = granular->particles.ranks;
    copy_rows(&copy.particles, &granular->particles, rows, count);
    tl_granular_expose(&copy, fields);
    tl_granular_find_bare(&copy, &(tl_particles){0});
    tl_granular_freeze_pulls(&copy, time);
    const double longest = tl_min(tl_granular_plan(&copy, 0, 0), model->step);
    const double substep = tl_max(longest, model->step / model->max_substeps);
    if (tl_granular_begin_round(&copy, substep, 1) == TL_GRANULAR_SOUND &&
        tl_granular_substep(&copy, (tl_vec3){0, 0, 0}) == TL_GRANULAR_SOUND) {
        take_loads(parcel, &copy);
        pull = pull_on(&copy);
    }
    tl_granular_free(&copy);
    tl_fields_destroy(fields);
    free(still.owners);
    return pull;
}

typedef struct shore {
    const tl_dormant *liquid;
    tl_bounds box;
    bool wet;
} shore;

static void wet_by(void *context, size_t index, const tl_parcel_chunk *chunk, tl_vec3 shift)
{
    shore *it = context;
    for (size_t i = chunk->first; i < chunk->end && !it->wet; i++) {
        const tl_vec3 point = tl_vec3_add(it->liquid->parcels[index].points[i], shift);
        it->wet = tl_bounds_overlap(it->box, (tl_bounds){point, point});
    }
}

/* Liquid that near sleeps and wakes with it. */
static bool is_wet(const tl_world *world, const tl_parcel *parcel)
{
    shore it = {.liquid = &world->slumber.wards[TL_LIQUID_WARD].dormant};
    const tl_vec3 period = world->surfaces.period;
    tl_buffer own = {0};
    for (size_t i = 0; it.liquid->count > 0 && i < parcel->count; i++) {
        const tl_bounds box = tl_bounds_widen((tl_bounds){parcel->points[i], parcel->points[i]},
                                              wet_distance * world->model->particles.spacing);
        if (tl_dormant_reaches(it.liquid, period, box)) {
            tl_buffer_append(&own, &box, sizeof box);
        }
    }
    size_t count = own.length / sizeof(tl_bounds);
    tl_bounds *boxes = tl_ranks_pool(world->particles.ranks, own.bytes, &count, sizeof *boxes);
    for (size_t n = 0; n < count && !it.wet; n++) {
        it.box = boxes[n];
        tl_dormant_visit(it.liquid, period, it.box, wet_by, &it);
    }
    free(boxes);
    return tl_ranks_any(world->particles.ranks, it.wet);
}

/* Those on bodies, and then those on deformables. */
static tl_parcel_load *load_at(const tl_parcel *parcel, size_t n)
{
    return n < parcel->load_count ? &parcel->loads[n]
                                  : &parcel->sheet_loads[n - parcel->load_count];
}

/* What the torque of a load is about. */
static tl_vec3 pivot_of(const tl_world *world, const tl_parcel *parcel, size_t n)
{
    const tl_surfaces *surfaces = &world->surfaces;
    for (size_t slot = 0; n < parcel->load_count && slot < surfaces->owner_count; slot++) {
        if (surfaces->owners[slot].body == parcel->loads[n].body) {
            return surfaces->owners[slot].center;
        }
    }
    return (tl_vec3){0, 0, 0};
}

/* Returns its weight, and writes its centre of mass. */
static tl_vec3 weight_of(const tl_world *world, const tl_parcel *parcel, tl_vec3 *center)
{
    enum {
        MASS = 3, /* after its moments */
        HEAVY_MASS,
        SUM_COUNT
    };
    tl_sum sums[SUM_COUNT] = {0};
    for (size_t i = 0; i < parcel->count; i++) {
        const size_t fluid = tl_parcel_fluids(parcel)[i];
        const double mass = tl_granular_particle_mass(&world->granular, fluid);
        for (int axis = 0; axis < 3; axis++) {
            tl_sum_add(&sums[axis], mass * tl_vec3_at(parcel->points[i], axis));
        }
        tl_sum_add(&sums[MASS], mass);
        tl_sum_add(&sums[HEAVY_MASS], mass * world->model->fluids[fluid].traits.gravity_scale);
    }
    tl_ranks_add_sums(world->particles.ranks, sums, SUM_COUNT);
    *center = tl_vec3_scale(vector_of(sums), 1 / tl_sum_value(&sums[MASS]));
    return tl_vec3_scale(world->slumber.gravity, tl_sum_value(&sums[HEAVY_MASS]));
}

/* A solid may still ring as it falls asleep, which puts the loads of that moment a few percent off.
 * They must sum to its weight and the pull, so each makes up its share of the difference. */
static void balance(const tl_world *world, tl_parcel *parcel, tl_vec3 pull)
{
    const size_t count = parcel->load_count + parcel->sheet_load_count;
    tl_vec3 center;
    tl_vec3 missing = tl_vec3_add(pull, weight_of(world, parcel, &center));
    tl_vec3 sizes = {0, 0, 0};
    for (size_t n = 0; n < count; n++) {
        missing = tl_vec3_sub(missing, load_at(parcel, n)->load.linear);
        sizes = tl_vec3_add(sizes, tl_vec3_abs(load_at(parcel, n)->load.linear));
    }
    for (size_t n = 0; n < count; n++) {
        tl_screw *load = &load_at(parcel, n)->load;
        tl_vec3 added = {0, 0, 0};
        for (int axis = 0; axis < 3; axis++) {
            const double size = tl_vec3_at(sizes, axis);
            const double share = size > 0 ? fabs(tl_vec3_at(load->linear, axis)) / size : 0;
            tl_vec3_set(&added, axis, share * tl_vec3_at(missing, axis));
        }
        const tl_vec3 arm = tl_vec3_sub(center, pivot_of(world, parcel, n));
        *load = tl_screw_add_scaled(*load, (tl_screw){added, tl_vec3_cross(arm, added)}, 1);
    }
}

static void keep_readings(const tl_granular *granular, tl_parcel *parcel, const uint32_t *rows)
{
    parcel->pressures = tl_resize(NULL, parcel->count, sizeof *parcel->pressures);
    parcel->densities = tl_resize(NULL, parcel->count, sizeof *parcel->densities);
    parcel->wall_forces = tl_resize(NULL, parcel->count, sizeof *parcel->wall_forces);
    for (size_t n = 0; n < parcel->count; n++) {
        const tl_sample sample = tl_grain_sample(granular, rows[n]);
        parcel->pressures[n] = (float)sample.pressure;
        parcel->densities[n] = (float)sample.density;
        tl_vec3_store(parcel->wall_forces[n], sample.wall_force);
    }
}

void tl_slumber_weigh_grains(const tl_world *world, tl_parcel *parcel, const uint32_t *rows,
                             double time)
{
    const tl_granular *granular = &world->granular;
    uint32_t *needed = tl_resize(NULL, parcel->count, sizeof *needed);
    size_t count = 0;
    for (size_t n = 0; n < parcel->count; n++) {
        needed[count] = rows[n];
        count += granular->pulls != NULL || tl_grain_is_pressed(granular, rows[n]);
    }
    if (tl_ranks_any(granular->particles.ranks, count > 0)) {
        const tl_vec3 pull = weigh(granular, parcel, needed, count, time);
        if (!is_wet(world, parcel)) {
            balance(world, parcel, pull);
        }
    }
    free(needed);
    bool gauged = false;
    for (size_t i = 0; i < world->model->probe_count; i++) {
        gauged |= tl_probe_is_gauge(world->model->probes[i].type);
    }
    if (gauged) {
        keep_readings(&world->granular, parcel, rows);
    }
}

/* Of compression. Each term is a whole number of it, so the sums are exact, in any order. */
static const double unit = 0x1p-24;

void tl_slumber_sum_grains(const tl_world *world, size_t first, double *sums)
{
    const double greatest = 8;
    const tl_granular *granular = &world->granular;
    for (size_t row = first; row < granular->particles.count; row++) {
        const size_t fluid = granular->particles.fluid[row];
        const double excess =
            tl_granular_density(granular, row) / world->model->fluids[fluid].density - 1;
        sums[fluid] += excess > 0 ? unit * (double)(int64_t)(tl_min(excess, greatest) / unit) : 0;
    }
}

void tl_slumber_measure_solids(tl_world *world)
{
    const tl_ward *ward = &world->slumber.wards[TL_SOLID_WARD];
    tl_fluid_ledger *ledger = &world->ledger;
    if (world->granular.model == NULL) {
        return;
    }
    double sums[TL_MOST_FLUIDS] = {0};
    if (tl_ward_rows(ward) > 0) {
        memcpy(sums, ward->shelf.compression, sizeof sums);
    }
    tl_slumber_sum_grains(world, tl_ward_rows(ward), sums);
    for (size_t fluid = 0; fluid < world->model->fluid_count; fluid++) {
        if (tl_fluid_is_solid(world->model, fluid)) {
            const size_t units =
                tl_ranks_total(ward->particles->ranks, (size_t)(sums[fluid] / unit));
            ledger->compression[fluid] =
                (double)units * unit / tl_max((double)ledger->count[fluid], 1);
        }
    }
}
