/* Which sheets there are, and where. */
#include "coupling/sheets.h"

#include <stdlib.h>

#include "base/memory.h"

static void list_facets(tl_sheet *sheet, int dimensions)
{
    const tl_deformable_def *def = sheet->def;
    const uint32_t first = (uint32_t)sheet->first;
    const size_t faces = dimensions == 3 ? def->face_count : 0;
    size_t count = faces;
    for (size_t edge = 0; edge < def->edge_count; edge++) {
        count += def->edges[edge].exposed;
    }
    sheet->facets = tl_allocate(count, sizeof *sheet->facets);
    for (size_t face = 0; face < faces; face++) {
        tl_sheet_facet *facet = &sheet->facets[sheet->facet_count++];
        for (int k = 0; k < 3; k++) {
            facet->corners[k] = first + def->faces[face].corners[k];
            facet->edges[k] = def->faces[face].edges[k];
        }
        facet->whole = true;
    }
    for (uint32_t edge = 0; edge < def->edge_count; edge++) {
        const uint32_t *ends = def->edges[edge].ends;
        if (def->edges[edge].exposed) {
            sheet->facets[sheet->facet_count++] =
                (tl_sheet_facet){{first + ends[0], first + ends[1], first + ends[1]},
                                 {edge, edge, edge},
                                 .whole = true};
        }
    }
}

/* An edge counts 1 less its faces, and a vertex 1 less its edges plus its faces. Here that 1 is
 * left out. */
static void sum_counts(const tl_sheet *sheet, int32_t *of_edges, int32_t *of_vertices)
{
    for (size_t i = 0; i < sheet->facet_count; i++) {
        const tl_sheet_facet *facet = &sheet->facets[i];
        const bool segment = tl_facet_is_segment(facet);
        for (int k = 0; facet->whole && k < 3 - segment; k++) {
            of_vertices[facet->corners[k] - sheet->first] += segment ? -1 : 1;
            if (!segment && of_edges[facet->edges[k]]-- == 0) {
                of_vertices[facet->corners[(k + 1) % 3] - sheet->first]--;
                of_vertices[facet->corners[(k + 2) % 3] - sheet->first]--;
            }
        }
    }
}

static void count_cells(tl_sheet *sheet)
{
    int32_t *of_edges = tl_allocate(sheet->def->edge_count, sizeof *of_edges);
    int32_t *of_vertices = tl_allocate(sheet->def->vertex_count, sizeof *of_vertices);
    sum_counts(sheet, of_edges, of_vertices);
    for (size_t i = 0; i < sheet->facet_count; i++) {
        tl_sheet_facet *facet = &sheet->facets[i];
        for (int k = 0; facet->whole && k < 3; k++) {
            int32_t *vertex = &of_vertices[facet->corners[k] - sheet->first];
            facet->corner_counts[k] = 1 + *vertex;
            *vertex = -1;
            if (!tl_facet_is_segment(facet)) {
                facet->edge_counts[k] = 1 + of_edges[facet->edges[k]];
                of_edges[facet->edges[k]] = -1;
            }
        }
    }
    free(of_edges);
    free(of_vertices);
}

static void find_boxes(const tl_sheets *sheets, tl_sheet *sheet)
{
    sheet->bounds = tl_bounds_of(NULL, 0);
    for (size_t i = 0; i < sheet->facet_count; i++) {
        tl_bounds box = tl_bounds_of(NULL, 0);
        for (int k = 0; k < 3; k++) {
            const tl_vec3 now = sheets->position[sheet->facets[i].corners[k]];
            const tl_vec3 before = sheets->before[sheet->facets[i].corners[k]];
            box = tl_bounds_join(box,
                                 (tl_bounds){tl_vec3_min(now, before), tl_vec3_max(now, before)});
        }
        sheet->boxes[i] = box;
        sheet->bounds = tl_bounds_join(sheet->bounds, box);
    }
}

