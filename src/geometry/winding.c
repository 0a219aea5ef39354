/* A side is one facet's use of an edge, and has the number of the corner at which it starts. In 2D
 * a vertex plays the part of an edge. */
#include "geometry/winding.h"

#include <stdlib.h>

#include "base/buckets.h"
#include "base/sort.h"
#include "geometry/facet_tree.h"
#include "geometry/tree.h"

enum {
    TREE_COST = 16,    /* of putting a facet in a tree, in visits */
    SHELL_SAMPLES = 32 /* vertices that must lie in another shell, beside the outermost ones */
};

static const uint32_t none = UINT32_MAX;

typedef struct topology {
    size_t width; /* corners a facet */
    const uint32_t *corners;
    size_t facet_count;
    uint32_t *start;   /* [vertex_count + 1] the sides whose lower end is each vertex */
    uint64_t *far_end; /* by the place in `sides` */
    uint32_t *sides;   /* those of one edge lie together */
    uint32_t *twin;    /* by side: the other of an edge that has just two, or `none` */
    uint32_t *patch;   /* by facet: those joined through twins have one */
    bool *flipped;     /* by facet */
    size_t patch_count;
} topology;

static uint32_t side_end(const topology *mesh, size_t side)
{
    return mesh->corners[mesh->width == 2 ? side : side % 3 == 2 ? side - 2 : side + 1];
}

static size_t side_facet(const topology *mesh, size_t side)
{
    return mesh->width == 2 ? side / 2 : side / 3;
}

static inline bool runs_forward(const topology *mesh, size_t side)
{
    const bool forward =
        mesh->width == 2 ? side % 2 == 0 : mesh->corners[side] < side_end(mesh, side);
    return forward != mesh->flipped[side_facet(mesh, side)];
}

/* One past the last side of the edge whose first is at `place`. */
static size_t edge_end(const topology *mesh, size_t vertex, size_t place)
{
    size_t end = place + 1;
    while (end < mesh->start[vertex + 1] && mesh->far_end[end] == mesh->far_end[place]) {
        end++;
    }
    return end;
}

static void find_edges(topology *mesh, size_t vertex_count)
{
    const size_t count = mesh->facet_count * mesh->width;
    uint32_t *start = mesh->start = tl_allocate(vertex_count + 2, sizeof *start);
    mesh->far_end = tl_allocate(count, sizeof *mesh->far_end);
    mesh->sides = tl_allocate(count, sizeof *mesh->sides);
    mesh->twin = tl_allocate(count, sizeof *mesh->twin);
    for (size_t side = 0; side < count; side++) {
        const uint32_t a = mesh->corners[side];
        const uint32_t b = side_end(mesh, side);
        tl_buckets_count(start, a < b ? a : b);
        mesh->twin[side] = none;
    }
    tl_buckets_open(start, vertex_count);
    for (size_t side = 0; side < count; side++) {
        const uint32_t a = mesh->corners[side];
        const uint32_t b = side_end(mesh, side);
        const uint32_t place = tl_buckets_place(start, a < b ? a : b);
        mesh->far_end[place] = a < b ? b : a;
        mesh->sides[place] = (uint32_t)side;
    }
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        size_t place = start[vertex];
        tl_sort_keyed(mesh->far_end + place, mesh->sides + place, start[vertex + 1] - place);
        while (place < start[vertex + 1]) {
            const size_t end = edge_end(mesh, vertex, place);
            if (end - place == 2) {
                mesh->twin[mesh->sides[place]] = mesh->sides[place + 1];
                mesh->twin[mesh->sides[place + 1]] = mesh->sides[place];
            }
            place = end;
        }
    }
}

/* Spreads one winding from `seed` over its patch: that which most of the patch has already. */
static void grow_patch(topology *mesh, size_t seed, uint32_t *queue)
{
    const uint32_t patch = (uint32_t)mesh->patch_count++;
    mesh->patch[seed] = patch;
    queue[0] = (uint32_t)seed;
    size_t count = 1;
    size_t flips = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t side = queue[i] * mesh->width; side < (queue[i] + 1) * mesh->width; side++) {
            const uint32_t twin = mesh->twin[side];
            const size_t facet = side_facet(mesh, twin);
            if (twin != none && mesh->patch[facet] == none) {
                mesh->patch[facet] = patch;
                mesh->flipped[facet] = runs_forward(mesh, side) == runs_forward(mesh, twin);
                flips += mesh->flipped[facet];
                queue[count++] = (uint32_t)facet;
            }
        }
    }
    for (size_t i = 0; 2 * flips > count && i < count; i++) {
        mesh->flipped[queue[i]] = !mesh->flipped[queue[i]];
    }
}

