/* One of a PNG's channels as it is stored: gamma and transparency are for looking at it. */
#include "scene/height_file.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    BEST_RATIO = 1032 /* deflate needs two bits for a run of 258 bytes */
};

typedef struct png_job {
    const char *at, *end;
    tl_file_fault *fault;
    png_bytep pixels;
    size_t channel;
    double most; /* pixels */
    tl_height_file *file;
} png_job;

static void take_bytes(png_structp png, png_bytep bytes, size_t length)
{
    png_job *job = png_get_io_ptr(png);
    if (length > (size_t)(job->end - job->at)) {
        png_error(png, "the file is cut short");
    }
    memcpy(bytes, job->at, length);
    job->at += length;
}

static void give_up(png_structp png, png_const_charp message)
{
    const png_job *job = png_get_error_ptr(png);
    tl_file_fault_set(job->fault, 0, "this PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void ignore(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* Editors often save greys as red, green and blue. A single grey has no slope, so it is meant as a
 * colour. */
static bool has_colour(const png_byte *pixels, size_t count, size_t pixel_bytes, size_t depth)
{
    bool plain = true;
    for (const png_byte *at = pixels; at < pixels + count * pixel_bytes; at += pixel_bytes) {
        if (memcmp(at, at + depth, 2 * depth) != 0) {
            return true;
        }
        plain = plain && memcmp(at, pixels, depth) == 0;
    }
    return plain;
}

static bool read_pixels(png_structp png, png_infop info, png_job *job, tl_heights *heights)
{
    png_set_read_fn(png, job, take_bytes);
    /* Texts and profiles may unpack to gigabytes. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    const double room = 8.0 * BEST_RATIO * (double)(job->end - job->at) /
                        (png_get_bit_depth(png, info) * png_get_channels(png, info));
    if (!tl_heights_allocate_up_to(job->most, heights, png_get_image_width(png, info),
                                   png_get_image_height(png, info), room, job->fault)) {
        return false;
    }
    png_set_expand(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_bytes = png_get_rowbytes(png, info);
    job->pixels = tl_allocate(heights->rows, row_bytes);
    for (size_t i = 0; i < (size_t)passes * heights->rows; i++) {
        png_read_row(png, job->pixels + i % heights->rows * row_bytes, NULL);
    }
    const bool deep = job->file->deep = png_get_bit_depth(png, info) == 16;
    job->file->coloured = png_get_channels(png, info) >= 3 &&
                          has_colour(job->pixels, heights->rows * heights->columns,
                                     row_bytes / heights->columns, deep ? 2 : 1);
    for (size_t i = 0; i < heights->rows * heights->columns; i++) {
        const png_byte *pixel =
            job->pixels + i * (row_bytes / heights->columns) + job->channel * (deep ? 2 : 1);
        heights->values[i] = deep ? (pixel[0] << 8 | pixel[1]) / 65535.0 : pixel[0] / 255.0;
    }
    return true;
}

/* Apart, so that the jump passes no variable that changes. */
static bool try_reading(png_structp png, png_infop info, png_job *job, tl_heights *heights)
{
    if (setjmp(png_jmpbuf(png)) != 0) {
        return false;
    }
    return read_pixels(png, info, job, heights);
}

static bool run_job(png_job job)
{
    tl_height_file *file = job.file;
    *file = (tl_height_file){.image = true};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &job, give_up, ignore);
    png_infop info = png_create_info_struct(png);
    const bool read = info != NULL ? try_reading(png, info, &job, &file->heights)
                                   : tl_file_fault_set(job.fault, 0, "libpng cannot start");
    png_destroy_read_struct(&png, &info, NULL);
    free(job.pixels);
    return read;
}

bool tl_height_file_read_png(const char *bytes, size_t length, int channel, tl_height_file *file,
                             tl_file_fault *fault)
{
    return run_job(
        (png_job){bytes, bytes + length, fault, NULL, (size_t)channel, TL_MOST_HEIGHTS, file});
}

bool tl_height_file_read_mask(const char *bytes, size_t length, double most, tl_height_file *file,
                              tl_file_fault *fault)
{
    if (tl_height_file_is_pgm(bytes, length)) {
        return tl_height_file_read_pgm(bytes, length, file, fault);
    }
    most = tl_min(most, TL_MOST_PIXELS);
    return run_job((png_job){bytes, bytes + length, fault, NULL, 0, most, file});
}
