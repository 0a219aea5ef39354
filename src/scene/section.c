#include "scene/section.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "scene/anatomy.h"
#include "scene/appetite.h"
#include "scene/tables.h"
#include "scene/values.h"

bool tl_entry_copies(const tl_cursor *entry, tl_copies *made)
{
    *made = (tl_copies){false, {1, 1, 1}};
    if (tl_key_child(entry->key, "repeat") == NULL || !tl_cursor_has(entry, "repeat")) {
        return true;
    }
    const tl_cursor repeat = tl_cursor_key(entry, "repeat");
    made->repeated = true;
    if (!tl_read_field(&repeat, made->counts)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        /* 0.3 / 0.1 is meant to be 3. */
        const double whole = floor(made->counts[i] + 0.5);
        if (fabs(made->counts[i] - whole) > 1e-9) {
            return tl_cursor_fail(&repeat, "must be whole numbers, not %.10g", made->counts[i]);
        }
        made->counts[i] = whole;
    }
    return true;
}

static bool is_valid_part(const char *part, const char *end)
{
    if (end - part <= 2 && strspn(part, ".") >= (size_t)(end - part)) {
        return false;
    }
    while (part < end) {
        const uint32_t c = tl_text_next(&part);
        if (c < 0x20 || (c >= 0x7f && c < 0xa0)) {
            return false;
        }
    }
    return true;
}

bool tl_entry_check_name(const tl_cursor *at, const char *name, bool may_be_copy)
{
    const char *end = name + strcspn(name, "/");
    const bool copy = may_be_copy && at->loader->expanded && *end == '/' && end[1] != '\0' &&
                      end[1 + strspn(end + 1, "0123456789")] == '\0';
    return (is_valid_part(name, end) && (*end == '\0' || copy)) ||
           tl_cursor_fail(at, "needs another name: one has no \"/\" or control character, and is "
                              "not empty, \".\" or \"..\"");
}

static void check_name(const tl_cursor *section, const tl_cursor *entry)
{
    const char *name = entry->name;
    const size_t length = strcspn(name, "/");
    const bool may_be_copy =
        name[length] == '/' && !tl_cursor_has(entry, "repeat") &&
        !tl_cursor_has(section, tl_arena_copy(&entry->loader->arena, name, length));
    tl_entry_check_name(entry, name, may_be_copy);
}

/* What one entry of a section brings, at the least. */
typedef struct entry_cost {
    const char *section;
    double bodies;
    double bytes; /* in a run; one that is recorded under its name has buffers of its own */
} entry_cost;

static entry_cost cost_of(const char *section)
{
    static const entry_cost costs[] = {
        {"bodies", 1, 500},  {"characters", 1, 5000}, {"ragdolls", TL_SEGMENTS, 50000},
        {"probes", 0, 4000}, {"observers", 0, 10000}, {"deformables", 0, 15000}};
    for (size_t i = 0; i < TL_COUNT(costs); i++) {
        if (strcmp(costs[i].section, section) == 0) {
            return costs[i];
        }
    }
    return (entry_cost){section, 0, 300};
}

/* Adds the section's copies to `*nodes`, and their bodies to `*bodies`. */
static bool check_section(const tl_cursor *section, double *nodes, double *bodies)
{
    const entry_cost cost = cost_of(section->name);
    for (size_t i = 0; i < section->node->count; i++) {
        const tl_pair *pair = &section->node->pairs[i];
        const tl_cursor entry = tl_cursor_pair(section, pair);
        tl_copies made;
        if (entry.key == NULL && tl_cursor_is_map(&entry) && !entry.node->anchored) {
            tl_cursor_warn(&entry, "is left out, as is every key that starts with \"x-\"");
        }
        if (entry.key == NULL || entry.node == NULL) {
            continue;
        }
        check_name(section, &entry);
        if (!tl_entry_copies(&entry, &made)) {
            continue;
        }
        const double count = made.counts[0] * made.counts[1] * made.counts[2];
        const double certain = tl_cursor_has(&entry, "enabled") ? 0 : count;
        *bodies += certain * cost.bodies;
        *nodes += (count - 1) * (double)entry.node->weight;
        if (*bodies > TL_MOST_BODIES) {
            return tl_cursor_fail(&entry, "brings the bodies to %.0f; the most is %d", *bodies,
                                  TL_MOST_BODIES);
        }
        if (*nodes > TL_MOST_NODES) {
            return tl_cursor_fail(&entry,
                                  "makes %.0f copies, which bring the scene to more than "
                                  "50 million nodes",
                                  count);
        }
        if (!tl_appetite_check(&entry, certain, "copies", cost.bytes)) {
            return false;
        }
    }
    return true;
}

