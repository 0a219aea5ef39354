/* talus hash: the hashes of recordings, in the layout of sha256sum. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/hash_list.h"
#include "cli/json.h"
#include "record/recording.h"

typedef struct settings {
    const char *check;
    bool frames, quiet, json;
} settings;

static void warn_unless_complete(const tl_run_info *info)
{
    if (info->status != TL_RUN_COMPLETE) {
        tl_console_message((tl_place){.file = info->path}, "warning",
                           "the run %s; this is the hash of its last frame",
                           info->status == TL_RUN_FAILED ? "failed" : "has not ended");
    }
}

static void add_json(tl_json *json, const char *path, const tl_run_info *info,
                     const tl_frames *frames)
{
    tl_json_open(json, NULL, '{');
    tl_json_text(json, "file", path);
    tl_json_text(json, "status", tl_run_status_name(info->status));
    tl_json_hash(json, "hash", info->hash);
    if (frames->count > 0) {
        tl_json_open(json, "frames", '[');
        for (size_t i = 0; i < frames->count; i++) {
            tl_json_open(json, NULL, '{');
            tl_json_integer(json, "step", (uint64_t)frames->steps[i]);
            tl_json_number(json, "time", frames->times[i]);
            tl_json_hash(json, "hash", frames->hashes[i]);
            tl_json_close(json, '}');
        }
        tl_json_close(json, ']');
    }
    tl_json_close(json, '}');
}

/* `name` may be NULL: without it, two files' lists can be compared line by line. */
static void print_frames(const tl_frames *frames, const char *name)
{
    for (size_t i = 0; i < frames->count; i++) {
        tl_console_line("%016" PRIx64 "  %" PRId64 "  %.15g%s%s", frames->hashes[i],
                        frames->steps[i], frames->times[i], name != NULL ? "  " : "",
                        name != NULL ? name : "");
    }
}

static tl_status print_file(const settings *options, const char *path, bool alone, tl_json *json,
                            tl_error *error)
{
    tl_recording *recording = NULL;
    TL_TRY(tl_recording_open(path, &recording, error));
    const tl_run_info *info = tl_recording_info(recording);
    tl_frames frames = {0};
    const tl_status status =
        options->frames ? tl_recording_frames(recording, &frames, error) : TL_OK;
    if (status == TL_OK && options->json) {
        add_json(json, path, info, &frames);
    } else if (status == TL_OK && options->frames) {
        print_frames(&frames, alone ? NULL : path);
    } else if (status == TL_OK) {
        warn_unless_complete(info);
        tl_hash_list_print(info->hash, path);
    }
    tl_recording_close(recording);
    return status;
}

static tl_status graver(tl_status a, tl_status b)
{
    return a > b ? a : b;
}

static tl_status print_files(const settings *options, tl_words paths, tl_json *json,
                             tl_error *error)
{
    tl_status gravest = TL_OK;
    for (size_t i = 0; i < paths.count; i++) {
        const tl_status status = print_file(options, paths.items[i], paths.count == 1, json, error);
        if (status != TL_OK) {
            tl_console_error(error);
        }
        gravest = graver(gravest, status);
    }
    return gravest;
}

static tl_status check_entry(const settings *options, const tl_hash_entry *entry, tl_json *json,
                             tl_error *error)
{
    tl_recording *recording = NULL;
    tl_status status = tl_recording_open(entry->path, &recording, error);
    const tl_run_info *info = status == TL_OK ? tl_recording_info(recording) : NULL;
    if (info == NULL) {
        tl_console_error(error);
    } else {
        warn_unless_complete(info);
        status = info->hash == entry->hash ? TL_OK : TL_DIFFERS;
    }
    if (options->json) {
        tl_json_open(json, NULL, '{');
        tl_json_text(json, "file", entry->path);
        tl_json_hash(json, "expected", entry->hash);
        if (info != NULL) {
            tl_json_hash(json, "hash", info->hash);
        }
        tl_json_flag(json, "passed", status == TL_OK);
        tl_json_close(json, '}');
    } else if (status != TL_OK || !options->quiet) {
        tl_console_line("%s: %s", entry->path,
                        status == TL_OK ? "OK"
                        : info != NULL  ? "FAILED"
                                        : "FAILED open or read");
    }
    tl_recording_close(recording);
    return status;
}

static tl_status check_list(const settings *options, const tl_hash_list *list, tl_json *json,
                            tl_error *error)
{
    tl_status gravest = TL_OK;
    size_t failed = 0;
    for (size_t i = 0; i < list->count; i++) {
        const tl_status status = check_entry(options, &list->entries[i], json, error);
        failed += status != TL_OK;
        gravest = graver(gravest, status);
    }
    if (failed > 0) {
        tl_fail(error, gravest, "%zu of %zu file%s did not match", failed, list->count,
                tl_console_plural(list->count));
    }
    return gravest;
}

static tl_status check_usage(const settings *options, tl_words operands, tl_error *error)
{
    if (options->check != NULL && (operands.count > 0 || options->frames)) {
        return tl_fail(error, TL_BAD_INPUT, "--check takes one list, and no FILE or --frames");
    }
    if (options->check == NULL && options->quiet) {
        return tl_fail(error, TL_BAD_INPUT, "--quiet goes with --check");
    }
    if (options->check == NULL && operands.count == 0) {
        return tl_fail(error, TL_BAD_INPUT, "too few arguments; usage: talus hash FILE...");
    }
    return TL_OK;
}

static tl_status run_hash(const void *given, tl_words operands, tl_error *error)
{
    const settings *options = given;
    TL_TRY(check_usage(options, operands, error));
    tl_hash_list list = {0};
    tl_status status = TL_OK;
    if (options->check != NULL) {
        status = tl_hash_list_read(options->check, &list, error);
    }
    if (status == TL_OK) {
        tl_json json = {0};
        tl_json_open(&json, NULL, '[');
        status = options->check != NULL ? check_list(options, &list, &json, error)
                                        : print_files(options, operands, &json, error);
        if (options->json) {
            tl_json_close(&json, ']');
        }
        tl_buffer_free(&json.text);
    }
    tl_hash_list_free(&list);
    return status;
}

static const tl_option options[] = {
    {"check", 'c', TL_OPTION_FILE, offsetof(settings, check), "LIST",
     .help = "Verify the files in a list that this command printed; - is standard input"},
    {"frames", 0, TL_OPTION_FLAG, offsetof(settings, frames),
     .help = "Print the hash, step and time of every frame"},
    {"quiet", 'q', TL_OPTION_FLAG, offsetof(settings, quiet),
     .help = "With --check, leave out the files that match"},
    TL_JSON_OPTION(offsetof(settings, json)),
};

const tl_command tl_command_hash = {
    .name = "hash",
    .summary = "Print or verify the hash of a run's final state",
    .usage = "[--frames] FILE... | --check LIST",
    .description = "Prints the hash of each run's final state, laid out as sha256sum does. It does "
                   "not depend on threads, instruction set, compression or what was recorded.",
    .examples = "talus hash *.h5 > golden.txt\n"
                "talus hash --check golden.txt\n"
                "talus hash --frames dam-break.h5\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .most_operands = TL_ANY_NUMBER,
    .operand_kinds = TL_OPERAND_RECORDING,
    .settings_size = sizeof(settings),
    .run = run_hash,
};
