/* A recording's events, and the results of its expectations. */
#include <string.h>

#include "record/reading.h"

enum {
    MOST_KIND_SIZE = 256, /* bytes */
    EVENTS_AT_ONCE = 4096
};

static tl_status need_columns(tl_recording *recording, const tl_dataset **columns, uint64_t *count,
                              tl_error *error)
{
    *count = TL_ANY_ROWS;
    for (size_t i = 0; i < TL_LOG_COLUMNS; i++) {
        TL_TRY(tl_reading_need(recording, "events", &tl_log_columns[i], count, &columns[i], error));
    }
    if (columns[TL_LOG_KIND]->item_size > MOST_KIND_SIZE) {
        return tl_store_damaged(recording->store, error, "/events/kind has the wrong type");
    }
    return TL_OK;
}

tl_status tl_recording_event_count(tl_recording *recording, uint64_t *count, int64_t *dropped,
                                   tl_error *error)
{
    const tl_dataset *columns[TL_LOG_COLUMNS];
    TL_TRY(need_columns(recording, columns, count, error));
    if (dropped != NULL) {
        const tl_node *group = tl_store_known(recording->store, "events");
        const double number = tl_reading_number(group, "dropped", 0);
        *dropped = number >= 0 && number < 1e18 ? (int64_t)number : 0;
    }
    return TL_OK;
}

/* One lasting copy of each kind's name. */
static const char *kind_text(tl_recording *recording, const char *item, size_t size)
{
    const size_t length = strnlen(item, size);
    const size_t count = recording->event_kinds.count;
    const size_t index = tl_lookup_add(&recording->event_kinds, item, length, count);
    if (index == count) {
        const char *text = tl_arena_copy(&recording->store->arena, item, length);
        tl_buffer_append(&recording->event_kind_texts, &text, sizeof text);
    }
    return ((const char *const *)(const void *)recording->event_kind_texts.bytes)[index];
}

/* Sets one member of an event from row `row` of its column. False for a name that is not there. */
static bool set_member(tl_recording *recording, const tl_dataset *dataset, int column,
                       const void *values, size_t row, tl_recorded_event *event)
{
    const tl_quantity *quantity = &tl_log_columns[column];
    if (column == TL_LOG_STEP) {
        event->step = ((const int64_t *)values)[row];
    } else if (column == TL_LOG_TIME || column == TL_LOG_VALUE) {
        *(column == TL_LOG_TIME ? &event->time : &event->value) = ((const double *)values)[row];
    } else if (column == TL_LOG_KIND) {
        event->kind = kind_text(recording, (const char *)values + row * dataset->item_size,
                                dataset->item_size);
    } else if (column == TL_LOG_POSITION || column == TL_LOG_NORMAL) {
        *(column == TL_LOG_POSITION ? &event->position : &event->normal) =
            tl_quantity_vector(quantity, recording->info.dimensions, values, row);
    } else {
        const uint64_t name = ((const uint64_t *)values)[row];
        if (name >= recording->event_name_count) {
            return false;
        }
        *(column == TL_LOG_SUBJECT ? &event->subject : &event->other) =
            recording->event_names[name];
    }
    return true;
}

static tl_status read_column(tl_recording *recording, const tl_dataset *dataset, int column,
                             uint64_t first, size_t count, tl_recorded_event *events,
                             tl_error *error)
{
    for (size_t done = 0; done < count; done += EVENTS_AT_ONCE) {
        const size_t batch = tl_least(EVENTS_AT_ONCE, count - done);
        tl_buffer_truncate(&recording->scratch, 0);
        void *values = tl_buffer_extend(&recording->scratch, batch * tl_dataset_row_size(dataset));
        TL_TRY(tl_recording_read(recording, dataset, first + done, batch, values, error));
        for (size_t i = 0; i < batch; i++) {
            if (!set_member(recording, dataset, column, values, i, &events[done + i])) {
                return tl_store_damaged(recording->store, error, "/%s reaches beyond /events/names",
                                        dataset->path);
            }
        }
    }
    return TL_OK;
}

tl_status tl_recording_events(tl_recording *recording, uint64_t first, size_t count,
                              tl_recorded_event *events, tl_error *error)
{
    if (recording->event_names == NULL) {
        void *names = NULL;
        recording->event_name_count = TL_ANY_ROWS;
        TL_TRY(tl_reading_load(recording, "events", &tl_log_names_column,
                               &recording->event_name_count, &names, error));
        recording->event_names = names;
    }
    const tl_dataset *columns[TL_LOG_COLUMNS];
    uint64_t total = 0;
    TL_TRY(need_columns(recording, columns, &total, error));
    for (int i = 0; i < TL_LOG_COLUMNS; i++) {
        TL_TRY(read_column(recording, columns[i], i, first, count, events, error));
    }
    return TL_OK;
}

static tl_status load_expects(tl_recording *recording, tl_error *error)
{
    uint64_t count = TL_ANY_ROWS;
    void *columns[TL_VERDICT_COLUMNS];
    TL_TRY(tl_reading_load_all(recording, "expect", tl_verdict_columns, TL_VERDICT_COLUMNS, &count,
                               columns, error));
    tl_expect_result *results = tl_arena_allocate(&recording->store->arena, count, sizeof *results);
    for (size_t i = 0; i < count; i++) {
        results[i] = (tl_expect_result){((const char **)columns[TL_VERDICT_TEXT])[i],
                                        ((const double *)columns[TL_VERDICT_MEASURED])[i],
                                        ((const uint8_t *)columns[TL_VERDICT_PASSED])[i] != 0};
    }
    recording->expects = results;
    recording->expect_count = count;
    return TL_OK;
}

tl_status tl_recording_expects(tl_recording *recording, const tl_expect_result **results,
                               size_t *count, tl_error *error)
{
    if (recording->expects == NULL && recording->info.status != TL_RUN_PARTIAL) {
        TL_TRY(load_expects(recording, error));
    }
    *results = recording->expects;
    *count = recording->expect_count;
    return TL_OK;
}
