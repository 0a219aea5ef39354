#include "cli/sweep/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/elementary.h"
#include "base/text.h"
#include "cli/value.h"
#include "record/dataset.h"
#include "scene/parse.h"
#include "scene/print.h"

enum {
    MOST_VALUES = 1000000, /* of one range */
    TIDY_DIGITS = 13,      /* what is left of a double's 16 after a few roundings, and a margin */
    RANGE_PARTS = 4
};

typedef struct listing {
    const char *path;
    tl_sweep_scenes *scenes;
    tl_arena *arena;
    tl_case_value *values;
    size_t count, capacity;
} listing;

typedef struct range {
    double from, to;
    size_t count;
    bool logarithmic;
} range;

/* `at` is an opening quote. Gives the closing one, or the end of the text. */
static const char *skip_quoted(const char *at)
{
    const char quote = *at++;
    for (; *at != '\0'; at++) {
        if (quote == '"' ? *at == '\\' && at[1] != '\0' : *at == quote && at[1] == quote) {
            at++;
        } else if (*at == quote) {
            break;
        }
    }
    return at;
}

size_t tl_path_length(const char *text, char mark)
{
    const char *at = text;
    while (*at != '\0' && *at != mark) {
        const bool starts_name = at == text || at[-1] == '.' || at[-1] == '[';
        at = starts_name && (*at == '"' || *at == '\'') ? skip_quoted(at) : at;
        at += *at != '\0';
    }
    return (size_t)(at - text);
}

static const char *quoted_as_yaml(const char *text, tl_arena *arena)
{
    tl_buffer yaml = {0};
    tl_yaml_print_line(&(tl_node){.kind = TL_NODE_SCALAR, .text = text}, SIZE_MAX, &yaml);
    const char *kept = tl_arena_copy(arena, yaml.bytes, yaml.length);
    tl_buffer_free(&yaml);
    return kept;
}

tl_status tl_case_value_read(const char *written, bool cell, tl_arena *arena, tl_case_value *value,
                             tl_error *error)
{
    written = tl_arena_copy(arena, written, strlen(written));
    *value = (tl_case_value){written, written};
    if (tl_value_number(written, &(double){0})) {
        return TL_OK;
    }
    tl_arena nodes = {0};
    tl_diagnostics faults = {.arena = &nodes};
    const tl_origin origin = {"", "", true};
    const tl_node *node = tl_yaml_parse(&faults, &origin, written, strlen(written));
    const tl_node_kind kind = node != NULL && faults.errors == 0 ? node->kind : TL_NODE_EMPTY;
    const bool bracketed = written[0] == '[' || written[0] == '{';
    const bool quoted = written[0] == '"' || written[0] == '\'';
    const bool nested = kind == TL_NODE_LIST || kind == TL_NODE_MAP;
    tl_status status = TL_OK;
    if (kind == TL_NODE_EMPTY && (bracketed || (quoted && !cell))) {
        status = tl_fail(error, TL_BAD_INPUT, "%.200s is not YAML: %s", written,
                         faults.count > 0 ? faults.items[0].message : "it is empty");
    } else if (kind == TL_NODE_SCALAR && quoted) {
        value->text = tl_arena_copy(arena, node->text, strlen(node->text));
    } else if (kind == TL_NODE_EMPTY || (nested && cell && !bracketed) ||
               (kind == TL_NODE_SCALAR && strcmp(node->text, written) != 0)) {
        value->yaml = quoted_as_yaml(written, arena);
    }
    free(faults.items);
    tl_arena_free(&nodes);
    return status;
}

static tl_status add(listing *list, const char *written, tl_error *error)
{
    list->values = tl_reserve(list->values, &list->capacity, list->count + 1, sizeof *list->values);
    return tl_case_value_read(written, false, list->arena, &list->values[list->count++], error);
}

static long decimal_exponent(double value)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.15e", value);
    return strtol(strchr(digits, 'e') + 1, NULL, 10);
}

/* Rounded at the decimal place where the errors of numbers as large as `scale` begin. */
static double tidy(double value, double scale)
{
    const long decimals = TIDY_DIGITS - 1 - (decimal_exponent(scale) - decimal_exponent(value));
    if (value == 0 || decimals < 0) {
        return 0;
    }
    char digits[64];
    snprintf(digits, sizeof digits, "%.*e", (int)decimals, value);
    return strtod(digits, NULL);
}

static double range_at(const range *span, size_t index)
{
    if (index == 0 || index + 1 == span->count) {
        return index == 0 ? span->from : span->to;
    }
    const double intervals = (double)(span->count - 1);
    if (span->logarithmic) {
        const double value = span->from * tl_pow(span->to / span->from, (double)index / intervals);
        return tidy(value, value);
    }
    const double step = (span->to - span->from) / intervals;
    const double value = span->from + step * (double)index;
    const bool exact =
        step == floor(step) && span->from == floor(span->from) && fabs(value) < 0x1p53;
    return exact ? value : tidy(value, fmax(fabs(span->from), fabs(span->to)));
}

/* The loader is asked, since a parameter is whole only by the keys that use it. */
static bool must_be_whole(const listing *list, const range *span)
{
    size_t index = 0;
    while (index < span->count && range_at(span, index) == floor(range_at(span, index))) {
        index++;
    }
    if (index == span->count || span->from != floor(span->from) || span->to != floor(span->to)) {
        return false;
    }
    tl_buffer set = {0};
    tl_buffer_print(&set, "%s=", list->path);
    tl_text_double(&set, range_at(span, index));
    tl_scene scene;
    tl_sweep_scenes_load(list->scenes, (tl_words){(const char *[]){set.bytes}, 1}, NULL, &scene);
    bool whole = false;
    for (size_t i = 0; i < scene.diagnostic_count; i++) {
        whole = whole || strstr(scene.diagnostics[i].message, "whole number") != NULL;
    }
    tl_scene_free(&scene);
    tl_buffer_free(&set);
    return whole;
}

