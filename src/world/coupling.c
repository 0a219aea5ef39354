#include "world/coupling.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "rigid/turns.h"
#include "world/grain_rescue.h"
#include "world/parts.h"
#include "world/slurry.h"

enum {
    LOOKS = 8 /* at a motion, for its top speed in the rest of a step */
};

static size_t impulse_count(const tl_model *model)
{
    return tl_body_ids(model) * model->fluid_count;
}

void tl_coupling_start(tl_world *world)
{
    tl_coupling *coupling = &world->coupling;
    coupling->active = coupling->stale = world->bodies.lively && tl_world_has_walls(world->model);
    if (world->model->fluid_count > 0) {
        coupling->immersions = tl_allocate(tl_body_ids(world->model), sizeof(tl_immersion));
        coupling->arrived = tl_allocate(tl_body_ids(world->model), sizeof(bool));
        coupling->impulses = tl_allocate(impulse_count(world->model), sizeof(tl_screw));
    }
    tl_coupling_catch_up(world);
    tl_drench_start(world);
}

static void free_slots(tl_coupling *coupling)
{
    free(coupling->exchanges);
    free(coupling->changes);
    free(coupling->sizes);
    free(coupling->moving);
    free(coupling->touched);
}

void tl_coupling_free(tl_coupling *coupling)
{
    free_slots(coupling);
    free(coupling->immersions);
    free(coupling->impulses);
    free(coupling->arrived);
}

/* The bodies' positions are from the world's origin, and the liquid's from the model's. */
static tl_pose for_liquid(const tl_world *world, tl_pose pose)
{
    const tl_vec3 shift = tl_vec3_sub(world->origin, world->model->origin);
    return (tl_pose){tl_vec3_add(pose.position, shift), pose.rotation};
}

static tl_vec3 size_in_spacings(const tl_model *model, size_t id)
{
    if (model->fluid_count == 0) {
        return (tl_vec3){HUGE_VAL, HUGE_VAL, HUGE_VAL};
    }
    return tl_vec3_scale(tl_body_size(tl_model_body(model, id), model->dimensions),
                         1 / model->particles.spacing);
}

static void make_surfaces(tl_world *world)
{
    tl_coupling *coupling = &world->coupling;
    const size_t count = tl_rigid_count(world->bodies.rigid);
    free_slots(coupling);
    coupling->exchanges = tl_allocate(count, sizeof *coupling->exchanges);
    coupling->changes = tl_allocate(count, sizeof *coupling->changes);
    coupling->sizes = tl_allocate(count, sizeof *coupling->sizes);
    coupling->moving = tl_allocate(count, sizeof *coupling->moving);
    coupling->touched = tl_allocate(count, sizeof *coupling->touched);
    coupling->moving_count = coupling->touched_count = 0;
    tl_surfaces_clear(&world->surfaces);
    for (size_t slot = 0; slot < count; slot++) {
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, slot);
        const bool moves = body.type != TL_BODY_STATIC;
        tl_surfaces_add_body(&world->surfaces, tl_model_body(world->model, body.id), body.id,
                             for_liquid(world, body.pose), moves);
        if (moves) {
            coupling->moving[coupling->moving_count++] = slot;
            coupling->sizes[slot] = size_in_spacings(world->model, body.id);
        }
    }
    tl_surfaces_index(&world->surfaces);
}