static void find_patches(topology *mesh)
{
    mesh->patch = tl_allocate(mesh->facet_count, sizeof *mesh->patch);
    mesh->flipped = tl_allocate(mesh->facet_count, sizeof *mesh->flipped);
    uint32_t *queue = tl_allocate(mesh->facet_count, sizeof *queue);
    for (size_t facet = 0; facet < mesh->facet_count; facet++) {
        mesh->patch[facet] = none;
    }
    for (size_t facet = 0; facet < mesh->facet_count; facet++) {
        if (mesh->patch[facet] == none) {
            grow_patch(mesh, facet, queue);
        }
    }
    free(queue);
}

/* Patches that close only together make one shell, whose root speaks for them. */
typedef struct patch_state {
    uint32_t parent;
    uint32_t shell;
    int balance; /* forward less backward sides on the edge in hand */
    bool open;
} patch_state;

static patch_state *find_root(patch_state *patches, uint32_t patch)
{
    while (patches[patch].parent != patch) {
        patch = patches[patch].parent = patches[patches[patch].parent].parent;
    }
    return &patches[patch];
}

/* Joins the patches that do not close the edge by themselves. Returns whether it stays open. */
static bool settle_edge(const topology *mesh, const uint32_t *sides, size_t count,
                        patch_state *patches)
{
    int balance = 0;
    for (size_t i = 0; i < count; i++) {
        const int sense = runs_forward(mesh, sides[i]) ? 1 : -1;
        patches[mesh->patch[side_facet(mesh, sides[i])]].balance += sense;
        balance += sense;
    }
    patch_state *joined = NULL;
    for (size_t i = 0; i < count; i++) {
        const uint32_t patch = mesh->patch[side_facet(mesh, sides[i])];
        if (patches[patch].balance != 0) {
            patches[patch].balance = 0;
            patch_state *root = find_root(patches, patch);
            joined = joined != NULL ? joined : root;
            joined->open = joined->open || root->open || balance != 0;
            root->parent = joined->parent;
        }
    }
    return balance != 0;
}

static tl_winding find_shells(const topology *mesh, size_t vertex_count)
{
    tl_winding winding = {.on_rim = tl_allocate(vertex_count, sizeof(bool)),
                          .shells = tl_allocate(mesh->facet_count, sizeof(uint32_t))};
    patch_state *patches = tl_allocate(mesh->patch_count, sizeof *patches);
    for (uint32_t i = 0; i < mesh->patch_count; i++) {
        patches[i] = (patch_state){.parent = i, .shell = TL_NO_SHELL};
    }
    for (size_t vertex = 0; vertex < vertex_count; vertex++) {
        for (size_t place = mesh->start[vertex]; place < mesh->start[vertex + 1];) {
            const size_t end = edge_end(mesh, vertex, place);
            const uint32_t *sides = mesh->sides + place;
            const bool plain =
                end - place == 2 && runs_forward(mesh, sides[0]) != runs_forward(mesh, sides[1]);
            if (!plain && settle_edge(mesh, sides, end - place, patches)) {
                winding.open_edges++;
                winding.on_rim[vertex] = winding.on_rim[mesh->far_end[place]] = true;
            }
            place = end;
        }
    }
    for (size_t facet = 0; facet < mesh->facet_count; facet++) {
        patch_state *root = find_root(patches, mesh->patch[facet]);
        if (!root->open && root->shell == TL_NO_SHELL) {
            root->shell = (uint32_t)winding.shell_count++;
        }
        winding.shells[facet] = root->shell;
    }
    free(patches);
    return winding;
}

