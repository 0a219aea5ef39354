/* Calming: XSPH on what a linear fit of the velocity leaves over. It is a step down the gradient of
 *
 *     Σi Σj wij |vj - vi - Gi (xj - xi)|²,    with Gi the least-squares fit,
 *
 * so it keeps momentum and angular momentum, takes energy only from noise at the scale of the
 * particles, and leaves shear, rotation and waves alone. */
#include "liquid/passes.h"
#include "particles/tile.h"

/* Added to the fit's diagonal, for particles whose neighbours lie in a plane or on a line. */
static const float regularizer = 1e-4F;

/* (1 - q²)², times the lesser density of the pair. */
TL_INLINE tl_floats pair_weight(const tl_vectors *offsets, tl_floats density,
                                const tl_records *others, int dimensions)
{
    const tl_floats t = tl_positive(1.0F - tl_dot(offsets, offsets, dimensions));
    return t * t * tl_lesser(density, others->value[3]);
}

/* The inverse of a symmetric matrix, given by its lower half. */
TL_INLINE void invert(tl_vectors m[3], int dimensions)
{
    const tl_floats xx = m[0].at[0];
    const tl_floats xy = m[1].at[0];
    const tl_floats yy = m[1].at[1];
    const tl_floats xz = m[2].at[0];
    const tl_floats yz = m[2].at[1];
    /* By L D Lᵀ, which stays positive where a determinant would round to nothing. */
    const tl_floats d0 = 1.0F / xx;
    const tl_floats l10 = xy * d0;
    const tl_floats d1 = 1.0F / (yy - l10 * xy);
    m[0].at[0] = d0 + l10 * l10 * d1;
    m[1].at[0] = -l10 * d1;
    m[1].at[1] = d1;
    if (dimensions == 3) {
        const tl_floats l20 = xz * d0;
        const tl_floats rest = yz - l20 * xy;
        const tl_floats l21 = rest * d1;
        const tl_floats d2 = 1.0F / (m[2].at[2] - l20 * xz - l21 * rest);
        const tl_floats corner = l10 * l21 - l20;
        m[0].at[0] += corner * corner * d2;
        m[1].at[0] -= corner * l21 * d2;
        m[1].at[1] += l21 * l21 * d2;
        m[2] = (tl_vectors){{corner * d2, -l21 * d2, d2}};
        m[0].at[2] = m[2].at[0];
        m[1].at[2] = m[2].at[1];
    }
    m[0].at[1] = m[1].at[0];
}

TL_INLINE void fit_vector(const tl_liquid *liquid, const tl_workspace *workspace,
                          tl_batches batches, const tl_vectors *points, size_t first, size_t count,
                          int dimensions)
{
    const tl_floats density = tl_load(liquid->rest_density + first);
    const tl_vectors velocity = tl_load_vectors(liquid->particles->velocity, first, dimensions);
    tl_vectors spread[3] = {0}; /* Σ w x xᵀ, its lower half */
    tl_vectors moment[3] = {0}; /* Σ w v xᵀ */
    TL_EACH_NEIGHBOR_IN_TURN (slots, batches) {
        const tl_records others = tl_gather_neighbors(workspace->layers[0], slots);
        const tl_vectors offsets = tl_offsets(points, &others, dimensions);
        const tl_floats weight = pair_weight(&offsets, density, &others, dimensions);
        const tl_records velocities = tl_gather_neighbors(workspace->layers[1], slots);
        const tl_vectors difference = tl_offsets(&velocity, &velocities, dimensions);
        TL_EACH_AXIS (along, dimensions) {
            const tl_floats weighted = weight * offsets.at[along];
            TL_EACH_AXIS (axis, dimensions) {
                moment[axis].at[along] += weighted * difference.at[axis];
                if (axis >= along) {
                    spread[axis].at[along] += weighted * offsets.at[axis];
                }
            }
        }
    }
    TL_EACH_AXIS (axis, dimensions) {
        spread[axis].at[axis] += regularizer * density;
    }
    invert(spread, dimensions);
    TL_EACH_AXIS (axis, dimensions) {
        TL_EACH_AXIS (along, dimensions) {
            tl_store(liquid->gradient[axis][along] + first,
                     tl_dot(&moment[axis], &spread[along], dimensions), count);
        }
    }
}

