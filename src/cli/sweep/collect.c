#include "cli/sweep/collect.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "cli/sweep/values.h"
#include "cli/value.h"
#include "record/expect.h"
#include "record/series.h"

typedef enum source {
    SOURCE_SERIES,
    SOURCE_EVENTS,    /* events.KIND: how many */
    SOURCE_PARAMETER, /* parameters.NAME: as it was drawn */
    SOURCE_TIME       /* that of the last frame */
} source;

typedef struct tl_collected {
    const char *written;
    const char *path;      /* that, up to its colon */
    const char *reduction; /* the rest */
    source source;
    tl_take take;
    double from, to; /* s; infinite for the end */
    tl_event_kind event;
    int width;
    tl_error lack; /* why the first scene does not have it */
} collected;

static const char *after(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool read_window(const char *text, tl_arena *arena, collected *item)
{
    const char *dots = strstr(text, "..");
    return dots != NULL &&
           tl_value_time(tl_arena_copy(arena, text, (size_t)(dots - text)), &item->from) &&
           tl_value_time(dots + 2, &item->to) && item->from <= item->to;
}

static bool read_reduction(collected *item, tl_arena *arena)
{
    static const char *const words[] = {
        [TL_TAKE_MIN] = ":min", [TL_TAKE_MAX] = ":max", [TL_TAKE_MEAN] = ":mean"};
    const char *text = item->reduction;
    for (item->take = TL_TAKE_MIN; item->take <= TL_TAKE_MEAN; item->take++) {
        const char *rest = after(text, words[item->take]);
        if (rest != NULL) {
            return rest[0] == '\0' || (rest[0] == '=' && read_window(rest + 1, arena, item));
        }
    }
    item->take = TL_TAKE_AT;
    if (strcasecmp(text, ":first") == 0) {
        return true;
    }
    item->from = HUGE_VAL;
    const char *time = after(text, ":at=");
    return time != NULL ? tl_value_time(time, &item->from)
                        : text[0] == '\0' || strcasecmp(text, ":last") == 0;
}

static tl_status read_event_kind(collected *item, const char *name, tl_error *error)
{
    tl_buffer kinds = {0};
    for (item->event = 0; item->event < TL_EVENT_KIND_COUNT; item->event++) {
        if (strcasecmp(name, tl_event_kind_name(item->event)) == 0) {
            tl_buffer_free(&kinds);
            return TL_OK;
        }
        tl_buffer_print(&kinds, "%s%s", kinds.length > 0 ? ", " : "",
                        tl_event_kind_name(item->event));
    }
    tl_fail(error, TL_BAD_INPUT, "--collect %.200s: the kinds of event are %s", item->written,
            kinds.bytes);
    tl_buffer_free(&kinds);
    return TL_BAD_INPUT;
}

static tl_status read_item(const char *written, tl_arena *arena, collected *item, tl_error *error)
{
    const size_t length = tl_path_length(written, ':');
    *item = (collected){written, tl_arena_copy(arena, written, length), written + length,
                        .to = HUGE_VAL};
    const char *kind = after(item->path, "events.");
    item->source = kind != NULL                               ? SOURCE_EVENTS
                   : after(item->path, "parameters.") != NULL ? SOURCE_PARAMETER
                   : strcasecmp(item->path, "time") == 0      ? SOURCE_TIME
                                                              : SOURCE_SERIES;
    if (item->source != SOURCE_SERIES && item->reduction[0] != '\0') {
        return tl_fail(error, TL_BAD_INPUT, "--collect %.200s: it is one value; leave out %.80s",
                       written, item->reduction);
    }
    if (item->source == SOURCE_SERIES && !read_reduction(item, arena)) {
        return tl_fail(error, TL_BAD_INPUT,
                       "--collect %.200s: after the colon comes last, first, at=TIME, or min, max "
                       "or mean, with =FROM..TO for a part of the run",
                       written);
    }
    return kind != NULL ? read_event_kind(item, kind, error) : TL_OK;
}

tl_status tl_collection_read(tl_collection *collection, tl_words options, tl_arena *arena,
                             tl_error *error)
{
    *collection = (tl_collection){tl_arena_allocate(arena, options.count, sizeof(collected)), 0};
    for (size_t i = 0; i < options.count; i++) {
        for (size_t k = 0; k < i; k++) {
            if (strcmp(options.items[k], options.items[i]) == 0) {
                return tl_fail(error, TL_BAD_INPUT, "--collect %.200s is given twice",
                               options.items[i]);
            }
        }
        TL_TRY(read_item(options.items[i], arena, &collection->items[collection->count++], error));
    }
    return TL_OK;
}

static const tl_parameter *find_parameter(const collected *item, const tl_scene *scene)
{
    const char *name = after(item->path, "parameters.");
    for (size_t i = 0; i < scene->parameter_count; i++) {
        if (strcmp(scene->parameters[i].name, name) == 0) {
            return &scene->parameters[i];
        }
    }
    return NULL;
}

/* Its columns in this scene; 0, with the cause, if the scene lacks it. */
static int width_in(const collected *item, const tl_scene *scene, tl_error *cause)
{
    const tl_model *model = &scene->model;
    if (item->source == SOURCE_PARAMETER) {
        const tl_parameter *parameter = find_parameter(item, scene);
        if (parameter == NULL) {
            tl_fail(cause, TL_BAD_INPUT, "the scene has no such parameter");
            return 0;
        }
        return parameter->text != NULL ? 1 : (int)parameter->count;
    }
    if (item->source == SOURCE_EVENTS && (model->output.event_kinds & (1U << item->event)) == 0) {
        tl_fail(cause, TL_BAD_INPUT, "they are not recorded; add them to output.events");
        return 0;
    }
    const double duration = (double)model->step_count * model->step;
    if (isfinite(item->from) && item->from > duration + model->step) {
        tl_fail(cause, TL_BAD_INPUT, "the run ends at %.9g s", duration);
        return 0;
    }
    int width = 1;
    const bool found =
        item->source != SOURCE_SERIES || tl_series_check(model, item->path, &width, cause) == TL_OK;
    return found ? width : 0;
}

void tl_collection_fit(tl_collection *collection, const tl_scene *scene)
{
    for (collected *item = collection->items; item < collection->items + collection->count;
         item++) {
        tl_error later;
        const int width = width_in(item, scene, item->lack.status == TL_OK ? &item->lack : &later);
        item->width = width > item->width ? width : item->width;
    }
}

tl_status tl_collection_check(const tl_collection *collection, tl_error *error)
{
    for (size_t i = 0; i < collection->count; i++) {
        const collected *item = &collection->items[i];
        if (item->width == 0) {
            return tl_fail(error, TL_BAD_INPUT, "--collect %.200s: %s", item->written,
                           item->lack.message);
        }
    }
    return TL_OK;
}

/* The path of one of `width` columns. A parameter may be a longer list than any vector. */
static void append_path(const collected *item, int column, int width, tl_buffer *out)
{
    tl_buffer_append_text(out, item->path);
    if (width > TL_MOST_SERIES_WIDTH) {
        tl_buffer_print(out, ".%d", column);
    } else if (width > 1) {
        tl_buffer_print(out, ".%c", "xyzw"[column]);
    }
}

void tl_collection_header(const tl_collection *collection, tl_buffer *out)
{
    tl_buffer name = {0};
    for (size_t i = 0; i < collection->count; i++) {
        const collected *item = &collection->items[i];
        for (int column = 0; column < item->width; column++) {
            tl_buffer_truncate(&name, 0);
            append_path(item, column, item->width, &name);
            tl_buffer_append_text(&name, item->reduction);
            tl_buffer_append_text(out, ",");
            tl_text_csv(out, name.bytes);
        }
    }
    tl_buffer_free(&name);
}

void tl_collection_blanks(const tl_collection *collection, tl_buffer *out)
{
    for (size_t i = 0; i < collection->count; i++) {
        const size_t width = (size_t)collection->items[i].width;
        memset(tl_buffer_extend(out, width), ',', width);
    }
}

/* A sample has the digits that `talus dump` gives it. */
static tl_status measure(const collected *item, const char *series, tl_recording *recording,
                         tl_buffer *out, tl_error *error)
{
    const double end = tl_recording_info(recording)->duration;
    const tl_expect_def asked = {.series = series,
                                 .take = item->take,
                                 .from = isfinite(item->from) ? item->from : end,
                                 .to = item->to,
                                 .event = item->event,
                                 .before = NAN,
                                 .after = NAN};
    tl_expect_result result;
    tl_buffer finding = {0};
    const tl_status status = tl_expect_judge(recording, &asked, &result, &finding, error);
    tl_buffer_free(&finding);
    if (status != TL_OK || isnan(result.measured)) {
        return status;
    }
    tl_series found = {0};
    if (series != NULL && item->take != TL_TAKE_MEAN && tl_series_try(recording, series, &found) &&
        found.type == TL_FLOAT32) {
        tl_text_float(out, (float)result.measured);
    } else {
        tl_text_double(out, result.measured);
    }
    tl_series_free(&found);
    return TL_OK;
}

static tl_status take_cell(const collected *item, int column, int width, const tl_scene *scene,
                           tl_recording *recording, tl_buffer *out, tl_error *error)
{
    if (item->source == SOURCE_PARAMETER) {
        const tl_parameter *parameter = find_parameter(item, scene);
        if (parameter->text != NULL) {
            tl_text_csv(out, parameter->text);
        } else {
            tl_text_double(out, parameter->values[column]);
        }
        return TL_OK;
    }
    if (item->source == SOURCE_TIME) {
        double time = 0;
        TL_TRY(tl_recording_end_time(recording, &time, error));
        tl_buffer_print(out, "%.15g", time);
        return TL_OK;
    }
    tl_buffer path = {0};
    append_path(item, column, width, &path);
    const tl_status status =
        measure(item, item->source == SOURCE_SERIES ? path.bytes : NULL, recording, out, error);
    tl_buffer_free(&path);
    return status;
}

tl_status tl_collection_take(const tl_collection *collection, const tl_scene *scene,
                             tl_recording *recording, tl_buffer *out, tl_error *error)
{
    for (size_t i = 0; i < collection->count; i++) {
        const collected *item = &collection->items[i];
        tl_error ignored;
        const int width = width_in(item, scene, &ignored);
        /* A turn in 2D is no component of one in 3D. */
        const bool fits = (width > 1) == (item->width > 1) || item->source == SOURCE_PARAMETER;
        for (int column = 0; column < item->width; column++) {
            tl_buffer_append_text(out, ",");
            if (fits && column < width) {
                TL_TRY(take_cell(item, column, width, scene, recording, out, error));
            }
        }
    }
    return TL_OK;
}
