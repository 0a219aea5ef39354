#include "scene/describe.h"

#include <string.h>

#include "scene/tables.h"

enum {
    LINE_WIDTH = 72
};

/* Appends running text in lines of its own, with the characters that roff would change escaped. */
static void write_text(const char *text, tl_buffer *out)
{
    size_t start = out->length;
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == ' ' &&
            (at[-1] == '.' || out->length - start + strcspn(at + 1, " ") > LINE_WIDTH)) {
            tl_buffer_append_text(out, "\n");
            start = out->length;
        } else if (*at == '-' || *at == '^') {
            tl_buffer_append_text(out, *at == '-' ? "\\-" : "\\(ha");
        } else {
            tl_buffer_append(out, at, 1);
        }
    }
    tl_buffer_append_text(out, "\n");
}

/* The words whose bits are set. */
static void append_words(const char *const *words, unsigned bits, const char *between,
                         tl_buffer *text)
{
    const char *before = "";
    for (size_t i = 0; words[i] != NULL; i++) {
        if ((bits >> i & 1) != 0) {
            tl_buffer_print(text, "%s%s", before, words[i]);
            before = between;
        }
    }
}

static void append_type(const tl_key *key, tl_buffer *text)
{
    static const char *const names[] = {
        [TL_KEY_NUMBER] = "number",       [TL_KEY_INTEGER] = "whole number",
        [TL_KEY_SEED] = "whole number",   [TL_KEY_TOLERANCE] = "number or percentage",
        [TL_KEY_BOOLEAN] = "boolean",     [TL_KEY_TEXT] = "text",
        [TL_KEY_NAME] = "name",           [TL_KEY_FILE] = "file",
        [TL_KEY_VECTOR] = "vector",       [TL_KEY_FORMULAS] = "vector",
        [TL_KEY_ROTATION] = "angles",     [TL_KEY_NUMBERS] = "numbers",
        [TL_KEY_RECORD] = "map",          [TL_KEY_SECTION] = "map of names",
        [TL_KEY_LAYER] = "name or number"};
    tl_buffer_append_text(text, key->list ? "list, each: " : "");
    if (key->type == TL_KEY_WORD) {
        append_words(key->words, ~0U, " | ", text);
    } else if (key->type == TL_KEY_NUMBERS && key->least < key->most) {
        tl_buffer_print(text, "%zu to %zu numbers", key->least, key->most);
    } else if (key->type == TL_KEY_NUMBERS) {
        tl_buffer_print(text, "%zu number%s", key->most, key->most == 1 ? "" : "s");
    } else {
        tl_buffer_append_text(text, names[key->type]);
    }
    if (key->unit != NULL) {
        tl_buffer_print(text, ", %s", key->unit);
    }
    if (key->word != NULL) {
        tl_buffer_print(text, "; or %s", key->word);
    }
}

static void append_details(const tl_key_table *table, const tl_key *key, tl_buffer *text)
{
    if (key->variants != 0) {
        tl_buffer_append_text(text, key->required ? " Required for " : " Only for ");
        append_words(tl_key_selector(table)->words, key->variants, ", ", text);
        tl_buffer_append_text(text, ".");
    } else if (key->required) {
        tl_buffer_append_text(text, " Required.");
    }
    if (key->variables != NULL) {
        static const char *const lists[] = {"", "t", "x and y", "x, y and z", "t, x, y and z"};
        tl_buffer_print(text, " May depend on %s.",
                        strcmp(key->variables, "txy") == 0 ? "t, or on x and y"
                                                           : lists[strlen(key->variables)]);
    }
    if (key->low != key->high && isfinite(key->low) && key->high < 1e100) {
        tl_buffer_print(text, " From %g to %.*g.", key->low, key->high == INT32_MAX ? 10 : 6,
                        key->high);
    }
    if (key->fallback != NULL || key->otherwise != NULL) {
        tl_buffer_print(text, " Default: %s.", key->fallback ? key->fallback : key->otherwise);
    }
    const tl_key_table *inner = key->entry != NULL ? key->entry->table : key->table;
    if (inner != NULL) {
        const bool second = key->type != TL_KEY_RECORD && key->entry == NULL;
        tl_buffer_print(text, " %s \\fI%s\\fR.", second ? "Or a map: see" : "See", inner->title);
    }
}

static void write_key(const tl_key_table *table, const tl_key *key, tl_buffer *out)
{
    tl_buffer text = {0};
    append_type(key, &text);
    tl_buffer_print(out, ".TP\n.BR %s \" (", key->name);
    for (const char *at = text.bytes; *at != '\0'; at++) {
        tl_buffer_append(out, *at == '^' ? "\\(ha" : at, *at == '^' ? 4 : 1);
    }
    tl_buffer_append_text(out, ")\"\n");
    tl_buffer_truncate(&text, 0);
    tl_buffer_print(&text, "%s.", key->help);
    append_details(table, key, &text);
    write_text(text.bytes, out);
    tl_buffer_free(&text);
}

void tl_describe_manual(tl_buffer *out)
{
    for (size_t i = 0; tl_key_tables[i] != NULL; i++) {
        const tl_key_table *table = tl_key_tables[i];
        tl_buffer_print(out, ".SS %s\n", table->title);
        if (table->base != NULL) {
            tl_buffer_print(out, "Also takes the keys of \\fI%s\\fR.\n", table->base->title);
        }
        for (size_t j = 0; j < table->count; j++) {
            write_key(table, &table->keys[j], out);
        }
    }
}
