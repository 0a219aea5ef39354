#include "world/visits.h"

#include "base/memory.h"
#include "world/parts.h"

enum {
    MOST_HALVINGS = 12 /* of an edge or a face, in looking for a point within a region */
};

void tl_visits_init(tl_world *world)
{
    const size_t count = world->deformables.count * world->model->trigger_count;
    world->visits = count > 0 ? tl_allocate(count, 1) : NULL;
}

void tl_visits_state(tl_world *world, tl_state_table *table)
{
    if (world->visits != NULL) {
        tl_state_add(table, (tl_state_array){"deformables/inside", "1",
                                             "Whether each is in each trigger", TL_UINT8,
                                             world->deformables.count * world->model->trigger_count,
                                             world->visits, false});
    }
}

typedef struct visit {
    const tl_shape *region;
    tl_bounds bounds; /* that a point within `radius` of it is in */
    int dimensions;
    double radius;
} visit;

/* Halves the longest side of a triangle, which may be flat, until the distance of its middle tells.
 */
static bool reaches(const visit *it, tl_vec3 a, tl_vec3 b, tl_vec3 c, int halvings)
{
    const tl_vec3 corners[3] = {a, b, c};
    if (!tl_bounds_overlap(tl_bounds_of(corners, 3), it->bounds)) {
        return false;
    }
    int far = 0;
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        const double side = tl_vec3_length(tl_vec3_sub(corners[(i + 1) % 3], corners[(i + 2) % 3]));
        far = side > longest ? i : far;
        longest = tl_max(longest, side);
    }
    const tl_vec3 from = corners[(far + 1) % 3];
    const tl_vec3 to = corners[(far + 2) % 3];
    const tl_vec3 middle = tl_vec3_scale(tl_vec3_add(from, to), 0.5);
    const double gap =
        tl_region_distance_within(it->region, it->dimensions, middle, 2 * (it->radius + longest)) -
        it->radius;
    if (gap <= 0 || gap > longest || longest < it->radius / 2 || halvings == MOST_HALVINGS) {
        return gap <= 0;
    }
    return reaches(it, corners[far], from, middle, halvings + 1) ||
           reaches(it, corners[far], middle, to, halvings + 1);
}

static bool is_inside(const tl_world *world, const tl_deformable *one, const visit *it)
{
    const tl_deformables *all = &world->deformables;
    const tl_deformable_def *def = one->def;
    const tl_vec3 *at = all->position + one->first;
    bool inside = false;
    for (size_t i = 0; !inside && i < def->vertex_count; i++) {
        inside = reaches(it, at[i], at[i], at[i], 0);
    }
    for (size_t n = 0; !inside && n < def->face_count; n++) {
        const uint32_t *corners = def->faces[n].corners;
        inside = tl_face_is_whole(all, one, n) &&
                 reaches(it, at[corners[0]], at[corners[1]], at[corners[2]], 0);
    }
    for (size_t n = 0; !inside && n < def->edge_count; n++) {
        const uint32_t *ends = def->edges[n].ends;
        inside = def->edges[n].exposed && all->torn[one->first_edge + n] == 0 &&
                 reaches(it, at[ends[0]], at[ends[1]], at[ends[1]], 0);
    }
    return inside;
}

/* Whether a vertex went through it in the last step. */
static bool has_crossed(const tl_world *world, const tl_deformable *one, const visit *it)
{
    const tl_deformables *all = &world->deformables;
    bool crossed = false;
    for (size_t i = one->first; !crossed && i < one->first + one->def->vertex_count; i++) {
        crossed = reaches(it, world->repose.before[i], all->position[i], all->position[i], 0);
    }
    return crossed;
}

static void report(tl_world *world, tl_event_kind kind, size_t id, size_t trigger)
{
    tl_world_report(world, tl_event_at(kind, tl_deformable_center(world, id)),
                    tl_party_deformable(world->model, id), tl_party_trigger(world->model, trigger));
}

static void follow(tl_world *world, size_t id, bool first)
{
    const tl_model *model = world->model;
    const tl_deformable *one = &world->deformables.items[id];
    const size_t count = one->def->vertex_count;
    const tl_bounds now = tl_bounds_of(world->deformables.position + one->first, count);
    const tl_bounds way =
        first ? now : tl_bounds_join(now, tl_bounds_of(world->repose.before + one->first, count));
    for (size_t trigger = 0; trigger < model->trigger_count; trigger++) {
        const tl_shape *region = &world->triggers.regions[trigger];
        const visit it = {
            region, tl_bounds_widen(tl_region_bounds(region, model->dimensions), one->def->radius),
            model->dimensions, one->def->radius};
        uint8_t *mark = &world->visits[id * model->trigger_count + trigger];
        const bool near = tl_filters_collide(&one->def->filter, &model->triggers[trigger].filter) &&
                          tl_bounds_overlap(way, it.bounds);
        const bool was = *mark != 0;
        const bool is = near && is_inside(world, one, &it);
        const bool passed = near && !first && !was && !is && has_crossed(world, one, &it);
        if (passed || (is && !was)) {
            report(world, TL_EVENT_TRIGGER_ENTER, id, trigger);
        }
        if (passed || (was && !is)) {
            report(world, TL_EVENT_TRIGGER_EXIT, id, trigger);
        }
        *mark = is;
    }
}

