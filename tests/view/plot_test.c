/* Charts made from formulas: what a recording of a short run cannot show. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/suite.h"
#include "view/plot/figure.h"
#include "view/plot/terminal.h"
#include "view/plot/thin.h"

static const tl_interval ALL = {-HUGE_VAL, HUGE_VAL};

/* One unit of time or value is 100 pixels. */
static const tl_viewport VIEW = {{0, 10}, {0, 5}, {0, 0, 1000, 500}};

static tl_samples sample(tl_chart *chart, size_t count, double (*function)(double time))
{
    double *times = tl_arena_allocate(&chart->storage, count, sizeof *times);
    double *values = tl_arena_allocate(&chart->storage, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        times[i] = count > 1 ? 10.0 * (double)i / (double)(count - 1) : 0;
        values[i] = function(times[i]);
    }
    return (tl_samples){count, times, values};
}

static void add(tl_chart *chart, const char *path, const char *quantity, const char *units,
                tl_samples samples)
{
    tl_error error;
    if (chart->run_count == 0) {
        tl_chart_add_run(chart, "run");
    }
    ck_assert_int_eq(tl_chart_add_curve(chart, path, quantity, units, samples, &error), TL_OK);
}

static void arrange(tl_chart *chart)
{
    tl_error error;
    ck_assert_int_eq(tl_chart_arrange(chart, ALL, ALL, &error), TL_OK);
}

static tl_figure lay_out(tl_chart *chart, tl_font *font, int width, int height)
{
    tl_figure figure;
    tl_error error;
    arrange(chart);
    ck_assert_int_eq(tl_figure_lay_out(chart, font, width, height, &figure, &error), TL_OK);
    return figure;
}

static double noise(double time)
{
    return 2 + sin(1e7 * time * time);
}

static double noise_with_holes(double time)
{
    return noise(time) > 2.5 ? NAN : noise(time);
}

static double nothing(double time)
{
    return time * NAN;
}

static double half(double time)
{
    return time / 2;
}

TEST(thinning_keeps_a_spike_of_one_sample_in_a_million)
{
    tl_chart chart = {0};
    const tl_samples samples = sample(&chart, 1000001, noise);
    ((double *)samples.values)[654321] = 4.5;
    ((double *)samples.values)[123456] = 0.25;
    const tl_point_list line = tl_thin_line(samples, &VIEW);
    ck_assert_uint_le(line.count, 4004);
    int spikes = 0;
    for (size_t i = 0; i < line.count; i++) {
        const tl_point point = line.items[i];
        spikes += hypot(point.x - 654.321, point.y - 50) < 1e-6;
        spikes += hypot(point.x - 123.456, point.y - 475) < 1e-6;
        ck_assert(i == 0 || point.x >= line.items[i - 1].x);
    }
    ck_assert_int_eq(spikes, 2);
    free(line.items);
    tl_chart_free(&chart);
}

TEST(what_is_not_finite_breaks_the_line)
{
    const double times[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const double values[] = {NAN, 1, 2, NAN, 3, INFINITY, -INFINITY, 4};
    const double expected[] = {100, 200, NAN, 400, NAN, 700};
    const tl_point_list line = tl_thin_line((tl_samples){8, times, values}, &VIEW);
    ck_assert_uint_eq(line.count, TL_COUNT(expected));
    for (size_t i = 0; i < line.count; i++) {
        const double x = line.items[i].x;
        ck_assert(isnan(expected[i]) ? isnan(x) : fabs(x - expected[i]) < 1e-9);
    }
    free(line.items);
}

TEST(a_window_between_two_samples_shows_their_line)
{
    const double times[] = {-30, -10, 30, 50};
    const double values[] = {100, 0, 4, 100};
    const tl_curve curve = {.samples = {4, times, values}};
    const tl_interval range = tl_curve_range(&curve, VIEW.times);
    ck_assert_double_eq_tol(range.low, 1, 1e-12);
    ck_assert_double_eq_tol(range.high, 2, 1e-12);
}

TEST(a_million_points_with_gaps_make_a_small_svg)
{
    tl_chart chart = {0};
    add(&chart, "probes.a", "level", "m", sample(&chart, 1000000, noise_with_holes));
    tl_chart_add_measured(&chart, 0, "log.csv", sample(&chart, 1000000, noise));
    tl_font *font = tl_font_open();
    tl_figure figure = lay_out(&chart, font, 0, 0);
    tl_buffer svg = {0};
    tl_figure_write_svg(&figure, &svg);
    ck_assert_uint_lt(svg.length, 900000);
    ck_assert_ptr_null(strstr(svg.bytes, "nan"));
    tl_buffer_free(&svg);
    tl_figure_free(&figure);
    tl_font_close(font);
    tl_chart_free(&chart);
}

TEST(units_decide_the_panels_and_their_labels)
{
    tl_chart chart = {0};
    const tl_samples samples = sample(&chart, 3, half);
    add(&chart, "totals.kinetic_energy", "kinetic energy", "J", samples);
    add(&chart, "probes.a", "level", "m", samples);
    add(&chart, "fluids.w.count", "count", "1", samples);
    add(&chart, "totals.potential_energy", "potential energy", "J", samples);
    add(&chart, "probes.b", "extent", "m", samples);
    add(&chart, "fluids.w.compression", "compression", "1", samples);
    add(&chart, "probes.a", "level", "m", samples);
    arrange(&chart);
    const char *const expected[] = {"energy", "level, extent", "count", "compression"};
    ck_assert_uint_eq(chart.panel_count, 4);
    ck_assert_uint_eq(chart.curve_count, 6);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_str_eq(chart.panels[i].quantity, expected[i]);
    }
    tl_chart_free(&chart);
}

