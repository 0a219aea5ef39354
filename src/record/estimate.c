/* The size of a recording, before the run. The ratios are those of a dam break. */
#include <string.h>

#include "record/layout.h"
#include "record/recorder.h"

static const double empty_file_size = 32e3; /* bytes: the objects that every file has */
static const double dataset_size = 500;     /* bytes of a dataset's own header */
static const double real_ratio = 0.8;       /* what is left of real numbers once compressed */
static const double id_ratio = 0.01;        /* and of ids, which rise by one */
static const double resting_ratio = 0.02;   /* and of the motion of static bodies */
static const double state_size = 48;        /* bytes of a particle in a snapshot */
static const double snapshot_ratio = 0.55;
static const double snapshot_datasets = 16;
static const double usual_extent = 4; /* m, for the bits that `precision` leaves */

/* Step 0, each multiple of `every`, and the last step. */
static int64_t times_due(int64_t steps, int64_t every)
{
    return 1 + (steps + every - 1) / every;
}

static double row_size(const tl_quantity *quantities, size_t count, int dimensions)
{
    double size = 0;
    for (size_t i = 0; i < count; i++) {
        size += (double)tl_scalar_size(quantities[i].type) *
                tl_quantity_width(&quantities[i], dimensions);
    }
    return size;
}

static double particle_size(const tl_model *model, bool compressed)
{
    const tl_output_def *output = &model->output;
    double size = 0;
    for (int field = 0; field < TL_PARTICLE_FIELD_COUNT; field++) {
        double ratio = field == TL_PARTICLE_ID ? id_ratio : real_ratio;
        if (field == TL_PARTICLE_POSITION && output->precision > 0) {
            ratio = tl_clamp(log2(usual_extent / output->precision) / 32, 0.1, ratio);
        }
        if (output->particle_fields >> field & 1) {
            size += row_size(&tl_particle_columns[field], 1, model->dimensions) *
                    (compressed ? ratio : 1);
        }
    }
    return size;
}

static double probes_size(const tl_model *model, double ratio)
{
    double size = 0;
    for (size_t i = 0; i < model->probe_count; i++) {
        const tl_probe_def *probe = &model->probes[i];
        const int64_t samples = 1 + model->step_count / probe->every;
        const int numbers = 1 + tl_probe_width(probe->type, model->dimensions);
        size += 3 * dataset_size + ratio * (double)samples * numbers * sizeof(double);
    }
    return size;
}

tl_recording_estimate tl_recorder_estimate(const tl_scene *scene, int64_t particle_count)
{
    const tl_model *model = &scene->model;
    const tl_output_def *output = &model->output;
    const int dimensions = model->dimensions;
    const int64_t steps = model->step_count;
    tl_recording_estimate estimate = {
        .frames = times_due(steps, output->every),
        .particle_frames =
            output->particle_fields != 0 ? times_due(steps, output->particles_every) : 0,
    };
    const bool compressed = output->compression != TL_COMPRESSION_NONE;
    const double ratio = compressed ? real_ratio : 1;
    const double body_ratio = compressed ? resting_ratio : 1;
    const double particles = (double)particle_count;
    const double bodies = (double)model->body_count;
    const double fluids = (double)model->fluid_count;
    const double frame =
        ratio * (row_size(tl_frame_columns, TL_FRAME_COLUMNS, dimensions) +
                 row_size(tl_total_columns, TL_TOTAL_COLUMNS, dimensions) +
                 fluids * row_size(tl_tally_columns, TL_TALLY_COLUMNS, dimensions)) +
        body_ratio * bodies * row_size(tl_motion_columns, TL_MOTION_COLUMNS, dimensions);
    const double snapshot = snapshot_datasets * dataset_size +
                            particles * state_size * (compressed ? snapshot_ratio : 1);
    estimate.bytes =
        empty_file_size + ratio * (double)strlen(scene->yaml) + probes_size(model, ratio) +
        body_ratio * bodies * row_size(tl_roster_columns, TL_ROSTER_COLUMNS, dimensions) +
        (double)estimate.frames * frame + snapshot +
        (double)estimate.particle_frames * particles * particle_size(model, compressed);
    for (size_t i = 0; i < scene->asset_count && output->embed_assets; i++) {
        estimate.bytes += dataset_size + ratio * (double)scene->assets[i].length;
    }
    return estimate;
}
