/* A spot in the scene's tree, with the key that declares it and the way there. */
#ifndef TALUS_SCENE_CURSOR_H
#define TALUS_SCENE_CURSOR_H

#include "scene/key.h"
#include "scene/loader.h"

/* A cursor must not outlive its parent. */
typedef struct tl_cursor {
    tl_loader *loader;
    const struct tl_cursor *parent;
    const tl_key *key;
    const tl_node *node;    /* with $name inserted; NULL if it is absent, null or failed */
    const tl_node *written; /* before that */
    const char *name;       /* of its key or entry; NULL for an item */
    size_t index;           /* an item's */
    bool alone;             /* an item that stands in place of its list */
    bool failed;            /* it is given, but with an error that has been reported */
    tl_place place;         /* its parent's, if it is absent */
    const tl_copy *copy;    /* NULL outside an entry with `repeat` */
    struct tl_parameter_state *inserted;
    uint64_t draw_key; /* if not 0, what its draws depend on in place of its path */
    uint32_t attempt;  /* a body's: how often its placement has been drawn again */
} tl_cursor;

tl_cursor tl_cursor_root(tl_loader *loader);

/* The value of a declared key. */
tl_cursor tl_cursor_key(const tl_cursor *record, const char *name);
tl_cursor tl_cursor_declared(const tl_cursor *record, const tl_key *key);

/* The value of one of a map's pairs; its key is NULL if it is not declared. */
tl_cursor tl_cursor_pair(const tl_cursor *map, const tl_pair *pair);

/* Whether the scene gives the key, rightly or not. */
bool tl_cursor_has(const tl_cursor *record, const char *name);

bool tl_cursor_is_map(const tl_cursor *at);

/* The items of a list, or the components of a vector. One may stand alone. */
size_t tl_cursor_count(const tl_cursor *at);
tl_cursor tl_cursor_item(const tl_cursor *at, size_t index);

/* "bodies.tank.shapes[1]", or "the scene". */
void tl_cursor_path(const tl_cursor *at, tl_buffer *path);

/* What the draws at this spot depend on: the seed and the path. */
uint64_t tl_cursor_draw_key(const tl_cursor *at);

/* Reports the path followed by the message, as in "step must be positive". Returns false. */
bool tl_cursor_fail(const tl_cursor *at, const char *format, ...) TL_PRINTF(2, 3);
void tl_cursor_warn(const tl_cursor *at, const char *format, ...) TL_PRINTF(2, 3);

/* The same, at one key of a record. */
#define TL_FAIL_AT_KEY(record, name, ...)                                                          \
    tl_cursor_fail((const tl_cursor[]){tl_cursor_key(record, name)}, __VA_ARGS__)

/* Reports that each of the keys that the record has "does nothing" for the `reason`. */
bool tl_cursor_forbid(const tl_cursor *record, const char *reason, const char *const *keys);
#define TL_FORBID(record, reason, ...)                                                             \
    tl_cursor_forbid(record, reason, (const char *const[]){__VA_ARGS__, NULL})

/* The same as a warning, for a key that all records of a kind take and that does no harm here. */
void tl_cursor_warn_idle(const tl_cursor *record, const char *reason, const char *const *keys);
#define TL_WARN_IDLE(record, reason, ...)                                                          \
    tl_cursor_warn_idle(record, reason, (const char *const[]){__VA_ARGS__, NULL})

/* Reports that a record needs `what`, unless one of its keys is unknown and may be meant for it.
 * Returns false. */
bool tl_cursor_lacks(const tl_cursor *record, const char *what);

#endif
