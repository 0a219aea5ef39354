/* The attributes of one USD prim. All the samples of an attribute must stand together, so each
 * gathers in a spool while the frames go by. */
#define _GNU_SOURCE
#include <stdlib.h>
#include <string.h>

#include "view/export/print.h"
#include "view/export/usda_parts.h"

/* Starts this frame's value of an attribute, up to the bracket that the caller must close. */
static FILE *begin_sample(tl_usd_layer *self, int spool, const char *declaration, bool by_vertex)
{
    FILE *out = self->spools[spool];
    if (!self->begun[spool] && by_vertex) {
        fprintf(out, "            %s (interpolation = \"vertex\")\n", declaration);
    }
    if (!self->begun[spool]) {
        fprintf(out, "            %s%s", declaration,
                self->animated ? ".timeSamples = {\n" : " = ");
    }
    self->begun[spool] = true;
    if (self->animated) {
        fprintf(out, "                %.15g: ", tl_usd_time_code(self, self->frame));
    }
    fputs("[", out);
    return out;
}

static void end_sample(const tl_usd_layer *self, FILE *out)
{
    fputs(self->animated ? "],\n" : "]\n", out);
}

static void write_vectors(tl_usd_layer *self, int spool, const char *declaration,
                          const tl_vec3 *vectors, size_t count, int digits)
{
    FILE *out = begin_sample(self, spool, declaration, spool == TL_USD_NORMALS);
    for (size_t i = 0; i < count; i++) {
        fputs_unlocked(i > 0 ? ",(" : "(", out);
        tl_print_vector(out, vectors[i], digits, ",");
        fputc_unlocked(')', out);
    }
    end_sample(self, out);
}

static void write_matrix(FILE *out, const float symmetric[TL_WIDEST_FIELD])
{
    static const int rows[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};
    for (int i = 0; i < 3; i++) {
        fputs_unlocked(i > 0 ? "),(" : "((", out);
        tl_print_vector(
            out, (tl_vec3){symmetric[rows[i][0]], symmetric[rows[i][1]], symmetric[rows[i][2]]},
            TL_FLOAT_DIGITS, ",");
    }
    fputs_unlocked("))", out);
}

static void write_attribute(tl_usd_layer *self, size_t index)
{
    const tl_attribute_rows *attribute = &self->stage->piece.attributes[index];
    const bool id = strcmp(attribute->name, tl_particle_field_name(TL_PARTICLE_ID)) == 0;
    const bool velocity =
        strcmp(attribute->name, tl_particle_field_name(TL_PARTICLE_VELOCITY)) == 0;
    if (attribute->whole && !id) {
        return; /* a fluid's or a deformable's number: each is a prim of its own */
    }
    char primvar[64];
    snprintf(primvar, sizeof primvar, "%s[] primvars:%s",
             attribute->width == 1   ? "float"
             : attribute->width == 3 ? "vector3f"
                                     : "matrix3d",
             attribute->name);
    const char *declaration = id ? "int64[] ids" : velocity ? "vector3f[] velocities" : primvar;
    FILE *out =
        begin_sample(self, TL_USD_FIRST_ATTRIBUTE + (int)index, declaration, !id && !velocity);
    const size_t size = tl_attribute_row_size(attribute);
    for (size_t offset = 0; offset < attribute->values.length; offset += size) {
        union {
            int64_t whole;
            float real[TL_WIDEST_FIELD];
        } row = {0};
        memcpy(&row, attribute->values.bytes + offset, size);
        fputs_unlocked(offset > 0 ? "," : "", out);
        if (attribute->whole) {
            tl_print_integer(out, row.whole);
        } else if (attribute->width == 1) {
            tl_print_rounded(out, row.real[0], TL_FLOAT_DIGITS);
        } else if (attribute->width == TL_WIDEST_FIELD) {
            write_matrix(out, row.real);
        } else {
            fputc_unlocked('(', out);
            tl_print_vector(out, (tl_vec3){row.real[0], row.real[1], row.real[2]}, TL_FLOAT_DIGITS,
                            ",");
            fputc_unlocked(')', out);
        }
    }
    end_sample(self, out);
}

/* A width for each point, since not every reader takes one for all. */
static void write_widths(tl_usd_layer *self, double width, size_t count)
{
    FILE *out = begin_sample(self, TL_USD_WIDTHS, "float[] widths", true);
    for (size_t i = 0; i < count; i++) {
        fputs_unlocked(i > 0 ? "," : "", out);
        tl_print_rounded(out, width, TL_MESH_DIGITS);
    }
    end_sample(self, out);
}

static void write_particles(tl_usd_layer *self, double width)
{
    const tl_piece *piece = &self->stage->piece;
    write_widths(self, width, piece->mesh.vertex_count);
    for (size_t i = 0; i < piece->attribute_count; i++) {
        write_attribute(self, i);
    }
}

static void write_normals(tl_usd_layer *self)
{
    const tl_triangles *mesh = &self->stage->piece.mesh;
    tl_vec3 *normals = tl_triangles_normals(mesh);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const tl_vec3 fine = tl_vec3_scale(normals[i], 1e4);
        normals[i] = tl_vec3_scale((tl_vec3){rint(fine.x), rint(fine.y), rint(fine.z)}, 1e-4);
    }
    write_vectors(self, TL_USD_NORMALS, "normal3f[] normals", normals, mesh->vertex_count,
                  TL_MESH_DIGITS);
    free(normals);
}

