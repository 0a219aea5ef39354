/* What wakes sleeping particles, and keeps still ones from sleeping. */
#include <stdlib.h>

#include "base/memory.h"
#include "world/fields.h"
#include "world/slumber_intrusion.h"

enum {
    COURSE_LOOKS = 4 /* at a body's motion in the step ahead */
};

/* Of how far something would come in a step at its present speed. */
static const double foresight = 1.5;

/* Spacings beyond the kernel radius. Particles wake from nearer than they link regions, so that two
 * regions at rest leave each other alone. */
static const double spare_link = 0.5;
static const double spare_approach = 0.25;

/* Spacings. Grains that are further apart have next to no weight at any node that they share. */
static const double grain_radius = 4.5;

double tl_slumber_reach(const tl_world *world)
{
    return world->liquid.neighbors.radius + spare_link * world->particles.spacing;
}

double tl_slumber_link(const tl_world *world, bool solid)
{
    const double reach = tl_slumber_reach(world);
    return solid ? tl_max(reach, (grain_radius + spare_link) * world->particles.spacing) : reach;
}

bool tl_slumber_gravity_holds(const tl_model *model, int64_t steps, int count)
{
    const tl_vec3 first = tl_track_value(&model->gravity, (double)steps * model->step);
    bool holds = true;
    for (int look = 1; look <= COURSE_LOOKS * count; look++) {
        const double time = ((double)steps + (double)look / COURSE_LOOKS) * model->step;
        const tl_vec3 then = tl_track_value(&model->gravity, time);
        holds &= then.x == first.x && then.y == first.y && then.z == first.z;
    }
    return holds;
}

static tl_intrusion intrusion_on(const tl_world *world, const tl_ward *ward)
{
    return (tl_intrusion){.world = world, .dormant = &ward->dormant, .sleepers = ward->sleepers};
}

static tl_bounds shape_bounds(const tl_world *world, const tl_shape *shape)
{
    return tl_region_is_endless(shape) ? tl_bounds_widen((tl_bounds){0}, HUGE_VAL)
                                       : tl_region_bounds(shape, world->model->dimensions);
}

static double fall_in_a_step(const tl_world *world)
{
    const tl_model *model = world->model;
    const tl_vec3 gravity = tl_track_value(&model->gravity, (double)world->steps * model->step);
    return tl_vec3_length(gravity) * model->step * model->step / 2;
}

/* m that a point of `box` on a body may come in the step after `steps`. */
static double way_of(const tl_world *world, size_t slot, tl_bounds box, int64_t steps)
{
    const tl_owner *owner = &world->surfaces.owners[slot];
    const double step = world->model->step;
    double speed = 0;
    if (!owner->moves || tl_rigid_body_at(world->bodies.rigid, slot).asleep) {
        return 0;
    }
    for (int look = 0; look < COURSE_LOOKS; look++) {
        const double start = ((double)(steps - world->steps) + (double)look / COURSE_LOOKS) * step;
        const tl_mover mover =
            tl_rigid_course(world->bodies.rigid, slot, start, step / COURSE_LOOKS);
        speed = tl_max(speed, tl_top_speed_within(mover.velocity, mover.spin, owner->center, box));
    }
    const bool falls = tl_rigid_body_at(world->bodies.rigid, slot).type == TL_BODY_DYNAMIC;
    return foresight * (speed * step + (falls ? fall_in_a_step(world) : 0));
}

/* A body that is about to strike one in the liquid wakes it too, or that would be driven in. */
static void intrude_with_body(tl_intrusion it, size_t slot, int64_t steps)
{
    const tl_world *world = it.world;
    const tl_owner *owner = &world->surfaces.owners[slot];
    const tl_bounds box = tl_owner_bounds(&world->surfaces, owner);
    const double way = owner->count > 0 ? way_of(world, slot, box, steps) : 0;
    it.reach = tl_slumber_reach(world) + way;
    for (size_t i = owner->first; i < owner->first + owner->count; i++) {
        it.wall = &world->surfaces.items[i];
        it.shape = &it.wall->shape;
        it.box = shape_bounds(world, it.shape);
        tl_intrusion_rouse(it);
    }
    for (tl_sleeper *own = it.sleepers; own < it.sleepers + it.dormant->count; own++) {
        own->roused |= tl_sleeper_hangs_from(world, own, owner->body) ||
                       tl_sleeper_has_sheet_in(world, own, tl_bounds_widen(box, way));
        for (size_t n = 0; n < own->body_count && !own->roused; n++) {
            own->roused = own->bodies[n] == owner->body ||
                          tl_bounds_overlap(tl_bounds_widen(box, way), own->boxes[n]);
        }
    }
}

