/* A renderer's pages as an animation, drawn and written one at a time. */
#ifndef TALUS_VIEW_RENDER_MOVIE_H
#define TALUS_VIEW_RENDER_MOVIE_H

#include "base/file.h"
#include "view/render/render.h"

/* Viewers slow down a GIF whose frames last under two hundredths of a second. */
#define TL_MOST_GIF_RATE 50.0

typedef struct tl_movie {
    tl_renderer *renderer;
    double rate; /* frames a second */
    const tl_output_file *file;
    void (*report)(void *context, size_t frames); /* after each frame, with those done */
    void *context;
} tl_movie;

/* It loops for ever. */
tl_status tl_movie_write_gif(const tl_movie *movie, tl_error *error);

/* Runs `ffmpeg`, found on the PATH; TL_BAD_INPUT if there is none. */
tl_status tl_movie_write_mp4(const tl_movie *movie, tl_error *error);

#endif
