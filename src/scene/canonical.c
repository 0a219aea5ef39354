#include "scene/canonical.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/token.h"
#include "scene/clusters.h"
#include "scene/files.h"
#include "scene/parameters.h"
#include "scene/print.h"
#include "scene/prototypes.h"
#include "scene/section.h"
#include "scene/tables.h"
#include "scene/tables_clusters.h"
#include "scene/timeline.h"
#include "scene/values.h"

typedef struct pair_list {
    tl_pair *items;
    size_t count, capacity;
} pair_list;

static const tl_node *rewrite(const tl_cursor *at, bool resolve);
static const tl_node *rewrite_map(const tl_cursor *at, bool resolve);

static const tl_node *text_node(const tl_cursor *at, const char *text)
{
    return tl_node_scalar(&at->loader->arena, at->written, text);
}

static void add_pair(pair_list *pairs, const tl_node *key, const tl_node *value)
{
    pairs->items = tl_reserve(pairs->items, &pairs->capacity, pairs->count + 1, sizeof(tl_pair));
    pairs->items[pairs->count++] = (tl_pair){key, value, 0};
}

static const tl_node *finish_map(const tl_cursor *at, pair_list *pairs)
{
    const tl_node *map =
        tl_node_map(&at->loader->diagnostics, at->node, pairs->items, pairs->count);
    free(pairs->items);
    return map;
}

static const tl_node *value_node(const tl_cursor *at, const tl_value *value)
{
    tl_arena *arena = &at->loader->arena;
    if (value->kind == TL_VALUE_VECTOR) {
        return tl_node_vector(arena, at->node, value->components, value->count);
    }
    return value->kind == TL_VALUE_TEXT ? text_node(at, value->text)
                                        : tl_node_number(arena, at->node, value->number.constant);
}

static const tl_node *rewrite_expression(const tl_cursor *at, bool resolve)
{
    const char *text = at->node->text;
    const size_t length = strlen(text);
    const bool percent = at->key->type == TL_KEY_TOLERANCE && length > 0 && text[length - 1] == '%';
    text = percent ? tl_arena_copy(&at->loader->arena, text, length - 1) : text;
    tl_buffer filled = {0};
    tl_buffer tidy = {0};
    tl_value value;
    const tl_node *node = NULL;
    if (!resolve || !tl_parameters_evaluate(at, text, false, &filled, &value)) {
        tl_token_tidy(text, &tidy);
    } else if (value.kind != TL_VALUE_NUMBER) {
        node = value_node(at, &value);
    } else if (value.number.expression != NULL) {
        tl_token_tidy(tl_buffer_text(&filled), &tidy);
    } else {
        tl_text_double(&tidy, value.number.constant + 0.0);
    }
    tl_buffer_append_text(&tidy, percent ? "%" : "");
    node = node != NULL ? node : text_node(at, tidy.bytes);
    tl_buffer_free(&filled);
    tl_buffer_free(&tidy);
    return node;
}

static const tl_node *rewrite_parameter(const tl_cursor *at, bool resolve)
{
    const bool whole = at->name != NULL;
    const tl_parameter_state *parameter =
        tl_parameters_find(at->loader, whole ? at->name : at->parent->name);
    const int truth = tl_read_truth(at->node->text);
    if (whole && parameter->used_as_text) {
        return resolve ? parameter->node : at->node;
    }
    if (whole && truth >= 0 && parameter->value.kind == TL_VALUE_NUMBER &&
        parameter->node == at->node) {
        return text_node(at, truth ? "true" : "false");
    }
    if (whole && (resolve || parameter->value.kind == TL_VALUE_TEXT)) {
        return resolve ? value_node(at, &parameter->value) : at->node;
    }
    return rewrite_expression(at, resolve);
}

static const tl_node *rewrite_text(const tl_cursor *at, bool resolve)
{
    const tl_key *key = at->key;
    const char *text = at->node->text;
    if (resolve && key->type == TL_KEY_NAME) {
        tl_read_name(at, &text);
    } else if (resolve && key->type == TL_KEY_LAYER) {
        tl_read_layer(at, &text);
    } else if (resolve) {
        tl_read_text(at, &text);
    }
    const int word = key->type == TL_KEY_WORD ? tl_key_word(key, text) : -1;
    return text_node(at, word >= 0 ? key->words[word] : text);
}

