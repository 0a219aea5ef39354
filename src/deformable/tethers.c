/* Finds each vertex's nearest pins and how far they are along the cloth: a front spreads from the
 * pins, and crosses a face in a straight line where that is possible, as in fast marching. */
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/buckets.h"
#include "base/columns.h"
#include "base/heap.h"
#include "deformable/taut.h"

typedef struct label {
    uint32_t pin; /* a vertex */
    bool settled;
    double distance; /* m; infinite in an empty one */
} label;

typedef struct search {
    const tl_deformable_def *def;
    label *labels;    /* [vertex, TL_TETHERS] */
    uint32_t *starts; /* of each vertex's edges */
    uint32_t *edges;
    tl_heap front; /* a distance's bits as a float, and then a label's number */
} search;

static void list_edges(search *it)
{
    const tl_deformable_def *def = it->def;
    it->starts = tl_allocate(def->vertex_count + 2, sizeof *it->starts);
    it->edges = tl_allocate(2 * def->edge_count, sizeof *it->edges);
    for (size_t i = 0; i < 2 * def->edge_count; i++) {
        tl_buckets_count(it->starts, def->edges[i / 2].ends[i % 2]);
    }
    tl_buckets_open(it->starts, def->vertex_count);
    for (size_t i = 0; i < 2 * def->edge_count; i++) {
        it->edges[tl_buckets_place(it->starts, def->edges[i / 2].ends[i % 2])] = (uint32_t)(i / 2);
    }
}

static label *label_of(const search *it, size_t vertex, uint32_t pin)
{
    label *labels = it->labels + vertex * TL_TETHERS;
    return labels[0].pin == pin ? labels : labels[1].pin == pin ? labels + 1 : NULL;
}

static void offer(search *it, size_t vertex, uint32_t pin, double distance)
{
    label *labels = it->labels + vertex * TL_TETHERS;
    label *own = label_of(it, vertex, pin);
    own = own != NULL ? own : &labels[labels[1].distance > labels[0].distance];
    if (!own->settled && distance < own->distance) {
        const float key = (float)distance;
        uint32_t bits = 0;
        memcpy(&bits, &key, sizeof bits);
        *own = (label){pin, false, distance};
        tl_heap_add(&it->front, (uint64_t)bits << 32 | (uint64_t)(own - it->labels));
    }
}

/* The distance of `c` from a source that is so far from `a` and `b`, with the triangle laid flat
 * beside it; infinite unless the straight way passes between those. */
static double across(tl_vec3 a, tl_vec3 b, tl_vec3 c, double from_a, double from_b)
{
    const tl_vec3 edge = tl_vec3_sub(b, a);
    const tl_vec3 out = tl_vec3_sub(c, a);
    const double length = tl_vec3_length(edge);
    const double x = tl_vec3_dot(out, edge) / length;
    const double y = tl_vec3_length(tl_vec3_cross(out, edge)) / length;
    const double source_x = (from_a * from_a - from_b * from_b + length * length) / (2 * length);
    const double depth = sqrt(tl_max(from_a * from_a - source_x * source_x, 0));
    const double crossing = source_x + (x - source_x) * depth / (y + depth);
    return crossing >= 0 && crossing <= length
               ? sqrt((x - source_x) * (x - source_x) + (y + depth) * (y + depth))
               : HUGE_VAL;
}

static void spread(search *it, size_t vertex, label own)
{
    const tl_deformable_def *def = it->def;
    const tl_vec3 *at = def->vertices;
    for (size_t n = it->starts[vertex]; n < it->starts[vertex + 1]; n++) {
        const tl_edge_def *edge = &def->edges[it->edges[n]];
        const size_t other = edge->ends[0] ^ edge->ends[1] ^ vertex;
        const label *known = label_of(it, other, own.pin);
        if (known == NULL || !known->settled) {
            offer(it, other, own.pin,
                  own.distance + tl_vec3_length(tl_vec3_sub(at[other], at[vertex])));
            continue;
        }
        for (int side = 0; side < 2 && edge->faces[side] != TL_NO_INDEX; side++) {
            const uint32_t *corners = def->faces[edge->faces[side]].corners;
            const size_t third = corners[0] ^ corners[1] ^ corners[2] ^ vertex ^ other;
            const label *reached = label_of(it, third, own.pin);
            if (reached == NULL || !reached->settled) {
                offer(it, third, own.pin,
                      across(at[vertex], at[other], at[third], own.distance, known->distance));
            }
        }
    }
}

