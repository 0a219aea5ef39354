/* The probes that read bodies: force, torque, ray and count. */
#include "world/parts.h"

static bool counts_bodies(const tl_probe *probe)
{
    return probe->def->type == TL_PROBE_COUNT && probe->def->counts_bodies;
}

static void set_counted(tl_probe *probe, size_t id, bool counted)
{
    const uint8_t bit = (uint8_t)(1 << id % 8);
    if (counted != ((probe->counted[id / 8] & bit) != 0)) {
        probe->counted[id / 8] ^= bit;
        probe->tally += counted ? 1 : -1;
    }
}

static void count_body(const tl_probes *probes, tl_probe *probe, const tl_rigid_body *body)
{
    const tl_vec3 center = body->mover->pose.position;
    set_counted(probe, body->id,
                body->type != TL_BODY_STATIC && (ptrdiff_t)body->id != probe->def->body &&
                    (!probe->def->has_region ||
                     (tl_bounds_overlap(probe->bounds, (tl_bounds){center, center}) &&
                      tl_region_distance(&probe->region, probes->model->dimensions, center) <= 0)));
}

void tl_probes_place_body(tl_probes *probes, const tl_rigid_body *body)
{
    for (size_t i = 0; i < probes->count; i++) {
        if (counts_bodies(&probes->items[i])) {
            count_body(probes, &probes->items[i], body);
        }
    }
}

void tl_probes_drop_body(tl_probes *probes, size_t id)
{
    for (size_t i = 0; i < probes->count; i++) {
        if (counts_bodies(&probes->items[i])) {
            set_counted(&probes->items[i], id, false);
        }
    }
}

void tl_probes_follow(tl_probes *probes, const tl_rigid *rigid)
{
    bool any = false;
    for (size_t i = 0; i < probes->count; i++) {
        any |= counts_bodies(&probes->items[i]);
    }
    size_t count = 0;
    const uint32_t *moved = any ? tl_rigid_moved(rigid, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const tl_rigid_body body = tl_rigid_body_at(rigid, moved[i]);
        tl_probes_place_body(probes, &body);
    }
}

void tl_probes_shift(tl_probes *probes, tl_vec3 origin)
{
    for (tl_probe *probe = probes->items; probe < probes->items + probes->count; probe++) {
        const tl_probe_def *def = probe->def;
        if (def->type != TL_PROBE_RAY && !counts_bodies(probe)) {
            continue;
        }
        probe->carrier = (tl_pose){0};
        probe->position = tl_vec3_sub(def->position, origin);
        if (def->has_region) {
            probe->region = def->region;
            probe->region.pose.position = tl_vec3_sub(def->region.pose.position, origin);
            probe->bounds = tl_region_bounds(&probe->region, probes->model->dimensions);
        }
    }
}

static void read_load(const tl_world *world, tl_probe *probe)
{
    const tl_rigid *rigid = world->bodies.rigid;
    const tl_probe_def *def = probe->def;
    tl_load load;
    if (def->joint >= 0) {
        const tl_joint_reading joint = tl_joints_read(tl_rigid_joints(rigid), (size_t)def->joint);
        load = (tl_load){joint.force, joint.torque};
    } else if (def->body < 0) {
        const tl_vec3 none = {NAN, NAN, NAN};
        const size_t id = (size_t)def->deformable;
        load.force = world->deformables.items[id].gone ? none : tl_bonds_pin_load(world, id);
        load.torque = none;
    } else {
        const tl_screw borne = tl_bonds_body_load(world, (size_t)def->body);
        load = tl_rigid_load(rigid, (size_t)def->body);
        load = (tl_load){tl_vec3_add(load.force, borne.linear),
                         tl_vec3_add(load.torque, borne.angular)};
        for (size_t fluid = 0; fluid < world->model->fluid_count; fluid++) {
            const tl_screw wet = tl_coupling_load(world, (size_t)def->body, fluid);
            load = (tl_load){tl_vec3_add(load.force, wet.linear),
                             tl_vec3_add(load.torque, wet.angular)};
        }
    }
    const tl_vec3 value = def->type == TL_PROBE_FORCE ? load.force : load.torque;
    const bool about_z = def->type == TL_PROBE_TORQUE && world->model->dimensions == 2;
    for (int axis = 0; axis < 3; axis++) {
        probe->value[axis] = tl_vec3_at(value, about_z ? 2 : axis);
    }
}

/* The distance to the first particle within `reach`, or else `reach`. */
static double cast_at_particles(const tl_model *model, const tl_probe *probe,
                                const tl_particles *particles, double reach)
{
    const double radius = particles->spacing / 2;
    for (size_t i = 0; i < particles->count; i++) {
        const tl_vec3 offset = tl_vec3_sub(tl_particle_position(particles, i), probe->position);
        const double along = tl_vec3_dot(offset, probe->direction);
        const tl_vec3 across = tl_vec3_add_scaled(offset, probe->direction, -along);
        const double half_chord_squared = radius * radius - tl_vec3_dot(across, across);
        if (half_chord_squared >= 0 && tl_probe_sees(probe, particles->fluid[i]) &&
            (tl_fluid_filter(&model->fluids[particles->fluid[i]])->intersection &
             probe->def->intersection) != 0) {
            const double half_chord = sqrt(half_chord_squared);
            reach = along + half_chord < 0 ? reach : tl_min(reach, tl_max(along - half_chord, 0));
        }
    }
    return tl_ranks_min(particles->ranks, reach);
}

static double read_ray(const tl_world *world, const tl_probe *probe)
{
    const tl_probe_def *def = probe->def;
    const tl_ray ray = {probe->position, probe->direction, HUGE_VAL, NULL};
    tl_ray_hit hit;
    const bool met =
        tl_rigid_cast(world->bodies.rigid, ray, def->intersection, def->body, &hit) >= 0;
    const double distance =
        tl_deformables_cast(world, ray, def->intersection, met ? hit.distance : HUGE_VAL);
    return cast_at_particles(world->model, probe, &world->granular.particles,
                             cast_at_particles(world->model, probe, &world->particles, distance));
}

void tl_body_probe_sample(const tl_world *world, tl_probe *probe)
{
    const tl_probes *probes = &world->probes;
    const tl_rigid *rigid = world->bodies.rigid;
    const tl_probe_def *def = probe->def;
    const ptrdiff_t index = def->body >= 0 ? tl_rigid_find(rigid, (size_t)def->body) : -1;
    if (def->body >= 0 && index < 0) {
        probe->value[0] = probe->value[1] = probe->value[2] = NAN;
        return;
    }
    if (def->type == TL_PROBE_FORCE || def->type == TL_PROBE_TORQUE) {
        read_load(world, probe);
        return;
    }
    const bool carried =
        index >= 0 && tl_probe_ride(probes, probe, tl_rigid_body_at(rigid, (size_t)index).pose);
    if (def->type == TL_PROBE_RAY) {
        probe->value[0] = read_ray(world, probe);
        return;
    }
    for (size_t i = 0; carried && i < tl_rigid_count(rigid); i++) {
        const tl_rigid_body body = tl_rigid_body_at(rigid, i);
        count_body(probes, probe, &body);
    }
    probe->value[0] = (double)probe->tally;
}
