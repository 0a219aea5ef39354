#include "world/grains.h"

#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "particles/crowd.h"
#include "particles/fill.h"
#include "world/parts.h"
#include "world/slurry.h"

/* Of the way between two layers: a site that is nearer than this to a particle is taken. */
static const double least_gap = 0.6;

/* Moves a site at random within its cell of the mouth. Particles that all came from one point
 * would follow each other in a string, and leave gaps between the strings. */
static tl_vec3 scatter_site(const tl_world *world, const tl_layer *layer, tl_vec3 site, int64_t id)
{
    const tl_model *model = world->model;
    const tl_surfaces walls = tl_surfaces_met_by(&world->surfaces, &model->fluids[layer->fluid]);
    tl_vec3 moved = site;
    for (int side = 0; side < model->dimensions - 1; side++) {
        const double share =
            tl_random_unit(tl_mix_in(model->seed, (uint64_t)id), (uint64_t)side) - 0.5;
        moved = tl_vec3_add_scaled(moved, layer->mouth.across[side],
                                   share * layer->nozzle->pitch[side]);
    }
    const double room =
        tl_vec3_length(tl_vec3_sub(moved, site)) + TL_LEAST_CLEARANCE * model->particles.spacing;
    return tl_surfaces_near(&walls, site, room) ? site : moved;
}

size_t tl_grains_lay(tl_world *world, tl_layer *layer)
{
    tl_granular *granular = &world->granular;
    const tl_nozzle *nozzle = layer->nozzle;
    const double spacing = granular->particles.spacing;
    const size_t first = granular->particles.count;
    const tl_bounds bounds = tl_mouth_bounds(&layer->mouth, nozzle, 6 * spacing);
    tl_crowd crowd = tl_crowd_gather(&granular->particles, bounds, world->surfaces.period,
                                     least_gap * tl_min(nozzle->advance, spacing));
    tl_layer_clear(layer, &crowd, granular->particles.ranks);
    tl_crowd_free(&crowd);
    for (int64_t cell = 0, id = world->next_id; cell < nozzle->cells[0] * nozzle->cells[1];
         cell++) {
        if (layer->depths[cell] >= 0 && tl_particles_keep(&granular->particles, id)) {
            const tl_vec3 site = tl_layer_site(layer, cell);
            tl_granular_add(granular, id, layer->fluid, scatter_site(world, layer, site, id),
                            tl_mouth_velocity_at(&layer->mouth, site));
        }
        id += layer->depths[cell] >= 0;
    }
    tl_granular_seat(granular, first);
    if (layer->count > 0) {
        tl_slurry_ease(world, bounds);
    }
    return layer->count;
}

void tl_grains_stir(tl_world *world, size_t row, const tl_fill_def *fill)
{
    const tl_particles *particles = &world->granular.particles;
    const double reach = particles->spacing / 4;
    const tl_vec3 at = tl_vec3_add(tl_particle_position(particles, row), world->model->origin);
    for (int along = 0; along < particles->dimensions; along++) {
        const tl_vec3 step = tl_vec3_scale(tl_vec3_axis(along), reach);
        for (int axis = 0; axis < particles->dimensions; axis++) {
            const double change =
                tl_formula_value(&fill->velocity[axis], 0, tl_vec3_add(at, step)) -
                tl_formula_value(&fill->velocity[axis], 0, tl_vec3_sub(at, step));
            world->granular.gradient[axis][along][row] =
                fabs(change) < TL_FASTEST_SPEED ? (float)(change / (2 * reach)) : 0;
        }
    }
}

void tl_grains_hold(tl_world *world, const tl_mouth *mouth, const int64_t ids[2])
{
    const tl_cell_grid *cells = &world->granular.cells;
    const tl_particles *particles = cells->particles;
    for (size_t index = 0; index < cells->block_count; index++) {
        const tl_cell_block *block = &cells->blocks[index];
        for (size_t row = (size_t)block->first + block->count;
             row-- > block->first && particles->id[row] >= ids[0];) {
            const tl_vec3 point = tl_surfaces_image_near(
                &world->surfaces, tl_block_position(cells, block, row), mouth->center);
            const tl_vec3 velocity = tl_mouth_velocity_at(mouth, point);
            for (int axis = 0; particles->id[row] < ids[1] && axis < particles->dimensions;
                 axis++) {
                particles->velocity[axis][row] = (float)tl_vec3_at(velocity, axis);
                world->granular.residue[axis][row] = 0;
            }
        }
    }
}

void tl_grains_state(tl_world *world, tl_state_table *table)
{
    if (world->granular.model != NULL) {
        tl_granular_state(&world->granular, table);
    }
}

static void append_all(tl_particles *all, const tl_particles *some)
{
    for (size_t i = 0; i < all->column_count; i++) {
        const size_t size = tl_scalar_size(all->columns[i].type);
        memcpy((char *)tl_column_values(&all->columns[i]) + all->count * size,
               tl_column_values(&some->columns[i]), some->count * size);
    }
    all->count += some->count;
}

const tl_particles *tl_world_all_particles(tl_world *world)
{
    const tl_particles *liquid = &world->particles;
    const tl_particles *solid = &world->granular.particles;
    if (liquid->count == 0 || solid->count == 0) {
        return solid->count == 0 ? liquid : solid;
    }
    if (world->mingled.count == 0) {
        tl_particles_init(&world->mingled, liquid->dimensions, liquid->spacing,
                          liquid->count + solid->count);
        world->mingled.ranks = liquid->ranks;
        append_all(&world->mingled, liquid);
        append_all(&world->mingled, solid);
    }
    return &world->mingled;
}

static void read_vorticity(const tl_granular *granular, size_t row, float *values)
{
    const int dimensions = granular->particles.dimensions;
    for (int axis = 0; axis < (dimensions == 3 ? 3 : 1); axis++) {
        const int a = dimensions == 3 ? (axis + 1) % 3 : 0;
        const int b = (a + 1) % 3;
        values[axis] = granular->gradient[b][a][row] - granular->gradient[a][b][row];
    }
}

static void read_stress(const tl_granular *granular, size_t row, float *values)
{
    const tl_sym3 stress = tl_granular_stress(granular, row);
    const double space[] = {stress.xx, stress.yy, stress.zz, stress.xy, stress.yz, stress.xz};
    const double plane[] = {stress.xx, stress.yy, stress.xy};
    const bool spatial = granular->particles.dimensions == 3;
    for (int term = 0; term < (spatial ? 6 : 3); term++) {
        values[term] = (float)(spatial ? space : plane)[term] + 0.0F;
    }
}

void tl_grains_read(const tl_world *world, tl_particle_field field, const uint32_t *rows,
                    size_t count, float *values)
{
    const tl_granular *granular = &world->granular;
    const int width = tl_particle_field_width(field, world->model->dimensions);
    for (size_t n = 0; n < count; n++, values += width) {
        if (field == TL_PARTICLE_PRESSURE) {
            const tl_sym3 stress = tl_granular_stress(granular, rows[n]);
            *values = (float)(0 - (stress.xx + stress.yy + stress.zz) / 3);
        } else if (field == TL_PARTICLE_DENSITY) {
            *values = (float)tl_granular_density(granular, rows[n]);
        } else if (field == TL_PARTICLE_VORTICITY) {
            read_vorticity(granular, rows[n], values);
        } else if (field == TL_PARTICLE_STRESS) {
            read_stress(granular, rows[n], values);
        } else {
            *values = granular->plastic_strain[rows[n]];
        }
    }
}
