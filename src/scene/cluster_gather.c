#include "scene/cluster_gather.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/canonical.h"
#include "scene/section.h"
#include "scene/tables.h"

typedef struct walk {
    tl_gathering *gathering;
    const char *cluster;
    const tl_node *marker, *prototypes;
    bool numbered; /* whether this pass takes those with the cluster's name, or the others */
    tl_noted_rows *rows;
    const tl_node *warned; /* the last entry that stayed, so that its copies say so once */
    size_t stilled;        /* bodies that could move, and cannot as instances */
} walk;

static bool *flag_of(tl_loader *loader, tl_memo *set, const char *text, size_t length)
{
    tl_buffer key = {0};
    tl_buffer_append(&key, text, length);
    tl_buffer_append(&key, "", 1);
    bool fresh = false;
    bool *flag = tl_memo_find(set, &loader->arena, &key, sizeof *flag, &fresh);
    tl_buffer_free(&key);
    return flag;
}

static bool *mention_of(tl_gathering *gathering, const char *name, size_t length)
{
    const size_t entry = strcspn(name, "/");
    return flag_of(gathering->loader, &gathering->mentioned, name, entry < length ? entry : length);
}

/* `key` may be NULL. */
static void find_mentions(tl_gathering *gathering, const tl_node *node, const tl_key *key)
{
    if (key == NULL || tl_word_is_among("prototype material collect", key->name)) {
        return;
    }
    if (node->kind == TL_NODE_SCALAR && (key->type == TL_KEY_NAME || key->type == TL_KEY_TEXT)) {
        const bool series = strncmp(node->text, "bodies.", 7) == 0;
        const char *name = node->text + (series ? 7 + (node->text[7] == '"') : 0);
        const size_t length = !series ? strlen(name) : strcspn(name, name[-1] == '"' ? "\"" : ".");
        *mention_of(gathering, name, length) |= series || key->type == TL_KEY_NAME;
    }
    for (size_t i = 0; node->kind == TL_NODE_LIST && i < node->count; i++) {
        find_mentions(gathering, node->items[i], key);
    }
    for (size_t i = 0; node->kind == TL_NODE_MAP && i < node->count; i++) {
        const tl_pair *pair = &node->pairs[i];
        if (key != &tl_scene_key || strcmp(pair->key->text, "bodies") != 0) {
            find_mentions(gathering, pair->value, tl_key_child(key, pair->key->text));
        }
    }
}

/* Whether a list, which may be NULL, has the text. */
static bool lists_text(const tl_node *list, const char *text)
{
    for (size_t i = 0; list != NULL && list->kind == TL_NODE_LIST && i < list->count; i++) {
        if (list->items[i]->kind == TL_NODE_SCALAR && strcmp(list->items[i]->text, text) == 0) {
            return true;
        }
    }
    return false;
}

static const tl_node *member(const tl_node *map, const char *key)
{
    const tl_pair *pair = tl_node_find(map, key);
    return pair != NULL ? pair->value : NULL;
}

/* The cluster after which a body is named NAME-NUMBER, or NULL. */
static const char *namesake(tl_loader *loader, const char *body)
{
    const char *dash = strrchr(body, '-');
    if (dash == NULL || dash[1] == '\0' || dash[1 + strspn(dash + 1, "0123456789")] != '\0') {
        return NULL;
    }
    char *name = tl_copy_text(body);
    name[dash - body] = '\0';
    const tl_pair *cluster = tl_node_find(member(loader->root, "clusters"), name);
    free(name);
    return cluster != NULL ? cluster->key->text : NULL;
}

bool tl_marker_claims(tl_loader *loader, const tl_node *marker, const char *cluster,
                      const tl_body_def *body)
{
    if (marker == NULL || body->prototype == NULL) {
        return false;
    }
    const char *owner = namesake(loader, body->name);
    char *entry = tl_copy_text(body->name);
    entry[strcspn(entry, "/")] = '\0';
    const bool claimed =
        (owner != NULL ? strcmp(owner, cluster) == 0
                       : lists_text(member(marker, "prototypes"), body->prototype)) &&
        !lists_text(member(marker, "except"), entry);
    free(entry);
    return claimed;
}

static bool *taken_flag(tl_gathering *gathering, const char *body)
{
    return flag_of(gathering->loader, &gathering->taken, body, strlen(body));
}

void tl_gather_take(tl_gathering *gathering, const char *body)
{
    *taken_flag(gathering, body) = true;
}

static bool is_wanted(const walk *job, const tl_body_def *body)
{
    tl_loader *loader = job->gathering->loader;
    if (job->marker == NULL) {
        return body->prototype != NULL &&
               (job->prototypes == NULL || lists_text(job->prototypes, body->prototype));
    }
    return tl_marker_claims(loader, job->marker, job->cluster, body) &&
           (namesake(loader, body->name) != NULL) == job->numbered;
}

