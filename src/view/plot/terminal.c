#include "view/plot/terminal.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "view/canvas/ticks.h"
#include "view/plot/cells.h"
#include "view/plot/thin.h"

enum {
    USUAL_ROWS = 17,         /* of a single panel */
    USUAL_STACKED_ROWS = 11, /* of one among several */
    LEAST_ROWS = 3,
    LEAST_COLUMNS = 12,
    MOST_LEGEND_ENTRIES = 12,
    TIME_AXIS_ROWS = 2
};

/* Blue, yellow, green, red, cyan and magenta, which each theme tunes to its background. */
static const int COLORS[] = {34, 33, 32, 31, 36, 35};
static const char LINE_SYMBOLS[] = "*+x#%@&=~^:$";
static const char POINT_SYMBOLS[] = "oO0QD";

typedef struct panel_plan {
    tl_buffer heading; /* whole lines */
    tl_interval values;
    tl_ticks ticks;
    int rows;
} panel_plan;

typedef struct page {
    const tl_chart *chart;
    tl_terminal terminal;
    panel_plan panels[TL_MOST_PANELS];
    int margin; /* columns of the widest tick label */
    tl_buffer *out;
} page;

/* About right: the scripts of East Asia and emoji take two columns. */
static int columns_of(const char *text)
{
    int columns = 0;
    for (uint32_t c = tl_text_next(&text); c != 0; c = tl_text_next(&text)) {
        columns += c >= 0x2e80 && c != 0xfffd ? 2 : 1;
    }
    return columns;
}

static tl_cell_pen pen_of(const page *sheet, const tl_curve *curve)
{
    const tl_chart *chart = sheet->chart;
    const size_t panel = tl_chart_panel_of(chart, curve);
    const size_t series_count = chart->panels[panel].series_count;
    const size_t lines = series_count * chart->run_count;
    const size_t line = curve->run * series_count + chart->series[curve->series].rank;
    const bool colored = sheet->terminal.color;
    if (curve->measured) {
        return (tl_cell_pen){POINT_SYMBOLS[curve->pattern % strlen(POINT_SYMBOLS)], 0};
    }
    tl_cell_pen pen = {0, colored ? COLORS[line % TL_COUNT(COLORS)] : 0};
    if (lines > (colored ? TL_COUNT(COLORS) : 1)) {
        pen.symbol = LINE_SYMBOLS[line % strlen(LINE_SYMBOLS)];
    }
    return pen;
}

static void write_units(const page *sheet, const char *units, tl_buffer *out)
{
    tl_buffer plain = {0};
    for (uint32_t c = tl_text_next(&units); c != 0; c = tl_text_next(&units)) {
        if (!sheet->terminal.unicode && (c == 0xb2 || c == 0xb3)) { /* ² and ³ */
            tl_buffer_append_text(&plain, c == 0xb2 ? "^2" : "^3");
        } else {
            tl_text_append_character(&plain, !sheet->terminal.unicode && c == 0xb7 ? ' ' : c);
        }
    }
    if (plain.length > 0) {
        tl_buffer_append_text(out, " (");
        tl_text_printable(out, plain.bytes);
        tl_buffer_append_text(out, ")");
    }
    tl_buffer_free(&plain);
}

/* Starts a legend's entry of `width` columns, on a new line if this one is full. */
static void make_room(const page *sheet, int width, int *column, tl_buffer *out)
{
    const bool full = *column + 3 + width > sheet->terminal.columns;
    tl_buffer_append_text(out, full ? "\n  " : "   ");
    *column = (full ? 2 : *column + 3) + width;
}

static void write_entry(const page *sheet, const tl_curve *curve, int *column, tl_buffer *out)
{
    const tl_cell_pen pen = pen_of(sheet, curve);
    make_room(sheet, (curve->measured ? 2 : 3) + columns_of(curve->label), column, out);
    if (pen.color != 0) {
        tl_buffer_print(out, "\033[%dm", pen.color);
    }
    for (int i = 0; i < (curve->measured ? 1 : 2); i++) {
        if (pen.symbol != 0) {
            tl_buffer_append(out, &pen.symbol, 1);
        } else {
            tl_buffer_append_text(out, sheet->terminal.unicode ? "─" : "-");
        }
    }
    tl_buffer_append_text(out, pen.color != 0 ? "\033[0m " : " ");
    tl_text_printable(out, curve->label);
}

