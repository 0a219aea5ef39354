/* A sheet as fluids feel it, where it is now: a skin (skin.h) in the world's own frame. */
#include <stdlib.h>

#include "base/elementary.h"
#include "base/memory.h"
#include "world/parts.h"
#include "world/skin.h"

enum {
    FEWEST_PLACES = 120,
    CORES = 4 /* on the way from the centre to each point of a closed sheet */
};

/* The middles of equal parts of a cone's volume, in 2D and 3D, as shares of its height. */
static const double core_places[2][CORES] = {{0.333, 0.609, 0.789, 0.935},
                                             {0.472, 0.718, 0.854, 0.956}};

/* Multiples of these cover a square evenly, whatever their number (Roberts 2018). */
static const double strides[2] = {0.7548776662466927, 0.5698402909980532};

typedef struct sewing {
    const tl_sheets *sheets;
    const tl_sheet *sheet;
    tl_skin *skin;
    tl_skin_point *inner; /* the points without a lever */
    size_t inner_count;
    double area; /* m², that each place stands for */
} sewing;

/* Of one side; a capsule has two halves. */
static double area_of(const sewing *it, size_t index, tl_vec3 corners[3])
{
    const tl_sheet_facet *facet = &it->sheet->facets[index];
    for (int k = 0; k < 3; k++) {
        corners[k] = it->sheets->position[facet->corners[k]];
    }
    const double length = tl_vec3_length(tl_vec3_sub(corners[1], corners[0]));
    return !facet->whole                 ? 0
           : it->sheets->dimensions == 2 ? length
           : tl_facet_is_segment(facet)  ? TL_PI * it->sheet->def->radius * length
                                         : tl_vec3_length(tl_sheet_normal(corners, 3)) / 2;
}

static tl_skin_point point_at(const sewing *it, tl_vec3 place, tl_vec3 normal)
{
    tl_skin_point point = {.area = (float)it->area};
    tl_vec3_store(point.place, tl_vec3_add_scaled(place, normal, it->sheet->radius));
    tl_vec3_store(point.normal, normal);
    return point;
}

/* The cones from the centre to all points make up the volume, if those that face it count less. */
static void add_outside(sewing *it, tl_vec3 place, tl_vec3 normal)
{
    tl_skin *skin = it->skin;
    const double lever = tl_vec3_dot(place, normal);
    tl_skin_point point = point_at(it, place, normal);
    point.lever = (float)tl_max(lever, 0);
    *(point.lever > 0 ? &skin->points[skin->outer_count++] : &it->inner[it->inner_count++]) = point;
    for (int k = 0; k < CORES; k++) {
        tl_core_point *core = &skin->cores[skin->core_count++];
        tl_vec3_store(core->place,
                      tl_vec3_scale(place, core_places[it->sheets->dimensions - 2][k]));
        core->share = (float)lever;
    }
}

/* The place of number `n`, which lies `share` of the way through a facet's area. */
static void add_place(sewing *it, const tl_sheet_facet *facet, const tl_vec3 corners[3], size_t n,
                      double share)
{
    const double turns[2] = {(double)n * strides[0], (double)n * strides[1]};
    const double across = turns[0] - floor(turns[0]);
    const tl_vec3 along = tl_vec3_sub(corners[1], corners[0]);
    const double out = tl_facet_is_segment(facet) ? share : sqrt(turns[1] - floor(turns[1]));
    tl_vec3 place = tl_vec3_add_scaled(tl_vec3_sub(corners[0], it->skin->center), along, out);
    place = tl_vec3_add_scaled(place, tl_vec3_sub(corners[2], corners[1]), out * across);
    tl_vec3 normal = tl_vec3_normalize(tl_sheet_normal(corners, it->sheets->dimensions));
    if (!tl_facet_parts(facet, it->sheets->dimensions)) {
        const tl_vec3 axis = tl_vec3_normalize(along);
        normal = tl_vec3_normalize(tl_vec3_add_scaled(
            tl_vec3_scale(tl_vec3_perpendicular(axis), 1 - 2 * across),
            tl_vec3_cross(axis, tl_vec3_perpendicular(axis)), 4 * across * (1 - across)));
    }
    if (it->sheet->closed) {
        add_outside(it, place, normal);
    } else {
        it->inner[it->inner_count++] = point_at(it, place, normal);
    }
    if (!it->sheet->closed || !it->sheet->bulky) {
        it->inner[it->inner_count++] = point_at(it, place, tl_vec3_scale(normal, -1));
    }
}

tl_skin *tl_drench_skin(const tl_world *world, size_t id, size_t most)
{
    const tl_sheets *sheets = world->surfaces.sheets;
    const double spacing = world->model->particles.spacing;
    sewing it = {sheets, &sheets->items[id], .skin = tl_allocate(1, sizeof(tl_skin))};
    tl_skin *skin = it.skin;
    tl_vec3 corners[3];
    double whole = 0;
    for (size_t i = 0; i < it.sheet->facet_count; i++) {
        whole += area_of(&it, i, corners);
    }
    const double wanted = whole * spacing / tl_particle_volume(spacing, sheets->dimensions);
    const size_t count = whole > 0 ? (size_t)tl_clamp(wanted, FEWEST_PLACES, (double)most) : 0;
    skin->center = world->drench.centers[id];
    skin->points = tl_allocate(2 * count, sizeof *skin->points);
    skin->cores = tl_allocate(CORES * count, sizeof *skin->cores);
    it.inner = tl_allocate(2 * count, sizeof *it.inner);
    it.area = whole / tl_max((double)count, 1);
    double passed = 0;
    for (size_t i = 0, n = 0; i < it.sheet->facet_count; i++) {
        const double own = area_of(&it, i, corners);
        for (; n < count && ((double)n + 0.5) * it.area < passed + own; n++) {
            add_place(&it, &it.sheet->facets[i], corners, n,
                      (((double)n + 0.5) * it.area - passed) / own);
        }
        passed += own;
    }
    for (skin->point_count = skin->outer_count; it.inner_count > 0;) {
        skin->points[skin->point_count++] = it.inner[--it.inner_count];
    }
    free(it.inner);
    return skin;
}