static const tl_node *rewrite_file(const tl_cursor *at)
{
    const tl_origin *moved = at->loader->moved;
    const char *name = tl_files_name_at(at);
    if (name != NULL && moved != NULL) {
        name = at->node->origin == moved ? at->node->text
                                         : tl_files_name(at->loader, moved->folder, name);
    }
    return name != NULL ? text_node(at, name) : at->written;
}

static const tl_node *rewrite_scalar(const tl_cursor *at, bool resolve)
{
    const char *text = at->node->text;
    bool truth = tl_read_truth(text) == 1;
    if (tl_read_is_word(at)) {
        return text_node(at, at->key->word);
    }
    switch (tl_files_is_table_name(at) ? TL_KEY_FILE : at->key->type) {
    case TL_KEY_BOOLEAN:
        if (tl_read_truth(text) >= 0 || (resolve && tl_read_boolean(at, &truth))) {
            return text_node(at, truth ? "true" : "false");
        }
        return rewrite_expression(at, false);
    case TL_KEY_SEED:
        if (strlen(text) > 15 && text[strspn(text, "0123456789")] == '\0') {
            return at->node;
        }
        return rewrite_expression(at, resolve);
    case TL_KEY_FILE:
        return rewrite_file(at);
    case TL_KEY_PARAMETER:
        return rewrite_parameter(at, resolve);
    case TL_KEY_WORD:
    case TL_KEY_TEXT:
    case TL_KEY_NAME:
    case TL_KEY_LAYER:
        return rewrite_text(at, resolve);
    default:
        return rewrite_expression(at, resolve);
    }
}

static const tl_node *rewrite_list(const tl_cursor *at, bool resolve)
{
    const size_t count = tl_cursor_count(at);
    const tl_node **items = tl_allocate(count, sizeof(const tl_node *));
    for (size_t i = 0; i < count; i++) {
        const tl_cursor item = tl_cursor_item(at, i);
        items[i] = rewrite(&item, resolve);
    }
    const tl_node *list = tl_node_list(&at->loader->arena, at->node, items, count);
    free(items);
    return list;
}

static const tl_node *with_pair(const tl_cursor *at, const tl_node *map, const char *key,
                                const tl_node *value)
{
    pair_list pairs = {0};
    add_pair(&pairs, text_node(at, key), value);
    for (size_t i = 0; map != NULL && i < map->count; i++) {
        add_pair(&pairs, map->pairs[i].key, map->pairs[i].value);
        pairs.items[i + 1].rank = 1;
    }
    return finish_map(at, &pairs);
}

/* With its prototype's keys, and the placement that was drawn last. */
static const tl_node *resolve_body(const tl_cursor *at, const char *name)
{
    const tl_roster *roster = &at->loader->roster;
    const char *prototype = NULL;
    tl_cursor body = tl_prototypes_apply(at, &prototype);
    body.attempt = roster->marks[tl_roster_find(roster, name)].attempt;
    const tl_node *map = rewrite(&body, true);
    return prototype != NULL ? with_pair(at, map, "prototype", text_node(at, prototype)) : map;
}

/* Bodies have taken their keys from it; only clusters still need them. */
static const tl_node *resolve_prototype(const tl_cursor *at)
{
    if (!tl_pattern_is_used(at->loader, at->name)) {
        return finish_map(at, &(pair_list){0});
    }
    const char *under = NULL;
    const tl_cursor whole = tl_prototypes_apply(at, &under);
    return rewrite(&whole, true);
}

static void add_entry(const tl_cursor *entry, void *context)
{
    const tl_key_table *table = entry->key->table;
    if (table == &tl_body_table && tl_roster_find(&entry->loader->roster, entry->name) < 0) {
        return; /* a cluster has collected it */
    }
    add_pair(context, text_node(entry, entry->name),
             table == &tl_body_table        ? resolve_body(entry, entry->name)
             : table == &tl_prototype_table ? resolve_prototype(entry)
             : table == &tl_cluster_table   ? tl_clusters_resolve(entry, rewrite(entry, true))
                                            : rewrite(entry, true));
}

typedef struct node_list {
    const tl_node **items;
    size_t count, capacity;
} node_list;

