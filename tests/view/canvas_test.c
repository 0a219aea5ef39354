#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "support/suite.h"
#include "view/canvas/draw.h"
#include "view/canvas/font.h"
#include "view/canvas/png.h"
#include "view/canvas/ticks.h"

#define BLACK TL_RGB(0x000000)
#define WHITE TL_RGB(0xffffff)

static tl_image blank(void)
{
    return tl_image_create(100, 100, WHITE);
}

/* The area that was painted black, in pixels. Frees the image. */
static double ink(tl_image *image)
{
    double sum = 0;
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++) {
        sum += 1 - image->pixels[3 * i] / 255.0;
    }
    tl_image_free(image);
    return sum;
}

static tl_rectangle inked_area(const tl_image *image)
{
    tl_rectangle area = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            if (tl_image_pixel(image, x, y)[0] < 128) {
                area = (tl_rectangle){fmin(area.left, x), fmin(area.top, y),
                                      fmax(area.right, x + 1), fmax(area.bottom, y + 1)};
            }
        }
    }
    return area;
}

TEST(discs_rings_and_rectangles_cover_their_areas)
{
    tl_image image = blank();
    tl_draw_disc(&image, (tl_point){50.3, 49.1}, 20, BLACK);
    ck_assert_double_eq_tol(ink(&image), M_PI * 400, 2);
    image = blank();
    tl_draw_circle(&image, (tl_point){50, 50}, 30, (tl_pen){.color = BLACK, .width = 0.5});
    ck_assert_double_eq_tol(ink(&image), 2 * M_PI * 30 * 0.5, 2);
    image = blank();
    tl_draw_rectangle(&image, (tl_rectangle){10.25, 20.5, 30.5, 21.75}, BLACK);
    ck_assert_double_eq_tol(ink(&image), 20.25 * 1.25, 0.1);
}

TEST(a_triangle_covers_half_its_cross_product_either_way_round)
{
    for (uint64_t trial = 0; trial < 100; trial++) {
        tl_point p[3];
        for (uint64_t i = 0; i < 3; i++) {
            p[i] = (tl_point){100 * tl_random_unit(trial, i), 100 * tl_random_unit(trial, i + 3)};
        }
        tl_image image = blank();
        tl_draw_polygon(&image, p, 3, BLACK);
        const double cross =
            (p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x);
        ck_assert_double_eq_tol(ink(&image), fabs(cross) / 2, 1.5);
    }
}

TEST(a_line_covers_a_rectangle_and_two_half_discs)
{
    tl_image image = blank();
    tl_draw_line(&image, (tl_point){10, 20}, (tl_point){90, 80}, (tl_pen){BLACK, 4, 0, 0});
    ck_assert_double_eq_tol(ink(&image), 100 * 4 + M_PI * 4, 3);
}

TEST(dashes_keep_their_pattern_across_the_points_of_a_polyline)
{
    tl_point points[101];
    for (int i = 0; i <= 100; i++) {
        points[i] = (tl_point){i, 50.5};
    }
    tl_image image = blank();
    tl_draw_polyline(&image, points, 101, (tl_pen){BLACK, 1, 6, 14});
    for (int x = 3; x < 100; x += 10) {
        ck_assert_int_eq(tl_image_pixel(&image, x, 50)[0], x % 20 == 3 ? 0 : 255);
    }
    tl_image_free(&image);
}

TEST(a_translucent_polyline_is_no_darker_where_it_crosses_itself_and_breaks_at_nan)
{
    const tl_point points[] = {{10, 50}, {90, 50}, {NAN, 0}, {50, 10}, {50, 90}};
    tl_image image = blank();
    tl_draw_polyline(&image, points, 5, (tl_pen){tl_color_with_alpha(BLACK, 100), 6, 0, 0});
    ck_assert_int_eq(tl_image_pixel(&image, 50, 50)[0], 155);
    ck_assert_int_eq(tl_image_pixel(&image, 20, 50)[0], 155);
    ck_assert_int_eq(tl_image_pixel(&image, 70, 30)[0], 255);
    tl_image_free(&image);
}

