#include "view/canvas/png.h"

#include <png.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"

static void append_bytes(png_structp png, png_bytep bytes, size_t length)
{
    tl_buffer_append(png_get_io_ptr(png), bytes, length);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    (void)png;
    return tl_allocate(size, 1);
}

static void release(png_structp png, png_voidp memory)
{
    (void)png;
    free(memory);
}

/* With our allocator and a buffer to write to, libpng has no way to fail. */
void tl_png_encode(const tl_image *image, tl_buffer *out)
{
    png_structp png =
        png_create_write_struct_2(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL, NULL, allocate, release);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, out, append_bytes, flush_nothing);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height, 8,
                 PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_PAETH);
    /* After that filter, a search for longer matches than runs costs much and gains little. */
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    for (int y = 0; y < image->height; y++) {
        png_write_row(png, tl_image_pixel(image, 0, y));
    }
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
}
