#include "model/spawns.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Numbers are compared by their bits, which keeps the sign of a zero. */
typedef union start_words {
    tl_body_start start;
    uint64_t words[sizeof(tl_body_start) / sizeof(uint64_t)];
} start_words;

_Static_assert(sizeof(tl_body_start) <= 16 * sizeof(uint64_t), "a record has 16 bits for them");

static void take_own(tl_body_def *body, const char *name, tl_body_start start)
{
    body->name = name;
    body->pose = start.pose;
    body->velocity = start.velocity;
    body->angular_velocity = start.angular_velocity;
}

bool tl_bodies_are_copies(const tl_body_def *a, const tl_body_def *b)
{
    tl_body_def renamed;
    memcpy(&renamed, b, sizeof renamed);
    take_own(&renamed, a->name, tl_body_start_of(a));
    return memcmp((const char *)a, (const char *)&renamed, sizeof renamed) == 0;
}

static void append_start(tl_buffer *records, const tl_body_def *def, tl_body_start start)
{
    const start_words usual = {tl_body_start_of(def)};
    start_words own = {start};
    uint16_t differing = 0;
    size_t count = 0;
    for (size_t i = 0; i < TL_COUNT(own.words); i++) {
        if (own.words[i] != usual.words[i]) {
            differing |= (uint16_t)(1U << i);
            own.words[count++] = own.words[i];
        }
    }
    tl_buffer_append(records, &differing, sizeof differing);
    tl_buffer_append(records, own.words, count * sizeof *own.words);
}

void tl_spawns_add(tl_spawn_list *list, const tl_body_def *defs, size_t def,
                   const tl_body_def *body)
{
    assert(def >> TL_SPAWN_DEF_BITS == 0);
    list->entries =
        tl_reserve(list->entries, &list->capacity, list->count + 1, sizeof *list->entries);
    list->entries[list->count++] = (uint64_t)list->records.length << TL_SPAWN_DEF_BITS | def;
    tl_buffer_append(&list->records, body->name, strlen(body->name) + 1);
    append_start(&list->records, &defs[def], tl_body_start_of(body));
}

static const char *after_name(const tl_spawn_list *list, size_t index)
{
    const char *name = tl_spawns_name(list, index);
    return name + strlen(name) + 1;
}

void tl_spawns_amend(tl_spawn_list *list, const tl_body_def *defs, tl_body_start start)
{
    const size_t last = list->count - 1;
    tl_buffer_truncate(&list->records, (size_t)(after_name(list, last) - list->records.bytes));
    append_start(&list->records, &defs[tl_spawns_def(list, last)], start);
}

tl_body_start tl_spawns_start(const tl_spawn_list *list, const tl_body_def *defs, size_t index)
{
    start_words own = {tl_body_start_of(&defs[tl_spawns_def(list, index)])};
    const char *next = after_name(list, index);
    uint16_t differing = 0;
    memcpy(&differing, next, sizeof differing);
    next += sizeof differing;
    for (size_t i = 0; i < TL_COUNT(own.words); i++) {
        if (differing >> i & 1) {
            memcpy(&own.words[i], next, sizeof *own.words);
            next += sizeof *own.words;
        }
    }
    return own.start;
}

tl_body_def tl_spawns_whole(const tl_spawn_list *list, const tl_body_def *defs, size_t index)
{
    tl_body_def body = defs[tl_spawns_def(list, index)];
    take_own(&body, tl_spawns_name(list, index), tl_spawns_start(list, defs, index));
    return body;
}

void tl_spawns_free(tl_spawn_list *list)
{
    free(list->entries);
    tl_buffer_free(&list->records);
    *list = (tl_spawn_list){0};
}
