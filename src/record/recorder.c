#define _GNU_SOURCE
#include "record/recorder.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "record/assembly.h"
#include "record/checkpoint.h"
#include "record/leader.h"
#include "record/reading.h"
#include "record/recorder_parts.h"
#include "record/table.h"
#include "record/write_scene.h"
#include "record/write_steps.h"

/* A commit writes rows that their whole chunk will write again, so the next one waits this many
 * times as long as it took, within these seconds. When they fall does not change the output. */
static const double commit_patience = 100;
static const double least_commit_gap = 0.02;
static const double most_commit_gap = 1;

static double wall_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *tl_recorder_journal(const tl_recorder *recorder)
{
    return recorder->claim.journal_path != NULL ? recorder->claim.journal_path : recorder->path;
}

static tl_status cannot_write(const char *name, int cause, tl_error *error)
{
    tl_file_fail_to_write(name, cause, TL_SYSTEM, error);
    return TL_SYSTEM;
}

tl_status tl_recorder_check(const tl_recorder *recorder, tl_error *error)
{
    const int cause = tl_journal_failure(recorder->journal);
    return cause == 0 ? TL_OK : cannot_write(tl_recorder_journal(recorder), cause, error);
}

tl_recorder *tl_recorder_make(const tl_scene *scene, const tl_destination *destination,
                              tl_claim claim, tl_pool *pool)
{
    tl_recorder *recorder = tl_allocate(1, sizeof *recorder);
    recorder->scene = scene;
    recorder->path = tl_copy_text(destination->path);
    recorder->force = destination->force;
    recorder->pool = pool;
    recorder->output = scene->model.output;
    recorder->claim = claim;
    return recorder;
}

void tl_recorder_start_journal(tl_recorder *recorder)
{
    recorder->journal = tl_journal_create(recorder->claim.journal,
                                          tl_write_codec(&recorder->output), recorder->pool);
}

tl_status tl_recorder_create(const tl_scene *scene, const tl_destination *destination,
                             tl_pool *pool, tl_recorder **recorder, tl_error *error)
{
    *recorder = NULL;
    tl_claim claim;
    TL_TRY(tl_claim_take(&claim, destination, error));
    tl_recorder *started = tl_recorder_make(scene, destination, claim, pool);
    tl_recorder_start_journal(started);
    const tl_status status = tl_recorder_check(started, error);
    if (status != TL_OK) {
        tl_recorder_destroy(started);
        return status;
    }
    *recorder = started;
    return TL_OK;
}

tl_status tl_recorder_flush(tl_recorder *recorder, tl_error *error)
{
    if (recorder->steps == NULL) {
        return TL_OK;
    }
    const double start = wall_time();
    tl_step_writer_settle(recorder->steps);
    tl_journal_commit(recorder->journal);
    const double end = wall_time();
    TL_TRY(tl_recorder_check(recorder, error));
    TL_TRY(tl_claim_settle(&recorder->claim, error));
    recorder->has_frame = true;
    recorder->frame_waits = false;
    recorder->commit_due =
        end + tl_clamp(commit_patience * (end - start), least_commit_gap, most_commit_gap);
    return TL_OK;
}

tl_status tl_recorder_checkpoint(tl_recorder *recorder, tl_world *world, tl_error *error)
{
    tl_claim *claim = &recorder->claim;
    tl_step_writer_settle(recorder->steps);
    const tl_seal seal = tl_journal_seal(recorder->journal);
    if (!claim->settled) { /* a journal that failed so early must not replace one */
        TL_TRY(tl_recorder_check(recorder, error));
    }
    if (fsync(claim->journal) != 0 && errno != EINVAL) {
        return cannot_write(claim->journal_path, errno, error);
    }
    TL_TRY(tl_checkpoint_write(claim->checkpoints[TL_CHECKPOINT_NEW], &seal, world, recorder->pool,
                               error));
    TL_TRY(tl_claim_settle(claim, error));
    recorder->has_frame = true;
    TL_TRY(tl_claim_promote(claim, TL_CHECKPOINT_NEW, error));
    return tl_recorder_check(recorder, error);
}

void tl_recorder_begin(tl_recorder *recorder, const tl_world *world)
{
    tl_write_scene(recorder->journal, recorder->scene, &recorder->output);
    recorder->steps =
        tl_step_writer_create(recorder->journal, &recorder->scene->model, recorder->output, world);
}

