/* Finds the bodies near the fluids and what may hide each, and has them measured. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/sort.h"
#include "collision/overlap.h"
#include "geometry/tree.h"
#include "world/parts.h"
#include "world/soak.h"

/* A glance that gives more than this rules out a fraction low enough to leave a fluid. */
static const double surely_immersed = 0.2;

struct tl_skin_slot {
    bool known;
    tl_bounds box; /* round its colliders, in its own frame; inside out if fluids meet none */
    tl_skin *skin; /* NULL until it comes near the liquid */
    bool borrowed;
    /* What it last measured in sleeping liquid, without `all` and with, and a key to each case. */
    tl_soaking *kept[2];
    uint64_t keys[2];
};

typedef struct guest {
    tl_rigid_body body;
    const tl_skin *skin;
    tl_bounds box;
    bool wanted;
    bool calm; /* whether all the liquid near it sleeps */
} guest;

typedef struct party {
    tl_world *world;
    bool all;
    tl_bath bath, calm_bath; /* the second is the sleeping part */
    tl_bounds stirred;       /* round the rest */
    guest *guests;
    size_t guest_count;
    tl_tree tree; /* of the guests' boxes */
    tl_soaking *soakings;
} party;

static tl_bounds placed_box(tl_bounds box, tl_pose pose)
{
    const tl_vec3 half = tl_vec3_scale(tl_vec3_sub(box.max, box.min), 0.5);
    if (!(half.x < HUGE_VAL)) {
        return tl_bounds_widen((tl_bounds){0}, HUGE_VAL);
    }
    const tl_basis basis = tl_basis_of(pose.rotation);
    const tl_basis spread = {
        {tl_vec3_abs(basis.axis[0]), tl_vec3_abs(basis.axis[1]), tl_vec3_abs(basis.axis[2])}};
    const tl_vec3 middle = tl_pose_apply(pose, tl_vec3_add(box.min, half));
    const tl_vec3 reach = tl_basis_apply(&spread, half);
    return (tl_bounds){tl_vec3_sub(middle, reach), tl_vec3_add(middle, reach)};
}

static struct tl_skin_slot *slot_of(tl_world *world, size_t id)
{
    const tl_model *model = world->model;
    tl_wetting *wetting = &world->wetting;
    if (wetting->slots == NULL) {
        wetting->slot_count = tl_body_ids(model);
        wetting->slots = tl_allocate(wetting->slot_count, sizeof *wetting->slots);
    }
    struct tl_skin_slot *slot = &wetting->slots[id];
    if (!slot->known) {
        slot->known = true;
        slot->box = tl_bounds_of(NULL, 0);
        for (size_t i = 0; i < tl_model_body(model, id)->collider_count; i++) {
            const tl_collider_def *collider = &tl_model_body(model, id)->colliders[i];
            if (tl_skin_meets(model, collider, -1)) {
                const bool terrain = collider->shape.type == TL_SHAPE_HEIGHTFIELD;
                slot->box =
                    tl_bounds_join(slot->box, (terrain ? tl_region_bounds : tl_collider_bounds)(
                                                  &collider->shape, model->dimensions));
            }
        }
    }
    return slot;
}

/* Copies follow each other, and share a skin. Padding may tell equal ones apart, to no harm. */
const tl_skin *tl_bathers_skin(tl_world *world, size_t id)
{
    tl_wetting *wetting = &world->wetting;
    struct tl_skin_slot *slot = slot_of(world, id);
    const tl_body_def *body = tl_model_body(world->model, id);
    if (slot->skin == NULL && wetting->last_made > 0) {
        const tl_body_def *last = tl_model_body(world->model, wetting->last_made - 1);
        slot->borrowed = last->collider_count == body->collider_count &&
                         memcmp((const char *)last->colliders, (const char *)body->colliders,
                                body->collider_count * sizeof *body->colliders) == 0;
        slot->skin = slot->borrowed ? wetting->slots[wetting->last_made - 1].skin : NULL;
    }
    if (slot->skin == NULL) {
        slot->skin = tl_skin_create(world->model, body);
        wetting->last_made = id + 1;
    }
    return slot->skin;
}

