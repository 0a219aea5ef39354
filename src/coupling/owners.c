/* Which surfaces there are, and where. */
#include <stdlib.h>

#include "base/memory.h"
#include "coupling/hollow.h"
#include "coupling/surface.h"
#include "geometry/trimesh.h"

/* A moving surface's box is wider by this share of its diagonal on each side. */
static const double room_to_move = 0.05;

/* Of a liquid's density: see firmness_of. */
static const double firm_density = 0.25;

static void add_owner(tl_surfaces *surfaces, tl_owner owner)
{
    surfaces->owners = tl_reserve(surfaces->owners, &surfaces->owner_capacity,
                                  surfaces->owner_count + 1, sizeof owner);
    owner.first = surfaces->count;
    surfaces->owners[surfaces->owner_count++] = owner;
}

static size_t fluid_count(const tl_surfaces *surfaces)
{
    return surfaces->model != NULL ? surfaces->model->fluid_count : 0;
}

static tl_wet_sides wet_sides(const tl_surfaces *surfaces, size_t body, const tl_shape *shape)
{
    const bool closed = shape->mesh != NULL && shape->mesh->open_edges == 0;
    return closed && fluid_count(surfaces) > 0 ? tl_mesh_wet_sides(surfaces->model, body, shape)
                                               : TL_WET_BOTH;
}

/* The fluids that a finish stops. Where there are none, it is as if there were plain water. */
static size_t fluids_met(const tl_surfaces *surfaces, const tl_finish *finish)
{
    size_t count = fluid_count(surfaces) == 0 && finish->collide;
    for (size_t i = 0; finish->collide && i < fluid_count(surfaces); i++) {
        count += tl_filters_collide(&finish->filter, tl_fluid_filter(&surfaces->model->fluids[i]));
    }
    return count;
}

static bool stop_the_same(const tl_surfaces *surfaces, const tl_finish *a, const tl_finish *b)
{
    bool same = a->collide == b->collide;
    for (size_t i = 0; i < fluid_count(surfaces); i++) {
        const tl_filter *fluid = tl_fluid_filter(&surfaces->model->fluids[i]);
        same &= tl_filters_collide(&a->filter, fluid) == tl_filters_collide(&b->filter, fluid);
    }
    return same;
}

/* To the last owner. */
static void add_collider(tl_surfaces *surfaces, const tl_collider_def *collider, tl_shape shape,
                         double friction, const tl_finish *finish, const bool *parts)
{
    const size_t met = fluids_met(surfaces, finish);
    if (met == 0) {
        return;
    }
    tl_owner *owner = &surfaces->owners[surfaces->owner_count - 1];
    const tl_mesh_use use = {parts, collider->surface_count,
                             parts == NULL && met == fluid_count(surfaces)
                                 ? wet_sides(surfaces, owner->body, &shape)
                                 : TL_WET_BOTH};
    tl_shape placed = shape;
    placed.pose = tl_pose_compose(owner->pose, shape.pose);
    tl_shape locals[TL_MOST_CONTAINER_WALLS] = {shape};
    tl_shape pieces[TL_MOST_CONTAINER_WALLS] = {placed};
    int count = 1;
    if (shape.type == TL_SHAPE_CONTAINER) {
        count = tl_container_walls(&shape, surfaces->dimensions, locals);
        tl_container_walls(&placed, surfaces->dimensions, pieces);
    }
    surfaces->items = tl_reserve(surfaces->items, &surfaces->capacity,
                                 surfaces->count + (size_t)count, sizeof *surfaces->items);
    for (int i = 0; i < count; i++) {
        const tl_stored_facets stored =
            tl_facet_store_get(surfaces->store, &locals[i], use, surfaces->dimensions);
        surfaces->faceted |= stored.facets != NULL;
        surfaces->screens |= stored.facets != NULL && stored.facets->screens;
        surfaces->items[surfaces->count++] = (tl_surface){.shape = pieces[i],
                                                          .local = locals[i].pose,
                                                          .owner = owner->body,
                                                          .slot = surfaces->owner_count - 1,
                                                          .collider = collider,
                                                          .friction = friction,
                                                          .filter = finish->filter,
                                                          .selective = met < fluid_count(surfaces),
                                                          .parts = stored.parts,
                                                          .facets = stored.facets};
    }
    owner->count += (size_t)count;
}

