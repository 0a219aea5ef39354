/* What holds a recording's bodies to each other: joints and contacts. */
#include "record/clusters.h"
#include "record/reading.h"

static tl_status load_joints(tl_recording *recording, tl_error *error)
{
    uint64_t count = recording->joint_count;
    void *columns[TL_JOINT_COLUMNS] = {0};
    TL_TRY(tl_reading_load_all(recording, "joints", tl_joint_columns,
                               count > 0 ? TL_JOINT_COLUMNS : 0, &count, columns, error));
    tl_recorded_joint *joints = tl_arena_allocate(&recording->store->arena, count, sizeof *joints);
    for (size_t i = 0; i < count; i++) {
        const int64_t *bodies = (const int64_t *)columns[TL_JOINT_COLUMN_BODIES] + 2 * i;
        if ((uint64_t)bodies[0] + 1 > recording->body_count ||
            (uint64_t)bodies[1] + 1 > recording->body_count) {
            return tl_store_damaged(recording->store, error,
                                    "/joints/bodies reaches beyond the bodies");
        }
        joints[i] =
            (tl_recorded_joint){.name = ((const char **)columns[TL_JOINT_COLUMN_NAME])[i],
                                .type = ((const char **)columns[TL_JOINT_COLUMN_TYPE])[i],
                                .broke = ((const double *)columns[TL_JOINT_COLUMN_BROKE])[i]};
        for (int side = 0; side < 2; side++) {
            const int column = TL_JOINT_COLUMN_FIRST_ANCHOR + side;
            joints[i].bodies[side] = bodies[side];
            joints[i].anchors[side] = tl_quantity_vector(
                &tl_joint_columns[column], recording->info.dimensions, columns[column], i);
        }
    }
    recording->joints = joints;
    return TL_OK;
}

tl_status tl_recording_joints(tl_recording *recording, const tl_recorded_joint **joints,
                              size_t *count, tl_error *error)
{
    if (recording->joints == NULL) {
        TL_TRY(load_joints(recording, error));
    }
    *joints = recording->joints;
    *count = recording->joint_count;
    return TL_OK;
}

tl_status tl_recording_contact_offsets(tl_recording *recording, const uint64_t **offsets,
                                       tl_error *error)
{
    const tl_dataset *dataset = NULL;
    TL_TRY(tl_recording_find(recording, "contacts/offset", &dataset, error));
    if (dataset != NULL && recording->contact_offsets == NULL) {
        uint64_t rows = TL_ANY_ROWS;
        for (size_t i = 0; i < TL_CONTACT_COLUMNS; i++) {
            TL_TRY(tl_reading_need(recording, "contacts", &tl_contact_columns[i], &rows, &dataset,
                                   error));
        }
        TL_TRY(tl_reading_offsets(recording, "contacts", &tl_contact_offset_column,
                                  recording->info.frame_count, rows, &recording->contact_offsets,
                                  error));
    }
    *offsets = recording->contact_offsets;
    return TL_OK;
}

static void set_member(int column, int dimensions, const void *values, size_t row,
                       tl_contact_reading *contact)
{
    if (column == TL_CONTACT_BODY || column == TL_CONTACT_OTHER) {
        *(column == TL_CONTACT_BODY ? &contact->body : &contact->other) =
            ((const int64_t *)values)[row];
    } else if (column == TL_CONTACT_DEPTH) {
        contact->depth = ((const float *)values)[row];
    } else {
        *(column == TL_CONTACT_POSITION ? &contact->position
          : column == TL_CONTACT_NORMAL ? &contact->normal
                                        : &contact->force) =
            tl_quantity_vector(&tl_contact_columns[column], dimensions, values, row);
    }
}

tl_status tl_recording_contacts(tl_recording *recording, size_t frame, tl_contact_rows *contacts,
                                tl_error *error)
{
    const uint64_t *offsets = NULL;
    TL_TRY(tl_recording_contact_offsets(recording, &offsets, error));
    if (offsets == NULL) {
        return tl_store_refuse(recording->store, error,
                               "no contacts were recorded; set output.contacts to true");
    }
    const size_t count = contacts->count = offsets[frame + 1] - offsets[frame];
    contacts->items = tl_resize(contacts->items, count + 1, sizeof *contacts->items);
    for (int column = 0; column < TL_CONTACT_COLUMNS; column++) {
        uint64_t rows = TL_ANY_ROWS;
        const tl_dataset *dataset = NULL;
        TL_TRY(tl_reading_need(recording, "contacts", &tl_contact_columns[column], &rows, &dataset,
                               error));
        tl_buffer_truncate(&recording->scratch, 0);
        void *values = tl_buffer_extend(&recording->scratch, count * tl_dataset_row_size(dataset));
        TL_TRY(tl_recording_read(recording, dataset, offsets[frame], count, values, error));
        for (size_t i = 0; i < count; i++) {
            set_member(column, recording->info.dimensions, values, i, &contacts->items[i]);
        }
    }
    const tl_recorded_cluster *clusters = NULL;
    size_t cluster_count = 0;
    TL_TRY(tl_recording_clusters(recording, &clusters, &cluster_count, error));
    const tl_recorded_deformable *deformables = NULL;
    size_t deformable_count = 0;
    TL_TRY(tl_recording_deformables(recording, &deformables, &deformable_count, error));
    uint64_t below = deformable_count; /* instances count down from -1, and then these */
    for (size_t i = 0; i < cluster_count; i++) {
        below += clusters[i].instance_count;
    }
    for (size_t i = 0; i < count; i++) {
        if ((uint64_t)contacts->items[i].body + below >= recording->body_count + below ||
            (uint64_t)contacts->items[i].other + below >= recording->body_count + below) {
            return tl_store_damaged(recording->store, error, "/contacts reaches beyond the bodies");
        }
    }
    return TL_OK;
}
