/* The writer of steps, for those that fill it and take it up again. */
#ifndef TALUS_RECORD_WRITE_STEPS_PARTS_H
#define TALUS_RECORD_WRITE_STEPS_PARTS_H

#include "record/clusters.h"
#include "record/observers.h"
#include "record/table.h"
#include "record/waters.h"
#include "record/wet_bodies.h"
#include "record/write_bodies.h"
#include "record/write_deformables.h"
#include "record/write_events.h"
#include "record/write_joints.h"
#include "record/write_steps.h"

typedef struct tl_fluid_writer {
    tl_table tally;
    tl_stream *frame;
    tl_stream *offset;
    tl_stream *fields[TL_PARTICLE_FIELD_COUNT]; /* NULL for those that are not recorded */
    int64_t rows;
    tl_wet_writer wet[TL_WET_KINDS];
    int wet_count;
} tl_fluid_writer;

typedef struct tl_probe_writer {
    tl_stream *time;
    tl_stream *value;
} tl_probe_writer;

struct tl_step_writer {
    tl_journal *journal;
    const tl_model *model;
    tl_output_def output;
    int64_t frame_count;
    tl_table frames;
    tl_table totals;
    tl_body_writer *bodies;
    tl_joint_writer joints;
    tl_table wheels;
    tl_deformable_writer *deformables;
    tl_table contacts;
    tl_stream *contact_offset; /* NULL unless contacts are recorded */
    int64_t contact_count;
    tl_fluid_writer *fluids;
    tl_water_writer *waters;
    tl_observer_writer observers;
    tl_cluster_writer *clusters;
    tl_probe_writer *probes;
    tl_event_writer *events;
    tl_buffer scratch;
    struct {
        tl_totals totals;
        uint64_t edition;
        tl_vec3 gravity;
    } summed;
};

typedef struct tl_dues {
    bool frame, particles, snapshot;
} tl_dues;

const char *tl_step_writer_path(tl_step_writer *writer, const char *group, const char *name);

tl_dues tl_dues_at(const tl_output_def *output, const tl_world *world);

#endif
