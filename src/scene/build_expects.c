/* The items of `expect`. Whether a series exists is for record/expect.h to say. */
#include "scene/build.h"

#include "scene/canonical.h"
#include "scene/files.h"
#include "scene/names.h"
#include "scene/values.h"

static void build_event(const tl_cursor *at, const tl_expect_entry *entry, const tl_model *model,
                        tl_expect_def *def)
{
    TL_FORBID(at, "beside event", "series", "at", "over", "take", "near", "within", "above",
              "below", "matches");
    def->event = entry->event;
    def->before = entry->before;
    def->after = entry->after;
    if (tl_cursor_has(at, "count")) {
        TL_FORBID(at, "beside count", "at_least");
        def->count = entry->count;
    } else {
        def->at_least = tl_cursor_has(at, "at_least") ? entry->at_least : 1;
    }
    if (entry->before <= entry->after) {
        TL_FAIL_AT_KEY(at, "before", "must be later than after");
    }
    tl_names_party(at, "subject", model, &def->subject);
    tl_names_party(at, "other", model, &def->other);
}

static void build_matches(const tl_cursor *item, tl_expect_def *def)
{
    static const char *const usual[] = {"time", "value"};
    const tl_cursor at = tl_cursor_key(item, "matches");
    tl_matches_entry entry = {0};
    tl_columns columns;
    if (!tl_read_record(&at, &entry) || !tl_files_columns(&at, usual, 2, true, &columns)) {
        return;
    }
    double *times = columns.values[0];
    double *values = columns.values[1];
    const double unit = columns.degrees ? TL_DEGREE : 1; /* a recording's angles are radians */
    for (size_t i = 0; i < columns.rows; i++) {
        if (!isnan(times[i]) && !isnan(values[i])) {
            times[def->match_count] = times[i] + entry.shift;
            values[def->match_count++] = values[i] * unit;
        }
    }
    def->match_times = times;
    def->match_values = values;
    if (def->match_count == 0) {
        tl_cursor_fail(&at, "has no row with both a time and a value");
    }
}

static void build_window(const tl_cursor *at, const tl_expect_entry *entry, const tl_model *model,
                         tl_expect_def *def)
{
    static const tl_take takes[] = {TL_TAKE_MIN, TL_TAKE_MAX, TL_TAKE_MEAN};
    const double end = def->to;
    const bool instant = tl_cursor_has(at, "at");
    def->take = instant                     ? TL_TAKE_AT
                : tl_cursor_has(at, "take") ? takes[entry->take]
                                            : TL_TAKE_EACH;
    if (instant) {
        TL_FORBID(at, "beside at", "over", "take");
        def->from = def->to = isinf(entry->at) ? end : entry->at;
    } else if (tl_cursor_has(at, "over")) {
        def->from = isinf(entry->over[0]) ? end : entry->over[0];
        def->to = isinf(entry->over[1]) ? tl_max(end, def->from) : entry->over[1];
    }
    const tl_cursor time = tl_cursor_key(at, instant ? "at" : "over");
    if (def->from > def->to) {
        tl_cursor_fail(&time, "must give the earlier time first");
    } else if (def->to > end + model->step / 2 && model->step_count > 0) {
        tl_cursor_warn(&time, "reaches %.6g s, but the run ends at %.6g s", def->to, end);
    }
}

static void build_series(const tl_cursor *at, const tl_expect_entry *entry, const tl_model *model,
                         tl_expect_def *def)
{
    TL_FORBID(at, "beside series", "subject", "other", "count", "at_least", "before", "after");
    def->series = entry->series;
    def->near = entry->near;
    def->above = entry->above;
    def->below = entry->below;
    build_window(at, entry, model, def);
    const bool matches = tl_cursor_has(at, "matches");
    if (matches) {
        TL_FORBID(at, "beside matches", "at", "take", "near", "above", "below");
        build_matches(at, def);
    }
    if (matches || !isnan(def->near)) {
        def->within = entry->within.amount;
        def->within_relative = entry->within.relative;
        if (!tl_cursor_has(at, "within")) {
            tl_cursor_lacks(at, "\"within\": the error allowed, such as 0.02 or 5%");
        } else if (def->near == 0 && def->within_relative) {
            TL_FAIL_AT_KEY(at, "within", "is a percentage of 0; give an amount");
        }
    } else if (isnan(def->above) && isnan(def->below)) {
        tl_cursor_lacks(at, "\"near\", \"above\", \"below\" or \"matches\"");
    } else {
        TL_FORBID(at, "without near or matches", "within");
    }
    if (def->below <= def->above) {
        TL_FAIL_AT_KEY(at, "below", "must be more than above, or nothing can pass");
    }
}

static void build_expect(const tl_cursor *at, const tl_model *model, tl_expect_def *def)
{
    *def = (tl_expect_def){.place = at->place,
                           .to = (double)model->step_count * model->step,
                           .near = NAN,
                           .above = NAN,
                           .below = NAN,
                           .within = NAN,
                           .count = NAN,
                           .at_least = NAN,
                           .before = NAN,
                           .after = NAN};
    tl_expect_entry entry = {0};
    if (!tl_read_record(at, &entry)) {
        return;
    }
    if (tl_cursor_has(at, "event")) {
        build_event(at, &entry, model, def);
    } else if (tl_cursor_has(at, "series")) {
        build_series(at, &entry, model, def);
    } else {
        tl_cursor_lacks(at, "\"series\" or \"event\"");
    }
    def->text = at->loader->diagnostics.errors == 0 ? tl_canonical_line(at) : "";
}

void tl_build_expects(const tl_cursor *root, tl_model *model)
{
    const tl_cursor list = tl_cursor_key(root, "expect");
    model->expect_count = tl_cursor_count(&list);
    tl_expect_def *items =
        tl_arena_allocate(&root->loader->arena, model->expect_count, sizeof *items);
    model->expects = items;
    for (size_t i = 0; i < model->expect_count; i++) {
        const tl_cursor item = tl_cursor_item(&list, i);
        build_expect(&item, model, &items[i]);
    }
}
