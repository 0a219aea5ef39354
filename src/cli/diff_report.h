/* A comparison put into words, JSON or JUnit XML. */
#ifndef TALUS_CLI_DIFF_REPORT_H
#define TALUS_CLI_DIFF_REPORT_H

#include "base/buffer.h"
#include "record/compare.h"

typedef struct tl_diff_report {
    const char *names[2];
    const tl_comparison *comparison;
    tl_frames frames; /* of the first recording */
    bool tolerant;
} tl_diff_report;

void tl_diff_print_text(const tl_diff_report *report);
void tl_diff_print_json(const tl_diff_report *report);

/* A test case for each quantity. */
void tl_diff_append_junit(const tl_diff_report *report, tl_buffer *xml);

#endif
