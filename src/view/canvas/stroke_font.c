#include "view/canvas/stroke_font.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "view/canvas/draw.h"

/* A glyph is strokes with spaces between. A stroke is points, each a hexadecimal x and y; one
 * after a dot is the control point of a parabola, which ends halfway to a following control point.
 * Descenders reach y = 0, the baseline is 3, small letters reach a and capitals d. */
typedef struct glyph {
    uint32_t character;
    const char *strokes;
} glyph;

/* clang-format off */
static const glyph GLYPHS[] = {
    {' ', ""}, {'!', "0d06 03"}, {'"', "0d0a 3d3a"}, {'#', "3d13 7d53 1a8a 0676"},
    {'$', "6b.5c3c.0c.0938.67.6434.1405 3e32"},
    {'%', "2d.4d.49.09.0d2d 87.a7.a3.63.6787 9d13"},
    {'&', "832a.0d3d.6d.5a29.07.0333.6378"}, {'\'', "0d0a"}, {'(', "2e.0b08.0421"},
    {')', "0e.2b28.2401"}, {'*', "2d28 0c49 094c"}, {'+', "0767 3a34"}, {',', "1401"},
    {'-', "0747"}, {'.', "03"}, {'/', "4d02"}, {'0', "3d.6d69.6867.6333.0307.0809.0d3d"},
    {'1', "1b3d33 0363"}, {'2', "0c.1d3d.6d.69470363"}, {'3', "0c.1d3d.6d.6828.68.6333.1304"},
    {'4', "535d0666"}, {'5', "6d1d08.2939.69.6333.1304"},
    {'6', "5d.0d07.0333.63.6939.0906"}, {'7', "0d6d23"},
    {'8', "38.08.0d.6d.6838.08.03.63.6838"}, {'9', "13.6369.6d3d.0d.0737.676a"},
    {':', "09 03"}, {';', "19 1401"}, {'<', "6a0764"}, {'=', "0969 0666"}, {'>', "0a6704"},
    {'?', "0c.1d3d.5d.5a.2826 23"}, {'@', "79.6a.3a.35.7579.75.a5a8.ad.0d.0272"},
    {'A', "034d83 1676"}, {'B', "030d3d.6d.6838 0838.78.733303"}, {'C', "7c.6d4d.0d.0343.6374"},
    {'D', "030d3d.7d.733303"}, {'E', "6d0d0363 0858"}, {'F', "6d0d03 0858"},
    {'G', "7c.6d4d.0d.0343.63747848"}, {'H', "0d03 7d73 0878"}, {'I', "0d03"},
    {'J', "4d46.4323.1304"}, {'K', "0d03 6d07 2963"}, {'L', "0d0363"}, {'M', "030d458d83"},
    {'N', "030d737d"}, {'O', "4d.8d.83.03.0d4d"}, {'P', "030d3d.6d.673707"},
    {'Q', "4d.8d.83.03.0d4d 5582"}, {'R', "030d3d.6d.683808 3863"},
    {'S', "6c.5d3d.0d.0938.67.6333.1304"}, {'T', "0d8d 4d43"}, {'U', "0d07.03.73777d"},
    {'V', "0d438d"}, {'W', "0d235b83ad"}, {'X', "0d73 7d03"}, {'Y', "0d488d 4843"},
    {'Z', "0d7d0373"}, {'[', "2e0e0121"}, {'\\', "0d42"}, {']', "0e2e2101"}, {'^', "0a3d6a"},
    {'_', "0161"}, {'`', "0e2c"}, {'a', "19.2a3a.5a5853 5737.07.0323.4355"},
    {'b', "0d03 08.1a3a.6a.6333.1305"}, {'c', "59.4a3a.0a.0333.4354"},
    {'d', "6d63 68.5a3a.0a.0333.5365"}, {'e', "0767.6a3a.0a.0333.5364"},
    {'f', "4d.1d1b13 0a4a"}, {'g', "6a63.6030.2011 68.5a3a.0a.0333.5365"},
    {'h', "0d03 08.1a3a.5a5753"}, {'i', "0a03 0d"}, {'j', "2a22.2000 2d"},
    {'k', "0d03 5a06 2753"}, {'l', "0d03"}, {'m', "0a03 08.1a3a.5a5753 58.6a8a.aaa7a3"},
    {'n', "0a03 08.1a3a.5a5753"}, {'o', "3a.6a.63.03.0a3a"}, {'p', "0a00 08.1a3a.6a.6333.1305"},
    {'q', "6a60 68.5a3a.0a.0333.5365"}, {'r', "0a03 07.1a4a"},
    {'s', "59.4a3a.0a.0727.56.5323.1304"}, {'t', "1c15.1343 0a4a"}, {'u', "5a53 55.4323.03060a"},
    {'v', "0a336a"}, {'w', "0a2349638a"}, {'x', "0a53 5a03"}, {'y', "0a33 6a21.2000"},
    {'z', "0a5a0353"}, {'{', "4e.2e2c.2808.2723.2141"}, {'|', "0e00"},
    {'}', "0e.2e2c.2848.2723.2101"}, {'~', "07.1938.5668"},
    {0xb0, "2d.4d.49.09.0d2d"}, {0xb2, "0d.4f.4b0949"}, {0xb3, "0e.4e.4c1c.4c.4909"},
    {0xb5, "0a00 5a53 55.4323.0306"}, {0xb7, "08"}, {0xd7, "0a55 5a05"}, {0x2013, "0767"},
    {0x2026, "03 33 63"}, {0x2212, "0767"},
};
/* clang-format on */