/* Puts an owner where its mover will be in `lead` seconds. */
static void place_owner(tl_world *world, size_t slot, const tl_mover *mover, double lead)
{
    tl_owner *owner = &world->surfaces.owners[slot];
    const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, slot);
    const tl_pose now = for_liquid(world, mover->pose);
    const tl_vec3 center = tl_model_body(world->model, body.id)->mass.center;
    owner->yields = body.type == TL_BODY_DYNAMIC && !body.asleep;
    owner->sleeps = body.asleep && !body.frozen;
    owner->velocity = mover->velocity;
    owner->spin = mover->spin;
    if (owner->yields) {
        owner->spin = tl_vec3_sub(mover->spin, tl_coupling_unfelt_spin(world, slot, mover->spin));
    }
    owner->center = tl_vec3_add_scaled(now.position, mover->velocity, lead);
    owner->pose.rotation = tl_quat_turned(now.rotation, tl_vec3_scale(mover->spin, lead));
    owner->pose.position = tl_vec3_sub(owner->center, tl_quat_rotate(owner->pose.rotation, center));
    tl_surfaces_place(&world->surfaces, slot);
}

static void refresh(tl_world *world)
{
    tl_coupling *coupling = &world->coupling;
    if (!coupling->active) {
        return;
    }
    if (coupling->stale) {
        make_surfaces(world);
        coupling->stale = false;
    }
    for (size_t n = 0; n < coupling->moving_count; n++) {
        const size_t slot = coupling->moving[n];
        place_owner(world, slot, tl_rigid_body_at(world->bodies.rigid, slot).mover, 0);
    }
    tl_surfaces_follow(&world->surfaces);
}

void tl_coupling_catch_up(tl_world *world)
{
    if (world->coupling.stale) {
        refresh(world);
    }
}

void tl_coupling_follow_turn(tl_world *world)
{
    tl_coupling *coupling = &world->coupling;
    const tl_rigid *rigid = world->bodies.rigid;
    coupling->moving_count = 0;
    for (size_t slot = 0; coupling->active && slot < world->surfaces.owner_count; slot++) {
        const tl_rigid_body body = tl_rigid_body_at(rigid, slot);
        world->surfaces.owners[slot].yields = body.type == TL_BODY_DYNAMIC && !body.asleep;
        if (body.type != TL_BODY_STATIC && !tl_rigid_waits(rigid, slot)) {
            coupling->moving[coupling->moving_count++] = slot;
        }
    }
}

void tl_coupling_begin_step(tl_world *world)
{
    tl_coupling_catch_up(world);
    if (world->wet) {
        const size_t fluids = world->model->fluid_count;
        tl_screw *impulses = world->coupling.impulses;
        memset(impulses, 0, tl_model_first_instance(world->model) * fluids * sizeof *impulses);
        for (size_t i = 0; world->streams != NULL && i < world->surfaces.owner_count; i++) {
            memset(impulses + world->surfaces.owners[i].body * fluids, 0,
                   fluids * sizeof *impulses);
        }
    }
}

void tl_coupling_admit(tl_world *world, size_t id)
{
    tl_films_drop(&world->films, id);
    world->coupling.stale = true;
    if (world->coupling.arrived != NULL) {
        world->coupling.arrived[id] = world->coupling.arrivals = true;
    }
}

void tl_coupling_make_way(tl_world *world)
{
    tl_coupling *coupling = &world->coupling;
    const tl_surfaces *surfaces = &world->surfaces;
    if (coupling->active && tl_particles_total(&world->granular.particles) > 0) {
        refresh(world);
        tl_grains_rescue(world);
    }
    if (!world->wet || !(coupling->active || surfaces->sheets != NULL) ||
        !(coupling->arrivals || tl_liquid_is_crushed(&world->liquid))) {
        return;
    }
    refresh(world);
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (size_t slot = 0; coupling->arrivals && slot < surfaces->owner_count; slot++) {
        if (coupling->arrived[surfaces->owners[slot].body]) {
            coupling->arrived[surfaces->owners[slot].body] = false;
            bounds = tl_bounds_join(bounds, tl_owner_bounds(surfaces, &surfaces->owners[slot]));
        }
    }
    coupling->arrivals = false;
    tl_slurry_show(world);
    tl_liquid_rescue(&world->liquid, bounds);
    tl_slurry_hide(world);
}

