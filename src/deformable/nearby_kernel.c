#include "base/memory.h"
#include "deformable/nearby.h"
#include "deformable/vertex_lanes.h"

enum {
    BATCH = 128 /* candidates that are measured together */
};

/* Bounds the error of a distance, as a share of the coordinates. */
static const float rounding = 0x1p-21F;

void TL_VARIANT(tl_nearby_aim)(tl_nearby *nearby, size_t first, size_t end, float duration)
{
    const tl_nearby own = *nearby;
    const tl_deformables all = *own.swatches->all;
    for (size_t i = first; i < end; i += TL_RECORDS_A_VECTOR) {
        const tl_floats shift =
            tl_load((float *)(all.shift + i)) + duration * tl_load((float *)(all.velocity + i));
        const tl_floats ahead = tl_load((float *)(own.start + i)) + shift;
        tl_store((float *)(own.move + i), ahead - tl_load((float *)(own.ahead + i)), 4 * (end - i));
        tl_store((float *)(own.ahead + i), ahead, 4 * (end - i));
    }
}

float TL_VARIANT(tl_nearby_stray)(const tl_nearby *nearby, size_t first, size_t end, float duration)
{
    const tl_deformables *all = nearby->swatches->all;
    tl_floats most = tl_splat(0);
    for (size_t i = first; i < end; i += TL_RECORDS_A_VECTOR) {
        const tl_floats shift =
            tl_load((float *)(all->shift + i)) + duration * tl_load((float *)(all->velocity + i));
        const tl_floats off =
            tl_load((float *)(nearby->start + i)) + shift - tl_load((float *)(nearby->ahead + i));
        tl_floats square = off * off;
        if (__builtin_expect(end - i < TL_RECORDS_A_VECTOR, 0)) {
            square = tl_select(tl_first_lanes(4 * (end - i)), square, most);
        }
        most = tl_greater(square, most);
    }
    float axes[4] = {0};
    for (int lane = 0; lane < TL_LANES; lane++) {
        axes[lane % 4] = most[lane] > axes[lane % 4] ? most[lane] : axes[lane % 4];
    }
    return axes[0] + axes[1] + axes[2];
}

TL_INLINE tl_floats never_zero(tl_floats value)
{
    return tl_greater(value, tl_splat(0x1p-120F));
}

TL_INLINE tl_vectors scaled(const tl_vectors *v, tl_floats factor)
{
    return (tl_vectors){{v->at[0] * factor, v->at[1] * factor, v->at[2] * factor}};
}

/* a - factor b */
TL_INLINE tl_vectors less(const tl_vectors *a, const tl_vectors *b, tl_floats factor)
{
    return (tl_vectors){
        {a->at[0] - factor * b->at[0], a->at[1] - factor * b->at[1], a->at[2] - factor * b->at[2]}};
}

TL_INLINE tl_records corners_of(const tl_nearby *nearby, int corner, uint32_t part)
{
    return tl_vertices_fetch(nearby->ahead, nearby->corners[corner] + part);
}

/* Faces' unit normals and least heights, or edges' directions and lengths. */
TL_INLINE tl_vectors direction_of(const tl_nearby *nearby, uint32_t part, bool faces,
                                  tl_floats *width)
{
    const tl_records a = corners_of(nearby, 0, part);
    const tl_records b = corners_of(nearby, 1, part);
    const tl_vectors u = tl_records_between(&a, &b);
    if (!faces) {
        *width = tl_vectors_length(&u);
        return scaled(&u, 1.0F / *width);
    }
    const tl_records c = corners_of(nearby, 2, part);
    const tl_vectors v = tl_records_between(&a, &c);
    const tl_vectors w = tl_records_between(&b, &c);
    const tl_vectors normal = tl_cross(&u, &v, 3);
    const tl_floats longest =
        tl_greater(tl_greater(tl_dot(&u, &u, 3), tl_dot(&v, &v, 3)), tl_dot(&w, &w, 3));
    const tl_floats area = tl_vectors_length(&normal);
    *width = area / tl_root(never_zero(longest));
    return scaled(&normal, 1.0F / area);
}