void tl_bathers_free(tl_wetting *wetting)
{
    for (size_t id = 0; id < wetting->slot_count; id++) {
        free(wetting->slots[id].kept[0]);
        free(wetting->slots[id].kept[1]);
        if (wetting->slots[id].skin != NULL && !wetting->slots[id].borrowed) {
            tl_skin_destroy(wetting->slots[id].skin);
        }
    }
    free(wetting->slots);
    tl_finder_free(&wetting->finder);
}

static tl_bath draw_bath(const tl_world *world, double time, tl_bounds bounds)
{
    const tl_model *model = world->model;
    tl_bath bath = {model, &world->wetting.finder, bounds,
                    tl_vec3_scale(tl_vec3_normalize(tl_track_value(&model->gravity, time)), -1)};
    bath.up = tl_vec3_length(bath.up) < 2 ? bath.up : (tl_vec3){0, 0, 0};
    for (int axis = 0; axis < model->dimensions && bath.bounds.min.x <= bath.bounds.max.x; axis++) {
        if (model->bounds.periodic[axis]) {
            tl_vec3_set(&bath.bounds.min, axis, -HUGE_VAL);
            tl_vec3_set(&bath.bounds.max, axis, HUGE_VAL);
        }
    }
    return bath;
}

static void invite(party *all)
{
    tl_world *world = all->world;
    const double reach = TL_SKIN_REACH * world->model->particles.spacing;
    const tl_bounds near = tl_bounds_widen(all->bath.bounds, 2 * reach);
    const size_t count = near.min.x <= near.max.x ? tl_rigid_count(world->bodies.rigid) : 0;
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++) {
        guest one = {.body = tl_rigid_body_at(world->bodies.rigid, i)};
        const tl_bounds own = slot_of(world, one.body.id)->box;
        if (own.min.x > own.max.x) {
            continue;
        }
        one.box = placed_box(own, one.body.pose);
        if (tl_bounds_overlap(one.box, near)) {
            one.skin = tl_bathers_skin(world, one.body.id);
            one.calm = world->slumber.count > 0 &&
                       !tl_bounds_overlap(one.box, tl_bounds_widen(all->stirred, 2 * reach));
            all->guests = tl_reserve(all->guests, &capacity, all->guest_count + 1, sizeof one);
            all->guests[all->guest_count++] = one;
        }
    }
}

typedef struct neighborhood {
    const party *all;
    const guest *own;
    tl_bounds box;
    tl_part *parts;
    size_t count, capacity;
} neighborhood;

static void add_neighbor(neighborhood *near, size_t index)
{
    const guest *other = &near->all->guests[index];
    const int dimensions = near->all->bath.model->dimensions;
    const tl_vec3 half = tl_vec3_scale(tl_vec3_sub(near->box.max, near->box.min), 0.5);
    const tl_vec3 middle = tl_vec3_add(near->box.min, half);
    const double radius = tl_vec3_length(half);
    for (size_t i = 0; other != near->own && i < other->skin->part_count; i++) {
        tl_part part = other->skin->parts[i];
        part.shape.pose = tl_pose_compose(other->body.pose, part.shape.pose);
        part.bounds = placed_box(part.bounds, other->body.pose);
        if (!tl_bounds_overlap(part.bounds, near->box)) {
            continue;
        }
        const double distance =
            radius < HUGE_VAL ? tl_part_distance(&part, dimensions, middle, radius) : 0;
        /* A closed mesh round the body is its tank. */
        part.hollow = distance < 0 && tl_part_has_two_sides(&part);
        if ((part.hollow ? -distance : distance) < radius) {
            near->parts = tl_reserve(near->parts, &near->capacity, near->count + 1, sizeof part);
            near->parts[near->count++] = part;
        }
    }
}

typedef struct index_list {
    size_t *items;
    size_t count, capacity;
} index_list;

static void list_index(void *context, size_t index)
{
    index_list *list = context;
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof index);
    list->items[list->count++] = index;
}

/* By id. The tree's order changes with bodies far away, and would round a kept reading otherwise
 * than a fresh one. */
