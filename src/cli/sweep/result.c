#include "cli/sweep/result.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum {
    FIELDS = 8 /* before the checksum */
};

static const struct {
    const char *name;
    tl_status status;
} states[TL_CASE_STATES] = {{"complete", TL_OK},     {"missed", TL_DIFFERS},
                            {"failed", TL_FAILED},   {"invalid", TL_BAD_INPUT},
                            {"pending", TL_STOPPED}, {"aborted", TL_SYSTEM}};

const char *tl_case_state_name(tl_case_state state)
{
    return states[state].name;
}

tl_status tl_case_state_status(tl_case_state state)
{
    return states[state].status;
}

tl_case_state tl_case_state_of(tl_status status)
{
    tl_case_state state = TL_CASE_COMPLETE;
    while (state < TL_CASE_ABORTED && states[state].status != status) {
        state++;
    }
    return state;
}

/* Control characters, and the sign that stands before their codes. */
static void append_escaped(tl_buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if ((unsigned char)*text < ' ' || *text == '\\') {
            tl_buffer_print(out, "\\%02x", (unsigned)*text);
        } else {
            tl_buffer_append(out, text, 1);
        }
    }
}

static const char *unescape(char *text)
{
    char *out = text;
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '\\' && at[1] != '\0' && at[2] != '\0') {
            *out++ = (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return text;
}

void tl_case_result_write(const tl_case_result *result, uint64_t key, tl_buffer *out)
{
    const size_t start = out->length;
    tl_buffer_print(out, "%" PRIu64 "\t%s\t%" PRIu64 "\t%016" PRIx64 "\t%" PRIx64 "\t%" PRIx64 "\t",
                    result->index, states[result->state].name, result->seed, result->hash,
                    result->assets, result->columns);
    append_escaped(out, result->cells);
    tl_buffer_append_text(out, "\t");
    append_escaped(out, result->message);
    tl_buffer_print(out, "\t%016" PRIx64 "\n", tl_mix_in_text(key, out->bytes + start));
}

bool tl_case_result_read(char *line, uint64_t key, tl_case_result *result)
{
    char *checksum = strrchr(line, '\t');
    if (checksum == NULL) {
        return false;
    }
    *checksum++ = '\0';
    if (strtoull(checksum, NULL, 16) != tl_mix_in_text(key, line)) {
        return false;
    }
    char *fields[FIELDS];
    for (int i = 0; i < FIELDS; i++) {
        if (line == NULL) {
            return false;
        }
        fields[i] = strsep(&line, "\t");
    }
    *result = (tl_case_result){.index = strtoull(fields[0], NULL, 10),
                               .seed = strtoull(fields[2], NULL, 10),
                               .hash = strtoull(fields[3], NULL, 16),
                               .assets = strtoull(fields[4], NULL, 16),
                               .columns = strtoull(fields[5], NULL, 16),
                               .cells = unescape(fields[6]),
                               .message = unescape(fields[7])};
    while (result->state < TL_CASE_STATES && strcmp(states[result->state].name, fields[1]) != 0) {
        result->state++;
    }
    return result->state < TL_CASE_STATES;
}
