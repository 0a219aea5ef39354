/* The mesh of a solid. */
#include <stdlib.h>

#include "geometry/filling.h"
#include "scene/build_deformable.h"
#include "scene/form.h"
#include "scene/values.h"

/* Without a spacing, a solid has about this many along the edge of a cube of its volume. */
static const double usual_spacings = 6;

/* The share of its volume that the cells may miss without a warning. */
static const double tolerated_loss = 0.05;

static bool build_file_form(const tl_cursor *at, int up, tl_shape *shape)
{
    const tl_cursor file = tl_cursor_key(at, "file");
    tl_basis map;
    const tl_form *form = tl_build_file_map(at, up, &map)
                              ? tl_form_mapped(&file, tl_form_of_file(&file), &map)
                              : NULL;
    if (form == NULL) {
        return false;
    }
    *shape = (tl_shape){TL_SHAPE_MESH, .pose.rotation = TL_QUAT_IDENTITY, .mesh = &form->mesh};
    return form->mesh.open_edges == 0 ||
           tl_cursor_fail(&file, "has %zu open edges, so it has no inside to fill",
                          form->mesh.open_edges);
}

static bool build_form(const tl_cursor *at, int up, tl_shape *shape)
{
    const tl_cursor key = tl_cursor_key(at, "shape");
    tl_shape_entry keys = {0};
    if (key.node == NULL && tl_cursor_has(at, "file")) {
        return build_file_form(at, up, shape);
    }
    if (key.node == NULL) {
        return tl_cursor_lacks(at, "\"shape\" or \"file\"");
    }
    if (!TL_FORBID(at, "beside shape", "file", "scale", "up") || !tl_read_record(&key, &keys) ||
        !tl_build_region(&key, &keys, shape)) {
        return false;
    }
    if (shape->type == TL_SHAPE_PLANE || shape->type == TL_SHAPE_HEIGHTFIELD ||
        shape->type == TL_SHAPE_CONTAINER) {
        return tl_cursor_fail(&key, "is a %s, which a solid cannot fill",
                              tl_shape_type_name(shape->type));
    }
    return true;
}

static void add_tetrahedra(const tl_filling *filling, tl_net *net)
{
    size_t count = 0;
    uint32_t *sides = tl_filling_boundary(filling, &count);
    for (size_t i = 0; i < count; i++) {
        tl_net_add_triangle(net, sides[3 * i], sides[3 * i + 1], sides[3 * i + 2]);
    }
    free(sides);
    for (size_t i = 0; i < 4 * filling->cell_count; i++) {
        for (size_t other = i - i % 4; other < i; other++) {
            tl_net_add_link(net, filling->cells[other], filling->cells[i], TL_LINK_INNER);
        }
    }
}

static void take_filling(const tl_cursor *at, const tl_filling *filling, tl_net *net,
                         tl_deformable_def *def)
{
    for (size_t i = 0; i < filling->vertex_count; i++) {
        tl_net_add_vertex(net, filling->vertices[i]);
        net->shares[i] = filling->volumes[i];
    }
    if (filling->dimensions == 2) {
        for (const uint32_t *cell = filling->cells; net->triangle_count < filling->cell_count;
             cell += 3) {
            tl_net_add_triangle(net, cell[0], cell[1], cell[2]);
        }
        return;
    }
    add_tetrahedra(filling, net);
    const size_t size = 4 * sizeof *filling->cells;
    def->tetrahedra =
        (const void *)tl_arena_copy(&at->loader->arena, filling->cells, filling->cell_count * size);
    def->tetrahedron_count = filling->cell_count;
}

bool tl_build_solid_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net,
                        tl_deformable_def *def)
{
    const int dimensions = at->loader->dimensions;
    tl_shape shape = {0};
    if (!build_form(at, entry->up, &shape)) {
        return false;
    }
    const double volume = tl_region_volume(&shape, dimensions);
    const double spacing =
        isnan(entry->spacing) ? tl_pow(volume, 1.0 / dimensions) / usual_spacings : entry->spacing;
    if (!tl_build_has_room(at, tl_filling_cost(&shape, dimensions, spacing))) {
        return false;
    }
    tl_filling filling = tl_filling_make(&shape, dimensions, spacing);
    take_filling(at, &filling, net, def);
    double filled = 0;
    for (size_t i = 0; i < filling.vertex_count; i++) {
        filled += filling.volumes[i];
    }
    tl_filling_free(&filling);
    def->elastic_modulus = entry->elastic_modulus;
    def->poisson_ratio = entry->poisson_ratio;
    if (net->vertex_count == 0) {
        return tl_cursor_fail(at, "is too thin for a spacing of %g m; give a smaller one", spacing);
    }
    if (fabs(filled / volume - 1) > tolerated_loss &&
        (at->copy == NULL || at->copy->numbers[3] == 0)) {
        tl_cursor_warn(at,
                       "has %.0f %% of its shape's volume at a spacing of %g m; give a smaller one",
                       100 * filled / volume, spacing);
    }
    return true;
}