tl_winding tl_winding_unify(const tl_trimesh *mesh, uint32_t *corners)
{
    topology links = {
        .width = (size_t)mesh->dimensions, .corners = corners, .facet_count = mesh->facet_count};
    find_edges(&links, mesh->vertex_count);
    find_patches(&links);
    free(links.twin);
    const tl_winding winding = find_shells(&links, mesh->vertex_count);
    for (size_t facet = 0; facet < mesh->facet_count; facet++) {
        if (links.flipped[facet]) {
            tl_winding_flip(corners, mesh->dimensions, facet);
        }
    }
    free(links.start);
    free(links.far_end);
    free(links.sides);
    free(links.patch);
    free(links.flipped);
    return winding;
}

void tl_winding_free(tl_winding *winding)
{
    free(winding->on_rim);
    free(winding->shells);
    *winding = (tl_winding){0};
}

/* ---- Shells in shells ---- */

typedef struct nesting {
    const tl_trimesh *mesh;
    const uint32_t *shells; /* by facet */
    uint32_t *start;        /* [shell_count + 1] each shell's place in `facets` */
    uint32_t *facets;
    tl_bounds *bounds;
    size_t *visits;      /* by shell: facets that searches for its own have passed */
    tl_tree *own_trees;  /* by shell: made once that has cost more than making one does */
    size_t inner, outer; /* the shells in hand */
    tl_vec3 point;
    bool inside; /* of `point` in `outer` */
    bool cavity; /* of `inner` */
} nesting;

static void list_shells(nesting *nest, size_t shell_count)
{
    const size_t count = nest->mesh->facet_count;
    nest->start = tl_allocate(shell_count + 2, sizeof *nest->start);
    nest->facets = tl_allocate(count, sizeof *nest->facets);
    nest->bounds = tl_allocate(shell_count, sizeof *nest->bounds);
    for (size_t facet = 0; facet < count; facet++) {
        if (nest->shells[facet] != TL_NO_SHELL) {
            tl_buckets_count(nest->start, nest->shells[facet]);
        }
    }
    tl_buckets_open(nest->start, shell_count);
    for (size_t shell = 0; shell < shell_count; shell++) {
        nest->bounds[shell] = (tl_bounds){nest->mesh->bounds.max, nest->mesh->bounds.min};
    }
    for (size_t facet = 0; facet < count; facet++) {
        const uint32_t shell = nest->shells[facet];
        if (shell != TL_NO_SHELL) {
            nest->facets[tl_buckets_place(nest->start, shell)] = (uint32_t)facet;
            nest->bounds[shell] =
                tl_bounds_join(nest->bounds[shell], tl_facet_bounds(nest->mesh, facet));
        }
    }
}

static void note_crossing(void *context, uint32_t facet)
{
    nesting *nest = context;
    nest->visits[nest->outer]++;
    if (nest->shells[facet] == nest->outer &&
        tl_facet_crossing(nest->mesh, facet, nest->point) != 0) {
        nest->inside = !nest->inside;
    }
}

static void note_own_crossing(void *context, size_t box)
{
    const nesting *nest = context;
    note_crossing(context, nest->facets[nest->start[nest->outer] + box]);
}

/* Among many cavities, a ray through the mesh's tree would meet mostly other cavities. */
static const tl_tree *tree_of_outer(nesting *nest)
{
    tl_tree *tree = &nest->own_trees[nest->outer];
    const size_t first = nest->start[nest->outer];
    const size_t count = nest->start[nest->outer + 1] - first;
    if (tree->node_count == 0 && nest->visits[nest->outer] > TREE_COST * count) {
        tl_bounds *boxes = tl_allocate(count, sizeof *boxes);
        for (size_t i = 0; i < count; i++) {
            boxes[i] = tl_facet_bounds(nest->mesh, nest->facets[first + i]);
        }
        *tree = tl_tree_build(boxes, count);
        free(boxes);
    }
    return tree->node_count > 0 ? tree : NULL;
}

static bool is_in_outer(nesting *nest, tl_vec3 point)
{
    const int up = nest->mesh->dimensions - 1;
    tl_bounds above = {point, point};
    tl_vec3_set(&above.max, up, tl_vec3_at(nest->bounds[nest->outer].max, up));
    nest->point = point;
    nest->inside = false;
    const tl_tree *own = tree_of_outer(nest);
    if (own != NULL) {
        tl_tree_visit(own, above, note_own_crossing, nest);
    } else {
        tl_trimesh_visit(nest->mesh, above, note_crossing, nest);
    }
    return nest->inside;
}

