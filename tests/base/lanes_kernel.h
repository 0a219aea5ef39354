/* The operations of base/lanes.h against scalar code. This needs no Check, so that the program that
 * runs on aarch64 can link it. */
#ifndef TALUS_TESTS_BASE_LANES_KERNEL_H
#define TALUS_TESTS_BASE_LANES_KERNEL_H

#include "base/simd.h"

/* The first operation that gives other bits than scalar code, or NULL. */
typedef const char *lanes_fault_kernel(void);
TL_DECLARE_VARIANTS(lanes_fault_kernel, lanes_fault);

#endif