void TL_VARIANT(tl_nearby_bend)(tl_nearby *nearby, uint32_t swatch)
{
    const uint32_t *parts = nearby->swatches->items[swatch].parts;
    const bool faces = parts[TL_PART_FACE] < parts[TL_PART_KINDS];
    const uint32_t first = parts[faces ? TL_PART_FACE : TL_PART_EDGE];
    const uint32_t count = parts[TL_PART_KINDS] - first;
    tl_swatch_look *look = &nearby->looks[swatch];
    tl_vectors directions[TL_SWATCH_SIZE / TL_LANES + 1];
    tl_vectors low = {{tl_splat(2), tl_splat(2), tl_splat(2)}};
    tl_vectors minus_high = low;
    tl_floats narrowest = tl_splat(HUGE_VALF);
    for (uint32_t n = 0; n < count; n += TL_LANES) {
        const tl_ints used = tl_first_lanes(count - n);
        tl_floats width;
        const tl_vectors unit = directions[n / TL_LANES] =
            direction_of(nearby, first + n, faces, &width);
        narrowest = tl_select(used, tl_lesser(width, narrowest), narrowest);
        TL_EACH_AXIS (axis, 3) {
            low.at[axis] = tl_lesser(tl_select(used, unit.at[axis], tl_splat(2)), low.at[axis]);
            minus_high.at[axis] =
                tl_lesser(tl_select(used, -unit.at[axis], tl_splat(2)), minus_high.at[axis]);
        }
    }
    tl_vectors middle;
    TL_EACH_AXIS (axis, 3) {
        look->axis.value[axis] =
            (tl_least_by_halves(low.at[axis]) - tl_least_by_halves(minus_high.at[axis])) / 2;
        middle.at[axis] = tl_splat(look->axis.value[axis]);
    }
    tl_floats furthest = tl_splat(0);
    for (uint32_t n = 0; n < count; n += TL_LANES) {
        const tl_vectors off = less(&directions[n / TL_LANES], &middle, tl_splat(1));
        furthest = tl_select(tl_first_lanes(count - n), tl_greater(tl_dot(&off, &off, 3), furthest),
                             furthest);
    }
    look->bend = sqrtf(-tl_least_by_halves(-furthest));
    look->width = tl_least_by_halves(narrowest);
}

/* ---- Listing candidates ---- */

/* Spare lanes box the next swatch's parts, which does no harm. */
static void box_parts(tl_nearby *nearby, uint32_t swatch)
{
    const tl_swatches *swatches = nearby->swatches;
    const uint32_t *parts = swatches->items[swatch].parts;
    const uint32_t end = parts[TL_PART_KINDS];
    if (nearby->looks[swatch].boxed == nearby->searches) {
        return;
    }
    nearby->looks[swatch].boxed = nearby->searches;
    for (uint32_t part = parts[0]; part < end; part += TL_LANES) {
        const tl_records a = corners_of(nearby, 0, part);
        const tl_records b = corners_of(nearby, 1, part);
        const tl_records c = corners_of(nearby, 2, part);
        TL_EACH_AXIS (axis, 3) {
            tl_store(nearby->low[axis] + part,
                     tl_lesser(tl_lesser(a.value[axis], b.value[axis]), c.value[axis]), TL_LANES);
            tl_store(nearby->high[axis] + part,
                     tl_greater(tl_greater(a.value[axis], b.value[axis]), c.value[axis]), TL_LANES);
        }
    }
}

/* The lanes, from `part` on, whose boxes are within `reach` of a box. */
TL_INLINE tl_ints boxes_within(const tl_nearby *nearby, uint32_t part, const tl_vectors *low,
                               const tl_vectors *high, float reach)
{
    tl_vectors gap;
    TL_EACH_AXIS (axis, 3) {
        gap.at[axis] = tl_positive(tl_greater(tl_load(nearby->low[axis] + part) - high->at[axis],
                                              low->at[axis] - tl_load(nearby->high[axis] + part)));
    }
    return tl_dot(&gap, &gap, 3) <= reach * reach;
}

