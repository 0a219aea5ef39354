/* One function a format. Each opens its files in `outputs`, which its caller commits. */
#ifndef TALUS_VIEW_EXPORT_WRITERS_H
#define TALUS_VIEW_EXPORT_WRITERS_H

#include "view/export/outputs.h"
#include "view/export/stage.h"

/* Binary formats take numbers as they lie in memory. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "exports assume a little-endian machine");

tl_status tl_write_vtkhdf(tl_stage *stage, tl_outputs *outputs, tl_error *error);
tl_status tl_write_pvd(tl_stage *stage, tl_outputs *outputs, tl_error *error);
tl_status tl_write_usda(tl_stage *stage, tl_outputs *outputs, tl_error *error);
tl_status tl_write_glb(tl_stage *stage, tl_outputs *outputs, tl_error *error);

/* These write one of the stage's frames to the latest of `outputs`. */
tl_status tl_write_obj(tl_stage *stage, size_t frame, tl_outputs *outputs, tl_error *error);
tl_status tl_write_ply(tl_stage *stage, size_t frame, tl_outputs *outputs, tl_error *error);

#endif
