#include "scene/diagnostics.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_KEPT = 1000,
    MOST_WARNINGS = 100,
    SPELLING_BUDGET = 2000000 /* errors times names, past which suggestions would take seconds */
};

static int compare_places(tl_place a, tl_place b, const char *main_file)
{
    if (a.file != b.file) {
        const int order = (b.file == main_file) - (a.file == main_file);
        const int by_name = strcmp(a.file, b.file);
        if (by_name != 0) {
            return order != 0 ? order : by_name;
        }
    }
    return a.line != b.line ? a.line - b.line : a.column - b.column;
}

void tl_diagnostics_add(tl_diagnostics *list, bool warning, tl_place place, const char *message)
{
    if (list->muted) {
        return;
    }
    list->errors += !warning;
    if (list->count >= (warning ? MOST_WARNINGS : MOST_KEPT)) {
        return;
    }
    tl_buffer text = {0};
    tl_text_printable(&text, message);
    bool repeated = false;
    for (size_t i = 0; i < list->count && !repeated; i++) {
        repeated = compare_places(list->items[i].place, place, "") == 0 &&
                   strcmp(list->items[i].message, tl_buffer_text(&text)) == 0;
    }
    if (!repeated) {
        list->items =
            tl_reserve(list->items, &list->capacity, list->count + 1, sizeof *list->items);
        list->items[list->count++] =
            (tl_diagnostic){warning, place, tl_arena_copy(list->arena, text.bytes, text.length)};
    }
    tl_buffer_free(&text);
}

void tl_diagnostics_error(tl_diagnostics *list, tl_place place, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tl_diagnostics_add(list, false, place, message);
}

const char *tl_diagnostics_suggest(tl_diagnostics *list, const char *word, const char *const *names,
                                   size_t count)
{
    const bool affordable = list->count < MOST_KEPT && list->errors * count < SPELLING_BUDGET;
    const char *nearest = affordable ? tl_text_nearest(word, names, count) : NULL;
    if (nearest == NULL) {
        return "";
    }
    char text[128];
    snprintf(text, sizeof text, "; did you mean \"%s\"?", nearest);
    return tl_arena_copy(list->arena, text, strlen(text));
}

void tl_diagnostics_finish(tl_diagnostics *list, const char *main_file)
{
    /* An insertion sort, which keeps those at one place in the order they were found. */
    for (size_t i = 1; i < list->count; i++) {
        const tl_diagnostic item = list->items[i];
        size_t at = i;
        for (; at > 0 && compare_places(list->items[at - 1].place, item.place, main_file) > 0;
             at--) {
            list->items[at] = list->items[at - 1];
        }
        list->items[at] = item;
    }
    size_t errors = 0;
    for (size_t i = 0; i < list->count; i++) {
        errors += !list->items[i].warning;
        if (errors > TL_MOST_ERRORS_SHOWN) {
            list->items[i] = (tl_diagnostic){
                true, {main_file, 0, 0}, "there are more errors than the 100 shown"};
            list->count = i + 1;
        }
    }
}