/* A bit for each of a swatch's parts of one kind that is within `reach` of another swatch's box. */
TL_INLINE uint64_t parts_within(const tl_nearby *nearby, const uint32_t *range, uint32_t other,
                                float reach)
{
    tl_vectors low;
    tl_vectors high;
    uint64_t bits = 0;
    TL_EACH_AXIS (axis, 3) {
        low.at[axis] = tl_splat(nearby->reaches[other].low.value[axis]);
        high.at[axis] = tl_splat(nearby->reaches[other].high.value[axis]);
    }
    for (uint32_t part = range[0]; part < range[1]; part += TL_LANES) {
        const tl_ints within = boxes_within(nearby, part, &low, &high, reach);
        bits |= (uint64_t)tl_mask_bits(within) << (part - range[0]);
    }
    return bits & (((uint64_t)1 << (range[1] - range[0])) - 1);
}

/* Pairs a part with those from `from` to `end` that are within `reach` and share no vertex. */
TL_INLINE void list_for_part(const tl_nearby *nearby, tl_candidates *list, uint32_t own,
                             uint32_t from, uint32_t end, float reach, float thickness)
{
    const uint32_t a = nearby->corners[0][own];
    const uint32_t b = nearby->corners[1][own];
    tl_vectors low;
    tl_vectors high;
    uint64_t bits = 0;
    TL_EACH_AXIS (axis, 3) {
        low.at[axis] = tl_splat(nearby->low[axis][own]);
        high.at[axis] = tl_splat(nearby->high[axis][own]);
    }
    for (uint32_t part = from; part < end; part += TL_LANES) {
        const tl_words first = tl_load_words(nearby->corners[0] + part);
        const tl_words second = tl_load_words(nearby->corners[1] + part);
        const tl_words third = tl_load_words(nearby->corners[2] + part);
        const tl_ints shared =
            (first == a) | (second == a) | (third == a) | (first == b) | (second == b);
        const tl_ints wanted = boxes_within(nearby, part, &low, &high, reach) & ~shared;
        bits |= (uint64_t)tl_mask_bits(wanted) << (part - from);
    }
    size_t count = list->count;
    for (bits &= ((uint64_t)1 << (end - from)) - 1; bits != 0; bits &= bits - 1) {
        list->items[count++] =
            (tl_candidate){{own, from + (uint32_t)__builtin_ctzll(bits)}, thickness};
    }
    list->count = count;
}

static void list_kinds(const tl_nearby *nearby, tl_candidates *list, uint32_t a, uint32_t b,
                       tl_part_kind own_kind, tl_part_kind other_kind)
{
    const tl_deformable *items = nearby->swatches->all->items;
    const uint32_t *own = nearby->swatches->items[a].parts + own_kind;
    const uint32_t *other = nearby->swatches->items[b].parts + other_kind;
    /* Rounded once, as tl_pair_thickness is for a restored contact. */
    const double radius = items[nearby->nodes[a].owner].def->radius;
    const float both = (float)(radius + items[nearby->nodes[b].owner].def->radius);
    const float *corner = nearby->reaches[a].low.value;
    const float margin =
        list->margin + rounding * (fabsf(corner[0]) + fabsf(corner[1]) + fabsf(corner[2]));
    const float thickness = nearby->nodes[a].owner == nearby->nodes[b].owner ? -both : both;
    const size_t most = list->count + (size_t)(own[1] - own[0]) * (other[1] - other[0]) + TL_GROUP;
    if (most > list->capacity) {
        list->items = tl_reserve(list->items, &list->capacity, most, sizeof *list->items);
    }
    uint64_t bits =
        other[0] < other[1] ? parts_within(nearby, own, b, TL_NEAR * (float)radius + margin) : 0;
    for (; bits != 0; bits &= bits - 1) {
        const uint32_t part = own[0] + (uint32_t)__builtin_ctzll(bits);
        list_for_part(nearby, list, part, own == other ? part + 1 : other[0], other[1],
                      TL_NEAR * both + margin, thickness);
    }
}

