/* Places a chart's title, legends, panels and axes. */
#include <math.h>
#include <string.h>

#include "view/canvas/ticks.h"
#include "view/plot/figure.h"
#include "view/plot/legend.h"
#include "view/plot/look.h"

/* A slide of one or two panels, in pixels; each further panel makes it taller. */
enum {
    USUAL_WIDTH = 1280,
    USUAL_HEIGHT = 720,
    USUAL_PANEL_HEIGHT = 260,
    USUAL_EM = 21,
    LEAST_EM = 10
};

/* Of the height, at most. */
static const double LEGEND_SHARE = 0.3;

/* In ems. */
static const double MARGIN = 1;
static const double TITLE_SIZE = 1.25;
static const double TITLE_HEIGHT = 1.9;
static const double TICK_TEXT_SIZE = 0.9;
static const double TICK_LENGTH = 0.3;
static const double TICK_TEXT_OFFSET = 0.6;
static const double AXIS_LABEL_WIDTH = 1.7;
static const double TIME_AXIS_HEIGHT = 3;
static const double LEGEND_GAP = 0.35;
static const double MOST_LEGEND = 6;
static const double PANEL_GAP = 0.8;
static const double LEAST_PANEL_SIDE = 2.5;

typedef struct panel_plan {
    tl_rectangle legend;
    tl_viewport view;
    tl_ticks ticks;
} panel_plan;

static int usual_height(const tl_chart *chart)
{
    return USUAL_HEIGHT +
           (chart->panel_count > 2 ? (int)chart->panel_count - 2 : 0) * USUAL_PANEL_HEIGHT;
}

static double choose_em(const tl_chart *chart, int width, int height)
{
    const double across = (double)width / USUAL_WIDTH;
    const double down = (double)height / usual_height(chart);
    return fmax(USUAL_EM * fmin(sqrt(across * down), 1.3 * fmin(across, down)), LEAST_EM);
}

static double widest_label(const tl_sheet *sheet, tl_ticks ticks)
{
    const tl_text_style style = tl_sheet_text_style(sheet, TICK_TEXT_SIZE, TL_ANCHOR_END);
    double widest = 0;
    for (int i = 0; i < ticks.count; i++) {
        char label[TL_TICK_LABEL_SIZE];
        widest = fmax(widest, tl_font_measure(sheet->font, tl_ticks_label(ticks, i, label), style));
    }
    return widest;
}

/* At least two, or the scale could not be read. */
static tl_ticks ticks_for(tl_interval range, double most)
{
    tl_ticks ticks = tl_ticks_within(range.low, range.high, (int)most);
    for (int more = 3; more <= 6 && ticks.count < 2; more++) {
        ticks = tl_ticks_within(range.low, range.high, more);
    }
    return ticks;
}

static tl_ticks time_ticks(const tl_sheet *sheet, double width)
{
    const tl_ticks finest = ticks_for(sheet->chart->times, 12);
    return ticks_for(sheet->chart->times,
                     fmin(width / (widest_label(sheet, finest) + 2 * sheet->em), 11) + 1);
}

/* Stacks the panels, with equal heights, from `left` on. Returns the left edge that their tick
 * labels need. */
static double plan_panels(const tl_sheet *sheet, double left, panel_plan *plans)
{
    const tl_chart *chart = sheet->chart;
    const double em = sheet->em;
    const double count = (double)chart->panel_count;
    const double right = round(sheet->figure->width - 1.8 * MARGIN * em);
    double top = (MARGIN + (chart->title != NULL ? TITLE_HEIGHT : 0)) * em;
    double room = sheet->figure->height - (MARGIN + TIME_AXIS_HEIGHT) * em - top;
    double for_legends = LEGEND_SHARE * room;
    double legends[TL_MOST_PANELS] = {0};
    for (size_t i = 0; i < chart->panel_count; i++) {
        const double most = fmin(for_legends - (count - 1 - (double)i) * 2 * em, MOST_LEGEND * em);
        legends[i] = tl_legend_height(sheet, i, (tl_rectangle){left, 0, right, most});
        for_legends -= legends[i];
        room -= legends[i] + (LEGEND_GAP + (i > 0 ? PANEL_GAP : 0)) * em;
    }
    const double height = floor(room / count);
    double labels = 0;
    for (size_t i = 0; i < chart->panel_count; i++) {
        plans[i].legend = (tl_rectangle){left, top, right, top + legends[i] + 1};
        top = round(top + legends[i] + LEGEND_GAP * em);
        plans[i].view = (tl_viewport){
            chart->times, tl_chart_value_axis(chart, i, 0.05), {left, top, right, top + height}};
        plans[i].ticks = ticks_for(plans[i].view.values, fmin(height / (1.7 * em) + 1, 9));
        labels = fmax(labels, widest_label(sheet, plans[i].ticks));
        top += height + PANEL_GAP * em;
    }
    return round((MARGIN + AXIS_LABEL_WIDTH + TICK_TEXT_OFFSET) * em + labels);
}

