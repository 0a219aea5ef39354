/* The parts of building one deformable. `at` is its entry, and `entry` what was read from that. */
#ifndef TALUS_SCENE_BUILD_DEFORMABLE_H
#define TALUS_SCENE_BUILD_DEFORMABLE_H

#include "scene/build.h"
#include "scene/net.h"

/* Whether the scene has room for a deformable of so many vertices; if not, it is reported. */
bool tl_build_has_room(const tl_cursor *at, double vertex_count);

/* The mesh of any type but solid. Only a soft body's has no shares. */
bool tl_build_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net);

/* That of a `file`, and that of a soft body's `shape`. */
bool tl_build_file_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net);
bool tl_build_shape_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net);

/* That of a solid. It also gives the def its tetrahedra and moduli. */
bool tl_build_solid_net(const tl_cursor *at, const tl_deformable_entry *entry, tl_net *net,
                        tl_deformable_def *def);

/* The mesh that polygons give to cloth or to a soft body. */
bool tl_build_net_of(const tl_cursor *at, const tl_deformable_entry *entry,
                     const tl_polygons *polygons, tl_net *net);

/* The polygons in a file, whose faults are reported at `at`; and those that a record's `file`,
 * `scale` and `up` give. STL is always welded. Free them either way. */
bool tl_build_polygons_of(const tl_cursor *at, const tl_asset *asset, bool weld,
                          tl_polygons *polygons);
bool tl_build_file_polygons(const tl_cursor *record, int up, bool weld, tl_polygons *polygons);

/* Once the def has its vertices. */
void tl_build_pins(const tl_cursor *at, const tl_model *model, tl_deformable_def *def);

/* The body that a pin or a goal names, which must exist at the start. -1 if it is absent, or after
 * an error. */
ptrdiff_t tl_build_holder(const tl_cursor *body, const tl_model *model);

/* Once it has its masses and pins. */
void tl_build_goal(const tl_cursor *deformable, const tl_model *model, tl_deformable_def *def);

/* Of a goal's target that has a `file`: see tl_goal_def. */
bool tl_build_cache(const tl_cursor *target, const tl_target_entry *entry,
                    const tl_deformable_def *def, tl_track *cache);

#endif
