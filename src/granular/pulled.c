#include "granular/pulled.h"

#include <stdlib.h>

#include "base/memory.h"
#include "particles/packing.h"
#include "particles/shares.h"

enum {
    CHUNK = 4096 /* rows */
};

/* What a grain's packing lacks in the first layer of a bed, and in the second. */
static const double bare_lack = 0.3;
static const double covered_lack = 0.13;

struct tl_granular_pulls {
    tl_particle_pulls *sampled;
    bool aired;
    float *strain;   /* a column: the packing round a grain, less 1 */
    size_t capacity; /* of `pulled` */
};

void tl_granular_expose(tl_granular *granular, const tl_fields *fields)
{
    const tl_model *model = granular->model;
    if (!tl_particles_are_pulled(model, true)) {
        return;
    }
    struct tl_granular_pulls *pulls = granular->pulls = tl_allocate(1, sizeof *pulls);
    pulls->sampled =
        tl_particle_pulls_create(fields, &granular->particles, granular->pool, granular->simd);
    pulls->sampled->bare_lack = bare_lack;
    pulls->sampled->covered_lack = covered_lack;
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        pulls->aired |= model->fluids[fluid].granular != NULL &&
                        tl_subject_is_aired(&pulls->sampled->subjects[fluid], model);
    }
    tl_particles_add_column(&granular->particles,
                            (tl_column){.type = TL_FLOAT32, .pointer = (void *)&pulls->strain});
}

void tl_granular_free_pulls(tl_granular *granular)
{
    if (granular->pulls != NULL) {
        free(granular->pulls->sampled);
    }
    free(granular->pulls);
    for (int axis = 0; axis < 3; axis++) {
        free(granular->pulled[axis]);
    }
}

typedef struct baring {
    const tl_granular *granular;
    tl_packing packing;
} baring;

static void bare_chunk(void *context, size_t chunk, int worker)
{
    const baring *job = context;
    const tl_particles *particles = &job->granular->particles;
    (void)worker;
    for (size_t row = chunk * CHUNK; row < (chunk + 1) * CHUNK && row < particles->count; row++) {
        const double packing =
            tl_packing_at(&job->packing, particles->fluid[row],
                          tl_particle_position(particles, row), 1 - covered_lack);
        job->granular->pulls->strain[row] = (float)(packing - 1);
    }
}

void tl_granular_find_bare(tl_granular *granular, const tl_particles *liquid)
{
    const tl_particles *grains = &granular->particles;
    if (granular->pulls == NULL || !granular->pulls->aired || tl_particles_total(grains) == 0) {
        return;
    }
    baring job = {granular, tl_packing_make(granular->surfaces)};
    for (size_t row = 0; row < grains->count; row++) {
        tl_packing_add(&job.packing, tl_particle_position(grains, row));
    }
    for (size_t row = 0; row < liquid->count; row++) {
        tl_packing_add(&job.packing, tl_particle_position(liquid, row));
    }
    tl_current_pool(&job.packing.nodes, grains->ranks);
    tl_parallel_for(granular->pool, (grains->count + CHUNK - 1) / CHUNK, bare_chunk, &job);
    tl_packing_free(&job.packing);
}

tl_particle_load tl_granular_plan_pulls(tl_granular *granular, double time, double rest)
{
    const struct tl_granular_pulls *pulls = granular->pulls;
    return pulls != NULL ? tl_particle_pulls_plan(pulls->sampled, pulls->strain, time, rest)
                         : (tl_particle_load){0, HUGE_VAL};
}

void tl_granular_freeze_pulls(tl_granular *granular, double time)
{
    if (granular->pulls != NULL) {
        tl_particle_pulls_freeze(granular->pulls->sampled, granular->pulls->strain, time);
    }
}

static tl_row_span rows_of(const void *grid, size_t block)
{
    const tl_cell_block *own = &((const tl_cell_grid *)grid)->blocks[block];
    return (tl_row_span){own->first, (size_t)own->first + own->count};
}

static tl_vec3 position_of(const void *grid, size_t block, size_t row)
{
    const tl_cell_grid *cells = grid;
    return tl_block_position(cells, &cells->blocks[block], row);
}

void tl_granular_pull(tl_granular *granular, tl_vec3 gravity)
{
    struct tl_granular_pulls *pulls = granular->pulls;
    const tl_granular_round *round = &granular->round;
    if (pulls == NULL) {
        return;
    }
    if (pulls->capacity < granular->particles.capacity) {
        pulls->capacity = granular->particles.capacity;
        for (int axis = 0; axis < granular->particles.dimensions; axis++) {
            free(granular->pulled[axis]);
            granular->pulled[axis] = tl_particles_scratch(&granular->particles);
        }
    }
    const tl_particle_substep substep = {
        {&granular->cells, granular->cells.block_count, rows_of, position_of},
        pulls->strain,
        gravity,
        round->substep,
        round->done,
        round->count,
        granular->pulled};
    tl_particle_pulls_kick(pulls->sampled, &substep);
}
