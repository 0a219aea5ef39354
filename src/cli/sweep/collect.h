/* What --collect takes from each case: numbers that are measured as the items of `expect` are. */
#ifndef TALUS_CLI_SWEEP_COLLECT_H
#define TALUS_CLI_SWEEP_COLLECT_H

#include "cli/command.h"
#include "record/recording.h"
#include "scene/scene.h"

typedef struct tl_collection {
    struct tl_collected *items;
    size_t count;
} tl_collection;

/* All of it lies in the arena. It has no columns until it is fitted. */
tl_status tl_collection_read(tl_collection *collection, tl_words options, tl_arena *arena,
                             tl_error *error);

/* Widens the columns to what this scene has. Cases may differ in that. */
void tl_collection_fit(tl_collection *collection, const tl_scene *scene);

/* Fails if no scene that was fitted has some item, with the first one's reason. */
tl_status tl_collection_check(const tl_collection *collection, tl_error *error);

/* These append CSV, with a comma before each cell. A cell of what a case lacks is empty. */
void tl_collection_header(const tl_collection *collection, tl_buffer *out);
void tl_collection_blanks(const tl_collection *collection, tl_buffer *out);
tl_status tl_collection_take(const tl_collection *collection, const tl_scene *scene,
                             tl_recording *recording, tl_buffer *out, tl_error *error);

#endif
