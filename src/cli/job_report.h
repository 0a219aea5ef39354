/* The files that tell of a job besides its recording: --report and --junit. */
#ifndef TALUS_CLI_JOB_REPORT_H
#define TALUS_CLI_JOB_REPORT_H

#include "cli/job.h"
#include "cli/json.h"
#include "cli/simulate.h"

typedef struct tl_job_account {
    const tl_job *job;
    tl_machine machine;
    tl_status status;
    const char *message;             /* why it did not complete; else NULL */
    const tl_expect_result *results; /* [judged] */
    const char *const *findings;     /* [judged] */
    size_t judged;
    bool resumed;
    tl_tally tally;
} tl_job_account;

/* Refuses paths that cannot be written, or that hold something else than such a file. */
tl_status tl_job_check_reports(const tl_job *job, tl_error *error);

/* Writes those that the options ask for. */
tl_status tl_job_write_reports(const tl_job_account *account, tl_error *error);

/* Parts of those files, which a sweep's have too. */
void tl_job_report_setting(tl_json *json, tl_machine machine);
void tl_job_report_times(tl_json *json, const tl_stopwatch *watch);
uint64_t tl_job_peak_memory(void); /* bytes, of this process */

/* `verdict` is an element's name, or NULL for a case that passed. */
void tl_job_junit_case(tl_buffer *xml, const char *suite, const char *name, const char *verdict,
                       const char *text);

#endif
