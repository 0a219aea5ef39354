/* A cloth that does not stretch bears a load by the errors that its projections leave, as springs
 * whose stiffness rises with the inverse square of the substep. A shorter substep would multiply
 * their force, and shoot away a body that rests on them. So the part of each error that the new
 * stiffness does not need is given to the edge as length, which it loses again slowly. */
#include "base/memory.h"
#include "deformable/taut.h"

/* s in which that length is lost. */
static const double recovery = 0.2;

size_t tl_taut_give_count(const tl_taut *taut)
{
    return 1 + taut->edges.count + taut->pinned_count + TL_TETHERS * taut->tethers.count;
}

void tl_taut_take_give(tl_taut *taut, float *give)
{
    const tl_tethers *tethers = &taut->tethers;
    taut->give = give;
    taut->rests = tl_allocate(taut->edges.count + TL_TETHERS * tethers->count, sizeof(float));
    float *next = taut->rests;
    for (size_t slot = 0; slot < taut->edges.count; slot++) {
        *next++ = taut->lengths[slot];
    }
    for (size_t n = 0; n < TL_TETHERS * tethers->count; n++) {
        *next++ = sqrtf(tethers->squares[n / tethers->count][n % tethers->count]);
    }
}

typedef struct easing {
    float kept;     /* of the give */
    float forgiven; /* of the error; negative if the substep has grown */
} easing;

/* A substep that grows takes back no more than was given. */
static inline float ease(easing by, float *give, float rest, float error)
{
    const float before = by.kept * *give;
    const float after = before + by.forgiven * error;
    const float least = by.forgiven < 0 && before >= 0 ? 0 : -rest / 2;
    const float most = by.forgiven < 0 && before <= 0 ? 0 : rest;
    const float held = after < least ? least : after > most ? most : after;
    *give = held + 0x1p-40F - 0x1p-40F; /* no denormals */
    return rest + *give;
}

static inline float length_of(float *const base[3], size_t slot)
{
    return sqrtf(base[0][slot] * base[0][slot] + base[1][slot] * base[1][slot] +
                 base[2][slot] * base[2][slot]);
}

void tl_taut_ease(const tl_taut *taut, const tl_deformable *one)
{
    const tl_deformables *all = taut->all;
    const tl_tethers *tethers = &taut->tethers;
    const double ratio = taut->give[0] > 0 ? taut->substep / taut->give[0] : 1;
    const easing by = {(float)(1 / (1 + all->round.duration / recovery)),
                       (float)(1 - tl_min(ratio * ratio, 1e6))};
    const float *rest = taut->rests;
    float *give = taut->give;
    *give++ = taut->substep;
    for (size_t slot = 0; slot < taut->edges.count; slot++, give++, rest++) {
        taut->lengths[slot] = ease(by, give, *rest, length_of(taut->base, slot) - *rest - *give);
    }
    for (size_t n = 0; n < taut->pinned_count; n++, give++) {
        const uint32_t *ends = one->def->edges[taut->pinned[n]].ends;
        const tl_vec3 *at = all->position + one->first;
        const float own = (float)tl_edge_length(one->def, taut->pinned[n]);
        ease(by, give, own,
             (float)tl_vec3_length(tl_vec3_sub(at[ends[1]], at[ends[0]])) - own - *give);
    }
    for (int n = 0; n < TL_TETHERS; n++) {
        for (size_t slot = 0; slot < tethers->count; slot++, give++, rest++) {
            const float error = length_of(tethers->base[n], slot) - *rest - *give;
            const float length = ease(by, give, *rest, error > 0 ? error : 0);
            tethers->squares[n][slot] = *rest < 1e18F ? length * length : tethers->squares[n][slot];
        }
    }
}
