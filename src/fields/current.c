#include "fields/current.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"

enum {
    LEAST_CAPACITY = 256
};

static const double units = 0x1p24;   /* to a particle, and to its m/s */
static const double fastest = 0x1p14; /* m/s; leaves the sums room for 2²⁴ particles */

/* The share of a node's room that is filled at a flat surface, from where on it counts as full. */
static const double surface_share = 0.5;

typedef struct tl_current_node {
    uint64_t key; /* 0 if it is unused */
    int64_t weight;
    int64_t momentum[3];
} node;

static node *place_of(const tl_current *current, uint64_t key)
{
    size_t place = tl_mix(key) & (current->capacity - 1);
    while (current->nodes[place].key != key && current->nodes[place].key != 0) {
        place = (place + 1) & (current->capacity - 1);
    }
    return &current->nodes[place];
}

static void grow(tl_current *current)
{
    node *old = current->nodes;
    const size_t old_capacity = current->capacity;
    current->capacity = old_capacity > 0 ? 2 * old_capacity : LEAST_CAPACITY;
    current->nodes = tl_allocate(current->capacity, sizeof(node));
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].key != 0) {
            *place_of(current, old[i].key) = old[i];
        }
    }
    free(old);
}

void tl_current_empty(tl_current *current, int dimensions, double cell, double spacing)
{
    const double across = cell / spacing;
    current->dimensions = dimensions;
    current->cell = cell;
    current->full = across * across * (dimensions == 3 ? across : 1);
    current->moving = false;
    if (current->count > 0) {
        memset(current->nodes, 0, current->capacity * sizeof(node));
        current->count = 0;
    }
}

void tl_current_free(tl_current *current)
{
    free(current->nodes);
}

/* The nodes round a point, whose numbers repeat after 2²¹ cells. Returns how many. */
static int corners_of(const tl_current *current, tl_vec3 point, uint64_t keys[8], double weights[8])
{
    keys[0] = UINT64_C(1) << 63;
    weights[0] = 1;
    int count = 1;
    for (int axis = 0; axis < current->dimensions && axis < 3; axis++, count *= 2) {
        const double place = tl_clamp(tl_vec3_at(point, axis) / current->cell, -0x1p52, 0x1p52);
        const double low = floor(place);
        for (int i = 0; i < count; i++) {
            keys[count + i] = keys[i] | ((uint64_t)((int64_t)low + 1) & 0x1fffff) << 21 * axis;
            keys[i] |= ((uint64_t)(int64_t)low & 0x1fffff) << 21 * axis;
            weights[count + i] = weights[i] * (place - low);
            weights[i] *= 1 - (place - low);
        }
    }
    return count;
}

void tl_current_add(tl_current *current, tl_vec3 position, tl_vec3 velocity)
{
    uint64_t keys[8];
    double weights[8];
    const int count = corners_of(current, position, keys, weights);
    if (2 * (current->count + 8) > current->capacity) {
        grow(current);
    }
    current->moving |= tl_vec3_dot(velocity, velocity) > 0;
    for (int i = 0; i < count; i++) {
        node *at = place_of(current, keys[i]);
        const int64_t weight = (int64_t)(weights[i] * units);
        current->count += at->key == 0;
        at->key = keys[i];
        at->weight += weight;
        for (int axis = 0; axis < 3; axis++) {
            at->momentum[axis] +=
                (int64_t)((double)weight * tl_clamp(tl_vec3_at(velocity, axis), -fastest, fastest));
        }
    }
}

void tl_current_pool(tl_current *current, tl_ranks *ranks)
{
    if (ranks == NULL) {
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < current->capacity; i++) {
        if (current->nodes[i].key != 0) {
            current->nodes[count++] = current->nodes[i];
        }
    }
    node *all = tl_ranks_pool(ranks, current->nodes, &count, sizeof *all);
    current->nodes = NULL;
    current->count = current->capacity = 0;
    current->moving = tl_ranks_any(ranks, current->moving);
    for (size_t i = 0; i < count; i++) {
        if (2 * (current->count + 1) > current->capacity) {
            grow(current);
        }
        node *at = place_of(current, all[i].key);
        current->count += at->key == 0;
        at->key = all[i].key;
        at->weight += all[i].weight;
        for (int axis = 0; axis < 3; axis++) {
            at->momentum[axis] += all[i].momentum[axis];
        }
    }
    free(all);
}

static double gather(const tl_current *current, tl_vec3 point, tl_vec3 *momentum)
{
    uint64_t keys[8];
    double weights[8];
    const int count = corners_of(current, point, keys, weights);
    double weight = 0;
    for (int i = 0; i < count; i++) {
        const node *at = place_of(current, keys[i]);
        const tl_vec3 own = {(double)at->momentum[0], (double)at->momentum[1],
                             (double)at->momentum[2]};
        weight += weights[i] * (double)at->weight;
        *momentum = tl_vec3_add_scaled(*momentum, own, weights[i]);
    }
    return weight;
}

double tl_current_read(const tl_current *current, tl_vec3 center, double reach, tl_vec3 *velocity)
{
    *velocity = (tl_vec3){0, 0, 0};
    if (current->count == 0) {
        return 0;
    }
    const int points = reach > 0 ? 2 * current->dimensions : 1;
    tl_vec3 momentum = {0, 0, 0};
    double weight = 0;
    for (int i = 0; i < points; i++) {
        const tl_vec3 point =
            tl_vec3_add_scaled(center, tl_vec3_axis(i / 2), i % 2 == 0 ? reach : -reach);
        weight += gather(current, point, &momentum);
    }
    if (weight > 0) {
        *velocity = tl_vec3_scale(momentum, 1 / weight);
    }
    return tl_min(weight / (points * units * current->full * surface_share), 1);
}
