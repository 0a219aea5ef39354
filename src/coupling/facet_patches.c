/* Takes the facets near a region from their shape's frame to the region's. That is done in doubles,
 * so a facet may be of any size and at any distance from the origin. */
#include "coupling/facet_patches.h"

#include "base/matrix.h"
#include "base/memory.h"

enum {
    WIDEST_VECTOR = 16
};

typedef struct facet_search {
    const tl_patch_search *search;
    double reach;    /* m */
    tl_basis basis;  /* of the shape */
    tl_vec3 center;  /* the query's, in the shape's frame */
    tl_vec3 middle;  /* and that of its region */
    tl_vec3 half;    /* of the region's edges, along the world's axes */
    double scale;    /* units a metre */
    uint32_t panel;  /* of the patch being made */
    tl_patch patch;  /* which has no facets until one is near */
    tl_vec3 normals; /* the sum of theirs, in the shape's frame */
} facet_search;

/* Puts the patch's facets between two planes, and in a box. */
static void find_slab(facet_search *finder)
{
    tl_patch *patch = &finder->patch;
    const tl_patch_facet *facets = finder->search->patches->facets + patch->first_facet;
    const tl_vec3 *vertices = finder->search->surface->facets->vertices;
    const tl_vec3 normal = tl_vec3_normalize(finder->normals);
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (size_t i = 0; i < patch->facet_count; i++) {
        for (int k = 0; k < 3; k++) {
            const double height = tl_vec3_dot(normal, vertices[facets[i].source->corners[k]]);
            low = tl_min(low, height);
            high = tl_max(high, height);
        }
    }
    const tl_patches *patches = finder->search->patches;
    for (int axis = 0; axis < 3; axis++) {
        float least = HUGE_VALF;
        float greatest = -HUGE_VALF;
        for (size_t i = patch->first_facet; i < patches->facet_count; i++) {
            least = patches->facet_low[axis][i] < least ? patches->facet_low[axis][i] : least;
            greatest =
                patches->facet_high[axis][i] > greatest ? patches->facet_high[axis][i] : greatest;
        }
        patch->box[0][axis] = least;
        patch->box[1][axis] = greatest;
    }
    const double center = tl_vec3_dot(normal, finder->center);
    tl_vec3_store(patch->axes[0], tl_basis_apply(&finder->basis, normal));
    patch->low[0] = (float)((low - center) * finder->scale);
    patch->high[0] = (float)((high - center) * finder->scale);
}

static void finish_patch(facet_search *finder)
{
    tl_patch *patch = &finder->patch;
    if (patch->facet_count > 0) {
        find_slab(finder);
        tl_patch_search_add(finder->search, *patch);
    }
    patch->first_facet += patch->facet_count;
    patch->facet_count = 0;
    patch->screens = false;
}

static void make_room(tl_patches *patches)
{
    if (patches->facet_count < patches->facet_capacity) {
        return;
    }
    patches->facets = tl_reserve(patches->facets, &patches->facet_capacity,
                                 patches->facet_count + 1, sizeof *patches->facets);
    const size_t rows = patches->facet_capacity + WIDEST_VECTOR;
    for (int axis = 0; axis < 3; axis++) {
        patches->facet_low[axis] = tl_resize(patches->facet_low[axis], rows, sizeof(float));
        patches->facet_high[axis] = tl_resize(patches->facet_high[axis], rows, sizeof(float));
        for (size_t i = patches->facet_count; i < rows; i++) {
            patches->facet_low[axis][i] = patches->facet_high[axis][i] = 0;
        }
    }
}

