#include "deformable/pulls.h"
#include "deformable/vertex_lanes.h"
#include "fields/pull_lanes.h"

TL_INLINE tl_vectors vectors_of(tl_records records)
{
    return (tl_vectors){{records.value[0], records.value[1], records.value[2]}};
}

void TL_VARIANT(tl_vertices_pull)(const void *context, size_t first, size_t end)
{
    const tl_vertex_pulls *pass = context;
    const tl_deformables *all = pass->all;
    for (size_t i = first; i < end; i += TL_LANES) {
        /* Lanes past the end repeat the last vertex, and write what its own lane does. */
        uint32_t vertices[TL_LANES];
        TL_UNROLL for (size_t lane = 0; lane < TL_LANES; lane++)
        {
            vertices[lane] = (uint32_t)(i + lane < end ? i + lane : end - 1);
        }
        const tl_records held = tl_vertices_fetch(pass->pull, vertices);
        const tl_records gyration = tl_vertices_fetch(pass->gyration, vertices);
        const tl_vectors velocity = vectors_of(tl_vertices_fetch(all->velocity, vertices));
        const tl_floats mass = gyration.value[3];
        const tl_floats inverse_mass = 1.0F / mass;
        tl_records force = tl_vertices_fetch(all->force, vertices);
        tl_vectors others;
        TL_EACH_AXIS (axis, 3) {
            others.at[axis] = pass->gravity[axis] + force.value[axis] * inverse_mass;
        }
        const tl_pull_lanes pull = {vectors_of(held), vectors_of(gyration), held.value[3]};
        const tl_vectors added =
            tl_pull_apply(&pull, &velocity, &others, (float)all->round.substep, pass->gyrates);
        TL_EACH_AXIS (axis, 3) {
            force.value[axis] += mass * added.at[axis];
        }
        tl_vertices_put(all->force, vertices, force);
    }
}
