#include "scene/parameters.h"

#include <stdlib.h>
#include <string.h>

#include "model/token.h"

/* One expression being compiled. */
typedef struct evaluation {
    const tl_cursor *at;
    tl_parameter_state *owner; /* the parameter whose value it is, or NULL */
    bool fatal;                /* its error does not mean that it is text */
    bool computed;             /* it names a parameter or draws */
} evaluation;

static void work_out(tl_loader *loader, tl_parameter_state *parameter, int depth);

static const tl_node *parameter_map(const tl_loader *loader)
{
    const tl_pair *pair = tl_node_find(loader->root, "parameters");
    return pair != NULL && pair->value->kind == TL_NODE_MAP ? pair->value : NULL;
}

static size_t parameter_count(const tl_loader *loader)
{
    const tl_node *map = parameter_map(loader);
    return map != NULL ? map->count : 0;
}

static bool is_present(const tl_pair *pair)
{
    return pair->value->kind != TL_NODE_NULL && !tl_name_is_private(pair->key->text);
}

void tl_parameters_prepare(tl_loader *loader)
{
    const tl_node *map = parameter_map(loader);
    const size_t count = map != NULL ? map->count : 0;
    loader->parameters = tl_arena_allocate(&loader->arena, count, sizeof *loader->parameters);
    for (size_t i = 0; i < count; i++) {
        loader->parameters[i].pair = &map->pairs[i];
    }
}

tl_parameter_state *tl_parameters_find(tl_loader *loader, const char *name)
{
    const tl_node *map = parameter_map(loader);
    const tl_pair *pair = map != NULL ? tl_node_find(map, name) : NULL;
    return pair != NULL && is_present(pair) ? &loader->parameters[pair - map->pairs] : NULL;
}

static tl_lookup explain_unknown(const tl_cursor *at, const char *name, tl_error *error)
{
    tl_loader *loader = at->loader;
    if (name[1] == '\0' && strchr("ijkn", name[0]) != NULL) {
        tl_fail(error, TL_BAD_INPUT, "%s has a value only in an entry with repeat", name);
    } else if (name[1] == '\0' && strchr("txyz", name[0]) != NULL) {
        tl_fail(error, TL_BAD_INPUT, "this value cannot depend on %s", name);
    } else if (tl_expression_reserves(name)) {
        tl_fail(error, TL_BAD_INPUT, "\"%s\" is not a parameter", name);
    } else {
        const tl_node *map = parameter_map(loader);
        /* Text parameters and words in choice() come here too, so this must stay cheap. */
        const bool few = map == NULL || map->count <= 200;
        tl_fail(error, TL_BAD_INPUT, "there is no parameter \"%.80s\"%s", name,
                few ? tl_node_suggest(&loader->diagnostics, map, name) : "");
    }
    return TL_LOOKUP_UNKNOWN;
}

static void explain_cycle(const tl_parameter_state *first, tl_error *error)
{
    tl_buffer text = {0};
    const tl_parameter_state *link = first;
    do {
        tl_buffer_print(&text, "%.80s -> ", link->pair->key->text);
        link = link->awaited;
    } while (link != NULL && link != first);
    tl_fail(error, TL_BAD_INPUT, "the parameters form a cycle: %s%.80s", text.bytes,
            first->pair->key->text);
    tl_buffer_free(&text);
}

static tl_lookup look_up(void *context, const char *name, int depth, tl_value *value,
                         tl_error *error)
{
    static const char counters[] = "ijkn";
    evaluation *e = context;
    if (e->at->copy != NULL && name[1] == '\0' && strchr(counters, name[0]) != NULL) {
        const double number = e->at->copy->numbers[strchr(counters, name[0]) - counters];
        *value = (tl_value){.number = {number, NULL}};
        return TL_LOOKUP_FOUND;
    }
    tl_parameter_state *parameter = tl_parameters_find(e->at->loader, name);
    if (parameter == NULL) {
        return explain_unknown(e->at, name, error);
    }
    parameter->used = e->computed = true;
    if (e->owner != NULL) {
        e->owner->awaited = parameter;
    }
    work_out(e->at->loader, parameter, depth);
    if (parameter->stage == TL_PARAMETER_KNOWN) {
        *value = parameter->value;
        return TL_LOOKUP_FOUND;
    }
    e->fatal = true;
    error->message[0] = '\0';
    if (parameter->stage == TL_PARAMETER_BUSY) {
        explain_cycle(parameter, error);
    }
    return TL_LOOKUP_FAILED;
}

static tl_status draw_key(void *context, uint64_t *key, tl_error *error)
{
    evaluation *e = context;
    if (!e->at->loader->seeded) {
        e->fatal = true;
        return tl_fail(error, TL_BAD_INPUT, "the seed cannot depend on a random draw");
    }
    e->computed = true;
    *key = tl_cursor_draw_key(e->at);
    return TL_OK;
}