TEST(no_two_lines_of_a_panel_look_alike)
{
    static const char *const paths[] = {"a", "b", "c", "d"};
    for (size_t runs = 1; runs <= 4; runs++) {
        tl_chart chart = {0};
        for (size_t i = 0; i < runs * 3; i++) {
            if (i % 3 == 0) {
                tl_chart_add_run(&chart, paths[i / 3]);
            }
            add(&chart, paths[i % 3], "level", "m", sample(&chart, 3, half));
        }
        arrange(&chart);
        ck_assert_uint_eq(chart.curve_count, runs * 3);
        for (size_t i = 0; i < chart.curve_count; i++) {
            for (size_t j = 0; j < i; j++) {
                const tl_curve *a = &chart.curves[i];
                const tl_curve *b = &chart.curves[j];
                ck_assert(a->color != b->color || a->pattern != b->pattern);
                ck_assert_str_ne(a->label, b->label);
            }
        }
        tl_chart_free(&chart);
    }
}

static tl_rectangle box_of(tl_font *font, const tl_mark *text)
{
    const tl_text_style style = text->style;
    const tl_point at = text->points[0];
    const double length = tl_font_measure(font, text->text, style);
    const double back = length * (double)style.anchor / TL_ANCHOR_END;
    const double reach = style.size / 2;
    return style.upward
               ? (tl_rectangle){at.x - reach, at.y + back - length, at.x + reach, at.y + back}
               : (tl_rectangle){at.x - back, at.y - reach, at.x - back + length, at.y + reach};
}

