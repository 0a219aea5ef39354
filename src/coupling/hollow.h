/* On which sides of a closed mesh a scene puts liquid. With only one, nothing needs screening but
 * where the dry side is thin, which is far quicker. */
#ifndef TALUS_COUPLING_HOLLOW_H
#define TALUS_COUPLING_HOLLOW_H

#include "coupling/facets.h"
#include "model/model.h"

/* Judged by where bodies start. In doubt it is both. */
tl_wet_sides tl_mesh_wet_sides(const tl_model *model, size_t body, const tl_shape *mesh);

/* Whether a fill's bounds lie within a spacing of a mesh's. */
bool tl_fill_fits_in(tl_bounds fill, tl_bounds mesh, double spacing, int dimensions);

#endif
