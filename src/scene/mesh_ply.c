/* PLY, as text or binary of either byte order. Vertices, faces and strips are read, and the rest is
 * stepped over. */
#include "scene/mesh_reader.h"

#include <stdlib.h>
#include <string.h>

typedef struct ply_type {
    const char *name, *alias;
    size_t size;
    bool is_signed, is_float;
} ply_type;

static const ply_type types[] = {
    {"char", "int8", 1, true, false},    {"uchar", "uint8", 1, false, false},
    {"short", "int16", 2, true, false},  {"ushort", "uint16", 2, false, false},
    {"int", "int32", 4, true, false},    {"uint", "uint32", 4, false, false},
    {"int64", "int64", 8, true, false},  {"uint64", "uint64", 8, false, false},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true}};

typedef enum ply_role {
    ROLE_X,
    ROLE_Y,
    ROLE_Z,
    ROLE_FACE,
    ROLE_STRIPS,
    ROLE_NONE
} ply_role;

typedef struct ply_property {
    const ply_type *type;
    const ply_type *count_type; /* a list's, or NULL */
    ply_role role;
} ply_property;

typedef struct ply_element {
    tl_word name;
    int line;
    size_t count;
    size_t first, end; /* its properties */
    unsigned roles;    /* a bit for each that they have */
} ply_element;

typedef struct ply_file {
    tl_mesh_reader *reader;
    bool has_format, binary, big_endian;
    ply_element *elements;
    size_t element_count, element_capacity;
    ply_property *properties;
    size_t property_count, property_capacity;
    size_t vertex_count;
} ply_file;

/* ---- The header ---- */

static bool read_format(ply_file *file)
{
    tl_scan *scan = &file->reader->scan;
    const tl_word word = tl_scan_word(scan);
    file->big_endian = tl_word_is(word, "binary_big_endian");
    file->binary = file->big_endian || tl_word_is(word, "binary_little_endian");
    file->has_format = true;
    return file->binary || tl_word_is(word, "ascii") ||
           TL_SCAN_FAIL(scan, "\"%.*s\" is no format of PLY", TL_WORD_SHOWN(word));
}

static bool read_element(ply_file *file)
{
    tl_scan *scan = &file->reader->scan;
    const tl_word name = tl_scan_word(scan);
    double count = 0;
    if (!tl_scan_number(scan, tl_scan_word(scan), "an element's count", &count)) {
        return false;
    }
    if (count < 0 || count != floor(count)) {
        return TL_SCAN_FAIL(scan, "an element's count cannot be %.17g", count);
    }
    if (count > UINT32_MAX) {
        return TL_SCAN_FAIL(scan, "the file is too short for %.17g elements", count);
    }
    file->elements = tl_reserve(file->elements, &file->element_capacity, file->element_count + 1,
                                sizeof *file->elements);
    file->elements[file->element_count++] = (ply_element){
        name, scan->line, (size_t)count, file->property_count, file->property_count, 0};
    file->vertex_count += tl_word_is(name, "vertex") ? (size_t)count : 0;
    return true;
}

static bool find_type(const tl_scan *scan, tl_word word, const ply_type **type)
{
    for (size_t i = 0; i < TL_COUNT(types); i++) {
        if (tl_word_is(word, types[i].name) || tl_word_is(word, types[i].alias)) {
            *type = &types[i];
            return true;
        }
    }
    return TL_SCAN_FAIL(scan, "\"%.*s\" is no type of PLY", TL_WORD_SHOWN(word));
}

static ply_role find_role(tl_word element, tl_word name, bool list)
{
    if (!list && tl_word_is(element, "vertex")) {
        return tl_word_is(name, "x")   ? ROLE_X
               : tl_word_is(name, "y") ? ROLE_Y
               : tl_word_is(name, "z") ? ROLE_Z
                                       : ROLE_NONE;
    }
    if (!list || !(tl_word_is(name, "vertex_indices") || tl_word_is(name, "vertex_index"))) {
        return ROLE_NONE;
    }
    return tl_word_is(element, "face")        ? ROLE_FACE
           : tl_word_is(element, "tristrips") ? ROLE_STRIPS
                                              : ROLE_NONE;
}