TL_INLINE void fit(const tl_liquid *liquid, size_t index, int thread, int dimensions)
{
    const tl_neighbors *neighbors = &liquid->neighbors;
    const tl_block *block = &neighbors->grid.blocks[index];
    const tl_workspace *workspace = tl_neighbors_workspace(neighbors, index, thread);
    tl_tile_load_points(neighbors, block, liquid->rest_density, workspace->layers[0], dimensions);
    tl_tile_load_columns(block, liquid->particles->velocity, dimensions, workspace->layers[1]);
    const tl_tile_frame frame = tl_tile_frame_of(neighbors, block, TL_IN_PLACE);
    tl_batches batches = {.end = neighbors->lists[index].entries};
    for (size_t i = block->first, end = i + block->count; i < end; i += TL_LANES) {
        batches = tl_batches_at(batches.end);
        const tl_vectors points = tl_tile_points(&frame, neighbors->grid.now, i, dimensions);
        fit_vector(liquid, workspace, batches, &points, i, end - i, dimensions);
    }
}

void TL_VARIANT(tl_liquid_fit)(void *context, size_t block, int worker)
{
    const tl_liquid *liquid = ((const tl_liquid_pass *)context)->liquid;
    if (liquid->particles->dimensions == 3) {
        fit(liquid, block, worker, 3);
    } else {
        fit(liquid, block, worker, 2);
    }
}

/* Layer 1 + axis holds that component of velocity, and then its gradient. */
TL_INLINE void calm_vector(const tl_liquid_pass *pass, const tl_workspace *workspace,
                           tl_batches batches, const tl_vectors *points, size_t first, size_t count,
                           int dimensions)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_floats density = tl_load(liquid->rest_density + first);
    const tl_vectors velocity = tl_load_vectors(liquid->particles->velocity, first, dimensions);
    tl_vectors pull = {0};
    tl_vectors lean = {0}; /* Σ w x / 2, for the particle's own gradient */
    TL_EACH_NEIGHBOR_IN_TURN (slots, batches) {
        const tl_records others = tl_gather_neighbors(workspace->layers[0], slots);
        tl_vectors offsets = tl_offsets(points, &others, dimensions);
        const tl_floats weight = pair_weight(&offsets, density, &others, dimensions);
        const tl_floats half = 0.5F * weight;
        TL_EACH_AXIS (axis, dimensions) {
            offsets.at[axis] *= half;
            lean.at[axis] += offsets.at[axis];
        }
        TL_EACH_AXIS (axis, dimensions) {
            const tl_records other = tl_gather_neighbors(workspace->layers[1 + axis], slots);
            const tl_vectors gradient = {{other.value[1], other.value[2], other.value[3]}};
            pull.at[axis] += weight * (other.value[0] - velocity.at[axis]) +
                             tl_dot(&gradient, &offsets, dimensions);
        }
    }
    const tl_floats share = pass->calming / density;
    TL_EACH_AXIS (axis, dimensions) {
        const tl_vectors gradient = tl_load_vectors(liquid->gradient[axis], first, dimensions);
        const tl_floats change = share * (pull.at[axis] + tl_dot(&gradient, &lean, dimensions));
        tl_store(liquid->calmed[axis] + first, velocity.at[axis] + change, count);
    }
}

TL_INLINE void calm(const tl_liquid_pass *pass, size_t index, int thread, int dimensions)
{
    const tl_liquid *liquid = pass->liquid;
    const tl_neighbors *neighbors = &liquid->neighbors;
    const tl_block *block = &neighbors->grid.blocks[index];
    const tl_workspace *workspace = tl_neighbors_workspace(neighbors, index, thread);
    tl_tile_load_points(neighbors, block, liquid->rest_density, workspace->layers[0], dimensions);
    TL_EACH_AXIS (axis, dimensions) {
        float *const *gradient = liquid->gradient[axis];
        float *const columns[4] = {liquid->particles->velocity[axis], gradient[0], gradient[1],
                                   gradient[2]};
        tl_tile_load_columns(block, columns, 1 + dimensions, workspace->layers[1 + axis]);
    }
    const tl_tile_frame frame = tl_tile_frame_of(neighbors, block, TL_IN_PLACE);
    tl_batches batches = {.end = neighbors->lists[index].entries};
    for (size_t i = block->first, end = i + block->count; i < end; i += TL_LANES) {
        batches = tl_batches_at(batches.end);
        const tl_vectors points = tl_tile_points(&frame, neighbors->grid.now, i, dimensions);
        calm_vector(pass, workspace, batches, &points, i, end - i, dimensions);
    }
}

void TL_VARIANT(tl_liquid_calm)(void *context, size_t block, int worker)
{
    const tl_liquid_pass *pass = context;
    if (pass->liquid->particles->dimensions == 3) {
        calm(pass, block, worker, 3);
    } else {
        calm(pass, block, worker, 2);
    }
}
