#include "joints/sparse.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "base/vector.h"

/* A node's rows of the upper triangle: its own block, then those of the nodes that follow it. */
typedef struct panel {
    uint32_t rank; /* in the order of elimination */
    uint32_t size, width;
    uint32_t later_count;
    uint32_t *later;  /* nodes, by rank */
    uint32_t *places; /* [width] each column's place in a vector */
    double *values;   /* [size][width]; once factored, Lᵀ with 1 / D on the diagonal */
} panel;

struct tl_sparse {
    size_t count;
    panel *panels;   /* by node */
    uint32_t *order; /* nodes, by rank */
    double *values;
    uint32_t *places;
};

typedef struct neighbors {
    uint32_t *nodes;
    size_t count, capacity;
    bool gone;
} neighbors;

/* The graph as elimination leaves it. */
typedef struct graph {
    neighbors *lists;
    tl_heap heap; /* degree << 32 | node; an entry with an old degree is passed over */
    size_t *marks;
    size_t mark;
} graph;

static void append(neighbors *list, uint32_t node)
{
    list->nodes = tl_reserve(list->nodes, &list->capacity, list->count + 1, sizeof node);
    list->nodes[list->count++] = node;
}

static void offer(graph *g, uint32_t node)
{
    tl_heap_add(&g->heap, (uint64_t)g->lists[node].count << 32 | node);
}

static uint32_t take_least(graph *g)
{
    for (;;) {
        const uint64_t least = tl_heap_take(&g->heap);
        const neighbors *list = &g->lists[(uint32_t)least];
        if (!list->gone && list->count == least >> 32) {
            return (uint32_t)least;
        }
    }
}

/* Gives `node` the neighbours `more` too, and drops those that are gone or repeated. */
static void unite(graph *g, uint32_t node, const neighbors *more)
{
    neighbors *list = &g->lists[node];
    const size_t own = list->count;
    g->marks[node] = ++g->mark;
    list->count = 0;
    for (size_t i = 0; i < own + more->count; i++) {
        const uint32_t other = i < own ? list->nodes[i] : more->nodes[i - own];
        if (g->marks[other] != g->mark && !g->lists[other].gone) {
            g->marks[other] = g->mark;
            append(list, other);
        }
    }
    offer(g, node);
}

/* Minimum degree (Tinney and Walker 1967), the lowest node first among equals. */
static void choose_order(tl_sparse *sparse, graph *g)
{
    for (uint32_t node = 0; node < sparse->count; node++) {
        unite(g, node, &(neighbors){0});
    }
    for (uint32_t rank = 0; rank < sparse->count; rank++) {
        const uint32_t node = take_least(g);
        neighbors *list = &g->lists[node];
        list->gone = true;
        sparse->order[rank] = node;
        sparse->panels[node].rank = rank;
        for (size_t i = 0; i < list->count; i++) {
            unite(g, list->nodes[i], list);
        }
    }
}

static void keep_later(tl_sparse *sparse, tl_arena *arena, panel *p, const neighbors *list)
{
    p->later = tl_arena_allocate(arena, list->count, sizeof *p->later);
    for (; p->later_count < list->count; p->later_count++) {
        const uint32_t node = list->nodes[p->later_count];
        size_t at = p->later_count;
        for (; at > 0 && sparse->panels[p->later[at - 1]].rank > sparse->panels[node].rank; at--) {
            p->later[at] = p->later[at - 1];
        }
        p->later[at] = node;
    }
}

static uint32_t width_of(const panel *p, uint32_t size, const uint8_t *sizes)
{
    for (size_t i = 0; i < p->later_count; i++) {
        size += sizes[p->later[i]];
    }
    return size;
}

