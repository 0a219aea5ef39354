/* talus info: what a recording holds. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/json.h"
#include "record/series.h"

enum {
    MOST_LISTED = 12 /* of bodies or probes, in text */
};

typedef struct settings {
    bool series, scene, json;
} settings;

/* All is read before anything is printed, so that a damaged file prints only its error. */
typedef struct contents {
    const tl_run_info *run;
    tl_frames frames;
    const tl_attribute *parameters;
    const tl_recorded_body *bodies;
    const tl_recorded_fluid *fluids;
    const tl_recorded_probe *probes;
    const tl_expect_result *expects;
    const char *const *snapshots;
    size_t parameter_count, body_count, fluid_count, probe_count, expect_count, snapshot_count;
    double *particle_counts; /* [fluid_count] in the last frame */
    uint64_t event_count;
    int64_t dropped_events;
} contents;

static tl_status count_particles(tl_recording *recording, const char *fluid, double *count,
                                 tl_error *error)
{
    tl_buffer path = {0};
    tl_buffer_append_text(&path, "fluids.");
    tl_series_append_name(&path, fluid);
    tl_buffer_append_text(&path, ".count");
    tl_series series;
    const tl_status status = tl_series_read(recording, path.bytes, &series, error);
    *count = status == TL_OK && series.count > 0 ? series.values[series.count - 1] : 0;
    tl_series_free(&series);
    tl_buffer_free(&path);
    return status;
}

static tl_status read_contents(tl_recording *file, contents *all, tl_error *error)
{
    all->run = tl_recording_info(file);
    TL_TRY(tl_recording_frames(file, &all->frames, error));
    TL_TRY(tl_recording_attributes(file, "scene/parameters", &all->parameters,
                                   &all->parameter_count, error));
    TL_TRY(tl_recording_bodies(file, &all->bodies, &all->body_count, error));
    TL_TRY(tl_recording_fluids(file, &all->fluids, &all->fluid_count, error));
    TL_TRY(tl_recording_probes(file, &all->probes, &all->probe_count, error));
    TL_TRY(tl_recording_expects(file, &all->expects, &all->expect_count, error));
    TL_TRY(tl_recording_members(file, "snapshots", &all->snapshots, &all->snapshot_count, error));
    TL_TRY(tl_recording_event_count(file, &all->event_count, &all->dropped_events, error));
    all->particle_counts = tl_allocate(all->fluid_count, sizeof *all->particle_counts);
    for (size_t i = 0; i < all->fluid_count; i++) {
        TL_TRY(count_particles(file, all->fluids[i].name, &all->particle_counts[i], error));
    }
    return TL_OK;
}

static const char *compression_name(tl_compression_method method)
{
    return method == TL_COMPRESSION_ZSTD ? "zstd" : method == TL_COMPRESSION_GZIP ? "gzip" : "none";
}

/* A heading stands on the first of its rows only. */
static void print_row(const char *heading, size_t index, tl_buffer *text)
{
    tl_console_line("%-12s%s", index == 0 ? heading : "", tl_buffer_text(text));
    tl_buffer_truncate(text, 0);
}

static void print_status(const tl_run_info *run, tl_buffer *text)
{
    tl_buffer_append_text(text, tl_run_status_name(run->status));
    if (run->journal) {
        tl_buffer_append_text(text, run->running ? ": still running" : ": stopped before its end");
    } else if (run->message[0] != '\0') {
        tl_buffer_print(text, ": %s", run->message);
    }
    print_row("status", 0, text);
}

