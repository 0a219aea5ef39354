/* What a round did to each pair: the slack that it used, the load, and whether it was an impact. */
#include "rigid/parts.h"

/* The share of a long round's force in the running mean. */
static const double bearing_share = 1.0 / 16;

typedef struct reviewing {
    tl_rigid *rigid;
    const tl_round *round;
    float impact_speed; /* m/s; resting contacts close more slowly than this */
    float load;         /* m/s²; of gravity and fields */
} reviewing;

static void review_contact(const reviewing *job, tl_pair *pair, tl_worker *own)
{
    float push = 0;
    float approach = 0;
    float gap = TL_NO_POINT;
    for (int i = 0; i < pair->count; i++) {
        const tl_manifold *manifold = &pair->manifolds[i];
        const float least = tl_manifold_gap(manifold);
        push += manifold->push;
        approach =
            manifold->push > 0 && manifold->approach > approach ? manifold->approach : approach;
        gap = least < gap ? least : gap;
    }
    const float deep = pair->manifolds->deep;
    const bool touched =
        (pair->flags & TL_PAIR_TOUCHING) != 0 && (!job->round->first || gap < deep / 16);
    const bool struck =
        approach > job->impact_speed && approach * (float)job->rigid->model->step > deep / 256;
    /* Contacts are springs, so what is laid on one falls a little way into it. */
    const bool settles = pair->bearing > 0 && approach * approach < 2 * job->load * deep;
    pair->bearing += (float)(bearing_share * job->round->duration / job->round->longest) *
                     (push / (float)job->round->duration - pair->bearing);
    pair->bearing = pair->bearing > 1e-30F ? pair->bearing : 0;
    pair->flags &= TL_PAIR_FIRM | TL_PAIR_BOUNCY;
    pair->flags |=
        (uint8_t)((push > 0 ? TL_PAIR_PRESSING : 0) | (push > 0 || touched ? TL_PAIR_TOUCHING : 0));
    pair->flags |= struck ? TL_PAIR_SHAKEN : 0;
    if (struck && (job->rigid->wanted >> TL_EVENT_IMPACT & 1) != 0) {
        tl_item_list_add(&own->marked, 2 * (uint32_t)(pair - job->rigid->pairs.items) + settles);
    }
}

static void review_chunk(void *context, size_t chunk, int worker)
{
    const reviewing *job = context;
    const tl_rigid *rigid = job->rigid;
    const size_t end = tl_chunk_end(chunk, rigid->pairs.count);
    for (size_t i = chunk * TL_RIGID_CHUNK; i < end; i++) {
        tl_pair *pair = &rigid->pairs.items[i];
        if (i + 8 < end && pair[8].count > 0) {
            __builtin_prefetch(&pair[8].manifolds->deep);
            __builtin_prefetch(pair[8].manifolds->separation);
            __builtin_prefetch(&pair[8].manifolds->push);
        }
        const tl_pace *a = &rigid->paces[pair->bodies[0]];
        const tl_pace *b = &rigid->paces[pair->bodies[1]];
        const float wear = tl_pace_apart(a->shift, b->shift) + a->turned + b->turned;
        pair->slack = pair->slack > wear ? pair->slack - wear : 0;
        if (pair->count > 0) {
            review_contact(job, pair, &rigid->workers[worker]);
        } else {
            pair->bearing = 0;
            pair->flags &= TL_PAIR_FIRM | (!job->round->first ? TL_PAIR_TOUCHING : 0);
        }
    }
}

void tl_review_round(tl_rigid *rigid, const tl_round *round)
{
    const double load = tl_vec3_length(rigid->gravity) + rigid->pull;
    reviewing job = {rigid, round, (float)(load * round->longest), (float)load};
    tl_parallel_for(rigid->pool, tl_chunk_count(rigid->pairs.count), review_chunk, &job);
    tl_item_list *struck = tl_workers_gather(rigid);
    for (size_t i = 0; i < struck->count; i++) {
        tl_notice_impact(rigid, &rigid->pairs.items[struck->items[i] / 2], struck->items[i] % 2);
    }
    struck->count = 0;
}
