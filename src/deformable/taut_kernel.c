#include "deformable/taut.h"
#include "deformable/vertex_lanes.h"

enum {
    BATCH = 4 * TL_GROUP /* edges that go through each stage together */
};

/* The share of an edge that is too much, before its projection, past which it is far off. */
static const float far_off = 0.07F;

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

/* The share of a span that is too much: near rest, that is its strain. It needs no root, and stays
 * under a half. */
TL_INLINE tl_floats excess_of(tl_floats squared, tl_floats rest_squared, tl_floats divisor)
{
    return (squared - rest_squared) /
           tl_greater((squared + tl_greater(squared, rest_squared)) * divisor, tl_splat(0x1p-100F));
}

/* Tension makes a span stiff sideways, and damping acts on that: on its move in this substep, less
 * the part along it. A vertex has about eight edges, which all see the same velocity. */
TL_INLINE tl_vectors sideways(const tl_taut *taut, const tl_vectors *span, tl_floats excess,
                              const uint32_t *from, const uint32_t *to)
{
    const tl_records start = tl_vertices_fetch(taut->all->velocity, from);
    const tl_records end = tl_vertices_fetch(taut->all->velocity, to);
    tl_vectors move = tl_records_between(&start, &end);
    const tl_floats along =
        tl_dot(&move, span, 3) / tl_greater(tl_dot(span, span, 3), tl_splat(0x1p-100F));
    const tl_floats share = tl_limit(excess * taut->damping, 0, 0.125F) * taut->substep;
    TL_EACH_AXIS (axis, 3) {
        move.at[axis] = share * (move.at[axis] - along * span->at[axis]);
    }
    return move;
}

typedef struct pull {
    tl_records ends[2];
    tl_vectors less; /* kg m to take off the span */
} pull;

/* Returns the lanes that are far off. */
TL_INLINE tl_ints measure(const tl_taut *taut, size_t slot, bool damped, pull *own)
{
    const tl_vectors span = tl_vertices_span(taut->base, slot, &own->ends[0], &own->ends[1]);
    const tl_floats both = own->ends[0].value[3] + own->ends[1].value[3];
    const tl_floats length = tl_load(taut->lengths + slot);
    const tl_ints gives = both * length > 0.0F;
    const tl_floats amount =
        tl_select(gives, excess_of(tl_dot(&span, &span, 3), length * length, both), tl_splat(0));
    TL_EACH_AXIS (axis, 3) {
        own->less.at[axis] = span.at[axis] * amount;
    }
    if (damped) {
        const tl_vectors move = sideways(taut, &span, amount * both, taut->edges.corners[0] + slot,
                                         taut->edges.corners[1] + slot);
        tl_add_along(&own->less, gives, 1.0F / both, &move, 3);
    }
    return amount * both > far_off;
}

TL_INLINE void report(const tl_taut *taut, tl_ints far)
{
    if (tl_any(far)) {
        atomic_store_explicit(taut->far_off, true, memory_order_relaxed);
    }
}

TL_INLINE tl_records moved(const pull *own, int end)
{
    tl_records record = own->ends[end];
    TL_EACH_AXIS (axis, 3) {
        const tl_floats move = own->less.at[axis] * record.value[3];
        record.value[axis] = end == 0 ? record.value[axis] + move : record.value[axis] - move;
    }
    return record;
}

/* Edges that share no vertex, a stage at a time: all stages of one vector are a chain too long for
 * the CPU to look past. */
TL_INLINE void pull_batch(const tl_taut *taut, size_t first, size_t end)
{
    pull pulls[BATCH / TL_LANES];
    uint32_t *const *corners = taut->edges.corners;
    const size_t count = (end - first) / TL_LANES;
    for (size_t n = 0; n < count; n++) {
        pulls[n].ends[0] = tl_vertices_fetch(taut->ahead, corners[0] + first + n * TL_LANES);
        pulls[n].ends[1] = tl_vertices_fetch(taut->ahead, corners[1] + first + n * TL_LANES);
    }
    tl_ints far = {0};
    for (size_t n = 0; n < count; n++) {
        far |= measure(taut, first + n * TL_LANES, taut->damping > 0, &pulls[n]);
    }
    report(taut, far);
    for (size_t n = 0; n < count; n++) {
        tl_vertices_put(taut->ahead, corners[0] + first + n * TL_LANES, moved(&pulls[n], 0));
        tl_vertices_put(taut->ahead, corners[1] + first + n * TL_LANES, moved(&pulls[n], 1));
    }
}

void TL_VARIANT(tl_taut_pull_edges)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    for (size_t slot = first, next = first; slot < end; slot = next) {
        do {
            next += TL_GROUP;
        } while (next < end && next - slot < BATCH && taut.edges.apart[next / TL_GROUP]);
        pull_batch(&taut, slot, next);
    }
}