tl_sparse *tl_sparse_create(tl_arena *arena, size_t node_count, const uint8_t *largest_sizes,
                            const uint32_t *pairs, size_t pair_count)
{
    tl_sparse *sparse = tl_arena_allocate(arena, 1, sizeof *sparse);
    sparse->count = node_count;
    sparse->panels = tl_arena_allocate(arena, node_count, sizeof *sparse->panels);
    sparse->order = tl_arena_allocate(arena, node_count, sizeof *sparse->order);
    graph g = {.lists = tl_allocate(node_count, sizeof *g.lists),
               .marks = tl_allocate(node_count, sizeof *g.marks)};
    for (size_t i = 0; i < 2 * pair_count; i++) {
        append(&g.lists[pairs[i]], pairs[i ^ 1]);
    }
    choose_order(sparse, &g);
    size_t values = 0;
    size_t places = 0;
    for (size_t node = 0; node < node_count; node++) {
        keep_later(sparse, arena, &sparse->panels[node], &g.lists[node]);
        free(g.lists[node].nodes);
        const size_t width = width_of(&sparse->panels[node], largest_sizes[node], largest_sizes);
        places += width;
        values += width * largest_sizes[node];
    }
    sparse->values = tl_arena_allocate(arena, values, sizeof *sparse->values);
    sparse->places = tl_arena_allocate(arena, places, sizeof *sparse->places);
    free(g.lists);
    free(g.marks);
    free(g.heap.keys);
    return sparse;
}

static void lay_out(tl_sparse *sparse, const uint8_t *sizes)
{
    double *values = sparse->values;
    uint32_t *places = sparse->places;
    for (size_t rank = 0; rank < sparse->count; rank++) {
        const uint32_t node = sparse->order[rank];
        panel *p = &sparse->panels[node];
        p->size = sizes[node];
        p->width = width_of(p, p->size, sizes);
        p->values = values;
        p->places = places;
        values += (size_t)p->size * p->width;
        for (size_t i = 0; i <= p->later_count; i++) {
            const uint32_t other = i == 0 ? node : p->later[i - 1];
            for (uint32_t k = 0; k < sizes[other]; k++) {
                *places++ = other * TL_BLOCK + k;
            }
        }
    }
}

void tl_sparse_clear(tl_sparse *sparse, const uint8_t *sizes)
{
    const panel *last = &sparse->panels[sparse->order[sparse->count - 1]];
    bool same = last->values != NULL;
    for (size_t node = 0; same && node < sparse->count; node++) {
        same = sparse->panels[node].size == sizes[node];
    }
    if (!same) {
        lay_out(sparse, sizes);
    }
    const size_t used = (size_t)(last->values - sparse->values) + (size_t)last->size * last->width;
    memset(sparse->values, 0, used * sizeof *sparse->values);
}

tl_sparse_block tl_sparse_find(tl_sparse *sparse, uint32_t node, uint32_t other)
{
    const panel *p = &sparse->panels[node];
    if (node == other) {
        return (tl_sparse_block){p->values, p->width, 1};
    }
    const bool mirrored = sparse->panels[other].rank < p->rank;
    p = mirrored ? &sparse->panels[other] : p;
    double *at = p->values + p->size;
    for (const uint32_t *later = p->later; *later != (mirrored ? node : other); later++) {
        at += sparse->panels[*later].size;
    }
    return mirrored ? (tl_sparse_block){at, 1, p->width} : (tl_sparse_block){at, p->width, 1};
}

/* Loops over a panel's rows are short, so the functions below are compiled for each usual size. */
#define SIZED static inline __attribute__((always_inline))
#define BY_SIZE(function, p, ...)                                                                  \
    ((p)->size == 1   ? function(p, 1, __VA_ARGS__)                                                \
     : (p)->size == 2 ? function(p, 2, __VA_ARGS__)                                                \
     : (p)->size == 3 ? function(p, 3, __VA_ARGS__)                                                \
     : (p)->size == 4 ? function(p, 4, __VA_ARGS__)                                                \
     : (p)->size == 5 ? function(p, 5, __VA_ARGS__)                                                \
                      : function(p, (p)->size, __VA_ARGS__))

/* Takes from `count` entries of a later row what the panel's columns from `from` on leave there. */
SIZED void subtract(const panel *p, size_t size, const double *weights, size_t from, size_t count,
                    double *target)
{
    for (size_t j = 0; j < count; j++) {
        const double *column = p->values + from + j;
        double sum = target[j];
#pragma GCC unroll 5
        for (size_t k = 0; k < size; k++) {
            sum -= weights[k] * column[k * p->width];
        }
        target[j] = sum;
    }
}