static double density_of(const tl_body_def *body, int dimensions)
{
    double volume = 0;
    for (size_t i = 0; i < body->collider_count && body->motion == NULL; i++) {
        volume += tl_mass_of(&body->colliders[i].shape, dimensions, 1).mass;
    }
    return volume > 0 ? body->mass.mass / volume : 0;
}

static double heft_of(const tl_body_def *body, int dimensions)
{
    double area = 0;
    for (size_t i = 0; i < body->collider_count; i++) {
        const tl_bounds box = tl_region_bounds(&body->colliders[i].shape, dimensions);
        const tl_vec3 size = tl_vec3_sub(box.max, box.min);
        area += 2 * (dimensions == 2 ? size.x + size.y
                                     : size.x * size.y + size.y * size.z + size.z * size.x);
    }
    return area > 0 ? body->mass.mass / area : 0;
}

/* The surfaces of a mesh that stop the same fluids stay together. */
static void add_parts(tl_surfaces *surfaces, const tl_collider_def *collider)
{
    const size_t count = collider->surface_count;
    bool *parts = tl_allocate(count, sizeof *parts);
    bool *added = tl_allocate(count, sizeof *added);
    for (size_t first = 0; first < count; first++) {
        const tl_finish *finish = &collider->surfaces[first];
        if (added[first]) {
            continue;
        }
        bool all = true;
        for (size_t i = 0; i < count; i++) {
            parts[i] = stop_the_same(surfaces, finish, &collider->surfaces[i]);
            added[i] |= parts[i];
            all &= parts[i];
        }
        add_collider(surfaces, collider, collider->shape, collider->fluid_friction, finish,
                     all ? NULL : parts);
    }
    free(parts);
    free(added);
}

static bool holds(tl_bounds outer, tl_bounds inner)
{
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           outer.max.x >= inner.max.x && outer.max.y >= inner.max.y && outer.max.z >= inner.max.z;
}

static bool surrounds(tl_bounds outer, tl_bounds inner, double gap, int dimensions)
{
    bool all = true;
    for (int axis = 0; axis < dimensions; axis++) {
        all &= tl_vec3_at(outer.min, axis) + gap < tl_vec3_at(inner.min, axis) &&
               tl_vec3_at(outer.max, axis) - gap > tl_vec3_at(inner.max, axis);
    }
    return all;
}

/* A bit for each corner of a box, and for the middle of each edge and face, that lies in `region`.
 */
static uint32_t marks_within(tl_bounds box, tl_bounds region, int dimensions)
{
    uint32_t marks = 0;
    for (int mark = 0; mark < 27; mark++) {
        bool within = true;
        for (int axis = 0, rest = mark; axis < dimensions; axis++, rest /= 3) {
            const double low = tl_vec3_at(box.min, axis);
            const double at = low + 0.5 * (rest % 3) * (tl_vec3_at(box.max, axis) - low);
            within &= tl_vec3_at(region.min, axis) < at && at < tl_vec3_at(region.max, axis);
        }
        marks |= (uint32_t)within << mark;
    }
    return marks;
}

bool tl_box_is_in_a_fill(const tl_surfaces *surfaces, tl_bounds box)
{
    const tl_model *model = surfaces->model;
    const int dimensions = surfaces->dimensions;
    /* Fills that only abut have no seam, since each counts as this much wider. */
    const double gap = model->particles.spacing / 2;
    const tl_bounds own = {tl_vec3_add(box.min, model->origin),
                           tl_vec3_add(box.max, model->origin)};
    uint32_t marks = 0;
    for (size_t fluid = 0; fluid < model->fluid_count; fluid++) {
        for (size_t i = 0; i < model->fluids[fluid].fill_count; i++) {
            const tl_bounds fill =
                tl_region_bounds(&model->fluids[fluid].fills[i].region, dimensions);
            if (surrounds(own, fill, -gap, dimensions)) {
                return false;
            }
            marks |=
                marks_within(tl_bounds_widen(own, 2 * gap), tl_bounds_widen(fill, gap), dimensions);
        }
    }
    return marks == (1U << 27) - 1;
}

bool tl_owner_is_in_a_fill(const tl_surfaces *surfaces, const tl_owner *owner)
{
    return fluid_count(surfaces) > 0 && owner->count > 0 &&
           tl_box_is_in_a_fill(surfaces, tl_owner_bounds(surfaces, owner));
}

