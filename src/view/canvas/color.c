#include "view/canvas/color.h"

#include <math.h>
#include <stdbool.h>

/* Oklab in polar form, with the hue in degrees. */
typedef struct polar_color {
    double lightness, chroma, hue;
} polar_color;

static float decode_channel(uint8_t channel)
{
    const double value = channel / 255.0;
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static uint8_t encode_channel(float light)
{
    if (!(light > 0)) {
        return 0;
    }
    const double value = light <= 0.0031308F ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint8_t)(255 * fmin(value, 1) + 0.5);
}

tl_light tl_color_to_light(tl_color color)
{
    return (tl_light){decode_channel(color.red), decode_channel(color.green),
                      decode_channel(color.blue)};
}

tl_color tl_color_from_light(tl_light light)
{
    return (tl_color){encode_channel(light.red), encode_channel(light.green),
                      encode_channel(light.blue), 255};
}

/* The matrices here and below are the definition of Oklab. */
tl_oklab tl_color_to_oklab(tl_color color)
{
    const tl_light c = tl_color_to_light(color);
    const double l = cbrt(0.4122214708 * c.red + 0.5363325363 * c.green + 0.0514459929 * c.blue);
    const double m = cbrt(0.2119034982 * c.red + 0.6806995451 * c.green + 0.1073969566 * c.blue);
    const double s = cbrt(0.0883024619 * c.red + 0.2817188376 * c.green + 0.6299787005 * c.blue);
    return (tl_oklab){0.2104542553 * l + 0.7936177850 * m - 0.0040720468 * s,
                      1.9779984951 * l - 2.4285922050 * m + 0.4505937099 * s,
                      0.0259040371 * l + 0.7827717662 * m - 0.8086757660 * s};
}

static double cube(double value)
{
    return value * value * value;
}

static tl_light light_of(polar_color color)
{
    const double a = color.chroma * cos(color.hue * M_PI / 180);
    const double b = color.chroma * sin(color.hue * M_PI / 180);
    const double l = cube(color.lightness + 0.3963377774 * a + 0.2158037573 * b);
    const double m = cube(color.lightness - 0.1055613458 * a - 0.0638541728 * b);
    const double s = cube(color.lightness - 0.0894841775 * a - 1.2914855480 * b);
    return (tl_light){(float)(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                      (float)(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                      (float)(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

static bool fits_srgb(tl_light light)
{
    return fminf(light.red, fminf(light.green, light.blue)) >= 0 &&
           fmaxf(light.red, fmaxf(light.green, light.blue)) <= 1;
}

/* What sRGB cannot show loses chroma, and keeps its lightness and hue. */
static tl_color color_of(polar_color color)
{
    while (color.chroma > 0 && !fits_srgb(light_of(color))) {
        color.chroma -= 0.001;
    }
    return tl_color_from_light(light_of(color));
}

/* Hues that protanopes or deuteranopes confuse differ in lightness. */
tl_color tl_color_category(size_t index)
{
    static const polar_color categories[TL_CATEGORY_COUNT] = {
        {0.53, 0.16, 255}, {0.70, 0.17, 55},  {0.62, 0.11, 170}, {0.46, 0.17, 22},
        {0.78, 0.12, 235}, {0.36, 0.14, 305}, {0.84, 0.17, 95},  {0.27, 0.01, 100}};
    return color_of(categories[index % TL_CATEGORY_COUNT]);
}

tl_color tl_color_map(double fraction)
{
    const double t = fraction > 0 ? fmin(fraction, 1) : 0;
    /* The hue lingers in the blues, so that slow water looks like water. The chroma dips where
     * sRGB is narrow, around teal. */
    const double dip = (t - 0.45) / 0.55;
    return color_of((polar_color){.lightness = 0.40 + 0.53 * t,
                                  .chroma = 0.100 + 0.074 * dip * dip,
                                  .hue = 266 - 164 * t * (0.65 + 0.35 * t)});
}

tl_color tl_color_diverging(double value)
{
    const double strength = fmin(fabs(value), 1);
    return color_of((polar_color){0.90 - 0.46 * strength, 0.17 * strength, value < 0 ? 260 : 28});
}