static void find_neighbors(neighborhood *near)
{
    index_list found = {0};
    tl_tree_visit(&near->all->tree, near->box, list_index, &found);
    uint64_t *keys = tl_resize(NULL, found.count + 1, sizeof *keys);
    uint32_t *order = tl_resize(NULL, found.count + 1, sizeof *order);
    for (size_t n = 0; n < found.count; n++) {
        keys[n] = near->all->guests[found.items[n]].body.id;
        order[n] = (uint32_t)found.items[n];
    }
    tl_sort_keyed(keys, order, found.count);
    for (size_t n = 0; n < found.count; n++) {
        add_neighbor(near, order[n]);
    }
    free(found.items);
    free(keys);
    free(order);
}

/* Whether it is in every fluid, and a glance shows that it stays so. */
static bool stays_immersed(const party *all, const tl_bath *bath, const tl_bather *bather,
                           size_t id, tl_soaking *soakings)
{
    bool stays = true;
    for (size_t fluid = 0; fluid < all->bath.model->fluid_count; fluid++) {
        stays &= tl_wetting_is_immersed(&all->world->wetting, id, fluid);
    }
    if (stays) {
        tl_soak(bath, bather, TL_SOAK_GLANCE, soakings);
    }
    for (size_t fluid = 0; fluid < all->bath.model->fluid_count; fluid++) {
        stays &= soakings[fluid].fraction > surely_immersed;
    }
    return stays;
}

static bool meets(const tl_model *model, const tl_body_def *body, size_t fluid)
{
    bool any = false;
    for (size_t i = 0; i < body->collider_count; i++) {
        any |= tl_skin_meets(model, &body->colliders[i], (int)fluid);
    }
    return any;
}

static void measure_guest(void *context, size_t index, int worker)
{
    (void)worker;
    const party *all = context;
    const tl_model *model = all->bath.model;
    const guest *own = &all->guests[index];
    const tl_bath *bath = own->calm ? &all->calm_bath : &all->bath;
    if (!own->wanted) {
        return;
    }
    tl_soaking *soakings = all->soakings + index * model->fluid_count;
    neighborhood near = {
        .all = all, .own = own, .box = tl_bounds_widen(own->box, 2 * model->particles.spacing)};
    find_neighbors(&near);
    const tl_bather bather = {own->skin, own->body.pose, near.parts, near.count};
    if (all->all || !stays_immersed(all, bath, &bather, own->body.id, soakings)) {
        tl_soak(bath, &bather, all->all ? TL_SOAK_ALL : TL_SOAK_FRACTION, soakings);
    }
    free(near.parts);
}

/* What takes all ranks, and so cannot be done on another thread. */
static void finish_guest(const party *all, const tl_particles *particles, size_t index)
{
    const tl_model *model = all->bath.model;
    const guest *own = &all->guests[index];
    tl_soaking *soakings = all->soakings + index * model->fluid_count;
    if (all->all && own->skin->vast) {
        tl_soak_vast(model, particles, &(tl_bather){own->skin, .pose = own->body.pose}, soakings);
    }
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        if (!meets(model, tl_model_body(model, own->body.id), fluid)) {
            soakings[fluid] = (tl_soaking){0};
        }
    }
}

typedef struct keying {
    const party *all;
    uint64_t key;
} keying;

static void add_to_key(void *context, size_t index)
{
    keying *keyer = context;
    const tl_rigid_body *body = &keyer->all->guests[index].body;
    uint64_t words[sizeof body->pose / sizeof(uint64_t)];
    memcpy(words, &body->pose, sizeof words);
    uint64_t key = body->id;
    for (size_t i = 0; i < TL_COUNT(words); i++) {
        key = tl_mix_in(key, words[i]);
    }
    keyer->key += key;
}

/* A body in sleeping liquid measures as before, until the sleepers or the bodies round it change.
 * Returns whether it does. */
static bool recall(party *all, size_t index)
{
    const tl_world *world = all->world;
    const guest *own = &all->guests[index];
    struct tl_skin_slot *slot = &world->wetting.slots[own->body.id];
    const size_t size = world->model->fluid_count * sizeof(tl_soaking);
    const tl_ward *wards = world->slumber.wards;
    keying keyer = {all, tl_mix(wards[0].shelf.edition + wards[1].shelf.edition)};
    tl_tree_visit(&all->tree, tl_bounds_widen(own->box, 2 * world->model->particles.spacing),
                  add_to_key, &keyer);
    const bool same = slot->kept[all->all] != NULL && slot->keys[all->all] == keyer.key;
    if (same) {
        memcpy(all->soakings + index * world->model->fluid_count, slot->kept[all->all], size);
    }
    slot->keys[all->all] = keyer.key;
    return same;
}

