#include "view/plot/legend.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* In ems. */
static const double TEXT_SIZE = 0.9;
static const double ROW_HEIGHT = 1.35;
static const double SWATCH_LENGTH = 1.7;
static const double TEXT_INDENT = 2.2;
static const double ENTRY_GAP = 1.4;

typedef struct entry {
    const tl_curve *curve; /* NULL for the panel's caption */
    double width;          /* pixels, with the gap after it */
} entry;

/* Entries follow each other on one row if they fit there, and else stand in columns. */
typedef struct legend {
    entry *entries;
    size_t count;
    size_t shown;
    size_t columns;
    size_t rows;
    double column_width; /* pixels; 0 on a single row */
} legend;

static tl_text_style style_of(const tl_sheet *sheet, const tl_curve *curve)
{
    tl_text_style style = tl_sheet_text_style(sheet, TEXT_SIZE, TL_ANCHOR_START);
    style.bold = curve == NULL;
    return style;
}

static void add_entry(const tl_sheet *sheet, legend *list, const tl_curve *curve, const char *text)
{
    const double extra = (curve != NULL ? TEXT_INDENT : 0) + ENTRY_GAP;
    list->entries[list->count++] = (entry){
        curve, tl_font_measure(sheet->font, text, style_of(sheet, curve)) + extra * sheet->em};
}

static bool is_line(entry item)
{
    return item.curve != NULL && !item.curve->measured;
}

/* Moves the entries to show to the front. Lines give way first, and evenly, so that the colours of
 * a sweep can still be read from its first to its last. */
static void choose_shown(legend *list)
{
    size_t lines = 0;
    for (size_t i = 0; i < list->count; i++) {
        lines += is_line(list->entries[i]);
    }
    const size_t hidden = list->count - list->shown;
    const size_t kept = lines > hidden ? lines - hidden : 0;
    size_t seen = 0;
    size_t taken = 0;
    size_t front = 0;
    for (size_t i = 0; i < list->count; i++) {
        const bool line = is_line(list->entries[i]);
        const bool due = taken < kept && seen * (kept - 1) >= taken * (lines - 1);
        if (!line || due) {
            list->entries[front++] = list->entries[i];
            taken += line;
        }
        seen += line;
    }
}

static legend plan(const tl_sheet *sheet, size_t panel, tl_rectangle room)
{
    const tl_chart *chart = sheet->chart;
    legend list = {.entries = tl_allocate(chart->curve_count + 1, sizeof(entry))};
    if (chart->panels[panel].caption != NULL) {
        add_entry(sheet, &list, NULL, chart->panels[panel].caption);
    }
    for (size_t i = 0; i < chart->curve_count; i++) {
        const tl_curve *curve = &chart->curves[i];
        if (tl_chart_panel_of(chart, curve) == panel && tl_chart_lists(chart, curve)) {
            add_entry(sheet, &list, curve, curve->label);
        }
    }
    const double width = room.right - room.left + ENTRY_GAP * sheet->em;
    double total = 0;
    double widest = sheet->em;
    for (size_t i = 0; i < list.count; i++) {
        total += list.entries[i].width;
        widest = fmax(widest, list.entries[i].width);
    }
    list.shown = list.columns = list.count;
    list.rows = 1;
    if (total > width) {
        const size_t most_rows = (size_t)fmax((room.bottom - room.top) / sheet->em / ROW_HEIGHT, 2);
        list.columns = (size_t)fmax(width / widest, 1);
        list.column_width = width / (double)list.columns;
        list.rows = (list.count + list.columns - 1) / list.columns;
        if (list.rows > most_rows) {
            list.rows = most_rows;
            list.shown = list.rows * list.columns - 1;
            choose_shown(&list);
        }
    }
    return list;
}

double tl_legend_height(const tl_sheet *sheet, size_t panel, tl_rectangle room)
{
    const legend list = plan(sheet, panel, room);
    free(list.entries);
    return (double)list.rows * ROW_HEIGHT * sheet->em;
}

void tl_legend_add(const tl_sheet *sheet, size_t panel, tl_rectangle room)
{
    const legend list = plan(sheet, panel, room);
    const double em = sheet->em;
    tl_point at = {room.left, room.top + ROW_HEIGHT / 2 * em};
    for (size_t i = 0; i < list.shown; i++) {
        const tl_curve *curve = list.entries[i].curve;
        const tl_point start = {at.x + (curve != NULL ? TEXT_INDENT * em : 0), at.y};
        if (curve != NULL) {
            tl_sheet_add_swatch(sheet, curve, at, SWATCH_LENGTH * em);
        }
        tl_sheet_add_text(sheet, "legend", start,
                          curve != NULL ? curve->label : sheet->chart->panels[panel].caption,
                          style_of(sheet, curve), room.right - start.x + 1);
        at.x += list.column_width > 0 ? list.column_width : list.entries[i].width;
        if ((i + 1) % list.columns == 0) {
            at = (tl_point){room.left, at.y + ROW_HEIGHT * em};
        }
    }
    if (list.shown < list.count) {
        char rest[40];
        snprintf(rest, sizeof rest, "and %zu more", list.count - list.shown);
        tl_sheet_add_text(sheet, "legend", at, rest,
                          tl_sheet_text_style(sheet, TEXT_SIZE, TL_ANCHOR_START), HUGE_VAL);
    }
    free(list.entries);
}
