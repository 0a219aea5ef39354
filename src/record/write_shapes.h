/* /shapes: the colliders and meshes of every body that the model may come to have. */
#ifndef TALUS_RECORD_WRITE_SHAPES_H
#define TALUS_RECORD_WRITE_SHAPES_H

#include "model/model.h"
#include "record/journal.h"

typedef struct tl_shape_rows {
    int64_t first;  /* of its colliders */
    int64_t visual; /* among the meshes, or -1 */
} tl_shape_rows;

/* Writes all but the columns that have a row a body, and gives those, for each of the model's
 * `body_defs`, for the caller to free. Returns whether there are meshes. */
bool tl_write_shapes(tl_journal *journal, const tl_model *model, tl_shape_rows **rows);

#endif