static tl_status add_range(listing *list, const range *span, tl_error *error)
{
    const bool whole = tl_path_is_seed(list->path) || must_be_whole(list, span);
    tl_buffer text = {0};
    tl_status status = TL_OK;
    double last = NAN;
    for (size_t i = 0; i < span->count && status == TL_OK; i++) {
        const double value = (whole ? round(range_at(span, i)) : range_at(span, i)) + 0.0; /* -0 */
        tl_buffer_truncate(&text, 0);
        tl_text_double(&text, value);
        status = value != last
                     ? add(list, text.bytes, error)
                     : tl_fail(error, TL_BAD_INPUT, "%zu %s would have %s twice", span->count,
                               whole ? "whole numbers" : "values", text.bytes);
        last = value;
    }
    tl_buffer_free(&text);
    return status;
}

/* Two numbers and a colon make a range, so that a slip in one is reported and not taken as text. */
static tl_status add_item(listing *list, const char *written, tl_error *error)
{
    const char *parts[RANGE_PARTS] = {"", "", "", ""};
    const char *at = written;
    for (int i = 0; i < RANGE_PARTS && *at != '\0'; i++) {
        const size_t length = i + 1 < RANGE_PARTS ? strcspn(at, ":") : strlen(at);
        parts[i] = tl_arena_copy(list->arena, at, length);
        at += length + (at[length] != '\0');
    }
    range span = {.logarithmic = strcmp(parts[3], "log") == 0};
    double count = 0;
    if (!tl_value_number(parts[0], &span.from) || !tl_value_number(parts[1], &span.to)) {
        return add(list, written, error);
    }
    if (!tl_value_number(parts[2], &count) || count != floor(count) || count < 1 ||
        count > MOST_VALUES || (parts[3][0] != '\0' && !span.logarithmic)) {
        return tl_fail(error, TL_BAD_INPUT,
                       "%.200s is no range; write FROM:TO:COUNT or FROM:TO:COUNT:log, with a count "
                       "of values from 1 to %d, or put text in quotes",
                       written, MOST_VALUES);
    }
    if (span.logarithmic ? !isnormal(span.to / span.from) || span.to / span.from < 0
                         : !isfinite(span.to - span.from)) {
        return tl_fail(error, TL_BAD_INPUT, "the ends of %.200s %s", written,
                       span.logarithmic ? "must have one sign, and not be 0" : "are too far apart");
    }
    span.count = (size_t)count;
    return add_range(list, &span, error);
}

/* Up to the first comma outside brackets and quotes; NULL if one of those is not closed. As in
 * YAML, a quote counts only where a value begins. */
static const char *item_end(const char *at)
{
    int depth = 0;
    for (bool begins = true; *at != '\0' && (*at != ',' || depth > 0); at++) {
        if (begins && (*at == '"' || *at == '\'')) {
            at = skip_quoted(at);
            if (*at == '\0') {
                return NULL;
            }
        }
        depth += strchr("[{(", *at) != NULL;
        depth -= depth > 0 && strchr("]})", *at) != NULL;
        begins = *at == ' ' ? begins : depth > 0 && strchr("[{,:", *at) != NULL;
    }
    return depth == 0 ? at : NULL;
}

static const char *trimmed(const char *start, const char *end, tl_arena *arena)
{
    start += tl_least(strspn(start, " \t\n"), (size_t)(end - start));
    while (end > start && strchr(" \t\r\n", end[-1]) != NULL) {
        end--;
    }
    return tl_arena_copy(arena, start, (size_t)(end - start));
}

static tl_status add_items(listing *list, const char *text, tl_error *error)
{
    for (bool more = true; more;) {
        const char *end = item_end(text);
        if (end == NULL) {
            return tl_fail(error, TL_BAD_INPUT, "a bracket or quote is not closed in %.200s", text);
        }
        const char *written = trimmed(text, end, list->arena);
        if (written[0] == '\0') {
            return tl_fail(error, TL_BAD_INPUT,
                           "a value is missing; null removes a key, and \"\" is empty text");
        }
        TL_TRY(add_item(list, written, error));
        more = *end == ',';
        text = end + more;
    }
    return TL_OK;
}

tl_status tl_case_axis_vary(const char *option, tl_sweep_scenes *scenes, tl_arena *arena,
                            tl_case_axis *axis, tl_error *error)
{
    const char *equals = option + tl_path_length(option, '=');
    listing list = {.path = trimmed(option, equals, arena), .scenes = scenes, .arena = arena};
    if (*equals != '=' || list.path[0] == '\0') {
        return tl_fail(error, TL_BAD_INPUT,
                       "--vary: expected PATH=A,B,C or PATH=FROM:TO:COUNT, not \"%.200s\"", option);
    }
    tl_error cause;
    const tl_status status = add_items(&list, equals + 1, &cause);
    if (status == TL_OK) {
        *axis = (tl_case_axis){.paths = tl_arena_allocate(arena, 1, sizeof *axis->paths),
                               .width = 1,
                               .values = tl_arena_allocate(arena, list.count, sizeof *list.values),
                               .count = list.count};
        axis->paths[0] = list.path;
        for (size_t i = 0; i < list.count; i++) {
            axis->values[i] = list.values[i];
        }
    } else {
        tl_fail(error, status, "--vary %.200s: %s", list.path, cause.message);
    }
    free(list.values);
    return status;
}
