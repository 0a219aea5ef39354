#include "cli/diff_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/json.h"

enum {
    MOST_LISTED = 12 /* quantities, in text */
};

/* The first frame that is not before the first difference; a probe may differ between frames. */
static size_t first_frame(const tl_diff_report *report)
{
    const double time = report->comparison->first_time;
    const size_t frame = tl_frames_nearest(&report->frames, time);
    const bool early = report->frames.times[frame] < time * (1 - 1e-12);
    return early && frame + 1 < report->frames.count ? frame + 1 : frame;
}

/* Most values are floats, whose digits as a double are noise. */
static void append_value(tl_buffer *out, double value)
{
    if (fabs(value) < 1e7 && (double)(float)value == value) {
        tl_text_float(out, (float)value);
    } else {
        tl_text_double(out, value);
    }
}

static void describe_pair(tl_buffer *out, const tl_compared *quantity, const tl_difference *pair)
{
    const bool pure = strcmp(quantity->units, "1") == 0;
    tl_buffer_append_text(out, pair->column);
    if (pair->particle >= 0) {
        tl_buffer_print(out, " of %s %" PRId64, quantity->item, pair->particle);
    }
    tl_buffer_print(out, " at %.9g s: ", pair->time);
    append_value(out, pair->values[0]);
    tl_buffer_append_text(out, " against ");
    append_value(out, pair->values[1]);
    tl_buffer_print(out, "%s%s", pure ? "" : " ", pure ? "" : quantity->units);
}

static void describe_quantity(tl_buffer *out, const tl_compared *quantity)
{
    if (quantity->differing > 0) {
        tl_buffer_print(out, "%" PRIu64 " of %" PRIu64 " values from %.9g s, by up to %.3g",
                        quantity->differing, quantity->count, quantity->first.time,
                        quantity->worst.gap);
        if (strcmp(quantity->units, "1") != 0) {
            tl_buffer_print(out, " %s", quantity->units);
        }
    }
    if (quantity->note != NULL) {
        tl_buffer_print(out, "%s%s", quantity->differing > 0 ? "; " : "", quantity->note);
    }
}

static const tl_compared *worst_quantity(const tl_comparison *comparison)
{
    for (size_t i = 0; i < comparison->differing; i++) {
        if (comparison->quantities[i].differing > 0) {
            return &comparison->quantities[i];
        }
    }
    return NULL;
}

static void print_first_and_worst(const tl_diff_report *report, tl_buffer *text)
{
    const tl_comparison *comparison = report->comparison;
    const tl_compared *first = comparison->first;
    const tl_compared *worst = worst_quantity(comparison);
    if (first == NULL) {
        tl_console_line("%s and %s differ%s", report->names[0], report->names[1],
                        comparison->frame_count > 0 ? ", though all that both have agrees" : "");
        return;
    }
    const size_t frame = first_frame(report);
    tl_console_line("%s and %s differ from frame %zu (step %" PRId64 ", %.9g s)", report->names[0],
                    report->names[1], frame, report->frames.steps[frame],
                    report->frames.times[frame]);
    if (first->first.time == comparison->first_time) {
        describe_pair(text, first, &first->first);
    } else {
        tl_buffer_print(text, "%s: %s", first->path, first->note);
    }
    tl_console_line("first: %s", text->bytes);
    if (worst != NULL) {
        tl_buffer_truncate(text, 0);
        describe_pair(text, worst, &worst->worst);
        tl_console_line("worst: %s", text->bytes);
    }
}

void tl_diff_print_text(const tl_diff_report *report)
{
    const tl_comparison *comparison = report->comparison;
    if (comparison->differing == 0) {
        char from[48] = "";
        if (comparison->start > 0) {
            snprintf(from, sizeof from, "from %.9g s ", comparison->start);
        }
        tl_console_line("%s and %s %s in %zu frame%s, %sto %.9g s", report->names[0],
                        report->names[1], report->tolerant ? "agree" : "are the same",
                        comparison->frame_count, tl_console_plural(comparison->frame_count), from,
                        comparison->end);
        return;
    }
    tl_buffer text = {0};
    print_first_and_worst(report, &text);
    for (size_t i = 0; i < comparison->cause_count; i++) {
        tl_console_line("cause: %s", comparison->causes[i]);
    }
    for (size_t i = 0; i < comparison->differing && i < MOST_LISTED; i++) {
        tl_buffer_truncate(&text, 0);
        describe_quantity(&text, &comparison->quantities[i]);
        tl_console_line("  %s: %s", comparison->quantities[i].path, text.bytes);
    }
    if (comparison->differing > MOST_LISTED) {
        tl_console_line("  and %zu more, which --json lists", comparison->differing - MOST_LISTED);
    }
    tl_buffer_free(&text);
}

