/* What another solver does to bodies within a step. */
#include "base/memory.h"
#include "rigid/pulls.h"

static void set_share(tl_rigid *rigid, size_t index, int which, tl_screw load)
{
    tl_body *body = &rigid->bodies[index];
    if (!body->pushed) {
        tl_item_list_add(&rigid->pushed, (uint32_t)index);
        body->shares[1 - which] = tl_screw_scale((tl_screw){0}, -1); /* adding it keeps every bit */
    }
    body->pushed = true;
    body->shares[which] = load;
    body->push = tl_screw_add_scaled(body->shares[0], body->shares[1], 1);
}

void tl_rigid_push(tl_rigid *rigid, size_t index, tl_screw load, bool buoys)
{
    set_share(rigid, index, 0, load);
    rigid->bodies[index].buoyed = buoys;
}

void tl_rigid_pull(tl_rigid *rigid, size_t index, tl_screw load)
{
    set_share(rigid, index, 1, load);
}

void tl_rigid_guide(tl_rigid *rigid, size_t index, tl_guide *guide)
{
    rigid->bodies[index].guide = guide;
}

tl_screw tl_rigid_known_load(const tl_rigid *rigid, size_t index, tl_vec3 gravity)
{
    const tl_body *body = &rigid->bodies[index];
    tl_screw load = body->pushed ? body->push : (tl_screw){0};
    load.linear = tl_vec3_add_scaled(load.linear, gravity, body->mass * body->gravity_weight);
    if (body->pulled && rigid->pulls_known) {
        load.linear = tl_vec3_add_scaled(load.linear, rigid->pulls[index].gain, body->mass);
    }
    return load;
}

bool tl_rigid_is_awake(const tl_rigid *rigid, size_t index)
{
    return rigid->bodies[index].awake;
}

bool *tl_rigid_in_contact(const tl_rigid *rigid)
{
    bool *in_contact = tl_allocate(rigid->count, sizeof *in_contact);
    for (size_t i = 0; i < rigid->pairs.count; i++) {
        const tl_pair *pair = &rigid->pairs.items[i];
        in_contact[pair->bodies[0]] |= pair->count > 0;
        in_contact[pair->bodies[1]] |= pair->count > 0;
    }
    return in_contact;
}
