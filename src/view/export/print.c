#define _GNU_SOURCE
#include "view/export/print.h"

/* `magnitude` / 10^decimals, without zeros at the end of the fraction. */
static void print_decimal(FILE *out, int negative, uint64_t magnitude, int decimals)
{
    for (; decimals > 0 && magnitude % 10 == 0; decimals--) {
        magnitude /= 10;
    }
    char text[32];
    char *const end = text + sizeof text;
    char *first = end;
    for (int place = 0; magnitude > 0 || place <= decimals; place++, magnitude /= 10) {
        if (place == decimals && place > 0) {
            *--first = '.';
        }
        *--first = (char)('0' + magnitude % 10);
    }
    if (negative) {
        *--first = '-';
    }
    fwrite_unlocked(first, 1, (size_t)(end - first), out);
}

void tl_print_rounded(FILE *out, double value, int digits)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9, 1e10,
                                    1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};
    const double size = fabs(value);
    if (size != 0 && !(size >= 1e-5 && size < 1e15)) {
        fprintf(out, "%.*g", digits, isnan(value) ? size : value);
        return;
    }
    int decimals = 0;
    while (size != 0 && size * powers[decimals] < powers[digits - 1]) {
        decimals++;
    }
    print_decimal(out, value < 0, (uint64_t)llrint(size * powers[decimals]), decimals);
}

void tl_print_vector(FILE *out, tl_vec3 vector, int digits, const char *separator)
{
    for (int axis = 0; axis < 3; axis++) {
        if (axis > 0) {
            fputs_unlocked(separator, out);
        }
        tl_print_rounded(out, tl_vec3_at(vector, axis), digits);
    }
}

void tl_print_integer(FILE *out, int64_t value)
{
    print_decimal(out, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

void tl_print_text(FILE *out, void (*escape)(tl_buffer *, const char *), const char *text)
{
    tl_buffer escaped = {0};
    escape(&escaped, text);
    fputs(tl_buffer_text(&escaped), out);
    tl_buffer_free(&escaped);
}
