#include "record/write_deformables.h"

#include <stdlib.h>

#include "base/memory.h"
#include "record/endings.h"
#include "record/reading.h"
#include "record/table.h"

typedef struct streams {
    tl_buffer group;
    tl_stream *vertices[TL_VERTEX_COLUMNS];
    tl_stream *state;
    tl_endings torn;
} streams;

struct tl_deformable_writer {
    const tl_model *model;
    double precision;
    streams *items;
    float *rows[TL_VERTEX_COLUMNS]; /* with room for the largest */
};

static void write_attributes(tl_journal *journal, const char *group, const tl_deformable_def *def,
                             int64_t index)
{
    const int64_t closed = def->closed;
    tl_journal_attribute(journal, group, tl_attribute_number("index", TL_INT64, &index));
    tl_journal_attribute(journal, group,
                         tl_attribute_text("type", tl_deformable_type_name(def->type)));
    tl_journal_attribute(journal, group, tl_attribute_number("radius", TL_FLOAT64, &def->radius));
    tl_journal_attribute(journal, group, tl_attribute_number("closed", TL_INT64, &closed));
    tl_journal_attribute(journal, group,
                         tl_attribute_number("intersection", TL_UINT64, &def->filter.intersection));
}

static void write_edges(tl_journal *journal, const char *group, const tl_deformable_def *def,
                        int dimensions)
{
    tl_table table = tl_table_make(tl_edge_columns, TL_EDGE_TORN_AT, dimensions);
    for (size_t i = 0; i < def->edge_count; i++) {
        tl_table_integer(&table, TL_EDGE_ENDS, def->edges[i].ends[0]);
        tl_table_integer(&table, TL_EDGE_ENDS, def->edges[i].ends[1]);
        tl_table_number(&table, TL_EDGE_REST_LENGTH, tl_edge_length(def, i));
        tl_table_integer(&table, TL_EDGE_EXPOSED, def->edges[i].exposed);
        tl_table_integer(&table, TL_EDGE_SLACK, def->edges[i].slack);
    }
    tl_table_put(&table, journal, group);
}

static void write_mesh(tl_journal *journal, const char *group, const tl_deformable_def *def,
                       int dimensions)
{
    write_edges(journal, group, def, dimensions);
    tl_table table = tl_table_make(&tl_triangle_column, 1, dimensions);
    for (size_t i = 0; i < 3 * def->face_count; i++) {
        tl_table_integer(&table, 0, def->faces[i / 3].corners[i % 3]);
    }
    tl_table_put(&table, journal, group);
    table = tl_table_make(&tl_tetrahedron_column, 1, dimensions);
    for (size_t i = 0; i < 4 * def->tetrahedron_count; i++) {
        tl_table_integer(&table, 0, def->tetrahedra[i]);
    }
    tl_table_put(&table, journal, group);
    table = tl_table_make(&tl_pin_column, 1, dimensions);
    for (size_t i = 0; i < def->pin_count; i++) {
        tl_table_integer(&table, 0, def->pins[i].vertex);
    }
    tl_table_put(&table, journal, group);
    table = tl_table_make(&tl_vertex_mass_column, 1, dimensions);
    for (size_t i = 0; i < def->vertex_count; i++) {
        tl_table_number(&table, 0, def->masses[i]);
    }
    tl_table_put(&table, journal, group);
}

static void start(tl_deformable_writer *writer, tl_journal *journal, size_t id)
{
    const int dimensions = writer->model->dimensions;
    const tl_deformable_def *def = &writer->model->deformables[id];
    streams *one = &writer->items[id];
    tl_buffer_print(&one->group, "deformables/%s", def->name);
    write_attributes(journal, one->group.bytes, def, (int64_t)id);
    write_mesh(journal, one->group.bytes, def, dimensions);
    for (size_t column = 0; column < TL_VERTEX_COLUMNS; column++) {
        one->vertices[column] =
            tl_table_stream(journal, one->group.bytes, &tl_vertex_columns[column], dimensions);
        tl_stream_widen(one->vertices[column], def->vertex_count);
    }
    one->state =
        tl_table_stream(journal, one->group.bytes, &tl_motion_columns[TL_MOTION_STATE], dimensions);
    one->torn.stream =
        tl_table_stream(journal, one->group.bytes, &tl_edge_columns[TL_EDGE_TORN_AT], dimensions);
    for (size_t i = 0; i < def->edge_count; i++) {
        tl_endings_add(&one->torn);
    }
}