static bool overlap(tl_rectangle a, tl_rectangle b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static void check_texts(const tl_figure *figure, tl_font *font)
{
    tl_rectangle *boxes = tl_allocate(figure->mark_count, sizeof *boxes);
    for (size_t i = 0; i < figure->mark_count; i++) {
        const tl_mark *mark = &figure->marks[i];
        boxes[i] = mark->type == TL_MARK_TEXT ? box_of(font, mark) : mark->clip;
    }
    for (size_t i = 0; i < figure->mark_count; i++) {
        const tl_rectangle box = boxes[i];
        bool clear = box.left >= 0 && box.top >= 0 && box.right <= figure->width &&
                     box.bottom <= figure->height;
        for (size_t j = 0; j < figure->mark_count; j++) {
            clear = clear && (i == j || !overlap(box, boxes[j]));
        }
        ck_assert_msg(clear || figure->marks[i].type != TL_MARK_TEXT, "\"%s\" at %dx%d",
                      figure->marks[i].text, figure->width, figure->height);
    }
    free(boxes);
}

TEST(texts_stay_in_the_figure_and_clear_of_the_data_and_each_other)
{
    static const int sizes[][2] = {{0, 0}, {400, 300}, {500, 1200}, {2400, 400}, {3840, 2160}};
    static const size_t run_counts[] = {1, 3, 40};
    tl_font *font = tl_font_open();
    for (size_t i = 0; i < TL_COUNT(sizes) * TL_COUNT(run_counts); i++) {
        tl_chart chart = {.title = "A title that goes on for far longer than any figure is wide, "
                                   "as those do that a script puts together from parameters"};
        for (size_t run = 0; run < run_counts[i / TL_COUNT(sizes)]; run++) {
            tl_chart_add_run(&chart, run == 1 ? chart.title : "sweep/000017.h5");
            add(&chart, "probes.a", "level", "m", sample(&chart, 5, noise));
            add(&chart, "totals.angular_momentum", "angular momentum", "kg m²/s",
                sample(&chart, 5, exp));
        }
        const int *size = sizes[i % TL_COUNT(sizes)];
        tl_figure figure = lay_out(&chart, font, size[0], size[1]);
        check_texts(&figure, font);
        tl_figure_free(&figure);
        tl_chart_free(&chart);
    }
    tl_font_close(font);
}

static size_t count_role(const tl_figure *figure, const char *role)
{
    size_t count = 0;
    for (size_t i = 0; i < figure->mark_count; i++) {
        count += strcmp(figure->marks[i].role, role) == 0;
    }
    return count;
}

TEST(constant_tiny_and_huge_values_get_a_readable_axis)
{
    static const double pairs[][2] = {{0, 0},           {-7, -7},        {1e-300, 2e-300},
                                      {-1e280, 1e280},  {1, 1 + 3e-16},  {1e4, 1e4 + 1e-5},
                                      {-1.7e308, 1e-9}, {5e-324, 1e-200}};
    const double times[] = {0, 1};
    tl_font *font = tl_font_open();
    for (size_t i = 0; i < 2 * TL_COUNT(pairs); i++) {
        tl_chart chart = {0};
        add(&chart, "a", "level", "m", (tl_samples){1 + i % 2, times, pairs[i / 2]});
        tl_figure figure = lay_out(&chart, font, 0, 0);
        const bool shown = i % 2 == 1 || tl_is_drawable(pairs[i / 2][0]);
        ck_assert_uint_eq(count_role(&figure, "curve"), shown);
        ck_assert_uint_ge(count_role(&figure, "value-tick"), shown ? 2 : 0);
        ck_assert_uint_ge(count_role(&figure, "time-tick"), 2);
        tl_buffer text = {0};
        tl_error error;
        ck_assert_int_eq(tl_terminal_write(&chart, (tl_terminal){.columns = 80}, &text, &error), 0);
        ck_assert_ptr_null(strstr(text.bytes, "nan"));
        tl_buffer_free(&text);
        tl_figure_free(&figure);
        tl_chart_free(&chart);
    }
    tl_font_close(font);
}

TEST(a_series_without_values_says_so)
{
    tl_chart chart = {0};
    add(&chart, "probes.front", "extent", "m", sample(&chart, 9, nothing));
    tl_font *font = tl_font_open();
    tl_figure figure = lay_out(&chart, font, 0, 0);
    ck_assert_uint_eq(count_role(&figure, "note"), 1);
    ck_assert_uint_eq(count_role(&figure, "curve") + count_role(&figure, "value-tick"), 0);
    tl_figure_free(&figure);
    tl_font_close(font);
    tl_chart_free(&chart);
}

TEST(the_terminal_puts_points_at_their_ticks)
{
    const double times[] = {0, 5, 10};
    const double values[] = {4, 2, 0};
    const double gaps[] = {NAN, NAN, NAN};
    tl_chart chart = {0};
    add(&chart, "q", "flow", "m³/s", (tl_samples){3, times, gaps});
    tl_chart_add_measured(&chart, 0, "m", (tl_samples){3, times, values});
    arrange(&chart);
    tl_buffer text = {0};
    tl_error error;
    ck_assert_int_eq(
        tl_terminal_write(&chart, (tl_terminal){.columns = 25, .rows = 9}, &text, &error), TL_OK);
    ck_assert_str_eq(text.bytes, "flow (m^3/s)   -- q   o m\n"
                                 "4 +o\n"
                                 "  |\n"
                                 "2 +          o\n"
                                 "  |\n"
                                 "0 +                    o\n"
                                 "  ++---------+---------+\n"
                                 "   0         5        10\n"
                                 "         time (s)\n");
    tl_buffer_free(&text);
    tl_chart_free(&chart);
}
