/* Triggers: regions with a filter. */
#include "scene/build.h"

#include "scene/names.h"
#include "scene/section.h"
#include "scene/values.h"

typedef struct trigger_list {
    const tl_model *model;
    tl_trigger_def *items;
    size_t count, capacity;
} trigger_list;

static void add_trigger(const tl_cursor *at, void *context)
{
    trigger_list *list = context;
    tl_trigger_def trigger = {.name = at->name, .place = at->place};
    tl_shape_entry entry = {0};
    tl_names_claim(at, list->model, at->name);
    if (tl_read_record(at, &entry)) {
        const tl_cursor filter = tl_cursor_key(at, "filter");
        tl_build_region(at, &entry, &trigger.region);
        tl_build_filter(at, NULL, &trigger.filter);
        TL_FORBID(&filter, "on a trigger, which no ray sees", "intersection");
        TL_FORBID(&filter, "on a trigger, which no field acts on", "physical");
    }
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof trigger);
    list->items[list->count++] = trigger;
}

void tl_build_triggers(const tl_cursor *root, tl_model *model)
{
    const tl_cursor section = tl_cursor_key(root, "triggers");
    trigger_list list = {.model = model};
    tl_section_visit(&section, add_trigger, &list);
    model->triggers = tl_build_keep(root->loader, list.items, list.count, sizeof *list.items);
    model->trigger_count = list.count;
}
