/* The feet of a point on a sheet. Each face, edge and vertex adds its count to the cell that its
 * nearest point lies within, and nearly all cancel there. Rounding may choose a neighbouring cell,
 * but that lies as far away, so the sum over the feet is right whatever it does. */
#include "base/memory.h"
#include "coupling/sheets.h"

static double share_along(tl_vec3 from, tl_vec3 to, tl_vec3 point)
{
    const tl_vec3 way = tl_vec3_sub(to, from);
    const double ahead = tl_vec3_dot(way, tl_vec3_sub(point, from));
    const double squared = tl_vec3_dot(way, way);
    return ahead <= 0 ? 0 : ahead >= squared ? 1 : ahead / squared;
}

static tl_vec3 offset_from(const tl_vec3 corners[3], const double weights[3], tl_vec3 point)
{
    tl_vec3 offset = tl_vec3_sub(point, corners[0]);
    offset = tl_vec3_add_scaled(offset, tl_vec3_sub(corners[0], corners[1]), weights[1]);
    return tl_vec3_add_scaled(offset, tl_vec3_sub(corners[0], corners[2]), weights[2]);
}

/* On the edge opposite a corner. */
static void nearest_on_edge(const tl_vec3 corners[3], int opposite, tl_vec3 point,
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

typedef struct foot_search {
    const tl_sheets *sheets;
    const tl_sheet *sheet;
    tl_vec3 point;
    double squared_reach;
    tl_sheet_feet *feet;
    tl_sheet_foot nearest;
} foot_search;

static size_t cell_of(const tl_sheet_facet *facet, size_t index, const double weights[3])
{
    const int zeros = (weights[0] == 0) + (weights[1] == 0) + (weights[2] == 0);
    if (zeros == 2) {
        return 3 * (size_t)facet->corners[weights[0] != 0 ? 0 : weights[1] != 0 ? 1 : 2];
    }
    return zeros == 0 ? 3 * index + 2
                      : 3 * (size_t)facet->edges[weights[0] == 0   ? 0
                                                 : weights[1] == 0 ? 1
                                                                   : 2] +
                            1;
}

static tl_sheet_place place_of(const tl_sheet_facet *facet, const double weights[3])
{
    return (tl_sheet_place){{facet->corners[0], facet->corners[1], facet->corners[2]},
                            {(float)weights[0], (float)weights[1], (float)weights[2]}};
}

/* Returns whether it is within reach. Distances are squared until the search ends. */
static bool add_foot(const foot_search *search, size_t index, const tl_vec3 corners[3],
                     const double weights[3], int32_t count)
{
    const tl_vec3 offset = offset_from(corners, weights, search->point);
    const double squared = tl_vec3_dot(offset, offset);
    if (!(squared < search->squared_reach)) {
        return false;
    }
    tl_sheet_feet *feet = search->feet;
    const tl_sheet_facet *facet = &search->sheet->facets[index];
    const size_t cell = cell_of(facet, index, weights);
    for (size_t n = feet->count; n-- > 0;) {
        if (feet->items[n].cell == cell) {
            feet->items[n].count += count;
            if (feet->items[n].count == 0) {
                feet->items[n] = feet->items[--feet->count];
            }
            return true;
        }
    }
    if (feet->count == feet->capacity) {
        feet->items =
            tl_reserve(feet->items, &feet->capacity, feet->count + 1, sizeof *feet->items);
    }
    feet->items[feet->count++] =
        (tl_sheet_foot){place_of(facet, weights), cell, count, squared, offset};
    return true;
}

static void find_nearest(const foot_search *search, const tl_sheet_facet *facet, tl_vec3 corners[3],
                         double weights[3])
{
    for (int k = 0; k < 3; k++) {
        corners[k] = search->sheets->position[facet->corners[k]];
    }
    if (tl_facet_is_segment(facet)) {
        nearest_on_edge(corners, 2, search->point, weights);
    } else {
        tl_facet_nearest(corners, search->point, weights);
    }
}

static void add_facet(void *context, size_t index)
{
    const foot_search *search = context;
    const tl_sheet_facet *facet = &search->sheet->facets[index];
    if (!facet->whole) {
        return;
    }
    tl_vec3 corners[3];
    double weights[3];
    find_nearest(search, facet, corners, weights);
    if (!add_foot(search, index, corners, weights, 1)) {
        return;
    }
    for (int k = 0; k < 3; k++) {
        if (facet->edge_counts[k] != 0) {
            nearest_on_edge(corners, k, search->point, weights);
            add_foot(search, index, corners, weights, facet->edge_counts[k]);
        }
        if (facet->corner_counts[k] != 0) {
            add_foot(search, index, corners, (double[3]){k == 0, k == 1, k == 2},
                     facet->corner_counts[k]);
        }
    }
}

void tl_sheet_feet_find(const tl_sheets *sheets, size_t id, tl_vec3 point, double reach,
                        tl_sheet_feet *feet)
{
    foot_search search = {sheets, &sheets->items[id], point, reach * reach, .feet = feet};
    feet->count = 0;
    tl_tree_visit(&search.sheet->tree, tl_bounds_widen((tl_bounds){point, point}, reach), add_facet,
                  &search);
    for (size_t n = 0; n < feet->count; n++) {
        tl_sheet_foot foot = feet->items[n];
        foot.distance = sqrt(foot.distance);
        size_t place = n;
        for (; place > 0 && feet->items[place - 1].distance > foot.distance; place--) {
            feet->items[place] = feet->items[place - 1];
        }
        feet->items[place] = foot;
    }
}

static void keep_nearest(void *context, size_t index)
{
    foot_search *search = context;
    const tl_sheet_facet *facet = &search->sheet->facets[index];
    tl_vec3 corners[3];
    double weights[3];
    find_nearest(search, facet, corners, weights);
    const tl_vec3 offset = offset_from(corners, weights, search->point);
    if (facet->whole && tl_vec3_dot(offset, offset) < search->squared_reach) {
        search->squared_reach = tl_vec3_dot(offset, offset);
        search->nearest = (tl_sheet_foot){place_of(facet, weights), cell_of(facet, index, weights),
                                          1, sqrt(search->squared_reach), offset};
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