static bool read_property(ply_file *file)
{
    tl_scan *scan = &file->reader->scan;
    if (file->element_count == 0) {
        return TL_SCAN_FAIL(scan, "a property comes before any element");
    }
    ply_element *element = &file->elements[file->element_count - 1];
    ply_property property = {0};
    const tl_word word = tl_scan_word(scan);
    const bool list = tl_word_is(word, "list");
    if ((list && !find_type(scan, tl_scan_word(scan), &property.count_type)) ||
        !find_type(scan, list ? tl_scan_word(scan) : word, &property.type)) {
        return false;
    }
    property.role = find_role(element->name, tl_scan_word(scan), list);
    element->roles |= 1U << property.role;
    file->properties = tl_reserve(file->properties, &file->property_capacity,
                                  file->property_count + 1, sizeof property);
    file->properties[file->property_count++] = property;
    element->end = file->property_count;
    return true;
}

static bool read_header(ply_file *file)
{
    tl_scan *scan = &file->reader->scan;
    if (!tl_word_is(tl_scan_any_word(scan), "ply")) {
        return TL_SCAN_FAIL(scan, "a PLY file starts with \"ply\", and this does not");
    }
    for (tl_word word = tl_scan_any_word(scan); word.length > 0; word = tl_scan_any_word(scan)) {
        if (tl_word_is(word, "end_header")) {
            tl_scan_next_line(scan);
            return file->has_format || TL_SCAN_FAIL(scan, "the header has no \"format\"");
        }
        if ((tl_word_is(word, "format") && !read_format(file)) ||
            (tl_word_is(word, "element") && !read_element(file)) ||
            (tl_word_is(word, "property") && !read_property(file))) {
            return false;
        }
        tl_scan_next_line(scan);
    }
    return tl_file_fault_set(scan->fault, 0, "the header has no \"end_header\"");
}

/* ---- The data ---- */

/* `what` is NULL for a value that is not used, which in text may be any word. */
static bool read_value(ply_file *file, const ply_type *type, const char *what, double *value)
{
    tl_scan *scan = &file->reader->scan;
    if (!file->binary) {
        const tl_word word = tl_scan_word(scan);
        return (what == NULL && word.length > 0) ||
               tl_scan_number(scan, word, what != NULL ? what : "another value", value);
    }
    if ((size_t)(scan->end - scan->at) < type->size) {
        return TL_SCAN_FAIL(scan, "the file ends before all that its header lists");
    }
    *value = type->is_float
                 ? tl_mesh_float(scan->at, type->size, file->big_endian)
                 : tl_mesh_integer(scan->at, type->size, type->is_signed, file->big_endian);
    scan->at += type->size;
    return true;
}

/* The last two vertices of a strip, and how many it has. */
typedef struct strip {
    uint32_t last[2];
    size_t count;
} strip;

static bool add_index(ply_file *file, ply_role role, double index, strip *run)
{
    tl_mesh_reader *reader = file->reader;
    if (role == ROLE_STRIPS && index == -1) {
        run->count = 0;
        return true;
    }
    if (!(index >= 0 && index < (double)file->vertex_count) || index != (uint32_t)index) {
        return TL_SCAN_FAIL(&reader->scan,
                            "a face refers to vertex %.17g, but the file has %zu, numbered from 0",
                            index, file->vertex_count);
    }
    if (role == ROLE_FACE) {
        tl_mesh_add_corner(reader, (uint32_t)index);
        return true;
    }
    if (run->count >= 2) {
        tl_mesh_add_corner(reader, run->last[0]);
        tl_mesh_add_corner(reader, run->last[1]);
        tl_mesh_add_corner(reader, (uint32_t)index);
    }
    run->last[run->count++ % 2] = (uint32_t)index;
    return tl_mesh_end_face(reader);
}

