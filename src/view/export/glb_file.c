#include "view/export/glb_file.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "view/export/print.h"

enum {
    FLOAT = 5126,
    UNSIGNED_INT = 5125,
    FILE_HEADER = 12,
    CHUNK_HEADER = 8
};

/* What stands before and after each list, if it has any items. */
static const char *const brackets[TL_GLB_LIST_COUNT][2] = {
    {",\"nodes\":[", "]"},       {",\"meshes\":[", "]"},
    {",\"materials\":[", "]"},   {",\"accessors\":[", "]"},
    {",\"bufferViews\":[", "]"}, {",\"animations\":[{\"name\":\"run\",\"channels\":[", "]"},
    {",\"samplers\":[", "]}]"},
};

tl_status tl_glb_begin(tl_glb *file, tl_outputs *outputs, tl_error *error)
{
    *file = (tl_glb){.outputs = outputs};
    TL_TRY(tl_outputs_spools(outputs, file->lists, TL_GLB_LIST_COUNT, error));
    return tl_outputs_spools(outputs, &file->binary, 1, error);
}

FILE *tl_glb_item(tl_glb *file, tl_glb_list list)
{
    fputs(file->counts[list]++ == 0 ? brackets[list][0] : ",", file->lists[list]);
    return file->lists[list];
}

FILE *tl_glb_node(tl_glb *file, const char *name)
{
    FILE *out = tl_glb_item(file, TL_GLB_NODES);
    fputs("{\"name\":", out);
    tl_print_text(out, tl_text_json, name);
    return out;
}

size_t tl_glb_view(tl_glb *file, int64_t start, tl_glb_use use)
{
    FILE *out = tl_glb_item(file, TL_GLB_VIEWS);
    fprintf(out, "{\"buffer\":0,\"byteOffset\":%" PRId64 ",\"byteLength\":%" PRId64, start,
            (int64_t)ftello(file->binary) - start);
    if (use != TL_GLB_KEYS) {
        fprintf(out, ",\"target\":%d%s", use, use == TL_GLB_VERTICES ? ",\"byteStride\":12" : "");
    }
    fputs("}", out);
    return file->counts[TL_GLB_VIEWS] - 1;
}

static void write_bound(FILE *out, const char *key, tl_vec3 bound, int width)
{
    fprintf(out, ",\"%s\":", key);
    for (int axis = 0; axis < width; axis++) {
        fprintf(out, "%c%.17g", axis == 0 ? '[' : ',', (double)(float)tl_vec3_at(bound, axis));
    }
    fputs("]", out);
}

size_t tl_glb_accessor(tl_glb *file, size_t view, int width, size_t count, const tl_bounds *bounds)
{
    FILE *out = tl_glb_item(file, TL_GLB_ACCESSORS);
    fprintf(out, "{\"bufferView\":%zu,\"componentType\":%d,\"type\":\"%s\",\"count\":%zu", view,
            width == 0 ? UNSIGNED_INT : FLOAT,
            width == 4   ? "VEC4"
            : width == 3 ? "VEC3"
                         : "SCALAR",
            count);
    if (bounds != NULL) {
        write_bound(out, "min", bounds->min, width);
        write_bound(out, "max", bounds->max, width);
    }
    fputs("}", out);
    return file->counts[TL_GLB_ACCESSORS] - 1;
}

size_t tl_glb_sparse_accessor(tl_glb *file, size_t count, size_t places, size_t values,
                              size_t given)
{
    fprintf(
        tl_glb_item(file, TL_GLB_ACCESSORS),
        "{\"componentType\":%d,\"type\":\"SCALAR\",\"count\":%zu,\"sparse\":{\"count\":%zu,"
        "\"indices\":{\"bufferView\":%zu,\"componentType\":%d},\"values\":{\"bufferView\":%zu}}}",
        FLOAT, count, given, places, UNSIGNED_INT, values);
    return file->counts[TL_GLB_ACCESSORS] - 1;
}

static int64_t list_bytes(const tl_glb *file)
{
    int64_t bytes = 0;
    for (int i = 0; i < TL_GLB_LIST_COUNT; i++) {
        bytes += ftello(file->lists[i]);
    }
    return bytes;
}

static tl_status check_size(const tl_glb *file, int64_t bytes, tl_error *error)
{
    if (bytes > UINT32_MAX) {
        return tl_fail_at(error, TL_BAD_INPUT, (tl_place){.file = file->outputs->latest->path},
                          "would pass the 4 GiB that a .glb file can hold; export a shorter window "
                          "with --from and --to, or use .usda");
    }
    return tl_outputs_health(file->outputs, error);
}

tl_status tl_glb_health(const tl_glb *file, tl_error *error)
{
    return check_size(file, list_bytes(file) + ftello(file->binary), error);
}

static void write_chunk_header(FILE *out, int64_t length, const char *type)
{
    fwrite(&(uint32_t){(uint32_t)length}, sizeof(uint32_t), 1, out);
    fwrite(type, 1, 4, out);
}

tl_status tl_glb_end(tl_glb *file, const char *head, tl_error *error)
{
    FILE *out = file->outputs->latest->stream;
    for (int i = 0; i < TL_GLB_LIST_COUNT; i++) {
        fputs(file->counts[i] > 0 ? brackets[i][1] : "", file->lists[i]);
    }
    const int64_t binary = ftello(file->binary);
    FILE *last = file->lists[TL_GLB_LIST_COUNT - 1];
    if (binary > 0) {
        fprintf(last, ",\"buffers\":[{\"byteLength\":%" PRId64 "}]", binary);
    }
    fputs("}", last);
    const int64_t text = 1 + (int64_t)strlen(head) + list_bytes(file);
    const int padding = (int)(-text & 3);
    fprintf(last, "%*s", padding, "");
    const int64_t total =
        FILE_HEADER + CHUNK_HEADER + text + padding + (binary > 0 ? CHUNK_HEADER + binary : 0);
    TL_TRY(check_size(file, total, error));

    fputs("glTF", out);
    fwrite((uint32_t[]){2, (uint32_t)total}, sizeof(uint32_t), 2, out);
    write_chunk_header(out, text + padding, "JSON");
    fprintf(out, "{%s", head);
    for (int i = 0; i < TL_GLB_LIST_COUNT; i++) {
        TL_TRY(tl_outputs_pour(file->outputs, file->lists[i], error));
    }
    if (binary > 0) {
        write_chunk_header(out, binary, "BIN");
    }
    return tl_outputs_pour(file->outputs, file->binary, error);
}
