#include "record/write_steps.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "record/clusters.h"
#include "record/granular.h"
#include "record/leader.h"
#include "record/observers.h"
#include "record/table.h"
#include "record/waters.h"
#include "record/wheels.h"
#include "record/write_bodies.h"
#include "record/write_deformables.h"
#include "record/write_events.h"
#include "record/write_joints.h"
#include "record/write_state.h"
#include "record/write_steps_parts.h"
#include "world/edition.h"

enum {
    CONTACTS_AT_ONCE = 1 << 14
};

const char *tl_step_writer_path(tl_step_writer *writer, const char *group, const char *name)
{
    tl_buffer_truncate(&writer->scratch, 0);
    tl_buffer_print(&writer->scratch, "%s/%s", group, name);
    return writer->scratch.bytes;
}

static void start_fluid(tl_step_writer *writer, size_t index)
{
    tl_journal *journal = writer->journal;
    const tl_model *model = writer->model;
    const int dimensions = model->dimensions;
    const tl_fluid_def *def = &model->fluids[index];
    const char *group = tl_step_writer_path(writer, "fluids", def->name);
    const int64_t id = (int64_t)index;
    const double spacing = model->particles.spacing;
    const double mass = def->density * spacing * spacing * (dimensions == 3 ? spacing : 1);
    tl_journal_attribute(journal, group, tl_attribute_number("index", TL_INT64, &id));
    tl_journal_attribute(journal, group, tl_attribute_number("spacing", TL_FLOAT64, &spacing));
    tl_journal_attribute(journal, group, tl_attribute_number("density", TL_FLOAT64, &def->density));
    tl_journal_attribute(journal, group, tl_attribute_number("particle_mass", TL_FLOAT64, &mass));
    const uint64_t *layers = &tl_fluid_filter(def)->intersection;
    if (*layers != UINT64_MAX) {
        tl_journal_attribute(journal, group,
                             tl_attribute_number("intersection", TL_UINT64, layers));
    }
    tl_granular_write_material(journal, group, def);

    tl_fluid_writer *fluid = &writer->fluids[index];
    fluid->tally = tl_table_make(tl_tally_columns, TL_TALLY_COLUMNS, dimensions);
    tl_table_start(&fluid->tally, journal, group, NULL);
    fluid->frame = tl_table_stream(journal, group, &tl_particle_frame_column, dimensions);
    fluid->offset = tl_table_stream(journal, group, &tl_particle_offset_column, dimensions);
    tl_stream_append(fluid->offset, &fluid->rows, 1);
    fluid->wet_count = model->deformable_count > 0 ? TL_WET_KINDS : 1;
    for (int kind = 0; kind < fluid->wet_count; kind++) {
        tl_wet_writer_start(&fluid->wet[kind], journal, group, (tl_wet_kind)kind, dimensions);
    }
    const unsigned lacked = def->granular == NULL ? TL_SOLID_FIELDS : 0;
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT; field++) {
        const tl_quantity *quantity = &tl_particle_columns[field];
        assert(tl_quantity_width(quantity, dimensions) ==
               tl_particle_field_width((tl_particle_field)field, dimensions));
        if ((writer->output.particle_fields & ~lacked) >> field & 1) {
            fluid->fields[field] = tl_table_stream(journal, group, quantity, dimensions);
        }
    }
}

static void start_probe(tl_step_writer *writer, size_t index)
{
    tl_journal *journal = writer->journal;
    const int dimensions = writer->model->dimensions;
    const tl_probe_def *def = &writer->model->probes[index];
    const char *group = tl_step_writer_path(writer, "probes", def->name);
    const int64_t id = (int64_t)index;
    tl_journal_attribute(journal, group, tl_attribute_number("index", TL_INT64, &id));
    tl_journal_attribute(journal, group, tl_attribute_text("type", tl_probe_type_name(def->type)));
    const tl_quantity value = tl_probe_value_column(def->type, dimensions);
    writer->probes[index].time = tl_table_stream(journal, group, &tl_probe_time_column, dimensions);
    writer->probes[index].value = tl_table_stream(journal, group, &value, dimensions);
}