static void keep(const party *all, size_t index)
{
    const size_t fluids = all->world->model->fluid_count;
    tl_soaking **kept = &all->world->wetting.slots[all->guests[index].body.id].kept[all->all];
    *kept = tl_resize(*kept, fluids, sizeof **kept);
    memcpy(*kept, all->soakings + index * fluids, fluids * sizeof **kept);
}

/* The particles that are awake, or where liquid and solids are mingled, all. */
static tl_particles without_sleepers(tl_world *world)
{
    const tl_particles *all = tl_world_all_particles(world);
    const tl_ward *ward = &world->slumber.wards[all == &world->granular.particles];
    return all == ward->particles ? tl_ward_rest(ward) : *all;
}

/* Sets the flags of the finder's rows that some measure may feel. */
typedef void marker(const void *context, bool *flags);

/* Fills the finder. Where ranks share the particles, each then gets those of all that lie against a
 * skin, in `felt`, which the caller frees. */
static void find_liquid(tl_world *world, const tl_particles *particles, tl_bounds region,
                        marker *mark, const void *context, tl_particles *felt)
{
    const tl_wrap wrap = world->liquid.neighbors.grid.wrap;
    tl_finder_fill(&world->wetting.finder, particles, wrap, region);
    *felt = (tl_particles){0};
    if (particles->ranks != NULL) {
        bool *flags = tl_allocate(particles->count, sizeof *flags);
        mark(context, flags);
        tl_particles_pool(particles, flags, felt);
        free(flags);
        tl_finder_fill(&world->wetting.finder, felt, wrap, region);
    }
}

static void mark_for_guests(const void *context, bool *flags)
{
    const party *all = context;
    for (size_t i = 0; i < all->guest_count; i++) {
        const guest *own = &all->guests[i];
        if (own->wanted) {
            tl_soak_mark(&all->bath, &(tl_bather){own->skin, .pose = own->body.pose},
                         all->all ? TL_SOAK_ALL : TL_SOAK_FRACTION, flags);
        }
    }
}

/* Finds the liquid round those that are to be measured, and measures them. */
static void measure_guests(party *all)
{
    tl_world *world = all->world;
    const double spacing = world->particles.spacing;
    tl_bounds region = tl_bounds_of(NULL, 0);
    for (size_t i = 0; i < all->guest_count; i++) {
        guest *one = &all->guests[i];
        one->wanted = !(one->calm && recall(all, i)) &&
                      (all->all || tl_soak_is_near(one->calm ? &all->calm_bath : &all->bath,
                                                   one->skin, one->body.pose));
        region = one->wanted ? tl_bounds_join(region, one->box) : region;
    }
    if (region.min.x <= region.max.x) {
        const tl_bounds liquid = tl_bounds_widen(all->bath.bounds, spacing);
        region = tl_bounds_widen(region, 1.01 * TL_SKIN_REACH * spacing);
        region =
            (tl_bounds){tl_vec3_max(region.min, liquid.min), tl_vec3_min(region.max, liquid.max)};
        const tl_particles awake = without_sleepers(world);
        const tl_particles *particles = tl_bounds_overlap(region, all->calm_bath.bounds)
                                            ? tl_world_all_particles(world)
                                            : &awake;
        tl_particles felt;
        find_liquid(world, particles, region, mark_for_guests, all, &felt);
        tl_parallel_for(world->machine.pool, all->guest_count, measure_guest, all);
        tl_particles_free(&felt);
        for (size_t i = 0; i < all->guest_count; i++) {
            if (all->guests[i].wanted) {
                finish_guest(all, particles, i);
            }
        }
    }
    for (size_t i = 0; i < all->guest_count; i++) {
        if (all->guests[i].calm) {
            keep(all, i);
        }
    }
}

