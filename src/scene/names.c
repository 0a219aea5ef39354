#include "scene/names.h"

#include <stdlib.h>
#include <string.h>

#include "model/tenants.h"
#include "model/waters.h"
#include "scene/clusters.h"
#include "scene/section.h"
#include "scene/values.h"

/* Definitions in the order of their names, which are their first members. */
typedef struct sorted {
    const void *items;
    size_t count, size;
} sorted;

#define SORTED(items, count) ((sorted){items, count, sizeof *(items)})

static const char *name_at(sorted list, size_t index)
{
    const char *name = NULL;
    memcpy(&name, (const char *)list.items + index * list.size, sizeof name);
    return name;
}

/* The first that is `name` or a part of it, or -1. */
static ptrdiff_t find(sorted list, const char *name)
{
    size_t low = 0;
    size_t high = list.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (tl_name_compare(name_at(list, middle), name) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < list.count && tl_name_selects(name, name_at(list, low)) ? (ptrdiff_t)low : -1;
}

const char *tl_names_owner(const tl_loader *loader, const tl_model *model, const char *name)
{
    if (find(SORTED(model->deformables, model->deformable_count), name) >= 0) {
        return "deformable";
    }
    if (find(SORTED(model->clusters, model->cluster_count), name) >= 0) {
        return "cluster";
    }
    if (find(SORTED(model->waters, model->water_count), name) >= 0) {
        return "water";
    }
    return tl_roster_select(&loader->roster, name).count > 0                ? "body"
           : find(SORTED(model->joints, model->joint_count), name) >= 0     ? "joint"
           : find(SORTED(model->triggers, model->trigger_count), name) >= 0 ? "trigger"
           : find(SORTED(model->fluids, model->fluid_count), name) >= 0     ? "fluid"
                                                                            : NULL;
}

bool tl_names_claim(const tl_cursor *at, const tl_model *model, const char *name)
{
    tl_buffer whole = {0};
    tl_buffer_append(&whole, name, strcspn(name, "/"));
    const char *owner = tl_names_owner(at->loader, model, tl_buffer_text(&whole));
    tl_buffer_free(&whole);
    return owner == NULL ||
           tl_cursor_fail(at,
                          "has the name of a %s; bodies, joints, deformables, "
                          "fields, triggers, clusters and fluids need names of their own",
                          owner);
}

/* Whether it would be a part of a body that breaks. */
static bool is_past_pieces(const tl_roster *roster, const char *name)
{
    char *parent = tl_copy_text(name);
    ptrdiff_t id = -1;
    for (char *end = strrchr(parent, '/'); end != NULL && id < 0; end = strrchr(parent, '/')) {
        *end = '\0';
        id = tl_roster_find(roster, parent);
    }
    free(parent);
    return id >= 0 && tl_roster_def(roster, (size_t)id)->fracture != NULL;
}

static void explain_body(const tl_cursor *at, const char *name)
{
    const char *whole = tl_arena_copy(&at->loader->arena, name, strcspn(name, "/"));
    const tl_selection parts = tl_roster_select(&at->loader->roster, whole);
    const tl_pair *imports = tl_node_find(at->loader->root, "imports");
    const tl_pair *deformables = tl_node_find(at->loader->root, "deformables");
    const tl_pair *ragdolls = tl_node_find(at->loader->root, "ragdolls");
    const char *collector = tl_clusters_collector(at->loader, name);
    if (collector != NULL) {
        tl_cursor_fail(at,
                       "is \"%.80s\", which is no body, since the cluster \"%.80s\" collects it",
                       name, collector);
    } else if (imports != NULL && tl_node_find(imports->value, whole) != NULL) {
        tl_cursor_fail(at, "is \"%.80s\", but imports.%.80s brings no body of just that name", name,
                       whole);
    } else if (parts.count == 0 && deformables != NULL &&
               tl_node_find(deformables->value, whole) != NULL) {
        tl_cursor_fail(at, "is \"%.80s\", which is a deformable; this takes a rigid body", name);
    } else if (ragdolls != NULL && tl_node_find(ragdolls->value, whole) != NULL) {
        tl_cursor_fail(
            at,
            "is \"%.80s\", but this takes a part of a ragdoll that is enabled: its head, "
            "chest, abdomen or pelvis, or its left_ or right_ upper_arm, forearm, hand, "
            "thigh, shin or foot%s%.80s",
            name, parts.count > 0 ? ", as in " : "",
            parts.count > 0 ? tl_roster_name(&at->loader->roster, parts.start) : "");
    } else if (is_past_pieces(&at->loader->roster, name)) {
        tl_cursor_fail(at, "is \"%.80s\", but the fracture of that body makes no such piece", name);
    } else if (parts.count == 0 || !parts.spawned) {
        tl_section_explain(at, "bodies", name);
    } else if (strcmp(whole, name) == 0) {
        tl_cursor_fail(at, "is \"%.80s\", which is repeated; name one copy, such as \"%.80s/0\"",
                       name, name);
    } else {
        tl_cursor_fail(at, "is \"%.80s\", but the timeline spawns no such copy of \"%.80s\"", name,
                       whole);
    }
}

/* Reports at `at` why nothing has this name. */
static void explain_missing(const tl_cursor *at, const char *name)
{
    static const char *const sections[] = {"fluids",      "bodies",   "joints",     "triggers",
                                           "deformables", "ragdolls", "characters", "waters"};
    tl_loader *loader = at->loader;
    const char *whole = tl_arena_copy(&loader->arena, name, strcspn(name, "/"));
    const char *suggestion = "";
    if (tl_roster_select(&loader->roster, whole).count > 0 ||
        tl_clusters_collector(loader, name) != NULL) {
        explain_body(at, name);
        return;
    }
    for (size_t i = 0; i < TL_COUNT(sections); i++) {
        const tl_pair *section = tl_node_find(loader->root, sections[i]);
        if (section != NULL && tl_node_find(section->value, whole) != NULL) {
            tl_section_explain(at, sections[i], name);
            return;
        }
        if (section != NULL && suggestion[0] == '\0') {
            suggestion = tl_node_suggest(&loader->diagnostics, section->value, whole);
        }
    }
    tl_cursor_fail(at, "is \"%.80s\", which is not among the fluids, bodies, joints or triggers%s",
                   name, suggestion);
}

ptrdiff_t tl_names_body(const tl_cursor *at)
{
    const char *name = NULL;
    if (!tl_read_name(at, &name)) {
        return -1;
    }
    const ptrdiff_t id = tl_roster_find(&at->loader->roster, name);
    if (id < 0) {
        explain_body(at, name);
    }
    return id;
}

ptrdiff_t tl_names_joint(const tl_cursor *at, const tl_model *model)
{
    const char *name = NULL;
    if (!tl_read_name(at, &name)) {
        return -1;
    }
    const ptrdiff_t id = find(SORTED(model->joints, model->joint_count), name);
    if (id < 0 || strcmp(model->joints[id].name, name) != 0) {
        tl_section_explain(at, "joints", name);
        return -1;
    }
    return id;
}

ptrdiff_t tl_names_deformable(const tl_cursor *at, const tl_model *model)
{
    const char *name = NULL;
    if (!tl_read_name(at, &name)) {
        return -1;
    }
    const ptrdiff_t id = find(SORTED(model->deformables, model->deformable_count), name);
    if (id < 0 || strcmp(model->deformables[id].name, name) != 0) {
        tl_section_explain(at, "deformables", name);
        return -1;
    }
    return id;
}

void tl_names_check_actions(tl_loader *loader, const tl_model *model)
{
    for (size_t i = 0; i < tl_model_act_count(model) && loader->diagnostics.errors == 0; i++) {
        const tl_action_def *action = tl_model_act(model, i);
        for (size_t n = 0; n < action->deformable_count; n++) {
            const char *name = action->deformables[n];
            if (find(SORTED(model->deformables, model->deformable_count), name) < 0) {
                tl_diagnostics_error(&loader->diagnostics, action->place,
                                     "no deformable that is enabled has the name \"%.80s\"", name);
            }
        }
    }
}

tl_selection tl_names_bodies(const tl_cursor *at)
{
    const char *name = NULL;
    if (!tl_read_name(at, &name)) {
        return (tl_selection){0};
    }
    const tl_selection selection = tl_roster_select(&at->loader->roster, name);
    if (selection.count == 0) {
        explain_body(at, name);
    }
    return selection;
}

void tl_names_party(const tl_cursor *item, const char *key, const tl_model *model,
                    const char **name)
{
    const tl_cursor at = tl_cursor_key(item, key);
    if (tl_read_name(&at, name) && tl_names_owner(at.loader, model, *name) == NULL &&
        tl_model_instance_named(model, *name) < 0) {
        explain_missing(&at, *name);
    }
}