static void print_run(const contents *all, tl_buffer *text)
{
    const tl_run_info *run = all->run;
    tl_buffer_print(text, "%s, ", run->path);
    tl_text_bytes(text, (double)run->file_size);
    tl_buffer_print(text, ", compression %s", compression_name(run->compression));
    if (run->precision > 0) {
        tl_buffer_print(text, ", positions to %g m", run->precision);
    }
    print_row("file", 0, text);
    if (run->title[0] != '\0') {
        tl_console_line("%-12s%s", "title", run->title);
    }
    print_status(run, text);
    tl_console_line("%-12s%016" PRIx64, "hash", run->hash);
    tl_console_line("%-12stalus %s, format %" PRId64 ", physics revision %" PRId64, "made by",
                    run->talus_version, run->format_version, run->physics_revision);
    tl_console_line("%-12s%dD, %.9g s in steps of %.9g s, seed %" PRIu64, "scene", run->dimensions,
                    run->duration, run->step, run->seed);
    tl_console_line("%-12s%zu, from %.9g s to %.9g s", "frames", all->frames.count,
                    all->frames.times[0], all->frames.times[all->frames.count - 1]);
}

static void print_parameters(const contents *all, tl_buffer *text)
{
    for (size_t i = 0; i < all->parameter_count; i++) {
        const tl_attribute *parameter = &all->parameters[i];
        const bool numbers = parameter->text == NULL;
        const bool list = numbers && parameter->list;
        tl_buffer_print(text, "%s: %s", parameter->name,
                        list      ? "["
                        : numbers ? ""
                                  : parameter->text);
        for (size_t k = 0; numbers && k < parameter->count; k++) {
            tl_buffer_append_text(text, k > 0 ? ", " : "");
            tl_text_double(text, tl_scalar_value(parameter->type, parameter->values, k));
        }
        tl_buffer_append_text(text, list ? "]" : "");
        print_row("parameters", i, text);
    }
}

static void print_fluids(const contents *all, tl_buffer *text)
{
    for (size_t i = 0; i < all->fluid_count; i++) {
        const tl_recorded_fluid *fluid = &all->fluids[i];
        tl_buffer_print(text, "%s: %.0f particle%s, spacing %.9g m, %.9g kg/m³", fluid->name,
                        all->particle_counts[i], all->particle_counts[i] == 1 ? "" : "s",
                        fluid->spacing, fluid->density);
        print_row("fluids", i, text);
        for (int field = 0; field < TL_PARTICLE_FIELD_COUNT; field++) {
            if ((fluid->fields & (1U << field)) != 0) {
                tl_buffer_print(text, "%s%s", text->length > 0 ? ", " : "  ",
                                tl_particle_field_name((tl_particle_field)field));
            }
        }
        if (text->length > 0) {
            tl_buffer_print(text, " in %zu frame%s", fluid->frame_count,
                            tl_console_plural(fluid->frame_count));
            print_row("", 0, text);
        }
    }
}

static void print_rest(size_t count)
{
    if (count > MOST_LISTED) {
        tl_console_line("%-12sand %zu more", "", count - MOST_LISTED);
    }
}

static void print_text(const contents *all)
{
    tl_buffer text = {0};
    print_run(all, &text);
    print_parameters(all, &text);
    for (size_t i = 0; i < all->body_count && i < MOST_LISTED; i++) {
        tl_buffer_print(&text, "%s: %s", all->bodies[i].name, all->bodies[i].type);
        print_row("bodies", i, &text);
    }
    print_rest(all->body_count);
    print_fluids(all, &text);
    for (size_t i = 0; i < all->probe_count && i < MOST_LISTED; i++) {
        const tl_recorded_probe *probe = &all->probes[i];
        tl_buffer_print(&text, "%s: %s [%s], %zu sample%s", probe->name, probe->type, probe->units,
                        probe->sample_count, tl_console_plural(probe->sample_count));
        print_row("probes", i, &text);
    }
    print_rest(all->probe_count);
    tl_buffer_print(&text, "%" PRIu64, all->event_count);
    if (all->dropped_events > 0) {
        tl_buffer_print(&text, ", and %" PRId64 " only counted", all->dropped_events);
    }
    print_row("events", 0, &text);
    tl_console_line("%-12s%zu", "snapshots", all->snapshot_count);
    for (size_t i = 0; i < all->expect_count; i++) {
        tl_buffer_print(&text, "%s %s: measured %.6g", all->expects[i].passed ? "met" : "missed",
                        all->expects[i].text, all->expects[i].measured);
        print_row("expect", i, &text);
    }
    tl_buffer_free(&text);
}

