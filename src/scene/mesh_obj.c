/* Wavefront OBJ. Only vertices, faces, lines and what names them are read. */
#include "scene/mesh_reader.h"

#include <inttypes.h>

typedef struct obj_state {
    uint64_t highest; /* of the vertex numbers in faces, which may come before their vertices */
    int highest_line;
    size_t faces_before_group;
} obj_state;

/* A corner is v, v/vt, v//vn or v/vt/vn. */
static bool read_corner(tl_mesh_reader *reader, tl_word word, obj_state *state)
{
    const bool backward = word.text[0] == '-';
    const size_t first = backward || word.text[0] == '+';
    size_t end = first;
    uint64_t number = 0;
    for (; end < word.length && end < 18 && word.text[end] >= '0' && word.text[end] <= '9'; end++) {
        number = 10 * number + (uint64_t)(word.text[end] - '0');
    }
    if (end == first || (end < word.length && word.text[end] != '/')) {
        return TL_SCAN_FAIL(&reader->scan,
                            "a face's corner must be a vertex's number, not \"%.*s\"",
                            TL_WORD_SHOWN(word));
    }
    if (number == 0) {
        return TL_SCAN_FAIL(&reader->scan, "a face refers to vertex 0, but OBJ counts from 1");
    }
    if (backward && number > reader->vertex_count) {
        return TL_SCAN_FAIL(&reader->scan,
                            "a face refers to vertex -%" PRIu64 ", but only %zu come before it",
                            number, reader->vertex_count);
    }
    if (!backward && number > state->highest) {
        state->highest = number;
        state->highest_line = reader->scan.line;
    }
    tl_mesh_add_corner(reader, (uint32_t)(backward ? reader->vertex_count - number : number - 1));
    return true;
}

static bool read_face(tl_mesh_reader *reader, obj_state *state)
{
    tl_scan *scan = &reader->scan;
    size_t count = 0;
    for (tl_word word = tl_scan_word(scan); word.length > 0; word = tl_scan_word(scan), count++) {
        if (!read_corner(reader, word, state)) {
            return false;
        }
    }
    if (count < 3 && scan->at == scan->end) {
        return TL_SCAN_FAIL(scan, "the file ends in the middle of a face");
    }
    return tl_mesh_end_face(reader);
}

/* Its corners pass through the reader's on their way. */
static bool read_line(tl_mesh_reader *reader, obj_state *state)
{
    tl_scan *scan = &reader->scan;
    const size_t first = reader->corner_count;
    for (tl_word word = tl_scan_word(scan); word.length > 0; word = tl_scan_word(scan)) {
        if (!read_corner(reader, word, state)) {
            return false;
        }
    }
    for (size_t i = first; i + 1 < reader->corner_count; i++) {
        tl_polygons_add(reader->lines, reader->corners + i, 2);
    }
    reader->corner_count = first;
    return true;
}

/* Without a comment after it. A # that follows no space, or that no space follows, is text: 3ds Max
 * names materials "Material #25". */
static tl_word read_name(tl_scan *scan)
{
    tl_word name = tl_scan_rest(scan);
    for (size_t i = 0; i + 2 < name.length; i++) {
        if (name.text[i] == ' ' && name.text[i + 1] == '#' && name.text[i + 2] == ' ') {
            tl_scan before = {.at = name.text, .end = name.text + i};
            return tl_scan_rest(&before);
        }
    }
    return name;
}

static bool read_statement(tl_mesh_reader *reader, tl_word keyword, obj_state *state)
{
    tl_scan *scan = &reader->scan;
    const int letter = keyword.text[0] | 0x20;
    if (tl_word_is(keyword, "v")) {
        return tl_mesh_scan_vertex(reader);
    }
    if (tl_word_is(keyword, "f") || tl_word_is(keyword, "fo")) {
        return read_face(reader, state);
    }
    if (tl_word_is(keyword, "l") && reader->lines != NULL) {
        return read_line(reader, state);
    }
    if (tl_word_is(keyword, "o")) {
        tl_mesh_set_label(reader, TL_LABEL_OBJECT, read_name(scan));
        if (reader->face_count > state->faces_before_group) {
            tl_mesh_set_label(reader, TL_LABEL_GROUP, (tl_word){0});
        }
    } else if (tl_word_is(keyword, "g")) {
        tl_mesh_set_label(reader, TL_LABEL_GROUP, read_name(scan));
        state->faces_before_group = reader->face_count;
    } else if (tl_word_is(keyword, "usemtl")) {
        tl_mesh_set_label(reader, TL_LABEL_MATERIAL, read_name(scan));
    } else if (tl_word_is(keyword, "mtllib")) {
        tl_scan_rest(scan); /* a path may end in a backslash */
    } else if (tl_word_is(keyword, "surf")) {
        return TL_SCAN_FAIL(scan, "this is a curved surface; export the model as polygons");
    } else if (letter < 'a' || letter > 'z') {
        return TL_SCAN_FAIL(scan, "a line of OBJ cannot start with \"%.*s\"",
                            TL_WORD_SHOWN(keyword));
    }
    return true;
}

bool tl_mesh_read_obj(tl_mesh_reader *reader, const char *bytes, size_t length)
{
    tl_scan *scan = &reader->scan;
    if (!tl_scan_is_text(bytes, length)) {
        return TL_SCAN_FAIL(scan, "an OBJ file is text, and this is not");
    }
    *scan = tl_scan_start(bytes, length, scan->fault);
    scan->continues = true;
    scan->comment = '#';
    obj_state state = {0};
    for (tl_word word = tl_scan_any_word(scan); word.length > 0; word = tl_scan_any_word(scan)) {
        if (!read_statement(reader, word, &state)) {
            return false;
        }
        while (word.length > 0) {
            word = tl_scan_word(scan);
        }
    }
    return state.highest <= reader->vertex_count ||
           tl_file_fault_set(scan->fault, state.highest_line,
                             "a face refers to vertex %" PRIu64 ", but the file has %zu",
                             state.highest, reader->vertex_count);
}