TEST(figures_far_larger_than_the_image_stop_at_the_clip)
{
    const tl_rectangle clip = {10, 20, 40, 60};
    tl_image image = blank();
    tl_image_clip(&image, clip);
    tl_draw_polygon(&image, (tl_point[]){{-1e12, -1e12}, {1e12, -1e12}, {0, 1e12}}, 3, BLACK);
    ck_assert_double_eq_tol(ink(&image), 30 * 40, 0.01);
    image = blank();
    tl_image_clip(&image, clip);
    tl_draw_line(&image, (tl_point){-1e12, 30}, (tl_point){1e12, 30}, (tl_pen){BLACK, 2, 0, 0});
    tl_draw_line(&image, (tl_point){-1e300, 90}, (tl_point){1e300, 95}, (tl_pen){BLACK, 2, 3, 3});
    tl_draw_disc(&image, (tl_point){NAN, 1e300}, 5, BLACK);
    ck_assert_double_eq_tol(ink(&image), 30 * 2, 0.01);
}

TEST(a_png_reads_back_as_its_image)
{
    tl_image image = tl_image_create(13, 7, WHITE);
    uint8_t read[13 * 7 * 3];
    for (size_t i = 0; i < sizeof read; i++) {
        image.pixels[i] = (uint8_t)tl_mix(i);
    }
    tl_buffer bytes = {0};
    tl_png_encode(&image, &bytes);
    png_image png = {.version = PNG_IMAGE_VERSION};
    ck_assert(png_image_begin_read_from_memory(&png, bytes.bytes, bytes.length));
    ck_assert(png.width == 13 && png.height == 7 && png.format == PNG_FORMAT_RGB);
    ck_assert(png_image_finish_read(&png, NULL, read, 0, NULL));
    ck_assert_mem_eq(read, image.pixels, sizeof read);
    tl_buffer_free(&bytes);
    tl_image_free(&image);
}

static void check_anchoring(void)
{
    tl_font *font = tl_font_open();
    for (int upward = 0; upward < 2; upward++) {
        const tl_text_style style = {24, BLACK, TL_ANCHOR_END, TL_ALIGN_TOP, false, upward};
        const double width = tl_font_measure(font, "HEH", style);
        tl_image image = blank();
        tl_font_draw(font, &image, upward ? (tl_point){30, 20} : (tl_point){80, 30}, "HEH", style);
        const tl_rectangle area = inked_area(&image);
        ck_assert_double_eq_tol(upward ? 100 - area.top : area.right, 80, 4);
        ck_assert_double_eq_tol(upward ? 100 - area.bottom : area.left, 80 - width, 4);
        ck_assert_double_eq_tol(upward ? area.left : area.top, 30, 2.5);
        ck_assert_double_eq_tol(upward ? area.right : area.bottom, 30 + 24 * TL_CAPITAL_HEIGHT,
                                1.5);
        tl_image_free(&image);
    }
    tl_font_close(font);
}

TEST(text_lies_where_it_is_anchored_and_is_as_long_as_measured_in_any_font)
{
    unsetenv("TALUS_FONT");
    check_anchoring();
    setenv("TALUS_FONT", "/no/such/font.ttf", 1);
    check_anchoring();
    setenv("TALUS_FONT", "builtin", 1);
    check_anchoring();
}

TEST(the_built_in_font_has_a_glyph_of_its_own_for_each_ascii_character)
{
    setenv("TALUS_FONT", "builtin", 1);
    tl_font *font = tl_font_open();
    uint64_t seen[128] = {0};
    for (int character = ' '; character < 128; character++) { /* 127 is the box for the unknown */
        tl_image image = blank();
        tl_font_draw(font, &image, (tl_point){20, 60}, (char[]){(char)character, 0},
                     (tl_text_style){.size = 40, .color = BLACK});
        for (size_t i = 0; i < (size_t)100 * 100; i++) {
            seen[character] = tl_mix_in(seen[character], image.pixels[3 * i]);
        }
        tl_image_free(&image);
        for (int other = ' '; other < character; other++) {
            ck_assert_msg(seen[other] != seen[character] || (other == 'I' && character == 'l'),
                          "%c looks like %c", character, other);
        }
    }
    tl_font_close(font);
}

