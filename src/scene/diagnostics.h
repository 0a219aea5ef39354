/* The errors and warnings of one scene, gathered so that all can be shown at once. */
#ifndef TALUS_SCENE_DIAGNOSTICS_H
#define TALUS_SCENE_DIAGNOSTICS_H

#include "base/memory.h"
#include "scene/scene.h"

/* A zeroed list with an arena is empty. */
typedef struct tl_diagnostics {
    tl_arena *arena;
    tl_diagnostic *items;
    size_t count;
    size_t capacity;
    size_t errors; /* reported, repeats included: if it rose, something failed */
    bool muted;
} tl_diagnostics;

/* A repeat of an earlier one is dropped. */
void tl_diagnostics_error(tl_diagnostics *list, tl_place place, const char *format, ...)
    TL_PRINTF(3, 4);
void tl_diagnostics_add(tl_diagnostics *list, bool warning, tl_place place, const char *message);

/* `; did you mean "..."?` with the nearest of `names`, or "". */
const char *tl_diagnostics_suggest(tl_diagnostics *list, const char *word, const char *const *names,
                                   size_t count);

/* Orders them by place, those in `main_file` first, and cuts them to a hundred errors. */
void tl_diagnostics_finish(tl_diagnostics *list, const char *main_file);

#endif
