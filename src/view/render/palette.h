/* A few colours that stand for all those of some images. */
#ifndef TALUS_VIEW_RENDER_PALETTE_H
#define TALUS_VIEW_RENDER_PALETTE_H

#include "view/canvas/image.h"

enum {
    TL_PALETTE_SIZE = 255 /* which leaves a GIF one index for transparency */
};

typedef struct tl_palette tl_palette;

tl_palette *tl_palette_create(void);
void tl_palette_destroy(tl_palette *palette);

/* Show it each image, then choose once. Colour 0 is always white. */
void tl_palette_count(tl_palette *palette, const tl_image *image);
void tl_palette_choose(tl_palette *palette, tl_color colors[TL_PALETTE_SIZE]);

/* Writes an index for each pixel. It depends only on the pixel's colour and place, so what stands
 * still in an animation does not flicker. */
void tl_palette_apply(tl_palette *palette, const tl_image *image, uint8_t *indices);

#endif
