/* talus plot: series over time, as a picture or in the terminal. */
#define _GNU_SOURCE
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/value.h"
#include "view/plot/figure.h"
#include "view/plot/gather.h"
#include "view/plot/measured.h"
#include "view/plot/terminal.h"
#include "view/plot/thin.h"

enum {
    USUAL_COLUMNS = 80,
    MOST_USUAL_COLUMNS = 140, /* a wider plot is a flatter one */
    MOST_CHARACTERS = 1000    /* each way */
};

typedef struct settings {
    const char *output;
    bool force;
    const char *size;
    tl_interval window;
    tl_interval limits;
    const char *title;
    tl_words labels;
    tl_words against;
    tl_words columns;
    tl_vector_value scale;
    double shift;
    bool ascii;
} settings;

static const settings defaults = {
    .window = {-HUGE_VAL, HUGE_VAL}, .limits = {-HUGE_VAL, HUGE_VAL}, .shift = NAN};

static const tl_option options[] = {
    {"output", 'o', TL_OPTION_FILE, offsetof(settings, output), "OUT",
     .help = "Write a picture, .svg or .png",
     .choices = (const char *const[]){".svg", ".png", NULL}},
    TL_FORCE_OPTION(offsetof(settings, force)),
    {"size", 0, TL_OPTION_TEXT, offsetof(settings, size), "WxH",
     .help = "Pixels of the picture, or characters in the terminal. Default: 1280x720, taller "
             "from three panels on",
     .choices = (const char *const[]){"800x500", "1280x720", "1920x1080", NULL}},
    {"from", 0, TL_OPTION_TIME, offsetof(settings, window.low), "T",
     .help = "Start the time axis here"},
    {"to", 0, TL_OPTION_TIME, offsetof(settings, window.high), "T", .help = "End it here"},
    {"min", 0, TL_OPTION_NUMBER, offsetof(settings, limits.low), "VALUE",
     .help = "Start the value axis of a single panel here"},
    {"max", 0, TL_OPTION_NUMBER, offsetof(settings, limits.high), "VALUE", .help = "End it here"},
    {"title", 0, TL_OPTION_TEXT, offsetof(settings, title), "TEXT",
     .help = "In place of the scene's title"},
    {"label", 0, TL_OPTION_LIST, offsetof(settings, labels), "TEXT",
     .help = "What the legend calls a run. Give one for each FILE"},
    {"against", 0, TL_OPTION_LIST, offsetof(settings, against), "FILE.csv",
     .help = "Show measured points too. May be repeated"},
    {"columns", 0, TL_OPTION_LIST, offsetof(settings, columns), "TIME,VALUE...",
     .help = "Their columns, by header or number. Give it once, or once for each --against"},
    {"scale", 0, TL_OPTION_VECTOR, offsetof(settings, scale), "TIME,VALUE",
     .help = "Multiply measured times and values by these, to make them SI"},
    {"shift", 0, TL_OPTION_NUMBER, offsetof(settings, shift), "SECONDS",
     .help = "Then add this to measured times"},
    {"ascii", 0, TL_OPTION_FLAG, offsetof(settings, ascii),
     .help = "Draw in ASCII, as in a locale without UTF-8"},
};

typedef struct request {
    const settings *given;
    tl_words files;
    tl_words series;
    int width, height; /* 0 to choose */
} request;

static bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text);
    return length >= strlen(ending) && strcasecmp(text + length - strlen(ending), ending) == 0;
}

/* A word is a file if it is a recording, or is named as one. If none is, the first was meant to be,
 * and opening it will say what is wrong. */