void tl_visits_follow(tl_world *world, bool first)
{
    for (size_t id = 0; world->visits != NULL && id < world->deformables.count; id++) {
        if (first || world->bonds.awake[id] > 0) {
            follow(world, id, first);
        }
    }
}

void tl_visits_drop(tl_world *world, size_t id)
{
    for (size_t trigger = 0; trigger < world->model->trigger_count; trigger++) {
        uint8_t *mark = &world->visits[id * world->model->trigger_count + trigger];
        if (*mark != 0) {
            report(world, TL_EVENT_TRIGGER_EXIT, id, trigger);
        }
        *mark = 0;
    }
}

/* The distance to a triangle, from either side (Moeller and Trumbore 1997). Its rim counts, and a
 * hair more, so that no ray slips between two. */
static double cast_at_face(const tl_ray *ray, tl_vec3 a, tl_vec3 b, tl_vec3 c)
{
    const tl_vec3 u = tl_vec3_sub(b, a);
    const tl_vec3 v = tl_vec3_sub(c, a);
    const tl_vec3 from = tl_vec3_sub(ray->start, a);
    const tl_vec3 across = tl_vec3_cross(ray->direction, v);
    const tl_vec3 lever = tl_vec3_cross(from, u);
    const double volume = tl_vec3_dot(u, across);
    const double s = tl_vec3_dot(from, across) / volume;
    const double t = tl_vec3_dot(ray->direction, lever) / volume;
    const double distance = tl_vec3_dot(v, lever) / volume;
    return s >= -1e-9 && t >= -1e-9 && s + t <= 1 + 1e-9 && distance >= 0 ? distance : HUGE_VAL;
}

static double cast_at_edge(const tl_ray *ray, tl_vec3 a, tl_vec3 b, double radius, int dimensions)
{
    const tl_vec3 along = tl_vec3_sub(b, a);
    const tl_vec3 middle = tl_vec3_add_scaled(a, along, 0.5);
    const double length = tl_vec3_length(along);
    const tl_vec3 off = tl_vec3_cross(tl_vec3_sub(middle, ray->start), ray->direction);
    if (tl_vec3_length(off) > length / 2 + radius) {
        return HUGE_VAL;
    }
    const tl_vec3 up = tl_vec3_axis(dimensions - 1);
    const tl_vec3 way = tl_vec3_scale(along, tl_vec3_dot(along, up) < 0 ? -1 : 1);
    const tl_vec3 axis = tl_vec3_cross(up, way);
    const tl_quat turn = {axis.x, axis.y, axis.z, length + tl_vec3_dot(up, way)};
    const tl_shape capsule = {
        .type = TL_SHAPE_CAPSULE,
        .pose = {middle, length > 0 ? tl_quat_normalize(turn) : TL_QUAT_IDENTITY},
        .radius = radius,
        .length = length};
    tl_ray_hit hit;
    return tl_ray_cast(&capsule, dimensions, ray, &hit) ? hit.distance : HUGE_VAL;
}

double tl_deformables_cast(const tl_world *world, tl_ray ray, uint64_t intersection, double reach)
{
    const tl_deformables *all = &world->deformables;
    const int dimensions = world->model->dimensions;
    for (size_t id = 0; id < all->count; id++) {
        const tl_deformable *one = &all->items[id];
        const tl_deformable_def *def = one->def;
        const tl_vec3 *at = all->position + one->first;
        if (one->gone || (def->filter.intersection & intersection) == 0) {
            continue;
        }
        for (size_t n = 0; dimensions == 3 && n < def->face_count; n++) {
            const uint32_t *corners = def->faces[n].corners;
            if (tl_face_is_whole(all, one, n)) {
                reach = tl_min(reach,
                               cast_at_face(&ray, at[corners[0]], at[corners[1]], at[corners[2]]));
            }
        }
        for (size_t n = 0; n < def->edge_count; n++) {
            const uint32_t *ends = def->edges[n].ends;
            if (def->edges[n].exposed && all->torn[one->first_edge + n] == 0) {
                reach = tl_min(
                    reach, cast_at_edge(&ray, at[ends[0]], at[ends[1]], def->radius, dimensions));
            }
        }
    }
    return reach;
}
