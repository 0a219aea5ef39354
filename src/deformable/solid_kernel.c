#include "deformable/solid.h"
#include "deformable/vertex_lanes.h"

/* By columns. In 2D the third is that of the identity, and the third row of the others is 0. */
typedef struct matrix {
    tl_vectors column[3];
} matrix;

/* The squared size of the volume's gradient, over that at rest, beyond which pressure is eased so
 * that the substep still bears it. */
static const float steepest = 1.5F;

/* The axes of the entries of a symmetric matrix. */
static const int entries[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

/* The gradient of what the records hold, with or without the spans at the round's start. */
TL_INLINE matrix gradient_of(const tl_solid *solid, tl_record *records, bool placed, size_t slot,
                             int dimensions)
{
    uint32_t *const *corners = solid->schedule.corners;
    const tl_records from = tl_vertices_fetch(records, corners[0] + slot);
    matrix sum = {0};
    TL_EACH_AXIS (n, dimensions) {
        const tl_records to = tl_vertices_fetch(records, corners[n + 1] + slot);
        const tl_vectors span = placed ? tl_vertices_span(solid->base[n], slot, &from, &to)
                                       : tl_records_between(&from, &to);
        TL_EACH_AXIS (j, dimensions) {
            const tl_floats slope = tl_load(solid->slopes[n][j] + slot);
            TL_EACH_AXIS (i, dimensions) {
                sum.column[j].at[i] += span.at[i] * slope;
            }
        }
    }
    return sum;
}

/* aᵀ b */
TL_INLINE matrix seen_from(const matrix *a, const matrix *b, int dimensions)
{
    matrix product = {0};
    TL_EACH_AXIS (j, dimensions) {
        TL_EACH_AXIS (i, dimensions) {
            product.column[j].at[i] = tl_dot(&a->column[i], &b->column[j], dimensions);
        }
    }
    return product;
}

TL_INLINE tl_vectors apply(const matrix *m, const tl_vectors *v, int dimensions)
{
    tl_vectors product = {0};
    TL_EACH_AXIS (j, dimensions) {
        TL_EACH_AXIS (i, dimensions) {
            product.at[i] += m->column[j].at[i] * v->at[j];
        }
    }
    return product;
}

/* The gradient of the determinant. */
TL_INLINE matrix cofactors(const matrix *m, int dimensions)
{
    const tl_vectors *c = m->column;
    if (dimensions == 2) {
        return (matrix){{{{c[1].at[1], -c[1].at[0]}}, {{-c[0].at[1], c[0].at[0]}}}};
    }
    return (matrix){
        {tl_cross(&c[1], &c[2], 3), tl_cross(&c[2], &c[0], 3), tl_cross(&c[0], &c[1], 3)}};
}

TL_INLINE matrix rotation_of(const tl_floats q[4])
{
    const tl_floats x = 2.0F * q[0];
    const tl_floats y = 2.0F * q[1];
    const tl_floats z = 2.0F * q[2];
    return (matrix){{{{1.0F - y * q[1] - z * q[2], x * q[1] + z * q[3], x * q[2] - y * q[3]}},
                     {{x * q[1] - z * q[3], 1.0F - x * q[0] - z * q[2], y * q[2] + x * q[3]}},
                     {{x * q[2] + y * q[3], y * q[2] - x * q[3], 1.0F - x * q[0] - y * q[1]}}}};
}

/* The turn that makes `a` symmetric, by a step of Newton's method (Kugelstadt and others 2018); or
 * by one of plain descent, for a cell so crushed that the former could go astray. */
TL_INLINE tl_vectors turn_of(const matrix *a)
{
    const tl_vectors *c = a->column;
    const tl_vectors skew = {
        {c[1].at[2] - c[2].at[1], c[2].at[0] - c[0].at[2], c[0].at[1] - c[1].at[0]}};
    const tl_floats trace = c[0].at[0] + c[1].at[1] + c[2].at[2];
    matrix curvature;
    TL_EACH_AXIS (j, 3) {
        TL_EACH_AXIS (i, 3) {
            curvature.column[j].at[i] =
                i == j ? trace - c[i].at[i] : -0.5F * (c[j].at[i] + c[i].at[j]);
        }
    }
    const matrix minors = cofactors(&curvature, 3);
    const tl_floats determinant = tl_dot(&curvature.column[0], &minors.column[0], 3);
    const tl_ints sound =
        (determinant > 0.5F) & (minors.column[2].at[2] > 0.0F) & (curvature.column[0].at[0] > 0.0F);
    const tl_floats scale = 1.0F / tl_select(sound, determinant, tl_greater(trace, tl_splat(2)));
    tl_vectors turn = apply(&minors, &skew, 3);
    TL_EACH_AXIS (axis, 3) {
        turn.at[axis] = tl_select(sound, turn.at[axis], skew.at[axis]) * scale;
    }
    return turn;
}

/* The rotation nearest to the deformation, from the one of the last substep. */
TL_INLINE matrix follow_rotation(const tl_solid *solid, const matrix *deformation, size_t slot)
{
    tl_floats q[4];
    TL_EACH_AXIS (n, 4) {
        q[n] = tl_load(solid->memory[TL_CELL_TURN + n] + slot);
    }
    const matrix before = rotation_of(q);
    const matrix own = seen_from(&before, deformation, 3);
    const tl_vectors turn = turn_of(&own);
    const tl_vectors axis = {{q[0], q[1], q[2]}};
    const tl_vectors twist = tl_cross(&axis, &turn, 3);
    TL_EACH_AXIS (n, 3) {
        q[n] += 0.5F * (q[3] * turn.at[n] + twist.at[n]);
    }
    q[3] -= 0.5F * tl_dot(&axis, &turn, 3);
    const tl_floats scale = 1.0F / tl_root(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    TL_EACH_AXIS (n, 4) {
        q[n] = tl_without_denormals(q[n] * scale);
        tl_store(solid->memory[TL_CELL_TURN + n] + slot, q[n], TL_LANES);
    }
    return rotation_of(q);
}

TL_INLINE matrix plane_rotation(const matrix *deformation)
{
    const tl_vectors *c = deformation->column;
    const tl_vectors along = {{c[0].at[0] + c[1].at[1], c[0].at[1] - c[1].at[0]}};
    const tl_floats scale = 1.0F / tl_vectors_length(&along);
    const tl_floats cosine = along.at[0] * scale;
    const tl_floats sine = along.at[1] * scale;
    return (matrix){{{{cosine, sine}}, {{-sine, cosine}}}};
}

/* Adds the stress of a strain in the cell's own frame, as `frame` takes it to the world. */
TL_INLINE void add_stress(matrix *stress, const matrix *frame, const matrix *strain, float shear,
                          float lame, int dimensions)
{
    tl_floats swelling = tl_splat(0);
    TL_EACH_AXIS (i, dimensions) {
        swelling += strain->column[i].at[i];
    }
    TL_EACH_AXIS (j, dimensions) {
        tl_vectors own = {0};
        TL_EACH_AXIS (i, dimensions) {
            own.at[i] = 2 * shear * strain->column[j].at[i];
        }
        own.at[j] += lame * swelling;
        const tl_vectors turned = apply(frame, &own, dimensions);
        TL_EACH_AXIS (i, dimensions) {
            stress->column[j].at[i] += turned.at[i];
        }
    }
}

TL_INLINE tl_floats squared_size(const matrix *m, int dimensions)
{
    tl_floats size = tl_splat(0);
    TL_EACH_AXIS (j, dimensions) {
        size += tl_dot(&m->column[j], &m->column[j], dimensions);
    }
    return size;
}

TL_INLINE tl_floats mean_entry(const matrix *m, int i, int j)
{
    return 0.5F * (m->column[i].at[j] + m->column[j].at[i]);
}

TL_INLINE void add_shear(const tl_solid *solid, const matrix *deformation, size_t slot,
                         matrix *stress, int dimensions)
{
    const matrix rotation =
        dimensions == 3 ? follow_rotation(solid, deformation, slot) : plane_rotation(deformation);
    const matrix stretch = seen_from(&rotation, deformation, dimensions);
    matrix strain = {0};
    TL_EACH_AXIS (j, dimensions) {
        TL_EACH_AXIS (i, dimensions) {
            strain.column[j].at[i] = mean_entry(&stretch, i, j) - (float)(i == j);
        }
    }
    add_stress(stress, &rotation, &strain, (float)solid->shear, 0, dimensions);
    const float limit = (float)(0.5 * solid->one->def->tear * solid->one->def->tear);
    if (solid->tearing != NULL && tl_any((squared_size(&strain, dimensions) > limit) &
                                         (tl_load(solid->volume + slot) > 0.0F))) {
        solid->tearing[slot / TL_GROUP] = true;
    }
}

TL_INLINE void add_pressure(const tl_solid *solid, const matrix *deformation, matrix *stress,
                            int dimensions)
{
    const matrix growth = cofactors(deformation, dimensions);
    const tl_floats steepness =
        squared_size(&growth, dimensions) * (1 / (steepest * (float)dimensions));
    const tl_floats gain = tl_dot(&deformation->column[0], &growth.column[0], dimensions) - 1.0F;
    const tl_floats tension =
        (float)solid->lame * tl_limit(gain, -1.5F, 1.5F) / tl_greater(steepness, tl_splat(1));
    TL_EACH_AXIS (j, dimensions) {
        TL_EACH_AXIS (i, dimensions) {
            stress->column[j].at[i] += tension * growth.column[j].at[i];
        }
    }
}

/* On the rate of Green's strain, which no spin has. That is scaled so as not to grow with stretch.
 */
TL_INLINE void add_damping(const tl_solid *solid, matrix frame, size_t slot, matrix *stress,
                           int dimensions)
{
    const tl_floats stretch = squared_size(&frame, dimensions) - (float)(dimensions - 1);
    const tl_floats scale = 1.0F / tl_root(tl_greater(stretch, tl_splat(1)));
    TL_EACH_AXIS (j, dimensions) {
        TL_EACH_AXIS (i, dimensions) {
            frame.column[j].at[i] *= scale;
        }
    }
    const matrix flow = gradient_of(solid, solid->all->velocity, false, slot, dimensions);
    const matrix rate = seen_from(&frame, &flow, dimensions);
    matrix strain = {0};
    TL_EACH_AXIS (n, 6) {
        const int i = entries[n][0];
        const int j = entries[n][1];
        if (j < dimensions) {
            strain.column[i].at[j] = strain.column[j].at[i] =
                tl_viscous_follow(solid->damping, solid->memory[n] + slot, mean_entry(&rate, i, j));
        }
    }
    add_stress(stress, &frame, &strain, (float)solid->shear, (float)solid->lame, dimensions);
}

TL_INLINE void exert(const tl_solid *solid, size_t slot, int dimensions)
{
    const matrix deformation = gradient_of(solid, solid->all->shift, true, slot, dimensions);
    matrix stress = {0};
    add_shear(solid, &deformation, slot, &stress, dimensions);
    add_pressure(solid, &deformation, &stress, dimensions);
    if (solid->damping.gain > 0) {
        add_damping(solid, deformation, slot, &stress, dimensions);
    }
    const tl_floats volume = tl_load(solid->volume + slot) * (float)solid->one->softening;
    tl_vectors sum = {0};
    TL_EACH_AXIS (n, dimensions) {
        tl_vectors slope = {0};
        TL_EACH_AXIS (j, dimensions) {
            slope.at[j] = tl_load(solid->slopes[n][j] + slot);
        }
        const tl_vectors pull = apply(&stress, &slope, dimensions);
        tl_vertices_add(solid->all->force, solid->schedule.corners[n + 1] + slot, -volume, &pull);
        TL_EACH_AXIS (i, dimensions) {
            sum.at[i] += pull.at[i];
        }
    }
    tl_vertices_add(solid->all->force, solid->schedule.corners[0] + slot, volume, &sum);
}

void TL_VARIANT(tl_solid_exert)(const void *context, size_t first, size_t end)
{
    const tl_solid solid = *(const tl_solid *)context;
    for (size_t slot = first; slot < end; slot += TL_LANES) {
        if (solid.all->model->dimensions == 3) {
            exert(&solid, slot, 3);
        } else {
            exert(&solid, slot, 2);
        }
    }
}