static void sort_operands(tl_words operands, tl_arena *arena, request *wanted)
{
    const char **files = tl_arena_allocate(arena, operands.count, sizeof *files);
    const char **series = tl_arena_allocate(arena, operands.count, sizeof *series);
    wanted->files = (tl_words){files, 0};
    wanted->series = (tl_words){series, 0};
    for (size_t i = 0; i < operands.count; i++) {
        const char *word = operands.items[i];
        const bool probe = i > 0 && strncmp(word, "probes.", strlen("probes.")) == 0;
        const bool named = ends_with(word, ".h5") || ends_with(word, TL_JOURNAL_SUFFIX);
        tl_words *list =
            tl_recording_exists(word) || (named && !probe) ? &wanted->files : &wanted->series;
        list->items[list->count++] = word;
    }
    if (wanted->files.count == 0) {
        wanted->files = (tl_words){series, 1};
        wanted->series = (tl_words){series + 1, operands.count - 1};
    }
}

static tl_status check_output(request *wanted, tl_error *error)
{
    const settings *given = wanted->given;
    const int most = given->output != NULL ? TL_MOST_IMAGE_SIDE : MOST_CHARACTERS;
    if (given->size != NULL && !tl_value_size(given->size, most, &wanted->width, &wanted->height)) {
        return tl_fail(error, TL_BAD_INPUT, "--size: expected %s, each from 1 to %d, not \"%s\"",
                       given->output != NULL ? "pixels such as 1280x720"
                                             : "characters such as 100x30 (pixels need -o)",
                       most, given->size);
    }
    if (given->output == NULL) {
        return given->force ? tl_fail(error, TL_BAD_INPUT, "--force needs -o") : TL_OK;
    }
    if (given->ascii) {
        return tl_fail(error, TL_BAD_INPUT, "--ascii is for the terminal; leave out -o");
    }
    if (!ends_with(given->output, ".svg") && !ends_with(given->output, ".png")) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = given->output},
                          "a plot's name must end in .svg or .png");
    }
    for (size_t i = 0; i < wanted->files.count + given->against.count; i++) {
        const char *input = i < wanted->files.count ? wanted->files.items[i]
                                                    : given->against.items[i - wanted->files.count];
        if (tl_file_same(given->output, input)) {
            return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = given->output},
                              "is also an input");
        }
    }
    return tl_file_check(given->output, given->force, error);
}

static tl_status check_options(const request *wanted, tl_error *error)
{
    const settings *given = wanted->given;
    if (!(given->window.low < given->window.high)) {
        return tl_fail(error, TL_BAD_INPUT, "--from must be before --to, and before the end");
    }
    if (!(given->limits.low < given->limits.high)) {
        return tl_fail(error, TL_BAD_INPUT, "--min must be below --max");
    }
    if (given->labels.count > 0 && given->labels.count != wanted->files.count) {
        return tl_fail(error, TL_BAD_INPUT, "--label: expected one for each of %zu files, not %zu",
                       wanted->files.count, given->labels.count);
    }
    if (given->against.count == 0 &&
        (given->columns.count > 0 || given->scale.count > 0 || !isnan(given->shift))) {
        return tl_fail(error, TL_BAD_INPUT, "--columns, --scale and --shift need --against");
    }
    if (given->columns.count > 1 && given->columns.count != given->against.count) {
        return tl_fail(error, TL_BAD_INPUT,
                       "--columns: expected one, or one for each --against, not %zu",
                       given->columns.count);
    }
    if (given->scale.count > 2) {
        return tl_fail(error, TL_BAD_INPUT, "--scale: expected two numbers, TIME,VALUE");
    }
    return TL_OK;
}

/* The length of the folders that all paths begin with. */
static size_t shared_folders(tl_words paths)
{
    size_t length = 0;
    for (size_t at = 0; paths.items[0][at] != '\0'; at++) {
        for (size_t i = 1; i < paths.count; i++) {
            if (paths.items[i][at] != paths.items[0][at]) {
                return length;
            }
        }
        length = paths.items[0][at] == '/' ? at + 1 : length;
    }
    return length;
}

static const char *status_note(const tl_run_info *info)
{
    if (info->status == TL_RUN_PARTIAL) {
        return info->running ? " (running)" : " (unfinished)";
    }
    return info->status == TL_RUN_FAILED ? " (failed)" : "";
}

