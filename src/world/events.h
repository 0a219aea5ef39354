/* The events of one step. */
#ifndef TALUS_WORLD_EVENTS_H
#define TALUS_WORLD_EVENTS_H

#include "world/world.h"

/* A zeroed list is empty. */
typedef struct tl_event_list {
    tl_event *items;
    size_t count;
    size_t capacity;
    int64_t dropped;
} tl_event_list;

/* An event with no position or normal. */
tl_event tl_event_make(tl_event_kind kind, const char *subject, double value);

/* The step's stages add their events in the order that tl_events promises. */
void tl_event_list_add(tl_event_list *list, tl_event event);

#endif
