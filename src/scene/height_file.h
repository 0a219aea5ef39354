/* Grids of heights: PNG, PGM, NumPy, CSV and ESRI ASCII. */
#ifndef TALUS_SCENE_HEIGHT_FILE_H
#define TALUS_SCENE_HEIGHT_FILE_H

#include "geometry/trimesh_shapes.h"
#include "scene/scan.h"

enum {
    TL_MOST_HEIGHTS = TL_MOST_FACETS / 2,
    TL_MOST_PIXELS = 32768 * 32768 /* of a PNG mask */
};

typedef struct tl_height_file {
    tl_heights heights;  /* with any number of rows and columns but 0 */
    bool image;          /* whether the values are shares of its full value */
    bool coloured, deep; /* an image's: whether it is more than greys, and has 16 bits */
    bool mapped;         /* whether it gives the next two */
    double centre[2];    /* m */
    double size[2];      /* m; between the outermost heights */
} tl_height_file;

/* The format goes by the bytes. Free `heights.values` either way. */
bool tl_height_file_read(const char *bytes, size_t length, tl_height_file *file,
                         tl_file_fault *fault);

/* The same, for what is known to be PNG. A channel other than 0 needs a coloured one. */
bool tl_height_file_read_png(const char *bytes, size_t length, int channel, tl_height_file *file,
                             tl_file_fault *fault);

/* The same for an image that makes no mesh. As a PNG it may have up to `most` pixels. */
bool tl_height_file_read_mask(const char *bytes, size_t length, double most, tl_height_file *file,
                              tl_file_fault *fault);

/* The same for the other formats that start with a signature. */
bool tl_height_file_is_pgm(const char *bytes, size_t length);
bool tl_height_file_read_pgm(const char *bytes, size_t length, tl_height_file *file,
                             tl_file_fault *fault);
bool tl_height_file_is_npy(const char *bytes, size_t length);
bool tl_height_file_read_npy(const char *bytes, size_t length, tl_height_file *file,
                             tl_file_fault *fault);

/* Whether the bytes start as a PNG or a PGM does. */
bool tl_height_file_is_image(const char *bytes, size_t length);

/* Allocates the values, unless they are too many, or more than the `room` for them that the rest of
 * the file has at best. */
bool tl_heights_allocate(tl_heights *heights, double columns, double rows, double room,
                         tl_file_fault *fault);
bool tl_heights_allocate_up_to(double most, tl_heights *heights, double columns, double rows,
                               double room, tl_file_fault *fault);

#endif
