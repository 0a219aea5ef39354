#include "deformable/taut.h"
#include "deformable/vertex_lanes.h"

void TL_VARIANT(tl_taut_look_ahead)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    const tl_deformables all = *taut.all;
    for (size_t i = first; i < end; i += TL_RECORDS_A_VECTOR) {
        const tl_floats move = taut.substep * tl_load((float *)(all.velocity + i));
        tl_store((float *)(taut.ahead + i), tl_load((float *)(all.shift + i)) + move,
                 4 * (end - i));
    }
}

/* Only the correction passes through a position, so a small velocity is not lost in rounding. */
void TL_VARIANT(tl_taut_take_velocity)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    const tl_deformables all = *taut.all;
    const float rate = 1 / taut.substep;
    for (size_t i = first; i < end; i += TL_RECORDS_A_VECTOR) {
        const tl_floats velocity = tl_load((float *)(all.velocity + i));
        const tl_floats before = tl_load((float *)(all.shift + i)) + taut.substep * velocity;
        const tl_floats correction = tl_load((float *)(taut.ahead + i)) - before;
        tl_store((float *)(all.velocity + i), velocity + rate * correction, 4 * (end - i));
    }
}

/* What to take off a span, given the share of it that is too much. Tension makes a span stiff
 * sideways, and damping acts on that: on its move in this substep, less the part along it. */
TL_INLINE tl_vectors correction(const tl_taut *taut, const tl_vectors *span, tl_floats excess,
                                const uint32_t *from, const uint32_t *to, bool damped)
{
    tl_vectors all = {{span->at[0] * excess, span->at[1] * excess, span->at[2] * excess}};
    if (damped) {
        const tl_records start = tl_vertices_fetch(taut->all->velocity, from);
        const tl_records end = tl_vertices_fetch(taut->all->velocity, to);
        const tl_vectors speed = tl_records_between(&start, &end);
        const tl_floats along =
            tl_dot(&speed, span, 3) / tl_greater(tl_dot(span, span, 3), tl_splat(0x1p-100F));
        /* A vertex has about eight edges, which all see the same velocity. */
        const tl_floats share = tl_limit(excess * taut->damping, 0, 0.125F) * taut->substep;
        TL_EACH_AXIS (axis, 3) {
            all.at[axis] += share * (speed.at[axis] - along * span->at[axis]);
        }
    }
    return all;
}

TL_INLINE void pull_edges(const tl_taut *taut, size_t first, size_t end, bool damped)
{
    for (size_t slot = first; slot < end; slot += TL_LANES) {
        const uint32_t *from = taut->edges.corners[0] + slot;
        const uint32_t *to = taut->edges.corners[1] + slot;
        tl_records a = tl_vertices_fetch(taut->ahead, from);
        tl_records b = tl_vertices_fetch(taut->ahead, to);
        const tl_vectors span = tl_vertices_span(taut->base, slot, &a, &b);
        const tl_floats both = 1.0F / tl_greater(a.value[3] + b.value[3], tl_splat(0x1p-100F));
        const tl_floats excess = 1.0F - tl_load(taut->lengths + slot) / tl_vectors_length(&span);
        const tl_vectors less = correction(taut, &span, excess, from, to, damped);
        TL_EACH_AXIS (axis, 3) {
            a.value[axis] += less.at[axis] * (a.value[3] * both);
            b.value[axis] -= less.at[axis] * (b.value[3] * both);
        }
        tl_vertices_put(taut->ahead, from, a);
        tl_vertices_put(taut->ahead, to, b);
    }
}

void TL_VARIANT(tl_taut_pull_edges)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    if (taut.damping > 0) {
        pull_edges(&taut, first, end, true);
    } else {
        pull_edges(&taut, first, end, false);
    }
}

void TL_VARIANT(tl_taut_pull_tethers)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    const tl_tethers *tethers = &taut.tethers;
    for (size_t slot = first; slot < end; slot += TL_LANES) {
        const uint32_t *vertices = tethers->vertices + slot;
        tl_records own = tl_vertices_fetch(taut.ahead, vertices);
        TL_UNROLL for (int n = 0; n < TL_TETHERS; n++)
        {
            const uint32_t *anchors = tethers->anchors[n] + slot;
            const tl_records anchor = tl_vertices_fetch(taut.ahead, anchors);
            const tl_vectors span = tl_vertices_span(tethers->base[n], slot, &anchor, &own);
            const tl_floats length = tl_vectors_length(&span);
            const tl_floats most = tl_load(tethers->lengths[n] + slot);
            const tl_ints taut_lanes =
                (length > most) & (anchor.value[3] == 0.0F) & (own.value[3] > 0.0F);
            const tl_vectors less =
                correction(&taut, &span, 1.0F - most / length, anchors, vertices, taut.damping > 0);
            tl_records move = {0};
            TL_EACH_AXIS (axis, 3) {
                move.value[axis] = tl_select(taut_lanes, less.at[axis], tl_splat(0));
                own.value[axis] -= move.value[axis];
            }
            if (tethers->moves[n] != NULL) {
                tl_spread(tethers->moves[n] + slot, move);
            }
        }
        tl_vertices_put(taut.ahead, vertices, own);
    }
}
