#include "scene/compose.h"

#include <stdlib.h>
#include <string.h>

#include "scene/files.h"
#include "scene/parse.h"
#include "scene/tables.h"

enum {
    DEEPEST_INCLUDE = 32,
    MOST_INCLUDES = 10000 /* 32 files that each include the next twice would make 2^32 */
};

/* The files that are being read, innermost first. */
typedef struct chain {
    const char *name;
    const struct chain *outer;
    int depth;
} chain;

typedef struct composer {
    tl_loader *loader;
    size_t files, bytes, weight; /* so far, with each file as often as it is included */
    bool exhausted;              /* a limit was passed */
} composer;

static const tl_node *fold_list(tl_loader *loader, const tl_node *list, const tl_key *key)
{
    const tl_node **items = tl_allocate(list->count, sizeof(const tl_node *));
    size_t count = 0;
    bool changed = false;
    for (size_t i = 0; i < list->count; i++) {
        const tl_node *item = list->items[i];
        /* A null is absent from a list of things, but a vector cannot lack a component. */
        if (key->list && item->kind == TL_NODE_NULL && key->type != TL_KEY_VECTOR) {
            changed = true;
            continue;
        }
        items[count] = item->kind == TL_NODE_MAP ? tl_compose_fold_case(loader, item, key) : item;
        changed = changed || items[count] != item;
        count++;
    }
    const tl_node *folded = changed ? tl_node_list(&loader->arena, list, items, count) : list;
    free(items);
    return folded;
}

const tl_node *tl_compose_fold_case(tl_loader *loader, const tl_node *node, const tl_key *key)
{
    if (key == NULL || (node->kind != TL_NODE_MAP && node->kind != TL_NODE_LIST)) {
        return node;
    }
    if (node->kind == TL_NODE_LIST) {
        return fold_list(loader, node, key);
    }
    tl_pair *pairs = tl_allocate(node->count, sizeof *pairs);
    bool changed = false;
    for (size_t i = 0; i < node->count; i++) {
        const tl_pair old = pairs[i] = node->pairs[i];
        const tl_key *child = tl_key_child(key, old.key->text);
        if (child != NULL && child != key->entry && strcmp(child->name, old.key->text) != 0) {
            pairs[i].key = tl_node_scalar(&loader->arena, old.key, child->name);
        }
        pairs[i].value = tl_compose_fold_case(loader, old.value, child);
        changed = changed || pairs[i].key != old.key || pairs[i].value != old.value;
    }
    const tl_node *folded =
        changed ? tl_node_map(&loader->diagnostics, node, pairs, node->count) : node;
    free(pairs);
    return folded;
}

static const tl_node *merge(tl_loader *loader, const tl_node *under, const tl_node *over)
{
    if (under == NULL || under->kind != TL_NODE_MAP || over->kind != TL_NODE_MAP) {
        return over;
    }
    tl_pair *pairs = tl_allocate(under->count + over->count, sizeof *pairs);
    for (size_t i = 0; i < over->count; i++) {
        const tl_pair pair = over->pairs[i];
        const tl_pair *below = tl_node_find(under, pair.key->text);
        pairs[i] = (tl_pair){pair.key, merge(loader, below ? below->value : NULL, pair.value), 0};
    }
    for (size_t i = 0; i < under->count; i++) {
        pairs[over->count + i] = (tl_pair){under->pairs[i].key, under->pairs[i].value, 1};
    }
    const tl_node *merged =
        tl_node_map(&loader->diagnostics, over, pairs, under->count + over->count);
    free(pairs);
    return merged;
}

static const tl_node *without(tl_loader *loader, const tl_node *map, const tl_pair *unwanted)
{
    tl_pair *pairs = tl_allocate(map->count, sizeof *pairs);
    size_t count = 0;
    for (size_t i = 0; i < map->count; i++) {
        pairs[count] = map->pairs[i];
        count += &map->pairs[i] != unwanted;
    }
    const tl_node *rest = tl_node_map(&loader->diagnostics, map, pairs, count);
    free(pairs);
    return rest;
}

static void describe_chain(const chain *link, const chain *first, tl_buffer *text)
{
    if (link != first) {
        describe_chain(link->outer, first, text);
    }
    tl_buffer_print(text, "%s -> ", link->name);
}