static tl_scope scope_of(evaluation *e, int depth)
{
    tl_loader *loader = e->at->loader;
    const char *variables = e->at->key->variables != NULL ? e->at->key->variables : "";
    const bool flat = loader->dimensions == 2 && strchr(variables, 'z') != NULL;
    return (tl_scope){.look_up = look_up,
                      .draw_key = draw_key,
                      .context = e,
                      .variables = !flat                 ? variables
                                   : variables[0] == 't' ? "txy"
                                                         : "xy",
                      .depth = depth,
                      .arena = &loader->arena};
}

/* An error without a message follows from one that has been reported. */
static bool report(const tl_cursor *at, const char *text, const tl_error *error)
{
    if (error->message[0] == '\0') {
        return false;
    }
    return tl_cursor_fail(at, "is \"%.60s%s\": %s", text, strlen(text) > 60 ? "..." : "",
                          error->message);
}

bool tl_parameters_evaluate(const tl_cursor *at, const char *text, bool words, tl_buffer *filled,
                            tl_value *value)
{
    evaluation e = {.at = at};
    tl_scope scope = scope_of(&e, 0);
    scope.words = words;
    scope.filled = filled;
    tl_error error;
    return tl_expression_compile(text, &scope, value, &error) == TL_OK || report(at, text, &error);
}

static tl_status refuse_draw(void *context, uint64_t *key, tl_error *error)
{
    (void)context;
    *key = 0;
    return tl_fail(error, TL_BAD_INPUT, "each copy has its own draws");
}

bool tl_parameters_compile_for_copies(const tl_cursor *at, tl_formula *formula)
{
    evaluation e = {.at = at};
    tl_scope scope = scope_of(&e, 0);
    scope.variables = scope.letters = "ijkn";
    scope.draw_key = refuse_draw;
    tl_value value = {0};
    tl_error error;
    const tl_status status = tl_expression_compile(at->node->text, &scope, &value, &error);
    *formula = value.number;
    return status == TL_OK && value.kind == TL_VALUE_NUMBER;
}

static const char *excuse_text(const tl_cursor *at, const char *cause)
{
    static const char opening[] = "the parameter \"";
    tl_buffer text = {0};
    if (strncmp(cause, opening, sizeof opening - 1) != 0) {
        tl_buffer_print(&text, "%s%.80s\" (%s", opening, at->name, at->place.file);
        if (at->place.line > 0) {
            tl_buffer_print(&text, ":%d", at->place.line);
        }
        tl_buffer_print(&text, ") is \"%.60s\", which is no number: ", at->node->text);
    }
    tl_buffer_append_text(&text, cause);
    const char *excuse = tl_arena_copy(&at->loader->arena, text.bytes, text.length);
    tl_buffer_free(&text);
    return excuse;
}

/* What is no expression is text. If a number is later wanted of it, the excuse says why. */
static bool work_out_scalar(const tl_cursor *at, tl_parameter_state *parameter, int depth)
{
    tl_arena *arena = &at->loader->arena;
    const char *text = at->node->text;
    evaluation e = {.at = at, .owner = parameter};
    tl_scope scope = scope_of(&e, depth);
    scope.words = true;
    tl_value *value = &parameter->value;
    tl_error error;
    parameter->node = at->node;
    if (tl_expression_compile(text, &scope, value, &error) != TL_OK) {
        if (e.fatal || (text[0] == '$' && tl_token_is_name(text + 1))) {
            return report(at, text, &error);
        }
        *value = (tl_value){TL_VALUE_TEXT, .text = text, .excuse = excuse_text(at, error.message)};
    } else if (value->kind == TL_VALUE_TEXT) {
        parameter->node = tl_node_scalar(arena, at->node, value->text);
    } else if (value->kind == TL_VALUE_VECTOR) {
        parameter->node = tl_node_vector(arena, at->node, value->components, value->count);
    } else if (isnan(value->number.constant)) {
        return tl_cursor_fail(at, "is \"%.60s\", which has no value", text);
    } else if (e.computed) {
        parameter->node = tl_node_number(arena, at->node, value->number.constant);
    }
    return true;
}

