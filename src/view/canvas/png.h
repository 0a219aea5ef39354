/* Images as PNG. */
#ifndef TALUS_VIEW_CANVAS_PNG_H
#define TALUS_VIEW_CANVAS_PNG_H

#include "base/buffer.h"
#include "view/canvas/image.h"

/* Appends a whole PNG file to `out`. It holds no date, so equal images give equal bytes. */
void tl_png_encode(const tl_image *image, tl_buffer *out);

#endif
