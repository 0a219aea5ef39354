/* The wetness of one point of a skin: how full of liquid the space in front of it is. */
#include <string.h>

#include "coupling/surface.h"
#include "geometry/ray.h"
#include "geometry/scatter.h"
#include "geometry/trimesh.h"
#include "world/soak.h"

/* The kernel is closeness², about a point this many spacings in front of the surface. A nearer one
 * would take the gap that a fill leaves round a body for air. */
static const float kernel_height = 1.0F;
/* Its integral over all that is in front, in 2D and 3D. */
static const double kernel_sums[2] = {3.034, 4.915};
/* Along any line its weight lies within about so many spacings of its middle. */
static const double kernel_width = 1.2;

static const double contact_gap = 0.1; /* spacings */
static const double least_free = 0.25;

static const float weight_unit = 0x1p16F;
static const double speed_unit = 0x1p16; /* to a spacing a step */

double tl_part_distance(const tl_part *part, int dimensions, tl_vec3 point, double reach)
{
    const tl_shape *shape = &part->shape;
    tl_bounds box = tl_bounds_widen((tl_bounds){point, point}, reach);
    if (!tl_bounds_overlap(part->bounds, box)) {
        return reach;
    }
    if (shape->type < TL_SHAPE_MESH) {
        return tl_region_distance(shape, dimensions, point);
    }
    const tl_vec3 own = tl_pose_unapply(shape->pose, point);
    tl_facet_hit hit;
    const double distance =
        tl_trimesh_nearest(shape->mesh, own, reach, &hit) ? hit.distance : reach;
    const bool solid =
        shape->type == TL_SHAPE_HEIGHTFIELD || (tl_scatter_is_solid(shape) && !part->hollow);
    return solid && tl_trimesh_contains(shape->mesh, own) ? -distance : distance;
}

tl_toucher tl_toucher_make(const tl_bath *bath, const tl_bather *bather)
{
    const bool *periodic = bath->model->bounds.periodic;
    tl_toucher toucher = {bath,
                          bather,
                          tl_basis_of(bather->pose.rotation),
                          tl_pose_apply(bather->pose, bather->skin->center),
                          bather->skin->concave && bather->skin->thin,
                          periodic[0] || periodic[1] || periodic[2]};
    for (size_t i = 0; i < bather->other_count; i++) {
        toucher.screens |= bather->others[i].thin;
    }
    return toucher;
}

static tl_vec3 place_of(const tl_toucher *toucher, const tl_skin_point *point)
{
    return tl_vec3_add(toucher->center,
                       tl_basis_apply(&toucher->basis, tl_vec3_load(point->place)));
}

/* Whether any of the liquid's box lies near the point, and in front of it. */
static bool faces_liquid(const tl_bath *bath, tl_vec3 place, tl_vec3 normal)
{
    const double reach = TL_SKIN_REACH * bath->model->particles.spacing;
    const tl_bounds box = tl_bounds_widen((tl_bounds){place, place}, reach);
    if (!tl_bounds_overlap(box, bath->bounds)) {
        return false;
    }
    const tl_vec3 low = tl_vec3_sub(tl_vec3_max(box.min, bath->bounds.min), place);
    const tl_vec3 high = tl_vec3_sub(tl_vec3_min(box.max, bath->bounds.max), place);
    const tl_vec3 corner = {normal.x > 0 ? high.x : low.x, normal.y > 0 ? high.y : low.y,
                            normal.z > 0 ? high.z : low.z};
    return tl_vec3_dot(corner, normal) > 0;
}

bool tl_toucher_is_near(const tl_toucher *toucher, const tl_skin_point *point)
{
    return faces_liquid(toucher->bath, place_of(toucher, point),
                        tl_basis_apply(&toucher->basis, tl_vec3_load(point->normal)));
}

/* The share of the kernel that a wall so many spacings from its middle leaves. */
static double share_left(double distance)
{
    const double t = tl_clamp(0.5 + distance / (2 * kernel_width), 0, 1);
    return t * t * (3 - 2 * t);
}

/* The distance to the first of the parts, or the ray's reach. */
static double cast(const tl_part *parts, size_t count, int dimensions, tl_ray ray)
{
    const tl_vec3 ends[2] = {ray.start, tl_vec3_add_scaled(ray.start, ray.direction, ray.reach)};
    const tl_bounds box = tl_bounds_of(ends, 2);
    for (size_t i = 0; i < count; i++) {
        tl_ray_hit hit;
        if (tl_bounds_overlap(parts[i].bounds, box) &&
            tl_ray_cast(&parts[i].shape, dimensions, &ray, &hit)) {
            ray.reach = hit.distance;
        }
    }
    return ray.reach;
}