static void add_run(tl_json *json, const contents *all)
{
    const tl_run_info *run = all->run;
    tl_json_text(json, "file", run->path);
    tl_json_integer(json, "bytes", run->file_size);
    tl_json_text(json, "title", run->title);
    tl_json_text(json, "status", tl_run_status_name(run->status));
    tl_json_flag(json, "running", run->running);
    tl_json_text(json, "message", run->message);
    tl_json_hash(json, "hash", run->hash);
    tl_json_text(json, "talus_version", run->talus_version);
    tl_json_number(json, "format_version", (double)run->format_version);
    tl_json_number(json, "physics_revision", (double)run->physics_revision);
    tl_json_text(json, "compression", compression_name(run->compression));
    tl_json_number(json, "precision", run->precision);
    tl_json_number(json, "dimensions", run->dimensions);
    tl_json_number(json, "step", run->step);
    tl_json_number(json, "duration", run->duration);
    tl_json_integer(json, "seed", run->seed);
    tl_json_integer(json, "frames", all->frames.count);
    tl_json_number(json, "start", all->frames.times[0]);
    tl_json_number(json, "time", all->frames.times[all->frames.count - 1]);
    tl_json_integer(json, "events", all->event_count);
    tl_json_number(json, "dropped_events", (double)all->dropped_events);
    tl_json_integer(json, "snapshots", all->snapshot_count);
}

static void add_parameter(tl_json *json, const tl_attribute *parameter)
{
    if (parameter->text != NULL) {
        tl_json_text(json, parameter->name, parameter->text);
    } else if (!parameter->list && parameter->count == 1) {
        tl_json_number(json, parameter->name,
                       tl_scalar_value(parameter->type, parameter->values, 0));
    } else {
        tl_json_open(json, parameter->name, '[');
        for (size_t k = 0; k < parameter->count; k++) {
            tl_json_number(json, NULL, tl_scalar_value(parameter->type, parameter->values, k));
        }
        tl_json_close(json, ']');
    }
}

static void add_fluid(tl_json *json, const tl_recorded_fluid *fluid, double count)
{
    tl_json_open(json, fluid->name, '{');
    tl_json_number(json, "count", count);
    tl_json_number(json, "spacing", fluid->spacing);
    tl_json_number(json, "density", fluid->density);
    tl_json_number(json, "particle_mass", fluid->particle_mass);
    tl_json_integer(json, "frames", fluid->frame_count);
    tl_json_open(json, "fields", '[');
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT; field++) {
        if ((fluid->fields & (1U << field)) != 0) {
            tl_json_text(json, NULL, tl_particle_field_name((tl_particle_field)field));
        }
    }
    tl_json_close(json, ']');
    tl_json_close(json, '}');
}

static void add_objects(tl_json *json, const contents *all)
{
    tl_json_open(json, "bodies", '{');
    for (size_t i = 0; i < all->body_count; i++) {
        tl_json_open(json, all->bodies[i].name, '{');
        tl_json_text(json, "type", all->bodies[i].type);
        tl_json_integer(json, "shapes", all->bodies[i].shape_count);
        tl_json_close(json, '}');
    }
    tl_json_close(json, '}');
    tl_json_open(json, "fluids", '{');
    for (size_t i = 0; i < all->fluid_count; i++) {
        add_fluid(json, &all->fluids[i], all->particle_counts[i]);
    }
    tl_json_close(json, '}');
    tl_json_open(json, "probes", '{');
    for (size_t i = 0; i < all->probe_count; i++) {
        tl_json_open(json, all->probes[i].name, '{');
        tl_json_text(json, "type", all->probes[i].type);
        tl_json_text(json, "units", all->probes[i].units);
        tl_json_integer(json, "samples", all->probes[i].sample_count);
        tl_json_close(json, '}');
    }
    tl_json_close(json, '}');
}

