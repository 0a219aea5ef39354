#include "scene/parse.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/random.h"
#include "scene/syntax.h"

typedef struct anchor {
    const char *name; /* NULL for a free slot */
    const tl_node *node;
} anchor;

typedef struct parser {
    tl_diagnostics *diagnostics;
    tl_arena *arena;
    const tl_origin *origin;
    tl_buffer text;
    yaml_parser_t yaml;
    yaml_event_t event;
    anchor *anchors; /* a hash table, at most half full */
    size_t anchor_count, anchor_slots;
    const tl_node **waiting; /* the children of the lists and maps that are open */
    size_t waiting_count, waiting_capacity;
    size_t weight; /* of all so far */
} parser;

static const tl_node *parse_node(parser *p, int depth);

static bool advance(parser *p)
{
    yaml_event_delete(&p->event);
    if (!yaml_parser_parse(&p->yaml, &p->event)) {
        tl_syntax_explain(p->diagnostics, p->origin, p->text.bytes, &p->yaml);
        return false;
    }
    return true;
}

static tl_node event_spot(const parser *p)
{
    return (tl_node){.origin = p->origin,
                     .line = (int)p->event.start_mark.line + 1,
                     .column = (int)p->event.start_mark.column + 1};
}

static anchor *anchor_slot(const parser *p, const char *name)
{
    size_t slot = (size_t)(tl_mix_in_text(0, name) % p->anchor_slots);
    while (p->anchors[slot].name != NULL && strcmp(p->anchors[slot].name, name) != 0) {
        slot = (slot + 1) % p->anchor_slots;
    }
    return &p->anchors[slot];
}

static void set_anchor(parser *p, const char *name, const tl_node *node)
{
    if (2 * ++p->anchor_count > p->anchor_slots) {
        anchor *old = p->anchors;
        const size_t old_slots = p->anchor_slots;
        p->anchor_slots = 4 * p->anchor_count;
        p->anchors = tl_allocate(p->anchor_slots, sizeof *p->anchors);
        for (size_t i = 0; i < old_slots; i++) {
            if (old[i].name != NULL) {
                *anchor_slot(p, old[i].name) = old[i];
            }
        }
        free(old);
    }
    *anchor_slot(p, name) = (anchor){name, node};
}

static const tl_node *parse_alias(parser *p, const tl_node *spot)
{
    const char *name = (const char *)p->event.data.alias.anchor;
    const tl_node *node = p->anchor_slots > 0 ? anchor_slot(p, name)->node : NULL;
    if (node == NULL) {
        tl_diagnostics_error(p->diagnostics, tl_node_place(spot),
                             "the alias *%.80s has no anchor &%.80s that ends before it", name,
                             name);
    }
    return node;
}

static tl_node *parse_scalar(parser *p, const tl_node *spot)
{
    const char *text = (const char *)p->event.data.scalar.value;
    if (strlen(text) != p->event.data.scalar.length) {
        tl_diagnostics_error(p->diagnostics, tl_node_place(spot), "text cannot hold a NUL");
        return NULL;
    }
    tl_node *node = tl_node_scalar(p->arena, spot, text);
    const char *tag = (const char *)p->event.data.scalar.tag;
    node->plain = p->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                  (tag == NULL || strcmp(tag, YAML_STR_TAG) != 0);
    if (node->plain && text[0] == '\0') {
        node->kind = TL_NODE_EMPTY;
    } else if (node->plain && (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0)) {
        node->kind = TL_NODE_NULL;
    }
    if (node->plain) {
        tl_syntax_check_typography(p->diagnostics, node);
    }
    return !node->plain || tl_syntax_check_spaces(p->diagnostics, p->text.bytes, node) ? node
                                                                                       : NULL;
}

static bool is_piece(const tl_node *node)
{
    return node->kind == TL_NODE_SCALAR && node->plain;
}

static long open_brackets(const char *text)
{
    long open = 0;
    for (; *text != '\0'; text++) {
        open += (*text == '(') - (*text == ')');
    }
    return open;
}

/* Joins to nodes[first] the pieces that close its brackets, and returns the index of the last node
 * that it looked at. In a map each piece is a key with an empty value. */