static label *find_labels(const tl_deformable_def *def)
{
    search it = {def, tl_allocate(def->vertex_count * TL_TETHERS, sizeof(label)), .front = {0}};
    list_edges(&it);
    for (size_t i = 0; i < def->vertex_count * TL_TETHERS; i++) {
        it.labels[i] = (label){TL_NO_INDEX, false, HUGE_VAL};
    }
    for (size_t i = 0; i < def->pin_count; i++) {
        offer(&it, def->pins[i].vertex, def->pins[i].vertex, 0);
    }
    while (it.front.count > 0) {
        const size_t index = (uint32_t)tl_heap_take(&it.front);
        if (!it.labels[index].settled) {
            it.labels[index].settled = true;
            spread(&it, index / TL_TETHERS, it.labels[index]);
        }
    }
    free(it.front.keys);
    free(it.starts);
    free(it.edges);
    return it.labels;
}

static tl_tethers allocate(const tl_deformables *all, size_t count)
{
    tl_tethers tethers = {.count = count};
    for (int n = 0; n < TL_TETHERS; n++) {
        tethers.anchors[n] = tl_allocate(tethers.count, sizeof(uint32_t));
        float *columns[4];
        tl_allocate_columns(columns, TL_COUNT(columns), count);
        tethers.squares[n] = columns[0];
        memcpy(tethers.base[n], columns + 1, sizeof tethers.base[n]);
        tethers.moves[n] = all->weighs_pins ? tl_allocate(tethers.count, sizeof(tl_record)) : NULL;

        for (size_t slot = 0; slot < tethers.count; slot++) {
            tethers.anchors[n][slot] = (uint32_t)all->vertex_count;
            tethers.squares[n][slot] = FLT_MAX;
        }
    }
    return tethers;
}

tl_tethers tl_tethers_make(const tl_deformables *all, const tl_deformable *one,
                           const uint32_t *vertices, size_t count)
{
    const tl_deformable_def *def = one->def;
    if (def->pin_count == 0) {
        return (tl_tethers){0};
    }
    label *labels = find_labels(def);
    tl_tethers tethers = allocate(all, count);
    for (size_t slot = 0; slot < count; slot++) {
        const size_t vertex = vertices[slot] - one->first;
        if (vertex >= def->vertex_count || labels[vertex * TL_TETHERS].pin == vertex) {
            continue;
        }
        for (size_t n = 0; n < TL_TETHERS; n++) {
            const label *own = &labels[vertex * TL_TETHERS + n];
            if (own->settled) {
                const tl_vec3 span = tl_vec3_sub(def->vertices[vertex], def->vertices[own->pin]);
                tethers.anchors[n][slot] = (uint32_t)(one->first + own->pin);
                tethers.squares[n][slot] =
                    (float)tl_max(own->distance * own->distance, tl_vec3_dot(span, span));
            }
        }
    }
    free(labels);
    return tethers;
}

void tl_tethers_free(tl_tethers *tethers)
{
    for (int n = 0; n < TL_TETHERS; n++) {
        free(tethers->anchors[n]);
        free(tethers->squares[n]);
        free(tethers->moves[n]);
    }
}

tl_nearest_pin *tl_nearest_pins(const tl_deformable_def *def)
{
    label *labels = find_labels(def);
    tl_nearest_pin *nearest = tl_allocate(def->vertex_count, sizeof *nearest);
    for (size_t vertex = 0; vertex < def->vertex_count; vertex++) {
        const label *own = &labels[vertex * TL_TETHERS];
        own += own[1].distance < own[0].distance;
        nearest[vertex] = (tl_nearest_pin){own->pin, HUGE_VAL};
        if (own->settled) {
            const tl_vec3 span = tl_vec3_sub(def->vertices[vertex], def->vertices[own->pin]);
            nearest[vertex].distance = tl_max(own->distance, tl_vec3_length(span));
        }
    }
    free(labels);
    return nearest;
}
