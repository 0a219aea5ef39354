/* Deformables in 2D pictures: filled, with an outline as thick as they collide. */
#include "view/render/picture.h"

#include <stdlib.h>

#include "base/memory.h"
#include "view/canvas/draw.h"

/* Pixels that edges must be long on average for the mesh to be drawn. */
static const double LEAST_MESH_PITCH = 7;

typedef struct figure {
    const tl_picture *picture;
    const tl_shot_drape *shown;
    const tl_drape *drape;
    tl_point *pixels;  /* by vertex */
    tl_point *scratch; /* with room for 3 points an edge, or 6 a face */
} figure;

static const uint32_t *ends_of(const figure *f, size_t edge)
{
    return f->drape->source->mesh->edges + 2 * edge;
}

static tl_color tint_of(const figure *f, const uint32_t *vertices, size_t count)
{
    const tl_legend *legend = &f->picture->staging->tints;
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += f->shown->values[vertices[i]];
    }
    return legend->colors[tl_legend_index(legend, sum / (float)count)];
}

static void stroke(const figure *f, tl_edge_role role, tl_pen pen)
{
    size_t count = 0;
    for (size_t i = 0; i < f->drape->source->edge_count; i++) {
        if (f->drape->roles[i] == role) {
            f->scratch[count++] = f->pixels[ends_of(f, i)[0]];
            f->scratch[count++] = f->pixels[ends_of(f, i)[1]];
            f->scratch[count++] = (tl_point){NAN, NAN};
        }
    }
    tl_draw_polyline(f->picture->image, f->scratch, count, pen);
}

static void stroke_tinted(const figure *f, tl_edge_role role, double width)
{
    for (size_t i = 0; i < f->drape->source->edge_count; i++) {
        const uint32_t *ends = ends_of(f, i);
        if (f->drape->roles[i] == role) {
            tl_draw_line(f->picture->image, f->pixels[ends[0]], f->pixels[ends[1]],
                         (tl_pen){.color = tint_of(f, ends, 2), .width = width});
        }
    }
}

/* All are turned the same way round, or one that is inside out would cancel its neighbours. */
static void fill_faces(const figure *f, tl_color color)
{
    const tl_triangles *mesh = &f->drape->mesh;
    for (size_t i = 0; i < mesh->count; i++) {
        const uint32_t *c = mesh->corners + 3 * i;
        const tl_vec3 first = mesh->vertices[c[0]];
        const tl_vec3 turn = tl_vec3_cross(tl_vec3_sub(mesh->vertices[c[1]], first),
                                           tl_vec3_sub(mesh->vertices[c[2]], first));
        for (size_t k = 0; k < 6; k++) {
            f->scratch[6 * i + (turn.z < 0 ? 5 - k : k)] = f->pixels[c[(k + 1) / 2 % 3]];
        }
    }
    tl_draw_loops(f->picture->image, f->scratch, 3 * mesh->count, color);
}

/* The edges go first, to lie under the seams between the faces. */
static void fill_tinted(const figure *f)
{
    const tl_triangles *mesh = &f->drape->mesh;
    stroke_tinted(f, TL_EDGE_INNER, 1.5);
    stroke_tinted(f, TL_EDGE_SEAM, 1.5);
    for (const uint32_t *c = mesh->corners; c < mesh->corners + 3 * mesh->count; c += 3) {
        const tl_point corners[] = {f->pixels[c[0]], f->pixels[c[1]], f->pixels[c[2]]};
        tl_draw_polygon(f->picture->image, corners, 3, tint_of(f, c, 3));
    }
}

static void fill_outline(const figure *f, tl_color color)
{
    size_t count = 0;
    for (size_t i = 0; i < f->drape->source->edge_count; i++) {
        if (f->drape->roles[i] == TL_EDGE_STRAND) {
            f->scratch[count++] = f->pixels[ends_of(f, i)[0]];
            f->scratch[count++] = f->pixels[ends_of(f, i)[1]];
        }
    }
    tl_draw_loops(f->picture->image, f->scratch, count / 2, color);
}

static bool has_room_for_mesh(const figure *f)
{
    const tl_recorded_deformable *source = f->drape->source;
    double sum = 0;
    for (size_t i = 0; i < source->edge_count; i++) {
        sum += source->mesh->rest_lengths[i];
    }
    return sum * f->picture->camera->scale > LEAST_MESH_PITCH * (double)source->edge_count;
}

static void draw_figure(const figure *f)
{
    const double line = f->picture->line_width;
    const double width =
        tl_clamp(2 * f->drape->source->radius * f->picture->camera->scale, 2.5 * line, 1e6);
    const double core = width - 2 * tl_min(line, 0.2 * width);
    const tl_color color = tl_body_color(f->shown->color);
    const tl_color dark = tl_color_darker(color);
    if (f->shown->values != NULL) {
        stroke(f, TL_EDGE_STRAND, (tl_pen){.color = TL_RGB(0x4a505a), .width = width});
        stroke_tinted(f, TL_EDGE_STRAND, core);
        stroke_tinted(f, TL_EDGE_THREAD, line);
        fill_tinted(f);
        return;
    }
    if (f->drape->mesh.count == 0 && tl_drape_is_closed(f->drape)) {
        fill_outline(f, tl_color_with_alpha(color, 90));
    }
    stroke(f, TL_EDGE_THREAD, (tl_pen){.color = dark, .width = line});
    stroke(f, TL_EDGE_STRAND, (tl_pen){.color = dark, .width = width});
    stroke(f, TL_EDGE_STRAND, (tl_pen){.color = color, .width = core});
    fill_faces(f, color);
    if (has_room_for_mesh(f)) {
        stroke(f, TL_EDGE_INNER, (tl_pen){.color = tl_color_with_alpha(dark, 90), .width = line});
    }
}

void tl_picture_draw_flat_drapes(const tl_picture *picture)
{
    const tl_camera *camera = picture->camera;
    for (size_t i = 0; i < picture->shot->drape_count; i++) {
        const tl_drape *drape = &picture->shot->drapes[i].drape;
        const size_t room = tl_most(3 * drape->source->edge_count, 6 * drape->mesh.count);
        const figure f = {picture, &picture->shot->drapes[i], drape,
                          tl_allocate(drape->mesh.vertex_count, sizeof(tl_point)),
                          tl_allocate(room, sizeof(tl_point))};
        for (size_t k = 0; k < drape->mesh.vertex_count; k++) {
            f.pixels[k] =
                tl_camera_project(camera, tl_camera_view(camera, drape->mesh.vertices[k]));
        }
        draw_figure(&f);
        free(f.pixels);
        free(f.scratch);
    }
}
