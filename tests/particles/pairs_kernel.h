/* Walks neighbour lists as the solver's kernels do. */
#ifndef TALUS_TESTS_PARTICLES_PAIRS_KERNEL_H
#define TALUS_TESTS_PARTICLES_PAIRS_KERNEL_H

#include "particles/neighbors.h"

/* Prepares every block, and adds 1 to pairs[a * count + b] each time that the list of the particle
 * with id a holds that with id b within the kernel's radius. False if a sort is due. */
typedef bool count_pairs_kernel(const tl_neighbors *neighbors, uint8_t *pairs);
TL_DECLARE_VARIANTS(count_pairs_kernel, count_pairs);

#endif