static bool may_include(composer *c, const chain *link, tl_place place)
{
    tl_diagnostics *diagnostics = &c->loader->diagnostics;
    for (const chain *outer = link->outer; outer != NULL; outer = outer->outer) {
        if (strcmp(outer->name, link->name) == 0) {
            tl_buffer text = {0};
            describe_chain(link->outer, outer, &text);
            tl_diagnostics_error(diagnostics, place, "the includes form a cycle: %s%s", text.bytes,
                                 link->name);
            tl_buffer_free(&text);
            return false;
        }
    }
    c->exhausted = true;
    if (link->depth > DEEPEST_INCLUDE) {
        tl_diagnostics_error(diagnostics, place, "includes are more than %d deep", DEEPEST_INCLUDE);
    } else if (++c->files > MOST_INCLUDES) {
        tl_diagnostics_error(diagnostics, place, "there are more than %d includes", MOST_INCLUDES);
    } else {
        c->exhausted = false;
    }
    return !c->exhausted;
}

static const tl_node *compose_text(composer *c, const chain *link, const tl_origin *origin,
                                   const char *bytes, size_t length);

static const tl_node *compose_include(composer *c, const chain *outer, const tl_node *item)
{
    tl_loader *loader = c->loader;
    const tl_place place = tl_node_place(item);
    if (item->kind != TL_NODE_SCALAR) {
        tl_diagnostics_error(&loader->diagnostics, place,
                             "include takes the name of a file, or a list of them");
        return NULL;
    }
    const chain link = {tl_files_name(loader, item->origin->folder, item->text), outer,
                        outer->depth + 1};
    tl_buffer bytes = {0};
    const tl_node *tree = NULL;
    if (may_include(c, &link, place) &&
        tl_files_read(loader, link.name, TL_LARGEST_SCENE, place, &bytes)) {
        const char *slash = strrchr(link.name, '/');
        tl_origin *origin = tl_arena_allocate(&loader->arena, 1, sizeof *origin);
        origin->name = tl_files_path(loader, link.name);
        origin->folder = tl_arena_copy(&loader->arena, link.name,
                                       slash != NULL ? (size_t)(slash + 1 - link.name) : 0);
        tree = compose_text(c, &link, origin, tl_buffer_text(&bytes), bytes.length);
    }
    tl_buffer_free(&bytes);
    return tree;
}

static const tl_node *apply_includes(composer *c, const chain *link, const tl_node *root)
{
    const tl_pair *include = tl_node_find(root, "include");
    if (include == NULL) {
        return root;
    }
    const tl_node *value = include->value;
    const bool several = value->kind == TL_NODE_LIST;
    const size_t count = several ? value->count : value->kind != TL_NODE_NULL;
    const tl_node *under = NULL;
    bool whole = true;
    for (size_t i = 0; i < count && !c->exhausted; i++) {
        const tl_node *tree = compose_include(c, link, several ? value->items[i] : value);
        whole = whole && tree != NULL;
        under = tree != NULL ? merge(c->loader, under, tree) : under;
    }
    return whole ? merge(c->loader, under, without(c->loader, root, include)) : NULL;
}

static const tl_node *compose_text(composer *c, const chain *link, const tl_origin *origin,
                                   const char *bytes, size_t length)
{
    tl_diagnostics *diagnostics = &c->loader->diagnostics;
    const tl_place file = {origin->name, 0, 0};
    c->bytes += length;
    if (c->bytes > TL_LARGEST_SCENE) {
        tl_diagnostics_error(diagnostics, file, "the scene is larger than 256 MiB");
        c->exhausted = true;
        return NULL;
    }
    const tl_node *root = tl_yaml_parse(diagnostics, origin, bytes, length);
    if (root == NULL) {
        return NULL;
    }
    c->weight += root->weight;
    if (c->weight > TL_MOST_NODES) {
        tl_diagnostics_error(diagnostics, file, "the scene has more than 50 million nodes");
        c->exhausted = true;
        return NULL;
    }
    if (root->kind == TL_NODE_EMPTY && link->depth > 0) {
        return tl_node_map(diagnostics, root, NULL, 0);
    }
    if (root->kind != TL_NODE_MAP) {
        tl_diagnostics_error(diagnostics, tl_node_place(root),
                             "%sa scene is a map of keys, each with a colon and a space before "
                             "its value, such as \"duration: 1\"",
                             root->kind == TL_NODE_EMPTY ? "the file is empty; " : "");
        return NULL;
    }
    return apply_includes(c, link, tl_compose_fold_case(c->loader, root, &tl_scene_key));
}

const tl_node *tl_compose_scene(tl_loader *loader)
{
    const tl_scene_source *source = loader->source;
    const char *slash = strrchr(source->path, '/');
    const chain link = {slash != NULL ? slash + 1 : source->path, NULL, 0};
    composer c = {.loader = loader};
    const tl_node *root = compose_text(&c, &link, loader->origin, source->text, source->length);
    for (size_t i = 0; i < source->override_count && root != NULL; i++) {
        root = tl_compose_override(loader, root, source->overrides[i]);
    }
    return root;
}
