/* From particles to nodes. */
#include <stdlib.h>

#include "base/columns.h"
#include "granular/parting.h"
#include "granular/yield_lanes.h"

/* Adds the stress that takes a wall's friction from a particle's centre to its foot. */
TL_INLINE void smear(const tl_granular_pass *pass, const tl_cell_block *block, size_t row,
                     tl_tensors *stress, int dimensions)
{
    const tl_granular *granular = pass->granular;
    const tl_vectors pressing = tl_load_vectors(granular->pressing, row, dimensions);
    const tl_vectors contact = tl_load_vectors(granular->contact, row, dimensions);
    const tl_floats scale = (float)granular->model->fluids[block->fluid].density *
                            tl_foot_arm(pass, &granular->materials[block->fluid], row) /
                            (tl_root(tl_dot(&pressing, &pressing, dimensions)) + 1e-12F);
    TL_EACH_AXIS (a, dimensions) {
        TL_EACH_AXIS (b, a + 1) {
            stress->at[tl_term(a, b)] +=
                scale * ((contact.at[a] - pressing.at[a]) * pressing.at[b] +
                         (contact.at[b] - pressing.at[b]) * pressing.at[a]);
        }
    }
}

/* Pa; Kirchhoff's. */
TL_INLINE tl_tensors stress_of(const tl_granular_pass *pass, const tl_cell_block *block, size_t row,
                               int dimensions)
{
    const tl_granular *granular = pass->granular;
    const tl_granular_material *material = &granular->materials[block->fluid];
    tl_tensors stress = tl_load_tensors(granular->shape, row, dimensions);
    const tl_floats shear =
        material->shear * tl_packed_hardness(material, tl_load(granular->swell + row));
    const tl_floats normal = shear * tl_mean_normal(&stress) + tl_load(granular->pressure + row);
    TL_EACH_TERM (term, dimensions) {
        stress.at[term] *= shear;
        if (term < 3) {
            stress.at[term] -= normal;
        }
    }
    if (material->smears && !block->untouched) {
        smear(pass, block, row, &stress, dimensions);
    }
    return stress;
}

/* Writes what a vector of particles gives its nearest nodes, and how that changes to the next. */
TL_INLINE void prepare(const tl_granular_pass *pass, const tl_cell_block *block,
                       tl_stencils *stencils, size_t n, size_t row, int dimensions)
{
    const tl_granular *granular = pass->granular;
    const tl_granular_material *material = &granular->materials[block->fluid];
    const tl_fluid_def *fluid = &granular->model->fluids[block->fluid];
    const tl_tensors stress = stress_of(pass, block, row, dimensions);
    const tl_term_places places = tl_term_places_of(stencils, n);
    tl_records motion = {{[TL_MASS] = tl_splat(1)}};
    tl_records force = {{[TL_EXPANSION - TL_KICK] = tl_lesser(tl_load(granular->expansion + row),
                                                              tl_splat(material->tearing))}};
    tl_stencils_find(stencils, n, &granular->cells, row, dimensions);
    TL_EACH_AXIS (axis, dimensions) {
        const float gravity = pass->gravity[axis] * (float)fluid->traits.gravity_scale;
        motion.value[axis] = tl_load(granular->particles.velocity[axis] + row) +
                             tl_load(granular->residue[axis] + row);
        const tl_floats contact =
            block->untouched ? tl_splat(0) : tl_load(granular->contact[axis] + row);
        force.value[axis] = pass->substep * (gravity + contact);
        if (granular->borne[axis] != NULL) {
            force.value[axis] += pass->substep * tl_load(granular->borne[axis] + row);
        }
        if (granular->pulls != NULL) {
            force.value[axis] += pass->substep * tl_load(granular->pulled[axis] + row);
        }
    }
    TL_EACH_AXIS (along, dimensions) {
        const float kick = 4 * pass->substep / ((float)fluid->density * pass->width[along]);
        const tl_floats fraction = tl_load(stencils->fraction[along] + n);
        tl_records motion_step = {0};
        tl_records force_step = {
            {[TL_EXPANSION - TL_KICK] = tl_load(granular->slope[along] + row)}};
        force.value[3] -= fraction * force_step.value[3];
        TL_EACH_AXIS (axis, dimensions) {

            motion_step.value[axis] =
                pass->width[along] * tl_load(granular->gradient[axis][along] + row);
            force_step.value[axis] = -kick * stress.at[tl_term(axis, along)];
            motion.value[axis] -= fraction * motion_step.value[axis];
            force.value[axis] -= fraction * force_step.value[axis];
        }
        tl_scatter_at(places.at, 2 * (size_t)along + 2, motion_step);
        tl_scatter_at(places.at, 2 * (size_t)along + 3, force_step);
    }
    tl_scatter_at(places.at, 0, motion);
    tl_scatter_at(places.at, 1, force);
}

TL_INLINE tl_part stepped(tl_part value, tl_part step, int node)
{
    if (node == 1) {
        return value;
    }
    return node == 0 ? value - step : value + step;
}

