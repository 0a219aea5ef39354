#include "scene/cursor.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/random.h"
#include "scene/parameters.h"
#include "scene/tables.h"

tl_cursor tl_cursor_root(tl_loader *loader)
{
    return (tl_cursor){.loader = loader,
                       .key = &tl_scene_key,
                       .node = loader->root,
                       .written = loader->root,
                       .place = tl_node_place(loader->root)};
}

static tl_cursor child_of(const tl_cursor *parent, const tl_key *key, const char *name)
{
    return (tl_cursor){.loader = parent->loader,
                       .parent = parent,
                       .key = key,
                       .name = name,
                       .place = parent->place,
                       .copy = parent->copy};
}

static void arrive(tl_cursor *at, const tl_node *node)
{
    at->written = node;
    at->failed = node->kind == TL_NODE_EMPTY;
    at->node = at->failed || node->kind == TL_NODE_NULL ? NULL : node;
    if (node->kind == TL_NODE_SCALAR && node->text[0] == '$' && at->key != NULL &&
        at->key->type != TL_KEY_PARAMETER) {
        tl_parameters_insert(at);
    }
}

static tl_cursor at_pair(const tl_cursor *map, const tl_key *key, const tl_pair *pair)
{
    tl_cursor at = child_of(map, key, pair->key->text);
    const bool own_place = pair->value->kind != TL_NODE_MAP && pair->value->kind != TL_NODE_EMPTY;
    at.place = tl_node_place(own_place ? pair->value : pair->key);
    arrive(&at, pair->value);
    return at;
}

tl_cursor tl_cursor_pair(const tl_cursor *map, const tl_pair *pair)
{
    return at_pair(map, tl_key_child(map->key, pair->key->text), pair);
}

tl_cursor tl_cursor_declared(const tl_cursor *record, const tl_key *key)
{
    const tl_pair *pair = tl_node_find(record->node, key->name);
    return pair != NULL ? at_pair(record, key, pair) : child_of(record, key, key->name);
}

tl_cursor tl_cursor_key(const tl_cursor *record, const char *name)
{
    const tl_key *key = tl_key_child(record->key, name);
    assert(key != NULL);
    return tl_cursor_declared(record, key);
}

bool tl_cursor_has(const tl_cursor *record, const char *name)
{
    const tl_pair *pair = tl_node_find(record->node, name);
    return pair != NULL && pair->value->kind != TL_NODE_NULL;
}

bool tl_cursor_is_map(const tl_cursor *at)
{
    return at->node != NULL && at->node->kind == TL_NODE_MAP;
}

/* In a list of vectors, [1, 2, 3] is one vector and not three. */
static bool stands_alone(const tl_cursor *at)
{
    const tl_node *node = at->node;
    if (node->kind != TL_NODE_LIST) {
        return true;
    }
    const bool of_vectors = at->key != NULL && at->key->list && at->name != NULL &&
                            (at->key->type == TL_KEY_VECTOR || at->key->type == TL_KEY_NUMBERS);
    return of_vectors && node->count > 0 && node->items[0]->kind == TL_NODE_SCALAR &&
           !tl_parameters_names_vector(at->loader, node->items[0]->text);
}

size_t tl_cursor_count(const tl_cursor *at)
{
    return at->node == NULL ? 0 : stands_alone(at) ? 1 : at->node->count;
}

tl_cursor tl_cursor_item(const tl_cursor *at, size_t index)
{
    tl_cursor item = child_of(at, at->key, NULL);
    item.index = index;
    item.alone = stands_alone(at);
    item.inserted = at->inserted;
    if (item.alone) {
        item.node = at->node;
        item.written = at->written;
        return item;
    }
    const tl_node *node = at->node->items[index];
    item.place = at->inserted != NULL ? at->place : tl_node_place(node);
    arrive(&item, node);
    if (node->kind == TL_NODE_NULL) {
        item.failed = true;
        tl_cursor_fail(&item, "cannot be null");
    }
    return item;
}