static size_t join_pieces(parser *p, const tl_node **nodes, size_t count, size_t first,
                          size_t stride)
{
    long open = is_piece(nodes[first]) ? open_brackets(nodes[first]->text) : 0;
    size_t last = first;
    while (open > 0 && last + stride < count && is_piece(nodes[last + 1]) &&
           (stride == 1 || nodes[last + 2]->kind == TL_NODE_EMPTY)) {
        open += open_brackets(nodes[last + 1]->text);
        last += stride;
    }
    if (open == 0 && last > first) {
        tl_buffer text = {0};
        tl_buffer_append_text(&text, nodes[first]->text);
        for (size_t i = first + 1; i <= last; i++) {
            if (nodes[i]->kind != TL_NODE_EMPTY) {
                tl_buffer_print(&text, ", %s", nodes[i]->text);
            }
            nodes[i] = NULL;
        }
        nodes[first] = tl_node_scalar(p->arena, nodes[first], text.bytes);
        tl_buffer_free(&text);
    }
    return last;
}

/* Undoes the split of `[uniform(0, 1), 2]` at its inner comma. Returns the new count. */
static size_t rejoin(parser *p, const tl_node **nodes, size_t count, size_t stride)
{
    for (size_t i = stride - 1; i < count; i += stride) {
        i = join_pieces(p, nodes, count, i, stride);
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] != NULL) {
            nodes[kept++] = nodes[i];
        }
    }
    return kept;
}

typedef struct pair_list {
    tl_pair *items;
    size_t count, capacity;
    size_t merged; /* maps so far */
} pair_list;

static void add_pair(pair_list *pairs, tl_pair pair)
{
    pairs->items = tl_reserve(pairs->items, &pairs->capacity, pairs->count + 1, sizeof pair);
    pairs->items[pairs->count++] = pair;
}

static void add_merged(parser *p, pair_list *pairs, const tl_node *key, const tl_node *value)
{
    const bool several = value->kind == TL_NODE_LIST;
    for (size_t i = 0; i < (several ? value->count : 1); i++) {
        const tl_node *map = several ? value->items[i] : value;
        if (map->kind != TL_NODE_MAP) {
            tl_diagnostics_error(p->diagnostics, tl_node_place(key),
                                 "\"<<\" takes a map or a list of maps, as in <<: *base");
            return;
        }
        pairs->merged++;
        for (size_t j = 0; j < map->count; j++) {
            add_pair(pairs, (tl_pair){map->pairs[j].key, map->pairs[j].value, pairs->merged});
        }
    }
}

static tl_node *make_map(parser *p, const tl_node *spot, const tl_node **nodes, size_t count)
{
    pair_list pairs = {0};
    for (size_t i = 0; i < count; i += 2) {
        const tl_node *key = nodes[i];
        if (key->kind == TL_NODE_LIST || key->kind == TL_NODE_MAP) {
            tl_diagnostics_error(p->diagnostics, tl_node_place(key),
                                 "a key must be text, not a list or a map; quote what holds "
                                 "brackets");
        } else if (key->plain && strcmp(key->text, "<<") == 0) {
            add_merged(p, &pairs, key, nodes[i + 1]);
        } else {
            add_pair(&pairs, (tl_pair){key, nodes[i + 1], 0});
        }
    }
    tl_node *map = tl_node_map(p->diagnostics, spot, pairs.items, pairs.count);
    free(pairs.items);
    return map;
}

static tl_node *parse_collection(parser *p, const tl_node *spot, int depth)
{
    const bool map = p->event.type == YAML_MAPPING_START_EVENT;
    const bool flow = map ? p->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
                          : p->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    const size_t first = p->waiting_count;
    for (;;) {
        if (!advance(p)) {
            return NULL;
        }
        if (p->event.type == YAML_MAPPING_END_EVENT || p->event.type == YAML_SEQUENCE_END_EVENT) {
            break;
        }
        const tl_node *child = parse_node(p, depth + 1);
        if (child == NULL) {
            return NULL;
        }
        p->waiting = tl_reserve(p->waiting, &p->waiting_capacity, p->waiting_count + 1,
                                sizeof(const tl_node *));
        p->waiting[p->waiting_count++] = child;
    }
    size_t count = p->waiting_count - first;
    const tl_node **nodes = count > 0 ? p->waiting + first : NULL;
    p->waiting_count = first;
    count = flow ? rejoin(p, nodes, count, map ? 2 : 1) : count;
    return map ? make_map(p, spot, nodes, count) : tl_node_list(p->arena, spot, nodes, count);
}

