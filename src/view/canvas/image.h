/* An opaque picture in memory. Coordinates are pixels from the top left corner, with y down: pixel
 * (i, j) covers the square from (i, j) to (i + 1, j + 1). */
#ifndef TALUS_VIEW_CANVAS_IMAGE_H
#define TALUS_VIEW_CANVAS_IMAGE_H

#include <stddef.h>
#include <stdint.h>

#include "view/canvas/color.h"

enum {
    TL_MOST_IMAGE_SIDE = 16384
};

typedef struct tl_point {
    double x, y;
} tl_point;

typedef struct tl_rectangle {
    double left, top, right, bottom;
} tl_rectangle;

typedef struct tl_image {
    int width, height;
    uint8_t *pixels;   /* [height][width][3] sRGB */
    tl_rectangle clip; /* whole pixels within the image; nothing is drawn outside */
} tl_image;

/* Each side is from 1 to TL_MOST_IMAGE_SIDE. */
tl_image tl_image_create(int width, int height, tl_color background);
void tl_image_free(tl_image *image);

/* Limits drawing to `area`, rounded to whole pixels, in place of any earlier limit. */
void tl_image_clip(tl_image *image, tl_rectangle area);
void tl_image_unclip(tl_image *image);

static inline uint8_t *tl_image_pixel(const tl_image *image, int x, int y)
{
    return image->pixels + 3 * ((size_t)y * (size_t)image->width + (size_t)x);
}

/* Lays `color` over the fraction `coverage` of a pixel, if that is within the clip. */
void tl_image_blend(tl_image *image, int x, int y, tl_color color, float coverage);

/* Copies all of `source` into `image`, its top left corner at (x, y). */
void tl_image_paste(tl_image *image, const tl_image *source, int x, int y);

#endif