tl_vec3 tl_sheet_normal(const tl_vec3 corners[3], int dimensions)
{
    const tl_vec3 along = tl_vec3_sub(corners[1], corners[0]);
    return dimensions == 2 ? (tl_vec3){along.y, -along.x, 0}
                           : tl_vec3_cross(along, tl_vec3_sub(corners[2], corners[0]));
}

/* A body's skin screens only where the body is thin. */
static void find_screens(const tl_sheets *sheets, size_t id, double reach)
{
    tl_sheet *sheet = &sheets->items[id];
    for (size_t i = 0; i < sheet->facet_count; i++) {
        tl_sheet_facet *facet = &sheet->facets[i];
        facet->screens = tl_facet_parts(facet, sheets->dimensions);
        if (facet->screens && sheet->bulky) {
            const tl_sheet_place middle = {
                {facet->corners[0], facet->corners[1], facet->corners[2]}, {0.5F, 0.25F, 0.25F}};
            const tl_vec3 corners[3] = {sheets->position[facet->corners[0]],
                                        sheets->position[facet->corners[1]],
                                        sheets->position[facet->corners[2]]};
            const tl_vec3 out = tl_vec3_normalize(tl_sheet_normal(corners, sheets->dimensions));
            const tl_vec3 from = tl_sheet_mix(sheets->position, &middle);
            facet->screens =
                tl_sheet_screen(sheets, id, tl_vec3_add_scaled(from, out, -1e-4 * reach),
                                tl_vec3_add_scaled(from, out, -reach)) <= 1;
        }
        sheet->screens |= facet->screens;
    }
}

static size_t fluids_met(const tl_model *model, const tl_deformable_def *def)
{
    size_t count = 0;
    for (size_t i = 0; i < model->fluid_count; i++) {
        count += tl_filters_collide(&def->filter, tl_fluid_filter(&model->fluids[i]));
    }
    return count;
}

static void make_sheet(tl_sheets *sheets, const tl_model *model, size_t id, size_t first)
{
    const tl_deformable_def *def = &model->deformables[id];
    tl_sheet *sheet = &sheets->items[id];
    const size_t met = fluids_met(model, def);
    const bool bulky =
        def->closed && (def->type == TL_DEFORMABLE_SOFT || def->type == TL_DEFORMABLE_SOLID);
    *sheet = (tl_sheet){.def = def,
                        .first = first,
                        .selective = met < model->fluid_count,
                        .closed = def->closed,
                        .bulky = bulky,
                        .radius = bulky ? 0 : def->radius};
    for (size_t i = 0; i < def->vertex_count; i++) {
        sheets->position[first + i] = tl_vec3_sub(tl_first_vertices(def)[i], model->origin);
        sheets->before[first + i] = sheets->position[first + i];
    }
    if (met > 0) {
        list_facets(sheet, sheets->dimensions);
        count_cells(sheet);
    }
    sheet->blur_passes = tl_sheet_blur_passes(sheet, model->particles.spacing);
    tl_sheet_find_shares(sheets, id);
    sheet->present = sheet->facet_count > 0;
    sheet->boxes = tl_allocate(sheet->facet_count, sizeof *sheet->boxes);
    find_boxes(sheets, sheet);
    sheet->tree = tl_tree_build(sheet->boxes, sheet->facet_count);
}