/* Adds the keys that say when it acts to an item. */
static const tl_node *with_timing(const tl_act *act, const tl_node *item)
{
    const tl_cursor *at = &act->at;
    const tl_occasion *occasion = act->occasion;
    tl_arena *arena = &at->loader->arena;
    if (!tl_occasion_is_cued(occasion)) {
        return with_pair(at, item, "at", tl_node_number(arena, at->node, occasion->time));
    }
    const tl_cursor cue = tl_cursor_key(at->parent, "when");
    item = with_pair(at, item, "when", rewrite_map(&cue, true));
    if (occasion->turn > 0) {
        item = with_pair(at, item, "skip", tl_node_number(arena, at->node, (double)occasion->turn));
    }
    return occasion->turns == 1
               ? item
               : with_pair(at, item, "count",
                           tl_node_number(arena, at->node, (double)occasion->turns));
}

static void add_act(const tl_act *act, void *context)
{
    const tl_cursor *at = &act->at;
    const tl_node *keys = act->name != NULL ? with_pair(at, resolve_body(at, act->name), "name",
                                                        text_node(at, act->name))
                                            : rewrite(at, true);
    node_list *list = context;
    list->items =
        tl_reserve(list->items, &list->capacity, list->count + 1, sizeof(const tl_node *));
    list->items[list->count++] = with_timing(act, with_pair(at, NULL, at->name, keys));
}

/* An item for each act. */
static const tl_node *resolve_acts(const tl_cursor *at, const tl_occasion *occasions, size_t count)
{
    node_list acts = {0};
    for (size_t i = 0; i < count; i++) {
        tl_timeline_visit(at, &occasions[i], add_act, &acts);
    }
    const tl_node *list = tl_node_list(&at->loader->arena, at->node, acts.items, acts.count);
    free(acts.items);
    return list;
}

/* Whether a resolved section holds what only an expanded scene may. */
static bool is_expanded(const tl_cursor *section, const tl_node *resolved)
{
    if (strcmp(section->name, "timeline") == 0 || strcmp(section->name, "prototypes") == 0) {
        return true;
    }
    for (size_t i = 0; section->key->entry != NULL && i < resolved->count; i++) {
        if (resolved->kind == TL_NODE_MAP && strchr(resolved->pairs[i].key->text, '/') != NULL) {
            return true;
        }
    }
    return false;
}

/* Whether resolving has done a key's work. */
static bool is_spent(const tl_cursor *record, const char *name)
{
    if (record->parent == NULL) {
        return strcmp(name, "expanded") == 0;
    }
    const bool entry = record->parent->key->entry != NULL || record->key->table == &tl_spawn_table;
    return entry && (strcmp(name, "repeat") == 0 || strcmp(name, "enabled") == 0 ||
                     strcmp(name, "avoid_overlap") == 0);
}

/* So that a run has the same bytes with and without --seed 0. */
static bool is_default_seed(const tl_cursor *record, const tl_pair *pair)
{
    return record->parent == NULL && strcmp(pair->key->text, "seed") == 0 &&
           pair->value->kind == TL_NODE_SCALAR && strcmp(pair->value->text, "0") == 0;
}

static const tl_node *rewrite_map(const tl_cursor *at, bool resolve)
{
    pair_list pairs = {0};
    if (resolve && at->key->entry != NULL && at->key->entry->type == TL_KEY_RECORD) {
        tl_section_visit(at, add_entry, &pairs);
        return finish_map(at, &pairs);
    }
    bool copies = false;
    for (size_t i = 0; i < at->node->count; i++) {
        const tl_pair *pair = &at->node->pairs[i];
        if (pair->value->kind == TL_NODE_NULL || is_default_seed(at, pair) ||
            (resolve && is_spent(at, pair->key->text))) {
            continue;
        }
        const tl_cursor member = tl_cursor_pair(at, pair);
        const tl_node *value = rewrite(&member, resolve);
        add_pair(&pairs, pair->key, value);
        copies =
            copies || (at->parent == NULL && member.key != NULL && is_expanded(&member, value));
    }
    if (resolve && copies) {
        add_pair(&pairs, text_node(at, "expanded"), text_node(at, "true"));
    }
    return finish_map(at, &pairs);
}

