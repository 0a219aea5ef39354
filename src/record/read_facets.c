/* Which triangles bound a deformable, and when: tears take some away, and lay a solid's inside
 * bare. */
#include <stdlib.h>

#include "record/deformables.h"
#include "record/reading.h"

/* Anticlockwise from outside, for a tetrahedron of positive volume. */
static const size_t sides_of_tetrahedron[4][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}};

typedef struct builder {
    const tl_recorded_deformable *of;
    tl_recorded_mesh *mesh;
    tl_lookup edges; /* from their ends */
    tl_buffer corners, spans;
} builder;

static uint64_t edge_key(uint32_t a, uint32_t b)
{
    return tl_least(a, b) << 32 | tl_most(a, b);
}

static uint32_t find_edge(const builder *build, uint32_t a, uint32_t b)
{
    const uint64_t key = edge_key(a, b);
    size_t edge = 0;
    return tl_lookup_find(&build->edges, &key, sizeof key, &edge) ? (uint32_t)edge : TL_NO_INDEX;
}

/* s: a face or a tetrahedron goes with the first of its edges to tear. */
static double end_of(const builder *build, const uint32_t *corners, size_t count)
{
    double time = HUGE_VAL;
    for (size_t a = 0; a < count && build->mesh->first_tear < HUGE_VAL; a++) {
        for (size_t b = 0; b < a; b++) {
            const uint32_t edge = find_edge(build, corners[a], corners[b]);
            time = edge != TL_NO_INDEX ? fmin(time, build->mesh->torn_at[edge]) : time;
        }
    }
    return time;
}

static void add_facet(builder *build, const uint32_t corners[3], double from, double until)
{
    tl_buffer_append(&build->corners, corners, 3 * sizeof *corners);
    tl_buffer_append(&build->spans, (double[]){from, until}, 2 * sizeof(double));
}

/* `side` counts four to a tetrahedron. `key` is the same from both sides of a face. */
static void side_corners(const builder *build, size_t side, uint32_t corners[3], uint32_t key[3])
{
    for (size_t i = 0; i < 3; i++) {
        corners[i] = build->mesh->tetrahedra[side / 4 * 4 + sides_of_tetrahedron[side % 4][i]];
    }
    key[0] = (uint32_t)tl_least(corners[0], tl_least(corners[1], corners[2]));
    key[2] = (uint32_t)tl_most(corners[0], tl_most(corners[1], corners[2]));
    key[1] = corners[0] ^ corners[1] ^ corners[2] ^ key[0] ^ key[2];
}

/* A side shows from when the tetrahedron beyond it has gone until its own has. */
static void add_sides(builder *build)
{
    const size_t count = 4 * build->of->tetrahedron_count;
    double *ends = tl_allocate(count / 4, sizeof *ends);
    double *starts = tl_allocate(count, sizeof *starts);
    tl_lookup seen = {0};
    uint32_t corners[3];
    uint32_t key[3];
    for (size_t side = 0; side < count; side++) {
        if (side % 4 == 0) {
            ends[side / 4] = end_of(build, build->mesh->tetrahedra + side, 4);
        }
        side_corners(build, side, corners, key);
        const size_t other = tl_lookup_add(&seen, key, sizeof key, side);
        starts[other] = ends[side / 4];
        starts[side] = other == side ? -HUGE_VAL : ends[other / 4];
    }
    for (size_t side = 0; side < count; side++) {
        if (starts[side] < ends[side / 4]) {
            side_corners(build, side, corners, key);
            add_facet(build, corners, starts[side], ends[side / 4]);
        }
    }
    tl_lookup_free(&seen);
    free(starts);
    free(ends);
}

void tl_reading_facets(tl_arena *arena, const tl_recorded_deformable *of, tl_recorded_mesh *mesh)
{
    builder build = {.of = of, .mesh = mesh};
    for (size_t i = 0; i < of->edge_count && of->face_count > 0; i++) {
        const uint64_t key = edge_key(mesh->edges[2 * i], mesh->edges[2 * i + 1]);
        tl_lookup_add(&build.edges, &key, sizeof key, i);
    }
    if (of->tetrahedron_count > 0 && mesh->first_tear < HUGE_VAL) {
        add_sides(&build);
    } else {
        for (const uint32_t *c = mesh->faces; c < mesh->faces + 3 * of->face_count; c += 3) {
            add_facet(&build, c, -HUGE_VAL, end_of(&build, c, 3));
        }
    }
    mesh->facet_count = build.corners.length / (3 * sizeof(uint32_t));
    mesh->facets = (void *)tl_arena_copy(arena, build.corners.bytes, build.corners.length);
    mesh->facet_spans = (void *)tl_arena_copy(arena, build.spans.bytes, build.spans.length);
    uint32_t *edges = tl_arena_allocate(arena, mesh->facet_count, 3 * sizeof *edges);
    for (size_t i = 0; i < 3 * mesh->facet_count; i++) {
        edges[i] = find_edge(&build, mesh->facets[i], mesh->facets[i % 3 == 2 ? i - 2 : i + 1]);
    }
    mesh->facet_edges = edges;
    tl_lookup_free(&build.edges);
    tl_buffer_free(&build.corners);
    tl_buffer_free(&build.spans);
}
