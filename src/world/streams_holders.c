/* What keeps instances loaded that no observer sees. */
#include "model/characters.h"
#include "model/shallows.h"
#include "model/vehicles.h"
#include "model/waters.h"
#include "rigid/frost.h"
#include "rigid/guests.h"
#include "world/streams_parts.h"

/* A margin has room for so many steps, since a blow may double a speed. */
static const double steps_ahead = 2;

/* And for this share of the thing's least extent. */
static const double spare_share = 0.1;

void tl_holder_add(tl_holder_list *list, tl_holder holder)
{
    if (holder.box.min.x <= holder.box.max.x && holder.margin < HUGE_VAL) {
        list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof holder);
        list->items[list->count++] = holder;
    }
}

tl_holder tl_holder_moving(const tl_world *world, tl_bounds box, double speed)
{
    const double time = steps_ahead * world->model->step;
    const tl_vec3 size = tl_vec3_sub(box.max, box.min);
    const double width =
        tl_min(tl_min(size.x, size.y), world->model->dimensions == 3 ? size.z : HUGE_VAL);
    const double fall = tl_vec3_length(world->streams->gravity) * time;
    return (tl_holder){box, (speed + fall) * time + spare_share * width, false, NULL};
}

/* A body at rest may be knocked away by the fastest, through any number of others. */
double tl_holders_spare(const tl_world *world)
{
    double reach = 0;
    for (size_t cluster = 0; cluster < world->model->cluster_count; cluster++) {
        reach = tl_max(reach, world->model->clusters[cluster].reach);
    }
    const double spare = steps_ahead * world->model->step * tl_rigid_top_speed(world->bodies.rigid);
    return world->streams->frugal && spare < reach ? spare : HUGE_VAL;
}

static tl_bounds in_world(tl_bounds box, tl_vec3 origin)
{
    return (tl_bounds){tl_vec3_add(box.min, origin), tl_vec3_add(box.max, origin)};
}

/* One that is frozen may thaw in the next step. */
static bool rests(const tl_rigid *rigid, size_t index)
{
    return !tl_rigid_is_awake(rigid, index) && !tl_rigid_resumes(rigid, index);
}

tl_holder tl_holder_of_body(const tl_world *world, size_t index)
{
    const tl_rigid *rigid = world->bodies.rigid;
    tl_holder holder =
        tl_holder_moving(world, in_world(tl_rigid_extent(rigid, index), world->origin),
                         tl_rigid_speed(rigid, index));
    holder.rests = rests(rigid, index);
    return holder;
}

/* A motion may leap, so its speed now says too little. */
static double scripted_travel(const tl_world *world, size_t index, const tl_motion_def *motion)
{
    const double step = world->model->step;
    const double time =
        (double)tl_rigid_guest(world->bodies.rigid, index, world->steps).clock * step;
    return tl_vec3_length(tl_vec3_sub(tl_track_value(&motion->position, time + step),
                                      tl_track_value(&motion->position, time)));
}

static void add_bodies(const tl_world *world, tl_holder_list *list)
{
    const tl_rigid *rigid = world->bodies.rigid;
    for (size_t index = 0; index < tl_rigid_count(rigid); index++) {
        if (!tl_rigid_is_mobile_host(rigid, index)) {
            continue;
        }
        const tl_rigid_body body = tl_rigid_body_at(rigid, index);
        const tl_motion_def *motion = tl_model_body(world->model, body.id)->motion;
        tl_holder holder = tl_holder_of_body(world, index);
        if (body.type == TL_BODY_KINEMATIC && motion != NULL) {
            const double travel = scripted_travel(world, index, motion);
            holder.margin += travel;
            holder.rests &= travel == 0;
        }
        if (body.type == TL_BODY_DYNAMIC || !holder.rests) {
            tl_holder_add(list, holder);
        }
    }
}

/* For a body that feels its way beyond its shapes, within `reach` of a point of its frame. */
static void add_feeler(const tl_world *world, size_t id, tl_vec3 point, double reach,
                       tl_holder_list *list)
{
    const ptrdiff_t index = tl_rigid_find(world->bodies.rigid, id);
    if (index >= 0) {
        const tl_pose pose = tl_rigid_body_at(world->bodies.rigid, (size_t)index).pose;
        const tl_vec3 place = tl_vec3_add(tl_pose_apply(pose, point), world->origin);
        tl_holder holder =
            tl_holder_moving(world, tl_bounds_widen((tl_bounds){place, place}, reach),
                             tl_rigid_speed(world->bodies.rigid, (size_t)index));
        holder.rests = rests(world->bodies.rigid, (size_t)index);
        tl_holder_add(list, holder);
    }
}