/* `inverse_lengths` times `unit` are those of the edges between `corners`. */
static void frame_facet(tl_patch_facet *made, const tl_vec3 corners[3], tl_vec3 normal,
                        const double inverse_lengths[3], double unit)
{
    const tl_vec3 u = tl_vec3_scale(tl_vec3_sub(corners[1], corners[0]), inverse_lengths[0] * unit);
    const tl_vec3 axes[3] = {u, tl_vec3_cross(normal, u), normal};
    double at[3][2];
    for (int i = 0; i < 3; i++) {
        made->axes[i][0] = (float)axes[i].x;
        made->axes[i][1] = (float)axes[i].y;
        made->axes[i][2] = (float)axes[i].z;
        at[i][0] = tl_vec3_dot(corners[i], axes[0]);
        at[i][1] = tl_vec3_dot(corners[i], axes[1]);
    }
    made->offset = (float)tl_vec3_dot(corners[0], normal);
    for (int i = 0; i < 3; i++) {
        const double *from = at[i];
        const double *to = at[i == 2 ? 0 : i + 1];
        const double x = (to[0] - from[0]) * (inverse_lengths[i] * unit);
        const double y = (to[1] - from[1]) * (inverse_lengths[i] * unit);
        made->edges[i] = (tl_patch_edge){{(float)x, (float)y},
                                         (float)(from[0] * y - from[1] * x),
                                         (float)(from[0] * x + from[1] * y),
                                         (float)(to[0] * x + to[1] * y)};
    }
}

static void keep_box(tl_patches *patches, const tl_vec3 corners[3])
{
    const tl_vec3 low = tl_vec3_min(tl_vec3_min(corners[0], corners[1]), corners[2]);
    const tl_vec3 high = tl_vec3_max(tl_vec3_max(corners[0], corners[1]), corners[2]);
    const size_t i = patches->facet_count;
    patches->facet_low[0][i] = (float)low.x;
    patches->facet_low[1][i] = (float)low.y;
    patches->facet_low[2][i] = (float)low.z;
    patches->facet_high[0][i] = (float)high.x;
    patches->facet_high[1][i] = (float)high.y;
    patches->facet_high[2][i] = (float)high.z;
}

static void add_facet(void *context, const tl_facet *facet)
{
    facet_search *finder = context;
    const tl_patch_search *search = finder->search;
    const tl_vec3 *vertices = search->surface->facets->vertices;
    const tl_vec3 normal = tl_basis_apply(&finder->basis, facet->normal);
    const double height =
        tl_vec3_dot(facet->normal, tl_vec3_sub(finder->middle, vertices[facet->corners[0]]));
    if (fabs(height) > tl_vec3_dot(tl_vec3_abs(normal), finder->half) + finder->reach) {
        return;
    }
    if (finder->patch.facet_count == 0 || facet->panel != finder->panel) {
        finish_patch(finder);
        finder->panel = facet->panel;
        finder->normals = (tl_vec3){0, 0, 0};
    }
    finder->normals = tl_vec3_add(finder->normals, facet->normal);
    tl_vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        const tl_vec3 own = tl_vec3_sub(vertices[facet->corners[i]], finder->center);
        corners[i] = tl_basis_apply(&finder->basis, tl_vec3_scale(own, finder->scale));
    }
    tl_patches *patches = search->patches;
    make_room(patches);
    frame_facet(&patches->facets[patches->facet_count], corners, normal, facet->inverse_lengths,
                search->query->unit);
    keep_box(patches, corners);
    patches->facets[patches->facet_count].source = facet;
    finder->patch.screens |= facet->screens;
    patches->facet_count++;
    finder->patch.facet_count++;
}

void tl_patch_search_add_facets(const tl_patch_search *search, tl_vec3 shift)
{
    const tl_facets *facets = search->surface->facets;
    const bool wall = search->surface->shape.type > TL_SHAPE_CONTAINER;
    const tl_pose pose = search->surface->shape.pose;
    const tl_bounds region = search->query->region;
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(region.min, region.max), 0.5);
    facet_search finder = {
        .search = search,
        .reach = tl_max(search->query->reach, facets->screens ? search->query->screen_reach : 0),
        .basis = tl_basis_of(pose.rotation),
        .center = tl_pose_unapply(pose, tl_vec3_add(search->query->center, shift)),
        .middle = tl_pose_unapply(pose, tl_vec3_add(middle, shift)),
        .half = tl_vec3_sub(region.max, middle),
        .scale = 1 / search->query->unit,
        .patch = {wall ? TL_PATCH_FACETS : TL_PATCH_SCREEN, .fullness = 1,
                  .first_facet = search->patches->facet_count, .convex = facets->convex},
    };
    tl_vec3 half = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        const tl_vec3 own = tl_basis_apply(&finder.basis, tl_vec3_axis(axis));
        tl_vec3_set(&half, axis, tl_vec3_dot(tl_vec3_abs(own), finder.half) + finder.reach);
    }
    tl_facets_visit(
        facets, &(tl_bounds){tl_vec3_sub(finder.middle, half), tl_vec3_add(finder.middle, half)},
        add_facet, &finder);
    finish_patch(&finder);
}

