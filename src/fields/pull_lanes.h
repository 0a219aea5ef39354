/* For kernels: a pull in lanes, for solvers whose substeps are short. */
#ifndef TALUS_FIELDS_PULL_LANES_H
#define TALUS_FIELDS_PULL_LANES_H

#include "base/lanes.h"
#include "fields/pull.h"

typedef struct tl_pull_lanes {
    tl_vectors acceleration, gyration;
    tl_floats rate;
} tl_pull_lanes;

/* m/s² that it adds to `others` for a substep. Drag is explicit, so that what is at rest bears all
 * of its load. Where it is too steep for that, every force is scaled down alike, which keeps the
 * terminal speed. */
TL_INLINE tl_vectors tl_pull_apply(const tl_pull_lanes *pull, const tl_vectors *velocity,
                                   const tl_vectors *others, float substep, bool gyrates)
{
    const tl_floats share =
        TL_STEEPEST_DRAG / tl_greater(pull->rate * substep, tl_splat(TL_STEEPEST_DRAG));
    tl_vectors added;
    tl_vectors known;
    tl_vectors turn;
    TL_EACH_AXIS (axis, 3) {
        added.at[axis] = share * (pull->acceleration.at[axis] - pull->rate * velocity->at[axis]) +
                         (share - 1.0F) * others->at[axis];
        known.at[axis] = velocity->at[axis] + (added.at[axis] + others->at[axis]) * (substep / 2);
        turn.at[axis] = pull->gyration.at[axis] * (share * (substep / 2));
    }
    if (!gyrates) {
        return added;
    }
    /* As in tl_pull_kick. */
    const tl_floats along = tl_dot(&known, &turn, 3);
    const tl_floats squared = tl_dot(&turn, &turn, 3);
    const tl_floats scale = (2 / substep) / (1.0F + squared);
    TL_EACH_AXIS (axis, 3) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        const tl_floats aside = known.at[next] * turn.at[last] - known.at[last] * turn.at[next];
        added.at[axis] += scale * (aside + turn.at[axis] * along - known.at[axis] * squared);
    }
    return added;
}

#endif
