#include "deformable/motion.h"
#include "deformable/vertex_lanes.h"

void TL_VARIANT(tl_vertices_kick)(const void *context, size_t first, size_t end)
{
    const tl_vertex_pass *pass = context;
    const tl_deformables all = *pass->all;
    const float duration = pass->duration;
    tl_floats gravity = {0};
    TL_UNROLL for (int lane = 0; lane < TL_LANES; lane++)
    {
        gravity[lane] = pass->gravity.value[lane % 4];
    }
    for (size_t i = first; i < end; i += TL_RECORDS_A_VECTOR) {
        const tl_floats shift = tl_load((float *)(all.shift + i));
        const tl_floats inverse_mass = tl_last_of_records(shift);
        const tl_floats velocity = tl_load((float *)(all.velocity + i));
        const tl_floats force = all.forced ? tl_load((float *)(all.force + i)) : tl_splat(0);
        const tl_floats gain = duration * (gravity + inverse_mass * force);
        const tl_floats kicked = tl_without_denormals(velocity + gain);
        tl_store((float *)(all.velocity + i), tl_select(inverse_mass > 0.0F, kicked, velocity),
                 4 * (end - i));
    }
}

void TL_VARIANT(tl_vertices_drift)(const void *context, size_t first, size_t end)
{
    const tl_vertex_pass *pass = context;
    const tl_deformables all = *pass->all;
    const float duration = pass->duration;
    for (size_t i = first; i < end; i += TL_RECORDS_A_VECTOR) {
        float *shift = (float *)(all.shift + i);
        tl_store(shift, tl_load(shift) + duration * tl_load((float *)(all.velocity + i)),
                 4 * (end - i));
    }
    if (all.forced) {
        memset(all.force + first, 0, (end - first) * sizeof *all.force);
    }
}