static void start_contacts(tl_step_writer *writer)
{
    const int dimensions = writer->model->dimensions;
    writer->contacts = tl_table_make(tl_contact_columns, TL_CONTACT_COLUMNS, dimensions);
    tl_table_start(&writer->contacts, writer->journal, "contacts", NULL);
    writer->contact_offset =
        tl_table_stream(writer->journal, "contacts", &tl_contact_offset_column, dimensions);
    tl_stream_append(writer->contact_offset, &writer->contact_count, 1);
}

tl_step_writer *tl_step_writer_create(tl_journal *journal, const tl_model *model,
                                      tl_output_def output, const tl_world *world)
{
    tl_step_writer *writer = tl_allocate(1, sizeof *writer);
    writer->journal = journal;
    writer->model = model;
    writer->output = output;
    writer->bodies = tl_body_writer_create(journal, model);
    writer->joints = tl_joint_writer_start(journal, model, world);
    writer->wheels = tl_wheel_writer_start(journal, model);
    writer->observers = tl_observer_writer_start(journal, model);
    writer->deformables = tl_deformable_writer_create(journal, model, output.precision);
    if (output.contacts) {
        start_contacts(writer);
    }
    writer->frames = tl_table_make(tl_frame_columns, TL_FRAME_COLUMNS, model->dimensions);
    tl_table_start(&writer->frames, journal, "frames", NULL);
    writer->totals = tl_table_make(tl_total_columns, TL_TOTAL_COLUMNS, model->dimensions);
    tl_table_start(&writer->totals, journal, "totals", NULL);
    tl_journal_group(journal, "fluids");
    writer->fluids = tl_allocate(model->fluid_count, sizeof *writer->fluids);
    for (size_t i = 0; i < model->fluid_count; i++) {
        start_fluid(writer, i);
    }
    writer->waters = tl_water_writer_create(journal, model, world);
    writer->clusters = tl_cluster_writer_create(journal, model);
    tl_journal_group(journal, "probes");
    writer->probes = tl_allocate(model->probe_count, sizeof *writer->probes);
    for (size_t i = 0; i < model->probe_count; i++) {
        start_probe(writer, i);
    }
    writer->events = tl_event_writer_create(journal, model, output.event_kinds);
    tl_journal_group(journal, "snapshots");
    return writer;
}

void tl_step_writer_destroy(tl_step_writer *writer)
{
    if (writer == NULL) {
        return;
    }
    for (size_t i = 0; i < writer->model->fluid_count; i++) {
        tl_table_free(&writer->fluids[i].tally);
        for (int kind = 0; kind < writer->fluids[i].wet_count; kind++) {
            tl_table_free(&writer->fluids[i].wet[kind].table);
        }
    }
    tl_table_free(&writer->frames);
    tl_table_free(&writer->totals);
    tl_table_free(&writer->contacts);
    tl_body_writer_destroy(writer->bodies);
    tl_joint_writer_free(&writer->joints);
    tl_table_free(&writer->wheels);
    tl_observer_writer_free(&writer->observers);
    tl_deformable_writer_destroy(writer->deformables);
    tl_water_writer_destroy(writer->waters);
    tl_cluster_writer_destroy(writer->clusters);
    tl_event_writer_destroy(writer->events);
    tl_buffer_free(&writer->scratch);
    free(writer->fluids);
    free(writer->probes);
    free(writer);
}

static void write_probes(tl_step_writer *writer, const tl_world *world, double time)
{
    for (size_t i = 0; i < writer->model->probe_count; i++) {
        const double *value = tl_world_probe(world, i);
        if (value != NULL) {
            tl_stream_append(writer->probes[i].time, &time, 1);
            tl_stream_append(writer->probes[i].value, value, 1);
        }
    }
}

