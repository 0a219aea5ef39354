#include "deformable/taut.h"
#include "deformable/vertex_lanes.h"

enum {
    BATCH = 4 * TL_GROUP /* edges that go through each stage together */
};

/* The share of an edge that is too much, before its projection, past which it is far off. */
static const float far_off = 0.055F;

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

/* The share of a span that is too much, over a divisor. Near rest that share is its strain; it
 * needs no root, and stays under a half. */
TL_INLINE tl_floats excess_of(tl_floats squared, tl_floats rest_squared, tl_floats divisor)
{
    return (squared - rest_squared) / ((squared + tl_greater(squared, rest_squared)) * divisor);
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

/* kg; times its span, what to take off an edge whose ends' inverse masses add up to `both`. It also
 * marks the lanes that are far off. */
TL_INLINE tl_floats amount_of(const tl_taut *taut, size_t slot, const tl_vectors *span,
                              tl_floats both, tl_ints *far)
{
    const tl_floats length = tl_load(taut->lengths + slot);
    const tl_floats rest = length * length;
    const tl_floats squared = tl_dot(span, span, 3);
    const tl_ints gives = both * length > 0.0F;
    *far |= gives & (squared > rest * (1 / (1 - 2 * far_off)));
    return tl_select(gives, excess_of(squared, rest, both), tl_splat(0));
}

TL_INLINE void measure(const tl_taut *taut, size_t slot, pull *own, tl_ints *far)
{
    const tl_vectors span = tl_vertices_span(taut->base, slot, &own->ends[0], &own->ends[1]);
    const tl_floats both = own->ends[0].value[3] + own->ends[1].value[3];
    const tl_floats amount = amount_of(taut, slot, &span, both, far);
    TL_EACH_AXIS (axis, 3) {
        own->less.at[axis] = span.at[axis] * amount;
    }
    if (taut->damping > 0) {
        const tl_vectors move = sideways(taut, &span, amount * both, taut->edges.corners[0] + slot,
                                         taut->edges.corners[1] + slot);
        tl_add_along(&own->less, both > 0.0F, 1.0F / both, &move, 3);
    }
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
        measure(taut, first + n * TL_LANES, &pulls[n], &far);
    }
    report(taut, far);
    for (size_t n = 0; n < count; n++) {
        tl_vertices_put(taut->ahead, corners[0] + first + n * TL_LANES, moved(&pulls[n], 0));
        tl_vertices_put(taut->ahead, corners[1] + first + n * TL_LANES, moved(&pulls[n], 1));
    }
}