static const tl_node *rewrite_random(const tl_cursor *at)
{
    tl_vec3 angles = {0, 0, 0};
    tl_read_rotation(at, &angles);
    const double values[] = {angles.x, angles.y, angles.z};
    return at->loader->dimensions == 2 ? tl_node_number(&at->loader->arena, at->node, angles.z)
                                       : tl_node_vector(&at->loader->arena, at->node, values, 3);
}

static const tl_node *rewrite(const tl_cursor *at, bool resolve)
{
    const tl_key *key = at->key;
    /* A file's name is always written out, since what it is relative to is lost here. */
    if (key == NULL || at->node == NULL ||
        (at->inserted && !resolve && key->type != TL_KEY_FILE && !tl_files_is_table_name(at))) {
        return at->written;
    }
    const bool whole = at->name != NULL;
    if (resolve && key->table == &tl_timeline_table) {
        return resolve_acts(at, at->loader->occasions, at->loader->occasion_count);
    }
    const bool record =
        tl_cursor_is_map(at) && (key->type != TL_KEY_RECORD || !key->list || !whole);
    if (record && key->table == NULL && key->entry == NULL) {
        return at->written;
    }
    if (record) {
        return rewrite_map(at, resolve);
    }
    if (resolve && key->type == TL_KEY_ROTATION && tl_read_is_word(at)) {
        return rewrite_random(at);
    }
    const bool lone_form =
        key->type == TL_KEY_ROTATION || (key->type == TL_KEY_NUMBERS && !key->list);
    if (whole && lone_form && tl_cursor_count(at) == 1) {
        const tl_cursor only = tl_cursor_item(at, 0);
        return rewrite(&only, resolve);
    }
    if (at->node->kind == TL_NODE_LIST ||
        (whole && key->list && !tl_read_is_word(at) && key->variables == NULL)) {
        return rewrite_list(at, resolve);
    }
    const bool vector =
        key->type == TL_KEY_VECTOR || key->type == TL_KEY_FORMULAS || key->type == TL_KEY_NUMBERS;
    if (vector && (whole || (key->list && at->parent->name != NULL))) {
        const tl_cursor lone = tl_cursor_item(at, 0);
        return rewrite_scalar(&lone, resolve);
    }
    return rewrite_scalar(at, resolve);
}

void tl_canonical_print(tl_loader *loader, bool resolve, size_t limit, tl_buffer *out)
{
    /* Values in disabled entries were never checked, and need not be right. */
    loader->diagnostics.muted = true;
    const tl_cursor root = tl_cursor_root(loader);
    tl_yaml_print(rewrite_map(&root, resolve), limit, out);
    loader->diagnostics.muted = false;
}

const tl_node *tl_canonical_tree(tl_loader *loader)
{
    const size_t occasion_count = loader->occasion_count;
    loader->occasion_count = 0;
    loader->diagnostics.muted = true;
    const tl_cursor root = tl_cursor_root(loader);
    const tl_node *tree = rewrite_map(&root, true);
    loader->diagnostics.muted = false;
    loader->occasion_count = occasion_count;
    return tree;
}

const tl_node *tl_canonical_acts(tl_loader *loader, const tl_occasion *occasion)
{
    loader->diagnostics.muted = true;
    const tl_cursor root = tl_cursor_root(loader);
    const tl_cursor timeline = tl_cursor_key(&root, "timeline");
    const tl_node *acts = resolve_acts(&timeline, occasion, 1);
    loader->diagnostics.muted = false;
    return acts;
}

const char *tl_canonical_line(const tl_cursor *record)
{
    const tl_key_table *table = record->key->table;
    tl_buffer line = {0};
    for (size_t i = 0; i < tl_key_count(table); i++) {
        const tl_cursor member = tl_cursor_declared(record, tl_key_at(table, i));
        if (member.node != NULL) {
            tl_buffer_print(&line, "%s%s: ", line.length > 0 ? ", " : "{", member.name);
            tl_yaml_print_line(rewrite(&member, true), TL_LARGEST_SCENE, &line);
        }
    }
    tl_buffer_append_text(&line, "}");
    const char *text = tl_arena_copy(&record->loader->arena, line.bytes, line.length);
    tl_buffer_free(&line);
    return text;
}