/* A level or upright line, moved by less than a pixel so that it is sharp. */
static void add_rule(const tl_sheet *sheet, const char *role, tl_point from, tl_point to)
{
    const double width = fmax(round(sheet->em / USUAL_EM), 1);
    const double half = fmod(width, 2) / 2;
    const tl_point ends[] = {{round(from.x - half) + half, round(from.y - half) + half},
                             {round(to.x - half) + half, round(to.y - half) + half}};
    const tl_color color = strcmp(role, "grid") == 0 ? TL_RGB(0xe1e4e8) : TL_RGB(0x5a6068);
    tl_figure_add(sheet->figure,
                  (tl_mark){TL_MARK_LINE, role, ends, 2, .pen = {.color = color, .width = width}});
}

static void add_value_ticks(const tl_sheet *sheet, const panel_plan *plan)
{
    const tl_rectangle area = plan->view.area;
    for (int i = 0; i < plan->ticks.count; i++) {
        const double y = tl_viewport_place(&plan->view, 0, tl_ticks_value(plan->ticks, i)).y;
        const tl_point edge = {area.left, y};
        char label[TL_TICK_LABEL_SIZE];
        add_rule(sheet, "grid", edge, (tl_point){area.right, y});
        add_rule(sheet, "axis", edge, (tl_point){area.left - TICK_LENGTH * sheet->em, y});
        tl_sheet_add_text(sheet, "value-tick",
                          (tl_point){area.left - TICK_TEXT_OFFSET * sheet->em, y},
                          tl_ticks_label(plan->ticks, i, label),
                          tl_sheet_text_style(sheet, TICK_TEXT_SIZE, TL_ANCHOR_END), HUGE_VAL);
    }
}

static void add_time_ticks(const tl_sheet *sheet, const tl_viewport *view, bool labelled)
{
    const tl_rectangle area = view->area;
    const tl_ticks ticks = time_ticks(sheet, area.right - area.left);
    const tl_text_style style = tl_sheet_text_style(sheet, TICK_TEXT_SIZE, TL_ANCHOR_MIDDLE);
    for (int i = 0; i < ticks.count; i++) {
        const double x = tl_viewport_place(view, tl_ticks_value(ticks, i), 0).x;
        const tl_point edge = {x, area.bottom};
        char label[TL_TICK_LABEL_SIZE];
        add_rule(sheet, "grid", edge, (tl_point){x, area.top});
        add_rule(sheet, "axis", edge, (tl_point){x, area.bottom + TICK_LENGTH * sheet->em});
        tl_ticks_label(ticks, i, label);
        const double end = x + tl_font_measure(sheet->font, label, style) / 2;
        if (labelled && end < sheet->figure->width) {
            tl_sheet_add_text(sheet, "time-tick", (tl_point){x, area.bottom + sheet->em}, label,
                              style, HUGE_VAL);
        }
    }
}

/* "pressure (Pa)", in smaller letters or with its quantity cut short if the panel is low. */
static void add_value_label(const tl_sheet *sheet, const tl_panel *panel, tl_rectangle area)
{
    const double room = area.bottom - area.top + 2 * sheet->em;
    tl_text_style style = tl_sheet_text_style(sheet, 1, TL_ANCHOR_MIDDLE);
    style.upward = true;
    tl_buffer units = {0};
    if (panel->units[0] != '\0') {
        tl_buffer_print(&units, " (%s)", panel->units);
    }
    const double whole = tl_font_measure(sheet->font, panel->quantity, style) +
                         tl_font_measure(sheet->font, tl_buffer_text(&units), style);
    style.size *= fmax(fmin(0.97 * room / fmax(whole, 1), 1), 0.75);
    tl_buffer label = {0};
    tl_font_fit(sheet->font, panel->quantity, style,
                room - tl_font_measure(sheet->font, tl_buffer_text(&units), style), &label);
    tl_buffer_append_text(&label, tl_buffer_text(&units));
    tl_sheet_add_text(sheet, "value-label",
                      (tl_point){(MARGIN + 0.4) * sheet->em, (area.top + area.bottom) / 2},
                      tl_buffer_text(&label), style, HUGE_VAL);
    tl_buffer_free(&label);
    tl_buffer_free(&units);
}

