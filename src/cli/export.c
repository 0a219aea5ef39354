/* talus export: a recording in another program's format. */
#include "view/export/export.h"

#include <math.h>
#include <stddef.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/machine.h"
#include "cli/progress.h"

enum {
    NOT_GIVEN = -1
};

typedef struct settings {
    const char *output;
    double at, from, to;
    bool surface, particles;
    tl_words only;
    int containers;
    double depth;
    int compression;
    int level;
    int threads;
    bool force, quiet;
} settings;

static const settings defaults = {
    .at = NAN,
    .from = NAN,
    .to = NAN,
    .depth = NAN,
    .containers = NOT_GIVEN,
    .compression = NOT_GIVEN,
};

static const char *const container_styles[] = {"frame", "whole", NULL};
static const char *const compressions[] = {[TL_COMPRESSION_ZSTD] = "zstd",
                                           [TL_COMPRESSION_GZIP] = "gzip",
                                           [TL_COMPRESSION_NONE] = "none",
                                           NULL};

static const tl_option options[] = {
    {"output", 'o', TL_OPTION_FILE, offsetof(settings, output), "OUT",
     .help = "Write here; the extension chooses the format"},
    {"at", 0, TL_OPTION_TIME, offsetof(settings, at), "T",
     .help = "Export only the frame nearest to this time"},
    {"from", 0, TL_OPTION_TIME, offsetof(settings, from), "T",
     .help = "Export the frames from this time on"},
    {"to", 0, TL_OPTION_TIME, offsetof(settings, to), "T",
     .help = "Export the frames up to this time"},
    {"surface", 0, TL_OPTION_FLAG, offsetof(settings, surface),
     .help = "Export each fluid as a smooth, closed mesh in place of its particles"},
    {"particles", 0, TL_OPTION_FLAG, offsetof(settings, particles),
     .help = "With --surface, export the particles too"},
    {"only", 0, TL_OPTION_LIST, offsetof(settings, only), "NAME",
     .help = "Export only this body, deformable or fluid, and its parts; may be repeated"},
    {"containers", 0, TL_OPTION_CHOICE, offsetof(settings, containers), "STYLE",
     .choices = container_styles,
     .help = "Show a 3D container as its floor and edges (frame, the default), or with its whole "
             "walls, of glass where the format has materials"},
    {"depth", 0, TL_OPTION_NUMBER, offsetof(settings, depth), "METRES", .least = 0, .most = 1e6,
     .help = "Give the meshes of a 2D scene this depth; 0 leaves them flat. Default: 1"},
    {"compression", 0, TL_OPTION_CHOICE, offsetof(settings, compression), "METHOD",
     .choices = compressions, .help = "For .h5: compress with this method"},
    {"level", 0, TL_OPTION_INTEGER, offsetof(settings, level), "N", .least = 1, .most = 22,
     .help = "With --compression: 1 to 22 for zstd, 1 to 9 for gzip"},
    TL_THREADS_OPTION(offsetof(settings, threads)),
    TL_FORCE_OPTION(offsetof(settings, force)),
    {"quiet", 'q', TL_OPTION_FLAG, offsetof(settings, quiet), .help = "Print nothing but errors"},
};

/* The first option given that is about geometry, or NULL. */
static const char *geometry_option(const settings *given)
{
    return given->surface                   ? "--surface"
           : given->particles               ? "--particles"
           : given->only.count > 0          ? "--only"
           : given->containers != NOT_GIVEN ? "--containers"
           : !isnan(given->depth)           ? "--depth"
                                            : NULL;
}

static tl_status check_options(const settings *given, tl_export_format format, tl_error *error)
{
    if (!isnan(given->at) && !(isnan(given->from) && isnan(given->to))) {
        return tl_fail(error, TL_BAD_INPUT, "give either --at, or --from and --to");
    }
    if (given->from > given->to) {
        return tl_fail(error, TL_BAD_INPUT, "--from is later than --to");
    }
    if (format == TL_EXPORT_H5 && geometry_option(given) != NULL) {
        return tl_fail(error, TL_BAD_INPUT, "%s does not apply to .h5, which copies the recording",
                       geometry_option(given));
    }
    if (format != TL_EXPORT_H5 && (given->compression != NOT_GIVEN || given->level != 0)) {
        return tl_fail(error, TL_BAD_INPUT, "%s applies only to .h5",
                       given->compression != NOT_GIVEN ? "--compression" : "--level");
    }
    if (given->level != 0 &&
        (given->compression == NOT_GIVEN || given->compression == TL_COMPRESSION_NONE)) {
        return tl_fail(error, TL_BAD_INPUT, "--level needs --compression zstd or gzip");
    }
    if (format == TL_EXPORT_PLY && given->surface && given->particles) {
        return tl_fail(error, TL_BAD_INPUT, "a .ply file holds particles or a surface, not both");
    }
    return TL_OK;
}

