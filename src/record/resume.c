#include "record/resume.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "record/checkpoint.h"
#include "record/journal_scan.h"
#include "record/leader.h"
#include "record/likeness.h"
#include "record/read_state.h"
#include "record/reading.h"
#include "record/recorder_parts.h"
#include "record/write_scene.h"

/* The sources are tried from the furthest on: a journal that has ended, the checkpoints, the
 * output. A damaged one is passed over; one of another run ends the search. */
typedef struct search {
    const tl_resume_request *request;
    tl_resumption *found;
    tl_claim claim;   /* until the recorder takes it */
    bool own_journal; /* the earlier one is of this run */
    bool refused;     /* the last failure was another run's file, not damage */
    bool warned;
    bool has_output;
} search;

static void warn(search *s, tl_error *warning, const char *consequence)
{
    const size_t length = strlen(warning->message);
    snprintf(warning->message + length, sizeof warning->message - length, "; %s", consequence);
    s->request->warn(warning);
    s->warned = true;
    *warning = (tl_error){0};
}

static tl_status compare(search *s, tl_recording *recording, tl_likeness *likeness, tl_error *error)
{
    TL_TRY(tl_likeness_find(recording, s->request->scene, s->request->first_step, likeness, error));
    s->refused = *likeness == TL_OTHER_RUN;
    return s->refused ? TL_BAD_INPUT : TL_OK;
}

static tl_status open_journal(const search *s, uint64_t size, tl_recording **recording,
                              tl_error *error)
{
    const char *name = s->claim.journal_path;
    const int file = fcntl(s->claim.earlier, F_DUPFD_CLOEXEC, 0);
    if (file < 0) {
        return tl_file_fail_to_write(name, errno, TL_SYSTEM, error);
    }
    return tl_recording_adopt_part(file, name, size, recording, error);
}

/* `journal` is NULL for a new one, unless the run has `ended`. */
static tl_recorder *hand_over(search *s, tl_journal *journal, bool ended)
{
    const tl_resume_request *request = s->request;
    tl_destination destination = request->destination;
    destination.force |= s->has_output;
    if (journal != NULL || ended) {
        tl_claim_keep_earlier(&s->claim);
    }
    tl_recorder *recorder =
        tl_recorder_make(request->scene, &destination, s->claim, request->machine.pool);
    s->claim = TL_NO_CLAIM;
    recorder->has_frame = journal != NULL || ended;
    recorder->journal = journal;
    if (!recorder->has_frame) {
        tl_recorder_start_journal(recorder);
    }
    return s->found->recorder = recorder;
}

/* Goes on from `source`, which ends at the world's step: in `journal`, or else in a new one. */
static tl_status go_on(search *s, tl_recording *source, tl_journal *journal, tl_error *error)
{
    tl_recorder *recorder = hand_over(s, journal, false);
    tl_world *world = s->found->world;
    s->found->point = TL_RESUME_AT_STEP;
    tl_recorder_begin(recorder, world);
    TL_TRY(tl_step_writer_resume(recorder->steps, source, world, error));
    return journal != NULL ? tl_recorder_flush(recorder, error)
                           : tl_recorder_checkpoint(recorder, world, error);
}

static tl_status restore(search *s, const tl_state_table *state, uint64_t hash, const char *name,
                         tl_error *error)
{
    const tl_resume_request *request = s->request;
    tl_world **world = &s->found->world;
    tl_status status = tl_leader_restore(request->scene, request->machine, state, world, error);
    if (status == TL_OK && tl_leader_hash(*world) != hash) {
        tl_leader_destroy(*world);
        *world = NULL;
        status = tl_fail(error, TL_BAD_INPUT, "the saved state does not have its hash");
    }
    /* A fault with a place is the scene's or the machine's, and would stop a new start too. */
    if (status == TL_BAD_INPUT && error->place[0] == '\0') {
        snprintf(error->place, sizeof error->place, "%s", name);
    } else if (status == TL_BAD_INPUT) {
        status = error->status = TL_SYSTEM;
    }
    return status;
}

/* An earlier release may have left out datasets, whose past only a new start can give. Drops the
 * world then. */
static tl_status check_datasets(search *s, tl_recording *source, tl_error *error)
{
    const tl_model *model = &s->request->scene->model;
    tl_journal *journal = tl_journal_rehearsal(s->request->machine.pool);
    tl_step_writer *writer = tl_step_writer_create(journal, model, model->output, s->found->world);
    const char *lack = NULL;
    tl_status status = tl_journal_find_lack(journal, source->store, &lack, error);
    if (status == TL_OK && lack != NULL) {
        status = tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = source->info.path},
                            "it was recorded without /%s, which this talus writes", lack);
    }
    tl_step_writer_destroy(writer);
    tl_journal_destroy(journal);
    if (status != TL_OK) {
        tl_leader_destroy(s->found->world);
        s->found->world = NULL;
    }
    return status;
}