TL_INLINE tl_records load_columns(float *const columns[4], size_t place)
{
    return (tl_records){{tl_load(columns[0] + place), tl_load(columns[1] + place),
                         tl_load(columns[2] + place), tl_load(columns[3] + place)}};
}

TL_INLINE void store_columns(float *const *columns, size_t place, tl_records records, int count)
{
    TL_EACH_AXIS (n, count) {
        tl_store(columns[n] + place, records.value[n], TL_LANES);
    }
}

void TL_VARIANT(tl_taut_pull_run)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    const size_t *ends = taut.lattice.ends[first / taut.lattice.run_length];
    size_t from = ends[0] + first % taut.lattice.run_length;
    size_t to = ends[1] + first % taut.lattice.run_length;
    tl_ints far = {0};
    for (size_t slot = first; slot < end; slot += TL_LANES, from += TL_LANES, to += TL_LANES) {
        pull own = {.ends = {load_columns(taut.lattice.columns, from),
                             load_columns(taut.lattice.columns, to)}};
        far |= measure(&taut, slot, false, &own);
        store_columns(taut.lattice.columns, from, moved(&own, 0), 3);
        store_columns(taut.lattice.columns, to, moved(&own, 1), 3);
    }
    report(&taut, far);
}

void TL_VARIANT(tl_taut_leave_lattice)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    const tl_floats rate = tl_splat(1 / taut.substep);
    for (size_t place = first; place < end; place += TL_LANES) {
        tl_vectors correction;
        TL_EACH_AXIS (axis, 3) {
            correction.at[axis] = tl_load(taut.lattice.columns[axis] + place) -
                                  tl_load(taut.lattice.before[axis] + place);
        }
        tl_vertices_add(taut.all->velocity, taut.vertices + place, rate, &correction);
    }
}

TL_INLINE tl_records look_ahead(const tl_taut *taut, const uint32_t *vertices)
{
    tl_records ahead = tl_vertices_fetch(taut->all->shift, vertices);
    const tl_records velocity = tl_vertices_fetch(taut->all->velocity, vertices);
    TL_EACH_AXIS (axis, 3) {
        ahead.value[axis] += taut->substep * velocity.value[axis];
    }
    return ahead;
}

TL_INLINE void pull_tether(const tl_taut *taut, int n, size_t slot, tl_records *own)
{
    const tl_tethers *tethers = &taut->tethers;
    const uint32_t *anchors = tethers->anchors[n] + slot;
    const tl_records anchor = taut->pins_stay ? (tl_records){0} : look_ahead(taut, anchors);
    const tl_vectors span = tl_vertices_span(tethers->base[n], slot, &anchor, own);
    const tl_floats squared = tl_dot(&span, &span, 3);
    const tl_floats most = tl_load(tethers->squares[n] + slot);
    const tl_ints pulled = (squared > most) & (anchor.value[3] == 0.0F) & (own->value[3] > 0.0F);
    const tl_floats excess = tl_select(pulled, excess_of(squared, most, tl_splat(1)), tl_splat(0));
    tl_vectors move = {{span.at[0] * excess, span.at[1] * excess, span.at[2] * excess}};
    if (taut->damping > 0) {
        const tl_vectors aside = sideways(taut, &span, excess, anchors, taut->vertices + slot);
        tl_add_along(&move, pulled, tl_splat(1), &aside, 3);
    }
    TL_EACH_AXIS (axis, 3) {
        own->value[axis] -= move.at[axis];
    }
    if (tethers->moves[n] != NULL) {
        tl_spread(tethers->moves[n] + slot, (tl_records){{move.at[0], move.at[1], move.at[2]}});
    }
}

void TL_VARIANT(tl_taut_look_ahead)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    const bool gridded = taut.lattice.run_count > 0;
    tl_records own[BATCH / TL_LANES];
    for (size_t place = first; place < end; place += BATCH) {
        const size_t count = (end - place < BATCH ? end - place : BATCH) / TL_LANES;
        for (size_t i = 0; i < count; i++) {
            own[i] = look_ahead(&taut, taut.vertices + place + i * TL_LANES);
            if (gridded) {
                store_columns(taut.lattice.before, place + i * TL_LANES, own[i], 3);
            }
        }
        for (int n = 0; n < TL_TETHERS && taut.tethers.count > 0; n++) {
            for (size_t i = 0; i < count; i++) {
                pull_tether(&taut, n, place + i * TL_LANES, &own[i]);
            }
        }
        for (size_t i = 0; i < count; i++) {
            if (gridded) {
                store_columns(taut.lattice.columns, place + i * TL_LANES, own[i], 4);
            } else {
                tl_vertices_put(taut.ahead, taut.vertices + place + i * TL_LANES, own[i]);
            }
        }
    }
}
