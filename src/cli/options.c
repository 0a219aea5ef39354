#include "cli/options.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"
#include "cli/value.h"
#include "scene/key.h"

typedef struct parser {
    const tl_command *command;
    tl_words words;
    size_t next; /* of the words */
    tl_arena *arena;
    char *settings;
    tl_error *error;
} parser;

static tl_status fail_expecting(const tl_option *option, const char *text, const char *expected,
                                tl_error *error)
{
    return tl_fail(error, TL_BAD_INPUT, "--%s: expected %s, not \"%s\"", option->name, expected,
                   text);
}

static tl_status parse_choice(const tl_option *option, const char *text, int *choice,
                              tl_error *error)
{
    for (*choice = 0; option->choices[*choice] != NULL; ++*choice) {
        if (strcasecmp(text, option->choices[*choice]) == 0) {
            return TL_OK;
        }
    }
    tl_buffer list = {0};
    for (size_t i = 0; option->choices[i] != NULL; i++) {
        const char *joint = i == 0 ? "" : option->choices[i + 1] == NULL ? " or " : ", ";
        tl_buffer_print(&list, "%s%s", joint, option->choices[i]);
    }
    fail_expecting(option, text, tl_buffer_text(&list), error);
    tl_buffer_free(&list);
    return TL_BAD_INPUT;
}

static tl_status parse_in_range(const tl_option *option, const char *text, double *value,
                                tl_error *error)
{
    const bool whole = option->type == TL_OPTION_INTEGER;
    const bool ranged = option->least != 0 || option->most != 0;
    const double least = fmax(ranged ? option->least : -HUGE_VAL, whole ? INT_MIN : -HUGE_VAL);
    const double most = fmin(ranged ? option->most : HUGE_VAL, whole ? INT_MAX : HUGE_VAL);
    if (tl_value_number(text, value) && *value >= least && *value <= most &&
        (!whole || *value == floor(*value))) {
        return TL_OK;
    }
    tl_buffer expected = {0};
    tl_buffer_append_text(&expected, whole ? "a whole number" : "a number");
    if (ranged) {
        tl_buffer_print(&expected, " from %.10g", least);
        tl_buffer_print(&expected, isfinite(most) ? " to %.10g" : " up", most);
    }
    fail_expecting(option, text, expected.bytes, error);
    tl_buffer_free(&expected);
    return TL_BAD_INPUT;
}

static void add_word(parser *in, tl_words *list, const char *word)
{
    if (list->items == NULL) {
        list->items = tl_arena_allocate(in->arena, in->words.count, sizeof *list->items);
    }
    list->items[list->count++] = word;
}

static tl_status store(parser *in, const tl_option *option, const char *text)
{
    void *field = in->settings + option->offset;
    double number = 0;
    switch (option->type) {
    case TL_OPTION_LIST:
        add_word(in, field, text);
        return TL_OK;
    case TL_OPTION_CHOICE:
        return parse_choice(option, text, field, in->error);
    case TL_OPTION_INTEGER:
        TL_TRY(parse_in_range(option, text, &number, in->error));
        *(int *)field = (int)number;
        return TL_OK;
    case TL_OPTION_NUMBER:
        return parse_in_range(option, text, field, in->error);
    case TL_OPTION_TIME:
        return tl_value_time(text, field)
                   ? TL_OK
                   : fail_expecting(option, text, "a time such as 1.5, 200ms or end", in->error);
    case TL_OPTION_VECTOR:
        return tl_value_vector(text, field)
                   ? TL_OK
                   : fail_expecting(option, text, "x,y or x,y,z", in->error);
    default:
        if (text[0] == '\0') {
            return tl_fail(in->error, TL_BAD_INPUT, "--%s: its value is empty", option->name);
        }
        *(const char **)field = text;
        return TL_OK;
    }
}