/* The share of a kernel's width that a body spans, along each of its longer sides. A lone ball's
 * patch allows for that itself. */
static double breadth_of(const tl_surfaces *surfaces, const tl_body_def *body)
{
    const tl_model *model = surfaces->model;
    if (model == NULL || model->fluid_count == 0 ||
        (body->collider_count == 1 && body->colliders->shape.type == TL_SHAPE_SPHERE)) {
        return 1;
    }
    const tl_vec3 size = tl_body_size(body, surfaces->dimensions);
    double product = 1;
    double least = 1;
    for (int axis = 0; axis < surfaces->dimensions; axis++) {
        const double share =
            tl_clamp(tl_vec3_at(size, axis) / (2 * model->particles.spacing), 1e-6, 1);
        product *= share;
        least = tl_min(least, share);
    }
    return product / least;
}

/* A body under two spacings long that is far lighter than every liquid is less of a wall to them,
 * or its joints could press it into a particle at no cost. Its lift is still 4 times its weight. */
static double firmness_of(const tl_surfaces *surfaces, const tl_body_def *body)
{
    const tl_model *model = surfaces->model;
    double lightest = HUGE_VAL;
    for (size_t fluid = 0; fluid < fluid_count(surfaces); fluid++) {
        if (model->fluids[fluid].granular == NULL) {
            lightest = tl_min(lightest, model->fluids[fluid].density);
        }
    }
    const double share = density_of(body, surfaces->dimensions) / (firm_density * lightest);
    if (body->type != TL_BODY_DYNAMIC || !(share > 0 && share < 1)) {
        return 1;
    }
    const tl_vec3 size = tl_body_size(body, surfaces->dimensions);
    const double length = tl_max(tl_max(size.x, size.y), size.z) / model->particles.spacing;
    return share + (1 - share) * tl_clamp(length - 1, 0, 1);
}

void tl_surfaces_add_body(tl_surfaces *surfaces, const tl_body_def *body, size_t id, tl_pose pose,
                          bool moves)
{
    add_owner(
        surfaces,
        (tl_owner){.body = id,
                   .moves = moves,
                   .density = moves ? density_of(body, surfaces->dimensions) : 0,
                   .breadth = moves ? breadth_of(surfaces, body) * firmness_of(surfaces, body) : 1,
                   .span = moves ? tl_vec3_length(tl_body_size(body, surfaces->dimensions)) : 0,
                   .heft = moves ? heft_of(body, surfaces->dimensions) : 0,
                   .pose = pose,
                   .center = tl_pose_apply(pose, body->mass.center)});
    for (size_t i = 0; i < body->collider_count; i++) {
        const tl_collider_def *collider = &body->colliders[i];
        if (collider->surface_count > 0) {
            add_parts(surfaces, collider);
        } else {
            add_collider(surfaces, collider, collider->shape, collider->fluid_friction,
                         &collider->finish, NULL);
        }
    }
    if (moves) {
        tl_surfaces_place(surfaces, surfaces->owner_count - 1);
    }
    tl_owner *owner = &surfaces->owners[surfaces->owner_count - 1];
    owner->displaces = moves || tl_owner_is_in_a_fill(surfaces, owner);
    surfaces->displacers += owner->displaces;
}

void tl_surfaces_add(tl_surfaces *surfaces, tl_shape shape, size_t owner, double friction)
{
    static const tl_collider_def plain = {
        .finish = {.collide = true, .filter = {UINT64_MAX, 1, 0, UINT64_MAX, 0, UINT64_MAX}}};
    add_owner(surfaces,
              (tl_owner){.body = owner, .breadth = 1, .pose = {.rotation = {0, 0, 0, 1}}});
    add_collider(surfaces, &plain, shape, friction, &plain.finish, NULL);
}

static tl_bounds bounds_of(const tl_surfaces *surfaces, size_t index)
{
    const tl_shape *shape = &surfaces->items[index].shape;
    const tl_bounds bounds = tl_region_bounds(shape, surfaces->dimensions);
    if (shape->type != TL_SHAPE_HEIGHTFIELD) {
        return bounds;
    }
    const double spacing = fluid_count(surfaces) > 0 ? surfaces->model->particles.spacing : 1;
    const tl_vec3 down =
        tl_vec3_scale(tl_quat_rotate(shape->pose.rotation, tl_vec3_axis(surfaces->dimensions - 1)),
                      -TL_SIDE_DEPTH * spacing);
    return tl_bounds_join(
        bounds, (tl_bounds){tl_vec3_add(bounds.min, down), tl_vec3_add(bounds.max, down)});
}

