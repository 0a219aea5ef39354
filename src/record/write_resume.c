/* Takes up the streams of a recording where a run goes on from it. */
#include <stdlib.h>

#include "record/clusters.h"
#include "record/observers.h"
#include "record/reading.h"
#include "record/table.h"
#include "record/waters.h"
#include "record/write_bodies.h"
#include "record/write_deformables.h"
#include "record/write_events.h"
#include "record/write_joints.h"
#include "record/write_steps.h"
#include "record/write_steps_parts.h"

/* The value `back` rows before the last of a column of whole numbers; -1 if there is none. */
static tl_status read_from_end(tl_recording *source, const char *group, const tl_quantity *quantity,
                               uint64_t back, int64_t *value, tl_error *error)
{
    uint64_t rows = TL_ANY_ROWS;
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_reading_need(source, group, quantity, &rows, &dataset, error));
    *value = -1;
    return rows > back ? tl_recording_read(source, dataset, rows - 1 - back, 1, value, error)
                       : TL_OK;
}

/* Of a column of offsets: where the rows that are kept end, and how many follow them. */
static tl_status find_end(tl_recording *source, const char *group, const tl_quantity *quantity,
                          uint64_t unwanted, int64_t *end, uint64_t *beyond, tl_error *error)
{
    int64_t all = 0;
    TL_TRY(read_from_end(source, group, quantity, 0, &all, error));
    TL_TRY(read_from_end(source, group, quantity, unwanted, end, error));
    *beyond = (uint64_t)all - (uint64_t)*end;
    return *end >= 0 && *end <= all
               ? TL_OK
               : tl_store_damaged(source->store, error, "the offsets of /%s fall", group);
}

static tl_status resume_fluid(tl_step_writer *writer, tl_recording *source, size_t index,
                              uint64_t unwanted_frames, bool unwanted_particles, tl_error *error)
{
    tl_fluid_writer *fluid = &writer->fluids[index];
    const char *group = tl_step_writer_path(writer, "fluids", writer->model->fluids[index].name);
    int64_t last = 0;
    TL_TRY(read_from_end(source, group, &tl_particle_frame_column, 0, &last, error));
    const uint64_t unwanted =
        unwanted_particles && (uint64_t)last + 1 == tl_recording_info(source)->frame_count;
    uint64_t rows = 0;
    TL_TRY(
        find_end(source, group, &tl_particle_offset_column, unwanted, &fluid->rows, &rows, error));
    tl_table_leave_out(&fluid->tally, unwanted_frames);
    tl_stream_leave_out(fluid->frame, unwanted);
    tl_stream_leave_out(fluid->offset, unwanted);
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT; field++) {
        if (fluid->fields[field] != NULL) {
            tl_stream_leave_out(fluid->fields[field], rows);
        }
    }
    for (int kind = 0; kind < fluid->wet_count; kind++) {
        TL_TRY(tl_wet_writer_resume(&fluid->wet[kind], source, index, unwanted_frames, error));
    }
    return TL_OK;
}

static tl_status resume_contacts(tl_step_writer *writer, tl_recording *source, uint64_t unwanted,
                                 tl_error *error)
{
    uint64_t rows = 0;
    TL_TRY(find_end(source, "contacts", &tl_contact_offset_column, unwanted, &writer->contact_count,
                    &rows, error));
    tl_stream_leave_out(writer->contact_offset, unwanted);
    tl_table_leave_out(&writer->contacts, rows);
    return TL_OK;
}

static tl_status copy_snapshots(tl_step_writer *writer, tl_recording *source, int64_t last,
                                tl_error *error)
{
    const char *const *names = NULL;
    size_t count = 0;
    TL_TRY(tl_recording_members(source, "snapshots", &names, &count, error));
    for (size_t i = 0; i < count; i++) {
        if (strtoll(names[i], NULL, 10) <= last) {
            TL_TRY(tl_journal_copy(writer->journal, source->store,
                                   tl_step_writer_path(writer, "snapshots", names[i]), error));
        }
    }
    return TL_OK;
}

tl_status tl_step_writer_resume(tl_step_writer *writer, tl_recording *source, const tl_world *world,
                                tl_error *error)
{
    const int64_t step = tl_world_steps(world);
    const uint64_t frames = tl_recording_info(source)->frame_count;
    const tl_dues due = tl_dues_at(&writer->output, world);
    int64_t last_frame = 0;
    TL_TRY(
        read_from_end(source, "frames", &tl_frame_columns[TL_FRAME_STEP], 0, &last_frame, error));
    /* Only a shorter run can have ended here, and that is never taken up in its own journal. */
    const bool ended = last_frame == step && frames > 1 &&
                       tl_recording_info(source)->duration <
                           (double)writer->model->step_count * writer->model->step;
    const uint64_t unwanted = ended && !due.frame;
    writer->frame_count = (int64_t)(frames - unwanted);
    tl_table_leave_out(&writer->frames, unwanted);
    tl_table_leave_out(&writer->totals, unwanted);
    tl_table_leave_out(&writer->wheels, unwanted);
    tl_observer_writer_resume(&writer->observers, unwanted);
    TL_TRY(tl_body_writer_resume(writer->bodies, source, world, unwanted, error));
    TL_TRY(tl_joint_writer_resume(&writer->joints, source, unwanted, error));
    TL_TRY(tl_deformable_writer_resume(writer->deformables, source, unwanted, error));
    if (writer->contact_offset != NULL) {
        TL_TRY(resume_contacts(writer, source, unwanted, error));
    }
    for (size_t i = 0; i < writer->model->fluid_count; i++) {
        TL_TRY(resume_fluid(writer, source, i, unwanted, ended && !due.particles, error));
    }
    TL_TRY(tl_water_writer_resume(writer->waters, source, unwanted, error));
    TL_TRY(tl_cluster_writer_resume(writer->clusters, source, unwanted, error));
    TL_TRY(tl_event_writer_resume(writer->events, source, error));
    TL_TRY(tl_journal_adopt(writer->journal, source->store, error));
    return copy_snapshots(writer, source, step - (ended && !due.snapshot), error);
}
