/* What the readers of mesh formats share. Each function that fails has set the fault. */
#ifndef TALUS_SCENE_MESH_READER_H
#define TALUS_SCENE_MESH_READER_H

#include "scene/memo.h"
#include "scene/mesh_file.h"

typedef enum tl_label {
    TL_LABEL_OBJECT,
    TL_LABEL_GROUP,
    TL_LABEL_MATERIAL,
    TL_LABEL_COUNT
} tl_label;

typedef struct tl_mesh_name {
    const char *name;
    uint16_t surface;
} tl_mesh_name;

typedef struct tl_mesh_face {
    uint32_t end; /* of its corners */
    uint16_t surface;
} tl_mesh_face;

typedef struct tl_mesh_reader {
    tl_scan scan; /* its line is 0 in binary data */
    tl_arena *arena;
    tl_vec3 *vertices;
    size_t vertex_count, vertex_capacity;
    uint32_t *corners; /* a format's reader sees that each is a vertex by the end of the file */
    size_t corner_count, corner_capacity;
    tl_mesh_face *faces;
    size_t face_count, face_capacity;
    size_t triangle_count;
    tl_polygons *lines;             /* takes those of an OBJ; NULL if they are not wanted */
    bool unshared;                  /* see tl_polygons */
    tl_word labels[TL_LABEL_COUNT]; /* of the faces to come */
    bool labelled;                  /* whether `surface` is that of `labels` */
    size_t surface, surface_count;
    tl_memo surfaces;
    tl_mesh_name *names;
    size_t name_count, name_capacity;
    size_t name_bytes; /* copied or compared so far */
} tl_mesh_reader;

bool tl_mesh_add_vertex(tl_mesh_reader *reader, tl_vec3 vertex);

/* Adds the vertex whose coordinates come next on the line. */
bool tl_mesh_scan_vertex(tl_mesh_reader *reader);

void tl_mesh_add_corner(tl_mesh_reader *reader, uint32_t vertex);

/* Makes a face of the corners since the last one; fewer than three are dropped. */
bool tl_mesh_end_face(tl_mesh_reader *reader);

void tl_mesh_set_label(tl_mesh_reader *reader, tl_label label, tl_word name);

/* An unsigned number of `size` bytes. */
static inline uint64_t tl_mesh_bits(const char *bytes, size_t size, bool big_endian)
{
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < size; i++) {
        bits = bits << 8 | (unsigned char)bytes[big_endian ? i : size - 1 - i];
    }
    return bits;
}

/* An integer of 1 to 8 bytes. */
double tl_mesh_integer(const char *bytes, size_t size, bool is_signed, bool big_endian);

/* A float of 4 or 8 bytes. */
double tl_mesh_float(const char *bytes, size_t size, bool big_endian);

bool tl_mesh_read_obj(tl_mesh_reader *reader, const char *bytes, size_t length);
bool tl_mesh_read_stl(tl_mesh_reader *reader, const char *bytes, size_t length);
bool tl_mesh_read_ply(tl_mesh_reader *reader, const char *bytes, size_t length);

/* Whether the length is just that of a binary STL with the count that the bytes give. */
bool tl_mesh_is_binary_stl(const char *bytes, size_t length);

#endif