static void add_contact(void *context, const tl_contact_reading *contact)
{
    tl_step_writer *writer = context;
    tl_table *table = &writer->contacts;
    tl_table_integer(table, TL_CONTACT_BODY, contact->body);
    tl_table_integer(table, TL_CONTACT_OTHER, contact->other);
    tl_table_vector(table, TL_CONTACT_POSITION, contact->position);
    tl_table_vector(table, TL_CONTACT_NORMAL, contact->normal);
    tl_table_vector(table, TL_CONTACT_FORCE, contact->force);
    tl_table_number(table, TL_CONTACT_DEPTH, contact->depth);
    if (++writer->contact_count % CONTACTS_AT_ONCE == 0) {
        tl_table_append(table);
    }
}

static void write_contacts(tl_step_writer *writer, const tl_world *world)
{
    tl_world_contacts(world, add_contact, writer);
    tl_table_append(&writer->contacts);
    tl_stream_append(writer->contact_offset, &writer->contact_count, 1);
}

typedef struct field_writer {
    tl_stream *stream;
    size_t rounded; /* values of a row */
    double precision;
} field_writer;

static void write_field(void *context, void *rows, size_t count)
{
    const field_writer *writer = context;
    if (writer->rounded > 0) {
        tl_round_positions(rows, count * writer->rounded, writer->precision);
    }
    tl_stream_append(writer->stream, rows, count);
}

static void write_particles(tl_step_writer *writer, tl_world *world, size_t index, int64_t count)
{
    tl_fluid_writer *fluid = &writer->fluids[index];
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT && count > 0; field++) {
        const bool rounded = field == TL_PARTICLE_POSITION && writer->output.precision > 0;
        field_writer own = {fluid->fields[field], rounded ? (size_t)writer->model->dimensions : 0,
                            writer->output.precision};
        if (own.stream != NULL) {
            tl_leader_particles(world, index, (tl_particle_field)field, write_field, &own);
        }
    }
    fluid->rows += count;
    tl_stream_append(fluid->frame, &writer->frame_count, 1);
    tl_stream_append(fluid->offset, &fluid->rows, 1);
}

static void write_fluid(tl_step_writer *writer, tl_world *world, size_t index, bool with_particles)
{
    const tl_fluid_totals totals = tl_world_fluid_totals(world, index);
    tl_table *tally = &writer->fluids[index].tally;
    tl_table_integer(tally, TL_TALLY_COUNT, totals.count);
    tl_table_integer(tally, TL_TALLY_EMITTED, totals.emitted);
    tl_table_integer(tally, TL_TALLY_DRAINED, totals.drained);
    tl_table_integer(tally, TL_TALLY_ASLEEP, totals.asleep);
    tl_table_number(tally, TL_TALLY_COMPRESSION, totals.compression);
    tl_table_append(tally);
    for (int kind = 0; kind < writer->fluids[index].wet_count; kind++) {
        tl_wet_writer_frame(&writer->fluids[index].wet[kind], world, index);
    }
    if (with_particles && writer->output.particle_fields != 0) {
        write_particles(writer, world, index, totals.count);
    }
}

/* Bodies alone, at rest and under the same gravity, are not summed again. */
static tl_totals totals_of(tl_step_writer *writer, const tl_world *world)
{
    const tl_model *model = writer->model;
    const tl_vec3 gravity =
        tl_track_value(&model->gravity, (double)tl_world_steps(world) * model->step);
    if (model->fluid_count + model->deformable_count + model->water_count > 0 ||
        writer->summed.edition != tl_world_body_edition(world) ||
        tl_vec3_length(tl_vec3_sub(gravity, writer->summed.gravity)) != 0) {
        writer->summed.totals = tl_leader_totals(world);
        writer->summed.edition = tl_world_body_edition(world);
        writer->summed.gravity = gravity;
    }
    writer->summed.totals.substeps = tl_world_substeps(world);
    return writer->summed.totals;
}

