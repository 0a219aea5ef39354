#include "world/bonds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"
#include "model/goal.h"
#include "world/parts.h"

static const char state_name[] = TL_UNHASHED "deformable_bonds";

void tl_bonds_init(tl_world *world)
{
    if (world->deformables.count > 0) {
        world->bonds.awake = tl_allocate(world->deformables.count, sizeof(double));
    }
}

void tl_bonds_free(tl_bonds *bonds)
{
    free(bonds->now.items);
    free(bonds->before.items);
    free(bonds->awake);
    free(bonds->packed);
    tl_presses_free(&bonds->presses);
}

static void add(tl_bond_list *list, tl_bond bond)
{
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof bond);
    list->items[list->count++] = bond;
}

static uint64_t key_of(const tl_bond *bond)
{
    return (uint64_t)bond->deformable << 32 | bond->body;
}

void tl_bonds_state(tl_world *world, tl_state_table *table)
{
    tl_bonds *bonds = &world->bonds;
    tl_presses_state(world, table);
    if (bonds->now.count == 0 || !world->deformables.partners.heeds_loads) {
        return;
    }
    double *next = bonds->packed =
        tl_resize(bonds->packed, TL_BOND_WIDTH * bonds->now.count, sizeof *next);
    for (const tl_bond *bond = bonds->now.items; bond < bonds->now.items + bonds->now.count;
         bond++) {
        *next++ = (double)bond->deformable;
        *next++ = (double)bond->body;
        *next++ = bond->touching;
        for (int axis = 0; axis < 6; axis++) {
            *next++ = tl_vec3_at(axis < 3 ? bond->impulse.linear : bond->impulse.angular, axis % 3);
        }
    }
    tl_state_add(table, (tl_state_array){state_name, "1, N s, N m s",
                                         "The ids of a deformable and a body, whether they touch, "
                                         "and the impulse on the body in a step",
                                         TL_FLOAT64, TL_BOND_WIDTH * bonds->now.count,
                                         bonds->packed, false});
}

tl_status tl_bonds_restore(tl_world *world, const tl_state_table *saved, tl_error *error)
{
    const tl_state_array *array = NULL;
    tl_bond_list *list = &world->bonds.now;
    TL_TRY(tl_presses_restore(world, saved, error));
    if (tl_state_find(saved, state_name) == NULL) {
        return TL_OK;
    }
    TL_TRY(tl_state_get(saved, state_name, TL_FLOAT64, TL_ANY_COUNT, &array, error));
    TL_TRY(tl_state_require(array->count % TL_BOND_WIDTH == 0, state_name, error));
    for (size_t i = 0; i < array->count; i += TL_BOND_WIDTH) {
        const double *row = (const double *)array->values + i;
        const bool named = row[1] >= 0 && row[1] < (double)tl_body_ids(world->model);
        TL_TRY(tl_state_require(row[0] >= 0 && row[0] < (double)world->deformables.count &&
                                    (named || (row[1] == (double)TL_ALL_PINS && row[2] == 0)),
                                state_name, error));
        const tl_bond bond = {.deformable = (size_t)row[0],
                              .body = (size_t)row[1],
                              .touching = row[2] != 0,
                              .impulse = {{row[3], row[4], row[5]}, {row[6], row[7], row[8]}}};
        TL_TRY(tl_state_require(i == 0 || key_of(&bond) > key_of(&list->items[list->count - 1]),
                                state_name, error));
        add(list, bond);
    }
    return TL_OK;
}

void tl_bonds_begin_step(tl_world *world)
{
    tl_bonds *bonds = &world->bonds;
    const tl_bond_list spare = bonds->before;
    bonds->before = bonds->now;
    bonds->now = (tl_bond_list){spare.items, 0, spare.capacity};
    for (size_t id = 0; id < world->deformables.count; id++) {
        bonds->awake[id] = 0;
    }
}

/* Leaves one for each two, in their order. */
static void merge(tl_bond_list *list)
{
    uint64_t *keys = tl_resize(NULL, list->count, sizeof *keys);
    uint32_t *order = tl_resize(NULL, list->count, sizeof *order);
    tl_bond_list merged = {0};
    for (size_t n = 0; n < list->count; n++) {
        keys[n] = key_of(&list->items[n]);
        order[n] = (uint32_t)n;
    }
    tl_sort_keyed(keys, order, list->count);
    for (size_t n = 0; n < list->count; n++) {
        if (n > 0 && keys[n] == keys[n - 1]) {
            tl_bond_join(&merged.items[merged.count - 1], &list->items[order[n]]);
        } else {
            add(&merged, list->items[order[n]]);
        }
    }
    free(keys);
    free(order);
    free(list->items);
    *list = merged;
}

void tl_bonds_add_round(tl_world *world)
{
    const tl_deformables *all = &world->deformables;
    tl_presses_add_round(world);
    for (size_t n = 0; n < all->awake_count; n++) {
        size_t count = 0;
        const tl_obstacle *obstacles =
            tl_obstacles_of(all->partners.obstacles, all->awake[n], &count);
        world->bonds.awake[all->awake[n]] += all->round.duration;
        for (size_t i = 0; i < count; i++) {
            if (obstacles[i].bond.near || obstacles[i].bond.pressed > 0) {
                add(&world->bonds.now, obstacles[i].bond);
            }
        }
    }
}