/* Two sweeps. Only the first damps, and only the second reports. */
void TL_VARIANT(tl_taut_pull_edges)(const void *context, size_t first, size_t end)
{
    const tl_taut *shared = context;
    atomic_bool unheeded = false;
    tl_taut taut = *shared;
    taut.far_off = &unheeded;
    for (int sweep = 0; sweep < 2; sweep++) {
        const bool back = sweep == 1 && taut.uneven;
        for (size_t done = 0, size = 0; done < end - first; done += size) {
            size = TL_GROUP;
            while (size < BATCH && done + size < end - first &&
                   taut.edges.apart[(back ? end - done - size : first + done + size) / TL_GROUP]) {
                size += TL_GROUP;
            }
            const size_t slot = back ? end - done - size : first + done;
            pull_batch(&taut, slot, slot + size);
        }
        taut.far_off = shared->far_off;
        taut.damping = 0;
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

typedef struct tug {
    tl_vectors span;
    tl_floats amount; /* kg; times the span, it is what to take off */
} tug;

/* `place` is that of the slot's first end, and adding `gap`, which may wrap, gives its second. */
TL_INLINE tug measure_run(const tl_taut *taut, size_t slot, size_t place, size_t gap, tl_ints *far)
{
    const tl_records from = load_columns(taut->lattice.columns, place);
    const tl_records to = load_columns(taut->lattice.columns, place + gap);
    tug own = {tl_vertices_span(taut->base, slot, &from, &to), {0}};
    own.amount = tl_pin(amount_of(taut, slot, &own.span, from.value[3] + to.value[3], far));
    return own;
}

TL_INLINE void apply_run(const tl_taut *taut, size_t place, size_t gap, const tug *own)
{
    float *const *columns = taut->lattice.columns;
    const tl_floats amount = tl_pin(own->amount);
    const tl_floats forth = amount * tl_load(columns[3] + place);
    const tl_floats back = amount * tl_load(columns[3] + (place + gap));
    TL_EACH_AXIS (axis, 3) {
        float *from = columns[axis] + place;
        float *to = columns[axis] + (place + gap);
        tl_store(from, tl_load(from) + forth * own->span.at[axis], TL_LANES);
        tl_store(to, tl_load(to) - back * own->span.at[axis], TL_LANES);
    }
}

/* Each vector is measured before the last is moved, which hides the wait for its division. */
void TL_VARIANT(tl_taut_pull_run)(const void *context, size_t first, size_t end)
{
    const tl_taut *shared = context;
    const size_t *ends = shared->lattice.ends[first / shared->lattice.run_length];
    const size_t gap = ends[1] - ends[0];
    size_t place = ends[0] + first % shared->lattice.run_length;
    const tl_taut taut = *shared;
    tl_ints far = {0};
    tug last = measure_run(&taut, first, place, gap, &far);
    for (size_t slot = first + TL_LANES; slot < end; slot += TL_LANES, place += TL_LANES) {
        const tug next = measure_run(&taut, slot, place + TL_LANES, gap, &far);
        apply_run(&taut, place, gap, &last);
        last = next;
    }
    apply_run(&taut, place, gap, &last);
    report(&taut, far);
}

void TL_VARIANT(tl_taut_leave_lattice)(const void *context, size_t first, size_t end)
{
    const tl_taut taut = *(const tl_taut *)context;
    const tl_floats rate = tl_splat(1 / taut.substep);
    tl_record *const velocities = taut.all->velocity;
    for (size_t place = first; place < end; place += TL_LANES) {
        tl_vectors correction;
        TL_EACH_AXIS (axis, 3) {
            correction.at[axis] = tl_load(taut.lattice.columns[axis] + place) -
                                  tl_load(taut.lattice.columns[4 + axis] + place);
        }
        tl_vertices_add(velocities, taut.vertices + place, rate, &correction);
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

/* `plain`: the pins stay, and there is neither damping nor anyone who weighs them. */
TL_INLINE void pull_tether(const tl_taut *taut, int n, size_t slot, tl_records *own, bool plain)
{
    const tl_tethers *tethers = &taut->tethers;
    const uint32_t *anchors = tethers->anchors[n] + slot;
    const tl_records anchor =
        plain || taut->pins_stay ? (tl_records){0} : look_ahead(taut, anchors);
    const tl_vectors span = tl_vertices_span(tethers->base[n], slot, &anchor, own);
    const tl_floats squared = tl_dot(&span, &span, 3);
    const tl_floats most = tl_load(tethers->squares[n] + slot);
    const tl_ints pulled = (squared > most) & (anchor.value[3] == 0.0F) & (own->value[3] > 0.0F);
    /* A tether is never much too long, and this division need not wait for the span. */
    const tl_floats excess = tl_select(
        pulled, tl_lesser((squared - most) * (0.5F / most), tl_splat(0.125F)), tl_splat(0));
    tl_vectors move = {{span.at[0] * excess, span.at[1] * excess, span.at[2] * excess}};
    if (!plain && taut->damping > 0) {
        const tl_vectors aside = sideways(taut, &span, excess, anchors, taut->vertices + slot);
        tl_add_along(&move, pulled, tl_splat(1), &aside, 3);
    }
    TL_EACH_AXIS (axis, 3) {
        own->value[axis] -= move.at[axis];
    }
    if (!plain && tethers->moves[n] != NULL) {
        tl_spread(tethers->moves[n] + slot, (tl_records){{move.at[0], move.at[1], move.at[2]}});
    }
}

TL_INLINE void look_ahead_all(const tl_taut *taut, size_t first, size_t end, bool gridded,
                              bool plain)
{
    for (size_t place = first; place < end; place += TL_LANES) {
        tl_records own = look_ahead(taut, taut->vertices + place);
        if (gridded) {
            store_columns(taut->lattice.columns + 4, place, own, 3);
        }
        if (plain || taut->tethers.count > 0) {
            TL_EACH_AXIS (n, TL_TETHERS) {
                pull_tether(taut, n, place, &own, plain);
            }
        }
        if (gridded) {
            store_columns(taut->lattice.columns, place, own, 4);
        } else {
            tl_vertices_put(taut->ahead, taut->vertices + place, own);
        }
    }
}

void TL_VARIANT(tl_taut_look_ahead)(const void *context, size_t first, size_t end)
{
    tl_taut taut = *(const tl_taut *)context;
    tl_deformables all = *taut.all;
    const bool gridded = taut.lattice.run_count > 0;
    taut.all = &all; /* copies, which no store can change */
    if (gridded && taut.tethers.count > 0 && taut.pins_stay && taut.tethers.moves[0] == NULL) {
        look_ahead_all(&taut, first, end, true, true);
    } else {
        look_ahead_all(&taut, first, end, gridded, false);
    }
}