static void find_bodies(tl_intrusion it, int64_t steps)
{
    const tl_world *world = it.world;
    for (size_t n = 0; n < world->coupling.moving_count; n++) {
        const size_t slot = world->coupling.moving[n];
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, slot);
        if (body.type == TL_BODY_DYNAMIC ? !body.asleep
                                         : !tl_rigid_is_still(world->bodies.rigid, slot)) {
            intrude_with_body(it, slot, steps);
        }
    }
}

/* m that a vertex of a sheet may come in the next step. */
static double way_of_sheet(const tl_world *world, const tl_sheet *sheet)
{
    double speed = 0;
    for (size_t i = 0; i < sheet->def->vertex_count; i++) {
        speed = tl_max(speed, tl_vec3_length(world->surfaces.sheets->velocity[sheet->first + i]));
    }
    return foresight * (speed * world->model->step + fall_in_a_step(world));
}

static void find_sheets(tl_intrusion it)
{
    const tl_world *world = it.world;
    const tl_sheets *sheets = world->surfaces.sheets;
    for (size_t i = 0; i < it.dormant->count; i++) {
        it.sleepers[i].roused |= tl_sleeper_has_stirred_sheet(world, &it.sleepers[i]);
    }
    for (size_t id = 0; sheets != NULL && id < sheets->count; id++) {
        const tl_deformable *one = &world->deformables.items[id];
        it.sheet = &sheets->items[id];
        if (!it.sheet->present || !(one->awake || one->roused)) {
            continue;
        }
        const double way = way_of_sheet(world, it.sheet) + it.sheet->radius;
        it.reach = tl_slumber_reach(world) + way;
        it.box = it.sheet->bounds;
        tl_intrusion_rouse(it);
        for (tl_sleeper *own = it.sleepers; own < it.sleepers + it.dormant->count; own++) {
            own->roused |= tl_sleeper_has_sheet_in(world, own, tl_bounds_widen(it.box, way));
            for (size_t n = 0; n < own->body_count; n++) {
                own->roused |= tl_bounds_overlap(tl_bounds_widen(it.box, way), own->boxes[n]);
            }
        }
    }
}

/* A particle's way through the next step. */
typedef struct approach {
    tl_vec3 path[2];
    size_t fluid;
} approach;

/* Those of all ranks that come within reach of a chunk. */
static approach *find_approaches(const tl_intrusion *it, const tl_ward *from, size_t *count)
{
    const tl_world *world = it->world;
    const tl_model *model = world->model;
    const tl_particles *particles = from->particles;
    const tl_vec3 gravity = tl_track_value(&model->gravity, (double)world->steps * model->step);
    tl_buffer own = {0};
    for (size_t i = 0; i < particles->count; i++) {
        if (from->region != NULL && from->region[i] > 0) {
            continue;
        }
        const tl_vec3 velocity =
            tl_vec3_add_scaled(tl_particle_velocity(particles, i), gravity, model->step / 2);
        const tl_vec3 start = tl_particle_position(particles, i);
        const bool rests = from->rest != NULL && from->rest[i] > 0;
        const approach one = {
            {start, tl_vec3_add_scaled(start, velocity, rests ? 0 : foresight * model->step)},
            particles->fluid[i]};
        if (tl_dormant_reaches(it->dormant, world->surfaces.period,
                               tl_bounds_widen(tl_bounds_of(one.path, 2), it->reach))) {
            tl_buffer_append(&own, &one, sizeof one);
        }
    }
    *count = own.length / sizeof(approach);
    return tl_ranks_pool(particles->ranks, own.bytes, count, sizeof(approach));
}

/* `solid` is whether the parcels are. */
static void find_particles(tl_intrusion it, bool solid, const tl_ward *from)
{
    const double spacing = from->particles->spacing;
    it.reach = tl_max(it.world->liquid.neighbors.radius,
                      solid || from->solid ? grain_radius * spacing : 0) +
               spare_approach * spacing;
    size_t count = 0;
    approach *approaches = find_approaches(&it, from, &count);
    for (size_t n = 0; n < count; n++) {
        it.path = approaches[n].path;
        it.path_fluid = approaches[n].fluid;
        it.box = tl_bounds_of(it.path, 2);
        tl_intrusion_rouse(it);
    }
    free(approaches);
}

