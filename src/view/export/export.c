#include "view/export/export.h"

#include <string.h>
#include <strings.h>

#include "record/copy.h"
#include "view/export/writers.h"

static const char *const extensions[TL_EXPORT_FORMAT_COUNT] = {".vtkhdf", ".pvd", ".usda", ".glb",
                                                               ".obj",    ".ply", ".h5"};

tl_status tl_export_format_of(const char *path, tl_export_format *format, tl_error *error)
{
    const char *extension = strrchr(path, '.');
    for (int i = 0; i < TL_EXPORT_FORMAT_COUNT && extension != NULL; i++) {
        if (strcasecmp(extension, extensions[i]) == 0) {
            *format = (tl_export_format)i;
            return TL_OK;
        }
    }
    return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = path},
                      "unknown format; the name must end in .vtkhdf or .pvd (ParaView), .usda or "
                      ".glb (Blender), .obj, .ply or .h5");
}

static tl_status copy(tl_recording *recording, const tl_export_options *options, tl_error *error)
{
    tl_frames frames;
    TL_TRY(tl_recording_frames(recording, &frames, error));
    tl_frame_range range = {0};
    TL_TRY(tl_frame_range_choose(&range, recording, NULL, options, error));
    const double first = frames.times[range.first];
    const double last = frames.times[range.first + range.count - 1];
    const bool one = !isnan(options->at);
    const tl_copy_options how = {
        .from = one                    ? first
                : isnan(options->from) ? -HUGE_VAL
                                       : tl_min(options->from, first),
        .to = one                  ? last
              : isnan(options->to) ? HUGE_VAL
                                   : tl_max(options->to, last),
        .recompress = options->recompress,
        .compression = options->compression,
        .compression_level = options->compression_level,
        .force = options->force,
        .pool = options->pool,
    };
    return tl_recording_copy(recording, options->path, &how, error);
}

/* out.obj for one frame, and out_0012.obj for a frame of a window. */
static const char *frame_path(tl_buffer *path, const tl_stage *stage, size_t frame)
{
    const char *given = stage->options->path;
    if (isnan(stage->options->from) && isnan(stage->options->to)) {
        return given;
    }
    const char *extension = strrchr(given, '.');
    tl_buffer_truncate(path, 0);
    tl_buffer_append(path, given, (size_t)(extension - given));
    tl_buffer_print(path, "_%04zu%s", stage->frames.first + frame, extension);
    return path->bytes;
}

static tl_status write_each_frame(tl_stage *stage, tl_outputs *outputs, tl_error *error)
{
    tl_buffer path = {0};
    tl_status status = TL_OK;
    for (size_t i = 0; i < stage->frames.count && status == TL_OK; i++) {
        status = tl_outputs_check(outputs, frame_path(&path, stage, i), error);
    }
    for (size_t i = 0; i < stage->frames.count && status == TL_OK; i++) {
        status = tl_outputs_open(outputs, frame_path(&path, stage, i), error);
        if (status == TL_OK) {
            status = stage->options->format == TL_EXPORT_OBJ
                         ? tl_write_obj(stage, i, outputs, error)
                         : tl_write_ply(stage, i, outputs, error);
        }
    }
    tl_buffer_free(&path);
    return status;
}

static tl_status write_stage(tl_stage *stage, tl_outputs *outputs, tl_error *error)
{
    switch (stage->options->format) {
    case TL_EXPORT_VTKHDF:
        return tl_write_vtkhdf(stage, outputs, error);
    case TL_EXPORT_PVD:
        return tl_write_pvd(stage, outputs, error);
    case TL_EXPORT_USDA:
        return tl_write_usda(stage, outputs, error);
    case TL_EXPORT_GLB:
        return tl_write_glb(stage, outputs, error);
    default:
        return write_each_frame(stage, outputs, error);
    }
}

tl_status tl_export(tl_recording *recording, const tl_export_options *options, tl_error *error)
{
    const tl_export_format format = options->format;
    if (format == TL_EXPORT_H5) {
        return copy(recording, options, error);
    }
    const bool meshes = format == TL_EXPORT_OBJ || format == TL_EXPORT_PLY;
    tl_export_options chosen = *options;
    if (meshes && isnan(chosen.at) && isnan(chosen.from) && isnan(chosen.to)) {
        chosen.at = HUGE_VAL;
    }
    const tl_casting casting = {
        .join_parts = format == TL_EXPORT_VTKHDF || format == TL_EXPORT_PVD,
        .instances = format == TL_EXPORT_USDA || format == TL_EXPORT_GLB,
        .tubes = format == TL_EXPORT_GLB,
        .fluids_alone = format == TL_EXPORT_PLY,
        .fields = format != TL_EXPORT_GLB && format != TL_EXPORT_OBJ,
    };
    tl_stage stage;
    tl_outputs outputs = {.input = tl_recording_info(recording)->path, .force = options->force};
    tl_status status = tl_stage_open(&stage, recording, &chosen, casting, error);
    if (status == TL_OK) {
        status = write_stage(&stage, &outputs, error);
    }
    if (status == TL_OK) {
        status = tl_outputs_commit(&outputs, error);
    }
    tl_outputs_discard(&outputs);
    tl_stage_close(&stage);
    return status;
}