static bool work_out_vector(const tl_cursor *at, tl_parameter_state *parameter, int depth)
{
    const size_t count = at->node->count;
    double *components = tl_arena_allocate(&at->loader->arena, count, sizeof *components);
    for (size_t i = 0; i < count; i++) {
        const tl_cursor item = tl_cursor_item(at, i);
        if (item.node == NULL || item.node->kind != TL_NODE_SCALAR) {
            return !item.failed && tl_cursor_fail(&item, "must be a number");
        }
        evaluation e = {.at = &item, .owner = parameter};
        const tl_scope scope = scope_of(&e, depth);
        tl_value value;
        tl_error error;
        if (tl_expression_compile(item.node->text, &scope, &value, &error) != TL_OK ||
            tl_value_require_number(&value, &error) != TL_OK) {
            return report(&item, item.node->text, &error);
        }
        components[i] = value.number.constant;
        if (isnan(components[i])) {
            return tl_cursor_fail(&item, "is \"%.60s\", which has no value", item.node->text);
        }
    }
    parameter->value = (tl_value){TL_VALUE_VECTOR, .components = components, .count = count};
    parameter->node = tl_node_vector(&at->loader->arena, at->node, components, count);
    return true;
}

static void work_out(tl_loader *loader, tl_parameter_state *parameter, int depth)
{
    if (parameter->stage != TL_PARAMETER_WAITING) {
        return;
    }
    parameter->stage = TL_PARAMETER_BUSY;
    const tl_cursor root = tl_cursor_root(loader);
    const tl_cursor section = tl_cursor_key(&root, "parameters");
    tl_cursor at = tl_cursor_pair(&section, parameter->pair);
    bool known = false;
    if (tl_expression_reserves(at.name) || !tl_token_is_name(at.name)) {
        at.place = tl_node_place(parameter->pair->key);
        tl_cursor_fail(&at,
                       tl_token_is_name(at.name)
                           ? "needs another name: expressions give this one a meaning"
                           : "needs a name of letters, digits and _ that starts with no digit");
    } else if (tl_cursor_is_map(&at)) {
        tl_cursor_fail(&at, "must be a number, a vector or a text, not a map");
    } else if (at.node != NULL) {
        known = at.node->kind == TL_NODE_LIST ? work_out_vector(&at, parameter, depth)
                                              : work_out_scalar(&at, parameter, depth);
    }
    parameter->stage = known ? TL_PARAMETER_KNOWN : TL_PARAMETER_FAILED;
}

void tl_parameters_insert(tl_cursor *at)
{
    const char *name = at->node->text + 1;
    if (!tl_token_is_name(name) || (at->copy != NULL && tl_expression_reserves(name))) {
        return;
    }
    tl_parameter_state *parameter = tl_parameters_find(at->loader, name);
    if (parameter == NULL) {
        tl_error error;
        explain_unknown(at, name, &error);
        report(at, at->node->text, &error);
    } else {
        parameter->used = true;
        work_out(at->loader, parameter, 0);
    }
    at->failed = parameter == NULL || parameter->stage != TL_PARAMETER_KNOWN;
    at->node = at->failed ? NULL : parameter->node;
    at->inserted = parameter;
    if (at->node != NULL && at->node->origin->option) {
        at->place = tl_node_place(at->node);
    }
}

bool tl_parameters_names_vector(tl_loader *loader, const char *text)
{
    tl_parameter_state *parameter = tl_parameters_find(loader, text + (text[0] == '$'));
    if (parameter == NULL) {
        return false;
    }
    work_out(loader, parameter, 0);
    return parameter->stage == TL_PARAMETER_KNOWN && parameter->value.kind == TL_VALUE_VECTOR;
}

void tl_parameters_list(tl_loader *loader, tl_scene *scene)
{
    const size_t count = parameter_count(loader);
    tl_parameter *list = tl_arena_allocate(&loader->arena, count, sizeof *list);
    scene->parameters = list;
    for (size_t i = 0; i < count; i++) {
        tl_parameter_state *parameter = &loader->parameters[i];
        if (!is_present(parameter->pair)) {
            continue;
        }
        work_out(loader, parameter, 0);
        const tl_value *value = &parameter->value;
        const bool number = value->kind == TL_VALUE_NUMBER;
        list[scene->parameter_count++] =
            (tl_parameter){.name = parameter->pair->key->text,
                           .text = value->text,
                           .vector = value->kind == TL_VALUE_VECTOR,
                           .values = number ? &value->number.constant : value->components,
                           .count = number ? 1 : value->count};
    }
}

void tl_parameters_check_overrides(tl_loader *loader)
{
    for (size_t i = 0; i < parameter_count(loader); i++) {
        const tl_parameter_state *parameter = &loader->parameters[i];
        const tl_node *key = parameter->pair->key;
        if (key->added && !parameter->used && is_present(parameter->pair)) {
            tl_diagnostics_error(
                &loader->diagnostics, tl_node_place(key), "the scene has no parameter \"%.80s\"%s",
                key->text, tl_node_suggest(&loader->diagnostics, parameter_map(loader), key->text));
        }
    }
}