tl_status tl_recorder_take(tl_recorder *recorder, tl_world *world, tl_error *error)
{
    if (recorder->steps == NULL) {
        tl_recorder_begin(recorder, world);
    }
    recorder->frame_waits |= tl_step_writer_take(recorder->steps, world);
    if (recorder->frame_waits && (!recorder->has_frame || wall_time() >= recorder->commit_due)) {
        return tl_recorder_flush(recorder, error);
    }
    return tl_recorder_check(recorder, error);
}

tl_status tl_recorder_read(tl_recorder *recorder, tl_recording **recording, tl_error *error)
{
    *recording = NULL;
    TL_TRY(tl_recorder_flush(recorder, error));
    const int file = fcntl(recorder->claim.journal, F_DUPFD_CLOEXEC, 0);
    if (file < 0) {
        return cannot_write(tl_recorder_journal(recorder), errno, error);
    }
    return tl_recording_adopt(file, tl_recorder_journal(recorder), recording, error);
}

static void write_outcome(tl_recorder *recorder, const tl_outcome *outcome)
{
    tl_journal *journal = recorder->journal;
    tl_table verdicts =
        tl_table_make(tl_verdict_columns, TL_VERDICT_COLUMNS, recorder->scene->model.dimensions);
    for (size_t i = 0; i < outcome->expect_count; i++) {
        tl_table_text(&verdicts, TL_VERDICT_TEXT, outcome->expects[i].text);
        tl_table_number(&verdicts, TL_VERDICT_MEASURED, outcome->expects[i].measured);
        tl_table_integer(&verdicts, TL_VERDICT_PASSED, outcome->expects[i].passed);
    }
    tl_table_put(&verdicts, journal, "expect");
    const tl_run_status status = outcome->failed ? TL_RUN_FAILED : TL_RUN_COMPLETE;
    tl_journal_attribute(journal, "", tl_attribute_text("status", tl_run_status_name(status)));
    tl_journal_attribute(journal, "", tl_attribute_text("message", outcome->message));
}

tl_status tl_recorder_finish(tl_recorder *recorder, const tl_outcome *outcome, tl_error *error)
{
    assert(recorder->has_frame);
    if (recorder->journal != NULL) {
        write_outcome(recorder, outcome);
    }
    tl_recording *recording = NULL;
    TL_TRY(tl_recorder_read(recorder, &recording, error));
    const tl_assembly assembly = {.source = recording->store,
                                  .codec = tl_write_codec(&recorder->output),
                                  .pool = recorder->pool,
                                  .sole = true};
    const tl_status status = tl_assembly_write(&assembly, recorder->path, recorder->force, error);
    tl_recording_close(recording);
    if (status != TL_OK) {
        const size_t length = strlen(error->message);
        snprintf(error->message + length, sizeof error->message - length,
                 "; the run is kept in %s, from which --resume or talus export can make the file",
                 tl_recorder_journal(recorder));
        return error->status = TL_SYSTEM;
    }
    TL_TRY(tl_claim_sync_folder(recorder->path, error));
    tl_claim_release(&recorder->claim, false);
    return TL_OK;
}

void tl_recorder_discard(tl_recorder *recorder)
{
    tl_claim_release(&recorder->claim, false);
}

void tl_recorder_destroy(tl_recorder *recorder)
{
    if (recorder == NULL) {
        return;
    }
    tl_step_writer_destroy(recorder->steps);
    tl_journal_destroy(recorder->journal);
    tl_claim_release(&recorder->claim, recorder->has_frame);
    free(recorder->path);
    free(recorder);
}

tl_status tl_recorder_start_of(const tl_scene *scene, const char *name, unsigned fields,
                               tl_machine machine, tl_recording **recording, tl_error *error)
{
    const tl_output_def output = {.every = 1,
                                  .particles_every = 1,
                                  .particle_fields = fields,
                                  .compression = TL_COMPRESSION_NONE};
    *recording = NULL;
    tl_world *world = NULL;
    TL_TRY(tl_leader_create(scene, machine, &world, error));
    tl_claim claim = TL_NO_CLAIM;
    claim.journal = memfd_create("talus", MFD_CLOEXEC);
    tl_recorder *recorder =
        tl_recorder_make(scene, &(tl_destination){.path = name}, claim, machine.pool);
    recorder->output = output;
    tl_recorder_start_journal(recorder);
    tl_status status = tl_recorder_take(recorder, world, error);
    tl_leader_destroy(world);
    if (status == TL_OK) {
        status = tl_recorder_read(recorder, recording, error);
    }
    tl_recorder_destroy(recorder);
    return status;
}