/* Several runs keep a title that they share. A single one is named in the title, not the legend. */
static void choose_title(const request *wanted, size_t index, const tl_run_info *info,
                         const char *name, tl_chart *chart)
{
    if (index > 0) {
        chart->title =
            chart->title != NULL && strcmp(chart->title, info->title) == 0 ? chart->title : NULL;
        return;
    }
    tl_buffer title = {0};
    tl_buffer_append_text(&title, info->title);
    if (wanted->files.count == 1 && (title.length == 0 || wanted->given->labels.count > 0)) {
        tl_buffer_print(&title, "%s%s", title.length > 0 ? ": " : "", name);
    } else if (wanted->files.count == 1) {
        tl_buffer_append_text(&title, status_note(info));
    }
    if (title.length > 0) {
        chart->title = tl_arena_copy(&chart->storage, title.bytes, title.length);
    }
    tl_buffer_free(&title);
}

static tl_status add_run(const request *wanted, size_t index, tl_chart *chart, tl_error *error)
{
    const char *path = wanted->files.items[index];
    const tl_words labels = wanted->given->labels;
    tl_recording *recording = NULL;
    TL_TRY(tl_recording_open(path, &recording, error));
    const tl_run_info *info = tl_recording_info(recording);
    tl_buffer name = {0};
    tl_buffer_print(&name, "%s%s",
                    labels.count > 0 ? labels.items[index] : path + shared_folders(wanted->files),
                    status_note(info));
    choose_title(wanted, index, info, tl_buffer_text(&name), chart);
    const tl_status status = tl_chart_gather(chart, recording, tl_buffer_text(&name),
                                             wanted->series.items, wanted->series.count, error);
    if (status != TL_OK && error->place[0] == '\0') {
        snprintf(error->place, sizeof error->place, "%s", path);
    }
    tl_buffer_free(&name);
    tl_recording_close(recording);
    return status;
}

static tl_status add_measured(const settings *given, size_t index, tl_chart *chart, tl_error *error)
{
    const tl_words columns = given->columns;
    const bool scaled = given->scale.count > 0;
    const tl_measured_source source = {
        .path = given->against.items[index],
        .columns = columns.count == 0 ? NULL : columns.items[columns.count > 1 ? index : 0],
        .time_scale = scaled ? given->scale.vector.x : 1,
        .value_scale = scaled ? given->scale.vector.y : 1,
        .shift = isnan(given->shift) ? 0 : given->shift};
    return tl_chart_read_measured(chart, &source, error);
}

static void warn_of_unseen_points(const tl_chart *chart)
{
    for (size_t i = 0; i < chart->curve_count; i++) {
        const tl_curve *curve = &chart->curves[i];
        if (curve->measured && !tl_is_drawable(tl_curve_range(curve, chart->times).low)) {
            tl_console_message((tl_place){0}, "warning", "%s has no point from %g to %g s",
                               curve->label, chart->times.low, chart->times.high);
        }
    }
}

static tl_status build_chart(const request *wanted, tl_chart *chart, tl_error *error)
{
    const settings *given = wanted->given;
    for (size_t i = 0; i < wanted->files.count; i++) {
        TL_TRY(add_run(wanted, i, chart, error));
    }
    for (size_t i = 0; i < given->against.count; i++) {
        TL_TRY(add_measured(given, i, chart, error));
    }
    if (chart->panel_count > 1 && (isfinite(given->limits.low) || isfinite(given->limits.high))) {
        return tl_fail(error, TL_BAD_INPUT,
                       "--min and --max need series of one unit, but these fill %zu panels",
                       chart->panel_count);
    }
    chart->title = given->title != NULL ? given->title : chart->title;
    TL_TRY(tl_chart_arrange(chart, given->window, given->limits, error));
    warn_of_unseen_points(chart);
    return TL_OK;
}

