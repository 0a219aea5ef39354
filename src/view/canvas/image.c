#include "view/canvas/image.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/vector.h"

tl_image tl_image_create(int width, int height, tl_color background)
{
    assert(width >= 1 && width <= TL_MOST_IMAGE_SIDE);
    assert(height >= 1 && height <= TL_MOST_IMAGE_SIDE);
    const size_t count = (size_t)width * (size_t)height;
    tl_image image = {.width = width, .height = height, .pixels = tl_allocate(count, 3)};
    for (size_t i = 0; i < count; i++) {
        image.pixels[3 * i] = background.red;
        image.pixels[3 * i + 1] = background.green;
        image.pixels[3 * i + 2] = background.blue;
    }
    tl_image_unclip(&image);
    return image;
}

void tl_image_free(tl_image *image)
{
    free(image->pixels);
    *image = (tl_image){0};
}

void tl_image_clip(tl_image *image, tl_rectangle area)
{
    image->clip = (tl_rectangle){tl_clamp(round(area.left), 0, image->width),
                                 tl_clamp(round(area.top), 0, image->height),
                                 tl_clamp(round(area.right), 0, image->width),
                                 tl_clamp(round(area.bottom), 0, image->height)};
}

void tl_image_unclip(tl_image *image)
{
    image->clip = (tl_rectangle){0, 0, image->width, image->height};
}

static uint8_t mix(uint8_t below, uint8_t above, float weight)
{
    return (uint8_t)((float)below + (float)(above - below) * weight + 0.5F);
}

void tl_image_blend(tl_image *image, int x, int y, tl_color color, float coverage)
{
    const tl_rectangle clip = image->clip;
    if (!(coverage > 0) || x < clip.left || x >= clip.right || y < clip.top || y >= clip.bottom) {
        return;
    }
    const float weight = (coverage < 1 ? coverage : 1) * (float)color.alpha / 255;
    uint8_t *pixel = tl_image_pixel(image, x, y);
    pixel[0] = mix(pixel[0], color.red, weight);
    pixel[1] = mix(pixel[1], color.green, weight);
    pixel[2] = mix(pixel[2], color.blue, weight);
}

void tl_image_paste(tl_image *image, const tl_image *source, int x, int y)
{
    const int left = (int)tl_max(x, image->clip.left);
    const int right = (int)tl_min(x + source->width, image->clip.right);
    const int bottom = (int)tl_min(y + source->height, image->clip.bottom);
    for (int row = (int)tl_max(y, image->clip.top); row < bottom && left < right; row++) {
        memcpy(tl_image_pixel(image, left, row), tl_image_pixel(source, left - x, row - y),
               3 * (size_t)(right - left));
    }
}