static void write_faces(tl_usd_layer *self)
{
    const tl_triangles *mesh = &self->stage->piece.mesh;
    FILE *counts = begin_sample(self, TL_USD_COUNTS, "int[] faceVertexCounts", false);
    FILE *indices = begin_sample(self, TL_USD_INDICES, "int[] faceVertexIndices", false);
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        if (i % 3 == 0) {
            fputs_unlocked(i > 0 ? ",3" : "3", counts);
        }
        fputs_unlocked(i > 0 ? "," : "", indices);
        tl_print_integer(indices, mesh->corners[i]);
    }
    end_sample(self, counts);
    end_sample(self, indices);
}

/* Its faces get a sample only where they change, so that readers see one mesh that moves. */
static void write_deformable(tl_usd_layer *self)
{
    const tl_piece *piece = &self->stage->piece;
    if (piece->smooth) {
        write_normals(self);
    }
    if (self->frame == 0 || !tl_triangles_are_alike(&piece->mesh, &self->last)) {
        write_faces(self);
        tl_triangles_clear(&self->last);
        tl_triangles_append(&self->last, &piece->mesh);
    }
    for (size_t i = 0; i < piece->attribute_count; i++) {
        write_attribute(self, i);
    }
}

tl_status tl_usd_write_piece(tl_usd_layer *self, const tl_actor *actor, tl_error *error)
{
    tl_triangles *mesh = &self->stage->piece.mesh;
    const bool particles = actor->kind == TL_ACTOR_PARTICLES;
    if (actor->kind == TL_ACTOR_BODY) {
        tl_triangles_split_creases(mesh);
    }
    const tl_bounds bounds = tl_bounds_widen(tl_bounds_of(mesh->vertices, mesh->vertex_count),
                                             particles ? actor->spacing / 2 : 0);
    const tl_vec3 corners[2][2] = {{{0, 0, 0}, {0, 0, 0}}, {bounds.min, bounds.max}};
    const int digits = actor->kind == TL_ACTOR_SURFACE ? TL_MESH_DIGITS : TL_FLOAT_DIGITS;
    write_vectors(self, TL_USD_EXTENT, "float3[] extent", corners[mesh->vertex_count > 0], 2,
                  digits);
    write_vectors(self, TL_USD_POINTS, "point3f[] points", mesh->vertices, mesh->vertex_count,
                  digits);
    if (particles) {
        write_particles(self, actor->spacing);
    } else if (actor->kind == TL_ACTOR_DEFORMABLE) {
        write_deformable(self);
    } else {
        write_normals(self);
        write_faces(self);
    }
    return tl_outputs_health(self->outputs, error);
}

tl_status tl_usd_pour_attributes(tl_usd_layer *self, tl_error *error)
{
    for (int i = 0; i < TL_USD_SPOOL_COUNT; i++) {
        if (self->begun[i]) {
            TL_TRY(tl_outputs_pour(self->outputs, self->spools[i], error));
            fputs(self->animated ? "            }\n" : "", self->out);
        }
        self->begun[i] = false;
    }
    fputs("        }\n", self->out);
    return TL_OK;
}

/* Strands that follow each other make one curve. `counts` gets how many points each has. */
static void trace_curves(const tl_piece *piece, tl_buffer *counts, tl_triangles *points)
{
    const uint32_t *ends = tl_piece_lines(piece);
    size_t start = 0;
    for (size_t i = 0; i < piece->strand_count; i++, ends += 2) {
        if (points->vertex_count == start) {
            tl_triangles_add_vertex(points, piece->mesh.vertices[ends[0]]);
        }
        tl_triangles_add_vertex(points, piece->mesh.vertices[ends[1]]);
        if (i + 1 == piece->strand_count || ends[2] != ends[1]) {
            tl_buffer_print(counts, "%s%zu", start > 0 ? "," : "", points->vertex_count - start);
            start = points->vertex_count;
        }
    }
}

void tl_usd_write_curves(tl_usd_layer *self, double width, size_t *strand_count)
{
    const tl_piece *piece = &self->stage->piece;
    tl_buffer counts = {0};
    tl_triangles points = {0};
    trace_curves(piece, &counts, &points);
    const tl_bounds bounds =
        tl_bounds_widen(tl_bounds_of(points.vertices, points.vertex_count), width / 2);
    const tl_vec3 corners[2][2] = {{{0, 0, 0}, {0, 0, 0}}, {bounds.min, bounds.max}};
    write_vectors(self, TL_USD_EXTENT, "float3[] extent", corners[points.vertex_count > 0], 2,
                  TL_FLOAT_DIGITS);
    write_vectors(self, TL_USD_POINTS, "point3f[] points", points.vertices, points.vertex_count,
                  TL_FLOAT_DIGITS);
    if (piece->strand_count != *strand_count) {
        FILE *out = begin_sample(self, TL_USD_COUNTS, "int[] curveVertexCounts", false);
        fputs(tl_buffer_text(&counts), out);
        end_sample(self, out);
        write_widths(self, width, points.vertex_count);
    }
    *strand_count = piece->strand_count;
    tl_buffer_free(&counts);
    tl_triangles_free(&points);
}
