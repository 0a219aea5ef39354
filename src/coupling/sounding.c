#include "coupling/sounding.h"

#include "geometry/ray.h"
#include "geometry/trimesh.h"

/* Walls that face within 60 degrees of each other are one. */
static const double same_wall = 0.5;

static tl_vec3 from_segment(tl_vec3 start, tl_vec3 end, double inverse_length, tl_vec3 point)
{
    const tl_vec3 edge = tl_vec3_sub(end, start);
    const tl_vec3 offset = tl_vec3_sub(point, start);
    const double along = tl_vec3_dot(offset, edge) * inverse_length * inverse_length;
    return tl_vec3_add_scaled(offset, edge, -tl_clamp(along, 0, 1));
}

/* From the nearest point of the facet. */
static tl_vec3 from_facet(const tl_facets *facets, const tl_facet *facet, tl_vec3 point)
{
    const bool flat = facet->corners[1] == facet->corners[2];
    const tl_vec3 first = facets->vertices[facet->corners[0]];
    tl_vec3 offset =
        tl_vec3_scale(facet->normal, tl_vec3_dot(facet->normal, tl_vec3_sub(point, first)));
    double least = HUGE_VAL;
    for (int i = 0; i < (flat ? 1 : 3); i++) {
        const tl_vec3 start = facets->vertices[facet->corners[i]];
        const tl_vec3 end = facets->vertices[facet->corners[(i + 1) % 3]];
        const tl_vec3 outward = tl_vec3_cross(tl_vec3_sub(end, start), facet->normal);
        if (flat || tl_vec3_dot(outward, tl_vec3_sub(point, start)) > 0) {
            const tl_vec3 other = from_segment(start, end, facet->inverse_lengths[i], point);
            offset = tl_vec3_dot(other, other) < least ? other : offset;
            least = tl_min(least, tl_vec3_dot(other, other));
        }
    }
    return offset;
}

typedef struct wall_search {
    const tl_facets *facets;
    tl_vec3 point; /* in their frame */
    double close;  /* m; a point this near has only its facet's normal to go by */
    int count;     /* of the walls that are known; the next is the nearest so far */
    double distances[3];
    tl_vec3 normals[3];
    tl_bounds box; /* in which a nearer one could lie */
} wall_search;

static void keep_nearest_wall(void *context, const tl_facet *facet)
{
    wall_search *search = context;
    const tl_vec3 corner = search->facets->vertices[facet->corners[0]];
    if (fabs(tl_vec3_dot(facet->normal, tl_vec3_sub(search->point, corner))) >=
        search->distances[search->count]) {
        return;
    }
    const tl_vec3 offset = from_facet(search->facets, facet, search->point);
    const double distance = tl_vec3_length(offset);
    if (distance >= search->distances[search->count]) {
        return;
    }
    const tl_vec3 normal =
        distance > search->close ? tl_vec3_scale(offset, 1 / distance) : facet->normal;
    for (int i = 0; i < search->count; i++) {
        const double facing = tl_vec3_dot(normal, search->normals[i]);
        const bool hidden = search->distances[i] > search->close
                                ? facing > same_wall || distance * facing > search->distances[i] / 2
                                : fabs(tl_vec3_dot(facet->normal, search->normals[i])) > same_wall;
        if (hidden) {
            return;
        }
    }
    search->distances[search->count] = distance;
    search->normals[search->count] = normal;
    search->box = tl_bounds_widen((tl_bounds){search->point, search->point}, distance);
}

static wall_search find_walls(const tl_surface *surface, tl_vec3 point, double reach, int most)
{
    wall_search search = {surface->facets, tl_pose_unapply(surface->shape.pose, point),
                          1e-4 * reach, .distances = {reach, reach, reach}};
    for (; surface->facets != NULL && search.count < most; search.count++) {
        search.box = tl_bounds_widen((tl_bounds){search.point, search.point}, reach);
        tl_facets_visit(surface->facets, &search.box, keep_nearest_wall, &search);
        if (search.distances[search.count] == reach) {
            break;
        }
    }
    return search;
}

tl_vec3 tl_surface_offset(const tl_surface *surface, tl_vec3 point, double reach)
{
    const wall_search found = find_walls(surface, point, reach, 1);
    return tl_quat_rotate(surface->shape.pose.rotation,
                          tl_vec3_scale(found.normals[0], found.distances[0]));
}

double tl_surface_distance(const tl_surface *surface, int dimensions, tl_vec3 point, double reach)
{
    const tl_shape *shape = &surface->shape;
    if (shape->mesh == NULL) {
        return tl_region_distance(shape, dimensions, point);
    }
    if (!tl_surface_is_sheet(surface) &&
        tl_trimesh_contains(shape->mesh, tl_pose_unapply(shape->pose, point))) {
        return tl_region_distance(shape, dimensions, point);
    }
    return find_walls(surface, point, reach, 1).distances[0];
}

int tl_surface_walls(const tl_surface *surface, int dimensions, tl_vec3 point, double reach,
                     double distances[3])
{
    distances[0] = tl_surface_distance(surface, dimensions, point, reach);
    if (surface->shape.type <= TL_SHAPE_HULL || surface->facets == NULL || distances[0] < 0) {
        return 1;
    }
    const wall_search found = find_walls(surface, point, reach, dimensions);
    for (int i = 0; i < found.count; i++) {
        distances[i] = found.distances[i];
    }
    return found.count;
}

double tl_surface_cast(const tl_surface *surface, int dimensions, tl_vec3 start, tl_vec3 direction,
                       double reach)
{
    tl_ray_hit hit;
    const tl_ray ray = {start, direction, reach, surface->parts};
    return tl_ray_cast(&surface->shape, dimensions, &ray, &hit) ? hit.distance : HUGE_VAL;
}

typedef struct screen_search {
    int dimensions;
    tl_vec3 start, direction;
    double length;
    double first; /* m along the way */
} screen_search;

static void keep_first_screen(void *context, const tl_surface *surface, tl_vec3 shift)
{
    screen_search *search = context;
    if (tl_surface_is_sheet(surface) || (surface->facets != NULL && surface->facets->screens)) {
        search->first = tl_min(search->first, tl_surface_cast(surface, search->dimensions,
                                                              tl_vec3_add(search->start, shift),
                                                              search->direction, search->length));
    }
}

double tl_surfaces_screen(const tl_surfaces *surfaces, tl_vec3 from, tl_vec3 to)
{
    const tl_vec3 way = tl_vec3_sub(to, from);
    screen_search search = {surfaces->dimensions, from, tl_vec3_normalize(way), tl_vec3_length(way),
                            HUGE_VAL};
    const double by_sheets = tl_sheets_screen(surfaces->sheets, surfaces->viewer, from, to);
    if (!surfaces->faceted || search.length == 0) {
        return by_sheets;
    }
    tl_surfaces_visit(surfaces, (tl_bounds){tl_vec3_min(from, to), tl_vec3_max(from, to)},
                      keep_first_screen, &search);
    return tl_min(search.first / search.length, by_sheets);
}
