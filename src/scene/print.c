#include "scene/print.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum {
    LONGEST_SIMPLE_KEY = 160 /* bytes; escaped, it stays within YAML's 1024 characters */
};

static bool may_be_plain(const char *text)
{
    const char *first = text + (text[0] == '-');
    if (!isalnum((unsigned char)*first) && (*first == '\0' || strchr("$(_", *first) == NULL)) {
        return false;
    }
    long open = 0;
    const char *at = text;
    for (; *at != '\0'; at++) {
        if (!isalnum((unsigned char)*at) && strchr(" _.+-*/()^$%<>=", *at) == NULL) {
            return false;
        }
        open += (*at == '(') - (*at == ')');
    }
    return open == 0 && at[-1] != ' ' && strcasecmp(text, "null") != 0;
}

static void print_text(const char *text, tl_buffer *out)
{
    if (may_be_plain(text)) {
        tl_buffer_append_text(out, text);
        return;
    }
    tl_buffer_append_text(out, "\"");
    for (uint32_t c = tl_text_next(&text); c != 0; c = tl_text_next(&text)) {
        if (c == '"' || c == '\\' || c == '\n') {
            tl_buffer_print(out, "\\%c", c == '\n' ? 'n' : (int)c);
        } else if (c < 0x20 || (c >= 0x7f && c <= 0xa0) || c == 0x2028 || c == 0x2029 ||
                   c == 0xfeff || c == 0xfffe || c == 0xffff) {
            tl_buffer_print(out, "\\u%04x", (unsigned)c);
        } else {
            tl_text_append_character(out, c);
        }
    }
    tl_buffer_append_text(out, "\"");
}

static bool is_long(const tl_node *key)
{
    return strlen(key->text) > LONGEST_SIMPLE_KEY;
}

void tl_yaml_print_line(const tl_node *node, size_t limit, tl_buffer *out)
{
    if (node->kind == TL_NODE_SCALAR) {
        print_text(node->text, out);
        return;
    }
    if (node->kind == TL_NODE_NULL || node->kind == TL_NODE_EMPTY) {
        tl_buffer_append_text(out, "null");
        return;
    }
    const bool map = node->kind == TL_NODE_MAP;
    tl_buffer_append_text(out, map ? "{" : "[");
    for (size_t i = 0; i < node->count && out->length <= limit; i++) {
        tl_buffer_append_text(out, i > 0 ? ", " : "");
        if (map) {
            tl_buffer_append_text(out, is_long(node->pairs[i].key) ? "? " : "");
            print_text(node->pairs[i].key->text, out);
            tl_buffer_append_text(out, ": ");
        }
        tl_yaml_print_line(map ? node->pairs[i].value : node->items[i], limit, out);
    }
    tl_buffer_append_text(out, map ? "}" : "]");
}

static void print_block(const tl_node *map, int indent, size_t limit, tl_buffer *out)
{
    for (size_t i = 0; i < map->count && out->length <= limit; i++) {
        const tl_node *key = map->pairs[i].key;
        const tl_node *value = map->pairs[i].value;
        tl_buffer_print(out, "%*s%s", indent, "", is_long(key) ? "? " : "");
        print_text(key->text, out);
        if (is_long(key)) {
            tl_buffer_print(out, "\n%*s", indent, "");
        }
        if (value->kind == TL_NODE_MAP && value->count > 0) {
            tl_buffer_append_text(out, ":\n");
            print_block(value, indent + 2, limit, out);
            continue;
        }
        const bool rows = value->kind == TL_NODE_LIST && value->height > 1;
        tl_buffer_append_text(out, rows ? ":" : ": ");
        for (size_t row = 0; row < (rows ? value->count : 1) && out->length <= limit; row++) {
            if (rows) {
                tl_buffer_print(out, "\n%*s- ", indent + 2, "");
            }
            tl_yaml_print_line(rows ? value->items[row] : value, limit, out);
        }
        tl_buffer_append_text(out, "\n");
    }
}

void tl_yaml_print(const tl_node *map, size_t limit, tl_buffer *out)
{
    print_block(map, 0, limit, out);
}
