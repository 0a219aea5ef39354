#include "cli/rerun.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "cli/team.h"
#include "record/leader.h"

static tl_place place_of(const tl_rerun *rerun)
{
    return (tl_place){.file = rerun->info->path};
}

static tl_status check_output(const tl_rerun *rerun, const char *output, tl_error *error)
{
    if (strcmp(output, "-") == 0) {
        return tl_fail(error, TL_BAD_INPUT, "an HDF5 file cannot go to standard output; name one");
    }
    tl_buffer journal = {0};
    tl_buffer_print(&journal, "%s" TL_JOURNAL_SUFFIX, output);
    const bool same =
        tl_file_same(rerun->info->path, output) || tl_file_same(rerun->info->path, journal.bytes);
    tl_buffer_free(&journal);
    return !same ? TL_OK
                 : tl_fail_at(
                       error, TL_BAD_INPUT, place_of(rerun),
                       "the output would replace the recording itself; choose another with -o");
}

tl_status tl_rerun_open(const char *path, const char *output, tl_words folders, tl_rerun *rerun,
                        tl_error *error)
{
    *rerun = (tl_rerun){.folders = folders};
    for (size_t i = 0; i < folders.count; i++) {
        struct stat about;
        if (stat(folders.items[i], &about) != 0 || !S_ISDIR(about.st_mode)) {
            return tl_fail(error, TL_BAD_INPUT, "--assets needs a folder, and \"%s\" is none",
                           folders.items[i]);
        }
    }
    TL_TRY(tl_recording_open(path, &rerun->recording, error));
    rerun->info = tl_recording_info(rerun->recording);
    TL_TRY(tl_recording_frames(rerun->recording, &rerun->frames, error));
    TL_TRY(tl_recording_assets(rerun->recording, &rerun->assets, error));
    const int64_t *steps = rerun->frames.steps;
    for (size_t i = 0; i < rerun->frames.count; i++) {
        if (steps[i] <= (i > 0 ? steps[i - 1] : -1) || steps[i] > INT64_C(1) << 31) {
            return tl_fail_at(error, TL_BAD_INPUT, place_of(rerun),
                              "the file is damaged: /frames/step does not rise");
        }
    }
    TL_TRY(tl_recording_last_snapshot(rerun->recording, steps[0], &rerun->first_step, error));
    rerun->first_step = rerun->first_step > 0 ? rerun->first_step : 0;
    return output != NULL ? check_output(rerun, output, error) : TL_OK;
}

void tl_rerun_close(tl_rerun *rerun)
{
    tl_recording_close(rerun->recording);
    *rerun = (tl_rerun){0};
}

static tl_status read_asset(void *context, const char *path, uint64_t limit, tl_buffer *bytes,
                            tl_error *error)
{
    const tl_rerun *rerun = context;
    for (size_t i = 0; i < rerun->assets.count; i++) {
        if (strcmp(rerun->assets.names[i], path) == 0) {
            const size_t before = bytes->length;
            tl_status status =
                tl_assets_read(rerun->recording, &rerun->assets, i, rerun->folders, bytes, error);
            if (status == TL_OK && bytes->length - before > limit) {
                status = tl_fail(error, TL_BAD_INPUT, "it is too large");
            }
            if (status != TL_OK) {
                tl_buffer_truncate(bytes, before);
            }
            return status;
        }
    }
    return tl_fail(error, TL_BAD_INPUT,
                   "the recording does not hold it, and no path that it names is opened");
}

/* The scene's own warnings were given when it ran. */
static void print_diagnostics(const tl_scene *scene, const char *name)
{
    for (size_t i = 0; i < scene->diagnostic_count; i++) {
        const tl_diagnostic *item = &scene->diagnostics[i];
        if (!item->warning || (item->place.file != NULL && strcmp(item->place.file, name) != 0)) {
            tl_console_message(item->place, item->warning ? "warning" : "error", "%s",
                               item->message);
        }
    }
}

tl_status tl_rerun_scene(tl_rerun *rerun, const tl_scene_options *options, tl_scene *scene,
                         tl_error *error)
{
    const char *yaml = NULL;
    *scene = (tl_scene){0};
    TL_TRY(tl_recording_scene(rerun->recording, &yaml, error));
    /* Without a folder, so that its assets' names stay as they are. */
    const char *slash = strrchr(rerun->info->path, '/');
    tl_buffer name = {0};
    tl_buffer_print(&name, "%s(scene)", slash != NULL ? slash + 1 : rerun->info->path);
    const tl_scene_source source = {.path = name.bytes,
                                    .text = yaml,
                                    .length = strlen(yaml),
                                    .read = read_asset,
                                    .context = rerun};
    const tl_status status =
        tl_load_stored(source, options != NULL ? *options : (tl_scene_options){0}, scene);
    if (status != TL_OK) {
        print_diagnostics(scene, name.bytes);
    }
    tl_buffer_free(&name);
    error->message[0] = '\0';
    return status;
}

static void explain_revision(const tl_rerun *rerun, tl_error *error)
{
    const size_t length = strlen(error->message);
    if (rerun->info->physics_revision != TL_PHYSICS_REVISION) {
        snprintf(error->message + length, sizeof error->message - length,
                 "; it was recorded with physics_revision %" PRId64
                 " (talus %.40s), and this talus "
                 "has %d, which simulates differently",
                 rerun->info->physics_revision, rerun->info->talus_version, TL_PHYSICS_REVISION);
    } else {
        snprintf(error->message + length, sizeof error->message - length,
                 "; it has this talus's physics_revision, so it was changed, or recorded by a "
                 "build between releases");
    }
}