static void add_pair(tl_json *json, const char *key, const char *item, const tl_difference *pair)
{
    tl_json_open(json, key, '{');
    tl_json_number(json, "time", pair->time);
    tl_json_text(json, "column", pair->column);
    if (pair->particle >= 0) {
        tl_json_integer(json, item, (uint64_t)pair->particle);
    }
    tl_json_number(json, "a", pair->values[0]);
    tl_json_number(json, "b", pair->values[1]);
    tl_json_close(json, '}');
}

static void add_quantity(tl_json *json, const tl_compared *quantity)
{
    tl_json_open(json, NULL, '{');
    tl_json_text(json, "quantity", quantity->path);
    tl_json_text(json, "units", quantity->units);
    tl_json_integer(json, "compared", quantity->count);
    tl_json_integer(json, "differing", quantity->differing);
    if (quantity->differing > 0) {
        add_pair(json, "first", quantity->item, &quantity->first);
        add_pair(json, "worst", quantity->item, &quantity->worst);
    }
    tl_json_text(json, "note", quantity->note);
    tl_json_close(json, '}');
}

void tl_diff_print_json(const tl_diff_report *report)
{
    const tl_comparison *comparison = report->comparison;
    tl_json json = {0};
    tl_json_open(&json, NULL, '{');
    tl_json_text(&json, "a", report->names[0]);
    tl_json_text(&json, "b", report->names[1]);
    tl_json_flag(&json, "same", comparison->differing == 0);
    tl_json_integer(&json, "frames", comparison->frame_count);
    tl_json_number(&json, "from", comparison->start);
    tl_json_number(&json, "until", comparison->end);
    tl_json_number(&json, "first_time", comparison->first_time);
    tl_json_number(&json, "first_frame",
                   comparison->first != NULL ? (double)first_frame(report) : (double)NAN);
    tl_json_open(&json, "causes", '[');
    for (size_t i = 0; i < comparison->cause_count; i++) {
        tl_json_text(&json, NULL, comparison->causes[i]);
    }
    tl_json_close(&json, ']');
    tl_json_open(&json, "differences", '[');
    for (size_t i = 0; i < comparison->differing; i++) {
        add_quantity(&json, &comparison->quantities[i]);
        tl_console_drain(&json.text);
    }
    tl_json_close(&json, ']');
    tl_json_close(&json, '}');
}

static void append_failure(const tl_comparison *comparison, const tl_compared *quantity,
                           tl_buffer *xml)
{
    tl_buffer text = {0};
    describe_quantity(&text, quantity);
    tl_buffer_append_text(xml, "      <failure message=\"");
    tl_text_xml(xml, text.bytes);
    tl_buffer_append_text(xml, "\">");
    tl_buffer_truncate(&text, 0);
    if (quantity->differing > 0) {
        tl_buffer_append_text(&text, "first: ");
        describe_pair(&text, quantity, &quantity->first);
        tl_buffer_append_text(&text, "\nworst: ");
        describe_pair(&text, quantity, &quantity->worst);
        tl_buffer_append_text(&text, "\n");
    }
    for (size_t i = 0; i < comparison->cause_count; i++) {
        tl_buffer_print(&text, "cause: %s\n", comparison->causes[i]);
    }
    tl_text_xml(xml, text.bytes);
    tl_buffer_append_text(xml, "</failure>\n");
    tl_buffer_free(&text);
}

void tl_diff_append_junit(const tl_diff_report *report, tl_buffer *xml)
{
    const tl_comparison *comparison = report->comparison;
    tl_buffer_append_text(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                               "  <testsuite name=\"talus diff ");
    tl_text_xml(xml, report->names[0]);
    tl_buffer_append_text(xml, " ");
    tl_text_xml(xml, report->names[1]);
    tl_buffer_print(xml, "\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n", comparison->count,
                    comparison->differing);
    for (size_t i = 0; i < comparison->count; i++) {
        const tl_compared *quantity = &comparison->quantities[i];
        tl_buffer_append_text(xml, "    <testcase classname=\"");
        tl_text_xml(xml, report->names[1]);
        tl_buffer_append_text(xml, "\" name=\"");
        tl_text_xml(xml, quantity->path);
        if (tl_compared_differs(quantity)) {
            tl_buffer_append_text(xml, "\">\n");
            append_failure(comparison, quantity, xml);
            tl_buffer_append_text(xml, "    </testcase>\n");
        } else {
            tl_buffer_append_text(xml, "\"/>\n");
        }
    }
    tl_buffer_append_text(xml, "  </testsuite>\n</testsuites>\n");
}