void tl_cursor_path(const tl_cursor *at, tl_buffer *path)
{
    if (at->parent == NULL) {
        tl_buffer_append_text(path, "the scene");
        return;
    }
    const bool top = at->parent->parent == NULL;
    if (!top) {
        tl_cursor_path(at->parent, path);
    }
    if (at->name != NULL) {
        const char *quote = at->name[0] == '\0' || strpbrk(at->name, ". ") != NULL ? "\"" : "";
        tl_buffer_print(path, "%s%s%.100s%s", top ? "" : ".", quote, at->name, quote);
    } else if (!at->alone) {
        tl_buffer_print(path, "[%zu]", at->index);
    }
}

static bool is_placement(const tl_key *key)
{
    for (size_t i = 0; i < tl_placement_table.count; i++) {
        if (key == &tl_placement_table.keys[i]) {
            return true;
        }
    }
    return false;
}

uint64_t tl_cursor_draw_key(const tl_cursor *at)
{
    if (at->draw_key != 0) {
        return at->draw_key;
    }
    if (at->parent == NULL) {
        return tl_mix(at->loader->seed);
    }
    uint64_t key = tl_cursor_draw_key(at->parent);
    if (at->parent->attempt > 0 && is_placement(at->key)) {
        key = tl_mix_in(key, at->parent->attempt);
    }
    return at->name != NULL ? tl_mix_in_text(key, at->name) : tl_mix_in(key, at->index);
}

static TL_PRINTF(3, 0) void report(const tl_cursor *at, bool warning, const char *format,
                                   va_list arguments)
{
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    tl_buffer text = {0};
    tl_cursor_path(at, &text);
    tl_buffer_print(&text, "%s%s", message[0] == ':' ? "" : " ", message);
    tl_diagnostics_add(&at->loader->diagnostics, warning, at->place, text.bytes);
    tl_buffer_free(&text);
}

bool tl_cursor_fail(const tl_cursor *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(at, false, format, arguments);
    va_end(arguments);
    return false;
}

/* Whether an earlier copy has had a warning at this place. */
static bool is_repetition(const tl_cursor *at)
{
    const tl_diagnostics *list = &at->loader->diagnostics;
    for (size_t i = 0; at->copy != NULL && at->copy->numbers[3] > 0 && i < list->count; i++) {
        const tl_place *place = &list->items[i].place;
        if (list->items[i].warning && place->line == at->place.line &&
            place->column == at->place.column && place->file == at->place.file) {
            return true;
        }
    }
    return false;
}

void tl_cursor_warn(const tl_cursor *at, const char *format, ...)
{
    if (is_repetition(at)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    report(at, true, format, arguments);
    va_end(arguments);
}

bool tl_cursor_forbid(const tl_cursor *record, const char *reason, const char *const *keys)
{
    bool clear = true;
    for (; *keys != NULL; keys++) {
        if (tl_cursor_has(record, *keys)) {
            clear = TL_FAIL_AT_KEY(record, *keys, "does nothing %s", reason);
        }
    }
    return clear;
}

void tl_cursor_warn_idle(const tl_cursor *record, const char *reason, const char *const *keys)
{
    for (; *keys != NULL; keys++) {
        if (tl_cursor_has(record, *keys)) {
            const tl_cursor key = tl_cursor_key(record, *keys);
            tl_cursor_warn(&key, "does nothing %s", reason);
        }
    }
}

/* An entry that --set made, and that is not whole, may be a slip for one that was there. */
static const char *suggest_entry(const tl_cursor *record)
{
    const tl_cursor *section = record->parent;
    if (section == NULL || section->key->entry == NULL || record->name == NULL) {
        return "";
    }
    const tl_pair *pair = tl_node_find(section->node, record->name);
    return pair != NULL && pair->key->added
               ? tl_node_suggest(&record->loader->diagnostics, section->node, record->name)
               : "";
}

bool tl_cursor_lacks(const tl_cursor *record, const char *what)
{
    for (size_t i = 0; tl_cursor_is_map(record) && i < record->node->count; i++) {
        const tl_pair *pair = &record->node->pairs[i];
        if (tl_key_child(record->key, pair->key->text) == NULL &&
            !tl_name_is_private(pair->key->text) && pair->value->kind != TL_NODE_NULL) {
            return false;
        }
    }
    return tl_cursor_fail(record, "needs %s%s", what, suggest_entry(record));
}
