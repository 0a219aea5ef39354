/* Binary PLY: all actors as one cloud or mesh, in world coordinates. */
#include <string.h>

#include "record/layout.h"
#include "view/export/print.h"
#include "view/export/writers.h"

enum {
    VERTICES,
    FACES,
    EDGES,
    SPOOL_COUNT
};

/* Actors of different kinds have no attributes in common. */
static size_t shared_attributes(const tl_stage *stage)
{
    const bool alike = stage->actors[0].kind == stage->actors[stage->actor_count - 1].kind;
    return alike ? stage->piece.attribute_count : 0;
}

/* PLY has no 64-bit integers, so ids are doubles; other whole numbers are small. */
static bool needs_double(const tl_attribute_rows *attribute)
{
    return strcmp(attribute->name, tl_particle_field_name(TL_PARTICLE_ID)) == 0;
}

static void write_row(FILE *out, const tl_attribute_rows *attribute, size_t vertex)
{
    const size_t size = tl_attribute_row_size(attribute);
    const char *row = attribute->values.bytes + vertex * size;
    int64_t whole = 0;
    if (!attribute->whole) {
        fwrite_unlocked(row, size, 1, out);
        return;
    }
    memcpy(&whole, row, sizeof whole);
    if (needs_double(attribute)) {
        fwrite_unlocked(&(double){(double)whole}, sizeof(double), 1, out);
    } else {
        fwrite_unlocked(&(int32_t){(int32_t)whole}, sizeof(int32_t), 1, out);
    }
}

static void write_piece(FILE *spools[SPOOL_COUNT], const tl_stage *stage, uint32_t first)
{
    const tl_triangles *mesh = &stage->piece.mesh;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const tl_vec3 point = mesh->vertices[i];
        const float narrow[3] = {(float)point.x, (float)point.y, (float)point.z};
        if (tl_stage_is_far(stage)) {
            fwrite_unlocked(&point, sizeof point, 1, spools[VERTICES]);
        } else {
            fwrite_unlocked(narrow, sizeof narrow, 1, spools[VERTICES]);
        }
        for (size_t j = 0; j < shared_attributes(stage); j++) {
            write_row(spools[VERTICES], &stage->piece.attributes[j], i);
        }
    }
    for (size_t i = 0; i < mesh->count; i++) {
        const uint32_t *corners = mesh->corners + 3 * i;
        const uint32_t face[3] = {first + corners[0], first + corners[1], first + corners[2]};
        fputc_unlocked(3, spools[FACES]);
        fwrite_unlocked(face, sizeof face, 1, spools[FACES]);
    }
    for (size_t i = 0; i < 2 * tl_piece_line_count(&stage->piece); i++) {
        const uint32_t end = first + tl_piece_lines(&stage->piece)[i];
        fwrite_unlocked(&end, sizeof end, 1, spools[EDGES]);
    }
}

static void write_properties(FILE *out, const tl_stage *stage)
{
    for (int axis = 0; axis < 3; axis++) {
        fprintf(out, "property %s %c\n", tl_stage_is_far(stage) ? "double" : "float", 'x' + axis);
    }
    for (size_t i = 0; i < shared_attributes(stage); i++) {
        const tl_attribute_rows *attribute = &stage->piece.attributes[i];
        if (attribute->whole) {
            fprintf(out, "property %s %s\n", needs_double(attribute) ? "double" : "int",
                    attribute->name);
        } else if (attribute->width == 1) {
            fprintf(out, "property float %s\n", attribute->name);
        }
        const tl_particle_field like =
            attribute->width == TL_WIDEST_FIELD ? TL_PARTICLE_STRESS : TL_PARTICLE_VELOCITY;
        for (int part = 0; part < attribute->width && attribute->width > 1; part++) {
            fprintf(out, "property float %s_%s\n", attribute->name,
                    tl_particle_component_name(like, attribute->width, part));
        }
    }
}

/* As in a URL. A header is ASCII, and some readers end it wherever they find "end_header". */
static void escape_name(tl_buffer *out, const char *name)
{
    for (; *name != '\0'; name++) {
        const unsigned char byte = (unsigned char)*name;
        const bool plain =
            byte >= ' ' && byte <= '~' && byte != '%' && strncmp(name, "end_header", 10) != 0;
        tl_buffer_print(out, plain ? "%c" : "%%%02X", byte);
    }
}

tl_status tl_write_ply(tl_stage *stage, size_t frame, tl_outputs *outputs, tl_error *error)
{
    FILE *out = outputs->latest->stream;
    FILE *spools[SPOOL_COUNT];
    TL_TRY(tl_outputs_spools(outputs, spools, SPOOL_COUNT, error));
    fprintf(out,
            "ply\nformat binary_little_endian 1.0\ncomment talus: time %.12g s, metres, %c up\n",
            tl_frame_range_time(&stage->frames, frame), stage->dimensions == 3 ? 'z' : 'y');
    size_t vertex_count = 0;
    size_t face_count = 0;
    size_t edge_count = 0;
    for (const tl_actor *actor = stage->actors; actor < stage->actors + stage->actor_count;
         actor++) {
        TL_TRY(tl_stage_load(stage, actor, frame, error));
        tl_stage_place_in_world(stage);
        write_piece(spools, stage, (uint32_t)vertex_count);
        vertex_count += stage->piece.mesh.vertex_count;
        face_count += stage->piece.mesh.count;
        edge_count += tl_piece_line_count(&stage->piece);
        fprintf(out, "comment %s %zu ",
                actor->kind == TL_ACTOR_BODY         ? "body"
                : actor->kind == TL_ACTOR_DEFORMABLE ? "deformable"
                                                     : "fluid",
                actor->source);
        tl_print_text(out, escape_name, actor->name);
        fputs("\n", out);
    }
    fprintf(out, "element vertex %zu\n", vertex_count);
    write_properties(out, stage);
    if (stage->actors[stage->actor_count - 1].kind != TL_ACTOR_PARTICLES) {
        fprintf(out, "element face %zu\nproperty list uchar int vertex_indices\n", face_count);
    }
    if (edge_count > 0) {
        fprintf(out, "element edge %zu\nproperty int vertex1\nproperty int vertex2\n", edge_count);
    }
    fputs("end_header\n", out);
    TL_TRY(tl_outputs_pour(outputs, spools[VERTICES], error));
    TL_TRY(tl_outputs_pour(outputs, spools[FACES], error));
    return tl_outputs_pour(outputs, spools[EDGES], error);
}