static void write_heading(const page *sheet, size_t index, tl_buffer *out)
{
    const tl_chart *chart = sheet->chart;
    const tl_panel *panel = &chart->panels[index];
    tl_text_printable(out, panel->caption != NULL ? panel->caption : panel->quantity);
    write_units(sheet, panel->units, out);
    if (panel->values.low > panel->values.high) {
        tl_buffer_append_text(out, ": no values");
    }
    int column = columns_of(tl_buffer_text(out));
    size_t count = 0;
    for (size_t i = 0; i < chart->curve_count; i++) {
        const tl_curve *curve = &chart->curves[i];
        if (tl_chart_panel_of(chart, curve) == index && tl_chart_lists(chart, curve) &&
            ++count <= MOST_LEGEND_ENTRIES) {
            write_entry(sheet, curve, &column, out);
        }
    }
    if (count > MOST_LEGEND_ENTRIES) {
        make_room(sheet, (int)strlen("and 99999 more"), &column, out);
        tl_buffer_print(out, "and %zu more", count - MOST_LEGEND_ENTRIES);
    }
    tl_buffer_append_text(out, "\n");
}

/* Each tick gets a row of its own, so that a label is true of its row's middle. An axis with an
 * end that was asked for keeps that, and its labels stand at the nearest rows. */
static void plan_axis(page *sheet, size_t index, int rows)
{
    panel_plan *plan = &sheet->panels[index];
    const tl_interval limits = sheet->chart->limits;
    plan->values = tl_chart_value_axis(sheet->chart, index, 0);
    plan->rows = rows;
    const int most = (int)fmin(0.5 * (rows - 1) + 1, 9);
    if (tl_is_drawable(limits.low) || tl_is_drawable(limits.high)) {
        plan->ticks = tl_ticks_within(plan->values.low, plan->values.high, most);
    } else {
        plan->ticks = tl_ticks_around(plan->values.low, plan->values.high, most);
        const int spans = plan->ticks.count > 1 ? plan->ticks.count - 1 : 1;
        plan->values =
            (tl_interval){tl_ticks_value(plan->ticks, 0), tl_ticks_value(plan->ticks, spans)};
        plan->rows = (rows - 1) / spans * spans + 1;
    }
    for (int i = 0; i < plan->ticks.count; i++) {
        char label[TL_TICK_LABEL_SIZE];
        const int width = (int)strlen(tl_ticks_label(plan->ticks, i, label));
        sheet->margin = width > sheet->margin ? width : sheet->margin;
    }
}

static int place_among(int count, double value, tl_interval range)
{
    return (int)lround((value - range.low) / (range.high - range.low) * (count - 1));
}

static int plot_columns(const page *sheet)
{
    return sheet->terminal.columns - sheet->margin - 3; /* the last column would wrap early */
}

static void write_rows(const page *sheet, size_t index)
{
    const tl_chart *chart = sheet->chart;
    const panel_plan *plan = &sheet->panels[index];
    const bool unicode = sheet->terminal.unicode;
    tl_cells grid = tl_cells_create(plot_columns(sheet), plan->rows, chart->times, plan->values);
    for (size_t i = 0; i < chart->curve_count; i++) {
        if (tl_chart_panel_of(chart, &chart->curves[i]) == index) {
            tl_cells_draw(&grid, &chart->curves[i], pen_of(sheet, &chart->curves[i]));
        }
    }
    for (int row = 0; row < plan->rows; row++) {
        char label[TL_TICK_LABEL_SIZE] = "";
        for (int i = 0; i < plan->ticks.count; i++) {
            const double value = tl_ticks_value(plan->ticks, i);
            if (place_among(plan->rows, value, plan->values) == plan->rows - 1 - row) {
                tl_ticks_label(plan->ticks, i, label);
            }
        }
        const char *edge = label[0] != '\0' ? (unicode ? "┤" : "+") : (unicode ? "│" : "|");
        tl_buffer_print(sheet->out, "%*s %s", sheet->margin, label, edge);
        tl_cells_write_row(&grid, row, unicode, sheet->out);
        tl_buffer_append_text(sheet->out, "\n");
    }
    tl_cells_free(&grid);
}

static tl_ticks time_ticks(const page *sheet)
{
    const tl_interval times = sheet->chart->times;
    const tl_ticks finest = tl_ticks_within(times.low, times.high, 12);
    char label[TL_TICK_LABEL_SIZE];
    const int width = (int)strlen(tl_ticks_label(finest, finest.count - 1, label));
    return tl_ticks_within(times.low, times.high,
                           (int)fmin((double)plot_columns(sheet) / (width + 4), 11) + 1);
}