static void add_panel(const tl_sheet *sheet, size_t index, const panel_plan *plan)
{
    const tl_chart *chart = sheet->chart;
    const tl_panel *panel = &chart->panels[index];
    const tl_rectangle area = plan->view.area;
    const tl_point corner = {area.left, area.bottom};
    const tl_point center = {(area.left + area.right) / 2, (area.top + area.bottom) / 2};
    const tl_text_style centered = tl_sheet_text_style(sheet, 1, TL_ANCHOR_MIDDLE);
    const bool last = index + 1 == chart->panel_count;
    tl_legend_add(sheet, index, plan->legend);
    if (panel->values.low <= panel->values.high) {
        add_value_ticks(sheet, plan);
    }
    add_time_ticks(sheet, &plan->view, last);
    add_rule(sheet, "axis", corner, (tl_point){area.left, area.top});
    add_rule(sheet, "axis", corner, (tl_point){area.right, area.bottom});
    add_value_label(sheet, panel, area);
    if (panel->values.low > panel->values.high) {
        tl_sheet_add_text(sheet, "note", center, "no values", centered, HUGE_VAL);
    }
    tl_sheet_add_curves(sheet, index, &plan->view);
    if (last) {
        const tl_point below = {center.x, area.bottom + (TIME_AXIS_HEIGHT - 0.45) * sheet->em};
        tl_sheet_add_text(sheet, "time-label", below, "time (s)", centered, HUGE_VAL);
    }
}

static void add_title(const tl_sheet *sheet, tl_rectangle area)
{
    const char *title = sheet->chart->title;
    const double room = area.right - area.left;
    tl_text_style style = tl_sheet_text_style(sheet, TITLE_SIZE, TL_ANCHOR_START);
    style.bold = true;
    const double whole = fmax(tl_font_measure(sheet->font, title, style), 1);
    style.size *= fmax(fmin(0.97 * room / whole, 1), 0.75);
    sheet->figure->title = tl_arena_copy(&sheet->figure->storage, title, strlen(title));
    tl_sheet_add_text(sheet, "title", (tl_point){area.left, (MARGIN + 0.55) * sheet->em}, title,
                      style, room);
}

tl_status tl_figure_lay_out(const tl_chart *chart, tl_font *font, int width, int height,
                            tl_figure *figure, tl_error *error)
{
    *figure = (tl_figure){.width = width > 0 ? width : USUAL_WIDTH,
                          .height = width > 0 ? height : usual_height(chart)};
    const tl_sheet sheet = {chart, font, figure, choose_em(chart, figure->width, figure->height)};

    /* The left edge follows the ticks, they the heights, those the legends, and they the edge. */
    panel_plan plans[TL_MOST_PANELS] = {0};
    double left = 0;
    double needed = plan_panels(&sheet, left, plans);
    while (needed > left) {
        left = needed;
        needed = plan_panels(&sheet, left, plans);
    }
    const tl_rectangle area = plans[0].view.area;
    if (fmin(area.right - area.left, area.bottom - area.top) < LEAST_PANEL_SIDE * sheet.em) {
        return tl_fail(error, TL_BAD_INPUT, "%dx%d pixels are too few for %zu panel%s; try %dx%d",
                       figure->width, figure->height, chart->panel_count,
                       chart->panel_count > 1 ? "s" : "", USUAL_WIDTH / 2, usual_height(chart) / 2);
    }
    if (chart->title != NULL) {
        add_title(&sheet, area);
    }
    for (size_t i = 0; i < chart->panel_count; i++) {
        add_panel(&sheet, i, &plans[i]);
    }
    return TL_OK;
}
