#include "scene/values.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/elementary.h"
#include "base/random.h"
#include "base/text.h"
#include "model/token.h"
#include "scene/parameters.h"

static bool require_scalar(const tl_cursor *at, const char *what)
{
    if (at->node == NULL || at->node->kind == TL_NODE_SCALAR) {
        return at->node != NULL;
    }
    return tl_cursor_fail(at, "must be %s, not a %s", what, tl_cursor_is_map(at) ? "map" : "list");
}

bool tl_read_is_word(const tl_cursor *at)
{
    return at->key->word != NULL && at->node != NULL && at->node->kind == TL_NODE_SCALAR &&
           strcasecmp(at->node->text, at->key->word) == 0;
}

bool tl_read_in_range(const tl_cursor *at, double value)
{
    const tl_key *key = at->key;
    const bool ranged = key->low != key->high;
    if (ranged ? value >= key->low && value <= key->high : isfinite(value)) {
        return true;
    }
    if (isnan(value)) {
        return tl_cursor_fail(at, "has no value: it comes to something like 0 / 0 or sqrt(-1)");
    }
    if (isinf(value)) {
        return tl_cursor_fail(at, "cannot be %s", value > 0 ? "inf" : "-inf");
    }
    if (value <= 0 && key->low >= 0 && key->low < 1) {
        return tl_cursor_fail(at, "must be %s, not %.10g", key->low > 0 ? "positive" : "0 or more",
                              value);
    }
    return tl_cursor_fail(at, "must be from %.10g to %.10g%s%s, not %.10g", key->low, key->high,
                          key->unit != NULL ? " " : "", key->unit != NULL ? key->unit : "", value);
}

static bool evaluate(const tl_cursor *at, const char *text, tl_value *value)
{
    const tl_parameter_state *parameter = at->inserted;
    const tl_key *key = at->key;
    if (key->word != NULL && tl_token_is_name(text) && !tl_parameters_find(at->loader, text) &&
        tl_text_nearest(text, &key->word, 1) != NULL) {
        return tl_cursor_fail(at, "is \"%s\"; did you mean \"%s\"?", text, key->word);
    }
    if (parameter != NULL && parameter->value.kind == TL_VALUE_NUMBER && text == at->node->text) {
        *value = parameter->value;
        return true;
    }
    return tl_parameters_evaluate(at, text, false, NULL, value);
}

static bool require_number(const tl_cursor *at, const tl_value *value)
{
    tl_error error;
    return tl_value_require_number(value, &error) == TL_OK ||
           tl_cursor_fail(at, "must be a number, but %s", error.message);
}

static bool read_formula(const tl_cursor *at, tl_formula *formula)
{
    if (tl_read_is_word(at) && at->key->type != TL_KEY_ROTATION) {
        *formula = (tl_formula){at->key->word_value, NULL};
        return true;
    }
    tl_value value;
    if (!require_scalar(at, "a number") || !evaluate(at, at->node->text, &value) ||
        !require_number(at, &value)) {
        return false;
    }
    *formula = value.number;
    /* Adding 0 turns -0 into 0, so that the two spellings give the same bits. */
    formula->constant += 0.0;
    return formula->expression != NULL || tl_read_in_range(at, formula->constant);
}

static bool read_number(const tl_cursor *at, double *value)
{
    tl_formula formula;
    if (!read_formula(at, &formula)) {
        return false;
    }
    *value = formula.constant;
    return true;
}

static bool read_integer(const tl_cursor *at, void *field)
{
    double value = 0;
    if (!read_number(at, &value)) {
        return false;
    }
    if (value != floor(value)) {
        return tl_cursor_fail(at, "must be a whole number, not %.17g", value);
    }
    if (at->key->size == sizeof(int64_t)) {
        *(int64_t *)field = (int64_t)value;
    } else {
        *(int *)field = (int)value;
    }
    return true;
}

/* Digits alone are read exactly: a double would lose the last bits of a large seed. */
static bool read_seed(const tl_cursor *at, uint64_t *seed)
{
    if (!require_scalar(at, "a number")) {
        return false;
    }
    const char *text = at->node->text;
    bool valid = false;
    if (text[0] != '\0' && text[strspn(text, "0123456789")] == '\0') {
        if (at->inserted != NULL && strlen(text) > 15) {
            at->inserted->used_as_text = true;
        }
        errno = 0;
        *seed = strtoull(text, NULL, 10);
        valid = errno == 0;
    } else {
        double value = 0;
        if (!read_number(at, &value)) {
            return false;
        }
        valid = value >= 0 && value <= 0x1p53 && value == floor(value);
        *seed = valid ? (uint64_t)value : 0;
    }
    return valid || tl_cursor_fail(at, "must be a whole number from 0 to 2^64 - 1, and plain "
                                       "digits if it is above 2^53");
}

