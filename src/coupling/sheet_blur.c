/* A sheet whose mesh is as fine as the particles, or finer. Each would load a few vertices, and the
 * light ones between would rattle against it. So loads are spread, and velocities averaged, over
 * about a spacing. In each pass a vertex takes the mean of the middles of its facets. */
#include <string.h>

#include "base/memory.h"
#include "coupling/sheets.h"

/* For each squared spacing over the squared mean edge. With half as many, a cloth without damping
 * whose cells are a little under a spacing can still blow up. */
static const double passes_a_square = 1.5;
static const double most_passes = 100;

int tl_sheet_blur_passes(const tl_sheet *sheet, double spacing)
{
    double sum = 0;
    for (size_t i = 0; i < sheet->facet_count; i++) {
        for (int k = 0; k < 3; k++) {
            sum += tl_edge_length(sheet->def, sheet->facets[i].edges[k]);
        }
    }
    const double edges = sum > 0 ? spacing * 3 * (double)sheet->facet_count / sum : 0;
    return (int)tl_min(passes_a_square * edges * edges, most_passes);
}

static void pass_over(const tl_sheet *sheet, const tl_vec3 *from, tl_vec3 *to)
{
    for (size_t i = 0; i < sheet->facet_count; i++) {
        const tl_sheet_facet *facet = &sheet->facets[i];
        const int count = facet->whole ? 3 - tl_facet_is_segment(facet) : 0;
        tl_vec3 sum = {0, 0, 0};
        for (int k = 0; k < count; k++) {
            sum = tl_vec3_add(sum, from[facet->corners[k]]);
        }
        for (int k = 0; k < count; k++) {
            to[facet->corners[k]] =
                tl_vec3_add_scaled(to[facet->corners[k]], sum, count == 3 ? 1.0 / 3 : 0.5);
        }
    }
}

/* Spreading is the transpose of averaging, so the two together keep momentum and work. */
static void blur(const tl_sheets *sheets, size_t id, tl_vec3 *values, bool spreads)
{
    const tl_sheet *sheet = &sheets->items[id];
    const size_t end = sheet->first + sheet->def->vertex_count;
    for (int pass = 0; pass < sheet->blur_passes; pass++) {
        for (size_t vertex = sheet->first; vertex < end; vertex++) {
            const double share = sheets->shares[vertex];
            sheets->blurred[vertex] = tl_vec3_scale(values[vertex], spreads ? share : 1);
            values[vertex] = share > 0 ? (tl_vec3){0, 0, 0} : values[vertex];
        }
        pass_over(sheet, sheets->blurred, values);
        for (size_t vertex = sheet->first; vertex < end && !spreads; vertex++) {
            const double share = sheets->shares[vertex];
            values[vertex] = tl_vec3_scale(values[vertex], share > 0 ? share : 1);
        }
    }
}

void tl_sheet_average(const tl_sheets *sheets, size_t id, tl_vec3 *by_vertex)
{
    blur(sheets, id, by_vertex, false);
}

void tl_sheet_spread(const tl_sheets *sheets, size_t id, tl_vec3 *by_vertex)
{
    blur(sheets, id, by_vertex, true);
}

void tl_sheet_find_shares(const tl_sheets *sheets, size_t id)
{
    const tl_sheet *sheet = &sheets->items[id];
    double *shares = sheets->shares;
    memset(shares + sheet->first, 0, sheet->def->vertex_count * sizeof *shares);
    for (size_t i = 0; i < sheet->facet_count; i++) {
        const tl_sheet_facet *facet = &sheet->facets[i];
        for (int k = 0; facet->whole && k < 3 - tl_facet_is_segment(facet); k++) {
            shares[facet->corners[k]]++;
        }
    }
    for (size_t i = sheet->first; i < sheet->first + sheet->def->vertex_count; i++) {
        shares[i] = shares[i] > 0 ? 1 / shares[i] : 0;
    }
}