/* `attached` is the value that came in the option's own word, or NULL. */
static tl_status take(parser *in, const tl_option *option, const char *attached)
{
    if (option->type == TL_OPTION_FLAG) {
        if (attached != NULL) {
            return tl_fail(in->error, TL_BAD_INPUT, "--%s takes no value", option->name);
        }
        *(bool *)(in->settings + option->offset) = true;
        return TL_OK;
    }
    if (attached != NULL) {
        return store(in, option, attached);
    }
    /* In "-o --force" a value was left out, or a shell variable was empty. */
    if (in->next == in->words.count || strncmp(in->words.items[in->next], "--", 2) == 0) {
        return tl_fail(in->error, TL_BAD_INPUT, "--%s needs a value: %s", option->name,
                       option->value);
    }
    return store(in, option, in->words.items[in->next++]);
}

/* The option that `name` begins or misspells, or NULL. */
static const char *nearest_option(parser *in, const char *name)
{
    const size_t count = in->command->option_count + 1;
    const char **names = tl_arena_allocate(in->arena, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = i + 1 < count ? in->command->options[i].name : "help";
        if (strlen(name) > 1 && strncmp(names[i], name, strlen(name)) == 0) {
            return names[i];
        }
    }
    return tl_text_nearest(name, names, count);
}

static tl_status fail_as_unknown(parser *in, const char *dashes, const char *name)
{
    if (tl_word_is_among(in->command->later_options, name)) {
        return tl_fail(in->error, TL_BAD_INPUT, "the option --%s is not in this version of talus",
                       name);
    }
    const char *nearest = nearest_option(in, name);
    if (nearest != NULL) {
        return tl_fail(in->error, TL_BAD_INPUT, "unknown option \"%s%s\"; did you mean \"--%s\"?",
                       dashes, name, nearest);
    }
    return tl_fail(in->error, TL_BAD_INPUT, "unknown option \"%s%s\"; see \"talus %s --help\"",
                   dashes, name, in->command->name);
}

static const tl_option *find_option(const tl_command *command, const char *name, char letter)
{
    for (size_t i = 0; i < command->option_count; i++) {
        const tl_option *option = &command->options[i];
        if (name != NULL ? strcmp(name, option->name) == 0 : letter == option->letter) {
            return option;
        }
    }
    return NULL;
}

static tl_status parse_long(parser *in, const char *word)
{
    const size_t length = strcspn(word, "=");
    const char *name = tl_arena_copy(in->arena, word, length);
    const tl_option *option = find_option(in->command, name, 0);
    if (option == NULL) {
        return fail_as_unknown(in, "--", name);
    }
    return take(in, option, word[length] == '=' ? word + length + 1 : NULL);
}

static tl_status parse_letters(parser *in, const char *word)
{
    /* Else -force would be -f -o rce. */
    if (find_option(in->command, word, 0) != NULL) {
        return fail_as_unknown(in, "-", word);
    }
    for (const char *letter = word; *letter != '\0'; letter++) {
        const tl_option *option = find_option(in->command, NULL, *letter);
        if (option == NULL) {
            return fail_as_unknown(in, "-", word);
        }
        if (option->type != TL_OPTION_FLAG) {
            return take(in, option, letter[1] != '\0' ? letter + 1 : NULL);
        }
        TL_TRY(take(in, option, NULL));
    }
    return TL_OK;
}

tl_status tl_options_parse(const tl_command *command, tl_words words, tl_arena *arena,
                           void *settings, tl_words *operands, tl_error *error)
{
    parser in = {command, words, 0, arena, settings, error};
    bool options_ended = false;
    while (in.next < words.count) {
        const char *word = words.items[in.next++];
        if (options_ended || !tl_word_is_option(word)) {
            add_word(&in, operands, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (word[1] == '-') {
            TL_TRY(parse_long(&in, word + 2));
        } else {
            TL_TRY(parse_letters(&in, word + 1));
        }
    }
    return TL_OK;
}

bool tl_words_have_option(tl_words words, const char *option)
{
    for (size_t i = 0; i < words.count && strcmp(words.items[i], "--") != 0; i++) {
        if (strcmp(words.items[i], option) == 0) {
            return true;
        }
    }
    return false;
}