static bool read_tolerance(const tl_cursor *at, tl_tolerance *tolerance)
{
    if (!require_scalar(at, "a number or a percentage")) {
        return false;
    }
    const char *text = at->node->text;
    const size_t length = strlen(text);
    tolerance->relative = length > 0 && text[length - 1] == '%';
    text = tolerance->relative ? tl_arena_copy(&at->loader->arena, text, length - 1) : text;
    tl_value value;
    if (!evaluate(at, text, &value) || !require_number(at, &value)) {
        return false;
    }
    tolerance->amount = value.number.constant / (tolerance->relative ? 100 : 1);
    return tl_read_in_range(at, value.number.constant);
}

int tl_read_truth(const char *text)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (int i = 0; i < (int)TL_COUNT(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            return i % 2;
        }
    }
    return -1;
}

bool tl_read_boolean(const tl_cursor *at, bool *value)
{
    if (!require_scalar(at, "true or false")) {
        return false;
    }
    const char *text = at->node->text;
    double truth = tl_read_truth(text);
    const bool stray_word =
        tl_token_is_name(text) && !tl_parameters_find(at->loader, text) && at->copy == NULL;
    if (truth < 0 && !stray_word) {
        tl_value result;
        if (!evaluate(at, text, &result)) {
            return false;
        }
        truth = result.kind == TL_VALUE_NUMBER ? result.number.constant
                : result.kind == TL_VALUE_TEXT ? tl_read_truth(result.text)
                                               : -1;
    }
    *value = truth == 1;
    return truth == 0 || truth == 1 ||
           tl_cursor_fail(at, "must be true, false or a comparison, not \"%.60s\"", text);
}

static bool picks_text(const tl_cursor *at)
{
    const tl_token first = tl_token_scan(at->node->text);
    return at->key->type != TL_KEY_TEXT &&
           (tl_token_is(first, "choice") || tl_token_is(first, "if")) &&
           tl_token_is(tl_token_scan(first.start + first.length), "(");
}

static bool evaluate_text(const tl_cursor *at, const char *expression, const char **text)
{
    tl_value value;
    if (!tl_parameters_evaluate(at, expression, true, NULL, &value)) {
        return false;
    }
    if (value.kind == TL_VALUE_VECTOR) {
        return tl_cursor_fail(at, "must be text, but \"%.60s\" is a vector", expression);
    }
    *text = value.kind == TL_VALUE_TEXT
                ? value.text
                : tl_node_number(&at->loader->arena, at->node, value.number.constant + 0.0)->text;
    return true;
}

bool tl_read_text(const tl_cursor *at, const char **text)
{
    if (!require_scalar(at, "text")) {
        return false;
    }
    if (at->inserted != NULL) {
        at->inserted->used_as_text = true;
    }
    *text = at->node->text;
    return !picks_text(at) || evaluate_text(at, at->node->text, text);
}

static bool is_entry(const tl_loader *loader, const char *name)
{
    for (size_t i = 0; i < loader->root->count; i++) {
        const tl_pair *section = &loader->root->pairs[i];
        if (!tl_name_is_private(section->key->text) && tl_node_find(section->value, name) != NULL) {
            return true;
        }
    }
    return false;
}

bool tl_read_name(const tl_cursor *at, const char **name)
{
    if (!tl_read_text(at, name)) {
        return false;
    }
    if (strchr(*name, '{') == NULL || is_entry(at->loader, *name)) {
        return true;
    }
    tl_buffer whole = {0};
    bool read = true;
    bool quoted = false;
    for (const char *next = *name; *next != '\0' && read; next++) {
        quoted = quoted != (*next == '"');
        if (*next != '{' || quoted) {
            tl_buffer_append(&whole, next, 1);
            continue;
        }
        const size_t length = strcspn(next + 1, "}");
        const char *inside = tl_arena_copy(&at->loader->arena, next + 1, length);
        const char *part = "";
        next += length + 1;
        read = *next == '}' ? evaluate_text(at, inside, &part)
                            : tl_cursor_fail(at, "has a \"{\" that is not closed");
        tl_buffer_append_text(&whole, part);
        if (!read) {
            break;
        }
    }
    *name = tl_arena_copy(&at->loader->arena, whole.bytes, whole.length);
    tl_buffer_free(&whole);
    return read;
}