void TL_VARIANT(tl_nearby_list)(tl_nearby *nearby, const tl_swatch_link *link)
{
    const bool flat = nearby->swatches->all->model->dimensions == 2;
    const uint32_t a = link->swatches[link->swatches[0] > link->swatches[1]];
    const uint32_t b = link->swatches[link->swatches[0] <= link->swatches[1]];
    tl_candidates *list = link->candidates;
    box_parts(nearby, a);
    box_parts(nearby, b);
    list_kinds(nearby, list, a, b, TL_PART_VERTEX, flat ? TL_PART_EDGE : TL_PART_FACE);
    if (a != b) {
        list_kinds(nearby, list, b, a, TL_PART_VERTEX, flat ? TL_PART_EDGE : TL_PART_FACE);
    }
    list->edges_from = flat ? 0 : list->count;
    if (!flat) {
        list_kinds(nearby, list, a, b, TL_PART_EDGE, TL_PART_EDGE);
    }
    list->due = tl_resize(list->due, list->count + TL_GROUP, sizeof *list->due);
    memset(list->due, 0, (list->count + TL_GROUP) * sizeof *list->due);
}

/* ---- Measuring them ---- */

TL_INLINE tl_floats share_of(tl_floats part, tl_floats whole)
{
    return tl_limit(part / never_zero(whole), 0, 1);
}

/* Squared, from the point `arm` to the segment from 0 to `side`. */
TL_INLINE tl_floats to_segment(const tl_vectors *arm, const tl_vectors *side)
{
    const tl_vectors span = less(arm, side, share_of(tl_dot(arm, side, 3), tl_dot(side, side, 3)));
    return tl_dot(&span, &span, 3);
}

TL_INLINE tl_floats point_to_triangle(const tl_records points[4])
{
    const tl_vectors u = tl_records_between(&points[1], &points[2]);
    const tl_vectors v = tl_records_between(&points[1], &points[3]);
    const tl_vectors w = tl_records_between(&points[2], &points[3]);
    const tl_vectors arm = tl_records_between(&points[1], &points[0]);
    const tl_vectors other_arm = tl_records_between(&points[2], &points[0]);
    const tl_vectors normal = tl_cross(&u, &v, 3);
    const tl_vectors turned = tl_cross(&normal, &arm, 3);
    const tl_floats whole = tl_dot(&normal, &normal, 3);
    const tl_floats second = tl_dot(&turned, &v, 3);
    const tl_floats third = -tl_dot(&turned, &u, 3);
    const tl_floats height = tl_dot(&normal, &arm, 3);
    return tl_select((second > 0.0F) & (third > 0.0F) & (second + third < whole),
                     height / never_zero(whole) * height,
                     tl_lesser(tl_lesser(to_segment(&arm, &u), to_segment(&arm, &v)),
                               to_segment(&other_arm, &w)));
}

TL_INLINE tl_floats segment_to_segment(const tl_records points[4])
{
    const tl_vectors u = tl_records_between(&points[0], &points[1]);
    const tl_vectors v = tl_records_between(&points[2], &points[3]);
    const tl_vectors arm = tl_records_between(&points[0], &points[2]);
    const tl_vectors normal = tl_cross(&u, &v, 3);
    const tl_vectors turned = tl_cross(&arm, &v, 3);
    const tl_floats guess = share_of(tl_dot(&turned, &normal, 3), tl_dot(&normal, &normal, 3));
    const tl_floats t =
        share_of(guess * tl_dot(&u, &v, 3) - tl_dot(&arm, &v, 3), tl_dot(&v, &v, 3));
    const tl_vectors point = less(&arm, &v, -t);
    return to_segment(&point, &u);
}

