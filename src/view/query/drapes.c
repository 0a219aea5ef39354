#include "view/query/drapes.h"

#include <string.h>

#include "record/series_deformables.h"
#include "view/mesh/polygon.h"

/* Its faces' sides come first, three to a face, and then all its edges. */
static size_t segment_count(const tl_drape *drape)
{
    return 3 * drape->mesh.count + drape->source->edge_count;
}

/* False for an edge that is no strand. */
static bool segment_at(const tl_drape *drape, size_t index, tl_vec3 ends[2])
{
    const tl_triangles *mesh = &drape->mesh;
    if (index < 3 * mesh->count) {
        ends[0] = mesh->vertices[mesh->corners[index]];
        ends[1] = mesh->vertices[mesh->corners[index % 3 == 2 ? index - 2 : index + 1]];
        return true;
    }
    const size_t edge = index - 3 * mesh->count;
    ends[0] = tl_drape_end(drape, edge, 0);
    ends[1] = tl_drape_end(drape, edge, 1);
    return drape->roles[edge] == TL_EDGE_STRAND;
}

static tl_vec3 nearest_on(const tl_vec3 ends[2], tl_vec3 point)
{
    const tl_vec3 span = tl_vec3_sub(ends[1], ends[0]);
    const double square = tl_vec3_dot(span, span);
    const double along = square > 0 ? tl_vec3_dot(tl_vec3_sub(point, ends[0]), span) / square : 0;
    return tl_vec3_add_scaled(ends[0], span, tl_clamp(along, 0, 1));
}

typedef struct triangle {
    tl_vec3 corners[3];
    tl_vec3 normal; /* of unit length; zero if it has no area */
} triangle;

static triangle triangle_at(const tl_drape *drape, size_t index)
{
    triangle face = {0};
    for (size_t i = 0; i < 3; i++) {
        face.corners[i] = drape->mesh.vertices[drape->mesh.corners[3 * index + i]];
    }
    const tl_vec3 normal = tl_vec3_cross(tl_vec3_sub(face.corners[1], face.corners[0]),
                                         tl_vec3_sub(face.corners[2], face.corners[0]));
    face.normal = tl_vec3_length(normal) > 0 ? tl_vec3_normalize(normal) : normal;
    return face;
}

/* Whether the point is straight above or below it, with a hair to spare so that no ray slips
 * between two. */
static bool is_over(const triangle *face, tl_vec3 point)
{
    bool over = tl_vec3_dot(face->normal, face->normal) > 0;
    for (size_t i = 0; i < 3 && over; i++) {
        const tl_vec3 side = tl_vec3_sub(face->corners[(i + 1) % 3], face->corners[i]);
        over = tl_vec3_dot(tl_vec3_cross(side, tl_vec3_sub(point, face->corners[i])),
                           face->normal) >= -1e-9 * tl_vec3_dot(side, side);
    }
    return over;
}

static double height_over(const triangle *face, tl_vec3 point)
{
    return tl_vec3_dot(tl_vec3_sub(point, face->corners[0]), face->normal);
}

/* Of the segments from `first` on. */
static bool is_near_segments(const tl_drape *drape, size_t first, tl_vec3 point, double reach)
{
    tl_vec3 ends[2];
    for (size_t i = first; i < segment_count(drape); i++) {
        if (segment_at(drape, i, ends) &&
            tl_vec3_length(tl_vec3_sub(nearest_on(ends, point), point)) <= reach) {
            return true;
        }
    }
    return false;
}

/* Of the faces and strands themselves. */
static bool is_within(const tl_drape *drape, tl_vec3 point, double reach)
{
    for (size_t i = 0; i < drape->mesh.count; i++) {
        const triangle face = triangle_at(drape, i);
        if (fabs(height_over(&face, point)) <= reach && is_over(&face, point)) {
            return true;
        }
    }
    return is_near_segments(drape, 0, point, reach);
}