bool tl_sections_check(const tl_cursor *root)
{
    double nodes = (double)root->node->weight;
    double bodies = 0;
    const tl_key_table *table = root->key->table;
    for (size_t i = 0; i < table->count; i++) {
        if (table->keys[i].type != TL_KEY_SECTION) {
            continue;
        }
        const tl_cursor section = tl_cursor_declared(root, &table->keys[i]);
        if (section.node != NULL && !tl_cursor_is_map(&section)) {
            tl_cursor_fail(&section,
                           "must map names to entries, as in {name: ...}, without \"- \"");
        } else if (section.node != NULL && section.key->entry->type == TL_KEY_RECORD &&
                   !check_section(&section, &nodes, &bodies)) {
            return false;
        }
    }
    return true;
}

bool tl_entry_is_enabled(const tl_cursor *entry)
{
    if (!tl_cursor_has(entry, "enabled")) {
        return true;
    }
    const tl_cursor key = tl_cursor_key(entry, "enabled");
    bool enabled = true;
    return tl_read_field(&key, &enabled) && enabled;
}

size_t tl_copies_count(const tl_copies *made)
{
    return (size_t)(made->counts[0] * made->counts[1] * made->counts[2]);
}

tl_copy tl_copies_at(const tl_copies *made, size_t n)
{
    const size_t across = (size_t)made->counts[0];
    const size_t along = (size_t)made->counts[1];
    const size_t row = n / across;
    const size_t layer = row / along;
    return (tl_copy){{(double)(n % across), (double)(row % along), (double)layer, (double)n}};
}

static void visit_copies(const tl_cursor *entry, const tl_copies *made, tl_entry_visitor *visit,
                         void *context)
{
    tl_loader *loader = entry->loader;
    const size_t errors = loader->diagnostics.errors;
    const size_t count = tl_copies_count(made);
    tl_buffer name = {0};
    tl_appetite appetite = {0};
    for (size_t n = 0; n < count && loader->diagnostics.errors == errors; n++) {
        const tl_copy numbers = tl_copies_at(made, n);
        tl_buffer_truncate(&name, 0);
        tl_buffer_print(&name, "%s/%zu", entry->name, n);
        tl_cursor copy = *entry;
        copy.copy = &numbers;
        copy.name = name.bytes;
        if (tl_entry_is_enabled(&copy)) {
            copy.name = tl_arena_copy(&loader->arena, name.bytes, name.length);
            visit(&copy, context);
        }
        tl_appetite_watch(&appetite, entry, n + 1, count);
    }
    tl_buffer_free(&name);
}

void tl_section_visit(const tl_cursor *section, tl_entry_visitor *visit, void *context)
{
    for (size_t i = 0; tl_cursor_is_map(section) && i < section->node->count; i++) {
        const tl_cursor entry = tl_cursor_pair(section, &section->node->pairs[i]);
        tl_copies made;
        if (entry.key == NULL || entry.node == NULL || !tl_entry_copies(&entry, &made)) {
            continue;
        }
        if (made.repeated) {
            visit_copies(&entry, &made, visit, context);
        } else if (tl_entry_is_enabled(&entry)) {
            visit(&entry, context);
        }
    }
}

void tl_section_explain(const tl_cursor *at, const char *section, const char *name)
{
    tl_loader *loader = at->loader;
    const tl_cursor root = tl_cursor_root(loader);
    const tl_cursor entries = tl_cursor_key(&root, section);
    const char *parent = tl_arena_copy(&loader->arena, name, strcspn(name, "/"));
    const tl_pair *pair = tl_node_find(entries.node, parent);
    if (pair == NULL || pair->value->kind == TL_NODE_NULL || tl_name_is_private(parent)) {
        tl_cursor_fail(at, "is \"%.80s\", which is not among the %s%s", name, section,
                       tl_node_suggest(&loader->diagnostics, entries.node, parent));
        return;
    }
    const tl_cursor entry = tl_cursor_pair(&entries, pair);
    const bool part = strchr(name, '/') != NULL;
    if (!part && tl_cursor_has(&entry, "repeat")) {
        tl_cursor_fail(at, "is \"%.80s\", which is repeated; name one copy, such as \"%.80s/0\"",
                       name, name);
    } else if (part && loader->diagnostics.errors > 0) {
        return; /* the copy may be one of those skipped after an error */
    } else if (part) {
        tl_cursor_fail(at, "is \"%.80s\", but \"%.80s\" has no such copy", name, parent);
    } else if (!entry.failed) {
        tl_cursor_fail(at, "is \"%.80s\", which is not enabled", name);
    }
}
