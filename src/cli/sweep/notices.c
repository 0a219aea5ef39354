#include "cli/sweep/notices.h"

#include <ctype.h>

#include "base/random.h"
#include "cli/console.h"
#include "cli/sweep/folder.h"

static void say(tl_notices *notices, uint64_t index, const char *place, const char *kind,
                const char *verb, const char *text)
{
    tl_buffer name = {0};
    tl_case_describe(&notices->sweep->cases, index, &name);
    tl_progress_erase(&notices->progress);
    tl_console_message((tl_place){.file = place}, kind, "%s%s: %s", name.bytes, verb, text);
    tl_buffer_free(&name);
}

void tl_notices_failure(tl_notices *notices, const tl_case_result *result)
{
    static const char *const verbs[TL_CASE_STATES] = {
        [TL_CASE_COMPLETE] = "",           [TL_CASE_MISSED] = "",
        [TL_CASE_FAILED] = " failed",      [TL_CASE_INVALID] = " is invalid",
        [TL_CASE_PENDING] = " is pending", [TL_CASE_ABORTED] = " was aborted"};
    const tl_sweep *sweep = notices->sweep;
    tl_buffer path = {0};
    if (++notices->failures <= TL_MOST_ERRORS_SHOWN) {
        say(notices, result->index, tl_folder_case(sweep, result->index, &path), "error",
            verbs[result->state], result->message);
    } else if (notices->failures == TL_MOST_ERRORS_SHOWN + 1) {
        tl_progress_erase(&notices->progress);
        tl_console_message((tl_place){.file = tl_folder_table(sweep, &path)}, "note",
                           "further failures are listed only here");
    }
    tl_buffer_free(&path);
}

/* Warnings that differ only in their numbers are one. */
static uint64_t hash_words(const char *text)
{
    uint64_t hash = 0;
    for (; *text != '\0'; text++) {
        hash = isalpha((unsigned char)*text) ? tl_mix_in(hash, (unsigned char)*text) : hash;
    }
    return hash;
}

void tl_notices_warning(tl_notices *notices, uint64_t index, const char *place, const char *text)
{
    const uint64_t hash = hash_words(text);
    for (size_t i = 0; i < notices->warning_count; i++) {
        if (notices->warnings[i] == hash) {
            return;
        }
    }
    if (notices->warning_count < TL_MOST_CASE_WARNINGS) {
        notices->warnings[notices->warning_count++] = hash;
        say(notices, index, place[0] != '\0' ? place : NULL, "warning",
            notices->sweep->cases.count > 1 ? ", and perhaps others" : "", text);
    }
}