static bool read_word(const tl_cursor *at, int *index)
{
    const tl_key *key = at->key;
    const char *word = NULL;
    if (!require_scalar(at, "a word") || !tl_read_text(at, &word)) {
        return false;
    }
    if (tl_key_word(key, word) >= 0) {
        *index = tl_key_word(key, word);
        return true;
    }
    if (tl_key_is_later(key->later, word)) {
        return tl_cursor_fail(at, "is \"%s\", which is not in this version of talus", word);
    }
    tl_buffer choices = {0};
    size_t count = 0;
    for (; key->words[count] != NULL; count++) {
        const char *before = count == 0 ? "" : key->words[count + 1] != NULL ? ", " : " or ";
        tl_buffer_print(&choices, "%s%s", before, key->words[count]);
    }
    tl_cursor_fail(at, "must be %s, not \"%.60s\"%s", tl_buffer_text(&choices), word,
                   tl_diagnostics_suggest(&at->loader->diagnostics, word, key->words, count));
    tl_buffer_free(&choices);
    return false;
}

static bool read_word_set(const tl_cursor *at, unsigned *bits)
{
    bool read = true;
    for (size_t i = 0; i < tl_cursor_count(at); i++) {
        const tl_cursor item = tl_cursor_item(at, i);
        int index = 0;
        if (tl_read_is_word(&item)) {
            for (; at->key->words[index] != NULL; index++) {
                *bits |= 1U << index;
            }
        } else if (read_word(&item, &index)) {
            *bits |= 1U << index;
        } else {
            read = false;
        }
    }
    return read;
}

static size_t fail_count(const tl_cursor *at, size_t least, size_t most, size_t count)
{
    const tl_key_type type = at->key->type;
    const bool spatial = type != TL_KEY_NUMBERS && count <= 3 && least + count >= 4;
    const char *why = !spatial                      ? ""
                      : at->loader->dimensions == 2 ? " in a 2D scene"
                                                    : " in a 3D scene";
    if (least != most) {
        return tl_cursor_fail(at, "must be %zu to %zu numbers, not %zu", least, most, count);
    }
    return tl_cursor_fail(
        at, "must be %zu number%s%s, not %zu%s", least, least > 1 ? "s" : "", why, count,
        count > 3 && type != TL_KEY_NUMBERS ? "; decimals take a point, not a comma" : "");
}

/* A list of formulas, or one expression that gives a vector or a lone number. */
static size_t read_components(const tl_cursor *at, size_t least, size_t most, tl_formula *formulas)
{
    if (at->node == NULL) {
        return 0;
    }
    if (at->node->kind == TL_NODE_MAP) {
        return tl_cursor_fail(at, "must be a list of numbers in [ ], not a map");
    }
    tl_cursor list = *at;
    if (at->node->kind == TL_NODE_SCALAR && !tl_read_is_word(at)) {
        const tl_cursor lone = tl_cursor_item(at, 0);
        tl_value value;
        if (!evaluate(&lone, at->node->text, &value)) {
            return 0;
        }
        if (value.kind == TL_VALUE_VECTOR) {
            list.node = tl_node_vector(&at->loader->arena, at->node, value.components, value.count);
        }
    }
    const size_t count = tl_cursor_count(&list);
    if (count < least || count > most) {
        return fail_count(at, least, most, count);
    }
    bool read = true;
    for (size_t i = 0; i < count; i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        read = read_formula(&item, &formulas[i]) && read;
    }
    return read ? count : 0;
}

size_t tl_read_numbers(const tl_cursor *at, size_t least, size_t most, double *values)
{
    tl_formula formulas[4] = {0};
    const size_t count = read_components(at, least, most, formulas);
    for (size_t i = 0; i < count; i++) {
        values[i] = formulas[i].constant;
    }
    return count;
}

bool tl_read_formulas(const tl_cursor *at, tl_formula formulas[3])
{
    const size_t count = (size_t)at->loader->dimensions;
    return read_components(at, count, count, formulas) > 0;
}

bool tl_read_vector(const tl_cursor *at, tl_vec3 *vector)
{
    tl_formula formulas[3] = {0};
    const bool read = tl_read_formulas(at, formulas);
    *vector = (tl_vec3){formulas[0].constant, formulas[1].constant, formulas[2].constant};
    return read;
}