enum {
    BASELINE = 3,
    PIECES_PER_CURVE = 8,
    MOST_POINTS = 256
};

static const double UNIT = 0.066;   /* ems to a step of the grid */
static const double BEARING = 1.35; /* grid steps on each side of a glyph */

typedef struct outline {
    tl_point points[MOST_POINTS];
    size_t count;
    double width;
} outline;

static const char BOX[] = "030d6d6303";

static const char *strokes_of(uint32_t character)
{
    for (size_t i = 0; i < TL_COUNT(GLYPHS); i++) {
        if (GLYPHS[i].character == character) {
            return GLYPHS[i].strokes;
        }
    }
    return BOX;
}

bool tl_stroke_font_has(uint32_t character)
{
    return strokes_of(character) != BOX;
}

static tl_point point_at(const char *digits)
{
    static const char HEXADECIMAL[] = "0123456789abcdef";
    return (tl_point){(double)(strchr(HEXADECIMAL, digits[0]) - HEXADECIMAL),
                      (double)(strchr(HEXADECIMAL, digits[1]) - HEXADECIMAL)};
}

static void add_curve(outline *path, tl_point control, const char *next)
{
    const tl_point start = path->points[path->count - 1];
    tl_point end = point_at(next + (*next == '.'));
    if (*next == '.') {
        end = (tl_point){(control.x + end.x) / 2, (control.y + end.y) / 2};
    }
    for (int i = 1; i <= PIECES_PER_CURVE; i++) {
        const double t = (double)i / PIECES_PER_CURVE;
        const double s = 1 - t;
        path->points[path->count++] =
            (tl_point){s * s * start.x + 2 * s * t * control.x + t * t * end.x,
                       s * s * start.y + 2 * s * t * control.y + t * t * end.y};
    }
}

static void trace(uint32_t character, outline *path)
{
    *path = (outline){.width = character == ' ' ? 2 : 0};
    for (const char *at = strokes_of(character); *at != '\0';) {
        if (*at == ' ') {
            path->points[path->count++] = (tl_point){NAN, NAN};
            at += 1;
        } else if (*at == '.') {
            add_curve(path, point_at(at + 1), at + 3);
            at += 3;
        } else {
            path->points[path->count++] = point_at(at);
            at += 2;
        }
    }
    for (size_t i = 0; i < path->count; i++) {
        path->width = fmax(path->width, path->points[i].x);
    }
}

double tl_stroke_font_advance(uint32_t character, tl_text_style style)
{
    outline path;
    trace(character, &path);
    return (path.width + 2 * BEARING) * UNIT * style.size;
}

void tl_stroke_font_draw(tl_image *image, tl_point origin, uint32_t character, tl_text_style style)
{
    const tl_pen pen = {.color = style.color, .width = (style.bold ? 0.125 : 0.085) * style.size};
    outline path;
    trace(character, &path);
    for (size_t i = 0; i < path.count; i++) {
        const double along = (path.points[i].x + BEARING) * UNIT * style.size;
        const double up = (path.points[i].y - BASELINE) * UNIT * style.size + pen.width / 2;
        path.points[i] = style.upward ? (tl_point){origin.x - up, origin.y - along}
                                      : (tl_point){origin.x + along, origin.y - up};
    }
    tl_draw_polyline(image, path.points, path.count, pen);
}
