/* One line of UTF-8 text, measured or drawn. Glyphs come from an installed sans-serif font, then
 * from any installed font that has them, then from a built-in one that covers ASCII. FreeType is
 * loaded on first use, so commands that draw nothing do not pay for it. TALUS_FONT names a font
 * file to try first, or is "builtin" for the same pixels on every machine. */
#ifndef TALUS_VIEW_CANVAS_FONT_H
#define TALUS_VIEW_CANVAS_FONT_H

#include <stdbool.h>

#include "base/buffer.h"
#include "view/canvas/image.h"

/* For one thread at a time. */
typedef struct tl_font tl_font;

/* Which part of the text is at the given point, along the text... */
typedef enum tl_anchor {
    TL_ANCHOR_START,
    TL_ANCHOR_MIDDLE,
    TL_ANCHOR_END
} tl_anchor;

/* ...and across it. The top and the middle are those of a capital letter. */
typedef enum tl_align {
    TL_ALIGN_BASELINE,
    TL_ALIGN_MIDDLE,
    TL_ALIGN_TOP
} tl_align;

typedef struct tl_text_style {
    double size; /* pixels to the em, as SVG's font-size */
    tl_color color;
    tl_anchor anchor;
    tl_align align;
    bool bold;
    bool upward; /* turned by 90 degrees, to read from bottom to top */
} tl_text_style;

/* The height of a capital letter, in ems. */
#define TL_CAPITAL_HEIGHT 0.73

/* Never fails: without fonts there is the built-in one. */
tl_font *tl_font_open(void);
void tl_font_close(tl_font *font);

/* The first thing that went wrong, for the user: TALUS_FONT could not be used, or a character was
 * drawn as a box. NULL if nothing did. Takes NULL. */
const char *tl_font_warning(const tl_font *font);

/* Pixels along the text. */
double tl_font_measure(tl_font *font, const char *text, tl_text_style style);

/* Appends `text` to `out`, cut short with an ellipsis if it is longer than `width` pixels. */
void tl_font_fit(tl_font *font, const char *text, tl_text_style style, double width,
                 tl_buffer *out);

/* The bytes of `text` for a line of `width` pixels: whole words if any fit, and at least one
 * character. */
size_t tl_font_break(tl_font *font, const char *text, tl_text_style style, double width);

void tl_font_draw(tl_font *font, tl_image *image, tl_point at, const char *text,
                  tl_text_style style);

#endif