static void print_json(const contents *all)
{
    tl_json json = {0};
    tl_json_open(&json, NULL, '{');
    add_run(&json, all);
    tl_json_open(&json, "parameters", '{');
    for (size_t i = 0; i < all->parameter_count; i++) {
        add_parameter(&json, &all->parameters[i]);
    }
    tl_json_close(&json, '}');
    add_objects(&json, all);
    tl_json_open(&json, "expect", '[');
    for (size_t i = 0; i < all->expect_count; i++) {
        tl_json_open(&json, NULL, '{');
        tl_json_text(&json, "text", all->expects[i].text);
        tl_json_number(&json, "measured", all->expects[i].measured);
        tl_json_flag(&json, "passed", all->expects[i].passed);
        tl_json_close(&json, '}');
    }
    tl_json_close(&json, ']');
    tl_json_close(&json, '}');
}

static tl_status print_contents(tl_recording *recording, bool json, tl_error *error)
{
    contents all = {0};
    const tl_status status = read_contents(recording, &all, error);
    if (status == TL_OK) {
        (json ? print_json : print_text)(&all);
    }
    free(all.particle_counts);
    return status;
}

static void print_path(void *json, const char *path)
{
    if (json != NULL) {
        tl_json_text(json, NULL, path);
    } else {
        tl_console_line("%s", path);
    }
}

static tl_status print_series(tl_recording *recording, bool as_json, tl_error *error)
{
    tl_json json = {0};
    tl_json_open(&json, NULL, '[');
    const tl_status status = tl_series_list(recording, print_path, as_json ? &json : NULL, error);
    if (as_json && status == TL_OK) {
        tl_json_close(&json, ']');
    }
    tl_buffer_free(&json.text);
    return status;
}

static tl_status print_scene(tl_recording *recording, tl_error *error)
{
    const char *yaml = NULL;
    TL_TRY(tl_recording_scene(recording, &yaml, error));
    char *copy = tl_copy_text(yaml);
    tl_buffer text = {0};
    for (char *rest = copy; rest != NULL && *rest != '\0';) {
        tl_text_printable(&text, strsep(&rest, "\n"));
        tl_buffer_append_text(&text, "\n");
        tl_console_drain(&text);
    }
    tl_buffer_free(&text);
    free(copy);
    return TL_OK;
}

static tl_status run_info(const void *given, tl_words operands, tl_error *error)
{
    const settings *options = given;
    if (options->scene && (options->series || options->json)) {
        return tl_fail(error, TL_BAD_INPUT, "--scene does not go with --series or --json");
    }
    tl_recording *recording = NULL;
    TL_TRY(tl_recording_open(operands.items[0], &recording, error));
    const tl_status status = options->scene    ? print_scene(recording, error)
                             : options->series ? print_series(recording, options->json, error)
                                               : print_contents(recording, options->json, error);
    tl_recording_close(recording);
    return status;
}

static const tl_option options[] = {
    {"series", 0, TL_OPTION_FLAG, offsetof(settings, series),
     .help = "List the series that dump, plot and diff can name"},
    {"scene", 0, TL_OPTION_FLAG, offsetof(settings, scene), .help = "Print the scene as it ran"},
    TL_JSON_OPTION(offsetof(settings, json)),
};

const tl_command tl_command_info = {
    .name = "info",
    .summary = "Show what a recording holds",
    .usage = "FILE [OPTION]...",
    .description = "Shows a recording's status, hash, frames, bodies, fluids, probes and events. "
                   "It may be of a run in progress, or of one that was killed.",
    .examples = "talus info dam-break.h5\n"
                "talus info dam-break.h5 --series\n"
                "talus info dam-break.h5 --json | jq -r .status\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_RECORDING,
    .settings_size = sizeof(settings),
    .run = run_info,
};
