/* The liquid's grid across ranks. A rank has whole blocks, and ghosts of the cells round them that
 * others have. Ghosts follow its own rows in every column, and their blocks its own blocks, so
 * tiles are laid as in one process and loops up to the counts never meet them.
 *
 * A sort brings the ghosts' anchors, positions, velocities and fluids. Any other column that a pass
 * reads of its neighbours must be refreshed first. All of this is collective, and does nothing for
 * particles that are not shared. */
#ifndef TALUS_PARTICLES_HALO_H
#define TALUS_PARTICLES_HALO_H

#include "particles/grid.h"

/* Of columns with 4 bytes a value. Those that are NULL are passed over. */
void tl_halo_refresh(const tl_grid *grid, void *const *columns, size_t count);

#define TL_HALO_REFRESH(grid, ...)                                                                 \
    tl_halo_refresh(grid, (void *const[]){__VA_ARGS__},                                            \
                    sizeof((void *const[]){__VA_ARGS__}) / sizeof(void *))

/* The three columns of a vector, for that list. */
#define TL_AXES(columns) (columns)[0], (columns)[1], (columns)[2]

void tl_halo_refresh_fluids(const tl_grid *grid);

/* Gives a block and its ghosts the greatest value that any of them has. None may be negative. */
void tl_halo_raise(const tl_grid *grid, float *values);

#endif
