/* Text on its way to a stream. Failed writes show in ferror(). */
#ifndef TALUS_VIEW_EXPORT_PRINT_H
#define TALUS_VIEW_EXPORT_PRINT_H

#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/vector.h"

enum {
    TL_MESH_DIGITS = 7,  /* finer than any mesh is true */
    TL_FLOAT_DIGITS = 9, /* enough to give back a float */
    TL_WORLD_DIGITS = 14 /* a nanometre at 10 km */
};

/* `value` to at most 15 significant digits. Several times as fast as printf, which would take
 * most of an export's time; the last digit may be one off. */
void tl_print_rounded(FILE *out, double value, int digits);

void tl_print_vector(FILE *out, tl_vec3 vector, int digits, const char *separator);
void tl_print_integer(FILE *out, int64_t value);

/* The user's text, through one of the functions of base/text.h. */
void tl_print_text(FILE *out, void (*escape)(tl_buffer *, const char *), const char *text);

#endif