tl_bounds tl_owner_bounds(const tl_surfaces *surfaces, const tl_owner *owner)
{
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (size_t i = owner->first; i < owner->first + owner->count; i++) {
        bounds = tl_bounds_join(bounds, bounds_of(surfaces, i));
    }
    return bounds;
}

/* After the boxes of the tree come the same again without room, which placing keeps up to date. */
static void plant(tl_surfaces *surfaces, bool moving)
{
    struct tl_surface_tree *tree = &surfaces->trees[moving];
    for (size_t i = 0; i < tree->count; i++) {
        const tl_bounds box = bounds_of(surfaces, tree->items[i]);
        const double room = room_to_move * tl_vec3_length(tl_vec3_sub(box.max, box.min));
        tree->boxes[i] = moving ? tl_bounds_widen(box, room) : box;
        tree->boxes[tree->count + i] = box;
    }
    tl_tree_free(&tree->tree);
    tree->tree = tl_tree_build(tree->boxes, tree->count);
}

void tl_surfaces_index(tl_surfaces *surfaces)
{
    for (int moving = 0; moving < 2; moving++) {
        struct tl_surface_tree *tree = &surfaces->trees[moving];
        tree->items = tl_allocate(surfaces->count, sizeof *tree->items);
        for (size_t i = 0; i < surfaces->count; i++) {
            if (surfaces->owners[surfaces->items[i].slot].moves == moving) {
                surfaces->items[i].leaf = tree->count;
                tree->items[tree->count++] = i;
            }
        }
        tree->boxes = tl_allocate(2 * tree->count, sizeof *tree->boxes);
        plant(surfaces, moving);
    }
    surfaces->outgrown = false;
}

void tl_surfaces_place(tl_surfaces *surfaces, size_t slot)
{
    const tl_owner *owner = &surfaces->owners[slot];
    const struct tl_surface_tree *tree = &surfaces->trees[1];
    for (size_t i = owner->first; i < owner->first + owner->count; i++) {
        tl_surface *surface = &surfaces->items[i];
        surface->shape.pose = tl_pose_compose(owner->pose, surface->local);
        if (tree->boxes != NULL) {
            const tl_bounds box = tree->boxes[tree->count + surface->leaf] = bounds_of(surfaces, i);
            surfaces->outgrown |= !holds(tree->boxes[surface->leaf], box);
        }
    }
}

void tl_surfaces_follow(tl_surfaces *surfaces)
{
    if (surfaces->outgrown) {
        plant(surfaces, true);
        surfaces->outgrown = false;
    }
}

tl_surfaces tl_surfaces_like(const tl_surfaces *other)
{
    return (tl_surfaces){.dimensions = other->dimensions,
                         .period = other->period,
                         .period_start = other->period_start,
                         .model = other->model,
                         .store = tl_facet_store_share(other->store)};
}

void tl_surfaces_add_sheets(tl_surfaces *surfaces, tl_sheets *sheets)
{
    surfaces->sheets = sheets;
    surfaces->faceted |= sheets != NULL && sheets->screens;
    surfaces->screens |= sheets != NULL && sheets->screens;
}

void tl_surfaces_clear(tl_surfaces *surfaces)
{
    for (int moving = 0; moving < 2; moving++) {
        tl_tree_free(&surfaces->trees[moving].tree);
        free(surfaces->trees[moving].items);
        free(surfaces->trees[moving].boxes);
        surfaces->trees[moving] = (struct tl_surface_tree){0};
    }
    surfaces->count = surfaces->owner_count = surfaces->displacers = 0;
    surfaces->faceted = surfaces->screens = false;
    tl_surfaces_add_sheets(surfaces, surfaces->sheets);
}

void tl_surfaces_free(tl_surfaces *surfaces)
{
    tl_surfaces_clear(surfaces);
    free(surfaces->items);
    free(surfaces->owners);
    tl_sheets_destroy(surfaces->sheets);
    tl_facet_store_leave(surfaces->store);
}