static tl_bounds sleeping_bounds(const tl_world *world)
{
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (const tl_ward *ward = world->slumber.wards; ward < world->slumber.wards + TL_WARDS;
         ward++) {
        bounds = ward->count > 0 ? tl_bounds_join(bounds, ward->shelf.bounds) : bounds;
    }
    return bounds;
}

/* Free its guests and its tree. */
static party throw_party(tl_world *world, double time, bool all)
{
    const tl_bounds awake = tl_slumber_stirred(world);
    const tl_bounds asleep = sleeping_bounds(world);
    party guests = {.world = world,
                    .all = all,
                    .bath = draw_bath(world, time, tl_bounds_join(awake, asleep)),
                    .calm_bath = draw_bath(world, time, asleep),
                    .stirred = draw_bath(world, time, awake).bounds};
    invite(&guests);
    tl_bounds *boxes = tl_resize(NULL, guests.guest_count, sizeof *boxes);
    for (size_t i = 0; i < guests.guest_count; i++) {
        boxes[i] = guests.guests[i].box;
    }
    guests.tree = tl_tree_build(boxes, guests.guest_count);
    free(boxes);
    return guests;
}

tl_soaked_list tl_bathers_measure(tl_world *world, double time, bool all)
{
    party guests = throw_party(world, time, all);
    const size_t count = guests.guest_count;
    const size_t fluids = world->model->fluid_count;
    const tl_soaked_list list = {tl_resize(NULL, count, sizeof *list.items), count,
                                 tl_allocate(count * fluids, sizeof *list.soakings)};
    for (size_t i = 0; i < count; i++) {
        list.items[i] = (tl_soaked){guests.guests[i].body, list.soakings + i * fluids};
    }
    guests.soakings = list.soakings;
    measure_guests(&guests);
    tl_tree_free(&guests.tree);
    free(guests.guests);
    return list;
}

tl_bounds tl_bathers_reach(const tl_world *world)
{
    const tl_bounds all = tl_bounds_join(tl_slumber_stirred(world), sleeping_bounds(world));
    return tl_bounds_widen(draw_bath(world, 0, all).bounds,
                           TL_SKIN_REACH * world->particles.spacing);
}

typedef struct visit {
    party guests;
    const tl_stranger *strangers;
    size_t count;
} visit;

static void mark_for_strangers(const void *context, bool *flags)
{
    const visit *job = context;
    for (size_t i = 0; i < job->count; i++) {
        const tl_bather bather = {job->strangers[i].skin, .pose = {.rotation = TL_QUAT_IDENTITY}};
        tl_soak_mark(&job->guests.bath, &bather, TL_SOAK_ALL, flags);
    }
}

static void soak_stranger(void *context, size_t index, int worker)
{
    const visit *job = context;
    const party *all = &job->guests;
    const tl_stranger *own = &job->strangers[index];
    neighborhood near = {.all = all,
                         .box = tl_bounds_widen(own->box, 2 * all->bath.model->particles.spacing)};
    (void)worker;
    find_neighbors(&near);
    const tl_bather bather = {own->skin, {.rotation = TL_QUAT_IDENTITY}, near.parts, near.count};
    tl_soak(&all->bath, &bather, TL_SOAK_ALL, own->soakings);
    free(near.parts);
}

void tl_bathers_soak(tl_world *world, double time, const tl_stranger *strangers, size_t count)
{
    if (count == 0) {
        return;
    }
    visit job = {throw_party(world, time, true), strangers, count};
    tl_bounds region = tl_bounds_of(NULL, 0);
    for (size_t i = 0; i < count; i++) {
        region = tl_bounds_join(region, strangers[i].box);
    }
    const tl_bounds liquid = tl_bounds_widen(job.guests.bath.bounds, world->particles.spacing);
    region = tl_bounds_widen(region, 1.01 * TL_SKIN_REACH * world->particles.spacing);
    region = (tl_bounds){tl_vec3_max(region.min, liquid.min), tl_vec3_min(region.max, liquid.max)};
    tl_particles felt;
    find_liquid(world, tl_world_all_particles(world), region, mark_for_strangers, &job, &felt);
    tl_parallel_for(world->machine.pool, count, soak_stranger, &job);
    tl_particles_free(&felt);
    tl_tree_free(&job.guests.tree);
    free(job.guests.guests);
}
