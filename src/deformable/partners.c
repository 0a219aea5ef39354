#include "deformable/partners.h"

#include <stdlib.h>

#include "base/memory.h"

void tl_partners_want(tl_deformables *all, size_t body)
{
    tl_partners *partners = &all->partners;
    if (!partners->is_wanted[body]) {
        partners->is_wanted[body] = true;
        partners->wanted = tl_reserve(partners->wanted, &partners->wanted_capacity,
                                      partners->wanted_count + 1, sizeof *partners->wanted);
        partners->wanted[partners->wanted_count++] = body;
    }
}

/* Probes and events change nothing, so this decides only what is written down. */
static void find_heed(tl_deformables *all)
{
    const tl_model *model = all->model;
    const unsigned kinds =
        1U << TL_EVENT_IMPACT | 1U << TL_EVENT_CONTACT_BEGIN | 1U << TL_EVENT_CONTACT_END;
    all->partners.heeds_loads =
        (tl_model_wanted_events(model) & kinds) != 0 || model->output.contacts;
    for (size_t i = 0; i < model->probe_count; i++) {
        const tl_probe_def *probe = &model->probes[i];
        all->partners.heeds_loads |=
            probe->type == TL_PROBE_FORCE || probe->type == TL_PROBE_TORQUE;
        all->weighs_pins |= probe->deformable >= 0;
    }
}

void tl_partners_init(tl_deformables *all)
{
    const size_t ids = tl_model_body_ids(all->model);
    find_heed(all);
    all->partners.longest = HUGE_VAL;
    all->partners.places = tl_allocate(ids, sizeof *all->partners.places);
    all->partners.is_wanted = tl_allocate(ids, sizeof *all->partners.is_wanted);
    for (size_t id = 0; id < all->count; id++) {
        const tl_deformable_def *def = all->items[id].def;
        for (size_t i = 0; i < def->pin_count; i++) {
            if (def->pins[i].body >= 0) {
                tl_partners_want(all, (size_t)def->pins[i].body);
            }
        }
    }
}

void tl_partners_free(tl_partners *partners)
{
    free(partners->items);
    free(partners->places);
    free(partners->is_wanted);
    free(partners->wanted);
    free(partners->props);
}

void tl_partners_prop(tl_partners *partners, tl_prop prop)
{
    partners->props = tl_reserve(partners->props, &partners->prop_capacity,
                                 partners->prop_count + 1, sizeof prop);
    partners->props[partners->prop_count++] = prop;
}

void tl_partners_clear(tl_partners *partners)
{
    partners->prop_count = 0;
    for (; partners->count > 0; partners->count--) {
        partners->places[partners->items[partners->count - 1].body] = 0;
    }
}

tl_partner *tl_partners_add(tl_deformables *all, size_t body)
{
    tl_partners *partners = &all->partners;
    partners->items = tl_reserve(partners->items, &partners->capacity, partners->count + 1,
                                 sizeof *partners->items);
    tl_partner *partner = &partners->items[partners->count++];
    *partner = (tl_partner){.body = body, .def = tl_model_body(all->model, body)};
    partners->places[body] = (uint32_t)partners->count;
    return partner;
}

void tl_partners_accelerate(tl_partners *partners, double duration)
{
    for (size_t i = 0; i < partners->count; i++) {
        tl_partner *partner = &partners->items[i];
        partner->velocity =
            tl_vec3_add_scaled(partner->velocity, partner->acceleration.linear, duration);
        partner->spin = tl_vec3_add_scaled(partner->spin, partner->acceleration.angular, duration);
    }
}

void tl_partners_drift(tl_partners *partners, double duration)
{
    for (size_t i = 0; i < partners->count; i++) {
        tl_partner *partner = &partners->items[i];
        if (!partner->moves) {
            continue;
        }
        partner->travel = tl_screw_add_scaled(
            partner->travel, (tl_screw){partner->velocity, partner->spin}, duration);
        tl_mover mover = partner->start;
        mover.pose = partner->pose;
        mover.velocity = partner->velocity;
        mover.spin = partner->spin;
        tl_mover_drift(&mover, duration);
        partner->pose = mover.pose;
        partner->spin = mover.spin;
        if (partner->yields && mover.gyroscopic) {
            partner->inverse_inertia = tl_mover_inverse_inertia(&mover);
        }
    }
}