static tl_status blame_snapshot(const tl_rerun *rerun, int64_t step, tl_error *error)
{
    const tl_error cause = *error;
    tl_fail_at(error, cause.status, place_of(rerun),
               "the snapshot of step %" PRId64 " cannot be used: %.1500s", step, cause.message);
    if (cause.place[0] == '\0') { /* else the fault is the scene's or the machine's */
        explain_revision(rerun, error);
    }
    return cause.status;
}

tl_status tl_rerun_world(tl_rerun *rerun, const tl_scene *scene, tl_machine machine, int64_t step,
                         tl_world **world, tl_error *error)
{
    TL_TRY(tl_recording_last_snapshot(rerun->recording, step, &step, error));
    if (step <= 0) {
        return tl_leader_create(scene, machine, world, error);
    }
    tl_state_table state = {0};
    tl_status status = tl_recording_snapshot(rerun->recording, step, machine.ranks, &state, error);
    if (status == TL_OK && tl_leader_restore(scene, machine, &state, world, error) != TL_OK) {
        status = blame_snapshot(rerun, step, error);
    }
    tl_state_free(&state);
    return status;
}

tl_status tl_rerun_first_world(tl_rerun *rerun, const tl_scene *scene, tl_machine machine,
                               tl_world **world, tl_error *error)
{
    TL_TRY(tl_rerun_world(rerun, scene, machine, rerun->first_step, world, error));
    const int64_t step = tl_world_steps(*world);
    return step == 0 || tl_leader_begin_recording(*world, error) == TL_OK
               ? TL_OK
               : blame_snapshot(rerun, step, error);
}

static tl_status diverge(tl_rerun *rerun, const char *how, tl_error *error)
{
    const size_t frame = rerun->next;
    rerun->diverged = true;
    tl_fail_at(error, TL_DIFFERS, place_of(rerun),
               "the replay diverges at frame %zu (step %" PRId64 ", t = %.9g s): %.1500s", frame,
               rerun->frames.steps[frame], rerun->frames.times[frame], how);
    if (rerun->restores) {
        const size_t length = strlen(error->message);
        snprintf(error->message + length, sizeof error->message - length,
                 "; if it does not without --restore, talus leaves something out of its state");
    } else {
        explain_revision(rerun, error);
    }
    return TL_DIFFERS;
}

static tl_status check_frame(tl_rerun *rerun, tl_world *world, tl_error *error)
{
    const tl_frames *frames = &rerun->frames;
    const int64_t step = tl_world_steps(world);
    char how[128];
    while (rerun->next < frames->count && frames->steps[rerun->next] < step) {
        rerun->next++;
    }
    if (rerun->next < frames->count && frames->steps[rerun->next] == step) {
        const uint64_t hash = tl_leader_hash(world);
        if (hash != frames->hashes[rerun->next]) {
            snprintf(how, sizeof how,
                     "the file has the hash %016" PRIx64 ", and the replay %016" PRIx64,
                     frames->hashes[rerun->next], hash);
            return diverge(rerun, how, error);
        }
        rerun->next++;
        rerun->verified++;
    }
    if (rerun->next < frames->count && tl_world_finished(world)) {
        snprintf(how, sizeof how, "the replay has ended at step %" PRId64, step);
        return diverge(rerun, how, error);
    }
    return TL_OK;
}

tl_status tl_rerun_verify(tl_rerun *rerun, tl_world **world, tl_error *error)
{
    TL_TRY(check_frame(rerun, *world, error));
    if (rerun->restores && tl_leader_renew(world, error) != TL_OK) {
        const tl_error cause = *error;
        return tl_fail_at(error, TL_DIFFERS, place_of(rerun),
                          "the state after step %" PRId64 " cannot be restored: %.1500s",
                          tl_world_steps(*world), cause.message);
    }
    return TL_OK;
}

static tl_status take_steps(tl_rerun *rerun, tl_world **world, tl_progress *progress,
                            tl_error *error)
{
    const double start = tl_progress_clock();
    const int64_t first = tl_world_steps(*world);
    TL_TRY(tl_rerun_verify(rerun, world, error));
    while (tl_world_steps(*world) - first < progress->step_count) {
        if (tl_team_gather_signals()) {
            return tl_fail_at(error, TL_STOPPED, place_of(rerun),
                              "stopped by a signal while it was replayed");
        }
        if (tl_leader_step(*world, error) != TL_OK) {
            const tl_error cause = *error;
            return diverge(rerun, cause.message, error);
        }
        TL_TRY(tl_rerun_verify(rerun, world, error));
        tl_progress_update(progress, tl_world_steps(*world) - first, tl_progress_clock() - start);
    }
    return TL_OK;
}

tl_status tl_rerun_advance(tl_rerun *rerun, tl_world **world, int64_t step, bool quiet,
                           tl_error *error)
{
    tl_progress progress = {.stream = quiet ? NULL : stderr,
                            .columns = tl_console_columns(STDERR_FILENO),
                            .name = rerun->info->path,
                            .step_count = step - tl_world_steps(*world),
                            .step = rerun->info->step};
    const tl_status status = take_steps(rerun, world, &progress, error);
    tl_progress_erase(&progress);
    return status;
}