static void write_frame(tl_step_writer *writer, tl_world *world, double time, bool with_particles)
{
    tl_table_number(&writer->frames, TL_FRAME_TIME, time);
    tl_table_integer(&writer->frames, TL_FRAME_STEP, tl_world_steps(world));
    tl_table_integer(&writer->frames, TL_FRAME_HASH, (int64_t)tl_leader_hash(world));
    tl_table_vector(&writer->frames, TL_FRAME_ORIGIN, tl_world_origin(world));
    tl_table_append(&writer->frames);

    const tl_totals totals = totals_of(writer, world);
    tl_table_number(&writer->totals, TL_TOTAL_KINETIC_ENERGY, totals.kinetic_energy);
    tl_table_number(&writer->totals, TL_TOTAL_POTENTIAL_ENERGY, totals.potential_energy);
    tl_table_vector(&writer->totals, TL_TOTAL_MOMENTUM, totals.momentum);
    tl_table_vector(&writer->totals, TL_TOTAL_ANGULAR_MOMENTUM, totals.angular_momentum);
    tl_table_number(&writer->totals, TL_TOTAL_MASS, totals.mass);
    tl_table_integer(&writer->totals, TL_TOTAL_SUBSTEPS, totals.substeps);
    tl_table_append(&writer->totals);

    tl_body_writer_frame(writer->bodies, world);
    tl_joint_writer_frame(&writer->joints, world);
    tl_wheel_writer_frame(&writer->wheels, writer->model, world);
    tl_observer_writer_frame(&writer->observers, world);
    tl_deformable_writer_frame(writer->deformables, world);
    if (writer->contact_offset != NULL) {
        write_contacts(writer, world);
    }
    for (size_t i = 0; i < writer->model->fluid_count; i++) {
        write_fluid(writer, world, i, with_particles);
    }
    tl_water_writer_frame(writer->waters, world);
    tl_cluster_writer_frame(writer->clusters, world);
    writer->frame_count++;
}

static void write_snapshot(tl_step_writer *writer, tl_world *world, double time)
{
    tl_buffer group = {0};
    tl_buffer_print(&group, "snapshots/%" PRId64, tl_world_steps(world));
    tl_journal_attribute(writer->journal, group.bytes,
                         tl_attribute_number("time", TL_FLOAT64, &time));
    tl_write_state(writer->journal, group.bytes, world, false);
    tl_buffer_free(&group);
}

tl_dues tl_dues_at(const tl_output_def *output, const tl_world *world)
{
    const int64_t step = tl_world_steps(world);
    const bool first = tl_world_is_first(world);
    const bool last = tl_world_finished(world);
    const bool frame = first || last || step % output->every == 0;
    const bool timed = output->snapshot_every > 0 && step % output->snapshot_every == 0;
    return (tl_dues){frame, frame && (first || last || step % output->particles_every == 0),
                     output->snapshot &&
                         (last || timed || (first && step > 0) || tl_world_wants_snapshot(world))};
}

bool tl_step_writer_take(tl_step_writer *writer, tl_world *world)
{
    const double time = (double)tl_world_steps(world) * writer->model->step;
    const tl_dues due = tl_dues_at(&writer->output, world);
    write_probes(writer, world, time);
    tl_event_writer_step(writer->events, world, time);
    tl_body_writer_step(writer->bodies, world, time);
    tl_joint_writer_step(&writer->joints, world, time);
    if (due.snapshot) {
        write_snapshot(writer, world, time);
    }
    if (due.frame) {
        write_frame(writer, world, time, due.particles);
    }
    return due.frame;
}

void tl_step_writer_settle(tl_step_writer *writer)
{
    tl_body_writer_settle(writer->bodies);
    tl_endings_settle(&writer->joints.broke);
    tl_deformable_writer_settle(writer->deformables);
}