static void write_baseline(const page *sheet, tl_ticks ticks)
{
    const bool unicode = sheet->terminal.unicode;
    const int columns = plot_columns(sheet);
    tl_buffer_print(sheet->out, "%*s %s", sheet->margin, "", unicode ? "└" : "+");
    for (int column = 0; column < columns; column++) {
        bool marked = false;
        for (int i = 0; i < ticks.count; i++) {
            marked |= place_among(columns, tl_ticks_value(ticks, i), sheet->chart->times) == column;
        }
        tl_buffer_append_text(sheet->out, marked ? (unicode ? "┬" : "+") : (unicode ? "─" : "-"));
    }
    tl_buffer_append_text(sheet->out, "\n");
}

static void write_time_labels(const page *sheet, tl_ticks ticks)
{
    const int columns = plot_columns(sheet);
    const int left = sheet->margin + 2;
    int column = 0;
    for (int i = 0; i < ticks.count; i++) {
        char label[TL_TICK_LABEL_SIZE];
        const int width = (int)strlen(tl_ticks_label(ticks, i, label));
        const int tick = left + place_among(columns, tl_ticks_value(ticks, i), sheet->chart->times);
        const int end = (int)fmin(tick + width - 0.5 * (width - 1), sheet->terminal.columns);
        if (end - width > column) {
            tl_buffer_print(sheet->out, "%*s", end - column, label);
            column = end;
        }
    }
    tl_buffer_print(sheet->out, "\n%*s\n", left + columns / 2 + 4, "time (s)");
}

static tl_status plan_page(page *sheet, tl_error *error)
{
    const tl_chart *chart = sheet->chart;
    const int count = (int)chart->panel_count;
    int taken = (chart->title != NULL) + count + TIME_AXIS_ROWS;
    for (size_t i = 0; i < chart->panel_count; i++) {
        write_heading(sheet, i, &sheet->panels[i].heading);
        for (const char *c = tl_buffer_text(&sheet->panels[i].heading); *c != '\0'; c++) {
            taken += *c == '\n';
        }
    }
    int rows = count > 1 ? USUAL_STACKED_ROWS : USUAL_ROWS;
    if (sheet->terminal.rows > 0 && count > 0) {
        rows = (sheet->terminal.rows - taken) / count;
    }
    if (rows < LEAST_ROWS) {
        return tl_fail(error, TL_BAD_INPUT, "%d rows are too few for this plot; it needs %d",
                       sheet->terminal.rows, taken + count * LEAST_ROWS);
    }
    for (size_t i = 0; i < chart->panel_count; i++) {
        plan_axis(sheet, i, rows);
    }
    if (plot_columns(sheet) < LEAST_COLUMNS) {
        return tl_fail(error, TL_BAD_INPUT, "%d columns are too few for this plot; it needs %d",
                       sheet->terminal.columns,
                       sheet->terminal.columns - plot_columns(sheet) + LEAST_COLUMNS);
    }
    return TL_OK;
}

static void write_page(const page *sheet)
{
    const tl_chart *chart = sheet->chart;
    const tl_ticks ticks = time_ticks(sheet);
    if (chart->title != NULL) {
        tl_buffer_append_text(sheet->out, sheet->terminal.color ? "\033[1m" : "");
        tl_text_printable(sheet->out, chart->title);
        tl_buffer_append_text(sheet->out, sheet->terminal.color ? "\033[0m\n" : "\n");
    }
    for (size_t i = 0; i < chart->panel_count; i++) {
        tl_buffer_append_text(sheet->out, tl_buffer_text(&sheet->panels[i].heading));
        write_rows(sheet, i);
        write_baseline(sheet, ticks);
    }
    write_time_labels(sheet, ticks);
}

tl_status tl_terminal_write(const tl_chart *chart, tl_terminal terminal, tl_buffer *out,
                            tl_error *error)
{
    page sheet = {.chart = chart, .terminal = terminal, .out = out};
    const tl_status status = plan_page(&sheet, error);
    if (status == TL_OK) {
        write_page(&sheet);
    }
    for (size_t i = 0; i < chart->panel_count; i++) {
        tl_buffer_free(&sheet.panels[i].heading);
    }
    return status;
}
