/* GIF: one palette for the whole animation, and in each frame only the pixels that changed. */
#include "view/render/movie.h"

#include <errno.h>
#include <gif_lib.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "view/render/palette.h"

enum {
    PALETTE_PAGES = 5, /* that the palette is chosen from */
    UNCHANGED = TL_PALETTE_SIZE
};

typedef struct encoder {
    GifFileType *gif;
    tl_palette *palette;
    int width, height;
    uint8_t *shown, *wanted; /* [height][width] indices */
} encoder;

static int write_bytes(GifFileType *gif, const GifByteType *bytes, int length)
{
    return (int)fwrite(bytes, 1, (size_t)length, gif->UserData);
}

static tl_status count_colors(const tl_movie *movie, encoder *state, tl_error *error)
{
    const size_t total = tl_renderer_page_count(movie->renderer);
    const size_t count = total < PALETTE_PAGES ? total : PALETTE_PAGES;
    for (size_t i = 0; i < count; i++) {
        const tl_image *image = NULL;
        TL_TRY(tl_renderer_draw(movie->renderer, tl_spread(i, count, total), &image, error));
        tl_palette_count(state->palette, image);
        state->width = image->width;
        state->height = image->height;
    }
    return TL_OK;
}

static bool write_header(const encoder *state)
{
    static const char LOOPING[] = "NETSCAPE2.0";
    static const uint8_t FOR_EVER[] = {1, 0, 0};
    tl_color chosen[TL_PALETTE_SIZE];
    GifColorType colors[TL_PALETTE_SIZE + 1] = {0};
    tl_palette_choose(state->palette, chosen);
    for (int i = 0; i < TL_PALETTE_SIZE; i++) {
        colors[i] = (GifColorType){chosen[i].red, chosen[i].green, chosen[i].blue};
    }
    const ColorMapObject map = {
        .ColorCount = TL_PALETTE_SIZE + 1, .BitsPerPixel = 8, .Colors = colors};
    GifFileType *gif = state->gif;
    EGifSetGifVersion(gif, true);
    return EGifPutScreenDesc(gif, state->width, state->height, 8, 0, &map) &&
           EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(gif, sizeof LOOPING - 1, LOOPING) &&
           EGifPutExtensionBlock(gif, sizeof FOR_EVER, FOR_EVER) && EGifPutExtensionTrailer(gif);
}

static bool write_frame(const encoder *state, const tl_image *image, int hundredths)
{
    const size_t count = (size_t)state->width * (size_t)state->height;
    tl_palette_apply(state->palette, image, state->wanted);
    for (size_t i = 0; i < count; i++) {
        const uint8_t index = state->wanted[i];
        state->wanted[i] = index == state->shown[i] ? UNCHANGED : index;
        state->shown[i] = index;
    }
    const GraphicsControlBlock control = {DISPOSE_DO_NOT, false, hundredths, UNCHANGED};
    GifByteType bytes[4];
    bool written = EGifPutExtension(state->gif, GRAPHICS_EXT_FUNC_CODE,
                                    (int)EGifGCBToExtension(&control, bytes), bytes) &&
                   EGifPutImageDesc(state->gif, 0, 0, state->width, state->height, false, NULL);
    for (size_t start = 0; start < count && written; start += (size_t)state->width) {
        written = EGifPutLine(state->gif, state->wanted + start, state->width);
    }
    return written;
}

static tl_status fail_to_write(const tl_movie *movie, tl_error *error)
{
    return tl_file_fail_to_write(movie->file->path, errno, TL_SYSTEM, error);
}

static tl_status encode(const tl_movie *movie, encoder *state, tl_error *error)
{
    TL_TRY(count_colors(movie, state, error));
    const size_t pixels = (size_t)state->width * (size_t)state->height;
    state->wanted = tl_allocate(pixels, 1);
    state->shown = memset(tl_allocate(pixels, 1), UNCHANGED, pixels);
    int code = 0;
    state->gif = EGifOpen(movie->file->stream, write_bytes, &code);
    if (state->gif == NULL || !write_header(state)) {
        return fail_to_write(movie, error);
    }
    const size_t total = tl_renderer_page_count(movie->renderer);
    for (size_t i = 0; i < total; i++) {
        const tl_image *image = NULL;
        TL_TRY(tl_renderer_draw(movie->renderer, i, &image, error));
        /* Rounding the times, not the delays, keeps the mean rate exact. */
        const double delay =
            round(100 * (double)(i + 1) / movie->rate) - round(100 * (double)i / movie->rate);
        if (!write_frame(state, image, (int)delay)) {
            return fail_to_write(movie, error);
        }
        movie->report(movie->context, i + 1);
    }
    return TL_OK;
}

tl_status tl_movie_write_gif(const tl_movie *movie, tl_error *error)
{
    encoder state = {.palette = tl_palette_create()};
    const tl_status status = encode(movie, &state, error);
    if (state.gif != NULL) {
        int code = 0;
        EGifCloseFile(state.gif, &code); /* committing the file reports a failed write */
    }
    tl_palette_destroy(state.palette);
    free(state.shown);
    free(state.wanted);
    return status;
}
