/* Points, lines and ways against sheets. */
#include "coupling/sheets.h"

enum {
    HALVINGS = 24, /* of the time at which a point meets a moving facet's plane */
    MOST_TRIES = 8 /* at a place that the way from the start does reach */
};

/* Of a facet's size: by how much it is widened, so that no line slips between two. */
static const double overlap = 1e-4;

typedef struct question {
    const tl_sheets *sheets;
    const tl_sheet *sheet; /* the one being asked */
    tl_vec3 from, to;
    double reach;
    double first; /* the share of the way */
    size_t count;
} question;

static void corners_of(const tl_vec3 *by_vertex, const tl_sheet_facet *facet, tl_vec3 corners[3])
{
    for (int k = 0; k < 3; k++) {
        corners[k] = by_vertex[facet->corners[k]];
    }
}

static double height_over(const tl_vec3 corners[3], tl_vec3 point, int dimensions)
{
    return tl_vec3_dot(tl_sheet_normal(corners, dimensions), tl_vec3_sub(point, corners[0]));
}

static tl_vec3 between(tl_vec3 from, tl_vec3 to, double share)
{
    return tl_vec3_add_scaled(from, tl_vec3_sub(to, from), share);
}

static tl_vec3 point_on(const tl_vec3 corners[3], const double weights[3])
{
    const tl_vec3 point = between(corners[0], corners[1], weights[1]);
    return tl_vec3_add_scaled(point, tl_vec3_sub(corners[2], corners[0]), weights[2]);
}

/* Whether a point in a facet's plane lies on it, or off it by at most `margin` of its size. */
static bool lies_on(const tl_vec3 corners[3], tl_vec3 point, double margin, double weights[3])
{
    tl_facet_nearest(corners, point, weights);
    return tl_vec3_length(tl_vec3_sub(point, point_on(corners, weights))) <=
           margin * tl_vec3_length(tl_vec3_sub(corners[1], corners[0]));
}

static void note_near(void *context, size_t id, tl_vec3 shift)
{
    question *it = context;
    it->count += (size_t)tl_sheet_nearest(it->sheets, id, tl_vec3_add(it->from, shift),
                                          it->reach + it->sheets->items[id].radius)
                     .count;
}

bool tl_sheets_near(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 point, double reach)
{
    question it = {sheets, .from = point, .reach = reach};
    if (sheets != NULL) {
        tl_sheets_visit(sheets, viewer, tl_bounds_widen((tl_bounds){point, point}, reach),
                        note_near, &it);
    }
    return it.count > 0;
}

/* Here `reach` is the margin of a facet. */
static void cross_facet(void *context, size_t index)
{
    question *it = context;
    const int dimensions = it->sheets->dimensions;
    const tl_sheet_facet *facet = &it->sheet->facets[index];
    tl_vec3 corners[3];
    double weights[3];
    corners_of(it->sheets->position, facet, corners);
    const double start = height_over(corners, it->from, dimensions);
    const double end = height_over(corners, it->to, dimensions);
    if (tl_facet_parts(facet, dimensions) && (start < 0) != (end < 0) &&
        lies_on(corners, between(it->from, it->to, start / (start - end)), it->reach, weights)) {
        it->first = tl_min(it->first, start / (start - end));
        it->count++;
    }
}

static question cross(const tl_sheets *sheets, size_t id, tl_vec3 from, tl_vec3 to, double margin)
{
    question it = {sheets, &sheets->items[id], from, to, margin, .first = HUGE_VAL};
    tl_tree_visit(&it.sheet->tree, (tl_bounds){tl_vec3_min(from, to), tl_vec3_max(from, to)},
                  cross_facet, &it);
    return it;
}

double tl_sheet_screen(const tl_sheets *sheets, size_t id, tl_vec3 from, tl_vec3 to)
{
    return cross(sheets, id, from, to, overlap).first;
}

static void note_screen(void *context, size_t id, tl_vec3 shift)
{
    question *it = context;
    it->first = tl_min(it->first, tl_sheet_screen(it->sheets, id, tl_vec3_add(it->from, shift),
                                                  tl_vec3_add(it->to, shift)));
}

double tl_sheets_screen(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 from, tl_vec3 to)
{
    question it = {sheets, .from = from, .to = to, .first = HUGE_VAL};
    if (sheets != NULL) {
        tl_sheets_visit(sheets, viewer, (tl_bounds){tl_vec3_min(from, to), tl_vec3_max(from, to)},
                        note_screen, &it);
    }
    return it.first;
}

