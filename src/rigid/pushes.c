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

/* Contacts and joints turn a body as if it were alone. A rider at the end of a long arm would be
 * put far from its neighbours by that, with energy from nowhere. So the turn is shared by inertia.
 */
static void restrain(tl_rigid *rigid, size_t index)
{
    const tl_body *body = &rigid->bodies[index];
    tl_mover *mover = &rigid->movers[index];
    const tl_basis back_basis = tl_basis_of(tl_quat_inverse(mover->pose.rotation));
    tl_mover whole = *mover;
    whole.inertia = tl_sym3_add(mover->inertia, tl_sym3_rotate(&body->guide->riders, &back_basis));
    whole.inverse_inertia = tl_sym3_inverse(whole.inertia);
    whole.gyroscopic = true;
    const tl_sym3 inverse = tl_mover_inverse_inertia(&whole);
    const tl_vec3 astray = tl_turn_between(mover->pose.rotation, body->guide->rotation);
    const tl_vec3 back = tl_sym3_apply(&inverse, tl_sym3_apply(&body->guide->riders, astray));
    mover->pose.rotation = tl_quat_turned(mover->pose.rotation, back);
    rigid->paces[index].turned += (float)tl_body_whirl(body, mover, back);
}

void tl_guides_restrain(tl_rigid *rigid, const tl_round *round)
{
    for (size_t n = 0; n < rigid->pushed.count; n++) {
        const tl_body *body = &rigid->bodies[rigid->pushed.items[n]];
        const tl_guide *guide = body->guide;
        if (guide != NULL && guide->rest >= 1e-6 * round->duration &&
            guide->riders.xx + guide->riders.yy > 0) {
            restrain(rigid, rigid->pushed.items[n]);
        }
    }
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

uint32_t tl_rigid_bounces(const tl_rigid *rigid, size_t index)
{
    return rigid->bodies[index].bounces;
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