void tl_coupling_ease_pieces(tl_world *world)
{
    const tl_wreckage *wreckage = world->fracture.wreckage;
    const tl_surfaces *surfaces = &world->surfaces;
    if (wreckage == NULL || tl_particles_total(&world->particles) == 0) {
        return;
    }
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (size_t n = wreckage->count;
         n-- > 0 && wreckage->breaks[n]->row.step == (double)world->steps;) {
        const tl_break *done = wreckage->breaks[n];
        tl_coupling_catch_up(world);
        for (size_t id = done->first; id < done->first + done->count; id++) {
            const ptrdiff_t slot = tl_rigid_find(world->bodies.rigid, id);
            if (slot >= 0) {
                bounds = tl_bounds_join(bounds, tl_owner_bounds(surfaces, &surfaces->owners[slot]));
            }
        }
    }
    if (bounds.min.x <= bounds.max.x) {
        tl_slurry_show(world);
        tl_liquid_ease(&world->liquid, bounds);
        tl_slurry_hide(world);
    }
}

/* The particles' bounds, widened by how far they can reach in a time. */
static tl_bounds reach_of(const tl_world *world, const tl_particles *particles, double duration,
                          double gravity)
{
    tl_bounds bounds = {0};
    for (int axis = 0; axis < particles->dimensions; axis++) {
        int64_t low = INT64_MAX;
        int64_t high = INT64_MIN;
        float speed = 0;
        for (size_t i = 0; i < particles->count; i++) {
            const int64_t at = particles->position[axis][i];
            const float along = fabsf(particles->velocity[axis][i]);
            low = at < low ? at : low;
            high = at > high ? at : high;
            speed = along > speed ? along : speed;
        }
        double most[3] = {-(double)low, (double)high, speed};
        tl_ranks_greatest(particles->ranks, most, TL_COUNT(most));
        const double room =
            world->liquid.neighbors.radius + 2 * (most[2] + gravity * duration) * duration;
        tl_vec3_set(&bounds.min, axis, -most[0] * particles->tick - room);
        tl_vec3_set(&bounds.max, axis, most[1] * particles->tick + room);
    }
    return bounds;
}

double tl_top_speed_within(tl_vec3 velocity, tl_vec3 spin, tl_vec3 center, tl_bounds box)
{
    const tl_vec3 far = tl_vec3_max(tl_vec3_sub(box.max, center), tl_vec3_sub(center, box.min));
    const double turning = tl_vec3_length(spin);
    return tl_vec3_length(velocity) + (turning > 0 ? turning * tl_vec3_length(far) : 0);
}

static double owner_speed(const tl_world *world, size_t slot, tl_bounds liquid, double start)
{
    const tl_owner *owner = &world->surfaces.owners[slot];
    const double rest = world->model->step - start;
    const bool scripted = tl_model_body(world->model, owner->body)->motion != NULL;
    const int looks = scripted ? LOOKS : 1;
    tl_bounds own = tl_owner_bounds(&world->surfaces, owner);
    if (!(tl_vec3_length(tl_vec3_sub(own.max, own.min)) < HUGE_VAL)) {
        own = liquid;
    }
    double speed = 0;
    for (int look = 0; look < looks; look++) {
        const tl_mover mover =
            tl_rigid_course(world->bodies.rigid, slot, start + rest * look / looks, rest / looks);
        speed = tl_max(speed, tl_top_speed_within(mover.velocity, mover.spin, owner->center, own));
    }
    return tl_bounds_overlap(tl_bounds_widen(own, 2 * speed * rest), liquid) ? speed : 0;
}

