#include "cli/sweep/summary.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "cli/console.h"
#include "cli/job_report.h"
#include "cli/signals.h"
#include "cli/sweep/folder.h"
#include "cli/sweep/tables.h"

typedef struct summary {
    const tl_sweep *sweep;
    tl_ledger *ledger;
    const tl_crew_account *account;
    uint64_t counts[TL_CASE_STATES];
    tl_case_state gravest;
    const char *table; /* NULL if none is written */
} summary;

static bool has_gone_wrong(const tl_ledger_entry *entry)
{
    return entry->state != TL_CASE_COMPLETE && entry->state != TL_CASE_PENDING;
}

/* Failures of earlier runs are listed again, as they decide the exit status too. */
static tl_status count_cases(summary *all, tl_notices *notices, tl_error *error)
{
    for (uint64_t i = 0; i < all->ledger->count; i++) {
        const tl_ledger_entry *entry = &all->ledger->entries[i];
        all->counts[entry->state]++;
        all->gravest = entry->state > all->gravest ? entry->state : all->gravest;
        if (has_gone_wrong(entry) && !entry->fresh) {
            tl_case_result result;
            TL_TRY(tl_ledger_get(all->ledger, i, &result, error));
            tl_notices_failure(notices, &result);
        }
    }
    if (all->account->stopped && all->gravest < TL_CASE_PENDING) {
        all->gravest = TL_CASE_PENDING; /* before a case could be tried again */
    }
    return TL_OK;
}

static void add_outcome(tl_json *json, const summary *all)
{
    const tl_sweep *sweep = all->sweep;
    tl_json_text(json, "input", sweep->scenes.name);
    tl_json_text(json, "output", sweep->folder);
    tl_json_text(json, "table", all->table);
    tl_json_text(json, "status", tl_case_state_name(all->gravest));
    tl_json_integer(json, "exit_status", tl_case_state_status(all->gravest));
    tl_json_flag(json, "stopped", all->account->stopped);
    tl_json_integer(json, "shard", sweep->shard.index);
    tl_json_integer(json, "shards", sweep->shard.count);
    tl_json_integer(json, "cases", all->ledger->count);
    tl_json_integer(json, "ran", all->account->ended);
    for (tl_case_state state = 0; state < TL_CASE_STATES; state++) {
        tl_json_integer(json, tl_case_state_name(state), all->counts[state]);
    }
}

static tl_status print_json(const summary *all, tl_error *error)
{
    tl_json json = {0};
    tl_json_open(&json, NULL, '{');
    add_outcome(&json, all);
    tl_json_open(&json, "failures", '[');
    for (uint64_t i = 0, listed = 0; i < all->ledger->count && listed < TL_MOST_ERRORS_SHOWN; i++) {
        tl_case_result result;
        if (!has_gone_wrong(&all->ledger->entries[i])) {
            continue;
        }
        if (tl_ledger_get(all->ledger, i, &result, error) != TL_OK) {
            tl_buffer_free(&json.text);
            return error->status;
        }
        tl_json_open(&json, NULL, '{');
        tl_json_integer(&json, "case", result.index);
        tl_json_text(&json, "status", tl_case_state_name(result.state));
        tl_json_text(&json, "message", result.message);
        tl_json_close(&json, '}');
        listed++;
    }
    tl_json_close(&json, ']');
    tl_json_close(&json, '}');
    return TL_OK;
}

static void print_text(const summary *all)
{
    tl_buffer counts = {0};
    for (tl_case_state state = 0; state < TL_CASE_STATES; state++) {
        if (all->counts[state] > 0) {
            tl_buffer_print(&counts, ", %" PRIu64 " %s", all->counts[state],
                            tl_case_state_name(state));
        }
    }
    tl_console_line("%s: %" PRIu64 " case%s%s",
                    all->table != NULL ? all->table : all->sweep->folder, all->ledger->count,
                    tl_console_plural(all->ledger->count), tl_buffer_text(&counts));
    tl_buffer_free(&counts);
}

static tl_status write_report(const summary *all, const char *path, tl_error *error)
{
    const tl_crew_account *account = all->account;
    tl_stopwatch own = {.on = true};
    tl_stopwatch_enter(&own, TL_STAGE_LOAD);
    tl_stopwatch watch = account->tally.watch;
    watch.since = (tl_times){own.since.wall, own.since.cpu + account->cpu_time};
    tl_json json = {.kept = true};
    tl_json_open(&json, NULL, '{');
    add_outcome(&json, all);
    tl_job_report_setting(&json, all->sweep->machine);
    tl_json_integer(&json, "parallel", (uint64_t)account->parallel);
    tl_json_integer(&json, "steps", (uint64_t)account->tally.steps);
    tl_json_integer(&json, "substeps", (uint64_t)account->tally.substeps);
    tl_json_integer(&json, "checkpoints", (uint64_t)account->tally.checkpoints);
    tl_json_integer(&json, "peak_memory", tl_job_peak_memory());
    tl_json_integer(&json, "worker_peak_memory", account->peak_memory);
    tl_job_report_times(&json, &watch);
    tl_json_close(&json, '}');
    tl_buffer_append_text(&json.text, "\n");
    const tl_status status = tl_file_save(path, true, json.text.bytes, json.text.length, error);
    tl_buffer_free(&json.text);
    return status;
}

static void tell_of_stop(const summary *all)
{
    const int number = tl_signals_caught();
    char cause[80] = "a signal";
    if (number != 0) {
        snprintf(cause, sizeof cause, "signal %d (%s)", number, strsignal(number));
    } else if (tl_stopwatch_elapsed() >= all->sweep->given->job.budget) {
        snprintf(cause, sizeof cause, "--budget");
    }
    tl_console_message((tl_place){.file = all->sweep->folder}, "note",
                       "stopped by %s; go on with --resume", cause);
}

static tl_status publish(const summary *all, tl_error *error)
{
    const tl_job_options *options = &all->sweep->given->job;
    TL_TRY(tl_ledger_sync(all->ledger, error));
    if (all->table != NULL) {
        TL_TRY(tl_sweep_write_table(all->ledger, all->table, error));
    }
    if (options->junit != NULL) {
        TL_TRY(tl_sweep_write_junit(all->ledger, all->counts, options->junit, error));
    }
    if (options->report != NULL) {
        TL_TRY(write_report(all, options->report, error));
    }
    if (all->account->stopped) {
        tell_of_stop(all);
    }
    if (!options->json && !options->quiet) {
        print_text(all);
    }
    return options->json ? print_json(all, error) : TL_OK;
}

tl_status tl_sweep_conclude(tl_ledger *ledger, tl_notices *notices, const tl_crew_account *account,
                            tl_error *error)
{
    const tl_sweep *sweep = ledger->sweep;
    tl_buffer path = {0};
    summary all = {.sweep = sweep, .ledger = ledger, .account = account};
    if (sweep->shard.count == 1 || !account->stopped) {
        all.table = tl_folder_table(sweep, &path);
    }
    if (sweep->shard.count == 1 && !sweep->given->merge) {
        tl_folder_prune(sweep);
    }
    const bool written =
        count_cases(&all, notices, error) == TL_OK && publish(&all, error) == TL_OK;
    tl_buffer_free(&path);
    return written ? tl_case_state_status(all.gravest) : TL_SYSTEM;
}
