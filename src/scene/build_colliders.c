/* A body's colliders, their surfaces, and its visual mesh. */
#include "scene/build_body.h"

#include <stdlib.h>
#include <string.h>

#include "scene/section.h"
#include "scene/values.h"

typedef struct surface_list {
    const tl_built_shape *built;
    const tl_stuff *shape;
    tl_finish *finishes;
    size_t *ranks; /* by surface: 1 more than the index of the name that set its finish */
} surface_list;

static void explain_surface(const tl_cursor *at, const tl_built_shape *built)
{
    enum {
        MOST_LISTED = 8
    };
    tl_buffer names = {0};
    const char *shown[MOST_LISTED + 1];
    size_t listed = 0;
    for (size_t i = 0; i < built->name_count && listed <= MOST_LISTED; i++) {
        size_t same = 0;
        while (same < listed && strcmp(shown[same], built->surface_names[i]) != 0) {
            same++;
        }
        shown[same] = built->surface_names[i];
        if (same == listed && listed++ < MOST_LISTED) {
            tl_buffer_print(&names, "%s\"%.60s\"", listed > 1 ? ", " : "", shown[same]);
        }
    }
    tl_cursor_fail(at, "is no group of the mesh, which has %s%s%s",
                   listed > 0 ? tl_buffer_text(&names) : "none",
                   listed > MOST_LISTED ? " and more" : "",
                   tl_diagnostics_suggest(&at->loader->diagnostics, at->name, built->surface_names,
                                          built->name_count));
    tl_buffer_free(&names);
}

static void add_surface(const tl_cursor *at, void *context)
{
    const surface_list *list = context;
    tl_finish_entry entry = {.collide = list->shape->finish.collide};
    if (!tl_read_record(at, &entry)) {
        return;
    }
    const tl_stuff stuff = tl_build_stuff(at, &entry, list->shape);
    const tl_cursor filter = tl_cursor_key(at, "filter");
    TL_FORBID(&filter, "on a surface, since fields act on the whole body", "physical");
    const tl_cursor material = tl_cursor_key(at, "material");
    TL_WARN_IDLE(&material, "on a surface; the shape's gives the mass", "density");
    bool found = false;
    for (size_t i = 0; i < list->built->name_count; i++) {
        const size_t surface = list->built->named_surfaces[i];
        const bool named = strcmp(list->built->surface_names[i], at->name) == 0;
        if (named && list->ranks[surface] <= i) {
            list->finishes[surface] = stuff.finish;
            list->ranks[surface] = i + 1;
        }
        found = found || named;
    }
    if (!found) {
        explain_surface(at, list->built);
    }
}

static void build_surfaces(const tl_cursor *shape, const tl_built_shape *built,
                           const tl_stuff *stuff, tl_collider_def *def)
{
    const tl_cursor section = tl_cursor_key(shape, "surfaces");
    if (section.node == NULL) {
        return;
    }
    if (!tl_cursor_is_map(&section)) {
        tl_cursor_fail(&section, "must map the names of groups to their keys, as in {lid: "
                                 "{collide: false}}");
        return;
    }
    surface_list list = {
        built, stuff,
        tl_arena_allocate(&shape->loader->arena, built->surface_count, sizeof(tl_finish)),
        tl_allocate(built->surface_count, sizeof(size_t))};
    for (size_t i = 0; i < built->surface_count; i++) {
        list.finishes[i] = stuff->finish;
    }
    tl_section_visit(&section, add_surface, &list);
    free(list.ranks);
    def->surfaces = list.finishes;
    def->surface_count = built->surface_count;
}

/* `*stuff` is the body's, and becomes the shape's. */
static bool build_collider(const tl_cursor *at, const tl_body_entry *body, tl_vec3 scale,
                           tl_stuff *stuff, tl_collider_def *def)
{
    tl_collider_entry entry = {.finish.collide = body->finish.collide,
                               .visible = body->visible,
                               .continuous = body->continuous};
    tl_built_shape built = {0};
    if (!tl_read_record(at, &entry)) {
        return false;
    }
    *stuff = tl_build_stuff(at, &entry.finish, stuff);
    if (!tl_build_scaled_shape(at, &entry.shape, scale, &built)) {
        return false;
    }
    const double friction =
        isnan(entry.fluid_friction) ? body->fluid_friction : entry.fluid_friction;
    *def = (tl_collider_def){.shape = built.shape,
                             .finish = stuff->finish,
                             .look = built.look,
                             .fluid_friction = isnan(friction) ? -1 : friction,
                             .visible = entry.visible,
                             .continuous = entry.continuous};
    build_surfaces(at, &built, stuff, def);
    return true;
}

