#include "record/write_state.h"

#include "record/layout.h"
#include "record/leader.h"

typedef struct writer {
    tl_journal *journal;
    const char *group;
    bool disposable;
    tl_stream *stream; /* of the array that is coming */
} writer;

static tl_stream *start_array(const writer *w, const tl_state_array *array)
{
    const tl_quantity quantity = {array->name, array->type, TL_FORM_SCALAR, array->units,
                                  array->description};
    tl_buffer path = {0};
    tl_buffer_print(&path, "%s/%s", w->group, array->name);
    tl_dataset dataset = tl_quantity_dataset(&quantity, path.bytes, 3, 0, 0);
    dataset.shape[0] = array->count;
    tl_stream *stream = tl_journal_start_put(w->journal, dataset);
    tl_buffer_free(&path);
    return stream;
}

static void write_rows(void *context, const tl_state_array *array, size_t first, const void *rows,
                       size_t count)
{
    writer *w = context;
    if (w->stream == NULL) {
        w->stream = start_array(w, array);
    }
    if (!w->disposable || tl_journal_failure(w->journal) == 0) {
        tl_stream_append(w->stream, rows, count);
    }
    if (first + count == array->count) {
        tl_stream_end_put(w->stream);
        w->stream = NULL;
    }
}

void tl_write_state(tl_journal *journal, const char *group, tl_world *world, bool disposable)
{
    tl_leader_save(world, write_rows, &(writer){journal, group, disposable, NULL});
}

void tl_write_array(tl_journal *journal, const char *group, tl_state_array array)
{
    write_rows(&(writer){.journal = journal, .group = group}, &array, 0, array.values, array.count);
}
