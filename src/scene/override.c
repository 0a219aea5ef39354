/* --set PATH=VALUE. The path is keys, names and list indices, parted by dots; a name may be quoted
 * and an index may stand in brackets. */
#include "scene/compose.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "scene/parse.h"
#include "scene/tables.h"

typedef struct override {
    tl_loader *loader;
    tl_node spot; /* the place of the nodes that it makes */
    const char *steps[TL_DEEPEST_NESTING];
    size_t count;
    const tl_node *value;
} override;

#define FAIL(o, ...)                                                                               \
    tl_diagnostics_error(&(o)->loader->diagnostics, tl_node_place(&(o)->spot), __VA_ARGS__)

/* Appends the step at `at`, and returns what follows it, or NULL if it is malformed. */
static const char *read_step(const char *at, tl_buffer *step)
{
    const bool bracket = *at == '[';
    at += bracket;
    if (*at == '"' || *at == '\'') {
        const char quote = *at++;
        for (; *at != quote; at++) {
            at += *at == '\\' && (at[1] == quote || at[1] == '\\');
            if (*at == '\0') {
                return NULL;
            }
            tl_buffer_append(step, at, 1);
        }
        at++;
    } else {
        size_t length = strcspn(at, bracket ? "]=" : ".[=");
        const char *after = at + length;
        while (length > 0 && at[length - 1] == ' ') {
            length--;
        }
        tl_buffer_append(step, at, length);
        at = after;
    }
    return step->length == 0 || (bracket && *at != ']') ? NULL : at + bracket;
}

/* Returns the text of the value, or NULL after an error. */
static const char *read_path(override *o, const char *at)
{
    tl_buffer step = {0};
    while (at != NULL && o->count < TL_DEEPEST_NESTING && (o->count == 0 || *at != '=')) {
        const bool parted = o->count == 0 || *at == '.' || *at == '[';
        tl_buffer_truncate(&step, 0);
        at = parted ? read_step(at + (o->count > 0 && *at == '.'), &step) : NULL;
        tl_buffer valid = {0};
        tl_text_printable(&valid, tl_buffer_text(&step));
        o->steps[o->count++] = tl_arena_copy(&o->loader->arena, valid.bytes, valid.length);
        tl_buffer_free(&valid);
    }
    tl_buffer_free(&step);
    if (at == NULL || *at != '=') {
        FAIL(o,
             "expected PATH=VALUE, as in parameters.depth=0.6 or bodies.\"Cube.001\".visible=no");
        return NULL;
    }
    return at + 1;
}

static bool is_vector(const tl_key *key)
{
    return key != NULL && (key->type == TL_KEY_VECTOR || key->type == TL_KEY_FORMULAS ||
                           key->type == TL_KEY_ROTATION || key->type == TL_KEY_NUMBERS);
}

/* What a step is as an index, or SIZE_MAX. */
static size_t index_of(const char *step)
{
    if (step[1] == '\0' && step[0] >= 'x' && step[0] <= 'z') {
        return (size_t)(step[0] - 'x');
    }
    return step[strspn(step, "0123456789")] == '\0' && strlen(step) < 10 ? strtoul(step, NULL, 10)
                                                                         : SIZE_MAX;
}

/* The functions below give `node`, the value of `key`, with the rest of the path set in it; or
 * NULL after an error. `node` is NULL where the scene has nothing, and `key` where anything goes.
 */
static const tl_node *set(override *o, const tl_node *node, const tl_key *key, size_t depth);

static const tl_node *set_item(override *o, const tl_node *node, const tl_key *key, size_t depth,
                               size_t index)
{
    const bool several = node != NULL && node->kind == TL_NODE_LIST;
    size_t count = several ? node->count : node != NULL;
    const bool removes = depth + 1 == o->count && o->value->kind == TL_NODE_NULL;
    if (index > count || (index == count && removes)) {
        FAIL(o, "\"%s\" has %zu item%s, counted from 0", o->steps[depth - 1], count,
             count == 1 ? "" : "s");
        return NULL;
    }
    const tl_node **items = tl_allocate(count + 1, sizeof(const tl_node *));
    for (size_t i = 0; i < count; i++) {
        items[i] = several ? node->items[i] : node;
    }
    tl_key item_key = key != NULL ? *key : (tl_key){0};
    item_key.list = false;
    const tl_node *item = set(o, items[index], key != NULL ? &item_key : NULL, depth + 1);
    items[index] = item;
    count += index == count;
    if (removes) {
        memmove(&items[index], &items[index + 1], (--count - index) * sizeof(const tl_node *));
    }
    const tl_node *list =
        item != NULL ? tl_node_list(&o->loader->arena, &o->spot, items, count) : NULL;
    free(items);
    return list;
}

