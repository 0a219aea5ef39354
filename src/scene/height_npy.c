/* NumPy's .npy: a signature, a version, the length of a header that is a Python dictionary, and the
 * array's bytes. */
#include "scene/height_file.h"

#include <math.h>
#include <stdlib.h>

#include "scene/mesh_reader.h"

typedef struct array {
    char kind;   /* 'f', 'i' or 'u' */
    size_t size; /* of an item, in bytes */
    bool big_endian, by_columns;
    double shape[2];
} array;

bool tl_height_file_is_npy(const char *bytes, size_t length)
{
    return length >= 6 && memcmp(bytes, "\x93NUMPY", 6) == 0;
}

/* "" if the header lacks the key. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    at = at != NULL ? at + strlen(key) : "";
    return at + strspn(at, "'\": ");
}

static bool read_type(const char *text, array *layout, tl_file_fault *fault)
{
    const bool simple = strspn(text, "<>|=") == 1 && strspn(text + 1, "fiub") == 1 &&
                        strspn(text + 2, "1248") == 1 && strspn(text + 3, "'\"") > 0 &&
                        strncmp(text + 1, "f1", 2) != 0;
    if (!simple) {
        const size_t shown = strcspn(text, text[0] == '[' ? "]" : "'\"");
        return tl_file_fault_set(fault, 0, "this array holds \"%.*s\"; save it with astype(float)",
                                 (int)(shown < 40 ? shown : 40), text);
    }
    layout->big_endian = text[0] == '>';
    layout->kind = text[1];
    layout->size = (size_t)(text[2] - '0');
    return true;
}

static bool read_shape(const char *text, array *layout, tl_file_fault *fault)
{
    size_t axes = 0;
    layout->shape[0] = layout->shape[1] = 1;
    for (text += strspn(text, "( "); *text >= '0' && *text <= '9'; axes++) {
        char *end = NULL;
        layout->shape[0] = layout->shape[1];
        layout->shape[1] = (double)strtoull(text, &end, 10);
        text = end + strspn(end, "L, ");
    }
    if (axes < 1 || axes > 2) {
        return tl_file_fault_set(fault, 0, "this array has %zu dimensions, but a grid has 1 or 2",
                                 axes);
    }
    return layout->shape[0] * layout->shape[1] > 0 ||
           tl_file_fault_set(fault, 0, "this array is empty");
}

/* IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double half_float(uint64_t bits)
{
    const uint64_t exponent = bits >> 10 & 31;
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31  ? (fraction > 0 ? NAN : HUGE_VAL)
                        : exponent == 0 ? fraction * 0x1p-24
                                        : (1024 + fraction) * (double)(1U << exponent) * 0x1p-25;
    return bits >> 15 != 0 ? -size : size;
}

static double item_at(const char *bytes, const array *layout)
{
    if (layout->kind != 'f') {
        return tl_mesh_integer(bytes, layout->size, layout->kind == 'i', layout->big_endian);
    }
    return layout->size == 2 ? half_float(tl_mesh_bits(bytes, 2, layout->big_endian))
                             : tl_mesh_float(bytes, layout->size, layout->big_endian);
}

static bool read_items(const char *bytes, size_t length, const array *layout, tl_heights *heights,
                       tl_file_fault *fault)
{
    if ((double)length < layout->shape[0] * layout->shape[1] * (double)layout->size) {
        return tl_file_fault_set(fault, 0, "this NumPy array is cut short");
    }
    if (!tl_heights_allocate(heights, layout->shape[1], layout->shape[0], (double)length, fault)) {
        return false;
    }
    for (size_t i = 0; i < heights->rows * heights->columns; i++) {
        const size_t row = i / heights->columns;
        const size_t column = i % heights->columns;
        const size_t item = layout->by_columns ? column * heights->rows + row : i;
        const double value = item_at(bytes + item * layout->size, layout);
        if (isinf(value)) {
            return tl_file_fault_set(fault, 0, "the item [%zu, %zu] is infinite", row, column);
        }
        heights->values[i] = isnan(value) ? NAN : value;
    }
    return true;
}

bool tl_height_file_read_npy(const char *bytes, size_t length, tl_height_file *file,
                             tl_file_fault *fault)
{
    *file = (tl_height_file){0};
    const size_t start = length > 6 && bytes[6] == 1 ? 10 : 12;
    const size_t size = length >= start ? (size_t)tl_mesh_bits(bytes + 8, start - 8, false) : 0;
    if (length < start + size) {
        return tl_file_fault_set(fault, 0, "this NumPy array is cut short");
    }
    tl_buffer text = {0};
    tl_buffer_append(&text, bytes + start, size);
    const char *header = tl_buffer_text(&text);
    array layout = {.by_columns = value_of(header, "fortran_order")[0] == 'T'};
    const bool known = read_type(value_of(header, "descr"), &layout, fault) &&
                       read_shape(value_of(header, "shape"), &layout, fault);
    tl_buffer_free(&text);
    return known &&
           read_items(bytes + start + size, length - start - size, &layout, &file->heights, fault);
}
