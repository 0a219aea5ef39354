/* The items of the timeline, with `every`, `count` and `repeat` expanded. */
#ifndef TALUS_SCENE_TIMELINE_H
#define TALUS_SCENE_TIMELINE_H

#include "scene/cursor.h"

/* One of the times at which an item acts. */
typedef struct tl_occasion {
    size_t item;
    size_t number; /* among its item's */
    bool repeated; /* whether its item has `every` or `count` */
    tl_action_kind kind;
    double time;         /* s */
    int64_t step;        /* with `when`: below -1, and rising from each to the next */
    int64_t turn, turns; /* with `when`: the events that it answers */
} tl_occasion;

static inline bool tl_occasion_is_cued(const tl_occasion *occasion)
{
    return occasion->step < 0;
}

/* Gives the loader the occasions of the items that are right, by step and then as listed. */
void tl_timeline_expand(const tl_cursor *timeline, const tl_model *model);

/* What an occasion does; a spawn with `repeat` is an act for each copy. */
typedef struct tl_act {
    const tl_occasion *occasion;
    tl_cursor at;     /* the action's keys */
    const char *name; /* of a spawned body, lasting for the visit; or NULL */
} tl_act;

typedef void tl_act_visitor(const tl_act *act, void *context);

/* The acts after one that has an error are skipped. */
void tl_timeline_visit(const tl_cursor *timeline, const tl_occasion *occasion,
                       tl_act_visitor *visit, void *context);

#endif