bool tl_read_rotation(const tl_cursor *at, tl_vec3 *degrees)
{
    const bool flat = at->loader->dimensions == 2;
    double angles[3] = {0};
    if (tl_read_is_word(at)) {
        /* All orientations are equally likely when the sine of the middle angle is uniform. */
        const uint64_t key = tl_cursor_draw_key(at);
        const double sine = 2 * tl_random_unit(key, 1) - 1;
        angles[0] = 360 * tl_random_unit(key, 0);
        angles[1] = tl_atan2(sine, sqrt(1 - sine * sine)) * (180 / TL_PI);
        angles[2] = 360 * tl_random_unit(key, 2);
    } else if (tl_read_numbers(at, flat ? 1 : 3, flat ? 1 : 3, angles) == 0) {
        return false;
    }
    *degrees = flat ? (tl_vec3){0, 0, angles[0]} : (tl_vec3){angles[0], angles[1], angles[2]};
    return true;
}

static bool read_given(const tl_cursor *at, void *field)
{
    const tl_key *key = at->key;
    switch (key->type) {
    case TL_KEY_NUMBER:
        return read_number(at, field);
    case TL_KEY_INTEGER:
        return read_integer(at, field);
    case TL_KEY_SEED:
        return read_seed(at, field);
    case TL_KEY_TOLERANCE:
        return read_tolerance(at, field);
    case TL_KEY_BOOLEAN:
        return tl_read_boolean(at, field);
    case TL_KEY_WORD:
        return key->list ? read_word_set(at, field) : read_word(at, field);
    case TL_KEY_NAME:
        return tl_read_name(at, field);
    case TL_KEY_VECTOR:
        return tl_read_vector(at, field);
    case TL_KEY_FORMULAS:
        return tl_read_formulas(at, field);
    case TL_KEY_ROTATION:
        return tl_read_rotation(at, field);
    case TL_KEY_NUMBERS:
        return tl_read_numbers(at, key->least, key->most, field) > 0;
    default:
        return tl_read_text(at, field);
    }
}

bool tl_read_field(const tl_cursor *at, void *field)
{
    if (at->key->type == TL_KEY_RECORD) {
        return tl_read_record(at, field);
    }
    if (at->node != NULL && read_given(at, field)) {
        return true;
    }
    if (at->key->fallback != NULL) {
        const tl_node text = {.kind = TL_NODE_SCALAR, .text = at->key->fallback};
        tl_cursor fallback = *at;
        fallback.node = &text;
        fallback.inserted = NULL;
        read_given(&fallback, field);
    } else if (at->key->type == TL_KEY_NUMBER) {
        *(double *)field = NAN;
    }
    return at->node == NULL && !at->failed;
}

/* `variant` is the index of the selector's word, or -1 if there is none or it is wrong. */
static bool read_member(const tl_cursor *at, const tl_key *key, const tl_key *selector, int variant,
                        char *record, tl_buffer *missing)
{
    const tl_cursor member = tl_cursor_declared(at, key);
    if (key->variants != 0 && (variant < 0 || (key->variants >> variant & 1) == 0)) {
        return variant < 0 || member.node == NULL ||
               tl_cursor_fail(&member, "does nothing with %s: %s", selector->name,
                              selector->words[variant]);
    }
    if (key->required && member.node == NULL && !member.failed) {
        tl_buffer_print(missing, "%s\"%s\"", missing->length > 0 ? " and " : "", key->name);
    }
    return key->size > 0 ? tl_read_field(&member, record + key->offset) : !member.failed;
}

bool tl_read_record(const tl_cursor *at, void *record)
{
    const tl_key_table *table = at->key->table;
    if (at->node != NULL && !tl_cursor_is_map(at)) {
        const tl_key *example = tl_key_selector(table) ? tl_key_selector(table) : &table->keys[0];
        return tl_cursor_fail(at, "must be a map of keys, as in {%s: ...}", example->name);
    }
    if (at->failed) {
        return false;
    }
    const tl_key *selector = tl_key_selector(table);
    int variant = -1;
    if (selector != NULL) {
        const tl_cursor word = tl_cursor_declared(at, selector);
        tl_read_field(&word, &variant);
    }
    bool read = true;
    tl_buffer missing = {0};
    for (; table != NULL; table = table->base) {
        for (size_t i = 0; i < table->count; i++) {
            read = read_member(at, &table->keys[i], selector, variant, record, &missing) && read;
        }
    }
    if (missing.length > 0) {
        read = tl_cursor_lacks(at, missing.bytes);
    }
    tl_buffer_free(&missing);
    return read;
}