tl_deformable_writer *tl_deformable_writer_create(tl_journal *journal, const tl_model *model,
                                                  double precision)
{
    tl_deformable_writer *writer = tl_allocate(1, sizeof *writer);
    writer->model = model;
    writer->precision = precision;
    writer->items = tl_allocate(model->deformable_count, sizeof *writer->items);
    size_t most = 0;
    for (size_t id = 0; id < model->deformable_count; id++) {
        start(writer, journal, id);
        most = tl_most(most, model->deformables[id].vertex_count);
    }
    for (size_t column = 0; column < TL_VERTEX_COLUMNS; column++) {
        writer->rows[column] = tl_allocate(most, (size_t)model->dimensions * sizeof(float));
    }
    return writer;
}

void tl_deformable_writer_destroy(tl_deformable_writer *writer)
{
    for (size_t id = 0; id < writer->model->deformable_count; id++) {
        tl_endings_free(&writer->items[id].torn);
        tl_buffer_free(&writer->items[id].group);
    }
    for (size_t column = 0; column < TL_VERTEX_COLUMNS; column++) {
        free(writer->rows[column]);
    }
    free(writer->items);
    free(writer);
}

static tl_status resume(streams *one, size_t vertex_count, tl_recording *source, uint64_t unwanted,
                        tl_error *error)
{
    uint64_t rows = one->torn.count;
    void *torn = NULL;
    TL_TRY(tl_reading_load(source, one->group.bytes, &tl_edge_columns[TL_EDGE_TORN_AT], &rows,
                           &torn, error));
    tl_endings_resume(&one->torn, torn, rows);
    for (size_t column = 0; column < TL_VERTEX_COLUMNS; column++) {
        const tl_dataset *dataset = NULL;
        rows = source->info.frame_count;
        TL_TRY(tl_reading_need_tiled(source, one->group.bytes, &tl_vertex_columns[column], &rows,
                                     vertex_count, &dataset, error));
        tl_stream_leave_out(one->vertices[column], unwanted);
    }
    tl_stream_leave_out(one->state, unwanted);
    return TL_OK;
}

tl_status tl_deformable_writer_resume(tl_deformable_writer *writer, tl_recording *source,
                                      uint64_t unwanted, tl_error *error)
{
    for (size_t id = 0; id < writer->model->deformable_count; id++) {
        TL_TRY(resume(&writer->items[id], writer->model->deformables[id].vertex_count, source,
                      unwanted, error));
    }
    return TL_OK;
}

static void read_vertices(tl_deformable_writer *writer, const tl_world *world, size_t id)
{
    const size_t items =
        writer->model->deformables[id].vertex_count * (size_t)writer->model->dimensions;
    float *const *rows = writer->rows;
    if (tl_world_deformable_state(world, id) == TL_BODY_ABSENT) {
        tl_scalars_make_absent(TL_FLOAT32, rows[TL_VERTEX_POSITION], items);
        tl_scalars_make_absent(TL_FLOAT32, rows[TL_VERTEX_VELOCITY], items);
        return;
    }
    tl_world_vertices(world, id, rows[TL_VERTEX_POSITION], rows[TL_VERTEX_VELOCITY]);
    if (writer->precision > 0) {
        tl_round_positions(rows[TL_VERTEX_POSITION], items, writer->precision);
    }
}

static void write_vertices(const tl_deformable_writer *writer, size_t id)
{
    const size_t count = writer->model->deformables[id].vertex_count;
    const size_t axes = (size_t)writer->model->dimensions;
    for (size_t column = 0; column < TL_VERTEX_COLUMNS; column++) {
        tl_stream *stream = writer->items[id].vertices[column];
        for (size_t first = 0; first < count; first += TL_TILE_COLUMNS) {
            tl_stream_hold(stream, first / TL_TILE_COLUMNS, writer->rows[column] + first * axes,
                           tl_least(TL_TILE_COLUMNS, count - first));
        }
        tl_stream_repeat(stream);
    }
}

static void note_tears(tl_endings *torn, const int64_t *steps, double step)
{
    for (size_t i = 0; i < torn->count; i++) {
        if (steps[i] != 0 && isnan(torn->times[i])) {
            tl_endings_set(torn, i, tl_max((double)steps[i], 0) * step);
        }
    }
}

void tl_deformable_writer_frame(tl_deformable_writer *writer, const tl_world *world)
{
    for (size_t id = 0; id < writer->model->deformable_count; id++) {
        const uint8_t state = (uint8_t)tl_world_deformable_state(world, id);
        tl_stream_append(writer->items[id].state, &state, 1);
        read_vertices(writer, world, id);
        write_vertices(writer, id);
        note_tears(&writer->items[id].torn, tl_world_torn(world, id), writer->model->step);
    }
}

void tl_deformable_writer_settle(tl_deformable_writer *writer)
{
    for (size_t id = 0; id < writer->model->deformable_count; id++) {
        tl_endings_settle(&writer->items[id].torn);
    }
}