static tl_status check_dimensions(const settings *given, const tl_run_info *info, tl_error *error)
{
    const tl_place place = {.file = info->path};
    if (info->dimensions == 3 && !isnan(given->depth)) {
        return tl_fail_at(error, TL_BAD_INPUT, place, "is 3D, and --depth applies only to 2D");
    }
    if (info->dimensions == 2 && given->containers != NOT_GIVEN) {
        return tl_fail_at(error, TL_BAD_INPUT, place, "is 2D, and --containers applies only to 3D");
    }
    return TL_OK;
}

typedef struct meter {
    tl_progress progress;
    double start;
} meter;

static void show_progress(void *context, size_t done, size_t total, double span)
{
    meter *shown = context;
    shown->progress.step_count = (int64_t)total;
    shown->progress.step = span / (double)total;
    tl_progress_update(&shown->progress, (int64_t)done, tl_progress_clock() - shown->start);
}

static tl_status export_recording(const settings *given, tl_export_format format,
                                  tl_recording *recording, tl_pool *pool, tl_error *error)
{
    const tl_run_info *info = tl_recording_info(recording);
    TL_TRY(check_dimensions(given, info, error));
    meter shown = {{.stream = given->quiet ? NULL : stderr,
                    .columns = tl_console_columns(STDERR_FILENO),
                    .name = given->output},
                   tl_progress_clock()};
    const tl_export_options how = {
        .path = given->output,
        .format = format,
        .force = given->force,
        .at = given->at,
        .from = given->from,
        .to = given->to,
        .pool = pool,
        .particles = given->particles || !given->surface,
        .surface = given->surface,
        .whole_containers = given->containers == 1,
        .depth = isnan(given->depth) ? 1 : given->depth,
        .only = given->only.items,
        .only_count = given->only.count,
        .progress = show_progress,
        .progress_context = &shown,
        .recompress = given->compression != NOT_GIVEN,
        .compression = given->compression != NOT_GIVEN ? (tl_compression_method)given->compression
                                                       : info->compression,
        .compression_level = given->level,
    };
    const tl_status status = tl_export(recording, &how, error);
    tl_progress_erase(&shown.progress);
    if (status == TL_OK && info->status != TL_RUN_COMPLETE && !given->quiet) {
        tl_console_message((tl_place){.file = info->path}, "note",
                           "the run %s; the export is from the frames so far",
                           info->status == TL_RUN_FAILED ? "failed" : "has not ended");
    }
    return status;
}

static tl_status run(const void *untyped, tl_words operands, tl_error *error)
{
    const settings *given = untyped;
    if (given->output == NULL) {
        return tl_fail(error, TL_BAD_INPUT, "name the output with -o, such as -o run.vtkhdf");
    }
    tl_export_format format = TL_EXPORT_H5;
    TL_TRY(tl_export_format_of(given->output, &format, error));
    TL_TRY(check_options(given, format, error));
    tl_recording *recording = NULL;
    TL_TRY(tl_recording_open(operands.items[0], &recording, error));
    tl_machine machine;
    tl_status status = tl_machine_open(given->threads, &machine, error);
    if (status == TL_OK) {
        status = export_recording(given, format, recording, machine.pool, error);
    }
    tl_machine_close(&machine);
    tl_recording_close(recording);
    return status;
}

const tl_command tl_command_export = {
    .name = "export",
    .summary = "Convert a recording for ParaView or Blender, or recompress or cut it",
    .usage = "FILE -o OUT",
    .description =
        "Writes a recording, or a run in progress, in the format that OUT's extension names: "
        ".vtkhdf or .pvd for ParaView, .usda or .glb for Blender, .obj or .ply for one frame, or "
        ".h5 for a copy with other compression or fewer frames.\n"
        "An .obj or .ply file holds the last frame, or the one --at a time. With --from or --to, "
        "each frame gets a numbered file: OUT_0000.obj, OUT_0001.obj and so on.",
    .examples = "talus export dam.h5 -o dam.vtkhdf\n"
                "talus export dam.h5 -o dam.glb --surface\n"
                "talus export dam.h5 -o splash.ply --surface --at 0.8\n"
                "talus export dam.h5 -o short.h5 --from 1 --to 2 --compression gzip\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .operand_kinds = TL_OPERAND_RECORDING,
    .settings_size = sizeof(settings),
    .defaults = &defaults,
    .run = run,
};