static double way_of_port(const tl_world *world, const tl_port_def *port, tl_bounds box,
                          int64_t steps)
{
    return port->body < 0 || !world->coupling.active
               ? 0
               : way_of(world, (size_t)tl_rigid_find(world->bodies.rigid, (size_t)port->body), box,
                        steps);
}

static void find_emitters(tl_intrusion it, int64_t steps)
{
    const tl_world *world = it.world;
    const tl_model *model = world->model;
    for (size_t i = 0; i < model->emitter_count; i++) {
        if (tl_emitter_sweep(world, i, steps, &it.box)) {
            it.reach = tl_slumber_reach(world) + fall_in_a_step(world) +
                       way_of_port(world, &model->emitters[i].port, it.box, steps);
            tl_intrusion_rouse(it);
        }
    }
}

static void find_drains(tl_intrusion it, int64_t steps)
{
    const tl_world *world = it.world;
    const tl_model *model = world->model;
    const double time = (double)steps * model->step;
    for (const tl_drain_def *drain = model->drains; drain < model->drains + model->drain_count;
         drain++) {
        tl_carrier carrier;
        if (!tl_port_is_open(&drain->port, time, time + model->step) ||
            !tl_port_carrier(world, &drain->port, &carrier)) {
            continue;
        }
        tl_shape region = drain->region;
        region.pose = tl_pose_compose(carrier.pose, region.pose);
        it.shape = &region;
        it.fluid = &drain->port.fluid;
        it.box = shape_bounds(world, &region);
        it.reach = way_of_port(world, &drain->port, it.box, steps);
        const bool fresh = drain->port.body >= 0 || drain->port.start > time - model->step;
        for (size_t i = 0; fresh && i < it.dormant->count; i++) {
            it.sleepers[i].drains_seen = false;
        }
        tl_intrusion_rouse(it);
    }
    for (size_t i = 0; i < it.dormant->count; i++) {
        it.sleepers[i].drains_seen = true;
    }
}

void tl_slumber_find_strangers(const tl_world *world, const tl_ward *ward)
{
    if (ward->dormant.count > 0) {
        find_particles(intrusion_on(world, ward), ward->solid, &world->slumber.wards[!ward->solid]);
        tl_intrusion_pool_alarms(ward);
    }
}

void tl_slumber_find_causes(const tl_world *world, const tl_ward *ward, int64_t steps)
{
    const tl_dormant *dormant = &ward->dormant;
    const tl_intrusion it = intrusion_on(world, ward);
    if (dormant->count == 0) {
        return;
    }
    const bool may_rest =
        world->model->sleep.enabled && tl_slumber_gravity_holds(world->model, steps, 1);
    for (size_t i = 0; i < dormant->count; i++) {
        ward->sleepers[i].roused |= !may_rest || ward->sleepers[i].chill == TL_CHILL_MOVING ||
                                    tl_world_stirs_parcel(world, &dormant->parcels[i]);
    }
    find_bodies(it, steps);
    find_sheets(it);
    find_emitters(it, steps);
    find_drains(it, steps);
    find_particles(it, ward->solid, &world->slumber.wards[ward->solid]);
    tl_slumber_find_strangers(world, ward);
}

static bool rests_on(const tl_parcel *parcel, const tl_sleeper *sleeper, size_t id)
{
    bool rests = false;
    for (size_t n = 0; n < parcel->load_count; n++) {
        rests |= parcel->loads[n].body == id;
    }
    for (size_t n = 0; n < sleeper->body_count; n++) {
        rests |= sleeper->bodies[n] == id;
    }
    return rests;
}

static void find_changes(tl_intrusion it, int64_t steps)
{
    const tl_slumber *slumber = &it.world->slumber;
    for (size_t n = 0; n < slumber->changed_count; n++) {
        const size_t id = slumber->changed[n];
        const ptrdiff_t slot = tl_rigid_find(it.world->bodies.rigid, id);
        for (size_t i = 0; i < it.dormant->count; i++) {
            it.sleepers[i].roused |= rests_on(&it.dormant->parcels[i], &it.sleepers[i], id);
        }
        if (slot >= 0) {
            intrude_with_body(it, (size_t)slot, steps);
        }
    }
    find_bodies(it, steps);
    find_sheets(it);
}

