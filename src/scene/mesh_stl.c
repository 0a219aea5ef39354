/* STL, as text or binary. Normals are not read: writers often leave them zero or wrong. */
#include "scene/mesh_reader.h"

#include <string.h>

enum {
    TITLE_BYTES = 80,
    HEADER_BYTES = 84,
    TRIANGLE_BYTES = 50 /* a normal, three vertices and a colour */
};

static uint64_t stated_count(const char *bytes, bool big_endian)
{
    return tl_mesh_bits(bytes + TITLE_BYTES, 4, big_endian);
}

static bool has_stated_length(const char *bytes, size_t length, bool big_endian)
{
    return length >= HEADER_BYTES &&
           length == HEADER_BYTES + TRIANGLE_BYTES * stated_count(bytes, big_endian);
}

bool tl_mesh_is_binary_stl(const char *bytes, size_t length)
{
    return has_stated_length(bytes, length, false) || has_stated_length(bytes, length, true);
}

static bool is_padding(const char *bytes, size_t length)
{
    return length < TRIANGLE_BYTES || memcmp(bytes, bytes + 1, length - 1) == 0;
}

static bool read_triangle(tl_mesh_reader *reader, const char *bytes, bool big_endian)
{
    for (size_t corner = 1; corner <= 3; corner++) {
        const char *at = bytes + 12 * corner;
        const tl_vec3 vertex = {tl_mesh_float(at, 4, big_endian),
                                tl_mesh_float(at + 4, 4, big_endian),
                                tl_mesh_float(at + 8, 4, big_endian)};
        tl_mesh_add_corner(reader, (uint32_t)reader->vertex_count);
        if (!tl_mesh_add_vertex(reader, vertex)) {
            return false;
        }
    }
    return tl_mesh_end_face(reader);
}

static bool read_binary(tl_mesh_reader *reader, const char *bytes, size_t length)
{
    if (length < HEADER_BYTES) {
        return TL_SCAN_FAIL(&reader->scan, "the file ends at byte %zu, in the header of binary STL",
                            length);
    }
    const bool big_endian =
        !has_stated_length(bytes, length, false) && has_stated_length(bytes, length, true);
    const size_t room = (length - HEADER_BYTES) / TRIANGLE_BYTES;
    size_t count = stated_count(bytes, big_endian);
    /* Some writers never go back to fill in the count. */
    count = count == 0 && (length - HEADER_BYTES) % TRIANGLE_BYTES == 0 ? room : count;
    const size_t end = HEADER_BYTES + count * TRIANGLE_BYTES;
    if (count > room || !is_padding(bytes + end, length - end)) {
        return TL_SCAN_FAIL(&reader->scan,
                            "the header of this binary STL gives %zu triangles, but its %zu bytes "
                            "hold %zu%s",
                            count, length, room, count > room ? "; is it cut short?" : "");
    }
    for (size_t at = HEADER_BYTES; at < end; at += TRIANGLE_BYTES) {
        if (!read_triangle(reader, bytes + at, big_endian)) {
            return tl_file_fault_at_byte(reader->scan.fault, at);
        }
    }
    return true;
}

static bool read_vertex(tl_mesh_reader *reader, size_t *corners)
{
    tl_mesh_add_corner(reader, (uint32_t)reader->vertex_count);
    ++*corners;
    return tl_mesh_scan_vertex(reader);
}

static bool end_loop(tl_mesh_reader *reader, size_t *corners)
{
    const size_t count = *corners;
    *corners = 0;
    return count >= 3
               ? tl_mesh_end_face(reader)
               : TL_SCAN_FAIL(&reader->scan, "a facet needs 3 vertices, but this has %zu", count);
}

/* Some writers put a whole solid on one line. */
static tl_word read_solid_name(tl_scan *scan)
{
    static const char facet[] = " facet normal ";
    tl_scan name = {.at = scan->at};
    while (scan->at < scan->end && *scan->at != '\n' &&
           ((size_t)(scan->end - scan->at) < strlen(facet) ||
            memcmp(scan->at, facet, strlen(facet)) != 0)) {
        scan->at++;
    }
    name.end = scan->at;
    return tl_scan_rest(&name);
}

static bool read_text(tl_mesh_reader *reader)
{
    tl_scan *scan = &reader->scan;
    size_t corners = 0;
    bool in_facet = false;
    for (tl_word word = tl_scan_any_word(scan); word.length > 0; word = tl_scan_any_word(scan)) {
        bool read = true;
        if (tl_word_is(word, "vertex")) {
            read = read_vertex(reader, &corners);
        } else if (tl_word_is(word, "endloop") || (corners > 0 && tl_word_is(word, "endfacet"))) {
            read = end_loop(reader, &corners);
            in_facet = false;
        } else if (corners > 0) {
            read = TL_SCAN_FAIL(scan, "\"vertex\" or \"endloop\" should come here, not \"%.*s\"",
                                TL_WORD_SHOWN(word));
        } else if (tl_word_is(word, "facet")) {
            in_facet = true;
        } else if (tl_word_is(word, "normal")) {
            for (int i = 0; i < 3; i++) {
                tl_scan_word(scan);
            }
        } else if (tl_word_is(word, "solid")) {
            tl_mesh_set_label(reader, TL_LABEL_OBJECT, read_solid_name(scan));
        } else if (tl_word_is(word, "endsolid") || tl_word_is(word, "end") ||
                   tl_word_is(word, "color") || word.text[0] == '#') {
            tl_scan_rest(scan);
        } else if (!tl_word_is(word, "outer") && !tl_word_is(word, "loop") &&
                   !tl_word_is(word, "endfacet")) {
            read = TL_SCAN_FAIL(scan, "\"%.*s\" is no word of STL", TL_WORD_SHOWN(word));
        }
        if (!read) {
            return false;
        }
    }
    return !(in_facet || corners > 0) ||
           TL_SCAN_FAIL(scan, "the file ends in the middle of a facet");
}

bool tl_mesh_read_stl(tl_mesh_reader *reader, const char *bytes, size_t length)
{
    if (tl_mesh_is_binary_stl(bytes, length) || !tl_scan_is_text(bytes, length)) {
        return read_binary(reader, bytes, length);
    }
    reader->scan = tl_scan_start(bytes, length, reader->scan.fault);
    return read_text(reader);
}
