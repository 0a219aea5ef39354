#include "view/mesh/looks.h"

#include <string.h>

#include "base/memory.h"
#include "record/drawn.h"

enum {
    MOST_TURNED = 64 /* vertices; a greater mesh is bounded by its box's corners */
};

size_t tl_body_color_index(const tl_recorded_body *body, size_t row)
{
    /* An instance goes by its prototype: greens if it stands, and warm colours if it moves. */
    static const size_t of_instances[2][5] = {{0, 8, 1, 6, 3}, {9, 5, 2, 7, 4}};
    if (body->scale > 0) {
        return of_instances[body->fixed][body->variety % TL_COUNT(of_instances[0])];
    }
    return body->fixed                            ? TL_FIXED_COLOR
           : strcmp(body->type, "kinematic") == 0 ? TL_DRIVEN_COLOR
                                                  : row % TL_FREE_COLORS;
}

/* Each differs from the next in lightness as well as hue, and none is the blue of a liquid. */
tl_color tl_body_color(size_t index)
{
    const tl_color colors[TL_BODY_COLORS] = {
        TL_RGB(0xd9603b), TL_RGB(0xf0c24b), TL_RGB(0x4f9d8b), TL_RGB(0xe9a0a8), TL_RGB(0x8465ab),
        TL_RGB(0xa9c768), TL_RGB(0xb5485d), TL_RGB(0x8fc1d4), TL_RGB(0xe8913a), TL_RGB(0x5d8f4e),
        TL_RGB(0xc7a6d6), TL_RGB(0x8793a6), TL_RGB(0xc4ab84)};
    return colors[index];
}

static tl_color preset_color(const char *preset)
{
    const struct {
        const char *preset;
        tl_color color;
    } looks[] = {{"sand", TL_RGB(0xdcae5a)}, {"gravel", TL_RGB(0x8b8680)},
                 {"snow", TL_RGB(0xcfdceb)}, {"clay", TL_RGB(0xb8623f)},
                 {"mud", TL_RGB(0x6b4a2e)},  {"dough", TL_RGB(0xecd3a2)}};
    for (size_t i = 0; i < TL_COUNT(looks); i++) {
        if (strcmp(looks[i].preset, preset) == 0) {
            return looks[i].color;
        }
    }
    return TL_RGB(0xcf5f86);
}

/* Solids of one preset come in shades, so that layers of them show. */
tl_color tl_fluid_color(const tl_recorded_fluid *fluids, size_t index)
{
    static const double shades[] = {1, 0.62, 0.81, 0.43};
    const tl_recorded_fluid *own = &fluids[index];
    const tl_color color = preset_color(own->preset);
    size_t alike = 0;
    for (const tl_recorded_fluid *other = fluids; other < own; other++) {
        const tl_color its = preset_color(other->preset);
        alike +=
            other->solid == own->solid && (!own->solid || memcmp(&its, &color, sizeof its) == 0);
    }
    if (!own->solid) {
        return tl_color_category(alike);
    }
    const double shade = shades[alike % TL_COUNT(shades)];
    return (tl_color){(uint8_t)(color.red * shade), (uint8_t)(color.green * shade),
                      (uint8_t)(color.blue * shade), color.alpha};
}

static tl_bounds join_point(tl_bounds bounds, tl_pose pose, tl_vec3 local)
{
    const tl_vec3 point = tl_pose_apply(pose, local);
    return tl_bounds_join(bounds, (tl_bounds){point, point});
}

tl_bounds tl_look_bounds(const tl_recorded_shape *look, int dimensions)
{
    if (look->mesh_count == 0) {
        return tl_region_bounds(&look->shape, dimensions);
    }
    const tl_pose pose = look->shape.pose;
    tl_bounds bounds = tl_bounds_of(NULL, 0);
    for (const tl_trimesh *mesh = look->meshes; mesh < look->meshes + look->mesh_count; mesh++) {
        const bool few = mesh->vertex_count <= MOST_TURNED;
        for (size_t i = 0; i < (few ? mesh->vertex_count : 8); i++) {
            bounds = join_point(
                bounds, pose,
                tl_vec3_scale(few ? mesh->vertices[i] : tl_bounds_corner(mesh->bounds, (int)i),
                              tl_drawn_scale(look->scale)));
        }
    }
    return bounds;
}

void tl_triangles_add_mesh(tl_triangles *triangles, const tl_trimesh *mesh, tl_pose pose)
{
    const uint32_t first = (uint32_t)triangles->vertex_count;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        tl_triangles_add_vertex(triangles, tl_pose_apply(pose, mesh->vertices[i]));
    }
    for (const uint32_t *c = mesh->corners; c < mesh->corners + 3 * mesh->facet_count; c += 3) {
        tl_triangles_add(triangles, first + c[0], first + c[1], first + c[2]);
    }
}