tl_sheets *tl_sheets_create(const tl_model *model, tl_vec3 period, double reach)
{
    size_t vertices = 0;
    size_t met = 0;
    for (size_t id = 0; id < model->deformable_count; id++) {
        vertices += model->deformables[id].vertex_count;
        met += fluids_met(model, &model->deformables[id]);
    }
    if (met == 0) {
        return NULL;
    }
    tl_sheets *sheets = tl_allocate(1, sizeof *sheets);
    *sheets = (tl_sheets){.dimensions = model->dimensions,
                          .period = period,
                          .items = tl_allocate(model->deformable_count, sizeof(tl_sheet)),
                          .count = model->deformable_count,
                          .vertex_count = vertices,
                          .position = tl_allocate(vertices, sizeof(tl_vec3)),
                          .velocity = tl_allocate(vertices, sizeof(tl_vec3)),
                          .shares = tl_allocate(vertices, sizeof(double)),
                          .blurred = tl_allocate(vertices, sizeof(tl_vec3)),
                          .jolts = tl_allocate(vertices, sizeof(float)),
                          .before = tl_allocate(vertices, sizeof(tl_vec3))};
    for (size_t id = 0, first = 0; id < sheets->count; id++) {
        make_sheet(sheets, model, id, first);
        find_screens(sheets, id, reach);
        sheets->screens |= sheets->items[id].screens;
        first += model->deformables[id].vertex_count;
    }
    return sheets;
}

void tl_sheets_destroy(tl_sheets *sheets)
{
    if (sheets == NULL) {
        return;
    }
    for (size_t id = 0; id < sheets->count; id++) {
        free(sheets->items[id].facets);
        free(sheets->items[id].boxes);
        tl_tree_free(&sheets->items[id].tree);
    }
    free(sheets->items);
    free(sheets->position);
    free(sheets->velocity);
    free(sheets->before);
    free(sheets->shares);
    free(sheets->blurred);
    free(sheets->jolts);
    free(sheets);
}

void tl_sheet_follow(tl_sheets *sheets, size_t id)
{
    tl_sheet *sheet = &sheets->items[id];
    find_boxes(sheets, sheet);
    tl_tree_refit(&sheet->tree, sheet->boxes);
}

void tl_sheet_tear(tl_sheets *sheets, size_t id, const int64_t *torn)
{
    tl_sheet *sheet = &sheets->items[id];
    bool changed = false;
    for (size_t i = 0; i < sheet->facet_count; i++) {
        tl_sheet_facet *facet = &sheet->facets[i];
        if (facet->whole &&
            (torn[facet->edges[0]] | torn[facet->edges[1]] | torn[facet->edges[2]]) != 0) {
            facet->whole = false;
            changed = true;
        }
    }
    if (changed) {
        sheet->closed = false;
        count_cells(sheet);
        tl_sheet_find_shares(sheets, id);
    }
}

void tl_sheets_visit(const tl_sheets *sheets, const tl_filter *viewer, tl_bounds region,
                     tl_sheet_visitor *visit, void *context)
{
    /* A sheet that lies across more periods than this is met only in the first of them. */
    const double most_periods = 8;
    for (size_t id = 0; id < sheets->count; id++) {
        const tl_sheet *sheet = &sheets->items[id];
        if (!sheet->present ||
            (viewer != NULL && !tl_filters_collide(viewer, &sheet->def->filter))) {
            continue;
        }
        const tl_bounds own = tl_bounds_widen(sheet->bounds, sheet->radius);
        tl_vec3 first = {0, 0, 0};
        int counts[3];
        for (int axis = 0; axis < 3; axis++) {
            const double period = tl_vec3_at(sheets->period, axis);
            const double low = tl_vec3_at(own.min, axis) - tl_vec3_at(region.max, axis);
            const double high = tl_vec3_at(own.max, axis) - tl_vec3_at(region.min, axis);
            counts[axis] = low <= 0 && high >= 0;
            if (period > 0) {
                const double count = floor(high / period) - ceil(low / period) + 1;
                counts[axis] = count >= 1 ? (int)tl_min(count, most_periods) : 0;
                tl_vec3_set(&first, axis, ceil(low / period) * period);
            }
        }
        for (int n = 0; n < counts[0] * counts[1] * counts[2]; n++) {
            const int steps[3] = {n % counts[0], n / counts[0] % counts[1],
                                  n / counts[0] / counts[1]};
            visit(context, id,
                  (tl_vec3){first.x + steps[0] * sheets->period.x,
                            first.y + steps[1] * sheets->period.y,
                            first.z + steps[2] * sheets->period.z});
        }
    }
}