/* How often its outline winds round the point, or its faces do (Van Oosterom and Strackee 1983). */
static double winding(const tl_drape *drape, int dimensions, tl_vec3 point)
{
    double turns = 0;
    for (size_t i = 0; i < drape->source->edge_count && dimensions == 2; i++) {
        const tl_vec3 a = tl_vec3_sub(tl_drape_end(drape, i, 0), point);
        const tl_vec3 b = tl_vec3_sub(tl_drape_end(drape, i, 1), point);
        if (drape->roles[i] == TL_EDGE_STRAND) {
            turns += atan2(tl_vec3_cross(a, b).z, tl_vec3_dot(a, b)) / (2 * M_PI);
        }
    }
    for (size_t i = 0; i < drape->mesh.count && dimensions == 3; i++) {
        const triangle face = triangle_at(drape, i);
        const tl_vec3 a = tl_vec3_normalize(tl_vec3_sub(face.corners[0], point));
        const tl_vec3 b = tl_vec3_normalize(tl_vec3_sub(face.corners[1], point));
        const tl_vec3 c = tl_vec3_normalize(tl_vec3_sub(face.corners[2], point));
        turns += atan2(tl_vec3_dot(a, tl_vec3_cross(b, c)),
                       1 + tl_vec3_dot(a, b) + tl_vec3_dot(b, c) + tl_vec3_dot(c, a)) /
                 (2 * M_PI);
    }
    return turns;
}

static bool is_filled(const tl_drape *drape)
{
    return tl_drape_is_closed(drape) && strcmp(drape->source->type, "cloth") != 0;
}

static bool encloses(const tl_drape *drape, int dimensions, tl_vec3 point)
{
    return is_filled(drape) && fabs(winding(drape, dimensions, point)) > 0.5;
}

bool tl_drape_holds(const tl_drape *drape, int dimensions, tl_vec3 point)
{
    return is_within(drape, point, drape->source->radius) || encloses(drape, dimensions, point);
}

/* Where the ray, which starts outside, enters a ball; infinite if it does not. */
static double enter_ball(tl_vec3 offset, tl_vec3 direction, double radius)
{
    const double square = tl_vec3_dot(direction, direction);
    const double middle = square > 0 ? -tl_vec3_dot(offset, direction) / square : -1;
    const tl_vec3 nearest = tl_vec3_add_scaled(offset, direction, middle);
    const double room = radius * radius - tl_vec3_dot(nearest, nearest);
    const double distance = middle >= 0 && room >= 0 ? middle - sqrt(room / square) : -1;
    return distance >= 0 ? distance : HUGE_VAL;
}

static double enter_capsule(const tl_vec3 ends[2], double radius, const tl_ray *ray)
{
    const tl_vec3 offset = tl_vec3_sub(ray->start, ends[0]);
    const tl_vec3 span = tl_vec3_sub(ends[1], ends[0]);
    const double length = tl_vec3_length(span);
    const double caps = tl_min(enter_ball(offset, ray->direction, radius),
                               enter_ball(tl_vec3_sub(offset, span), ray->direction, radius));
    if (!(length > 0)) {
        return caps;
    }
    const tl_vec3 axis = tl_vec3_scale(span, 1 / length);
    const double start = tl_vec3_dot(offset, axis);
    const double speed = tl_vec3_dot(ray->direction, axis);
    const double side = enter_ball(tl_vec3_add_scaled(offset, axis, -start),
                                   tl_vec3_add_scaled(ray->direction, axis, -speed), radius);
    const double along = start + side * speed;
    return along >= 0 && along <= length ? tl_min(side, caps) : caps;
}

bool tl_drape_cast(const tl_drape *drape, int dimensions, tl_ray ray, tl_ray_hit *hit)
{
    const double radius = drape->source->radius;
    const size_t first = dimensions == 3 ? 3 * drape->mesh.count : 0;
    if (dimensions == 2 ? tl_drape_holds(drape, dimensions, ray.start)
                        : is_near_segments(drape, first, ray.start, radius) ||
                              encloses(drape, dimensions, ray.start)) {
        *hit = (tl_ray_hit){0, tl_vec3_scale(ray.direction, -1), 0};
        return true;
    }
    *hit = (tl_ray_hit){.distance = HUGE_VAL};
    for (size_t i = 0; i < drape->mesh.count && dimensions == 3; i++) {
        const triangle face = triangle_at(drape, i);
        const double sign = height_over(&face, ray.start) < 0 ? -1 : 1;
        const double gap = sign * height_over(&face, ray.start);
        const double speed = -sign * tl_vec3_dot(ray.direction, face.normal);
        if (speed > 0 && gap / speed < hit->distance &&
            is_over(&face, tl_vec3_add_scaled(ray.start, ray.direction, gap / speed))) {
            *hit = (tl_ray_hit){gap / speed, tl_vec3_scale(face.normal, sign), 0};
        }
    }
    tl_vec3 ends[2];
    for (size_t i = first; i < segment_count(drape); i++) {
        const double distance =
            segment_at(drape, i, ends) ? enter_capsule(ends, radius, &ray) : HUGE_VAL;
        if (distance < hit->distance) {
            const tl_vec3 point = tl_vec3_add_scaled(ray.start, ray.direction, distance);
            *hit = (tl_ray_hit){distance,
                                tl_vec3_normalize(tl_vec3_sub(point, nearest_on(ends, point))), 0};
        }
    }
    return hit->distance <= ray.reach && hit->distance < HUGE_VAL;
}