typedef struct batch {
    uint32_t places[BATCH + TL_GROUP]; /* in the list */
    uint32_t vertices[4][BATCH + 2 * TL_GROUP];
    float distances[BATCH + 2 * TL_GROUP];
    size_t count;
} batch;

TL_INLINE void measure(const tl_nearby *nearby, const tl_candidates *list, batch *some, bool faces)
{
    const tl_part *parts = nearby->swatches->parts;
    for (size_t n = 0; n < some->count; n++) {
        const uint32_t *first = parts[list->items[some->places[n]].parts.first].corners;
        const uint32_t *second = parts[list->items[some->places[n]].parts.second].corners;
        some->vertices[0][n] = first[0];
        some->vertices[1][n] = faces ? second[0] : first[1];
        some->vertices[2][n] = second[faces];
        some->vertices[3][n] = second[2];
    }
    for (int i = 0; i < 4; i++) {
        memset(some->vertices[i] + some->count, 0, TL_LANES * sizeof(uint32_t));
    }
    for (size_t n = 0; n < some->count; n += TL_LANES) {
        tl_records points[4];
        TL_UNROLL for (int i = 0; i < 4; i++)
        {
            points[i] = tl_vertices_fetch(nearby->ahead, some->vertices[i] + n);
        }
        tl_floats error = tl_splat(0);
        TL_EACH_AXIS (axis, 3) {
            error += rounding * (tl_greater(points[0].value[axis], -points[0].value[axis]) +
                                 tl_greater(points[3].value[axis], -points[3].value[axis]));
        }
        const tl_floats squared = faces ? point_to_triangle(points) : segment_to_segment(points);
        tl_store(some->distances + n, tl_root(squared) - error, TL_LANES);
    }
}

TL_INLINE bool is_near(float distance, float thickness, float step)
{
    return distance < TL_NEAR * thickness || distance < TL_CLEAR * thickness + step;
}

static void judge(tl_nearby *nearby, tl_candidates *list, const batch *some, float step)
{
    if (nearby->found_count + some->count > nearby->found_capacity) {
        nearby->found = tl_reserve(nearby->found, &nearby->found_capacity,
                                   nearby->found_count + some->count, sizeof *nearby->found);
    }
    for (size_t n = 0; n < some->count; n++) {
        tl_candidate *one = &list->items[some->places[n]];
        const float distance = some->distances[n];
        if (is_near(distance, fabsf(one->thickness), step)) {
            if (one->thickness < 0) {
                one->thickness = (float)tl_pair_thickness(nearby->swatches, one->parts);
            }
            nearby->found[nearby->found_count] =
                (tl_near_pair){one->parts, one->thickness, distance};
            nearby->found_count += one->thickness > 0 && is_near(distance, one->thickness, step);
        }
        list->due[some->places[n]] = list->travel + (distance - TL_NEAR * fabsf(one->thickness));
    }
}

TL_INLINE void sift(tl_nearby *nearby, tl_candidates *list, float step, bool faces)
{
    const size_t end = faces ? list->edges_from : list->count;
    batch some;
    for (size_t next = faces ? 0 : list->edges_from; next < end;) {
        size_t count = 0;
        for (; next < end && count < BATCH; next += TL_LANES) {
            unsigned bits = tl_mask_bits((tl_load(list->due + next) <= list->travel) &
                                         tl_first_lanes(end - next));
            for (; bits != 0; bits &= bits - 1) {
                some.places[count++] = (uint32_t)next + (uint32_t)__builtin_ctz(bits);
            }
        }
        some.count = count;
        if (count > 0) {
            measure(nearby, list, &some, faces);
            judge(nearby, list, &some, step);
        }
    }
}

void TL_VARIANT(tl_nearby_sift)(tl_nearby *nearby, tl_candidates *list, float step)
{
    sift(nearby, list, step, true);
    sift(nearby, list, step, false);
}
