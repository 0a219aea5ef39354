/* A deformable in glTF: a mesh with a morph target for each frame after its first. A mesh cannot
 * lose triangles, so there is one for each run of frames between tears, shown in its turn. */
#ifndef TALUS_VIEW_EXPORT_GLB_MORPH_H
#define TALUS_VIEW_EXPORT_GLB_MORPH_H

#include "view/export/glb_keys.h"

/* The actor's own node is the last that this writes. */
tl_status tl_glb_write_deformable(tl_glb *file, tl_stage *stage, const tl_actor *actor,
                                  tl_error *error);

#endif
