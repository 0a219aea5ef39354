#include "view/export/glb_morph.h"

#include <stdlib.h>

enum {
    MOST_RUN_FRAMES = 1024 /* readers keep a weight for each target in each frame */
};

/* Frames that have the same triangles. */
typedef struct run {
    tl_glb *file;
    tl_stage *stage;
    const tl_actor *actor;
    size_t first;        /* frame */
    tl_triangles base;   /* that frame's mesh */
    tl_vec3 *normals;    /* its normals, or NULL if it has none */
    tl_buffer primitive; /* JSON, so far */
    bool whole;          /* it has all the frames, so its node is the actor's own */
} run;

/* An accessor of the vectors, less those of `base` unless that is NULL. */
static size_t write_vectors(const run *self, const tl_vec3 *vectors, const tl_vec3 *base)
{
    const int64_t start = ftello(self->file->binary);
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (size_t i = 0; i < self->base.vertex_count; i++) {
        const tl_vec3 v = tl_glb_upright(
            self->stage, base != NULL ? tl_vec3_sub(vectors[i], base[i]) : vectors[i]);
        const float row[3] = {(float)v.x, (float)v.y, (float)v.z};
        fwrite_unlocked(row, sizeof row, 1, self->file->binary);
        bounds = tl_bounds_join(bounds, (tl_bounds){v, v});
    }
    const size_t view = tl_glb_view(self->file, start, TL_GLB_VERTICES);
    return tl_glb_accessor(self->file, view, 3, self->base.vertex_count, &bounds);
}

static void begin_run(run *self, size_t frame)
{
    const tl_piece *piece = &self->stage->piece;
    tl_triangles *base = &self->base;
    self->first = frame;
    tl_triangles_clear(base);
    tl_triangles_append(base, &piece->mesh);
    tl_buffer_truncate(&self->primitive, 0);
    free(self->normals);
    self->normals = piece->smooth ? tl_triangles_normals(base) : NULL;
    if (base->count == 0) {
        return;
    }
    tl_buffer_print(&self->primitive, "\"attributes\":{\"POSITION\":%zu",
                    write_vectors(self, base->vertices, NULL));
    if (self->normals != NULL) {
        tl_buffer_print(&self->primitive, ",\"NORMAL\":%zu",
                        write_vectors(self, self->normals, NULL));
    }
    const int64_t start = ftello(self->file->binary);
    fwrite(base->corners, 3 * sizeof *base->corners, base->count, self->file->binary);
    const size_t view = tl_glb_view(self->file, start, TL_GLB_INDICES);
    tl_buffer_print(&self->primitive, "},\"indices\":%zu,\"material\":%zu",
                    tl_glb_accessor(self->file, view, 0, 3 * base->count, NULL),
                    self->actor->material);
}

static void add_target(run *self, size_t frame)
{
    const tl_triangles *mesh = &self->stage->piece.mesh;
    tl_buffer_print(&self->primitive, "%s{\"POSITION\":%zu",
                    frame == self->first + 1 ? ",\"targets\":[" : ",",
                    write_vectors(self, mesh->vertices, self->base.vertices));
    if (self->normals != NULL) {
        tl_vec3 *normals = tl_triangles_normals(mesh);
        tl_buffer_print(&self->primitive, ",\"NORMAL\":%zu",
                        write_vectors(self, normals, self->normals));
        free(normals);
    }
    tl_buffer_append_text(&self->primitive, "}");
}

/* `end` is the frame after its last. Without triangles it has no node. */
static void end_run(run *self, size_t end)
{
    if (self->base.count == 0) {
        return;
    }
    tl_glb *file = self->file;
    const tl_frame_range *frames = &self->stage->frames;
    const size_t node = file->counts[TL_GLB_NODES];
    const bool morphs = end - self->first > 1;
    self->whole = end - self->first == frames->count;
    tl_buffer name = {0};
    tl_buffer_append_text(&name, self->actor->name);
    if (!self->whole) {
        tl_buffer_print(&name, " %04zu", frames->first + self->first);
        tl_glb_show(file, self->stage, node, self->first, end);
    }
    if (morphs) {
        tl_glb_morph(file, self->stage, node, self->first, end);
    }
    FILE *out = tl_glb_node(file, name.bytes);
    tl_buffer_free(&name);
    fprintf(out, ",\"mesh\":%zu", file->counts[TL_GLB_MESHES]);
    fprintf(tl_glb_item(file, TL_GLB_MESHES), "{\"primitives\":[{%s%s}]}", self->primitive.bytes,
            morphs ? "]" : "");
    fputs(self->first > 0 ? ",\"scale\":[0,0,0]}" : "}", out);
}

static bool goes_on(const run *self, size_t frame)
{
    const tl_triangles *mesh = &self->stage->piece.mesh;
    return frame > 0 && frame - self->first < MOST_RUN_FRAMES &&
           tl_triangles_are_alike(mesh, &self->base);
}

static tl_status write_runs(run *self, tl_error *error)
{
    const size_t count = self->stage->frames.count;
    for (size_t frame = 0; frame < count; frame++) {
        TL_TRY(tl_stage_load(self->stage, self->actor, frame, error));
        if (!goes_on(self, frame)) {
            end_run(self, frame);
            begin_run(self, frame);
        } else if (self->base.count > 0) {
            add_target(self, frame);
        }
        TL_TRY(tl_glb_health(self->file, error));
    }
    end_run(self, count);
    return TL_OK;
}

tl_status tl_glb_write_deformable(tl_glb *file, tl_stage *stage, const tl_actor *actor,
                                  tl_error *error)
{
    run self = {.file = file, .stage = stage, .actor = actor};
    const size_t first = file->counts[TL_GLB_NODES];
    const tl_status status = write_runs(&self, error);
    const size_t end = file->counts[TL_GLB_NODES];
    if (!self.whole) {
        FILE *out = tl_glb_node(file, actor->name);
        for (size_t node = first; node < end; node++) {
            fprintf(out, "%s%zu", node == first ? ",\"children\":[" : ",", node);
        }
        fputs(end > first ? "]}" : "}", out);
    }
    tl_triangles_free(&self.base);
    tl_buffer_free(&self.primitive);
    free(self.normals);
    return status;
}