typedef struct sheet_search {
    const tl_patch_search *search;
    const tl_sheet *sheet;
    tl_vec3 center; /* the query's, in the period where the sheet lies */
    tl_bounds box;  /* round the facets so far, as they are framed */
} sheet_search;

static void add_sheet_facet(void *context, size_t index)
{
    static const tl_facet screening = {.screens = true};
    sheet_search *finder = context;
    const tl_sheets *sheets = finder->search->surfaces->sheets;
    const tl_sheet_facet *facet = &finder->sheet->facets[index];
    tl_vec3 corners[3];
    double inverse_lengths[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = tl_vec3_scale(tl_vec3_sub(sheets->position[facet->corners[i]], finder->center),
                                   1 / finder->search->query->unit);
    }
    const tl_vec3 normal = tl_vec3_normalize(tl_sheet_normal(corners, sheets->dimensions));
    if (!facet->whole || !facet->screens || tl_vec3_dot(normal, normal) == 0) {
        return;
    }
    for (int i = 0; i < 3; i++) {
        const double length = tl_vec3_length(tl_vec3_sub(corners[(i + 1) % 3], corners[i]));
        inverse_lengths[i] = length > 0 ? 1 / length : 0;
    }
    tl_patches *patches = finder->search->patches;
    make_room(patches);
    frame_facet(&patches->facets[patches->facet_count], corners, normal, inverse_lengths, 1);
    keep_box(patches, corners);
    patches->facets[patches->facet_count++].source = &screening;
    finder->box = tl_bounds_join(finder->box, tl_bounds_of(corners, 3));
}

static void add_sheet(void *context, size_t id, tl_vec3 shift)
{
    const tl_patch_search *search = context;
    const tl_sheet *sheet = &search->surfaces->sheets->items[id];
    tl_patches *patches = search->patches;
    const size_t first = patches->facet_count;
    const tl_bounds region = tl_bounds_widen(search->query->region, search->query->screen_reach);
    sheet_search finder = {search, sheet, tl_vec3_add(search->query->center, shift),
                           tl_bounds_of(NULL, 0)};
    if (sheet->screens) {
        tl_tree_visit(&sheet->tree,
                      (tl_bounds){tl_vec3_add(region.min, shift), tl_vec3_add(region.max, shift)},
                      add_sheet_facet, &finder);
    }
    if (patches->facet_count == first) {
        return;
    }
    tl_patch patch = {TL_PATCH_SCREEN,
                      .surface = search->surfaces->count + id,
                      .filter = sheet->selective ? &sheet->def->filter : NULL,
                      .first_facet = first,
                      .facet_count = patches->facet_count - first,
                      .screens = true};
    tl_vec3_store(patch.box[0], finder.box.min);
    tl_vec3_store(patch.box[1], finder.box.max);
    const size_t place = patches->count + patches->screen_count++;
    patches->items = tl_reserve(patches->items, &patches->capacity, place + 1, sizeof patch);
    patches->items[place] = patch;
}

void tl_patch_search_add_sheets(const tl_patch_search *search)
{
    tl_sheets_visit(search->surfaces->sheets, NULL,
                    tl_bounds_widen(search->query->region, search->query->screen_reach), add_sheet,
                    (void *)search);
}