static bool within_limits(parser *p, const tl_node *spot, int depth)
{
    if (depth > TL_DEEPEST_NESTING) {
        tl_diagnostics_error(p->diagnostics, tl_node_place(spot),
                             "lists and maps are nested more than %d deep", TL_DEEPEST_NESTING);
    } else if (p->weight > TL_MOST_NODES) {
        tl_diagnostics_error(p->diagnostics, tl_node_place(spot),
                             "with its aliases expanded, the scene has more than 50 million nodes");
    }
    return depth <= TL_DEEPEST_NESTING && p->weight <= TL_MOST_NODES;
}

/* `depth` counts the lists and maps round the node. */
static const tl_node *parse_node(parser *p, int depth)
{
    tl_node spot = event_spot(p);
    if (p->event.type == YAML_ALIAS_EVENT) {
        const tl_node *node = parse_alias(p, &spot);
        p->weight += node != NULL ? node->weight : 0;
        return node != NULL && within_limits(p, &spot, depth + node->height) ? node : NULL;
    }
    /* The events of scalars, lists and maps all begin with an anchor and a tag. */
    const char *name = (const char *)p->event.data.scalar.anchor;
    const char *tag = (const char *)p->event.data.scalar.tag;
    if (tag != NULL && strncmp(tag, "tag:yaml.org,2002:", 18) != 0) {
        tl_diagnostics_error(p->diagnostics, tl_node_place(&spot),
                             "talus reads no tag such as %.80s; quote a value that starts with !",
                             tag);
        return NULL;
    }
    const bool scalar = p->event.type == YAML_SCALAR_EVENT;
    p->weight++;
    if (!within_limits(p, &spot, depth + !scalar)) {
        return NULL;
    }
    name = name != NULL ? tl_arena_copy(p->arena, name, strlen(name)) : NULL;
    spot.anchored = name != NULL;
    const tl_node *node = scalar ? parse_scalar(p, &spot) : parse_collection(p, &spot, depth);
    if (node != NULL && name != NULL) {
        set_anchor(p, name, node);
    }
    return node;
}

static const tl_node *parse_stream(parser *p)
{
    tl_node *empty = tl_node_scalar(p->arena, &(tl_node){.origin = p->origin, .line = 1}, "");
    empty->kind = TL_NODE_EMPTY;
    const tl_node *root = empty;
    while (advance(p)) {
        if (p->event.type == YAML_STREAM_END_EVENT) {
            return root;
        }
        if (p->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        const tl_node start = event_spot(p);
        const tl_node *document = advance(p) ? parse_node(p, 0) : NULL;
        if (document == NULL) {
            return NULL;
        }
        if (document->kind != TL_NODE_EMPTY && root != empty) {
            tl_diagnostics_error(p->diagnostics, tl_node_place(&start),
                                 "a second document starts here; a file holds one scene");
            return NULL;
        }
        root = document->kind != TL_NODE_EMPTY ? document : root;
    }
    return NULL;
}

const tl_node *tl_yaml_parse(tl_diagnostics *diagnostics, const tl_origin *origin,
                             const char *bytes, size_t length)
{
    parser p = {.diagnostics = diagnostics, .arena = diagnostics->arena, .origin = origin};
    const tl_node *root = NULL;
    if (tl_syntax_prepare(diagnostics, origin, bytes, length, &p.text)) {
        if (yaml_parser_initialize(&p.yaml)) {
            yaml_parser_set_input_string(&p.yaml, (unsigned char *)p.text.bytes, p.text.length);
            root = parse_stream(&p);
            yaml_event_delete(&p.event);
            yaml_parser_delete(&p.yaml);
        } else {
            tl_diagnostics_error(diagnostics, (tl_place){origin->name, 0, 0}, "out of memory");
        }
    }
    free(p.anchors);
    free(p.waiting);
    tl_buffer_free(&p.text);
    return root;
}