/* By the body's own hollows: a ray ahead, and one to each side. */
static double own_share_left(const tl_toucher *toucher, const tl_skin_point *point)
{
    const tl_skin *skin = toucher->bather->skin;
    const int dimensions = toucher->bath->model->dimensions;
    const double spacing = toucher->bath->model->particles.spacing;
    const tl_vec3 normal = tl_vec3_normalize(tl_vec3_load(point->normal));
    const tl_vec3 place = tl_vec3_add(skin->center, tl_vec3_load(point->place));
    const double rest = TL_TOUCH_HEIGHT - contact_gap;
    tl_ray ray = {tl_vec3_add_scaled(place, normal, contact_gap * spacing), normal,
                  (rest + kernel_width) * spacing, NULL};
    double left = share_left(cast(skin->parts, skin->part_count, dimensions, ray) / spacing - rest);
    const tl_vec3 across = tl_vec3_perpendicular(normal);
    ray.start = tl_vec3_add_scaled(place, normal, TL_TOUCH_HEIGHT * spacing);
    ray.reach = kernel_width * spacing;
    for (int side = 0; side < 2 * (dimensions - 1); side++) {
        ray.direction =
            tl_vec3_scale(side < 2 ? across : tl_vec3_cross(normal, across), side % 2 ? 1 : -1);
        left *= share_left(cast(skin->parts, skin->part_count, dimensions, ray) / spacing);
    }
    return left;
}

static tl_touch shade_by_others(const tl_toucher *toucher, tl_vec3 place, tl_vec3 normal)
{
    const int dimensions = toucher->bath->model->dimensions;
    const double spacing = toucher->bath->model->particles.spacing;
    const tl_vec3 middle = tl_vec3_add_scaled(place, normal, TL_TOUCH_HEIGHT * spacing);
    const tl_vec3 close = tl_vec3_add_scaled(place, normal, contact_gap * spacing);
    tl_touch touch = {.free = 1};
    for (size_t i = 0; i < toucher->bather->other_count; i++) {
        const tl_part *part = &toucher->bather->others[i];
        double distance =
            tl_part_distance(part, dimensions, middle, kernel_width * spacing) / spacing;
        if (distance < TL_TOUCH_HEIGHT + contact_gap && tl_part_has_two_sides(part)) {
            /* The middle may lie beyond the mesh, so look from just behind the surface. */
            const tl_ray ray = {tl_vec3_add_scaled(place, normal, -contact_gap * spacing), normal,
                                (TL_TOUCH_HEIGHT + contact_gap) * spacing, NULL};
            const double gap = cast(part, 1, dimensions, ray);
            distance = gap < ray.reach ? -fabs(distance) : distance;
            touch.covered |= gap < 2 * contact_gap * spacing;
        }
        touch.covered |= distance < TL_TOUCH_HEIGHT &&
                         tl_part_distance(part, dimensions, close, contact_gap * spacing) < 0;
        touch.free *= (float)share_left(distance);
    }
    return touch;
}

static int64_t weight_of(tl_near near)
{
    return (int64_t)(near.closeness * near.closeness * weight_unit);
}

/* Squares of the fluids' weights make the line between two as sharp as that against air. */
static void share_out(const tl_bath *bath, const tl_near *near, size_t count, float *portions)
{
    const size_t fluids = bath->model->fluid_count;
    if (fluids == 1) {
        portions[0] = 1;
        return;
    }
    int64_t weights[TL_MOST_FLUIDS];
    memset(weights, 0, fluids * sizeof *weights);
    for (size_t i = 0; i < count; i++) {
        weights[bath->finder->particles->fluid[near[i].row]] += weight_of(near[i]);
    }
    int64_t squares = 0;
    for (size_t fluid = 0; fluid < fluids; fluid++) {
        squares += weights[fluid] * weights[fluid];
    }
    for (size_t fluid = 0; fluid < fluids; fluid++) {
        portions[fluid] = (float)((double)(weights[fluid] * weights[fluid]) / (double)squares);
    }
}

static void add_flows(const tl_bath *bath, const tl_near *near, size_t count, double area,
                      double (*flows)[4])
{
    const tl_model *model = bath->model;
    const double scale = speed_unit * model->step / model->particles.spacing;
    int64_t sums[TL_MOST_FLUIDS][4];
    memset(sums, 0, model->fluid_count * sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        const tl_particles *particles = bath->finder->particles;
        const size_t row = near[i].row;
        const int64_t weight = weight_of(near[i]);
        int64_t *sum = sums[particles->fluid[row]];
        for (int axis = 0; axis < model->dimensions; axis++) {
            const double speed = particles->velocity[axis][row] * scale * (double)weight;
            sum[axis] += (int64_t)tl_clamp(speed, -0x1p55, 0x1p55);
        }
        sum[3] += weight;
    }
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        for (int k = 0; k < 4; k++) {
            flows[fluid][k] += (double)sums[fluid][k] * (k < 3 ? area / scale : area);
        }
    }
}

