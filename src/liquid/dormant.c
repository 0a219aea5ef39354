#include "liquid/dormant.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "particles/regions.h"

static const double chunk_edge = 5; /* spacings */

struct tl_dormant_leaf {
    size_t parcel, chunk;
};

typedef struct cube {
    uint64_t key;
    tl_bounds bounds;
} cube;

/* Those that any rank has particles in, once for each such rank. */
static cube *list_cubes(const tl_parcel *parcel, const uint64_t *keys, tl_ranks *ranks,
                        size_t *count)
{
    tl_buffer own = {0};
    for (size_t first = 0, end = 1; first < parcel->count; first = end++) {
        while (end < parcel->count && keys[end] == keys[first]) {
            end++;
        }
        const cube one = {keys[first], tl_bounds_of(parcel->points + first, end - first)};
        tl_buffer_append(&own, &one, sizeof one);
    }
    *count = own.length / sizeof(cube);
    return tl_ranks_pool(ranks, own.bytes, count, sizeof(cube));
}

/* `keys` has the cube of each of its rows. */
static void find_chunks(tl_parcel *parcel, const uint64_t *keys, tl_ranks *ranks)
{
    size_t count = 0;
    cube *cubes = list_cubes(parcel, keys, ranks, &count);
    uint64_t *sorted = tl_resize(NULL, count, sizeof *sorted);
    uint32_t *order = tl_resize(NULL, count, sizeof *order);
    for (uint32_t n = 0; n < count; n++) {
        sorted[n] = cubes[n].key;
        order[n] = n;
    }
    tl_sort_keyed(sorted, order, count);
    parcel->chunks = tl_resize(NULL, count, sizeof *parcel->chunks);
    parcel->bounds = tl_bounds_of(NULL, 0);
    for (size_t n = 0, row = 0; n < count;) {
        tl_parcel_chunk chunk = {tl_bounds_of(NULL, 0), row, row};
        const uint64_t key = sorted[n];
        for (; n < count && sorted[n] == key; n++) {
            chunk.bounds = tl_bounds_join(chunk.bounds, cubes[order[n]].bounds);
        }
        while (row < parcel->count && keys[row] == key) {
            chunk.end = ++row;
        }
        parcel->chunks[parcel->chunk_count++] = chunk;
        parcel->bounds = tl_bounds_join(parcel->bounds, chunk.bounds);
    }
    free(order);
    free(sorted);
    free(cubes);
}

tl_parcel tl_parcel_make(const tl_particles *particles, uint32_t *rows, size_t count,
                         size_t column_count)
{
    tl_parcel parcel = {.count = count,
                        .total = tl_ranks_total(particles->ranks, count),
                        .column_count = column_count,
                        .points = tl_resize(NULL, count, sizeof(tl_vec3))};
    uint64_t *keys = tl_resize(NULL, count, sizeof *keys);
    tl_regions_order(particles, chunk_edge * particles->spacing, rows, keys, count);
    for (size_t k = 0; k < column_count; k++) {
        parcel.columns[k] = tl_particles_copy_column(particles, k, rows, count);
    }
    for (size_t n = 0; n < count; n++) {
        parcel.points[n] = tl_particle_position(particles, rows[n]);
    }
    find_chunks(&parcel, keys, particles->ranks);
    free(keys);
    return parcel;
}

void tl_parcel_free(tl_parcel *parcel)
{
    for (size_t k = 0; k < parcel->column_count; k++) {
        free(parcel->columns[k]);
    }
    free(parcel->points);
    free(parcel->chunks);
    free(parcel->wall_forces);
    free(parcel->pressures);
    free(parcel->densities);
    free(parcel->loads);
    free(parcel->sheet_loads);
}

/* Its copy of the column that `pointer` stands for, as in &liquid->pressure. */
static void *parcel_column(const tl_parcel *parcel, const tl_particles *particles,
                           const void *pointer)
{
    size_t k = 0;
    while (particles->columns[k].pointer != pointer) {
        k++;
    }
    return parcel->columns[k];
}

void tl_parcel_unpack(const tl_parcel *parcel, tl_particles *particles)
{
    for (size_t k = 0; k < particles->column_count; k++) {
        const size_t size = tl_scalar_size(particles->columns[k].type);
        char *end = (char *)tl_column_values(&particles->columns[k]) + particles->count * size;
        if (k < parcel->column_count) {
            memcpy(end, parcel->columns[k], parcel->count * size);
        } else {
            memset(end, 0, parcel->count * size);
        }
    }
    particles->count += parcel->count;
}

