/* The built-in font: ASCII and a few signs of science, drawn with a round pen. */
#ifndef TALUS_VIEW_CANVAS_STROKE_FONT_H
#define TALUS_VIEW_CANVAS_STROKE_FONT_H

#include <stdint.h>

#include "view/canvas/font.h"

bool tl_stroke_font_has(uint32_t character);

/* Pixels from one glyph to the next. A character that the font lacks is an empty box. */
double tl_stroke_font_advance(uint32_t character, tl_text_style style);

/* `origin` is on the baseline, where the glyph's advance starts. */
void tl_stroke_font_draw(tl_image *image, tl_point origin, uint32_t character, tl_text_style style);

#endif