void tl_coupling_plan(tl_world *world, double start, double gravity)
{
    const tl_coupling *coupling = &world->coupling;
    world->surfaces.top_speed = 0;
    if (coupling->moving_count == 0 && world->surfaces.sheets == NULL) {
        return;
    }
    tl_bounds liquid = reach_of(world, &world->particles, world->model->step - start, gravity);
    if (world->round.granular) {
        liquid = tl_bounds_join(liquid, reach_of(world, &world->granular.particles,
                                                 world->model->step - start, gravity));
    }
    world->surfaces.top_speed = tl_drench_top_speed(world, liquid, world->model->step - start);
    for (size_t n = 0; n < coupling->moving_count; n++) {
        if (world->surfaces.owners[coupling->moving[n]].count > 0) {
            const double speed = owner_speed(world, coupling->moving[n], liquid, start);
            world->surfaces.top_speed = tl_max(world->surfaces.top_speed, speed);
        }
    }
}

void tl_coupling_place(tl_world *world, double start)
{
    const tl_coupling *coupling = &world->coupling;
    const tl_round *round = &world->round;
    for (size_t n = 0; n < coupling->moving_count; n++) {
        const size_t slot = coupling->moving[n];
        const tl_mover now = tl_rigid_course(world->bodies.rigid, slot, start, round->substep);
        place_owner(world, slot, &now, round->lead);
    }
    tl_surfaces_follow(&world->surfaces);
}

tl_screw tl_coupling_load(const tl_world *world, size_t id, size_t fluid)
{
    const tl_screw impulse = world->coupling.impulses[id * world->model->fluid_count + fluid];
    return tl_screw_scale(impulse, 1 / world->model->step);
}

tl_screw tl_coupling_whole_load(const tl_world *world, size_t id)
{
    tl_screw load = {0};
    for (size_t fluid = 0; fluid < world->model->fluid_count; fluid++) {
        load = tl_screw_add_scaled(load, tl_coupling_load(world, id, fluid), 1);
    }
    return load;
}

void tl_coupling_buoy(tl_world *world)
{
    const tl_coupling *coupling = &world->coupling;
    for (size_t n = 0; world->wet && n < coupling->moving_count; n++) {
        const tl_owner *owner = &world->surfaces.owners[coupling->moving[n]];
        const tl_screw load = tl_coupling_whole_load(world, owner->body);
        const bool settles =
            world->slumber.settling != NULL && world->slumber.settling[owner->body].known;
        if (owner->yields && !settles && tl_vec3_length(load.linear) > 0) {
            tl_rigid_push(world->bodies.rigid, coupling->moving[n], load, true);
        }
    }
}

/* The speed that a load would give a body in a step: that of its centre, and of a point at its
 * radius of gyration. */
static double speed_gained(const tl_world *world, const tl_rigid_body *body, tl_screw load)
{
    const tl_mover *mover = body->mover;
    static const tl_tied none;
    const tl_inertia inertia = tl_inertia_of(mover, &none);
    const tl_screw change = tl_inertia_solve(&inertia, load);
    const double mass = tl_model_body(world->model, body->id)->mass.mass;
    const double turning = sqrt(tl_max(tl_vec3_dot(change.angular, load.angular), 0) / mass);
    return (tl_vec3_length(change.linear) + turning) * world->model->step;
}

void tl_coupling_end_step(tl_world *world)
{
    const tl_coupling *coupling = &world->coupling;
    for (size_t n = 0; world->wet && n < coupling->moving_count; n++) {
        const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, coupling->moving[n]);
        if (!body.asleep || body.frozen ||
            (world->slumber.sheltered != NULL && world->slumber.sheltered[body.id])) {
            continue;
        }
        tl_immersion *immersion = &coupling->immersions[body.id];
        const tl_screw load = tl_coupling_whole_load(world, body.id);
        if (world->surfaces.owners[coupling->moving[n]].yields) {
            immersion->known = tl_vec3_length(load.linear) > 0;
            immersion->other = tl_screw_scale(load, -1);
            immersion->owed = (tl_screw){0};
        } else if (speed_gained(world, &body,
                                tl_screw_add_scaled(load, immersion->other, immersion->known)) >
                   world->model->sleep.wake_speed) {
            tl_bodies_wake(world, body.id);
        }
    }
    refresh(world);
}
