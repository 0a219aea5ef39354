/* Materials and filters. */
#include "scene/build_body.h"

#include <string.h>

#include "scene/section.h"
#include "scene/values.h"

static void add_material(const tl_cursor *at, void *context)
{
    const tl_node *section = at->parent->node;
    tl_material_entry *materials = context;
    tl_material_entry *material = &materials[tl_node_find(section, at->name) - section->pairs];
    *material = (tl_material_entry){.density = TL_USUAL_DENSITY};
    tl_read_record(at, material);
}

void tl_build_materials(const tl_cursor *root)
{
    const tl_cursor section = tl_cursor_key(root, "materials");
    const size_t count = tl_cursor_is_map(&section) ? section.node->count : 0;
    tl_material_entry *materials =
        tl_arena_allocate(&root->loader->arena, count, sizeof *materials);
    for (size_t i = 0; i < count; i++) {
        materials[i].density = NAN; /* stays so unless it is enabled */
    }
    root->loader->materials = materials;
    tl_section_visit(&section, add_material, materials);
}

static void read_material(const tl_cursor *at, tl_material_entry *material)
{
    const char *name = NULL;
    if (tl_cursor_is_map(at)) {
        TL_FORBID(at, "outside materials", "enabled");
        tl_read_record(at, material);
    } else if (tl_read_name(at, &name)) {
        const tl_pair *section = tl_node_find(at->loader->root, "materials");
        const tl_pair *pair = section != NULL ? tl_node_find(section->value, name) : NULL;
        const tl_material_entry *found =
            pair != NULL ? &at->loader->materials[pair - section->value->pairs] : NULL;
        if (found != NULL && !isnan(found->density)) {
            *material = *found;
        } else {
            tl_section_explain(at, "materials", name);
        }
    }
}

/* The first 63 other layers take bits 1 to 63. Bit 0 goes to "default" or to one more. */
static uint64_t layer_bit(const tl_cursor *at, const char *name)
{
    tl_layers *layers = &at->loader->layers;
    const bool usual = strcmp(name, "default") == 0 || strcmp(name, "0") == 0;
    for (size_t bit = 1; !usual && bit <= layers->count; bit++) {
        if (strcmp(layers->names[bit], name) == 0) {
            return UINT64_C(1) << bit;
        }
    }
    if (!usual && layers->count + 1 < TL_MOST_FILTER_LAYERS) {
        layers->names[++layers->count] = name;
        return UINT64_C(1) << layers->count;
    }
    name = usual ? "default" : name;
    if (layers->names[0] != NULL && strcmp(layers->names[0], name) != 0) {
        tl_cursor_fail(at, "needs the layer \"%.80s\", which is one too many; the most is %d", name,
                       TL_MOST_FILTER_LAYERS);
    } else {
        layers->names[0] = name;
    }
    return 1;
}

static uint64_t read_layers(const tl_cursor *filter, const char *key, uint64_t fallback)
{
    const tl_cursor list = tl_cursor_key(filter, key);
    uint64_t bits = list.node != NULL ? 0 : fallback;
    for (size_t i = 0; i < tl_cursor_count(&list); i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        const char *name = NULL;
        if (tl_read_layer(&item, &name)) {
            const bool all = tl_read_is_word(&item) || strcmp(name, "all") == 0;
            bits |= all ? UINT64_MAX : layer_bit(&item, name);
        }
    }
    return bits;
}

uint64_t tl_build_intersection(const tl_cursor *ray)
{
    const tl_cursor at = tl_cursor_key(ray, "filter");
    tl_filter_entry entry = {0};
    tl_read_record(&at, &entry);
    TL_FORBID(&at, "on a ray, which has only an intersection", "mask", "category", "exclusion",
              "group", "physical");
    return read_layers(&at, "intersection", UINT64_MAX);
}

uint64_t tl_build_physical(const tl_cursor *field)
{
    const tl_cursor at = tl_cursor_key(field, "filter");
    tl_filter_entry entry = {0};
    tl_read_record(&at, &entry);
    TL_FORBID(&at, "on a field or a water, which has only physical layers", "mask", "category",
              "exclusion", "group", "intersection");
    return read_layers(&at, "physical", UINT64_MAX);
}

void tl_build_filter(const tl_cursor *record, const tl_filter *inherited, tl_filter *filter)
{
    const tl_cursor at = tl_cursor_key(record, "filter");
    tl_filter_entry entry = {0};
    *filter = inherited != NULL ? *inherited : TL_FILTER_DEFAULT;
    const bool placed = tl_cursor_has(&at, "mask") || tl_cursor_has(&at, "category");
    if (!placed && (at.node != NULL || inherited == NULL)) {
        layer_bit(record, "default");
    }
    if (at.node == NULL || !tl_read_record(&at, &entry)) {
        return;
    }
    filter->group = entry.group;
    filter->mask = read_layers(&at, "mask", UINT64_MAX);
    filter->category = read_layers(&at, "category", tl_cursor_has(&at, "mask") ? filter->mask : 1);
    filter->exclusion = read_layers(&at, "exclusion", 0);
    filter->intersection = read_layers(&at, "intersection", UINT64_MAX);
    filter->physical = read_layers(&at, "physical", UINT64_MAX);
}

tl_stuff tl_build_stuff(const tl_cursor *record, const tl_finish_entry *entry,
                        const tl_stuff *inherited)
{
    tl_material_entry base = {TL_USUAL_DENSITY, TL_USUAL_FRICTION, 0, 0};
    if (inherited != NULL) {
        const tl_finish *above = &inherited->finish;
        base = (tl_material_entry){inherited->density, above->friction, above->restitution,
                                   above->rolling_friction};
    }
    const tl_cursor material = tl_cursor_key(record, "material");
    read_material(&material, &base);
    const tl_material_entry *own = &entry->material;
    tl_stuff stuff = {
        {.collide = entry->collide,
         .friction = tl_given_or(own->friction, base.friction),
         .restitution = tl_given_or(own->restitution, base.restitution),
         .rolling_friction = tl_given_or(own->rolling_friction, base.rolling_friction)},
        tl_given_or(own->density, base.density)};
    tl_build_filter(record, inherited != NULL ? &inherited->finish.filter : NULL,
                    &stuff.finish.filter);
    return stuff;
}
