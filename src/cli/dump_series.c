#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/console.h"
#include "cli/dump.h"
#include "record/selector.h"
#include "record/series.h"

typedef struct column {
    tl_series series;
    size_t next, end; /* of the samples to print */
} column;

typedef struct gathering {
    tl_recording *recording;
    column *columns;
    size_t count, capacity;
    const char *start; /* of the paths that are wanted from the list */
    tl_status status;
    tl_error *error;
} gathering;

static tl_status add_series(gathering *all, const char *path, tl_error *error)
{
    all->columns = tl_reserve(all->columns, &all->capacity, all->count + 1, sizeof *all->columns);
    column *added = &all->columns[all->count];
    *added = (column){0};
    const tl_status status = tl_series_read(all->recording, path, &added->series, error);
    if (status == TL_OK) {
        added->end = added->series.count;
        all->count++;
    } else {
        tl_series_free(&added->series);
    }
    return status;
}

static void add_if_under(void *context, const char *path)
{
    gathering *all = context;
    if (all->status == TL_OK && tl_selector_covers(all->start, path)) {
        all->status = add_series(all, path, all->error);
    }
}

static tl_status add_path(gathering *all, const char *path)
{
    tl_error as_one;
    if (add_series(all, path, &as_one) == TL_OK) {
        return TL_OK;
    }
    const size_t before = all->count;
    all->start = path;
    TL_TRY(tl_series_list(all->recording, add_if_under, all, all->error));
    TL_TRY(all->status);
    if (all->count == before) {
        *all->error = as_one;
        return as_one.status;
    }
    return TL_OK;
}

static void keep_nearest(column *one, double time)
{
    const tl_frames samples = {.count = one->series.count, .times = one->series.times};
    if (samples.count > 0) {
        one->next = tl_frames_nearest(&samples, time);
        one->end = one->next + 1;
    }
}

static double next_time(const column *one)
{
    return one->next < one->end ? one->series.times[one->next] : HUGE_VAL;
}

/* Every clock counts the same steps, so times that belong together are equal. */
static bool print_row(gathering *all, tl_listing *table)
{
    double time = HUGE_VAL;
    for (size_t i = 0; i < all->count; i++) {
        time = fmin(time, next_time(&all->columns[i]));
    }
    if (!isfinite(time)) {
        return false;
    }
    tl_listing_time(table, time);
    for (column *one = all->columns; one < all->columns + all->count; one++) {
        const bool sampled = next_time(one) == time;
        const size_t width = (size_t)one->series.width;
        for (size_t k = 0; k < width; k++) {
            tl_listing_number(table,
                              sampled ? one->series.values[one->next * width + k] : (double)NAN,
                              one->series.type == TL_FLOAT32);
        }
        one->next += sampled;
    }
    return true;
}

static void print_rows(gathering *all, double at, tl_listing *table)
{
    tl_listing_add_column(table, "time");
    for (size_t i = 0; i < all->count; i++) {
        column *one = &all->columns[i];
        for (int k = 0; k < one->series.width; k++) {
            tl_listing_add_column(table, one->series.labels[k]);
        }
        if (!isnan(at)) {
            keep_nearest(one, at);
        }
    }
    while (!tl_console_failed() && print_row(all, table)) {
    }
}

tl_status tl_dump_series(tl_recording *recording, tl_words paths, double at, tl_listing *table,
                         tl_error *error)
{
    gathering all = {.recording = recording, .error = error};
    tl_status status = TL_OK;
    for (size_t i = 0; i < paths.count && status == TL_OK; i++) {
        status = add_path(&all, paths.items[i]);
    }
    if (status == TL_OK) {
        print_rows(&all, at, table);
    }
    for (size_t i = 0; i < all.count; i++) {
        tl_series_free(&all.columns[i].series);
    }
    free(all.columns);
    return status;
}
