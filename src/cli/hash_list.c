#include "cli/hash_list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/console.h"
#include "cli/load.h"
#include "scene/encoding.h"
#include "scene/file_kind.h"

enum {
    HASH_DIGITS = 16
};

void tl_hash_list_print(uint64_t hash, const char *path)
{
    tl_console_print("%s%016" PRIx64 "  ", strpbrk(path, "\\\n\r") != NULL ? "\\" : "", hash);
    for (; *path != '\0'; path++) {
        const bool escaped = strchr("\\\n\r", *path) != NULL;
        tl_console_print("%s%c", escaped ? "\\" : "",
                         *path == '\n'   ? 'n'
                         : *path == '\r' ? 'r'
                                         : *path);
    }
    tl_console_print("\n");
}

static void unescape(char *path)
{
    const char *from = path;
    for (; *from != '\0'; from++, path++) {
        const bool escaped = from[0] == '\\' && from[1] != '\0';
        from += escaped;
        *path = (char)(escaped && *from == 'n' ? '\n' : escaped && *from == 'r' ? '\r' : *from);
    }
    *path = '\0';
}

static bool parse_entry(char *line, tl_hash_entry *entry)
{
    const bool escaped = *line == '\\';
    line += escaped;
    if (strspn(line, "0123456789abcdefABCDEF") != HASH_DIGITS ||
        strspn(line + HASH_DIGITS, " \t") == 0) {
        return false;
    }
    char *path = line + HASH_DIGITS + 1;
    path += *path == ' ' || *path == '*';
    if (escaped) {
        unescape(path);
    }
    *entry = (tl_hash_entry){strtoull(line, NULL, 16), path};
    return *path != '\0';
}

/* PowerShell saves what is printed as UTF-16. */
static tl_status read_text(const char *path, tl_buffer *text, tl_error *error)
{
    tl_buffer bytes = {0};
    tl_status status = tl_load_bytes(path, "list", &bytes, error);
    const char *kind = tl_file_kind(tl_buffer_text(&bytes), bytes.length);
    if (status == TL_OK &&
        (kind != NULL || !tl_encoding_decode(tl_buffer_text(&bytes), bytes.length, text) ||
         strlen(tl_buffer_text(text)) < text->length)) {
        status = tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = tl_load_name(path)},
                            "this is %s, so it is no list of hashes",
                            kind != NULL ? kind : "not a text file");
    }
    tl_buffer_free(&bytes);
    return status;
}

tl_status tl_hash_list_read(const char *path, tl_hash_list *list, tl_error *error)
{
    *list = (tl_hash_list){0};
    tl_place place = {.file = tl_load_name(path)};
    TL_TRY(read_text(path, &list->text, error));
    char *rest = list->text.bytes;
    for (char *line = strsep(&rest, "\n"); line != NULL; line = strsep(&rest, "\n")) {
        place.line++;
        line += strspn(line, " \t");
        if (*line == '\0' || *line == '#') {
            continue;
        }
        list->entries =
            tl_reserve(list->entries, &list->capacity, list->count + 1, sizeof *list->entries);
        if (!parse_entry(line, &list->entries[list->count++])) {
            return tl_fail_at(error, TL_BAD_INPUT, place,
                              "expected 16 hexadecimal digits and a file's name, as \"talus hash\" "
                              "prints them");
        }
    }
    place.line = 0;
    return list->count > 0 ? TL_OK : tl_fail_at(error, TL_BAD_INPUT, place, "the list is empty");
}

void tl_hash_list_free(tl_hash_list *list)
{
    free(list->entries);
    tl_buffer_free(&list->text);
    *list = (tl_hash_list){0};
}
