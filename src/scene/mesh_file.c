#include "scene/mesh_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "geometry/triangulate.h"
#include "scene/encoding.h"
#include "scene/file_kind.h"
#include "scene/mesh_reader.h"

enum {
    MOST_SURFACES = UINT16_MAX,
    MOST_FACE_CORNERS = 100000,
    /* A long name counts anew for each surface that has it, so it could fill any memory. */
    NAME_BYTES_AT_FIRST = 1 << 22,
    NAME_BYTES_A_FACE = 512
};

/* No unit makes a coordinate so large, and products of a few stay finite. */
static const double farthest_vertex = 1e30;

double tl_mesh_integer(const char *bytes, size_t size, bool is_signed, bool big_endian)
{
    const uint64_t bits = tl_mesh_bits(bytes, size, big_endian);
    const uint64_t sign = is_signed ? UINT64_C(1) << (8 * size - 1) % 64 : 0;
    return (bits & sign) != 0 ? -(double)(2 * sign - bits) : (double)bits;
}

double tl_mesh_float(const char *bytes, size_t size, bool big_endian)
{
    if (size == sizeof(float)) {
        const uint32_t bits = (uint32_t)tl_mesh_bits(bytes, sizeof bits, big_endian);
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    const uint64_t bits = tl_mesh_bits(bytes, sizeof bits, big_endian);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

bool tl_mesh_add_vertex(tl_mesh_reader *reader, tl_vec3 vertex)
{
    if (!(fabs(vertex.x) + fabs(vertex.y) + fabs(vertex.z) <= farthest_vertex)) {
        return TL_SCAN_FAIL(&reader->scan, "a vertex cannot be at (%g, %g, %g)", vertex.x, vertex.y,
                            vertex.z);
    }
    if (reader->vertex_count == (size_t)3 * TL_MOST_FACETS) {
        return TL_SCAN_FAIL(&reader->scan, "there are over %zu vertices", reader->vertex_count);
    }
    reader->vertices = tl_reserve(reader->vertices, &reader->vertex_capacity,
                                  reader->vertex_count + 1, sizeof vertex);
    reader->vertices[reader->vertex_count++] = vertex;
    return true;
}

bool tl_mesh_scan_vertex(tl_mesh_reader *reader)
{
    tl_scan *scan = &reader->scan;
    tl_vec3 vertex = {0, 0, 0};
    return tl_scan_number(scan, tl_scan_word(scan), "a vertex's x", &vertex.x) &&
           tl_scan_number(scan, tl_scan_word(scan), "a vertex's y", &vertex.y) &&
           tl_scan_number(scan, tl_scan_word(scan), "a vertex's z", &vertex.z) &&
           tl_mesh_add_vertex(reader, vertex);
}

void tl_mesh_add_corner(tl_mesh_reader *reader, uint32_t vertex)
{
    reader->corners = tl_reserve(reader->corners, &reader->corner_capacity,
                                 reader->corner_count + 1, sizeof vertex);
    reader->corners[reader->corner_count++] = vertex;
}

void tl_mesh_set_label(tl_mesh_reader *reader, tl_label label, tl_word name)
{
    reader->labels[label] = name;
    reader->labelled = false;
}

static void add_name(tl_mesh_reader *reader, tl_word name)
{
    if (name.length == 0) {
        return;
    }
    tl_buffer text = {0};
    tl_buffer_append(&text, name.text, name.length);
    if (tl_encoding_valid_length(&text) < text.length) {
        tl_encoding_from_windows(&text);
    }
    reader->names = tl_reserve(reader->names, &reader->name_capacity, reader->name_count + 1,
                               sizeof *reader->names);
    reader->names[reader->name_count++] = (tl_mesh_name){
        tl_arena_copy(reader->arena, text.bytes, text.length), (uint16_t)reader->surface};
    reader->name_bytes += text.length + 2 * sizeof *reader->names;
    tl_buffer_free(&text);
}

/* "g a b" names two groups by the standard, and one with a space in its name in many files. */
static void add_names(tl_mesh_reader *reader)
{
    const tl_word group = reader->labels[TL_LABEL_GROUP];
    add_name(reader, reader->labels[TL_LABEL_OBJECT]);
    if (group.length > 0) {
        tl_scan words = {.at = group.text, .end = group.text + group.length};
        for (tl_word word = tl_scan_word(&words); word.length > 0 && word.length < group.length;
             word = tl_scan_word(&words)) {
            add_name(reader, word);
        }
    }
    add_name(reader, group);
    add_name(reader, reader->labels[TL_LABEL_MATERIAL]);
}

static void find_surface(tl_mesh_reader *reader)
{
    tl_buffer key = {0};
    for (int i = 0; i < TL_LABEL_COUNT; i++) {
        const tl_word label = reader->labels[i];
        tl_buffer_append(&key, label.length > 0 ? label.text : "", label.length);
        tl_buffer_append_text(&key, "\n");
    }
    bool fresh = false;
    size_t *surface = tl_memo_find(&reader->surfaces, reader->arena, &key, sizeof *surface, &fresh);
    reader->name_bytes += key.length;
    tl_buffer_free(&key);
    reader->surface = *surface = fresh ? reader->surface_count++ : *surface;
    reader->labelled = true;
    if (fresh) {
        add_names(reader);
    }
    if (reader->name_bytes > NAME_BYTES_AT_FIRST + NAME_BYTES_A_FACE * reader->face_count) {
        reader->surface_count = MOST_SURFACES + 1;
    }
}

bool tl_mesh_end_face(tl_mesh_reader *reader)
{
    const size_t first = reader->face_count > 0 ? reader->faces[reader->face_count - 1].end : 0;
    const size_t count = reader->corner_count - first;
    if (count < 3) {
        reader->corner_count = first;
        return true;
    }
    if (count > MOST_FACE_CORNERS) {
        return TL_SCAN_FAIL(&reader->scan, "a face has %zu corners; the most is %d", count,
                            MOST_FACE_CORNERS);
    }
    reader->triangle_count += count - 2;
    if (reader->triangle_count > TL_MOST_FACETS) {
        return TL_SCAN_FAIL(&reader->scan, "there are over %d triangles", TL_MOST_FACETS);
    }
    if (!reader->labelled && reader->surface_count <= MOST_SURFACES) {
        find_surface(reader);
    }
    reader->faces = tl_reserve(reader->faces, &reader->face_capacity, reader->face_count + 1,
                               sizeof *reader->faces);
    reader->faces[reader->face_count++] =
        (tl_mesh_face){(uint32_t)reader->corner_count, (uint16_t)reader->surface};
    return true;
}

static tl_surface_names keep_names(const tl_mesh_reader *reader)
{
    const size_t count = reader->name_count;
    const char **names = tl_arena_allocate(reader->arena, count, sizeof *names);
    uint16_t *surfaces = tl_arena_allocate(reader->arena, count, sizeof *surfaces);
    for (size_t i = 0; i < count; i++) {
        names[i] = reader->names[i].name;
        surfaces[i] = reader->names[i].surface;
    }
    return (tl_surface_names){names, surfaces, count, reader->surface_count};
}

/* A file with more surfaces or names than can be told apart has one, without a name. */
static void make_triangles(const tl_mesh_reader *reader, tl_mesh_file *file)
{
    const bool named = reader->surface_count <= MOST_SURFACES && reader->name_count > 0;
    uint32_t *corners = tl_allocate(reader->triangle_count, 3 * sizeof *corners);
    uint16_t *surfaces = named ? tl_allocate(reader->triangle_count, sizeof *surfaces) : NULL;
    size_t count = 0;
    for (size_t i = 0, first = 0; i < reader->face_count; first = reader->faces[i++].end) {
        const size_t size = reader->faces[i].end - first;
        tl_triangulate(reader->vertices, reader->corners + first, size, corners + 3 * count);
        for (size_t j = 0; named && j < size - 2; j++) {
            surfaces[count + j] = reader->faces[i].surface;
        }
        count += size - 2;
    }
    file->soup.corners = corners;
    file->soup.surfaces = surfaces;
    file->soup.facet_count = count;
    file->names = named ? keep_names(reader) : (tl_surface_names){.surface_count = 1};
}

static bool starts_with_word(const char *bytes, size_t length, const char *keyword)
{
    tl_scan scan = tl_scan_start(bytes, length < 256 ? length : 256, NULL);
    const bool found = tl_word_is(tl_scan_any_word(&scan), keyword);
    tl_scan_free(&scan);
    return found;
}

static bool read_format(tl_mesh_reader *reader, const char *name, const char *bytes, size_t length)
{
    const char *ending = strrchr(name, '.') != NULL ? strrchr(name, '.') : "";
    if (length == 0) {
        return TL_SCAN_FAIL(&reader->scan, "the file is empty");
    }
    reader->unshared =
        tl_mesh_is_binary_stl(bytes, length) || starts_with_word(bytes, length, "solid");
    if (reader->unshared) {
        return tl_mesh_read_stl(reader, bytes, length);
    }
    const bool ply = starts_with_word(bytes, length, "ply");
    const char *kind = tl_file_kind(bytes, length);
    if (kind != NULL && !ply) {
        return TL_SCAN_FAIL(&reader->scan, "this is %s, and no OBJ, STL or PLY file", kind);
    }
    if (ply || strcasecmp(ending, ".ply") == 0) {
        return tl_mesh_read_ply(reader, bytes, length);
    }
    if (strcasecmp(ending, ".stl") == 0) {
        reader->unshared = true;
        return tl_mesh_read_stl(reader, bytes, length);
    }
    if (strcasecmp(ending, ".obj") == 0) {
        return tl_mesh_read_obj(reader, bytes, length);
    }
    return TL_SCAN_FAIL(&reader->scan, "this is no OBJ, STL or PLY file; export it as one of them");
}

static bool read_all(tl_mesh_reader *reader, const char *name, const char *bytes, size_t length)
{
    return read_format(reader, name, bytes, length) &&
           (reader->vertex_count > 0 ||
            tl_file_fault_set(reader->scan.fault, 0, "the file has no vertices"));
}

/* All but its vertices. */
static void free_reader(tl_mesh_reader *reader)
{
    tl_scan_free(&reader->scan);
    free(reader->corners);
    free(reader->faces);
    free(reader->names);
}

bool tl_mesh_file_read_polygons(const char *name, const char *bytes, size_t length,
                                tl_polygons *polygons, tl_file_fault *fault)
{
    tl_arena names = {0};
    tl_mesh_reader reader = {.scan.fault = fault, .arena = &names, .lines = polygons};
    *polygons = (tl_polygons){0};
    const bool read = read_all(&reader, name, bytes, length);
    polygons->vertices = reader.vertices;
    polygons->vertex_count = reader.vertex_count;
    polygons->vertex_capacity = reader.vertex_capacity;
    polygons->unshared = reader.unshared;
    for (size_t i = 0, first = 0; read && i < reader.face_count; first = reader.faces[i++].end) {
        tl_polygons_add(polygons, reader.corners + first, reader.faces[i].end - first);
    }
    free_reader(&reader);
    tl_arena_free(&names);
    return read;
}

bool tl_mesh_file_read(const char *name, const char *bytes, size_t length, tl_arena *arena,
                       tl_mesh_file *file, tl_file_fault *fault)
{
    tl_mesh_reader reader = {.scan.fault = fault, .arena = arena};
    const bool read = read_all(&reader, name, bytes, length);
    *file = (tl_mesh_file){.soup = {3, reader.vertices, reader.vertex_count, NULL, 0, NULL}};
    if (read) {
        make_triangles(&reader, file);
    }
    free_reader(&reader);
    return read;
}

void tl_mesh_file_free(tl_mesh_file *file)
{
    free((void *)file->soup.vertices);
    free((void *)file->soup.corners);
    free((void *)file->soup.surfaces);
    file->soup = (tl_soup){0};
}