static void add_pins(tl_world *world, size_t id)
{
    const tl_deformable *one = &world->deformables.items[id];
    tl_bond whole = {.deformable = id, .body = TL_ALL_PINS};
    for (size_t i = 0; i < one->def->pin_count; i++) {
        tl_bond bond = {.deformable = id, .body = (size_t)one->def->pins[i].body, .near = true};
        if (one->pin_impulses != NULL) {
            bond.impulse = one->pin_impulses[i];
            one->pin_impulses[i] = (tl_screw){0};
        }
        whole.impulse.linear = tl_vec3_add(whole.impulse.linear, bond.impulse.linear);
        if (one->def->pins[i].body >= 0) {
            add(&world->bonds.now, bond);
        }
    }
    if (one->def->pin_count > 0) {
        add(&world->bonds.now, whole);
    }
}

static void add_goal(tl_world *world, size_t id)
{
    tl_deformable *one = &world->deformables.items[id];
    const ptrdiff_t body = tl_holder_of(one->def, one->def->pin_count);
    if (body >= 0) {
        add(&world->bonds.now, (tl_bond){.deformable = id,
                                         .body = (size_t)body,
                                         .near = true,
                                         .impulse = one->goal_impulse});
        one->goal_impulse = (tl_screw){0};
    }
}

static void report(tl_world *world, tl_event_kind kind, const tl_bond *bond)
{
    tl_event event = tl_event_make(kind, kind == TL_EVENT_IMPACT ? bond->pressed : NAN);
    if (kind != TL_EVENT_CONTACT_END) {
        event.position = tl_vec3_add(bond->position, world->origin);
        event.normal = bond->normal;
    }
    const tl_party deformable = tl_party_deformable(world->model, bond->deformable);
    if (kind == TL_EVENT_IMPACT) {
        tl_fracture_hear_event(world, bond->body, &event, deformable);
    }
    tl_world_report(world, event, deformable, tl_party_body(world->model, bond->body));
}

/* What settles closes no faster than it would fall in a step. */
static void follow(tl_world *world, tl_bond *bond, bool touched)
{
    const double settling = tl_vec3_length(world->deformables.gravity) * world->model->step;
    bond->touching |= bond->pressed > 0 || (touched && bond->brushes);
    if (bond->touching && !touched) {
        if (bond->approach > settling) {
            report(world, TL_EVENT_IMPACT, bond);
        }
        report(world, TL_EVENT_CONTACT_BEGIN, bond);
    } else if (touched && !bond->touching) {
        report(world, TL_EVENT_CONTACT_END, bond);
    }
}

static void report_changes(tl_world *world)
{
    const tl_bond_list *before = &world->bonds.before;
    const tl_bond_list *now = &world->bonds.now;
    for (size_t old = 0, next = 0; old < before->count || next < now->count;) {
        const uint64_t was = old < before->count ? key_of(&before->items[old]) : UINT64_MAX;
        const uint64_t is = next < now->count ? key_of(&now->items[next]) : UINT64_MAX;
        const bool touched = was <= is && before->items[old].touching;
        if (is <= was) {
            follow(world, &now->items[next++], touched);
        } else if (touched) {
            report(world, TL_EVENT_CONTACT_END, &before->items[old]);
        }
        old += was <= is;
    }
}

void tl_bonds_end_step(tl_world *world)
{
    tl_bonds *bonds = &world->bonds;
    const tl_deformables *all = &world->deformables;
    if (all->count == 0) {
        return;
    }
    for (size_t id = 0; id < all->count; id++) {
        if (bonds->awake[id] > 0) {
            add_pins(world, id);
            add_goal(world, id);
        }
    }
    for (size_t n = 0; n < bonds->before.count; n++) {
        const tl_bond *bond = &bonds->before.items[n];
        const double slept = 1 - bonds->awake[bond->deformable] / world->model->step;
        if (slept > 1e-6 && !all->items[bond->deformable].gone) {
            add(&bonds->now, (tl_bond){.deformable = bond->deformable,
                                       .body = bond->body,
                                       .touching = bond->touching,
                                       .impulse = tl_screw_scale(bond->impulse, slept)});
        }
    }
    merge(&bonds->now);
    report_changes(world);
    tl_presses_end_step(world);
}

tl_screw tl_bonds_body_load(const tl_world *world, size_t body)
{
    tl_screw sum = {0};
    for (size_t n = 0; n < world->bonds.now.count; n++) {
        const tl_bond *bond = &world->bonds.now.items[n];
        if (bond->body == body) {
            sum = tl_screw_add_scaled(sum, bond->impulse, 1 / world->model->step);
        }
    }
    return sum;
}

tl_vec3 tl_bonds_pin_load(const tl_world *world, size_t id)
{
    for (size_t n = 0; n < world->bonds.now.count; n++) {
        const tl_bond *bond = &world->bonds.now.items[n];
        if (bond->deformable == id && bond->body == TL_ALL_PINS) {
            return tl_vec3_scale(bond->impulse.linear, 1 / world->model->step);
        }
    }
    return (tl_vec3){0, 0, 0};
}
