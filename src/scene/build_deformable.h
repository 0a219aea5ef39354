/* The parts of building one deformable. `at` is its entry, and `entry` what was read from that. */
#ifndef TALUS_SCENE_BUILD_DEFORMABLE_H
#define TALUS_SCENE_BUILD_DEFORMABLE_H

#include "scene/build.h"
#include "scene/net.h"

/* Whether the scene has room for a deformable of so many vertices; if not, it is reported. */
bool tl_build_has_room(const tl_cursor *at, double vertex_count);

/* The mesh of any type but solid. Only a soft body's has no shares. */
bool tl_build_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net);

/* The `shape` of a soft body. */
bool tl_build_shape_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net);

/* That of a solid. It also gives the def its tetrahedra and moduli. */
bool tl_build_solid_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net, tl_deformable_def *def);

/* Once the def has its vertices. */
void tl_build_pins(const tl_cursor *at, const tl_model *model, tl_deformable_def *def);

#endif