/* Whether the liquid that a point feels lies beyond a thin wall, as its nearest particle tells. */
static bool is_screened(const tl_toucher *toucher, tl_vec3 place, tl_vec3 normal,
                        const tl_near *near, size_t count)
{
    const tl_bather *bather = toucher->bather;
    const tl_finder *finder = toucher->bath->finder;
    const tl_particles *particles = finder->particles;
    tl_near best = near[0];
    for (size_t i = 1; i < count; i++) {
        const bool tied = near[i].closeness == best.closeness;
        if (tied ? particles->id[near[i].row] < particles->id[best.row]
                 : near[i].closeness > best.closeness) {
            best = near[i];
        }
    }
    const tl_vec3 start = tl_vec3_add_scaled(place, normal, contact_gap * particles->spacing);
    tl_vec3 way = tl_vec3_sub(tl_particle_position(particles, best.row), start);
    for (int axis = 0; axis < particles->dimensions; axis++) {
        const double period = (double)finder->wrap.period[axis] * particles->tick;
        tl_vec3_set(&way, axis, tl_image_near(tl_vec3_at(way, axis), 0, period));
    }
    const tl_ray ray = {start, tl_vec3_normalize(way), tl_vec3_length(way), NULL};
    const tl_ray own = {tl_pose_unapply(bather->pose, start),
                        tl_basis_unapply(&toucher->basis, ray.direction), ray.reach, NULL};
    const size_t parts = bather->skin->concave ? bather->skin->part_count : 0;
    return ray.reach > 0 &&
           (cast(bather->others, bather->other_count, particles->dimensions, ray) < ray.reach ||
            cast(bather->skin->parts, parts, particles->dimensions, own) < ray.reach);
}

/* What a wall has beyond a periodic side is no part of the world. */
static bool is_beyond_period(const tl_toucher *toucher, tl_vec3 place)
{
    const tl_model *model = toucher->bath->model;
    for (int axis = 0; axis < model->dimensions; axis++) {
        if (model->bounds.periodic[axis]) {
            const double period =
                tl_vec3_at(model->bounds.box.max, axis) - tl_vec3_at(model->bounds.box.min, axis);
            const double along = tl_vec3_at(tl_vec3_sub(place, toucher->center), axis);
            if (fabs(along) > (0.5 - 1e-6) * period) {
                return true;
            }
        }
    }
    return false;
}

void tl_toucher_mark(const tl_toucher *toucher, const tl_skin_point *point, bool *flags)
{
    const tl_bath *bath = toucher->bath;
    const tl_vec3 place = place_of(toucher, point);
    const tl_vec3 normal = tl_basis_apply(&toucher->basis, tl_vec3_load(point->normal));
    const double height = kernel_height * bath->model->particles.spacing;
    if (faces_liquid(bath, place, normal)) {
        tl_finder_mark(bath->finder, tl_vec3_add_scaled(place, normal, height), normal,
                       kernel_height, flags);
    }
}

tl_touch tl_toucher_feel(const tl_toucher *toucher, const tl_skin_point *point, float *portions,
                         double (*flows)[4])
{
    const tl_bath *bath = toucher->bath;
    const double spacing = bath->model->particles.spacing;
    const tl_vec3 place = place_of(toucher, point);
    const tl_vec3 normal = tl_basis_apply(&toucher->basis, tl_vec3_load(point->normal));
    if (toucher->wraps && is_beyond_period(toucher, place)) {
        return (tl_touch){.covered = true};
    }
    tl_near near[TL_MOST_NEAR];
    size_t count = faces_liquid(bath, place, normal)
                       ? tl_finder_find(bath->finder,
                                        tl_vec3_add_scaled(place, normal, kernel_height * spacing),
                                        normal, kernel_height, near)
                       : 0;
    if (count >= TL_MOST_NEAR) {
        return (tl_touch){0};
    }
    if (count > 0 && toucher->screens && is_screened(toucher, place, normal, near, count)) {
        count = 0;
    }
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weight_of(near[i]);
    }
    const double fullness = (double)sum / weight_unit / kernel_sums[bath->model->dimensions - 2];
    tl_touch touch = {.free = 1};
    if (fullness < 1 - TL_TOUCH_DISORDER) {
        touch = shade_by_others(toucher, place, normal);
        if (sum > 0 && toucher->bather->skin->concave) {
            touch.free *= (float)own_share_left(toucher, point);
        }
    }
    if (sum > 0 && !touch.covered) {
        touch.fullness = (float)(fullness / tl_max(touch.free, least_free));
        share_out(bath, near, count, portions);
        if (flows != NULL) {
            add_flows(bath, near, count, point->area, flows);
        }
    }
    return touch;
}
