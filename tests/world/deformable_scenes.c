#include "world/deformable_scenes.h"

#include <stdlib.h>

#include "geometry/filling.h"
#include "scene/net.h"

enum {
    KINDS = 4
};

static const void *keep(draft *scene, const void *items, size_t count, size_t size)
{
    return tl_arena_copy(&scene->arena, items, count * size);
}

/* It falls, with equal masses. */
static tl_deformable_def weave(draft *scene, tl_deformable_type type, tl_net *net, double mass)
{
    double *masses = tl_arena_allocate(&scene->arena, net->vertex_count, sizeof *masses);
    for (size_t i = 0; i < net->vertex_count; i++) {
        masses[i] = mass / (double)net->vertex_count;
    }
    tl_deformable_def def = {.name = tl_deformable_type_name(type),
                             .type = type,
                             .pose.rotation = TL_QUAT_IDENTITY,
                             .velocity = spot(scene->model.dimensions, 0.1, 0, -1),
                             .vertices =
                                 keep(scene, net->vertices, net->vertex_count, sizeof(tl_vec3)),
                             .masses = masses,
                             .vertex_count = net->vertex_count,
                             .stiffness = HUGE_VAL,
                             .tear = HUGE_VAL,
                             .radius = 0.004,
                             .friction = 0.5,
                             .fluid_friction = -1,
                             .filter = TL_FILTER_DEFAULT,
                             .self_collision = true,
                             .gravity_weight = 1};
    tl_net_join(net, scene->model.dimensions, &scene->arena, &def);
    tl_net_free(net);
    return def;
}

/* In 2D it is a strip. */
static tl_deformable_def sheet(draft *scene, uint32_t side, uint32_t rows, double height)
{
    tl_net net = {.chain = rows == 1};
    for (uint32_t row = 0, i = 0; row < rows; row++) {
        for (uint32_t column = 0; column < side; column++, i++) {
            const double cell = 6.0 / (side - 1);
            tl_net_add_vertex(&net, draft_spot(scene, 1 + cell * column,
                                               rows == 1 ? 2 : 0.5 + cell * row / 2, height));
            if (column > 0 && row > 0) {
                tl_net_add_triangle(&net, i - side - 1, i - side, i);
                tl_net_add_triangle(&net, i - side - 1, i, i - 1);
            } else if (column > 0 && rows == 1) {
                tl_net_add_link(&net, i - 1, i, TL_LINK_THREAD);
            }
        }
    }
    return weave(scene, TL_DEFORMABLE_CLOTH, &net, 0.02);
}

static tl_deformable_def block(draft *scene)
{
    const int dimensions = scene->model.dimensions;
    const tl_shape box = draft_box(scene, (tl_vec3){3, 1, 3.4}, (tl_vec3){5, 3, 4.4});
    tl_filling filling = tl_filling_make(&box, dimensions, 0.04);
    tl_net net = {0};
    for (size_t i = 0; i < filling.vertex_count; i++) {
        tl_net_add_vertex(&net, filling.vertices[i]);
    }
    size_t count = filling.cell_count;
    uint32_t *sides = dimensions == 3 ? tl_filling_boundary(&filling, &count) : NULL;
    const uint32_t *corners = dimensions == 3 ? sides : filling.cells;
    for (size_t i = 0; i < count; i++) {
        tl_net_add_triangle(&net, corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]);
    }
    tl_deformable_def def = weave(scene, TL_DEFORMABLE_SOLID, &net, dimensions == 3 ? 0.1 : 1);
    if (dimensions == 3) {
        def.tetrahedra = keep(scene, filling.cells, filling.cell_count, 4 * sizeof(uint32_t));
        def.tetrahedron_count = filling.cell_count;
    }
    def.stiffness = 0;
    def.elastic_modulus = 2e4;
    def.poisson_ratio = 0.3;
    def.damping = 0.002;
    free(sides);
    tl_filling_free(&filling);
    return def;
}

draft *deformable_scene(size_t index)
{
    static const tl_pin_def pins[] = {{0, -1}, {1, 0}};
    const bool flat = index == 0;
    draft *scene = draft_create(flat ? 2 : 3, 0.04);
    draft_add_tank(scene, (tl_vec3){8, 4, 8});
    draft_add_fill(scene, 0, draft_box(scene, (tl_vec3){0, 0, 0}, (tl_vec3){8, 4, 2}),
                   (tl_vec3){0});
    tl_deformable_def defs[KINDS] = {sheet(scene, 13, flat ? 1 : 13, 2.2),
                                     sheet(scene, 6, flat ? 1 : 6, 2.6), sheet(scene, 8, 1, 3),
                                     block(scene)};
    defs[0].pins = pins;
    defs[0].pin_count = TL_COUNT(pins);
    defs[1].stiffness = 20;
    defs[1].bending = 1e-5;
    defs[1].damping = 0.001;
    defs[1].tear = 0.1;
    defs[2].type = TL_DEFORMABLE_ROD;
    defs[2].bending = 1e-4;
    defs[2].twisting = flat ? 0 : 1e-4;
    scene->model.deformables = keep(scene, defs, KINDS, sizeof *defs);
    scene->model.deformable_count = KINDS;
    scene->model.title = flat ? "deformables-2d" : "deformables-3d";
    scene->model.step_count = flat ? 6 : 4;
    scene->model.particles.compression = 0.005;
    return scene;
}
