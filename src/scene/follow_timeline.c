/* Which changes of the timeline can apply in the middle of a run. */
#include <stdlib.h>

#include "base/random.h"
#include "base/sort.h"
#include "scene/canonical.h"
#include "scene/follow_parts.h"
#include "scene/timeline.h"

/* What a spawn makes is compared as a body. */
static uint64_t act_digest(const tl_follow_side *scene, size_t index, size_t body)
{
    tl_loader *loader = scene->loader;
    const tl_action_def *action = &loader->actions[index];
    const uint64_t what =
        action->kind == TL_ACTION_SPAWN
            ? tl_mix_in_text(0, tl_model_body_name(scene->model, action->bodies[body]))
            : tl_follow_digest(tl_canonical_acts(loader, loader->action_occasions[index])->items[0],
                               "at");
    return tl_mix_in(what, (uint64_t)action->step);
}

/* The digests of the acts before `step` that can change a run, rising, and the index of each one's
 * action. */
static size_t list_past(const tl_follow_side *scene, int64_t step, uint64_t **digests,
                        uint32_t **indices)
{
    const tl_model *model = scene->model;
    size_t count = 0;
    *digests = tl_resize(NULL, model->action_count + model->spawn_count, sizeof **digests);
    *indices = tl_resize(NULL, model->action_count + model->spawn_count, sizeof **indices);
    for (size_t i = 0; i < model->action_count && model->actions[i].step < step; i++) {
        const tl_action_def *action = &model->actions[i];
        const size_t acts = action->kind == TL_ACTION_SPAWN ? action->body_count : 1;
        for (size_t body = 0; body < acts; body++) {
            (*indices)[count] = (uint32_t)(model->reaction_count + i);
            (*digests)[count++] = act_digest(scene, model->reaction_count + i, body);
        }
    }
    tl_sort_keyed(*digests, *indices, count);
    return count;
}

tl_status tl_follow_timeline(const tl_follow_side sides[2], int64_t step, tl_error *error)
{
    uint64_t *digests[2];
    uint32_t *indices[2];
    const size_t known = list_past(&sides[0], step, &digests[0], &indices[0]);
    const size_t count = list_past(&sides[1], step, &digests[1], &indices[1]);
    tl_status status = TL_OK;
    for (size_t i = 0, next = 0; i < count && status == TL_OK; i++, next++) {
        while (next < known && digests[0][next] < digests[1][i]) {
            next++;
        }
        if (next == known || digests[0][next] != digests[1][i]) {
            const tl_occasion *occasion = sides[1].loader->action_occasions[indices[1][i]];
            status = tl_fail(error, TL_BAD_INPUT,
                             "timeline[%zu] acts at %.6g s, before the fork at %.6g s, and the run "
                             "did not do that",
                             occasion->item, occasion->time, (double)step * sides[1].model->step);
        }
    }
    for (int i = 0; i < 2; i++) {
        free(digests[i]);
        free(indices[i]);
    }
    return status;
}