static tl_status write_picture(const request *wanted, const tl_chart *chart, tl_error *error)
{
    const char *path = wanted->given->output;
    tl_font *font = tl_font_open();
    tl_figure figure = {0};
    tl_buffer bytes = {0};
    tl_status status =
        tl_figure_lay_out(chart, font, wanted->width, wanted->height, &figure, error);
    if (status == TL_OK) {
        if (ends_with(path, ".svg")) {
            tl_figure_write_svg(&figure, &bytes);
        } else {
            tl_figure_write_png(&figure, font, &bytes);
        }
        status = tl_file_save(path, wanted->given->force, bytes.bytes, bytes.length, error);
    }
    if (status == TL_OK && tl_font_warning(font) != NULL) {
        tl_console_message((tl_place){.file = path}, "warning", "%s", tl_font_warning(font));
    }
    tl_buffer_free(&bytes);
    tl_figure_free(&figure);
    tl_font_close(font);
    return status;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL ? value : "";
}

/* By the variables alone, since the program never calls setlocale. */
static bool locale_has_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < TL_COUNT(names); i++) {
        const char *locale = variable(names[i]);
        if (locale[0] != '\0') {
            return strcasestr(locale, "utf-8") != NULL || strcasestr(locale, "utf8") != NULL;
        }
    }
    return false;
}

static tl_status write_text(const request *wanted, const tl_chart *chart, tl_error *error)
{
    const int columns = tl_console_columns(STDOUT_FILENO);
    tl_terminal terminal = {.columns = wanted->width,
                            .rows = wanted->height,
                            .unicode = !wanted->given->ascii && locale_has_utf8(),
                            .color = columns > 0 && variable("NO_COLOR")[0] == '\0' &&
                                     strcmp(variable("TERM"), "dumb") != 0};
    if (terminal.columns == 0) {
        terminal.columns = columns == 0 ? USUAL_COLUMNS : (int)fmin(columns, MOST_USUAL_COLUMNS);
    }
    tl_buffer text = {0};
    const tl_status status = tl_terminal_write(chart, terminal, &text, error);
    tl_console_drain(&text);
    tl_buffer_free(&text);
    return status;
}

static tl_status plot(request *wanted, tl_chart *chart, tl_error *error)
{
    TL_TRY(check_options(wanted, error));
    TL_TRY(check_output(wanted, error));
    TL_TRY(build_chart(wanted, chart, error));
    return wanted->given->output != NULL ? write_picture(wanted, chart, error)
                                         : write_text(wanted, chart, error);
}

static tl_status run(const void *given, tl_words operands, tl_error *error)
{
    tl_chart chart = {0};
    request wanted = {.given = given};
    sort_operands(operands, &chart.storage, &wanted);
    const tl_status status = plot(&wanted, &chart, error);
    tl_chart_free(&chart);
    return status;
}

const tl_command tl_command_plot = {
    .name = "plot",
    .summary = "Plot series over time, as SVG or PNG or in the terminal",
    .usage = "FILE... [SERIES...] [-o OUT.svg]",
    .description =
        "Plots series of one or more runs, finished or not, over time. Without -o the plot is "
        "drawn in the terminal.\n"
        "A vector gives a curve for each component, and the start of a path (probes.gauge, totals) "
        "every series under it. Series of different units get panels of their own. Without SERIES "
        "the probes are plotted, or the energies if there are none.",
    .examples =
        "talus plot dam-break.h5 probes.front\n"
        "talus plot coarse.h5 fine.h5 probes.front probes.wall -o compare.svg\n"
        "talus plot tank.h5 probes.depth --against gauges.csv --columns time,H2 -o h2.png\n",
    .options = options,
    .option_count = TL_COUNT(options),
    .least_operands = 1,
    .most_operands = TL_ANY_NUMBER,
    .operand_kinds = TL_OPERAND_RECORDING | TL_OPERAND_SERIES,
    .settings_size = sizeof(settings),
    .defaults = &defaults,
    .run = run,
};
