#include "world/slumber_intrusion.h"

#include <stdlib.h>

#include "base/memory.h"
#include "coupling/sounding.h"

bool tl_intrusion_is_within(const tl_world *world, const tl_surface *wall, size_t fluid,
                            tl_vec3 point, double reach)
{
    return tl_filters_collide(&wall->filter, tl_fluid_filter(&world->model->fluids[fluid])) &&
           tl_surface_distance(wall, world->model->dimensions, point, reach) < reach;
}

static bool is_near_sheet(const tl_world *world, const tl_sheet *sheet, size_t fluid, tl_vec3 point,
                          double reach)
{
    const tl_sheets *sheets = world->surfaces.sheets;
    return tl_filters_collide(&sheet->def->filter, tl_fluid_filter(&world->model->fluids[fluid])) &&
           tl_sheet_nearest(sheets, (size_t)(sheet - sheets->items), point, reach).count > 0;
}

typedef struct sight {
    int dimensions;
    tl_vec3 from, direction;
    double length;
    bool blocked;
} sight;

static void block_sight(void *context, const tl_surface *surface, tl_vec3 shift)
{
    sight *line = context;
    line->blocked =
        line->blocked || tl_surface_cast(surface, line->dimensions, tl_vec3_add(line->from, shift),
                                         line->direction, line->length) <= line->length;
}

static bool is_blocked(const tl_surfaces *walls, tl_vec3 from, tl_vec3 to)
{
    const tl_vec3 way = tl_vec3_sub(to, from);
    sight line = {walls->dimensions, from, tl_vec3_normalize(way), tl_vec3_length(way), false};
    if (line.length > 0) {
        tl_surfaces_visit(walls, (tl_bounds){tl_vec3_min(from, to), tl_vec3_max(from, to)},
                          block_sight, &line);
    }
    return line.blocked;
}

/* Whether a wall keeps a particle from a point now, and will at the end of its path. Only a thin
 * wall keeps liquid that is already within reach from feeling it. */
static bool is_shielded(const tl_intrusion *it, tl_vec3 point)
{
    const tl_vec3 *path = it->path;
    const tl_surfaces walls =
        tl_surfaces_met_by(&it->world->surfaces, &it->world->model->fluids[it->path_fluid]);
    const bool near = tl_vec3_length(tl_vec3_sub(point, path[0])) <= it->reach;
    return (near ? tl_surfaces_part : is_blocked)(&walls, path[0], point) &&
           (is_blocked(&walls, path[1], point) || is_blocked(&walls, path[0], path[1]));
}

static void intrude_on_chunk(void *context, size_t index, const tl_parcel_chunk *chunk,
                             tl_vec3 shift)
{
    const tl_intrusion *it = context;
    const tl_parcel *parcel = &it->dormant->parcels[index];
    const uint8_t *fluids = tl_parcel_fluids(parcel);
    tl_sleeper *sleeper = &it->sleepers[index];
    const bool shifted = shift.x != 0 || shift.y != 0 || shift.z != 0;
    if ((it->fluid != NULL && sleeper->drains_seen) ||
        (shifted && it->shape != NULL && tl_region_is_endless(it->shape))) {
        return;
    }
    for (size_t i = chunk->first; i < chunk->end && !sleeper->roused; i++) {
        const tl_vec3 point = tl_vec3_add(parcel->points[i], shift);
        if (!tl_bounds_overlap(it->box, (tl_bounds){point, point}) ||
            (it->fluid != NULL && fluids[i] != *it->fluid)) {
            continue;
        }
        if (it->sheet != NULL) {
            sleeper->roused = is_near_sheet(it->world, it->sheet, fluids[i], point, it->reach);
            continue;
        }
        if (it->wall != NULL) {
            sleeper->roused =
                tl_intrusion_is_within(it->world, it->wall, fluids[i], point, it->reach);
            continue;
        }
        const double distance =
            it->shape != NULL  ? tl_region_distance(it->shape, it->world->model->dimensions, point)
            : it->path != NULL ? tl_segment_distance(it->path[0], it->path[1], point)
                               : 0;
        sleeper->roused = distance <= it->reach && (it->path == NULL || !is_shielded(it, point));
    }
}

void tl_intrusion_rouse(tl_intrusion it)
{
    it.box = tl_bounds_widen(it.box, it.reach);
    tl_dormant_visit(it.dormant, it.world->surfaces.period, it.box, intrude_on_chunk, &it);
}

void tl_intrusion_pool_alarms(const tl_ward *ward)
{
    bool *roused = tl_resize(NULL, ward->dormant.count, sizeof *roused);
    for (size_t i = 0; i < ward->dormant.count; i++) {
        roused[i] = ward->sleepers[i].roused;
    }
    tl_ranks_any_of(ward->particles->ranks, roused, ward->dormant.count);
    for (size_t i = 0; i < ward->dormant.count; i++) {
        ward->sleepers[i].roused = roused[i];
    }
    free(roused);
}
