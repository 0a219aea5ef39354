/* Refuses a scene that plainly cannot fit in memory before it is built, when the system would kill
 * the process without a word. The estimates err on the low side. */
#ifndef TALUS_SCENE_APPETITE_H
#define TALUS_SCENE_APPETITE_H

#include "scene/cursor.h"

/* Bytes that the process may use; infinite if that is not known. */
double tl_appetite_memory(const tl_loader *loader);

/* Fails with "COUNT THINGS need about..." unless so many of `each` bytes fit. */
tl_status tl_appetite_weigh(const tl_loader *loader, double count, const char *things, double each,
                            tl_error *error);

/* The same, as an error at the cursor. */
bool tl_appetite_check(const tl_cursor *at, double count, const char *things, double each);

/* How the memory in use has grown with the copies of one entry. Starts zeroed. */
typedef struct tl_appetite {
    size_t made;        /* copies at the last look */
    double first, last; /* bytes after the first copy, and at that look */
} tl_appetite;

/* After each copy. Fails once it is clear that all `count` of them will not fit. */
bool tl_appetite_watch(tl_appetite *appetite, const tl_cursor *entry, size_t made, size_t count);

/* Fails if so many bodies start in one place that their contacts will not fit. */
void tl_appetite_check_crowd(tl_loader *loader, const tl_model *model);

#endif
