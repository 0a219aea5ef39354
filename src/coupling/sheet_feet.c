/* The feet of a point on a sheet. Each face, edge and vertex adds its count to the cell that its
 * nearest point lies within, and nearly all cancel there. Rounding may choose a neighbouring cell,
 * but that lies as far away, so the sum over the feet is right whatever it does. */
#include <stdlib.h>

#include "base/memory.h"
#include "coupling/sheets.h"

static inline double share_along(tl_vec3 from, tl_vec3 to, tl_vec3 point)
{
    const tl_vec3 way = tl_vec3_sub(to, from);
    const double ahead = tl_vec3_dot(way, tl_vec3_sub(point, from));
    const double squared = tl_vec3_dot(way, way);
    return ahead <= 0 ? 0 : ahead >= squared ? 1 : ahead / squared;
}

static inline tl_vec3 offset_from(const tl_vec3 corners[3], const double weights[3], tl_vec3 point)
{
    tl_vec3 offset = tl_vec3_sub(point, corners[0]);
    offset = tl_vec3_add_scaled(offset, tl_vec3_sub(corners[0], corners[1]), weights[1]);
    return tl_vec3_add_scaled(offset, tl_vec3_sub(corners[0], corners[2]), weights[2]);
}

/* On the edge opposite a corner. */
static inline void nearest_on_edge(const tl_vec3 corners[3], int opposite, tl_vec3 point,
                                   double weights[3])
{
    const int from = (opposite + 1) % 3;
    const int to = (opposite + 2) % 3;
    weights[opposite] = 0;
    weights[to] = share_along(corners[from], corners[to], point);
    weights[from] = 1 - weights[to];
}

void tl_facet_nearest(const tl_vec3 corners[3], tl_vec3 point, double weights[3])
{
    const tl_vec3 u = tl_vec3_sub(corners[1], corners[0]);
    const tl_vec3 v = tl_vec3_sub(corners[2], corners[0]);
    const tl_vec3 w = tl_vec3_sub(point, corners[0]);
    const double uu = tl_vec3_dot(u, u);
    const double uv = tl_vec3_dot(u, v);
    const double vv = tl_vec3_dot(v, v);
    const double whole = uu * vv - uv * uv;
    double inner[3] = {0, vv * tl_vec3_dot(u, w) - uv * tl_vec3_dot(v, w),
                       uu * tl_vec3_dot(v, w) - uv * tl_vec3_dot(u, w)};
    inner[0] = whole - inner[1] - inner[2];
    const bool sliver = !(whole > 1e-12 * uu * vv);
    double least = HUGE_VAL;
    bool outside = false;
    for (int k = 2; k >= 0; k--) {
        if (inner[k] > 0 && !sliver) {
            continue;
        }
        double trial[3];
        nearest_on_edge(corners, k, point, trial);
        const tl_vec3 offset = offset_from(corners, trial, point);
        if (!outside || tl_vec3_dot(offset, offset) < least) {
            least = tl_vec3_dot(offset, offset);
            weights[0] = trial[0];
            weights[1] = trial[1];
            weights[2] = trial[2];
        }
        outside = true;
    }
    for (int k = 0; !outside && k < 3; k++) {
        weights[k] = inner[k] / whole;
    }
}

/* The cells of a facet: its corners, the edges opposite those, and its inside. */
enum {
    FIRST_EDGE = 3,
    INSIDE = 6,
    CELLS
};

typedef struct tl_sheet_cell {
    size_t number; /* among the sheet's */
    uint32_t facet;
    int own; /* among the facet's */
} tl_sheet_cell;

typedef struct foot_search {
    const tl_sheets *sheets;
    const tl_sheet *sheet;
    tl_vec3 point;
    double squared_reach;
    tl_sheet_feet *feet;
    size_t cell_count;
    tl_sheet_foot nearest;
} foot_search;

/* Whether the facet is whole, and its box within reach. */
static inline bool may_reach(const foot_search *search, size_t index)
{
    const tl_bounds *box = &search->sheet->boxes[index];
    const tl_vec3 gap =
        tl_vec3_sub(search->point, tl_vec3_min(tl_vec3_max(search->point, box->min), box->max));
    return tl_vec3_dot(gap, gap) < search->squared_reach && search->sheet->facets[index].whole;
}

static inline int cell_along(double ahead, double squared, int from, int to)
{
    return ahead <= 0 ? from : ahead >= squared ? to : FIRST_EDGE + 3 - from - to;
}

/* Adds the facet's counts to the cells that hold the nearest points of it and of its edges. */
static inline void spread_counts(const foot_search *search, const tl_sheet_facet *facet,
                                 int32_t counts[CELLS])
{
    const tl_vec3 *position = search->sheets->position;
    const tl_vec3 u = tl_vec3_sub(position[facet->corners[1]], position[facet->corners[0]]);
    const tl_vec3 v = tl_vec3_sub(position[facet->corners[2]], position[facet->corners[0]]);
    const tl_vec3 w = tl_vec3_sub(search->point, position[facet->corners[0]]);
    const double uu = tl_vec3_dot(u, u);
    const double uv = tl_vec3_dot(u, v);
    const double vv = tl_vec3_dot(v, v);
    const double uw = tl_vec3_dot(u, w);
    const double vw = tl_vec3_dot(v, w);
    const int edges[3] = {cell_along(vw - uw - uv + uu, uu - 2 * uv + vv, 1, 2),
                          cell_along(vw, vv, 0, 2), cell_along(uw, uu, 0, 1)};
    double inner[3] = {0, vv * uw - uv * vw, uu * vw - uv * uw};
    inner[0] = uu * vv - uv * uv - inner[1] - inner[2];
    int own = INSIDE;
    for (int k = 0; k < 3; k++) {
        own = edges[k] == FIRST_EDGE + k && inner[k] <= 0 ? FIRST_EDGE + k : own;
        own = edges[(k + 1) % 3] == k && edges[(k + 2) % 3] == k ? k : own;
        counts[k] += facet->corner_counts[k];
        counts[edges[k]] += facet->edge_counts[k];
    }
    counts[tl_facet_is_segment(facet) ? edges[2] : own]++;
}

