/* Fields, and the keys by which things respond to them. */
#ifndef TALUS_SCENE_BUILD_FIELDS_H
#define TALUS_SCENE_BUILD_FIELDS_H

#include "scene/build.h"

/* After the bodies and the fluids. It reads `air` too. */
void tl_build_fields(const tl_cursor *root, tl_model *model);

/* From a record's `field_weights`, which `weights` has, its `charge`, and its `aerodynamics` if it
 * may have any. NULL if that is all as usual. */
const tl_response_def *tl_build_response(const tl_cursor *record, const tl_weights_entry *weights);

/* Refuses the aerodynamics that a deformable, whose mesh is made, has no use for. */
void tl_build_check_aerodynamics(const tl_cursor *record, const tl_deformable_def *def);

/* The hash of a collection's name, which may be NULL. */
uint64_t tl_build_collection(const char *name);

/* From a field's `file`. `size` is its width and height, each 0 unless given. NULL after an error.
 */
const tl_texture *tl_build_texture(const tl_cursor *field, const double size[2]);

#endif