/* The line out is a little aslant, so that it meets no edge of a mesh that lies on a lattice. */
bool tl_sheet_encloses(const tl_sheets *sheets, size_t id, tl_vec3 point)
{
    const tl_sheet *sheet = &sheets->items[id];
    if (!sheet->closed || !tl_bounds_overlap(sheet->bounds, (tl_bounds){point, point})) {
        return false;
    }
    const tl_vec3 way = {1, 0.0137281, sheets->dimensions == 3 ? 0.0071953 : 0};
    const tl_vec3 out =
        tl_vec3_add_scaled(point, way, 2 * (sheet->bounds.max.x - sheet->bounds.min.x));
    return cross(sheets, id, point, out, 1e-11).count % 2 == 1;
}

static void note_burial(void *context, size_t id, tl_vec3 shift)
{
    question *it = context;
    it->count += it->sheets->items[id].bulky &&
                 tl_sheet_encloses(it->sheets, id, tl_vec3_add(it->from, shift));
}

bool tl_sheets_bury(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 point)
{
    question it = {sheets, .from = point};
    if (sheets != NULL) {
        tl_sheets_visit(sheets, viewer, (tl_bounds){point, point}, note_burial, &it);
    }
    return it.count > 0;
}

typedef struct sweep {
    const tl_sheets *sheets;
    const tl_sheet *sheet;
    tl_vec3 from, to, shift;
    double first; /* the share of the way at which it first meets a facet */
    tl_vec3 place,
        out; /* where that point of the facet is now, and the side that it was met from */
} sweep;

static tl_vec3 sweep_to(const sweep *it, const tl_vec3 before[3], const tl_vec3 now[3],
                        double share, tl_vec3 corners[3])
{
    for (int k = 0; k < 3; k++) {
        corners[k] = between(before[k], now[k], share);
    }
    return tl_vec3_add(between(it->from, it->to, share), it->shift);
}

static void sweep_facet(void *context, size_t index)
{
    sweep *it = context;
    const int dimensions = it->sheets->dimensions;
    const tl_sheet_facet *facet = &it->sheet->facets[index];
    tl_vec3 before[3];
    tl_vec3 now[3];
    corners_of(it->sheets->before, facet, before);
    corners_of(it->sheets->position, facet, now);
    const bool behind = height_over(before, tl_vec3_add(it->from, it->shift), dimensions) < 0;
    if (!tl_facet_parts(facet, dimensions) ||
        behind == (height_over(now, tl_vec3_add(it->to, it->shift), dimensions) < 0)) {
        return;
    }
    tl_vec3 corners[3];
    tl_vec3 point = it->from;
    double share = 0;
    double stride = 1;
    for (int n = 0; n < HALVINGS; n++) {
        stride /= 2;
        point = sweep_to(it, before, now, share + stride, corners);
        share += (height_over(corners, point, dimensions) < 0) == behind ? stride : 0;
    }
    double weights[3];
    if (share < it->first && lies_on(corners, point, overlap, weights)) {
        it->first = share;
        it->place = tl_vec3_sub(point_on(now, weights), it->shift);
        it->out =
            tl_vec3_scale(tl_vec3_normalize(tl_sheet_normal(now, dimensions)), behind ? -1 : 1);
    }
}

static tl_bounds way_of(const sweep *it, tl_vec3 shift)
{
    return (tl_bounds){tl_vec3_add(tl_vec3_min(it->from, it->to), shift),
                       tl_vec3_add(tl_vec3_max(it->from, it->to), shift)};
}

static void sweep_sheet(void *context, size_t id, tl_vec3 shift)
{
    sweep *it = context;
    it->sheet = &it->sheets->items[id];
    it->shift = shift;
    tl_tree_visit(&it->sheet->tree, way_of(it, shift), sweep_facet, it);
}

/* In a fold, the place off one facet may lie behind the next, so each try keeps less clearance. */
bool tl_sheets_hold_back(const tl_sheets *sheets, const tl_filter *viewer, tl_vec3 from,
                         tl_vec3 *to, double clearance)
{
    int tries = 0;
    for (; sheets != NULL && tries < MOST_TRIES; tries++) {
        sweep it = {sheets, .from = from, .to = *to, .first = HUGE_VAL};
        tl_sheets_visit(sheets, viewer, way_of(&it, (tl_vec3){0, 0, 0}), sweep_sheet, &it);
        if (it.first > 1) {
            break;
        }
        *to = tl_vec3_add_scaled(it.place, it.out, clearance);
        clearance /= 2;
    }
    return tries > 0;
}
