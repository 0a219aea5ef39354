/* Colours: a palette for categories, a map for quantities, and the spaces behind them. */
#ifndef TALUS_VIEW_CANVAS_COLOR_H
#define TALUS_VIEW_CANVAS_COLOR_H

#include <stddef.h>
#include <stdint.h>

/* sRGB. An alpha of 255 is opaque. */
typedef struct tl_color {
    uint8_t red, green, blue, alpha;
} tl_color;

/* Linear sRGB, in which light adds up. White is 1. */
typedef struct tl_light {
    float red, green, blue;
} tl_light;

/* Ottosson's Oklab (2020), in which distance is about the difference that people see. */
typedef struct tl_oklab {
    double lightness, a, b;
} tl_oklab;

/* An opaque colour from 0xRRGGBB. */
#define TL_RGB(hex) ((tl_color){((hex) >> 16) & 255, ((hex) >> 8) & 255, (hex) % 256, 255})

enum {
    TL_CATEGORY_COUNT = 8
};

static inline tl_color tl_color_with_alpha(tl_color color, uint8_t alpha)
{
    color.alpha = alpha;
    return color;
}

/* For a rim. */
static inline tl_color tl_color_darker(tl_color color)
{
    return (tl_color){(uint8_t)(color.red * 3 / 5), (uint8_t)(color.green * 3 / 5),
                      (uint8_t)(color.blue * 3 / 5), color.alpha};
}

/* Colours that show on white and that colour-blind people can tell apart, blue first. They repeat
 * after TL_CATEGORY_COUNT. */
tl_color tl_color_category(size_t index);

/* From dark blue at 0 through teal to yellow at 1, in even steps of lightness. A fraction outside
 * is clamped, and NaN counts as 0. */
tl_color tl_color_map(double fraction);

/* For signed values: from blue at -1 through light grey to red at 1. */
tl_color tl_color_diverging(double value);

tl_light tl_color_to_light(tl_color color);
tl_oklab tl_color_to_oklab(tl_color color);

/* Opaque; each channel is clamped. */
tl_color tl_color_from_light(tl_light light);

#endif
