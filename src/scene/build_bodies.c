/* Bodies and their colliders. */
#include "scene/build.h"

#include <string.h>

#include "scene/section.h"
#include "scene/values.h"

typedef struct body_list {
    tl_body_def *items;
    size_t count, capacity;
} body_list;

static bool build_collider(const tl_cursor *at, const tl_body_entry *body, tl_collider_def *def)
{
    tl_collider_entry entry = {.visible = body->visible};
    if (!tl_read_record(at, &entry)) {
        return false;
    }
    const double friction =
        isnan(entry.fluid_friction) ? body->fluid_friction : entry.fluid_friction;
    def->fluid_friction = isnan(friction) ? -1 : friction;
    def->visible = entry.visible;
    return tl_build_shape(at, &entry.shape, &def->shape);
}

/* Moves the body's origin to the middle of its colliders, which stay where they are. */
static void centre_frame(tl_body_def *body, tl_collider_def *colliders, int dimensions)
{
    tl_vec3 centre = colliders[0].shape.pose.position;
    if (body->collider_count > 1) {
        tl_bounds all = tl_region_bounds(&colliders[0].shape, dimensions);
        for (size_t i = 1; i < body->collider_count; i++) {
            all = tl_bounds_join(all, tl_region_bounds(&colliders[i].shape, dimensions));
        }
        centre = tl_vec3_scale(tl_vec3_add(all.min, all.max), 0.5);
    }
    body->pose.position = centre;
    for (size_t i = 0; i < body->collider_count; i++) {
        colliders[i].shape.pose.position = tl_vec3_sub(colliders[i].shape.pose.position, centre);
    }
}

static void build_colliders(const tl_cursor *at, const tl_body_entry *entry, tl_body_def *body)
{
    const bool several = tl_cursor_has(at, "shapes");
    const tl_cursor shapes = tl_cursor_key(at, several ? "shapes" : "shape");
    const size_t count = several ? tl_cursor_count(&shapes) : shapes.node != NULL;
    if (several && tl_cursor_has(at, "shape")) {
        tl_cursor_fail(&shapes, "cannot stand beside shape; give one of them");
    } else if (count == 0 && !shapes.failed) {
        tl_cursor_lacks(at, "a \"shape\"");
    } else if (!several && count > 0 && shapes.node->kind == TL_NODE_LIST) {
        tl_cursor_fail(&shapes, "is one shape; a list goes under \"shapes\"");
        return;
    }
    tl_collider_def *colliders = tl_arena_allocate(&at->loader->arena, count, sizeof *colliders);
    body->colliders = colliders;
    body->collider_count = count;
    bool whole = count > 0;
    bool cornered = true;
    bool fixed = tl_cursor_has(at, "type");
    for (size_t i = 0; i < count; i++) {
        const tl_cursor shape = several ? tl_cursor_item(&shapes, i) : shapes;
        whole = build_collider(&shape, entry, &colliders[i]) && whole;
        cornered = cornered && tl_cursor_has(&shape, "min");
        fixed = fixed || colliders[i].shape.type == TL_SHAPE_PLANE ||
                colliders[i].shape.type == TL_SHAPE_CONTAINER;
    }
    if (whole && !fixed) {
        tl_cursor_fail(at, "would be a dynamic body, which is not in this version of talus; add "
                           "\"type: static\" to make it a fixed obstacle");
    }
    if (whole && cornered && !tl_cursor_has(at, "position")) {
        centre_frame(body, colliders, at->loader->dimensions);
    }
}

static void add_body(const tl_cursor *at, void *context)
{
    body_list *list = context;
    tl_body_def body = {.name = at->name, .place = at->place, .pose.rotation = TL_QUAT_IDENTITY};
    tl_body_entry entry = {0};
    if (tl_read_record(at, &entry)) {
        tl_build_pose(at, &entry.placement, &body.pose);
    }
    if (tl_cursor_is_map(at)) {
        build_colliders(at, &entry, &body);
    }
    body.type = entry.type;
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof body);
    list->items[list->count++] = body;
}

void tl_build_bodies(const tl_cursor *root, tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "bodies");
    body_list list = {0};
    tl_section_visit(&section, add_body, &list);
    model->bodies = tl_build_keep(root->loader, list.items, list.count, sizeof *list.items);
    model->body_count = list.count;
}

ptrdiff_t tl_build_find_body(const tl_model *model, const char *name)
{
    size_t low = 0;
    size_t high = model->body_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (tl_name_compare(model->bodies[middle].name, name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const size_t length = strlen(name);
    const char *found = low < model->body_count ? model->bodies[low].name : "";
    const bool selected = low < model->body_count && strncmp(found, name, length) == 0 &&
                          (found[length] == '\0' || found[length] == '/');
    return selected ? (ptrdiff_t)low : -1;
}