static void count_facet(void *context, size_t index)
{
    foot_search *search = context;
    const tl_sheet_facet *facet = &search->sheet->facets[index];
    tl_sheet_feet *feet = search->feet;
    int32_t counts[CELLS] = {0};
    if (!may_reach(search, index)) {
        return;
    }
    spread_counts(search, facet, counts);
    if (search->cell_count + CELLS > feet->cell_capacity) {
        feet->cells = tl_reserve(feet->cells, &feet->cell_capacity, search->cell_count + CELLS,
                                 sizeof *feet->cells);
    }
    for (int own = 0; own < CELLS; own++) {
        if (counts[own] != 0) {
            const size_t number = own < FIRST_EDGE
                                      ? 3 * (facet->corners[own] - search->sheet->first)
                                  : own < INSIDE ? 3 * (size_t)facet->edges[own - FIRST_EDGE] + 1
                                                 : 3 * index + 2;
            feet->cells[search->cell_count] = (tl_sheet_cell){number, (uint32_t)index, own};
            search->cell_count += feet->sums[number] == 0;
            feet->sums[number] += counts[own];
        }
    }
}

/* The nearest point of a cell. Its distance is squared. */
static tl_sheet_foot foot_in(const foot_search *search, size_t index, int own)
{
    const tl_sheet_facet *facet = &search->sheet->facets[index];
    const tl_vec3 *position = search->sheets->position;
    const tl_vec3 corners[3] = {position[facet->corners[0]], position[facet->corners[1]],
                                position[facet->corners[2]]};
    double weights[3] = {own == 0, own == 1, own == 2};
    if (own == INSIDE) {
        tl_facet_nearest(corners, search->point, weights);
    } else if (own >= FIRST_EDGE) {
        nearest_on_edge(corners, own - FIRST_EDGE, search->point, weights);
    }
    const tl_vec3 offset = offset_from(corners, weights, search->point);
    return (tl_sheet_foot){{{facet->corners[0], facet->corners[1], facet->corners[2]},
                            {(float)weights[0], (float)weights[1], (float)weights[2]}},
                           1,
                           tl_vec3_dot(offset, offset),
                           offset};
}

static void insert(tl_sheet_feet *feet, tl_sheet_foot foot)
{
    feet->items = tl_reserve(feet->items, &feet->capacity, feet->count + 1, sizeof foot);
    size_t place = feet->count++;
    for (; place > 0 && feet->items[place - 1].distance > foot.distance; place--) {
        feet->items[place] = feet->items[place - 1];
    }
    feet->items[place] = foot;
}

static void make_room(tl_sheet_feet *feet, const tl_sheet *sheet)
{
    const size_t count =
        3 * (sheet->def->vertex_count + sheet->def->edge_count + sheet->facet_count);
    if (count > feet->sum_count) {
        free(feet->sums);
        feet->sums = tl_allocate(count, sizeof *feet->sums);
        feet->sum_count = count;
    }
}

void tl_sheet_feet_find(const tl_sheets *sheets, size_t id, tl_vec3 point, double reach,
                        tl_sheet_feet *feet)
{
    foot_search search = {sheets, &sheets->items[id], point, reach * reach, .feet = feet};
    make_room(feet, search.sheet);
    feet->count = 0;
    tl_tree_visit(&search.sheet->tree, tl_bounds_widen((tl_bounds){point, point}, reach),
                  count_facet, &search);
    for (size_t n = 0; n < search.cell_count; n++) {
        const tl_sheet_cell *cell = &feet->cells[n];
        if (feet->sums[cell->number] == 0) {
            continue;
        }
        tl_sheet_foot foot = foot_in(&search, cell->facet, cell->own);
        foot.count = feet->sums[cell->number];
        feet->sums[cell->number] = 0;
        if (foot.distance < search.squared_reach) {
            foot.distance = sqrt(foot.distance);
            insert(feet, foot);
        }
    }
}

void tl_sheet_feet_free(tl_sheet_feet *feet)
{
    free(feet->items);
    free(feet->cells);
    free(feet->sums);
}

static void keep_nearest(void *context, size_t index)
{
    foot_search *search = context;
    if (may_reach(search, index)) {
        const tl_sheet_foot foot = foot_in(search, index, INSIDE);
        if (foot.distance < search->squared_reach) {
            search->squared_reach = foot.distance;
            search->nearest = foot;
            search->nearest.distance = sqrt(foot.distance);
        }
    }
}

tl_sheet_foot tl_sheet_nearest(const tl_sheets *sheets, size_t id, tl_vec3 point, double reach)
{
    foot_search search = {sheets, &sheets->items[id], point, reach * reach,
                          .nearest.distance = reach};
    tl_tree_visit(&search.sheet->tree, tl_bounds_widen((tl_bounds){point, point}, reach),
                  keep_nearest, &search);
    return search.nearest;
}
