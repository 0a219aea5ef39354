/* Why two recordings may differ: their physics revisions, scenes or assets. */
#include <inttypes.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "record/compare_tally.h"

enum {
    LONGEST_QUOTE = 80, /* bytes of a scene's line */
    INDENT = 2,         /* spaces a level, in a stored scene */
    MOST_OWNERS = 8
};

static const char *quote_line(tl_tally *tally, const char *line)
{
    line += strspn(line, " ");
    const size_t length = strcspn(line, "\n");
    return tl_tally_keep(tally, "\"%.*s%s\"", length > LONGEST_QUOTE ? LONGEST_QUOTE : (int)length,
                         line, length > LONGEST_QUOTE ? "..." : "");
}

static tl_status same_assets(const tl_tally *tally, bool *same, tl_error *error)
{
    const char *const *hashes[2] = {0};
    size_t counts[2] = {0};
    for (int side = 0; side < 2; side++) {
        TL_TRY(tl_recording_members(tally->files[side], "scene/assets", &hashes[side],
                                    &counts[side], error));
    }
    *same = counts[0] == counts[1];
    for (size_t i = 0; *same && i < counts[0]; i++) {
        *same = strcmp(hashes[0][i], hashes[1][i]) == 0;
    }
    return TL_OK;
}

/* Passes the sections that cannot change a simulation, if one starts at this line. */
static const char *skip_inert(const char *line)
{
    static const char *const inert[] = {"expect:", "output:", "probes:", "title:", "x-"};
    for (size_t i = 0; i < TL_COUNT(inert); i++) { /* in the order of a stored scene */
        while (strncmp(line, inert[i], strlen(inert[i])) == 0) {
            do {
                line = tl_text_next_line(line);
            } while (*line == ' ');
        }
    }
    return line;
}

/* Finds the first lines at which two scenes differ, if any. */
static bool find_other_lines(const char *const scenes[2], bool physics_only, const char *lines[2])
{
    for (const char *a = scenes[0], *b = scenes[1];;
         a = tl_text_next_line(a), b = tl_text_next_line(b)) {
        lines[0] = a = physics_only ? skip_inert(a) : a;
        lines[1] = b = physics_only ? skip_inert(b) : b;
        const bool differ = strncmp(a, b, strcspn(a, "\n") + 1) != 0;
        if (differ || *a == '\0') {
            return differ;
        }
    }
}

static size_t indent_of(const char *line)
{
    return strspn(line, " ");
}

/* With its indentation, and up to its colon; the rows of a list all have the key "-". */
static size_t key_length(const char *line)
{
    const size_t indent = indent_of(line);
    return indent + (strncmp(line + indent, "- ", 2) == 0 ? 0 : strcspn(line + indent, ":\n")) + 1;
}

/* Whether the key of `line` stands in the map of `other`, from that line on. */
static bool has_key(const char *other, const char *line)
{
    const size_t length = key_length(line);
    for (; *other != '\0' && indent_of(other) >= indent_of(line);
         other = tl_text_next_line(other)) {
        if (strncmp(other, line, length) == 0) {
            return true;
        }
    }
    return false;
}

/* Appends " in fluids.water", from the lines of the maps that hold `line`. */
static void append_owners(const char *scene, const char *line, tl_buffer *text)
{
    const char *owners[MOST_OWNERS] = {0};
    for (; scene < line; scene = tl_text_next_line(scene)) {
        if (indent_of(scene) / INDENT < MOST_OWNERS) {
            owners[indent_of(scene) / INDENT] = scene;
        }
    }
    for (size_t i = 0; i < tl_least(indent_of(line) / INDENT, MOST_OWNERS) && owners[i]; i++) {
        const char *key = owners[i] + indent_of(owners[i]);
        tl_buffer_print(text, "%s%.*s", i == 0 ? " in " : ".",
                        (int)tl_least(strcspn(key, ":\n"), LONGEST_QUOTE), key);
    }
}

static const char *describe_lines(tl_tally *tally, const char *const scenes[2],
                                  const char *const lines[2])
{
    bool lone[2];
    for (int side = 0; side < 2; side++) {
        lone[side] = *lines[side] != '\0' && indent_of(lines[side]) >= indent_of(lines[1 - side]) &&
                     !has_key(lines[1 - side], lines[side]);
    }
    const int side = lone[1] && !lone[0];
    tl_buffer text = {0};
    tl_buffer_append_text(&text, "the scenes first differ");
    append_owners(scenes[side], lines[side], &text);
    if (lone[side]) {
        tl_buffer_print(&text, ": only %s has %s", tally->names[side],
                        quote_line(tally, lines[side]));
    } else {
        tl_buffer_print(&text, ": %s against %s", quote_line(tally, lines[0]),
                        quote_line(tally, lines[1]));
    }
    const char *kept = tl_tally_keep(tally, "%s", text.bytes);
    tl_buffer_free(&text);
    return kept;
}

tl_status tl_compare_causes(tl_tally *tally, tl_error *error)
{
    tl_comparison *result = tally->result;
    const int64_t revisions[2] = {tl_recording_info(tally->files[0])->physics_revision,
                                  tl_recording_info(tally->files[1])->physics_revision};
    if (revisions[0] != revisions[1]) {
        result->causes[result->cause_count++] =
            tl_tally_keep(tally,
                          "they come from different physics revisions, %" PRId64 " and %" PRId64
                          ", which do not give the same bits",
                          revisions[0], revisions[1]);
    }
    const char *scenes[2] = {0};
    bool assets_agree = true;
    TL_TRY(tl_recording_scene(tally->files[0], &scenes[0], error));
    TL_TRY(tl_recording_scene(tally->files[1], &scenes[1], error));
    TL_TRY(same_assets(tally, &assets_agree, error));
    const char *lines[2] = {0};
    if (find_other_lines(scenes, true, lines) ||
        (assets_agree && find_other_lines(scenes, false, lines))) {
        result->causes[result->cause_count++] = describe_lines(tally, scenes, lines);
    } else if (!assets_agree) {
        result->causes[result->cause_count++] = "the scenes read files with different contents";
    }
    return TL_OK;
}
