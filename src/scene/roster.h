/* The bodies of a scene that is loading, by id, and what is known of them on the way. */
#ifndef TALUS_SCENE_ROSTER_H
#define TALUS_SCENE_ROSTER_H

#include "base/memory.h"
#include "model/spawns.h"

/* The error about a key that only a dynamic body has a use for. Copies share it. */
typedef struct tl_idle_key {
    tl_place place;
    const char *message;
    bool warning;
    bool settled; /* it is reported, or the timeline makes one of its bodies dynamic */
} tl_idle_key;

enum {
    TL_TYPES_UNKNOWN = 255 /* the `types` of a body with errors, from which no more should follow */
};

typedef struct tl_body_note {
    const char *weightless; /* why it cannot be dynamic; or NULL */
    tl_idle_key *idle;      /* or NULL */
    uint8_t types;          /* a bit for the tl_body_type that it starts with */
    bool avoids_overlap;
} tl_body_note;

/* What even copies may differ in. */
typedef struct tl_body_mark {
    uint16_t attempt; /* how often its placement was drawn again */
    uint8_t types;    /* a bit for each tl_body_type that it ever has */
} tl_body_mark;

/* A zeroed roster is empty. */
typedef struct tl_roster {
    tl_body_def *defs;   /* of the first bodies by id, then those that spawned bodies share */
    tl_body_note *notes; /* of each of those */
    size_t def_count, def_capacity;
    tl_body_mark *marks; /* by id */
    size_t count, capacity;
    size_t first_count;   /* those that exist at the start, which are in the order of names */
    tl_spawn_list spawns; /* the others */
    tl_arena names;       /* in their definitions */
    uint32_t *spawned;    /* their ids, in the order of names */
    size_t spawned_count;
    tl_kin *kin; /* by id; NULL until there is a piece */
    size_t piece_count;
    bool overflowed; /* with pieces */
} tl_roster;

/* One of the first bodies. */
void tl_roster_add(tl_roster *roster, const tl_body_def *body, const tl_body_note *note);

/* Returns the index of its definition, which is `like` if it is a copy of that; `like` may be -1.
 * The name is copied. */
ptrdiff_t tl_roster_spawn(tl_roster *roster, const tl_body_def *body, const tl_body_note *note,
                          ptrdiff_t like);

/* Makes the last that was spawned the next piece of `parent`. */
void tl_roster_adopt(tl_roster *roster, size_t parent);

static inline bool tl_roster_is_piece(const tl_roster *roster, size_t id)
{
    return roster->kin != NULL && roster->kin[id].parent >= 0;
}

/* With its own name and start. A spawned body's name lasts until the roster changes. */
tl_body_def tl_roster_body(const tl_roster *roster, size_t id);
const char *tl_roster_name(const tl_roster *roster, size_t id);

/* Both are shared among copies. */
const tl_body_def *tl_roster_def(const tl_roster *roster, size_t id);
const tl_body_note *tl_roster_note(const tl_roster *roster, size_t id);

/* Of one of the first bodies, or of the last that was spawned. */
void tl_roster_move(tl_roster *roster, size_t id, tl_pose pose);

/* Puts all bodies so far in the order of their names, as the first ones. */
void tl_roster_sort(tl_roster *roster);

/* Takes out the bodies that are `gone`, by id, before any is spawned. */
void tl_roster_drop(tl_roster *roster, const bool *gone);

/* Call after the last spawned body is added. */
void tl_roster_index(tl_roster *roster);

/* The id of the body with just this name, or -1. */
ptrdiff_t tl_roster_find(const tl_roster *roster, const char *name);

/* The bodies that are a name or its parts: a run of the first bodies or of `spawned`. */
typedef struct tl_selection {
    bool spawned;
    size_t start, count;
} tl_selection;

tl_selection tl_roster_select(const tl_roster *roster, const char *name);
size_t tl_roster_id(const tl_roster *roster, tl_selection selection, size_t index);

static inline bool tl_roster_is_ever(const tl_roster *roster, size_t id, tl_body_type type)
{
    return (roster->marks[id].types >> type & 1) != 0;
}

void tl_roster_free(tl_roster *roster);

#endif
