/* Bodies, joints and contacts, as a recording wants them. */
#include "rigid/frost.h"
#include "world/edition.h"
#include "world/parts.h"
#include "world/wheels.h"

size_t tl_world_body_count(const tl_world *world)
{
    return tl_rigid_count(world->bodies.rigid);
}

tl_body_reading tl_world_body(const tl_world *world, size_t index)
{
    const tl_rigid_body body = tl_rigid_body_at(world->bodies.rigid, index);
    const tl_pose pose = {tl_vec3_add(body.pose.position, world->origin), body.pose.rotation};
    const tl_screw motion = tl_rigid_motion(world->bodies.rigid, index);
    return (tl_body_reading){
        .id = body.id,
        .row = tl_world_row(world, &body),
        .state = body.frozen   ? TL_BODY_FROZEN
                 : body.asleep ? TL_BODY_ASLEEP
                               : TL_BODY_AWAKE,
        /* The scene's own numbers, which the way through the origin would round. */
        .pose = world->bodies.lively ? pose : tl_model_body_start(world->model, body.id).pose,
        .velocity = motion.linear,
        .angular_velocity = motion.angular,
    };
}

uint64_t tl_world_body_edition(const tl_world *world)
{
    return tl_rigid_edition(world->bodies.rigid);
}

const tl_body_change *tl_world_body_changes(const tl_world *world, size_t *count)
{
    *count = world->bodies.change_count;
    return world->bodies.changes;
}

tl_joint_reading tl_world_joint(const tl_world *world, size_t joint)
{
    return tl_joints_read(tl_rigid_joints(world->bodies.rigid), joint);
}

tl_wheel_reading tl_world_wheel(const tl_world *world, size_t vehicle, size_t wheel)
{
    tl_wheel_reading reading = tl_rigid_wheel(world->bodies.rigid, vehicle, wheel);
    reading.pose.position = tl_vec3_add(reading.pose.position, world->origin);
    return reading;
}

typedef struct contact_tour {
    const tl_world *world;
    tl_contact_visitor *visit;
    void *context;
} contact_tour;

static void visit_contact(void *context, const tl_rigid_contact *contact)
{
    const contact_tour *tour = context;
    const tl_rigid *rigid = tour->world->bodies.rigid;
    const tl_rigid_body body = tl_rigid_body_at(rigid, contact->body);
    const tl_rigid_body other = tl_rigid_body_at(rigid, contact->other);
    const tl_contact_reading reading = {
        .body = tl_world_row(tour->world, &body),
        .other = tl_world_row(tour->world, &other),
        .position = tl_vec3_add(contact->position, tour->world->origin),
        .normal = contact->normal,
        .force = contact->force,
        .depth = contact->depth,
    };
    tour->visit(tour->context, &reading);
}

void tl_world_contacts(const tl_world *world, tl_contact_visitor *visit, void *context)
{
    contact_tour tour = {world, visit, context};
    tl_rigid_contacts(world->bodies.rigid, visit_contact, &tour);
    tl_presses_visit(world, visit, context);
}

int64_t tl_world_births(const tl_world *world)
{
    return tl_outset_row(&world->outset, tl_rigid_births(world->bodies.rigid));
}
