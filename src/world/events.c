#include "world/events.h"

#include "base/memory.h"
#include "world/parts.h"

tl_event tl_event_make(tl_event_kind kind, const char *subject, double value)
{
    const tl_vec3 none = {NAN, NAN, NAN};
    return (tl_event){kind, subject, "", none, none, value};
}

void tl_event_list_add(tl_event_list *list, tl_event event)
{
    if (list->count == TL_MOST_EVENTS) {
        list->dropped++;
        return;
    }
    list->items = tl_reserve(list->items, &list->capacity, list->count + 1, sizeof event);
    list->items[list->count++] = event;
}

tl_events tl_world_events(const tl_world *world)
{
    return (tl_events){world->events.items, world->events.count, world->events.dropped};
}