static tl_status go_on_from_checkpoint(search *s, tl_checkpoint_slot slot, tl_error *error)
{
    const tl_resume_request *request = s->request;
    const char *name = s->claim.checkpoints[slot];
    tl_checkpoint checkpoint;
    const tl_seal *seal = &checkpoint.seal;
    tl_journal *journal = NULL;
    tl_recording *source = NULL;
    tl_likeness likeness = TL_OTHER_RUN;
    tl_status status = tl_checkpoint_read(name, request->machine.ranks, &checkpoint, error);
    if (status == TL_OK) {
        status = tl_journal_reopen(s->claim.earlier, s->claim.journal_path, seal,
                                   tl_write_codec(&request->scene->model.output),
                                   request->machine.pool, &journal, error);
    }
    status = status ? status : open_journal(s, seal->size + seal->rest_size, &source, error);
    status = status ? status : compare(s, source, &likeness, error);
    status = status ? status : restore(s, &checkpoint.state, checkpoint.hash, name, error);
    tl_state_free(&checkpoint.state);
    status = status ? status : check_datasets(s, source, error);
    status = status ? status : tl_claim_promote(&s->claim, slot, error);
    /* Another version may number its datasets otherwise. */
    if (status != TL_OK || likeness != TL_SAME_RUN ||
        strcmp(source->info.talus_version, PACKAGE_VERSION) != 0) {
        tl_journal_destroy(journal);
        journal = NULL;
    }
    status = status ? status : go_on(s, source, journal, error);
    tl_recording_close(source);
    return status;
}

static bool is_damage(const search *s, tl_status status)
{
    return status == TL_BAD_INPUT && !s->refused && s->found->recorder == NULL;
}

static tl_status try_checkpoints(search *s, tl_error *error)
{
    for (int slot = 0; slot < TL_CHECKPOINT_SLOTS && s->found->recorder == NULL; slot++) {
        const char *name = s->claim.checkpoints[slot];
        if (access(name, F_OK) != 0) {
            continue;
        }
        const tl_status status = go_on_from_checkpoint(s, (tl_checkpoint_slot)slot, error);
        if (!is_damage(s, status)) {
            return status;
        }
        if (slot == TL_CHECKPOINT_NEW) { /* a run was killed while it wrote that */
            *error = (tl_error){0};
        } else {
            tl_buffer consequence = {0};
            tl_buffer_print(&consequence, "passing over %s", name);
            warn(s, error, consequence.bytes);
            tl_buffer_free(&consequence);
        }
    }
    return TL_OK;
}

static tl_status read_last_state(tl_recording *source, tl_ranks *ranks, tl_state_table *state,
                                 tl_error *error)
{
    uint64_t rows = source->info.frame_count;
    const tl_dataset *steps = NULL;
    int64_t step = 0;
    TL_TRY(
        tl_reading_need(source, "frames", &tl_frame_columns[TL_FRAME_STEP], &rows, &steps, error));
    TL_TRY(tl_recording_read(source, steps, rows - 1, 1, &step, error));
    char group[32];
    snprintf(group, sizeof group, "snapshots/%" PRId64, step);
    return tl_read_state(source->store, group, ranks, state, error);
}

/* From the last snapshot of a run that has ended. */
static tl_status extend(search *s, tl_recording *source, tl_error *error)
{
    tl_state_table state = {0};
    tl_status status = read_last_state(source, s->request->machine.ranks, &state, error);
    if (status == TL_OK) {
        status = restore(s, &state, source->info.hash, source->info.path, error);
        s->refused = status == TL_BAD_INPUT;
    }
    tl_state_free(&state);
    if (s->refused) { /* it is whole, so a new start would replace it with other results */
        const tl_error cause = *error;
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = source->info.path},
                          "cannot resume: %.1500s, so it was changed, or recorded by a talus that "
                          "simulates differently" TL_RESUME_ADVICE,
                          cause.message);
    }
    status = status ? status : check_datasets(s, source, error);
    if (is_damage(s, status)) {
        warn(s, error, "it cannot be extended");
        return TL_OK;
    }
    return status ? status : go_on(s, source, NULL, error);
}