static void add_feelers(const tl_world *world, tl_holder_list *list)
{
    const tl_model *model = world->model;
    for (size_t n = 0; n < model->vehicle_count; n++) {
        const tl_vehicle_def *vehicle = &model->vehicles[n];
        for (size_t i = 0; i < vehicle->wheel_count; i++) {
            const tl_wheel_def *wheel = &vehicle->wheels[i];
            add_feeler(world, vehicle->body, wheel->position, wheel->travel + wheel->radius, list);
        }
    }
    for (size_t n = 0; n < model->character_count; n++) {
        const tl_character_def *character = &model->characters[n];
        add_feeler(world, character->body, (tl_vec3){0, 0, 0},
                   character->step_height + 2 * character->radius, list);
    }
}

static void add_deformables(const tl_world *world, tl_holder_list *list)
{
    const tl_deformables *all = &world->deformables;
    for (size_t id = 0; id < all->count; id++) {
        const tl_deformable *one = &all->items[id];
        double speed = 0;
        for (size_t i = one->first; i < one->first + one->def->vertex_count; i++) {
            speed = tl_max(speed, tl_vec3_length(tl_vec3_load(all->velocity[i].value)));
        }
        const tl_bounds box = tl_bounds_of(all->position + one->first, one->def->vertex_count);
        tl_holder holder = tl_holder_moving(world, in_world(box, world->origin), speed);
        holder.margin += 2 * one->def->radius + spare_share * one->size;
        holder.rests = !one->awake && !one->resumes;
        if (!one->gone) {
            tl_holder_add(list, holder);
        }
    }
}

static void add_particles(const tl_world *world, const tl_particles *particles,
                          tl_holder_list *list)
{
    if (tl_particles_total(particles) == 0) {
        return;
    }
    tl_bounds box = tl_bounds_of(NULL, 0);
    double square = 0;
    for (size_t i = 0; i < particles->count; i++) {
        const tl_vec3 position = tl_particle_position(particles, i);
        const tl_vec3 velocity = tl_particle_velocity(particles, i);
        box = tl_bounds_join(box, (tl_bounds){position, position});
        square = tl_max(square, tl_vec3_dot(velocity, velocity));
    }
    box = tl_ranks_join(particles->ranks, box);
    square = tl_ranks_max(particles->ranks, square);
    tl_holder holder = tl_holder_moving(world, in_world(box, world->model->origin), sqrt(square));
    holder.margin += 2 * world->liquid.neighbors.radius;
    tl_holder_add(list, holder);
}

static void add_fill(const tl_world *world, const tl_action_def *action, tl_holder_list *list)
{
    if (action->kind == TL_ACTION_FILL) {
        tl_holder_add(list,
                      (tl_holder){tl_region_bounds(&action->fill->region, world->model->dimensions),
                                  2 * world->model->particles.spacing, false, NULL});
    }
}

/* Those that the next step makes, or may. */
static void add_fills(const tl_world *world, tl_holder_list *list)
{
    const tl_model *model = world->model;
    for (size_t i = world->timeline.next_action;
         i < model->action_count && model->actions[i].step <= world->steps; i++) {
        add_fill(world, &model->actions[i], list);
    }
    for (size_t i = 0; i < model->reaction_count && model->fluid_count > 0; i++) {
        add_fill(world, &model->reactions[i], list);
    }
}

static void add_emitters(const tl_world *world, tl_holder_list *list)
{
    const tl_model *model = world->model;
    const double time = (double)world->steps * model->step;
    for (const tl_emitter_def *def = model->emitters; def < model->emitters + model->emitter_count;
         def++) {
        const double speed = tl_track_value(&def->speed, time + model->step).x;
        const double reach = def->size[0] + (model->dimensions == 3 ? def->size[1] : 0) +
                             4 * model->particles.spacing + steps_ahead * model->step * fabs(speed);
        if (!tl_port_is_open(&def->port, time, time + model->step) || !(reach < HUGE_VAL)) {
            continue;
        }
        if (def->port.body >= 0) {
            add_feeler(world, (size_t)def->port.body, def->position, reach, list);
        } else {
            tl_holder_add(list, (tl_holder){{def->position, def->position}, reach, false, NULL});
        }
    }
}

/* The bed of a shallow water would change with every instance that came or went. */
static void add_beds(const tl_model *model, tl_holder_list *list)
{
    for (size_t id = 0; id < model->water_count; id++) {
        const tl_shallow_def *grid = model->waters[id].shallow;
        tl_bounds box = tl_bounds_widen((tl_bounds){0}, HUGE_VAL);
        for (int axis = 0; grid != NULL && axis < model->dimensions - 1 && axis < 2; axis++) {
            tl_vec3_set(&box.min, axis, grid->min[axis]);
            tl_vec3_set(&box.max, axis, grid->min[axis] + grid->counts[axis] * grid->cell[axis]);
        }
        if (grid != NULL) {
            tl_holder_add(list, (tl_holder){box, 0, true, NULL});
        }
    }
}

void tl_streams_find_holders(const tl_world *world, tl_holder_list *list)
{
    add_bodies(world, list);
    add_feelers(world, list);
    add_deformables(world, list);
    add_particles(world, &world->particles, list);
    add_particles(world, &world->granular.particles, list);
    add_fills(world, list);
    add_emitters(world, list);
    add_beds(world->model, list);
}
