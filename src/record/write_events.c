#include "record/write_events.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/random.h"
#include "record/lookup.h"
#include "record/reading.h"
#include "record/table.h"

enum {
    RECENT_BITS = 13
};

typedef struct recent_name {
    const char *name;
    int64_t row;
} recent_name;

struct tl_event_writer {
    tl_journal *journal;
    unsigned kinds;
    tl_table log, names;
    tl_lookup named;     /* the row of each name */
    recent_name *recent; /* [1 << RECENT_BITS] by address, since names lie in the model */
    int64_t dropped;
};

static int64_t name_row(tl_event_writer *writer, const char *name)
{
    const size_t count = writer->named.count;
    const size_t row = tl_lookup_add(&writer->named, name, strlen(name), count);
    if (row == count) {
        tl_table_text(&writer->names, 0, name);
    }
    return (int64_t)row;
}

static int64_t recent_row(tl_event_writer *writer, const char *name)
{
    if (writer->recent == NULL) {
        writer->recent = tl_allocate(1 << RECENT_BITS, sizeof *writer->recent);
    }
    recent_name *recent = &writer->recent[tl_mix((uintptr_t)name) >> (64 - RECENT_BITS)];
    if (recent->name != name) {
        *recent = (recent_name){name, name_row(writer, name)};
    }
    return recent->row;
}

static void write_dropped(tl_event_writer *writer)
{
    tl_journal_attribute(writer->journal, "events",
                         tl_attribute_number("dropped", TL_INT64, &writer->dropped));
}

static size_t longest_name(const tl_model *model)
{
    size_t length = 0;
    for (size_t i = 0; i < model->body_count + model->spawn_count; i++) {
        length = tl_most(length, strlen(tl_model_body_name(model, i)));
    }
    for (size_t i = 0; i < model->fluid_count; i++) {
        length = tl_most(length, strlen(model->fluids[i].name));
    }
    for (size_t i = 0; i < model->joint_count; i++) {
        length = tl_most(length, strlen(model->joints[i].name));
    }
    for (size_t i = 0; i < model->trigger_count; i++) {
        length = tl_most(length, strlen(model->triggers[i].name));
    }
    return length;
}

/* The fluids' names come first, in the order of their ids; others when an event first has them. */
tl_event_writer *tl_event_writer_create(tl_journal *journal, const tl_model *model, unsigned kinds)
{
    tl_event_writer *writer = tl_allocate(1, sizeof *writer);
    writer->journal = journal;
    writer->kinds = kinds;
    writer->names = tl_table_make(&tl_log_names_column, 1, model->dimensions);
    tl_table_start(&writer->names, journal, "events", (size_t[]){longest_name(model) + 1});
    name_row(writer, "");
    for (size_t i = 0; i < model->fluid_count; i++) {
        name_row(writer, model->fluids[i].name);
    }
    tl_table_append(&writer->names);
    writer->log = tl_table_make(tl_log_columns, TL_LOG_COLUMNS, model->dimensions);
    tl_table_start(&writer->log, journal, "events", NULL);
    write_dropped(writer);
    return writer;
}

void tl_event_writer_destroy(tl_event_writer *writer)
{
    tl_table_free(&writer->log);
    tl_table_free(&writer->names);
    tl_lookup_free(&writer->named);
    free(writer->recent);
    free(writer);
}

tl_status tl_event_writer_resume(tl_event_writer *writer, tl_recording *source, tl_error *error)
{
    uint64_t rows = TL_ANY_ROWS;
    void *column = NULL;
    TL_TRY(tl_reading_load(source, "events", &tl_log_names_column, &rows, &column, error));
    const char *const *names = column;
    for (size_t row = 0; row < rows; row++) {
        if (tl_lookup_add(&writer->named, names[row], strlen(names[row]), writer->named.count) !=
            row) {
            return tl_store_damaged(source->store, error, "/events/names does not fit the scene");
        }
    }
    TL_TRY(tl_recording_event_count(source, &rows, &writer->dropped, error));
    write_dropped(writer);
    return TL_OK;
}

void tl_event_writer_step(tl_event_writer *writer, const tl_world *world, double time)
{
    const tl_events events = tl_world_events(world);
    const int64_t step = tl_world_steps(world);
    tl_table *log = &writer->log;
    for (size_t i = 0; i < events.count; i++) {
        const tl_event *event = &events.items[i];
        if (writer->kinds >> event->kind & 1) {
            tl_table_integer(log, TL_LOG_STEP, step);
            tl_table_number(log, TL_LOG_TIME, time);
            tl_table_text(log, TL_LOG_KIND, tl_event_kind_name(event->kind));
            tl_table_integer(log, TL_LOG_SUBJECT, recent_row(writer, event->subject));
            tl_table_integer(log, TL_LOG_OTHER, recent_row(writer, event->other));
            tl_table_vector(log, TL_LOG_POSITION, event->position);
            tl_table_vector(log, TL_LOG_NORMAL, event->normal);
            tl_table_number(log, TL_LOG_VALUE, event->value);
        }
    }
    if (log->values[TL_LOG_STEP].length > 0) {
        tl_table_append(log);
        tl_table_append(&writer->names);
    }
    if (events.dropped > 0 && writer->kinds != 0) {
        writer->dropped += events.dropped;
        write_dropped(writer);
    }
}