TL_INLINE void spread(const tl_stencils *stencils, size_t n, tl_channels *tile, uint32_t hidden,
                      int dimensions)
{
    const tl_channels *terms = stencils->terms[n];
    const float weights[3][3] = {
        {stencils->weights[0][0][n], stencils->weights[0][1][n], stencils->weights[0][2][n]},
        {stencils->weights[1][0][n], stencils->weights[1][1][n], stencils->weights[1][2][n]}};
    tl_channels *middle = tile + stencils->middle[n];
    __asm__("" : "+r"(middle)); /* or each node's address is worked out anew */
    TL_EACH_PART (part) {
        TL_EACH_AXIS (k, 2 * dimensions - 3) {
            tl_part plane = tl_read_parts(&terms[0])[part];
            tl_part x_step = tl_read_parts(&terms[1])[part];
            tl_part y_step = tl_read_parts(&terms[2])[part];
            if (dimensions == 3) {
                const float weight = stencils->weights[2][k][n];
                plane = weight * stepped(plane, tl_read_parts(&terms[3])[part], k);
                x_step *= weight;
                y_step *= weight;
            }
            TL_EACH_AXIS (j, 3) {
                const tl_part line = weights[1][j] * stepped(plane, y_step, j);
                const tl_part step = weights[1][j] * x_step;
                TL_EACH_AXIS (i, 3) {
                    tl_parts(middle)[tl_node_step(i, j, k, hidden, dimensions) *
                                         (TL_CHANNELS / TL_PART) +
                                     part] += weights[0][i] * stepped(line, step, i);
                }
            }
        }
    }
}

/* Out of line, so that the usual case keeps its addresses simple. */
static __attribute__((noinline)) void spread_apart(const tl_stencils *stencils, size_t n,
                                                   tl_channels *tile, uint32_t hidden,
                                                   int dimensions)
{
    if (dimensions == 3) {
        spread(stencils, n, tile, hidden, 3);
    } else {
        spread(stencils, n, tile, hidden, 2);
    }
}

/* Keeps the nodes of the block's box for its neighbours. */
static void publish(tl_cell_block *block, const tl_channels *tiles, int dimensions)
{
    const tl_tile_box *box = &block->box;
    tl_block_lists *lists = &block->lists;
    tl_block_reserve_nodes(block);
    const int length = box->high[0] - box->low[0];
    tl_channels *next = lists->nodes;
    for (ptrdiff_t side = 0; side <= block->parted; side++) {
        for (int k = box->low[2]; k < box->high[2]; k++) {
            for (int j = box->low[1]; j < box->high[1]; j++, next += length) {
                const tl_channels *line =
                    tiles + side * TL_TILE_NODES + tl_tile_row(j, k, dimensions) + box->low[0];
                for (int i = 0; i < length; i++) {
                    TL_EACH_PART (part) {
                        tl_parts(&next[i])[part] = tl_read_parts(&line[i])[part] + 0.0F;
                    }
                }
            }
        }
    }
}

TL_INLINE void scatter(const tl_granular_pass *pass, const tl_cell_block *block, tl_channels *tiles,
                       int dimensions)
{
    const uint32_t *hidden = block->parted ? pass->granular->cells.hidden : NULL;
    const size_t end = (size_t)block->first + block->count;
    tl_stencils stencils;
    for (size_t first = block->first; first < end; first += TL_BATCH) {
        const size_t count = end - first < TL_BATCH ? end - first : TL_BATCH;
        for (size_t n = 0; n < count; n += TL_LANES) {
            prepare(pass, block, &stencils, n, first + n, dimensions);
        }
        for (size_t n = 0; n < count; n++) {
            tl_fetch_column(pass, n, first + count);
            if (hidden != NULL && hidden[first + n] != 0) {
                spread_apart(&stencils, n, tiles, hidden[first + n], dimensions);
            } else {
                spread(&stencils, n, tiles, 0, dimensions);
            }
        }
    }
}

void TL_VARIANT(tl_granular_scatter)(void *context, size_t index, int worker)
{
    const tl_granular_pass *pass = context;
    const tl_granular *granular = pass->granular;
    const int dimensions = granular->particles.dimensions;
    tl_cell_block *block = &granular->cells.blocks[index];
    struct tl_granular_worker *own = &granular->workers[worker];
    tl_block_find_box(&granular->cells, block, &block->box);
    TL_VARIANT(tl_granular_touch)(pass, block, own);
    tl_granular_pay(pass, block);
    tl_parting_hide(granular, index);
    for (ptrdiff_t side = 0; side <= block->parted; side++) {
        tl_tile_clear(own->tiles + side * TL_TILE_NODES, &block->box, dimensions);
    }
    if (dimensions == 3) {
        scatter(pass, block, own->tiles, 3);
    } else {
        scatter(pass, block, own->tiles, 2);
    }
    publish(block, own->tiles, dimensions);
}