void tl_slumber_find_changes(tl_world *world, int64_t steps)
{
    for (int kind = 0; kind < TL_WARDS; kind++) {
        if (world->slumber.wards[kind].count > 0) {
            find_changes(intrusion_on(world, &world->slumber.wards[kind]), steps);
            tl_intrusion_pool_alarms(&world->slumber.wards[kind]);
        }
    }
    world->slumber.changed_count = 0;
}

void tl_slumber_find_within(tl_world *world, tl_bounds box)
{
    for (int kind = 0; kind < TL_WARDS; kind++) {
        tl_intrusion it = intrusion_on(world, &world->slumber.wards[kind]);
        it.box = box;
        it.reach = tl_slumber_reach(world);
        tl_intrusion_rouse(it);
        tl_intrusion_pool_alarms(&world->slumber.wards[kind]);
    }
}

static bool is_near(const tl_world *world, const tl_particles *particles, const tl_surface *wall,
                    const uint32_t *rows, size_t count, tl_bounds bounds)
{
    const tl_shape *shape = &wall->shape;
    const tl_vec3 period = world->surfaces.period;
    const bool wraps = period.x + period.y + period.z > 0 && !tl_region_is_endless(shape);
    const double reach = tl_slumber_reach(world);
    const tl_bounds box = tl_bounds_widen(shape_bounds(world, shape), reach);
    for (size_t n = 0; n < count && (wraps || tl_bounds_overlap(box, bounds)); n++) {
        tl_vec3 point = tl_particle_position(particles, rows[n]);
        point =
            wraps ? tl_surfaces_image_near(&world->surfaces, point, shape->pose.position) : point;
        if (tl_bounds_overlap(box, (tl_bounds){point, point}) &&
            tl_intrusion_is_within(world, wall, particles->fluid[rows[n]], point, reach)) {
            return true;
        }
    }
    return false;
}

size_t tl_slumber_bodies_near(const tl_world *world, const tl_ward *ward, const uint32_t *rows,
                              size_t count, size_t *slots)
{
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (size_t n = 0; n < count && world->coupling.moving_count > 0; n++) {
        const tl_vec3 point = tl_particle_position(ward->particles, rows[n]);
        bounds = tl_bounds_join(bounds, (tl_bounds){point, point});
    }
    const tl_coupling *coupling = &world->coupling;
    bool *near = tl_allocate(coupling->moving_count, sizeof *near);
    for (size_t n = 0; n < coupling->moving_count; n++) {
        const tl_owner *owner = &world->surfaces.owners[coupling->moving[n]];
        for (size_t i = owner->first; i < owner->first + owner->count && !near[n]; i++) {
            near[n] =
                is_near(world, ward->particles, &world->surfaces.items[i], rows, count, bounds);
        }
    }
    tl_ranks_any_of(ward->particles->ranks, near, coupling->moving_count);
    size_t found = 0;
    for (size_t n = 0; n < coupling->moving_count; n++) {
        slots[found] = coupling->moving[n];
        found += near[n];
    }
    free(near);
    return found;
}

void tl_slumber_find_bodies(const tl_world *world, const tl_ward *ward, const uint32_t *rows,
                            size_t count, tl_sleeper *sleeper)
{
    const tl_coupling *coupling = &world->coupling;
    const tl_rigid *rigid = world->bodies.rigid;
    size_t *slots = tl_resize(NULL, coupling->moving_count, sizeof *slots);
    const size_t near = tl_slumber_bodies_near(world, ward, rows, count, slots);
    size_t capacity = 0;
    for (size_t n = 0; n < coupling->moving_count; n++) {
        const size_t slot = coupling->moving[n];
        bool joined = false;
        for (size_t k = 0; k < near && !joined; k++) {
            joined = tl_rigid_sleep_together(rigid, slot, slots[k]);
        }
        if (joined) {
            const tl_owner *owner = &world->surfaces.owners[slot];
            const size_t index = sleeper->body_count++;
            sleeper->bodies = tl_reserve(sleeper->bodies, &capacity, index + 1, sizeof(size_t));
            sleeper->boxes = tl_resize(sleeper->boxes, capacity, sizeof(tl_bounds));
            sleeper->bodies[index] = owner->body;
            sleeper->boxes[index] = tl_owner_bounds(&world->surfaces, owner);
        }
    }
    free(slots);
    tl_slumber_find_sheets(world, ward, rows, count, sleeper);
}
