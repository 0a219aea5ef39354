/* Wavefront OBJ: an object an actor, in world coordinates. */
#include <string.h>

#include "base/text.h"
#include "view/export/print.h"
#include "view/export/writers.h"

/* A backslash at the end of a line would join the next to it. */
static void escape_name(tl_buffer *out, const char *name)
{
    tl_text_printable(out, name);
    const char *backslash = strrchr(name, '\\');
    if (backslash != NULL && backslash[1 + strspn(backslash + 1, " ")] == '\0') {
        tl_buffer_append_text(out, "_");
    }
}

/* `first` is the number of the piece's first vertex in the file. */
static void write_piece(FILE *out, const tl_stage *stage, const tl_actor *actor, int64_t first)
{
    const tl_triangles *mesh = &stage->piece.mesh;
    fputs("o ", out);
    tl_print_text(out, escape_name, actor->name);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        fputs("\nv ", out);
        tl_print_vector(out, mesh->vertices[i],
                        tl_stage_is_far(stage) ? TL_WORLD_DIGITS : TL_FLOAT_DIGITS, " ");
    }
    if (actor->kind == TL_ACTOR_PARTICLES) {
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            fputs("\np ", out);
            tl_print_integer(out, first + (int64_t)i);
        }
    } else {
        fputs(actor->kind == TL_ACTOR_SURFACE ||
                      (actor->kind == TL_ACTOR_DEFORMABLE && stage->piece.smooth)
                  ? "\ns 1"
                  : "\ns off",
              out);
    }
    for (size_t i = 0; i < 3 * mesh->count; i++) {
        fputs(i % 3 == 0 ? "\nf " : " ", out);
        tl_print_integer(out, first + mesh->corners[i]);
    }
    for (size_t i = 0; i < 2 * tl_piece_line_count(&stage->piece); i++) {
        fputs(i % 2 == 0 ? "\nl " : " ", out);
        tl_print_integer(out, first + tl_piece_lines(&stage->piece)[i]);
    }
    fputs("\n", out);
}

tl_status tl_write_obj(tl_stage *stage, size_t frame, tl_outputs *outputs, tl_error *error)
{
    FILE *out = outputs->latest->stream;
    fprintf(out, "# talus: time %.12g s, metres, %c up\n",
            tl_frame_range_time(&stage->frames, frame), stage->dimensions == 3 ? 'z' : 'y');
    int64_t first = 1;
    for (const tl_actor *actor = stage->actors; actor < stage->actors + stage->actor_count;
         actor++) {
        TL_TRY(tl_stage_load(stage, actor, frame, error));
        tl_stage_place_in_world(stage);
        if (actor->kind <= TL_ACTOR_SURFACE || stage->piece.mesh.vertex_count > 0) {
            write_piece(out, stage, actor, first);
        }
        first += (int64_t)stage->piece.mesh.vertex_count;
        TL_TRY(tl_outputs_health(outputs, error));
    }
    return TL_OK;
}