void tl_dormant_index(tl_dormant *dormant)
{
    size_t count = 0;
    for (size_t i = 0; i < dormant->count; i++) {
        count += dormant->parcels[i].chunk_count;
    }
    tl_bounds *boxes = tl_resize(NULL, count, sizeof *boxes);
    dormant->leaves = tl_resize(dormant->leaves, count, sizeof *dormant->leaves);
    for (size_t i = 0, leaf = 0; i < dormant->count; i++) {
        for (size_t chunk = 0; chunk < dormant->parcels[i].chunk_count; chunk++, leaf++) {
            dormant->leaves[leaf] = (struct tl_dormant_leaf){i, chunk};
            boxes[leaf] = dormant->parcels[i].chunks[chunk].bounds;
        }
    }
    tl_tree_free(&dormant->tree);
    dormant->tree = tl_tree_build(boxes, count);
    free(boxes);
}

void tl_dormant_free(tl_dormant *dormant)
{
    for (size_t i = 0; i < dormant->count; i++) {
        tl_parcel_free(&dormant->parcels[i]);
    }
    free(dormant->parcels);
    free(dormant->leaves);
    tl_tree_free(&dormant->tree);
}

typedef struct chunk_search {
    const tl_dormant *dormant;
    tl_vec3 shift;
    tl_chunk_visitor *visit;
    void *context;
} chunk_search;

static void visit_leaf(void *context, size_t index)
{
    const chunk_search *search = context;
    const struct tl_dormant_leaf *leaf = &search->dormant->leaves[index];
    search->visit(search->context, leaf->parcel,
                  &search->dormant->parcels[leaf->parcel].chunks[leaf->chunk], search->shift);
}

void tl_dormant_visit(const tl_dormant *dormant, tl_vec3 period, tl_bounds box,
                      tl_chunk_visitor *visit, void *context)
{
    const int wraps[3] = {period.x > 0, period.y > 0, period.z > 0};
    chunk_search search = {dormant, {0, 0, 0}, visit, context};
    for (int k = -wraps[2]; k <= wraps[2] && dormant->count > 0; k++) {
        for (int j = -wraps[1]; j <= wraps[1]; j++) {
            for (int i = -wraps[0]; i <= wraps[0]; i++) {
                search.shift = (tl_vec3){i * period.x, j * period.y, k * period.z};
                const tl_bounds shifted = {tl_vec3_sub(box.min, search.shift),
                                           tl_vec3_sub(box.max, search.shift)};
                tl_tree_visit(&dormant->tree, shifted, visit_leaf, &search);
            }
        }
    }
}

static void note_chunk(void *context, size_t parcel, const tl_parcel_chunk *chunk, tl_vec3 shift)
{
    (void)parcel;
    (void)chunk;
    (void)shift;
    *(bool *)context = true;
}

bool tl_dormant_reaches(const tl_dormant *dormant, tl_vec3 period, tl_bounds box)
{
    bool any = false;
    tl_dormant_visit(dormant, period, box, note_chunk, &any);
    return any;
}

typedef struct sampling {
    const tl_liquid *liquid;
    tl_vec3 place;
    tl_bounds box;
    tl_sample_visitor *visit;
    void *context;
} sampling;

static void sample_chunk(void *context, size_t index, const tl_parcel_chunk *chunk, tl_vec3 shift)
{
    const sampling *sampler = context;
    const tl_liquid *liquid = sampler->liquid;
    const tl_particles *particles = liquid->particles;
    const tl_parcel *parcel = &liquid->dormant->parcels[index];
    const uint8_t *fluids = tl_parcel_fluids(parcel);
    const float *pressures = parcel_column(parcel, particles, &liquid->pressure);
    const float *densities = parcel_column(parcel, particles, &liquid->rest_density);
    const float *strains = parcel_column(parcel, particles, &liquid->strain);
    for (size_t i = chunk->first; i < chunk->end; i++) {
        const tl_vec3 offset = tl_vec3_sub(tl_vec3_add(parcel->points[i], shift), sampler->place);
        if (!tl_bounds_overlap(sampler->box, (tl_bounds){offset, offset})) {
            continue;
        }
        tl_sample sample = {.fluid = fluids[i],
                            .offset = offset,
                            .pressure = pressures[i],
                            .density = densities[i] * (1 + tl_max(strains[i], 0))};
        if (parcel->wall_forces != NULL) {
            sample.wall_force = tl_vec3_load(parcel->wall_forces[i]);
        }
        sampler->visit(sampler->context, &sample);
    }
}

void tl_dormant_sample(const tl_liquid *liquid, tl_vec3 place, tl_bounds box,
                       tl_sample_visitor *visit, void *context)
{
    sampling sampler = {liquid, place, box, visit, context};
    if (liquid->dormant != NULL) {
        tl_dormant_visit(liquid->dormant, liquid->surfaces->period,
                         (tl_bounds){tl_vec3_add(box.min, place), tl_vec3_add(box.max, place)},
                         sample_chunk, &sampler);
    }
}
