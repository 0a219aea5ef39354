#include "cli/job_report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/team.h"

/* A job that is queued again writes over its last report, and so needs no --force for that. */
static bool may_replace(const char *path, int first_byte)
{
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rb") : NULL;
    if (file == NULL) {
        return true;
    }
    const int found = fgetc(file);
    fclose(file);
    return found == EOF || found == first_byte;
}

static bool is_same(const char *path, const char *other)
{
    return other != NULL && (strcmp(path, other) == 0 || tl_file_same(path, other));
}

static tl_status check_path(const tl_job *job, const char *path, int first_byte, tl_error *error)
{
    if (path == NULL) {
        return TL_OK;
    }
    if (is_same(path, job->input) || is_same(path, job->output)) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path},
                          "a report would replace the run's input or output; name another file");
    }
    return tl_file_check(path, job->options->force || may_replace(path, first_byte), error);
}

tl_status tl_job_check_reports(const tl_job *job, tl_error *error)
{
    const tl_job_options *options = job->options;
    if (options->report != NULL && is_same(options->report, options->junit)) {
        return tl_fail(error, TL_BAD_INPUT, "--report and --junit name the same file");
    }
    TL_TRY(check_path(job, options->report, '{', error));
    return check_path(job, options->junit, '<', error);
}

static void add_times(tl_json *json, tl_times times)
{
    tl_json_number(json, "wall_time", times.wall);
    tl_json_number(json, "cpu_time", times.cpu);
}

void tl_job_report_times(tl_json *json, const tl_stopwatch *watch)
{
    static const char *const names[TL_STAGE_COUNT] = {"load",   "start",      "simulate",
                                                      "record", "checkpoint", "assemble"};
    add_times(json, watch->since);
    tl_json_open(json, "stages", '{');
    for (int stage = 0; stage < TL_STAGE_COUNT; stage++) {
        tl_json_open(json, names[stage], '{');
        add_times(json, watch->stages[stage]);
        tl_json_close(json, '}');
    }
    tl_json_close(json, '}');
}

void tl_job_report_setting(tl_json *json, tl_machine machine)
{
    char host[256] = "";
    char date[32] = "";
    const time_t started = time(NULL) - (time_t)tl_stopwatch_elapsed();
    struct tm parts;
    gethostname(host, sizeof host - 1);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&started, &parts));
    tl_json_text(json, "talus_version", PACKAGE_VERSION);
    tl_json_text(json, "host", host);
    tl_json_text(json, "started", date);
    tl_json_integer(json, "threads", (uint64_t)tl_pool_size(machine.pool));
    tl_json_text(json, "instruction_set", tl_simd_name(machine.simd));
}

/* getrusage also counts what the process held before its exec, such as a large Python's memory. */
uint64_t tl_job_peak_memory(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    uint64_t kilobytes = (uint64_t)usage.ru_maxrss;
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status != NULL && fgets(line, sizeof line, status) != NULL;) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0) {
            kilobytes = strtoull(line + strlen("VmHWM:"), NULL, 10);
        }
    }
    if (status != NULL) {
        fclose(status);
    }
    return kilobytes * 1024;
}

static void append_report(const tl_job_account *account, tl_buffer *out)
{
    const tl_tally *tally = &account->tally;
    const tl_status status = account->status;
    tl_json json = {.kept = true};
    tl_json_open(&json, NULL, '{');
    tl_json_text(&json, "input", account->job->input);
    tl_json_text(&json, "output", account->job->output);
    tl_json_text(&json, "status",
                 tl_run_status_name(account->message == NULL ? TL_RUN_COMPLETE
                                    : status == TL_FAILED    ? TL_RUN_FAILED
                                                             : TL_RUN_PARTIAL));
    tl_json_integer(&json, "exit_status", status);
    tl_json_text(&json, "message", account->message != NULL ? account->message : "");
    tl_job_report_setting(&json, account->machine);
    tl_json_flag(&json, "resumed", account->resumed);
    tl_json_integer(&json, "first_step", (uint64_t)tally->first_step);
    tl_json_integer(&json, "steps", (uint64_t)tally->steps);
    tl_json_integer(&json, "substeps", (uint64_t)tally->substeps);
    tl_json_integer(&json, "checkpoints", (uint64_t)tally->checkpoints);
    tl_json_integer(&json, "peak_memory", tl_job_peak_memory());
    tl_job_report_times(&json, &tally->watch);
    tl_team_report(&json, account->machine);
    tl_json_close(&json, '}');
    tl_buffer_print(out, "%s\n", json.text.bytes);
    tl_buffer_free(&json.text);
}

void tl_job_junit_case(tl_buffer *xml, const char *suite, const char *name, const char *verdict,
                       const char *text)
{
    tl_buffer_append_text(xml, "    <testcase classname=\"");
    tl_text_xml(xml, suite);
    tl_buffer_append_text(xml, "\" name=\"");
    tl_text_xml(xml, name);
    tl_buffer_append_text(xml, "\">\n      <");
    tl_buffer_print(xml, verdict != NULL ? "%s message=\"" : "%s>",
                    verdict != NULL ? verdict : "system-out");
    tl_text_xml(xml, text);
    tl_buffer_print(xml, "%s\n    </testcase>\n", verdict != NULL ? "\"/>" : "</system-out>");
}

/* The run is a case of its own if it did not complete, or if there would be none. */
static void append_junit(const tl_job_account *account, tl_buffer *xml)
{
    const tl_model *model = &account->job->scene->model;
    const char *suite = account->job->input;
    const bool unfinished = account->message != NULL;
    const bool own_case = unfinished || model->expect_count == 0;
    const size_t judged = unfinished ? 0 : account->judged;
    size_t failures = 0;
    for (size_t i = 0; i < judged; i++) {
        failures += !account->results[i].passed;
    }
    tl_buffer_append_text(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                               "  <testsuite name=\"");
    tl_text_xml(xml, suite);
    tl_buffer_print(xml, "\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" skipped=\"%zu\">\n",
                    model->expect_count + own_case, failures, unfinished,
                    model->expect_count - judged);
    if (own_case) {
        tl_job_junit_case(xml, suite, "the run completes", unfinished ? "error" : NULL,
                          unfinished ? account->message : "");
    }
    for (size_t i = 0; i < model->expect_count; i++) {
        const char *verdict = i >= judged                  ? "skipped"
                              : account->results[i].passed ? NULL
                                                           : "failure";
        tl_job_junit_case(xml, suite, model->expects[i].text, verdict,
                          i < judged ? account->findings[i] : "the run did not complete");
    }
    tl_buffer_append_text(xml, "  </testsuite>\n</testsuites>\n");
}

static tl_status save(const tl_job_account *account, const char *path,
                      void (*append)(const tl_job_account *, tl_buffer *), tl_error *error)
{
    if (path == NULL) {
        return TL_OK;
    }
    /* Again, since the output may only now exist, under another spelling of its name. */
    if (is_same(path, account->job->output)) {
        return check_path(account->job, path, 0, error);
    }
    tl_buffer text = {0};
    append(account, &text);
    const tl_status status = tl_file_save(path, true, text.bytes, text.length, error);
    tl_buffer_free(&text);
    return status;
}

tl_status tl_job_write_reports(const tl_job_account *account, tl_error *error)
{
    TL_TRY(save(account, account->job->options->junit, append_junit, error));
    return save(account, account->job->options->report, append_report, error);
}