static const tl_node *set_key(override *o, const tl_node *node, const tl_key *key, size_t depth)
{
    tl_loader *loader = o->loader;
    const tl_key *child = tl_key_child(key, o->steps[depth]);
    const bool named = key != NULL && child != NULL && child == key->entry;
    const char *name = child != NULL && !named ? child->name : o->steps[depth];
    const tl_pair *old = tl_node_find(node, name);
    if (named && old == NULL && o->value->kind == TL_NODE_NULL) {
        FAIL(o, "there is no \"%s\" in %s%s", name, key->name,
             tl_node_suggest(&loader->diagnostics, node, name));
        return NULL;
    }
    const tl_node *value = set(o, old != NULL ? old->value : NULL, child, depth + 1);
    if (value == NULL) {
        return NULL;
    }
    tl_node *new_key = tl_node_scalar(&loader->arena, &o->spot, name);
    new_key->added = old == NULL || old->key->added;
    const size_t count = node != NULL ? node->count : 0;
    tl_pair *pairs = tl_allocate(count + 1, sizeof *pairs);
    for (size_t i = 0; i < count; i++) {
        pairs[i] = (tl_pair){node->pairs[i].key, node->pairs[i].value, 1};
    }
    pairs[count] = (tl_pair){old != NULL && depth + 1 < o->count ? old->key : new_key, value, 0};
    const tl_node *map =
        tl_node_map(&loader->diagnostics, node != NULL ? node : &o->spot, pairs, count + 1);
    free(pairs);
    return map;
}

static const tl_node *set(override *o, const tl_node *node, const tl_key *key, size_t depth)
{
    tl_loader *loader = o->loader;
    if (depth == o->count) {
        return tl_compose_fold_case(loader, o->value, key);
    }
    node =
        node != NULL && (node->kind == TL_NODE_NULL || node->kind == TL_NODE_EMPTY) ? NULL : node;
    const size_t index = index_of(o->steps[depth]);
    const bool list = node != NULL && node->kind == TL_NODE_LIST;
    if (index != SIZE_MAX && (list || (key != NULL && key->list))) {
        return set_item(o, node, key, depth, index);
    }
    if (list && node->count == 1 && node->items[0]->kind == TL_NODE_MAP) {
        return set_key(o, node->items[0], key, depth);
    }
    if (node != NULL && node->kind == TL_NODE_SCALAR && key != NULL && key->table != NULL &&
        key->table->shorthand != NULL) {
        const tl_pair word = {tl_node_scalar(&loader->arena, node, key->table->shorthand), node, 0};
        node = tl_node_map(&loader->diagnostics, node, &word, 1);
    }
    if ((node == NULL || node->kind == TL_NODE_MAP) && !(index != SIZE_MAX && is_vector(key))) {
        return set_key(o, node, key, depth);
    }
    FAIL(o,
         list ? "\"%s\" is a list: give an item's number, from 0, before \"%s\""
              : "the scene gives \"%s\" no part \"%s\"; set the whole of it",
         o->steps[depth - 1], o->steps[depth]);
    return NULL;
}

const tl_node *tl_compose_override(tl_loader *loader, const tl_node *root, const char *option)
{
    tl_buffer name = {0};
    tl_buffer_print(&name, "--set %.200s%s", option, strlen(option) > 200 ? "..." : "");
    tl_origin *origin = tl_arena_allocate(&loader->arena, 1, sizeof *origin);
    *origin = (tl_origin){tl_arena_copy(&loader->arena, name.bytes, name.length), "", true};
    tl_buffer_free(&name);

    override o = {.loader = loader, .spot = {.origin = origin}};
    const char *text = read_path(&o, option);
    o.value = text != NULL ? tl_yaml_parse(&loader->diagnostics, origin, text, strlen(text)) : NULL;
    if (o.value == NULL) {
        return root;
    }
    const tl_node *changed = NULL;
    if (o.value->kind == TL_NODE_EMPTY) {
        FAIL(&o, "the value is missing; null removes a key, and \"\" is empty text");
    } else if (tl_key_child(&tl_scene_key, o.steps[0]) == tl_key_child(&tl_scene_key, "include")) {
        FAIL(&o, "include cannot be set, since includes are read first");
    } else if (o.count + o.value->height > TL_DEEPEST_NESTING ||
               root->weight + o.value->weight > TL_MOST_NODES) {
        FAIL(&o, "the scene would be more than 64 deep, or have more than 50 million nodes");
    } else {
        changed = set(&o, root, &tl_scene_key, 0);
    }
    return changed != NULL ? changed : root;
}