static bool box_cuts_face(tl_bounds box, const triangle *face, double height)
{
    tl_polygon polygon = {.count = 3};
    for (size_t i = 0; i < 3; i++) {
        polygon.corners[i] = tl_vec3_add_scaled(face->corners[i], face->normal, height);
    }
    for (int axis = 0; axis < 3; axis++) {
        tl_polygon_cut(&polygon, tl_vec3_axis(axis), -tl_vec3_at(box.min, axis));
        tl_polygon_cut(&polygon, tl_vec3_scale(tl_vec3_axis(axis), -1), tl_vec3_at(box.max, axis));
    }
    return polygon.count > 0;
}

static double gap_along(tl_bounds box, const tl_vec3 ends[2], double along)
{
    const tl_vec3 point = tl_vec3_add_scaled(ends[0], tl_vec3_sub(ends[1], ends[0]), along);
    return tl_vec3_length(tl_vec3_sub(point, tl_vec3_max(box.min, tl_vec3_min(point, box.max))));
}

/* The distance is convex along the segment, so dropping a third at a time finds its least. */
static bool box_meets_capsule(tl_bounds box, const tl_vec3 ends[2], double radius)
{
    if (!tl_bounds_overlap(box, tl_bounds_widen(tl_bounds_of(ends, 2), radius))) {
        return false;
    }
    double low = 0;
    double high = 1;
    while (high - low > 1e-12) {
        const double third = (high - low) / 3;
        if (gap_along(box, ends, low + third) < gap_along(box, ends, high - third)) {
            high -= third;
        } else {
            low += third;
        }
    }
    return gap_along(box, ends, low) <= radius;
}

bool tl_drape_reaches(const tl_drape *drape, int dimensions, const tl_shape *region)
{
    const double radius = drape->source->radius;
    const bool holds = tl_drape_holds(drape, dimensions, region->pose.position);
    if (holds || region->type == TL_SHAPE_SPHERE) {
        return holds || is_within(drape, region->pose.position, region->radius + radius);
    }
    const tl_bounds box = tl_region_bounds(region, dimensions);
    for (size_t i = 0; i < drape->mesh.count && dimensions == 3; i++) {
        const triangle face = triangle_at(drape, i);
        if (box_cuts_face(box, &face, radius) || box_cuts_face(box, &face, -radius)) {
            return true;
        }
    }
    tl_vec3 ends[2];
    for (size_t i = 0; i < segment_count(drape); i++) {
        if (segment_at(drape, i, ends) && box_meets_capsule(box, ends, radius)) {
            return true;
        }
    }
    return false;
}

size_t tl_drape_nearest_vertex(const tl_drape *drape, tl_vec3 point)
{
    size_t nearest = 0;
    double least = HUGE_VAL;
    for (size_t i = 0; i < drape->mesh.vertex_count; i++) {
        const double distance = tl_vec3_length(tl_vec3_sub(drape->mesh.vertices[i], point));
        nearest = distance < least ? i : nearest;
        least = tl_min(least, distance);
    }
    return nearest;
}

double tl_drape_density(const tl_drape *drape, int dimensions)
{
    const tl_recorded_deformable *source = drape->source;
    const tl_deformable_moment now = {source, dimensions, drape->time, drape->mesh.vertices};
    const double mass = tl_deformable_mass(source);
    if (is_filled(drape) || (dimensions == 2 && source->face_count > 0)) {
        return mass / fabs(tl_measure_moment(&now, TL_MEASURE_VOLUME).x);
    }
    const double radius = source->radius;
    double volume = 2 * radius * tl_measure_moment(&now, TL_MEASURE_AREA).x;
    for (size_t i = 0; i < source->edge_count; i++) {
        const tl_vec3 span = tl_vec3_sub(tl_drape_end(drape, i, 1), tl_drape_end(drape, i, 0));
        if (drape->roles[i] == TL_EDGE_STRAND) {
            volume += tl_vec3_length(span) * radius * (dimensions == 3 ? M_PI * radius : 2);
        }
    }
    return mass / volume;
}