TEST(long_text_is_cut_between_characters_to_fit)
{
    const char *text = "\u00b5\u00b5\u00b5\u00b5\u00b5\u00b5\u00b5\u00b5\u00b5\u00b5\u00b5\u00b5";
    const tl_text_style style = {.size = 20};
    tl_font *font = tl_font_open();
    tl_buffer fitted = {0};
    tl_font_fit(font, text, style, 80, &fitted);
    const double width = tl_font_measure(font, fitted.bytes, style);
    ck_assert(width <= 80 && width > 80 - tl_font_measure(font, "\u00b5", style) - 1);
    ck_assert_str_eq(fitted.bytes + fitted.length - 5, "\u00b5\u2026");
    tl_buffer_truncate(&fitted, 0);
    tl_font_fit(font, text, style, 800, &fitted);
    ck_assert_str_eq(fitted.bytes, text);
    tl_buffer_free(&fitted);
    tl_font_close(font);
}

TEST(ticks_span_their_range_and_their_labels_read_back_as_their_values)
{
    for (uint64_t trial = 0; trial < 500; trial++) {
        const double size = pow(10, 24 * tl_random_unit(trial, 0) - 12);
        const double low = size * (tl_random_unit(trial, 1) - 0.5) * (trial % 2 ? 2 : 1e5);
        const int most = 3 + (int)(trial % 9);
        const tl_ticks outer = tl_ticks_around(low, low + size, most);
        const tl_ticks inner = tl_ticks_within(low, low + size, most);
        const double slack = 1e-5 * size;
        ck_assert(outer.count >= 2 && outer.count <= most && inner.count >= 1 &&
                  inner.count <= most);
        ck_assert(tl_ticks_value(outer, 0) <= low + slack);
        ck_assert(tl_ticks_value(outer, outer.count - 1) >= low + size - slack);
        for (int i = 0; i < inner.count; i++) {
            char label[TL_TICK_LABEL_SIZE];
            const double value = tl_ticks_value(inner, i);
            ck_assert(value >= low - slack && value <= low + size + slack);
            ck_assert_double_eq_tol(strtod(tl_ticks_label(inner, i, label), NULL), value, slack);
        }
    }
}

TEST(tick_labels_have_the_digits_that_the_step_needs)
{
    char label[TL_TICK_LABEL_SIZE];
    ck_assert_str_eq(tl_ticks_label(tl_ticks_within(-0.1, 1, 3), 0, label), "0.0");
    ck_assert_str_eq(tl_ticks_label(tl_ticks_within(0, 8000, 5), 1, label), "2000");
    ck_assert_str_eq(tl_ticks_label(tl_ticks_within(0, 3e-6, 7), 5, label), "2.5e-6");
    ck_assert_str_eq(tl_ticks_label(tl_ticks_within(7, 7, 5), 0, label), "7.00");
    ck_assert_int_eq(tl_ticks_within(0, INFINITY, 5).count, 0);
    ck_assert_int_ge(tl_ticks_around(0, 0, 5).count, 2);
}

TEST(the_colour_map_rises_evenly_in_lightness)
{
    const double first = tl_color_to_oklab(tl_color_map(0)).lightness;
    const double last = tl_color_to_oklab(tl_color_map(1)).lightness;
    ck_assert_double_gt(last - first, 0.5);
    for (int i = 0; i <= 64; i++) {
        ck_assert_double_eq_tol(tl_color_to_oklab(tl_color_map(i / 64.0)).lightness,
                                first + (last - first) * i / 64, 0.004);
    }
}

/* A dichromat sees red and green as one mix of the two (after Viénot, Brettel and Mollon 1999). */
static tl_oklab seen_by(tl_color color, float red_share)
{
    const tl_light light = tl_color_to_light(color);
    const float mix = red_share * light.red + (1 - red_share) * light.green;
    return tl_color_to_oklab(tl_color_from_light((tl_light){mix, mix, light.blue}));
}

TEST(categories_stay_apart_for_protanopes_and_deuteranopes)
{
    for (size_t i = 0; i < (size_t)2 * TL_CATEGORY_COUNT; i++) {
        const float red_share = i < TL_CATEGORY_COUNT ? 0.112F : 0.293F;
        for (size_t k = 0; k < i % TL_CATEGORY_COUNT; k++) {
            const tl_oklab a = seen_by(tl_color_category(i), red_share);
            const tl_oklab b = seen_by(tl_color_category(k), red_share);
            const double apart = hypot(a.lightness - b.lightness, hypot(a.a - b.a, a.b - b.b));
            ck_assert_msg(apart > 0.09, "%zu and %zu are %g apart", i, k, apart);
        }
    }
}
