/* The meshes of cloth and soft bodies that come from files, with the files' own numbering. */
#include "scene/build_deformable.h"

#include <stdlib.h>

#include "scene/files.h"
#include "scene/mesh_file.h"

bool tl_build_polygons_of(const tl_cursor *at, const tl_asset *asset, bool weld,
                          tl_polygons *polygons)
{
    tl_file_fault fault;
    if (!tl_mesh_file_read_polygons(asset->name, asset->bytes, asset->length, polygons, &fault)) {
        const char *path = tl_files_path(at->loader, asset->name);
        if (fault.line == 0) {
            return tl_cursor_fail(at, "cannot use \"%.500s\": %s", path, fault.message);
        }
        tl_diagnostics_add(&at->loader->diagnostics, false, (tl_place){path, fault.line, 0},
                           fault.message);
        return false;
    }
    if (polygons->count > 0 && (weld || polygons->unshared)) {
        tl_polygons_weld(polygons);
    }
    return true;
}

bool tl_build_file_polygons(const tl_cursor *record, int up, bool weld, tl_polygons *polygons)
{
    const tl_cursor file = tl_cursor_key(record, "file");
    if (record->loader->dimensions == 2) {
        return tl_cursor_fail(&file, "is a mesh file, which a 2D scene cannot use; give a size, "
                                     "or a soft body's shape or points");
    }
    tl_basis map;
    const tl_asset *asset = tl_files_asset(&file);
    if (asset == NULL || !tl_build_file_map(record, up, &map) ||
        !tl_build_polygons_of(&file, asset, weld, polygons)) {
        return false;
    }
    for (size_t i = 0; i < polygons->vertex_count; i++) {
        polygons->vertices[i] = tl_basis_apply(&map, polygons->vertices[i]);
        if (!(tl_vec3_length(polygons->vertices[i]) <= TL_LONGEST)) {
            return tl_cursor_fail(&file, "reaches %.3g m from its origin; the most is %g m",
                                  tl_vec3_length(polygons->vertices[i]), TL_LONGEST);
        }
    }
    return true;
}

static void warn_of_seams(const tl_cursor *file, const tl_polygons *polygons)
{
    uint32_t *twins = tl_polygons_find_twins(polygons);
    size_t count = 0;
    for (size_t i = 0; i < polygons->vertex_count; i++) {
        count += twins[i] != i;
    }
    if (count > 0) {
        tl_cursor_warn(file,
                       "has %zu of its %zu vertices where others are, so it is cut there; weld: "
                       "true joins them, and weld: false keeps the cut",
                       count, polygons->vertex_count);
    }
    free(twins);
}

/* A vertex that nothing joins keeps its number, and is as light as the lightest of the others.
 * Returns how many there are. */
static size_t weigh_strays(tl_net *net)
{
    bool *joined = tl_allocate(net->vertex_count, sizeof *joined);
    double least = HUGE_VAL;
    size_t count = 0;
    for (size_t i = 0; i < 3 * net->triangle_count; i++) {
        joined[net->corners[i]] = true;
        least = tl_min(least, net->shares[net->corners[i]]);
    }
    for (size_t i = 0; i < 2 * net->link_count; i++) {
        joined[net->links[i / 2].ends[i % 2]] = true;
    }
    for (size_t i = 0; i < net->vertex_count; i++) {
        net->shares[i] = joined[i] ? net->shares[i] : least;
        count += !joined[i];
    }
    free(joined);
    return count;
}

bool tl_build_file_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net)
{
    const tl_cursor file = tl_cursor_key(at, "file");
    if (file.node == NULL) {
        return tl_cursor_lacks(at, "the \"file\" that scale, up and weld are for");
    }
    const bool warns =
        !tl_cursor_has(at, "weld") && (at->copy == NULL || at->copy->numbers[3] == 0);
    tl_polygons polygons = {0};
    const bool built = tl_build_file_polygons(at, entry->up, entry->weld, &polygons) &&
                       tl_build_net_of(at, entry, &polygons, net);
    const size_t strays = built ? weigh_strays(net) : 0;
    if (built && warns) {
        warn_of_seams(&file, &polygons);
    }
    if (strays > 0 && warns) {
        tl_cursor_warn(&file,
                       "has %zu of its %zu vertices in no face, and they fall alone; weld: true "
                       "leaves them out",
                       strays, net->vertex_count);
    }
    tl_polygons_free(&polygons);
    return built;
}