/* Moves the body's origin to the middle of its colliders, about which they are scaled. */
static void centre_frame(tl_body_def *body, tl_collider_def *colliders, tl_vec3 scale,
                         int dimensions)
{
    tl_vec3 centre = colliders[0].shape.pose.position;
    if (body->collider_count > 1) {
        tl_bounds all = tl_region_bounds(&colliders[0].shape, dimensions);
        for (size_t i = 1; i < body->collider_count; i++) {
            all = tl_bounds_join(all, tl_region_bounds(&colliders[i].shape, dimensions));
        }
        centre = tl_vec3_scale(tl_vec3_add(all.min, all.max), 0.5);
    }
    body->pose.position = (tl_vec3){centre.x / scale.x, centre.y / scale.y, centre.z / scale.z};
    for (size_t i = 0; i < body->collider_count; i++) {
        colliders[i].shape.pose.position = tl_vec3_sub(colliders[i].shape.pose.position, centre);
    }
}

static tl_vec3 read_scale(const tl_cursor *body)
{
    const tl_cursor at = tl_cursor_key(body, "scale");
    const size_t dimensions = (size_t)body->loader->dimensions;
    double factors[3] = {1, 1, 1};
    const size_t count = tl_read_numbers(&at, 1, 3, factors);
    if (count == 1) {
        return (tl_vec3){factors[0], factors[0], dimensions == 3 ? factors[0] : 1};
    }
    if (count != 0 && count != dimensions) {
        tl_cursor_fail(&at, "must be one number or %zu, not %zu", dimensions, count);
        return (tl_vec3){1, 1, 1};
    }
    return (tl_vec3){factors[0], factors[1], factors[2]};
}

/* How many there are under the key, or 0 after an error. */
static size_t count_shapes(const tl_cursor *body, const tl_cursor *shapes, bool several)
{
    const size_t count = several ? tl_cursor_count(shapes) : shapes->node != NULL;
    if (several && tl_cursor_has(body, "shape")) {
        tl_cursor_fail(shapes, "cannot stand beside shape; give one of them");
    } else if (count == 0 && !shapes->failed) {
        tl_cursor_lacks(body, "a \"shape\"");
    } else if (!several && count > 0 && shapes->node->kind == TL_NODE_LIST) {
        return tl_cursor_fail(shapes, "is one shape; a list goes under \"shapes\"");
    }
    return count;
}

bool tl_build_colliders(const tl_cursor *at, const tl_body_entry *entry, tl_body_def *body,
                        tl_body_form *form)
{
    const bool several = tl_cursor_has(at, "shapes");
    const tl_cursor shapes = tl_cursor_key(at, several ? "shapes" : "shape");
    const size_t count = count_shapes(at, &shapes, several);
    tl_collider_def *colliders = tl_arena_allocate(&at->loader->arena, count, sizeof *colliders);
    body->colliders = colliders;
    body->collider_count = count;
    *form = (tl_body_form){read_scale(at), tl_allocate(count, sizeof(double)),
                           tl_cursor_has(at, "mass") || tl_cursor_has(at, "density")};
    const tl_stuff common = tl_build_stuff(at, &entry->finish, NULL);
    bool whole = count > 0;
    bool cornered = true;
    for (size_t i = 0; i < count; i++) {
        const tl_cursor shape = several ? tl_cursor_item(&shapes, i) : shapes;
        tl_stuff stuff = common;
        whole = build_collider(&shape, entry, form->scale, &stuff, &colliders[i]) && whole;
        form->densities[i] = stuff.density;
        form->weighed = form->weighed || tl_cursor_has(&shape, "density");
        cornered = cornered && tl_cursor_has(&shape, "min");
    }
    if (whole && cornered && !tl_cursor_has(at, "position")) {
        centre_frame(body, colliders, form->scale, at->loader->dimensions);
    }
    const tl_cursor visual = tl_cursor_key(at, "visual");
    if (visual.node != NULL) {
        body->visual = tl_build_visual(&visual, form->scale);
    }
    return whole;
}
