/* What is kept of each body that the timeline spawns. A long run spawns far more than it holds at
 * once, so copies share a definition, and each has only its name and what differs in its start. */
#ifndef TALUS_MODEL_SPAWNS_H
#define TALUS_MODEL_SPAWNS_H

#include "base/buffer.h"
#include "model/bodies.h"

enum {
    TL_SPAWN_DEF_BITS = 24
};

/* In the order of ids. A zeroed list is empty. */
typedef struct tl_spawn_list {
    uint64_t *entries; /* the offset of its record, above the index of its definition */
    size_t count, capacity;
    tl_buffer records; /* a name, a bit for each number of the start that differs, and those */
} tl_spawn_list;

/* Whether two bodies differ in nothing but name and start. Padding may tell them apart. */
bool tl_bodies_are_copies(const tl_body_def *a, const tl_body_def *b);

/* `body` is a copy of defs[def]. Names that the list gave out may move. */
void tl_spawns_add(tl_spawn_list *list, const tl_body_def *defs, size_t def,
                   const tl_body_def *body);

/* Gives the last one another start. */
void tl_spawns_amend(tl_spawn_list *list, const tl_body_def *defs, tl_body_start start);

static inline size_t tl_spawns_def(const tl_spawn_list *list, size_t index)
{
    return (size_t)(list->entries[index] & ((1U << TL_SPAWN_DEF_BITS) - 1));
}

static inline const char *tl_spawns_name(const tl_spawn_list *list, size_t index)
{
    return list->records.bytes + (list->entries[index] >> TL_SPAWN_DEF_BITS);
}

tl_body_start tl_spawns_start(const tl_spawn_list *list, const tl_body_def *defs, size_t index);

/* The definition, with this copy's name and start. */
tl_body_def tl_spawns_whole(const tl_spawn_list *list, const tl_body_def *defs, size_t index);

void tl_spawns_free(tl_spawn_list *list);

#endif