static bool read_list(ply_file *file, const ply_property *property)
{
    double count = 0;
    if (!read_value(file, property->count_type, "a list's length", &count)) {
        return false;
    }
    if (!(count >= 0 && count <= UINT32_MAX) || count != (uint32_t)count) {
        return TL_SCAN_FAIL(&file->reader->scan, "a list's length cannot be %.17g", count);
    }
    const bool used = property->role != ROLE_NONE;
    strip run = {0};
    for (uint32_t i = 0; i < (uint32_t)count; i++) {
        double index = 0;
        if (!read_value(file, property->type, used ? "a vertex's number" : NULL, &index) ||
            (used && !add_index(file, property->role, index, &run))) {
            return false;
        }
    }
    return property->role != ROLE_FACE || tl_mesh_end_face(file->reader);
}

static bool read_item(ply_file *file, const ply_element *element)
{
    static const char *const names[ROLE_NONE + 1] = {"a vertex's x", "a vertex's y",
                                                     "a vertex's z"};
    double values[ROLE_NONE + 1] = {0};
    for (size_t i = element->first; i < element->end; i++) {
        const ply_property *property = &file->properties[i];
        const ply_role role = property->role;
        if (property->count_type != NULL
                ? !read_list(file, property)
                : !read_value(file, property->type, names[role], &values[role])) {
            return false;
        }
    }
    return (element->roles & 1U << ROLE_X) == 0 ||
           tl_mesh_add_vertex(file->reader,
                              (tl_vec3){values[ROLE_X], values[ROLE_Y], values[ROLE_Z]});
}

static bool read_line(ply_file *file, const ply_element *element, size_t index)
{
    tl_scan *scan = &file->reader->scan;
    const tl_word first = tl_scan_any_word(scan);
    if (first.length == 0) {
        return TL_SCAN_FAIL(scan, "the file ends after %zu of the %zu lines of \"%.*s\"", index,
                            element->count, TL_WORD_SHOWN(element->name));
    }
    scan->at = first.text;
    if (!read_item(file, element)) {
        return false;
    }
    return tl_scan_word(scan).length == 0 ||
           TL_SCAN_FAIL(scan, "this line has more values than the header gives \"%.*s\"",
                        TL_WORD_SHOWN(element->name));
}

static bool read_items(ply_file *file, const ply_element *element, const char *start)
{
    tl_scan *scan = &file->reader->scan;
    const unsigned position = 1U << ROLE_X | 1U << ROLE_Y | 1U << ROLE_Z;
    if (tl_word_is(element->name, "vertex") && (element->roles & position) != position) {
        return tl_file_fault_set(scan->fault, element->line, "a vertex needs x, y and z");
    }
    if (tl_word_is(element->name, "face") && element->count > 0 &&
        (element->roles & 1U << ROLE_FACE) == 0) {
        return tl_file_fault_set(scan->fault, element->line, "a face needs a list vertex_indices");
    }
    for (size_t i = 0; i < element->count && element->end > element->first; i++) {
        const size_t byte = file->binary ? (size_t)(scan->at - start) : 0;
        if (file->binary ? !read_item(file, element) : !read_line(file, element, i)) {
            return file->binary && tl_file_fault_at_byte(scan->fault, byte);
        }
    }
    return true;
}

bool tl_mesh_read_ply(tl_mesh_reader *reader, const char *bytes, size_t length)
{
    tl_scan *scan = &reader->scan;
    *scan = tl_scan_start(bytes, length, scan->fault);
    ply_file file = {.reader = reader};
    bool read = read_header(&file);
    if (read && file.binary) {
        read = scan->decoded.bytes == NULL ||
               TL_SCAN_FAIL(scan, "this binary file has been saved as text, which spoils it");
        scan->line = 0;
    }
    for (size_t i = 0; read && i < file.element_count; i++) {
        read = read_items(&file, &file.elements[i], bytes);
    }
    if (read && !file.binary && tl_scan_any_word(scan).length > 0) {
        read = TL_SCAN_FAIL(scan, "there are more lines than the header lists");
    }
    free(file.elements);
    free(file.properties);
    return read;
}