static void gather_body(const tl_cursor *at, void *context)
{
    walk *job = context;
    tl_gathering *gathering = job->gathering;
    const ptrdiff_t id = tl_roster_find(&at->loader->roster, at->name);
    if (id < 0 || !is_wanted(job, &at->loader->roster.defs[id]) ||
        *taken_flag(gathering, at->name)) {
        return;
    }
    tl_noted_row noted = {.cluster = job->cluster, .body = at->name};
    const char *own = tl_clusters_row_of_body(at, &noted.row);
    if (own == NULL && !*mention_of(gathering, at->name, strlen(at->name))) {
        tl_noted_rows_add(job->rows, noted);
        tl_gather_take(gathering, at->name);
        job->stilled += at->loader->roster.defs[id].type !=
                        tl_pattern_find(at->loader, noted.row.prototype)->type;
    } else if (job->warned != at->node) {
        char message[320];
        snprintf(message, sizeof message, "bodies.%.100s stays a body: %s%.80s%s", at->name,
                 own != NULL ? "an instance cannot have its own \"" : "the scene refers to it",
                 own != NULL ? own : "", own != NULL ? "\"" : "");
        gathering->warn(at->place, message);
        job->warned = at->node;
    }
}

void tl_gather(tl_gathering *gathering, const char *cluster, const tl_node *marker,
               const tl_node *prototypes, tl_noted_rows *rows)
{
    if (!gathering->prepared) {
        tl_loader *loader = gathering->loader;
        /* Resolved, so that names from parameters count; but that tree lacks the timeline. */
        const tl_node *root = loader->root;
        loader->root = tl_clustering_with(loader, root, "bodies", NULL);
        find_mentions(gathering, tl_canonical_tree(loader), &tl_scene_key);
        loader->root = root;
        find_mentions(gathering, root, &tl_scene_key);
        gathering->prepared = true;
    }
    const tl_cursor root = tl_cursor_root(gathering->loader);
    const tl_cursor bodies = tl_cursor_key(&root, "bodies");
    walk job = {gathering, cluster, marker, prototypes, true, rows, NULL, 0};
    if (marker != NULL) {
        tl_section_visit(&bodies, gather_body, &job);
    }
    job.numbered = false;
    tl_section_visit(&bodies, gather_body, &job);
    if (job.stilled > 0) {
        char message[200];
        snprintf(message, sizeof message,
                 "%zu of the bodies could move, and will be static as instances; give their "
                 "prototypes type: dynamic to keep them moving",
                 job.stilled);
        gathering->warn(bodies.place, message);
    }
}

typedef struct tally {
    tl_gathering *gathering;
    unsigned *fates; /* by entry: 1 if a copy is taken, and 2 if one stays */
} tally;

static void count_fate(const tl_cursor *at, void *context)
{
    const tally *found = context;
    const tl_node *section = at->parent->node;
    char *entry = tl_copy_text(at->name);
    if (at->copy != NULL) {
        *strrchr(entry, '/') = '\0';
    }
    found->fates[tl_node_find(section, entry) - section->pairs] |=
        *taken_flag(found->gathering, at->name) ? 1 : 2;
    free(entry);
}

tl_status tl_gather_remainder(tl_gathering *gathering, const tl_node **bodies, tl_error *error)
{
    tl_loader *loader = gathering->loader;
    const tl_cursor root = tl_cursor_root(loader);
    const tl_cursor section = tl_cursor_key(&root, "bodies");
    const tl_node *all = *bodies = section.node;
    if (all == NULL) {
        return TL_OK;
    }
    tally found = {gathering, tl_allocate(all->count, sizeof(unsigned))};
    tl_section_visit(&section, count_fate, &found);
    tl_pair *kept = tl_allocate(all->count, sizeof *kept);
    size_t count = 0;
    tl_status status = TL_OK;
    for (size_t i = 0; i < all->count && status == TL_OK; i++) {
        if (found.fates[i] == 3) {
            status = tl_fail_at(error, TL_BAD_INPUT, tl_node_place(all->pairs[i].key),
                                "only some copies of bodies.%.100s would become instances; make "
                                "an entry for each prototype",
                                all->pairs[i].key->text);
        } else if (found.fates[i] != 1) {
            kept[count++] = all->pairs[i];
        }
    }
    if (count < all->count) {
        *bodies = count > 0 ? tl_node_map(&loader->diagnostics, all, kept, count) : NULL;
    }
    free(kept);
    free(found.fates);
    return status;
}