/* The Schur complement. It also divides the panel's columns by the pivots, as it passes them. */
SIZED void update_later(const panel *p, size_t size, const tl_sparse *sparse)
{
    size_t column = size;
    for (size_t a = 0; a < p->later_count; a++) {
        const panel *target = &sparse->panels[p->later[a]];
        for (size_t i = 0; i < target->size; i++, column++) {
            double weights[TL_BLOCK];
#pragma GCC unroll 5
            for (size_t k = 0; k < size; k++) {
                weights[k] = p->values[k * p->width + column] * p->values[k * p->width + k];
            }
            double *row = target->values + i * target->width;
            size_t from = column;
            size_t to = i;
            size_t run = target->size - i;
            const uint32_t *theirs = target->later;
            for (size_t b = a + 1; b < p->later_count; b++, theirs++) {
                if (*theirs != p->later[b]) {
                    subtract(p, size, weights, from, run, row + to);
                    from += run;
                    to += run;
                    for (run = 0; *theirs != p->later[b]; theirs++) {
                        to += sparse->panels[*theirs].size;
                    }
                }
                run += sparse->panels[*theirs].size;
            }
            subtract(p, size, weights, from, run, row + to);
#pragma GCC unroll 5
            for (size_t k = 0; k < size; k++) {
                p->values[k * p->width + column] = weights[k];
            }
        }
    }
}

SIZED void eliminate(const panel *p, size_t size, const tl_sparse *sparse, const double *floors)
{
    const size_t width = p->width;
#pragma GCC unroll 5
    for (size_t k = 0; k < size; k++) {
        double *row = p->values + k * width;
        const double inverse = 1 / tl_max(row[k], floors[k]);
        row[k] = inverse;
        for (size_t i = k + 1; i < size; i++) {
            const double weight = row[i] * inverse;
            double *below = p->values + i * width;
            for (size_t j = i; j < width; j++) {
                below[j] -= weight * row[j];
            }
            row[i] = weight;
        }
    }
    update_later(p, size, sparse);
}

void tl_sparse_factor(tl_sparse *sparse, const double *floors)
{
    for (size_t rank = 0; rank < sparse->count; rank++) {
        const size_t node = sparse->order[rank];
        BY_SIZE(eliminate, &sparse->panels[node], sparse, &floors[node * TL_BLOCK]);
    }
}

SIZED void solve_forward(const panel *p, size_t size, double *own, double *vector)
{
    const size_t width = p->width;
    double x[TL_BLOCK];
#pragma GCC unroll 5
    for (size_t k = 0; k < size; k++) {
        x[k] = own[k];
#pragma GCC unroll 5
        for (size_t i = 0; i < k; i++) {
            x[k] -= p->values[i * width + k] * x[i];
        }
        own[k] = x[k] * p->values[k * width + k];
    }
    for (size_t j = size; j < width; j++) {
        subtract(p, size, x, j, 1, &vector[p->places[j]]);
    }
}

SIZED void solve_back(const panel *p, size_t size, double *own, const double *vector)
{
    const size_t width = p->width;
    double x[TL_BLOCK];
    memcpy(x, own, size * sizeof *x);
    for (size_t j = size; j < width; j++) {
        const double known = vector[p->places[j]];
#pragma GCC unroll 5
        for (size_t k = 0; k < size; k++) {
            x[k] -= p->values[k * width + j] * known;
        }
    }
#pragma GCC unroll 5
    for (size_t left = size; left > 0; left--) {
        const size_t k = left - 1;
        own[k] = x[k];
#pragma GCC unroll 5
        for (size_t i = 0; i < k; i++) {
            x[i] -= p->values[i * width + k] * x[k];
        }
    }
}

void tl_sparse_solve(const tl_sparse *sparse, double *vector)
{
    for (size_t rank = 0; rank < sparse->count; rank++) {
        const size_t node = sparse->order[rank];
        BY_SIZE(solve_forward, &sparse->panels[node], &vector[node * TL_BLOCK], vector);
    }
    for (size_t rank = sparse->count; rank-- > 0;) {
        const size_t node = sparse->order[rank];
        BY_SIZE(solve_back, &sparse->panels[node], &vector[node * TL_BLOCK], vector);
    }
}
