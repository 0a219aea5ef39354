#include "cli/shell_line.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

tl_words tl_shell_split(const char *line, size_t length, tl_arena *arena)
{
    tl_words words = {tl_arena_allocate(arena, length + 1, sizeof *words.items), 0};
    tl_buffer word = {0};
    bool begun = false;
    char quote = 0;
    for (size_t i = 0; i < length; i++) {
        const char c = line[i];
        if (quote == 0 && strchr(" \t\n", c) != NULL) {
            if (begun) {
                words.items[words.count++] =
                    tl_arena_copy(arena, tl_buffer_text(&word), word.length);
            }
            tl_buffer_truncate(&word, 0);
            begun = false;
            continue;
        }
        begun = true;
        const bool last = i + 1 == length;
        if (c == '\\' && quote != '\'' && (quote == 0 || last || strchr("\"\\$`", line[i + 1]))) {
            tl_buffer_append(&word, &line[++i], last ? 0 : 1);
        } else if (c == quote) {
            quote = 0;
        } else if (quote == 0 && (c == '"' || c == '\'')) {
            quote = c;
        } else {
            tl_buffer_append(&word, &c, 1);
        }
    }
    words.items[words.count++] = tl_arena_copy(arena, tl_buffer_text(&word), word.length);
    tl_buffer_free(&word);
    return words;
}

const char *tl_shell_path(const char *word, tl_arena *arena)
{
    const char *home = getenv("HOME");
    if (home == NULL || strncmp(word, "~/", 2) != 0) {
        return word;
    }
    tl_buffer path = {0};
    tl_buffer_print(&path, "%s%s", home, word + 1);
    const char *kept = tl_arena_copy(arena, path.bytes, path.length);
    tl_buffer_free(&path);
    return kept;
}
