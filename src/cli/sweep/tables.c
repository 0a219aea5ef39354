#include "cli/sweep/tables.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/job_report.h"
#include "cli/value.h"

typedef void row_writer(const tl_sweep *sweep, const tl_case_result *result, tl_buffer *out);

/* `text` holds what comes before the rows, and is freed. Several may merge at once; any other
 * writer has the ledger's lock. */
static tl_status write_rows(tl_ledger *ledger, const char *path, tl_buffer *text,
                            row_writer *append, const char *ending, tl_error *error)
{
    tl_output_file file = {0};
    tl_status status =
        (ledger->file >= 0 ? tl_file_create_sole : tl_file_create)(&file, path, true, error);
    for (uint64_t i = 0; i < ledger->count && status == TL_OK; i++) {
        tl_case_result result;
        status = tl_ledger_get(ledger, i, &result, error);
        if (status == TL_OK) {
            append(ledger->sweep, &result, text);
            fwrite(text->bytes, 1, text->length, file.stream);
            tl_buffer_truncate(text, 0);
        }
    }
    if (status == TL_OK) {
        fprintf(file.stream, "%s%s", tl_buffer_text(text), ending);
        status = tl_file_commit(&file, error);
    }
    tl_file_discard(&file);
    tl_buffer_free(text);
    return status;
}

static void append_row(const tl_sweep *sweep, const tl_case_result *result, tl_buffer *out)
{
    tl_buffer_print(out, "%" PRIu64 ",%" PRIu64 ",", result->index, result->seed);
    for (size_t i = 0; i < sweep->cases.column_count; i++) {
        const char *text = tl_case_value_of(&sweep->cases.columns[i], result->index)->text;
        if (strchr(text, ' ') == NULL && tl_value_number(text, &(double){0})) {
            tl_buffer_append_text(out, text + (text[0] == '+'));
        } else {
            tl_text_csv(out, text);
        }
        tl_buffer_append_text(out, ",");
    }
    tl_buffer_print(out, "%s,", tl_case_state_name(result->state));
    if (tl_case_is_finished(result->state)) {
        tl_buffer_print(out, "%016" PRIx64, result->hash);
    }
    if (result->cells[0] != '\0') {
        tl_buffer_append_text(out, result->cells);
    } else {
        tl_collection_blanks(&sweep->collection, out);
    }
    tl_buffer_append_text(out, ",");
    tl_text_csv(out, result->message);
    tl_buffer_append_text(out, "\n");
}

tl_status tl_sweep_write_table(tl_ledger *ledger, const char *path, tl_error *error)
{
    const tl_sweep *sweep = ledger->sweep;
    tl_buffer text = {0};
    tl_buffer_append_text(&text, "case,seed,");
    for (size_t i = 0; i < sweep->cases.column_count; i++) {
        tl_text_csv(&text, sweep->cases.columns[i].path);
        tl_buffer_append_text(&text, ",");
    }
    tl_buffer_append_text(&text, "status,hash");
    tl_collection_header(&sweep->collection, &text);
    tl_buffer_append_text(&text, ",message\n");
    return write_rows(ledger, path, &text, append_row, "", error);
}

static void append_test(const tl_sweep *sweep, const tl_case_result *result, tl_buffer *out)
{
    const tl_case_state state = result->state;
    const char *verdict = state == TL_CASE_COMPLETE  ? NULL
                          : state == TL_CASE_MISSED  ? "failure"
                          : state == TL_CASE_PENDING ? "skipped"
                                                     : "error";
    tl_buffer name = {0};
    tl_case_describe(&sweep->cases, result->index, &name);
    tl_job_junit_case(out, sweep->scenes.name, name.bytes, verdict,
                      state == TL_CASE_PENDING ? "it has not run to its end" : result->message);
    tl_buffer_free(&name);
}

tl_status tl_sweep_write_junit(tl_ledger *ledger, const uint64_t *counts, const char *path,
                               tl_error *error)
{
    tl_buffer text = {0};
    tl_buffer_append_text(&text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                                 "  <testsuite name=\"");
    tl_text_xml(&text, ledger->sweep->scenes.name);
    tl_buffer_print(&text,
                    "\" tests=\"%" PRIu64 "\" failures=\"%" PRIu64 "\" errors=\"%" PRIu64
                    "\" skipped=\"%" PRIu64 "\">\n",
                    ledger->count, counts[TL_CASE_MISSED],
                    counts[TL_CASE_FAILED] + counts[TL_CASE_INVALID] + counts[TL_CASE_ABORTED],
                    counts[TL_CASE_PENDING]);
    return write_rows(ledger, path, &text, append_test, "  </testsuite>\n</testsuites>\n", error);
}