/* Bit 2 axis for each low side of `bounds` that `point` lies on, and the next for a high side. */
static unsigned sides_touched(tl_bounds bounds, tl_vec3 point)
{
    unsigned sides = 0;
    for (int axis = 0; axis < 3; axis++) {
        sides |= (unsigned)(tl_vec3_at(point, axis) == tl_vec3_at(bounds.min, axis)) << 2 * axis;
        sides |= (unsigned)(tl_vec3_at(point, axis) == tl_vec3_at(bounds.max, axis))
                 << (2 * axis + 1);
    }
    return sides;
}

/* Solids that only overlap, as the parts of a model often do, are not nested. */
static void try_outer(void *context, size_t outer)
{
    nesting *nest = context;
    const tl_bounds small = nest->bounds[nest->inner];
    const tl_bounds large = nest->bounds[outer];
    const size_t width = (size_t)nest->mesh->dimensions;
    for (int axis = 0; axis < (int)width; axis++) {
        if (tl_vec3_at(small.min, axis) <= tl_vec3_at(large.min, axis) ||
            tl_vec3_at(small.max, axis) >= tl_vec3_at(large.max, axis)) {
            return;
        }
    }
    nest->outer = outer;
    const uint32_t *facets = nest->facets + nest->start[nest->inner];
    const size_t count = (nest->start[nest->inner + 1] - nest->start[nest->inner]) * width;
    const size_t stride = count / SHELL_SAMPLES + 1;
    unsigned tried = 0;
    for (size_t i = 0; i < count; i++) {
        const tl_vec3 point = tl_trimesh_corner(nest->mesh, facets[i / width], (int)(i % width));
        const unsigned sides = sides_touched(small, point);
        if ((i % stride == 0 || (sides & ~tried) != 0) && !is_in_outer(nest, point)) {
            return;
        }
        tried |= sides;
    }
    nest->cavity = !nest->cavity;
}

static bool faces_inward(const nesting *nest, size_t shell)
{
    const tl_trimesh *mesh = nest->mesh;
    const tl_vec3 origin = nest->bounds[shell].min;
    double volume = 0;
    for (size_t i = nest->start[shell]; i < nest->start[shell + 1]; i++) {
        tl_vec3 corners[3] = {[2] = {0, 0, 1}};
        for (int corner = 0; corner < mesh->dimensions; corner++) {
            corners[corner] = tl_vec3_sub(tl_trimesh_corner(mesh, nest->facets[i], corner), origin);
        }
        volume += tl_vec3_dot(tl_vec3_cross(corners[0], corners[1]), corners[2]);
    }
    return volume < 0;
}

void tl_winding_face_outward(const tl_trimesh *mesh, uint32_t *corners, const uint32_t *shells,
                             size_t shell_count)
{
    if (shell_count == 0) {
        return;
    }
    nesting nest = {.mesh = mesh,
                    .shells = shells,
                    .visits = tl_allocate(shell_count, sizeof(size_t)),
                    .own_trees = tl_allocate(shell_count, sizeof(tl_tree))};
    list_shells(&nest, shell_count);
    tl_tree tree = tl_tree_build(nest.bounds, shell_count);
    for (size_t shell = 0; shell < shell_count; shell++) {
        nest.inner = shell;
        nest.cavity = false;
        const tl_vec3 corner = nest.bounds[shell].min;
        tl_tree_visit(&tree, (tl_bounds){corner, corner}, try_outer, &nest);
        if (faces_inward(&nest, shell) != nest.cavity) {
            for (size_t i = nest.start[shell]; i < nest.start[shell + 1]; i++) {
                tl_winding_flip(corners, mesh->dimensions, nest.facets[i]);
            }
        }
    }
    for (size_t shell = 0; shell < shell_count; shell++) {
        tl_tree_free(&nest.own_trees[shell]);
    }
    tl_tree_free(&tree);
    free(nest.visits);
    free(nest.own_trees);
    free(nest.start);
    free(nest.facets);
    free(nest.bounds);
}