static tl_status check_payload(tl_store *store, const tl_listed_entry *listed, tl_error *error)
{
    tl_buffer payload = {0};
    const tl_status status = tl_journal_payload(store, listed, &payload, error);
    tl_buffer_free(&payload);
    return status;
}

static tl_status use_journal(search *s, tl_recording *source, tl_error *error)
{
    tl_likeness likeness = TL_OTHER_RUN;
    TL_TRY(compare(s, source, &likeness, error));
    s->own_journal = true;
    if (source->info.status == TL_RUN_PARTIAL) {
        return TL_OK;
    }
    TL_TRY(tl_journal_scan(source->store, check_payload, error));
    if (likeness == TL_SAME_RUN) {
        s->found->point = TL_RESUME_AT_ASSEMBLY;
        hand_over(s, NULL, true);
        return TL_OK;
    }
    return source->info.status == TL_RUN_COMPLETE ? extend(s, source, error) : TL_OK;
}

static tl_status try_journal(search *s, tl_error *error)
{
    tl_recording *source = NULL;
    tl_status status = open_journal(s, UINT64_MAX, &source, error);
    status = source != NULL ? use_journal(s, source, error) : status;
    tl_recording_close(source);
    if (!is_damage(s, status)) {
        return status;
    }
    if (strstr(error->message, "damaged") != NULL) { /* not one that has yet to get a frame */
        warn(s, error, "looking for a checkpoint before the damage");
    }
    *error = (tl_error){0};
    return TL_OK;
}

static tl_status use_output(search *s, tl_recording *source, tl_error *error)
{
    tl_likeness likeness = TL_OTHER_RUN;
    TL_TRY(compare(s, source, &likeness, error));
    if (likeness == TL_SAME_RUN && source->info.status != TL_RUN_PARTIAL) {
        s->found->point = TL_RESUME_DONE;
        return TL_OK;
    }
    const bool claimed = s->claim.journal >= 0;
    return claimed && source->info.status == TL_RUN_COMPLETE ? extend(s, source, error) : TL_OK;
}

static tl_status try_output(search *s, tl_error *error)
{
    tl_recording *source = NULL;
    tl_status status = tl_recording_open(s->request->destination.path, &source, error);
    status = status ? status : use_output(s, source, error);
    tl_recording_close(source);
    /* A run that was forced over another's output leaves that in place until it ends. */
    if (status == TL_BAD_INPUT && s->found->recorder == NULL &&
        (s->own_journal || s->request->destination.force)) {
        *error = (tl_error){0};
        return TL_OK;
    }
    return status;
}

static tl_status try_earlier_run(search *s, tl_error *error)
{
    tl_status status = try_journal(s, error);
    if (status == TL_OK && s->found->recorder == NULL) {
        status = try_checkpoints(s, error);
    }
    if (s->refused && s->request->destination.force) {
        *error = (tl_error){0};
        s->refused = false;
        return TL_OK;
    }
    return status;
}

static tl_status look(search *s, tl_error *error)
{
    const tl_resume_request *request = s->request;
    tl_resumption *found = s->found;
    tl_destination wanted = request->destination;
    wanted.force = wanted.resume = true;
    /* Before any claim, so that a finished run needs no right to write. */
    if (access(wanted.path, F_OK) == 0 && !tl_claim_finds_journal(&wanted)) {
        TL_TRY(try_output(s, error));
        if (found->point == TL_RESUME_DONE) {
            return TL_OK;
        }
    }
    TL_TRY(tl_claim_take(&s->claim, &wanted, error));
    s->has_output = access(wanted.path, F_OK) == 0;
    if (s->claim.earlier >= 0) {
        TL_TRY(try_earlier_run(s, error));
    }
    if (found->recorder == NULL && s->has_output) {
        TL_TRY(try_output(s, error));
    }
    if (found->point == TL_RESUME_DONE && s->own_journal) {
        tl_claim_keep_earlier(&s->claim); /* to remove it: its run was killed just as it ended */
    }
    if (found->recorder != NULL || found->point == TL_RESUME_DONE) {
        return TL_OK;
    }
    if (s->warned) {
        tl_fail_at(error, TL_OK, (tl_place){.file = wanted.path}, "no checkpoint can be used");
        warn(s, error, "the run starts again");
    }
    return tl_recorder_check(hand_over(s, NULL, false), error);
}

tl_status tl_resume(const tl_resume_request *request, tl_resumption *found, tl_error *error)
{
    *found = (tl_resumption){0};
    search s = {.request = request, .found = found, .claim = TL_NO_CLAIM};
    const tl_status status = look(&s, error);
    tl_claim_release(&s.claim, false);
    return status;
}
