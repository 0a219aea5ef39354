/* The fonts installed on this machine, through FreeType where that is installed too. */
#ifndef TALUS_VIEW_CANVAS_SYSTEM_FONT_H
#define TALUS_VIEW_CANVAS_SYSTEM_FONT_H

#include <stdbool.h>
#include <stdint.h>

#include "view/canvas/font.h"

typedef struct tl_system_fonts tl_system_fonts;

typedef struct tl_system_glyph {
    struct FT_FaceRec_ *face; /* NULL if no font has the character */
    unsigned index;
} tl_system_glyph;

/* `first` is a font file to prefer, or NULL. Returns NULL if FreeType cannot be loaded. */
tl_system_fonts *tl_system_fonts_open(const char *first, bool *opened_first);
void tl_system_fonts_close(tl_system_fonts *fonts);

tl_system_glyph tl_system_fonts_find(tl_system_fonts *fonts, uint32_t character, bool bold);

/* Pixels from `glyph` to `next`, with kerning. */
double tl_system_fonts_advance(const tl_system_fonts *fonts, tl_system_glyph glyph,
                               tl_system_glyph next, double size);

/* `origin` is on the baseline, which lies between two rows or columns of pixels. */
void tl_system_fonts_draw(const tl_system_fonts *fonts, tl_image *image, tl_point origin,
                          tl_system_glyph glyph, tl_text_style style);

#endif
