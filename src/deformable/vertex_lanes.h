/* For kernels: vertices in lanes, by their numbers. */
#ifndef TALUS_DEFORMABLE_VERTEX_LANES_H
#define TALUS_DEFORMABLE_VERTEX_LANES_H

#include "base/lanes.h"
#include "base/lanes_cross.h"
#include "deformable/law.h"
#include "deformable/schedule.h"

/* Passes that treat all components alike take whole records, this many to a vector. */
#define TL_RECORDS_A_VECTOR (TL_LANES / 4)

/* Fills each of those with its last value. */
TL_INLINE tl_floats tl_last_of_records(tl_floats records)
{
#if defined(__x86_64__)
    return TL_X86(shuffle_ps)(records, records, 0xff);
#else
    return tl_splat(records[3]);
#endif
}

TL_INLINE tl_records tl_vertices_fetch(tl_record *records, const uint32_t *vertices)
{
    tl_record *places[TL_LANES];
    TL_UNROLL for (int lane = 0; lane < TL_LANES; lane++)
    {
        places[lane] = records + vertices[lane];
    }
    return tl_gather_at(places, 0);
}

TL_INLINE void tl_vertices_put(tl_record *records, const uint32_t *vertices, tl_records lanes)
{
    tl_record *places[TL_LANES];
    TL_UNROLL for (int lane = 0; lane < TL_LANES; lane++)
    {
        places[lane] = records + vertices[lane];
    }
    tl_scatter_at(places, 0, lanes);
}

/* Adds `amount` times `direction` to the records. */
TL_INLINE void tl_vertices_add(tl_record *records, const uint32_t *vertices, tl_floats amount,
                               const tl_vectors *direction)
{
    tl_records sum = tl_vertices_fetch(records, vertices);
    TL_EACH_AXIS (axis, 3) {
        sum.value[axis] += amount * direction->at[axis];
    }
    tl_vertices_put(records, vertices, sum);
}

/* to - from */
TL_INLINE tl_vectors tl_records_between(const tl_records *from, const tl_records *to)
{
    return (tl_vectors){{to->value[0] - from->value[0], to->value[1] - from->value[1],
                         to->value[2] - from->value[2]}};
}

/* From one vertex to another now, given the same at the round's start, in columns. */
TL_INLINE tl_vectors tl_vertices_span(float *const base[3], size_t slot, const tl_records *from,
                                      const tl_records *to)
{
    tl_vectors span = tl_records_between(from, to);
    TL_EACH_AXIS (axis, 3) {
        span.at[axis] += tl_load(base[axis] + slot);
    }
    return span;
}

/* Never 0, so that one may divide by it. */
TL_INLINE tl_floats tl_vectors_length(const tl_vectors *v)
{
    return tl_root(tl_greater(tl_dot(v, v, 3), tl_splat(0x1p-100F)));
}

/* Turns dying values, which would become slow denormals, into +0. */
TL_INLINE tl_floats tl_without_denormals(tl_floats value)
{
    return value + 0x1p-40F - 0x1p-40F;
}

/* Takes the viscous strains at `strains` through a substep. */
TL_INLINE tl_floats tl_viscous_follow(tl_viscous damping, float *strains, tl_floats rate)
{
    const tl_floats now =
        tl_without_denormals(damping.kept * tl_load(strains) + damping.gain * rate);
    tl_store(strains, now, TL_LANES);
    return now;
}

/* Fills the columns that tl_vertices_span reads. */
static inline void tl_spans_measure(const tl_deformables *all, const uint32_t *from,
                                    const uint32_t *to, size_t first, size_t end,
                                    float *const base[3])
{
    for (size_t slot = first; slot < end; slot++) {
        const tl_vec3 span = tl_vec3_sub(all->position[to[slot]], all->position[from[slot]]);
        base[0][slot] = (float)span.x;
        base[1][slot] = (float)span.y;
        base[2][slot] = (float)span.z;
    }
}

#endif
